import { isObject } from "@/editor/core/json";
import { useCatalog } from "@/editor/requests";
import { Exact } from "@/editor/run/exact";
import { ValueView } from "@/editor/run/ValueView";
import { labelOf } from "@/editor/words";
import type { Step } from "./useRun";

/** What a step took, under the labels that its form has. */
export function StepInputs({ runId, step }: { runId: string; step: Step }) {
  const schemas = useCatalog().data?.get(step.type)?.props.properties ?? {};
  const source = (...at: string[]) => ({ runId, path: step.path, at: ["inputs", ...at] });
  if (!isObject(step.inputs)) return <ValueView value={step.inputs} source={source()} />;
  const given = Object.entries(step.inputs).filter(
    ([name, value]) => value !== null && schemas[name]?.["x-widget"] !== "body",
  );
  return (
    <dl className="ed-fields">
      {given.map(([name, value]) => (
        <div key={name} data-nested={typeof value === "object" && Object.keys(value ?? {}).length > 0}>
          <dt>{labelOf(schemas[name] ?? {}, name)}</dt>
          <dd>
            <Exact value>
              <ValueView value={value} source={source(name)} />
            </Exact>
          </dd>
        </div>
      ))}
    </dl>
  );
}
