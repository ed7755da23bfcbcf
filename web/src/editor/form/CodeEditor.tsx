import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import CodeMirror, { type ReactCodeMirrorRef } from "@uiw/react-codemirror";
import { useCallback, useMemo, useRef } from "react";
import type { ControlProps } from "./context";
import type { OfferGroup } from "./offers";
import { Picker } from "./Picker";
import { asText } from "./TemplateInput";

const COLOURS = syntaxHighlighting(
  HighlightStyle.define([
    { tag: [tags.keyword, tags.typeName], color: "var(--info)", fontWeight: "600" },
    { tag: [tags.string, tags.regexp], color: "var(--good)" },
    { tag: [tags.number, tags.bool, tags.null], color: "var(--warn)" },
    { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
  ]),
);
const SETUP = { foldGutter: false, highlightActiveLine: false, highlightActiveLineGutter: false, drawSelection: false };

export function CodeEditor(props: ControlProps & { language: Extension; extra?: OfferGroup[] }) {
  const { id, label, value, onChange, schema, language, extra } = props;
  const editor = useRef<ReactCodeMirrorRef>(null);
  const extensions = useMemo(
    () => [language, COLOURS, EditorView.lineWrapping, EditorView.contentAttributes.of({ id, "aria-label": label })],
    [language, id, label],
  );
  // A new listener would make CodeMirror configure itself afresh at every key.
  const listener = useRef(onChange);
  listener.current = onChange;
  const tell = useCallback((text: string) => listener.current(text || undefined), []);
  const insert = (text: string) => {
    const view = editor.current?.view;
    view?.dispatch(view.state.replaceSelection(text));
    view?.focus();
  };
  return (
    <div className="ed-input ed-code">
      <CodeMirror
        ref={editor}
        value={asText(value)}
        theme="none"
        minHeight="140px"
        maxHeight="50vh"
        basicSetup={SETUP}
        extensions={extensions}
        // Tab has to lead on to the next field.
        indentWithTab={false}
        onChange={tell}
      />
      {schema["x-template"] && <Picker label={label} schema={schema} onPick={insert} extra={extra} />}
    </div>
  );
}
