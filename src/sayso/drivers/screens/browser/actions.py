"""What each verb does in a browser, once its element is ready."""

import asyncio
import contextlib
import math
import time
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import Error, Locator, Page, TimeoutError

from sayso.drivers.outbound import check_host
from sayso.drivers.screens.browser import paging
from sayso.drivers.screens.browser.launch import reason
from sayso.drivers.screens.browser.tabs import ENTER_FRAME, Tabs
from sayso.drivers.screens.obstacles import PERMISSION_DENIED, RATE_LIMITED, obstacle_in
from sayso.drivers.screens.pace import TYPED_CHARACTERS
from sayso.drivers.screens.screen import Action
from sayso.drivers.screens.waiting import BlockedError, NotReadyError, excerpt
from sayso.errors import StepError, UnsettledError
from sayso.text import Text

_NOTCH_PX = 120
_TAKES_KEYS = "e => !e.matches('[type^=date], [type=time], [type=month], [type=week], [type=range], [type=color]')"
_TEXT = """e => e.localName === 'select' ? [...e.selectedOptions].map(option => option.label).join(', ')
  : e.matches('[type=checkbox], [type=radio]') ? String(e.checked)
  : e.matches('input, textarea') ? e.value : (e.innerText ?? e.textContent).trim()"""


async def _open(browser: Tabs, action: Action, within_s: float) -> None:
    url, began = action.value, time.monotonic()
    host = urlsplit(url).hostname or ""
    await check_host(host)
    browser.frame = None
    try:
        await browser.page.goto(url, wait_until=action.options.get("until", "load"))
    except TimeoutError:
        slow = Text(f"{host} did not finish loading in {within_s:g} s.", f"{host} 在 {within_s:g} 秒内没有加载完。")
        raise UnsettledError("UI_NOT_READY", slow, transient=True) from None
    except Error as error:
        if browser.refusals:
            raise browser.refusals[-1] from None
        # An error status with no page behind it is judged below, like one with a page.
        if not any((exchange.status or 0) >= 400 for exchange in browser.traffic.since(began)):
            cause = reason(error).partition(" at ")[0]
            message = Text(f"{host} could not be opened ({cause}).", f"无法打开 {host}（{cause}）。")
            if "SSL_PROTOCOL_ERROR" in cause:
                plain = f"http://{urlsplit(url).netloc.rpartition('@')[2]}"
                message = Text(
                    f"{host} does not use HTTPS at this address. Try {plain}",
                    f"{host} 的这个地址不支持 HTTPS，请改用 {plain}",
                )
            raise UnsettledError("CONNECTION_FAILED", message, transient=True) from None
    loaded = browser.traffic.loaded.get(browser.page)
    if (status := (loaded and loaded.status) or 200) >= 400:
        obstacle = obstacle_in(await browser.look(Action("wait")), Action("wait"), is_ready=False)
        if obstacle and obstacle.halts:
            raise BlockedError(obstacle)
        if not obstacle:
            message = Text(f"{host} answered with HTTP {status}.", f"{host} 返回了 HTTP {status}。")
            raise (UnsettledError if status >= 500 else StepError)("HTTP_ERROR", message, transient=status >= 500)


async def _click(browser: Tabs, action: Action, within_s: float) -> None:
    button, count = action.options.get("button", "left"), action.options.get("count", 1)
    await browser.element(action).click(button=button, click_count=count, position=browser.clear_point)


async def _type(browser: Tabs, action: Action, within_s: float) -> None:
    box, text = browser.element(action), action.value
    if action.options.get("is_secret"):
        # Keeps it out of the video and the live view too.
        await box.evaluate("e => e.style.setProperty('-webkit-text-security', 'disc')")
    if not (browser.pace.is_human or action.options.get("by_key")) or not await box.evaluate(_TAKES_KEYS):
        await box.fill(text)
        return
    await box.fill("")
    for character in text[:TYPED_CHARACTERS].replace("\r\n", "\n"):
        # As keys, a line break would submit the form and a tab would leave the box.
        await (_paste(browser, box, character) if character < " " else box.press_sequentially(character))
        await browser.pace.beat()
    if rest := text[TYPED_CHARACTERS:]:
        await _paste(browser, box, rest)


async def _paste(browser: Tabs, box: Locator, text: str) -> None:
    if await box.evaluate("e => (e.focus(), e.localName === 'input')"):
        text = " ".join(text.splitlines()) or " "
    await browser.page.keyboard.insert_text(text)


async def _select(browser: Tabs, action: Action, within_s: float) -> None:
    box = browser.element(action)
    if await box.evaluate("e => (e.control ?? e).localName === 'select'"):
        await box.select_option(action.value)
        return
    await box.click()
    for wanted in action.value:
        await browser.pace.beat()
        await browser.matches("body").get_by_role("option", name=wanted, exact=True).click()


async def _check(browser: Tabs, action: Action, within_s: float) -> None:
    await browser.element(action).set_checked(action.value)


async def _press(browser: Tabs, action: Action, within_s: float) -> None:
    try:
        await (browser.element(action) if action.selector else browser.page.keyboard).press(action.value)
    except Error as error:
        if "Unknown key" not in str(error):
            raise
        message = Text(
            f'"{action.value}" is not a key. Write one like Enter, Tab, ArrowDown or Control+A.',
            f"“{action.value}”不是按键名。写法如 Enter、Tab、ArrowDown 或 Control+A。",
        )
        raise StepError("BAD_PROP", message) from None


async def _hover(browser: Tabs, action: Action, within_s: float) -> None:
    await browser.element(action).hover()


async def turn_wheel(browser: Tabs, pixels: float) -> None:
    notches = min(40, math.ceil(abs(pixels) / _NOTCH_PX))
    for _ in range(notches):
        await browser.page.mouse.wheel(0, pixels / notches)
        await browser.pace.beat()


async def _scroll(browser: Tabs, action: Action, within_s: float) -> None:
    element = browser.element(action)
    if action.value is None:
        await element.scroll_into_view_if_needed()
        return
    scroller = "e" if action.selector else "document.scrollingElement"
    at, end = await element.evaluate(f"e => [{scroller}.scrollTop, {scroller}.scrollHeight - {scroller}.clientHeight]")
    way = {"top": -at, "bottom": end - at}.get(action.value, action.value)
    steps = min(40, math.ceil(abs(way) / _NOTCH_PX)) if browser.pace.is_human else 1
    for done in range(1, steps + 1):
        await element.evaluate(
            f"(e, top) => {scroller}.scrollTo({{top, behavior: 'instant'}})", at + way * done / steps
        )
        await browser.pace.beat()


async def _upload(browser: Tabs, action: Action, within_s: float) -> None:
    element = browser.element(action)
    if await element.evaluate("e => (e.control ?? e).type === 'file'"):
        await element.set_input_files(action.value)
        return
    async with browser.page.expect_file_chooser() as chooser:
        await element.click()
    await (await chooser.value).set_files(action.value)


async def _download(browser: Tabs, action: Action, within_s: float) -> str:
    async with browser.page.expect_download() as started:
        await browser.element(action).click(position=browser.clear_point)
    download = await started.value
    await download.save_as(action.value)
    return download.suggested_filename


async def _read(browser: Tabs, action: Action, within_s: float) -> str | None:
    if attribute := action.options.get("attribute"):
        return await browser.element(action).first.get_attribute(attribute)
    texts = await browser.element(action).evaluate_all(f"found => found.map({_TEXT})")
    return str(texts[0] if texts else await browser.element(action).evaluate(_TEXT))


async def _wait(browser: Tabs, action: Action, within_s: float) -> None:
    """Being ready is all there is to it."""


async def _dialog(browser: Tabs, action: Action, within_s: float) -> None:
    browser.next_dialog = action.options


async def _frame(browser: Tabs, action: Action, within_s: float) -> None:
    outer = browser.frame + ENTER_FRAME if browser.frame else ""
    browser.frame = action.selector and outer + action.selector


async def _tab(browser: Tabs, action: Action, within_s: float) -> None:
    deadline, current = time.monotonic() + within_s, browser.page
    while not (found := await _find_tab(browser, action.value)):
        if time.monotonic() > deadline:
            cause = Text(f'There is no tab "{action.value}".', f"没有“{action.value}”标签页。")
            raise NotReadyError(cause, await browser.look(Action("wait")), action)
        await asyncio.sleep(0.05)
    browser.page = found
    await found.bring_to_front()
    await found.wait_for_load_state("domcontentloaded")
    if action.options.get("close") and found is not current:
        await current.close()


async def _find_tab(browser: Tabs, wanted: str) -> Page | None:
    pages = browser.context.pages
    if wanted == "newest":
        return pages[-1] if pages[-1] is not browser.page else None
    if wanted == "first":
        return pages[0]
    for page in reversed(pages):
        with contextlib.suppress(Error):
            if wanted in page.url or wanted in await page.title():
                return page
    return None


async def see_through(browser: Tabs, began: float, within_s: float, is_irreversible: bool) -> None:
    """Wait for the requests that an action set off. Those of an irreversible one decide its outcome."""
    with contextlib.suppress(Error, asyncio.TimeoutError):
        # A round trip through the page, after which its handlers have run and their requests are known.
        async with asyncio.timeout(within_s):
            await browser.page.evaluate("() => new Promise(done => setTimeout(done))")
    await browser.traffic.settle(began, within_s)
    with contextlib.suppress(Error):
        await browser.page.wait_for_load_state("domcontentloaded")
    sent = browser.traffic.since(began)
    writes = [exchange for exchange in sent if exchange.writes]
    if browser.unexpected_dialog is not None:
        message = Text(
            f'The page asked "{browser.unexpected_dialog}", and Sayso cancelled. '
            "To answer otherwise, put a browser_dialog node before this one.",
            f"页面弹出“{browser.unexpected_dialog}”，已按取消处理。如需确认，请在此节点前添加 browser_dialog 节点。",
        )
        raise (UnsettledError if writes else StepError)("UNEXPECTED_DIALOG", message)
    if browser.refusals and any(exchange.is_page and exchange.failure for exchange in sent):
        raise UnsettledError(browser.refusals[-1].code, browser.refusals[-1].message)
    judged = writes or [exchange for exchange in sent if exchange.is_page][:1]
    if not is_irreversible or not judged:
        return
    statuses = [exchange.status for exchange in judged if exchange.status]
    if not statuses or max(statuses) >= 500:
        answer = f"HTTP {max(statuses)}" if statuses else judged[0].failure or "timeout"
        message = Text(f"It was sent, but did not end well ({answer}).", f"操作已发出，但未正常结束（{answer}）。")
        raise UnsettledError("HTTP_ERROR" if statuses else "NO_REPLY", message)
    if len(statuses) == len(judged) and all(status >= 400 and status != 404 for status in statuses):
        if stop := {429: RATE_LIMITED, 403: PERMISSION_DENIED}.get(statuses[0]):
            raise BlockedError(stop)
        said = excerpt((await browser.look(Action("wait"))).text)
        message = Text(
            f"The system refused it (HTTP {statuses[0]}): {said}", f"系统拒绝了操作（HTTP {statuses[0]}）：{said}"
        )
        raise StepError("HTTP_ERROR", message)


VERBS: dict[str, Callable[[Tabs, Action, float], Awaitable[Any]]] = {
    "open": _open,
    "click": _click,
    "type": _type,
    "select": _select,
    "check": _check,
    "press": _press,
    "hover": _hover,
    "scroll": _scroll,
    "upload": _upload,
    "download": _download,
    "read": _read,
    "read_all": paging.read_all,
    "wait": _wait,
    "capture": _wait,
    "dialog": _dialog,
    "frame": _frame,
    "tab": _tab,
}
