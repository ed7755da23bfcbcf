"""The command that starts the server."""

import gc
import os
import signal
import socket
import sys
import threading
from contextlib import suppress
from typing import Annotated

import typer

from sayso.cli.app import app, say
from sayso.errors import ConflictError
from sayso.service.workspace import Workspace
from sayso.text import Text

DEFAULT_PORT = 8420
_EVERY_ADDRESS = ("0.0.0.0", "::")


@app.command()
def serve(
    port: Annotated[
        int, typer.Option(min=0, max=65535, envvar="SAYSO_PORT", help="0 takes any free one.")
    ] = DEFAULT_PORT,
    host: Annotated[str, typer.Option(envvar="SAYSO_HOST", help="0.0.0.0 opens it to other machines.")] = "127.0.0.1",
    public_url: Annotated[
        str | None, typer.Option(envvar="SAYSO_PUBLIC_URL", help="The address that people use, for links.")
    ] = None,
    labels: Annotated[
        list[str] | None, typer.Option("--label", help="Also take the steps meant for this worker.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the app.")] = True,
) -> None:
    """Start the web app, the API, the workers and the schedules. Plain `sayso` does the same."""
    # Starting makes many objects and next to no garbage.
    gc.disable()
    from sayso import logs
    from sayso.api.app import create_app
    from sayso.api.server import listen, server_for
    from sayso.service import address, duties
    from sayso.store import executors

    logs.configure()
    if public_url:
        # Nodes that put links in messages read it from the environment.
        public_url = os.environ["SAYSO_PUBLIC_URL"] = address.checked_url(public_url)
    # Uvicorn raises the signal again once it has stopped, and the engine must still get to wind up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), Workspace(serves=True, labels=tuple(labels or ())) as space:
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
        with listener, duties.serving(space):
            address.announce(space, address.Address(url=url, port=port))
            _invite(Text("Sayso is running. Ctrl+C stops it.", "Sayso 已启动，按 Ctrl+C 可停止。"), url, token, browser)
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
