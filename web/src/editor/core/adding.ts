/** Adding nodes: from the palette, from the clipboard, or from another tool. */

import { type Catalog, type NodeType, propsOf } from "./catalog";
import {
  allEdges,
  bodyOf,
  edgeId,
  edgesOf,
  type FlowEdge,
  type FlowNode,
  type Graph,
  graphOf,
  indexOf,
  mapEdges,
  mapGraph,
  type Parent,
  reach,
  withProp,
} from "./document";
import { changeNode, connect, extract, move, nextLabel, putIn, remove } from "./edits";
import { isObject, parseExact, withKey } from "./json";
import {
  around,
  boxOf,
  containerAt,
  freePlace,
  GAP,
  INSET,
  makeRoom,
  NODE,
  originOf,
  type Point,
  placeNew,
  shifted,
} from "./layout";
import { fieldOf, freeId, idFromLabel, renameIds } from "./names";

/** Where something new goes: after a node, on an edge, at the end of a graph, or loose at a point of the canvas. */
export type Spot = { after: string } | { on: FlowEdge } | { endOf: Parent } | { at: Point; parent: Parent };

export interface Added<G> {
  document: G;
  ids: string[];
}

export function spotFor(root: Graph, selected: string[]): Spot {
  const id = selected.length === 1 ? (selected[0] as string) : "";
  const edge = allEdges(root).find((each) => edgeId(each) === id);
  return edge ? { on: edge } : indexOf(root).has(id) ? { after: id } : { endOf: null };
}

/** Nodes on the clipboard: a copied part, or a whole workflow's JSON. */
export function readPart(text: string): Graph | null {
  const isGraph = (graph: unknown): graph is Graph =>
    isObject(graph) &&
    Array.isArray(graph.nodes) &&
    graph.nodes.every((node) => isObject(node) && isNode(node as FlowNode)) &&
    (graph.edges === undefined || (Array.isArray(graph.edges) && graph.edges.every(isObject)));
  const isNode = (node: FlowNode) =>
    typeof node.id === "string" &&
    typeof node.type === "string" &&
    isObject(node.props ?? {}) &&
    isGraph(bodyOf(node) ?? { nodes: [] });
  try {
    const part = parseExact(text);
    if (!isGraph(part) || !part.nodes.length) return null;
    // An edge with a loose end could not be drawn, and so could never be removed.
    const whole = { nodes: part.nodes, edges: edgesOf(part) };
    return mapEdges(whole, (edge) => (indexOf(whole).has(edge.from) && indexOf(whole).has(edge.to) ? edge : null));
  } catch {
    return null;
  }
}

/** Add a graph. Ids that are taken get new ones, and the graph's references to them follow. */
export function insert<G extends Graph>(root: G, given: Graph, spot: Spot, catalog: Catalog): Added<G> {
  if (!given.nodes.length) return { document: root, ids: [] };
  const taken = new Set([...indexOf(root).keys(), ...indexOf(given).keys()]);
  const renamed = new Map<string, string>();
  for (const id of [...indexOf(given).keys()].filter((each) => indexOf(root).has(each))) {
    renamed.set(id, freeId(id, taken));
    taken.add(renamed.get(id) as string);
  }
  const part = placeNew(renameIds(given, renamed, catalog));
  const ids = part.nodes.map(({ id }) => id);
  if ("at" in spot) return { document: putIn(root, spot.parent, movedTo(part, spot.at)), ids };
  return { document: wire(root, part, spot, catalog), ids };
}

function movedTo(part: Graph, corner: Point): Graph {
  const box = around(part.nodes);
  return { ...part, nodes: part.nodes.map((node) => shifted(node, corner.x - box.x, corner.y - box.y)) };
}

const isEnd = (node: FlowNode) => node.type === "output";
const isStart = (node: FlowNode, catalog: Catalog) => catalog.get(node.type)?.family === "start" && !isEnd(node);

function wire<G extends Graph>(root: G, part: Graph, spot: Exclude<Spot, { at: Point }>, catalog: Catalog): G {
  const first = (part.nodes.find(({ id }) => !edgesOf(part).some((edge) => edge.to === id)) ??
    part.nodes[0]) as FlowNode;
  const last = part.nodes.findLast(({ id }) => !edgesOf(part).some((edge) => edge.from === id)) ?? first;
  if (isStart(first, catalog)) return putFirst(root, part, last, catalog);

  const named = "endOf" in spot ? undefined : indexOf(root).get("on" in spot ? spot.on.from : spot.after);
  const parent = "endOf" in spot ? spot.endOf : (named?.parent ?? null);
  const graph = graphOf(root, parent);
  let source = named?.node ?? graph.nodes.findLast(({ id }) => !edgesOf(graph).some((edge) => edge.from === id));
  const leaving = edgesOf(graph).filter((edge) => edge.from === source?.id && edge.label !== "error");
  const isInLine = leaving.length === 1 && !catalog.get(source?.type ?? "")?.branches;
  let split = "on" in spot ? spot.on : isInLine ? leaving[0] : undefined;
  if (source && isEnd(source) && !split) {
    // Nothing follows an output, so the new node goes before it.
    split = edgesOf(graph).find((edge) => edge.to === source?.id);
    source = graph.nodes.find(({ id }) => id === split?.from);
  }
  if (isEnd(last)) split = undefined;

  const size = around(part.nodes);
  const above = source && boxOf(source);
  const wanted = above
    ? { ...size, x: above.x + (above.width - size.width) / 2, y: above.y + above.height + GAP.y }
    : { ...size, ...(parent ? INSET : { x: 0, y: 0 }) };
  const pushed = new Set(split ? [split.to, ...reach(graph, split.to, "down")] : []);
  const next = graph.nodes.find(({ id }) => id === split?.to);
  const push = next ? Math.max(0, wanted.y + size.height + GAP.y - boxOf(next).y) : 0;
  const nodes = graph.nodes.map((node) => (pushed.has(node.id) ? shifted(node, 0, push) : node));
  const opened = makeRoom(
    root,
    mapGraph(root, parent, (each) => ({ ...each, nodes })),
  );
  const [place, origin] = [freePlace(wanted, nodes), originOf(opened, parent)];
  const added = putIn(opened, parent, movedTo(part, { x: origin.x + place.x, y: origin.y + place.y }));
  if (!split) return source ? connect(added, source.id, first.id, catalog) : added;
  // The onward edge takes the old one's place, because a merge reads its edges in order.
  const onward = withKey({ from: last.id, to: split.to }, "label", nextLabel(part, last, catalog));
  const inward = { ...split, to: first.id };
  const rewired = mapEdges(added, (edge) => (edge === split ? onward : edge));
  return mapGraph(rewired, parent, (each) => ({ ...each, edges: [...edgesOf(each), inward] }));
}

/** An input or a trigger goes above everything, and leads to what ran first until now. */
function putFirst<G extends Graph>(root: G, part: Graph, last: FlowNode, catalog: Catalog): G {
  const firsts = root.nodes.filter(({ id }) => !edgesOf(root).some((edge) => edge.to === id));
  const size = around(part.nodes);
  const top = firsts[0] ? boxOf(firsts[0]) : { x: 0, y: size.height + GAP.y };
  const place = freePlace({ ...size, x: top.x, y: top.y - size.height - GAP.y }, root.nodes);
  return firsts.reduce(
    (document, { id }) => connect(document, last.id, id, catalog),
    putIn(root, null, movedTo(part, place)),
  );
}

/** Add a node of a type. A table or a file that it needs is taken from the nearest node that gives one. */
export function addNode<G extends Graph>(root: G, type: NodeType, label: string, spot: Spot, catalog: Catalog) {
  const id = freeId(idFromLabel(label), indexOf(root));
  const props = type.container ? { body: { nodes: [], edges: [] } } : {};
  const { document, ids } = insert(root, { nodes: [{ id, type: type.type, props }] }, spot, catalog);
  // In a batch, one rejection should not hold up the other items.
  const holder = indexOf(document).get(indexOf(document).get(id)?.parent ?? "")?.node;
  if (type.type === "approval" && holder?.type === "foreach") {
    return { document: changeNode(document, id, (node) => withProp(node, "on_reject", "skip_item")), ids };
  }
  const upstream = [...reach(indexOf(document).get(id)?.graph ?? document, id, "up")];
  const giving = (kind: string) =>
    upstream.find((each) => catalog.get(indexOf(document).get(each)?.node.type ?? "")?.output.kind === kind);
  const fields = document.nodes.flatMap((node) => (node.type === "input" ? node.props?.fields : null) ?? []);
  const upload = fields.find((field) => isObject(field) && field.type === "file") as { name?: string } | undefined;
  const offers: Record<string, string | undefined> = {
    table: giving("table"),
    file: giving("file") ?? (upload?.name && fieldOf("input", upload.name)),
  };
  const needed = propsOf(type).find(
    ([name, schema]) =>
      offers[schema["x-widget"] ?? ""] && (type.props.required?.includes(name) || type.exactly_one.includes(name)),
  );
  if (!needed) return { document, ids };
  const filled = { ...props, [needed[0]]: `{{ ${offers[needed[1]["x-widget"] ?? ""]} }}` };
  return { document: changeNode(document, id, (node) => ({ ...node, props: filled })), ids };
}

/** Nodes that were dragged. If any is let go over another container, all follow its last step, and their line closes up. */
export function dropped<G extends Graph>(root: G, positions: Map<string, Point>, catalog: Catalog): G {
  const ids = [...positions.keys()];
  const parent = indexOf(root).get(ids[0])?.parent ?? null;
  const origin = originOf(root, parent);
  const home = [...positions.values()]
    .map(({ x, y }) => containerAt(root, { x: origin.x + x + NODE.width / 2, y: origin.y + y + NODE.height / 2 }, ids))
    .find((each) => each !== null && each !== parent);
  if (!home || ids.some((id) => indexOf(root).get(id)?.parent !== parent)) return move(root, positions, true);
  const rest = ids.reduce((document, id) => remove(document, [id], catalog), root);
  return insert(rest, extract(root, ids), { endOf: home }, catalog).document;
}
