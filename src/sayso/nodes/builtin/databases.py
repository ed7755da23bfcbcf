"""Reading and changing a team's SQL databases."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypedDict, TypeVar

from sayso.flow.statement import Statement
from sayso.nodes import Column, Effect, Props, Step, Table, Text, node, prop

if TYPE_CHECKING:
    from sayso.drivers.databases import Link

T = TypeVar("T")


class DatabaseProps(Props):
    database: str = prop(
        "Database",
        "数据库",
        names="database",
        help=Text(
            "Add one under Settings → Databases, or with: sayso database add NAME",
            "可在“设置 → 数据库”中添加，或运行：sayso database add 名称",
        ),
    )


class SqlProps(DatabaseProps):
    sql: Statement = prop(
        "SQL", "SQL", help=Text("Each placeholder is sent as a value.", "每个占位符都作为参数值传入。")
    )


class InsertProps(DatabaseProps):
    table: Table = prop("Rows", "要写入的表格")
    into: str = prop("Into the table", "写入数据库表", min_length=1)
    key: list[Column] = prop(
        "Update rows with the same",
        "这些列相同时改为更新",
        [],
        help=Text("The table's primary key, or another unique one", "必须是该表的主键或唯一键"),
    )


class Changed(TypedDict):
    count: int


async def _using(step: Step, name: str, work: "Callable[[Link], T]") -> T:
    import asyncio

    from sayso.drivers.databases import Link, url_of
    from sayso.drivers.outbound import check_host

    link = Link(url_of(step.store, name), step.files, step.timeout_s)
    if link.url.host:
        await check_host(link.url.host)
    step.on_cancel(link.cancel)
    return await asyncio.to_thread(work, link)


@node(
    "sql_query",
    label=Text("Query a database", "查询数据库"),
    summary=Text("Read a table from PostgreSQL, MySQL or SQLite.", "从 PostgreSQL、MySQL 或 SQLite 中查询数据。"),
    family="tables",
    keywords="sql select postgresql mysql sqlite database 数据库 取数",
    example={"database": "erp", "sql": "SELECT * FROM orders WHERE day >= {{ input.since }}"},
)
async def sql_query(props: SqlProps, step: Step) -> Table:
    return await _using(step, props.database, lambda link: link.query(props.sql, step.files.scratch(".parquet")))


@node(
    "sql_execute",
    label=Text("Change a database", "修改数据库"),
    summary=Text("Run an INSERT, UPDATE or DELETE statement.", "执行 INSERT、UPDATE 或 DELETE 语句。"),
    family="tables",
    keywords="sql update delete insert database 数据库 更新 删除",
    effect=Effect.IRREVERSIBLE,
    example={"database": "erp", "sql": "UPDATE orders SET state = 'paid' WHERE id = {{ input.order }}"},
)
async def sql_execute(props: SqlProps, step: Step) -> Changed:
    return {"count": await _using(step, props.database, lambda link: link.execute(props.sql))}


@node(
    "sql_insert",
    label=Text("Add rows to a database", "写入数据库"),
    summary=Text(
        "Add a table's rows to a database table: all of them, or none.",
        "把表格的各行写入数据库表，要么全部成功，要么都不写入。",
    ),
    family="tables",
    keywords="sql insert load import database upsert 数据库 入库 导入",
    effect=Effect.IRREVERSIBLE,
    timeout_s=1800,
    example={"database": "erp", "table": "{{ orders }}", "into": "orders"},
)
async def sql_insert(props: InsertProps, step: Step) -> Changed:
    return {"count": await _using(step, props.database, lambda link: link.insert(props.table, props.into, props.key))}
