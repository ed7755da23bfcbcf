import clsx from "clsx";
import { useRef } from "react";
import { flushSync } from "react-dom";
import { stringifyExact } from "../core/json";
import { isTemplate } from "../core/names";
import { type ControlProps, useTyped } from "./context";
import type { OfferGroup } from "./offers";
import { Picker } from "./Picker";

interface Props extends ControlProps {
  /** What typed text means, where that is not the text itself. */
  read?: (text: string) => unknown;
  placeholder?: string;
  extra?: OfferGroup[];
}

export const asText = (value: unknown) =>
  value === undefined || value === null ? "" : typeof value === "string" ? value : stringifyExact(value);

/** A text box that grows, with the picker if the prop takes placeholders. */
export function TemplateInput({ id, label, value, onChange, schema, read, placeholder, extra }: Props) {
  const box = useRef<HTMLTextAreaElement>(null);
  const [text, type] = useTyped(value, onChange, asText, (typed) =>
    typed === "" ? undefined : read ? read(typed) : typed,
  );
  const widget = schema["x-widget"];
  const isLong = widget === "textarea" || text.includes("\n");
  const picks = schema["x-template"] || widget === "expression";
  const insert = (picked: string) => {
    // A table or a number is one value, so what is picked takes the place of what was there.
    const replaces = ["table", "file"].includes(widget ?? "") || (schema.type ?? "string") !== "string";
    const [start, end] = replaces
      ? [0, text.length]
      : [box.current?.selectionStart ?? 0, box.current?.selectionEnd ?? 0];
    flushSync(() => type(text.slice(0, start) + picked + text.slice(end)));
    box.current?.focus();
    box.current?.setSelectionRange(start + picked.length, start + picked.length);
  };
  return (
    <div className={clsx("ed-input", picks && "has-picker", isLong && "is-long")}>
      <textarea
        id={id}
        ref={box}
        rows={isLong ? 3 : 1}
        aria-label={label}
        spellCheck={false}
        className={clsx(
          (widget === "expression" || (isTemplate(text) && text.startsWith("{"))) && !isLong && "is-code",
        )}
        placeholder={placeholder ?? (typeof schema.default === "object" ? undefined : asText(schema.default))}
        value={text}
        onChange={(event) => type(event.target.value)}
        onKeyDown={(event) => {
          if (event.key === "Enter" && !isLong && !event.shiftKey && !event.nativeEvent.isComposing)
            event.preventDefault();
        }}
      />
      {picks && <Picker label={label} schema={schema} onPick={insert} extra={extra} />}
    </div>
  );
}
