"""Runs the API on a socket."""

import asyncio
import errno
import socket
from concurrent.futures import ThreadPoolExecutor

import uvicorn
from fastapi import FastAPI

from sayso.errors import ConflictError, RequestError
from sayso.text import Text

# How long requests in flight have to finish once the server is told to stop.
_GRACE_S = 5
# Python's default is a handful, which a few slow requests would use up.
_THREADS = 64


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, app: FastAPI) -> None:
        super().__init__(config)
        self._app = app

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS, "sayso-request"))
        await super().startup(sockets)

    async def main_loop(self) -> None:
        """Uvicorn's own looks ten times a second whether to stop, which is half of what an idle server costs."""
        served = -1
        while not await self.on_tick(0):
            is_idle, served = served == self.server_state.total_requests, self.server_state.total_requests
            await asyncio.sleep(0.4 if is_idle else 0.1)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for stream in self._app.state.streams:
            stream.cancel()
        await super().shutdown(sockets)


def listen(host: str, port: int) -> socket.socket:
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, socket.AF_INET6 if ":" in host else socket.AF_INET)[0]
    except (OSError, UnicodeError):
        message = Text(f'"{host}" is not an address of this machine.', f"“{host}”不是本机的地址。")
        raise RequestError("BAD_USAGE", message) from None
    try:
        return socket.create_server(address[:2], family=family, backlog=2048)
    except OSError as error:
        reason = Text.plain(str(error.strerror).partition(" (")[0])
        if error.errno == errno.EADDRINUSE:
            reason = Text("another program is using it", "该端口已被其他程序占用")
        message = Text(
            f"Cannot listen on port {port} of {host}: {reason.en}. Choose another with --port or --host.",
            f"无法监听 {host} 的 {port} 端口：{reason.zh}。请用 --port 或 --host 换一个。",
        )
        raise ConflictError("CANNOT_LISTEN", message) from None


def server_for(app: FastAPI) -> uvicorn.Server:
    # Addresses can hold sign-in links, so requests are not logged.
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        # The app has none, and FastAPI would build every route to look for one.
        lifespan="off",
        timeout_keep_alive=75,
        timeout_graceful_shutdown=_GRACE_S,
    )
    server = _Server(config, app)
    app.state.space.is_stopping = lambda: server.should_exit
    return server
