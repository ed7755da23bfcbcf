import type { Schemas } from "@/api/client";
import { t } from "@/text";
import type { Tone } from "@/ui";

export const STANDINGS: Record<Schemas["Submission"]["status"], [string, Tone]> = {
  running: [t("Received", "已收到"), "info"],
  asking: [t("A question for you", "需要你补充"), "warn"],
  waiting: [t("Waiting for a decision", "等待处理"), "info"],
  done: [t("Done", "已完成"), "good"],
  partly: [t("Partly done", "部分完成"), "warn"],
  rejected: [t("Rejected", "已拒绝"), "bad"],
  expired: [t("Not decided in time", "超时未处理"), "bad"],
  stopped: [t("Stopped", "已停止"), "warn"],
  failed: [t("Could not be completed", "未能完成"), "bad"],
};
