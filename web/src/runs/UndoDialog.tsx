import { useState } from "react";
import { api, must } from "@/api/client";
import { count } from "@/format";
import { t } from "@/text";
import { FormDialog, Notice, Switch } from "@/ui";
import type { Result } from "./useRun";

export function UndoDialog({ result, onClose }: { result: Result; onClose: () => void }) {
  const { run_id, undo, version } = result;
  const [latest, setLatest] = useState(false);
  const steps = count(result.undoable);
  return (
    <FormDialog
      title={t("Undo this run?", "撤销这次运行？")}
      action={t("Undo", "撤销")}
      submit={() => must(api.POST("/api/runs/{run_id}/undo", { params: { path: { run_id } }, body: { latest } }))}
      onClose={onClose}
    >
      <p>
        {t(
          `Steps to undo: ${steps}. The last is undone first. A step that has no undo step stays done.`,
          `可撤销的步骤有 ${steps} 个，将从后往前撤销。没有设置撤销步骤的操作保持不变。`,
        )}
      </p>
      {!undo && (
        <Notice tone="warn">
          {t("The run then counts as failed, and cannot be continued.", "撤销后这次运行记为失败，且不能再继续。")}
        </Notice>
      )}
      {version && (
        <Switch
          label={t("Use the undo steps of the newest saved version", "使用最新保存版本中的撤销步骤")}
          checked={latest}
          onChange={setLatest}
        />
      )}
    </FormDialog>
  );
}
