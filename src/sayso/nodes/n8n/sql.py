"""Postgres. An expression inside a query is sent as a value, where n8n writes it into the text."""

import asyncio
import datetime as dt
from decimal import Decimal
from typing import Any

from sayso.flow.document import Effect
from sayso.flow.statement import Statement, render_statement
from sayso.flow.templates import Names
from sayso.nodes.n8n.operation import App, Call, Json, listed, picked

POSTGRES = App("postgres", {"database": "insert"}, needs="database", versions=(2, 2.9))
_BIGINT = 20


def _as_in_json(cell: Any, type_code: Any) -> Any:
    if isinstance(cell, dt.date):
        moment = cell if isinstance(cell, dt.datetime) else dt.datetime.combine(cell, dt.time())
        return moment.astimezone(dt.UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return str(cell) if cell is not None and (isinstance(cell, Decimal) or type_code == _BIGINT) else cell


async def _rows(call: Call, sql: Statement) -> list[Json]:
    from sayso.drivers.databases import Link, url_of
    from sayso.drivers.outbound import check_host

    step = call.step
    link = Link(url_of(step.store, call.target), step.files, step.timeout_s)
    if link.url.host:
        await check_host(link.url.host)
    step.on_cancel(link.cancel)
    if is_writing := step.effect is not Effect.READ:
        await step.claim()
    columns, rows = await asyncio.to_thread(link.fetch, sql, is_writing)
    found = [{name: _as_in_json(cell, type) for (name, type), cell in zip(columns, row, strict=True)} for row in rows]
    return found if found or not is_writing else [{"success": True}]


@POSTGRES.reads("database.query")
@POSTGRES.writes("database.executeQuery", "query options.queryReplacement")
async def execute(call: Call, p: Json) -> list[Json]:
    """An import leaves `query` whole, or makes it a `template` over `values` and `replacements`."""
    if "template" not in p:
        return await _rows(call, Statement((p["query"],)))
    replacements = [each for its in p["replacements"] for each in (its if isinstance(its, list) else [its])]
    names = Names({"given": p["values"], "replaced": replacements}, call.step.tables)
    return await _rows(call, render_statement(p["template"], names))


def _name(*parts: str) -> str:
    return ".".join('"' + each.replace('"', '""') + '"' for each in parts)


def _table(p: Json) -> str:
    return _name(picked(p.get("schema")) or "public", picked(p["table"]))


@POSTGRES.writes("database.insert", "schema table columns")
async def insert(call: Call, p: Json) -> list[Json]:
    row = call.json if p["columns"].get("mappingMode") == "autoMapInputData" else p["columns"]["value"]
    start = f"INSERT INTO {_table(p)} ({', '.join(map(_name, row))}) VALUES ("
    return await _rows(call, Statement((start, *[", "] * (len(row) - 1), ") RETURNING *"), tuple(row.values())))


@POSTGRES.reads(
    "database.select",
    "schema table returnAll limit combineConditions=AND|OR where.values.column where.values.value "
    "where.values.condition=equal|!=|LIKE|>|<|>=|<= options.outputColumns",
)
async def select(call: Call, p: Json) -> list[Json]:
    wanted, tests = listed(p.get("options", {}).get("outputColumns", "*")), p.get("where", {}).get("values", [])
    parts = [f"SELECT {'*' if '*' in wanted else ', '.join(map(_name, wanted))} FROM {_table(p)}"]
    for at, test in enumerate(tests):
        sign = {each: each for each in ("!=", "LIKE", ">", "<", ">=", "<=")}.get(test.get("condition"), "=")
        word = "WHERE" if not at else "OR" if p.get("combineConditions") == "OR" else "AND"
        parts[-1:] = [f"{parts[-1]} {word} {_name(test['column'])} {sign} ", ""]
    parts[-1] += "" if p.get("returnAll") else f" LIMIT {int(p.get('limit', 50))}"
    return await _rows(call, Statement(tuple(parts), tuple(test.get("value", "") for test in tests)))
