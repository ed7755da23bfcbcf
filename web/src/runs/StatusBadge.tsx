import { t } from "@/text";
import { Badge, Spinner, type Tone } from "@/ui";
import type { Result } from "./useRun";

export const STATUSES: Record<Result["status"], [string, Tone?]> = {
  running: [t("Running", "运行中"), "info"],
  success: [t("Succeeded", "成功"), "good"],
  partial: [t("Partly done", "部分成功"), "warn"],
  failed: [t("Failed", "失败"), "bad"],
  waiting_human: [t("Waiting for a person", "等待处理"), "warn"],
  confirmation_required: [t("Needs confirming", "等待确认"), "warn"],
  paused: [t("Paused", "已暂停")],
  stopped: [t("Stopped", "已停止")],
};

export function StatusBadge({ status }: { status: Result["status"] }) {
  const [label, tone] = STATUSES[status];
  return (
    <Badge tone={tone}>
      {status === "running" && <Spinner size={12} />}
      {label}
    </Badge>
  );
}
