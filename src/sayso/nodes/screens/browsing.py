"""A run's browser: opened once, shared by its steps, and brought back to its page when it was lost."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Any

from sayso.drivers.screens.browser import profiles, repairs
from sayso.drivers.screens.browser.browser import Browser
from sayso.drivers.screens.browser.elements import elements_of
from sayso.drivers.screens.browser.helpers import Helpers
from sayso.drivers.screens.obstacles import Obstacle
from sayso.drivers.screens.screen import Action, Sight
from sayso.drivers.screens.waiting import WAIT_S, BlockedError, NotReadyError, do, until_ready
from sayso.nodes import Effect, Step, StepError, Text, UnsettledError
from sayso.nodes.screens import handover
from sayso.nodes.screens.acting import attempt, handling_trouble, leave_unsettled, patience_s, refuse_stale
from sayso.nodes.screens.trail import Trail

_REDO_WAIT_S = 10
_NOT_RESTORED = Obstacle(
    "PAGE_NOT_RESTORED",
    Text(
        "The browser had to be reopened, and the safe steps alone did not bring the page back to where it was.",
        "浏览器已重新打开，但仅重做安全的步骤无法让页面回到原来的状态。",
    ),
)
_NO_PAGE = Text(
    "No page is open. Put a browser_open node before this one.", "还没有打开网页。请在此节点前添加 browser_open 节点。"
)


def _form_key(step: Step) -> str:
    return f"browser:form:{step.idempotency_key}"


class Visit:
    """A browser with the trail of what was done in it."""

    def __init__(self, browser: Browser, trail: Trail) -> None:
        self.browser = browser
        self.trail = trail
        # How many of the trail's actions the page has been through; None if it is not even at the trail's address.
        self._redone: int | None = None
        self._is_reopened = False
        self.idle_since = time.monotonic()

    async def open(self, step: Step, action: Action, profile: str | None, video: bool) -> Sight:
        browser, trail = self.browser, self.trail
        if profile and profile != trail.profile:
            trail = self.trail = Trail(profile)
            await browser.start(profile)
        elif trail.opened_by == step.idempotency_key:
            await self._catch_up(step)
        elif not browser.is_alive:
            await browser.start(trail.profile, trail.state)
        if video and await browser.film(path := step.files.scratch(".mp4")):
            step.show(path)
        if trail.opened_by != step.idempotency_key:
            await attempt(step, browser, action)
            is_safe = step.effect is not Effect.IRREVERSIBLE
            trail.restart(action.value if is_safe else None, None, is_whole=is_safe)
            trail.state, trail.in_flight, trail.last_node = (
                await browser.snapshot(),
                None,
                [step.node.id, step.node.type],
            )
            self._redone, self._is_reopened = 0, False
        trail.opened_by, trail.place = None, browser.page.url
        try:
            sight = await until_ready(browser, Action("wait"), patience_s(step))
        except BlockedError as blocked:
            trail.opened_by = None if blocked.halts else step.idempotency_key
            raise
        finally:
            trail.keep(step)
        return sight

    def is_verifying(self, step: Step) -> bool:
        return self.trail.last_node[:1] == [step.node.id] and self.trail.last_node[1] != step.node.type

    async def act(self, step: Step, action: Action) -> Any:
        browser, trail = self.browser, self.trail
        await self._catch_up(step)
        if step.effect is Effect.IRREVERSIBLE:
            await self._make_sure_of_form(step)
        began, key = time.monotonic(), step.idempotency_key
        turns_pages = bool(action.options.get("next"))
        if turns_pages:
            # If this is broken off, it must begin again at the first page.
            self._redone = None
        is_shaky = self._is_reopened and not trail.is_whole and not self.is_verifying(step)

        def before_claim(sight: Sight) -> None:
            trail.in_flight, trail.text_before, trail.last_node = key, sight.text, [step.node.id, step.node.type]
            trail.keep(step)

        try:
            within_s = min(patience_s(step), _REDO_WAIT_S) if is_shaky else None
            result = await attempt(step, browser, action, within_s, before_claim)
        except NotReadyError as error:
            if is_shaky:
                self._is_reopened = False
                raise BlockedError(_NOT_RESTORED) from None
            if not self.is_verifying(step):
                await self._propose(step, error)
            raise
        except StepError as error:
            if trail.in_flight == key and step.effect is Effect.IRREVERSIBLE:
                # Whatever the page shows now, another try needs the form as it was.
                self._redone = None if browser.traffic.since(began) else self._redone
                is_handed_over = isinstance(error, BlockedError) and not error.halts
                trail.in_flight = key if isinstance(error, UnsettledError) or is_handed_over else None
                trail.keep(step)
            raise
        if action.verb == "read":
            self._distrust_if_stale(step, result, is_shaky)
        if turns_pages or not action.only_looks:
            await self._record(step, action, began)
        return result

    async def _make_sure_of_form(self, step: Step) -> None:
        """Before a submission: nobody has made it already, and the page holds what is to be sent."""
        trail = self.trail
        if trail.may_be_sent:
            trail.may_be_sent, self.browser.left_to_person = False, None
            trail.in_flight, trail.last_node = step.idempotency_key, [step.node.id, step.node.type]
            trail.keep(step)
            await leave_unsettled(step)
        if step.node.verify and not trail.form and (sent := Trail.recall(step, _form_key(step))):
            # It was sent before, and a person has said that it did not go through.
            trail.url, trail.actions, trail.is_too_long = sent.url, sent.actions, sent.is_too_long
            trail.is_form_lost = True
        if trail.is_form_lost:
            trail.is_form_lost, self._redone = False, None
            await self._catch_up(step)

    async def read_elsewhere(self, step: Step, action: Action, url: str) -> Any:
        """Read in a tab of its own, which leaves the run's page as it is."""
        browser = self.browser
        if not browser.is_alive:
            await browser.start(self.trail.profile, self.trail.state)
            self._redone, self._is_reopened = None, True
        page, frame = browser.page, browser.frame
        browser.page = aside = await browser.context.new_page()
        try:
            await do(browser, Action("open", value=url), patience_s(step))
            return await attempt(step, browser, action)
        finally:
            browser.page, browser.frame = page, frame
            await aside.close()

    def _distrust_if_stale(self, step: Step, text: str | None, is_shaky: bool) -> None:
        if self.trail.in_flight and self.is_verifying(step):
            refuse_stale(text, self.trail.text_before)
        if is_shaky and not text:
            self._is_reopened = False
            raise BlockedError(_NOT_RESTORED)

    async def _record(self, step: Step, action: Action, began: float) -> None:
        browser, trail = self.browser, self.trail
        loaded = browser.traffic.loaded.get(browser.page)
        arrived = loaded if loaded and loaded.began >= began else None
        if step.effect is Effect.IRREVERSIBLE:
            if step.node.verify:
                replace(trail, state=None, text_before="").keep(step, _form_key(step))
            # Loading the address that the click itself asked for could do the thing again. A redirect's is safe.
            if arrived and not arrived.writes and arrived.request.redirected_from:
                trail.restart(browser.page.url, None, is_whole=False)
            else:
                trail.restart(trail.url, browser.frame, is_whole=False)
            trail.state, trail.in_flight = await browser.snapshot(), None
        elif arrived and not arrived.writes and len(browser.context.pages) == 1:
            trail.restart(browser.page.url, browser.frame, is_whole=True)
            trail.state = await browser.snapshot()
        elif action.verb != "download":
            trail.add(action)
        if browser.dialogs:
            step.note(dialogs=browser.dialogs)
        trail.last_node, trail.place = [step.node.id, step.node.type], browser.page.url
        self._redone, self._is_reopened = len(trail.actions), False
        trail.keep(step)

    async def _catch_up(self, step: Step) -> None:
        browser, trail, is_verifying = self.browser, self.trail, self.is_verifying(step)
        if trail.in_flight not in (None, step.idempotency_key) and not is_verifying:
            # The run has gone on, so that click did happen, and its form must not be filled in again.
            trail.actions, trail.in_flight, trail.is_whole = trail.actions[: trail.before_form], None, False
            trail.is_form_lost, self._redone = False, self._redone and len(trail.actions)
        if not browser.is_alive:
            await browser.start(trail.profile, trail.state)
            self._redone, self._is_reopened = None, True
        wanted = trail.before_form if is_verifying else len(trail.actions)
        if self._redone is None or self._redone < wanted:
            step.progress(Text("Bringing the page back to where it was", "正在恢复到之前的页面"))
            await self._redo(wanted)

    async def take_back(self, step: Step) -> None:
        """Go on from where a person has left the browser."""
        browser, trail = self.browser, self.trail
        browser.remote, watch = None, trail.watch
        if not await handover.look_over(step, browser, trail, self.idle_since):
            return
        browser.was_taken_over = False
        if browser.is_alive:
            trail.state, loaded = await browser.snapshot(), browser.traffic.loaded.get(browser.page)
            was_redirected = loaded and loaded.began >= self.idle_since and loaded.request.redirected_from
            if trail.is_form_lost and watch == "the form's page":
                trail.is_form_lost, self._redone = False, None
            elif (
                self._redone is not None and was_redirected and not trail.is_form_lost and browser.page.url != trail.url
            ):
                # Nobody knows what the person's own clicks did, so only a redirect's address is safe to load again.
                trail.restart(browser.page.url, browser.frame, is_whole=False)
                self._redone = len(trail.actions)
        trail.keep(step)
        await handover.forget_takeover(step)

    def hand_over(self, step: Step, blocked: BlockedError) -> None:
        self.trail.watch = handover.what_to_watch(step, self.trail, blocked)
        if self.trail.watch != "nothing":
            self.trail.text_before = blocked.sight.text
        self.trail.keep(step)

    async def _redo(self, wanted: int) -> None:
        browser, trail = self.browser, self.trail
        if self._redone is None and trail.url:
            await do(browser, Action("open", value=trail.url), WAIT_S)
        self._redone = self._redone or 0
        try:
            if trail.is_too_long or not trail.url:
                raise StepError(_NOT_RESTORED.code, _NOT_RESTORED.message)
            for action in trail.actions[self._redone : wanted]:
                await do(browser, action, _REDO_WAIT_S)
                self._redone += 1
        except BlockedError:
            raise
        except StepError:
            # From here on the page is as the person leaves it.
            self._redone, self._is_reopened = len(trail.actions), False
            raise BlockedError(_NOT_RESTORED) from None

    async def _propose(self, step: Step, error: NotReadyError) -> None:
        """Note what the selector may have meant. Only a person's approval puts it in the workflow."""
        if not error.action.selector or error.sight.target.attached:
            return
        with contextlib.suppress(Exception):
            async with asyncio.timeout(_REDO_WAIT_S):
                elements = await elements_of(self.browser)
                offered = await repairs.located(self.browser, repairs.candidates(error.action, elements))
            if offered:
                step.note(candidates={"old": error.action.selector, "found": [each.model_dump() for each in offered]})
            if found := repairs.likeliest(error.action, elements):
                step.note(proposal={"old": error.action.selector, "new": found.selector})
                error.explain(Text(f"Did you mean {found.selector}?", f"是不是指 {found.selector}？"))
            elif offered:
                names = [each.name or each.selector for each in offered]
                error.explain(Text(f"It could be one of: {', '.join(names)}.", f"可能是其中之一：{'、'.join(names)}。"))


@contextlib.asynccontextmanager
async def visiting(step: Step, line: Text, profile: str | None = None, opens: bool = False) -> AsyncIterator[Visit]:
    """The run's browser, for this step alone."""

    @contextlib.asynccontextmanager
    async def begin() -> AsyncIterator[Visit]:
        helpers = await step.session("browser", Helpers.keeping_one, across_runs=True)
        async with Browser.opened(step.store, step.run_id, helpers) as browser:
            yield Visit(browser, Trail.recall(step) or Trail())

    if not opens and step.recall("browser") is None:
        raise StepError("NO_PAGE", _NO_PAGE)
    if profile:
        await step.hold(profiles.resource(profile))
    visit = await step.session("browser", begin)
    if visit.trail.profile:
        await step.hold(profiles.resource(visit.trail.profile))
    step.progress(line)
    async with visit.browser.lock, handling_trouble(step, visit.browser, may_ask=not visit.is_verifying(step)):
        await visit.take_back(step)
        try:
            yield visit
        except BlockedError as blocked:
            if not (blocked.halts or visit.is_verifying(step)):
                visit.hand_over(step, blocked)
            raise
        finally:
            visit.idle_since = time.monotonic()


async def browse(step: Step, action: Action, line: Text) -> Any:
    async with visiting(step, line) as visit:
        return await visit.act(step, action)
