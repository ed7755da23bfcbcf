/** Where nodes stand. A node in a body is placed from its container's corner; a container's size is never stored. */

import dagre from "@dagrejs/dagre";
import { bodyOf, edgesOf, type FlowNode, type Graph, indexOf, mapGraphs, mapped, type Parent } from "./document";

export interface Point {
  x: number;
  y: number;
}
export interface Size {
  width: number;
  height: number;
}
export type Box = Point & Size;

export const NODE: Size = { width: 240, height: 56 };
export const GAP: Point = { x: 40, y: 56 };
/** Where a container's body begins, below its heading. */
export const INSET: Point = { x: 24, y: NODE.height + 24 };
const FOOT = 48;
// Beyond this, dagre takes many seconds and can run out of stack.
const MOST_FOR_DAGRE = 1000;

export const pointOf = (node: FlowNode): Point => ({ x: Number(node.x ?? 0), y: Number(node.y ?? 0) });
export const boxOf = (node: FlowNode): Box => ({ ...pointOf(node), ...sizeOf(node) });
export const shifted = (node: FlowNode, dx: number, dy: number): FlowNode =>
  dx || dy ? { ...node, x: Math.round(pointOf(node).x + dx), y: Math.round(pointOf(node).y + dy) } : node;

const sizes = new WeakMap<FlowNode, Size>();

export function sizeOf(node: FlowNode): Size {
  const body = bodyOf(node);
  if (!body) return NODE;
  let size = sizes.get(node);
  if (!size) {
    const held = body.nodes.length ? around(body.nodes) : { ...INSET, width: NODE.width, height: 0 };
    size = { width: held.x + held.width + INSET.x, height: held.y + held.height + FOOT };
    sizes.set(node, size);
  }
  return size;
}

export function around(nodes: FlowNode[]): Box {
  const boxes = nodes.map(boxOf);
  const [x, y] = [Math.min(...boxes.map((box) => box.x)), Math.min(...boxes.map((box) => box.y))];
  const right = Math.max(...boxes.map((box) => box.x + box.width));
  return { x, y, width: right - x, height: Math.max(...boxes.map((box) => box.y + box.height)) - y };
}

/** A node's corner on the whole canvas. */
export function originOf(root: Graph, id: Parent): Point {
  const located = id === null ? undefined : indexOf(root).get(id);
  if (!located) return { x: 0, y: 0 };
  const [outer, own] = [originOf(root, located.parent), pointOf(located.node)];
  return { x: outer.x + own.x, y: outer.y + own.y };
}

export const overlap = (a: Box, b: Box) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/** The first place from `box` rightwards that no node takes. */
export function freePlace(box: Box, others: FlowNode[]): Point {
  const boxes = others.map(boxOf);
  const place = { ...box };
  for (;;) {
    const hit = boxes.find((other) => overlap(place, other));
    if (!hit) return { x: place.x, y: place.y };
    place.x = hit.x + hit.width + GAP.x;
  }
}

/** Each node's corner, with the flow running downwards. */
function corners(graph: Graph): Point[] {
  if (graph.nodes.length > MOST_FOR_DAGRE) return inColumns(graph.nodes);
  const numbers = new Map(graph.nodes.map((node, number) => [node.id, `n${number}`]));
  // An edge that passes a row is given a node's room there, so it is not drawn behind one.
  const drawing = new dagre.graphlib.Graph()
    .setGraph({ nodesep: GAP.x, ranksep: GAP.y, edgesep: NODE.width + GAP.x })
    .setDefaultEdgeLabel(() => ({}));
  for (const [number, node] of graph.nodes.entries()) drawing.setNode(`n${number}`, { ...sizeOf(node) });
  for (const edge of edgesOf(graph)) {
    const [from, to] = [numbers.get(edge.from), numbers.get(edge.to)];
    if (from && to && from !== to) drawing.setEdge(from, to);
  }
  dagre.layout(drawing);
  const boxes = graph.nodes.map((_, number) => drawing.node(`n${number}`) as Box);
  // dagre centres a row's nodes on one line. Beside a tall container they read better sharing a top.
  const tallest = new Map<number, number>();
  for (const { y, height } of boxes) tallest.set(y, Math.max(height, tallest.get(y) ?? 0));
  return boxes.map(({ x, y, width }) => ({ x: x - width / 2, y: y - (tallest.get(y) ?? 0) / 2 }));
}

function inColumns(nodes: FlowNode[]): Point[] {
  const next = { x: 0, y: 0, width: 0 };
  return nodes.map((node, number) => {
    if (number % 50 === 0) Object.assign(next, { x: next.x + next.width + GAP.x, y: 0, width: 0 });
    const corner = { x: next.x, y: next.y };
    next.y += sizeOf(node).height + GAP.y;
    next.width = Math.max(next.width, sizeOf(node).width);
    return corner;
  });
}

function arranged(graph: Graph, parent: Parent): Graph {
  if (!graph.nodes.length) return graph;
  const points = corners(graph);
  const nodes = graph.nodes.map((node, number) => ({ ...node, ...points[number] }));
  const [box, start] = [around(nodes), parent === null ? { x: 0, y: 0 } : INSET];
  return { ...graph, nodes: nodes.map((node) => shifted(node, start.x - box.x, start.y - box.y)) };
}

export const layOut = <G extends Graph>(root: G): G => mapGraphs(root, arranged);

/** Give a position to each node that has none. Nodes that have one stay where the person put them. */
export function placeNew<G extends Graph>(root: G): G {
  const isPlaced = (node: FlowNode) => node.x != null && node.y != null;
  return mapGraphs(root, (graph, parent) => {
    const placed = graph.nodes.filter(isPlaced);
    if (!placed.length) return arranged(graph, parent);
    const nodes = mapped(graph.nodes, (node) => {
      if (isPlaced(node)) return node;
      const from = edgesOf(graph).find((edge) => edge.to === node.id)?.from;
      const above = around(placed.filter((each) => each.id === from || !placed.some(({ id }) => id === from)));
      const place = freePlace({ x: above.x, y: above.y + above.height + GAP.y, ...sizeOf(node) }, placed);
      placed.push({ ...node, ...place });
      return { ...node, ...place };
    });
    return heldInside(nodes === graph.nodes ? graph : { ...graph, nodes }, parent);
  });
}

/** A body whose nodes are all clear of its container's heading and left side. */
function heldInside(graph: Graph, parent: Parent): Graph {
  if (parent === null || !graph.nodes.length) return graph;
  const box = around(graph.nodes);
  const nodes = mapped(graph.nodes, (node) =>
    shifted(node, Math.max(0, INSET.x - box.x), Math.max(0, INSET.y - box.y)),
  );
  return nodes === graph.nodes ? graph : { ...graph, nodes };
}

/** After an edit: containers hold their bodies, and one that grew pushes its neighbours aside. */
export function makeRoom<G extends Graph>(before: Graph, after: G): G {
  return mapGraphs(after, (graph, parent) => {
    let nodes = graph.nodes;
    for (const { id } of graph.nodes.filter(bodyOf)) {
      const [was, now] = [indexOf(before).get(id)?.node, nodes.find((node) => node.id === id)];
      if (!was || !now) continue;
      const [old, box] = [sizeOf(was), boxOf(now)];
      const [wider, taller] = [Math.max(0, box.width - old.width), Math.max(0, box.height - old.height)];
      nodes = mapped(nodes, (node) => {
        const other = boxOf(node);
        if (other.y >= box.y + old.height) return shifted(node, 0, taller);
        return other.x >= box.x + old.width && other.y + other.height > box.y ? shifted(node, wider, 0) : node;
      });
    }
    return heldInside(nodes === graph.nodes ? graph : { ...graph, nodes }, parent);
  });
}

/** The innermost container at a point of the canvas, other than those being moved. */
export function containerAt(root: Graph, point: Point, moving: string[] = []): Parent {
  const look = (graph: Graph, at: Point): Parent => {
    const spot = { ...at, width: 0, height: 0 };
    const found = graph.nodes.findLast(
      (node) => bodyOf(node) && !moving.includes(node.id) && overlap(spot, boxOf(node)),
    );
    if (!found) return null;
    return look(bodyOf(found) as Graph, { x: at.x - pointOf(found).x, y: at.y - pointOf(found).y }) ?? found.id;
  };
  return look(root, point);
}

/** Where an edge can run down without passing behind a node, counted from its start. Nothing, if above its end. */
export function laneOf(from: FlowNode, to: FlowNode, graph: Graph): number | undefined {
  const [start, end] = [boxOf(from), boxOf(to)];
  const [top, first, last] = [start.y + start.height, start.x + start.width / 2, end.x + end.width / 2];
  if (end.y - top < NODE.height + GAP.y / 2) return undefined;
  const between = graph.nodes.map(boxOf).filter(({ y, height }) => y < end.y && y + height > top);
  const isClear = (lane: number) => !between.some(({ x, width }) => lane > x - 12 && lane < x + width + 12);
  const detour = (lane: number) => Math.abs(lane - first) + Math.abs(lane - last);
  const sides = between.flatMap(({ x, width }) => [x + width + GAP.x / 2, x - GAP.x / 2]);
  if (isClear(last)) return undefined;
  return ([first, ...sides.sort((a, b) => detour(a) - detour(b))].find(isClear) ?? last) - first;
}
