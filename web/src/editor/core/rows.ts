/** Making steps run once for each row of a sheet. */

import { type Added, insert } from "./adding";
import type { Catalog } from "./catalog";
import {
  bodyOf,
  edgesOf,
  type FlowEdge,
  type FlowNode,
  type Graph,
  indexOf,
  mapGraph,
  reach,
  withoutPositions,
  withProp,
} from "./document";
import { changeNode } from "./edits";
import { isObject, withKey } from "./json";
import { layOut } from "./layout";
import { fieldOf, freeId, isTemplate } from "./names";

/** A value that a step has written out. `key` is its place in an object, such as a request's JSON. */
export interface Typed {
  node: FlowNode;
  prop: string;
  key?: string;
  value: string;
}

const TYPED_PROPS = ["input_value", "option", "text", "to", "title", "prompt"];
const TYPED_OBJECTS = ["json", "form", "query", "values", "inputs", "arguments"];

/** Those of the selected nodes that can be repeated, in the order in which they run. */
export function repeatable(root: Graph, selected: string[], catalog: Catalog): FlowNode[] {
  const located = selected.flatMap((id) => indexOf(root).get(id) ?? []);
  const { graph } = located.find(({ parent }) => !selected.includes(parent ?? "")) ?? { graph: root };
  return graph.nodes
    .filter(({ id, type }) => selected.includes(id) && catalog.get(type)?.family !== "start")
    .sort((a, b) => reach(graph, a.id, "up").size - reach(graph, b.id, "up").size);
}

export function typedIn(nodes: FlowNode[]): Typed[] {
  const plain = (value: unknown) =>
    (typeof value === "string" && value && !isTemplate(value)) || typeof value === "number";
  return nodes.flatMap((node) =>
    Object.entries(node.props ?? {}).flatMap(([prop, value]): Typed[] => {
      if (TYPED_PROPS.includes(prop) && plain(value)) return [{ node, prop, value: String(value) }];
      const entries = TYPED_OBJECTS.includes(prop) && isObject(value) ? Object.entries(value) : [];
      return entries
        .filter(([, inner]) => plain(inner))
        .map(([key, inner]) => ({ node, prop, key, value: String(inner) }));
    }),
  );
}

/** Whether the steps can be put in one box: nothing else runs between them, and no branch leads out of them. */
export function standTogether(root: Graph, ids: string[]): boolean {
  const graph = indexOf(root).get(ids[0])?.graph ?? root;
  const leaving = edgesOf(graph).filter(({ from, to }) => ids.includes(from) && !ids.includes(to));
  return leaving.every(({ to, label }) => !label && !ids.some((id) => reach(graph, to, "down").has(id)));
}

type Words = { input: string; read: string; each: string };

/** Gives the new For each, and the name of the input that takes the sheet. */
export function forEachRow<G extends Graph>(
  root: G,
  ids: string[],
  matches: [Typed, string][],
  words: Words,
  catalog: Catalog,
): Added<G> & { input: string } {
  const start = root.nodes.find(({ type }) => type === "input");
  const fields = Array.isArray(start?.props?.fields) ? start.props.fields : [];
  const input = freeId("sheet", new Set(fields.map((field) => field?.name)));
  const [read, each] = ["rows", "each_row"].map((id) => freeId(id, indexOf(root)));
  // Inside another For each, "item" is the outer one's.
  const item = indexOf(root).get(ids[0])?.parent ? freeId("row", indexOf(root)) : "item";

  const filled = matches.reduce((document, [{ node, prop, key }, column]) => {
    const placeholder = `{{ ${fieldOf(item, column)} }}`;
    return changeNode(document, node.id, (now) =>
      withProp(
        now,
        prop,
        key === undefined ? placeholder : withKey(now.props?.[prop] as Record<string, unknown>, key, placeholder),
      ),
    );
  }, root);
  // What is typed into a box has to be the cell as it is written, not the number that it may be read as.
  const text_columns = [...new Set(matches.filter(([{ key }]) => key === undefined).map(([, column]) => column))];
  const wrapped = mapGraph(filled, indexOf(root).get(ids[0])?.parent ?? null, (graph) => {
    const has = (id: string) => ids.includes(id);
    const body = {
      nodes: graph.nodes.filter(({ id }) => has(id)),
      edges: edgesOf(graph).filter(({ from, to }) => has(from) && has(to)),
    };
    const outer = edgesOf(graph)
      .filter((edge) => !body.edges.includes(edge))
      .map(
        (edge): FlowEdge => (has(edge.to) ? { ...edge, to: read } : has(edge.from) ? { ...edge, from: each } : edge),
      );
    const nodes = [
      {
        id: read,
        name: words.read,
        type: "excel_read",
        props: { path: `{{ input.${input} }}`, ...(text_columns.length && { text_columns }) },
      },
      {
        id: each,
        name: words.each,
        type: "foreach",
        props: { items: `{{ ${read} }}`, ...(item !== "item" && { as: item }), body },
      },
    ];
    return {
      ...graph,
      nodes: [...graph.nodes.filter(({ id }) => !has(id)), ...nodes],
      edges: [...new Map(outer.map((edge) => [JSON.stringify(edge), edge])).values(), { from: read, to: each }],
    };
  });
  const field = { name: input, type: "file", label: words.input };
  const placed = layOut(withoutPositions(wrapped));
  const fed = start
    ? changeNode(placed, start.id, (node) => withProp(node, "fields", [...fields, field]))
    : insert(placed, { nodes: [{ id: "start", type: "input", props: { fields: [field] } }] }, { endOf: null }, catalog)
        .document;
  return { document: layOut(fed), ids: [each], input };
}

export const isContainer = (root: Graph, id: string) => {
  const node = indexOf(root).get(id)?.node;
  return Boolean(node && bodyOf(node));
};
