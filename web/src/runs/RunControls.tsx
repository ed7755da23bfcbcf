import { Pause, Play, Square, Undo2 } from "lucide-react";
import { useState } from "react";
import { api, must, useAct } from "@/api/client";
import { t } from "@/text";
import { Button, confirm } from "@/ui";
import { ContinueDialog, type Revision } from "./ContinueDialog";
import { UndoDialog } from "./UndoDialog";
import { hasEnded, type Result } from "./useRun";

type Props = { result: Result; small?: boolean; revision?: Revision };

export function RunControls({ result, small, revision }: Props) {
  const [dialog, setDialog] = useState<"continue" | "undo">();
  const close = () => setDialog(undefined);
  const steer = useAct((act: "pause" | "stop" | "resume") =>
    must(api.POST(`/api/runs/{run_id}/${act}`, { params: { path: { run_id: result.run_id } } })),
  );
  const stop = async () => {
    const body = t("What it has already done stays done.", "已完成的操作不会撤销。");
    if (
      await confirm({ title: t("Stop this run?", "停止这次运行？"), body, action: t("Stop", "停止"), danger: true })
    ) {
      steer.mutate("stop");
    }
  };
  const isLeftHalfDone = result.status === "stopped" && result.sent > 0 && Boolean(result.version || revision);
  const wentWrong = ["failed", "partial"].includes(result.status);
  return (
    <>
      {(wentWrong || isLeftHalfDone) && !result.undo && (
        <Button small={small} kind={wentWrong ? "primary" : "plain"} icon={Play} onClick={() => setDialog("continue")}>
          {wentWrong ? t("Fix and continue", "修改后继续") : t("Continue", "继续")}
        </Button>
      )}
      {hasEnded(result) && (result.undoable > 0 || Boolean(result.version && result.undo?.not_undone.length)) && (
        <Button small={small} icon={Undo2} onClick={() => setDialog("undo")}>
          {t("Undo the run", "撤销运行")}
        </Button>
      )}
      {dialog === "continue" && <ContinueDialog result={result} revision={revision} onClose={close} />}
      {dialog === "undo" && <UndoDialog result={result} onClose={close} />}
      {result.status === "paused" && (
        <Button small={small} icon={Play} busy={steer.isPending} onClick={() => steer.mutate("resume")}>
          {t("Resume", "继续")}
        </Button>
      )}
      {result.status === "running" && (
        <Button small={small} icon={Pause} onClick={() => steer.mutate("pause")}>
          {t("Pause", "暂停")}
        </Button>
      )}
      {!hasEnded(result) && (
        <Button small={small} icon={Square} kind="danger" onClick={stop}>
          {t("Stop", "停止")}
        </Button>
      )}
    </>
  );
}
