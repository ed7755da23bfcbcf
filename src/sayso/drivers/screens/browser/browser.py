"""One browser with one profile: starting it, acting in it, and taking its picture."""

import asyncio
import base64
import contextlib
import json
import time
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from playwright import async_api as playwright
from playwright.async_api import CDPSession, Error, Frame, Locator, Page

from sayso.drivers.screens.browser import actions, profiles
from sayso.drivers.screens.browser.helpers import Helpers
from sayso.drivers.screens.browser.launch import guard_addresses, launch, reason
from sayso.drivers.screens.browser.remote import Remote
from sayso.drivers.screens.browser.scripts import script
from sayso.drivers.screens.browser.tabs import ANSWER_S, Tabs
from sayso.drivers.screens.browser.traffic import Traffic
from sayso.drivers.screens.browser.views import HEIGHT, OPEN, WIDTH
from sayso.drivers.screens.screen import Action, IsSecret
from sayso.errors import UnsettledError
from sayso.store.database import Store
from sayso.text import Text

_STORAGE = "() => ({origin: location.origin, local: {...localStorage}, session: {...sessionStorage}})"


class Browser(Tabs):
    family = "browser"
    picture_suffix = ".jpg"

    def __init__(self, driver: playwright.Playwright, store: Store) -> None:
        super().__init__()
        self._driver = driver
        self._store = store
        self._camera: tuple[Page, CDPSession] | None = None
        self._filmed: Page | None = None
        self.profile: str | None = None
        # Set while a person has the browser.
        self.remote: Remote | None = None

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
                async with asyncio.timeout(3 * ANSWER_S):
                    state = await self.context.storage_state(indexed_db=True)
                await asyncio.to_thread(profiles.save, self._store, self.profile, state)
            await self.context.close()

    async def snapshot(self) -> dict[str, Any]:
        """What signs this tab in, taken cheaply enough to do after each page."""

        async def stored() -> Any:
            async with asyncio.timeout(ANSWER_S):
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

    async def picture(self, within_s: float = ANSWER_S) -> bytes:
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
        async with asyncio.timeout(ANSWER_S):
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
