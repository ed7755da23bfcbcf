import { useMemo, useState } from "react";
import { useSearchParams } from "react-router";
import { api, must, useAct } from "@/api/client";
import type { Revision } from "@/runs/ContinueDialog";
import { countsOf, statesOf } from "@/runs/states";
import { useRun } from "@/runs/useRun";
import { upTo } from "../core/document";
import { exactly } from "../requests";
import type { Work } from "../useWork";
import { type Given, inputOf } from "./inputs";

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

/** The run that the editor shows. Its id is in the address, so a reload goes on following it. */
export function useRunning({ document, saved, base, isChanged }: Work) {
  const [search, setSearch] = useSearchParams();
  const id = search.get("run");
  const { result, steps, error } = useRun(id);
  const [given, setGiven] = useState<Given>({});

  const starting = useAct(
    async ({ rehearse, before }: Order) => {
      const order = { input: inputOf(document, given), wait: false, rehearse: Boolean(rehearse || before) };
      const started =
        saved.name && !isChanged && !before
          ? api.POST("/api/workflows/{name}/runs", {
              params: { path: { name: saved.name } },
              body: { ...order, version: saved.version },
            })
          : api.POST("/api/runs", {
              body: { ...order, document: before ? upTo(document, before) : document, base: base || null },
              ...exactly,
            });
      return (await must(started)).run_id;
    },
    { quiet: true, onSuccess: (run) => setSearch({ run }, { replace: true }) },
  );

  const marks = useMemo(() => result && { steps: statesOf(result, steps), counts: countsOf(result) }, [result, steps]);
  const revision: Revision = saved.name === result?.workflow && !isChanged ? { latest: true } : { document };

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
    ...{ id, result, steps, marks, revision, error, given, setGiven, starting, trial },
    start: (order: Order) => starting.mutate(order, { onSuccess: order.onStarted, onError: order.onRefused }),
  };
}
