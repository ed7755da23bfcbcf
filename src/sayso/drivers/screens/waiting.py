"""Waiting for an element to be ready, and telling a slow screen from a wrong one."""

import asyncio
import re
import time

from sayso.drivers.screens.obstacles import Obstacle, obstacle_in
from sayso.drivers.screens.screen import Action, Screen, Sight, Target
from sayso.errors import StepError
from sayso.text import Text, suggest

WAIT_S = 30
# A challenge that clears itself, or a sign-in form that only flashes by, needs nobody.
_OBSTACLE_STAYS_S = 1
# A script may be about to fill an element, but it may also just be empty.
_EMPTY_FOR_S = 5
_LOADING = re.compile(r"(loading|please wait|(正在)?加载中?|请稍[候后等])?[.…]+|loading|加载中", re.IGNORECASE)
_QUOTED_CHARACTERS = 200


def excerpt(text: str) -> str:
    """Never cut inside a word, since half a secret would not be masked."""
    words = " ".join(text.split())
    return words if len(words) <= _QUOTED_CHARACTERS else re.sub(r"[!-~]+$", "", words[:_QUOTED_CHARACTERS]) + "…"


class NotReadyError(StepError):
    def __init__(self, cause: Text, sight: Sight, action: Action) -> None:
        words, name = excerpt(sight.text), sight.title or sight.place
        seen = Text(f'"{name}" shows: {words or "nothing"}', f"“{name}”当前显示：{words or '空白'}")
        super().__init__("UI_NOT_READY", cause + seen, transient=True)
        self.sight = sight
        self.action = action
        self._parts = cause, seen

    def explain(self, remedy: Text) -> None:
        self.message = self._parts[0] + remedy + self._parts[1]


class BlockedError(StepError):
    def __init__(self, obstacle: Obstacle, was_ready: bool = False, sight: Sight | None = None) -> None:
        super().__init__(obstacle.code, obstacle.message, halts=obstacle.halts)
        self.was_ready = was_ready
        self.sight = sight or Sight()


async def until_ready(screen: Screen, action: Action, within_s: float) -> Sight:
    """Raises BlockedError or NotReadyError."""
    began = time.monotonic()
    blocked_since: float | None = None
    while True:
        sight = await screen.look(action)
        now = time.monotonic()
        is_over = now - began >= within_s
        lack = _lack(action, sight)
        obstacle = obstacle_in(sight, action, is_ready=lack is None)
        blocked_since = (blocked_since or now) if obstacle and obstacle.is_certain else None
        if obstacle and (is_over or (blocked_since and (obstacle.halts or now - blocked_since >= _OBSTACLE_STAYS_S))):
            raise BlockedError(obstacle, was_ready=lack is None, sight=sight)
        if lack and is_over:
            raise NotReadyError(lack + Text(f"Waited {within_s:g} s.", f"已等待 {within_s:g} 秒。"), sight, action)
        if not (lack or obstacle) and (is_over or now - began > _EMPTY_FOR_S or not _is_blank(action, sight.target)):
            return sight
        await asyncio.sleep(min(0.25, 0.02 + (now - began) / 10))


def _is_blank(action: Action, target: Target) -> bool:
    reads_text = action.verb == "read" and not action.options.get("attribute")
    return reads_text and not target.is_field and not target.text.strip()


def _lack(action: Action, sight: Sight) -> Text | None:
    """Why the action cannot start yet."""
    if (part := action.options.get("place")) and part not in sight.place:
        return Text(f'The address does not contain "{part}".', f"网址中没有“{part}”。")
    if action.selector is None:
        return None
    it, need, target = action.selector, action.need, sight.target
    if need == "hidden":
        return Text(f"{it} is still there.", f"{it} 仍未消失。") if target.visible else None
    if not target.attached:
        return Text(f"Nothing matches {it}.", f"找不到 {it}。")
    if not target.visible and need != "attached":
        return Text(f"{it} is hidden.", f"{it} 处于隐藏状态。")
    if (count := target.visible or target.attached) > 1 and action.verb not in ("wait", "read_all"):
        return Text(f"{it} matches {count} elements; it must match one.", f"{it} 匹配到 {count} 个元素，应只有一个。")
    if not target.is_enabled and need in ("enabled", "clickable", "editable"):
        return Text(f"{it} is disabled.", f"{it} 不可用。")
    if target.covered_by is not None and need == "clickable":
        cover = excerpt(target.covered_by)
        return Text(f'{it} is covered by "{cover}".', f"{it} 被“{cover}”遮挡。")
    if not target.is_editable and need == "editable":
        return Text(f"{it} takes no typing.", f"{it} 不能输入。")
    if action.verb in ("read", "read_all") and (target.is_busy or _LOADING.fullmatch(target.text.strip())):
        return Text(f"{it} is still loading.", f"{it} 仍在加载。")
    if action.verb == "wait" and action.value and action.value not in target.text:
        return Text(f'{it} does not say "{action.value}".', f"{it} 中没有“{action.value}”。")
    if action.verb == "select" and target.choices is not None:
        for wanted in (wanted for wanted in action.value if wanted not in target.choices):
            cause = Text(f'{it} has no option "{wanted}".', f"{it} 没有选项“{wanted}”。")
            return cause + suggest(wanted, target.choices)
    return None


async def prepare(screen: Screen, action: Action, within_s: float) -> Sight:
    """Everything before an action that changes nothing: the pause, the wait and the pointer's way there."""
    if not action.only_looks:
        await screen.pace.turn()
    if action.verb in ("open", "tab", "dialog"):
        return Sight()
    sight = await until_ready(screen, action, within_s)
    if action.verb == "type" and (most := sight.target.max_length) is not None and len(action.value) > most:
        message = Text(
            f"{action.selector} takes {most} characters and the text has {len(action.value)}, so nothing was typed.",
            f"{action.selector} 最多输入 {most} 个字符，而内容有 {len(action.value)} 个，因此没有输入。",
        )
        raise StepError("TEXT_TOO_LONG", message)
    if screen.pace.is_human and action.selector and not action.only_looks:
        await screen.aim(action)
        sight = await until_ready(screen, action, within_s)
    return sight


async def do(screen: Screen, action: Action, within_s: float = WAIT_S) -> None:
    """Wait for a safe action's element, and do it."""
    await prepare(screen, action, within_s)
    await screen.perform(action, within_s)
    screen.pace.acted()
