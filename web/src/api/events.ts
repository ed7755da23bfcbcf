import { parseJson } from "./json";

const REOPEN_AFTER_MS = 3000;

// biome-ignore lint/suspicious/noExplicitAny: each listener states the type of its own event
type Listeners = Record<string, (data: any) => void>;

/** Listen to server-sent events until `end` or the returned function. A lost connection resumes where it was. */
export function follow(url: string, listeners: Listeners): () => void {
  let source: EventSource;
  let timer: number | undefined;
  const stop = () => {
    source.close();
    clearTimeout(timer);
  };
  const open = () => {
    source = new EventSource(url);
    for (const [name, listener] of Object.entries(listeners)) {
      source.addEventListener(name, (event) => listener(parseJson(event.data)));
    }
    source.addEventListener("end", stop);
    // The browser reconnects by itself, except after an error status, such as a proxy's during a restart.
    source.onerror = () => {
      if (source.readyState === EventSource.CLOSED) timer = window.setTimeout(open, REOPEN_AFTER_MS);
    };
  };
  open();
  return stop;
}
