import { useCallback, useEffect, useRef, useState } from "react";
import { type ApiError, api, must, type Schemas, useApi } from "@/api/client";
import { toast } from "@/ui";

export type Gesture = Partial<Schemas["Gesture"]> & Pick<Schemas["Gesture"], "kind">;
export type DraftedNode = { type: string; props?: Record<string, unknown>; effect?: unknown };

/** What a browser on the server shows, a few times a second. */
export const useLive = (id: string) =>
  useApi(
    "get",
    "/api/browsers/{id}",
    { params: { path: { id } } },
    { refetchInterval: (query) => (query.state.error ? 2000 : 300), gcTime: 0 },
  );

/** Sends gestures in order. Those made while a request is under way go together in the next. */
export function useGestures(id: string) {
  const waiting = useRef<Gesture[]>([]);
  const sending = useRef<Promise<unknown>>(Promise.resolve());
  return useCallback(
    (...gestures: Gesture[]) => {
      waiting.current.push(...gestures);
      sending.current = sending.current
        .then(async () => {
          const body = { gestures: waiting.current.splice(0, 500) as Schemas["Gesture"][] };
          if (body.gestures.length) await api.POST("/api/browsers/{id}/gestures", { params: { path: { id } }, body });
        })
        .catch((error: ApiError) => toast(error.message, "bad"));
      return sending.current;
    },
    [id],
  );
}

/** A browser of the person's own, which is closed along with the component. */
export function useOwnBrowser({ record = false, keep_logins = true } = {}) {
  const [state, setState] = useState<{ id?: string; isOpening?: boolean; error?: ApiError }>({});
  const opened = useRef<Promise<string | undefined>>(undefined);
  const open = useCallback(
    (nodes: DraftedNode[]) => {
      setState({ isOpening: true });
      const body = { nodes: nodes as Schemas["DraftedNode"][], record, keep_logins };
      opened.current = must(api.POST("/api/browsers", { body })).then(
        ({ id }) => {
          setState({ id });
          return id;
        },
        (error: ApiError) => void setState({ error }),
      );
    },
    [record, keep_logins],
  );
  const close = useCallback(async (keepalive = false) => {
    const opening = opened.current;
    opened.current = undefined;
    const id = await opening;
    if (id) await api.DELETE("/api/browsers/{id}", { params: { path: { id } }, keepalive }).catch(() => {});
  }, []);
  useEffect(() => {
    const leave = () => void close(true);
    addEventListener("pagehide", leave);
    return () => {
      removeEventListener("pagehide", leave);
      leave();
    };
  }, [close]);
  return { ...state, open, close };
}
