"""A step in words says all that the step does, and nothing else."""

import pytest

from sayso.assistant.readback.sentences import sentence
from tests.support.flows import step


@pytest.mark.parametrize(
    ("node", "words"),
    [
        (step("s", "http_request", url="https://item.example/{{ item.id }}"), "Fetch https://item.example/id"),
        (step("s", "excel_write", path="input.xlsx"), "Save it as input.xlsx"),
        (step("s", "condition", expression='item.file == "input.csv"'), 'Check whether file is "input.csv"'),
        (step("s", "table_group", function="count"), "Count the rows"),
        (step("s", "table_group", function="count", column="Paid"), "Count the rows where Paid is not empty"),
        (
            step("s", "table_join", column="Id", keep="unmatched"),
            "Match the tables by Id, and keep rows without a match",
        ),
        (
            step("s", "table_query", sql="SELECT a FROM t QUALIFY rank() OVER (PARTITION BY b ORDER BY c DESC) = 1"),
            "Keep the first per b (c, highest first), with any ties; give a",
        ),
        (
            step("s", "table_query", sql="SELECT a FROM t QUALIFY rank() OVER (ORDER BY c) = 1 ORDER BY c"),
            "Sort by c, lowest first; keep the first, with any ties; give a",
        ),
    ],
)
def test_a_step_in_words(space, node, words):
    assert sentence(space.catalog, node) == words


@pytest.mark.parametrize(
    ("sql", "part"),
    [
        ("SELECT a FROM t QUALIFY rank() OVER (ORDER BY c) > 1", "> 1"),
        ("SELECT DISTINCT ON (b) a FROM t", "ON (b)"),
        ("SELECT a FROM t JOIN u ON t.id = u.id AND u.state = 'late'", "late"),
        ("SELECT a FROM t ANTI JOIN u USING (id)", "ANTI"),
        ("SELECT a FROM t USING SAMPLE 5", "SAMPLE"),
        ("SELECT a FROM t LIMIT 10 PERCENT", "PERCENT"),
        ("SELECT a FROM t FETCH FIRST 3 ROWS ONLY", "FIRST 3"),
    ],
)
def test_what_words_cannot_say_stays_in_sql(space, sql, part):
    assert part in sentence(space.catalog, step("s", "table_query", sql=sql))
