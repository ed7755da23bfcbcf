/** How steps came out. "Done" alone would hide one that sent nothing, or was taken back. */

import { STEP_STATES } from "@/editor/words";
import { count } from "@/format";
import { hasEnded, type Result, type Step } from "./useRun";

export function stateOf(step: Step): string {
  if (step.is_undone) return "undone";
  if (step.withheld) return "withheld";
  if (step.is_dropped) return "dropped";
  return step.status === "done" && step.notes.done_by_run ? "already_done" : step.status;
}

/** By node. In a batch, an item that failed or is still at work outweighs the rest. */
export function statesOf(result: Result, steps: Step[]): Record<string, string> {
  const all: Record<string, string> = { ...result.steps };
  for (const { node } of result.withheld) all[node] = "withheld";
  for (const [node, { done, ...others }] of Object.entries(result.counts)) {
    if (all[node] === "done" && !done) all[node] = others.undone ? "undone" : "already_done";
  }
  const own = steps.filter(({ kind, is_dropped }) => kind === "step" && !is_dropped);
  // The result lags behind the steps.
  const weighty = hasEnded(result) ? ["error"] : ["error", "waiting", "running"];
  for (const step of [
    ...own.filter(({ path, node, status }) => path === node && (status === "done" || !hasEnded(result))),
    ...weighty.flatMap((state) => own.filter(({ status }) => status === state)),
  ]) {
    all[step.node] = stateOf(step);
  }
  return all;
}

/** "Done 3 · Skipped 3", for each node in a body. */
export const countsOf = (result: Result): Record<string, string> =>
  Object.fromEntries(
    Object.entries(result.counts).map(([node, counts]) => [
      node,
      Object.entries(STEP_STATES)
        .flatMap(([state, name]) => (counts[state] ? `${name} ${count(counts[state])}` : []))
        .join(" · "),
    ]),
  );
