import { locale, t } from "@/text";
import { stringifyExact } from "../core/json";

export type Row = Record<string, unknown>;

/** Whole numbers may be ids or years, so they keep every digit and get no separators. */
export function cellText(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (typeof value === "boolean") return value ? t("Yes", "是") : t("No", "否");
  // A double holds 15 digits; what follows is noise such as 0.30000000000000004.
  if (typeof value === "number" && !Number.isInteger(value)) return String(Number(value.toPrecision(15)));
  return typeof value === "object" ? stringifyExact(value) : String(value);
}

const MOST_DECIMALS = 6;

/** How to write each column that holds only numbers. Amounts line up on the decimal point. */
export function numberFormats(columns: string[], rows: Row[]): Map<string, (value: unknown) => string> {
  const formats = new Map<string, (value: unknown) => string>();
  for (const column of columns) {
    const values = rows.map((row) => row[column]).filter((value) => value !== null && value !== undefined);
    if (!values.length || values.some((value) => typeof value !== "number")) continue;
    const decimals = Math.max(...values.map((value) => cellText(value).replace(/^-?\d+\.?/, "").length));
    const isAmount =
      decimals > 0 && decimals <= MOST_DECIMALS && !values.some((value) => cellText(value).includes("e"));
    const format = new Intl.NumberFormat(locale, { minimumFractionDigits: isAmount ? Math.max(2, decimals) : 0 });
    formats.set(column, (value) => (isAmount && typeof value === "number" ? format.format(value) : cellText(value)));
  }
  return formats;
}
