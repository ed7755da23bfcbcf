"""The commands that keep running: the server, and a worker."""

import gc
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated

from sayso.cli.app import app, option
from sayso.cli.output import say
from sayso.errors import ConflictError
from sayso.service.workspace import Workspace
from sayso.text import Text

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8420
DEFAULT_URL = f"http://{DEFAULT_HOST}:{DEFAULT_PORT}"
_EVERY_ADDRESS = ("0.0.0.0", "::")

Labels = Annotated[
    list[str] | None,
    option(
        "Also take the steps meant for it, such as desktop.",
        "同时承接指定给此标签的步骤，如 desktop。",
        "--label",
        metavar="LABEL",
    ),
]


@contextmanager
def _until_stopped(labels: list[str] | None) -> Iterator[Workspace]:
    from sayso import logs

    logs.configure()
    # Beside a thread that computes, every other one waits this long after each system call. The default is 5 ms.
    sys.setswitchinterval(0.001)
    # Uvicorn raises the signal again once it has stopped, and the engine must still get to wind up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), Workspace(serves=True, labels=tuple(labels or ())) as space:
        yield space


@app.command("worker", "Run workflows and schedules, without the web app.", "只执行工作流和定时任务，不提供网页。")
def worker(labels: Labels = None) -> None:
    from sayso.service import background

    with _until_stopped(labels) as space, background.serving(space):
        say(Text("The worker is running. Ctrl-C stops it.", "工作进程已启动，按 Ctrl-C 可停止。"))
        while True:
            time.sleep(3600)


@app.command(
    "serve",
    "Start the web app, the API and the schedules. Plain `sayso` does the same.",
    "启动网页应用、API 和定时任务。直接运行 sayso 效果相同。",
)
def serve(
    port: Annotated[
        int, option("0 takes any free one.", "端口。0 表示任选一个空闲的。", min=0, max=65535, envvar="SAYSO_PORT")
    ] = DEFAULT_PORT,
    host: Annotated[
        str, option("0.0.0.0 opens it to other machines.", "设为 0.0.0.0 可让其他机器访问。", envvar="SAYSO_HOST")
    ] = DEFAULT_HOST,
    public_url: Annotated[
        str | None,
        option(
            "The address that people use, for links.",
            "对外的网址，用于生成链接。",
            envvar="SAYSO_PUBLIC_URL",
            metavar="URL",
        ),
    ] = None,
    labels: Labels = None,
    browser: Annotated[bool, option("Whether to open the app.", "是否自动打开网页。")] = True,
) -> None:
    # Starting makes many objects and next to no garbage.
    gc.disable()
    from sayso.api.app import create_app
    from sayso.api.server import listen, server_for
    from sayso.service import address, background
    from sayso.store import executors

    if public_url:
        # Nodes that put links in messages read it from the environment.
        public_url = os.environ["SAYSO_PUBLIC_URL"] = address.checked_url(public_url)
    with _until_stopped(labels) as space:
        space.has_api = True
        token = address.owner_token(space)
        try:
            listener = listen(host, port)
        except ConflictError:
            running = address.last_announced(space)
            if not (running and running.port == port and executors.someone_serves(space.store)):
                raise
            _invite(Text("Sayso is already running.", "Sayso 已经在运行。"), running.url, token, browser)
            return
        port = listener.getsockname()[1]
        url = public_url or f"http://{_name_in_links(host)}:{port}"
        names = {host.lower(), socket.gethostname().lower()}
        server = server_for(create_app(space, token, public_url=public_url, host_names=names))
        with listener, background.serving(space):
            address.announce(space, address.Address(url=url, port=port))
            _invite(Text("Sayso is running. Ctrl-C stops it.", "Sayso 已启动，按 Ctrl-C 可停止。"), url, token, browser)
            gc.freeze()
            gc.enable()
            server.run([listener])


def _name_in_links(host: str) -> str:
    if host in _EVERY_ADDRESS:
        return socket.gethostname()
    return f"[{host}]" if ":" in host else host


def _invite(news: Text, url: str, token: str, opens_browser: bool) -> None:
    import webbrowser

    from sayso.api.auth import sign_in_link

    link = sign_in_link(url, token)
    say(news + Text("This link signs you in:", "用下面的链接登录："))
    say(f"\n  {link}\n")
    # With no screen, Python would start a text browser in this terminal.
    if opens_browser and (sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        threading.Thread(target=webbrowser.open, args=(link,)).start()
