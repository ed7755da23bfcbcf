"""Telling the control that leads to more rows: "Next", an arrow, or "Load more"."""

import re
from collections.abc import Iterable

NEXT_PAGE = re.compile(
    r"^\W*((go to )?next( page)?|(load|show|view|see) more( \w+)?|下一?[页頁]|后一?页|(点击)?(加载|显示|查看)更多)\W*$",
    re.IGNORECASE,
)
# Where both are there, the double arrow leads to the last page.
_SIGNS = (NEXT_PAGE, re.compile(r"^[›>❯⟩→▶▸]$"), re.compile(r"^(»|>>|≫)$"))


def rank_as_next(names: Iterable[str]) -> int | None:
    """0 for the surest sign, and None for a control that is not for the next page."""
    stripped = [name.strip() for name in names]
    return next((rank for rank, sign in enumerate(_SIGNS) if any(map(sign.match, stripped))), None)
