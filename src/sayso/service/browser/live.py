"""Watching and steering a browser from the app: a run's, or one that a person opens to pick, record or sign in."""

import asyncio
import base64
import contextlib
import secrets
import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel

from sayso.drivers.screens.browser.takeovers import TAKEOVERS, Takeover
from sayso.drivers.screens.browser.views import OPEN, Gesture, PageElement
from sayso.drivers.screens.pace import Pace
from sayso.errors import ConflictError, NotFoundError, RequestError
from sayso.service.actors import Actor
from sayso.service.browser import pages, recordings
from sayso.service.runs import access
from sayso.service.workspace import Workspace
from sayso.store import questions, runs
from sayso.text import Text

if TYPE_CHECKING:
    from sayso.drivers.screens.browser.browser import Browser
    from sayso.drivers.screens.browser.recorder import Recorded, Recorder
    from sayso.drivers.screens.browser.remote import Remote

MAX_WINDOWS = 8
IDLE_S = 600

Purpose = Literal["click", "text", "table", "success"]


class LiveView(BaseModel):
    id: str
    url: str
    # A JPEG as a data address. None while the page cannot be pictured, as when it is loading.
    picture: str | None
    may_control: bool
    # The options of the drop-down list that was just clicked.
    choices: list[str]
    # The words of a confirm or prompt box that waits for an answer.
    dialog: str | None
    is_prompt: bool
    steps: list[recordings.RecordedStep]


@dataclass
class _Window:
    """A browser that a person opened. It is theirs alone."""

    owner: str
    host: "asyncio.Task[None] | None" = None
    steps: "list[Recorded] | None" = None
    keeps_logins: bool = True
    closing: asyncio.Event = field(default_factory=asyncio.Event)
    used_at: float = field(default_factory=time.monotonic)


_windows: dict[str, _Window] = {}


def _closed() -> NotFoundError:
    return NotFoundError(
        "NO_BROWSER", Text("That browser is not open on this server.", "该浏览器没有在这台服务器上打开。")
    )


def _browser(space: Workspace, actor: Actor, id: str) -> "tuple[Browser, bool]":
    """The browser, and whether the person may steer it now."""
    browser = OPEN.get(id)
    if browser is None or not browser.is_alive:
        raise _closed()
    if window := _windows.get(id):
        if window.owner != actor.name:
            raise _closed()
        window.used_at = time.monotonic()
        return browser, True
    run = access.steerable_run(space, actor, id)
    is_asking = any(asked.question.kind == "handover" for asked in questions.open_in(space.store, [id]))
    is_ours = run.status == "paused" or (is_asking and run.status not in runs.ENDED)
    return browser, is_ours and not browser.lock.locked()


def _remote(browser: "Browser", id: str) -> "Remote":
    from sayso.drivers.screens.browser.recorder import Recorder
    from sayso.drivers.screens.browser.remote import Remote

    if browser.remote is None:
        steps = _windows[id].steps if id in _windows else None
        browser.remote = Remote(browser) if steps is None else Recorder(browser, steps)
    return browser.remote


def _recorder(browser: "Browser", id: str) -> "Recorder | None":
    from sayso.drivers.screens.browser.recorder import Recorder

    return remote if isinstance(remote := _remote(browser, id), Recorder) else None


def open_window(
    space: Workspace, actor: Actor, nodes: list[dict[str, Any]], records: bool, keeps_logins: bool = True
) -> str:
    """Open a browser, do the nodes' safe beginning in it, and give its id."""
    from sayso.drivers.screens.browser.recorder import Recorded

    opening, id = pages.opening_of(space, nodes), f"window-{secrets.token_hex(12)}"
    if len(_windows) >= MAX_WINDOWS:
        message = Text(
            f"{MAX_WINDOWS} browsers are open in the app already. Close one, or wait until one is idle.",
            f"应用中已打开 {MAX_WINDOWS} 个浏览器。请先关闭一个，或等它空闲后自动关闭。",
        )
        raise ConflictError("LIMIT_EXCEEDED", message)
    written = next(node["props"] for node in nodes if node["type"] == "browser_open")
    first = Recorded("browser_open", written, urlsplit(opening.url).hostname or "")
    window = _windows[id] = _Window(actor.name, steps=[first] if records else None, keeps_logins=keeps_logins)

    async def host(ready: asyncio.Event) -> None:
        try:
            async with pages.borrowed_browser(space, id, opening.profile) as browser:
                await pages.walk_safely(space, browser, nodes, distrusts=False)
                browser.pace = Pace("fast")
                _remote(browser, id)
                ready.set()
                await window.closing.wait()
                if not window.keeps_logins:
                    browser.profile = None
        finally:
            del _windows[id]
            ready.set()

    async def start() -> None:
        window.host = asyncio.create_task(host(ready := asyncio.Event()))
        await ready.wait()
        if id not in _windows:
            await window.host

    space.runner.submit(start()).result()
    return id


def view(space: Workspace, actor: Actor, id: str) -> LiveView:
    from playwright.async_api import Error

    browser, may_control = _browser(space, actor, id)

    async def look() -> LiveView:
        remote, recorder, picture = _remote(browser, id) if may_control else None, None, None
        if remote:
            remote.follow_new_tab()
            recorder = _recorder(browser, id)
        if not browser.open_dialog:
            with contextlib.suppress(Error, TimeoutError):
                picture = "data:image/jpeg;base64," + base64.b64encode(await browser.picture(within_s=1)).decode()
            if recorder:
                await recorder.watch_for_success()
        dialog = browser.open_dialog
        return LiveView(
            id=id,
            # A workflow may have put a secret in the query.
            url=browser.page.url if id in _windows else browser.page.url.partition("?")[0],
            picture=picture,
            may_control=may_control,
            choices=remote.choices if remote else [],
            dialog=dialog.message if dialog else None,
            is_prompt=bool(dialog and dialog.type == "prompt"),
            steps=recordings.summary(recorder.steps) if recorder else [],
        )

    return space.runner.submit(look()).result()


def _steerable(space: Workspace, actor: Actor, id: str) -> "Browser":
    browser, may_control = _browser(space, actor, id)
    if not may_control:
        raise ConflictError(
            "NOT_TAKEN_OVER", Text("The run is using the browser. Pause it first.", "运行正在使用浏览器，请先暂停。")
        )
    return browser


def steer(space: Workspace, actor: Actor, id: str, gestures: list[Gesture]) -> None:
    browser = _steerable(space, actor, id)
    if any(each.kind == "go" and not each.text.lower().startswith(("http://", "https://")) for each in gestures):
        message = Text(
            "Give an address that starts with http:// or https://.", "请填写以 http:// 或 https:// 开头的网址。"
        )
        raise RequestError("BAD_INPUT", message)

    if gestures and id not in _windows and not browser.was_taken_over:
        TAKEOVERS.put(space.store, id, Takeover(by=actor.name))

    async def do() -> None:
        remote = _remote(browser, id)
        async with remote.lock:
            for gesture in gestures:
                await remote.do(gesture)

    space.runner.submit(do()).result()


def pick(space: Workspace, actor: Actor, id: str, x: float, y: float, purpose: Purpose) -> PageElement:
    """The element at a point, which is not clicked. A recording takes it as a read, or as the sign of success."""
    from sayso.drivers.screens.browser.elements import next_page_of
    from sayso.drivers.screens.browser.remote import element_at

    browser = _steerable(space, actor, id)

    async def find() -> PageElement:
        async with _remote(browser, id).lock:
            element = await element_at(
                browser, x, y, None if purpose == "click" else "table" if purpose == "table" else "text"
            )
        if element is None:
            raise RequestError(
                "NOTHING_THERE",
                Text("Nothing there can be picked. Try another spot.", "该位置没有可选的元素，请换个位置。"),
            )
        if purpose == "table":
            element.next = await next_page_of(browser)
        recorder = _recorder(browser, id)
        if recorder and purpose in ("text", "table"):
            recorder.read(element)
        elif recorder and purpose == "success" and not recorder.mark_success(element):
            raise RequestError(
                "BAD_INPUT", Text("No recorded step needs a sign of success.", "已录制的步骤都不需要成功标志。")
            )
        element.selector = browser.within_frame(element.selector)
        return element

    return space.runner.submit(find()).result()


def _own(actor: Actor, id: str) -> _Window:
    if id not in _windows or _windows[id].owner != actor.name:
        raise _closed()
    return _windows[id]


def finish_recording(space: Workspace, actor: Actor, id: str) -> recordings.Recording:
    """The nodes so far. Passwords are stored as secrets."""
    if (steps := _own(actor, id).steps) is None:
        raise RequestError("BAD_INPUT", Text("This browser is not recording.", "该浏览器没有在录制。"))
    view(space, actor, id)
    return recordings.as_nodes(space, steps)


def close_window(space: Workspace, actor: Actor, id: str, keep_logins: bool = False) -> None:
    window = _own(actor, id)
    window.keeps_logins |= keep_logins
    _close(space, window)


def _close(space: Workspace, window: _Window) -> None:
    async def close() -> None:
        window.closing.set()
        if window.host:
            await window.host

    space.runner.submit(close()).result()


def close_idle_windows(space: Workspace) -> None:
    for window in list(_windows.values()):
        if time.monotonic() - window.used_at > IDLE_S:
            _close(space, window)
