"""SQL as a tree, with a workflow's placeholders kept in their places."""

import logging
import re

import sqlglot
from sqlglot import exp

from sayso.flow.templates import is_template

# It would print a warning for each construct that a dialect lacks.
logging.getLogger("sqlglot").setLevel(logging.ERROR)

_PLACEHOLDER = re.compile(r"""'(?:[^']|'')*'|"[^"]*"|\{\{.*?\}\}""", re.DOTALL)
_HIDDEN = re.compile(r"\$p_([0-9a-f]+)")


def parse(sql: str, dialect: str = "duckdb") -> exp.Expr | None:
    """None if it is not one statement or expression of that dialect."""
    mark = "$" if dialect == "duckdb" else ":"
    hidden = _PLACEHOLDER.sub(
        lambda found: f"{mark}p_{found[0].encode().hex()}" if found[0][0] == "{" else found[0], sql
    )
    try:
        trees = [tree for tree in sqlglot.parse(hidden, dialect) if tree and not isinstance(tree, exp.Semicolon)]
    except (sqlglot.errors.SqlglotError, RecursionError):
        return None
    return trees[0] if len(trees) == 1 else None


def write(tree: exp.Expr) -> str:
    return _HIDDEN.sub(lambda found: bytes.fromhex(found[1]).decode(), tree.sql("duckdb", comments=False))


def expression(sql: str) -> exp.Expr:
    """For SQL of our own making."""
    return sqlglot.parse_one(sql, "duckdb")


def constant(node: exp.Expr) -> str | int | float | None:
    """A literal's value, or a placeholder's template."""
    if isinstance(node, exp.Neg | exp.Paren) and isinstance(inner := constant(node.this), int | float):
        return -inner if isinstance(node, exp.Neg) else inner
    if isinstance(node, exp.Literal):
        return str(node.this) if node.is_string else int(node.this) if node.is_int else float(node.this)
    return written if isinstance(node, exp.Placeholder) and is_template(written := write(node)) else None


def bare_column(node: exp.Expr) -> exp.Column | None:
    """The column, under any change of case or spacing."""
    while isinstance(node, exp.Lower | exp.Upper | exp.Trim | exp.Paren):
        node = node.this
    return node if isinstance(node, exp.Column) and not node.is_star else None


def is_aggregated(node: exp.Expr) -> bool:
    """Whether it sums up the rows of its own SELECT."""
    own = node.walk(prune=lambda inner: isinstance(inner, exp.Subquery | exp.Window))
    return any(isinstance(inner, exp.AggFunc) for inner in own)


def sources(select: exp.Select) -> list[exp.Expr]:
    first = select.args.get("from_")
    return [each.this for each in ([first] if first else []) + (select.args.get("joins") or [])]


def resolved(select: exp.Select, key: exp.Expr) -> exp.Expr:
    """What a key of GROUP BY or ORDER BY stands for, if it is an alias or a position."""
    if isinstance(key, exp.Literal) and key.is_int and 0 < int(key.this) <= len(select.expressions):
        return select.expressions[int(key.this) - 1].unalias()  # type: ignore[no-any-return]
    aliases = {each.alias.casefold(): each.this for each in select.expressions if isinstance(each, exp.Alias)}
    return aliases.get(key.name.casefold(), key) if isinstance(key, exp.Column) and not key.table else key
