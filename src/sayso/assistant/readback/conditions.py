"""Conditions and queries in words, with their values."""

import re

from sqlglot import exp

from sayso.assistant import sql
from sayso.assistant.conditions import Condition, conditions_of, terms_of
from sayso.text import Text

_OPERATORS = {
    "equals": Text("is", "为"),
    "not_equals": Text("is not", "不为"),
    "greater_than": Text("is above", "大于"),
    "at_least": Text("is at least", "不小于"),
    "less_than": Text("is below", "小于"),
    "at_most": Text("is at most", "不大于"),
    "contains": Text("contains", "包含"),
    "not_contains": Text("does not contain", "不包含"),
    "starts_with": Text("starts with", "开头是"),
    "not_starts_with": Text("does not start with", "开头不是"),
    "ends_with": Text("ends with", "结尾是"),
    "one_of": Text("is one of", "属于"),
    "none_of": Text("is none of", "不属于"),
    "is_empty": Text("is empty", "为空"),
    "not_empty": Text("is not empty", "不为空"),
}
_SIGNS = {"==": "equals", "!=": "not_equals", ">=": "at_least", "<=": "at_most", ">": "greater_than", "<": "less_than"}
_FUNCTIONS = {
    exp.Sum: Text("the total of {}", "{} 的合计"),
    exp.Avg: Text("the average of {}", "{} 的平均值"),
    exp.Min: Text("the lowest {}", "{} 的最小值"),
    exp.Max: Text("the highest {}", "{} 的最大值"),
    exp.Count: Text("the number of {}", "{} 的个数"),
    exp.Distinct: Text("different {}", "不同 {}"),
}
_CLAUSES = {
    "expressions",
    "from_",
    "joins",
    "where",
    "group",
    "having",
    "order",
    "qualify",
    "offset",
    "limit",
    "distinct",
}
AND, OR = Text(" and ", "，且 "), Text(" or ", "，或 ")
_PATH = re.compile(r'("[^"]*")|\b(?:\w+\.body|\w+\.rows\[0\]|input|item)\.| \| lower')


def condition_words(condition: Condition) -> str:
    values = ", ".join(plain(str(value)) for value in condition.values)
    return f"{condition.column} {_OPERATORS.get(condition.operator, condition.operator)} {values}".strip()


def plain(template: str) -> str:
    """Without the braces of placeholders, or the way to a field. Other text stays as it is."""
    return re.sub(r"\{\{ *(.*?) *\}\}", lambda found: _PATH.sub(r"\1", found[1]), template)


def expression_words(expression: str) -> str:
    if found := re.fullmatch(r"\w+\.count (>|==) 0", expression):
        return str(
            Text("any row is left", "是否有符合的行") if found[1] == ">" else Text("no row is left", "是否没有符合的行")
        )
    words = {sign: f" {_OPERATORS[name]} " for sign, name in _SIGNS.items()} | {"and": str(AND), "or": str(OR)}
    bare = _PATH.sub(r"\1", plain(expression))
    return re.sub(rf'"[^"]*"| ({"|".join(words)}) ', lambda found: words.get(found[1], found[0]), bare)


def _value(node: exp.Expr) -> str:
    node = node.unalias()
    if isinstance(node, exp.Count) and isinstance(node.this, exp.Star):
        return str(Text("the number of rows", "行数"))
    if type(node) in _FUNCTIONS:
        return str(_FUNCTIONS[type(node)]).format(_value(node.this or node.expressions[0]))
    if isinstance(node, exp.Star):
        left_out = ", ".join(each.name for each in node.args.get("except_") or [])
        changed = [f"{each.alias} = {_value(each)}" for each in node.args.get("replace") or []]
        every = (
            Text(f"every column but {left_out}", f"除 {left_out} 外的所有列")
            if left_out
            else Text("every column", "所有列")
        )
        return ", ".join([str(every), *changed])
    if isinstance(node, exp.TryCast) and len(columns := list(node.find_all(exp.Column))) == 1:
        return columns[0].name
    return plain(sql.write(node.transform(lambda each: exp.var(each.name) if isinstance(each, exp.Column) else each)))


def _test(test: exp.Expr) -> str:
    def alternatives(term: exp.Expr) -> str:
        found = conditions_of(term, _value)
        words = str(OR).join(map(condition_words, found)) if found else _value(term)
        return f"({words})" if found and len(found) > 1 else words

    return str(AND).join(map(alternatives, terms_of(test, exp.And)))


def _is_sayable(select: exp.Select) -> bool:
    """Whether words would leave nothing out."""
    args = {name: part for name, part in select.args.items() if part}
    return not (
        args.keys() - _CLAUSES
        or len(list(select.find_all(exp.Select))) > 1
        or select.find(exp.Fetch, exp.LimitOptions, exp.TableSample)
        or ("distinct" in args and args["distinct"].args.get("on"))
        or ("group" in args and not args["group"].expressions)
        or any(join.kind in ("ANTI", "SEMI") or join.find(exp.Literal) for join in args.get("joins", []))
    )


def _order(select: exp.Select, order: exp.Order | None) -> list[tuple[str, Text]]:
    keys = order.expressions if order else []
    return [(_value(sql.resolved(select, each.this)), order_words(bool(each.args.get("desc")))) for each in keys]


def _first(select: exp.Select, qualify: exp.Qualify) -> Text:
    test, window = qualify.this, qualify.this.this
    is_ranked = isinstance(test, exp.EQ) and isinstance(window, exp.Window) and isinstance(window.this, exp.Rank)
    if not (is_ranked and sql.constant(test.expression) == 1):
        return Text.plain(sql.write(qualify))
    order = _order(select, window.args.get("order"))
    by = "".join(f" ({key}, {way})" for key, way in order) * (order != _order(select, select.args.get("order")))
    per = ", ".join(map(_value, window.args.get("partition_by") or []))
    return Text(
        f"keep the first{per and ' per ' + per}{by}, with any ties",
        f"{per and '每个 ' + per + ' '}取第一名{by}（含并列）",
    )


def query_words(text: str) -> str:
    """What words cannot say stays in SQL."""
    select = sql.parse(text)
    if not isinstance(select, exp.Select) or not _is_sayable(select):
        return str(Text(f"Work it out with this query: {text}", f"用这条查询计算：{text}"))
    parts, args = [], select.args
    if args.get("joins"):
        names = ", ".join(each.name for each in sql.sources(select))
        parts.append(Text(f"match {names}", f"关联 {names}"))
    if where := args.get("where"):
        parts.append(Text(f"keep the rows where {_test(where.this)}", f"保留这些行：{_test(where.this)}"))
    if group := args.get("group"):
        keys = ", ".join(_value(sql.resolved(select, each)) for each in group.expressions)
        parts.append(Text(f"group by {keys}", f"按 {keys} 分组"))
    if having := args.get("having"):
        parts.append(Text(f"keep the groups where {_test(having.this)}", f"保留这些组：{_test(having.this)}"))
    for key, way in _order(select, args.get("order")):
        parts.append(Text(f"sort by {key}, {way}", f"按 {key} {way}排序"))
    if qualify := args.get("qualify"):
        parts.append(_first(select, qualify))
    for name, words in {"offset": Text("skip {}", "跳过 {} 行"), "limit": Text("keep {}", "取 {} 行")}.items():
        parts += [Text.plain(str(words).format(sql.write(args[name].expression)))] if args.get(name) else []
    shown = ", ".join(map(_value, select.expressions))
    shown += str(Text(", without repeats", "（去重）")) if args.get("distinct") else ""
    said = str(Text("; ", "；")).join(map(str, [*parts, Text(f"give {shown}", f"给出 {shown}")]))
    return said[0].upper() + said[1:]


def order_words(is_descending: bool) -> Text:
    return Text("highest first", "从高到低") if is_descending else Text("lowest first", "从低到高")
