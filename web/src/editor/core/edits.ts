/** What a person can do to a document. Each edit gives a new one. */

import type { Catalog } from "./catalog";
import {
  containersOf,
  edgeId,
  edgesOf,
  type FlowEdge,
  type FlowNode,
  type Graph,
  graphOf,
  indexOf,
  labelOfEdge,
  mapEdges,
  mapGraph,
  mapGraphs,
  mapNodes,
  type Parent,
  reach,
} from "./document";
import { withKey } from "./json";
import { around, containerAt, GAP, INSET, makeRoom, originOf, type Point, sizeOf } from "./layout";

export const changeNode = <G extends Graph>(root: G, id: string, change: (node: FlowNode) => FlowNode): G =>
  mapNodes(root, (node) => (node.id === id ? change(node) : node));

/** Why two nodes cannot be connected, or null if they can. */
export function refusal(root: Graph, from: string, to: string): "apart" | "cycle" | null {
  const [source, target] = [indexOf(root).get(from), indexOf(root).get(to)];
  if (!source || !target || source.parent !== target.parent) return "apart";
  return from === to || reach(source.graph, to, "down").has(from) ? "cycle" : null;
}

/** The label for one more edge out of a node: its first branch that leads nowhere yet. */
export function nextLabel(graph: Graph, node: FlowNode, catalog: Catalog): string | undefined {
  const type = catalog.get(node.type);
  if (!type?.branches) return undefined;
  const used = edgesOf(graph)
    .filter((edge) => edge.from === node.id)
    .map((edge) => labelOfEdge(edge) || type.unlabelled);
  const labels = type.branches.length ? type.branches : ["default", ...used.map((_, count) => `${count + 1}`)];
  return labels.find((label) => !used.includes(label)) ?? labels[0];
}

export function connect<G extends Graph>(root: G, from: string, to: string, catalog: Catalog): G {
  const source = indexOf(root).get(from);
  if (!source || refusal(root, from, to)) return root;
  const edge = withKey({ from, to }, "label", nextLabel(source.graph, source.node, catalog));
  if (edgesOf(source.graph).some((other) => edgeId(other) === edgeId(edge))) return root;
  return mapGraph(root, source.parent, (graph) => ({ ...graph, edges: [...edgesOf(graph), edge] }));
}

export const relabel = <G extends Graph>(root: G, edge: FlowEdge, label: string | undefined): G =>
  mapEdges(root, (other) => (other === edge ? withKey(other, "label", label) : other));

function takeOut<G extends Graph>(root: G, ids: Set<string>): G {
  const kept = mapGraphs(root, (graph) =>
    graph.nodes.some(({ id }) => ids.has(id))
      ? { ...graph, nodes: graph.nodes.filter(({ id }) => !ids.has(id)) }
      : graph,
  );
  return mapEdges(kept, (edge) => (ids.has(edge.from) || ids.has(edge.to) ? null : edge));
}

/** Remove nodes and edges by id. Where one node is taken from a line, the line is joined up again. */
export function remove<G extends Graph>(root: G, selected: string[], catalog: Catalog): G {
  const ids = new Set(selected);
  const only = selected.length === 1 ? indexOf(root).get(selected[0] as string) : undefined;
  // Whether what a branching node guarded should now always follow is for the person to say.
  const edges = only && !catalog.get(only.node.type)?.branches ? edgesOf(only.graph) : [];
  const [into, out] = [edges.filter((edge) => ids.has(edge.to)), edges.filter((edge) => ids.has(edge.from))];
  const joined = into.length === 1 && out.length === 1 && !out[0]?.label ? { ...into[0], to: out[0]?.to } : null;
  const isNew = joined && !edges.some((edge) => edge.from === joined.from && edge.to === joined.to);
  const rewired = mapEdges(root, (edge) =>
    isNew && edge === out[0] ? (joined as FlowEdge) : ids.has(edgeId(edge)) ? null : edge,
  );
  const rest = takeOut(rewired, ids);
  return mapNodes(rest, (node) =>
    Array.isArray(node.readers) && node.readers.some((id) => !indexOf(rest).has(id))
      ? { ...node, readers: node.readers.filter((id) => indexOf(rest).has(id)) }
      : node,
  );
}

/** Nodes with the edges among them, positioned on the whole canvas. A container brings its body. */
export function extract(root: Graph, selected: string[]): Graph {
  const ids = new Set(selected);
  const chosen = [...indexOf(root).values()].filter(
    ({ node }) => ids.has(node.id) && !containersOf(root, node.id).some((id) => ids.has(id)),
  );
  return {
    nodes: chosen.map(({ node }) => ({ ...node, ...originOf(root, node.id) })),
    edges: [...new Set(chosen.map(({ graph }) => graph))]
      .flatMap(edgesOf)
      .filter((edge) => ids.has(edge.from) && ids.has(edge.to)),
  };
}

/** Add a graph whose positions are on the whole canvas. Its ids have to be free. */
export function putIn<G extends Graph>(root: G, parent: Parent, part: Graph): G {
  const origin = originOf(root, parent);
  const nodes = part.nodes.map((node) => ({
    ...node,
    x: Math.round(Number(node.x) - origin.x),
    y: Math.round(Number(node.y) - origin.y),
  }));
  const added = mapGraph(root, parent, (graph) => ({
    ...graph,
    nodes: [...graph.nodes, ...nodes],
    ...(edgesOf(part).length ? { edges: [...edgesOf(graph), ...edgesOf(part)] } : {}),
  }));
  return makeRoom(root, added);
}

/** Edges cannot cross a container's wall, so those between the part and the rest go. */
const transfer = <G extends Graph>(root: G, part: Graph, parent: Parent): G =>
  putIn(takeOut(root, new Set(part.nodes.map(({ id }) => id))), parent, part);

/** Move a node to the foot of another graph. */
export function moveInto<G extends Graph>(root: G, id: string, parent: Parent): G {
  const [others, origin] = [graphOf(root, parent).nodes, originOf(root, parent)];
  const box = around(others);
  const place = others.length ? { x: box.x, y: box.y + box.height + GAP.y } : INSET;
  const nodes = extract(root, [id]).nodes.map((node) => ({ ...node, x: origin.x + place.x, y: origin.y + place.y }));
  return transfer(root, { nodes }, parent);
}

/** Move nodes to new positions. With `rehome`, a node that is dropped on a container joins its body. */
export function move<G extends Graph>(root: G, positions: Map<string, Point>, rehome: boolean): G {
  const moved = mapNodes(root, (node) => {
    const point = positions.get(node.id);
    return point ? { ...node, x: Math.round(point.x), y: Math.round(point.y) } : node;
  });
  const ids = [...positions.keys()];
  const part = extract(moved, ids);
  const first = part.nodes[0] && indexOf(root).get(part.nodes[0].id);
  if (!rehome || !first || ids.some((id) => !graphOf(root, first.parent).nodes.some((node) => node.id === id))) {
    return makeRoom(root, moved);
  }
  const homes = part.nodes.map((node) =>
    containerAt(root, { x: Number(node.x) + sizeOf(node).width / 2, y: Number(node.y) + 8 }, ids),
  );
  const home = homes[0] ?? null;
  const leaves = home !== first.parent && homes.every((each) => each === home);
  return leaves ? transfer(root, part, home) : makeRoom(root, moved);
}
