"""A condition on a column, the same whether it stands in SQL or in a filter node."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from sqlglot import exp

from sayso.assistant import sql
from sayso.flow.editing import Json

_OPPOSITES = {
    "equals": "not_equals",
    "contains": "not_contains",
    "starts_with": "not_starts_with",
    "one_of": "none_of",
    "is_empty": "not_empty",
}
_COMPARISONS: dict[type, str] = {
    exp.EQ: "equals",
    exp.NEQ: "not_equals",
    exp.GT: "greater_than",
    exp.GTE: "at_least",
    exp.LT: "less_than",
    exp.LTE: "at_most",
}
_NONE = ("", "0", "no", "n", "none", "false", "否", "无")
_LIKE = {(True, True): "contains", (False, True): "starts_with", (True, False): "ends_with", (False, False): "equals"}

Operand = Callable[[exp.Expr], str | None]


@dataclass(frozen=True)
class Condition:
    column: str
    # One of table_filter's.
    operator: str
    value: Any = None
    # Otherwise it chooses between figures, and keeps every row.
    is_filter: bool = True

    @property
    def says_none(self) -> bool:
        return self.operator == "is_empty" or (self.operator == "equals" and str(self.value).casefold() in _NONE)

    @property
    def is_negative(self) -> bool:
        return self.operator in _OPPOSITES.values()

    @property
    def values(self) -> list[Any]:
        return self.value if isinstance(self.value, list) else [self.value] * (self.value is not None)

    @property
    def props(self) -> Json:
        return {"column": self.column, "operator": self.operator} | (
            {} if self.value is None else {"value": self.value}
        )


def terms_of(test: exp.Expr, connector: type[exp.Connector]) -> list[exp.Expr]:
    test = test.unnest()
    if isinstance(test, exp.Between) and connector is exp.And:
        low, high = test.args["low"].copy(), test.args["high"].copy()
        return [exp.GTE(this=test.this.copy(), expression=low), exp.LTE(this=test.this.copy(), expression=high)]
    if isinstance(test, connector):
        return [*terms_of(test.this, connector), *terms_of(test.expression, connector)]
    return [test]


def conditions_of(test: exp.Expr, operand: Operand) -> list[Condition] | None:
    """The alternatives of a test, if each is a plain condition."""
    found = [condition_of(each, operand) for each in terms_of(test, exp.Or)]
    conditions = [each for each in found if each]
    # A negative condition keeps empty cells by itself.
    implied = {each.column for each in conditions if each.is_negative and each.values}
    plain = [each for each in conditions if each.operator != "is_empty" or each.column not in implied]
    return plain if len(conditions) == len(found) else None


def condition_of(test: exp.Expr, operand: Operand) -> Condition | None:
    test = test.unnest()
    if isinstance(test, exp.Not):
        return _opposite(condition_of(test.this, operand))
    if not isinstance(test, exp.Predicate) or not isinstance(test.this, exp.Expr) or not (column := operand(test.this)):
        return None
    found = None
    if isinstance(test, exp.Is) and isinstance(test.expression, exp.Null):
        found = Condition(column, "is_empty")
    elif isinstance(test, exp.In):
        values = list(map(sql.constant, test.expressions))
        found = Condition(column, "one_of", values) if values and None not in values else None
    elif test.expression is None or (value := sql.constant(test.expression)) is None:
        return None
    elif isinstance(test, exp.Like | exp.ILike) and not {"%", "_"} & set(inner := str(value).strip("%")):
        found = Condition(column, _LIKE[str(value).startswith("%"), str(value).endswith("%")], inner)
    elif type(test) in _COMPARISONS:
        found = Condition(column, _COMPARISONS[type(test)], value)
    return _opposite(found) if test.args.get("negate") else found


def _opposite(condition: Condition | None) -> Condition | None:
    opposites = _OPPOSITES | {no: yes for yes, no in _OPPOSITES.items()}
    return (
        replace(condition, operator=opposites[condition.operator])
        if condition and condition.operator in opposites
        else None
    )


def conditions_in(node: Json) -> Iterator[Condition]:
    """Every plain condition of a filter or a query."""
    props = node.get("props", {})
    if node["type"] == "table_filter":
        for each in (props, *(props.get("also") if isinstance(props.get("also"), list) else ())):
            if isinstance(each, dict):
                yield Condition(str(each.get("column")), str(each.get("operator", "equals")), each.get("value"))
    elif isinstance(props.get("sql"), str) and (tree := sql.parse(props["sql"])):
        for test in tree.find_all(exp.Predicate):
            if test.find_ancestor(exp.Qualify) is None:
                yield from _tested(test)


def _tested(test: exp.Expr) -> Iterator[Condition]:
    def operand(node: exp.Expr) -> str | None:
        columns = [each.name for each in node.find_all(exp.Column)]
        return columns[0] if len(columns) == 1 else sql.write(node)

    negations, outer = 0, test
    while outer.parent:
        negations += isinstance(outer.parent, exp.Not) or (
            isinstance(outer.parent, exp.Except) and outer.arg_key != "this"
        )
        outer = outer.parent
    for each in terms_of(test, exp.And):
        if condition := condition_of(each, operand):
            condition = (_opposite(condition) or condition) if negations % 2 else condition
            yield replace(condition, is_filter=not test.find_ancestor(exp.Case, exp.If, exp.Filter, exp.AggFunc))
