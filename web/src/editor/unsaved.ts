/** Work that is not saved yet is kept in this browser, so that it outlives a reload. */

import { useEffect, useEffectEvent, useRef, useState } from "react";
import type { FlowDocument } from "./core/document";
import { parseExact, stringifyExact } from "./core/json";

export interface Unsaved {
  /** The version that it began from. */
  base: number;
  document: FlowDocument;
}

const KEEP_AFTER_MS = 300;

export const keyOf = (user: string, workflow: string | null) => `sayso.unsaved.${JSON.stringify([user, workflow])}`;

export function recall(key: string): Unsaved | null {
  const text = localStorage.getItem(key);
  return text ? (parseExact(text) as Unsaved) : null;
}

/** Keeps `unsaved`, or forgets it once it is null. Gives false while the browser has no room for it. */
export function useKept(key: string, unsaved: Unsaved | null): boolean {
  const [isKept, setKept] = useState(true);
  // Only what this page wrote is forgotten: another tab may hold work under the same key.
  const written = useRef<string | null>(null);
  const keep = useEffectEvent(() => {
    if (written.current && (!unsaved || written.current !== key)) localStorage.removeItem(written.current);
    written.current = unsaved && key;
    try {
      if (unsaved) localStorage.setItem(key, stringifyExact(unsaved));
      setKept(true);
      return true;
    } catch {
      setKept(false);
      return false;
    }
  });
  useEffect(() => {
    const timer = setTimeout(keep, unsaved && written.current === key ? KEEP_AFTER_MS : 0);
    return () => clearTimeout(timer);
  }, [key, unsaved]);
  useEffect(() => {
    const onLeave = (event: Event) => keep() || event.preventDefault();
    addEventListener("beforeunload", onLeave);
    return () => {
      removeEventListener("beforeunload", onLeave);
      keep();
    };
  }, []);
  return isKept;
}
