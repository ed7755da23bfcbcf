import { Pause, Play, Square } from "lucide-react";
import { api, must, useAct } from "@/api/client";
import { t } from "@/text";
import { Button, confirm } from "@/ui";
import { hasEnded, type Result } from "./useRun";

const RESUMING: Partial<Record<Result["status"], string>> = {
  paused: t("Resume", "继续"),
  failed: t("Retry the failed step", "重试失败的步骤"),
  partial: t("Retry the failed items", "重试失败的项"),
};

export function RunControls({ result, small }: { result: Result; small?: boolean }) {
  const steer = useAct((act: "pause" | "stop" | "resume") =>
    must(api.POST(`/api/runs/{run_id}/${act}`, { params: { path: { run_id: result.run_id } } })),
  );
  const stop = async () => {
    const body = t(
      "It cannot be resumed. What it has already done stays done.",
      "停止后无法继续，已完成的操作不会撤销。",
    );
    if (
      await confirm({ title: t("Stop this run?", "停止这次运行？"), body, action: t("Stop", "停止"), danger: true })
    ) {
      steer.mutate("stop");
    }
  };
  // A failed check leaves no step to try again.
  const resuming =
    !(result.status === "failed" && result.verdict.completed && !result.items.length) && RESUMING[result.status];
  return (
    <>
      {resuming && (
        <Button
          small={small}
          icon={Play}
          busy={steer.isPending}
          title={t("It goes on with the workflow as it was when it started.", "按这次运行开始时的工作流内容继续。")}
          onClick={() => steer.mutate("resume")}
        >
          {resuming}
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
