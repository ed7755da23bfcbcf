// The methods that n8n adds to values. Expressions have these, and a Code node does not.

function addMethods(type, methods) {
  for (const [name, value] of Object.entries(methods)) {
    Object.defineProperty(type.prototype, name, { value, configurable: true, writable: true });
  }
}

const distinct = (values, keyOf = identity) => [...values.reduce((kept, each) => (kept.has(keyOf(each)) ? kept : kept.set(keyOf(each), each)), new Map()).values()];
const isAmong = (values) => (value) => values.some((each) => identity(each) === identity(value));
const numbersOf = (values) => values.map((each) => asType(each, "number"));

// Markdown's marks, and what is kept of each.
const MARKS = [
  [/^(\s*)(?:[*+-]|\d\.)\s+/gm, "$1"],
  [/~~|```.*\n|<[^>]*>/g, ""],
  [/!\[.*?\]\(.*?\)/g, ""],
  [/\[(.*?)\]\(.*?\)/g, "$1"],
  [/>|^#{1,6}\s*|^[=-]{2,}\s*$/gm, ""],
  [/([*_]{1,3})(\S.*?\S)\1/g, "$2"],
  [/`+(.+?)`+/g, "$1"],
  [/\n{3,}/g, "\n\n"],
];

if (step.does !== "code") {
  addMethods(Object, {
    toJsonString() { return JSON.stringify(this); },
    isEmpty() { return Object.keys(this).length === 0; },
    isNotEmpty() { return Object.keys(this).length > 0; },
    // For .keys() and .values(). Under those names they would stand in for a field that is missing.
    $keys() { return typeof this.keys === "function" ? this.keys() : Object.keys(this); },
    $values() { return typeof this.values === "function" ? this.values() : Object.values(this); },
    hasField(name) { return name in this; },
    removeField(name) { return Object.fromEntries(Object.entries(this).filter(([key]) => key !== name)); },
  });
  addMethods(Array, {
    first() { return this[0]; },
    last() { return this.at(-1); },
    sum() { return numbersOf(this).reduce((total, each) => total + each, 0); },
    average() { return this.length && this.sum() / this.length; },
    min() { return Math.min(...numbersOf(this)); },
    max() { return Math.max(...numbersOf(this)); },
    append(...more) { return this.concat(more); },
    unique(...fields) { return distinct(this, (each) => identity(fields.length && isObject(each) ? fields.map((field) => each[field]) : each)); },
    removeDuplicates(...fields) { return this.unique(...fields); },
    union(other) { return distinct([...this, ...other]); },
    difference(other) { return distinct(this.filter((each) => !isAmong(other)(each))); },
    intersection(other) { return distinct(this.filter(isAmong(other))); },
    chunk(size) { return Array.from({ length: Math.ceil(this.length / size) }, (_, at) => this.slice(at * size, (at + 1) * size)); },
    randomItem() { return this[Math.floor(Math.random() * this.length)]; },
    pluck(...fields) {
      const found = this.map((each) => Object.keys(each ?? {}).filter((key) => fields.includes(key)).map((key) => each[key]));
      return fields.length ? found.filter((values) => values.length).map((values) => (values.length > 1 ? values : values[0])) : this;
    },
  });
  addMethods(String, {
    parseJson() { return JSON.parse(this); },
    toNumber() { return asType(String(this), "number"); },
    toInt(radix) { return Number.isNaN(parseInt(this, radix)) ? fail(`"${this}" is not a number.`) : parseInt(this.replace(/\p{Sc}/gu, ""), radix); },
    toBoolean() { return this.length > 0 && !/^(false|no|0)$/i.test(this); },
    toDateTime(format) { return format ? DateTime.fromFormat(String(this), format) : toDateTime(String(this)); },
    urlEncode(isWhole) { return (isWhole ? encodeURI : encodeURIComponent)(this); },
    urlDecode(isWhole) { return isWhole ? decodeURI(this) : decodeURIComponent(this); },
    removeTags() { return this.replace(/<[^>]*>?/g, ""); },
    removeMarkdown() { return MARKS.reduce((text, [mark, kept]) => text.replace(mark, kept), String(this)); },
    toSnakeCase() { return this.toLowerCase().replace(/[ -]/g, "_").replace(/[!-,./:-@[-^`{-~]/g, ""); },
  });
  addMethods(Number, {
    round(places = 0) { return Number(this.toFixed(places)); },
    floor() { return Math.floor(this); },
    ceil() { return Math.ceil(this); },
    isEven() { return this % 2 === 0; },
    isOdd() { return Math.abs(this % 2) === 1; },
    isEmpty() { return false; },
    isNotEmpty() { return true; },
    toDateTime(unit = "ms") { return new DateTime(this * ({ ms: 1, s: 1000 }[unit] ?? fail(`"${unit}" is not a unit here.`))); },
  });
  addMethods(Date, {
    toDateTime() { return new DateTime(+this); },
    format(...how) { return new DateTime(+this).format(...how); },
  });
}

// The sandbox has no locales. An import lets through only the calls that ask for American English.
addMethods(Date, {
  toLocaleTimeString(_, { hour12 = true } = {}) {
    return new DateTime(+this - this.getTimezoneOffset() * 6e4, "utc").toFormat(hour12 ? "tt" : this.getHours() ? "TT" : "'24':mm:ss");
  },
  toLocaleDateString() { return `${this.getMonth() + 1}/${this.getDate()}/${this.getFullYear()}`; },
});
