/** A document as React Flow's nodes and edges. */

import { type Edge, type Node, Position } from "@xyflow/react";
import { pick, t } from "@/text";
import { type Catalog, type NodeType, propsOf } from "../core/catalog";
import { allEdges, bodyOf, edgeId, type FlowNode, type Graph, indexOf, labelOfEdge } from "../core/document";
import { isNumber, isObject } from "../core/json";
import { laneOf, type Point, pointOf, sizeOf } from "../core/layout";
import { idFromLabel } from "../core/names";
import { branchName, STEP_STATES, timingInBrief, titleOf, worded } from "../words";

export interface Fault {
  code: string;
  node: string | null;
  message: string;
}

export type ChangeKind = "added" | "changed" | "removed";

/** What is drawn on top of a document, by the id of a node or an edge. */
export interface Marks {
  steps?: Record<string, string>;
  /** For a node in a body, how its steps came out. */
  counts?: Record<string, string>;
  problems?: Fault[];
  warnings?: Fault[];
  effects?: Record<string, string>;
  changes?: Map<string, ChangeKind>;
}

export type CardData = {
  title: string;
  gist: string;
  family?: string;
  isContainer: boolean;
  isIrreversible: boolean;
  state?: string;
  change?: ChangeKind;
  fault?: string;
  faults: number;
  severity?: "problem" | "warning";
};
export type Card = Node<CardData, "card">;
export type Wire = Edge<{ label?: string; tone?: string; lane?: number }, "wire">;

/** A node's settings in a few words. */
function gistOf(node: FlowNode, type: NodeType | undefined): string {
  const words = (value: unknown): string[] => {
    if (Array.isArray(value)) return value.slice(0, 5).flatMap((each) => words(isObject(each) ? each.name : each));
    if (isObject(value)) return Object.keys(value).slice(0, 5);
    if (typeof value !== "string" && !isNumber(value)) return [];
    return [`${value}`.slice(0, 120).replace(/\{\{\s*(.*?)\s*\}\}/g, "$1")];
  };
  const shown = (type ? propsOf(type) : []).filter(
    ([, schema]) => !["table", "body"].includes(schema["x-widget"] ?? ""),
  );
  const parts = shown.map(([name, schema]) => {
    if (schema["x-widget"] === "cron") return timingInBrief(String(node.props?.[name] ?? ""));
    const choice = schema["x-choices"]?.[String(node.props?.[name])];
    return choice ? pick(choice) : words(node.props?.[name]).join(", ");
  });
  // An id that only repeats the title is not worth the room.
  const isTold = type && !node.name && node.id === idFromLabel(pick(type.label));
  return [...new Set([isTold ? "" : node.id, ...parts])].filter(Boolean).join(" · ");
}

const gists = new WeakMap<FlowNode, string>();
const HANDLE = 10;

export function cardsOf(root: Graph, catalog: Catalog, marks: Marks): Card[] {
  const byNode = (faults: Fault[] = []) => {
    const grouped = new Map<string | null, Fault[]>();
    for (const fault of faults) grouped.set(fault.node, [...(grouped.get(fault.node) ?? []), fault]);
    return grouped;
  };
  const [problems, warnings] = [byNode(marks.problems), byNode(marks.warnings)];
  return [...indexOf(root).values()].map(({ node, parent }) => {
    const [type, size] = [catalog.get(node.type), sizeOf(node)];
    const faults = problems.get(node.id) ?? warnings.get(node.id) ?? [];
    if (!gists.has(node)) gists.set(node, gistOf(node, type));
    const data: CardData = {
      title: titleOf(node, catalog),
      gist:
        (marks.counts && Object.hasOwn(marks.counts, node.id) && marks.counts[node.id]) || (gists.get(node) as string),
      family: type?.family,
      isContainer: bodyOf(node) !== null,
      isIrreversible: (node.effect ?? marks.effects?.[node.id]) === "irreversible",
      state: marks.steps && Object.hasOwn(marks.steps, node.id) ? marks.steps[node.id] : undefined,
      change: marks.changes?.get(node.id),
      fault: faults.map((fault) => worded(fault, node, catalog)).join("\n") || undefined,
      faults: faults.length,
      severity: problems.has(node.id) ? "problem" : faults.length ? "warning" : undefined,
    };
    const handle = { x: (size.width - HANDLE) / 2, width: HANDLE, height: HANDLE };
    return {
      id: node.id,
      type: "card",
      position: pointOf(node),
      parentId: parent ?? undefined,
      ...size,
      measured: size,
      handles: [
        { ...handle, type: "target", position: Position.Top, y: -HANDLE / 2 },
        { ...handle, type: "source", position: Position.Bottom, y: size.height - HANDLE / 2 },
      ],
      ariaLabel: [`${data.title} (${node.id})`, STEP_STATES[data.state ?? ""], data.fault].filter(Boolean).join(". "),
      data,
    };
  });
}

export function wiresOf(root: Graph, catalog: Catalog, marks: Marks): Wire[] {
  const wires = allEdges(root).map((edge): Wire => {
    const [from, to] = [indexOf(root).get(edge.from), indexOf(root).get(edge.to)];
    const type = catalog.get(from?.node.type ?? "");
    const label = labelOfEdge(edge) || type?.unlabelled;
    const ends = [marks.steps?.[edge.from], marks.steps?.[edge.to]];
    const isTaken = ends.every((state) => state && !["idle", "skipped"].includes(state));
    return {
      id: edgeId(edge),
      type: "wire",
      source: edge.from,
      target: edge.to,
      ariaLabel: t(`Connection from ${edge.from} to ${edge.to}`, `从 ${edge.from} 到 ${edge.to} 的连线`),
      data: {
        lane: from && to && laneOf(from.node, to.node, from.graph),
        label: label ? branchName(label, type?.branches?.length !== 0) : type?.branches ? "?" : undefined,
        tone: marks.changes?.get(edgeId(edge)) ?? (ends.includes("skipped") ? "skipped" : isTaken ? "taken" : ""),
      },
    };
  });
  // Labelled edges are drawn last, so that no line runs over a label.
  wires.sort((a, b) => Number(Boolean(a.data?.label)) - Number(Boolean(b.data?.label)));
  return [...new Map(wires.map((wire) => [wire.id, wire])).values()];
}

/** Hands back the earlier object for each element that is the same, so React Flow redraws only the rest. */
export function steadier<T extends { id: string }>() {
  let earlier = new Map<string, [string, T]>();
  return (elements: T[]): T[] => {
    const now = new Map<string, [string, T]>();
    for (const element of elements) {
      const [text, known] = [JSON.stringify(element), earlier.get(element.id)];
      now.set(element.id, known?.[0] === text ? known : [text, element]);
    }
    earlier = now;
    return [...now.values()].map(([, element]) => element);
  };
}

export const draggedTo = (cards: Card[], positions: Map<string, Point>): Card[] =>
  cards.map((card) => {
    const position = positions.get(card.id);
    return position ? { ...card, position, dragging: true } : card;
  });
