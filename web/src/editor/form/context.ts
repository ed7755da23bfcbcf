import { createContext, use, useState } from "react";
import { type Catalog, resolve, type Schema } from "../core/catalog";
import type { FlowDocument, FlowNode } from "../core/document";
import type { Visible } from "../requests";

/** What every field of a form may need to know of its surroundings. */
export interface Surroundings {
  document: FlowDocument;
  node: FlowNode;
  catalog: Catalog;
  visible: Visible | undefined;
  /** `visible` is on its way. */
  isLoading?: boolean;
  /** Whether an expression here can name `result`. */
  hasResult?: boolean;
  /** Rehearse the steps before this node, to learn what they give. */
  tryUpstream?: () => void;
}

export const FormContext = createContext<Surroundings | null>(null);
export const useSurroundings = () => use(FormContext) as Surroundings;

export interface ControlProps {
  id: string;
  label: string;
  value: unknown;
  onChange: (value: unknown) => void;
  schema: Schema;
}

/** The schema of a part of a value. It takes placeholders and secrets if the whole does. */
export function partOf(whole: Schema, part: Schema | boolean | undefined): Schema {
  return {
    "x-template": whole["x-template"],
    "x-secrets": whole["x-secrets"],
    ...resolve(typeof part === "object" ? part : {}, whole),
    $defs: whole.$defs,
    definitions: whole.definitions,
  };
}

/** A value as text to type in. What was typed stays as typed, such as "1." on the way to 1.5. */
export function useTyped(
  value: unknown,
  onChange: (value: unknown) => void,
  show: (value: unknown) => string,
  read: (text: string) => unknown,
): [string, (text: string) => void] {
  const [typed, setTyped] = useState<{ text: string; value: unknown }>();
  const type = (text: string) => {
    const meant = read(text);
    setTyped({ text, value: meant });
    onChange(meant);
  };
  return [typed && Object.is(typed.value, value) ? typed.text : show(value), type];
}
