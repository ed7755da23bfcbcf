import { useCallback, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { pick, t } from "@/text";
import { Badge, Tabs, useTitle } from "@/ui";
import { Banners } from "./Banners";
import { useCamera } from "./canvas/Board";
import { Canvas } from "./canvas/Canvas";
import { Palette } from "./canvas/Palette";
import { useShortcuts } from "./canvas/useShortcuts";
import { type Added, addNode, insert, type Spot, spotFor } from "./core/adding";
import type { Catalog, NodeType } from "./core/catalog";
import { allEdges, edgeId, type FlowDocument, indexOf } from "./core/document";
import { layOut } from "./core/layout";
import { Inspector } from "./inspector/Inspector";
import { WorkflowSettings } from "./inspector/WorkflowSettings";
import { RowsDialog } from "./RowsDialog";
import { type Saved, useReview } from "./requests";
import { RunPanel } from "./run/RunPanel";
import { useRunning } from "./run/useRunning";
import { Toolbar } from "./Toolbar";
import { useSaving } from "./useSaving";
import { type HandedIn, useWork } from "./useWork";
import "./editor.css";

type Tab = "node" | "workflow" | "run";

interface Props {
  catalog: Catalog;
  opened: Saved | null;
  handedIn?: HandedIn;
  onNamed: (name: string) => void;
}

const READABLE_ZOOM = 0.7;

export function Editor({ catalog, opened, handedIn, onNamed }: Props) {
  const work = useWork(opened, handedIn);
  const { document, edit } = work;
  const running = useRunning(work);
  const [tab, setTab] = useState<Tab>(running.id ? "run" : "node");
  const [chosen, setChosen] = useState<string[]>([]);
  const [filling, setFilling] = useState<string | null>(null);
  const [repeating, setRepeating] = useState<string[] | null>(null);
  const frame = useRef<HTMLDivElement>(null);
  const side = useRef<HTMLElement>(null);
  const search = useRef<HTMLInputElement>(null);
  const camera = useCamera(frame);
  useTitle(work.saved.name ?? t("New workflow", "新工作流"));

  // An undo can take away what was selected.
  const selected = useMemo(() => {
    const edges = new Set(allEdges(document).map(edgeId));
    return chosen.filter((id) => indexOf(document).has(id) || edges.has(id));
  }, [chosen, document]);
  const inHand = selected.length === 1 && indexOf(document).has(selected[0]) ? selected[0] : null;
  const uploads = Object.entries(running.given).flatMap(([name, given]) =>
    Array.isArray(given) ? [[name, given.map(({ id }) => id)]] : [],
  );
  const files = Object.fromEntries(uploads);
  const { data: review, error } = useReview(
    document,
    tab === "workflow" ? null : inHand,
    running.id,
    files,
    running.result?.status,
  );
  const problems = review?.problems ?? [];
  const marks = useMemo(() => ({ ...review, ...(tab === "run" && running.marks) }), [review, running.marks, tab]);

  const select = useCallback((ids: string[] | ((ids: string[]) => string[])) => {
    setChosen(ids);
    setFilling(null);
    setTab((now) => (now === "workflow" ? "node" : now));
  }, []);
  const show = (id: string | null) => {
    select(id ? [id] : []);
    setTab(id ? "node" : "workflow");
    if (id) camera.reveal(document, id);
  };
  // In a narrow window the panel is below the canvas.
  const showSide = (wanted: Tab) => {
    setTab(wanted);
    side.current?.scrollIntoView({ block: "nearest" });
  };
  const showProblems = () => {
    select([]);
    showSide("node");
  };
  const fill = useCallback((container: string) => {
    setChosen([container]);
    setFilling(container);
    search.current?.focus();
  }, []);
  const spot: Spot = filling && indexOf(document).has(filling) ? { endOf: filling } : spotFor(document, selected);
  const take = (added: Added<FlowDocument>) => {
    edit(() => added.document);
    select(added.ids);
    setTab("node");
    camera.reveal(added.document, added.ids[0]);
  };
  const add = (type: NodeType, at: Spot) => take(addNode(document, type, pick(type.label), at, catalog));
  const tidy = () => {
    const arranged = layOut(document);
    edit(() => arranged);
    camera.showAll(arranged, READABLE_ZOOM);
  };
  const saving = useSaving(work, { onNamed, onInvalid: showProblems });
  useShortcuts({ work, catalog, selected, select, take, frame, search, save: saving.save });

  const showAll = useEffectEvent(() => camera.showAll(document, READABLE_ZOOM));
  useEffect(() => {
    const frameId = requestAnimationFrame(showAll);
    return () => cancelAnimationFrame(frameId);
  }, []);

  const tabs = [
    { id: "node", label: t("Node", "节点") },
    { id: "workflow", label: t("Workflow", "工作流") },
    {
      id: "run",
      label: (
        <>
          {t("Run", "运行")}{" "}
          {running.result?.next_actions[0] && <Badge tone="warn">{running.result.next_actions.length}</Badge>}
        </>
      ),
    },
  ] as const;
  return (
    <div className="ed-editor">
      <Toolbar
        work={work}
        saving={saving}
        selected={selected}
        problems={problems.length}
        onProblems={showProblems}
        onTidy={tidy}
        onRun={() => showSide("run")}
        onRepeat={() => setRepeating(selected)}
        insert={(graph, forEachRow) => {
          const added = insert(document, graph, spot, catalog);
          take(added);
          if (forEachRow) setRepeating(added.ids);
        }}
      />
      <Banners work={work} fault={error?.message} />
      <div className="ed-rooms" data-tab={tab}>
        <Palette catalog={catalog} document={document} spot={spot} search={search} onAdd={(type) => add(type, spot)} />
        <Canvas
          {...{ document, catalog, marks, selected, select, edit, frame }}
          onDropType={add}
          onAddInside={fill}
          onOpen={show}
        />
        <aside ref={side} className="ed-side" aria-label={t("Details", "详情")}>
          <Tabs tabs={tabs} value={tab} onChange={setTab} />
          <div className="ed-side-body" role="tabpanel" key={tab}>
            {tab === "node" && (
              <Inspector
                {...{ document, catalog, review, selected, select, edit, show }}
                trial={running.trial}
                tryUpTo={(node) => running.start({ before: node, onRefused: () => setTab("run") })}
              />
            )}
            {tab === "workflow" && <WorkflowSettings {...{ document, catalog, review, edit }} />}
            {tab === "run" && (
              <RunPanel
                {...{ document, catalog, running, problems, inHand, show }}
                onStep={(id) => {
                  select(id ? [id] : []);
                  if (id) camera.reveal(document, id);
                }}
              />
            )}
          </div>
        </aside>
      </div>
      {saving.dialog}
      {repeating && (
        <RowsDialog
          {...{ document, catalog }}
          selected={repeating}
          onClose={() => setRepeating(null)}
          onDone={(made, sheet) => {
            take(made);
            camera.showAll(made.document, READABLE_ZOOM);
            running.setGiven((given) => ({ ...given, [made.input]: [sheet] }));
            setRepeating(null);
          }}
        />
      )}
    </div>
  );
}
