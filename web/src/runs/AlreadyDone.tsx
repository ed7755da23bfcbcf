import { Link } from "react-router";
import { t } from "@/text";
import { Notice } from "@/ui";
import type { Step } from "./useRun";

/** Nothing, unless the step's business key held it back. */
export function AlreadyDone({ step }: { step: Step }) {
  const run = step.notes.done_by_run;
  if (typeof run !== "string") return null;
  return (
    <Notice>
      <Link to={`/runs/${run}`}>{t(`Already done in run ${run}`, `已在运行 ${run} 中完成`)}</Link>
      {t(". Nothing was sent this time. The output is that run's.", "，本次没有发送。输出来自那次运行。")}
    </Notice>
  );
}
