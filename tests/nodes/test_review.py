"""Corrected values go on, the others stay as they were, and the trace says who changed what."""

import json

import pytest

from sayso.errors import InvalidError
from sayso.service.runs import traces
from tests.support.flows import gives, line, step

VALUES = {"vendor": "Birch", "code": "007", "total": 128.05, "due": "2026-03-01", "paid": False, "tax": None}
LINES = [{"item": "Pen", "amount": 1.1}, {"item": "Pad", "amount": 4}, {"item": "Ink", "amount": 9}]


def reviewing(**props):
    return line(step("check", "review", **props), gives("{{ check }}"))


def test_values_that_nobody_touches_go_on_as_they_are(run, answer):
    result = answer(run(reviewing(values=VALUES, table=LINES)), "confirm")
    assert result.output == VALUES | {"table": {"rows": LINES, "columns": ["item", "amount"], "count": 3}}


def test_corrections_are_typed_and_traced(run, answer, space):
    rows = [
        {"row": 1, "cells": {"amount": "1.10"}},
        {"row": 3, "cells": {"amount": "90"}},
        {"row": None, "cells": {"item": "Tape", "amount": "2.5"}},
        {"row": None, "cells": {}},
    ]
    given = {"total": "1,280.50", "code": "008", "paid": "true", "tax": "12", "vendor": "Birch", "table": rows}
    result = answer(run(reviewing(values=VALUES, table=LINES)), "confirm", values=given)
    table = result.output.pop("table")
    assert result.output == VALUES | {"total": 1280.5, "code": "008", "paid": True, "tax": 12}
    assert [tuple(row.values()) for row in table["rows"]] == [("Pen", 1.1), ("Ink", 90), ("Tape", 2.5)]
    notes = next(each.notes for each in traces.trace(space, result.run_id) if each.node == "check")
    assert notes["reviewed_by"] == "owner"
    assert [tuple(change.values()) for change in notes["changes"]] == [
        ("code", None, "007", "008"),
        ("total", None, 128.05, 1280.5),
        ("paid", None, False, True),
        ("tax", None, None, 12),
        ("table.amount", 3, 9, 90),
        ("table", 3, None, {"item": "Tape", "amount": 2.5}),
        ("table", 2, LINES[1], None),
    ]


def test_every_wrong_correction_is_named_and_the_question_stays_open(run, answer):
    waiting = run(reviewing(values=VALUES, table=LINES, fields=[{"name": "tax", "required": True}]))
    wrong = {"total": "12,5", "due": "March", "totl": 1, "table": [{"row": 2, "cells": {"amount": "four"}}]}
    with pytest.raises(InvalidError) as refused:
        answer(waiting, "confirm", values=wrong)
    assert [each.prop for each in refused.value.problems] == ["totl", "total", "due", "tax", "table/1/amount"]
    with pytest.raises(InvalidError, match="each once"):
        answer(waiting, "confirm", values={"tax": 0, "table": [{"row": 1, "cells": {}}] * 2})
    assert answer(waiting, "confirm", values={"tax": "0"}).output["tax"] == 0


def test_a_rejection_ends_the_run_with_its_note(run, answer):
    result = answer(run(reviewing(values=VALUES)), "reject", note="Unreadable")
    assert result.errors[0].code == "REJECTED" and "Unreadable" in result.message and result.steps["end"] != "done"


def test_what_extract_doubts_is_marked(run, answer, scripted):
    scripted.say(json.dumps({"total": 128.05, "lines": [{"item": "Taxi", "amount": 1280.5}]}))
    columns = [{"name": "item", "type": "text"}, {"name": "amount", "type": "number"}]
    fields = [{"name": "total", "type": "number"}, {"name": "lines", "type": "table", "columns": columns}]
    read = step("bill", "extract", text="Taxi 1,280.50\nTotal 1,280.50", fields=fields)
    waiting = run(line(read, *reviewing(values="{{ bill }}")["nodes"]))
    [total] = waiting.next_actions[0].details["fields"]
    assert total["marks"][0]["doubt"]
    output = answer(waiting, "confirm", values={"total": "1280.5"}).output
    assert (list(output), output["lines"]["columns"]) == (["total", "lines"], ["item", "amount"])


def test_too_many_rows_are_refused(run):
    assert run(reviewing(table=[{"n": n} for n in range(501)])).errors[0].code == "TOO_LARGE"
