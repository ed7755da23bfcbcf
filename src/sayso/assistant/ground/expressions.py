"""A test that a model wrote in SQL, as the expression of a condition node."""

import json
from collections.abc import Callable

from sqlglot import exp

from sayso.assistant import sql
from sayso.assistant.ground.queries import unfenced

_OPERATORS = {
    exp.And: "and", exp.Or: "or", exp.EQ: "==", exp.NEQ: "!=", exp.GT: ">", exp.GTE: ">=", exp.LT: "<", exp.LTE: "<=",
    exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/",
}  # fmt: skip

# Gives the expression for a field's name, and whether it is used as a number. Raises ValueError if there is none.
Field = Callable[[str, bool], str]


def member(owner: str, name: str) -> str:
    return f"{owner}.{name}" if name.isidentifier() else f"{owner}[{json.dumps(name, ensure_ascii=False)}]"


def as_expression(test: str, field: Field) -> str:
    """Raises ValueError with the fault."""
    tree = sql.parse(unfenced(test))
    if tree is None or not isinstance(tree.unnest(), exp.Predicate | exp.Connector | exp.Not | exp.Column):
        raise ValueError("That is not one plain test.")
    return _written(tree, field)


def _written(node: exp.Expr, field: Field) -> str:
    def part(inner: exp.Expr) -> str:
        return _written(inner, field)

    if isinstance(node, exp.Column):
        beside = node.parent.iter_expressions() if node.parent else ()
        return field(node.name, any(isinstance(sql.constant(each), int | float) for each in beside))
    if (value := sql.constant(node)) is not None:
        return json.dumps(value, ensure_ascii=False)
    if isinstance(node, exp.Boolean):
        return "true" if node.this else "false"
    if isinstance(node, exp.EQ | exp.NEQ) and node.expression.is_string:
        return f"{part(node.this)} | lower {_OPERATORS[type(node)]} {part(node.expression).lower()}"
    if type(node) in _OPERATORS:
        return f"{part(node.this)} {_OPERATORS[type(node)]} {part(node.expression)}"  # type: ignore[index]
    if isinstance(node, exp.Paren):
        return f"({part(node.this)})"
    if isinstance(node, exp.Not):
        return f"not ({part(node.this)})"
    negation = "not " if node.args.get("negate") else ""
    if isinstance(node, exp.Is) and isinstance(node.expression, exp.Null):
        return f'{part(node.this)} {negation}in [none, ""]'
    if isinstance(node, exp.Between):
        return f"({part(node.this)} >= {part(node.args['low'])} and {part(node.this)} <= {part(node.args['high'])})"
    if isinstance(node, exp.In) and node.expressions:
        return f"{part(node.this)} {negation}in [{', '.join(map(part, node.expressions))}]"
    if isinstance(node, exp.Like | exp.ILike) and node.expression.name[:1] + node.expression.name[-1:] == "%%":
        return (
            f"{json.dumps(node.expression.name.strip('%').lower(), ensure_ascii=False)} "
            f"{negation}in {part(node.this)} | lower"
        )
    raise ValueError(f"{sql.write(node)} cannot be used here. Compare fields with values.")
