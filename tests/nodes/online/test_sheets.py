"""Rows of online sheets, against stand-ins. The live services were not tried."""

import pytest

from tests.nodes.online import stand_ins
from tests.nodes.online.stand_ins import Grid
from tests.support.remote import Reply

THERE = [
    ["no", "state", "total", "amount"],
    ["A1", "open", "formula", 1],
    ["", "a row with no number", "", ""],
    ["A2", "open", "formula", 2],
    [1003, "open", "formula", 3],
]
NEW = [{"amount": 1.5, "no": "007"}]


@pytest.fixture
def sheet(request):
    """Gives the link and the grid."""

    def sheet(kind, rows=THERE):
        grid = Grid(rows)
        return getattr(stand_ins, kind)(request.getfixturevalue(kind.partition("_")[0]), grid), grid

    return sheet


@pytest.mark.parametrize("kind", ["microsoft_sheet", "google_sheet", "feishu_sheet", "feishu_base", "dingtalk_sheet"])
def test_rows_are_changed_by_key_and_no_other_cell_is_touched(sheet, do, kind):
    book, grid = sheet(kind)
    given = [("1003", "paid", 30), ("A1", "open", 1), ("A9", "new", 9), ("A2", None, 20)]
    update = {"book": book, "key": ["no"], "table": [{"no": n, "state": s, "amount": a} for n, s, a in given]}
    assert (do("online_sheet_update", **update).errors[0].code, grid) == ("NOT_FOUND", THERE)
    assert [do("online_sheet_update", **update, if_missing="add").output for _ in range(2)] == [
        {"changed": 2, "unchanged": 1, "added": 1, "skipped": 0},
        {"changed": 0, "unchanged": 4, "added": 0, "skipped": 0},
    ]
    assert [[cell or "" for cell in row] for row in grid] == [
        *THERE[:3],
        ["A2", "", "formula", 20],
        [1003, "paid", "formula", 30],
        ["A9", "new", "", 9],
    ]
    assert len(grid.writes) == (0 if kind == "feishu_base" else 2)


@pytest.mark.parametrize(
    ("keys", "code"),
    [
        (["A1", "A1"], "DUPLICATE_KEY"),
        (["A2"], "DUPLICATE_KEY"),
        (["01003"], "DUPLICATE_KEY"),
        (["A1", ""], "EMPTY_KEY"),
        (["2026-03-01"], "BAD_PROP"),
        (list(range(1001)), "TOO_LARGE"),
    ],
)
def test_a_key_that_is_unclear_changes_nothing(sheet, do, keys, code):
    book, grid = sheet("google_sheet", rows := [*THERE, THERE[3]])
    table = [{"no": key, "state": "paid"} for key in keys]
    result = do("online_sheet_update", book=book, key=["no"], table=table, if_missing="add")
    assert (result.errors[0].code, grid) == (code, rows)


def test_google(sheet, do):
    book, grid = sheet("google_sheet", [["no", "amount"], ["001"], [], ["002", 3, "x"]])
    assert do("online_sheet_read", book=book).output["rows"] == [
        {"no": "001", "amount": None, "column_3": None},
        {"no": "002", "amount": 3, "column_3": "x"},
    ]
    grid.clear()
    assert do("online_sheet_append", book="ID-1", sheet="Li's", table=NEW).success
    assert grid == [["amount", "no"], [1.5, "007"]]
    assert do("online_sheet_read", book=book + "7").errors[0].code == "BAD_PROP"


def test_feishu(sheet, remote, do):
    linked = [{"type": "text", "text": "a"}, {"type": "url", "text": "b"}]
    book, grid = sheet("feishu_sheet", [["no", "amount", None], [linked, 1, None], *[[None] * 3] * 6000, ["z", 2]])
    assert do("online_sheet_read", book=book).output["rows"] == [{"no": "ab", "amount": 1}, {"no": "z", "amount": 2}]
    assert do("online_sheet_append", book="ID", table=NEW).success
    assert grid[-2:] == [["z", 2], ["007", 1.5]]
    for reply, code in [
        (Reply({"code": 91403, "msg": "Forbidden"}, 403), "SERVICE_REFUSED"),
        ({"code": 1255003, "msg": "MarshalError"}, "OUTCOME_UNKNOWN"),
        ("<p>Sign in", "OUTCOME_UNKNOWN"),
    ]:
        remote.routes["/sheets/v2/spreadsheets/ID/values_append"] = reply
        assert do("online_sheet_append", book="ID", table=NEW).errors[0].code == code


def test_dingtalk(sheet, do):
    book, grid = sheet("dingtalk_sheet", [["no", "amount"], *[["a", 1]] * 15_001])
    assert do("online_sheet_read", book=book).output["count"] == 15_001
    assert do("online_sheet_append", book="ID", table=[{"no": "=1+1"}]).errors[0].code == "BAD_PROP"
    assert do("online_sheet_append", book="ID", table=NEW).success
    assert grid[-2:] == [["a", 1], [7, "1.5"]]
