"""Which rows of a grid are its header, and what its columns are called."""

import re
from collections.abc import Sequence
from itertools import islice, pairwise, zip_longest
from statistics import median_high

from sayso.drivers.tables.dates import is_date
from sayso.drivers.tables.numbers import NO_VALUE, is_number
from sayso.drivers.tables.totals import Row
from sayso.text import Text

_MAX_TITLE_ROWS = 40
_UNIT = re.compile(
    r"[(（\[].*[)）\]]|(?:单位|in )[:：]?.*|[%％$€£¥￥℃-]|°[CF]|[千万百亿]*(?:美?元|人|件|个|台|吨|米|天|次)"
    r"|[千公]?克|公斤|平方米|小时|[年月日]|[km]?(?:usd|eur|gbp|cny|rmb)|[kmc]?[gml][23²³]?|t|h|s|min|hours|hrs|days"
    r"|pcs|units?|kwh?|km/h|m/s|[ymd]+(?:[-/.][ymd]+)+",
    re.IGNORECASE,
)


def _filled(row: Row) -> list[str]:
    return [text for cell in row if (text := cell.strip())]


def _is_words(row: Row) -> bool:
    return not any(is_number(cell) or is_date(cell) for cell in _filled(row))


def _could_be_header(row: Row) -> bool:
    """Words, or words beside a series such as years, days of a month or dates."""
    figures = [cell for cell in _filled(row) if is_number(cell)]
    days = [cell for cell in _filled(row) if is_date(cell)]
    if not figures:
        return len(days) != 1
    if days or not all(cell.isdecimal() for cell in figures):
        return False
    steps = {int(after) - int(before) for before, after in pairwise(figures)}
    return all(re.fullmatch(r"(19|20)\d\d(0[1-9]|1[0-2])?", cell) for cell in figures) or steps in ({1}, {2})


def _heads_figures(row: Row, later: Sequence[Row]) -> bool:
    """All words, and one of them stands over nothing but numbers or dates."""
    for column, cell in enumerate(row):
        under = _filled([each[column] for each in later if column < len(each)])
        if cell.strip() not in {"", *NO_VALUE} and under and not any(_is_words([value]) for value in under):
            return _is_words(row)
    return False


def _is_label(row: Row) -> bool:
    first = _filled(row)[0]
    return first.endswith((":", "：")) or first.startswith("# ")


def _is_title(head: Sequence[Row], index: int) -> bool:
    """Whether a row is a title or a remark, judged by the first row under it that spans the table."""
    cells = _filled(head[index])
    below = {position: count for position in range(index + 1, len(head)) if (count := len(_filled(head[position])))}
    if not below:
        return False
    counts = list(below.values())
    # Remarks above a short table may outnumber its rows, and its rows may be emptier than its header.
    width = max(median_high(counts), median_high(counts[len(counts) // 2 :]))
    if len(cells) == 1 and max(width, counts[0] * _is_words(head[next(iter(below))])) > 2:
        return True
    for order, (position, count) in enumerate(islice(below.items(), _MAX_TITLE_ROWS)):
        row = head[position]
        if count < width or _is_label(row):
            continue
        is_apart = position - index > order + 1
        is_remark = _is_label(cells) or not _could_be_header(cells)
        heads_figures = _heads_figures(row, head[position + 1 : position + 6])
        if count <= len(cells):
            return heads_figures and (is_apart or is_remark)
        if not _could_be_header(row):
            return is_apart and len(cells) == 1
        return is_remark or is_apart or heads_figures or 2 * len(cells) <= count
    return False


def _under_preamble(head: Sequence[Row], used: list[int]) -> int | None:
    """The widest row of words, if the rows above it are plainly not of its table, however many they are."""
    index = max(used, key=lambda index: len(_filled(head[index])))
    row, above = head[index], [each for each in head[:index] if _filled(each)]
    width = len(_filled(row))
    if width < 2 or len(above) < 3 or not _is_words(row) or not _heads_figures(row, head[index + 1 : index + 3]):
        return None
    is_apart = width > 2 and (not _filled(head[index - 1]) or len(_filled(above[-1])) == 1)
    return index if is_apart or all(_is_label(each) or len(_filled(each)) == 1 for each in above) else None


def _has_groups(head: Sequence[Row], index: int) -> bool:
    """Whether a row's cells each stand over several names in the next row, as Q1 does over Units and Amount."""
    if not 0 <= index < len(head) - 1:
        return False
    pairs = [(a.strip(), b.strip()) for a, b in zip_longest(head[index], head[index + 1], fillvalue="")]
    upper, lower = _filled(head[index]), _filled(head[index + 1])
    if not upper or any(re.search("[:：]", cell) for cell in upper) or not all(map(_could_be_header, (upper, lower))):
        return False
    spans = [a for (a, b), (c, d) in pairwise(pairs) if a and b and d and a != b and c in ("", a)]
    is_merged = any(a and a == b for a, b in pairs)
    has_corner = any(a and not b for a, b in pairs) or len(set(lower)) < len(lower)
    is_plain = is_merged or _heads_figures(head[index + 1], head[index + 2 : index + 7]) or not _is_words(lower)
    is_title = len(upper) == 1 and (len(set(lower)) == len(lower) or bool(pairs[0][0]))
    return bool(spans) and not is_title and (is_merged or has_corner) and (is_plain or _has_groups(head, index + 1))


def _names(rows: Sequence[Row]) -> list[str]:
    """The lowest row's names, after as many of the groups above them as it takes to tell them apart."""
    columns = [
        [" ".join(cell.replace("\ufeff", "").split()) for cell in each] for each in zip_longest(*rows, fillvalue="")
    ]
    for before, column in pairwise(columns):
        for level in range(len(rows) - 1):
            if column[level] or not any(column[level:]):
                break
            column[level] = before[level] if any(each != before[level] for each in before[level + 1 :] if each) else ""
    paths = [list(dict.fromkeys(filter(None, column))) for column in columns]
    for depth in range(1, len(rows) + 1):
        names = [" ".join(path[-depth:]) for path in paths]
        if len(set(_filled(names))) == len(_filled(names)):
            break
    return names


def _explains(header: Row, row: Row, later: Sequence[Row]) -> bool:
    """Whether the row under the header gives its units, or says it again in another language."""
    cells = _filled(row)
    if not cells or not _heads_figures(row, later):
        return False
    units = [cell for cell in cells if _UNIT.fullmatch(cell)]
    is_translated = len(cells) == len(_filled(header)) and "".join(cells).isascii() != "".join(header).isascii()
    if is_translated and len(set(cells)) == len(cells):
        return sum(_heads_figures([""] * column + [cell], later) for column, cell in enumerate(row)) > 1
    return len(units) == len(cells) or (len(units) == len(cells) - 1 > 1)


def _is_data(head: Sequence[Row], index: int) -> bool:
    """The would-be header has numbers or dates wherever the next row has them."""
    row, after = head[index], next((row for row in head[index + 1 :] if _filled(row)), None)
    if after is None or _could_be_header(row):
        return False
    pairs = [(a.strip(), b.strip()) for a, b in zip(row, after, strict=False) if a.strip() and b.strip()]
    return all((is_number(a), is_date(a)) == (is_number(b), is_date(b)) for a, b in pairs)


def find_header(head: Sequence[Row], has_header: bool | None, is_exact: bool) -> tuple[int, list[str], list[Text]]:
    """The index of the first row of data, the header's cells, and notes on what was passed over.

    With `is_exact`, the person said where the table starts.
    """
    used = [index for index, row in enumerate(head) if _filled(row)]
    if not used or has_header is False:
        return 0, [], []
    start = used[0] if is_exact else next(index for index in used if not _is_title(head, index))
    if not is_exact:
        start = max(start, _under_preamble(head, used) or 0)
        while _has_groups(head, start - 1):
            start -= 1
    end = start + 1
    while _has_groups(head, end - 1):
        end += 1
    notes = []
    if start != used[0]:
        title = " / ".join(" ".join(_filled(row)) for row in head[:start] if _filled(row))[:200]
        notes.append(Text(f"Passed over above the header: {title}", f"已跳过表头上方的内容：{title}"))
    if has_header is None and end == start + 1 and _is_data(head, start):
        words = Text(
            'The first row looks like data, so the columns are numbered. If it is a header, set "header" to true.',
            "第一行看起来是数据，因此各列按序号命名。如果它是表头，请把“header”设为 true。",
        )
        return start, [], [*notes, words]
    names = _names(head[start:end])
    if end < len(head) and _explains(names, head[end], head[end + 1 : end + 6]):
        units = " ".join(_filled(head[end]))[:200]
        notes.append(Text(f"Passed over under the header: {units}", f"已跳过表头下方的内容：{units}"))
        end += 1
    return end, names, notes
