// Loop Over Items.

function batchSizeOf(run) {
  const size = run.length ? (parametersFor(run, 0).batchSize ?? (step.version < 3 ? 10 : 1)) : 1;
  return size >= 1 ? size : fail("The batch size has to be 1 or more.");
}

/** Within a Repeat, where each list that comes back fetches the next batch. */
function nextBatches(incoming) {
  let { waiting, done, currentRunIndex } = step.earlier?.context ?? {};
  const runs = incoming.map((run) => {
    if (!waiting || parametersFor(run, 0).options?.reset === true) [waiting, done, currentRunIndex] = [[...run], [], 0];
    else [done, currentRunIndex] = [[...done, ...run], currentRunIndex + 1];
    const batch = waiting.splice(0, batchSizeOf(run));
    const rest = batch.length || step.version < 2 ? [] : done;
    return step.version < 3 ? [batch, rest] : [rest, batch];
  });
  return finished(runs, { context: { waiting, done, currentRunIndex, noItemsLeft: !waiting?.length } });
}

/** For a For each, whose body gives everything back. */
function allBatches(incoming) {
  if (incoming.length > 1) fail("The loop got items more than once. Merge those first.");
  const [run = []] = incoming;
  const size = batchSizeOf(run);
  const batch = (_, at) => finished([[[], run.slice(at * size, (at + 1) * size)]]);
  return finished([], { calls: Array.from({ length: Math.ceil(run.length / size) }, batch) });
}

function gather() {
  const returned = step.given.map((ends) => ends.flatMap(({ node, output }) => node.runs.flatMap((outputs) => outputs[output] ?? [])));
  if (returned.some((items) => !items.length)) fail("A batch gave nothing back to the loop, where n8n would have stopped unseen.");
  return finished(returned.length ? [[returned.flat()]] : []);
}
