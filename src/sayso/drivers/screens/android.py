"""An Android device, through uiautomator2."""

import asyncio
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from sayso.drivers.screens.pace import TYPED_CHARACTERS
from sayso.drivers.screens.redaction import save_without
from sayso.drivers.screens.screen import Action, Field, IsSecret, Screen, Sight, Target
from sayso.errors import StepError, UnsettledError, missing_extra
from sayso.text import Text

try:
    import adbutils  # type: ignore[import-untyped]
    import uiautomator2  # type: ignore[import-untyped]
    from uiautomator2 import exceptions
    from uiautomator2.xpath import PageSource, XPathError, strict_xpath  # type: ignore[import-untyped]
except ImportError:
    raise missing_extra("android") from None

T = TypeVar("T")

_FAULTS = (exceptions.BaseException, adbutils.AdbError, OSError)
_FOCUS_S = 3
# Where the finger starts and ends, as parts of the width and the height.
_SWIPES = {
    "up": (0.5, 0.75, 0.5, 0.25),
    "down": (0.5, 0.25, 0.5, 0.75),
    "left": (0.8, 0.5, 0.2, 0.5),
    "right": (0.2, 0.5, 0.8, 0.5),
}


def _not_ready(cause: object) -> Text:
    return Text(
        f"The Android device is not ready ({cause}). Connect and unlock it, and allow USB debugging.",
        f"安卓设备未就绪（{cause}）。请连接并解锁设备，同时允许 USB 调试。",
    )


async def _call(work: Callable[[], T]) -> T:
    try:
        return await asyncio.to_thread(work)
    except XPathError:
        message = Text(
            "That is not a selector. Write an element's text, @ and its resource id, or an XPath.",
            "选择器无效。请填写元素的文字、@ 加资源 ID，或 XPath。",
        )
        raise StepError("BAD_PROP", message) from None
    except _FAULTS as error:
        raise UnsettledError("DEVICE_NOT_READY", _not_ready(error), transient=True) from None


class Android(Screen):
    family = "android"

    def __init__(self, device: Any) -> None:
        super().__init__()
        self._device = device
        self.serial: str = device.serial

    @classmethod
    async def connect(cls, serial: str | None) -> "Android":
        device = await _call(lambda: uiautomator2.connect(serial))
        if not (await _call(lambda: device.info)).get("screenOn", True):
            raise StepError("DEVICE_NOT_READY", _not_ready("screen off"), transient=True)
        return await _call(lambda: cls(device))

    def _nodes(self, selector: str | None) -> tuple[list[Any], list[Any]]:
        """Everything on the screen, and what the selector matches."""
        root = PageSource(self._device.dump_hierarchy()).root
        spaces = {"re": "http://exslt.org/regular-expressions"}
        matches = root.xpath(strict_xpath(selector), namespaces=spaces) if selector else []
        return root.xpath("//*[@bounds]"), [each for each in matches if hasattr(each, "attrib")]

    async def look(self, action: Action) -> Sight:
        nodes, matches = await _call(lambda: self._nodes(action.selector))
        nodes = [each for each in nodes if _shows(each)]
        visible = list(filter(_shows, matches))
        target = Target(attached=len(matches))
        if visible:
            it = visible[0]
            target = Target(
                attached=len(matches),
                visible=len(visible),
                is_enabled=it.get("enabled") != "false",
                is_editable=_is_box(it),
                is_button=not _is_box(it),
                is_field=_is_box(it),
                text=_text(it),
            )
        # The status bar's clock and battery are not what the app shows.
        said = [_text(each) for each in nodes if _text(each) and "status" not in each.get("resource-id", "")]
        return Sight(
            title=nodes[0].get("package", "") if nodes else "",
            text="\n".join(said),
            headings=said[:2],
            fields=[
                Field(
                    hint=" ".join(each.get(name, "") for name in ("hint", "content-desc", "resource-id")),
                    is_empty=not _text(each),
                    is_password=each.get("password") == "true",
                    is_target=each in visible,
                )
                for each in filter(_is_box, nodes)
            ],
            target=target,
        )

    async def perform(self, action: Action, within_s: float, is_irreversible: bool = False) -> Any:
        if action.verb == "open":
            await self._open(action.value, action.options["restart"], within_s)
        elif action.verb == "swipe":
            duration_s = 0.5 if self.pace.is_human else 0.1
            await _call(lambda: self._device.swipe(*_SWIPES[action.value], duration=duration_s))
        elif action.verb == "press":
            await self._input("keyevent", f"KEYCODE_{action.value.upper()}")
        elif action.verb == "read":
            return _text(await self._element(action))
        else:
            left, top, right, bottom = _box(await self._element(action))
            await self._input("tap", str((left + right) // 2), str((top + bottom) // 2))
            if action.verb == "type":
                await self._type(action)
        return None

    async def _input(self, *arguments: str) -> None:
        # Through the shell: the library sends its own calls a second time when one gets no answer.
        done = await _call(lambda: self._device.shell(["input", *arguments]))
        if done.exit_code:
            raise UnsettledError("DEVICE_NOT_READY", _not_ready(done.output.strip()[:200]))

    async def _element(self, action: Action) -> Any:
        for each in filter(_shows, (await _call(lambda: self._nodes(action.selector)))[1]):
            return each
        raise StepError("UI_NOT_READY", Text(f"{action.selector} went away.", f"{action.selector} 已消失。"))

    async def _type(self, action: Action) -> None:
        deadline = time.monotonic() + _FOCUS_S
        while (await self._element(action)).get("focused") != "true":
            if time.monotonic() > deadline:
                message = Text(f"{action.selector} did not take the cursor.", f"{action.selector} 未能获得焦点。")
                raise StepError("UI_NOT_READY", message)
            await asyncio.sleep(0.1)
        # Not `send_keys`, which would leave a password on the clipboard.
        box, text = self._device(focused=True), action.value
        for end in range(1, min(len(text), TYPED_CHARACTERS)) if self.pace.is_human else ():
            await _call(lambda: box.set_text(text[:end]))  # noqa: B023  (awaited at once)
            await self.pace.beat()
        await _call(lambda: box.set_text(text))

    async def _open(self, package: str, restart: bool, within_s: float) -> None:
        if package not in await _call(self._device.app_list):
            message = Text(f'The app "{package}" is not installed on the device.', f"设备上没有安装应用“{package}”。")
            raise StepError("APP_NOT_FOUND", message)
        await _call(lambda: self._device.app_start(package, stop=restart))
        deadline = time.monotonic() + within_s
        while (front := (await _call(self._device.app_current))["package"]) != package:
            if time.monotonic() > deadline:
                message = Text(
                    f'"{package}" did not open; "{front}" is in front.', f"“{package}”未能打开，当前是“{front}”。"
                )
                raise StepError("UI_NOT_READY", message, transient=True)
            await asyncio.sleep(0.2)

    async def screenshot(self, path: Path, is_secret: IsSecret) -> None:
        def take() -> None:
            secret = [_box(each) for each in self._nodes(None)[0] if is_secret(_text(each))]
            save_without(self._device.screenshot(), secret, path)

        await _call(take)


def _box(node: Any) -> tuple[int, int, int, int]:
    left, top, right, bottom = map(int, re.findall(r"-?\d+", node.get("bounds", "[0,0][0,0]")))
    return left, top, right, bottom


def _shows(node: Any) -> bool:
    left, top, right, bottom = _box(node)
    return right > left and bottom > top and node.get("visible-to-user") != "false"


def _is_box(node: Any) -> bool:
    return bool(node.tag.endswith(("EditText", "AutoCompleteTextView")))


def _text(node: Any) -> str:
    text: str = node.get("text", "")
    if _is_box(node):
        # An empty box gives its hint as its text.
        return "" if text == node.get("hint") else text
    return text or str(node.get("content-desc", ""))
