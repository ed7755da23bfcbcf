// What acts on the outside is done by Sayso's own nodes. These say what to send for each item, and read the replies.

const pairsOf = (group, json, isJson) =>
  isJson ? parsed(json) : Object.fromEntries((group?.parameters ?? []).filter(({ name, value, isOptional }) => name && !(isOptional && value === "")).map(({ name, value }) => [name, value ?? ""]));

function request(p, run, index) {
  const call = { url: String(p.url).trim(), query: {}, headers: {} };
  if (p.saves) call.path = `${p.saves}-${Math.random().toString(36).slice(2)}/${/[^/]*$/.exec(call.url.split(/[?#]/)[0])[0].replace(/[^\w.-]|^\.+/g, "_").slice(-80) || "data"}`;
  if (p.sendQuery) call.query = pairsOf(p.queryParameters, p.jsonQuery, p.specifyQuery === "json");
  if (Object.values(call.query).some((value) => typeof value === "object")) fail("A query value has to be text or a number.");
  if (p.sendHeaders) call.headers = pairsOf(p.headerParameters, p.jsonHeaders, p.specifyHeaders === "json");
  const type = p.sendBody && { raw: p.rawContentType, "multipart-form-data": "multipart/form-data" }[p.contentType];
  const sent = p.sendBody && p.contentType === "binaryData" && fileIn(run[index], p.inputDataFieldName);
  if (type || sent) call.headers = { "content-type": type ?? sent.mimeType, ...call.headers };
  if (sent) return { ...call, content: sent.file };
  if (!p.sendBody) return call;
  if (p.contentType === "raw") return { ...call, content: p.body ?? "" };
  const fields = pairsOf(p.bodyParameters, p.jsonBody, p.specifyBody === "json");
  for (const { parameterType, name, inputDataFieldName } of p.bodyParameters?.parameters ?? []) {
    if (parameterType === "formBinaryData") fields[name] = fileIn(run[index], inputDataFieldName).file;
  }
  const nests = (p.contentType ?? "json") === "json" && p.specifyBody !== "json" && step.version >= 4;
  return { ...call, content: nests ? Object.entries(fields).reduce((body, [name, value]) => setAt(body, name, value), {}) : fields };
}

function response({ status, headers, body }, p, item) {
  if (p.gives) return [{ json: p.gives }];
  const { fullResponse, responseFormat, outputPropertyName = "data" } = p.options?.response?.response ?? {};
  const type = headers["content-type"] ?? "";
  if (p.saves) {
    if (!responseFormat && /json|^text\//.test(type)) fail("The reply is not a file, which the next node needs.");
    const name = /filename="?([^";]+)/.exec(headers["content-disposition"] ?? "")?.[1];
    const binary = { ...item.binary, [outputPropertyName]: binaryOf(body, type.split(";")[0] || undefined, name) };
    return [{ json: fullResponse ? { headers, statusCode: status } : item.json, binary }];
  }
  if (!responseFormat && /^(image|audio|video)\/|octet-stream|zip|pdf|vnd\.(ms-|openxml)/.test(type)) {
    fail("The reply is a file. In n8n set Response Format to File, and import it again.");
  }
  const isJson = responseFormat ? responseFormat === "json" : type.includes("application/json");
  const content = isJson ? { body } : { [outputPropertyName]: asType(body, "string") || undefined };
  if (fullResponse) return [{ json: { ...content, headers, statusCode: status } }];
  return (isJson ? [body ?? {}].flat() : [content]).map((json) => ({ json }));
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

/** What a tool's own step needs to resolve its parameters as it would for this item. */
function toolFor({ does, parameters, version, nodes }, item) {
  const named = Object.fromEntries(nodes.map((name) => [name, step.nodes[name]]));
  return { does: `prepare:${does}`, version, parameters, nodes: named, context: step.context, inputs: [{ node: { runs: [[[item]]] } }] };
}

const categoriesOf = (p) => (p.gives === "sentiment" ? listed(p.categories).map((category) => ({ category })) : p.categories);

function formatOf(p) {
  const schema = schemaIn(p);
  if (schema) return `Reply with JSON only, in this schema: ${JSON.stringify(schema)}`;
  if (!p.categories) return p.wantsJson ? "Reply with one JSON object only." : "";
  const list = categoriesOf(p).map(({ category, description }) => `- ${category}${description ? `: ${description}` : ""}`).join("\n");
  const count = p.several ? "every category that fits" : "the one category that fits best";
  return `The categories are:\n${list}\nReply with JSON only: {"categories": [NAME]}, naming ${count}.${p.gives === "category" ? " If none fits, leave the list empty." : ""}`;
}

function question(p, run, index) {
  const joined = (texts) => texts.map((text) => asType(text, "string")).filter(Boolean).join("\n\n");
  const task = p.categories ? p.instructions.map((text) => text.replaceAll("{categories}", categoriesOf(p).map(({ category }) => category).join(", "))) : p.instructions;
  return {
    prompt: joined(p.prompt) || fail("The prompt is empty."),
    instructions: joined([...task, formatOf(p)]),
    key: String(p.key ?? ""),
    examples: (p.examples ?? []).map(([role, text]) => [role, asType(text, "string") ?? ""]),
    pictures: p.pictures === "all" ? Object.values(run[index].binary ?? {}).filter((each) => each.mimeType.startsWith("image/")).map((each) => each.file) : (p.pictures ?? []).map((name) => fileIn(run[index], name).file),
    tools: (step.parameters.tools ?? []).map((tool) => toolFor(tool, run[index])),
  };
}

function classified({ categories: chosen }, p, item) {
  const names = categoriesOf(p).map(({ category }) => category);
  const outputs = chosen.map((name) => names.findIndex((each) => each.toLowerCase() === String(name).toLowerCase()));
  if (outputs.includes(-1) || (!p.several && outputs.length > 1) || (p.gives === "sentiment" && !outputs.length)) fail("The model's reply does not fit the categories.");
  const more = p.gives === "sentiment" ? { sentimentAnalysis: { category: names[outputs[0]] } } : {};
  return (outputs.length || p.outputs === names.length ? [...new Set(outputs)] : [names.length]).map((output) => ({ ...item, json: { ...item.json, ...more }, output }));
}

function answer(text, p, item) {
  const schema = schemaIn(p);
  const value = schema || p.wantsJson || p.categories ? JSON.parse(/```(?:json)?([\s\S]*?)```/.exec(text)?.[1] ?? text) : text;
  if (schema && !conforms(value, schema)) fail("The model's reply does not fit the schema.");
  if (p.categories) return classified(value, p, item);
  if (p.gives === "message") return [{ json: { index: 0, message: { role: "assistant", content: value }, finish_reason: "stop" } }];
  return [{ json: p.gives === "text" && !schema ? { text: text.trim() } : { output: value } }];
}

/** The values of a list of columns take the types that the list gives. */
function withTypedColumns({ columns, ...p }) {
  if (!columns?.value) return { columns, ...p };
  const typed = Object.entries(columns.value).map(([name, value]) => {
    const { type } = columns.schema?.find(({ id }) => id === name) ?? {};
    const converts = ["number", "boolean", "array", "object"].includes(type) ? !p.options?.typecast : type === "string" && columns.convertFieldsToString;
    return [name, (converts ? asType(value, type) : value) ?? (p.blanks ? "" : value)];
  });
  return { ...p, columns: { ...columns, value: Object.fromEntries(typed) } };
}

function action(p, run, index) {
  if (p.jsCode) p.result = call(p.jsCode, { ...namesFor(run, index), query: p.query }) ?? "";
  const places = p.together ? [...run.keys()] : [index];
  return { items: places.map((at) => ({ json: run[at].json, binary: run[at].binary, parameters: withTypedColumns(at === index ? p : parametersFor(run, at)) })) };
}

function subWorkflow(p, run, index) {
  const given = (at) => (Object.keys(p.workflowInputs?.value ?? {}).length ? withTypedColumns({ columns: parametersFor(run, at).workflowInputs }).columns.value : run[at].json);
  const places = p.together ? [...run.keys()] : [index];
  if (places.some((at) => run[at].binary)) fail("Files are not passed to a sub-workflow here.");
  return { items: JSON.stringify(places.map(given)) };
}

function webhookReply(p, run) {
  const header = p.options?.responseHeaders?.entries?.find(({ name }) => name.toLowerCase() === "content-type");
  const bodies = {
    firstIncomingItem: () => run[0].json,
    allIncomingItems: () => run.map(({ json }) => json),
    json: () => ("responseBody" in p ? parsed(p.responseBody) : { myField: "value" }),
    text: () => asType(p.responseBody, "string") ?? "",
    noData: () => "",
  };
  return { body: bodies[p.respondWith ?? "firstIncomingItem"](), status: p.options?.responseCode ?? 200, type: header?.value ?? null };
}

function pause({ amount = step.version < 1.1 ? 1 : 5, unit = step.version < 1.1 ? "hours" : "seconds" }) {
  return { seconds: amount * { seconds: 1, minutes: 60, hours: 3600, days: 86400 }[unit] };
}

// `read` gives the items that a reply makes. Without it, there is one call for a run, whose items pass.
const CALLS = {
  http: { ask: request, read: response },
  model: { ask: question, read: answer },
  action: { ask: action, read: (items) => items },
  request: { ask: (p, ...where) => ({ items: [{ json: {}, parameters: { ...p, ...request(p, ...where) } }] }) },
  workflow: { ask: subWorkflow, read: (items) => items.map((json) => ({ json })) },
  reply: { ask: webhookReply },
  wait: { ask: pause },
};
