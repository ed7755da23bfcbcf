"""Reading a table or a list, page after page."""

import asyncio
import contextlib
import re
import time
from collections import Counter
from typing import Any

from playwright.async_api import Error

from sayso.drivers.screens.browser.pagers import rank_as_next
from sayso.drivers.screens.browser.scripts import script
from sayso.drivers.screens.browser.tabs import Tabs
from sayso.drivers.screens.screen import Action
from sayso.drivers.screens.waiting import NotReadyError, do, until_ready
from sayso.errors import StepError
from sayso.text import Text

MAX_PAGES = 2000
_CONTROLS = "a[href], a[onclick], button, input[type=submit], input[type=button], [role=button], li[class*=next]"
# A table with a header and no rows may be waiting for them, and a "next" button may be disabled while it does.
_SETTLE_S = 2
_ITEMS = """(found, name) => ({header: [], rows: found
  .flatMap(e => !name && e.matches('ul, ol, [role=list]') ? [...e.children] : [e])
  .map(e => [name ? e.getAttribute(name) : (e.innerText ?? e.textContent).trim()])})"""


async def read_all(browser: Tabs, action: Action, within_s: float) -> dict[str, Any]:
    """The `header`, the `rows` of every page, how many `pages` there were, and whether it `has_more`."""
    following, most = action.options.get("next"), action.options.get("max_pages")
    page = await _page_after(browser, action, None, within_s)
    header, rows, pages = page["header"], list(page["rows"]), 1
    while following and pages != most and await _has_more(browser, following, is_first=pages == 1):
        if pages >= MAX_PAGES:
            message = Text(
                f"There are more than {MAX_PAGES:,} pages. Narrow the search, or set max_pages.",
                f"超过了 {MAX_PAGES:,} 页。请缩小查询范围，或设置 max_pages。",
            )
            raise StepError("LIMIT_EXCEEDED", message)
        await do(browser, Action("click", f"{following} >> visible=true >> nth=0", "clickable"), within_s)
        before, page = page, await _page_after(browser, action, page, within_s)
        rows += _added(before["rows"], page["rows"])
        pages += 1
    has_more = pages != most and await _offers_more(browser)
    return {"header": header, "rows": rows, "pages": pages, "has_more": has_more}


async def _page_after(browser: Tabs, action: Action, before: Any, within_s: float) -> Any:
    began = time.monotonic()
    while True:
        sight = await until_ready(browser, action, within_s)
        waited_s = time.monotonic() - began
        with contextlib.suppress(Error):
            page = await _extract(browser, action)
            is_new = before is None or page["rows"] != before["rows"]
            is_loading = _is_loading(page["rows"])
            # An empty page after a full one is far likelier to be on its way than to be the last.
            is_filled = page["rows"] or waited_s > (min(_SETTLE_S, within_s) if before is None else within_s)
            if is_new and is_filled and not is_loading:
                return page
        if waited_s > within_s:
            cause = Text(
                'No new rows came. If this is the last page, give a "next" that matches only while there are more.',
                "没有出现新的行。如果这已是最后一页，请让“next”只在还有下一页时才匹配。",
            )
            raise NotReadyError(cause, sight, Action("wait"))
        await asyncio.sleep(0.05)


def _is_loading(rows: list[Any]) -> bool:
    words = (rows and rows[-1][0]) or ""
    return bool((re.match if len(rows) == 1 else re.fullmatch)(r"(loading|(正在)?加载中?)[.…]*", words, re.I))


async def _extract(browser: Tabs, action: Action) -> Any:
    found = browser.element(action)
    if action.options.get("is_table"):
        return await found.evaluate(script("table"))
    return await found.evaluate_all(_ITEMS, action.options.get("attribute"))


async def _has_more(browser: Tabs, following: str, is_first: bool) -> bool:
    looking = Action("wait", following)
    with contextlib.suppress(Error):
        await browser.page.wait_for_load_state("domcontentloaded")
    sight = await browser.look(looking)
    if sight.target.visible and not sight.target.is_enabled:
        await asyncio.sleep(0.3)
        sight = await browser.look(looking)
    if is_first and not sight.target.attached and await _offers_more(browser):
        # One page and a stale selector look alike, and the second would silently drop rows.
        cause = Text(f"There is a next page, but nothing matches {following}.", f"还有下一页，但找不到 {following}。")
        raise NotReadyError(cause, sight, Action("click", following))
    return bool(sight.target.visible) and sight.target.is_enabled


async def _offers_more(browser: Tabs) -> bool:
    controls = await browser.matches(_CONTROLS).evaluate_all(script("pager"))
    return any(rank_as_next(names) is not None for names in controls)


def _added(before: list[Any], now: list[Any]) -> list[Any]:
    """A "Load more" keeps the rows that were there, where a "Next" replaces them."""
    earlier = Counter(map(tuple, before))
    if len(now) <= len(before) or earlier - Counter(map(tuple, now)):
        return now
    added = []
    for row in now:
        earlier[tuple(row)] -= 1
        added += [row] if earlier[tuple(row)] < 0 else []
    return added
