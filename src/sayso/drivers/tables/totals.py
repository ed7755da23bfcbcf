"""Rows under a header that are not data: totals, balances and remarks.

A label alone is not enough, since a customer may be called Total Fitness, and arithmetic alone is not, since 30 may
follow 10 and 20. A row that has only weak signs of being a total is kept, and reported.
"""

import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sayso.drivers.tables.dates import is_date
from sayso.drivers.tables.numbers import NO_VALUE, is_number, numbers_in, roughly

Row = Sequence[str]

_ZH = r"[合总總小共]\s*[计計]|汇总|匯總|彙總|总额|總額|总和"
_EN = r"(?:grand |sub-? ?|page )?totals?|(?:zwischen|gesamt)?summe|gesamt|ergebnis|sous-total|totale|итого|всего|합계"
_AFTER = r"\s*(?:[(（][^()（）]*[)）])?\s*(?:[:：].*)?"
_TOTAL = re.compile(
    rf"(?:(?:本[页頁日月季年期]|当[日月]|金额)?(?:{_ZH})(?:金额)?|(?:{_EN})(?: amount| due)?|sum){_AFTER}", re.I
)
_BALANCE = re.compile(
    r"(?:(?:opening|closing|beginning|ending|previous) balance|(?:balance )?(?:brought|carried) forward"
    r"|balance (?:[bc]/[fd]|forward)|(?:期|月|年)[初末][余餘結结][额額存]|上[期月年]结[转余]"
    rf"|结转下[期月年]|承[前上]页|[过转][次下]页|(?:本[年月期])?累[计計]){_AFTER}",
    re.I,
)
_NAMED = re.compile(rf"(?P<before>.*?)\s*(?:{_ZH}|\b(?:{_EN})\b)(?: for| of)?[\s:：(（-]*(?P<after>.*?)[)）]?", re.I)
_STATISTIC = re.compile(
    rf"(?:(?:grand )?(?:average|mean|count|max(?:imum)?|min(?:imum)?)|平均[值数]?|最[大小]值){_AFTER}", re.I
)
_WHOLE = re.compile(
    r"(?:all|overall|combined|net|balance)\b.*|全部.*|所有.*|全公司|全国|全年|总(?:数量?|量|金额|收入|支出)", re.I
)
# Far quicker than the patterns above, and most rows have none of these.
_HINT = re.compile("[计計总總额額余存转页均值]|tota|sum|gesamt|ergeb|balance|forward|average|mean|итог|всег|합계")
_REMARK = re.compile(
    r"(?:[备附]?注|说明|制表人?|审核人?|复核人?|填表人|打印..|导出..|生成..|数据来源|notes?|remarks?|source)\s*\d?\s*[:：]"
    r"|#[^\w]|#[\u4e00-\u9fff]|\*+\s*\D|[-=_]{3}|end of |page \d|第\s*\d+\s*页|共\s*\d+\s*[笔条行页人项]|以下空白"
    r"|(?:report )?(?:generated|printed|exported|prepared|downloaded|approved) (?:on|at|by|from)\b"
    r"|\(?\d+ (?:rows?|records?)\b",
    re.I,
)
_FOOTER_ROWS = 40
_MAX_LEVELS = 400
_MAX_DOUBTS = 50


@dataclass
class Aside:
    # Among the rows that are not blank, from 0.
    index: int
    cells: Row
    kind: Literal["total", "remark", "doubtful"]
    # A total that is not the sum of any rows above it.
    differs: bool = False


@dataclass(frozen=True)
class _Mark:
    """How many rows of data came before a place in the table, and each amount column's sum of them."""

    rows: int
    sums: tuple[float, ...]


def is_total_label(cell: str) -> bool:
    return bool(_TOTAL.fullmatch(cell))


def _is_prose(cell: str) -> bool:
    return len(cell.split()) > 3 or len(re.findall("[\u4e00-\u9fff]", cell)) > 15 or bool(re.search("：|: ", cell))


def _has_many_digits(amount: float) -> bool:
    return len(f"{abs(amount):.2f}".replace(".", "").strip("0")) > 3


class Sieve:
    """Is shown each row in turn, and then says which ones are not data."""

    def __init__(self, head: Sequence[Row], width: int) -> None:
        rows = [self._cells(row, width) for row in head]
        rows = [row for row in rows if any(row) and not any(map(_TOTAL.fullmatch, row))]
        rows = [row for row in rows if any(is_number(cell) or is_date(cell) for cell in row)] or rows
        self._width = width
        self._usual: list[int] = []
        self._dates: list[int] = []
        self._marks: dict[int, str] = {}
        for column in range(width):
            cells = [row[column] for row in rows if row[column]]
            if cells and 3 * len(cells) >= 2 * len(rows):
                self._usual.append(column)
            cells = [cell for cell in cells if cell not in NO_VALUE][:20]
            if 2 * len(figures := list(filter(is_number, cells))) > len(cells):
                self._marks[column] = "," if numbers_in(figures, ",") and not numbers_in(figures, ".") else "."
            elif cells and is_date(cells[0]) and 2 * sum(map(is_date, cells)) >= len(cells):
                self._dates.append(column)
        self._names = [column for column in self._usual if column not in self._marks]
        self._first = rows[0] if rows else []
        self._previous: Row = []
        self._index, self._rows, self._sums = -1, 0, [0.0] * len(self._marks)
        self._start = self._mark()
        self._breaks = deque([self._start], _MAX_LEVELS)
        self._found: dict[int, Aside] = {}
        self._doubts: list[tuple[Aside, _Mark]] = []
        self._tail: deque[tuple[int, Row, bool]] = deque(maxlen=_FOOTER_ROWS)
        self._follows_blank = False

    @staticmethod
    def _cells(row: Row, width: int) -> list[str]:
        return [cell.strip() for cell in row] + [""] * (width - len(row))

    def _mark(self) -> _Mark:
        return _Mark(self._rows, tuple(self._sums))

    def _amounts(self, row: Row) -> list[float | None]:
        return [roughly(row[column], mark) if row[column] else None for column, mark in self._marks.items()]

    def pass_blank(self) -> None:
        if not self._follows_blank:
            self._breaks.append(self._mark())
        self._follows_blank = True

    def see(self, row: Row) -> None:
        self._index += 1
        row = self._cells(row, self._width)
        amounts = self._amounts(row)
        self._tail.append((self._index, row, self._follows_blank))
        self._follows_blank = False
        is_ordinary = (
            len(self._names) > 1
            and all(row[column] for column in self._names)
            and not _HINT.search("".join(row).lower())
            and all(row[column][0].isdigit() for column in self._dates if row[column])
        )
        aside = None if is_ordinary else self._judge(row, amounts)
        if aside and aside.kind != "doubtful":
            self._found[self._index] = aside
            self._breaks.append(self._mark())
            return
        if aside and len(self._doubts) < _MAX_DOUBTS:
            self._doubts.append((aside, self._mark()))
        self._previous = row
        self._rows += 1
        self._sums = [so_far + amount if amount else so_far for so_far, amount in zip(self._sums, amounts, strict=True)]

    def _gaps(self, row: Row) -> list[int]:
        """The columns in which a row of data would have something else."""
        return [
            column
            for column in self._usual
            if not row[column]
            or (column in self._dates and row[column] not in NO_VALUE and not is_date(row[column]))
            or (column in self._marks and row[column] not in NO_VALUE and roughly(row[column], ".") is None)
        ]

    def is_bare(self, row: Row) -> bool:
        """Whether a row lacks half of what says, in other rows, what they are about."""
        return 0 < len(self._names) <= 2 * len(set(self._gaps(self._cells(row, self._width))) & set(self._names))

    def _is_dated(self, row: Row) -> bool:
        return any(is_date(row[column]) for column in self._dates)

    def _adds_up(self, amounts: Sequence[float | None], starts: Sequence[_Mark], end: _Mark) -> tuple[int, list[float]]:
        """How many rows the amounts are the sums of, and those amounts that are."""
        best: tuple[int, list[float]] = (0, [])
        for start in starts:
            rows = end.rows - start.rows
            # Each row that was summed may have been rounded for show.
            same = [
                amount
                for amount, last, first in zip(amounts, end.sums, start.sums, strict=True)
                if amount and abs(last - first - amount) < (0.005 * min(rows, 10) if amount % 1 else 0.001)
            ]
            if len(same) > len(best[1]):
                best = rows, same
        return best

    def _judge(self, row: Row, amounts: Sequence[float | None]) -> Aside | None:
        has_amounts = any(amount is not None for amount in amounts)
        words = [cell for column, cell in enumerate(row) if cell and self._is_words(column, cell)]
        if len(words) == 1 == sum(map(bool, row)) and self._is_remark(row, words[0]):
            return Aside(self._index, row, "remark")
        is_hinted = bool(_HINT.search("".join(words).lower()))
        if is_hinted and any(map(_BALANCE.fullmatch, words)) and len(words) <= 2:
            return Aside(self._index, row, "total")
        if not has_amounts:
            is_total = len(words) == 1 and _TOTAL.fullmatch(words[0]) and not self._is_dated(row)
            return Aside(self._index, row, "total") if is_total else None
        starts = [self._start, *reversed(self._breaks)] if is_hinted else [self._start, self._breaks[-1]]
        rows, same = self._adds_up(amounts, starts, self._mark())
        if not is_hinted and rows < 2:
            return None
        kind = self._kind_by_label(row, words, rows) if is_hinted else None
        if kind != "total" and rows >= 2:
            kind = self._kind_by_arithmetic(row, words, same) or kind
        differs = not same and self._rows > 0 and any(amounts) and any(map(_TOTAL.fullmatch, words))
        return kind and Aside(self._index, row, kind, differs)

    def _is_words(self, column: int, cell: str) -> bool:
        if cell in NO_VALUE:
            return False
        return roughly(cell, ".") is None if column in self._marks else column not in self._dates or not is_date(cell)

    def _is_remark(self, row: Row, cell: str) -> bool:
        if self._width == 1 or len(self._usual) < 2:
            return False
        column = list(row).index(cell)
        is_misplaced = (column in self._dates or column in self._marks) and not re.fullmatch(r"[!-~]*\d[!-~]*", cell)
        return is_misplaced or bool(_REMARK.match(cell)) or (bool(_TOTAL.fullmatch(cell)) and _is_prose(cell))

    def _kind_by_label(self, row: Row, words: list[str], rows: int) -> Literal["total", "doubtful"] | None:
        """`rows` is how many rows above add up to this one."""
        is_bare = bool(self._gaps(row)) and not self._is_dated(row)
        is_alone = len(words) == 1 and not self._is_dated(row)
        if any(map(_TOTAL.fullmatch, words)):
            return "total" if rows or is_bare or is_alone else None
        if any(map(_STATISTIC.fullmatch, words)):
            return "total" if is_alone and self._index - 1 in self._found else "doubtful" if is_alone else None
        if not (named := next(filter(None, map(_NAMED.fullmatch, words)), None)):
            return None
        names_group = (named["before"] or named["after"]).strip(" -:：") in set(self._previous) - {""}
        ends_so = not named["after"]
        # One row of the same amount above is weak evidence, unless the table has shown that it has subtotals.
        if rows > 1 or (rows and (names_group or self._found)) or (is_bare and (names_group or ends_so)):
            return "total"
        return "doubtful" if is_alone and (is_bare or ends_so or rows) else None

    def _kind_by_arithmetic(self, row: Row, words: list[str], same: list[float]) -> Literal["total", "doubtful"] | None:
        if len(words) > 1 or self._is_dated(row):
            return None
        gaps = self._gaps(row)
        is_telling = len(set(same)) > 1 or any(map(_has_many_digits, same))
        amounts = dict(zip(self._marks, self._amounts(row), strict=True))
        # A row with a number of its own in the first column is likely data, and small figures add up by chance.
        is_numbered = bool(self._usual) and amounts.get(self._usual[0]) not in (None, *same)
        if is_numbered and not words and not any(map(_has_many_digits, same)):
            return "doubtful" if 2 * len(same) >= sum(map(bool, amounts.values())) else None
        if (gaps and (not words or is_telling or set(gaps) & set(self._dates))) or any(map(_WHOLE.fullmatch, words)):
            return "total"
        return "doubtful" if gaps or is_telling or self._rows - self._breaks[-1].rows > 2 else None

    def asides(self) -> list[Aside]:
        self._settle_doubts()
        self._find_footer()
        return [self._found[index] for index in sorted(self._found)]

    def _settle_doubts(self) -> None:
        """A subtotal may stand above its rows. Without a label or a gap, only a last row is worth a doubt."""
        marks = [*(mark for _, mark in self._doubts), *self._breaks, self._mark()]
        for aside, mark in self._doubts:
            amounts = self._amounts(aside.cells)
            is_labelled = any(_NAMED.fullmatch(cell) or _STATISTIC.fullmatch(cell) for cell in aside.cells)
            if is_labelled:
                own = [so_far + (amount or 0) for so_far, amount in zip(mark.sums, amounts, strict=True)]
                after = _Mark(mark.rows + 1, tuple(own))
                if any(self._adds_up(amounts, [after], end)[0] > 1 for end in marks if end.rows > after.rows):
                    aside.kind = "total"
            elif mark.rows + 1 == self._rows and any(map(_has_many_digits, filter(None, amounts))):
                aside.kind = "total" if self._adds_up(amounts, [self._start], mark)[0] > 2 else aside.kind
            is_odd = self._gaps(aside.cells) or any(map(_has_many_digits, filter(None, amounts)))
            if is_labelled or is_odd or mark.rows + 1 == self._rows:
                self._found[aside.index] = aside

    def _find_footer(self) -> None:
        """After the last row of data: signatures, remarks, and a bill's summary under headings of its own."""
        footer: list[tuple[int, Row, bool]] = []
        for index, row, follows_blank in reversed(self._tail if len(self._usual) > 1 else ()):
            if index not in self._found and not self._is_out_of_place(row):
                break
            footer.insert(0, (index, row, follows_blank))
        else:
            return
        has_begun = is_summary = False
        for position, (index, row, follows_blank) in enumerate(footer):
            if index in self._found and not is_summary:
                has_begun = True
                continue
            filled = [cell for cell in row if cell]
            is_words = not any(is_number(cell) or is_date(cell) for cell in filled)
            below = [cell for _, cells, _ in footer[position + 1 : position + 2] for cell in cells if cell]
            is_summary |= is_words and len(filled) == len(below) > 1 and all(map(is_number, below))
            is_signed = filled[0].endswith((":", "：")) or bool(_REMARK.match(filled[0]))
            is_text = is_words and (has_begun or follows_blank or _is_prose(filled[0])) and len(filled) == 1
            has_amounts = any(amount is not None for amount in self._amounts(row))
            if is_summary or is_text or (not has_amounts and (is_signed or all(map(_is_prose, filled)))):
                self._found[index], has_begun = Aside(index, row, "remark"), True
            elif has_amounts and (is_signed or has_begun or follows_blank):
                self._found[index] = Aside(index, row, "total" if is_signed else "doubtful")

    def _is_out_of_place(self, row: Row) -> bool:
        first = next(cell for cell in row if cell)
        if first.endswith((":", "：")) and not any(cell.endswith((":", "：")) for cell in self._first):
            return True
        gaps = self._gaps(row)
        return not self._is_dated(row) and (2 * len(gaps) >= len(self._usual) or any(row[column] for column in gaps))
