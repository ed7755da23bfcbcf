import { describe, expect, test } from "vitest";
import { addNode, insert, readPart, spotFor } from "./adding";
import { type Catalog, type NodeType, resolve, type Schema, search } from "./catalog";
import { cronOf, timingOf } from "./cron";
import {
  allEdges,
  bodyOf,
  edgeId,
  type FlowDocument,
  type Graph,
  graphOf,
  indexOf,
  reach,
  upTo,
  withoutPositions,
} from "./document";
import { connect, extract, move, moveInto, refusal, remove } from "./edits";
import { begin, record, redo, undo } from "./history";
import { parseExact, stringifyExact, withKey } from "./json";
import { boxOf, INSET, laneOf, layOut, originOf, overlap, placeNew } from "./layout";
import { renameIds } from "./names";
import { overlay } from "./overlay";

const TEMPLATE = { "x-template": true };
const declare = (type: string, properties: Record<string, Schema>, rest: Partial<NodeType> = {}) =>
  ({
    type,
    label: { en: type, zh: type },
    summary: { en: "", zh: "" },
    keywords: "",
    family: "logic",
    props: { properties, required: Object.keys(properties) },
    exactly_one: [],
    output: { kind: "unknown" },
    branches: null,
    ...rest,
  }) as NodeType;
const catalog: Catalog = new Map(
  [
    declare("input", {}, { family: "start" }),
    declare("output", { value: TEMPLATE }, { family: "start" }),
    declare("function", { input: TEMPLATE, code: {} }),
    declare("sort", { table: { "x-widget": "table" } }, { output: { kind: "table", fields: null, columns: null } }),
    declare("condition", { expression: { "x-widget": "expression" } }, { branches: ["yes", "no"] }),
    declare("foreach", { items: TEMPLATE, body: {} }, { container: true }),
  ].map((type) => [type.type, type]),
);

/** Edges are written like "a>b b>c". */
const graph = (ids: string, edges = ""): FlowDocument => ({
  nodes: ids.split(" ").map((id) => ({ id, type: "function" })),
  edges: (edges.match(/\S+/g) ?? []).map((edge) => ({ from: edge.split(">")[0], to: edge.split(">")[1] })),
});
const wiring = (root: Graph) => allEdges(root).map(({ from, to, label }) => `${from}>${to}${label ? `:${label}` : ""}`);
const add = (root: Graph, type: string, ...selected: string[]) =>
  addNode(root, catalog.get(type) as NodeType, type, spotFor(root, selected), catalog).document;
const nested = (): FlowDocument => ({
  nodes: [{ id: "each", type: "foreach", props: { body: graph("a b", "a>b") } }, ...graph("z").nodes],
  edges: [{ from: "each", to: "z" }],
});

describe("JSON", () => {
  test("is written back exactly as it was read", () => {
    const text =
      '{"id":9007199254740993123,"price":10.0,"tiny":1e-07,"years":{"b":"1.0 \\" 2","2025":1,"2024":[2.50]}}';
    expect(stringifyExact(parseExact(text))).toBe(text);
  });

  test("keeps numeric keys in order through an edit", () => {
    const edited = withKey(parseExact('{"9":1,"3":2}') as object, "3", 5);
    expect(stringifyExact(withKey(edited, "1", 0))).toBe('{"9":1,"3":5,"1":0}');
  });
});

describe("layout", () => {
  test("adds positions and nothing else, and leaves a placed document alone", () => {
    const placed = placeNew(nested());
    expect(withoutPositions(placed)).toStrictEqual(nested());
    expect(placeNew(placed)).toBe(placed);
  });

  test("puts a new node under its source without moving the others", () => {
    const placed = placeNew(graph("a b", "a>b"));
    const more = placeNew({ nodes: [...placed.nodes, ...graph("c").nodes], edges: graph("", "a>b a>c").edges });
    expect(more.nodes.slice(0, 2)).toEqual(placed.nodes);
    expect(more.nodes[2].y).toBe(more.nodes[1].y);
    expect(overlap(boxOf(more.nodes[1]), boxOf(more.nodes[2]))).toBe(false);
  });

  test("leads an edge round a node that stands in its way", () => {
    const line = placeNew(graph("a b c", "a>b b>c"));
    expect(Math.abs(laneOf(line.nodes[0], line.nodes[2], line) ?? 0)).toBeGreaterThan(boxOf(line.nodes[1]).width / 2);
  });

  test.each([300, 10_000])(
    "copes with a line of %i nodes",
    (count) => {
      const ids = Array.from({ length: count }, (_, number) => `n${number}`);
      const { nodes } = layOut(
        graph(
          ids.join(" "),
          ids
            .slice(1)
            .map((id, at) => `n${at}>${id}`)
            .join(" "),
        ),
      );
      expect(new Set(nodes.map(({ x, y }) => `${x} ${y}`)).size).toBe(count);
    },
    60_000,
  );
});

describe("adding", () => {
  test("goes into the line after the selected node, before an output, and above all for an input", () => {
    let root = add(add({ nodes: [] }, "sort"), "output");
    root = add(add(add(root, "condition", "sort"), "function"), "input");
    expect(wiring(root).sort()).toEqual(["condition>function:yes", "function>output", "sort>condition", "start>sort"]);
  });

  test("takes a branching node's next free label, and the nearest table", () => {
    const root = add(add(add(add({ nodes: [] }, "sort"), "condition"), "function"), "sort", "condition");
    expect(wiring(root)).toContain("condition>sort_2:no");
    expect(indexOf(root).get("sort_2")?.node.props).toEqual({ table: "{{ sort }}" });
  });

  test("a pasted copy names its own nodes, and the original's upstream", () => {
    const root = placeNew(graph("src a b", "src>a a>b"));
    root.nodes[2].props = { input: "{{ a.total + src }}" };
    const part = readPart(stringifyExact(extract(root, ["a", "b"]))) as Graph;
    const { document, ids } = insert(root, part, { at: { x: 500, y: 0 }, parent: null }, catalog);
    expect(ids).toEqual(["a_2", "b_2"]);
    expect(wiring(document)).toEqual(["src>a", "a>b", "a_2>b_2"]);
    expect(document.nodes.map((node) => node.props?.input).filter(Boolean)).toEqual([
      "{{ a.total + src }}",
      "{{ a_2.total + src }}",
    ]);
  });

  test.each(["hello", "[]", '{"nodes":[1]}', '{"nodes":[{"id":"a","type":"b","props":3}]}'])("ignores %s", (text) =>
    expect(readPart(text)).toBeNull(),
  );
});

describe("editing", () => {
  test("renaming follows references, but not text, fields, quotes or code", () => {
    const root: FlowDocument = {
      nodes: [
        { id: "订单", type: "sort", readers: ["订单"] },
        {
          id: "f",
          type: "function",
          props: { input: ["订单 {{ 订单.订单 ~ '订单' ~ 订单数 }}"], code: "{{ 订单 }}" },
          once: { scope: "s", key: "{{ 订单 }}" },
          verify: { type: "output", props: { value: "{% if 订单 %}" }, expect: "result == 订单" },
        },
        { id: "c", type: "condition", props: { expression: "订单 == 1" } },
      ],
      checks: [{ name: "订单", expect: "订单.count > 0" }],
    };
    const { nodes, checks } = renameIds(root, new Map([["订单", "o"]]), catalog);
    expect(nodes).toEqual([
      { id: "o", type: "sort", readers: ["o"] },
      {
        id: "f",
        type: "function",
        props: { input: ["订单 {{ o.订单 ~ '订单' ~ 订单数 }}"], code: "{{ 订单 }}" },
        once: { scope: "s", key: "{{ o }}" },
        verify: { type: "output", props: { value: "{% if o %}" }, expect: "result == o" },
      },
      { id: "c", type: "condition", props: { expression: "o == 1" } },
    ]);
    expect(checks).toEqual([{ name: "订单", expect: "o.count > 0" }]);
  });

  test("removing a node from a line joins the line", () => {
    expect(wiring(remove(graph("a b c", "a>b b>c"), ["b"], catalog))).toEqual(["a>c"]);
  });

  test("removing a branching node joins nothing", () => {
    const root = graph("a ok pay", "a>ok ok>pay");
    root.nodes[1].type = "condition";
    expect(wiring(remove(root, ["ok"], catalog))).toEqual([]);
  });

  test("an edge may neither close a circle nor cross a container's wall", () => {
    expect([refusal(nested(), "b", "a"), refusal(nested(), "b", "z")]).toEqual(["cycle", "apart"]);
  });

  test("a node dropped on a container joins its body, and leaves it when dragged out", () => {
    const root = placeNew(nested());
    const inside = move(root, new Map([["z", originOf(root, "b")]]), true);
    expect([indexOf(inside).get("z")?.parent, wiring(inside)]).toEqual(["each", ["a>b"]]);
    expect(indexOf(move(inside, new Map([["z", { x: 900, y: 0 }]]), true)).get("z")?.parent).toBeNull();
  });

  test("what runs before a node leaves out the rest", () => {
    const root = { ...graph("a b c d", "a>b b>c a>d"), checks: [{ name: "c", expect: "c" }] };
    expect(upTo(root, "c")).toEqual(graph("a b", "a>b"));
  });

  test("two versions are drawn as one", () => {
    const both = overlay(nested(), graph("a z", "a>z"));
    expect([...indexOf(both).values()].map(({ node, parent }) => `${parent}/${node.id}`).sort()).toEqual([
      "each/b",
      "null/a",
      "null/each",
      "null/z",
    ]);
    expect(wiring(both)).toEqual(["a>z", "each>z"]);
  });

  test("any run of edits keeps the document sound, and undo retraces it", () => {
    let seed = 7;
    const any = <T>(list: T[]) => {
      seed = (seed * 48_271) % 2_147_483_647;
      return list[seed % list.length];
    };
    for (let round = 0; round < 20; round++) {
      let history = begin<Graph>(placeNew(nested()));
      const texts = [stringifyExact(history.present)];
      for (let step = 0; step < 30; step++) {
        const root = history.present;
        const id = () => any([...indexOf(root).keys()]) ?? "";
        const edit = any([
          () => add(root, any([...catalog.keys()]), id()),
          () => add(root, "function", any(allEdges(root).map(edgeId))),
          () => connect(root, id(), id(), catalog),
          () => remove(root, [id()], catalog),
          () => insert(root, extract(root, [id(), id()]), spotFor(root, [id()]), catalog).document,
          () => move(root, new Map([[id(), { x: any([-300, 30, 90]), y: any([-50, 100, 250]) }]]), true),
          () => moveInto(root, id(), null),
          () => layOut(root),
        ]);
        history = record(history, edit());
        if (history.present !== root) texts.push(stringifyExact(history.present));
        expectSound(history.present);
      }
      for (const text of texts.toReversed()) {
        expect(stringifyExact(history.present)).toBe(text);
        history = undo(history);
      }
      expect(stringifyExact(redo(history).present)).toBe(texts[1]);
    }
  }, 60_000);

  test("typing on in one field is one step of undo", () => {
    const typed = record(record(record(begin(""), "a", "name", 0), "ab", "name", 300), "abc", "name", 9000);
    expect(typed.past).toEqual(["", "ab"]);
  });
});

function expectSound(root: Graph) {
  const count = (each: Graph): number =>
    each.nodes.reduce((sum, node) => sum + 1 + count(bodyOf(node) ?? { nodes: [] }), 0);
  expect(indexOf(root).size).toBe(count(root));
  expect(allEdges(root).filter(({ from, to }) => !indexOf(root).has(from) || refusal(root, from, to))).toEqual([]);
  const strays = [...indexOf(root).values()].filter(
    ({ node, parent }) =>
      reach(graphOf(root, parent), node.id, "down").has(node.id) ||
      !Number.isFinite(Number(node.x) + Number(node.y)) ||
      (parent && (Number(node.x) < INSET.x || Number(node.y) < INSET.y)),
  );
  expect(strays).toEqual([]);
}

describe("declarations", () => {
  test("a schema is followed through references and 'or null'", () => {
    const root = { $defs: { Mode: { enum: ["a"], description: "For programmers" } } };
    const schema = resolve({ anyOf: [{ $ref: "#/$defs/Mode" }, { const: "b" }, { type: "null" }], title: "M" }, root);
    expect(schema).toEqual({ enum: ["a", "b"], title: "M" });
  });

  test("search finds by keyword, and puts a match of the name first", () => {
    const types = [declare("a", {}, { keywords: "sort 排序" }), declare("sort", {}), declare("b", {})];
    expect(["SORT", "排"].map((query) => search(types, query).map(({ type }) => type))).toEqual([["sort", "a"], ["a"]]);
  });

  test.each(["*/15 * * * *", "5 * * * *", "0 9 * * *", "30 18 * * 0,1,5", "0 8 L * *"])(
    "the builder shows %s",
    (cron) => {
      const timing = timingOf(cron);
      expect(timing && cronOf(timing)).toBe(cron);
    },
  );

  test.each(["*/7 * * * *", "0 9 1 * 1", "0 9 * 3 *", "0 0 9 * * *"])("the builder leaves %s as written", (cron) =>
    expect(timingOf(cron)).toBeNull(),
  );
});
