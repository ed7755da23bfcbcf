import { useCallback, useMemo, useState } from "react";
import { useSession } from "@/shell/session";
import type { FlowDocument } from "./core/document";
import { begin, record, redo, undo } from "./core/history";
import { stringifyExact } from "./core/json";
import { placeNew } from "./core/layout";
import type { Saved } from "./requests";
import { recall, shelfOf, type Unsaved, useKept } from "./unsaved";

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
    const [document, version] = [opened ? placeNew(opened.document) : EMPTY, opened?.version ?? 0];
    const unsaved = recall(user, opened);
    // Each step of the history has its own base, so that Undo and Redo cannot make old work look current.
    let history = begin<Unsaved>({ document, base: version });
    if (unsaved) history = record(history, { document: unsaved.document, base: unsaved.base });
    const handed = handedIn && placeNew(handedIn.document);
    const isOther = handed && stringifyExact(handed) !== stringifyExact(history.present.document);
    if (isOther) history = record(history, { document: handed, base: opened ? (handedIn.base ?? version) : 0 });
    return {
      saved: { id: opened?.id ?? null, name: opened?.name ?? null, version, document },
      history,
      recalled: unsaved && (isOther ? ("beneath" as const) : ("shown" as const)),
      // A draft that another document covers stays on the shelf.
      key: isOther ? undefined : unsaved?.key,
    };
  });
  const [history, setHistory] = useState(first.history);
  const [saved, setSaved] = useState(first.saved);
  const { document } = history.present;

  const savedText = useMemo(() => stringifyExact(saved.document), [saved]);
  const isChanged = useMemo(() => stringifyExact(document) !== savedText, [document, savedText]);
  if (!isChanged && history.present.base !== saved.version) {
    setHistory({ ...history, present: { document, base: saved.version } });
  }
  const isKept = useKept(shelfOf(user, saved.id), isChanged ? history.present : null, first.key);

  const edit = useCallback<Edit>(
    (change, subject) =>
      setHistory((now) => {
        const changed = change(now.present.document);
        return changed === now.present.document ? now : record(now, { ...now.present, document: changed }, subject);
      }),
    [],
  );
  const { base } = history.present;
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
    /** Note that the document in hand is now the latest version. */
    noteSaved(latest: Omit<Saved, "author">) {
      const { name, version } = latest;
      const named = (each: FlowDocument) => (each.name === name ? each : { ...each, name });
      const moved = (step: Unsaved) => ({
        document: named(step.document),
        base: step.base === base ? version : step.base,
      });
      setSaved({ ...latest, document: named(latest.document) });
      setHistory((now) => ({ past: now.past.map(moved), present: moved(now.present), future: now.future.map(moved) }));
    },
    /** Take up a saved version. What was in hand is one undo away. */
    open(latest: Saved) {
      const placed = placeNew(latest.document);
      setSaved({ ...latest, document: placed });
      setHistory((now) => record(now, { document: placed, base: latest.version }));
    },
  };
}
