import { Suspense } from "react";
import { Link } from "react-router";
import { pick, t } from "@/text";
import { numberOf } from "../core/json";
import { widgets } from "../extensions";
import { useConfigured } from "../requests";
import { AnyValue } from "./AnyValue";
import { Choice, named } from "./Choice";
import { Collection } from "./Collection";
import { type ControlProps, useSurroundings } from "./context";
import { TemplateInput } from "./TemplateInput";

const SET_UP_AT: Record<string, string> = {
  agent: "/agents",
  channel: "/channels",
  connection: "/settings/connections",
  database: "/settings/databases",
  mailbox: "/channels",
  memory_table: "/memory",
  knowledge: "/knowledge",
  model: "/settings/models",
  skill: "/tools",
  tool: "/tools",
  workflow: "/workflows",
};
const YES_OR_NO = [
  { value: true, label: t("Yes", "是") },
  { value: false, label: t("No", "否") },
];

/** Text that is no number is kept, so that the checker can say what is wrong with it. */
function readNumber(text: string) {
  // A Chinese keyboard types full-width digits.
  const plain = text.normalize("NFKC").trim();
  if (/^-?[1-9]\d{15,}$/.test(plain)) return numberOf(plain);
  return /^-?(\d+\.?\d*|\.\d+)$/.test(plain) ? Number(plain) : text;
}

/** The control for a value, chosen by its schema alone. */
export function Control(props: ControlProps) {
  const { node, document } = useSurroundings();
  const { schema, value } = props;
  const Widget = widgets.get(schema["x-widget"] ?? "");
  const holdsSeveral = typeof value === "object" && value !== null;
  if (Widget && schema.type !== "array") {
    return (
      <Suspense fallback={<div className="ed-loading" />}>
        <Widget {...props} node={node} document={document} />
      </Suspense>
    );
  }
  if (schema.type === "array" || schema.type === "object") return <Collection {...props} />;
  if (schema["x-names"] && !holdsSeveral) return <ConfiguredName {...props} kind={schema["x-names"]} />;
  if (schema.enum || "const" in schema) {
    const options = (schema.enum ?? [schema.const]).map((option) => {
      const words = schema["x-choices"]?.[String(option)];
      return { value: option, label: words ? pick(words) : String(option) };
    });
    return <Choice {...props} options={options} />;
  }
  if (schema.type === "boolean") return <Choice {...props} options={YES_OR_NO} />;
  if (schema.type === "number" || schema.type === "integer") return <TemplateInput {...props} read={readNumber} />;
  return schema.type === "string" && !holdsSeveral ? <TemplateInput {...props} /> : <AnyValue {...props} />;
}

export function ConfiguredName({ kind, ...props }: ControlProps & { kind: string }) {
  const configured = useConfigured(kind);
  if (!configured) return <div className="ed-loading" />;
  const description = configured.find(({ name }) => name === props.value)?.description;
  return (
    <>
      <Choice {...props} options={named(configured.map(({ name }) => name))} isOpen />
      {description && <p className="ed-help">{description}</p>}
      {!configured.length && (
        <p className="ed-help">
          {t("None is set up yet. ", "还没有配置。")}
          {kind in SET_UP_AT && <Link to={SET_UP_AT[kind]}>{t("Set one up", "去配置")}</Link>}
        </p>
      )}
    </>
  );
}
