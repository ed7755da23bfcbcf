// An OpenID provider on loopback: node openid_provider.mjs FOLDER_WITH_NODE_MODULES PORT REDIRECT_URI PEOPLE.json
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [folder, port, redirect, people] = process.argv.slice(2);
const { default: Provider } = await import(pathToFileURL(createRequire(join(folder, "a.js")).resolve("oidc-provider")));

const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [{ client_id: "sayso", client_secret: "a secret: +/&", redirect_uris: [redirect] }],
  claims: { profile: ["preferred_username", "groups"], email: ["email"] },
  pkce: { required: () => true },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...JSON.parse(readFileSync(people))[sub] }) }),
});
// Its own pages would fetch a font from the internet.
provider.use(async (context, next) => {
  await next();
  if (typeof context.body === "string") context.body = context.body.replace(/@import url\(.*?\);/g, "");
});
provider.listen(Number(port), "127.0.0.1", () => console.log("ready"));
