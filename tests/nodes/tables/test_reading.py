import csv
import datetime as dt
import io
import zipfile
from decimal import Decimal

import openpyxl
import pytest
import xlwt
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sayso.drivers.tables import stored
from sayso.drivers.tables.profile import columns_holding, profile_file
from sayso.errors import StepError

SALES = [["城市", "金额"], ["北京", 1200.5], ["上海", 80]]
TEXT = "城市,金额\n北京,1200.50\n上海,80\n"


def as_csv(rows, **dialect):
    csv.writer(out := io.StringIO(), **dialect).writerows(rows)
    return out.getvalue()


def as_xlsx(*sheets, merged=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for number, rows in enumerate(sheets, 1):
        sheet = book.create_sheet(f"S{number}")
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(out := io.BytesIO())
    return out.getvalue()


def as_xls(rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("S1")
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            sheet.write(number, column, cell)
    book.save(out := io.BytesIO())
    return out.getvalue()


def as_ods(rows):
    def cell(value):
        kind = (
            'office:value-type="string"'
            if isinstance(value, str)
            else f'office:value-type="float" office:value="{value}"'
        )
        return f"<table:table-cell {kind}><text:p>{value}</text:p></table:table-cell>"

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        table = f'<table:table table:name="S1">{body}</table:table>'
        archive.writestr("content.xml", f"<office:document-content>{table}</office:document-content>")
    return out.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize("text", [TEXT, "名,数\n甲,1\n", "姓名,电话\n张三,010-123\n", "a,b\n李,###!!!\n"])
def test_encodings(read, encoding, text):
    assert [row[0] for row in read(text.encode(encoding))] == [line.split(",")[0] for line in text.splitlines()]


@pytest.mark.parametrize(
    "content",
    [
        TEXT.replace(",", "\t"),
        TEXT.replace("\n", "\r"),
        TEXT.replace(",", " | "),
        "sep=;\n" + TEXT.replace(",", ";").replace(".", ","),
        "\n\n三月销售\n\n" + TEXT + "\n,\n , \n",
        "销售报表,\n制表人：,张三\n日期：,2026-03-01\n" + TEXT,
        "Sales, by city\n\n" + TEXT,
        "# exported\n" + TEXT,
        "城市,金额\n北京,1200.50\n城市,金额\n上海,80",
        ",城市,金额,\n,北京,1200.50,\n,上海,80,\n",
        '城市, 金额\n"北京", "1,200.50"\n"上海", "80"\n',
        "<html><table><tr><td colspan=2>三月</td><tr><th>城市<th>金额<tr><td>北京<td>1,200.5<tr><td>上海<td>80</table>",
        as_xlsx([], SALES),
        as_xlsx([[], [None, "三月销售"], [], *([None, *row] for row in SALES)], merged=["B2:C3"]),
        as_xls(SALES),
        as_ods(SALES),
    ],
    ids=lambda content: type(content).__name__,
)
def test_ways_to_save_one_table_under_any_name(read, content):
    assert read(content, "a.csv") == read(content, "a.xls") == SALES


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("1,234|12,345,678.5", [1234, 12345678.5]),
        ("1.234,5|2", [1234.5, 2]),
        ("1 234,50|1'000", [1234.5, 1000]),
        ("¥1,200.50|80元|-￥3", [1200.5, 80, -3]),
        ("$5|($1,200.00)|7-|−2|+4|.5", [5, -1200, -7, -2, 4, 0.5]),
        ("12.5%|0|-3 %", [0.125, 0, -0.03]),
        ("１２．５|N/A|-", [12.5, None, None]),
        ("17850.0|13047.0", [17850, 13047]),
        ("1.5E+3|2e-3|0.30000000000000004", [1500, 0.002, 0.30000000000000004]),
        ("123456789012345|0.0001", [123456789012345, 0.0001]),
        ("TRUE|false", [True, False]),
        ('="007"|="12"', ["007", "12"]),
        ("2026/3/1|2026年3月2日|2026.03.03|4-Mar-26|March 5, 2026", [f"2026-03-0{day}" for day in range(1, 6)]),
        ("03/04/2026|13/04/2026", ["2026-04-03", "2026-04-13"]),
        ("3/4/26|4/13/26", ["2026-03-04", "2026-04-13"]),
        ("03.04.2026|01.01.2026", ["2026-04-03", "2026-01-01"]),
        ("12/25/2026 1:05 PM|2026-03-01", ["2026-12-25T13:05:00", "2026-03-01T00:00:00"]),
        ("2026-03-01 08:00:00.5|2026年3月1日 8:05", ["2026-03-01T08:00:00.500000", "2026-03-01T08:05:00"]),
        *(
            (cells, cells.split("|"))
            for cells in [
                "007|12",
                "1234567890123456|1",
                "71053|85123A",
                "12E3|1E5",
                "+8613800138000|13800138000",
                "$5|€5",
                "5%|7",
                "1.2.10|1.3.11",
                "2026-02-30|2026-03-01",
                "2026-03-01T08:00:00+08:00",
                "NA|-",
                "1_000|0x10|inf",
                "1,2,3|4",
            ]
        ),
    ],
)
def test_cells(read, cells, values):
    found = [row[1] for row in read(as_csv([["k", "v"], *(["x", cell] for cell in cells.split("|"))]))[1:]]
    assert [(type(value), value) for value in found] == [(type(value), value) for value in values]


@pytest.mark.parametrize(
    ("text", "prop", "setting", "value"),
    [
        ("k,when\nx,03/04/2026\n", "date_order", "mdy", "2026-03-04"),
        ("k;when\nx;1.234\n", "decimal", ",", 1234),
        ('k,when\n"1,2",1.234\n', "decimal", ".", 1.234),
    ],
)
def test_doubt_names_the_column_and_the_prop(read, text, prop, setting, value):
    with pytest.raises(StepError, match=f'AMBIGUOUS.*"when".*"{prop}"'):
        read(text)
    assert read(text, **{prop: setting})[1][1] == value
    assert read(text, text_columns=["when"])[1][1] in text


def test_another_column_settles_a_doubt(read):
    assert read("a;b;c;d\n1.234;2,5;03/04/2026;04/30/2026\n")[1] == [1234, 2.5, "2026-03-04", "2026-04-30"]


@pytest.mark.parametrize(
    ("usual", "odd", "first", "last"),
    [
        ("12", "A12", "12", "A12"),
        ("12", "007", "12", "007"),
        ("1.50", "0.001", 1.5, 0.001),
        ("12.0", "12.5", 12, 12.5),
        ("12", " 1.5 ", 12, 1.5),
        ("12", "N/A", 12, None),
        ("12", '"$1,200"', 12, 1200),
        ("", "5", None, 5),
        ("2026-03-01", "2026-03-01 08:00:00", "2026-03-01T00:00:00", "2026-03-01T08:00:00"),
        ("2026-03-01", "2026-13-01", "2026-03-01", "2026-13-01"),
        ("03/04/2026", "25/04/2026", "2026-04-03", "2026-04-25"),
        ("a", '"b\nc"', "a", "b\nc"),
        ("a", 'b"c', "a", 'b"c'),
    ],
)
def test_a_late_odd_value_in_a_large_file(reading, usual, odd, first, last):
    table = reading("Title\nkey,v\n" + f"{'word ' * 150},{usual}\n" * 3000 + f"x,{odd}\n\n").table
    assert table.count == 3001
    assert [stored.rows(table, offset, 1)[0]["v"] for offset in (0, 3000)] == [first, last]


@pytest.mark.parametrize("rows", [1, 3000])
def test_ragged_rows(reading, rows):
    tidy = "a,b\n" + ("word " * 150 + ",1\n") * rows
    assert reading(tidy + "short\r\nlong,2,,\n").table.count == rows + 2
    with pytest.raises(StepError, match=f"Row {rows + 2} .* 3 cells"):
        reading(tidy + "x,1,200\n")
    with pytest.raises(StepError, match=f"line {rows + 2} is not closed"):
        reading(tidy + '"x,1\ny,2\n')
    with pytest.raises(StepError, match="encoding"):
        reading(tidy.encode() + b"\x81\x20\x81,1\n", encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("a,A,,a_2\n1,2,3,4\n", [["a", "A_3", "column_3", "a_2"], [1, 2, 3, 4]]),
        (",a\n0,x\n1,y\n", [["column_1", "a"], [0, "x"], [1, "y"]]),
        ("name,,city\nAnn,x,Rome\n", [["name", "column_2", "city"], ["Ann", "x", "Rome"]]),
        ("name,city\n\nAnn,Rome\nBo,Oslo\n", [["name", "city"], ["Ann", "Rome"], ["Bo", "Oslo"]]),
        ("name,n\nAnn,N/A\nBo,1\n", [["name", "n"], ["Ann", None], ["Bo", 1]]),
        ("time: s,n\nx,y\nz,1\n", [["time: s", "n"], ["x", "y"], ["z", "1"]]),
        ("Title\ncity,2025,2026\nRome,1,2\n", [["city", "2025", "2026"], ["Rome", 1, 2]]),
        ("Title,\nname,city\nAnn,Rome\n", [["name", "city"], ["Ann", "Rome"]]),
        ("Title,,\nname,city,note\nAnn,,\nBo,,\n", [["name", "city", "note"], ["Ann", None, None], ["Bo", None, None]]),
        ("Title,,\nname,city,note\n", [["name", "city", "note"]]),
        ("Ann,1.5\nBo,2\n", [["column_1", "column_2"], ["Ann", 1.5], ["Bo", 2]]),
        ("name\nAnn\nBo; Cy\n", [["name"], ["Ann"], ["Bo; Cy"]]),
        ("name\n\nAnn\n", [["name"], ["Ann"]]),
        ("Title\n\nn\n1\n", [["n"], [1]]),
        ("n\n1,5\n2,25\n", [["n"], [1.5], [2.25]]),
        ("a,b\nx;y;z,1\nx;y;z,2\n", [["a", "b"], ["x;y;z", 1], ["x;y;z", 2]]),
        ('a\tb\n"Big" box\t1\n', [["a", "b"], ['"Big" box', 1]]),
        ('"Unit\nprice",b\n1,"x\r\ny"\n', [["Unit price", "b"], [1, "x\r\ny"]]),
        ("a,b\n", [["a", "b"]]),
        ("", [[]]),
    ],
)
def test_headers_and_layouts(read, text, rows):
    assert read(text) == rows


def test_what_was_assumed_is_said(reading):
    text = "March\ncity,n\nRome,1\nOslo,N/A\n合计,1\n"
    notes = " ".join(map(str, reading(text).notes))
    assert "March" in notes and "N/A was read as empty" in notes and "skip_totals" in notes
    assert (reading(text).table.count, reading(text, skip_totals=True).table.count) == (3, 2)


def test_cells_of_a_workbook(read):
    rows = [
        ["group", "id", "code", "day", "at", "sum"],
        ["north", 17850.0, "007", dt.date(2026, 3, 1), dt.time(8, 30), 0.1 + 0.2],
        [None, 2, 12, "2026/3/2", None, None],
    ]
    assert read(as_xlsx(rows, merged=["A2:A3", "F2:F3"]))[1:] == [
        ["north", 17850, "007", "2026-03-01", "08:30:00", 0.3],
        ["north", 2, "12", "2026-03-02", None, None],
    ]


def test_sheets_and_ranges(read):
    book = as_xlsx(SALES, [[], [], [None, "x", "y", "z"], [None, 1, 2, 3], [None, 4, 5, 6]])
    assert read(book, sheet="s2", range="C3:D4") == read(book, sheet=2, range="C:D")[:2] == [["y", "z"], [2, 3]]
    assert read(TEXT, range="B2", header=False) == [["column_1"], [1200.5], [80]]
    assert read(as_xlsx(SALES, SALES[:2]), sheet="*", source_column="from")[-1] == ["北京", 1200.5, "a.csv: S2"]
    with pytest.raises(StepError, match="Choose from: S1, S2"):
        read(book, sheet="March")


def test_several_files_are_typed_together(read, folder):
    (folder / "a[1].csv").write_text("code,day\n12,03/04/2026\n")
    (folder / "b.xlsx").write_bytes(as_xlsx([["Day", "code", "n"], ["25/04/2026", "007", 1]]))
    rows = [["code", "day", "n"], ["12", "2026-04-03", None], ["007", "2026-04-25", 1]]
    assert read(sorted(folder.iterdir())) == rows


@pytest.mark.parametrize(
    ("content", "name", "words"),
    [
        (as_xlsx(SALES)[:900], "a.xlsx", "damaged"),
        (as_xls(SALES)[:900], "a.xls", "damaged"),
        (b"not a workbook", "a.xlsx", "damaged"),
        (b"%PDF-1.7\n1 0 obj\n", "a.csv", "not a workbook"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "a.xlsx", "password"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) + bytes(9), "a.csv", "cannot be read as text"),
        (b"<!DOCTYPE html><p>Sign in", "a.xls", "no table"),
    ],
    ids=range(7),
)
def test_unreadable_files(read, content, name, words):
    with pytest.raises(StepError, match=words):
        read(content, name)


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=20), st.sampled_from([",.", ".,", " ,"]))
def test_money_adds_up_exactly(reading, cents, marks):
    amounts = [Decimal(cent).scaleb(-2) for cent in cents]
    cells = [f"{amount:,.2f}".translate(str.maketrans(",.", marks)) for amount in amounts]
    table = reading(as_csv([["k", "n"], *(["x", cell] for cell in cells)], delimiter=";")).table
    assert stored.total(table, "n") == float(sum(amounts))


def test_a_profile_in_an_oddly_named_folder(tmp_path):
    (folder := tmp_path / "it's [a]=b").mkdir()
    (folder / "a.csv").write_text("city,n\nRome,1\nOslo,\nOslo,5\nTotal,6\n")
    found = profile_file(folder / "a.csv", folder / "a.parquet")
    city, n = found.columns
    assert (city.values, n.type, n.empty, n.high, found.has_totals_row) == (
        ["Oslo", "Rome", "Total"],
        "number",
        1,
        6,
        True,
    )
    assert columns_holding(found.table, "oslo") == {"city": "Oslo"}
