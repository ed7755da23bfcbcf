import { parseJson } from "@/api/json";

/** What was typed, as the kind of value that its column holds. */
export function asCell(typed: string, like: unknown): unknown {
  if (!typed.trim()) return null;
  if (like === undefined || like === null || typeof like === "string") return typed;
  try {
    return parseJson(typed);
  } catch {
    return typed;
  }
}
