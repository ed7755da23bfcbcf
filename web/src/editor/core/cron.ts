/** The schedules that the builder can show, to and from cron text. Any other stays as it was written. */

export type Rhythm = "minutes" | "hourly" | "daily" | "weekly" | "monthly";

export interface Timing {
  rhythm: Rhythm;
  every: number;
  minute: number;
  hour: number;
  /** 0 is Sunday. */
  weekdays: number[];
  /** "L" is the last day. */
  day: string;
}

/** Those that divide an hour evenly, since cron counts from the full hour. */
export const INTERVALS = [1, 2, 5, 10, 15, 20, 30];
export const USUAL: Timing = { rhythm: "daily", every: 15, minute: 0, hour: 9, weekdays: [1, 2, 3, 4, 5], day: "1" };

export function cronOf({ rhythm, every, minute, hour, weekdays, day }: Timing): string {
  return {
    minutes: `*/${every} * * * *`,
    hourly: `${minute} * * * *`,
    daily: `${minute} ${hour} * * *`,
    weekly: `${minute} ${hour} * * ${weekdays.toSorted().join(",")}`,
    monthly: `${minute} ${hour} ${day} * *`,
  }[rhythm];
}

export function timingOf(cron: string): Timing | null {
  const text = cron.trim().split(/\s+/).join(" ");
  const every = Number(/^\*\/(\d+) \* \* \* \*$/.exec(text)?.[1]);
  if (INTERVALS.includes(every)) return { ...USUAL, rhythm: "minutes", every };
  const parts =
    /^([0-5]?\d) (\*|[01]?\d|2[0-3]) (\*|L|[1-9]|[12]\d|3[01]) \* (\*|[0-7](?:-[0-7])?(?:,[0-7](?:-[0-7])?)*)$/.exec(
      text,
    );
  if (!parts) return null;
  const [, minute, hour, day = "*", days = "*"] = parts;
  const timing = { ...USUAL, minute: Number(minute) };
  if (hour === "*") return day === "*" && days === "*" ? { ...timing, rhythm: "hourly" } : null;
  timing.hour = Number(hour);
  if (days === "*") return day === "*" ? timing : { ...timing, rhythm: "monthly", day };
  const weekdays = days.split(",").flatMap((span) => {
    const [first = 0, last = first] = span.split("-").map(Number);
    return Array.from({ length: last - first + 1 }, (_, count) => (first + count) % 7);
  });
  return day === "*" && weekdays.length ? { ...timing, rhythm: "weekly", weekdays: [...new Set(weekdays)] } : null;
}
