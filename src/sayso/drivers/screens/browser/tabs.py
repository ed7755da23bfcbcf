"""A browser's open pages: the tab and frame that are being worked on, what they show, and their dialogs."""

import asyncio
import contextlib
import json
import time
from typing import Any
from urllib.parse import urlsplit

from playwright import async_api as playwright
from playwright.async_api import BrowserContext, Dialog, Error, FrameLocator, Locator, Page, Position

from sayso.drivers.screens.browser.launch import reason
from sayso.drivers.screens.browser.scripts import script
from sayso.drivers.screens.browser.traffic import LINGER_S, Traffic
from sayso.drivers.screens.obstacles import demands_sign_in, is_sign_in_address
from sayso.drivers.screens.screen import Action, Field, Screen, Sight, Target
from sayso.errors import StepError
from sayso.text import Text

# A page whose script hangs, or which is on its way to another, answers nothing.
ANSWER_S = 5
ENTER_FRAME = " >> internal:control=enter-frame >> "


class Tabs(Screen):
    context: BrowserContext
    traffic: Traffic
    _page: Page

    def __init__(self) -> None:
        super().__init__()
        self._process: playwright.Browser | None = None
        self._is_started = False
        self.frame: str | None = None
        self.refusals: list[StepError] = []
        self.next_dialog: dict[str, Any] | None = None
        self.dialogs: list[str] = []
        self.unexpected_dialog: str | None = None
        # Where to click the element last looked at, if not in its middle.
        self.clear_point: Position | None = None
        self.was_taken_over = False
        # A confirm or prompt box that waits for the person who has the browser.
        self.open_dialog: Dialog | None = None

    @property
    def is_alive(self) -> bool:
        return self._is_started and bool(self._process and self._process.is_connected() and self.context.pages)

    @property
    def page(self) -> Page:
        if self._page.is_closed() and self.context.pages:
            self.page = self.context.pages[-1]
        return self._page

    @page.setter
    def page(self, page: Page) -> None:
        self._page, self.frame = page, None

    def matches(self, selector: str) -> Locator:
        scope: Page | FrameLocator = self.page.frame_locator(self.frame) if self.frame else self.page
        return scope.locator(selector)

    def within_frame(self, selector: str) -> str:
        """A selector that starts at the page, as a step inside the current frame must write it."""
        return selector.split(ENTER_FRAME, self.frame.count(ENTER_FRAME) + 1)[-1] if self.frame else selector

    def element(self, action: Action) -> Locator:
        """Pages often keep hidden twins of a control, such as for another screen size."""
        matches = self.matches(action.selector or "body")
        return matches if action.need == "attached" else matches.filter(visible=True)

    async def look(self, action: Action) -> Sight:
        if action.only_looks:
            await self.traffic.settle(time.monotonic() - LINGER_S, LINGER_S)
        matches = self.matches(action.selector) if action.selector else self.page.locator("html")
        asked = {"need": action.need, "scrollsByWheel": self.pace.is_human}
        try:
            async with asyncio.timeout(ANSWER_S):
                seen = json.loads(await matches.evaluate_all(script("look"), asked) or "null")
        except (Error, TimeoutError) as error:
            self._raise_if_lasting(error, action)
            seen = None
        if not seen:
            # Nothing is known, so not even a wait for something to go away may end.
            return Sight(place=self.page.url, target=Target(visible=int(action.need == "hidden")))
        self.clear_point = seen.pop("clear_point")
        loaded = self.traffic.loaded.get(self.page)
        first = loaded and loaded.request.redirected_from
        return Sight(
            **seen
            | {
                "place": self.page.url,
                "alerts": seen["alerts"] + self.dialogs,
                "fields": [Field(**field) for field in seen["fields"]],
                "target": Target(**seen["target"]),
                "status": (loaded and loaded.status) or 200,
                "was_redirected": bool(first and urlsplit(first.url).path != urlsplit(self.page.url).path),
            }
        )

    async def text(self) -> str:
        return (await self.look(Action("click"))).text

    async def was_signed_out(self, since: float) -> bool:
        sent = self.traffic.since(since)
        # A script's request is redirected unseen, and the page may even say "Saved".
        if any(each.request.redirected_from and is_sign_in_address(each.request.url) for each in sent):
            return True
        return any(each.status == 401 for each in sent) or demands_sign_in(await self.look(Action("click")))

    def _raise_if_lasting(self, error: Exception, action: Action) -> None:
        if not self.is_alive or "crashed" in str(error):
            self._is_started = False
            message = Text("The browser closed. Resume the run to reopen it.", "浏览器已关闭。继续运行即可重新打开。")
            raise StepError("BROWSER_CLOSED", message, transient=True)
        if any(sign in str(error) for sign in ("while parsing", "not a valid", "InvalidSelector", "Unknown engine")):
            message = Text(
                f'{action.selector} is no selector ({reason(error)}). Try #total or role=button[name="OK"].',
                f'{action.selector} 不是有效的选择器（{reason(error)}）。写法如 #total 或 role=button[name="保存"]。',
            )
            raise StepError("BAD_PROP", message)

    async def _answer_dialog(self, dialog: Dialog) -> None:
        plan = None
        if dialog.type in ("confirm", "prompt"):
            if self.was_taken_over:
                self.open_dialog = dialog
                return
            plan, self.next_dialog = self.next_dialog or {"accept": False}, None
            self.unexpected_dialog = None if "text" in plan else dialog.message
        elif dialog.type == "alert":
            self.dialogs.append(dialog.message)
        with contextlib.suppress(Error):
            await (
                dialog.accept(plan["text"] if plan else None) if plan is None or plan["accept"] else dialog.dismiss()
            )

    async def close_dialog(self, accept: bool, text: str = "") -> None:
        dialog, self.open_dialog = self.open_dialog, None
        if dialog:
            with contextlib.suppress(Error):
                await (dialog.accept(text) if accept else dialog.dismiss())
