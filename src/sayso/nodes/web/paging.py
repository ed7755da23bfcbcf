"""Reads every page of an API into one table. Each page is journalled, so a resumed run goes on where it was."""

import asyncio
import copy
import re
import time
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Any, Literal, Self
from urllib.parse import unquote, urljoin, urlsplit

from pydantic import model_validator

from sayso.errors import StepError
from sayso.flow.masking import MASK
from sayso.flow.props import Props, prop
from sayso.flow.values import Table, digest, loaded
from sayso.nodes.step import Step
from sayso.nodes.web.replies import find, parts_of, pick
from sayso.text import Text

if TYPE_CHECKING:
    from sayso.drivers.http import Reply

MAX_BYTES = 200_000_000
_TRIES_WHEN_BUSY = 6
_LONGEST_WAIT_S = 3600
# A longer wait is left to the engine, which frees the worker.
_SHORT_WAIT_S = 5
_NEXT_LINK = re.compile(r"""<([^>]*)>[^<]*?;\s*rel\s*=\s*(?:"(?:[^"]*\s)?next(?:\s[^"]*)?"|next\b)""", re.IGNORECASE)
_LEADS_ON = re.compile(r"next|cursor|page_?token|continuation|has_?more", re.IGNORECASE)


class Paging(Props):
    by: Literal["page", "offset", "cursor", "next", "link"] = prop(
        "By",
        "方式",
        choices={
            "page": Text("Page number", "页码"),
            "offset": Text("Offset", "偏移量"),
            "cursor": Text("Cursor", "游标"),
            "next": Text("Next address in the reply", "响应中的下一页网址"),
            "link": Text("Link header", "Link 响应头"),
        },
    )
    parameter: str | None = prop(
        "Parameter", "参数名", None, help=Text("page, offset or cursor unless given", "默认为 page、offset 或 cursor")
    )
    send_in: Literal["query", "json"] = prop(
        "Sent in",
        "发送位置",
        "query",
        choices={"query": Text("The query", "查询参数"), "json": Text("The JSON", "JSON 内容")},
    )
    first: int | None = prop("Start at", "起始值", None, ge=0, help=Text("Page 1, or offset 0", "默认页码 1，偏移量 0"))
    next: str | None = prop(
        "Cursor or address in the reply", "响应中的游标或网址", None, help=Text("Such as meta.next", "例如 meta.next")
    )
    more: str | None = prop(
        "Whether there is more", "是否还有下一页", None, help=Text("Such as has_more", "例如 has_more")
    )
    total: str | None = prop(
        "Number of rows in all",
        "总行数",
        None,
        help=Text("Such as meta.total. It is checked.", "例如 meta.total，会用来核对。"),
    )
    per_minute: float | None = prop("Requests a minute at most", "每分钟最多请求数", None, ge=0.1)
    max_pages: int = prop("Pages at most", "最多页数", 1000, ge=1, le=100_000)
    on_limit: Literal["fail", "warn"] = prop(
        "If there are more",
        "超出页数时",
        "fail",
        choices={"fail": Text("Fail", "失败"), "warn": Text("Go on, with a warning", "给出警告并继续")},
    )

    @model_validator(mode="after")
    def _knows_the_way_on(self) -> Self:
        if self.by in ("cursor", "next") and not self.next:
            raise ValueError(Text('say in "next" where the reply has it', "请在“next”中填写它在响应中的位置"))
        return self


def _broken(en: str, zh: str) -> StepError:
    return StepError("PAGING_FAILED", Text(en, zh))


def _leads(value: Any, prefix: str = "") -> Iterator[str]:
    """The paths in a reply that look like a way to another page."""
    for name, inner in value.items() if isinstance(value, dict) else ():
        yield from _leads(inner, f"{prefix}{name}.")
        if inner and not isinstance(inner, list) and _LEADS_ON.search(name):
            yield prefix + name


class Pages:
    def __init__(
        self, paging: Paging, path: str, step: Step, send: "Callable[..., Awaitable[Reply]]", request: dict[str, Any]
    ) -> None:
        self._paging, self._path, self._step, self._send, self._request = paging, path, step, send, request
        self._is_counted = paging.by in ("page", "offset")
        self._name = paging.parameter or paging.by

    async def read(self) -> tuple[int, dict[str, str], Table]:
        """The first page's status and headers, and all rows."""
        from sayso.drivers.tables import stored

        paging = self._paging
        place: Any = (int(paging.by == "page") if paging.first is None else paging.first) if self._is_counted else None
        pages: list[dict[str, Any]] = []
        rows: list[dict[str, Any]] = []
        visited, size = set(), 0
        for number in count(1):
            page = await self._page(number, place, pages[-1]["at"] if pages else 0)
            if self._is_counted and pages and page["rows"] and page["digest"] == pages[-1]["digest"]:
                # Some APIs give their last page for every number past it.
                if number == 2 or paging.by == "offset":
                    raise self._stuck()
                break
            if number > paging.max_pages and (page["rows"] or page["goes_on"]):
                return await self._cut_short(pages[0], rows)
            pages.append(page)
            rows += page["rows"]
            if (size := size + page["size"]) > MAX_BYTES:
                limit = MAX_BYTES // 1_000_000
                raise _broken(f"The pages are over {limit} MB. Ask for less.", f"各页合计超过 {limit} MB，请缩小范围。")
            self._step.progress(Text(f"Page {number:,}: {len(rows):,} rows", f"第 {number:,} 页，共 {len(rows):,} 行"))
            if not page["goes_on"] or (page["total"] is not None and len(rows) >= page["total"]):
                break
            # Only a counted page has to be read to learn whether it is there.
            if number == paging.max_pages and not self._is_counted:
                return await self._cut_short(pages[0], rows)
            place = place + (len(page["rows"]) if paging.by == "offset" else 1) if self._is_counted else page["next"]
            if place in visited:
                raise self._stuck()
            visited.add(place)
        total = next((page["total"] for page in reversed(pages) if page["total"] is not None), len(rows))
        if total != len(rows):
            raise _broken(
                f"The API says that it has {total:,} rows, and its pages held {len(rows):,}. "
                'Check "first", or run it anew if the data was changing.',
                f"接口说共有 {total:,} 行，各页合计却是 {len(rows):,} 行。请检查“first”，或重新运行。",
            )
        table = await asyncio.to_thread(stored.from_value, rows, self._step.files.scratch(".parquet"))
        return pages[0]["status"], pages[0]["headers"], table

    async def _cut_short(self, first: dict[str, Any], rows: list[dict[str, Any]]) -> tuple[int, dict[str, str], Table]:
        from sayso.drivers.tables import stored

        limit = self._paging.max_pages
        message = Text(
            f'It stopped at its limit of {limit:,} pages ({len(rows):,} rows), and there are more. Raise "max_pages".',
            f"已达到 {limit:,} 页的上限（{len(rows):,} 行），后面还有数据。请调高“max_pages”。",
        )
        if self._paging.on_limit == "fail":
            raise StepError("MORE_PAGES", message)
        self._step.warn("MORE_PAGES", message)
        table = await asyncio.to_thread(stored.from_value, rows, self._step.files.scratch(".parquet"))
        return first["status"], first["headers"], table

    def _stuck(self) -> StepError:
        return _broken(
            f'The API gave the same page twice. Check that it takes "{self._name}", or set "more" or "total".',
            f"接口两次返回了同一页。请确认它接受参数“{self._name}”，或填写“more”或“total”。",
        )

    async def _page(self, number: int, place: Any, last_at: float) -> dict[str, Any]:
        gap_s = 60 / self._paging.per_minute if self._paging.per_minute else 0
        page: dict[str, Any] = {"again_at": last_at + gap_s}
        for attempt in count(1):
            if (wait_s := page["again_at"] - time.time()) > _SHORT_WAIT_S:
                await self._step.sleep(wait_s, f"{number}:{attempt}")
            fetch = partial(self._fetch, number, place, attempt, page["again_at"])
            if "again_at" not in (page := await self._step.remember(f"page:{number}:{attempt}", fetch)):
                break
        return page

    async def _fetch(self, number: int, place: Any, attempt: int, not_before: float) -> dict[str, Any]:
        from sayso.drivers.http import RefusedError

        await asyncio.sleep(not_before - time.time())
        self._step.restart_timeout()
        request = self._for(place)
        try:
            reply = await self._send(**request)
        except StepError as error:
            wait_s = 2**attempt if error.retry_after_s is None else error.retry_after_s
            if error.code == "RATE_LIMITED" and attempt < _TRIES_WHEN_BUSY and wait_s <= _LONGEST_WAIT_S:
                return {"again_at": time.time() + wait_s}
            is_past_end = isinstance(error, RefusedError) and error.reply.status == 404 and self._paging.by == "page"
            if is_past_end and number > 1 and not self._paging.more:
                return {"rows": [], "goes_on": False, "total": None, "size": 0}
            raise
        finally:
            self._step.restart_timeout()
        about = {"status": reply.status, "headers": reply.headers} if number == 1 else {}
        body = await self._step.read_apart(len(reply.content), reply.parsed)
        page = await self._step.off_loop(self._read, reply, body, request["url"], number)
        return about | {"at": time.time(), "size": len(reply.content)} | page

    def _for(self, place: Any) -> dict[str, Any]:
        request = copy.deepcopy(self._request)
        if place is None:
            return request
        if self._paging.by in ("next", "link"):
            # A key that the address echoes was masked in the journal, and is taken from the first request.
            address, _, query = place.partition("?")
            hidden = [pair for pair in query.split("&") if MASK in unquote(pair)]
            own = urlsplit(request["url"]).query.split("&")
            names = {unquote(pair.partition("=")[0]) for pair in hidden}
            pairs = [pair for pair in query.split("&") if pair not in hidden]
            pairs += [pair for pair in own if unquote(pair.partition("=")[0]) in names]
            params = {name: value for name, value in request["params"].items() if name in names}
            return request | {"url": f"{address}?{'&'.join(pairs)}".removesuffix("?"), "params": params}
        if self._paging.send_in == "query":
            address, _, query = request["url"].partition("?")
            pairs = [pair for pair in query.split("&") if unquote(pair.partition("=")[0]) != self._name]
            request["url"] = f"{address}?{'&'.join(pairs)}".removesuffix("?")
            request["params"][self._name] = str(place)
            return request
        *outer, last = parts_of(self._name)
        inner = request.setdefault("json", {})
        for part in outer:
            inner = inner.setdefault(part, {}) if isinstance(inner, dict) else None
        if not isinstance(inner, dict):
            raise _broken(f'The JSON has no place for "{self._name}".', f"JSON 内容中无法放入“{self._name}”。")
        inner[last] = place
        return request

    def _read(self, reply: "Reply", body: Any, url: str, number: int) -> dict[str, Any]:
        paging, body = self._paging, loaded(body, self._step.tables)
        # A missing list is no empty one: an error inside a 200 would pass for the end.
        found = [] if reply.status == 204 else pick(body, self._path)
        if not isinstance(found, list) and (found is not None or not self._path):
            lists = (
                [name for name, inner in found.items() if isinstance(inner, list)] if isinstance(found, dict) else []
            )
            such = f"{self._path}.{lists[0]}".lstrip(".") if lists else "data"
            raise _broken(
                f'Page {number} is not a list of rows. Set "path" to where they are, such as "{such}".',
                f"第 {number} 页不是行的列表。请在“path”中填写它们的位置，例如“{such}”。",
            )
        rows = [row if isinstance(row, dict) else {"value": row} for row in found or ()]
        following = None if self._is_counted else self._following(reply, body, url, number)
        goes_on = bool(rows) if self._is_counted else following is not None
        if paging.more and reply.status != 204:
            says_more = pick(body, paging.more) not in (False, None, "", "false", "0")
            if says_more and not goes_on and (paging.by != "page" or number > paging.max_pages):
                raise _broken(
                    f"Page {number} says that there is more, and gives no way to it.",
                    f"第 {number} 页说后面还有数据，却没有给出获取的方式。",
                )
            goes_on = says_more
        total = pick(body, paging.total) if paging.total and (rows or number == 1) and reply.status != 204 else None
        if total is not None and not str(total).isdecimal():
            raise _broken(f'"{paging.total}" in the reply is not a number.', f"响应中的“{paging.total}”不是数字。")
        total = None if total is None else int(total)
        return {"rows": rows, "digest": digest(rows), "next": following, "goes_on": goes_on, "total": total}

    def _following(self, reply: "Reply", body: Any, url: str, number: int) -> Any:
        from sayso.drivers.http import origin_of

        paging = self._paging
        if paging.by == "link":
            found = link[1] if (link := _NEXT_LINK.search(reply.headers.get("link", ""))) else None
        else:
            found = find(body, paging.next or "")
        if found in (None, "", False):
            # The last page has none, but so has a reply in which it is called something else.
            leads = [*_leads(body)] if number == 1 and not paging.more and not self._has_next(body) else []
            if leads:
                raise _broken(
                    f'The way to the next page was not found, yet the reply has "{leads[0]}". Check "by" and "next".',
                    f"没有找到下一页，但响应中有“{leads[0]}”。请检查“by”和“next”。",
                )
            return None
        if not isinstance(found, str | int):
            raise _broken(f'"{paging.next}" in the reply is not one value.', f"响应中的“{paging.next}”不是单个值。")
        if paging.by == "cursor":
            return found
        if origin_of(address := urljoin(url, str(found))) != origin_of(url):
            raise _broken(
                f"The next page is on another host, {origin_of(address)}, which may not get this request's keys.",
                f"下一页位于另一台主机 {origin_of(address)}，不能把本请求的密钥发给它。",
            )
        return address

    def _has_next(self, body: Any) -> bool:
        """Whether the reply has the field, even if empty."""
        try:
            return bool(self._paging.next) and pick(body, self._paging.next or "") in (None, "", False)
        except StepError:
            return False
