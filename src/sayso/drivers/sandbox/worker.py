"""The JavaScript worker process: one JSON request per line in, one reply per line out.

It is a process of its own because QuickJS times the whole process, and so that killing it ends any code.
"""

import json
import sys

import quickjs

_WRAPPER = """
(function (request) {
  const { code, ctx } = JSON.parse(request);
  globalThis.console = { log() {}, info() {}, warn() {}, error() {} };
  const value = new Function("ctx", code)(ctx);
  if (value instanceof Promise) throw new Error("return a value, not a promise");
  // JSON would give {} for a Map or a Set.
  const plain = (_, inner) =>
    inner instanceof Map ? Object.fromEntries(inner)
    : inner instanceof Set ? [...inner]
    : typeof inner === "bigint" ? String(inner) : inner;
  return JSON.stringify({ value: value ?? null }, plain);
})
"""


def main(memory_bytes: int) -> None:
    for line in sys.stdin.buffer:
        context = quickjs.Context()
        context.set_memory_limit(memory_bytes)
        # The engine kills a slow worker long before; this ends one whose engine has died.
        context.set_time_limit(json.loads(line)["seconds"])
        try:
            reply = context.eval(_WRAPPER)(line.decode())
        except (quickjs.JSException, MemoryError) as error:
            reply = json.dumps({"error": str(error).partition("\n")[0]})
        sys.stdout.buffer.write(reply.encode(errors="replace") + b"\n")
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(int(sys.argv[1]))
