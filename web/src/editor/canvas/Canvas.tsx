import {
  type EdgeChangeset,
  MiniMap,
  type NodeChangeset,
  type NodeMouseHandler,
  type OnConnectEnd,
  useReactFlow,
} from "@xyflow/react";
import { Workflow } from "lucide-react";
import { type DragEvent, type RefObject, useCallback, useMemo, useState } from "react";
import { t } from "@/text";
import { toast } from "@/ui";
import { dropped, type Spot } from "../core/adding";
import type { Catalog, NodeType } from "../core/catalog";
import type { FlowDocument } from "../core/document";
import { connect, move, refusal } from "../core/edits";
import { containerAt, NODE, type Point } from "../core/layout";
import type { Edit } from "../useWork";
import { Board, useElements } from "./Board";
import { type Card, draggedTo, type Marks, type Wire } from "./elements";
import { AddInside } from "./NodeCard";
import { DRAGGED_TYPE } from "./Palette";

interface Props {
  document: FlowDocument;
  catalog: Catalog;
  marks: Marks;
  selected: string[];
  select: (change: (ids: string[]) => string[]) => void;
  edit: Edit;
  frame: RefObject<HTMLDivElement | null>;
  onDropType: (type: NodeType, spot: Spot) => void;
  onAddInside: (container: string) => void;
  onOpen: (id: string) => void;
}

const REFUSALS = {
  apart: t(
    "A connection cannot cross the edge of a container. Connect to the container itself.",
    "连线不能穿过容器的边框，请连到容器本身。",
  ),
  cycle: t(
    "That would make a loop. To repeat steps, use a Repeat node.",
    "这样会形成循环。如需重复执行，请使用“重复”节点。",
  ),
};
const MULTI_SELECT = ["Meta", "Control", "Shift"];
const MINIMAP = { width: 140, height: 96 };

export function Canvas({ document, catalog, marks, selected, select, edit, frame, ...on }: Props) {
  const flow = useReactFlow();
  const { cards, wires } = useElements(document, catalog, marks, selected);
  // A drag reaches the document only when it ends, so a frame of it redraws just what moves.
  const [dragged, setDragged] = useState<Map<string, Point> | null>(null);
  const nodes = useMemo(() => (dragged ? draggedTo(cards, dragged) : cards), [cards, dragged]);

  const onSelect = useCallback(
    (changeset: NodeChangeset<Card> | EdgeChangeset<Wire>) => {
      const changes = changeset.toArray().filter((change) => change.type === "select");
      if (!changes.length) return;
      select((ids) => {
        const now = new Set(ids);
        for (const change of changes) change.selected ? now.add(change.id) : now.delete(change.id);
        return [...now];
      });
    },
    [select],
  );
  const onNodesChange = (changeset: NodeChangeset<Card>) => {
    onSelect(changeset);
    const moves = changeset.getByType("position");
    const positions = new Map(moves.flatMap(({ id, position }) => (position ? [[id, position] as const] : [])));
    if (!positions.size) return;
    if (moves.some((change) => change.dragging)) return setDragged(positions);
    setDragged(null);
    edit(
      (now) => (dragged ? dropped(now, positions, catalog) : move(now, positions, false)),
      dragged ? undefined : "nudge",
    );
  };
  // These two are handed to every node, so a new function on each frame of a drag would render them all.
  const onNodeClick = useCallback<NodeMouseHandler<Card>>(
    // React Flow keeps a whole selection when one of its nodes is clicked.
    (event, { id }) => event.shiftKey || event.ctrlKey || event.metaKey || select(() => [id]),
    [select],
  );
  const onNodeDoubleClick = useCallback<NodeMouseHandler<Card>>((_, { id }) => on.onOpen(id), [on.onOpen]);
  // The line may be let go anywhere on a node, not only on its small connection point.
  const onConnectEnd: OnConnectEnd = (event, { fromNode, fromHandle, toNode }) => {
    const { clientX, clientY } = "changedTouches" in event ? event.changedTouches[0] : event;
    const under = window.document.elementFromPoint(clientX, clientY)?.closest<HTMLElement>(".react-flow__node");
    const other = toNode?.id ?? under?.dataset.id;
    if (!fromNode || !other || other === fromNode.id || other === fromNode.parentId) return;
    const [from, to] = fromHandle?.type === "target" ? [other, fromNode.id] : [fromNode.id, other];
    const reason = refusal(document, from, to);
    if (reason) toast(REFUSALS[reason], "bad");
    else edit((now) => connect(now, from, to, catalog));
  };
  const onDrop = (event: DragEvent) => {
    const type = catalog.get(event.dataTransfer.getData(DRAGGED_TYPE));
    if (!type) return;
    event.preventDefault();
    const point = flow.screenToFlowPosition({ x: event.clientX, y: event.clientY });
    const at = { x: point.x - NODE.width / 2, y: point.y - NODE.height / 2 };
    const container = containerAt(document, point);
    on.onDropType(type, container ? { endOf: container } : { at, parent: null });
  };

  return (
    <section className="ed-frame" ref={frame} aria-label={t("Canvas", "画布")}>
      <AddInside value={on.onAddInside}>
        <Board
          nodes={nodes}
          edges={wires}
          onNodesChange={onNodesChange}
          onEdgesChange={onSelect}
          onConnectEnd={onConnectEnd}
          onNodeClick={onNodeClick}
          onNodeDoubleClick={onNodeDoubleClick}
          onDragOver={(event) => event.dataTransfer.types.includes(DRAGGED_TYPE) && event.preventDefault()}
          onDrop={onDrop}
          connectOnClick={false}
          multiSelectionKeyCode={MULTI_SELECT}
          panOnScroll
        >
          {cards.length > 0 && <MiniMap pannable zoomable nodeBorderRadius={12} style={MINIMAP} />}
        </Board>
      </AddInside>
      {!cards.length && (
        <div className="ed-blank">
          <Workflow size={28} aria-hidden />
          <h2>{t("Add the first node", "添加第一个节点")}</h2>
          <p>
            {t(
              "Choose one from the list. Most workflows begin with Input or On a schedule, and run from top to bottom.",
              "从列表中选一个节点。工作流通常以“输入”或“定时”开始，自上而下运行。",
            )}
          </p>
        </div>
      )}
    </section>
  );
}
