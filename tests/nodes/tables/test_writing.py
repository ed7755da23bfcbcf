import datetime as dt
import os
from pathlib import Path

import docx
import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font
from openpyxl.workbook.defined_name import DefinedName

from tests.support.flows import gives, line, step

SALES = [{"城市": "北京", "金额": 1200.5}, {"城市": "上海", "金额": 80}, {"城市": "=1+1", "金额": 3}]


def file_of(result):
    assert result.success, result.errors
    return Path(result.artifacts.files[-1])


def test_a_workbook_has_typed_cells_and_a_fitted_frozen_header(one):
    row = {"名称": "很长很长很长的名称", "day": "2026-03-01", "code": "007", "id": 10**17 + 1, "ok": True, "n": 1.5}
    book = openpyxl.load_workbook(file_of(one("excel_write", sheets={"a/b": [row], "A-B": SALES}, path="a.xlsx")))
    sheet = book.worksheets[0]
    assert book.sheetnames == ["a-b", "A-B (2)"]
    assert list(sheet.values)[1] == (row["名称"], dt.datetime(2026, 3, 1), "007", str(row["id"]), True, 1.5)
    assert (sheet["A1"].font.b, sheet.freeze_panes, book.worksheets[1]["A4"].data_type) == (True, "A2", "s")
    assert sheet.column_dimensions["A"].width > 18


def test_markup_in_a_cell_stays_text(one, read):
    texts = ["<r><t>x</t></r>", "{=1+1}", "https://example.com", "a\x01b", "<r></r>"]
    assert read(file_of(one("excel_write", table=[{"a": text} for text in texts], path="a.xlsx")))[1:] == [
        [t] for t in texts
    ]


def test_a_csv_holds_no_formula(one):
    table = [{"=a": text, "n": -1.5} for text in ["=1+1", "@x", "-2+cmd", "+86 138", "-", 'a,"b"']]
    lines = file_of(one("excel_write", table=table, path="a.csv")).read_text("utf-8").splitlines()
    assert lines == [
        "\ufeff'=a,n",
        *(f"{text},-1.5" for text in ["'=1+1", "'@x", "'-2+cmd", "+86 138", "-", '"a,""b"""']),
    ]


def test_what_a_sheet_cannot_hold_is_refused_and_the_old_file_stays(run, one, folder):
    (folder / "a.xlsx").write_text("old")
    os.utime(folder / "a.xlsx", (1e9, 1e9))
    target = {"path": str(folder / "a.xlsx")}
    many = step("t", "table_query", tables={}, sql="FROM range(1048576)")
    assert (
        run(line(many, step("w", "excel_write", table="{{ t }}", replace=True, **target))).errors[0].code == "TOO_LARGE"
    )
    assert one("excel_write", table=[{"a": "x" * 40_000}], replace=True, **target).errors[0].code == "TOO_LARGE"
    assert one("excel_write", table=SALES, **target).errors[0].code == "FILE_EXISTS"
    assert [(path.name, path.read_text()) for path in folder.iterdir()] == [("a.xlsx", "old")]


@pytest.mark.parametrize("path", ["a.xlsx", "a.csv"])
def test_an_empty_list_makes_an_empty_file(one, read, path):
    assert read(file_of(one("excel_write", table=[], path=path))) == [[]]


@pytest.fixture
def template(folder):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "月报"
    for row in [["Title"], ["Date"], ["金额", "备注", "城市"]]:
        sheet.append(row)
    sheet.merge_cells("A1:C1")
    sheet["A1"].font = Font(bold=True)
    sheet["B2"].number_format = "yyyy/m/d"
    sheet["A4"].number_format = "¥#,##0.00"
    sheet["A8"] = "=SUM(A4:A7)"
    sheet.column_dimensions["C"].width = 33
    bars = BarChart()
    bars.add_data(Reference(sheet, 1, 4, 1, 7))
    sheet.add_chart(bars, "E1")
    book.defined_names["日期"] = DefinedName("日期", attr_text="'月报'!$B$2")
    book.save(folder / "form.xlsx")
    return str(folder / "form.xlsx")


def test_filling_keeps_formats_formulas_and_charts(one, template):
    result = one(
        "excel_fill", template=template, cells={"B1": "=三月", "日期": "2026-03-31"}, table=SALES, path="a.xlsx"
    )
    sheet = openpyxl.load_workbook(file_of(result)).active
    assert (sheet["A1"].value, sheet["A1"].data_type, sheet["A1"].font.b) == ("=三月", "s", True)
    assert (sheet["B2"].value, sheet["B2"].number_format) == (dt.datetime(2026, 3, 31), "yyyy/m/d")
    assert list(sheet.values)[3:6] == [(1200.5, None, "北京"), (80, None, "上海"), (3, None, "=1+1")]
    assert (sheet["A6"].number_format, sheet["A8"].value) == ("¥#,##0.00", "=SUM(A4:A7)")
    assert (sheet.column_dimensions["C"].width, len(sheet._charts)) == (33, 1)


@pytest.mark.parametrize(
    ("props", "words"),
    [
        ({"table": SALES, "at": "A3"}, "would overwrite A3"),
        ({"table": [{"城市名": "x", "金额": 1}]}, 'Did you mean "城市"?'),
        ({"cells": {"日子": 1}}, "not a cell"),
    ],
)
def test_filling_refuses_to_spoil_the_template(one, template, props, words):
    assert words in one("excel_fill", template=template, path="a.xlsx", **props).errors[0].message


def test_adding_rows_in_place_asks_first(one, template):
    assert (
        one("excel_fill", template=template, path=template, table=SALES, replace=True).status == "confirmation_required"
    )


@pytest.mark.parametrize("kind", ["bar", "line", "pie"])
def test_chinese_labels_are_drawn(one, kind):
    # Missing glyphs would be the same empty boxes in both.
    first, second = (
        one(
            "chart", table=[{"a": label, "n": 1}, {"a": "$x^$", "n": 2}], kind=kind, label_column="a", value_columns="n"
        )
        for label in ("北京", "上海")
    )
    if first.errors and first.errors[0].code == "MISSING_FONT" and not os.environ.get("CI"):
        pytest.skip("no Chinese font is installed")
    assert file_of(first).read_bytes().startswith(b"\x89PNG")
    assert file_of(first).read_bytes() != file_of(second).read_bytes()


def report(run, path):
    table = [{"city": "<b>Paris</b>", "amount": 1200.5}]
    text = "Sales **rose:**by 2*3*4. <script>x</script> ![a](http://example.com/a)\n\n- one\n- two"
    return file_of(
        run(
            line(
                step("bars", "chart", table=table, label_column="city", value_columns=["amount"]),
                step(
                    "it",
                    "report",
                    title="三月 <报告>",
                    text=text,
                    chart="{{ bars }}",
                    path=path,
                    sections=[{"heading": "明细", "table": table}],
                ),
                gives("{{ it }}"),
            )
        )
    )


def test_a_word_report(run):
    document = docx.Document(report(run, "a.docx"))
    texts = [paragraph.text for paragraph in document.paragraphs if paragraph.text]
    assert texts == [
        "三月 <报告>",
        "Sales rose:by 2*3*4. <script>x</script> ![a](http://example.com/a)",
        "•\tone",
        "•\ttwo",
        "明细",
    ]
    assert [cell.text for cell in document.tables[0].rows[1].cells] == ["<b>Paris</b>", "1,200.50"]
    assert len(document.inline_shapes) == 1


def test_a_web_report_holds_its_picture_and_no_markup_of_others(run):
    page = report(run, "a.html").read_text("utf-8")
    assert "<strong>rose:</strong>by" in page and "&lt;b&gt;Paris" in page and "<script" not in page
    assert page.count("src=") == page.count('src="data:image/png') == 1


TEAMS = [{"Team": team, "n": n} for n, team in enumerate(["A/B", "A-B", "a-b", None, "华北", "A/B", ""])]


def test_a_file_for_each_value_and_none_takes_anothers_place(one):
    result = one("excel_split", table=TEAMS, column="Team", path="pay.xlsx")
    numbers = {
        Path(path).name: [row[1] for row in openpyxl.load_workbook(path).active.values][1:]
        for path in result.artifacts.files
    }
    assert [(part["value"], numbers[part["file"]["name"]]) for part in result.output] == [
        ("A-B", [1]), ("A/B", [0, 5]), ("a-b", [2]), ("华北", [4]), (None, [3, 6]),
    ]  # fmt: skip
    assert "pay-华北.xlsx" in numbers and result.output[1]["table"]["count"] == 2


def test_a_sheet_for_each_value(written):
    [path] = written("excel_split", table=TEAMS, column="Team", into="sheets", path="pay.xlsx")
    assert [sheet.max_row - 1 for sheet in openpyxl.load_workbook(path)] == [1, 2, 1, 1, 2]


def test_splitting_nothing_or_too_much(one):
    assert one("excel_split", table=[], column="n", path="a.xlsx").output == []
    [error] = one("excel_split", table=[{"n": n} for n in range(2001)], column="n", path="a.xlsx").errors
    assert error.code == "TOO_LARGE"
