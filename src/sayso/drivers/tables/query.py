"""A person's own SQL, over the tables that it is given and nothing else."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

import duckdb

from sayso.drivers.sql_lists import spread
from sayso.drivers.tables.provenance import Caveat, Warn
from sayso.drivers.tables.session import OnCancel, Session, connect, quoted
from sayso.errors import StepError
from sayso.flow.statement import Statement
from sayso.flow.values import File, Table
from sayso.text import Text, suggest

_FIGURE = re.compile(r"\b(f?sum|avg|mean|median|count|min|max)\s*\(", re.IGNORECASE)


def run_query(
    tables: Mapping[str, Table],
    sql: Statement,
    target: Path,
    on_cancel: OnCancel | None = None,
    warn: Warn | None = None,
) -> Table:
    sql = spread(sql, "duckdb")
    with Session(target, on_cancel, warn) as session:
        for name, table in tables.items():
            session.db.execute(f"CREATE VIEW {quoted(name)} AS FROM {session.source(table)}")
        return save_untrusted(session, sql.text(lambda index: f"${index + 1}"), list(map(_bound, sql.values)), tables)


def save_untrusted(
    session: Session, select: str, values: Sequence[Any], tables: Mapping[str, Table], written: str | None = None
) -> Table:
    """`written` is the part of the SQL that the person wrote, if not all of it."""
    written = written or select
    session.seal()
    statements = session.db.extract_statements(select)
    if len(statements) != 1 or statements[0].type.name not in ("SELECT", "MULTI"):
        message = Text(
            "Write one SELECT statement. A query gives a new table and changes nothing.",
            "请只写一条 SELECT 语句。查询只会生成新表格，不会修改任何内容。",
        )
        raise StepError("BAD_QUERY", message)
    try:
        session.db.execute(f'CREATE TEMP TABLE " result" AS {select}', values)
    except (duckdb.BinderException, duckdb.CatalogException) as error:
        raise _explained(session, error, tables) from None
    if _FIGURE.search(written):
        for table in tables.values():
            session.heed(table, partial(_is_taken, table, written))
    known = {name for table in tables.values() for name in table.columns}
    session.provenance.derive(session.describe('FROM " result"').keys() - known, written)
    return session.save('FROM " result"')


def names_its_columns(select: str) -> bool:
    """Whether the query reaches a column only by its name: not by *, by position, or as part of a whole row."""
    with connect() as db:
        [(tree,)] = db.execute("SELECT json_serialize_sql(?)", [select]).fetchall()
    parts = list(_parts(json.loads(tree)))
    sources = {str(part.get(key)).lower() for part in parts if "sample" in part for key in ("table_name", "alias")}
    return not parts[0]["error"] and not any(
        part.get("class") in ("STAR", "POSITIONAL_REFERENCE")
        or part.get("type") in ("PIVOT", "SHOW_REF", "TABLE_FUNCTION")
        or part.get("ref_type") == "NATURAL"
        or part.get("column_name_alias")
        or (part.get("class") == "COLUMN_REF" and part["column_names"][-1].lower() in sources)
        for part in parts
    )


def _parts(tree: Any) -> Iterator[dict[str, Any]]:
    if isinstance(tree, dict):
        yield tree
    for inner in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ():
        yield from _parts(inner)


def _is_taken(table: Table, select: str, caveat: Caveat) -> bool:
    if caveat.columns is None:
        return not caveat.rows or any(name in table.columns for row in caveat.rows for name in row)
    return caveat.is_named_in(select)


def _bound(value: Any) -> Any:
    if isinstance(value, Table | File):
        message = Text(
            'A placeholder in SQL is a single value. Name a table in "tables", and write that name in the SQL.',
            "SQL 中的占位符只能是单个值。表格请在“tables”中命名，再在 SQL 中使用该名称。",
        )
        raise StepError("BAD_PROP", message)
    # A rate of 0.13 keeps money exact only as a decimal.
    is_short = isinstance(value, float) and re.fullmatch(r"-?\d+\.\d{1,9}", repr(value))
    return Decimal(repr(value)) if is_short else value


def _explained(session: Session, error: duckdb.Error, tables: Mapping[str, Table]) -> Exception:
    if found := re.search(r'(?:Referenced column|does not have a column named) "(.+?)"', str(error)):
        cause = Text(f'There is no column "{found[1]}".', f"没有名为“{found[1]}”的列。")
        return StepError("BAD_REFERENCE", cause + suggest(found[1], (c for t in tables.values() for c in t.columns)))
    if found := re.search(r'Table with name "?(.+?)"? does not exist', str(error)):
        cause = Text(f'There is no table "{found[1]}".', f"没有名为“{found[1]}”的表格。")
        return StepError("BAD_REFERENCE", cause + suggest(found[1], tables))
    if "VARCHAR" in str(error).partition("\n")[0]:
        return StepError("BAD_QUERY", _text_among_numbers(session, error, tables))
    return error


def _text_among_numbers(session: Session, error: duckdb.Error, tables: Mapping[str, Table]) -> Text:
    detail = str(error).partition("\n")[0].partition(" You might")[0]
    message = Text(f"Text was used as a number or a date: {detail}", f"文本被当作数字或日期使用：{detail}")
    for table in tables.values():
        for name, kind in zip(table.columns, table.types, strict=True):
            if kind == "text" and name.lower() in str(error).lower():
                cell = quoted(name)
                odd = f"SELECT {cell} FROM {session.source(table)} WHERE {cell} NOT NULL"
                for (value,) in session.fetch(f"{odd} ORDER BY TRY_CAST({cell} AS DOUBLE) NOT NULL LIMIT 1"):
                    message += Text(
                        f'"{name}" is text, since it holds "{value}".', f"“{name}”列含有“{value}”，因此是文本。"
                    )
    return message
