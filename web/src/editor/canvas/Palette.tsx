import { ChevronRight } from "lucide-react";
import { type RefObject, useState } from "react";
import { pick, t } from "@/text";
import type { Spot } from "../core/adding";
import { type Catalog, search as matching, type NodeType } from "../core/catalog";
import { type Graph, indexOf } from "../core/document";
import { FAMILIES, familyOf, titleOf } from "../words";
import { FamilyTile } from "./Glyphs";

export const DRAGGED_TYPE = "application/x-sayso-node-type";

interface Props {
  catalog: Catalog;
  document: Graph;
  spot: Spot;
  search: RefObject<HTMLInputElement | null>;
  onAdd: (type: NodeType) => void;
}

function placeOf(spot: Spot, document: Graph, catalog: Catalog): string {
  const id = "after" in spot ? spot.after : "on" in spot ? spot.on.from : "endOf" in spot ? spot.endOf : null;
  const node = indexOf(document).get(id ?? "")?.node;
  if (!node) return t("Click to add, or drag onto the canvas.", "点击添加，或拖到画布上。");
  const title = titleOf(node, catalog);
  if ("endOf" in spot) return t(`Click to add inside “${title}”.`, `点击添加到“${title}”里面。`);
  if (node.type === "output") return t(`Click to add before “${title}”.`, `点击添加到“${title}”之前。`);
  return t(`Click to add after “${title}”.`, `点击添加到“${title}”之后。`);
}

export function Palette({ catalog, document, spot, search, onAdd }: Props) {
  const [query, setQuery] = useState("");
  const all = [...catalog.values()].filter(({ offered }) => offered !== false);
  const families = [...new Set([...Object.keys(FAMILIES), ...all.map(({ family }) => family)])];
  const found = matching(
    families.flatMap((family) => all.filter((type) => type.family === family)),
    query,
  );
  const add = (type: NodeType) => {
    setQuery("");
    onAdd(type);
  };
  const entry = (type: NodeType) => (
    <button
      key={type.type}
      type="button"
      className="ed-palette-entry"
      title={[type.summary, type.caveat].flatMap((words) => (words ? pick(words) : [])).join("\n")}
      aria-label={pick(type.label)}
      draggable
      onDragStart={(event) => event.dataTransfer.setData(DRAGGED_TYPE, type.type)}
      onClick={() => add(type)}
    >
      {query.trim() && <FamilyTile family={type.family} />}
      <span>
        {pick(type.label)}
        {query.trim() && <small>{pick(type.summary)}</small>}
        {type.caveat && <small className="ed-caveat">{pick(type.caveat)}</small>}
      </span>
    </button>
  );
  return (
    <section className="ed-palette" aria-label={t("Nodes to add", "可添加的节点")}>
      <input
        ref={search}
        type="search"
        aria-label={t("Search nodes", "搜索节点")}
        placeholder={t("Search nodes", "搜索节点")}
        value={query}
        onChange={(event) => setQuery(event.target.value)}
        onKeyDown={({ key, nativeEvent }) => {
          if (key === "Enter" && !nativeEvent.isComposing && query.trim() && found[0]) add(found[0]);
        }}
      />
      <p className="ed-help" data-inside={"endOf" in spot && spot.endOf !== null} aria-live="polite">
        {placeOf(spot, document, catalog)}
      </p>
      <div className="ed-palette-list">
        {query.trim()
          ? found.map(entry)
          : families.map((family, number) => {
              const members = found.filter((type) => type.family === family);
              return (
                members.length > 0 && (
                  <details key={family} open={number === 0}>
                    <summary>
                      <FamilyTile family={family} />
                      <span className="grow">{familyOf(family).label}</span>
                      <ChevronRight size={14} aria-hidden />
                    </summary>
                    {members.map(entry)}
                  </details>
                )
              );
            })}
        {!found.length && (
          <p className="ed-help">{t("No node matches. Try another word.", "没有匹配的节点，换个词试试。")}</p>
        )}
      </div>
    </section>
  );
}
