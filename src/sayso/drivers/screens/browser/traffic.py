"""The requests that a page makes, watched to know when an action is over and how it ended."""

import asyncio
import re
import time
from collections import deque
from dataclasses import dataclass
from urllib.parse import urlsplit
from weakref import WeakKeyDictionary

from playwright.async_api import BrowserContext, Error, Page, Request, Response

# A request that stays open this long beside an answered one is a subscription, not part of the action.
LINGER_S = 3
_CAPTCHA_SERVICE = re.compile(r"captcha|challenges\.cloudflare|arkoselabs|geetest|dun\.163")


@dataclass
class Exchange:
    request: Request
    began: float
    is_page: bool
    status: int | None = None
    failure: str | None = None
    is_over: bool = False

    @property
    def writes(self) -> bool:
        return self.request.method not in ("GET", "HEAD", "OPTIONS")


def _site(url: str) -> list[str]:
    host = urlsplit(url).hostname or ""
    return host.split(".")[-2:]


def page_of(url: str) -> str:
    return url.partition("#")[0].partition("?")[0]


class Traffic:
    def __init__(self, context: BrowserContext) -> None:
        self._open: dict[Request, Exchange] = {}
        self._recent: deque[Exchange] = deque(maxlen=200)
        # What each tab shows is the answer to this.
        self.loaded: WeakKeyDictionary[Page, Exchange] = WeakKeyDictionary()
        # When each page last sent something that may change data, to any site.
        self.written_from: dict[str, float] = {}
        context.on("request", self._began)
        context.on("response", self._answered)
        context.on("requestfinished", self._ended)
        context.on("requestfailed", self._ended)

    def _began(self, request: Request) -> None:
        if request.resource_type not in ("document", "xhr", "fetch"):
            return
        try:
            frame = request.frame
        except Error:  # a new tab's first request has no frame yet
            return
        is_page = request.resource_type == "document" and frame.parent_frame is None
        exchange = Exchange(request, time.monotonic(), is_page)
        is_captchas = _site(request.url) != _site(frame.page.url) and _CAPTCHA_SERVICE.search(request.url)
        if exchange.writes and not is_captchas:
            self.written_from[page_of(frame.page.url)] = exchange.began
        # Other sites' advertising and statistics say nothing about the action.
        if is_page or _site(request.url) in (_site(frame.url), _site(frame.page.url)):
            self._open[request] = exchange
            self._recent.append(exchange)

    def _answered(self, response: Response) -> None:
        if exchange := self._open.get(response.request):
            exchange.status = response.status
            is_download = "attachment" in response.headers.get("content-disposition", "")
            if exchange.is_page and response.status != 204 and not is_download:
                self.loaded[response.frame.page] = exchange

    def _ended(self, request: Request) -> None:
        if exchange := self._open.pop(request, None):
            exchange.is_over, exchange.failure = True, request.failure

    def since(self, moment: float) -> list[Exchange]:
        return [exchange for exchange in self._recent if exchange.began >= moment]

    async def settle(self, moment: float, within_s: float) -> None:
        """Wait for what began since the moment, and for what that leads to."""
        deadline = time.monotonic() + within_s
        while time.monotonic() < deadline:
            begun = self.since(moment)
            waiting = [exchange for exchange in begun if not exchange.is_over]
            if not waiting:
                return
            has_answer = any(exchange.status and (exchange.writes or exchange.is_page) for exchange in begun)
            is_needed = any(
                each.status is None and (each.is_page or (each.writes and not has_answer)) for each in waiting
            )
            if not is_needed and time.monotonic() - begun[0].began > LINGER_S:
                return
            await asyncio.sleep(0.005)
