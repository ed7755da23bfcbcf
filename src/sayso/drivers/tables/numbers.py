"""Numbers as people write them. Each pattern means the same to Python and to DuckDB."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass

from sayso.drivers.tables.session import literal

# A spreadsheet holds 15 digits, so a longer whole number is a code.
MAX_DIGITS = 15
# With more decimals than this, a number is a measurement and not money.
MAX_SCALE = 9

# Among numbers or dates, these mean "no value". Among text they are text.
NO_VALUE = frozenset(
    {
        "N/A",
        "n/a",
        "NA",
        "#N/A",
        "NULL",
        "null",
        "NaN",
        "nan",
        "None",
        "\\N",
        "-",
        "--",
        "–",
        "—",
        "——",
        "－",
        "/",
        "无",
    }
    # The accounting format shows zero as a dash beside the currency.
    | {form.format(sign, " " * gap) for sign in "$€£¥￥" for gap in range(5) for form in ("{0}{1}-", "-{1}{0}")}
)

_SPACE = "[ \u00a0\u202f]"
_CURRENCY = re.compile(
    r"(?:US|HK|NT|NZ|AU|CA|MX|[RACS])?\$|[元¢-¥\u20a0-\u20c0￥฿円]|(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])|kr\b\.?|zł|Kč|R[sp]\b|RM"
)
_USUAL_CODES = frozenset(["USD", "EUR", "GBP", "CNY", "RMB", "JPY", "CHF", "HKD"])
# ISO 4217. Some are also words or product names, as in PEN 12, so they count only beside cents or thousands.
_OTHER_CODES = (
    "AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BZD CAD CDF CLP "
    "CNH COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB FJD GEL GHS GIP GMD GNF GTQ GYD HNL HTG HUF IDR ILS INR IQD "
    "IRR ISK JMD JOD KES KGS KHR KMF KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR "
    "MWK MXN MYR MZN NAD NGN NIO NOK NPR NTD NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG "
    "SEK SGD SLE SOS SRD SSP SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX UYU UZS VES VND VUV WST XAF XCD XOF "
    "XPF YER ZAR ZMW ZWG"
)
_MONEY = re.compile(r"\d[.,]\d\d|\d[ '\u00a0]\d{3}")
_DRESSED = re.compile(
    r"[-−(+ ]*(?:[A-Za-z]{0,3}[^\w\s]?[ (−-]*)(\d[\d.,'’ \u00a0\u202f]*)(?:[A-Za-z]{2,3}|[^\w\s]|元)?[ )-]*"
)
_YUAN = {"¥", "￥", "元", "CNY", "RMB"}
DURATION = r"-?\d{1,7}:[0-5]\d(?::[0-5]\d)?"
_EXPONENT = r"[eE][-+]\d{1,3}"


def exact_type(digits: int, scale: int) -> str:
    if digits + scale > 18:
        return f"DECIMAL(38,{scale})"
    return f"DECIMAL(18,{scale})" if scale else "BIGINT"


def _plain(mark: str, digits: int, fraction: str) -> str:
    return rf"(?:0|[1-9]\d{{0,{digits - 1}}})(?:[{mark}]{fraction})?"


def _dressed(mark: str, fraction: str, currencies: Collection[str], is_percent: bool) -> str:
    """With grouped thousands, a currency or percent sign, and any way of writing a minus."""
    group = f"[{',' if mark == '.' else '.'}'’ \u00a0\u202f]"
    grouped = rf"(?:[1-9]\d{{0,2}}(?:{group}\d{{3}}){{1,4}}|[1-9]\d?(?:,\d\d){{1,5}},\d{{3}})(?:[{mark}]{fraction})?"
    body = f"(?:{_plain(mark, MAX_DIGITS, fraction)}|{grouped}|[{mark}]{fraction})"
    if is_percent:
        return rf"[-+−]?{body}{_SPACE}?[%％]|\({body}[%％]\)|0"
    sign = f"(?:{_SPACE}*(?:{'|'.join(map(re.escape, sorted(currencies)))}){_SPACE}*)?" if currencies else ""
    # A plus before many digits is a telephone number.
    plus = rf"\+{sign}(?:[1-9]\d{{0,2}}(?:[,.]\d{{3}})+|0|[1-9]\d{{0,5}})(?:[{mark}]{fraction})?"
    return rf"(?:[-−]?{sign}{body}|{sign}[-−]{body}|{sign}{body}-|{sign}\({sign}{body}{sign}\)|{plus}){sign}"


@dataclass(frozen=True)
class Numbers:
    """How a column of numbers is written."""

    mark: str
    scale: int
    digits: int
    is_plain: bool
    currencies: frozenset[str]
    is_percent: bool
    # Whole numbers that are written like 17850.0.
    has_point_zero: bool = False

    def shortcut(self, cell: str, cast: str) -> tuple[str, str] | None:
        """A plain cast, and a test that is far cheaper than a pattern and holds only if the cast was faithful."""
        if not self.is_plain or self.scale > MAX_SCALE:
            return None
        type, limit = exact_type(self.digits, self.scale), 10**self.digits - 1
        if self.has_point_zero and not self.scale:
            pattern = _plain(".", self.digits, "0")
            return f"TRY_CAST(TRY_CAST({cell} AS DOUBLE) AS BIGINT)", f"regexp_full_match({cell}, '{pattern}')"
        is_same = f"prefix({cast}::VARCHAR, {cell})" if self.scale else f"{cast}::VARCHAR = {cell}"
        return f"TRY_CAST({cell} AS {type})", f"{cast} BETWEEN (-{limit})::{type} AND {limit}::{type} AND {is_same}"

    def sql(self, cell: str) -> str:
        """The cell's number, or NULL if it is written in another way."""
        is_exact = self.scale <= MAX_SCALE
        fraction = rf"\d{{1,{self.scale}}}0*" if self.scale and is_exact else "0+" if is_exact else r"\d+"
        type = exact_type(self.digits, self.scale) if is_exact else "DOUBLE"
        if self.is_plain:
            pattern = "-?" + _plain(self.mark, self.digits, fraction)
            number = f"TRY_CAST({cell} AS {type})"
        else:
            pattern = _dressed(self.mark, fraction, self.currencies, self.is_percent)
            digits = f"replace(regexp_replace({cell}, '[^0-9{self.mark}]', '', 'g'), ',', '.')"
            number = f"TRY_CAST(if(regexp_matches({cell}, '[-−(]'), '-', '') || {digits} AS {type})"
            number += " * 0.01" if self.is_percent else ""
        found = f"CASE WHEN regexp_full_match({cell}, {literal(pattern)}) THEN {number}"
        if not is_exact:
            found += (
                f" WHEN regexp_full_match({cell}, {literal(_scientific(self.mark))})"
                f" THEN TRY_CAST(replace({cell}, ',', '.') AS DOUBLE)"
            )
        return found + " END"


def _scientific(mark: str) -> str:
    return rf"-?\d(?:[{mark}]\d+[eE]\d{{1,2}}|(?:[{mark}]\d+)?{_EXPONENT})"


def numbers_in(values: Collection[str], mark: str) -> Numbers | None:
    """How the values are written, if all of them are numbers with this decimal mark."""
    joined = "\n".join(values)
    currencies = frozenset(_CURRENCY.findall(joined))
    if len(currencies) > 1 and not currencies <= _YUAN:
        return None
    for sign in (sign for sign in currencies if sign.isascii() and sign.isalpha()):
        is_usual = sign in _USUAL_CODES and re.search(rf"\b{sign}\b", joined)
        is_known = len(sign) < 3 or sign in _USUAL_CODES or sign in _OTHER_CODES
        if not (is_usual or (is_known and _MONEY.search(joined))):
            return None
    is_percent = "%" in joined or "％" in joined
    plain = re.compile("-?" + _plain(".", MAX_DIGITS, r"\d+"), re.ASCII)
    is_plain, scale, digits = mark == ".", 0, 1
    for value in values:
        if not (mark == "." and not is_percent and plain.fullmatch(value)):
            if not is_percent and re.fullmatch(_scientific(mark), value, re.ASCII):
                scale = MAX_SCALE + 1
                continue
            if not re.fullmatch(_dressed(mark, r"\d+", currencies, is_percent), value, re.ASCII):
                return None
            is_plain = False
        whole, _, fraction = re.sub(rf"[^0-9{mark}]", "", value).partition(mark)
        scale, digits = max(scale, len(fraction.rstrip("0"))), max(digits, len(whole))
    room = max(digits, min(MAX_DIGITS, 18 - scale)) if scale <= MAX_SCALE else MAX_DIGITS
    return Numbers(mark, scale, room, is_plain, currencies, is_percent, ".0\n" in joined)


def roughly(cell: str, mark: str) -> float | None:
    """A cell's number, quickly, for judging a row by. It takes some cells that are not numbers."""
    try:
        if mark == "." and math.isfinite(number := float(cell)):
            return number
    except ValueError:
        pass
    if not (found := _DRESSED.fullmatch(cell)):
        return None
    whole, _, fraction = re.sub(rf"[^\d{mark}]", "", found[1]).partition(mark)
    return float(f"{whole}.{fraction.replace(mark, '')}") * (-1 if re.search("[-−(]", cell) else 1)


def duration(cell: str) -> str:
    """SQL for text such as 141:30 as a number of its first unit, 141.5, and NULL for any other."""
    parts = f"string_split(ltrim({cell}, '-'), ':')::DOUBLE[]"
    length = f"round(({parts})[1] + ({parts})[2] / 60 + coalesce(({parts})[3], 0) / 3600, 12)"
    return f"CASE WHEN regexp_full_match({cell}, '{DURATION}') THEN if(prefix({cell}, '-'), -1, 1) * {length} END"


def is_number(value: str) -> bool:
    return bool(numbers_in([value], ".") or numbers_in([value], ","))
