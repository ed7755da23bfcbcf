import { useReactFlow } from "@xyflow/react";
import { type RefObject, useEffect, useEffectEvent } from "react";
import { type Added, insert, readPart } from "../core/adding";
import type { Catalog } from "../core/catalog";
import { type FlowDocument, type Graph, graphOf, indexOf } from "../core/document";
import { extract, remove } from "../core/edits";
import { stringifyExact } from "../core/json";
import { around, freePlace, NODE, originOf, placeNew } from "../core/layout";
import { isContainer } from "../core/rows";
import type { Work } from "../useWork";

interface Given {
  work: Work;
  catalog: Catalog;
  selected: string[];
  select: (ids: string[]) => void;
  take: (added: Added<FlowDocument>) => void;
  save: () => void;
  frame: RefObject<HTMLElement | null>;
  search: RefObject<HTMLInputElement | null>;
}

const isWithin = (event: Event, selector: string) => event.target instanceof Element && event.target.closest(selector);
const isCovered = () => document.querySelector("dialog[open], .ed-picker:popover-open");
const isTyping = (event: Event) => isWithin(event, "input, textarea, select, [contenteditable]");

/** The keyboard and the clipboard, wherever the person is not typing. */
export function useShortcuts({ work, catalog, selected, select, take, save, frame, search }: Given) {
  const flow = useReactFlow();
  const root = work.document;

  /** A copy goes beside what is selected, or else in the middle of the view. */
  function paste(given: Graph) {
    const [part, view] = [placeNew(given), frame.current?.getBoundingClientRect()];
    if (!view) return;
    const beside = extract(root, selected).nodes;
    const parent = indexOf(root).get(beside[0]?.id)?.parent ?? null;
    const middle = flow.screenToFlowPosition({ x: view.x + view.width / 2, y: view.y + view.height / 3 });
    const wanted = beside.length ? around(beside) : { x: middle.x - NODE.width / 2, y: middle.y };
    const origin = originOf(root, parent);
    const box = { ...around(part.nodes), x: wanted.x - origin.x, y: wanted.y - origin.y };
    const free = freePlace(box, graphOf(root, parent).nodes);
    take(insert(root, part, { at: { x: free.x + origin.x, y: free.y + origin.y }, parent }, catalog));
  }

  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const key = `${event.ctrlKey || event.metaKey ? "mod+" : ""}${event.key?.toLowerCase()}`;
    if (isCovered() || (isTyping(event) && key !== "mod+s")) return;
    // Reading the side panel, a stray key must not delete a node.
    const erase = isWithin(event, ".ed-side") ? undefined : () => work.edit((now) => remove(now, selected, catalog));
    const part = () => extract(root, selected);
    const keys: Record<string, (() => unknown) | undefined> = {
      "mod+s": save,
      "mod+z": event.shiftKey ? work.redo : work.undo,
      "mod+y": work.redo,
      "mod+a": () => select(root.nodes.map(({ id }) => id)),
      "mod+d": () => part().nodes.length && paste(part()),
      "/": () => search.current?.focus(),
      delete: erase,
      backspace: erase,
    };
    if (key === "escape") select([]);
    if (!keys[key]) return;
    event.preventDefault();
    keys[key]();
  });

  const onClipboard = useEffectEvent((event: ClipboardEvent) => {
    // A clipboard event goes to where the text cursor last was, which need not have the focus.
    if (isCovered() || document.activeElement?.matches("input, textarea, [contenteditable]")) return;
    if (event.type === "paste") {
      const part = readPart(event.clipboardData?.getData("text/plain") ?? "");
      if (!part) return;
      event.preventDefault();
      const isInto = selected.length === 1 && isContainer(root, selected[0]) && !indexOf(part).has(selected[0]);
      return isInto ? take(insert(root, part, { endOf: selected[0] }, catalog)) : paste(part);
    }
    const part = extract(root, selected);
    const isOnCanvas = frame.current?.contains(document.activeElement);
    if (!part.nodes.length || (getSelection()?.toString() && !isOnCanvas)) return;
    event.preventDefault();
    event.clipboardData?.setData("text/plain", stringifyExact(part, 2));
    if (event.type === "cut") work.edit((now) => remove(now, selected, catalog));
  });

  useEffect(() => {
    const listening = new AbortController();
    document.addEventListener("keydown", onKey, listening);
    for (const name of ["copy", "cut", "paste"] as const) document.addEventListener(name, onClipboard, listening);
    return () => listening.abort();
  }, []);
}
