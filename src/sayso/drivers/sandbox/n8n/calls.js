// What acts on the outside is done by Sayso's own nodes. These say what to send for each item, and read the replies.

const pairsOf = (group, json, isJson) =>
  isJson ? parsed(json) : Object.fromEntries((group?.parameters ?? []).filter(({ name }) => name).map(({ name, value }) => [name, value ?? ""]));

function request(p) {
  const call = { url: String(p.url).trim(), query: {}, headers: {} };
  if (p.sendQuery) call.query = pairsOf(p.queryParameters, p.jsonQuery, p.specifyQuery === "json");
  if (Object.values(call.query).some((value) => typeof value === "object")) fail("A query value has to be text or a number.");
  if (p.sendHeaders) call.headers = pairsOf(p.headerParameters, p.jsonHeaders, p.specifyHeaders === "json");
  const type = p.sendBody && { raw: p.rawContentType, "multipart-form-data": "multipart/form-data" }[p.contentType];
  if (type) call.headers = { "content-type": type, ...call.headers };
  if (!p.sendBody) return call;
  if (p.contentType === "raw") return { ...call, content: p.body ?? "" };
  const fields = pairsOf(p.bodyParameters, p.jsonBody, p.specifyBody === "json");
  const nests = (p.contentType ?? "json") === "json" && p.specifyBody !== "json" && step.version >= 4;
  return { ...call, content: nests ? Object.entries(fields).reduce((body, [name, value]) => setAt(body, name, value), {}) : fields };
}

function response({ status, headers, body }, p) {
  if (p.gives) return [p.gives];
  const { fullResponse, responseFormat, outputPropertyName = "data" } = p.options?.response?.response ?? {};
  const type = headers["content-type"] ?? "";
  if (!responseFormat && /^(image|audio|video)\/|octet-stream|zip|pdf|vnd\.(ms-|openxml)/.test(type)) {
    fail("The reply is a file, which items do not carry here. Use an HTTP request with save_as.");
  }
  const isJson = responseFormat ? responseFormat === "json" : type.includes("application/json");
  const content = isJson ? { body } : { [outputPropertyName]: asType(body, "string") || undefined };
  if (fullResponse) return [{ ...content, headers, statusCode: status }];
  return isJson ? [body ?? {}].flat() : [content];
}

function schemaOf(example) {
  if (Array.isArray(example)) return { type: "array", items: example.length ? schemaOf(example[0]) : {} };
  if (!isObject(example)) return example === null ? {} : { type: typeof example };
  return { type: "object", properties: Object.fromEntries(Object.entries(example).map(([key, inner]) => [key, schemaOf(inner)])) };
}

const schemaIn = ({ schema, example }) => (schema ? parsed(schema) : example ? schemaOf(parsed(example)) : null);

function conforms(value, { type, properties = {}, required = [], items, enum: allowed } = {}) {
  const kind = value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
  if (type && ![type].flat().some((each) => each === kind || (each === "integer" && Number.isInteger(value)))) return false;
  if (allowed && !allowed.includes(value)) return false;
  if (kind === "array") return value.every((each) => conforms(each, items));
  return kind !== "object" || (required.every((name) => name in value) && Object.entries(properties).every(([name, inner]) => !(name in value) || conforms(value[name], inner)));
}

function question(p) {
  const joined = (texts) => texts.map((text) => asType(text, "string")).filter(Boolean).join("\n\n");
  const schema = schemaIn(p);
  const format = schema ? `Reply with JSON only, in this schema: ${JSON.stringify(schema)}` : p.wantsJson && "Reply with one JSON object only.";
  const prompt = joined(p.prompt) || fail("The prompt is empty.");
  return { prompt, instructions: joined([...p.instructions, format || ""]), key: String(p.key ?? "") };
}

function answer(text, p) {
  const schema = schemaIn(p);
  const value = schema || p.wantsJson ? JSON.parse(/```(?:json)?([\s\S]*?)```/.exec(text)?.[1] ?? text) : text;
  if (schema && !conforms(value, schema)) fail("The model's reply does not fit the schema.");
  if (p.gives === "message") return [{ index: 0, message: { role: "assistant", content: value }, finish_reason: "stop" }];
  return [p.gives === "text" && !schema ? { text: text.trim() } : { output: value }];
}

function webhookReply(p, run) {
  const header = p.options?.responseHeaders?.entries?.find(({ name }) => name.toLowerCase() === "content-type");
  const bodies = {
    firstIncomingItem: () => run[0].json,
    allIncomingItems: () => run.map(({ json }) => json),
    json: () => parsed(p.responseBody),
    text: () => asType(p.responseBody, "string") ?? "",
    noData: () => "",
  };
  return { body: bodies[p.respondWith ?? "firstIncomingItem"](), status: p.options?.responseCode ?? 200, type: header?.value ?? null };
}

function pause({ amount = step.version < 1.1 ? 1 : 5, unit = step.version < 1.1 ? "hours" : "seconds" }) {
  return { seconds: amount * { seconds: 1, minutes: 60, hours: 3600, days: 86400 }[unit] };
}

// `read` gives the JSON of the items that a reply makes. Without it, there is one call for a run, whose items pass.
const CALLS = {
  http: { ask: request, read: response },
  model: { ask: question, read: answer },
  reply: { ask: webhookReply },
  wait: { ask: pause },
};
