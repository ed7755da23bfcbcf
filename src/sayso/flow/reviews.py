"""What a person is shown to review, and their corrections.

A sheet has `fields` and `tables`. Edits hold only what differs from it, so a value that nobody touched keeps its type.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from sayso.errors import InvalidError, Problem
from sayso.flow.inputs import convert
from sayso.text import Text, suggest

MAX_ROWS = 500
MAX_COLUMNS = 50

Json = dict[str, Any]

_DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14}|[1-9]\d{0,2}(,\d{3}){1,4})(\.\d{1,9})?", re.ASCII)


def type_of(values: Iterable[Any]) -> str:
    """ "any" if there is nothing to go by, and "fixed" for what cannot be typed, such as a file."""

    def of(value: Any) -> str:
        if isinstance(value, str):
            return "date" if _DATE.fullmatch(value) else "textarea" if "\n" in value else "text"
        return "boolean" if isinstance(value, bool) else "number" if isinstance(value, int | float) else "fixed"

    types = {of(value) for value in values if value is not None}
    if len(types) > 1:
        return next((type for type in ("fixed", "textarea") if type in types), "text")
    return types.pop() if types else "any"


def _read(field: Json, given: Any) -> Any:
    """Raises ValueError."""
    if given is None or (isinstance(given, str) and not given.strip()):
        if field["required"]:
            raise ValueError(Text("it is required; give it a value", "这是必填项，请提供"))
        return None
    if field["type"] == "fixed":
        raise ValueError(Text("it cannot be changed here", "此项不能在这里修改"))
    guessed = "number" if _PLAIN_NUMBER.fullmatch(str(given).strip()) else "text"
    return convert(given, guessed if field["type"] == "any" else field["type"], field["options"])


def read_edits(sheet: Json, given: Mapping[str, Any]) -> Json:
    """Raises InvalidError with every problem. A problem's `prop` is a field's name, or TABLE/ROW/COLUMN."""
    problems: list[Problem] = []

    def refuse(place: str, label: Text, reason: Text) -> None:
        message = Text(f"{label.en}: {reason.en.rstrip('.')}.", f"{label.zh}：{reason.zh.rstrip('。')}。")
        problems.append(Problem("BAD_ANSWER", None, message, place))

    def changed(fields: list[Json], old: Json, new: Mapping[str, Any], place: str, where: Text) -> Json:
        found: Json = {}
        known = [field["name"] for field in fields]
        for name in new.keys() - set(known):
            refuse(
                place + name, Text.plain(name), Text("there is no such value.", "没有这一项。") + suggest(name, known)
            )
        for field in fields:
            name = field["name"]
            before, value = old.get(name), new.get(name, old.get(name))
            try:
                if (value != before or before in (None, "")) and (value := _read(field, value)) != before:
                    found |= {} if (before, value) == ("", None) else {name: value}
            except ValueError as error:
                label = Text(where.en + field["label"], where.zh + field["label"])
                refuse(place + name, label, Text.plain(error.args[0]))
        return found

    tables = {table["name"]: table for table in sheet["tables"]}
    values = {field["name"]: field["value"] for field in sheet["fields"]}
    edits = changed(sheet["fields"], values, {k: v for k, v in given.items() if k not in tables}, "", Text("", ""))
    for name, table in tables.items():
        count = len(table["rows"])
        rows = given.get(name, [{"row": number, "cells": {}} for number in range(1, count + 1)])
        if not _are_rows(rows, count):
            reason = f"give up to {MAX_ROWS} rows, each once", f"最多 {MAX_ROWS} 行，且每行只能出现一次"
            refuse(name, Text.plain(table["label"]), Text(*reason))
            continue
        edits[name] = [
            {
                "row": row["row"],
                "cells": changed(
                    table["columns"],
                    table["rows"][row["row"] - 1] if row["row"] else {},
                    row["cells"],
                    f"{name}/{at}/",
                    Text(f"Row {at}, ", f"第 {at} 行，"),
                ),
            }
            for at, row in enumerate(rows, 1)
        ]
        edits[name] = [row for row in edits[name] if row["row"] or row["cells"]]
    if problems:
        raise InvalidError(problems)
    return edits


def _are_rows(rows: Any, count: int) -> bool:
    if not isinstance(rows, list) or len(rows) > MAX_ROWS:
        return False
    if not all(isinstance(row, dict) and "row" in row and isinstance(row.get("cells"), dict) for row in rows):
        return False
    kept = [row["row"] for row in rows if row["row"] is not None]
    return all(type(number) is int and 1 <= number <= count for number in kept) and len(set(kept)) == len(kept)


def changes(sheet: Json, edits: Json) -> Iterator[Json]:
    """For the trace. A row that was added has no `before`, and one that was removed has no `after`."""
    for field in sheet["fields"]:
        if field["name"] in edits:
            yield {"field": field["name"], "row": None, "before": field["value"], "after": edits[field["name"]]}
    for table in sheet["tables"]:
        name, old = table["name"], dict(enumerate(table["rows"], 1))
        for at, row in enumerate(edits[name], 1):
            if (before := old.pop(row["row"], None)) is None:
                yield {"field": name, "row": at, "before": None, "after": row["cells"]}
                continue
            for column, after in row["cells"].items():
                yield {"field": f"{name}.{column}", "row": row["row"], "before": before.get(column), "after": after}
        yield from ({"field": name, "row": number, "before": row, "after": None} for number, row in old.items())
