import { expect, test, vi } from "vitest";
import cases from "../../../../tests/flow/numbers.json";
import { numberFormats } from "./cells";

vi.mock("@/text", () => ({ locale: "en", t: (en: string) => en }));

test.each(cases)("$numbers are shown as $shown", ({ numbers, shown }) => {
  const rows = numbers.map((n) => ({ n }));
  expect(numbers.map((n) => numberFormats(["n"], rows).get("n")?.(n))).toEqual(shown);
});
