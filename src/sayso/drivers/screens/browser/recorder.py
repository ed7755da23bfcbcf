"""Turns what a person does in the live view into ordinary nodes."""

import asyncio
import contextlib
import json
import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from playwright.async_api import Error

from sayso.drivers.screens.browser.elements import effect_of_enter, sign_of_success
from sayso.drivers.screens.browser.remote import Remote, element_at
from sayso.drivers.screens.browser.views import Gesture, PageElement
from sayso.drivers.screens.obstacles import asks_for_code
from sayso.flow.document import Effect
from sayso.flow.templates import is_template

if TYPE_CHECKING:
    from sayso.drivers.screens.browser.browser import Browser

_VALUE = "e => e.matches('input, textarea') ? e.value : e.innerText"
_CHOSEN = """() => document.hasFocus() && document.activeElement?.matches('select:not([multiple])')
  ? document.activeElement.selectedOptions[0]?.label ?? '' : null"""
# Lists that a page draws itself. Only the same keys make the same choice there.
_STEPPED_THROUGH = ("combobox", "listbox", "menu", "menuitem", "option")


@dataclass
class Recorded:
    type: str
    props: dict[str, Any]
    # What the person saw it called.
    name: str = ""
    effect: Effect | None = None
    verify: dict[str, Any] | None = None
    is_password: bool = False
    # The notices that were there before it, which cannot be its sign of success.
    notices_before: list[str] = field(default_factory=list)


def _literal(text: str) -> str:
    return f"{{{{ {json.dumps(text, ensure_ascii=False)} }}}}" if is_template(text) else text


class Recorder(Remote):
    def __init__(self, browser: "Browser", steps: list[Recorded]) -> None:
        super().__init__(browser)
        self.steps = steps
        self._pressed: PageElement | None = None

    def follow_new_tab(self) -> bool:
        if is_new := super().follow_new_tab():
            self.steps.append(Recorded("browser_tab", {"tab": "newest"}))
        return is_new

    async def do(self, gesture: Gesture) -> None:
        browser, kind = self._browser, gesture.kind
        chosen_before = None
        if browser.open_dialog:
            if kind in ("accept", "dismiss"):
                answer = {"accept": kind == "accept"} | ({"text": _literal(gesture.text)} if gesture.text else {})
                self.steps.insert(max(1, len(self.steps) - 1), Recorded("browser_dialog", answer))
        elif kind == "down":
            self._pressed = await element_at(browser, gesture.x, gesture.y)
        elif kind == "up" and self._pressed and not self.choices:
            await self._clicked(self._pressed)
        elif kind == "choose" and self._pressed:
            self._set(self._pressed, "browser_select", option=_literal(gesture.text))
        elif kind in ("key", "text"):
            chosen_before = await self._before_key(gesture)
        await super().do(gesture)
        if browser.open_dialog:
            return
        with contextlib.suppress(Error):
            if kind in ("go", "back"):
                self.steps.append(Recorded("browser_goto", {"url": gesture.text or browser.page.url}))
            elif kind in ("text", "key"):
                # After Tab, the cursor is in another list, whose choice has not changed.
                stayed = not gesture.text.endswith("Tab")
                await self._changed(await element_at(browser, None, None), chosen_before if stayed else None)
            elif kind == "up" and self._pressed and self._pressed.node_type == "browser_check":
                await self._changed(self._pressed)

    async def _clicked(self, element: PageElement) -> None:
        if element.node_type in ("browser_click", "browser_select"):
            effect = element.effect or Effect.READ
            await self._add_action("browser_click", element, effect)
        elif element.node_type == "browser_download":
            self.steps.append(Recorded("browser_download", {"selector": element.selector}, element.name))

    async def _before_key(self, gesture: Gesture) -> str | None:
        """Record a key that presses something. Gives what a drop-down list that has the cursor shows."""
        key = "Space" if gesture.text == " " else gesture.text
        with contextlib.suppress(Error):
            if (shown := await self._chosen()) is not None:
                return shown
        if gesture.text != " " and not (gesture.kind == "key" and key in ("Enter", "Space", "ArrowDown", "ArrowUp")):
            return None
        if not (element := await element_at(self._browser, None, None)):
            return None
        if key == "Enter" or (key == "Space" and element.role != "link" and element.node_type != "browser_input"):
            await self._entered(element, key)
        elif key != "Space" and element.role in _STEPPED_THROUGH:
            await self._add_action("browser_press", element, Effect.READ, keys=key)
        return None

    async def _chosen(self) -> str | None:
        for frame in self._browser.page.frames:
            if (label := await frame.evaluate(_CHOSEN)) is not None:
                return str(label)
        return None

    async def _entered(self, element: PageElement, key: str) -> None:
        if element.node_type == "browser_input":
            with contextlib.suppress(Error):
                if effect := await effect_of_enter(self._browser.page.locator(element.selector), element):
                    await self._add_action("browser_press", element, effect, keys=key)
        else:
            await self._clicked(element)

    async def _add_action(self, type: str, element: PageElement, effect: Effect, **props: Any) -> None:
        props = {"selector": element.selector} | props
        self.steps.append(Recorded(type, props, element.name, effect, notices_before=await self._notices()))

    async def _changed(self, element: PageElement | None, chosen_before: str | None = None) -> None:
        if element is None:
            return
        if chosen_before is not None and (chosen := await self._chosen()) not in (None, chosen_before):
            self._set(element, "browser_select", option=_literal(chosen or ""))
        box = self._browser.page.locator(element.selector)
        if element.node_type == "browser_check":
            checked = await box.is_checked(timeout=1000)
            self._set(element, "browser_check", checked=checked)
        elif element.node_type == "browser_input" and not asks_for_code(" ".join([element.name, *element.markup])):
            text = await box.evaluate(_VALUE, timeout=1000)
            if text or self.steps[-1].props.get("selector") == element.selector:
                self._set(element, "browser_input", input_value=text if element.is_password else _literal(text))

    def _set(self, element: PageElement, type: str, **props: Any) -> None:
        step = Recorded(type, {"selector": element.selector} | props, element.name, is_password=element.is_password)
        last = self.steps[-1]
        if (last.type, last.props.get("selector")) == (type, element.selector):
            self.steps.pop()
        self.steps.append(step)

    async def _notices(self) -> list[str]:
        with contextlib.suppress(Error, TimeoutError):
            notice = self._browser.page.locator(sign_of_success()["props"]["selector"])
            async with asyncio.timeout(2):
                return await notice.all_inner_texts()
        return []

    async def watch_for_success(self) -> None:
        """Give the last step a `verify` once the page says that it went through."""
        last = self.steps[-1]
        if last.effect is Effect.IRREVERSIBLE and not last.verify:
            notices = await self._notices()
            if notices and notices != last.notices_before:
                last.verify = sign_of_success()

    def read(self, element: PageElement) -> None:
        following = {"next": element.next} if element.next else {}
        self.steps.append(Recorded(element.node_type, {"selector": element.selector} | following, element.name))

    def mark_success(self, element: PageElement) -> bool:
        """False if no step needs a sign."""
        last = next((step for step in reversed(self.steps) if step.effect is Effect.IRREVERSIBLE), None)
        if last:
            # A number in the message will differ next time.
            words = max(re.split(r"\S*\d\S*" if " " in element.name else r"\d+", element.name), key=len).strip()
            last.verify = sign_of_success(element.selector)
            last.verify |= {"expect": f"{json.dumps(words, ensure_ascii=False)} in result"} if words else {}
        return last is not None
