// Each takes the items of one run, and gives the items of each output.

const eachItem = (change) => (run) => tolerating(run, (item, index) => change(item, parametersFor(run, index), run, index));

/** The second output has the items that failed, if the node is to go on. */
function tolerating(run, work) {
  const outputs = [[], []];
  for (const [index, item] of run.entries()) {
    try {
      for (const made of [work(item, index)].flat()) outputs[0].push(made);
    } catch (error) {
      if (!onError) throw error;
      addFailed(outputs, item, error.message);
    }
  }
  return outputs;
}

function fieldsToSet(p, run, index) {
  if (p.mode === "raw") {
    const asText = (value) => (typeof value === "object" ? JSON.stringify(value) : String(value));
    return Object.entries(asType(resolve(step.parameters.jsonOutput, { ...namesFor(run, index), asText }), "object"));
  }
  if (step.version < 3) {
    const convert = { string: (value = "") => value, number: (value = 0) => (step.version < 2 ? value : asType(value, "number")), boolean: Boolean };
    return ["boolean", "number", "string"].flatMap((type) => (p.values?.[type] ?? []).map(({ name, value }) => [name, convert[type](value)]));
  }
  const older = (p.fields?.values ?? []).map(({ name, type = "stringValue", ...rest }) => ({ name, type: type.replace("Value", ""), value: rest[type] }));
  return (step.version < 3.3 ? older : (p.assignments?.assignments ?? [])).map(({ name, type = "string", value }) => {
    try {
      return [name, asType(value, type) ?? null];
    } catch (error) {
      if (p.options?.ignoreConversionErrors) return [name, value];
      throw error;
    }
  });
}

function set(item, p, run, index) {
  const dots = p.options?.dotNotation !== false;
  const keeps = step.version < 3 ? !p.keepOnlySet : step.version < 3.3 || p.includeOtherFields;
  const include = keeps ? (p.include ?? "all") : "none";
  const json = include === "all" || include === "except" ? copy(item.json) : {};
  if (include === "except") for (const field of listed(p.excludeFields)) unsetAt(json, field, dots);
  if (include === "selected") {
    for (const field of listed(p.includeFields)) json[dots ? field.split(".").at(-1) : field] = getAt(item.json, field, dots);
  }
  for (const [name, value] of fieldsToSet(p, run, index)) setAt(json, name, value, dots);
  const keepsFiles = step.version < 3 ? keeps : step.version < 3.4 ? p.options?.includeBinary : include !== "none" && !p.options?.stripBinary;
  return derived(item, json, keepsFiles ? item.binary : undefined);
}

function splitOut(item, { fieldToSplitOut, include = "noOtherFields", fieldsToInclude, options = {} }) {
  const dots = !options.disableDotNotation;
  const fields = listed(fieldToSplitOut).map((field) => field.replace(/^\$json\./, ""));
  const renamed = listed(options.destinationFieldName);
  const spreads = include === "noOtherFields" && fields.length === 1 && !renamed.length;
  const rows = [];
  for (const [at, field] of fields.entries()) {
    const found = getAt(item.json, field, dots);
    const entries = found === undefined ? [] : typeof found === "object" && found ? Object.values(found) : [found];
    for (const [number, entry] of entries.entries()) {
      rows[number] = { ...rows[number], ...(spreads && typeof entry === "object" && entry ? entry : { [renamed[at] ?? field]: entry }) };
    }
  }
  const others = include === "allOtherFields" ? copy(item.json) : {};
  for (const field of fields) unsetAt(others, field, dots);
  const chosen = include === "selectedOtherFields" ? listed(fieldsToInclude).map((field) => [field, getAt(item.json, field, dots)]) : [];
  return rows.map((row) => derived(item, { ...others, ...row, ...Object.fromEntries(chosen) }, options.includeBinary ? item.binary : undefined));
}

function aggregate(run) {
  const { options = {}, ...p } = parametersFor(run, 0);
  if (p.aggregate === "aggregateAllItemData") {
    const [only, without] = [listed(p.include === "specifiedFields" ? p.fieldsToInclude : ""), listed(p.include === "allFieldsExcept" ? p.fieldsToExclude : "")];
    const isKept = ([name]) => !without.includes(name) && (!only.length || only.includes(name));
    const rows = run.map(({ json }) => Object.fromEntries(Object.entries(json).filter(isKept)));
    const kept = only.length || without.length ? rows.filter((row) => Object.keys(row).length) : rows;
    return [[madeOf(run, { [p.destinationFieldName ?? "data"]: kept })]];
  }
  const [json, dots] = [{}, !options.disableDotNotation];
  for (const { fieldToAggregate: field, renameField, outputFieldName } of p.fieldsToAggregate.fieldToAggregate) {
    let values = run.map((item) => getAt(item.json, field, dots));
    if (!options.keepMissing) {
      values = values.filter((value) => !isAbsent(value)).map((value) => (Array.isArray(value) ? value.filter((each) => each !== null) : value));
    }
    setAt(json, (renameField && outputFieldName) || (dots ? field.split(".").at(-1) : field), options.mergeLists ? values.flat() : values, dots);
  }
  return [[madeOf(run, json)]];
}

function sort(run) {
  const { sortFieldsUi, options = {} } = parametersFor(run, 0);
  const valueOf = ({ json }, field) => {
    const value = getAt(json, field, !options.disableDotNotation);
    return typeof value === "string" ? value.toLowerCase() : value;
  };
  for (const { fieldName } of sortFieldsUi.sortField) {
    if (run.every((item) => valueOf(item, fieldName) === undefined)) fail(`No item has the field "${fieldName}".`);
  }
  function compare(one, other) {
    for (const { fieldName, order } of sortFieldsUi.sortField) {
      const [a, b] = [valueOf(one, fieldName), valueOf(other, fieldName)];
      if (identity(a) !== identity(b)) return (a < b ? -1 : 1) * (order === "descending" ? -1 : 1);
    }
    return 0;
  }
  return [[...run].sort(compare)];
}

function removeDuplicates(run) {
  const { compare, fieldsToCompare, fieldsToExclude } = parametersFor(run, 0);
  const seen = new Set();
  function keyOf({ json }) {
    if (compare === "selectedFields") {
      return listed(fieldsToCompare).map((field) => (getAt(json, field) === undefined ? fail(`An item has no "${field}".`) : ordered(getAt(json, field))));
    }
    const rest = copy(json);
    if (compare === "allFieldsExcept") for (const field of listed(fieldsToExclude)) unsetAt(rest, field);
    return rest;
  }
  return [run.filter((item) => seen.size < seen.add(identity(keyOf(item))).size)];
}

function limit(run) {
  const { maxItems = 1, keep } = parametersFor(run, 0);
  return [keep === "lastItems" ? run.slice(Math.max(0, run.length - maxItems)) : run.slice(0, maxItems)];
}

function code(run) {
  const { jsCode, mode } = step.parameters;
  const asItem = (given) => {
    const [json, binary] = isObject(given) && ("json" in given || "binary" in given) ? [given.json ?? {}, given.binary] : [given];
    if (Object.values(binary ?? {}).some((each) => !each?.file)) fail("Code can pass a file on, but cannot make one here.");
    return isObject(json) ? [json, binary] : fail("The code has to give objects.");
  };
  // The code may change what it is given, and must not see where items came from.
  const own = run.map((item, index) =>
    Object.defineProperties(copy({ json: item.json, binary: item.binary }), { from: { value: item.from }, pairedItem: { value: { item: index }, writable: true } }),
  );
  if (mode === "runOnceForEachItem") {
    return tolerating(own, (item, index) => {
      const given = call(jsCode, { ...namesFor(own, index), item: step.parameters.bare ? item.json : item });
      return given === null ? [] : derived(item, ...asItem(step.parameters.bare ? { json: given, binary: item.binary } : given));
    });
  }
  return tolerating([madeOf(run, {})], () => {
    const given = call(jsCode, { ...namesFor(own, 0), items: own });
    const [made, ofAll] = [given === null ? [] : [given].flat(), madeOf(run)];
    return made.map((each, index) => {
      const source = run[each?.pairedItem?.item ?? each?.pairedItem] ?? (made.length === run.length ? run[index] : ofAll);
      return derived(source, ...asItem(each));
    });
  });
}

const deepMerged = (under, over) =>
  isObject(under) && isObject(over)
    ? { ...under, ...Object.fromEntries(Object.entries(over).map(([key, value]) => [key, deepMerged(under[key], value)])) }
    : Array.isArray(under) && Array.isArray(over)
      ? Object.assign([...under], over.map((value, at) => deepMerged(under[at], value)))
      : over;

function merge(inputs) {
  const { mode = "append", options = {}, ...p } = parametersFor(inputs.flat(), 0);
  const joined = (...items) => madeOf(items, items.map(({ json }) => json).reduce(deepMerged), items.some((each) => each.binary) ? Object.assign({}, ...items.map((each) => each.binary)) : undefined);
  const [first, second] = inputs;
  if (mode === "append") return inputs.flat();
  if (mode === "chooseBranch") return inputs.some((items) => !items.length) ? [] : p.output === "empty" ? [madeOf(inputs.flat(), {})] : inputs[(p.output === "input2" ? 2 : (p.useDataOfInput ?? 1)) - 1];
  const way = p.combineBy ?? p.combinationMode ?? "ByFields";
  if (way === "combineAll" || way === "multiplex") return first.flatMap((one) => second.map((other) => joined(one, other)));
  if (way.endsWith("ByPosition")) {
    const count = Math[options.includeUnpaired ? "max" : "min"](...inputs.map((items) => items.length));
    return Array.from({ length: count }, (_, at) => joined(...inputs.map((items) => items[at]).filter(Boolean)));
  }
  const pairs = p.fieldsToMatchString ? listed(p.fieldsToMatchString).map((field) => ({ field1: field, field2: field })) : p.mergeByFields.values;
  const keyOf = ({ json }, side) => pairs.map((pair) => identity(getAt(json, pair[side])));
  const matches = (one) => second.filter((other) => !keyOf(one, "field1").includes(undefined) && identity(keyOf(one, "field1")) === identity(keyOf(other, "field2")));
  const found = first.map(matches);
  const matched = first.flatMap((one, at) => found[at].map((other) => joined(one, other)));
  const taken = new Set(found.flat());
  const [alone, otherAlone] = [first.filter((_, at) => !found[at].length), second.filter((other) => !taken.has(other))];
  const marked = (items, _source) => items.map((item) => ({ ...item, json: { ...item.json, _source } }));
  const ways = {
    keepMatches: { both: matched, input1: first.filter((_, at) => found[at].length), input2: [...taken] },
    keepNonMatches: { both: [...marked(alone, "input1"), ...marked(otherAlone, "input2")], input1: alone, input2: otherAlone },
    enrichInput1: { both: [...matched, ...alone] },
    keepEverything: { both: [...matched, ...alone, ...otherAlone] },
  };
  return ways[p.joinMode ?? "keepMatches"][p.outputDataFrom ?? "both"];
}

const TRANSFORMS = {
  noOp: (run) => [run],
  set: eachItem(set),
  splitOut: eachItem(splitOut),
  if: (run) => routed(run, 2, (p) => [passes(p) ? 0 : 1]),
  filter: (run) => routed(run, 1, (p) => (passes(p) ? [0] : [])),
  switch: switched,
  aggregate,
  sort,
  removeDuplicates,
  limit,
  code,
};
