"""Plain nodes in a query's place give the query's rows, on another table than the one that they were drafted on."""

import asyncio
import csv
import random

import pytest

from sayso.assistant.inspect.context import Hooks, open_context
from sayso.assistant.inspect.job import inspect_job
from sayso.assistant.judging import judge
from sayso.assistant.propose.written import Written, proposal_of
from sayso.flow.values import File
from tests.assistant.conftest import planned

TESTS = [
    "n > 3", "n <= 5", "n BETWEEN 2 AND 6", "kind = 'a'", "kind <> 'b'", "kind IN ('a', 'c')", "kind NOT IN ('a', 'b')",
    "kind IS NULL", "n IS NOT NULL", "name LIKE '%el%'", "name NOT LIKE 'o%'", "(n < 2 OR kind = 'c')", "n <> 4",
]  # fmt: skip
SHAPES = [
    "SELECT * FROM t {}",
    "SELECT name, n * price AS worth FROM t {}",
    "SELECT DISTINCT kind FROM t {}",
    "SELECT count(*) AS c, avg(n) AS m FROM t {}",
    "SELECT kind, sum(n) AS s, count(DISTINCT name) AS d FROM t {} GROUP BY kind",
    "SELECT name, max(price) AS p FROM t {} GROUP BY 1 HAVING count(*) > 1",
    "SELECT name, n FROM t {} ORDER BY n DESC LIMIT 1",
    "SELECT price FROM t {} ORDER BY price LIMIT 3",
]


def table(path, chance):
    choices = {
        "name": ["elm", "oak", "hazel", "Olive"],
        "kind": ["a", "b", "c", ""],
        "n": [*range(9), ""],
        "price": [1.5, 2, 7.25],
    }
    path.parent.mkdir()
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(
            [list(choices), *([chance.choice(each) for each in choices.values()] for _ in range(60))]
        )
    return path


def rows(result):
    return sorted(
        str([round(float(c), 6) if isinstance(c, int | float) else c for c in row.values()])
        for row in result.output["rows"]
    )


@pytest.mark.parametrize("seed", range(16))
def test_lowered_nodes_equal_their_query(space, run, tmp_path, seed):
    chance = random.Random(seed)
    sql = SHAPES[seed % len(SHAPES)].format(f"WHERE {' AND '.join(chance.sample(TESTS, chance.randint(1, 2)))}")
    sample, other = (table(tmp_path / name / "t.csv", chance) for name in ("sample", "other"))

    async def grounded(options):
        async with open_context(space, [File.at(sample)], Hooks()) as context:
            job = inspect_job(context, sql, None)
            written = Written.model_validate({"steps": [planned("q", "table_query", sql=sql, options=options)]})
            return judge(job, proposal_of(job, written)).document

    # A query that has options of its own is left as it is.
    lowered, kept = (asyncio.run(grounded(options)) for options in (None, {"timeout_s": 60}))
    assert ["table_query" in str(each) for each in (lowered, kept)] == [False, True]
    assert rows(run(lowered, {"file": other})) == rows(run(kept, {"file": other}))
