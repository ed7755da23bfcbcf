import { useState } from "react";
import { t } from "@/text";
import { isTemplate } from "../core/names";
import type { ControlProps } from "./context";
import { Picker } from "./Picker";
import { asText, TemplateInput } from "./TemplateInput";

interface Props extends ControlProps {
  options: { value: unknown; label: string }[];
  /** Whether a value that is not listed may be typed. */
  isOpen?: boolean;
}

export const named = (names: string[]) => names.map((name) => ({ value: name, label: name }));

/** One of a list, or else a placeholder. */
export function Choice({ options, isOpen, ...control }: Props) {
  const { id, label, value, onChange, schema } = control;
  const [types, setTypes] = useState(false);
  if (types || !options.length || (isTemplate(value) && !options.some((option) => option.value === value))) {
    return (
      <>
        <TemplateInput
          {...control}
          onChange={(typed) => {
            setTypes(true);
            onChange(typed);
          }}
        />
        {options.length > 0 && (
          <button
            type="button"
            className="ed-link"
            onClick={() => {
              setTypes(false);
              if (isTemplate(value)) onChange(undefined);
            }}
          >
            {t("Choose from the list", "从列表中选择")}
          </button>
        )}
      </>
    );
  }
  const current = value ?? schema.default ?? "";
  const listed = options.some((option) => option.value === current) || current === "";
  const all = listed ? options : [{ value: current, label: asText(current) }, ...options];
  return (
    <div className="ed-beside">
      <select
        id={id}
        aria-label={label}
        value={all.findIndex((option) => option.value === current)}
        onChange={({ target }) =>
          target.value === "type" ? setTypes(true) : onChange(all[Number(target.value)]?.value)
        }
      >
        {(schema.default ?? "") === "" && <option value={-1}>{t("Not set", "未选择")}</option>}
        {[...all.entries()].map(([number, option]) => (
          <option key={number} value={number}>
            {option.label}
          </option>
        ))}
        {isOpen && <option value="type">{t("Type another…", "手动输入…")}</option>}
      </select>
      {schema["x-template"] && <Picker label={label} schema={schema} onPick={onChange} />}
    </div>
  );
}
