// As in n8n, a node runs once for each list of items that reaches it, and not at all for an empty one.

const { once, always, onError } = step.parameters.flags ?? {};
const arriving = (input) =>
  step.inputs
    .filter((each) => (each.input ?? 0) === input)
    .flatMap(({ node, output = 0 }) => (node?.runs ?? []).map((outputs) => outputs[output] ?? []))
    .filter((run) => run.length);
const incoming = arriving(0).map((run) => (once ? run.slice(0, 1) : run));

function finished(runs, more) {
  const marked = runs.map((outputs, at) =>
    outputs.map((items, output) =>
      items.map(({ json, from }, number) => ({ json, from: step.called ? { ...from, [step.called]: [at, output, number] } : from })),
    ),
  );
  return { items: marked.flatMap(([items = []]) => items.map(({ json }) => json)), runs: marked, calls: [], result: null, ...more };
}

const orBlank = (run, [first, ...rest]) => [always && !first.length ? [madeOf(run, {})] : first, ...rest];

function afterCalls({ read }) {
  const replies = [...step.given];
  return incoming.map((run) => {
    if (!read) return [run];
    const outputs = [[], []];
    for (const [index, item] of run.entries()) {
      const reply = replies.shift();
      if (!reply.error) outputs[0].push(...read(reply.reply, parametersFor(run, index)).map((json) => derived(item, json)));
      else if (onError === "continueErrorOutput") outputs[1].push(derived(item, { ...item.json, error: reply.error }));
      else outputs[0].push(derived(item, { error: reply.error }));
    }
    return orBlank(run, outputs);
  });
}

const [does, kind] = step.does.split(":");
if (does === "start") {
  const fields = (json) => Object.fromEntries(Object.entries(json).map(([key, value]) => [key, step.parameters.json?.includes(key) ? parsed(value) : value]));
  const items = [parsed(step.given) ?? []].flat().map((json) => ({ json: fields(json), from: {} }));
  return finished(items.length ? [[items]] : []);
}
if (does === "prepare") {
  const { ask, read } = CALLS[kind];
  const calls = incoming.flatMap((run) => (read ? run : run.slice(0, 1)).map((_, index) => ask(parametersFor(run, index), run)));
  return finished([], { calls });
}
if (does === "read") return finished(afterCalls(CALLS[kind]));
if (does === "merge") {
  const inputs = Array.from({ length: step.parameters.numberInputs ?? 2 }, (_, input) => arriving(input));
  if (inputs.some((runs) => runs.length > 1)) fail("An input of Merge got items more than once. Merge those first.");
  const lists = inputs.map(([run = []]) => run);
  return finished(lists.flat().length ? [orBlank(lists.flat(), [merge(lists)])] : []);
}
if (does === "batches") {
  if (incoming.length > 1) fail("The loop got items more than once. Merge those first.");
  const [run = []] = incoming;
  const size = run.length ? (parametersFor(run, 0).batchSize ?? 1) : 1;
  if (!(size >= 1)) fail("The batch size has to be 1 or more.");
  const batch = (_, at) => finished([[[], run.slice(at * size, (at + 1) * size)]]);
  return finished([], { calls: Array.from({ length: Math.ceil(run.length / size) }, batch) });
}
if (does === "gather") {
  const returned = step.given.map((ends) => ends.flatMap(({ node, output }) => node.runs.flatMap((outputs) => outputs[output] ?? [])));
  if (returned.some((items) => !items.length)) fail("A batch gave nothing back to the loop, where n8n would have stopped unseen.");
  return finished(returned.length ? [[returned.flat()]] : []);
}
if (does === "result") {
  const last = step.inputs.flatMap(({ node }) => node.runs.slice(-1)).at(-1) ?? [];
  const items = (last.find((each) => each.length) ?? []).map(({ json }) => json);
  const said = items[0]?.output ?? items[0]?.text;
  return finished([], { items, result: kind === "chat" && typeof said === "string" ? said : items });
}
const transform = TRANSFORMS[does] ?? fail(`"${step.does}" is not something that this step does.`);
return finished(incoming.map((run) => orBlank(run, transform(run))));
