import { count } from "@/format";
import { t } from "@/text";
import { Badge, Spinner, type Tone } from "@/ui";
import type { Result } from "./useRun";

export const STATUSES: Record<Result["status"], [string, Tone?]> = {
  running: [t("Running", "运行中"), "info"],
  success: [t("Succeeded", "成功"), "good"],
  partial: [t("Partly done", "部分成功"), "warn"],
  failed: [t("Failed", "失败"), "bad"],
  waiting_human: [t("Waiting for a person", "等待处理"), "warn"],
  confirmation_required: [t("Needs confirmation", "等待确认"), "warn"],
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

/** The status, and what it alone would hide: how approvals were decided, and whether the run was undone. */
export function RunBadges({ run }: { run: Pick<Result, "status" | "approvals" | "undo" | "ended_at"> }) {
  const { approved, rejected } = run.approvals;
  const decided = (words: string, number: number) => (approved + rejected > 1 ? `${words} ${count(number)}` : words);
  const undo = run.ended_at && run.undo;
  return (
    <>
      <StatusBadge status={run.status} />
      {approved > 0 && <Badge tone="info">{decided(t("Approved", "已批准"), approved)}</Badge>}
      {rejected > 0 && <Badge>{decided(t("Rejected", "已拒绝"), rejected)}</Badge>}
      {undo && !undo.not_undone.length && <Badge>{t("Undone", "已撤销")}</Badge>}
      {undo && undo.not_undone.length > 0 && <Badge tone="warn">{t("Not fully undone", "未完全撤销")}</Badge>}
    </>
  );
}
