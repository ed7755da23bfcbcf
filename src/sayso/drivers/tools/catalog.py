"""Which tools there are. A source's tools are recorded when it is added, so listing them contacts nothing."""

import re
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from sayso.errors import StepError
from sayso.flow.document import Effect
from sayso.flow.values import digest
from sayso.text import Text, suggest

if TYPE_CHECKING:
    from sayso.store.database import Store
    from sayso.store.records import Shelf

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


def _built_in(name: str, description: str, required: list[str], **properties: dict[str, Any]) -> Tool:
    parameters = {"type": "object", "properties": properties, "required": required, "additionalProperties": False}
    return Tool(name=name, description=description, parameters=parameters, effect=Effect.READ)


def _text(description: str) -> dict[str, Any]:
    return {"type": "string", "description": description}


BUILT_IN = {
    tool.name: tool
    for tool in (
        _built_in(
            "calculator",
            "Work out arithmetic exactly.",
            ["expression"],
            expression=_text("Such as (1200 - 75.5) * 1.13. Has + - * / % ^, round, abs, min, max, sum and sqrt."),
        ),
        _built_in(
            "date_time",
            "Give the date, time and weekday: of now, or of a date, with days or months added.",
            [],
            date=_text("YYYY-MM-DD. Leave it out for now."),
            add_days={"type": "integer"},
            add_months={"type": "integer"},
            until=_text("YYYY-MM-DD. Also count the days until this date."),
            timezone=_text("Such as Asia/Shanghai."),
        ),
        _built_in(
            "table_query",
            "Answer a question about tables with one SQL SELECT.",
            ["sql", "tables"],
            sql=_text("A SELECT statement, in DuckDB's dialect."),
            tables={"type": "object", "description": "Each table under the name that the SQL uses."},
        ),
        _built_in(
            "knowledge_search",
            "Find passages in the knowledge bases.",
            ["query"],
            query=_text("The words to look for."),
            knowledge={"type": "array", "items": {"type": "string"}, "description": "Leave it out to search all."},
            limit={"type": "integer", "minimum": 1, "maximum": 50},
        ),
        _built_in(
            "run_code",
            "Run a function body, with no files or network, and give what it returns.",
            ["code"],
            code=_text("Ends with a return statement. The input is ctx.input."),
            language={"type": "string", "enum": ["python", "javascript"], "default": "python"},
            input={"description": "Any JSON value."},
        ),
        _built_in(
            "read_skill",
            "Read a skill's instructions, or one of its other files.",
            ["skill"],
            skill=_text("The skill's name."),
            file=_text("Leave it out for the instructions."),
        ),
    )
}

BUILT_IN_ZH = {
    "calculator": "精确计算算式。",
    "date_time": "给出现在或某个日期的日期、时间和星期，可加减天数或月数。",
    "table_query": "用一条 SQL SELECT 语句查询表格。",
    "knowledge_search": "在知识库中查找段落。",
    "run_code": "运行一段函数体并给出返回值，不能访问文件和网络。",
    "read_skill": "读取技能的说明或其中的其他文件。",
}


def lists() -> "Shelf[ToolList]":
    """The tools of each source, under its name."""
    from sayso.store.records import Shelf

    return Shelf("tool_list", ToolList, Text("tool source", "工具来源"))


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
