import { useState } from "react";
import { useNavigate } from "react-router";
import { api, type Schemas } from "@/api/client";
import { t } from "@/text";
import { Field, FormDialog, textOf } from "@/ui";

type Props = { saved?: Schemas["KnowledgeView"]; taken?: string[]; onClose: () => void };

export function BaseDialog({ saved, taken = [], onClose }: Props) {
  const navigate = useNavigate();
  const [name, setName] = useState(saved?.name ?? "");
  const isTaken = taken.includes(name);
  return (
    <FormDialog
      title={saved?.name ?? t("New knowledge base", "新建知识库")}
      disabled={isTaken}
      submit={(fields) =>
        api.PUT("/api/knowledge/{name}", {
          params: { path: { name } },
          body: { description: textOf(fields, "description") },
        })
      }
      onDone={() => saved || navigate(`/knowledge/${encodeURIComponent(name)}`)}
      onClose={onClose}
    >
      {!saved && (
        <Field label={t("Name", "名称")} error={isTaken && t("This name is taken.", "该名称已被使用。")}>
          <input required pattern="[^\/]*[^\/. ][^\/]*" onChange={({ target }) => setName(target.value.trim())} />
        </Field>
      )}
      <Field label={t("What it holds", "内容说明")}>
        <textarea name="description" rows={2} maxLength={1000} defaultValue={saved?.description} />
      </Field>
    </FormDialog>
  );
}
