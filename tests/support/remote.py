"""An outside system on loopback, which records what it is sent."""

import contextlib
import json
import threading
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest


@dataclass
class Call:
    method: str
    path: str
    query: dict
    headers: Message
    content: bytes

    @property
    def json(self):
        return json.loads(self.content)


@dataclass
class Reply:
    """`body` is sent as it is if bytes, as a page if text, and otherwise as JSON."""

    body: object = None
    status: int = 200
    headers: dict | None = None


class Remote(ThreadingHTTPServer):
    """Answers {"ok": true} unless `routes[path]` is a body, a Reply, or a function of the Call giving one."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.routes = {}
        self.calls = []
        self.connections = set()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def process_request(self, request, client_address):
        self.connections.add(request)
        super().process_request(request, client_address)

    def shutdown_request(self, request):
        super().shutdown_request(request)
        self.connections.discard(request)

    def calls_to(self, path):
        return [call for call in self.calls if call.path == path]

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Callers are killed on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _serve(self):
        address = urlsplit(self.path)
        length = int(self.headers.get("Content-Length", 0))
        call = Call(self.command, address.path, parse_qs(address.query), self.headers, self.rfile.read(length))
        if len(call.content) < length:
            return
        self.server.calls.append(call)
        route = self.server.routes.get(call.path, {"ok": True})
        reply = route(call) if callable(route) else route
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        kind, content = {
            bytes: lambda: ("application/octet-stream", reply.body),
            str: lambda: ("text/html; charset=utf-8", reply.body.encode()),
        }.get(type(reply.body), lambda: ("application/json", json.dumps(reply.body).encode()))()
        with contextlib.suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in ({"Content-Type": kind, "Content-Length": len(content)} | (reply.headers or {})).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def log_message(self, *_):
        pass


@pytest.fixture
def remote():
    with Remote() as server:
        yield server
