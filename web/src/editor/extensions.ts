/** Widgets and toolbar actions register by being a file in widgets/ or actions/. */

import { type ComponentType, lazy } from "react";
import type { Schema } from "./core/catalog";
import type { FlowDocument, FlowNode, Graph } from "./core/document";

/** For `widgets/NAME.tsx`, which edits every prop whose `x-widget` is NAME. `undefined` removes the prop. */
export interface WidgetProps {
  /** For the control that the label points at. */
  id: string;
  label: string;
  value: unknown;
  onChange: (value: unknown) => void;
  schema: Schema;
  node: FlowNode;
  document: FlowDocument;
}

/** For `actions/NAME.tsx`, which renders a button in the toolbar. */
export interface ActionProps {
  /** Null until the workflow has been saved. */
  name: string | null;
  version: number | null;
  /** Whether `document` is that saved version, with no changes. */
  isSaved: boolean;
  document: FlowDocument;
  selected: string[];
  /** Add nodes after the selected or the last node, as one step of undo. Ids that are taken get new ones. */
  insert: (graph: Graph, forEachRow?: boolean) => void;
}

const stem = (path: string) => path.replace(/^.*\/|\.tsx$/g, "");

export const widgets = new Map(
  Object.entries(import.meta.glob<{ default: ComponentType<WidgetProps> }>("./widgets/*.tsx")).map(([path, load]) => [
    stem(path),
    lazy(load),
  ]),
);

export const actions = import.meta.glob<ComponentType<ActionProps>>("./actions/*.tsx", {
  eager: true,
  import: "default",
});
