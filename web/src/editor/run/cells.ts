import { locale, t } from "@/text";
import { stringifyExact } from "../core/json";

export type Row = Record<string, unknown>;

// Numbers follow the rule of sayso/flow/numbers.py. Both are tested on tests/flow/numbers.json.
const MOST_PADDED = 6;
const MOST_DECIMALS = 20;

/** A double holds 15 digits; what follows is noise such as 0.30000000000000004. */
const plain = (number: number) => number.toLocaleString("en", { maximumSignificantDigits: 15, useGrouping: false });
const decimalsOf = (number: number) => plain(number).split(".")[1]?.length ?? 0;
const isEndless = (number: number) => decimalsOf(number) > 4 && plain(number).replace(/^[-0.]+|\./g, "").length >= 13;

function formatFor(numbers: number[]): (number: number) => string {
  if (numbers.every(Number.isInteger)) return String;
  const most = Math.max(...numbers.map(decimalsOf));
  const rounded = numbers.some(isEndless) && (numbers.every((number) => Math.abs(number) < 1) ? 4 : 2);
  if (!rounded && most > MOST_DECIMALS) return plain;
  const format = new Intl.NumberFormat(locale, {
    minimumFractionDigits: rounded || (most > MOST_PADDED ? 2 : Math.max(most, 2)),
    maximumFractionDigits: rounded || MOST_DECIMALS,
  });
  return (number) =>
    rounded && number && Math.abs(number) < 10 ** (1 - rounded)
      ? number.toLocaleString(locale, { maximumSignificantDigits: 3 })
      : format.format(Number(plain(number)));
}

/** With every digit. */
export function cellText(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (typeof value === "boolean") return value ? t("Yes", "是") : t("No", "否");
  if (typeof value === "number" && !Number.isInteger(value)) return plain(value);
  return typeof value === "object" ? stringifyExact(value) : String(value);
}

export const shownText = (value: unknown) => (typeof value === "number" ? formatFor([value])(value) : cellText(value));

/** How to write each column that holds only numbers. Amounts line up on the decimal point. */
export function numberFormats(columns: string[], rows: Row[]): Map<string, (value: unknown) => string> {
  const formats = new Map<string, (value: unknown) => string>();
  for (const column of columns) {
    const values = rows.map((row) => row[column]).filter((value) => value !== null && value !== undefined);
    if (!values.length || !values.every((value) => typeof value === "number")) continue;
    const format = formatFor(values);
    formats.set(column, (value) => (typeof value === "number" ? format(value) : ""));
  }
  return formats;
}
