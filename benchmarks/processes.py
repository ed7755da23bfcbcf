"""Whole commands, from the start of the process to its end."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import SAYSO, Command, Figure, counting_chain, in_turns, line, scratch

_GROUPING = "SELECT Country, sum(Quantity * UnitPrice) AS revenue FROM orders GROUP BY 1"
_PANDAS = """
import sys, pandas
orders = pandas.read_csv(sys.argv[1], dtype={"InvoiceNo": str, "StockCode": str})
orders["revenue"] = orders.Quantity * orders.UnitPrice
orders.groupby("Country").revenue.sum().to_excel(sys.argv[2], engine="xlsxwriter")
"""
_DUCKDB = f"""
import sys, duckdb, xlsxwriter
orders = duckdb.read_csv(sys.argv[1])
with xlsxwriter.Workbook(sys.argv[2]) as book:
    sheet = book.add_worksheet()
    for number, row in enumerate(duckdb.sql("{_GROUPING}").fetchall()):
        sheet.write_row(number, 0, row)
"""
_ORDERS = """
import sys, duckdb
duckdb.sql(f'''
    SELECT (500000 + n // 20)::TEXT AS InvoiceNo, (20000 + hash(n) % 4000) || if(n % 9 = 0, 'A', '') AS StockCode,
        'Article ' || hash(n) % 4000 || if(n % 50 = 0, ', boxed', '') AS Description,
        (hash(n + 1) % 48)::INT - 2 AS Quantity, TIMESTAMP '2026-01-01' + to_seconds(n) AS InvoiceDate,
        (hash(n + 2) % 2000 / 100)::DECIMAL(6, 2) AS UnitPrice,
        if(n % 7 = 0, NULL, 12000 + n // 20 % 5000) AS CustomerID,
        'Country ' || hash(n // 20) % 38 AS Country
    FROM range({sys.argv[2]}) AS numbers(n)
''').write_csv(sys.argv[1])
"""


def _orders(folder: Path, rows: int) -> Path:
    # In another process: a child's peak memory would otherwise start from this one's.
    Command(folder, sys.executable, "-c", _ORDERS, folder / f"{rows}.csv", str(rows))()
    return folder / f"{rows}.csv"


def _grouping(folder: Path, rows: Path) -> Command:
    document = line(
        ("orders", "excel_read", {"path": str(rows)}),
        ("totals", "table_query", {"tables": {"orders": "{{ orders }}"}, "sql": _GROUPING}),
        ("report", "excel_write", {"table": "{{ totals }}", "path": "revenue.xlsx"}),
    )
    return Command(folder, *SAYSO, "run", document)


def csv_to_workbook() -> Iterator[Figure]:
    with scratch() as folder:
        rows = _orders(folder, 3_000_000)
        sayso = _grouping(folder, rows)
        pandas, duckdb = (
            Command(folder, sys.executable, "-c", code, rows, folder / "out.xlsx") for code in (_PANDAS, _DUCKDB)
        )
        ours, theirs, bare = in_turns(3, sayso, pandas, duckdb)
    work = "3 million CSV rows to a workbook"
    yield Figure(f"{work}: speed against pandas", f"{ours:.1f} s, {theirs:.1f} s", theirs / ours, 0.8)
    memory = f"{sayso.peak_mb:.0f} MB, {pandas.peak_mb:.0f} MB"
    yield Figure(f"{work}: memory against pandas", memory, sayso.peak_mb / pandas.peak_mb, at_most=0.5)
    yield Figure(f"{work}: speed against bare DuckDB", f"{ours:.1f} s, {bare:.1f} s", bare / ours)


def _tenfold(work: str, large: Command, small: Command) -> Iterator[Figure]:
    small()
    ours, tenth = in_turns(1, large, small, warm_up=False)
    yield Figure(f"{work}: time against a tenth of it", f"{ours:.1f} s, {tenth:.1f} s", ours / tenth, at_most=12)
    yield Figure(f"{work}: memory", "", large.peak_mb / 1000, at_most=1, unit=" GB")


def many_rows() -> Iterator[Figure]:
    with scratch() as folder:
        yield from _tenfold(
            "30 million rows", *(_grouping(folder, _orders(folder, n)) for n in (30_000_000, 3_000_000))
        )


def many_items() -> Iterator[Figure]:
    body = line(("twice", "output", {"value": "{{ item * 2 }}"}))
    documents = (line(("each", "foreach", {"items": list(range(n)), "body": body})) for n in (100_000, 10_000))
    with scratch() as folder:
        yield from _tenfold(
            "`foreach` over 100,000 items", *(Command(folder, *SAYSO, "run", each) for each in documents)
        )


def many_nodes() -> Iterator[Figure]:
    with scratch() as folder:
        yield from _tenfold(
            "Checking 3,000 nodes", *(Command(folder, *SAYSO, "check", counting_chain(n)) for n in (3000, 300))
        )


def start_up() -> Iterator[Figure]:
    with scratch() as folder:
        commands = (Command(folder, *SAYSO, verb, counting_chain(5)) for verb in ("check", "run"))
        peer = Command(folder, sys.executable, "-c", "import langgraph.graph")
        check, run, theirs = in_turns(5, *commands, peer)
    for verb, seconds, limit in (("check", check, 1), ("run", run, 2)):
        measured = f"{seconds:.2f} s, {theirs:.2f} s"
        yield Figure(f"`sayso {verb}`: time against importing LangGraph", measured, seconds / theirs, at_most=limit)
