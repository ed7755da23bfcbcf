"""How fast Sayso works a screen, as SAYSO_PACE says."""

import asyncio
import os
import random
import re
import time

from sayso.errors import StepError
from sayso.text import Text

# Beyond this, a text is pasted, as a person would.
TYPED_CHARACTERS = 200
_NAMED = {"human": "1-3", "fast": "0-0"}
_LONGEST_GAP_S = 60


class Pace:
    def __init__(self, setting: str | None = None) -> None:
        setting = (setting or os.environ.get("SAYSO_PACE") or "human").strip().lower()
        bounds = re.fullmatch(r"(\d+(?:\.\d+)?)-(\d+(?:\.\d+)?)", _NAMED.get(setting, setting))
        if not bounds or not float(bounds[1]) <= float(bounds[2]) <= _LONGEST_GAP_S:
            message = Text(
                f'SAYSO_PACE is "{setting}". Set it to human, fast, or a range of up to 60 seconds such as 2-5.',
                f"SAYSO_PACE 的值“{setting}”无效。请设为 human、fast，或 60 秒以内的范围（如 2-5）。",
            )
            raise StepError("BAD_SETTING", message)
        self._gap_s = float(bounds[1]), float(bounds[2])
        self.is_human = self._gap_s[1] > 0
        self._next_at = 0.0

    def acted(self) -> None:
        self._next_at = time.monotonic() + random.uniform(*self._gap_s)

    async def turn(self) -> None:
        """Wait out the gap since the last action."""
        if (left := self._next_at - time.monotonic()) > 0:
            await asyncio.sleep(left)

    async def beat(self) -> None:
        """The moment between two keys, or two notches of the wheel."""
        if self.is_human:
            await asyncio.sleep(random.uniform(0.04, 0.12))
