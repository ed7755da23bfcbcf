"""A person's hands on a browser that may be on another machine."""

import asyncio
import contextlib
from collections.abc import Awaitable
from typing import Any, Literal

from playwright.async_api import Error, Locator

from sayso.drivers.screens.browser.elements import frame_prefix, identify
from sayso.drivers.screens.browser.scripts import script
from sayso.drivers.screens.browser.tabs import Tabs
from sayso.drivers.screens.browser.views import Gesture, PageElement
from sayso.drivers.screens.screen import Action
from sayso.drivers.screens.waiting import WAIT_S

_PICKED = "[data-sayso-picked]"
_SELECT_AT = """e => e.localName === 'select' && !e.disabled && !e.multiple && e.size < 2
  ? [...e.options].filter(option => !option.disabled).map(option => option.label) : null"""


async def _locate(browser: Tabs, x: float | None, y: float | None, to_read: str | None) -> str | None:
    """Mark an element, and give the path of frames that leads to it."""
    prefix, point = "", {"x": x, "y": y}
    while True:
        found = await browser.page.locator(prefix + "html").evaluate(script("point"), point | {"toRead": to_read})
        if not found or not found["inside"]:
            return prefix if found else None
        inner = await frame_prefix(browser, browser.page.locator(prefix + _PICKED), prefix)
        if inner == prefix:
            return None
        prefix, point = inner, found["inside"]


async def element_at(
    browser: Tabs, x: float | None, y: float | None, to_read: Literal["text", "table"] | None = None
) -> PageElement | None:
    """With no point, the element that has the cursor. Its selector starts at the page, whatever the frame."""
    frame, browser.frame = browser.frame, None
    try:
        prefix = await _locate(browser, x, y, to_read)
        if prefix is None:
            return None
        return await identify(browser, browser.page.locator(prefix + _PICKED), prefix, to_read is not None)
    except Error:
        return None
    finally:
        browser.frame = frame


class Remote:
    def __init__(self, browser: Tabs) -> None:
        self._browser = browser
        self.lock = asyncio.Lock()
        # A drop-down list opens outside the page, where no picture shows it, so the app offers its options.
        self.choices: list[str] = []
        self._select: Locator | None = None
        self._tabs = len(browser.context.pages)
        self._stuck: asyncio.Future[Any] | None = None

    def follow_new_tab(self) -> bool:
        pages = self._browser.context.pages
        is_new, self._tabs = len(pages) > self._tabs, len(pages)
        if is_new:
            self._browser.page = pages[-1]
        return is_new

    async def do(self, gesture: Gesture) -> None:
        browser = self._browser
        browser.was_taken_over = True
        if gesture.kind in ("accept", "dismiss"):
            await browser.close_dialog(gesture.kind == "accept", gesture.text)
        elif not browser.open_dialog:
            await self._until_dialog(self._dispatch(gesture))

    async def _until_dialog(self, work: Awaitable[None]) -> None:
        """A click that opens a dialog does not return until the person has answered it."""
        self._stuck = doing = asyncio.ensure_future(work)
        while not doing.done() and not self._browser.open_dialog:
            await asyncio.wait([doing], timeout=0.05)
        if doing.done():
            doing.result()

    async def _dispatch(self, gesture: Gesture) -> None:
        page, kind = self._browser.page, gesture.kind
        # The page may be gone by now, which the next picture shows.
        with contextlib.suppress(Error):
            if kind in ("down", "move", "up", "wheel"):
                await self._point(gesture)
            elif kind == "key":
                self._select, self.choices = None, []
                await page.keyboard.press(gesture.text)
            elif kind == "text":
                await (page.keyboard.type if len(gesture.text) == 1 else page.keyboard.insert_text)(gesture.text)
            elif kind == "choose":
                select, self._select, self.choices = self._select, None, []
                if select:
                    await select.select_option(label=gesture.text, timeout=2000)
            elif kind == "go":
                await self._browser.perform(Action("open", value=gesture.text, options={"until": "commit"}), WAIT_S)
            else:
                await (page.go_back if kind == "back" else page.reload)(wait_until="commit")

    async def _point(self, gesture: Gesture) -> None:
        page = self._browser.page
        await page.mouse.move(gesture.x, gesture.y)
        if gesture.kind == "wheel":
            await page.mouse.wheel(0, gesture.by)
        elif gesture.kind == "down":
            self._select, self.choices = None, []
            if (prefix := await _locate(self._browser, gesture.x, gesture.y, None)) is not None:
                picked = page.locator(prefix + _PICKED)
                if choices := await picked.evaluate(_SELECT_AT, timeout=2000):
                    self._select, self.choices = picked, choices
                    await picked.focus(timeout=2000)
                    return
            await page.mouse.down()
        elif gesture.kind == "up" and not self._select:
            await page.mouse.up()
