import { Trash2 } from "lucide-react";
import { useState } from "react";
import { pick, t } from "@/text";
import { IconButton, Notice, Spinner } from "@/ui";
import { FamilyTile } from "../canvas/Glyphs";
import type { Schema } from "../core/catalog";
import { type FlowNode, indexOf } from "../core/document";
import { changeNode, remove } from "../core/edits";
import { withKey } from "../core/json";
import { isUsableId, renameIds } from "../core/names";
import { FormContext } from "../form/context";
import { Fields, Labelled, type Note, Notes } from "../form/Fields";
import { PropsForm } from "../form/PropsForm";
import { worded } from "../words";
import { Connections } from "./Connections";
import { Fold } from "./Fold";
import { UndoStep, Verification } from "./InnerSteps";
import type { InspectorProps } from "./Inspector";
import { effectSchema, FAILURE, sharingSchema } from "./schemas";

type Props = InspectorProps & { node: FlowNode; onRenamed: (id: string) => void };

export function NodeInspector(props: Props) {
  const { document, catalog, review, node, edit, trial } = props;
  const type = catalog.get(node.type);
  const change = (changed: (node: FlowNode) => FlowNode, key: string) =>
    edit((now) => changeNode(now, node.id, changed), `${node.id} ${key}`);
  const notes: Note[] = [...(review?.problems ?? []), ...(review?.warnings ?? [])]
    .map((problem, number) => ({ ...problem, isWarning: number >= (review?.problems.length ?? 0) }))
    .filter((problem) => problem.node === node.id)
    .map((problem) => ({ ...problem, message: worded(problem, node, catalog) }));

  const others = [...indexOf(document).keys()].filter((id) => id !== node.id);
  const [effect, sharing] = [effectSchema(review?.effects[node.id]), sharingSchema(others)];
  const keysOf = (...schemas: Schema[]) => schemas.flatMap((schema) => Object.keys(schema.properties ?? {}));
  const matter = (keys: string[]) => keys.some((key) => node[key] !== undefined);
  const options = (schema: Schema) => (
    <Fields
      isPartial
      schema={schema}
      value={node}
      notes={notes}
      onChange={(changed, key) => change((now) => withKey(now, key, changed[key]), key)}
    />
  );
  const placed = [
    ...keysOf(FAILURE, effect, sharing, type?.props ?? {}),
    ...Object.keys(node.props ?? {}),
    "verify",
    "undo",
  ];
  const loose = notes.filter(({ prop }) => !prop || !placed.includes(prop) || (type?.container && prop === "body"));
  const visible = review?.visible.node === node.id ? review.visible : undefined;
  const isTried = trial?.before === node.id;

  return (
    <FormContext
      value={{
        ...{ document, node, catalog, visible },
        isLoading: review && !visible,
        hasResult: node.type === "loop",
        tryUpstream: isTried && trial.isGoing ? undefined : () => props.tryUpTo(node.id),
      }}
    >
      <section className="ed-part">
        <header className="ed-node-head">
          <FamilyTile family={type?.family} />
          <input
            aria-label={t("Name of this node", "节点名称")}
            title={t("Type to give it a name", "可以直接输入名称")}
            placeholder={type ? pick(type.label) : node.type}
            value={node.name ?? ""}
            onChange={({ target }) => change((now) => withKey(now, "name", target.value || undefined), "name")}
          />
          <IconButton
            small
            icon={Trash2}
            label={t("Remove this node", "删除此节点")}
            onClick={() => edit((now) => remove(now, [node.id], catalog))}
          />
        </header>
        {type && <p className="ed-help">{pick(type.summary)}</p>}
        {type?.caveat && <Notice tone="warn">{pick(type.caveat)}</Notice>}
        <Notes notes={loose} />
        {isTried && trial.isGoing && (
          <p className="row ed-help" role="status">
            <Spinner size={14} /> {t("Rehearsing the steps before this one…", "正在演练前面的步骤…")}
          </p>
        )}
        {isTried && trial.fault && <Notice tone="warn">{trial.fault}</Notice>}
        {type && (
          <PropsForm
            type={type}
            props={node.props ?? {}}
            notes={notes}
            onChange={(changed, key) => change((now) => ({ ...now, props: changed }), `props.${key}`)}
          />
        )}
      </section>
      <Fold title={t("Next steps", "下一步")} matters={Boolean(type?.branches)}>
        <Connections {...props} />
      </Fold>
      <Fold title={t("Error handling", "出错处理")} matters={matter(keysOf(FAILURE))}>
        {options(FAILURE)}
      </Fold>
      <Fold
        title={t("Effect on other systems", "对其他系统的影响")}
        matters={matter([...keysOf(effect), "verify", "undo"])}
      >
        {options(effect)}
        <Verification notes={notes} onChange={(verify) => change((now) => withKey(now, "verify", verify), "verify")} />
        <UndoStep notes={notes} onChange={(undo) => change((now) => withKey(now, "undo", undo), "undo")} />
      </Fold>
      <Fold title={t("Advanced", "高级")} matters={matter(keysOf(sharing))}>
        <IdField {...props} />
        {options(sharing)}
      </Fold>
    </FormContext>
  );
}

/** A new id counts once it is typed in full, since each half-typed one would be renamed throughout. */
function IdField({ document, catalog, node, edit, select, onRenamed }: Props) {
  const [typed, setTyped] = useState<string | null>(null);
  const id = typed?.trim() ?? node.id;
  const fault = !isUsableId(id)
    ? t(
        "Use letters, digits and underscores, starting with a letter, and no reserved word.",
        "请使用文字、数字或下划线，不以数字开头，且不能是保留名称。",
      )
    : indexOf(document).has(id) && t("Another node has this ID.", "其他节点已使用这个标识。");
  const finish = () => {
    setTyped(null);
    if (fault) return;
    edit((now) => renameIds(now, new Map([[node.id, id]]), catalog));
    onRenamed(id);
    select([id]);
  };
  return (
    <Labelled
      label={t("ID", "标识")}
      help={t(
        "Other nodes refer to its output by this name. Changing it updates them.",
        "其他节点用这个名字引用它的输出，修改后引用会自动更新。",
      )}
      notes={fault && id !== node.id ? [{ message: fault }] : []}
    >
      {(control) => (
        <input
          id={control}
          spellCheck={false}
          value={typed ?? node.id}
          onChange={(event) => setTyped(event.target.value)}
          onBlur={finish}
          onKeyDown={(event) => event.key === "Enter" && !event.nativeEvent.isComposing && finish()}
        />
      )}
    </Labelled>
  );
}
