"""What a person may have done to a form while they had the run's browser."""

import asyncio
import contextlib

from playwright.async_api import Error

from sayso.drivers.screens.browser.browser import Browser
from sayso.drivers.screens.browser.takeovers import TAKEOVERS
from sayso.drivers.screens.browser.traffic import page_of
from sayso.drivers.screens.obstacles import is_signing_in
from sayso.drivers.screens.waiting import BlockedError
from sayso.nodes import Effect, Step
from sayso.nodes.screens.trail import Trail, Watch

_IS_FILLED = "found => found.some(box => box.value || box.innerText?.trim())"


def what_to_watch(step: Step, trail: Trail, blocked: BlockedError) -> Watch:
    """Passing a sign-in or a check is a submission too, but not of the workflow's form."""
    is_irreversible = step.effect is Effect.IRREVERSIBLE
    if trail.in_flight == step.idempotency_key:
        return "nothing"  # its outcome is going to be asked about anyway
    if blocked.was_ready:
        return "nothing" if is_signing_in(blocked.sight) and not is_irreversible else "every page"
    return "the form's page" if is_irreversible or (trail.form and not trail.is_sign_in_form) else "nothing"


async def look_over(step: Step, browser: Browser, trail: Trail, since: float) -> bool:
    """Note on the trail what became of its form. False if nobody has had the browser."""
    watch, trail.watch = trail.watch, None
    was_used = browser.was_taken_over
    if was_used or not browser.is_alive:
        was_used |= await asyncio.to_thread(TAKEOVERS.find, step.store, step.run_id) is not None
    if not (watch or was_used):
        return False
    is_paused = watch is None
    watch = watch or ("nothing" if trail.is_sign_in_form else "every page")
    if not browser.is_alive:
        trail.may_be_sent |= was_used and watch != "nothing"
        return True
    await browser.close_dialog(accept=False)
    loaded = browser.traffic.loaded.get(browser.page)
    has_moved = bool(loaded and loaded.began >= since)
    written = {page for page, at in browser.traffic.written_from.items() if at >= since}
    if watch != "nothing" and trail.form and (has_moved or not await _is_still_filled(browser, trail)):
        trail.is_form_lost = True
    if watch == "every page":
        # A form can also be sent as an address.
        trail.may_be_sent |= bool(written) or trail.is_form_lost or (has_moved and not is_paused)
    elif watch == "the form's page":
        trail.may_be_sent |= page_of(trail.place) in written
    if is_paused and trail.may_be_sent:
        # What the page said before is not known, so nothing that it says now may count as a sign of success.
        trail.text_before = await browser.text()
    return True


async def forget_takeover(step: Step) -> None:
    await asyncio.to_thread(TAKEOVERS.delete, step.store, step.run_id)


async def _is_still_filled(browser: Browser, trail: Trail) -> bool:
    typed = {action.selector: action.value for action in trail.form if action.verb == "type" and action.selector}
    with contextlib.suppress(Error):
        return all([await browser.matches(box).evaluate_all(_IS_FILLED) for box, text in typed.items() if text])
    return False
