// Loaded into n8n: whatever it asks of an https host goes to the stand-in.
const http = require("node:http");
const port = new URL(process.env.STAND_IN).port;
require("node:https").request = (options, callback) =>
  http.request({ ...options, protocol: "http:", host: "127.0.0.1", hostname: "127.0.0.1", port, agent: undefined }, callback);
const { fetch } = globalThis;
globalThis.fetch = (url, options) =>
  fetch(url instanceof Request ? url : String(url).replace(/^https:\/\/[^/]+/, process.env.STAND_IN), options);
