import { locale, t } from "./text";

/** ISO text, or seconds since 1970. */
export type Moment = string | number;

export const dateOf = (moment: Moment) => new Date(typeof moment === "number" ? moment * 1000 : moment);

export const when = (moment: Moment, timeZone?: string) =>
  dateOf(moment).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short", timeZone });

export const secondsBetween = (start: Moment, end: Moment) => (+dateOf(end) - +dateOf(start)) / 1000;

const UNITS = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

export function ago(moment: Moment) {
  const seconds = secondsBetween(Date.now() / 1000, moment);
  if (Math.abs(seconds) > 14 * 86_400) return dateOf(moment).toLocaleDateString(locale, { dateStyle: "medium" });
  const unit = UNITS.find(([, size]) => Math.abs(seconds) >= size);
  if (!unit) return seconds > 5 ? t("within a minute", "一分钟内") : t("just now", "刚刚");
  return new Intl.RelativeTimeFormat(locale).format(Math.round(seconds / unit[1]), unit[0]);
}

const inUnit = (value: number, unit: string, maximumFractionDigits = 1) =>
  value.toLocaleString(locale, { style: "unit", unit, maximumFractionDigits });

export function duration(seconds: number) {
  if (seconds < 1) return inUnit(seconds * 1000, "millisecond", 0);
  const [unit, size] = UNITS.find(([, size]) => seconds >= size) ?? ["second", 1];
  return inUnit(seconds / size, unit);
}

export function bytes(size: number) {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(size, 1)) / 3));
  return `${(size / 1000 ** power).toLocaleString(locale, { maximumFractionDigits: 1 })} ${["B", "KB", "MB", "GB"][power]}`;
}

export const count = (number: number) => number.toLocaleString(locale);
