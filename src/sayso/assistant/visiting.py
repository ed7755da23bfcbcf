"""Opens addresses that the person named, to plan from what they really hold. Only reading is done."""

import asyncio
from typing import TYPE_CHECKING

from sayso.assistant.desk import Desk
from sayso.assistant.outline import Raw
from sayso.errors import StepError
from sayso.text import Text

if TYPE_CHECKING:
    from sayso.service.browser.pages import PageView

_PATIENCE_S = 5


async def fields_at(url: str) -> tuple[str, ...]:
    """The names in an address's JSON reply, or in the first item of its list. Nothing if it cannot be read now."""
    from sayso.drivers import http

    try:
        body = (await http.send("GET", url, timeout_s=_PATIENCE_S)).parsed()
    except StepError:
        return ()
    record = body[0] if isinstance(body, list) and body else body
    return tuple(record) if isinstance(record, dict) else ()


async def page_after(desk: Desk, nodes: list[Raw]) -> "PageView | None":
    """The page as these browser nodes leave it, if it can be reached without doing anything irreversible."""
    if not desk.may_visit or not nodes or "gap(" in str(nodes):
        return None
    from sayso.service.browser.pages import inspect_page

    desk.hooks.activity(Text("Looking at the page", "正在查看页面"))
    try:
        page = await asyncio.to_thread(inspect_page, desk.space, nodes)
    except StepError:
        return None
    desk.seen_selectors |= {selector for each in page.elements for selector in (each.selector, each.next) if selector}
    return page if page.performed == len(nodes) else None
