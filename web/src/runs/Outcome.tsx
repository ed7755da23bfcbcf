import type { ReactNode } from "react";
import { ValueView } from "@/editor/run/ValueView";
import { VerdictMarks } from "@/editor/run/VerdictMarks";
import { count } from "@/format";
import { t } from "@/text";
import { Notice } from "@/ui";
import { NodeProps } from "./NodeProps";
import { fileUrl, RunFiles } from "./RunFiles";
import { Unverified } from "./Unverified";
import { hasEnded, type Result, wasRejected } from "./useRun";

const MOST_LISTED = 20;

const Part = ({ title, children }: { title: string; children: ReactNode }) => (
  <div className="stack tight">
    <h3>{title}</h3>
    {children}
  </div>
);

/** What a run has come to: its verdict, its faults and what it made. */
export function Outcome({ result, outputPath }: { result: Result; outputPath?: string }) {
  const { run_id, summary, items, withheld, output } = result;
  const [failed, total] = [count(summary.failed_count), count(summary.total)];
  const pictures = result.artifacts.files.filter((path) => /\.(png|jpe?g)$/i.test(path)).slice(0, 4);
  return (
    <>
      {result.status === "failed" && <Notice tone="bad">{result.message}</Notice>}
      <Unverified result={result} />
      {!wasRejected(result) && <VerdictMarks verdict={result.verdict} pending={!hasEnded(result)} />}

      {result.warnings.slice(0, MOST_LISTED).map(({ name, message }, index) => (
        <Notice key={index} tone="warn">
          {name && !message.includes(name) && <strong>{name}</strong>} {message}
        </Notice>
      ))}
      {items.length > 0 && (
        <Part title={t(`${failed} of ${total} items failed`, `${total} 项中有 ${failed} 项失败`)}>
          <ValueView
            value={items.map(({ index, name, message }) => ({
              [t("Item", "序号")]: index + 1,
              [t("Step", "步骤")]: name,
              [t("Cause", "原因")]: message,
            }))}
          />
        </Part>
      )}
      {withheld.length > 0 && (
        <Part title={t("A real run would also do this", "正式运行时还会执行")}>
          {withheld.slice(0, MOST_LISTED).map(({ path, type, props }) => (
            <div key={path} className="question-details">
              <NodeProps type={type} props={props} />
            </div>
          ))}
          {withheld.length > MOST_LISTED && (
            <p className="muted">{t("See the run details for the rest.", "其余内容见执行明细。")}</p>
          )}
        </Part>
      )}
      {output !== null && (
        <ValueView value={output} source={outputPath ? { runId: run_id, path: outputPath } : undefined} />
      )}
      {pictures.map((path) => (
        <img key={path} className="run-picture" src={fileUrl(run_id, path)} alt={path.split(/[\\/]/).at(-1)} />
      ))}
      <RunFiles result={result} />
    </>
  );
}
