import { Braces } from "lucide-react";
import { type CSSProperties, type KeyboardEvent, useId, useRef, useState } from "react";
import { t } from "@/text";
import type { Schema } from "../core/catalog";
import { useConfigured } from "../requests";
import { useSurroundings } from "./context";
import { type OfferGroup, offersOf } from "./offers";

const MOST_LISTED = 200;
const HEIGHT = 380;

interface Props {
  label: string;
  schema: Schema;
  /** Gets a placeholder, or for an expression the bare name. */
  onPick: (text: string) => void;
  /** Offered before everything else. */
  extra?: OfferGroup[];
}

/** A button that lists the values which earlier steps give. */
export function Picker(props: Props) {
  const id = useId();
  const list = useRef<HTMLDivElement>(null);
  const [place, setPlace] = useState<CSSProperties>();
  const [isOpen, setOpen] = useState(false);
  const name = t(`Insert a value into ${props.label}`, `在“${props.label}”中插入数据`);
  return (
    <>
      <button
        type="button"
        className="ed-pick"
        popoverTarget={id}
        aria-label={name}
        title={t("Insert a value from an earlier step", "插入前面步骤的数据")}
        onClick={(event) => {
          const { top, bottom, right } = event.currentTarget.getBoundingClientRect();
          const fitsBelow = bottom + HEIGHT < innerHeight || top < HEIGHT;
          setPlace({
            right: innerWidth - right,
            ...(fitsBelow ? { top: bottom + 6 } : { bottom: innerHeight - top + 6 }),
          });
        }}
      >
        <Braces size={14} aria-hidden />
      </button>
      <div
        id={id}
        ref={list}
        popover="auto"
        className="ed-picker"
        style={{ maxHeight: HEIGHT, ...place }}
        onToggle={(event) => setOpen(event.newState === "open")}
      >
        {isOpen && (
          <Offers
            {...props}
            onPick={(text) => {
              list.current?.hidePopover();
              props.onPick(text);
            }}
          />
        )}
      </div>
    </>
  );
}

function Offers({ schema, onPick, extra = [] }: Props) {
  const surroundings = useSurroundings();
  const secrets = useConfigured(schema["x-secrets"] ? "secret" : undefined) ?? [];
  const [query, setQuery] = useState("");
  const widget = schema["x-widget"];
  const wanted =
    widget === "table" ? ["table", "list", "unknown"] : widget === "file" ? ["file", "list", "unknown"] : null;
  const words = query.toLowerCase().split(/\s+/);
  let room = MOST_LISTED;
  const all = offersOf(surroundings, schema["x-secrets"] ? secrets.map(({ name }) => name) : []);
  const groups = [...extra, ...all].map(({ title, offers }) => ({
    title,
    offers: offers.filter(
      ({ label, expression, kind }) =>
        (query || !wanted || wanted.includes(kind ?? "")) &&
        words.every((word) => `${title} ${label} ${expression}`.toLowerCase().includes(word)) &&
        room-- > 0,
    ),
  }));
  const step = (event: KeyboardEvent<HTMLElement>) => {
    const stops = [
      ...(event.currentTarget.closest(".ed-picker")?.querySelectorAll<HTMLElement>("input, button") ?? []),
    ];
    const at = stops.indexOf(event.currentTarget);
    if (event.nativeEvent.isComposing) return;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") stops[at + (event.key === "ArrowUp" ? -1 : 1)]?.focus();
    else if (event.key === "Enter" && at === 0) stops[1]?.click();
    else return;
    event.preventDefault();
  };
  return (
    <>
      <input
        // biome-ignore lint/a11y/noAutofocus: the person has just opened this list to search it
        autoFocus
        type="search"
        aria-label={t("Search values", "搜索数据")}
        placeholder={t("Search values", "搜索数据")}
        value={query}
        onChange={(event) => setQuery(event.target.value)}
        onKeyDown={step}
      />
      {[...groups.entries()].map(
        ([number, { title, offers }]) =>
          offers.length > 0 && (
            <section key={number}>
              <h4>{title}</h4>
              {offers.map(({ label, expression, isBare }) => (
                <button
                  key={expression}
                  type="button"
                  onKeyDown={step}
                  onClick={() => onPick(isBare || widget === "expression" ? expression : `{{ ${expression} }}`)}
                >
                  <span>{label}</span> <code>{expression}</code>
                </button>
              ))}
            </section>
          ),
      )}
      <p>
        {room < 0
          ? t("There are more. Search to find them.", "还有更多，请搜索。")
          : t("Only nodes that are connected before this one are listed.", "这里只列出连在本节点之前的节点。")}
      </p>
    </>
  );
}
