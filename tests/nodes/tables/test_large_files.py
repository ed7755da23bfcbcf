"""Files that are long, or only seem to be."""

import pytest

from sayso.drivers.tables import delimited, reading, workbook
from sayso.drivers.tables.xlsx.sparse import SparseSheet
from sayso.errors import StepError
from sayso.store import journal
from tests.support.flows import gives, line, step

ORDERS = "Id,Country,Quantity,Unit Price,Note\n1,UK,2,1.5,a\n2,FR,3,2,b\n,,,,only a note\n3,UK,1,4,c\n"


def far_apart(folder, **cells):
    import openpyxl

    book = openpyxl.Workbook()
    for place, value in cells.items():
        book.active[place] = value
    book.save(folder / "a.xlsx")
    return folder / "a.xlsx"


def test_cells_far_apart_are_read_without_the_space_between(read, folder):
    import datetime

    path = far_apart(folder, A1="Day", B1="n", A2=datetime.date(2026, 3, 1), B2=2, B900000=5, XFD1048576="x")
    with workbook.opened(path) as book:
        assert isinstance(next(workbook.chosen_sheets(book, None, path)), SparseSheet)
    assert read(path, range="A:B") == [["Day", "n"], ["2026-03-01", 2], [None, 5]]


@pytest.mark.parametrize("place", ["Z1048576", "XFD1048576"])
def test_a_stray_cell_in_the_last_row(capped, folder, place):
    path = far_apart(folder, A1="Name", B1="n", A2="Ann", B2=2, **{place: "x"})
    result = capped(line(step("it", "excel_read", path=str(path)), gives("{{ it.rows[0].n }}")), megabytes=600)
    assert result["output"] == 2 or 'Set "range"' in result["message"]
    assert result["success"] == (place == "Z1048576")


@pytest.fixture
def orders(folder, monkeypatch):
    monkeypatch.setattr(reading, "NARROWED_BYTES", 0)
    (folder / "a.csv").write_text(ORDERS)
    return step("orders", "excel_read", path=str(folder / "a.csv"))


def query(sql):
    return step("q", "table_query", tables={"t": "{{ orders }}"}, sql=sql)


@pytest.mark.parametrize(
    ("steps", "left_out"),
    [
        (
            [query('SELECT country, count(*), sum(Quantity * "Unit Price") FROM t GROUP BY 1 ORDER BY 1')],
            ["Id", "Note"],
        ),
        (
            [
                step("c", "table_compute", table="{{ orders }}", name="R", formula="Quantity * [Unit Price]"),
                step("q", "table_group", table="{{ c }}", by=["Country"], column="R"),
            ],
            ["Id", "Note"],
        ),
        ([step("q", "table_filter", table="{{ orders }}", column="Country", value="UK")], None),
        ([query("SELECT * FROM t WHERE Country = 'UK'")], None),
        ([query("FROM t WHERE Country = 'UK'")], None),
        ([query("SELECT Country, o FROM t o")], None),
        ([query("SELECT Country, #1 FROM t")], None),
        ([query("SELECT Country, a FROM t x(a)")], None),
        ([query("WITH w(a) AS (FROM t) SELECT a, Country FROM w")], None),
        ([query("SELECT Country FROM t"), step("v", "set_var", values={"n": "{{ orders.rows[0].Note }}"})], None),
    ],
)
def test_only_columns_that_are_used_are_stored(run, space, orders, monkeypatch, steps, left_out):
    document = line(orders, *steps, gives("{{ q }}"))
    result = run(document)
    assert journal.entry(space.store, result.run_id, "orders").notes.get("columns_left_out") == left_out
    monkeypatch.undo()
    assert result.success and result.output == run(document).output


def test_an_unused_column_still_settles_the_decimal_mark(run, orders, folder):
    (folder / "a.csv").write_text('Amount,Rate\n"1,234","0,5"\n')
    assert run(line(orders, query("SELECT Amount FROM t"), gives("{{ q.rows[0].Amount }}"))).output == 1.234


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16"])
def test_a_long_file_in_another_encoding(read, monkeypatch, encoding):
    monkeypatch.setattr(delimited, "DIRECT_BYTES", 0)
    monkeypatch.setattr("sayso.drivers.transcoding.PART_BYTES", 100_000)
    content = ("客户,金额\n" + "上海华联商贸,1.5\n" * 20_000 + "陶喆,2\n").encode(encoding)
    assert read(content)[1:] == [["上海华联商贸", 1.5]] * 20_000 + [["陶喆", 2]]
    with pytest.raises(StepError, match="encoding"):
        read(content + b"\x81", encoding=encoding)


def test_a_cover_sheet_does_not_hide_the_others(one, folder):
    import openpyxl

    book = openpyxl.Workbook()
    book.active["B2"] = "Sales report"
    book.create_sheet("March").append(["Name", "n"])
    book.save(folder / "a.xlsx")
    assert any("March" in each.message for each in one("excel_read", path=str(folder / "a.xlsx")).warnings)
