"""What a node does, in one vocabulary for SQL and for plain nodes, so that the gate can look for a phrase in either."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from sqlglot import exp

from sayso.assistant import sql
from sayso.assistant.conditions import Condition, conditions_in
from sayso.assistant.inspect.workspace import compact
from sayso.assistant.outline import OPTIONS
from sayso.assistant.words import Word, folded, has, key, name_stems, occurrences, words
from sayso.flow.editing import Json

# What is only said, to a person or a model. Naming a result "overdue" selects nothing.
_PROSE = ("title", "details", "name", "rename", "prompt", "instructions", "question", "text", "meanings", "label")
_WIRING = ("table", "tables", "other", "body")
_SIGNS = {
    "equals": "=", "not_equals": "<>", "greater_than": ">", "at_least": ">=", "less_than": "<", "at_most": "<=",
    "is_empty": "is null", "not_empty": "is not null",
}  # fmt: skip
_FUNCTIONS = {"average": "avg(", "count_distinct": "count(distinct "}
_OPERATIONS = {"add": "+", "subtract": " - ", "multiply": "*", "divide": "/", "percent_of": "/", "join_text": "||"}


@dataclass
class Usage:
    node: Json
    # The labels of the branches that leave it.
    branches: tuple[str, ...] = ()
    # A change may also be met by what it takes away.
    is_removed: bool = False

    @property
    def id(self) -> str:
        return str(self.node["id"])

    @property
    def type(self) -> str:
        return str(self.node["type"])

    @property
    def props(self) -> Json:
        return dict(self.node.get("props", {}))

    @cached_property
    def tree(self) -> exp.Expr | None:
        return sql.parse(self.props["sql"]) if isinstance(self.props.get("sql"), str) else None

    @cached_property
    def conditions(self) -> list[Condition]:
        return list(conditions_in(self.node))

    @cached_property
    def code(self) -> str:
        options = {name: self.node[name] for name in OPTIONS if name in self.node and name != "name"}
        branches = " ".join(f"branch:{label}" for label in self.branches)
        # The digits of a host and its port would pass for a number or a time of the request.
        code = re.sub(r"https?://[^/\s]+", "", self._as_sql()) if "url" in self.props else self._as_sql()
        return folded(f"{self.type}: {code} {compact(options) if options else ''} {branches}")

    @cached_property
    def prose(self) -> list[Word]:
        return words(compact([self.props.get(name, "") for name in _PROSE]))

    @cached_property
    def numbers(self) -> set[float]:
        return {round(float(each), 9) for each in re.findall(r"(?<![a-z_\d])\d+(?:\.\d+)?", self.code)}

    @cached_property
    def _words(self) -> tuple[list[Word], list[Word]]:
        placeholders = " ".join(re.findall(r"\{\{.*?\}\}", compact([self.props.get(name) for name in _PROSE])))
        text = f"{self._as_sql()} {placeholders} {' '.join(self.branches)}"
        return words(text), words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text))

    def does(self, source: str) -> bool:
        return has(source, self.code)

    def names(self, name: str) -> bool:
        return any(occurrences(name_stems(name), among) for among in self._words)

    def filters(self, values: Iterable[str]) -> set[str]:
        """Whether it "keeps" or "drops" the rows that have one of these values."""
        keys = set(map(key, values))
        tests = (each for each in self.conditions if each.is_filter and keys & {key(str(v)) for v in each.values})
        return {"drops" if each.is_negative else "keeps" for each in tests}

    def says(self, phrase: str) -> bool:
        return bool(occurrences(name_stems(phrase), self.prose))

    def _as_sql(self) -> str:
        props = self.props
        if self.tree:
            bare = self.tree.copy()
            for alias in list(bare.find_all(exp.Alias)):
                alias.replace(alias.this)
            for ordered in bare.find_all(exp.Ordered):
                ordered.set("desc", bool(ordered.args.get("desc")))
            return sql.write(bare)
        if self.type == "table_filter":
            return "where " + " and ".join(map(_test, self.conditions))
        if self.type in ("table_group", "table_pivot", "table_compare"):
            measures = [props, *(each for each in props.get("also", []) if isinstance(each, dict))]
            keys = [props[name] for name in ("by", "across", "period", "date_column") if props.get(name)]
            return " ".join(map(_measure, measures)) + (f" group by {compact(keys)}" if keys else "")
        if self.type == "table_sort":
            limit = f"limit {props['limit']}" if props.get("limit") else ""
            per = f"partition by {props['per']}" if props.get("per") else ""
            return f"order by {props.get('column')} {'desc' if props.get('descending') else 'asc'} {limit} {per}"
        lead = {"table_dedupe": "distinct", "table_join": "join"}.get(self.type, "")
        lead = _OPERATIONS.get(str(props.get("operation")), lead)
        hidden = {*_PROSE, *_WIRING} - ({"body"} if self.type == "http_request" else set())
        values = (
            value if isinstance(value, str) else compact(value) for name, value in props.items() if name not in hidden
        )
        return " ".join([lead, *values])


def _test(condition: Condition) -> str:
    sign = _SIGNS.get(condition.operator, "not in" if condition.is_negative else "in")
    return f"{condition.column} {sign} {' '.join(map(str, condition.values))}"


def _measure(measure: Json) -> str:
    function = str(measure.get("function", "sum"))
    return f"{_FUNCTIONS.get(function, function + '(')}{measure.get('column') or '*'})"
