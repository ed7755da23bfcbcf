import { t } from "@/text";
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

export const numericColumns = (columns: string[], rows: Row[]) =>
  columns.filter((column) => {
    const values = rows.map((row) => row[column]).filter((value) => value !== null && value !== undefined);
    return values.length > 0 && values.every((value) => typeof value === "number");
  });
