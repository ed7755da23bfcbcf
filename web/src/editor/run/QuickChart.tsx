import { useState } from "react";
import { t } from "@/text";
import { cellText, type Row } from "./cells";

interface Props {
  columns: string[];
  /** The columns that hold numbers, and how to write each. */
  formats: Map<string, (value: unknown) => string>;
  rows: Row[];
}

/** A bar for each row in view. Bars lie sideways, so that long labels stay readable. */
export function QuickChart({ columns, formats, rows }: Props) {
  const numeric = [...formats.keys()];
  const [label, setLabel] = useState(columns.find((column) => !numeric.includes(column)) ?? columns[0] ?? "");
  const [chosen, setChosen] = useState("");
  const measure = numeric.includes(chosen) ? chosen : (numeric.at(-1) ?? "");
  const values = rows.map((row) => Number(row[measure] ?? 0));
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const share = (value: number) => `${(100 * value) / (high - low || 1)}%`;
  const choosers = [
    { name: t("Show", "数值"), value: measure, options: numeric, choose: setChosen },
    { name: t("For each", "类别"), value: label, options: columns, choose: setLabel },
  ];
  return (
    <figure className="ed-chart">
      <figcaption>
        {choosers.map(({ name, value, options, choose }) => (
          <label key={name}>
            {name}
            <select value={value} onChange={(event) => choose(event.target.value)}>
              {options.map((option) => (
                <option key={option} value={option}>
                  {option}
                </option>
              ))}
            </select>
          </label>
        ))}
      </figcaption>
      <ul>
        {[...values.entries()].map(([number, value]) => (
          <li key={number}>
            <span>{cellText(rows[number]?.[label])}</span>
            <span aria-hidden>
              <i
                data-negative={value < 0}
                style={{ marginLeft: share(Math.min(value, 0) - low), width: share(Math.abs(value)) }}
              />
            </span>
            <span>{formats.get(measure)?.(rows[number][measure])}</span>
          </li>
        ))}
      </ul>
    </figure>
  );
}
