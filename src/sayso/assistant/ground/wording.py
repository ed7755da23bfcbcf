"""Mends a query where the request's own words leave one way to write it."""

from collections.abc import Mapping

from sqlglot import exp

from sayso.assistant import sql
from sayso.assistant.ground.names import name
from sayso.assistant.inspect.bounds import bounds
from sayso.assistant.inspect.mentions import Mentions
from sayso.assistant.inspect.numerals import numerals
from sayso.assistant.inspect.samples import Sample
from sayso.assistant.words import has, is_chinese

_SIGNS: dict[str, type[exp.Binary]] = {">": exp.GT, ">=": exp.GTE, "<": exp.LT, "<=": exp.LTE}


def draw_bounds(tree: exp.Expr, mentions: Mentions) -> None:
    """Whether the number itself is in or out."""
    for bound in bounds(mentions):
        values = bound.numeral.values
        tests = [each for each in tree.find_all(*_SIGNS.values()) if sql.constant(each.expression) in values]
        if len(tests) == sum(bool(each.values & values) for each in numerals(mentions.request.rest)) == 1:
            [test] = tests
            if any(isinstance(test, kind) for sign, kind in _SIGNS.items() if sign[0] == bound.sign[0]):
                test.replace(_SIGNS[bound.sign](**test.args))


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
