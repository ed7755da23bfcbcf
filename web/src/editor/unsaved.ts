/**
 * Work that is not saved yet is kept in this browser, so that it outlives a reload.
 * Each sitting writes a key of its own, so no tab can erase another's. A draft that was left passes to the next sitting.
 */

import { useEffect, useEffectEvent, useRef, useState } from "react";
import { randomId } from "@/ui";
import type { FlowDocument } from "./core/document";
import { parseExact, stringifyExact } from "./core/json";

export interface Unsaved {
  /** The version that it began from. */
  base: number;
  document: FlowDocument;
}

/** `heldUntil` is when the tab that has it open counts as gone, unless it writes again. */
type Kept = Unsaved & { at?: number; heldUntil?: number };

const KEEP_AFTER_MS = 300;
const RENEW_EVERY_MS = 20_000;
// A browser wakes a tab in the background only once a minute.
const HELD_MS = 150_000;

/** `id` is null for a workflow that was never saved. */
export const shelfOf = (user: string, id: string | null) => `sayso.draft.${JSON.stringify([user, id])}`;

/** This tab's own draft, or else the newest that no tab has open. */
export function recall(user: string, opened: { id: string; name: string } | null): (Unsaved & { key: string }) | null {
  const shelf = shelfOf(user, opened?.id ?? null);
  // Earlier releases kept one draft for each name.
  const byName = `sayso.unsaved.${JSON.stringify([user, opened?.name ?? null])}`;
  const drafts = Object.keys(localStorage)
    .filter((key) => key.startsWith(shelf) || key === byName)
    .map((key) => ({ ...(parseExact(localStorage[key]) as Kept), key }))
    .sort((a, b) => Number(b.at ?? 0) - Number(a.at ?? 0));
  return (
    drafts.find(({ key }) => key === sessionStorage.getItem(shelf)) ??
    drafts.find(({ heldUntil }) => Number(heldUntil ?? 0) < Date.now()) ??
    null
  );
}

/** Keeps `unsaved`, in place of the draft under `recalled`. Gives false while the browser has no room for it. */
export function useKept(shelf: string, unsaved: Unsaved | null, recalled: string | undefined): boolean {
  const [isKept, setKept] = useState(true);
  const [sitting] = useState(randomId);
  const written = useRef(recalled);
  const key = shelf + sitting;
  const keep = useEffectEvent((isLeaving = false) => {
    try {
      if (unsaved) {
        const at = Date.now();
        localStorage.setItem(key, stringifyExact({ ...unsaved, at, heldUntil: isLeaving ? 0 : at + HELD_MS }));
        sessionStorage.setItem(shelf, key);
      }
      if (written.current && (!unsaved || written.current !== key)) localStorage.removeItem(written.current);
      written.current = unsaved ? key : undefined;
      setKept(true);
      return true;
    } catch {
      setKept(false);
      return false;
    }
  });
  useEffect(() => {
    const timer = setTimeout(() => keep(), unsaved && written.current === key ? KEEP_AFTER_MS : 0);
    return () => clearTimeout(timer);
  }, [key, unsaved]);
  useEffect(() => {
    const listening = new AbortController();
    addEventListener("beforeunload", (event) => keep(true) || event.preventDefault(), listening);
    addEventListener("pagehide", () => keep(true), listening);
    const renewing = setInterval(() => keep(), RENEW_EVERY_MS);
    return () => {
      listening.abort();
      clearInterval(renewing);
      keep(true);
    };
  }, []);
  return isKept;
}
