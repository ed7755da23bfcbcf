import { Background, Controls, ReactFlow, type ReactFlowProps, useReactFlow, useViewportStore } from "@xyflow/react";
import "@xyflow/react/dist/base.css";
import clsx from "clsx";
import { type RefObject, useCallback, useMemo, useState } from "react";
import { t } from "@/text";
import type { Catalog } from "../core/catalog";
import { type Graph, indexOf } from "../core/document";
import { around, boxOf, NODE, originOf, sizeOf } from "../core/layout";
import { type Card, cardsOf, type Marks, steadier, type Wire, wiresOf } from "./elements";
import { NodeCard } from "./NodeCard";
import { WireLine } from "./WireLine";
import "./board.css";

const NODE_TYPES = { card: NodeCard };
const EDGE_TYPES = { wire: WireLine };
const FIT = { maxZoom: 1 };
const MARGIN = 40;
const SQUEEZE = 0.65;
const OVERVIEW_HEIGHT = 120;
// Below this many, every node stays in the page, where Tab and a screen reader reach it.
const MOST_DRAWN_AT_ONCE = 400;
const LEAST_READABLE_ZOOM = 0.3;

const LABELS = {
  "node.a11yDescription.default": t("Press Enter to select this node.", "按回车键选中此节点。"),
  "node.a11yDescription.keyboardDisabled": t(
    "Press Enter to select this node, then the arrow keys to move it or Delete to remove it.",
    "按回车键选中此节点，再用方向键移动，或按 Delete 键删除。",
  ),
  "node.a11yDescription.ariaLiveMessage": ({ x, y }: { x: number; y: number }) =>
    t(`Moved to ${x}, ${y}.`, `已移到 ${x}, ${y}。`),
  "edge.a11yDescription.default": t("Press Enter to select this connection.", "按回车键选中此连线。"),
  "controls.ariaLabel": t("View", "视图"),
  "controls.zoomIn.ariaLabel": t("Zoom in", "放大"),
  "controls.zoomOut.ariaLabel": t("Zoom out", "缩小"),
  "controls.fitView.ariaLabel": t("Fit to view", "显示全部"),
  "minimap.ariaLabel": t("Overview", "缩略图"),
  "handle.ariaLabel": t("Connection point", "连接点"),
};

export function useElements(root: Graph, catalog: Catalog, marks: Marks, selected: string[]) {
  const [steady] = useState(() => ({ cards: steadier<Card>(), wires: steadier<Wire>() }));
  return useMemo(() => {
    const chosen = new Set(selected);
    const choose = <T extends { id: string }>(element: T) => ({ ...element, selected: chosen.has(element.id) });
    return {
      cards: steady.cards(cardsOf(root, catalog, marks).map(choose)),
      wires: steady.wires(wiresOf(root, catalog, marks).map(choose)),
    };
  }, [root, catalog, marks, selected, steady]);
}

/** Moves the view of the board that fills `frame`. */
export function useCamera(frame: RefObject<HTMLElement | null>) {
  const flow = useReactFlow();
  /** Everything if it stays readable, else the beginning, or the part around the node `from`. */
  const showAll = useCallback(
    (root: Graph, leastZoom: number, from?: string) => {
      const view = frame.current?.getBoundingClientRect();
      if (!view?.width) return;
      const box = root.nodes.length ? around(root.nodes) : { x: 0, y: 0, width: NODE.width, height: view.height };
      const fitting = Math.min((view.width - 2 * MARGIN) / box.width, (view.height - 2 * MARGIN) / box.height);
      // A little smaller is better than a branch cut off at the side.
      const across = (view.width - MARGIN / 2) / box.width;
      const least = across > SQUEEZE * leastZoom ? Math.min(leastZoom, across) : leastZoom;
      const zoom = root.nodes.length ? Math.min(1, Math.max(least, fitting)) : 1;
      const top = from
        ? { ...originOf(root, from), ...NODE }
        : (root.nodes.map(boxOf).find(({ y }) => y === box.y) ?? box);
      const centred = box.width * zoom > view.width ? top : box;
      const x = view.width / 2 - (centred.x + centred.width / 2) * zoom;
      const room = view.height - box.height * zoom;
      const hidden = Math.min((top.y - box.y) * zoom - MARGIN, 2 * MARGIN - room);
      const y = Math.max(MARGIN, room / 3) - box.y * zoom - Math.max(0, hidden);
      void flow.setViewport({ x, y, zoom });
    },
    [flow, frame],
  );
  /** Pan just far enough to show a node. */
  const reveal = useCallback(
    (root: Graph, id: string) => {
      const [view, located] = [frame.current?.getBoundingClientRect(), indexOf(root).get(id)];
      if (!view || !located) return;
      const [{ x, y, zoom }, corner, size] = [flow.getViewport(), originOf(root, id), sizeOf(located.node)];
      const pan = (start: number, length: number, room: number) => {
        if (start >= 0 && start + Math.min(length, NODE.width * zoom) <= room) return 0;
        return Math.max(MARGIN - start, Math.min(0, room - MARGIN - start - length));
      };
      const dx = pan(corner.x * zoom + x, size.width * zoom, view.width);
      const dy = pan(corner.y * zoom + y, size.height * zoom, view.height - OVERVIEW_HEIGHT);
      if (dx || dy) void flow.setViewport({ x: x + dx, y: y + dy, zoom }, { duration: 200, interpolate: "linear" });
    },
    [flow, frame],
  );
  return useMemo(() => ({ showAll, reveal }), [showAll, reveal]);
}

/** React Flow as both the editor and the previews want it. */
export function Board({ children, ...given }: ReactFlowProps<Card, Wire>) {
  const isFar = useViewportStore(({ transform }) => transform[2] < LEAST_READABLE_ZOOM);
  const [isPulled, setPulled] = useState(false);
  const pull = useCallback(() => setPulled(true), []);
  const letGo = useCallback(() => setPulled(false), []);
  const onMove = useCallback((event: Event | null) => event?.type === "mousemove" && pull(), [pull]);
  return (
    <ReactFlow
      className={clsx("ed-board", isFar && "ed-far", isPulled && "ed-pulled")}
      onMove={onMove}
      onMoveEnd={letGo}
      onNodeDrag={pull}
      onNodeDragStop={letGo}
      // A drag whose node is deleted under it never stops.
      onPointerUp={letGo}
      nodeTypes={NODE_TYPES}
      edgeTypes={EDGE_TYPES}
      minZoom={0.05}
      maxZoom={1.75}
      deleteKeyCode={null}
      zoomOnDoubleClick={false}
      elevateNodesOnSelect={false}
      onlyRenderVisibleElements={(given.nodes?.length ?? 0) > MOST_DRAWN_AT_ONCE}
      ariaLabelConfig={LABELS}
      attributionPosition="top-right"
      {...given}
    >
      {!isFar && <Background gap={20} size={1.2} />}
      <Controls showInteractive={false} fitViewOptions={FIT} orientation="horizontal" />
      {children}
    </ReactFlow>
  );
}
