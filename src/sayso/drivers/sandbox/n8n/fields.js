// Summarize, Date & Time, Rename Keys, and the nodes that fill in text.

const SUMMARIES = {
  append: ["appended", (values) => values],
  concatenate: ["concatenated", (values, { separateBy = ",", customSeparator = "" }) => values.map((each) => (typeof each === "object" ? JSON.stringify(each) : String(each))).join(separateBy === "other" ? customSeparator : separateBy)],
  count: ["count", (values) => values.length],
  countUnique: ["unique_count", (values) => new Set(values).size],
  sum: ["sum", (values) => values.filter(Number.isFinite).reduce((total, each) => total + each, 0)],
  average: ["average", (values) => SUMMARIES.sum[1](values) / values.filter(Number.isFinite).length],
  min: ["min", (values) => values.reduce((least, each) => (least === null || each < least ? each : least), null)],
  max: ["max", (values) => values.reduce((most, each) => (most === null || each > most ? each : most), null)],
};

function summarize(run) {
  const { fieldsToSummarize, fieldsToSplitBy, options = {} } = parametersFor(run, 0);
  const valueOf = ({ json }, field) => getAt(json, field, !options.disableDotNotation);
  const plain = (name) => name.replace(/[[\]"]/g, "").replace(/[ .]/g, "_");
  const missing = fieldsToSummarize.values.find(({ field }) => run.every((item) => valueOf(item, field) === undefined));
  if (missing && step.version === 1 && !options.continueIfFieldNotFound) fail(`No item has the field "${missing.field}".`);
  function summaries(items, [split, ...others], keys) {
    if (!split) {
      const made = fieldsToSummarize.values.map(({ aggregation = "count", field, includeEmpty, ...how }) => {
        const [prefix, work] = SUMMARIES[aggregation];
        const values = items.map((item) => valueOf(item, field)).filter((value) => includeEmpty || (value ?? "") !== "");
        return [plain(`${prefix}_${field}`), work(values, how)];
      });
      return [madeOf(items, { ...Object.fromEntries(made), ...keys })];
    }
    const groups = new Map();
    for (const item of items) {
      const value = valueOf(item, split);
      const key = value && typeof value === "object" ? JSON.stringify(value) : step.version === 1 ? String(value) : value;
      if (key || key === 0 || !options.skipEmptySplitFields) (groups.get(key) ?? groups.set(key, []).get(key)).push(item);
    }
    return [...groups].flatMap(([key, group]) => summaries(group, others, { ...keys, [plain(split)]: key }));
  }
  return [summaries(run, listed(fieldsToSplitBy), {})];
}

/** As the node reads one: text with no offset is in the machine's zone. */
function dateIn(value, zone) {
  if (value instanceof DateTime) return value;
  const number = Number(value);
  if (!Number.isNaN(number)) return new DateTime(number < 1e11 ? Math.round(number * 1000) : number, zone ?? "Etc/UTC");
  const date = new Date(/^[\d-]{10}$/.test(value) ? `${value}T00:00:00` : value);
  const written = /\+(\d\d)/.exec(value);
  return Number.isNaN(+date) ? fail(`"${value}" is not a date.`) : new DateTime(+date, zone ?? (written ? `+${written[1]}` : "Etc/UTC"));
}

// By operation, the usual name of the field and its value.
const DATE_OPERATIONS = {
  getCurrentDate: ["currentDate", ({ includeTime = true, options }) => String(new DateTime(Date.now(), options?.timezone || ownZone()).startOf(includeTime ? "ms" : "day"))],
  addToDate: ["newDate", ({ magnitude, duration = 0, timeUnit = "days" }) => String(dateIn(magnitude, ownZone()).plus(duration, timeUnit))],
  subtractFromDate: ["newDate", ({ magnitude, duration = 0, timeUnit = "days" }) => String(dateIn(magnitude, ownZone()).minus(duration, timeUnit))],
  formatDate: ["formattedDate", ({ date, format = "MM/dd/yyyy", customFormat, options }) => date && dateIn(date, options?.timezone ? ownZone() : undefined).toFormat(format === "custom" ? customFormat : format)],
  roundDate: ["roundedDate", ({ date, mode, toNearest = "month", to = "month" }) => String(mode === "roundUp" ? dateIn(date, ownZone()).plus(1, to).startOf(to) : dateIn(date, ownZone()).startOf(toNearest))],
  getTimeBetweenDates: ["timeDifference", ({ startDate, endDate, units = ["day"] }) => dateIn(endDate, ownZone()).diff(dateIn(startDate, ownZone()), units).toObject()],
  extractDate: ["datePart", ({ date, part = "month" }) => dateIn(date, ownZone()).extract(part)],
};

function dateTime(item, p) {
  const [usual, work] = DATE_OPERATIONS[p.operation ?? "getCurrentDate"];
  const kept = p.options?.includeInputFields ? item : {};
  return derived(item, { ...kept.json, [p.outputFieldName ?? usual]: work(p) }, kept.binary);
}

function renameKeys(item, p) {
  const json = copy(item.json);
  for (const { currentKey, newKey } of p.keys?.key ?? []) {
    if (!currentKey || !newKey || currentKey === newKey || getAt(item.json, currentKey) === undefined) continue;
    unsetAt(setAt(json, newKey, getAt(item.json, currentKey)), currentKey);
  }
  return derived(item, json, item.binary);
}

Object.assign(TRANSFORMS, {
  summarize,
  dateTime: eachItem(dateTime),
  renameKeys: eachItem(renameKeys),
  html: eachItem((item, p) => derived(item, { html: String(p.html) })),
  stopAndError: (run) => fail(String(parametersFor(run, 0).errorMessage)),
});
