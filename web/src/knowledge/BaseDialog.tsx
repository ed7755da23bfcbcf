import { useState } from "react";
import { useNavigate } from "react-router";
import { api, type Schemas, useAct } from "@/api/client";
import { t } from "@/text";
import { Button, Dialog, ErrorNotice, Field } from "@/ui";

type Props = { saved?: Schemas["KnowledgeView"]; taken?: string[]; onClose: () => void };

export function BaseDialog({ saved, taken = [], onClose }: Props) {
  const navigate = useNavigate();
  const [typed, setTyped] = useState(saved?.name ?? "");
  const [description, setDescription] = useState(saved?.description ?? "");
  const name = typed.trim();
  const isTaken = taken.includes(name);
  const saving = useAct(() => api.PUT("/api/knowledge/{name}", { params: { path: { name } }, body: { description } }), {
    quiet: true,
    onSuccess: () => {
      onClose();
      if (!saved) navigate(`/knowledge/${encodeURIComponent(name)}`);
    },
  });
  return (
    <Dialog
      title={saved?.name ?? t("New knowledge base", "新建知识库")}
      onClose={onClose}
      onSubmit={() => isTaken || saving.mutate()}
      actions={
        <>
          <Button onClick={onClose}>{t("Cancel", "取消")}</Button>
          <Button type="submit" kind="primary" busy={saving.isPending}>
            {t("Save", "保存")}
          </Button>
        </>
      }
    >
      {!saved && (
        <Field label={t("Name", "名称")} error={isTaken && t("This name is taken.", "该名称已被使用。")}>
          <input
            required
            pattern="[^\/]*[^\/. ][^\/]*"
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
          />
        </Field>
      )}
      <Field label={t("What it holds", "内容说明")}>
        <textarea
          rows={2}
          maxLength={1000}
          value={description}
          onChange={({ target }) => setDescription(target.value)}
        />
      </Field>
      <ErrorNotice error={saving.error} />
    </Dialog>
  );
}
