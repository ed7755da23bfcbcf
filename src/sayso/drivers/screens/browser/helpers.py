"""Playwright's helper process, which is slow to start, so one that a run is done with waits for the next."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from playwright.async_api import Playwright, async_playwright

_ANSWER_S = 2


class Helpers:
    """Each serves one run at a time and holds no browser in between, so runs share nothing."""

    def __init__(self) -> None:
        self._spare: Playwright | None = None
        self._keeps_one = False

    @classmethod
    @contextlib.asynccontextmanager
    async def keeping_one(cls) -> AsyncIterator["Helpers"]:
        helpers = cls()
        helpers._keeps_one = True
        try:
            yield helpers
        finally:
            helpers._keeps_one = False
            if spare := await helpers._take_spare():
                await spare.stop()

    @contextlib.asynccontextmanager
    async def lend(self) -> AsyncIterator[Playwright]:
        helper = await self._take_spare() or await async_playwright().start()
        try:
            yield helper
            if self._keeps_one and not self._spare:
                self._spare = helper
        finally:
            if self._spare is not helper:
                await helper.stop()

    async def _take_spare(self) -> Playwright | None:
        """None also if it has died while it waited."""
        spare, self._spare = self._spare, None
        try:
            async with asyncio.timeout(_ANSWER_S):
                if spare:
                    await (await spare.request.new_context()).dispose()
        except Exception:
            return None
        return spare
