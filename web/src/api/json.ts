/** JSON that keeps every digit of a long integer, such as an order number, by reading it as a bigint. */

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const LONG_INTEGER = /^-?\d{16,}$/;
// A noncharacter, which no real text starts with.
const MARK = "\uFDD0";

export function parseJson(text: string): unknown {
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    LONG_INTEGER.test(token) && !Number.isSafeInteger(Number(token)) ? `{"${MARK}":"${token}"}` : token,
  );
  return JSON.parse(marked, (_, value) => (LONG_INTEGER.test(value?.[MARK]) ? BigInt(value[MARK]) : value));
}

export function stringifyJson(value: unknown, indent?: number): string {
  const marked = JSON.stringify(value, (_, inner) => (typeof inner === "bigint" ? `${MARK}${inner}` : inner), indent);
  return marked?.replace(/"\uFDD0(-?\d+)"/g, "$1");
}
