import { expect, test } from "vitest";
import { parseJson, stringifyJson } from "./json";

test("a long integer keeps every digit, both ways", () => {
  const text = '{"id":-12345678901234567890,"note":"\\"12345678901234567890","share":0.12345678901234568,"n":[1]}';
  const value = parseJson(text);
  expect(value).toEqual({
    id: -12345678901234567890n,
    note: '"12345678901234567890',
    share: 0.12345678901234568,
    n: [1],
  });
  expect(stringifyJson(value)).toBe(text);
});
