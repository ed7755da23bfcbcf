import { ReactFlowProvider } from "@xyflow/react";
import { useEffect, useEffectEvent, useMemo, useRef } from "react";
import { Board, useCamera, useElements } from "./canvas/Board";
import type { Marks } from "./canvas/elements";
import type { Catalog } from "./core/catalog";
import type { Graph } from "./core/document";
import { around, placeNew } from "./core/layout";
import { useCatalog } from "./requests";

interface Props extends Pick<Marks, "steps" | "counts" | "problems" | "changes"> {
  /** A workflow document. Nodes that have no position are laid out. */
  document: object;
  selected?: string | null;
  onSelect?: (node: string) => void;
}

/** A workflow to look at. It fills its parent. */
export function Preview(props: Props) {
  const catalog = useCatalog().data;
  return <ReactFlowProvider>{catalog && <Drawing {...props} catalog={catalog} />}</ReactFlowProvider>;
}

function Drawing({
  document,
  steps,
  counts,
  problems,
  changes,
  selected,
  onSelect,
  catalog,
}: Props & { catalog: Catalog }) {
  const root = useMemo(() => placeNew(document as Graph), [document]);
  const marks = useMemo(() => ({ steps, counts, problems, changes }), [steps, counts, problems, changes]);
  const chosen = useMemo(() => (selected ? [selected] : []), [selected]);
  const { cards, wires } = useElements(root, catalog, marks, chosen);
  const frame = useRef<HTMLDivElement>(null);
  const camera = useCamera(frame);
  const outline = JSON.stringify([around(root.nodes), changes?.size]);
  const showAll = useEffectEvent(() => camera.showAll(root, 0.6, cards.find(({ data }) => data.change)?.id));
  const reveal = useEffectEvent((id: string) => camera.reveal(root, id));

  useEffect(() => {
    const watcher = new ResizeObserver(() => showAll());
    if (outline && frame.current) watcher.observe(frame.current);
    return () => watcher.disconnect();
  }, [outline]);
  useEffect(() => {
    if (selected) reveal(selected);
  }, [selected]);

  return (
    <div className="ed-frame" ref={frame}>
      <Board
        nodes={cards}
        edges={wires}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={Boolean(onSelect)}
        edgesFocusable={false}
        elementsSelectable={Boolean(onSelect)}
        zoomOnScroll={false}
        preventScrolling={false}
        onNodesChange={(changes) => {
          const picked = changes.getByType("select").find((change) => change.selected);
          if (picked) onSelect?.(picked.id);
        }}
      />
    </div>
  );
}
