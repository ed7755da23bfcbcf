"""The values of formulas, where the program that saved the workbook did not work them out."""

import re

from sayso.errors import StepError
from sayso.text import Text

# Each gives a formula cell's attributes, and its saved value with the tag around it.
_FORMULA = re.compile(
    rb"<(?:\w+:)?c\b([^>]*)>\s*<(?:\w+:)?f\b(?:[^>]*/>|[^>]*>[^<]*<[^>]*>)\s*(<(?:\w+:)?(?:v|is)\b[^>]*>([^<]*))?"
)


def lacks_values(sheet: bytes, workbook: bytes) -> bool:
    if not re.search(rb"[<:]f[ >]", sheet):
        return False
    cells = _FORMULA.findall(sheet)
    if any(not tag or not (value or b'Str"' in kind or b'"str"' in kind) for kind, tag, value in cells):
        return True
    # Some libraries save 0 for every formula, and ask the next program to work them out.
    return bool(cells and re.search(rb'fullCalcOnLoad="(1|true)"', workbook)) and all(c[2] == b"0" for c in cells)


def recalculated(workbook: bytes) -> bytes:
    """The same workbook with every formula's value saved. Raises ValueError, with the reason, if one is unknown."""
    import formualizer

    try:
        result = formualizer.recalculate_xlsx_bytes(workbook)
    except (OSError, RuntimeError) as error:
        raise ValueError(str(error).rpartition("failed: ")[2][:200]) from None
    if unknown := result["summary"]["unknown_functions"]:
        raise ValueError(", ".join(function["name"] for function in unknown))
    return bytes(result["bytes"])


def never_worked_out(name: str, reason: str = "") -> StepError:
    reason = reason and f" ({reason})"
    message = Text(
        f'"{name}" has a formula with no saved value, which Sayso cannot work out{reason}. '
        "Open the file in a spreadsheet program and save it.",
        f"“{name}”中有公式没有保存计算结果，Sayso 也无法计算{reason}。请用表格软件打开后重新保存。",
    )
    return StepError("BAD_FILE", message)
