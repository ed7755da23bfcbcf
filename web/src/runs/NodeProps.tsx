import { propsOf } from "@/editor/core/catalog";
import { useCatalog } from "@/editor/requests";
import { Exact } from "@/editor/run/exact";
import { ValueView } from "@/editor/run/ValueView";
import { labelOf } from "@/editor/words";
import { pick } from "@/text";

const isEmpty = (value: unknown) => value === null || (typeof value === "object" && !Object.keys(value).length);

/** What a step would send, under the labels that its form has. */
export function NodeProps({ type, props }: { type: string; props: unknown }) {
  const declared = useCatalog().data?.get(type);
  const labels = new Map(declared && propsOf(declared).map(([name, schema]) => [name, labelOf(schema, name)]));
  const given = Object.entries(props ?? {}).filter(([, value]) => !isEmpty(value));
  return (
    <div className="stack tight">
      <strong>{declared ? pick(declared.label) : type}</strong>
      <Exact value>
        <ValueView value={Object.fromEntries(given.map(([name, value]) => [labels.get(name) ?? name, value]))} />
      </Exact>
    </div>
  );
}
