// Paths into JSON, and the conversions between types.

const step = ctx.input;
const copy = (value) => (value === undefined ? value : JSON.parse(JSON.stringify(value)));
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const isAbsent = (value) => value === undefined || value === null;
const listed = (text) => (Array.isArray(text) ? text : String(text ?? "").split(",")).map((each) => each.trim()).filter(Boolean);

function fail(message) {
  throw Object.assign(new Error(message), { isFinal: true });
}

const partsOf = (object, path, dots) =>
  !dots || path in Object(object) ? [path] : path.replace(/\[["']?(.*?)["']?\]/g, ".$1").replace(/^\./, "").split(".");

const getAt = (object, path, dots = true) => partsOf(object, path, dots).reduce((inner, part) => inner?.[part], object);

function setAt(object, path, value, dots = true) {
  const parts = partsOf(object, path, dots);
  let inner = object;
  for (const [at, part] of parts.slice(0, -1).entries()) {
    if (typeof inner[part] !== "object" || inner[part] === null) inner[part] = /^\d+$/.test(parts[at + 1]) ? [] : {};
    inner = inner[part];
  }
  inner[parts.at(-1)] = value;
  return object;
}

function unsetAt(object, path, dots = true) {
  const parts = partsOf(object, path, dots);
  delete parts.slice(0, -1).reduce((inner, part) => inner?.[part], object)?.[parts.at(-1)];
}

const parsed = (value) => (typeof value === "string" ? JSON.parse(value) : value);

function asType(value, type, strict = false) {
  if (isAbsent(value) || type === "any") return value;
  if (type === "dateTime") return value === "" ? null : toDateTime(value).ts;
  const fits = { array: Array.isArray(value), object: isObject(value) }[type] ?? typeof value === type;
  if (fits) return value;
  const refuse = () => fail(`${JSON.stringify(value)} is not of the type ${type}`);
  if (strict) refuse();
  if (type === "string") return value instanceof DateTime ? String(value) : typeof value === "object" ? JSON.stringify(value) : String(value);
  if (type === "number") return Number.isNaN(Number(value)) ? refuse() : Number(value);
  if (type === "boolean") {
    const word = String(value).trim().toLowerCase();
    return { true: true, false: false }[word] ?? (word ? { 1: true, 0: false }[Number(word)] : undefined) ?? refuse();
  }
  return asType(typeof value === "string" ? JSON.parse(value) : refuse(), type, true);
}

const ordered = (value) =>
  isObject(value) ? Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)).map(([key, inner]) => [key, ordered(inner)]) : value;
const identity = (value) => JSON.stringify(ordered(value));

const MEDIA_TYPES = { pdf: "application/pdf", json: "application/json", csv: "text/csv", txt: "text/plain", png: "image/png", jpg: "image/jpeg", jpeg: "image/jpeg", mp3: "audio/mpeg" };

/** An item's file. Its content stays outside the sandbox. */
function binaryOf(file, mimeType, fileName = file.name) {
  const fileExtension = /\.(\w+)$/.exec(fileName)?.[1];
  return { file, fileName, fileExtension, mimeType: mimeType ?? MEDIA_TYPES[fileExtension?.toLowerCase()] ?? "application/octet-stream" };
}

const fileIn = (item, name = "data") => (item.binary?.[name]?.file ? item.binary[name] : fail(`The item has no file "${name}".`));
