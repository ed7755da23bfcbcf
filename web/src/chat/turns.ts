/** A turn can take minutes, and goes on when the person moves to another page. */

import { useMutation, useMutationState } from "@tanstack/react-query";
import { useEffect } from "react";
import { type ApiError, api, must, queries, type Schemas, useApi } from "@/api/client";
import { follow } from "@/api/events";

export type Conversation = Schemas["Conversation"];
export type Upload = Schemas["Upload"];

/** `said` is kept so that words which never arrived are not lost. */
type Turn = { id: string; call: () => Promise<{ data?: Conversation }>; said?: string };

export const about = (id: string) => ({ params: { path: { id } } });

export const show = (conversation: Conversation) =>
  queries.setQueryData(["get", "/api/conversations/{id}", about(conversation.id)], conversation);

export const saying = (id: string, text: string, files: Upload[] = [], document?: object): Turn => ({
  id,
  said: text,
  call: () =>
    api.POST("/api/conversations/{id}/messages", {
      ...about(id),
      body: { text, uploads: files.map((file) => file.id), document: document as Record<string, unknown> },
    }),
});

export const begin = (workflow?: string | null, local_only = false) =>
  must(api.POST("/api/conversations", { body: { workflow, local_only } }));

export function useTakeTurn() {
  return useMutation({
    mutationKey: ["turn"],
    mutationFn: ({ call }: Turn) => must(call()),
    onSuccess: show,
    onSettled: () => void queries.invalidateQueries(),
  }).mutate;
}

export function useConversation(id: string) {
  const query = useApi("get", "/api/conversations/{id}", about(id));
  const last = useMutationState({
    filters: { mutationKey: ["turn"], predicate: ({ state }) => (state.variables as Turn | undefined)?.id === id },
    select: ({ state }) => ({
      status: state.status,
      error: state.error as ApiError | null,
      turn: state.variables as Turn,
    }),
  }).at(-1);
  const isBusy = last?.status === "pending" || Boolean(query.data?.activity);
  useEffect(
    () => (isBusy ? follow(`/api/conversations/${id}/events`, { conversation: show }) : undefined),
    [id, isBusy],
  );
  return { query, isBusy, failed: last?.error ? { error: last.error, turn: last.turn } : null };
}

/** What a card's buttons need. */
export type Acting = { id: string; isBusy: boolean; act: (call: Turn["call"]) => void };
