import "./screens.css";
import clsx from "clsx";
import { ArrowLeft, RotateCw } from "lucide-react";
import { type KeyboardEvent, type MouseEvent, type PointerEvent, useEffect, useRef, useState } from "react";
import type { Schemas } from "@/api/client";
import { t } from "@/text";
import { Button, IconButton, Spinner } from "@/ui";
import { type Gesture, useGestures } from "./useLive";

const [WIDTH, HEIGHT] = [1280, 800];
const NAMED_KEYS = /^(Enter|Tab|Backspace|Delete|Escape|Home|End|Page(Up|Down)|Arrow\w+)$/;

type Point = { x: number; y: number };
type Send = (...gestures: Gesture[]) => unknown;

function pointOf(event: Pick<MouseEvent, "clientX" | "clientY">, screen: Element): Point {
  const box = screen.getBoundingClientRect();
  const within = (part: number) => Math.min(1, Math.max(0, part));
  return {
    x: within((event.clientX - box.left) / box.width) * WIDTH,
    y: within((event.clientY - box.top) / box.height) * HEIGHT,
  };
}

/** A browser on the server. With `onPick`, a click gives its point and does not reach the page. */
export function LiveBrowser({ view, onPick }: { view: Schemas["LiveView"]; onPick?: (point: Point) => void }) {
  const send = useGestures(view.id);
  const screen = useRef<HTMLDivElement>(null);
  const keys = useRef<HTMLTextAreaElement>(null);
  const picture = useRef(view.picture);
  const movedAt = useRef(0);
  picture.current = view.picture ?? picture.current;
  const isOurs = view.may_control;

  useEffect(() => {
    const element = screen.current;
    if (!element || !isOurs) return;
    const onWheel = (event: WheelEvent) => {
      event.preventDefault();
      send({ kind: "wheel", by: Math.max(-2000, Math.min(2000, event.deltaY)), ...pointOf(event, element) });
    };
    element.addEventListener("wheel", onWheel, { passive: false });
    return () => element.removeEventListener("wheel", onWheel);
  }, [isOurs, send]);

  const pointer = (kind: "down" | "move" | "up") => (event: PointerEvent) => {
    if (!isOurs || event.button > 0) return;
    const point = pointOf(event, event.currentTarget);
    if (onPick) return kind === "up" && onPick(point);
    if (kind === "down") {
      event.currentTarget.setPointerCapture(event.pointerId);
      keys.current?.focus({ preventScroll: true });
    }
    // A drag is sent closely, since a slider looks at its path. A hover only has to open menus.
    if (kind === "move" && event.timeStamp - movedAt.current < (event.buttons ? 25 : 150)) return;
    movedAt.current = event.timeStamp;
    send({ kind, ...point });
  };

  const flush = (box: HTMLTextAreaElement) => {
    if (box.value) send({ kind: "text", text: box.value });
    box.value = "";
  };

  const onKeyDown = (event: KeyboardEvent<HTMLTextAreaElement>) => {
    event.stopPropagation();
    if (event.key === "Escape" && event.shiftKey) {
      event.preventDefault();
      return event.currentTarget.blur();
    }
    const isCommand = (event.ctrlKey || event.metaKey) && !event.altKey && /^[az]$/.test(event.key);
    if (event.nativeEvent.isComposing || !(isCommand || NAMED_KEYS.test(event.key))) return;
    event.preventDefault();
    send({ kind: "key", text: `${isCommand ? "ControlOrMeta+" : ""}${event.shiftKey ? "Shift+" : ""}${event.key}` });
  };

  return (
    <div className={clsx("live", isOurs && "is-ours")}>
      <AddressBar url={view.url} send={isOurs ? send : undefined} />
      <div className="live-stage">
        {/* biome-ignore lint/a11y/noStaticElementInteractions: the keyboard's way in is the text box below */}
        <div
          ref={screen}
          className={clsx("live-screen", onPick && "is-picking")}
          onPointerDown={pointer("down")}
          onPointerMove={pointer("move")}
          onPointerUp={pointer("up")}
          onMouseDown={(event) => event.preventDefault()}
        >
          {picture.current ? (
            <img src={picture.current} alt={t("The browser's page", "浏览器画面")} draggable={false} />
          ) : (
            <Spinner />
          )}
        </div>
        {isOurs && (
          <textarea
            ref={keys}
            className="live-keys"
            aria-label={t("Type into the page. Shift+Escape leaves it.", "向页面输入，按 Shift+Esc 退出。")}
            autoComplete="off"
            spellCheck={false}
            onKeyDown={onKeyDown}
            onInput={(event) => (event.nativeEvent as InputEvent).isComposing || flush(event.currentTarget)}
            onCompositionEnd={(event) => flush(event.currentTarget)}
          />
        )}
        {view.dialog !== null && <PageDialog words={view.dialog} isPrompt={view.is_prompt} send={send} />}
        {view.choices.length > 0 && (
          <fieldset className="live-popup card" aria-label={t("Options", "选项")}>
            {view.choices.map((choice, index) => (
              <Button key={index} kind="quiet" onClick={() => send({ kind: "choose", text: choice })}>
                {choice || "—"}
              </Button>
            ))}
          </fieldset>
        )}
      </div>
    </div>
  );
}

export const withScheme = (address: string) => (/^\w+:\/\//.test(address) ? address : `https://${address}`);

function AddressBar({ url, send }: { url: string; send?: Send }) {
  const [typed, setTyped] = useState<string | null>(null);
  return (
    <div className="live-bar row">
      <IconButton
        small
        icon={ArrowLeft}
        label={t("Back", "后退")}
        disabled={!send}
        onClick={() => send?.({ kind: "back" })}
      />
      <IconButton
        small
        icon={RotateCw}
        label={t("Reload", "刷新")}
        disabled={!send}
        onClick={() => send?.({ kind: "reload" })}
      />
      <input
        className="grow"
        aria-label={t("Address", "网址")}
        readOnly={!send}
        value={typed ?? url}
        onChange={(event) => setTyped(event.target.value)}
        onBlur={() => setTyped(null)}
        onKeyDown={(event) => {
          if (event.key !== "Enter") return;
          event.preventDefault();
          if (typed) send?.({ kind: "go", text: withScheme(typed.trim()) });
          setTyped(null);
        }}
      />
    </div>
  );
}

function PageDialog({ words, isPrompt, send }: { words: string; isPrompt: boolean; send: Send }) {
  const [text, setText] = useState("");
  return (
    <div className="live-popup card stack">
      <p>{words}</p>
      {isPrompt && <input aria-label={words} value={text} onChange={(event) => setText(event.target.value)} />}
      <div className="row">
        <Button onClick={() => send({ kind: "dismiss" })}>{t("Cancel", "取消")}</Button>
        <Button kind="primary" onClick={() => send({ kind: "accept", text })}>
          {t("OK", "确定")}
        </Button>
      </div>
    </div>
  );
}
