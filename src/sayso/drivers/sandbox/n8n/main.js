// As in n8n, a node runs once for each list of items that reaches it, and not at all for an empty one.
// In a Repeat a step also keeps its `earlier` runs, and a wire with `fresh` carries only those of one round.

const { once, always, onError } = step.parameters.flags ?? {};
const earlier = step.earlier?.runs ?? [];
const arriving = (input) =>
  step.inputs
    .filter((each) => (each.input ?? 0) === input)
    .flatMap(({ node, output = 0, fresh }) => (node?.runs ?? []).slice(fresh ? node?.fresh : 0).map((outputs) => outputs[output] ?? []))
    .filter((run) => run.length);
const incoming = arriving(0).map((run) => (once ? run.slice(0, 1) : run));

function finished(runs, more) {
  const marked = runs.map((outputs, at) =>
    outputs.map((items, output) =>
      items.map(({ json, binary, from }, number) => ({ json, binary, from: step.called ? { ...from, [step.called]: [earlier.length + at, output, number] } : from })),
    ),
  );
  const items = marked.flatMap(([first = []]) => first.map(({ json }) => json));
  return { items, runs: [...earlier, ...marked], fresh: earlier.length, calls: [], result: null, ...more };
}

const orBlank = (run, [first, ...rest]) => [always && !first.length ? [madeOf(run, {})] : first, ...rest];
const eachRun = (work) => incoming.map((run, at) => ((runIndex = earlier.length + at), work(run)));

function addFailed(outputs, item, error) {
  if (onError === "continueErrorOutput") outputs.at(-1).push(derived(item, { ...item.json, error }, item.binary));
  else outputs[0].push(derived(item, { error }));
}

/** The items that each get a call. Some nodes make one call for a whole run. */
const callers = (run, { read }) => (read && !step.parameters.together ? run : run.slice(0, 1));

function afterCalls(calls) {
  const replies = [...step.given];
  return eachRun((run) => {
    if (!calls.read) return [run];
    const outputs = Array.from({ length: (step.parameters.outputs ?? 1) + 1 }, () => []);
    for (const [index, item] of callers(run, calls).entries()) {
      // A rehearsal withholds a call, which then gives nothing.
      const { reply, error } = replies.shift() ?? {};
      try {
        if (error) addFailed(outputs, item, error);
        else if (!isAbsent(reply)) {
          for (const made of calls.read(reply, parametersFor(run, index), item)) outputs[made.output ?? 0].push(derived(run[made.source ?? index], made.json, made.binary));
        }
      } catch (thrown) {
        if (!onError) throw thrown;
        addFailed(outputs, item, thrown.message);
      }
    }
    return orBlank(run, outputs);
  });
}

/** What a Schedule or a Form adds to its item. */
function ofTheTrigger({ due, submitted } = {}) {
  if (submitted) {
    const about = (file) => ({ filename: file.name, mimetype: binaryOf(file).mimeType, size: file.size });
    const uploads = step.parameters.uploads.map(([label, name]) => [label, step.files[name]]);
    const described = uploads.map(([label, its]) => [label, Array.isArray(its) ? (its.length ? its.map(about) : null) : its ? about(its) : null]);
    return { ...Object.fromEntries(described), submittedAt: DateTime.fromISO(submitted).toISO() };
  }
  if (!due) return {};
  const time = DateTime.fromISO(due);
  const as = (format) => time.toFormat(format);
  const [hour, ending] = [as("h:mm:ss a").toLowerCase(), (time.day < 4 || time.day > 20) && ["", "st", "nd", "rd"][time.day % 10]];
  return {
    timestamp: as("yyyy-MM-dd'T'HH:mm:ss.SSSZZ"),
    "Readable date": `${as("MMMM d")}${ending || "th"} ${time.year}, ${hour}`,
    "Readable time": hour,
    "Day of week": as("cccc"),
    Year: as("yyyy"),
    Month: as("MMMM"),
    "Day of month": as("dd"),
    Hour: as("HH"),
    Minute: as("mm"),
    Second: as("ss"),
    Timezone: `${time.zoneName} (UTC${as("ZZ")})`,
  };
}

const [does, kind] = step.does.split(":");
if (does === "start") {
  const fields = (json) => Object.fromEntries(Object.entries(json).map(([key, value]) => [key, step.parameters.json?.includes(key) ? parsed(value) : value]));
  const files = Object.entries(step.files ?? {}).flatMap(([name, its]) => [its ?? []].flat().map((file, at, all) => [all.length > 1 ? `${name}_${at}` : name, binaryOf(file)]));
  const { whole, only } = step.parameters;
  const itemOf = (json) => ({ json: only ? Object.fromEntries(only.map((name) => [name, json[name] ?? null])) : { ...fields(json), ...ofTheTrigger(step.context) }, binary: files.length ? Object.fromEntries(files) : undefined });
  const items = [parsed(step.given) ?? []].flat().map((each) => ({ ...(whole ? each : itemOf(each)), from: {} }));
  return finished(items.length ? [[items]] : []);
}
if (does === "prepare") {
  const calls = eachRun((run) => callers(run, CALLS[kind]).map((_, index) => CALLS[kind].ask(parametersFor(run, index), run, index)));
  return finished([], { calls: calls.flat(), runs: [] });
}
if (does === "read") return finished(afterCalls(CALLS[kind]));
if (does === "merge") {
  const inputs = Array.from({ length: step.parameters.numberInputs ?? 2 }, (_, input) => arriving(input));
  if (inputs.some((runs) => runs.length > 1)) fail("An input of Merge got items more than once. Merge those first.");
  const lists = inputs.map(([run = []]) => run);
  return finished(lists.flat().length ? [orBlank(lists.flat(), [merge(lists)])] : []);
}
if (does === "batches") return allBatches(incoming);
if (does === "nextBatch") return nextBatches(incoming);
if (does === "gather") return gather();
if (does === "result") {
  const last = step.inputs.flatMap(({ node }) => node.runs.slice(-1)).at(-1) ?? [];
  const items = (last.find((each) => each.length) ?? []).map(({ json }) => json);
  const said = items[0]?.output ?? items[0]?.text;
  return finished([], { items, result: kind === "chat" && typeof said === "string" ? said : items });
}
const transform = TRANSFORMS[does] ?? fail(`"${step.does}" is not something that this step does.`);
return finished(eachRun((run) => orBlank(run, transform(run))));
