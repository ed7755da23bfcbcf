import { useState } from "react";
import { ApiError, useAct } from "@/api/client";
import { t } from "@/text";
import { Button, Dialog, Field, toast } from "@/ui";
import { ConflictDialog } from "./diff/ConflictDialog";
import { findWorkflow, type Saved, saveWorkflow } from "./requests";
import type { Work } from "./useWork";

export type Saving = ReturnType<typeof useSaving>;

const LONGEST_NAME = 120;

/** Saving, with the dialogs that it may need: a name, or a newer version to look at first. */
export function useSaving(work: Work, on: { onNamed: (name: string) => void; onInvalid: () => void }) {
  const { document, saved } = work;
  const [naming, setNaming] = useState<{ name: string; fault?: string } | null>(null);
  const [newer, setNewer] = useState<Saved | null>(null);

  async function refused(error: ApiError, name: string, base: number) {
    if (error.status === 409 && base === 0) {
      setNaming({
        name,
        fault: t("A workflow with this name exists. Choose another.", "已有同名的工作流，请换一个名称。"),
      });
    } else if (error.status === 409) {
      const gone = t(
        "This workflow was deleted. Save your work as a new one.",
        "此工作流已被删除，请另存为新的工作流。",
      );
      const latest = await findWorkflow(saved.id);
      setNewer(latest);
      if (!latest) setNaming({ name, fault: gone });
    } else if (error.status === 422 && error.problems.length) {
      setNaming(null);
      setNewer(null);
      on.onInvalid();
      toast(
        t("Not saved: fix the problems first. Your changes are kept.", "尚未保存：请先处理问题。你的修改不会丢失。"),
        "bad",
      );
    } else throw error;
  }

  const act = useAct(async ({ name, base }: { name: string; base: number }) => {
    try {
      const { id, version } = await saveWorkflow(name, document, base, (base && saved.id) || undefined);
      work.noteSaved({ id, name, version, document });
      if (name !== saved.name) on.onNamed(name);
      setNaming(null);
      setNewer(null);
      toast(t(`Saved as version ${version}`, `已保存为第 ${version} 版`));
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      await refused(error, name, base);
    }
  });

  const saveAsNew = (name: string) => {
    if (name && !/[/\\]|^\.\.?$/.test(name)) return act.mutate({ name, base: 0 });
    setNaming({ name, fault: t("Give a name without / or \\.", "请填写名称，且不能包含 / 或 \\。") });
  };

  const dialog = newer ? (
    <ConflictDialog
      work={work}
      newer={newer}
      isBusy={act.isPending}
      onOverwrite={() => act.mutate({ name: newer.name, base: newer.version })}
      onOpen={() => {
        work.open(newer);
        if (newer.name !== saved.name) on.onNamed(newer.name);
        setNewer(null);
      }}
      onClose={() => setNewer(null)}
    />
  ) : (
    naming && (
      <Dialog
        title={t("Name this workflow", "为工作流命名")}
        onClose={() => setNaming(null)}
        onSubmit={() => saveAsNew(naming.name.trim())}
        actions={
          <>
            <Button onClick={() => setNaming(null)}>{t("Cancel", "取消")}</Button>
            <Button kind="primary" type="submit" busy={act.isPending}>
              {t("Save", "保存")}
            </Button>
          </>
        }
      >
        <Field label={t("Name", "名称")} error={naming.fault}>
          <input
            maxLength={LONGEST_NAME}
            value={naming.name}
            onChange={(event) => setNaming({ name: event.target.value })}
          />
        </Field>
      </Dialog>
    )
  );

  return {
    dialog,
    isBusy: act.isPending,
    save() {
      if (!work.isChanged || act.isPending) return;
      if (saved.name) act.mutate({ name: saved.name, base: work.base });
      else setNaming({ name: document.name ?? "" });
    },
  };
}
