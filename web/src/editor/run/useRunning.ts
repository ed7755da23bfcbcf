import { useMemo, useState } from "react";
import { useSearchParams } from "react-router";
import { api, must, type Schemas, useAct } from "@/api/client";
import { hasEnded, useRun } from "@/runs/useRun";
import { type Graph, upTo } from "../core/document";
import { isObject } from "../core/json";
import { exactly } from "../requests";
import type { Work } from "../useWork";

export interface InputField {
  name: string;
  type?: string;
  label?: string | null;
  required?: boolean;
  default?: unknown;
  options?: unknown[];
  multiple?: boolean;
}

/** What the person filled in: typed text, a switch, or uploaded files. */
export type Given = Record<string, string | boolean | Schemas["Upload"][] | undefined>;

/** A rehearsal of only the steps before a node, made to learn what they give. */
export interface Trial {
  before: string;
  isGoing: boolean;
  fault?: string;
}

interface Order {
  rehearse?: boolean;
  before?: string;
  onStarted?: () => void;
  onRefused?: () => void;
}

export type Running = ReturnType<typeof useRunning>;

export function fieldsOf(document: Graph): InputField[] {
  const declared = document.nodes.flatMap(({ type, props }): unknown => {
    if (type === "trigger_file") return { name: "file", type: "file" };
    return type === "input" && Array.isArray(props?.fields) ? props.fields : [];
  });
  const named = declared.filter((field) => isObject(field) && typeof field.name === "string") as InputField[];
  return [...new Map(named.map((field) => [field.name, field])).values()];
}

/** Numbers go as they were typed, so the server reads every digit. What is left blank takes its default. */
function inputOf(fields: InputField[], given: Given) {
  const sent = ({ name, type, default: usual }: InputField) => {
    const value = given[name];
    if (Array.isArray(value)) return type === "file" && value.length ? value.map(({ id }) => id) : undefined;
    if (type === "boolean") return typeof value === "boolean" ? value : (usual ?? false);
    return typeof value === "string" && value && type !== "file" ? value : undefined;
  };
  return Object.fromEntries(fields.map((field) => [field.name, sent(field)]));
}

/** The run that the editor shows. Its id is in the address, so a reload goes on following it. */
export function useRunning({ document, saved, isChanged }: Work) {
  const [search, setSearch] = useSearchParams();
  const id = search.get("run");
  const { result, steps, error } = useRun(id);
  const [given, setGiven] = useState<Given>({});
  const fields = useMemo(() => fieldsOf(document), [document]);

  const starting = useAct(
    async ({ rehearse, before }: Order) => {
      const order = { input: inputOf(fields, given), wait: false, rehearse: Boolean(rehearse || before) };
      const started =
        saved.name && !isChanged && !before
          ? api.POST("/api/workflows/{name}/runs", {
              params: { path: { name: saved.name } },
              body: { ...order, version: saved.version },
            })
          : api.POST("/api/runs", {
              body: { ...order, document: before ? upTo(document, before) : document },
              ...exactly,
            });
      return (await must(started)).run_id;
    },
    { quiet: true, onSuccess: (run) => setSearch({ run }, { replace: true }) },
  );

  const states = useMemo(() => {
    if (!result) return undefined;
    const all: Record<string, string> = { ...result.steps };
    for (const { node } of result.withheld) all[node] = "withheld";
    if (hasEnded(result)) return all;
    // The result lags behind the steps. In a batch, one item still at work outweighs those that are done.
    const own = steps.filter(({ kind }) => kind === "step");
    for (const step of [...own, ...own.filter(({ status }) => status === "running" || status === "waiting")]) {
      all[step.node] = step.withheld ? "withheld" : step.status;
    }
    return all;
  }, [result, steps]);

  const before = starting.variables?.before;
  const isOwn = starting.data === result?.run_id;
  const trial: Trial | undefined = before
    ? {
        before,
        isGoing: starting.isPending || (starting.isSuccess && (!isOwn || result?.status === "running")),
        fault: isOwn && result && !["running", "success"].includes(result.status) ? result.message : undefined,
      }
    : undefined;

  return {
    ...{ id, result, steps, states, error, fields, given, setGiven, starting, trial },
    start: (order: Order) => starting.mutate(order, { onSuccess: order.onStarted, onError: order.onRefused }),
  };
}
