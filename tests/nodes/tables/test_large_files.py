"""Files that are long, or only seem to be."""

import io
import struct
import zipfile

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
        assert isinstance(next(book.chosen), SparseSheet)
    assert read(path, range="A:B") == [["Day", "n"], ["2026-03-01", 2], [None, 5]]


@pytest.mark.parametrize("place", ["Z1048576", "XFD1048576"])
def test_a_stray_cell_in_the_last_row(capped, folder, place):
    path = far_apart(folder, A1="Name", B1="n", A2="Ann", B2=2, **{place: "x"})
    result = capped(line(step("it", "excel_read", path=str(path)), gives("{{ it.rows[0].n }}")), megabytes=600)
    assert result["output"] == 2 or 'Set "range"' in result["message"]
    assert result["success"] == (place == "Z1048576")


def zipped(parts):
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return out.getvalue()


def xls_with(cells):
    import xlwt

    book = xlwt.Workbook()
    sheet = book.add_sheet("S1")
    for row, column, text in cells:
        sheet.write(row, column, text)
    book.save(out := io.BytesIO())
    return out.getvalue()


def ods_with(cells):
    """One cell a row."""
    body, at = "", 0
    for row, column, text in cells:
        gap = f'<table:table-row table:number-rows-repeated="{row - at}"><table:table-cell/></table:table-row>'
        margin = f'<table:table-cell table:number-columns-repeated="{column}"/>'
        cell = f'<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>'
        body, at = f"{body}{gap * (row > at)}<table:table-row>{margin * (column > 0)}{cell}</table:table-row>", row + 1
    content = f'<office:document-content><table:table table:name="S1">{body}</table:table></office:document-content>'
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest:manifest/>", "content.xml": content})


def xlsb_with(cells):
    def record(kind, data=b""):
        return bytes([kind] if kind < 128 else [kind % 128 + 128, kind // 128]) + bytes([len(data)]) + data

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    def link(kind, target):
        return f'<Relationships><Relationship Id="r1" Type="/{kind}" Target="{target}"/></Relationships>'

    rows = b"".join(
        record(0, struct.pack("<I13x", row)) + record(6, struct.pack("<I4x", column) + wide(text))
        for row, column, text in cells
    )
    return zipped(
        {
            "_rels/.rels": link("officeDocument", "xl/workbook.bin"),
            "xl/_rels/workbook.bin.rels": link("worksheet", "worksheets/sheet1.bin"),
            "xl/workbook.bin": record(156, bytes(8) + wide("r1") + wide("S1")) + record(144) + record(132),
            "xl/worksheets/sheet1.bin": record(148, bytes(16)) + record(145) + rows + record(146),
        }
    )


def test_a_stray_cell_in_the_other_formats_is_read_or_refused(capped, folder):
    strays = {
        "near_xls": (xls_with, 65_535, 25),
        "near_ods": (ods_with, 1_048_575, 1),
        "near_xlsb": (xlsb_with, 1_048_575, 1),
        "far_xls": (xls_with, 65_535, 255),
        "far_ods": (ods_with, 1_048_575, 25),
        "last_xlsb": (xlsb_with, 1_048_575, 16_383),
        "last_ods": (ods_with, 1_048_575, 16_383),
    }
    paths = {name: folder / name.replace("_", ".") for name in strays}
    for name, (make, row, column) in strays.items():
        paths[name].write_bytes(make([(0, 0, "Name"), (1, 0, "Ann"), (row, column, "x")]))
    steps = [step(name, "excel_read", path=str(paths[name]), range="A:A", on_error="continue") for name in strays]
    result = capped(line(*steps, gives("{{ [near_xls.rows, near_ods.rows, near_xlsb.rows] }}")), megabytes=1500)
    assert result["output"] == [[{"Name": "Ann"}]] * 3
    refused = [each["node"] for each in result["warnings"] if "save it as xlsx" in each["message"]]
    assert refused == ["far_xls", "far_ods", "last_xlsb", "last_ods"]


def test_a_merged_cell_of_an_xls_file_reaches_into_a_row_that_has_nothing_else(read):
    import xlwt

    book = xlwt.Workbook()
    sheet = book.add_sheet("S1")
    for row, column, value in (0, 0, "City"), (0, 1, "n"), (1, 1, 1), (3, 1, 3):
        sheet.write(row, column, value)
    sheet.write_merge(1, 3, 0, 0, "Leeds")
    book.save(out := io.BytesIO())
    assert read(out.getvalue(), "a.xls")[1:] == [["Leeds", 1], ["Leeds", None], ["Leeds", 3]]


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
