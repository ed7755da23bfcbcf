"""A loopback site that answers at once, in a process of its own: a form at /form, and JSON elsewhere.

Only /slow takes its time, and /rows/N gives a list of N objects.
"""

import asyncio
import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

SLOW_S = 4
_FORM = b"""<!doctype html><input id="text"><p id="echo">-</p>
<button id="copy" onclick="echo.textContent = text.value">Copy</button>"""


@cache
def _rows(count: int) -> bytes:
    return json.dumps(
        [{"id": n, "name": f"Customer {n:09}", "city": "Leeds", "tags": ["a", "b"], "due": 12.5} for n in range(count)]
    ).encode()


async def _answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(asyncio.IncompleteReadError, ConnectionError):
        while request := await reader.readuntil(b"\r\n\r\n"):
            path, kind, body = request.split()[1], b"application/json", b'{"n": 1}'
            if path.startswith(b"/form"):
                kind, body = b"text/html", _FORM
            elif path.startswith(b"/rows/"):
                body = _rows(int(path.removeprefix(b"/rows/")))
            elif path == b"/slow":
                await asyncio.sleep(SLOW_S)
            writer.write(
                b"HTTP/1.1 200 OK\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\n%s" % (kind, len(body), body)
            )


async def _serve() -> None:
    server = await asyncio.start_server(_answer, "127.0.0.1", 0, backlog=1024)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


@contextmanager
def target() -> Iterator[str]:
    with subprocess.Popen([sys.executable, __file__], stdout=subprocess.PIPE) as process:
        assert process.stdout
        try:
            yield f"http://127.0.0.1:{int(process.stdout.readline())}"
        finally:
            process.kill()


if __name__ == "__main__":
    asyncio.run(_serve())
