import { useState } from "react";
import { t } from "@/text";
import { isNumber, isObject, parseExact, stringifyExact } from "../core/json";
import { Collection } from "./Collection";
import { Control } from "./Control";
import type { ControlProps } from "./context";
import { asText, TemplateInput } from "./TemplateInput";

const KINDS = {
  string: t("Text", "文本"),
  number: t("Number", "数字"),
  boolean: t("Yes or no", "是或否"),
  array: t("List", "列表"),
  object: t("Fields", "多个字段"),
  json: "JSON",
};
type Kind = keyof typeof KINDS;

// Leading zeros and long runs of digits are ids, which stay text.
const PLAIN_NUMBER = /^-?(0|[1-9]\d{0,14})(\.\d+)?$/;
// More than this is data rather than a setting, and a field for each entry would be no help.
const MOST_AS_FIELDS = 50;

function kindOf(value: unknown): Kind {
  if (Array.isArray(value) || isObject(value)) {
    return Object.keys(value).length > MOST_AS_FIELDS ? "json" : Array.isArray(value) ? "array" : "object";
  }
  return isNumber(value) ? "number" : typeof value === "boolean" ? "boolean" : value === null ? "json" : "string";
}

function converted(value: unknown, kind: Kind): unknown {
  const isEmpty = value === undefined || value === "";
  if (kind === "json") return value;
  if (kind === "array") return Array.isArray(value) ? value : isEmpty ? [] : [value];
  if (kind === "object") return isObject(value) ? value : isEmpty ? {} : { value };
  if (kind === "boolean") return value !== false;
  if (kind === "number") return PLAIN_NUMBER.test(asText(value)) ? Number(value) : undefined;
  return isEmpty ? undefined : asText(value);
}

/** A value of any kind. Typed digits are a number, unless the person says that they are text. */
export function AnyValue(props: ControlProps) {
  const { label, value, onChange, schema } = props;
  const [chosen, setChosen] = useState<Kind | null>(
    typeof value === "string" && PLAIN_NUMBER.test(value) ? "string" : null,
  );
  const kind = chosen === "json" || (chosen === "number" && value === undefined) ? chosen : kindOf(value);
  const isText = chosen === "string" || schema["x-widget"] === "file";
  const read = (text: string) => (!isText && PLAIN_NUMBER.test(text) ? Number(text) : text);
  const typed = { ...schema, type: kind, default: undefined };
  return (
    <div className="ed-any" data-kind={kind}>
      {kind === "json" ? (
        <JsonInput {...props} />
      ) : kind === "string" || kind === "number" ? (
        <TemplateInput {...props} schema={{ ...schema, type: "string" }} read={read} />
      ) : kind === "boolean" ? (
        <Control {...props} schema={{ ...typed, "x-widget": undefined }} />
      ) : (
        <Collection {...props} schema={typed} keepsEmpty />
      )}
      <select
        className="ed-kind"
        aria-label={t(`Data type of ${label}`, `“${label}”的数据类型`)}
        value={kind}
        onChange={(event) => {
          setChosen(event.target.value as Kind);
          onChange(converted(value, event.target.value as Kind));
        }}
      >
        {Object.entries(KINDS).map(([name, words]) => (
          <option key={name} value={name}>
            {words}
          </option>
        ))}
      </select>
    </div>
  );
}

function JsonInput({ id, label, value, onChange }: ControlProps) {
  const [typed, setTyped] = useState<{ text: string; value: unknown; isBroken: boolean }>();
  const current = typed && Object.is(typed.value, value) ? typed : undefined;
  const type = (text: string) => {
    try {
      const meant = text.trim() ? parseExact(text) : undefined;
      setTyped({ text, value: meant, isBroken: false });
      onChange(meant);
    } catch {
      setTyped({ text, value, isBroken: true });
    }
  };
  return (
    <div className="ed-input">
      <textarea
        id={id}
        className="is-code"
        aria-label={label}
        spellCheck={false}
        value={current?.text ?? stringifyExact(value, 2)}
        onChange={(event) => type(event.target.value)}
      />
      {current?.isBroken && (
        <p className="ed-fault">
          {t("This is not valid JSON. The last valid value is kept.", "这还不是有效的 JSON，暂时保留上一个有效值。")}
        </p>
      )}
    </div>
  );
}
