/** Node ids: choosing free ones, and renaming them wherever they are named. */

import { type Catalog, propsOf } from "./catalog";
import { type FlowNode, type Graph, mapEdges, mapNodes } from "./document";
import { isObject, objectOf } from "./json";

const RESERVED = new Set(
  [
    "input vars secrets item index previous run result",
    "true false none True False None not self and or if else in is range dict namespace loop",
  ].flatMap((words) => words.split(" ")),
);
const IDENTIFIER = /^[\p{XID_Start}_]\p{XID_Continue}{0,99}$/u;
const TAG = /\{\{.*?\}\}|\{%.*?%\}/gs;
// Quoted text, fields and filters are matched too, so that they are passed over whole.
const WORD = /'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[.|]\s*\p{XID_Continue}+|\p{XID_Continue}+(?:\s*=(?!=))?/gsu;

export const isTemplate = (value: unknown): value is string => typeof value === "string" && /\{[{%]/.test(value);

export const isUsableId = (id: string) => IDENTIFIER.test(id) && !RESERVED.has(id);

/** How a template names a field, which need not be an identifier. */
export const fieldOf = (path: string, name: string) =>
  IDENTIFIER.test(name) ? `${path}.${name}` : `${path}[${JSON.stringify(name)}]`;

export function freeId(wanted: string, taken: { has(id: string): boolean }): string {
  if (isUsableId(wanted) && !taken.has(wanted)) return wanted;
  const stem = wanted.replace(/_\d+$/, "").slice(0, 90);
  for (let count = isUsableId(stem) ? 2 : 1; ; count++) if (!taken.has(`${stem}_${count}`)) return `${stem}_${count}`;
}

/** An id in the person's own language, since they will read it in placeholders. */
export function idFromLabel(label: string): string {
  const words = label.toLowerCase().match(/\p{XID_Continue}+/gu) ?? [];
  const id = words.filter((word) => !["a", "an", "the"].includes(word)).join("_");
  return id === "input" ? "start" : IDENTIFIER.test(id) ? id : "node";
}

/** Give nodes new ids, in edges, readers, templates, expressions and checks too. Code is no template. */
export function renameIds<G extends Graph>(root: G, ids: Map<string, string>, catalog: Catalog): G {
  if (!ids.size) return root;
  const id = (old: string) => ids.get(old) ?? old;
  const inExpression = (value: unknown) => (typeof value === "string" ? value.replace(WORD, id) : value);
  const inEntries = <T>(object: T, change: (key: string, value: unknown) => unknown) =>
    (isObject(object) ? objectOf(Object.entries(object).map(([key, at]) => [key, change(key, at)])) : object) as T;
  const inTemplates = (value: unknown): unknown => {
    if (typeof value === "string") return value.replace(TAG, (tag) => tag.replace(WORD, id));
    return Array.isArray(value) ? value.map(inTemplates) : inEntries(value, (_, inner) => inTemplates(inner));
  };
  const inStep = <T>(step: T): T => {
    const type = isObject(step) ? catalog.get(String(step.type)) : undefined;
    const schemas = new Map(type && propsOf(type));
    const inProp = (name: string, value: unknown) => {
      if (schemas.get(name)?.["x-widget"] === "expression") return inExpression(value);
      return schemas.get(name)?.["x-template"] ? inTemplates(value) : value;
    };
    return inEntries(step, (key, value) => {
      if (key === "id") return id(String(value));
      if (key === "props") return inEntries(value, inProp);
      if (key === "readers" && Array.isArray(value)) return value.map(id);
      if (key === "fallback" || key === "once") return inTemplates(value);
      if (key === "expect") return inExpression(value);
      return key === "verify" || key === "undo" ? inStep(value) : value;
    });
  };
  const edged = mapEdges(root, (edge) => ({ ...edge, from: id(edge.from), to: id(edge.to) }));
  return inEntries(mapNodes(edged, inStep<FlowNode>), (key, value) =>
    key === "checks" && Array.isArray(value) ? value.map(inStep) : value,
  );
}
