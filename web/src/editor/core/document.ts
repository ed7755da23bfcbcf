/** The workflow document as the editor holds it: the stored JSON itself, never changed in place. */

import { isObject, withKey } from "./json";

export interface FlowNode {
  id: string;
  type: string;
  props?: Record<string, unknown>;
  name?: string | null;
  x?: number | null;
  y?: number | null;
  [option: string]: unknown;
}

export interface FlowEdge {
  from: string;
  to: string;
  label?: string | null;
}

export interface Graph {
  nodes: FlowNode[];
  edges?: FlowEdge[];
}

export interface FlowDocument extends Graph {
  name?: string | null;
  checks?: { name: string; expect: string }[];
  [setting: string]: unknown;
}

/** A container's id, or null for the document's own graph. */
export type Parent = string | null;

export interface Located {
  node: FlowNode;
  parent: Parent;
  graph: Graph;
}

export const edgesOf = (graph: Graph) => graph.edges ?? [];

/** A document may write a label as a number. */
export const labelOfEdge = (edge: FlowEdge) => String(edge.label ?? "");

export const edgeId = (edge: FlowEdge) => JSON.stringify([edge.from, edge.to, labelOfEdge(edge)]);

export function bodyOf(node: FlowNode): Graph | null {
  // An HTTP request has a "body" too, which is no graph.
  if (node.type !== "foreach" && node.type !== "loop") return null;
  const body = node.props?.body;
  return isObject(body) && Array.isArray(body.nodes) ? (body as unknown as Graph) : { nodes: [] };
}

export const withProp = (node: FlowNode, name: string, value: unknown): FlowNode => ({
  ...node,
  props: withKey(node.props ?? {}, name, value),
});

const indexes = new WeakMap<Graph, Map<string, Located>>();

/** Every node by id, each container before what it holds. */
export function indexOf(root: Graph): Map<string, Located> {
  const known = indexes.get(root);
  if (known) return known;
  const index = new Map<string, Located>();
  const visit = (graph: Graph, parent: Parent) => {
    for (const node of graph.nodes) {
      index.set(node.id, { node, parent, graph });
      const body = bodyOf(node);
      if (body) visit(body, node.id);
    }
  };
  visit(root, null);
  indexes.set(root, index);
  return index;
}

export function graphOf(root: Graph, parent: Parent): Graph {
  const container = parent === null ? undefined : indexOf(root).get(parent);
  return (container && bodyOf(container.node)) ?? root;
}

export const allEdges = (root: Graph): FlowEdge[] =>
  [root, ...[...indexOf(root).values()].map(({ node }) => bodyOf(node))].flatMap((graph) => graph?.edges ?? []);

/** The containers around a node, innermost first. */
export function containersOf(root: Graph, id: string): string[] {
  const parent = indexOf(root).get(id)?.parent;
  return parent ? [parent, ...containersOf(root, parent)] : [];
}

/** The nodes reached from `id` along edges, or against them. */
export function reach(graph: Graph, id: string, way: "down" | "up"): Set<string> {
  const next = new Map<string, string[]>();
  for (const { from, to } of edgesOf(graph)) {
    const [start, end] = way === "down" ? [from, to] : [to, from];
    next.set(start, [...(next.get(start) ?? []), end]);
  }
  const found = new Set(next.get(id));
  for (const each of found) for (const further of next.get(each) ?? []) found.add(further);
  return found;
}

/** A list through `change`; the very same list if nothing changed, so that views can skip it. */
export function mapped<T>(list: T[], change: (entry: T) => T): T[] {
  const changed = list.map(change);
  return changed.every((entry, index) => entry === list[index]) ? list : changed;
}

/** Change every graph, the innermost first. What is left alone keeps its identity. */
export function mapGraphs<G extends Graph>(root: G, change: (graph: Graph, parent: Parent) => Graph): G {
  const visit = (graph: Graph, parent: Parent): Graph => {
    const nodes = mapped(graph.nodes, (node) => {
      const body = bodyOf(node);
      const changed = body && visit(body, node.id);
      return changed === body ? node : withProp(node, "body", changed);
    });
    return change(nodes === graph.nodes ? graph : { ...graph, nodes }, parent);
  };
  return visit(root, null) as G;
}

export const mapGraph = <G extends Graph>(root: G, parent: Parent, change: (graph: Graph) => Graph): G =>
  mapGraphs(root, (graph, at) => (at === parent ? change(graph) : graph));

export const mapNodes = <G extends Graph>(root: G, change: (node: FlowNode) => FlowNode): G =>
  mapGraphs(root, (graph) => {
    const nodes = mapped(graph.nodes, change);
    return nodes === graph.nodes ? graph : { ...graph, nodes };
  });

export const mapEdges = <G extends Graph>(root: G, change: (edge: FlowEdge) => FlowEdge | null): G =>
  mapGraphs(root, (graph) => {
    const before = edgesOf(graph);
    const edges = mapped<FlowEdge | null>(before, (edge) => edge && change(edge));
    return edges === before ? graph : { ...graph, edges: edges.filter((edge) => edge !== null) };
  });

export const withoutPositions = <G extends Graph>(root: G): G => mapNodes(root, ({ x: _x, y: _y, ...node }) => node);

/** Only what has to run before a node, or before its outermost container. */
export function upTo(document: FlowDocument, id: string): FlowDocument {
  const kept = reach(document, containersOf(document, id).at(-1) ?? id, "up");
  const { checks: _checks, notify: _notify, ...rest } = document;
  const nodes = document.nodes.filter((node) => kept.has(node.id) || node.type === "input");
  const edges = edgesOf(document).filter((edge) => kept.has(edge.from) && kept.has(edge.to));
  return mapNodes({ ...rest, nodes, edges }, ({ readers: _readers, ...node }) => node);
}
