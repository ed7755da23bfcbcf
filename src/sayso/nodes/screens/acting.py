"""One action on any screen as a step: the wait, the hand-over, the claim and the evidence."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator, Callable
from itertools import count
from typing import Any, NoReturn

from sayso.drivers.screens.obstacles import SIGNED_OUT, signs_in_or_out
from sayso.drivers.screens.screen import Action, Screen, Sight
from sayso.drivers.screens.waiting import WAIT_S, BlockedError, NotReadyError, prepare
from sayso.flow.questions import Question
from sayso.nodes import Effect, File, Step, StepError, Text, UnsettledError

log = logging.getLogger(__name__)

_ON_THE_SCREEN = Text('Deal with it on that screen, then answer "done".', "请在该屏幕上处理，然后回答“done”。")
_IN_THE_APP = Text(
    "Take over the browser on this run's page in the app, deal with it, and hand it back.",
    "请在应用的运行页面接管浏览器，处理完后交还。",
)


def patience_s(step: Step) -> float:
    return step.node.timeout_s or WAIT_S


def is_secret_in(step: Step) -> Callable[[str], bool]:
    return lambda text: step.mask(text) != text


async def act(step: Step, screen: Screen, action: Action, line: Text) -> Any:
    """For a screen that keeps its own state through a crash. A browser does not, and goes through `browsing`."""
    step.progress(line)
    key = f"{screen.family}:in_flight"
    in_flight = step.recall(key)
    is_verifying = bool(in_flight) and in_flight["node"] == step.node.id and action.only_looks
    async with screen.lock, handling_trouble(step, screen, may_ask=not is_verifying), _minding_the_form(step, screen):
        result = await attempt(
            step,
            screen,
            action,
            None,
            lambda sight: step.keep(key, {"node": step.node.id, "text": step.mask(sight.text)}),
        )
    if is_verifying:
        refuse_stale(step.mask(result), in_flight["text"])
    elif in_flight or step.effect is Effect.IRREVERSIBLE:
        step.keep(key, None)
    return result


def refuse_stale(read: str | None, text_before: str) -> None:
    """An unknown outcome must not be settled by the last item's "Saved"."""
    if (read or "") in text_before:
        message = Text("This was there before the click, so it proves nothing.", "点击前已有此内容，不能作为依据。")
        raise StepError("UI_NOT_READY", message)


async def attempt(
    step: Step,
    screen: Screen,
    action: Action,
    within_s: float | None = None,
    before_claim: Callable[[Sight], object] | None = None,
) -> Any:
    is_irreversible, within_s = step.effect is Effect.IRREVERSIBLE, within_s or patience_s(step)
    try:
        sight = await prepare(screen, action, within_s)
    except BlockedError as blocked:
        if blocked.was_ready and not action.only_looks:
            screen.left_to_person = step.idempotency_key
        raise
    except NotReadyError:
        if screen.left_to_person != step.idempotency_key:
            raise
        return await _done_by_person(step, screen)
    screen.left_to_person = None
    if is_irreversible:
        await show(step, screen, "before")
        if before_claim:
            before_claim(sight)
        await step.claim()
    began, may_be_signed_out = time.monotonic(), is_irreversible and not signs_in_or_out(sight, action)
    try:
        result = await screen.perform(action, within_s, is_irreversible)
    except StepError as error:
        if may_be_signed_out and error.code == "HTTP_ERROR":
            await _hand_over_if_signed_out(step, screen, began)
        raise
    finally:
        if not action.only_looks:
            screen.pace.acted()
    if may_be_signed_out:
        await _hand_over_if_signed_out(step, screen, began)
    if is_irreversible:
        await show(step, screen, "after")
    return result


async def _done_by_person(step: Step, screen: Screen) -> None:
    """The element was there when a person took over and is gone now, so they probably used it."""
    screen.left_to_person = None
    step.note(done_by_person=True)
    if step.effect is Effect.IRREVERSIBLE:
        await leave_unsettled(step)


async def leave_unsettled(step: Step) -> NoReturn:
    """A person may have done this irreversible step, so it goes to `verify` or a question."""
    await step.claim()
    message = Text("It may have been submitted while a person had the screen.", "人工接管期间可能已经提交。")
    raise UnsettledError("UI_NOT_READY", message)


async def _hand_over_if_signed_out(step: Step, screen: Screen, since: float) -> None:
    """The step stays claimed, so once someone has signed in it is verified or asked about."""
    if await screen.was_signed_out(since):
        step.note(doubt=SIGNED_OUT.message.to_json())
        raise BlockedError(SIGNED_OUT)


@contextlib.asynccontextmanager
async def _minding_the_form(step: Step, screen: Screen) -> AsyncIterator[None]:
    """With no requests to watch, a box that was emptied during a hand-over is the sign that its form was sent."""
    key = f"{screen.family}:filled"
    if (filled := step.recall(key)) and step.effect is Effect.IRREVERSIBLE:
        step.keep(key, None)
        sight = await screen.look(Action("wait"))
        if sum(not field.is_empty for field in sight.fields) < filled:
            step.keep(f"{screen.family}:in_flight", {"node": step.node.id, "text": step.mask(sight.text)})
            await leave_unsettled(step)
    try:
        yield
    except BlockedError as blocked:
        if blocked.was_ready and not blocked.halts and step.effect is Effect.IRREVERSIBLE:
            step.keep(key, sum(not field.is_empty for field in blocked.sight.fields))
        raise


@contextlib.asynccontextmanager
async def handling_trouble(step: Step, screen: Screen, may_ask: bool = True) -> AsyncIterator[None]:
    """A failure gets a screenshot, and what only a person can clear goes to one."""
    try:
        yield
    except StepError as error:
        if may_ask:
            await show(step, screen, "failure")
            if isinstance(error, BlockedError) and not error.halts:
                await _hand_over(step, screen, error)
        raise


async def _hand_over(step: Step, screen: Screen, blocked: BlockedError) -> NoReturn:
    question = Question(
        kind="handover",
        code=blocked.code,
        message=blocked.message + (_IN_THE_APP if screen.family == "browser" else _ON_THE_SCREEN),
        choices=("done",),
        details={"screen": screen.family},
    )
    # The obstacle was seen just now, so every answer so far is spent. The first new question ends the step.
    for asked in count():
        await step.ask(question, str(asked))
    raise AssertionError


async def show(step: Step, screen: Screen, moment: str) -> None:
    """Evidence is never a reason to fail: the screen may be gone, which is what the step's own error says."""
    path = step.files.scratch(f"-{moment}{screen.picture_suffix}")
    for is_last in (False, True):
        try:
            await screen.screenshot(path, is_secret_in(step))
        except Exception as error:
            if is_last:
                log.info("No screenshot for %s: %s", step.node.id, type(error).__name__)
            else:
                await asyncio.sleep(0.1)
        else:
            step.show(path)
            return


async def save_picture(step: Step, screen: Screen, path: str, replace: bool, **options: Any) -> File:
    step.progress(Text("Taking a screenshot", "正在截图"))
    with step.files.writing(path, replace=replace) as target:
        await screen.screenshot(target, is_secret_in(step), **options)
    return step.files.written[-1]
