// Writes the API's types from the server's own description. PYTHON names an interpreter that has Sayso.
import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import openapiTS, { astToString } from "openapi-typescript";

const python =
  process.env.PYTHON ?? ["../.venv/bin/python", "../.venv/Scripts/python.exe"].find(existsSync) ?? "python";
const described = execFileSync(python, ["-m", "sayso.api.describe"], { maxBuffer: 1e8 });
const { paths, components, ...rest } = JSON.parse(described);

// A field with a default may be left out of a request, but a reply always has it.
const pending = Object.values(paths).flatMap((path) => Object.values(path).map((operation) => operation.responses));
const replied = new Set();
while (pending.length) {
  for (const [, name] of JSON.stringify(pending.pop()).matchAll(/#\/components\/schemas\/([^"]+)/g)) {
    if (!replied.has(name)) pending.push(components.schemas[name]);
    replied.add(name);
  }
}
for (const name of replied) components.schemas[name].required = Object.keys(components.schemas[name].properties ?? {});

const types = await openapiTS({ paths, components, ...rest }, { defaultNonNullable: false });
writeFileSync("src/api/schema.d.ts", astToString(types));
