/** The steps that a node carries with it: `verify` and `undo`. Each is of any type, with that type's own form. */

import type { ReactNode } from "react";
import { pick, t } from "@/text";
import type { NodeType } from "../core/catalog";
import { isObject } from "../core/json";
import { Choice } from "../form/Choice";
import { FormContext, useSurroundings } from "../form/context";
import { Fields, Labelled, type Note } from "../form/Fields";
import { PropsForm } from "../form/PropsForm";
import { VERIFY } from "./schemas";

interface Props {
  notes: Note[];
  onChange: (step: object | undefined) => void;
}

export function Verification(props: Props) {
  const surroundings = useSurroundings();
  const { verify } = surroundings.node;
  return (
    <InnerStep
      {...props}
      option="verify"
      label={t("Verify with", "事后核实")}
      help={t(
        "A read-only step that checks in the other system that this one went through.",
        "用一个只读步骤向对方系统查询，确认操作确实生效。",
      )}
      fits={(type) => type.can_verify}
    >
      <FormContext value={{ ...surroundings, hasResult: true }}>
        <Fields isPartial schema={VERIFY} value={isObject(verify) ? verify : {}} onChange={props.onChange} />
      </FormContext>
    </InnerStep>
  );
}

export const UndoStep = (props: Props) => (
  <InnerStep
    {...props}
    option="undo"
    label={t("Undo by", "撤销方式")}
    help={t(
      "A step that takes this one back if the run is undone. This step's output is called result.",
      "撤销运行时，用来撤回此步骤的操作。此步骤的输出名为 result。",
    )}
    fits={(type) => type.can_undo}
  />
);

interface InnerStepProps extends Props {
  option: "verify" | "undo";
  label: string;
  help: string;
  fits: (type: NodeType) => boolean;
  children?: ReactNode;
}

function InnerStep({ option, label, help, fits, notes, onChange, children }: InnerStepProps) {
  const surroundings = useSurroundings();
  const { node, catalog } = surroundings;
  const written = node[option];
  const step = isObject(written) ? written : {};
  const type = catalog.get(String(step.type));
  const props = isObject(step.props) ? step.props : {};
  const options = [...catalog.values()].filter(fits).map((each) => ({ value: each.type, label: pick(each.label) }));
  return (
    <>
      <Labelled label={label} help={help} notes={notes.filter(({ prop }) => prop === option)}>
        {(id) => (
          <Choice
            {...{ id, label, options }}
            schema={{}}
            value={step.type}
            onChange={(chosen) => onChange(chosen ? { ...step, type: chosen, props: {} } : undefined)}
          />
        )}
      </Labelled>
      {type && (
        <FormContext
          value={{ ...surroundings, node: { id: node.id, type: type.type, props }, hasResult: option === "undo" }}
        >
          <PropsForm
            key={type.type}
            type={type}
            props={props}
            onChange={(changed) => onChange({ ...step, props: changed })}
          />
          {children}
        </FormContext>
      )}
    </>
  );
}
