/** Undo and redo. Documents share what an edit left alone, so keeping many is cheap. */

const MOST_STEPS = 200;
const PAUSE_MS = 1200;

export interface History<T> {
  past: T[];
  present: T;
  future: T[];
  /** What the last edit was to, and when. Typing on in the same field extends that step. */
  last?: { subject: string; at: number };
}

export const begin = <T>(present: T): History<T> => ({ past: [], present, future: [] });

export function record<T>(history: History<T>, present: T, subject?: string, at = Date.now()): History<T> {
  if (present === history.present) return history;
  const goesOn = subject !== undefined && history.last?.subject === subject && at - history.last.at < PAUSE_MS;
  const past = goesOn ? history.past : [...history.past, history.present].slice(-MOST_STEPS);
  return { past, present, future: [], last: subject === undefined ? undefined : { subject, at } };
}

export function undo<T>({ past, present, future }: History<T>): History<T> {
  if (!past.length) return { past, present, future };
  return { past: past.slice(0, -1), present: past.at(-1) as T, future: [present, ...future] };
}

export function redo<T>({ past, present, future }: History<T>): History<T> {
  if (!future.length) return { past, present, future };
  return { past: [...past, present], present: future[0] as T, future: future.slice(1) };
}
