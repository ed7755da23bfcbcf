import { ArrowUp, Plus, X } from "lucide-react";
import { useState } from "react";
import { t } from "@/text";
import { IconButton } from "@/ui";
import type { Schema } from "../core/catalog";
import { isObject, objectOf } from "../core/json";
import { isTemplate } from "../core/names";
import { AnyValue } from "./AnyValue";
import { Control } from "./Control";
import { type ControlProps, partOf } from "./context";
import { Fields } from "./Fields";
import { Picker } from "./Picker";
import { TemplateInput } from "./TemplateInput";

/** A list or an object, entry by entry, or else one placeholder for the whole of it. */
export function Collection({ keepsEmpty, ...given }: ControlProps & { keepsEmpty?: boolean }) {
  const { id, label, schema } = given;
  const [types, setTypes] = useState(false);
  const [isOpened, setOpened] = useState(false);
  const onChange = (changed: object) => given.onChange(keepsEmpty || Object.keys(changed).length ? changed : undefined);
  const isList = schema.type === "array";
  // Many lists also take one name on its own.
  const isLone = isList && !types && typeof given.value === "string" && !isTemplate(given.value);
  const value = isLone ? [given.value] : given.value;

  if (typeof value === "string" || (types && value === undefined)) {
    return (
      <>
        <TemplateInput
          {...given}
          onChange={(typed) => {
            setTypes(true);
            given.onChange(typed);
          }}
        />
        <button
          type="button"
          className="ed-link"
          onClick={() => {
            setTypes(false);
            given.onChange(undefined);
          }}
        >
          {t("Edit as a form", "改为逐项填写")}
        </button>
      </>
    );
  }
  if (value != null && !(isList ? Array.isArray(value) : isObject(value))) return <AnyValue {...given} />;

  const entries = Object.entries(value ?? {});
  const hasFields = !isList && Object.keys(schema.properties ?? {}).length > 0;
  // A schema may hold itself, so a group that is not there yet waits to be opened.
  const showsFields = hasFields && (value != null || isOpened || schema["x-open"]);
  const part = partOf(schema, isList ? schema.items : schema.additionalProperties);
  const inherited = isList
    ? { "x-names": schema["x-names"], "x-widget": schema["x-widget"], "x-choices": schema["x-choices"] }
    : {};
  const inner = { ...inherited, ...part };
  const set = (changed: [string, unknown][]) =>
    onChange(isList ? changed.map(([, entry]) => entry) : objectOf(changed));
  const add = () => {
    if (hasFields) return setOpened(true);
    let count = entries.length + 1;
    while (entries.some(([key]) => key === `name${count}`)) count++;
    set([...entries, [`name${count}`, blankOf(inner)]]);
  };

  return (
    <div className="ed-collection" id={id}>
      {showsFields && (
        <Fields
          atFirst={schema["x-open"] ? undefined : 4}
          schema={schema}
          value={(value ?? {}) as Record<string, unknown>}
          onChange={onChange}
        />
      )}
      {!hasFields &&
        [...entries.entries()].map(([number, [key, entry]]) => {
          const name = isList ? `${label} ${number + 1}` : `${label}: ${key}`;
          return (
            <fieldset
              key={number}
              className="ed-entry"
              aria-label={name}
              data-boxed={!isList || typeof entry === "object"}
            >
              <div className="ed-entry-value">
                {!isList && (
                  <KeyInput
                    label={t(`${label}: name ${number + 1}`, `${label}：名称 ${number + 1}`)}
                    name={key}
                    taken={entries.map(([other]) => other)}
                    onChange={(renamed) => set(entries.with(number, [renamed, entry]))}
                  />
                )}
                <Control
                  id={`${id}-${number}`}
                  label={name}
                  schema={inner}
                  value={entry}
                  onChange={(changed) =>
                    set(entries.with(number, [key, changed === undefined ? blankOf(inner) : changed]))
                  }
                />
              </div>
              <div className="ed-entry-tools">
                <IconButton
                  icon={X}
                  label={t(`Remove ${name}`, `删除 ${name}`)}
                  onClick={() => set(entries.toSpliced(number, 1))}
                />
                {number > 0 && isList && typeof entry === "object" && (
                  <IconButton
                    icon={ArrowUp}
                    label={t(`Move ${name} up`, `上移 ${name}`)}
                    onClick={() => set(entries.toSpliced(number, 1).toSpliced(number - 1, 0, [key, entry]))}
                  />
                )}
              </div>
            </fieldset>
          );
        })}
      <div className="ed-beside">
        {!showsFields && (
          <button type="button" className="ed-add" aria-label={t(`Add to ${label}`, `添加${label}`)} onClick={add}>
            <Plus size={14} aria-hidden />
            {t("Add", "添加")}
          </button>
        )}
        {schema["x-template"] && !entries.length && <Picker label={label} schema={schema} onPick={given.onChange} />}
      </div>
    </div>
  );
}

const blankOf = (schema: Schema) => (schema.type === "object" ? {} : schema.type === "array" ? [] : "");

/** A key. While it is the same as another it is not taken over, since that would lose the other's value. */
function KeyInput(props: { label: string; name: string; taken: string[]; onChange: (name: string) => void }) {
  const [clash, setClash] = useState<string | null>(null);
  return (
    <>
      <input
        className="ed-key"
        aria-label={props.label}
        aria-invalid={clash !== null}
        spellCheck={false}
        value={clash ?? props.name}
        onBlur={() => setClash(null)}
        onChange={({ target: { value } }) => {
          const clashes = value !== props.name && props.taken.includes(value);
          setClash(clashes ? value : null);
          if (!clashes) props.onChange(value);
        }}
      />
      {clash !== null && <p className="ed-fault">{t("This name is already used.", "这个名称已被使用。")}</p>}
    </>
  );
}
