import { useState } from "react";
import { Link, useNavigate } from "react-router";
import { api, must, useAct } from "@/api/client";
import { count, when } from "@/format";
import { t } from "@/text";
import { Button, Notice } from "@/ui";
import { ContinueDialog } from "./ContinueDialog";
import { useResult, useRunDocument } from "./useRun";

export type Repeats = { run_id: string; count: number; may_continue: boolean };

/** The run `runId` is about to send what an earlier one sent before it broke off. */
export function RepeatWarning({ runId, repeats }: { runId: string; repeats: Repeats }) {
  const navigate = useNavigate();
  const [isOpen, setOpen] = useState(false);
  const [earlier, own] = [useResult(repeats.run_id).data, useResult(runId).data];
  const document = useRunDocument(own);
  const page = `/runs/${repeats.run_id}`;
  const stop = useAct(() => must(api.POST("/api/runs/{run_id}/stop", { params: { path: { run_id: runId } } })));
  const number = count(repeats.count);
  // Someone may have continued it since the question was put.
  const mayContinue = repeats.may_continue && earlier?.ended_at && !earlier.success && !earlier.undo;
  return (
    <Notice
      tone="warn"
      title={t(`An earlier run already sent ${number} of these`, `之前的一次运行已发送过其中 ${number} 项`)}
    >
      <div className="stack tight">
        <p>{t("Going ahead sends them again.", "继续执行会再次发送。")}</p>
        <div className="row">
          {mayContinue && document && (
            <Button small kind="primary" onClick={() => setOpen(true)}>
              {t("Continue that run instead", "改为继续那次运行")}
            </Button>
          )}
          {earlier && (
            <Link to={page}>{t(`The run of ${when(earlier.started_at)}`, `${when(earlier.started_at)} 的运行`)}</Link>
          )}
        </div>
      </div>
      {isOpen && earlier && document && (
        <ContinueDialog
          result={earlier}
          revision={own?.version ? { latest: true } : { document }}
          onClose={() => setOpen(false)}
          onDone={() => {
            stop.mutate();
            void navigate(page);
          }}
        />
      )}
    </Notice>
  );
}
