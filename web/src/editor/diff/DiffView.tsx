import { useMemo, useState } from "react";
import { t } from "@/text";
import { Loaded } from "@/ui";
import type { ChangeKind } from "../canvas/elements";
import { edgeId, type FlowDocument } from "../core/document";
import { stringifyExact } from "../core/json";
import { layOut } from "../core/layout";
import { overlay } from "../core/overlay";
import { Preview } from "../Preview";
import { type Difference, useDifferences } from "../requests";
import { CHANGES } from "../words";
import "./diff.css";

/** Two documents in one drawing, beside a sentence for each difference. */
export function DiffView(props: { before: object; after: object }) {
  const [before, after] = [props.before as FlowDocument, props.after as FlowDocument];
  const differences = useDifferences(before, after);
  const both = useMemo(() => layOut(overlay(before, after)), [before, after]);
  const changes = useMemo(() => marksOf(differences.data ?? []), [differences.data]);
  const [selected, setSelected] = useState<string | null>(null);
  return (
    <div className="ed-diff">
      <div className="ed-diff-drawing">
        <Preview document={both} changes={changes} selected={selected} onSelect={setSelected} />
      </div>
      <div className="ed-diff-list">
        <Loaded query={differences}>
          {(found) =>
            found.length ? (
              <ul aria-label={t("Differences", "差异")}>
                {[...found.entries()].map(([number, difference]) => (
                  <li key={number} data-selected={selected !== null && selected === difference.node}>
                    <button type="button" disabled={!difference.node} onClick={() => setSelected(difference.node)}>
                      <span className="ed-diff-kind" data-kind={difference.kind}>
                        {CHANGES[difference.kind]}
                      </span>
                      <span>{difference.sentence}</span>
                    </button>
                    <Values difference={difference} />
                  </li>
                ))}
              </ul>
            ) : (
              <p className="muted">
                {t("No differences, apart from node positions.", "两者内容相同，最多只有节点位置不同。")}
              </p>
            )
          }
        </Loaded>
      </div>
    </div>
  );
}

function marksOf(differences: Difference[]): Map<string, ChangeKind> {
  const marks = new Map<string, ChangeKind>();
  for (const { part, kind, node, target, key } of differences) {
    if (node) marks.set(part === "edge" ? edgeId({ from: node, to: target ?? "", label: key }) : node, kind);
  }
  return marks;
}

/** The old and the new value, where the sentence could not quote them, with the part that differs marked. */
function Values({ difference: { kind, part, key, before, after, is_quoted } }: { difference: Difference }) {
  if ((kind !== "changed" && part !== "check") || key === "container" || is_quoted) return null;
  const [old = [], now = []] = [before, after].map(
    (value) =>
      (typeof value === "string" ? value : value === null ? "" : stringifyExact(value, 1)).match(/\w+|./gsu) ?? [],
  );
  const shortest = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < shortest && old[head] === now[head]) head++;
  while (head + tail < shortest && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const side = (words: string[], Mark: "del" | "ins") =>
    words.length > 0 && (
      <pre data-side={Mark}>
        {words.slice(0, head).join("")}
        <Mark>{words.slice(head, words.length - tail).join("")}</Mark>
        {words.slice(words.length - tail).join("")}
      </pre>
    );
  return (
    <>
      {side(old, "del")}
      {side(now, "ins")}
    </>
  );
}
