"""Each row lands in exactly one result, and only a row with no rival counts as matched."""

import datetime as dt
from collections import defaultdict

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.flows import line, step

COLUMNS = {"amount": "sum", "date": "day", "name": "who", "reference": "ref"}


def rows(side, written):
    """Each is an amount, and optionally a name, a day of the year and a reference."""
    return [
        {side: at, "sum": sum, "who": who, "day": str(dt.date(2026, 1, 1) + dt.timedelta(day)), "ref": ref}
        for at, (sum, who, day, ref) in enumerate((*each, *(None, "Birch", 0, None)[len(each) :]) for each in written)
    ]


@pytest.fixture
def reconciled(one):
    def reconciled(mine, theirs, **props):
        props = {name: value for name, value in (COLUMNS | props).items() if value is not None}
        result = one("table_reconcile", table=rows("a", mine), other=rows("b", theirs), **props)
        assert result.success, result.errors
        return {name: table["rows"] for name, table in result.output.items()}

    return reconciled


def groups(table):
    """Such as a0 a1 b0."""
    found = defaultdict(list)
    for row in table:
        found[row["match"]] += [f"{side}{row[side]}" for side in "ab" if row.get(side) is not None]
    return [" ".join(sorted(group)) for group in found.values()]


@pytest.mark.parametrize(
    ("mine", "theirs", "outcome"),
    [
        ("Birch Foods Ltd.", "BIRCH FOODS LIMITED", "matched"),
        ("Müller & Söhne GmbH", "Muller and Sohne", "matched"),
        ("Smith, John", "John Smith", "matched"),
        ("Northwind Traders", "Nortwind Traders", "matched"),
        ("Birch Foods", "FASTER PAYMENT BIRCH FOODS 0412", "matched"),
        ("Cedar International Printing", "CEDAR INTERNATIONA", "matched"),
        ("青禾商贸", "上海青禾商贸有限公司", "matched"),
        ("John Smith", "Joan Smith", "doubtful"),
        ("John Smith", "J Smith", "doubtful"),
        ("北京华信科技", "北京华兴科技", "doubtful"),
        ("张伟", "张伟明", "doubtful"),
        ("Birch", None, "doubtful"),
        (None, None, "doubtful"),
        ("Corner Shop 12", "Corner Shop 13", "unmatched"),
        ("Alder Ltd", "Larch Ltd", "unmatched"),
    ],
)
def test_names(reconciled, mine, theirs, outcome):
    assert reconciled([(100, mine)], [(100, theirs)])[outcome]


@pytest.mark.parametrize(
    ("mine", "theirs", "props", "matched", "doubtful", "words"),
    [
        ([(100,)], [(99.7,)], {"tolerance": 0.3}, ["a0 b0"], [], "differ by 0.3"),
        ([(100,)], [(99.69,)], {"tolerance": 0.3}, [], [], "No row fits"),
        ([(100,), (100.2,)], [(100.2,), (100,)], {"tolerance": 1}, ["a0 b1", "a1 b0"], [], "Same amount"),
        ([(100,)], [(-100,)], {"opposite_signs": True}, ["a0 b0"], [], ""),
        ([(100,)], [(100, "Birch", 6)], {"days": 5}, [], [], "6 days away"),
        ([(100,)], [(100, "Larch")], {}, [], [], "under another name"),
        ([(None,)], [(100,)], {}, [], [], "no amount"),
        ([(9, "A", 0), (9, "A", 7)], [(9, "A", 4), (9, "A", 11)], {"days": 5}, ["a0 b0", "a1 b1"], [], "4 days apart"),
        ([(100,), (100,)], [(100, "Birch", 3)], {}, [], ["a0 b0"], "fits as well"),
        ([(100,)], [(100,), (100,)], {}, [], ["a0 b0"], "duplicate"),
        ([(100,), (100,)], [(100,), (100,)], {"name": None}, [], ["a0 b0", "a1 b1"], ""),
        ([(10.1,), (20.2,), (45,)], [(30.3,)], {}, ["a0 a1 b0"], [], "2 against 1"),
        ([(10.1,), (20.2,)], [(30.3,)], {"several": False}, [], [], ""),
        ([(10,), (20, "Larch")], [(30,)], {}, [], [], ""),
        ([(100,), (-30,)], [(70,)], {}, ["a0 a1 b0"], [], ""),
        ([(100,)], [(60,), (40,)], {}, ["a0 b0 b1"], [], ""),
        ([(10,), (40,), (20,), (30,)], [(50,)], {}, [], ["a0 a1 b0"], "Other rows add up"),
        ([(2**n,) for n in range(8)], [(3,)], {}, [], ["a0 a1 b0"], "by chance"),
        (
            [(5, "A", 0, "INV-104"), (5, "A", 0, "INV-1045")],
            [(5, "A", 0, "for inv 1045")],
            {},
            ["a1 b0"],
            [],
            "reference",
        ),
        ([(5, "A", 0, "F-101"), (6, "A", 0, "F-102")], [(11, "A", 0, "货款F101、F102")], {}, ["a0 a1 b0"], [], ""),
        ([(5, "A", 0, "F-101")], [(4, "A", 0, "F-101")], {}, [], ["a0 b0"], "do not agree"),
        ([(5, "A", 0, "F-101")], [(5, "A", 0, "F-077")], {}, [], ["a0 b0"], "references differ"),
        ([(5, "A", 0, "F-101")], [(5, "B", 0, "F-101")], {}, [], ["a0 b0"], "names may not"),
        ([(5, "A", 0, "F-101")], [(5, "A", 2, "F-101"), (5, "A", 1, "F-101")], {}, ["a0 b1"], [], "duplicate"),
        ([], [(5,)], {}, [], [], "No row fits"),
    ],
)
def test_cases(reconciled, mine, theirs, props, matched, doubtful, words):
    result = reconciled(mine, theirs, **props)
    assert (groups(result["matched"]), groups(result["doubtful"])) == (matched, doubtful)
    assert words in " ".join(row["reason"] for table in result.values() for row in table)


def test_a_misspelt_name_is_found_among_many_of_one_amount(reconciled):
    names = [
        f"{a} {b} Services" for a in ("Alder", "Birch", "Cedar", "Hazel") for b in ("Tools", "Print", "Foods", "Marine")
    ]
    result = reconciled([(99, name) for name in names], [(99, name[:-2] + "s") for name in reversed(names)])
    assert [(row["a"], row["b"]) for row in result["matched"]] == [(n, 15 - n) for n in range(16)]


ROWS = st.lists(
    st.tuples(
        st.sampled_from([None, -10, 0, 10, 10.5, 20, 30]),
        st.sampled_from([None, "Birch Foods", "Birch Food", "Birch", "Larch"]),
        st.integers(0, 9),
        st.sampled_from([None, None, "F-101", "F-102", "F-101 F-102"]),
    ),
    min_size=1,
    max_size=14,
)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(ROWS, ROWS, st.booleans())
def test_no_row_is_lost_or_used_twice(reconciled, mine, theirs, several):
    result = reconciled(mine, theirs, tolerance=0.5, days=4, several=several)
    for side, given_rows in (("a", mine), ("b", theirs)):
        seen = [row[side] for table in result.values() for row in table if row.get(side) is not None]
        assert sorted(seen) == list(range(len(given_rows)))
    for number in {row["match"] for row in result["matched"]}:
        own = [row for row in result["matched"] if row["match"] == number]
        assert abs(sum((row["sum"] or 0) - (row["sum_2"] or 0) for row in own)) <= 0.5


def test_a_totals_row_among_the_amounts_is_warned_of(run, folder):
    (folder / "a.csv").write_text("Who,Sum\nA,1\nB,2\nTotal,3\n")
    match = step("it", "table_reconcile", table="{{ a }}", other=[{"Sum": 3}], amount="Sum")
    assert "Total" in " ".join(
        each.message
        for each in run(line(step("a", "excel_read", path=str(folder / "a.csv")), match)).warnings
        if each.node == "it"
    )


def test_the_checker_knows_both_tables(problems):
    picked = [step(id, "table_pick", table=[{"Sum": 1}], columns=["Sum"]) for id in "ab"]
    match = step(
        "it", "table_reconcile", table="{{ a }}", other="{{ b }}", amount="Sum", other_amount="Sun", other_date="Sum"
    )
    assert problems(line(*picked, match)).keys() == {("BAD_REFERENCE", "it"), ("MISSING_PROP", "it")}
