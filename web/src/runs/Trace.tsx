import { ChevronRight } from "lucide-react";
import { useState } from "react";
import { type Graph, indexOf } from "@/editor/core/document";
import { useCatalog } from "@/editor/requests";
import { ValueView } from "@/editor/run/ValueView";
import { STEP_STATES, titleOf } from "@/editor/words";
import { count, duration, secondsBetween, when } from "@/format";
import { pick, t } from "@/text";
import { Badge, Button, Card, Notice, type Tone } from "@/ui";
import { AlreadyDone } from "./AlreadyDone";
import { StepInputs } from "./StepInputs";
import { stateOf } from "./states";
import { MAX_STEPS, type Step } from "./useRun";
import { itemNumber, personName, usageWords } from "./words";

const AT_FIRST = 100;

const TONES: Record<string, Tone> = { done: "good", error: "bad", waiting: "warn", running: "info" };

const NOTES: Record<string, string> = {
  model: t("Model", "模型"),
  instructions: t("Instructions", "指令"),
  prompt: t("Prompt", "提示词"),
  pictures: t("Pictures", "图片"),
  tool_calls: t("Tool calls", "工具调用"),
  sources: t("Sources", "引用来源"),
  notices: t("Notices", "提示"),
  attempts: t("Earlier attempts", "之前的尝试"),
  confirmed_by: t("Confirmed by", "确认人"),
  reviewed_by: t("Reviewed by", "核对人"),
  changes: t("Corrections", "修改记录"),
  note: t("Note", "意见"),
  answered_by: t("Answered by", "回答人"),
  settled_by: t("Outcome confirmed by", "结果确认方"),
  verify: t("Verification", "核实结果"),
  pages: t("Pages read", "读取页数"),
  dialogs: t("Pop-ups", "弹窗"),
  done_by_person: t("Done by a person", "由人工完成"),
  warnings: t("Warnings", "警告"),
  stopped_at_limit: t("Stopped at the limit of rounds", "达到次数上限后停止"),
};
const SHOWN_ELSEWHERE = ["candidates", "proposal", "doubt", "done_by_run"];

/** Notes hold Sayso's own words in both languages. */
function worded(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(worded);
  if (typeof value !== "object" || value === null) return value;
  if (Object.keys(value).join() === "en,zh") return pick(value as { en: string; zh: string });
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, worded(inner)]));
}

type TraceProps = {
  runId: string;
  document: Graph;
  steps: Step[];
  open: string | null;
  onOpen: (path: string | null) => void;
};

/** Every step with its timing. One at a time opens to show what went in and what came out. */
export function Trace({ runId, document, steps: entries, open, onOpen }: TraceProps) {
  // An item's own entry only repeats what its steps say.
  const steps = entries.filter(({ kind }) => kind !== "item");
  const catalog = useCatalog().data ?? new Map();
  const [shown, setShown] = useState(AT_FIRST);
  const timed = steps.flatMap(({ started_at, ended_at }) => (started_at && ended_at ? [[started_at, ended_at]] : []));
  const span = Math.max(0.001, ...timed.map(([, end]) => secondsBetween(timed[0][0], end)));
  const nameOf = ({ kind, node, name, type, path }: Step) => {
    const numbers = itemNumber({ path });
    const isUndo = path.endsWith("/!undo");
    const known = (kind === "step" || isUndo) && indexOf(document).get(node)?.node;
    const own = titleOf(known || { id: node, name, type }, catalog);
    const title = isUndo ? t(`Undo: ${own}`, `撤销：${own}`) : own;
    return numbers ? `${title} · ${numbers}` : title;
  };
  const listed = steps
    .filter((step, index) => index < shown || step.error || step.path === open)
    .slice(0, shown + AT_FIRST);
  return (
    <Card className="list trace">
      {listed.map((step) => {
        const { path, started_at, ended_at } = step;
        const took = started_at && ended_at ? secondsBetween(started_at, ended_at) : null;
        const left = started_at && took !== null ? secondsBetween(timed[0][0], started_at) / span : 0;
        return (
          <div key={path}>
            <button type="button" aria-expanded={path === open} onClick={() => onOpen(path === open ? null : path)}>
              <span
                className="row trace-name"
                style={{ paddingLeft: 14 * (path.replace("/!undo", "").split("/").length - 1) }}
              >
                <ChevronRight size={15} />
                <span className="clip">{nameOf(step)}</span>
                <span className="clip small muted grow">{step.progress ?? usageWords(step.usage)}</span>
              </span>
              <span>
                <Badge tone={TONES[stateOf(step)]}>{STEP_STATES[stateOf(step)]}</Badge>
              </span>
              <span className="trace-track">
                {took !== null && <span style={{ left: `${98 * left}%`, width: `${(98 * took) / span}%` }} />}
              </span>
              <span className="small muted">{took !== null && duration(took)}</span>
            </button>
            {path === open && <StepDetails runId={runId} step={step} />}
          </div>
        );
      })}
      {steps.length > listed.length && (
        <p>
          <Button small onClick={() => setShown(shown * 5)}>
            {t(
              `Show more (${count(steps.length - listed.length)} left)`,
              `显示更多（还有 ${count(steps.length - listed.length)} 步）`,
            )}
          </Button>
        </p>
      )}
      {entries.length >= MAX_STEPS && (
        <p className="small muted">
          {t(
            `After ${count(MAX_STEPS)} steps only failures are listed. For all of them:`,
            `超过 ${count(MAX_STEPS)} 步后只列出失败的步骤。查看全部：`,
          )}{" "}
          <code>sayso trace {runId}</code>
        </p>
      )}
    </Card>
  );
}

function StepDetails({ runId, step }: { runId: string; step: Step }) {
  const { path, error, attempts, started_at } = step;
  const facts = [
    path,
    started_at && when(started_at),
    attempts > 1 && t(`${attempts} attempts`, `尝试 ${attempts} 次`),
    usageWords(step.usage),
  ];
  // The last failed attempt of a failed step is its error, which is shown already.
  const earlier = ((step.notes.attempts ?? []) as { message: unknown }[])
    .slice(0, error ? -1 : undefined)
    .map(({ message }) => message);
  const warnings = ((step.notes.warnings ?? []) as { message: unknown }[]).map(({ message }) => message);
  const notes = Object.entries({
    ...step.notes,
    attempts: earlier.length ? earlier : "",
    changes:
      (step.notes.changes as Record<string, unknown>[] | undefined)?.map(({ field, row, before, after }) => ({
        [t("Value", "项目")]: field,
        [t("Row", "行")]: row,
        [t("Before", "原值")]: before,
        [t("After", "新值")]: after,
      })) ?? "",
    warnings: warnings.length ? warnings : "",
  }).filter(([name, value]) => value !== "" && !SHOWN_ELSEWHERE.includes(name));
  return (
    <div className="stack trace-details">
      <p className="small muted">{facts.filter(Boolean).join(" · ")}</p>
      {error && <Notice tone="bad">{error.message}</Notice>}
      <AlreadyDone step={step} />
      {step.inputs !== null && (
        <details open={Boolean(error)}>
          <summary>{t("Inputs", "输入")}</summary>
          <StepInputs runId={runId} step={step} />
        </details>
      )}
      {notes.map(([name, value]) => (
        <div key={name} className="stack tight">
          <h3>{NOTES[name] ?? name}</h3>
          <ValueView value={name.endsWith("_by") ? personName(String(value)) : worded(value)} />
        </div>
      ))}
      {step.status === "done" && (
        <div className="stack tight">
          <h3>{t("Outputs", "输出")}</h3>
          <ValueView value={step.output} source={{ runId, path }} />
        </div>
      )}
    </div>
  );
}
