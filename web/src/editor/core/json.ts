/** JSON without JavaScript's three losses: the digits of long integers, the order of numeric keys, and "10.0". */

const TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|-?\d[\d.eE+-]*/g;
const NUMERIC_KEY = /^"\d+"$/;
// A noncharacter, which marks what must get through JSON.parse untouched.
const MARK = "\uFDD0";

/** A number that JavaScript would write differently, such as 10.0 or a 19-digit id. */
export class Written {
  constructor(readonly text: string) {}
  toString() {
    return this.text;
  }
  valueOf() {
    return Number(this.text);
  }
}

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Written);

export const isNumber = (value: unknown) =>
  typeof value === "number" || typeof value === "bigint" || value instanceof Written;

export const numberOf = (text: string) => (String(Number(text)) === text ? Number(text) : new Written(text));

/** An object whose keys stay in this order, even those that look like numbers. */
export function objectOf<T>(entries: [string, T][]): Record<string, T> {
  const object = Object.fromEntries(entries);
  const keys = [...new Set(entries.map(([key]) => key))];
  return Object.keys(object).every((key, index) => key === keys[index])
    ? object
    : new Proxy(object, { ownKeys: () => keys });
}

/** A copy with one key set in place, or removed if the value is undefined. */
export function withKey<T extends object>(object: T, key: string, value: unknown): T {
  const entries: [string, unknown][] = [...Object.entries(object), [key, value]];
  return objectOf(value === undefined ? entries.filter(([name]) => name !== key) : entries) as T;
}

export function parseExact(text: string): unknown {
  // The first pass reports faults by their true position.
  const plain = JSON.parse(text);
  const marked = text.replace(TOKEN, (token, string?: string, colon?: string) => {
    if (string) return colon && NUMERIC_KEY.test(string) ? `"${MARK}${token.slice(1)}` : token;
    return typeof numberOf(token) === "number" ? token : `{"${MARK}":"${token}"}`;
  });
  if (marked === text) return plain;
  return JSON.parse(marked, (_, value) => {
    if (!isObject(value)) return value;
    if (MARK in value) return new Written(String(value[MARK]));
    return objectOf(Object.entries(value).map(([key, inner]) => [key.replace(MARK, ""), inner]));
  });
}

export function stringifyExact(value: unknown, indent?: number): string {
  const mark = (_: string, inner: unknown) =>
    inner instanceof Written || typeof inner === "bigint" ? `${MARK}${inner}` : inner;
  return (JSON.stringify(value, mark, indent) ?? "").replace(/"\uFDD0(-?\d[\d.eE+-]*)"/g, "$1");
}
