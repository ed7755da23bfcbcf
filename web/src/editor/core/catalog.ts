/** Node types, as the server declares them. Everything that the editor knows of a type comes from here. */

export interface Words {
  en: string;
  zh: string;
}

export interface Schema {
  type?: string | string[];
  title?: string;
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: unknown[];
  format?: string;
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  $ref?: string;
  $defs?: Record<string, Schema>;
  definitions?: Record<string, Schema>;
  "x-label"?: Words;
  "x-help"?: Words;
  "x-widget"?: string;
  "x-choices"?: Record<string, Words>;
  "x-names"?: string;
  "x-template"?: boolean;
  "x-secrets"?: boolean;
  /** For the editor's own forms: show this group's fields even while it is absent. */
  "x-open"?: boolean;
}

export interface Shape {
  kind: "unknown" | "scalar" | "list" | "object" | "table" | "file";
  fields: Record<string, Shape> | null;
  columns: string[] | null;
}

export type Effect = "read" | "write" | "irreversible";

export interface NodeType {
  type: string;
  label: Words;
  summary: Words;
  family: string;
  effect: Effect;
  props: Schema;
  exactly_one: string[];
  at_most_one: string[];
  output: Shape;
  example: Record<string, unknown>;
  /** The labels that its edges may have: any, if empty. Null if it does not branch. */
  branches: string[] | null;
  /** The branch that an edge with no label stands for. */
  unlabelled: string | null;
  container: boolean;
  can_verify: boolean;
  can_undo: boolean;
  caveat: Words | null;
  keywords: string;
  offered?: boolean;
}

export type Catalog = Map<string, NodeType>;

/** One plain schema: references followed, "or null" dropped, and a choice of kinds left open. */
export function resolve(schema: Schema, root: Schema): Schema {
  const { $ref, anyOf, oneOf, ...own } = schema;
  if ($ref) {
    const target = $ref
      .split("/")
      .slice(1)
      .reduce<unknown>((at, key) => (at as Record<string, unknown> | undefined)?.[key], root);
    // A class's docstring is written for programmers.
    return { ...resolve((target ?? {}) as Schema, root), description: undefined, ...own };
  }
  if (Array.isArray(own.type)) {
    const types = own.type.filter((type) => type !== "null");
    return { ...own, type: types.length === 1 ? types[0] : undefined };
  }
  const options = (anyOf ?? oneOf ?? []).map((option) => resolve(option, root)).filter(({ type }) => type !== "null");
  if (options.length && options.every((option) => option.enum || "const" in option)) {
    return { ...options[0], enum: options.flatMap((option) => option.enum ?? [option.const]), ...own };
  }
  const only = options.length === 1 ? options[0] : options.find((option) => option["x-widget"]);
  return { ...only, ...own };
}

export const propsOf = (type: NodeType): [string, Schema][] =>
  Object.entries(type.props.properties ?? {}).map(([name, schema]) => [name, resolve(schema, type.props)]);

/** The types that have every word of the query, in either language. Those named by it come first. */
export function search(types: NodeType[], query: string): NodeType[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const has = (...texts: string[]) => words.every((word) => texts.join(" ").toLowerCase().includes(word));
  const rank = ({ label, summary, type, keywords }: NodeType) =>
    [
      [label.en, label.zh].some((name) => name.toLowerCase() === words.join(" ")),
      has(label.en, label.zh),
      has(label.en, label.zh, type, keywords),
      has(label.en, label.zh, type, keywords, summary.en, summary.zh),
    ].indexOf(true);
  return types.filter((type) => rank(type) >= 0).sort((first, second) => rank(first) - rank(second));
}
