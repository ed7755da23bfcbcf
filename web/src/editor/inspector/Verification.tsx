import { pick, t } from "@/text";
import { isObject } from "../core/json";
import { Choice } from "../form/Choice";
import { FormContext, useSurroundings } from "../form/context";
import { Fields, Labelled, type Note } from "../form/Fields";
import { PropsForm } from "../form/PropsForm";
import { VERIFY } from "./schemas";

/** A node's `verify`: a reading step of any type, with that type's own form. */
export function Verification({ notes, onChange }: { notes: Note[]; onChange: (verify: object | undefined) => void }) {
  const surroundings = useSurroundings();
  const { node, catalog } = surroundings;
  const verify = isObject(node.verify) ? node.verify : {};
  const type = catalog.get(String(verify.type));
  const props = isObject(verify.props) ? verify.props : {};
  const label = t("Verify by", "事后核实");
  const options = [...catalog.values()]
    .filter((each) => each.can_verify)
    .map((each) => ({ value: each.type, label: pick(each.label) }));
  return (
    <>
      <Labelled
        label={label}
        help={t(
          "A step that asks the other system whether it really happened.",
          "用一个只读步骤向对方系统查询，确认操作确实生效。",
        )}
        notes={notes.filter(({ prop }) => prop === "verify")}
      >
        {(id) => (
          <Choice
            {...{ id, label, options }}
            schema={{}}
            value={verify.type}
            onChange={(chosen) => onChange(chosen ? { ...verify, type: chosen, props: {} } : undefined)}
          />
        )}
      </Labelled>
      {type && (
        <FormContext value={{ ...surroundings, node: { id: node.id, type: type.type, props } }}>
          <PropsForm
            key={type.type}
            type={type}
            props={props}
            onChange={(changed) => onChange({ ...verify, props: changed })}
          />
          <FormContext value={{ ...surroundings, hasResult: true }}>
            <Fields isPartial schema={VERIFY} value={verify} onChange={onChange} />
          </FormContext>
        </FormContext>
      )}
    </>
  );
}
