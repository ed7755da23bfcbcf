import type { Schemas } from "@/api/client";
import type { Graph } from "../core/document";
import { isObject } from "../core/json";

export interface InputField {
  name: string;
  type?: string;
  label?: string | null;
  required?: boolean;
  default?: unknown;
  options?: unknown[];
  multiple?: boolean;
}

/** What the person filled in: typed text, a switch, or uploaded files. */
export type Given = Record<string, string | boolean | Schemas["Upload"][] | undefined>;

const OF_A_MAIL = [
  { name: "sender" },
  { name: "subject" },
  { name: "text", type: "textarea" },
  { name: "attachments", type: "file", multiple: true },
].map((field) => ({ ...field, required: false }));

export function fieldsOf(document: object): InputField[] {
  const declared = (document as Graph).nodes.flatMap(({ type, props }): unknown => {
    if (type === "trigger_file") return { name: "file", type: "file" };
    if (type === "trigger_mail") return OF_A_MAIL;
    return type === "input" && Array.isArray(props?.fields) ? props.fields : [];
  });
  const named = declared.filter((field) => isObject(field) && typeof field.name === "string") as InputField[];
  return [...new Map(named.map((field) => [field.name, field])).values()];
}

/** Numbers go as they were typed, so the server reads every digit. What is left blank takes its default. */
export function inputOf(document: object, given: Given) {
  const sent = ({ name, type, default: usual }: InputField) => {
    const value = given[name];
    if (Array.isArray(value)) return type === "file" && value.length ? value.map(({ id }) => id) : undefined;
    if (type === "boolean") return typeof value === "boolean" ? value : (usual ?? false);
    return typeof value === "string" && value && type !== "file" ? value : undefined;
  };
  return Object.fromEntries(fieldsOf(document).map((field) => [field.name, sent(field)]));
}

/** A refusal of a run, with each input called what its form calls it. */
export function withLabels<Fault extends { code: string; prop: string | null; message: string }>(
  document: object,
  fault: Fault,
): Fault {
  const { name, label } =
    fieldsOf(document).find(({ name }) => fault.code === "BAD_INPUT" && name === fault.prop) ?? {};
  if (!label) return fault;
  return {
    ...fault,
    message: fault.message.replace(`"${name}"`, () => `"${label}"`).replace(`“${name}”`, () => `“${label}”`),
  };
}
