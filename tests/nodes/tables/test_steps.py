import pytest

from tests.support.flows import gives, line, step

ORDERS = [
    {"id": "A1", "city": "Paris", "n": 3, "price": 0.1, "at": "2025-03-31T18:00:00"},
    {"id": "C2", "city": "北京", "n": -1, "price": 0.2, "at": "2026-01-05T09:00:00"},
    {"id": "A3", "city": None, "n": 10, "price": 1.15, "at": "2026-03-01T12:00:00"},
    {"id": "A4", "city": "Paris", "n": 3, "price": 0.2, "at": "2026-03-31T08:00:00"},
]


def column(table, name):
    return [row[table[0].index(name)] for row in table[1:]]


@pytest.mark.parametrize(
    ("name", "operator", "value", "kept"),
    [
        ("city", "equals", "paris", "A1 A4"),
        ("city", "not_equals", "Paris", "C2 A3"),
        ("city", "equals", "' OR 1=1 --", ""),
        ("city", "one_of", "北京，Rome", "C2"),
        ("city", "is_empty", None, "A3"),
        ("city", "contains", "%", ""),
        ("id", "not_starts_with", "C", "A1 A3 A4"),
        ("n", "greater_than", "3", "A3"),
        ("n", "none_of", [3, 10], "C2"),
        ("price", "at_least", 0.2, "C2 A3 A4"),
        ("price", "less_than", "15%", "A1"),
        ("at", "equals", "2026年3月1日", "A3"),
        ("at", "equals", "2026-03", "A3 A4"),
        ("at", "at_most", "2026-03-01", "A1 C2 A3"),
        ("at", "greater_than", "2026-03-01", "A4"),
    ],
)
def test_filter(made, name, operator, value, kept):
    assert column(made("table_filter", table=ORDERS, column=name, operator=operator, value=value), "id") == kept.split()


@pytest.mark.parametrize(
    ("props", "values"),
    [
        ({"column": "n", "operation": "multiply", "other": "price"}, [0.3, -0.2, 11.5, 0.6]),
        ({"column": "price", "operation": "add", "value": 0.1}, [0.2, 0.3, 1.25, 0.3]),
        ({"column": "n", "operation": "divide", "value": 0}, [None] * 4),
        ({"column": "n", "operation": "percent_of"}, [20, -6.67, 66.67, 20]),
        ({"column": "price", "operation": "round", "value": 1}, [0.1, 0.2, 1.2, 0.2]),
        ({"column": "at", "operation": "quarter"}, ["2025-Q1", "2026-Q1", "2026-Q1", "2026-Q1"]),
        ({"column": "at", "operation": "days_since", "value": "2026-03-31"}, [365, 85, 30, 0]),
        ({"column": "id", "operation": "join_text", "other": "n", "value": "/"}, ["A1/3", "C2/-1", "A3/10", "A4/3"]),
        ({"formula": "=[n] × price"}, [0.3, -0.2, 11.5, 0.6]),
        ({"formula": "if(n > 5, '[big]', 'small')"}, ["small", "small", "[big]", "small"]),
        ({"formula": "n / (n - 3)"}, [None, 0.25, 10 / 7, None]),
    ],
)
def test_compute(made, props, values):
    assert column(made("table_compute", table=ORDERS, name="new", **props), "new") == values


def test_group_keeps_empty_keys_and_adds_money_exactly(made):
    also = [{"function": "count"}, {"function": "median", "column": "price"}, {"function": "max", "column": "id"}]
    assert made("table_group", table=ORDERS[:1] * 3 + ORDERS[1:3], by="city", column="price", also=also) == [
        ["city", "price", "count", "median_price", "max_id"],
        ["Paris", 0.3, 3, 0.1, "A1"],
        ["北京", 0.2, 1, 0.2, "C2"],
        [None, 1.15, 1, 1.15, "A3"],
    ]


@pytest.mark.parametrize("days", [["2026-03-01", "2026-03-09"], [20260301, 20260309], ["2026-03", "2026-03"]])
def test_group_by_month(made, days):
    table = [{"day": day, "n": 2} for day in days]
    assert made("table_group", table=table, by=["day"], period="month", column="n")[1:] == [["2026-03", 4]]


def test_numbers_that_arrive_as_text_are_numbers_to_a_step(made, one):
    table = [{"n": "9"}, {"n": "1,000.25"}, {"n": "10"}, {"n": "N/A"}]
    assert made("table_group", table=table, column="n")[1] == [1019.25]
    assert made("table_group", table=table, function="max", column="n")[1] == [1000.25]
    [error] = one("table_group", table=[*table, {"n": "ask Lee"}], column="n").errors
    assert error.code == "BAD_DATA" and "ask Lee" in error.message


def test_sort_is_stable_and_takes_the_top_of_each_group(made):
    assert column(made("table_sort", table=ORDERS, column="n", descending=True, limit=3), "id") == ["A3", "A1", "A4"]
    top = made("table_sort", table=ORDERS, column="price", descending=True, limit=1, per=["city"])
    assert column(top, "id") == ["A4", "C2", "A3"]


def test_dedupe_pick_and_append(made):
    assert column(made("table_dedupe", table=ORDERS, columns=["city"], keep="last"), "id") == ["C2", "A3", "A4"]
    assert len(made("table_dedupe", table=ORDERS * 2)) == 5
    assert made("table_pick", table=ORDERS[:1], columns=["n", "id"], rename={"id": 'a "b"'}) == [
        ["n", 'a "b"'],
        [3, "A1"],
    ]
    tables = [[{"a": 1.5, "b": 1}], [], [{"b": "x", "a": 2, "c": None}]]
    assert made("table_append", tables=tables) == [["a", "b", "c"], [1.5, "1", None], [2, "x", None]]


@pytest.mark.parametrize(
    ("keep", "rows"),
    [
        ("all", [[2, "b", "two"], [1, "a", None]]),
        ("matching", [[2, "b", "two"]]),
        ("unmatched", [[1, "a"]]),
        ("both", [["2", "b", "two"], ["1", "a", None], ["X", None, "ex"]]),
    ],
)
def test_join_matches_a_number_with_its_text(made, keep, rows):
    table = [{"id": 2, "name": "b"}, {"id": 1, "name": "a"}]
    other = [{"code": "X", "name": "ex"}, {"code": "2", "name": "two"}]
    result = made("table_join", table=table, other=other, column="id", other_column="code", keep=keep)
    assert result == [["id", "name", "name_2"][: len(rows[0])], *rows]


def test_pivot(made):
    assert made("table_pivot", table=ORDERS, by=["city"], across="at", period="year", column="n") == [
        ["city", "2025", "2026"],
        ["Paris", 3, 3],
        ["北京", None, -1],
        [None, None, 10],
    ]
    assert made("table_pivot", table=ORDERS, by=["n"], across="city", function="count")[0] == [
        "n",
        "Paris",
        "北京",
        "(empty)",
    ]


def test_compare_goes_by_the_calendar(made):
    table = [*ORDERS, {"n": 26, "at": "2026-04-02T00:00:00"}]
    assert made("table_compare", table=table, date_column="at", column="n")[3:] == [
        ["2026-03", 13, None, None, None],
        ["2026-04", 26, 13, 13, 100],
    ]
    yearly = made("table_compare", table=table, date_column="at", column="n", against="previous_year")
    assert yearly[3] == ["2026-03", 13, 3, 10, 333.33]


def test_a_file_with_only_a_header_passes_through_every_step(run, folder):
    (folder / "a.csv").write_text("city,n,price,day\n")
    result = run(
        line(
            step("a", "excel_read", path=str(folder / "a.csv")),
            step("b", "table_filter", table="{{ a }}", column="n", operator="greater_than", value=0),
            step("c", "table_compute", table="{{ b }}", name="sum", formula="n * price"),
            step("d", "table_group", table="{{ c }}", by=["city", "day"], period="month", column="sum"),
            step("e", "table_sort", table="{{ d }}", column="sum"),
            step("f", "table_compare", table="{{ a }}", date_column="day", column="n"),
            step("g", "table_pivot", table="{{ a }}", by=["city"], across="day", column="n"),
            step(
                "h",
                "table_query",
                tables={"t": "{{ a }}"},
                sql="SELECT sum(n * price) FROM t WHERE city LIKE 'a%' GROUP BY day",
            ),
            step("i", "excel_write", table="{{ e }}", path="a.xlsx"),
            gives("{{ [e.count, f.count, g.count, h.count] }}"),
        )
    )
    assert (result.errors, result.output) == ([], [0, 0, 0, 0])


def test_the_checker_follows_columns_through_steps(problems):
    found = problems(
        line(
            step("a", "table_compute", table=ORDERS, name="revenue", formula="n * price"),
            step("b", "table_group", table="{{ a }}", by=["city"], column="revenue"),
            step("c", "table_sort", table="{{ b }}", column="Revenu"),
            step("d", "table_filter", table="{{ b }}", column="city"),
            step("e", "table_join", table="{{ b }}", other="{{ a }}", column="city", other_column="cty"),
            step("f", "excel_write", table="{{ b }}", path="a.xls"),
        )
    )
    assert set(found) == {("BAD_REFERENCE", "c"), ("MISSING_PROP", "d"), ("BAD_REFERENCE", "e"), ("BAD_PROP", "f")}
    assert 'Did you mean "revenue"?' in found["BAD_REFERENCE", "c"]


def test_objects_come_back_as_they_went_in(one):
    table = [
        {"a": 1, "b": {"x": [1]}, "c": "007", "d": 1 / 3, "e": True, "f": 10**20, "g": ""},
        {"a": "x", "b": None, "c": "2026-03-01", "d": 1e-12, "e": None, "f": 1, "g": "\n"},
    ]
    assert one("table_pick", table=table).output["rows"] == table


def test_a_query_binds_values_and_keeps_money_exact(run):
    sql = "SELECT sum(n * price) * {{ 1.1 }} AS x, sum(n) AS n FROM t "
    sql += "WHERE id IN {{ ['A1', 'A4'] }} AND city LIKE '{{ 'P' }}%'; -- ?"
    result = run(line(step("q", "table_query", tables={"t": ORDERS}, sql=sql), gives("{{ q.rows }}")))
    assert (result.errors, result.output) == ([], [{"x": 0.99, "n": 6}])


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("SELECT prise FROM t", 'Did you mean "price"?'),
        ("FROM orders", "Choose from: t."),
        ("SELECT sum(city) FROM t", '"city" is text'),
        ("SELEC 1", "syntax error"),
        ("DROP VIEW t", "one SELECT"),
        ("SELECT 1; SELECT 2", "one SELECT"),
    ],
)
def test_a_faulty_query_says_what_is_wrong(one, sql, words):
    assert words in one("table_query", tables={"t": ORDERS}, sql=sql).errors[0].message


@pytest.mark.parametrize(
    "sql",
    [
        "FROM read_csv('FOLDER/private.csv')",
        "FROM 'FOLDER/private.csv'",
        "FROM read_text('FOLDER/private.csv')",
        "FROM glob('FOLDER/*')",
        "FROM read_csv('URL')",
        "COPY t TO 'FOLDER/out.csv'",
        "ATTACH 'FOLDER/out.db'",
        "SET enable_external_access = true",
    ],
)
def test_a_query_reaches_no_file_and_no_address(one, folder, remote, sql):
    (folder / "private.csv").write_text("a\n1\n")
    result = one("table_query", tables={"t": ORDERS}, sql=sql.replace("FOLDER", str(folder)).replace("URL", remote.url))
    assert not result.success
    assert ([path.name for path in folder.iterdir()], remote.calls) == (["private.csv"], [])


def test_a_formula_reaches_no_file(one, folder):
    (folder / "private.csv").write_text("a\n1\n")
    result = one("table_compute", table=ORDERS, name="x", formula=f"(FROM read_csv('{folder}/private.csv'))")
    assert result.errors[0].code == "PATH_NOT_ALLOWED"


@pytest.mark.parametrize(("match", "kept"), [("all", "A4"), ("any", "A1 C2 A3 A4")])
def test_a_filter_takes_several_conditions(made, match, kept):
    also = [{"column": "price", "operator": "at_least", "value": 0.2}]
    table = made("table_filter", table=ORDERS, column="city", value="Paris", also=also, match=match)
    assert column(table, "id") == kept.split()


def test_each_condition_of_a_filter_is_checked(problems):
    also = [{"column": "price", "operator": "at_least"}]
    assert ("BAD_PROP", "it") in problems(line(step("it", "table_filter", table=[], column="n", value=1, also=also)))


@pytest.mark.parametrize(("keep_ties", "kept"), [(False, "A3 A1"), (True, "A3 A1 A4")])
def test_a_ranking_can_keep_ties(made, keep_ties, kept):
    table = made("table_sort", table=ORDERS, column="n", descending=True, limit=2, keep_ties=keep_ties)
    assert column(table, "id") == kept.split()


def test_a_query_of_an_empty_list_gives_no_rows(made):
    assert made("table_query", tables={"t": []}, sql="SELECT id FROM t WHERE n > 1") == [[]]


@pytest.mark.parametrize(
    ("other", "is_alike"),
    [("CAFÉ", True), ("Café.", True), ("Cafe\u0301", True), ("Ｃａｆé", True), ("Cafés", False), (None, False)],
)
@pytest.mark.parametrize(
    ("type", "props"),
    [("table_group", {}), ("table_pivot", {"across": "at"}), ("table_compare", {"date_column": "at"})],
)
def test_groups_that_look_alike_stay_apart_with_a_notice(one, type, props, other, is_alike):
    rows = [{"shop": shop, "n": 1, "at": "2026-03-01"} for shop in ("Café", other, "Café")]
    result = one(type, table=rows, by=["shop"], column="n", **props)
    assert len(result.output["rows"]) == 2
    assert ["counted apart" in each.message and other in each.message for each in result.warnings] == [True] * is_alike
