// The conditions of If, Filter and Switch.

function pattern(text) {
  const [, source, flags] = /^\/(.*?)\/([gimusy]*)$/.exec(text) ?? [null, text];
  return new RegExp(source, flags);
}

const TESTS = {
  equals: (left, right) => left === right,
  contains: (left, right) => left.includes(right),
  startsWith: (left, right) => left.startsWith(right),
  endsWith: (left, right) => left.endsWith(right),
  regex: (left, right) => pattern(right).test(left),
  gt: (left, right) => left > right,
  gte: (left, right) => left >= right,
  lt: (left, right) => left < right,
  lte: (left, right) => left <= right,
  after: (left, right) => !isAbsent(left) && !isAbsent(right) && left > right,
  before: (left, right) => TESTS.after(right, left),
  afterOrEquals: (left, right) => !isAbsent(left) && !isAbsent(right) && left >= right,
  beforeOrEquals: (left, right) => TESTS.afterOrEquals(right, left),
  true: (left) => Boolean(left),
  false: (left) => !left,
  exists: (left) => !isAbsent(left) && !Number.isNaN(left),
  empty: (left) => isAbsent(left) || (typeof left !== "number" && typeof left !== "boolean" && !Object.keys(left).length),
};

function test(operation, left, right) {
  const [, prefix, rest] = /^(not|length)([A-Z].*)/.exec(operation) ?? [];
  if (!prefix) return (TESTS[operation] ?? fail(`The comparison "${operation}" is not known.`))(left, right);
  const inner = rest[0].toLowerCase() + rest.slice(1);
  return prefix === "not" ? !test(inner, left, right) : test(inner, left.length, right);
}

function operand(value, type, strict, version) {
  if (type === "boolean" && !strict && !isAbsent(value)) {
    return version >= 2 && /^(false|0)$/i.test(value) ? false : Boolean(value);
  }
  return type === "number" && version >= 3 && value === "" ? null : asType(value, type, strict);
}

function holds({ conditions = [], combinator = "and", options = {} }, { ignoreCase, looseTypeValidation }) {
  const strict = !looseTypeValidation && options.typeValidation === "strict";
  const folds = ignoreCase ?? !options.caseSensitive;
  const folded = (value) => (Array.isArray(value) ? value.map(folded) : folds && typeof value === "string" ? value.toLowerCase() : value);
  function one({ leftValue, rightValue, operator: { type, rightType = type, operation, singleValue } }) {
    const left = operand(leftValue, type, strict, options.version);
    const right = singleValue ? undefined : operand(rightValue, rightType, strict, options.version);
    if (/exists$/i.test(operation)) return test(operation, left);
    const blank = { string: "", array: [] }[type];
    const wanted = type === "string" ? (right ?? "") : right;
    return test(operation, folded(left ?? blank ?? left), /regex$/i.test(operation) ? wanted : folded(wanted));
  }
  return combinator === "and" ? conditions.every(one) : conditions.some(one);
}

const OLDER_NAMES = {
  equal: "equals", notEqual: "notEquals", larger: "gt", largerEqual: "gte", smaller: "lt", smallerEqual: "lte",
  isEmpty: "empty", isNotEmpty: "notEmpty",
};

/** As the first versions of these nodes compare. */
function holdsInVersion1(type, { value1, value2, operation = { number: "smaller", dateTime: "after" }[type] ?? "equal" }) {
  const name = OLDER_NAMES[operation] ?? operation;
  const blank = { string: "", number: 0, boolean: false }[type];
  if (type === "dateTime") return test(name, +new Date(value1), +new Date(value2));
  if (/contains|With|regex/i.test(name)) return test(name, String(value1 || ""), String(value2 || ""));
  return /^[gl]t/.test(name) ? test(name, value1 || 0, value2 || 0) : test(name, value1, value2 ?? blank);
}

/** Gives each item to the outputs that `choose` names. */
function routed(run, count, choose) {
  const outputs = Array.from({ length: count }, () => []);
  for (const [index, item] of run.entries()) {
    for (const output of choose(parametersFor(run, index))) (outputs[output] ?? fail(`There is no output ${output}.`)).push(item);
  }
  return outputs;
}

function passes(p) {
  if (step.version >= 2) return holds(p.conditions, { looseTypeValidation: p.looseTypeValidation, ...p.options });
  const found = Object.entries(p.conditions ?? {}).flatMap(([type, all]) => all.map((each) => holdsInVersion1(type, each)));
  return p.combineOperation === "any" || p.combineConditions === "OR" ? found.includes(true) : !found.includes(false);
}

function switched(run) {
  const { mode, rules, numberOutputs = 4, options = {} } = step.parameters;
  if (mode === "expression") return routed(run, numberOutputs, (p) => [Number(p.output ?? 0)]);
  if (step.version < 3) {
    return routed(run, step.version < 2 ? 4 : rules.rules.length, ({ dataType = "number", value1, rules, fallbackOutput = -1 }) => {
      const at = (rules?.rules ?? []).findIndex((each) => holdsInVersion1(dataType, { value1, ...each }));
      return [at < 0 ? fallbackOutput : step.version < 2 ? (rules.rules[at].output ?? 0) : at].filter((output) => output >= 0);
    });
  }
  const count = rules.values.length;
  const otherwise = { extra: [count], none: [] }[options.fallbackOutput ?? "none"] ?? [options.fallbackOutput];
  return routed(run, count + 1, (p) => {
    const found = [];
    for (const [at, rule] of p.rules.values.entries()) {
      if (found.length && !options.allMatchingOutputs) break;
      if (holds(rule.conditions, { looseTypeValidation: p.looseTypeValidation, ...options })) found.push(at);
    }
    return found.length ? found : otherwise;
  });
}
