"""Sayso's own template filters, by the name that a template uses. An exported script holds a copy of this module."""

import datetime as dt
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

_WRITTEN_AMOUNT = re.compile(r"[-+]?(\d+|\d{1,3}(,\d{3})+)(\.\d+)?", re.ASCII)
_MONTH_NAMES = "January February March April May June July August September October November December"
_DAY_NAMES = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"


class UnfitValue(ValueError):
    """Its two arguments say why, in English and in Chinese."""


def _to_decimals(value: Any, decimals: int) -> Decimal:
    text = f"{Decimal(f'{value:.15g}'):f}" if isinstance(value, float) else str(value).strip()
    if not _WRITTEN_AMOUNT.fullmatch(text):
        raise UnfitValue(f'"{text[:40]}" is not a number', f"“{text[:40]}”不是数字")
    # Adding zero drops the sign of -0.00.
    return Decimal(text.replace(",", "")).quantize(Decimal(1).scaleb(-decimals), ROUND_HALF_UP) + 0


def format_number(value: Any, decimals: int = 0, mark: str = ".") -> str | None:
    """1,234.50, or with a comma as the decimal mark 1.234,50."""
    if value is None or value == "":
        return None
    text = f"{_to_decimals(value, decimals):,f}"
    return text.translate(str.maketrans(".,", ",.")) if mark == "," else text


def format_money(value: Any, symbol: str = "", decimals: int = 2, mark: str = ".") -> str | None:
    text = format_number(value, decimals, mark)
    return text and "-" * text.startswith("-") + symbol + text.removeprefix("-")


def capital_amount(value: Any) -> str | None:
    """As on a Chinese cheque: 壹仟贰佰元零伍分."""
    import cn2an  # type: ignore[import-untyped]

    if value is None or value == "":
        return None
    amount = _to_decimals(value, 2)
    return "负" * (amount < 0) + str(cn2an.an2cn(f"{abs(amount):f}", "rmb"))


def format_date(value: Any, format: str = "YYYY-MM-DD") -> str | None:
    """The format is written as D MMMM YYYY or YYYY年M月D日, with other words in brackets, or as for strftime."""
    if value is None or value == "":
        return None
    text = str(value).strip()
    try:
        moment = dt.datetime.fromisoformat(f"{text}-01" if re.fullmatch(r"\d{4}-\d\d", text) else text)
    except ValueError:
        raise UnfitValue(
            f'"{text[:40]}" is not a date such as 2026-03-01', f"“{text[:40]}”不是 2026-03-01 这样的日期"
        ) from None
    if "%" in format:
        return moment.strftime(format)
    month, day = _MONTH_NAMES.split()[moment.month - 1], _DAY_NAMES.split()[moment.weekday()]
    parts = {"YYYY": moment.year, "YY": f"{moment:%y}", "MMMM": month, "MMM": month[:3], "MM": f"{moment:%m}"}
    parts |= {"M": moment.month, "DDDD": day, "DDD": day[:3], "DD": f"{moment:%d}", "D": moment.day}
    parts |= {"HH": f"{moment:%H}", "H": moment.hour, "SS": f"{moment:%S}"}

    def written(found: re.Match[str]) -> str:
        if found[1] is not None:
            return found[1]
        # As in a spreadsheet, mm after a colon is minutes, and case does not matter.
        name = found[0].upper()
        if name == "MM" and format[: found.start()].endswith(":"):
            return f"{moment:%M}"
        return str(parts[name])

    return re.sub(rf"\[([^\]]*)\]|{'|'.join(parts)}", written, format, flags=re.IGNORECASE | re.ASCII)


FILTERS: dict[str, Callable[..., Any]] = {
    "date": format_date,
    "number": format_number,
    "money": format_money,
    "capital_amount": capital_amount,
    "大写": capital_amount,
}
