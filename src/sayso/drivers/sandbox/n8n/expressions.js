// An item is {json, binary, from}. `from` says, by node, which of that node's items it descends from.

let runIndex = 0;

function nodeCalled(name, item, index, run) {
  if (!Object.hasOwn(step.nodes, name)) fail(`The node "${name}" is not among "nodes".`);
  const { runs = [], context = {} } = step.nodes[name] ?? {};
  const ran = () => (runs.length ? runs : fail(`The node "${name}" has not run.`));
  const traced = (each) => {
    const [at, output, number] = (ran() && each?.from[name]) ?? fail(`No one item of "${name}" leads to this item.`);
    return runs[at][output][number];
  };
  // Without an output, it is the one that leads here.
  const [last, usual] = item?.from[name] ?? [runs.length - 1, 0];
  const all = (output = usual, at = last) => ran().at(at)[output];
  const beside = () => all()[index] ?? fail(`"${name}" has no item ${index}.`);
  return {
    all,
    context,
    isExecuted: runs.length > 0,
    first: (...where) => all(...where)[0],
    last: (...where) => all(...where).at(-1),
    itemMatching: (number) => traced(run[number]),
    get item() { return traced(item); },
    get json() { return beside().json; },
    get binary() { return beside().binary; },
  };
}

function variable(name) {
  // In a header, the request puts the secret in place of this mark.
  if (step.parameters.secrets?.includes(name)) return `${step.context.id}:${name}:`;
  return (step.context.env?.[name] ?? fail(`Fill in ${name} in the step "environment". Empty text stands for not set.`)) || undefined;
}

const environment = new Proxy({}, { get: (_, name) => variable(name) });

function fromModel(name, _description, _type, otherwise) {
  return Object.hasOwn(step.arguments, name) ? step.arguments[name] : otherwise;
}

const clock = { DateTime, $now: DateTime.now(), $today: DateTime.now().startOf("day") };

function namesFor(run, index) {
  const item = run[index];
  const $ = (name) => nodeCalled(name, item, index, run);
  return {
    $,
    $json: item?.json,
    $binary: item?.binary ?? {},
    $itemIndex: index,
    $runIndex: runIndex,
    $items: (name, output = 0, at) => (name ? $(name).all(output, at) : run),
    $env: environment,
    $vars: environment,
    $workflow: { name: step.context?.workflow },
    $execution: { id: step.context?.id },
    $max: Math.max,
    $min: Math.min,
    $fromAI: fromModel,
    $fromAi: fromModel,
    $fromai: fromModel,
    ...clock,
    $node: new Proxy({}, { get: (_, name) => $(name) }),
    $input: { item, all: () => run, first: () => run[0], last: () => run.at(-1) },
    $if: (holds, yes, no = false) => (holds ? yes : no),
    $ifEmpty: (value, otherwise) =>
      isAbsent(value) || (typeof value !== "number" && typeof value !== "boolean" && !Object.keys(value).length) ? otherwise : value,
  };
}

const compiled = new Map();

function call(source, names) {
  if (!compiled.has(source)) compiled.set(source, new Function(...Object.keys(names), `{${source}\n}`));
  return compiled.get(source)(...Object.values(names));
}

function evaluate(code, names) {
  try {
    return code.trim() ? call(`return (${code.trim().replace(/;$/, "").replace(/\.(keys|values)\(\)/g, ".$$$1()")}\n)`, names) : undefined;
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

// A tool's parameters are resolved when the model calls it.
const parametersFor = (run, index) => resolve({ ...step.parameters, tools: undefined }, namesFor(run, index));
const derived = (item, json, binary) => ({ json, binary, from: item.from });

/** An item that was made of several descends only from what they share. */
function madeOf(items, json, binary) {
  const places = new Map();
  for (const [name, place] of items.flatMap((each) => Object.entries(each.from))) {
    places.set(name, !places.has(name) || String(places.get(name)) === String(place) ? place : null);
  }
  return { json, binary, from: Object.fromEntries([...places].filter(([, place]) => place)) };
}
