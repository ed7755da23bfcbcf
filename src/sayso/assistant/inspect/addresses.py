"""Opens addresses that the person named, to plan from what they really hold. Only reading is done."""

import asyncio
import contextlib
from typing import TYPE_CHECKING

from sayso.assistant.inspect.context import Context
from sayso.assistant.inspect.request import Request
from sayso.errors import StepError
from sayso.flow.editing import Json
from sayso.text import Text

if TYPE_CHECKING:
    from sayso.service.browser.pages import PageView

_PATIENCE_S = 5


async def visit(context: Context, request: Request, url: object) -> None:
    """Put the address's reply among the context's, if it was named and can be read now."""
    if not context.may_visit or url not in [each.url for each in request.addresses] or url in context.replies:
        return
    from sayso.drivers import http

    context.hooks.activity(Text("Looking at what the address gives", "正在查看该地址返回的内容"))
    with contextlib.suppress(StepError):
        context.replies[str(url)] = (await http.send("GET", str(url), timeout_s=_PATIENCE_S)).parsed()


async def page_after(context: Context, nodes: list[Json]) -> "PageView | None":
    """The page as these browser nodes leave it, if it can be reached without doing anything irreversible."""
    if not context.may_visit or not nodes or "gap(" in str(nodes):
        return None
    from sayso.service.browser.pages import inspect_page

    context.hooks.activity(Text("Looking at the page", "正在查看页面"))
    try:
        page = await asyncio.to_thread(inspect_page, context.space, nodes)
    except StepError:
        return None
    context.seen_selectors |= {
        selector for each in page.elements for selector in (each.selector, each.next) if selector
    }
    return page if page.performed == len(nodes) else None
