"""Which tools there are. A source's tools are recorded when it is added, so listing them contacts nothing."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from sayso.errors import StepError
from sayso.flow.document import Effect
from sayso.flow.values import digest
from sayso.text import Text, suggest

if TYPE_CHECKING:
    from sayso.store.database import Store
    from sayso.store.records import Records

MAX_TOOLS_PER_SOURCE = 2000
# What model providers accept as the name of a function.
_MAX_NAME_CHARACTERS = 64
_SEPARATOR = "__"


class Tool(BaseModel):
    name: str
    description: str
    parameters: dict[str, Any]
    effect: Effect
    source: str | None = None
    # How its source calls it: an MCP tool's own name, or an operation's method, path and parameters.
    target: dict[str, Any] = {}


class ToolList(BaseModel):
    tools: list[Tool]


def _argument(type: str | None, en: str, zh: str, **rules: Any) -> dict[str, Any]:
    return ({"type": type} if type else {}) | {"description": Text(en, zh), **rules}


# Each has a description, its required arguments, and all its arguments.
_DECLARED: dict[str, tuple[Text, list[str], dict[str, dict[str, Any]]]] = {
    "calculator": (
        Text("Work out arithmetic exactly.", "精确计算算式。"),
        ["expression"],
        {
            "expression": _argument(
                "string",
                "Such as (1200 - 75.5) * 1.13. Has + - * / % ^, round, abs, min, max, sum and sqrt.",
                "例如 (1200 - 75.5) * 1.13。支持 + - * / % ^、round、abs、min、max、sum 和 sqrt。",
            )
        },
    ),
    "date_time": (
        Text(
            "Give the date, time and weekday: of now, or of a date, with days or months added.",
            "给出现在或某个日期的日期、时间和星期，可加减天数或月数。",
        ),
        [],
        {
            "date": _argument("string", "YYYY-MM-DD. Leave it out for now.", "YYYY-MM-DD，不填表示现在。"),
            "add_days": _argument("integer", "Negative for earlier.", "加上的天数，负数表示往前。"),
            "add_months": _argument("integer", "Negative for earlier.", "加上的月数，负数表示往前。"),
            "until": _argument(
                "string", "YYYY-MM-DD. Also count the days until this date.", "YYYY-MM-DD，同时计算距该日期的天数。"
            ),
            "timezone": _argument("string", "Such as Asia/Shanghai.", "例如 Asia/Shanghai。"),
        },
    ),
    "table_query": (
        Text("Answer a question about tables with one SQL SELECT.", "用一条 SQL SELECT 语句查询表格。"),
        ["sql", "tables"],
        {
            "sql": _argument("string", "A SELECT statement, in DuckDB's dialect.", "DuckDB 语法的 SELECT 语句。"),
            "tables": _argument(
                "object", "Each table under the name that the SQL uses.", "各表格及其在 SQL 中的名称。"
            ),
        },
    ),
    "knowledge_search": (
        Text("Find passages in the knowledge bases.", "在知识库中查找段落。"),
        ["query"],
        {
            "query": _argument("string", "The words to look for.", "要查找的内容。"),
            "knowledge": _argument(
                "array", "Leave it out to search all.", "不填则检索全部知识库。", items={"type": "string"}
            ),
            "limit": _argument("integer", "Passages at most.", "最多段落数。", minimum=1, maximum=50),
        },
    ),
    "run_code": (
        Text(
            "Run a function body, with no files or network, and give what it returns.",
            "运行一段函数体并给出返回值，不能访问文件和网络。",
        ),
        ["code"],
        {
            "code": _argument(
                "string",
                "Ends with a return statement. The input is ctx.input.",
                "以 return 语句结束，输入是 ctx.input。",
            ),
            "language": _argument(
                "string", "The code's language.", "代码的语言。", enum=["python", "javascript"], default="python"
            ),
            "input": _argument(None, "Any JSON value.", "任意 JSON 值。"),
        },
    ),
    "read_skill": (
        Text("Read a skill's instructions, or one of its other files.", "读取技能的说明或其中的其他文件。"),
        ["skill"],
        {
            "skill": _argument("string", "The skill's name.", "技能的名称。"),
            "file": _argument("string", "Leave it out for the instructions.", "不填则读取说明。"),
        },
    ),
}


def built_in(word: Callable[[Text], str]) -> dict[str, Tool]:
    """The built-in tools, in the language that `word` picks."""
    tools = {}
    for name, (description, required, arguments) in _DECLARED.items():
        properties = {key: each | {"description": word(each["description"])} for key, each in arguments.items()}
        parameters = {"type": "object", "properties": properties, "required": required, "additionalProperties": False}
        tools[name] = Tool(name=name, description=word(description), parameters=parameters, effect=Effect.READ)
    return tools


# As models read them.
BUILT_IN = built_in(lambda words: words.en)


def lists() -> "Records[ToolList]":
    """The tools of each source, under its name."""
    from sayso.store.records import Records

    return Records("tool_list", ToolList, Text("tool source", "工具来源"))


def installed(store: "Store") -> dict[str, Tool]:
    return BUILT_IN | {tool.name: tool for listed in lists().all(store).values() for tool in listed.tools}


def find(store: "Store", name: str) -> Tool:
    if name in BUILT_IN:
        return BUILT_IN[name]
    listed = lists().find(store, name.partition(_SEPARATOR)[0])
    for tool in listed.tools if listed else ():
        if tool.name == name:
            return tool
    cause = Text(f'There is no tool "{name}".', f"没有名为“{name}”的工具。")
    raise StepError("UNKNOWN_TOOL", cause + suggest(name, installed(store)))


def qualified(source: str, own_name: str) -> str:
    """A name that had to be changed ends in a digest, which keeps it apart from others and the same next time."""
    name = source + _SEPARATOR + re.sub(r"[^A-Za-z0-9_-]+", "_", own_name)
    if name.endswith(own_name) and len(name) <= _MAX_NAME_CHARACTERS:
        return name
    return f"{name[: _MAX_NAME_CHARACTERS - 7]}_{digest(own_name)[:6]}"
