// Loaded into n8n: whatever it asks of an https host goes to the stand-in, and no other way leaves the machine.
const http = require("node:http");
const { Socket } = require("node:net");
const port = new URL(process.env.STAND_IN).port;
require("node:https").request = (options, callback) =>
  http.request({ ...options, protocol: "http:", host: "127.0.0.1", hostname: "127.0.0.1", port, agent: undefined }, callback);
const { fetch } = globalThis;
globalThis.fetch = (url, options) =>
  fetch(url instanceof Request ? url : String(url).replace(/^https:\/\/[^/]+/, process.env.STAND_IN), options);
const { connect } = Socket.prototype;
Socket.prototype.connect = function (...given) {
  const [first, second] = given.flat();
  const host = (typeof first === "object" ? first.host : typeof second === "string" && second) || "localhost";
  if (["127.0.0.1", "localhost"].includes(host)) return connect.apply(this, given);
  console.error(`Kept n8n from reaching ${host}`);
  process.nextTick(() => this.destroy(new Error("Only loopback is allowed.")));
  return this;
};
