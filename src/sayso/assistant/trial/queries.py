"""What a query does to the sample: how many rows it keeps, and whether a join multiplies them."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlglot import exp

from sayso.assistant import sql
from sayso.assistant.gaps import Gap
from sayso.assistant.trial.bench import Bench, UnknownError
from sayso.drivers.tables import stored
from sayso.errors import StepError
from sayso.flow.editing import Json
from sayso.flow.values import Table
from sayso.text import Text


class Rows(NamedTuple):
    given: int
    kept: int


def rows_kept(bench: Bench, node: Json) -> Rows | None:
    """For a node that filters, if the sample settles it."""
    try:
        if node["type"] in ("table_filter", "table_dedupe"):
            given = bench.table(node["props"].get("table"), node["id"])
            return Rows(given.count, bench.output(node).count) if given else None
        if (select := _select(node)) and select.args.get("where"):
            return Rows(_count(bench, node, select, "joins"), _count(bench, node, select, "joins", "where"))
    except (UnknownError, StepError):
        pass
    return None


def _select(node: Json) -> exp.Select | None:
    tree = sql.parse(str(node["props"].get("sql"))) if node["type"] == "table_query" else None
    return tree if isinstance(tree, exp.Select) and tree.args.get("from_") else None


def _count(bench: Bench, node: Json, select: exp.Select, *clauses: str) -> int:
    counting = exp.select("count(*) AS n")
    for clause in ("with_", "from_", *clauses):
        counting.set(clause, select.copy().args.get(clause))
    counted = bench.output(node | {"id": "", "props": node["props"] | {"sql": sql.write(counting)}})
    return int(stored.rows(counted)[0]["n"])


def faults(bench: Bench, nodes: list[Json]) -> Iterator[Gap]:
    """The first node that fails, multiplies rows or comes out empty."""
    for node in (each for each in nodes if each["type"].startswith("table_")):
        try:
            result = bench.output(node)
            gap = _multiplied(bench, node, result) or _empty(bench, node, result) or _all_tied(bench, node, result)
        except UnknownError:
            continue
        except StepError as error:
            cause = Text("A step failed on the sample.", "有一个步骤在样例上失败了。")
            gap = Gap(cause + error.message, f'"{node["id"]}" failed: {error.message.en[:240]}')
        if gap:
            yield gap
            return


def _multiplied(bench: Bench, node: Json, result: object) -> Gap | None:
    props = node["props"]
    if node["type"] == "table_join" and isinstance(result, Table) and props.get("keep") != "both":
        given, joined = [props["table"], props["other"]], result.count
    elif (select := _select(node)) and select.args.get("joins"):
        given, joined = list(props["tables"].values()), _count(bench, node, select, "joins", "where")
    else:
        return None
    largest = max((table.count for each in given if (table := bench.table(each, node["id"]))), default=joined)
    joins = select.args["joins"] if node["type"] == "table_query" and (select := _select(node)) else []
    is_unlinked = any((on := each.args.get("on")) and not on.find(exp.Column) for each in joins)
    if joined <= largest and not is_unlinked:
        return None
    words = Text(
        f"Matching the tables turns {largest:,} rows into {joined:,}. Which columns link them?",
        f"关联后 {largest:,} 行变成了 {joined:,} 行。应该按哪些列关联？",
    )
    return Gap(
        words, f"The join turns {largest} rows into {joined}. Join on the columns that link them.", is_doubt=True
    )


def _empty(bench: Bench, node: Json, result: object) -> Gap | None:
    if not isinstance(result, Table):
        return None
    rows, first = rows_kept(bench, node), stored.rows(result, limit=2)
    counts_nothing = (
        rows is None and " WHERE " in str(node["props"].get("sql")) and all(list(r.values()) == [0] for r in first)
    )
    if (rows is None or rows.kept) and not counts_nothing and any(c is not None for r in first for c in r.values()):
        return None
    words = Text(
        "Read this way, no row of the sample gives a result. Is that right?",
        "按这样理解，样例中没有符合的行。是这样吗？",
    )
    return Gap(words, "That finds no rows. Check each condition against the request and the cells.", is_doubt=True)


def _all_tied(bench: Bench, node: Json, result: object) -> Gap | None:
    given = bench.table(node["props"].get("table"), node["id"]) if node["props"].get("keep_ties") else None
    if not (given and isinstance(result, Table) and result.count == given.count > 2):
        return None
    words = Text(
        f"Ranked this way, all {given.count:,} come out equal. Is that right?",
        f"按这样排名，{given.count:,} 项全部并列。是这样吗？",
    )
    return Gap(words, "That ranks them all equal. Rank by another column.", is_doubt=True)
