import { ArrowRight, X } from "lucide-react";
import { t } from "@/text";
import { Field, IconButton } from "@/ui";
import {
  bodyOf,
  containersOf,
  edgeId,
  edgesOf,
  type FlowEdge,
  type FlowNode,
  indexOf,
  labelOfEdge,
  reach,
} from "../core/document";
import { connect, moveInto, relabel, remove } from "../core/edits";
import { branchName, titleWithId } from "../words";
import type { InspectorProps } from "./Inspector";

type Given = Pick<InspectorProps, "document" | "catalog" | "edit">;

/** A node's outgoing edges and its container, for the keyboard as much as the mouse. */
export function Connections({ node, ...given }: Given & { node: FlowNode }) {
  const { document, catalog, edit } = given;
  const index = indexOf(document);
  const { graph, parent } = index.get(node.id) ?? { graph: document, parent: null };
  const edges = edgesOf(graph).filter((edge) => edge.from === node.id);
  const before = reach(graph, node.id, "up");
  const branches = catalog.get(node.type)?.branches;
  const targets = graph.nodes.filter(
    ({ id }) => id !== node.id && !before.has(id) && (branches || !edges.some((edge) => edge.to === id)),
  );
  const containers = [...index.values()]
    .map((located) => located.node)
    .filter((other) => bodyOf(other) && other !== node && !containersOf(document, other.id).includes(node.id));
  const named = (other: FlowNode | undefined) => other && titleWithId(other, catalog);
  const listed = (nodes: FlowNode[]) =>
    nodes.map((other) => (
      <option key={other.id} value={other.id}>
        {named(other)}
      </option>
    ));
  return (
    <>
      {edges.map((edge, number) => {
        const target = named(index.get(edge.to)?.node) ?? edge.to;
        return (
          <div key={number} className="ed-next">
            <BranchInput {...given} edge={edge} />
            <ArrowRight size={14} aria-hidden />
            <span className="grow clip">{target}</span>
            <IconButton
              small
              icon={X}
              label={t(`Disconnect from ${target}`, `断开与 ${target} 的连线`)}
              onClick={() => edit((now) => remove(now, [edgeId(edge)], catalog))}
            />
          </div>
        );
      })}
      <select
        aria-label={t("Connect to", "连接到")}
        value=""
        disabled={!targets.length}
        onChange={({ target: { value } }) => edit((now) => connect(now, node.id, value, catalog))}
      >
        <option value="">{t("Connect to…", "连接到…")}</option>
        {listed(targets)}
      </select>
      {branches?.length === 0 && (
        <p className="ed-help">
          {t(
            "Type the value that leads to each node. “default” takes the rest, and “on_error” a failure.",
            "填写通往每个节点的取值；“default”接收其余情况，“on_error”表示出错时。",
          )}
        </p>
      )}
      {containers.length > 0 && (
        <Field label={t("Located in", "所在位置")}>
          <select
            value={parent ?? ""}
            onChange={({ target: { value } }) => edit((now) => moveInto(now, node.id, value || null))}
          >
            <option value="">{t("The main flow", "主流程")}</option>
            {listed(containers)}
          </select>
        </Field>
      )}
    </>
  );
}

/** The branch that an edge stands for. Any node can have one for its failure. */
export function BranchInput(props: Given & { edge: FlowEdge; onRelabelled?: (edge: FlowEdge) => void }) {
  const { document, catalog, edit, edge } = props;
  const type = catalog.get(indexOf(document).get(edge.from)?.node.type ?? "");
  const label = labelOfEdge(edge) || type?.unlabelled || "";
  const control = {
    "aria-label": t(`Branch to ${edge.to}`, `通往 ${edge.to} 的分支`),
    value: label,
    onChange({ target: { value } }: { target: { value: string } }) {
      edit((now) => relabel(now, edge, value || undefined), `${edge.from} to ${edge.to}`);
      props.onRelabelled?.({ ...edge, label: value || undefined });
    },
  };
  if (type?.branches?.length === 0) return <input {...control} />;
  return (
    <select {...control}>
      {[...new Set([...(type?.branches ?? [""]), "error", label])].map((branch) => (
        <option key={branch} value={branch}>
          {branchName(branch)}
        </option>
      ))}
    </select>
  );
}
