"""One browser with one profile, and the tab and frame that are being worked on."""

import asyncio
import base64
import contextlib
import json
import time
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from playwright import async_api as playwright
from playwright.async_api import BrowserContext, CDPSession, Dialog, Error, Frame, FrameLocator, Locator, Page, Position

from sayso.drivers.screens.browser import actions, profiles
from sayso.drivers.screens.browser.elements import ENTER_FRAME
from sayso.drivers.screens.browser.helpers import Helpers
from sayso.drivers.screens.browser.launch import guard_addresses, launch, reason
from sayso.drivers.screens.browser.remote import Remote
from sayso.drivers.screens.browser.scripts import script
from sayso.drivers.screens.browser.traffic import LINGER_S, Traffic
from sayso.drivers.screens.browser.views import HEIGHT, OPEN, WIDTH
from sayso.drivers.screens.screen import Action, Field, IsSecret, Screen, Sight, Target
from sayso.errors import StepError, UnsettledError
from sayso.store.database import Store
from sayso.text import Text

# A page whose script hangs, or which is on its way to another, answers nothing.
_ANSWER_S = 5
_STORAGE = "() => ({origin: location.origin, local: {...localStorage}, session: {...sessionStorage}})"


class Browser(Screen):
    family = "browser"
    picture_suffix = ".jpg"

    context: BrowserContext
    traffic: Traffic
    _page: Page

    def __init__(self, driver: playwright.Playwright, store: Store) -> None:
        super().__init__()
        self._driver = driver
        self._store = store
        self._process: playwright.Browser | None = None
        self._camera: tuple[Page, CDPSession] | None = None
        self._is_started = False
        self._filmed: Page | None = None
        self.profile: str | None = None
        self.frame: str | None = None
        self.refusals: list[StepError] = []
        self.next_dialog: dict[str, Any] | None = None
        self.dialogs: list[str] = []
        self.unexpected_dialog: str | None = None
        # Where to click the element last looked at, if not in its middle.
        self.clear_point: Position | None = None
        self.was_taken_over = False
        # While a person has the browser: their hands, and the confirm or prompt box that waits for them.
        self.remote: Remote | None = None
        self.open_dialog: Dialog | None = None

    @classmethod
    @contextlib.asynccontextmanager
    async def opened(cls, store: Store, id: str, helpers: Helpers | None = None) -> AsyncIterator["Browser"]:
        async with (helpers or Helpers()).lend() as driver:
            browser = OPEN[id] = cls(driver, store)
            try:
                yield browser
            finally:
                del OPEN[id]
                await browser.pace.turn()
                await browser._leave_profile()
                if browser._process:
                    await browser._process.close()

    @property
    def is_alive(self) -> bool:
        return self._is_started and bool(self._process and self._process.is_connected() and self.context.pages)

    async def start(self, profile: str | None, state: dict[str, Any] | None = None) -> None:
        """Begin with a blank tab and the profile's logins. `state`, from `snapshot`, is laid over them."""
        await self._leave_profile()
        if not (self._process and self._process.is_connected()):
            process = await launch(self._driver)
            await guard_addresses(process, self.refusals)
            self._process = process
        kept = profile and await asyncio.to_thread(profiles.load, self._store, profile)
        self.context = await self._process.new_context(
            viewport={"width": WIDTH, "height": HEIGHT}, storage_state=_merged(kept, state)
        )
        self.context.on("dialog", self._answer_dialog)
        self.traffic = Traffic(self.context)
        self._page, self.profile, self.frame = await self.context.new_page(), profile, None
        if state and state.get("session"):
            entries, origin = json.dumps(state["session"]), json.dumps(state["origin"])
            await self._page.add_init_script(
                f"if (location.origin === {origin} && history.length <= 2 && !sessionStorage.length)"
                f" for (const entry of Object.entries({entries})) sessionStorage.setItem(...entry)"
            )
        self._is_started = True

    async def _leave_profile(self) -> None:
        if not self.is_alive:
            return
        self._is_started, self.remote = False, None
        await self.close_dialog(accept=False)
        with contextlib.suppress(Error, TimeoutError):
            if self._filmed:
                await self._filmed.screencast.stop()
        self._filmed = None
        with contextlib.suppress(Error, TimeoutError):
            if self.profile:
                async with asyncio.timeout(3 * _ANSWER_S):
                    state = await self.context.storage_state(indexed_db=True)
                await asyncio.to_thread(profiles.save, self._store, self.profile, state)
            await self.context.close()

    async def snapshot(self) -> dict[str, Any]:
        """What signs this tab in, taken cheaply enough to do after each page."""

        async def stored() -> Any:
            async with asyncio.timeout(_ANSWER_S):
                return await self.page.evaluate(_STORAGE)

        cookies, storage = await asyncio.gather(self.context.cookies(), stored(), return_exceptions=True)
        return {"cookies": cookies if isinstance(cookies, list) else []} | (
            storage if isinstance(storage, dict) else {}
        )

    async def film(self, path: Path) -> bool:
        """Record the tab until the browser closes. False if that is already being done."""
        if self._filmed:
            return False
        await self.page.screencast.start(path=path, size={"width": WIDTH, "height": HEIGHT})
        self._filmed = self.page
        return True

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
            async with asyncio.timeout(_ANSWER_S):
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

    async def aim(self, action: Action) -> None:
        with contextlib.suppress(Error):
            box = await self.element(action).bounding_box(timeout=1000)
            if box and not 0 <= box["y"] < HEIGHT - 20:
                await actions.turn_wheel(self, box["y"] - HEIGHT / 2)
                box = await self.element(action).bounding_box(timeout=1000)
            if box:
                await self.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=12)

    async def perform(self, action: Action, within_s: float, is_irreversible: bool = False) -> Any:
        began = time.monotonic()
        self.context.set_default_timeout(within_s * 1000)
        if not action.only_looks:
            self.dialogs, self.unexpected_dialog = [], None
            self.refusals.clear()
        try:
            result = await actions.VERBS[action.verb](self, action, within_s)
            if is_irreversible or action.verb in ("click", "press", "select", "check", "upload"):
                await actions.see_through(self, began, within_s, is_irreversible)
        except Error as error:
            is_slow = isinstance(error, playwright.TimeoutError)
            message = Text(f"The browser could not finish: {reason(error)}", f"浏览器未能完成操作：{reason(error)}")
            raise UnsettledError("UI_NOT_READY" if is_slow else "BROWSER_FAILED", message, transient=is_slow) from None
        return result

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

    async def picture(self, within_s: float = _ANSWER_S) -> bytes:
        """The tab as a JPEG, with nothing painted over. Quicker than Playwright's, which waits for fonts."""
        if not self._camera or self._camera[0] is not self.page:
            self._camera = self.page, await self.context.new_cdp_session(self.page)
        wanted = {"format": "jpeg", "quality": 75, "optimizeForSpeed": True}
        async with asyncio.timeout(within_s):
            taken = await self._camera[1].send("Page.captureScreenshot", wanted)
        return base64.b64decode(taken["data"])

    async def screenshot(self, path: Path, is_secret: IsSecret, whole_page: bool = False) -> None:
        frames = [frame for frame in self.page.frames if frame.url]
        is_plain = not whole_page and path.suffix == self.picture_suffix
        async with asyncio.timeout(_ANSWER_S):
            # Most pages show no secret, so the plain picture is taken while they are searched for one.
            marked, plain = await asyncio.gather(
                asyncio.gather(*(_mark(frame, is_secret) for frame in frames)),
                self.picture() if is_plain else asyncio.sleep(0, b""),
            )
        masks = [locator for locator in marked if locator]
        if path.suffix.lower() == ".pdf":
            style = (
                await self.page.add_style_tag(content="[data-sayso-secret] { visibility: hidden }") if masks else None
            )
            await self.page.pdf(path=path, print_background=True)
            if style:
                await style.evaluate("style => style.remove()")
        elif masks or not is_plain:
            await self.page.screenshot(path=path, mask=masks, mask_color="#333", full_page=whole_page)
        else:
            path.write_bytes(plain)


async def _mark(frame: Frame, is_secret: IsSecret) -> Locator | None:
    if secret := list(filter(is_secret, json.loads(await frame.evaluate(script("texts"), None)))):
        await frame.evaluate(script("texts"), secret)
        return frame.locator("[data-sayso-secret]")
    return None


def _merged(kept: Any, state: dict[str, Any] | None) -> Any:
    if not state:
        return kept or None
    origins = {each["origin"]: each for each in (kept or {}).get("origins", [])}
    if state.get("local"):
        entries = [{"name": name, "value": value} for name, value in state["local"].items()]
        origins[state["origin"]] = origins.get(state["origin"], {}) | {
            "origin": state["origin"],
            "localStorage": entries,
        }
    return {"cookies": state["cookies"], "origins": list(origins.values())}
