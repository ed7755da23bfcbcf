/** The editor's requests. Documents travel as exact JSON, so that opening and saving changes no number. */

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useMemo, useState } from "react";
import { api, must, type Schemas, useApi } from "@/api/client";
import type { Catalog, NodeType, Schema, Shape } from "./core/catalog";
import { type FlowDocument, withoutPositions } from "./core/document";
import { parseExact, stringifyExact } from "./core/json";

export type Problem = Schemas["EditorProblem"];
export type Difference = Schemas["Difference"];

export interface Visible {
  node: string | null;
  names: Record<string, Shape>;
  variables: string[];
  props: Record<string, Shape>;
}

export type Review = Omit<Schemas["Review"], "visible"> & { visible: Visible };

export interface Saved {
  id: string;
  name: string;
  version: number;
  author: string;
  document: FlowDocument;
}

export const exactly = { bodySerializer: (body: unknown) => stringifyExact(body) };
const asText = { parseAs: "text" } as const;
const TYPING_PAUSE_MS = 250;

export function useCatalog() {
  return useQuery({
    queryKey: ["node-types"],
    staleTime: "static",
    queryFn: async (): Promise<Catalog> => {
      const types = (await must(api.GET("/api/node-types"))) as unknown as NodeType[];
      return new Map(types.map((type) => [type.type, type]));
    },
  });
}

/** What the workspace has of one kind, such as channels or tools. */
export function useConfigured(kind: string | undefined) {
  const path = { kind: kind ?? "" };
  const query = useApi("get", "/api/editor/names/{kind}", { params: { path } }, { enabled: Boolean(kind) });
  return query.data as { name: string; description: string | null; parameters: Schema | null }[] | undefined;
}

/** A value that follows another once it has stopped changing. */
export function useSettled<T>(value: T): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

/** The checker's findings, a moment behind the typing. `moment` changes when a run has more to tell. */
export function useReview(
  document: FlowDocument,
  node: string | null,
  run: string | null,
  files: object,
  moment?: string,
) {
  const settled = useSettled(document);
  const text = useMemo(() => stringifyExact(withoutPositions(settled)), [settled]);
  return useQuery({
    queryKey: ["review", text, node, run, files, moment],
    gcTime: 0,
    placeholderData: keepPreviousData,
    queryFn: async ({ signal }) => {
      const body = { document: settled, node, run_id: run, input: files as Record<string, unknown> };
      return (await must(api.POST("/api/editor/check", { body, signal, ...exactly }))) as unknown as Review;
    },
  });
}

export function useDifferences(before: FlowDocument, after: FlowDocument) {
  const key = useMemo(() => stringifyExact([before, after]), [before, after]);
  return useQuery({
    queryKey: ["differences", key],
    staleTime: "static",
    queryFn: () => must(api.POST("/api/editor/diff", { body: { before, after }, ...exactly })),
  });
}

export async function loadWorkflow(name: string): Promise<Saved> {
  return parseExact(await must(api.GET("/api/workflows/{name}", { params: { path: { name } }, ...asText }))) as Saved;
}

async function loadVersion(name: string, number: number): Promise<FlowDocument> {
  const params = { path: { name, number } };
  return parseExact(
    await must(api.GET("/api/workflows/{name}/versions/{number}", { params, ...asText })),
  ) as FlowDocument;
}

/** `base` is the version that the work began from, or 0 for a new workflow. */
export async function saveWorkflow(name: string, document: FlowDocument, base: number, id?: string) {
  const params = { path: { name }, query: { base, id } };
  return must(api.PUT("/api/workflows/{name}", { params, body: document, ...exactly }));
}

/** Under whatever name it has now. Null if it was deleted. */
export async function findWorkflow(id: string | null): Promise<Saved | null> {
  const entry = (await must(api.GET("/api/workflows"))).find((each) => each.id === id);
  return entry ? loadWorkflow(entry.name) : null;
}

export function useVersion(name: string, number: number | undefined) {
  return useQuery({
    queryKey: ["version", name, number],
    enabled: Boolean(number),
    gcTime: 0,
    // Sharing would copy objects, and a copy puts numeric keys in order.
    structuralSharing: false,
    staleTime: "static",
    queryFn: () => loadVersion(name, number ?? 0),
  });
}
