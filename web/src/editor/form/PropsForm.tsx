import { t } from "@/text";
import { type NodeType, propsOf, type Schema } from "../core/catalog";
import { useConfigured } from "../requests";
import { labelOf } from "../words";
import { Fields, type Note } from "./Fields";

interface Props {
  type: NodeType;
  props: Record<string, unknown>;
  onChange: (props: Record<string, unknown>, key: string) => void;
  notes?: Note[];
}

const kindNamedBy = (schema: Schema) => (schema["x-widget"] === "workflow" ? "workflow" : schema["x-names"]);

/** A node type's form, from its declaration alone. */
export function PropsForm({ type, props, onChange, notes }: Props) {
  const declared = propsOf(type);
  // Where one prop names a tool or a workflow, what that takes is the form of the node's open object.
  const naming = declared.find(([, schema]) => schema.type === "string" && kindNamedBy(schema));
  const open = declared.find(([, schema]) => schema.type === "object" && schema.additionalProperties === true);
  const configured = useConfigured(naming && open && kindNamedBy(naming[1]));
  const takes = naming && configured?.find(({ name }) => name === props[naming[0]])?.parameters;
  const properties = { ...type.props.properties };
  if (open && takes)
    properties[open[0]] = { ...open[1], ...takes, description: undefined, type: "object", "x-open": true };
  const schema = {
    ...type.props,
    properties,
    definitions: takes?.definitions,
    $defs: { ...type.props.$defs, ...takes?.$defs },
  };
  const rivals = [type.exactly_one, type.at_most_one].filter((names) => names.length > 1);
  const listed = (names: string[]) => names.map((name) => labelOf(properties[name] ?? {}, name)).join(t(", ", "、"));
  return (
    <>
      <Fields schema={schema} value={props} onChange={onChange} notes={notes} upFront={type.exactly_one} />
      {rivals.map((names) => (
        <p key={names.join()} className="ed-help">
          {t(`Fill in only one of: ${listed(names)}.`, `以下各项只能填写一项：${listed(names)}。`)}
        </p>
      ))}
    </>
  );
}
