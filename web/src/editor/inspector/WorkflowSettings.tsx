import { t } from "@/text";
import type { Schema } from "../core/catalog";
import { isObject, withKey } from "../core/json";
import { FormContext } from "../form/context";
import { Fields, Notes } from "../form/Fields";
import { Fold } from "./Fold";
import type { InspectorProps } from "./Inspector";
import { ABOUT, CHECKS, LIMITS, SETTINGS } from "./schemas";

// The checks stand after every node, where no node is.
const END = { id: "result", type: "output" };

export function WorkflowSettings(props: Pick<InspectorProps, "document" | "catalog" | "review" | "edit">) {
  const { document, catalog, review, edit } = props;
  const notes = [
    ...(review?.problems ?? []),
    ...(review?.warnings ?? []).map((warning) => ({ ...warning, isWarning: true })),
  ]
    .filter(({ node }) => node === null)
    // A check that lacks a part is reported under that part's own name.
    .map((note) => (["name", "expect"].includes(note.prop ?? "") ? { ...note, prop: "checks" } : note));
  const set = (key: string, value: unknown, subject = key) => edit((now) => withKey(now, key, value), subject);
  const form = (schema: Schema) => (
    <Fields isPartial schema={schema} value={document} notes={notes} onChange={(all, key) => set(key, all[key])} />
  );
  const placed = [ABOUT, CHECKS, SETTINGS].flatMap((schema) => Object.keys(schema.properties ?? {}));
  const visible = review?.visible.node === null ? review.visible : undefined;
  return (
    <FormContext value={{ document, catalog, visible, node: END, hasResult: true }}>
      <section className="ed-part">
        <Notes notes={notes.filter(({ prop }) => prop !== "limits" && !placed.includes(prop ?? ""))} />
        {form(ABOUT)}
        {form(CHECKS)}
      </section>
      <Fold title={t("Settings", "设置")} matters>
        {form(SETTINGS)}
      </Fold>
      <Fold title={t("Limits for one run", "单次运行的上限")} matters={document.limits !== undefined}>
        <Fields
          schema={LIMITS}
          value={isObject(document.limits) ? document.limits : {}}
          onChange={(limits, key) => set("limits", Object.keys(limits).length ? limits : undefined, key)}
        />
        <Notes notes={notes.filter(({ prop }) => prop === "limits")} />
      </Fold>
    </FormContext>
  );
}
