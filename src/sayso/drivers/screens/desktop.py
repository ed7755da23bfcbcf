"""A desktop program, through the system's accessibility tree."""

import asyncio
import contextlib
import os
import re
import shutil
import subprocess
import time
from collections.abc import Callable
from pathlib import Path, PurePath
from typing import Any, TypeVar, cast

from sayso.drivers.screens.pace import TYPED_CHARACTERS
from sayso.drivers.screens.redaction import save_without
from sayso.drivers.screens.screen import Action, Field, IsSecret, Screen, Sight, Target
from sayso.errors import StepError, UnsettledError, missing_extra
from sayso.text import Text, suggest

try:
    import xa11y
    from PIL import Image
except ImportError:
    raise missing_extra("desktop") from None

T = TypeVar("T")

_CONTROLS = ("text_field", "text_area", "combo_box", "spin_button", "check_box", "list")


def _allowed() -> list[str]:
    return [entry for entry in os.environ.get("SAYSO_PROGRAMS", "").split(os.pathsep) if entry]


def _not_allowed(name: str) -> StepError:
    message = Text(
        f'"{name}" is not among the programs that workflows may use. The owner can add it to SAYSO_PROGRAMS.',
        f"“{name}”不在工作流可使用的程序之列。管理员可以把它加入 SAYSO_PROGRAMS。",
    )
    return StepError("PROGRAM_NOT_ALLOWED", message, halts="run")


def launch(program: str, arguments: list[str]) -> int:
    """Start an allowed program, which outlives Sayso, and give its process id."""
    path = shutil.which(program)
    if program not in _allowed() and (path is None or path not in map(shutil.which, _allowed())):
        raise _not_allowed(program)
    if path is None:
        message = Text(f'"{program}" was not found. Give its full path.', f"找不到“{program}”，请填写完整路径。")
        raise StepError("PROGRAM_NOT_FOUND", message)
    env = {name: it for name, it in os.environ.items() if not (name.startswith("SAYSO_") or name.endswith("_KEY"))}
    quiet = subprocess.DEVNULL
    env["QT_LINUX_ACCESSIBILITY_ALWAYS_ON"] = "1"
    started = subprocess.Popen(
        [path, *arguments], env=env, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
    )
    return started.pid


class Desktop(Screen):
    family = "desktop"

    def __init__(self) -> None:
        super().__init__()
        self._app: xa11y.App | None = None
        self._title: str | None = None
        self._pointer = (0, 0)

    @property
    def is_attached(self) -> bool:
        return self._app is not None

    async def attach(self, title: str | None, pid: int | None, within_s: float) -> str:
        """Wait for a window by a part of its title or by its process, and give its title."""
        deadline = time.monotonic() + within_s
        while True:
            windows = await _call(_open_windows)
            named = [(app, name) for app, name in windows if title is None or title in name]
            fitting = [each for each in named if each[0].pid == pid] or (named if title else [])
            if fitting:
                names = {PurePath(entry).stem.casefold() for entry in _allowed()}
                usable = [
                    (app, name)
                    for app, name in fitting
                    if app.pid == pid or PurePath(app.name).stem.casefold() in names
                ]
                if not usable:
                    raise _not_allowed(fitting[0][0].name)
                self._app, self._title = usable[0][0], title
                self.pace.acted()
                return usable[0][1]
            if time.monotonic() > deadline:
                cause = (
                    Text(f'No window has "{title}" in its title.', f"没有标题包含“{title}”的窗口。")
                    if title
                    else Text('The program opened no window. Give its "title".', "程序没有打开窗口。请填写“title”。")
                )
                raise StepError("WINDOW_NOT_FOUND", cause + suggest(title or "", (name for _, name in windows)))
            await asyncio.sleep(0.2)

    def _all(self, selector: str = "*") -> list[xa11y.Element]:
        assert self._app
        return self._app.locator(selector).elements()

    def _matches(self, selector: str) -> list[xa11y.Element]:
        if not selector.startswith("label="):
            return self._all(selector)
        everything, wanted = self._all(), selector.removeprefix("label=").strip("\"'")
        return [each for each in everything if each.role in _CONTROLS and _label(each, everything) == wanted]

    def _element(self, action: Action) -> xa11y.Element:
        found = [each for each in self._matches(action.selector or "") if each.visible]
        if not found:
            raise StepError("UI_NOT_READY", Text(f"{action.selector} went away.", f"{action.selector} 已消失。"))
        return found[0]

    async def look(self, action: Action) -> Sight:
        return await _call(lambda: self._look(action))

    def _look(self, action: Action) -> Sight:
        try:
            shown = [each for each in self._all() if each.visible]
            matches = self._matches(action.selector) if action.selector else []
            visible = [each for each in matches if each.visible]
            choices = _choices(visible[0]) if visible and action.verb == "select" else []
        except (xa11y.PlatformError, xa11y.SelectorNotMatchedError):  # the program is closing, or has closed
            return Sight(title=self._title or "")
        target, it = Target(attached=len(matches)), next(iter(visible), None)
        if it:
            target = Target(
                attached=len(matches),
                visible=len(visible),
                is_enabled=it.enabled,
                is_editable=it.editable,
                is_button=it.role == "button",
                is_field=it.role in _CONTROLS,
                is_busy=it.busy,
                text=_text(it),
                choices=[each.name or "" for each in choices] or None,
            )
        windows = [each.name or "" for each in shown if each.role in ("window", "dialog", "alert")]
        return Sight(
            title=windows[-1] if windows else "",
            text="\n".join(dict.fromkeys(filter(None, (each.name or each.value for each in shown)))),
            headings=windows,
            fields=[
                Field(
                    hint=_label(each, shown),
                    is_empty=not each.value,
                    is_password=is_password_box(each.raw, _label(each, shown)),
                    is_target=bool(it and it.bounds == each.bounds),
                )
                for each in shown
                if each.role == "text_field" and each.editable
            ],
            target=target,
        )

    async def aim(self, action: Action) -> None:
        # The action itself needs no pointer, so a desktop that lends none loses nothing.
        with contextlib.suppress(StepError):
            if not (box := (await _call(lambda: self._element(action))).bounds):
                return
            (x, y), self._pointer = self._pointer, (box.x + box.width // 2, box.y + box.height // 2)
            way = [(x + (self._pointer[0] - x) * n // 12, y + (self._pointer[1] - y) * n // 12) for n in range(1, 13)]
            await _call(lambda: list(map(xa11y.input_sim().move_to, way)))

    async def perform(self, action: Action, within_s: float, is_irreversible: bool = False) -> Any:
        element = await _call(lambda: self._element(action))
        if action.verb == "read":
            return _text(element)
        if action.verb == "type":
            for end in range(1, min(len(action.value), TYPED_CHARACTERS)) if self.pace.is_human else ():
                await _call(lambda: element.set_value(action.value[:end]))  # noqa: B023  (awaited at once)
                await self.pace.beat()
            await _call(lambda: element.set_value(action.value))
        elif action.verb == "select":
            await _call(lambda: _choose(element, action.value[0]))
        elif action.verb == "click":
            await _call(lambda: _press(element))
        return None

    async def screenshot(self, path: Path, is_secret: IsSecret) -> None:
        def take() -> None:
            assert self._app
            # Only the program's own window: the rest of the desktop is not the workflow's business.
            frame = [each for each in _windows_of(self._app) if each.visible][-1]
            shot, at = xa11y.screenshot(element=frame), frame.bounds
            assert at
            secret = [each.bounds for each in self._all() if is_secret(each.value or "") or is_secret(each.name or "")]
            corners = [(box.x - at.x, box.y - at.y, box.width, box.height) for box in secret if box]
            k = shot.scale
            boxes = [(x * k, y * k, (x + width) * k, (y + height) * k) for x, y, width, height in corners]
            save_without(Image.frombytes("RGBA", (shot.width, shot.height), shot.pixels), boxes, path)

        await _call(take)


async def _call(work: Callable[[], T]) -> T:
    try:
        return await asyncio.to_thread(work)
    except xa11y.InvalidSelectorError as error:
        message = Text(
            f"That is not a selector ({error}). Write one like button[name='OK'] or label=Name.",
            f"选择器无效（{error}）。写法如 button[name='确定'] 或 label=姓名。",
        )
        raise StepError("BAD_PROP", message) from None
    except xa11y.XA11yError as error:
        message = Text(f"The desktop refused: {error}", f"桌面操作失败：{error}")
        raise UnsettledError("DESKTOP_FAILED", message) from None


def _windows_of(app: xa11y.App) -> list[xa11y.Element]:
    # In the library's stubs, the method App.list shadows the type.
    return cast(list[xa11y.Element], app.windows())


def _open_windows() -> list[tuple[xa11y.App, str]]:
    try:
        apps = xa11y.App.list()
    except xa11y.XA11yError as error:
        message = Text(
            f"No desktop can be reached ({error}). Run Sayso in a desktop session, with accessibility allowed.",
            f"无法访问桌面（{error}）。请在已登录的桌面会话中运行 Sayso，并允许辅助功能。",
        )
        raise StepError("WINDOW_NOT_FOUND", message) from None
    found = []
    for app in apps:
        with contextlib.suppress(xa11y.XA11yError):
            found += [(app, window.name or "") for window in _windows_of(app) if window.visible]
    return found


def _text(element: xa11y.Element) -> str:
    if element.checked is not None:
        return str(element.checked == "on").lower()
    return element.value or ("" if element.editable else element.name) or ""


def _label(control: xa11y.Element, others: list[xa11y.Element]) -> str:
    """Its name, else the nearest text to its left or just above it, since many programs name no box."""
    box = control.bounds
    if control.name or not box:
        return control.name or ""
    near = []
    for text in others:
        if text.role == "static_text" and text.name and (at := text.bounds):
            if box.y <= at.y + at.height / 2 <= box.y + box.height and at.x < box.x:
                near.append((0, box.x - at.x, text.name))
            elif 0 <= box.y - at.y - at.height <= box.height and abs(at.x - box.x) < box.height:
                near.append((1, box.y - at.y, text.name))
    return min(near)[2].rstrip(":： ") if near else ""


def is_password_box(raw: dict[str, object], label: str) -> bool:
    """Linux and macOS give it a role. xa11y does not pass on Windows' IsPassword, so there its name has to tell."""
    kind = " ".join(str(raw.get(key, "")) for key in ("atspi_role", "ax_role", "ax_subrole", "class_name"))
    name = f"{label} {raw.get('automation_id', '')}"
    return bool(re.search("password|securetext", kind, re.I) or re.search("password|pwd|密[码碼]|口令", name, re.I))


def _choices(element: xa11y.Element) -> list[xa11y.Element]:
    found = []
    for child in element.children():
        found += [child] if child.role in ("menu_item", "list_item") else _choices(child)
    return found


def _choose(element: xa11y.Element, wanted: str) -> None:
    if not _choices(element):
        element.expand()
    choice = next((each for each in _choices(element) if each.name == wanted), None)
    if choice is None:
        cause = Text(f'There is no option "{wanted}".', f"没有选项“{wanted}”。")
        raise StepError("UI_NOT_READY", cause + suggest(wanted, (each.name or "" for each in _choices(element))))
    if "select" in choice.actions:
        choice.select()
    else:
        _press(choice)


def _press(element: xa11y.Element) -> None:
    if "press" in element.actions:
        element.press()
    elif "toggle" in element.actions:
        element.toggle()
    else:
        xa11y.input_sim().click(element)
