import { Pencil } from "lucide-react";
import { useEffect, useMemo, useRef, useState } from "react";
import { duration, secondsBetween } from "@/format";
import { AlreadyDone } from "@/runs/AlreadyDone";
import { StepInputs } from "@/runs/StepInputs";
import { stateOf } from "@/runs/states";
import type { Result, Step } from "@/runs/useRun";
import { itemNumber } from "@/runs/words";
import { t } from "@/text";
import { Button, Notice } from "@/ui";
import { StateMark } from "../canvas/Glyphs";
import { bodyOf, containersOf, type FlowNode, type Graph } from "../core/document";
import { STEP_STATES, titleOf } from "../words";
import type { RunPanelProps } from "./RunPanel";
import { ValueView } from "./ValueView";

type Props = RunPanelProps & { result: Result };

const asDrawn = (graph: Graph | null): FlowNode[] =>
  (graph?.nodes ?? [])
    .toSorted((a, b) => Number(a.y) - Number(b.y) || Number(a.x) - Number(b.x))
    .flatMap((node) => [node, ...asDrawn(bodyOf(node))]);

/** A line for each node. The selected one opens, to show what its step took and gave. */
export function StepList(props: Props) {
  const { document, catalog, running, inHand, onStep } = props;
  const byNode = useMemo(() => {
    const grouped = new Map<string, Step[]>();
    for (const step of running.steps.filter(({ kind, is_dropped }) => kind === "step" && !is_dropped)) {
      if (!grouped.get(step.node)?.push(step)) grouped.set(step.node, [step]);
    }
    return grouped;
  }, [running.steps]);
  return (
    <ol className="ed-steps" aria-label={t("Steps", "步骤")}>
      {asDrawn(document).map((node) => {
        const [id, steps] = [node.id, byNode.get(node.id) ?? []];
        const { started_at, ended_at } = steps[0] ?? {};
        if (!Object.hasOwn(props.result.steps, id)) return null;
        return (
          <li key={id}>
            <button
              type="button"
              aria-expanded={id === inHand}
              style={{ paddingLeft: 16 * (1 + containersOf(document, id).length) }}
              onClick={() => onStep(id === inHand ? null : id)}
            >
              <StateMark state={running.marks?.steps[id] ?? "idle"} />
              <span className="grow clip">{titleOf(node, catalog)}</span>
              <small className="muted">
                {Object.hasOwn(props.result.counts, id)
                  ? running.marks?.counts[id]
                  : started_at && ended_at && duration(secondsBetween(started_at, ended_at))}
              </small>
            </button>
            {id === inHand && <StepDetails {...props} id={id} steps={steps} />}
          </li>
        );
      })}
    </ol>
  );
}

function StepDetails({ id, steps, result, show }: Props & { id: string; steps: Step[] }) {
  const [path, setPath] = useState<string>();
  const step = steps.find((each) => each.path === path) ?? steps.find(({ error }) => error) ?? steps.at(0);
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    box.current?.parentElement?.scrollIntoView({ block: "nearest" });
  }, []);

  return (
    <div className="ed-step" ref={box}>
      {steps.length > 1 && (
        <select aria-label={t("Item", "第几项")} value={step?.path} onChange={(event) => setPath(event.target.value)}>
          {steps.map((each) => (
            <option key={each.path} value={each.path}>
              {t(`Item ${itemNumber(each)}`, `第 ${itemNumber(each)} 项`)} · {STEP_STATES[stateOf(each)]}
            </option>
          ))}
        </select>
      )}
      {step?.error && <Notice tone="bad">{step.error.message}</Notice>}
      {step?.progress && step.status === "running" && <p className="muted">{step.progress}</p>}
      {step && <AlreadyDone step={step} />}
      {step?.withheld && <Notice>{t("This step was skipped in the rehearsal.", "演练中没有实际执行此步骤。")}</Notice>}
      {step?.status === "done" ? (
        <>
          <h4>{t("Outputs", "输出")}</h4>
          <ValueView key={step.path} value={step.output} source={{ runId: result.run_id, path: step.path }} />
        </>
      ) : (
        !step?.error && <p className="muted">{STEP_STATES[step?.status ?? "idle"]}</p>
      )}
      {step && step.inputs !== null && (
        <>
          <h4>{t("Inputs", "输入")}</h4>
          <StepInputs key={step.path} runId={result.run_id} step={step} />
        </>
      )}
      <div>
        <Button small icon={Pencil} onClick={() => show(id)}>
          {t("Edit this node", "编辑此节点")}
        </Button>
      </div>
    </div>
  );
}
