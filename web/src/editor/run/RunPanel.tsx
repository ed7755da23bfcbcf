import { ExternalLink, FlaskConical, Play } from "lucide-react";
import { QuestionCard } from "@/runs/QuestionCard";
import { RunControls } from "@/runs/RunControls";
import { RunFiles } from "@/runs/RunFiles";
import { RunBadges } from "@/runs/StatusBadge";
import { hasEnded, outputPathOf, type Result, wasRejected } from "@/runs/useRun";
import { t } from "@/text";
import { Badge, Button, ErrorNotice, IconButton, Notice } from "@/ui";
import type { Catalog } from "../core/catalog";
import { type FlowDocument, indexOf } from "../core/document";
import { ProblemList } from "../inspector/ProblemList";
import type { Problem } from "../requests";
import { titleOf } from "../words";
import { InputsForm } from "./InputsForm";
import { fieldsOf } from "./inputs";
import { StepList } from "./StepList";
import type { Running } from "./useRunning";
import { ValueView } from "./ValueView";
import { VerdictMarks } from "./VerdictMarks";

export interface RunPanelProps {
  document: FlowDocument;
  catalog: Catalog;
  running: Running;
  problems: Problem[];
  /** The selected node, whose step is shown. */
  inHand: string | null;
  onStep: (node: string | null) => void;
  show: (id: string | null) => void;
}

export function RunPanel(props: RunPanelProps) {
  const { document, catalog, running, problems, show } = props;
  const { result, starting } = running;
  const refusal = starting.error;
  const isBesideFields =
    refusal?.problems.length &&
    refusal.problems.every(
      ({ code, prop }) => code === "BAD_INPUT" && fieldsOf(document).some(({ name }) => name === prop),
    );
  const before = refusal ? indexOf(document).get(running.trial?.before ?? "")?.node : undefined;
  const isHalfDone = result && result.sent > 0 && ["failed", "partial"].includes(result.status) && !result.undo;
  const isBlocked = problems.length > 0 || !document.nodes.length || starting.isPending;
  return (
    <>
      <section className="ed-part">
        <InputsForm document={document} values={running.given} onChange={running.setGiven} error={refusal} />
        {!isBesideFields && <ErrorNotice error={refusal} />}
        {before && (
          <Notice
            title={t(
              "Fill this in, so that the earlier steps can be rehearsed.",
              "请先填写以上内容，以便演练前面的步骤。",
            )}
          >
            <Button small onClick={() => running.start({ before: before.id, onStarted: () => show(before.id) })}>
              {t(`Load columns for “${titleOf(before, catalog)}”`, `为“${titleOf(before, catalog)}”读取列名`)}
            </Button>
          </Notice>
        )}
        <div className="ed-start">
          <Button
            kind={isHalfDone ? "plain" : "primary"}
            icon={Play}
            disabled={isBlocked}
            onClick={() => running.start({})}
          >
            {t("Run", "运行")}
          </Button>
          <Button icon={FlaskConical} disabled={isBlocked} onClick={() => running.start({ rehearse: true })}>
            {t("Rehearse", "演练")}
          </Button>
        </div>
        {problems.length ? (
          <>
            <p className="ed-help">{t("Fix these problems first:", "处理完以下问题后才能运行：")}</p>
            <ProblemList {...{ document, catalog, problems, show }} />
          </>
        ) : (
          !result && (
            <p className="ed-help">
              {t(
                "A rehearsal reads real data, but sends and changes nothing outside.",
                "演练会读取真实数据，但不会对外发送或更改任何内容。",
              )}
            </p>
          )
        )}
        <ErrorNotice error={running.error} />
      </section>
      {result && <Outcome key={result.run_id} {...props} result={result} />}
    </>
  );
}

function Outcome(props: RunPanelProps & { result: Result }) {
  const { result, running } = props;
  const isOver = hasEnded(result);
  const outputPath = outputPathOf(running.steps);
  const controls = <RunControls small result={result} revision={running.revision} />;
  const remarks = [
    ...result.errors.slice(1),
    ...result.items.map((item) => ({ ...item, node: `${item.node} #${item.index + 1}` })).slice(0, 20),
    ...result.warnings,
  ];
  return (
    <>
      <section className="ed-part" aria-label={t("Result", "运行结果")}>
        <header className="row">
          <RunBadges run={result} />
          {result.rehearsal && <Badge>{t("Rehearsal", "演练")}</Badge>}
          <span className="grow" />
          {!isOver && controls}
          <IconButton
            small
            icon={ExternalLink}
            label={t("Open run details", "查看执行明细")}
            to={`/runs/${result.run_id}`}
          />
        </header>
        {!result.next_actions.length && (
          <p className="lines" role="status">
            {result.message}
          </p>
        )}
        {isOver && <div className="row ed-controls">{controls}</div>}
        {result.next_actions.slice(0, 5).map((question) => (
          <QuestionCard key={question.id} question={question} />
        ))}
        {isOver && remarks.length > 0 && (
          <Notice tone="warn">
            {remarks.map(({ node, message }, number) => (
              <p key={number}>
                {node && <code>{node}</code>} {message}
              </p>
            ))}
          </Notice>
        )}
        {!wasRejected(result) && <VerdictMarks verdict={result.verdict} pending={!isOver} />}
        <RunFiles result={result} />
        {result.output !== null && (
          <>
            <h3>{t("Output", "输出")}</h3>
            <ValueView
              value={result.output}
              source={outputPath ? { runId: result.run_id, path: outputPath } : undefined}
            />
          </>
        )}
      </section>
      <StepList {...props} />
    </>
  );
}
