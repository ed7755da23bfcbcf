"""What a model extracts is looked up in the document, and added up, by code."""

import pytest

from tests.support.documents import write_pdf
from tests.support.flows import gives, line, step

INVOICE = """Invoice A-104, issued 3rd March 2026
Oak desk 2 600.25 1,200.50
Chair with arms and a
high back 4 80.00 320.00
Tax 152.05
Total 1,672.55"""
COLUMNS = [{"name": "item"}, {"name": "units", "type": "integer"}, {"name": "amount", "type": "number"}]
FIELDS = [
    {"name": "number"},
    {"name": "day", "type": "date"},
    {"name": "tax", "type": "number"},
    {"name": "total", "type": "number"},
    {"name": "lines", "type": "table", "columns": COLUMNS},
]
DESK = {"item": "Oak desk", "units": 2, "amount": "1,200.50"}
CHAIR = {"item": "Chair with arms and a high back", "units": 4, "amount": 320}
SAID = {"number": "A-104", "day": "2026-03-03", "tax": 152.05, "total": 1672.55, "lines": [DESK, CHAIR]}


def doubts(result):
    return {(row["field"], row["row"]): row["doubt"] for row in result.output["doubtful"]["rows"]}


def test_line_items_are_a_typed_table_and_each_value_has_its_place(run, scripted, folder):
    scripted.say(SAID)
    found = step("it", "extract", document=str(write_pdf(folder / "a.pdf", "Cover", INVOICE)), fields=FIELDS)
    result = run(line(found, gives({"it": "{{ it }}", "sum": "{{ it.lines | total('amount') }}"})))
    assert result.output["sum"] == 1520.5 and not result.warnings
    it = result.output["it"]
    assert it["lines"]["rows"][1] == CHAIR | {"found": "page 2, line 4", "doubt": None}
    places = {row["field"]: (row["found"], row["quote"]) for row in it["sources"]["rows"]}
    assert places["total"] == ("page 2, line 6", "Total 1,672.55") and places["day"][0] == "page 2, line 1"


@pytest.mark.parametrize(
    ("change", "wanted"),
    [
        ({"number": "A-10"}, {("number", None): "not in the document"}),
        ({"day": "2026-03-04"}, {("day", None): "not in the document"}),
        ({"day": None}, {("day", None): "does not give"}),
        ({"lines": []}, {("lines", None): "does not give"}),
        ({"lines": [DESK]}, {("lines.amount", None): 'add up to 1,200.5, but "total" is 1,672.55'}),
        ({"lines": [DESK, CHAIR | {"units": 5}]}, {("lines.units", 2): "not in the document"}),
        ({"lines": [DESK, CHAIR | {"units": 2}]}, {("lines.units", 2): "not on this item's line"}),
        ({"lines": [DESK, CHAIR, CHAIR]}, {("lines.amount", None): "add up", ("lines.item", 3): "only once"}),
    ],
)
def test_what_the_document_does_not_bear_out_is_doubtful(one, scripted, change, wanted):
    scripted.say(SAID | change)
    result = one("extract", text=INVOICE, fields=FIELDS)
    assert doubts(result).keys() == wanted.keys() and all(wanted[key] in doubts(result)[key] for key in wanted)
    assert [warning.code for warning in result.warnings] == ["DOUBTFUL"]


def test_the_total_may_be_named(one, scripted, problems):
    scripted.say(SAID)
    fields = [*FIELDS[:-1], FIELDS[-1] | {"adds_up": {"amount": "total"}}]
    result = one("extract", text=INVOICE, fields=fields)
    assert list(doubts(result)) == [("lines.amount", None)] and all(
        row["doubt"] for row in result.output["lines"]["rows"]
    )
    assert ("BAD_PROP", "it") in problems(line(step("it", "extract", text="a", fields=fields[-1:])))


@pytest.mark.parametrize(
    ("text", "type", "value", "is_there"),
    [
        ("Summe 1.200,50 €", "number", 1200.5, True),
        ("1 200,50", "number", 1200.5, True),
        ("金额：１.２万元", "number", 12000, True),
        ("(35.00)", "number", -35, True),
        ("VAT 20%", "number", 0.2, True),
        ("1,200.50", "number", 200.5, False),
        ("120.50", "number", 12050, False),
        ("开票日期：2026年03月01日", "date", "2026-03-01", True),
        ("Due Sept. 5th, 2026", "date", "2026-09-05", True),
        ("No 7 01/03/2026", "date", "2026-03-01", True),
        ("11 March 2026", "date", "2026-03-01", False),
        ("青禾 商贸", "text", "青禾商贸", True),
    ],
)
def test_a_value_is_found_however_it_is_written(one, scripted, text, type, value, is_there):
    scripted.say({"a": value})
    assert (not doubts(one("extract", text=text, fields=[{"name": "a", "type": type}], sources=True))) == is_there


def test_the_checker_knows_the_columns(problems):
    group = step("sum", "table_group", table="{{ it.lines }}", by=["item"], column="amont")
    assert '"amount"' in problems(line(step("it", "extract", text="a", fields=FIELDS), group))["BAD_REFERENCE", "sum"]
