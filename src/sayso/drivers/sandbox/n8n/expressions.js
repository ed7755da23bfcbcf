// An item is {json, from}. `from` says, by node, which of that node's items it descends from.

const step = ctx.input;

function addMethods(type, methods) {
  for (const [name, value] of Object.entries(methods)) {
    Object.defineProperty(type.prototype, name, { value, configurable: true, writable: true });
  }
}

// Expressions have these, and a Code node does not.
if (step.does !== "code") {
  addMethods(Object, {
    toJsonString() { return JSON.stringify(this); },
    isEmpty() { return Object.keys(this).length === 0; },
    isNotEmpty() { return Object.keys(this).length > 0; },
  });
  addMethods(Array, {
    first() { return this[0]; },
    last() { return this.at(-1); },
    sum() { return this.reduce((total, each) => total + asType(each, "number"), 0); },
  });
  addMethods(String, {
    parseJson() { return JSON.parse(this); },
    toNumber() { return asType(String(this), "number"); },
    urlEncode() { return encodeURIComponent(this); },
  });
}

function nodeCalled(name, item, index, run) {
  const { runs } = step.nodes[name] ?? fail(`The node "${name}" is not among "nodes".`);
  if (!runs.length) fail(`The node "${name}" has not run.`);
  const traced = (each) => {
    const [at, output, number] = each?.from[name] ?? fail(`No one item of "${name}" leads to this item.`);
    return runs[at][output][number];
  };
  // Without an output, it is the one that leads here.
  const [at, usual] = item?.from[name] ?? [runs.length - 1, 0];
  const all = (output = usual) => runs[at][output];
  return {
    all,
    first: (output) => all(output)[0],
    last: (output) => all(output).at(-1),
    itemMatching: (number) => traced(run[number]),
    get item() { return traced(item); },
    get json() { return (all()[index] ?? fail(`"${name}" has no item ${index}.`)).json; },
  };
}

function namesFor(run, index) {
  const item = run[index];
  const $ = (name) => nodeCalled(name, item, index, run);
  return {
    $,
    $json: item?.json,
    $itemIndex: index,
    $node: new Proxy({}, { get: (_, name) => $(name) }),
    $input: { item, all: () => run, first: () => run[0], last: () => run.at(-1) },
    $if: (holds, yes, no = false) => (holds ? yes : no),
    $ifEmpty: (value, otherwise) =>
      isAbsent(value) || (typeof value !== "number" && typeof value !== "boolean" && !Object.keys(value).length) ? otherwise : value,
  };
}

const compiled = new Map();

function call(source, names) {
  if (!compiled.has(source)) compiled.set(source, new Function(...Object.keys(names), source));
  return compiled.get(source)(...Object.values(names));
}

function evaluate(code, names) {
  try {
    return code.trim() ? call(`return (${code.trim().replace(/;$/, "")}\n)`, names) : undefined;
  } catch (error) {
    // In n8n a field of something that is missing is missing too.
    if (error instanceof TypeError && !error.isFinal && /of (undefined|null)/.test(error.message)) return undefined;
    throw error;
  }
}

function resolve(value, names) {
  if (Array.isArray(value)) return value.map((inner) => resolve(inner, names));
  if (isObject(value)) return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, resolve(inner, names)]));
  if (typeof value !== "string" || !value.startsWith("=")) return value;
  const pieces = value.slice(1).split(/\{\{([\s\S]*?)\}\}/);
  if (pieces.length === 3 && !pieces[0] && !pieces[2]) return evaluate(pieces[1], names);
  return pieces.map((piece, at) => (at % 2 ? (names.asText ?? String)(evaluate(piece, names) ?? "") : piece)).join("");
}

const parametersFor = (run, index) => resolve(step.parameters, namesFor(run, index));
const derived = (item, json) => ({ json, from: item.from });

/** An item that was made of several descends only from what they share. */
function madeOf(items, json) {
  const shared = ([name, place]) => items.every((each) => String(each.from[name] ?? place) === String(place));
  return { json, from: Object.fromEntries(items.flatMap((each) => Object.entries(each.from)).filter(shared)) };
}
