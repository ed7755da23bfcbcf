import { QueryClient, useMutation } from "@tanstack/react-query";
import createFetchClient from "openapi-fetch";
import createQueryClient from "openapi-react-query";
import { t } from "@/text";
import { spendClick } from "@/ui/doubleClick";
import { toast } from "@/ui/toast";
import { parseJson, stringifyJson } from "./json";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];

export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly problems: Schemas["RefusedPart"][] = [],
  ) {
    super(message);
  }
}

export const queries = new QueryClient({
  defaultOptions: {
    // The server is usually on this machine, so it is there even when the browser thinks itself offline.
    queries: { networkMode: "always", retry: (tries, error) => tries < 2 && (error as ApiError).status === 0 },
    mutations: { networkMode: "always" },
  },
});

const unreachable = (status: number) =>
  new ApiError(
    status,
    "UNREACHABLE",
    t(
      "Sayso cannot be reached. Check that it is running, then try again.",
      "无法连接 Sayso。请确认它正在运行，然后重试。",
    ),
  );

/** As `fetch`, but a refusal throws an ApiError and long integers keep their digits. */
export async function send(request: Request): Promise<Response> {
  const response = await fetch(request).catch((error) => {
    throw request.signal.aborted ? error : unreachable(0);
  });
  if (response.ok) return Object.assign(response, { json: async () => parseJson(await response.text()) });
  const refusal: Schemas["Refusal"] | null = await response.json().catch(() => null);
  if (response.status === 401 && !request.url.endsWith("/api/session")) {
    queries.invalidateQueries({ queryKey: ["get", "/api/session"] });
  }
  if (refusal?.message) throw new ApiError(response.status, refusal.code, refusal.message, refusal.problems);
  if (response.status !== 413) throw unreachable(response.status);
  throw new ApiError(
    413,
    "TOO_LARGE",
    t("The server's proxy refuses a file this large.", "文件太大，被代理服务器拒绝。"),
  );
}

export const api = createFetchClient<paths>({
  fetch: async (request) => {
    const response = await send(request);
    if (response.status === 204 || response.headers.has("Content-Length")) return response;
    // Without a length, as behind a compressing proxy, the library would read the JSON its own way.
    const whole = new Response(await response.blob(), { status: response.status, headers: response.headers });
    whole.headers.set("Content-Length", "1");
    return Object.assign(whole, { json: async () => parseJson(await whole.text()) });
  },
  bodySerializer: (body: unknown) => (body instanceof FormData || body instanceof Blob ? body : stringifyJson(body)),
});

export const useApi = createQueryClient(api).useQuery;

/** The options of a call whose path names one thing. */
export const byName = (name: string) => ({ params: { path: { name } } });

/** The data of a call. A refusal has already thrown. */
export const must = async <T>(call: Promise<{ data?: T }>) => (await call).data as T;

type ActOptions<T, A> = { done?: string; quiet?: boolean; onSuccess?: (data: T, argument: A) => unknown };

/** Something that changes the server. Afterwards, whatever is on screen is fetched again. */
export function useAct<T, A = void>(
  act: (argument: A) => Promise<T>,
  { done, quiet, onSuccess }: ActOptions<T, A> = {},
) {
  return useMutation<T, ApiError, A>({
    mutationFn: act,
    onMutate: spendClick,
    onSuccess: (data, argument) => {
      if (done) toast(done);
      onSuccess?.(data, argument);
    },
    onError: (error) => quiet || toast(error.message, "bad"),
    onSettled: () => void queries.invalidateQueries(),
  });
}

export async function upload(file: File): Promise<Schemas["Upload"]> {
  const body = new FormData();
  body.set("file", file);
  return (await send(new Request("/api/uploads", { method: "POST", body }))).json();
}
