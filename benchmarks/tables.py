"""Order lines from a CSV file to a workbook: python -m benchmarks.tables ORDERS.csv

The file is a day of the Online Retail data set, whose rows are repeated. With no file, made-up rows are used.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import SAYSO, Command, Figure, in_turns, line, scratch
from benchmarks.processes import tenfold

_REPEATS = 965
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


def _repeated(path: Path, day: Path, encoding: str = "utf-8", country: str = "United Kingdom") -> Path:
    header, rows = day.read_text("utf-8").replace("United Kingdom", country).split("\n", 1)
    with path.open("wb") as file:
        file.write(f"{header}\n".encode(encoding))
        file.writelines([rows.encode(encoding)] * _REPEATS)
    return path


def csv_to_workbook(day: Path | None = None) -> Iterator[Figure]:
    with scratch() as folder:
        rows = _repeated(folder / "orders.csv", day) if day else _orders(folder, 3_000_000)
        sayso = _grouping(folder, rows)
        pandas, duckdb = (
            Command(folder, sys.executable, "-c", code, rows, folder / "out.xlsx") for code in (_PANDAS, _DUCKDB)
        )
        ours, theirs, bare = in_turns(3, sayso, pandas, duckdb)
    work = "3 million CSV rows to a workbook"
    yield Figure(f"{work}: speed against pandas", f"{ours:.1f} s, {theirs:.1f} s", theirs / ours, 2)
    memory = f"{sayso.peak_mb:.0f} MB, {pandas.peak_mb:.0f} MB"
    yield Figure(f"{work}: memory against pandas", memory, sayso.peak_mb / pandas.peak_mb, at_most=0.5)
    yield Figure(f"{work}: speed against bare DuckDB", f"{ours:.1f} s, {bare:.1f} s", bare / ours)


def in_gbk(day: Path) -> Iterator[Figure]:
    """The day is all ASCII, so the usual country is put in Chinese, which reaches nearly every row."""
    with scratch() as folder:
        files = (_repeated(folder / f"{each}.csv", day, each, "英国") for each in ("gbk", "utf-8"))
        gbk, utf8 = in_turns(3, *[_grouping(folder, rows) for rows in files])
    yield Figure("The same rows in GBK: time against UTF-8", f"{gbk:.1f} s, {utf8:.1f} s", gbk / utf8, at_most=1.5)


def many_rows() -> Iterator[Figure]:
    with scratch() as folder:
        yield from tenfold("30 million rows", *(_grouping(folder, _orders(folder, n)) for n in (30_000_000, 3_000_000)))


if __name__ == "__main__":
    for measure in (csv_to_workbook, in_gbk):
        for figure in measure(Path(sys.argv[1])):
            print(figure, flush=True)
