"""Reading a table or a list, page after page."""

import asyncio
import contextlib
import re
import time
from typing import Any

from playwright.async_api import Error

from sayso.drivers.screens.browser.scripts import script
from sayso.drivers.screens.browser.tabs import Tabs
from sayso.drivers.screens.screen import Action
from sayso.drivers.screens.waiting import NotReadyError, do, until_ready
from sayso.errors import StepError
from sayso.text import Text

MAX_PAGES = 2000
NEXT_PAGE = re.compile(r"^\W*(next( page)?|下一?页|后一?页)\W*$", re.IGNORECASE)
# A table with a header and no rows may be waiting for them, and a "next" button may be disabled while it does.
_SETTLE_S = 2
_ITEMS = """(found, name) => ({header: [], rows: found
  .flatMap(e => !name && e.matches('ul, ol, [role=list]') ? [...e.children] : [e])
  .map(e => [name ? e.getAttribute(name) : (e.innerText ?? e.textContent).trim()])})"""


async def read_all(browser: Tabs, action: Action, within_s: float) -> dict[str, Any]:
    """The `header`, the `rows` of every page, and how many `pages` there were."""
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
        page = await _page_after(browser, action, page, within_s)
        rows += page["rows"]
        pages += 1
    return {"header": header, "rows": rows, "pages": pages}


async def _page_after(browser: Tabs, action: Action, before: Any, within_s: float) -> Any:
    began = time.monotonic()
    while True:
        sight = await until_ready(browser, action, within_s)
        waited_s = time.monotonic() - began
        with contextlib.suppress(Error):
            page = await _extract(browser, action)
            is_new = before is None or page["rows"] != before["rows"]
            is_loading = len(page["rows"]) == 1 and re.match(r"loading|(正在)?加载", page["rows"][0][0] or "", re.I)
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
    if is_first and not sight.target.attached:
        # One page and a stale selector look alike, and the second would silently drop rows.
        offered = browser.matches("a[href], button:enabled").filter(has_text=NEXT_PAGE, visible=True)
        if await offered.evaluate_all("found => found.some(e => !e.closest('.disabled, [aria-disabled=true]'))"):
            cause = Text(
                f"There is a next page, but nothing matches {following}.", f"还有下一页，但找不到 {following}。"
            )
            raise NotReadyError(cause, sight, Action("click", following))
    return bool(sight.target.visible) and sight.target.is_enabled
