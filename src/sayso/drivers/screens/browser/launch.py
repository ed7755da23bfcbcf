"""Finding and starting the browser that is installed."""

import asyncio
import contextlib
import os
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from sayso.drivers.outbound import check_host
from sayso.errors import StepError
from sayso.text import Text

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright

INSTALL_COMMAND = [sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]

_COMMANDS = ("google-chrome", "google-chrome-stable", "microsoft-edge", "chromium", "chromium-browser")
_ON_MACOS = ("Google Chrome", "Microsoft Edge", "Chromium")
_ON_WINDOWS = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def installed_browser() -> str | None:
    if chosen := os.environ.get("SAYSO_BROWSER"):
        return shutil.which(chosen)
    folders = filter(None, map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")))
    places = [
        *_COMMANDS,
        *(f"/Applications/{name}.app/Contents/MacOS/{name}" for name in _ON_MACOS),
        *(str(Path(folder, program)) for folder in folders for program in _ON_WINDOWS),
    ]
    return next(filter(None, map(shutil.which, places)), None)


async def launch(playwright: "Playwright") -> "Browser":
    from playwright.async_api import Error

    program = installed_browser() or os.environ.get("SAYSO_BROWSER") or playwright.chromium.executable_path
    if not Path(program).is_file():
        message = Text(
            "No Chrome, Edge or Chromium was found. Run: sayso browser install, or set SAYSO_BROWSER to one's path.",
            "没有找到 Chrome、Edge 或 Chromium。请运行 sayso browser install，或把 SAYSO_BROWSER 设为浏览器的路径。",
        )
        raise StepError("MISSING_BROWSER", message, halts="run")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    try:
        return await playwright.chromium.launch(
            executable_path=program,
            headless=os.environ.get("SAYSO_BROWSER_WINDOW") != "show",
            # Chromium refuses to start its sandbox as root.
            chromium_sandbox=not is_root and os.environ.get("SAYSO_BROWSER_SANDBOX") != "off",
            args=_QUIET,
            # Ctrl-C lets a click in flight finish; the run closes the browser afterwards.
            handle_sigint=False,
            handle_sigterm=False,
        )
    except Error as error:
        message = Text(
            f"{program} did not start ({reason(error)}). In a container, it may need SAYSO_BROWSER_SANDBOX=off.",
            f"{program} 无法启动（{reason(error)}）。在容器中可能需要设置 SAYSO_BROWSER_SANDBOX=off。",
        )
        raise StepError("MISSING_BROWSER", message, halts="run") from None


async def guard_addresses(browser: "Browser", refusals: list[StepError]) -> None:
    """Hold every page load to the outbound rules. Playwright's own routes would miss redirects."""
    from playwright.async_api import Error

    session = await browser.new_browser_cdp_session()
    deciding: set[asyncio.Task[None]] = set()

    async def decide(paused: dict[str, Any]) -> None:
        request = {"requestId": paused["requestId"]}
        with contextlib.suppress(Error):
            try:
                await check_host(urlsplit(paused["request"]["url"]).hostname or "")
            except StepError as refusal:
                refusals.append(refusal)
                await session.send("Fetch.failRequest", request | {"errorReason": "BlockedByClient"})
            else:
                await session.send("Fetch.continueRequest", request)

    def on_paused(paused: dict[str, Any]) -> None:
        deciding.add(task := asyncio.create_task(decide(paused)))
        task.add_done_callback(deciding.discard)

    session.on("Fetch.requestPaused", on_paused)
    await session.send("Fetch.enable", {"patterns": [{"urlPattern": "http*", "resourceType": "Document"}]})


def reason(error: Exception) -> str:
    """Playwright's first line. The call log after it may quote what was typed."""
    return str(error).partition("\n")[0].partition(": ")[2][:200] or type(error).__name__
