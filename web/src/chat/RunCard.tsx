import { Play } from "lucide-react";
import { Link } from "react-router";
import { Outcome } from "@/runs/Outcome";
import { QuestionCard } from "@/runs/QuestionCard";
import { RunControls } from "@/runs/RunControls";
import { StatusBadge } from "@/runs/StatusBadge";
import { useResult } from "@/runs/useRun";
import { t } from "@/text";
import { Loaded } from "@/ui";
import { DiagnoseButton } from "./DiagnoseButton";

type RunCardProps = { runId: string; conversation: string; showsOutput: boolean };

export function RunCard({ runId, conversation, showsOutput }: RunCardProps) {
  return (
    <Loaded query={useResult(runId)}>
      {(result) => (
        <>
          <details className="card chat-card" open>
            <summary className="spread">
              <Play size={17} />
              <strong className="grow">{result.rehearsal ? t("Rehearsal", "演练") : t("Run", "运行")}</strong>
              <StatusBadge status={result.status} />
            </summary>
            <div className="stack">
              <Outcome result={showsOutput ? result : { ...result, output: null }} />
              <div className="row">
                {["failed", "partial"].includes(result.status) && (
                  <DiagnoseButton result={result} conversation={conversation} />
                )}
                <RunControls result={result} />
                <Link to={`/runs/${runId}`}>{t("See every step", "查看执行明细")}</Link>
              </div>
            </div>
          </details>
          {result.next_actions.map((question) => (
            <QuestionCard key={question.id} question={question} />
          ))}
        </>
      )}
    </Loaded>
  );
}
