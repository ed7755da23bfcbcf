import { ChevronDown } from "lucide-react";
import { type ReactNode, useId, useState } from "react";
import { pick, t } from "@/text";
import type { Schema } from "../core/catalog";
import { withKey } from "../core/json";
import { labelOf } from "../words";
import { Control } from "./Control";
import { partOf } from "./context";
import "./form.css";

export interface Note {
  prop: string | null;
  message: string;
  isWarning?: boolean;
}

interface Props {
  schema: Schema;
  value: Record<string, unknown>;
  /** Also told which key changed. */
  onChange: (value: Record<string, unknown>, key: string) => void;
  notes?: Note[];
  /** Keys that are never tucked away under "More options". */
  upFront?: string[];
  /** How many of the first fields are shown whether or not they are filled in. */
  atFirst?: number;
  /** Whether `value` has other keys, which are not this form's. */
  isPartial?: boolean;
}

/** A labelled control for each property of an object's schema. */
export function Fields({ schema, value, onChange, notes = [], upFront = [], atFirst = 7, isPartial }: Props) {
  const [showsAll, setShowsAll] = useState(false);
  // Once shown, a field stays, so that emptying it does not make it vanish.
  const [seen] = useState(() => new Set<string>());
  const declared = Object.keys(schema.properties ?? {});
  const names = [...new Set([...declared, ...(isPartial ? [] : Object.keys(value))])];
  for (const [number, name] of names.entries()) {
    const matters =
      schema.required?.includes(name) || upFront.includes(name) || notes.some(({ prop }) => prop === name);
    if (matters || number < atFirst || value[name] !== undefined) seen.add(name);
  }
  const tucked = names.filter((name) => !seen.has(name));
  const shown = showsAll || tucked.length < 2 ? names : names.filter((name) => seen.has(name));
  return (
    <div className="ed-form">
      {shown.map((name) => {
        const part = partOf(schema, schema.properties?.[name]);
        const label = labelOf(part, name);
        const help = part["x-help"] ? pick(part["x-help"]) : part.description;
        if (part["x-widget"] === "body") return null;
        return (
          <Labelled
            key={name}
            label={label}
            help={help}
            isRequired={schema.required?.includes(name)}
            notes={notes.filter(({ prop }) => prop === name)}
          >
            {(id) => (
              <Control
                id={id}
                label={label}
                schema={part}
                value={value[name]}
                onChange={(changed) => onChange(withKey(value, name, changed), name)}
              />
            )}
          </Labelled>
        );
      })}
      {shown.length < names.length && (
        <button type="button" className="ed-link" onClick={() => setShowsAll(true)}>
          <ChevronDown size={14} aria-hidden />
          {t("More options", "更多选项")}
        </button>
      )}
    </div>
  );
}

interface LabelledProps {
  label: string;
  help?: string;
  isRequired?: boolean;
  notes?: Omit<Note, "prop">[];
  children: (id: string) => ReactNode;
}

export function Labelled({ label, help, isRequired, notes = [], children }: LabelledProps) {
  const id = useId();
  return (
    <div className="ed-field" data-faulty={notes.some((note) => !note.isWarning)}>
      <label htmlFor={id} data-required={isRequired ? t("Required", "必填") : undefined}>
        {label}
      </label>
      {children(id)}
      {help && <p className="ed-help">{help}</p>}
      <Notes notes={notes} />
    </div>
  );
}

export function Notes({ notes }: { notes: Omit<Note, "prop">[] }) {
  return [...notes.entries()].map(([number, note]) => (
    <p key={number} className="ed-fault" data-warning={note.isWarning}>
      {note.message}
    </p>
  ));
}
