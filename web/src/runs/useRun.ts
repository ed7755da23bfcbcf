import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { api, must, queries, type Schemas, useApi } from "@/api/client";
import { follow } from "@/api/events";
import type { Graph } from "@/editor/core/document";
import { workflowPath } from "@/library/paths";

export type Result = Schemas["Result"];
export type Step = Schemas["TracedStep"];

// A batch can have a hundred thousand items. Past this many steps, only failures and top-level steps are kept.
export const MAX_STEPS = 5000;
const DRAW_EVERY_MS = 100;

export const hasEnded = ({ status }: Pick<Result, "status">) =>
  ["success", "partial", "failed", "stopped"].includes(status);

/** Someone said no. That is a decision, and no fault. */
export const wasRejected = ({ status, errors }: Result) => status === "stopped" && errors[0]?.code === "REJECTED";

/** The step that gave the run's output, from which a long table fetches its further pages. */
export const outputPathOf = (steps: Step[]) =>
  steps.find(({ type, status, path, node }) => type === "output" && status === "done" && path === node)?.path;

/** A run's result, kept up to date by asking again. It holds no connection, so a page may have many. */
export const useResult = (id: string | null | undefined) =>
  useApi(
    "get",
    "/api/runs/{run_id}",
    { params: { path: { run_id: id ?? "" } } },
    {
      enabled: Boolean(id),
      refetchInterval: ({ state: { data } }) =>
        !data || hasEnded(data) ? false : data.status === "running" ? 700 : 3000,
    },
  );

/** The workflow that a run works on now. */
export const useRunDocument = (result: Result | undefined) =>
  useQuery({
    queryKey: ["run document", result?.run_id, result?.earlier_versions.length],
    enabled: Boolean(result),
    staleTime: "static",
    queryFn: () => must(api.GET("/api/runs/{run_id}/document", { params: { path: { run_id: result?.run_id ?? "" } } })),
  }).data as Graph | undefined;

/** The editor with a run beside it, so that the run can go on with the edits. */
export const editorOf = ({ workflow, version, base, run_id }: Result, document: Graph | undefined) => ({
  to: `${workflowPath(version || base ? workflow : null)}?run=${run_id}`,
  state: version ? undefined : { document, base: base ?? undefined },
});

/** A run's result and its steps in the order they began, live. */
export function useRun(id: string | null | undefined) {
  const { data: result, error } = useResult(id);
  const [traced, setTraced] = useState<{ id: string; steps: Step[] }>();
  const [journal] = useState(() => ({ key: "", seq: 0, steps: new Map<string, Step>() }));
  // A run that has ended may be resumed, and then has more to tell.
  const lap = result && (result.ended_at ?? "going");
  // A change of version moves steps to other paths, also while the run goes on, so they are read afresh.
  const key = result?.earlier_versions.length ? `${id} ${result.earlier_versions.length} ${lap}` : id;

  useEffect(() => {
    if (!id || !lap) return;
    if (journal.key !== key) Object.assign(journal, { key, seq: 0, steps: new Map() });
    let timer: number | undefined;
    const draw = () => {
      timer = undefined;
      const began = (step: Step) => Date.parse(step.started_at ?? step.ended_at ?? "") || Number.MAX_SAFE_INTEGER;
      setTraced({ id, steps: [...journal.steps.values()].sort((a, b) => began(a) - began(b)) });
    };
    // What is on screen stays until the steps have come again.
    if (journal.seq) draw();
    const stop = follow(`/api/runs/${encodeURIComponent(id)}/events?after=${journal.seq}`, {
      step(step: Step) {
        const { steps } = journal;
        const room = step.error || step.path === step.node ? 2 * MAX_STEPS : MAX_STEPS;
        if (steps.size < room || steps.has(step.path)) steps.set(step.path, step);
        journal.seq = step.seq;
        timer ??= window.setTimeout(draw, DRAW_EVERY_MS);
      },
      result: (result: Result) =>
        queries.setQueryData(["get", "/api/runs/{run_id}", { params: { path: { run_id: id } } }], result),
    });
    return () => {
      stop();
      clearTimeout(timer);
    };
  }, [id, key, lap, journal]);

  return { result, error, steps: traced && traced.id === id ? traced.steps : NO_STEPS };
}

const NO_STEPS: Step[] = [];
