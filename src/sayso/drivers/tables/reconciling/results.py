"""Tables in, and the four tables of a reconciliation out, each row with its reason."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from itertools import zip_longest
from pathlib import Path

from sayso.drivers.tables.operands import Operands
from sayso.drivers.tables.reconciling.matching import ANY_DAY, Matcher, Terms, days_apart
from sayso.drivers.tables.reconciling.names import plain_name
from sayso.drivers.tables.reconciling.rows import Match, Row, Rule, Side
from sayso.drivers.tables.session import Session, file_literal, quoted
from sayso.errors import StepError
from sayso.flow.cells import unique
from sayso.flow.values import Table
from sayso.text import Text

MAX_RECONCILED_ROWS = 500_000
# Amounts are compared in whole millionths.
_UNIT = 10**6
_POSITION = '" position"'

_SAME_AMOUNT = Text("Same amount.", "金额一致。")
_SAME_DAY = Text("Same day.", "同一天。")
_SAME_NAME = Text("Same name.", "名称一致。")
_OTHER_SPELLING = Text("The names are written differently.", "名称写法不同。")


@dataclass(frozen=True)
class Ledger:
    """A table, and which of its columns hold what."""

    table: Table
    amount: str
    date: str | None
    name: str | None
    reference: str | None
    sign: int = 1


def _read(session: Session, ledger: Ledger) -> tuple[list[Row], dict[int, Text]]:
    """The rows that can be matched, and why each of the others cannot."""
    if ledger.table.count > MAX_RECONCILED_ROWS:
        message = Text(
            f"At most {MAX_RECONCILED_ROWS:,} rows a side can be reconciled. Take one period or account at a time.",
            f"对账时每张表最多 {MAX_RECONCILED_ROWS:,} 行。请按期间或账户分批核对。",
        )
        raise StepError("TOO_LARGE", message)
    if not ledger.table.columns:
        return [], {}
    it, plain = Operands(session, ledger.table), cache(plain_name)
    it.heed(ledger.amount)
    cells = [
        f"({it.number(ledger.amount)}::DECIMAL(30, 6) * {_UNIT * ledger.sign})::HUGEINT",
        f"{it.moment(ledger.date)}::DATE - DATE '1970-01-01'" if ledger.date else "0",
        *(f"coalesce({it.text(column)}, '')" if column else "''" for column in (ledger.name, ledger.reference)),
    ]
    rows, unfit = [], {}
    for at, (amount, day, name, reference) in enumerate(
        session.fetch(f"SELECT {', '.join(cells)} FROM {it.source}"), 1
    ):
        if amount is None or day is None:
            unfit[at] = (
                Text("It has no amount.", "没有金额。") if amount is None else Text("It has no date.", "没有日期。")
            )
        else:
            rows.append(Row(amount, day, at, plain(name), reference))
    return rows, unfit


def _figure(amount: int) -> str:
    return f"{(Decimal(amount) / _UNIT).normalize():f}"


def _reason(match: Match, ledger: Ledger) -> str:
    counts, days, difference = (len(match.rows), len(match.others)), days_apart(match), _figure(abs(match.difference))
    names = {row.name for row in match.rows + match.others}
    facts = [
        match.is_by_reference and Text("Same reference.", "单号一致。"),
        counts != (1, 1) and Text("Rows: {} against {}.".format(*counts), "{} 行对 {} 行。".format(*counts)),
        Text(f"The amounts differ by {difference}.", f"金额相差 {difference}。") if match.difference else _SAME_AMOUNT,
        ledger.date and (Text(f"{days} day{'s' * (days > 1)} apart.", f"相隔 {days} 天。") if days else _SAME_DAY),
        "" not in names and (_SAME_NAME if len(names) == 1 else _OTHER_SPELLING),
    ]
    return str(sum((fact for fact in [*match.doubts, *facts] if fact), Text("", "")))


def _why_not(matcher: Matcher, at: int, row: Row, taken: Side) -> Text:
    terms, free = matcher.terms, matcher.sides[1 - at]
    if row.position in matcher.outbid[at]:
        return Text("Another row has the same reference. This may be a duplicate.", "另有一行的单号相同，可能重复。")
    if taken.under(row.name, row, Rule(terms.tolerance, terms.days, 100)):
        return Text(
            "The row that fits is matched with another. This may be a duplicate.", "符合的行已与别的行匹配，可能重复。"
        )
    if far := free.under(row.name, row, Rule(terms.tolerance, ANY_DAY, 100)):
        days = min(abs(other.day - row.day) for other in far)
        return Text(f"A row that would fit is {days} days away.", f"有一行金额符合，但日期相隔 {days} 天。")
    if terms.has_names and free.fitting(row, Rule(0, terms.days, 0)):
        return Text("The other table has this amount under another name.", "另一张表有这个金额，但名称不同。")
    return Text("No row fits.", "没有符合的行。")


def _pairs(matches: list[Match], ledger: Ledger) -> Iterator[Sequence[object]]:
    """The rows of a match stand side by side, so that each is there once and every column still adds up."""
    for number, match in enumerate(matches, 1):
        reason, difference = _reason(match, ledger), _figure(match.difference)
        sides = (sorted(row.position for row in rows) for rows in (match.rows, match.others))
        for at, (mine, theirs) in enumerate(zip_longest(*sides)):
            yield number, mine, theirs, None if at else difference, reason


def _staged(session: Session, columns: dict[str, str], rows: Iterable[Sequence[object]]) -> str:
    with (path := session.scratch()).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([list(columns), *rows])
    read = f"read_csv({file_literal(path)}, columns = {columns}, header = true, auto_detect = false)"
    return f"(SELECT *, row_number() OVER () AS place FROM {read})"


def _numbered(session: Session, ledger: Ledger) -> str:
    return f"(SELECT *, row_number() OVER () AS {_POSITION} FROM {session.source(ledger.table)})"


def _select(cells: list[str], names: list[str]) -> str:
    return "SELECT " + ", ".join(f"{cell} AS {quoted(name)}" for cell, name in zip(cells, unique(names), strict=True))


def _save_matches(session: Session, matches: list[Match], mine: Ledger, theirs: Ledger) -> Table:
    columns = {"match": "INTEGER", "a": "INTEGER", "b": "INTEGER", "difference": "DECIMAL(30, 6)", "reason": "VARCHAR"}
    cells = [f"{side}.{quoted(name)}" for side, each in (("a", mine), ("b", theirs)) for name in each.table.columns]
    select = _select(
        [*cells, "p.match", "p.difference", "p.reason"],
        [*mine.table.columns, *theirs.table.columns, "match", "difference", "reason"],
    )
    return session.save(
        f"{select} FROM {_staged(session, columns, _pairs(matches, mine))} p "
        f"LEFT JOIN {_numbered(session, mine)} a ON a.{_POSITION} = p.a "
        f"LEFT JOIN {_numbered(session, theirs)} b ON b.{_POSITION} = p.b ORDER BY p.place"
    )


def _save_left(session: Session, reasons: dict[int, Text], ledger: Ledger) -> Table:
    staged = _staged(session, {"a": "INTEGER", "reason": "VARCHAR"}, reasons.items())
    select = _select(
        [*(f"a.{quoted(name)}" for name in ledger.table.columns), "p.reason"], [*ledger.table.columns, "reason"]
    )
    return session.save(
        f"{select} FROM {staged} p JOIN {_numbered(session, ledger)} a ON a.{_POSITION} = p.a ORDER BY p.a"
    )


def reconcile(
    session: Session,
    ledgers: tuple[Ledger, Ledger],
    tolerance: float,
    days: int,
    several: bool,
    new_path: Callable[[], Path],
) -> list[Table]:
    """The matched rows, the doubtful ones, and those of each side that are left."""
    mine, theirs = ledgers
    read = [_read(session, ledger) for ledger in ledgers]
    terms = Terms(round(tolerance * _UNIT), days if mine.date else 0, bool(mine.name), bool(mine.reference), several)
    matcher = Matcher(read[0][0], read[1][0], terms)
    matches, tables = matcher.run(), []
    for is_doubtful in (False, True):
        session.target = new_path()
        tables.append(
            _save_matches(session, [each for each in matches if bool(each.doubts) == is_doubtful], mine, theirs)
        )
    for at, ledger in enumerate(ledgers):
        other = matcher.sides[1 - at]
        taken = Side([row for row in other.rows if row.position not in other.free])
        reasons = {row.position: _why_not(matcher, at, row, taken) for row in matcher.sides[at].free.values()}
        session.target = new_path()
        tables.append(_save_left(session, reasons | read[at][1], ledger))
    return tables
