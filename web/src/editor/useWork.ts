import { useCallback, useMemo, useState } from "react";
import { useSession } from "@/shell/session";
import type { FlowDocument } from "./core/document";
import { begin, record, redo, undo } from "./core/history";
import { stringifyExact } from "./core/json";
import { placeNew } from "./core/layout";
import type { Saved } from "./requests";
import { keyOf, recall, useKept } from "./unsaved";

/** Edits to the same `subject` in quick succession are one step of undo. */
export type Edit = (change: (document: FlowDocument) => FlowDocument, subject?: string) => void;
export type Work = ReturnType<typeof useWork>;

/** A document that another page opens here, unsaved. `base` is the version that it was made from. */
export interface HandedIn {
  document: FlowDocument;
  base?: number;
}

const EMPTY: FlowDocument = { nodes: [], edges: [] };

/** The document in hand, its undo history, and how it stands to what is saved. */
export function useWork(opened: Saved | null, handedIn: HandedIn | undefined) {
  const user = useSession().name;
  const [first] = useState(() => {
    const document = opened ? placeNew(opened.document) : EMPTY;
    const unsaved = recall(keyOf(user, opened?.name ?? null));
    const history = record(begin(document), unsaved?.document ?? document);
    return {
      saved: { name: opened?.name ?? null, version: opened?.version ?? 0, document },
      history: handedIn ? record(history, placeNew(handedIn.document)) : history,
      base: (handedIn ?? unsaved)?.base ?? opened?.version ?? 0,
      recalled: unsaved && (handedIn ? ("beneath" as const) : ("shown" as const)),
    };
  });
  const [history, setHistory] = useState(first.history);
  const [saved, setSaved] = useState(first.saved);
  const [base, setBase] = useState(first.base);
  const document = history.present;

  const savedText = useMemo(() => stringifyExact(saved.document), [saved]);
  const isChanged = useMemo(() => stringifyExact(document) !== savedText, [document, savedText]);
  const unsaved = useMemo(() => (isChanged ? { base, document } : null), [isChanged, base, document]);
  const isKept = useKept(keyOf(user, saved.name), unsaved);
  if (!isChanged && base !== saved.version) setBase(saved.version);

  const edit = useCallback<Edit>(
    (change, subject) => setHistory((now) => record(now, change(now.present), subject)),
    [],
  );
  return {
    document,
    edit,
    saved,
    /** The version that the changes began from, which a save must still find to be the latest. */
    base,
    isChanged,
    isKept,
    recalled: first.recalled,
    undo: history.past.length ? () => setHistory(undo) : undefined,
    redo: history.future.length ? () => setHistory(redo) : undefined,
    /** Note that a document is now the latest version. */
    noteSaved(name: string, version: number, stored: FlowDocument) {
      const named = (each: FlowDocument) => (each.name === name ? each : { ...each, name });
      setSaved({ name, version, document: named(stored) });
      setBase(version);
      setHistory((now) => ({ past: now.past.map(named), present: named(now.present), future: now.future.map(named) }));
    },
    /** Take up a saved version. What was in hand is one undo away. */
    open(latest: Saved) {
      const placed = placeNew(latest.document);
      setSaved({ name: latest.name, version: latest.version, document: placed });
      setBase(latest.version);
      edit(() => placed);
    },
  };
}
