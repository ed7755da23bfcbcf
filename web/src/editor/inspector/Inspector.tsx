import { MousePointerClick, Trash2 } from "lucide-react";
import { useState } from "react";
import { t } from "@/text";
import { Button } from "@/ui";
import type { Catalog } from "../core/catalog";
import { allEdges, edgeId, type FlowDocument, indexOf } from "../core/document";
import { remove } from "../core/edits";
import type { Review } from "../requests";
import type { Trial } from "../run/useRunning";
import type { Edit } from "../useWork";
import { titleOf } from "../words";
import { BranchInput } from "./Connections";
import { NodeInspector } from "./NodeInspector";
import { ProblemList } from "./ProblemList";

export interface InspectorProps {
  document: FlowDocument;
  catalog: Catalog;
  review: Review | undefined;
  selected: string[];
  select: (ids: string[]) => void;
  edit: Edit;
  /** Open a node's settings, or with null the workflow's. */
  show: (id: string | null) => void;
  trial: Trial | undefined;
  tryUpTo: (node: string) => void;
}

const MOD = /Mac|iP/.test(navigator.platform) ? "⌘" : "Ctrl";
const KEYS = [
  [t("Find a node to add", "搜索要添加的节点"), "/"],
  [t("Select several", "多选"), t("Shift + drag or click", "Shift + 拖动或点击")],
  [t("Copy, paste", "复制、粘贴"), `${MOD} C, ${MOD} V`],
  [t("Undo, redo", "撤销、重做"), `${MOD} Z, ${MOD} Y`],
  [t("Remove", "删除"), "Delete"],
  [t("Save", "保存"), `${MOD} S`],
];

/** The settings of whatever is selected. */
export function Inspector(props: InspectorProps) {
  const { document, catalog, review, selected, select, edit, show } = props;
  const index = indexOf(document);
  // Renaming a node keeps its form, and the focus in it.
  const [renamed, setRenamed] = useState<{ id: string; key: string }>();
  const node = selected.length === 1 ? index.get(selected[0])?.node : undefined;
  if (node) {
    const key = renamed?.id === node.id ? renamed.key : node.id;
    return <NodeInspector key={key} {...props} node={node} onRenamed={(id) => setRenamed({ id, key })} />;
  }

  const removal = (
    <Button icon={Trash2} onClick={() => edit((now) => remove(now, selected, catalog))}>
      {t("Remove", "删除")}
    </Button>
  );
  const edge = selected.length === 1 ? allEdges(document).find((each) => edgeId(each) === selected[0]) : undefined;
  if (edge) {
    const [from, to] = [edge.from, edge.to].map((id) => index.get(id)?.node).map((end) => end && titleOf(end, catalog));
    return (
      <section className="ed-part">
        <h2>{t("Connection", "连线")}</h2>
        <p className="muted">{t(`“${to}” runs after “${from}”.`, `“${to}”在“${from}”之后运行。`)}</p>
        <BranchInput {...props} edge={edge} onRelabelled={(changed) => select([edgeId(changed)])} />
        <div>{removal}</div>
      </section>
    );
  }
  if (selected.length) {
    const count = selected.filter((id) => index.has(id)).length || selected.length;
    return (
      <section className="ed-part">
        <h2>{t(`${count} selected`, `已选中 ${count} 项`)}</h2>
        <p className="muted">{t("Drag them together, or copy and paste them.", "可以一起拖动，或复制、粘贴。")}</p>
        <div>{removal}</div>
      </section>
    );
  }
  return (
    <>
      {review && review.problems.length + review.warnings.length > 0 && (
        <section className="ed-part">
          <h2>{review.problems.length ? t("Problems to fix", "待处理的问题") : t("Warnings", "请留意")}</h2>
          <ProblemList {...{ document, catalog, show }} problems={review.problems} warnings={review.warnings} />
        </section>
      )}
      <section className="ed-part">
        <p className="row muted">
          <MousePointerClick size={16} aria-hidden />
          {t("Select a node to see its settings.", "选中一个节点，即可查看它的设置。")}
        </p>
        <dl className="ed-keys">
          {KEYS.map(([what, keys]) => (
            <div key={what}>
              <dt>{what}</dt>
              <dd>{keys}</dd>
            </div>
          ))}
        </dl>
      </section>
    </>
  );
}
