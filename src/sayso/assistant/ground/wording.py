"""Mends a query where the request's own words leave one way to write it."""

import re
from collections.abc import Mapping

from sqlglot import exp

from sayso.assistant import sql
from sayso.assistant.ground.names import name
from sayso.assistant.inspect.mentions import Mentions
from sayso.assistant.inspect.numerals import numerals
from sayso.assistant.inspect.samples import Sample, is_listed
from sayso.assistant.words import HAN, has, is_chinese, key

_WITHIN_EACH = r"\b(?:(?:in|on|at|for|of|from|within) (?:each|every)|per) $|[每各][个位一家种类]?$"
_SIGNS: dict[str, type[exp.Binary]] = {">": exp.GT, ">=": exp.GTE, "<": exp.LT, "<=": exp.LTE}


def draw_bounds(tree: exp.Expr, mentions: Mentions) -> None:
    """Whether the number itself is in or out."""
    for bound in mentions.bounds:
        values = bound.numeral.values
        tests = [each for each in tree.find_all(*_SIGNS.values()) if sql.constant(each.expression) in values]
        if len(tests) == sum(bool(each.values & values) for each in numerals(mentions.request.rest)) == 1:
            [test] = tests
            if any(isinstance(test, kind) for sign, kind in _SIGNS.items() if sign[0] == bound.sign[0]):
                test.replace(_SIGNS[bound.sign](**test.args))


def limit_within_keys(tree: exp.Expr, mentions: Mentions) -> None:
    """In "the two tallest trees in each park", the limit is for each park."""
    keys, order, limit = mentions.group_keys, tree.args.get("order"), tree.args.get("limit")
    if len(keys) != 1 or not (isinstance(tree, exp.Select) and order and limit) or tree.find(exp.AggFunc, exp.Join):
        return
    [by], text = keys, mentions.request.rest
    is_a_scope = has(_WITHIN_EACH, text[: by.span[0]]) and not has("^['’]", text[by.span[1] :])
    if not (is_a_scope and by.sample.repeats(by.column)) or tree.args.get("qualify") or tree.args.get("offset"):
        return
    if having := tree.args.pop("having", None):
        tree.where(having.this, copy=False)
    for each in order.expressions:
        each.set("this", sql.resolved(tree, each.this).copy())
    place = exp.Window(this=exp.Rank(), partition_by=[exp.Column(this=name(by.column))], order=order, over="OVER")
    for clause in ("group", "order", "limit"):
        tree.set(clause, None)
    sign = exp.EQ if sql.constant(limit.expression) == 1 else exp.LTE
    tree.set("qualify", exp.Qualify(this=sign(this=place, expression=limit.expression)))


def rank_within_keys(tree: exp.Expr, mentions: Mentions) -> None:
    """ "The tallest tree in each park" is one row for each park, which says what tree it is."""
    text, keys, group = mentions.request.rest, mentions.group_keys, tree.args.get("group")
    figures = [each.unalias() for each in tree.expressions if sql.is_aggregated(each)]
    if not group or len(figures) != 1 or not isinstance(figures[0], exp.Max | exp.Min):
        return
    if len({each.column for each in keys}) != 1 or has(r"^ ?(?:and\b|[和、与每各])", text[keys[0].span[1] :]):
        return
    if not (named := [each for each in group.expressions if key(each.name) == key(keys[0].column)]):
        return
    group.set("expressions", named)
    used = {key(each.name) for each in tree.find_all(exp.Column)}
    for each in mentions.columns if len(mentions.samples) == 1 else ():
        column = each.sample.column(each.column)
        is_a_name = column and column.type == "text" and not each.sample.repeats(each.column)
        if is_a_name and not mentions.only_describes(each) and key(each.column) not in used:
            used.add(key(each.column))
            tree.append("expressions", exp.Column(this=name(each.column)))


def unmixed(written: str, mentions: Mentions) -> str:
    """A small model may write the first half of a Chinese column's name in English."""
    columns = {column for sample in mentions.samples for column in sample.columns}

    def whole(found: re.Match[str]) -> str:
        meant = {each.column for each in mentions.columns if each.column.endswith(found[1])}
        is_known = found[1] in columns or found[0].casefold() in columns
        return meant.pop() if len(meant) == 1 and not is_known else found[0]

    return re.sub(rf"(?<![\w'])[A-Za-z]+([{HAN}]+)\b", whole, written)


def name_by_cells(tree: exp.Expr, samples: Mapping[str, Sample], mentions: Mentions) -> None:
    """A column that the model made up is the only one which holds the cells that it is tested for."""
    columns = [each for sample in samples.values() for each in sample.columns.values() if is_listed(each)]
    aliases = {each.alias for each in tree.find_all(exp.Alias)}
    for test in tree.find_all(exp.EQ, exp.NEQ, exp.In):
        column, values = test.this, set(map(sql.constant, list(test.iter_expressions())[1:]))
        if not isinstance(column, exp.Column) or any(each.column(column.name) for each in samples.values()):
            continue
        holders = [each.name for each in columns if values and values <= set(each.values)]
        if len(holders) == 1 and column.name not in aliases and key(column.name) not in key(mentions.request.text):
            column.set("this", name(holders[0]))


def untranslate(tree: exp.Expr, samples: Mapping[str, Sample], mentions: Mentions) -> None:
    """A small model may write a Chinese column's name in English. It is the one that was named and is not used."""
    aliases = {each.alias for each in tree.find_all(exp.Alias)}
    columns = [each for each in tree.find_all(exp.Column) if not each.is_star and each.name not in aliases]
    known = {found.name for each in columns for sample in samples.values() if (found := sample.column(each.name))}
    unknown = [each for each in columns if not any(sample.column(each.name) for sample in samples.values())]
    unused = {each.column for each in mentions.columns} - known
    if len(unused) == len({each.name for each in unknown}) == 1 and is_chinese(meant := unused.pop()):
        for column in (each for each in unknown if has("[a-z]", each.name) and each.name.casefold() != "rowid"):
            column.set("this", name(meant))
