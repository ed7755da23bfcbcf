"""A company's template grows with its rows, and every total covers them all."""

import datetime as dt
import zipfile

import openpyxl
import pytest
import xlsxwriter

pytestmark = pytest.mark.filterwarnings("ignore:.* extension is not supported")

LINES = [{"Item": f"Line {n}", "Day": f"2026-03-{n % 28 + 1:02}", "Units": n, "Price": 2.5} for n in range(1, 31)]
TOTAL = 2.5 * 465


@pytest.fixture
def statement(folder):
    """Five prepared rows, a blank one, a total and a place to sign, with a summary on another sheet."""
    with xlsxwriter.Workbook(folder / "statement.xlsx") as book:
        sheet, summary = book.add_worksheet("March's lines"), book.add_worksheet("Summary")
        lines = "'March''s lines'!"
        sheet.merge_range("A1:G1", "Statement", book.add_format({"bold": True, "font_size": 16}))
        sheet.write_row(
            "A3",
            ["No.", "Item", "Day", "Units", "Price", "Amount", "So far"],
            book.add_format({"bold": True, "border": 1}),
        )
        sheet.set_column("B:C", 12)
        for row in range(4, 9):
            look = {"border": 1, "bg_color": "#DDEEFF" if row % 2 else "#FFFFFF", "bottom": 5 if row == 8 else 1}
            sheet.write_row(
                f"A{row}", [row - 3, "", "", "", "", f"=D{row}*E{row}", f"=SUM($F$4:F{row})"], book.add_format(look)
            )
        sheet.write_row("E10", ["Total", "=SUM(F4:F8)"], book.add_format({"bold": True, "num_format": "#,##0.00"}))
        sheet.merge_range("A12:C12", "Signed:")
        sheet.write_comment("F10", "Before tax")
        sheet.insert_textbox("E12", "Approved", {"height": 40})
        sheet.data_validation("B4:B8", {"validate": "list", "source": ["Line 1", "Line 2"]})
        sheet.conditional_format("F4:F8", {"type": "data_bar", "data_bar_2010": True})
        sheet.print_area("A1:G28")
        book.define_name("Amounts", f"={lines}$F$4:$F$8")
        chart = book.add_chart({"type": "column"})
        chart.add_series({"categories": f"={lines}$B$4:$B$8", "values": f"={lines}$F$4:$F$8"})
        sheet.insert_chart("A15", chart, {"y_scale": 0.8, "x_scale": 0.9})
        formulas = [f"=SUM({lines}F4:F8)", f"={lines}F10", "=SUM(Amounts)", f"={lines}G8", '="F4:F8"&COUNT(B4:B8)']
        summary.write_column("A1", formulas)
    return folder / "statement.xlsx"


@pytest.fixture
def filled(written):
    def filled(template, table=LINES, **props):
        return written("excel_fill", template=str(template), table=table, path="a.xlsx", **props)[0]

    return filled


def values(path, sheet=-1):
    return list(openpyxl.load_workbook(path, data_only=True).worksheets[sheet].values)


@pytest.mark.parametrize("is_resaved", [False, True])
def test_every_total_covers_every_row(statement, filled, saved_by_libreoffice, is_resaved):
    path = filled(saved_by_libreoffice(statement, "xlsx").replace(statement) if is_resaved else statement)
    for each in (path, saved_by_libreoffice(path, "xlsx")):
        assert [row[0] for row in values(each)] == [TOTAL] * 4 + ["F4:F80"]
        rows = values(each, 0)
        assert rows[32][:7] == (30, "Line 30", dt.datetime(2026, 3, 3), 30, 2.5, 75, TOTAL)
        assert (rows[7][6], rows[34][4:6], rows[36][0]) == (37.5, ("Total", TOTAL), "Signed:")


def test_what_refers_to_the_rows_grows_and_what_is_under_them_moves(statement, filled):
    path = filled(statement)
    sheet = openpyxl.load_workbook(path).worksheets[0]
    assert str(sheet.data_validations.dataValidation[0].sqref) == "B4:B33"
    assert [str(each.sqref) for each in sheet.conditional_formatting] == ["F4:F33"]
    assert sheet._charts[0].series[0].val.numRef.f.endswith("$F$4:$F$33")
    assert (sheet._charts[0].anchor._from.row, sheet["F35"].comment.text) == (39, "Before tax")
    assert "A37:C37" in sheet.merged_cells and sheet.print_area.endswith("$G$53")
    assert [sheet.cell(row, 2).border.bottom.style for row in (8, 32, 33)] == ["thin", "thin", "thick"]
    assert [sheet.cell(row, 2).fill.fgColor.rgb[2] for row in range(6, 12)] == list("FDFDFD")
    with zipfile.ZipFile(path) as archive:
        assert b"Approved" in archive.read("xl/drawings/drawing1.xml")
        assert b">F4:F33</xm:sqref>" in archive.read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize("count", [2, 5, 6])
def test_the_blank_row_above_a_total_is_never_filled(statement, filled, count):
    assert values(filled(statement, LINES[:count]))[1] == (2.5 * sum(range(count + 1)),)


def workbook(folder, rows, other="=0"):
    book = openpyxl.Workbook()
    book.active.title = "明细"
    for row in rows:
        book.active.append(row)
    book.create_sheet("Other")["A1"] = other
    book.save(folder / "t.xlsx")
    return folder / "t.xlsx"


@pytest.mark.parametrize(
    ("rows", "other", "props", "total"),
    [
        ([["Item", "n"]], "=SUM(明细!B2:B4)", {}, 55),
        ([["Item", "n"], [], ["合计", "=SUM(B2)"]], "=明细!B3", {}, 55),
        ([["Item", "n"], ["old", 100], ["older", 200], ["In all", "=SUM(B2:B3)"]], "=明细!B4", {}, 355),
        ([["Item", "n"], [], [], [None, "=SUBTOTAL(9,B2:B3)"], [None, "=B4*2"]], "=明细!B5", {}, 110),
        ([["Item", "n"], ["Opening", 9], [], [], [], [None, "=SUM(B3:B4)"]], "=明细!B6", {}, 55),
        ([["Item", "n", None, "=SUM(B2:B3)"]], "=明细!D1", {}, 55),
        ([["Item", "n"], [None, None, None, "=SUM(B2:B3)"]], "=明细!D2", {}, 55),
        ([["Item", "n"], [None, None, "=B2*2"], [None, None, "=B3*2"]], "=SUM(明细!C:C)", {}, 110),
        ([["What", "How many"], [], [], ["Total", "=SUM(B2:B3)"]], "=明细!B4", {"at": "A2"}, 55),
        ([["Item", "n"], [], [], ["Tax"], ["Due", "=SUM(B2:B3)+B4"]], "=明细!B5", {"cells": {"B4": 5}}, 60),
    ],
)
def test_ways_that_people_lay_out_a_total(folder, filled, rows, other, props, total):
    table = [{"Item": "x", "n": n} for n in range(1, 11)]
    assert values(filled(workbook(folder, rows, other), table, **props)) == [(total,)]


def test_an_excel_table_with_a_totals_row(folder, filled, saved_by_libreoffice):
    with xlsxwriter.Workbook(folder / "t.xlsx") as book:
        columns = [{"header": name} for name in LINES[0]]
        columns.append({"header": "Amount", "formula": "=Table1[@[Units]]*Table1[@[Price]]", "total_function": "sum"})
        book.add_worksheet().add_table("A1:E4", {"columns": columns, "total_row": True})
    path = filled(folder / "t.xlsx")
    [table] = openpyxl.load_workbook(path).active.tables.values()
    assert (table.ref, table.autoFilter.ref) == ("A1:E32", "A1:E31")
    assert values(path)[-1][-1] == values(saved_by_libreoffice(path, "xlsx"))[-1][-1] == TOTAL


def test_a_formula_that_was_saved_once_for_several_cells(folder, filled):
    plain = workbook(folder, [["n", "Twice"], [None, "=A2*2"], [None, "=A3*2"]], "=SUM(明细!B2:B3)")
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(folder / "shared.xlsx", "w") as new:
        for name in old.namelist():
            content = old.read(name).replace(b"<f>A2*2", b'<f t="shared" si="0" ref="B2:B3">A2*2')
            new.writestr(name, content.replace(b"<f>A3*2</f>", b'<f t="shared" si="0"/>'))
    assert values(filled(folder / "shared.xlsx", [{"n": n} for n in range(5)])) == [(20,)]


@pytest.mark.parametrize(
    ("other", "words"), [("=OURS(明细!A2:A3)", "OURS"), ('=SUM(INDIRECT("明细!A2:A3"))', "INDIRECT")]
)
def test_what_cannot_be_kept_is_said(folder, one, other, words):
    result = one("excel_fill", template=str(workbook(folder, [["n"]], other)), table=[{"n": 1}] * 3, path="a.xlsx")
    assert words in " ".join(warning.message for warning in result.warnings)


def test_a_column_of_formulas_is_not_overwritten(statement, one):
    [error] = one("excel_fill", template=str(statement), table=[{"Item": "x", "Amount": 1}], path="a.xlsx").errors
    assert "would overwrite F4" in error.message


def test_a_total_that_cannot_grow_is_refused(folder, one):
    template = workbook(folder, [["n"], [], [], ["=A2+A3"]])
    [error] = one("excel_fill", template=str(template), table=[{"n": 1}] * 3, path="a.xlsx").errors
    assert "A4 adds the template's rows one by one" in error.message
