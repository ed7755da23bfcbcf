import { allEdges, bodyOf, edgeId, edgesOf, type Graph, indexOf, mapGraph, mapGraphs, withProp } from "./document";

/** The later document with what was removed put back, so that one drawing shows both. */
export function overlay(before: Graph, after: Graph): Graph {
  let both = after;
  for (const { node, parent } of indexOf(before).values()) {
    if (indexOf(after).has(node.id)) continue;
    const holder = parent === null ? undefined : indexOf(both).get(parent);
    const emptied = bodyOf(node) ? withProp(node, "body", { nodes: [] }) : node;
    const home = holder && bodyOf(holder.node) ? parent : null;
    both = mapGraph(both, home, (graph) => ({ ...graph, nodes: [...graph.nodes, emptied] }));
  }
  const kept = new Set(allEdges(after).map(edgeId));
  const removed = allEdges(before).filter((edge) => !kept.has(edgeId(edge)));
  return mapGraphs(both, (graph) => {
    const ids = new Set(graph.nodes.map(({ id }) => id));
    return { ...graph, edges: [...edgesOf(graph), ...removed.filter(({ from, to }) => ids.has(from) && ids.has(to))] };
  });
}
