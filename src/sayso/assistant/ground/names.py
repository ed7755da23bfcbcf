"""A query's tables and columns, spelt as they really are."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sqlglot import exp

from sayso.assistant import sql
from sayso.assistant.gaps import Gap
from sayso.assistant.inspect.samples import Sample, links
from sayso.assistant.words import key, name_stems, occurrences, words
from sayso.drivers.tables.profile import ColumnProfile
from sayso.text import Text

ROW_PLACE = "rowid"


class Origin(NamedTuple):
    sample: Sample
    column: ColumnProfile


class _Kept:
    """sqlglot deep-copies a node's notes along with it, and a sample should be shared."""

    def __init__(self, origin: Origin) -> None:
        self.origin = origin

    def __deepcopy__(self, _: object) -> "_Kept":
        return self


def origin_of(node: exp.Expr | None) -> Origin | None:
    return node.meta["origin"].origin if node is not None and "origin" in node.meta else None


def name(text: str) -> exp.Identifier:
    return exp.to_identifier(text, quoted=True)


def ground_tables(tree: exp.Expr, samples: Mapping[str, Sample]) -> Iterator[Gap]:
    own = {each.alias.casefold() for each in tree.find_all(exp.CTE)}
    for table in (each for each in tree.find_all(exp.Table) if each.name and each.name.casefold() not in own):
        meant = next((each for each in samples if key(each) == key(table.name)), None)
        if meant is None and len(samples) > 1:
            cause = Text(f'There is no table "{table.name}".', f"没有名为“{table.name}”的表格。")
            yield Gap(cause, f"{cause.en} Use these names as they are: {', '.join(samples)}.")
            continue
        meant = meant or next(iter(samples))
        if not table.alias and table.name != meant:
            for column in (each for each in tree.find_all(exp.Column) if each.table == table.name):
                column.set("table", exp.to_identifier(meant))
        table.set("this", exp.to_identifier(meant))
        table.set("db", None)


def join_what_is_named(tree: exp.Expr, samples: Mapping[str, Sample]) -> None:
    """A query may use a column of a table that it forgot to join, where the link between the two is plain."""
    for select in tree.find_all(exp.Select):
        tables = [each for each in sql.sources(select) if isinstance(each, exp.Table) and each.name in samples]
        if len(tables) != 1 or select.args.get("joins") or select.parent_select:
            continue
        own = samples[tables[0].name]
        aliases = {each.alias for each in select.find_all(exp.Alias)}
        columns = [each for each in select.find_all(exp.Column) if each.parent_select is select]
        lacking = {each.name for each in columns if not own.column(each.name) and each.name not in aliases}
        for one, mine, other, theirs in links(list(samples.values())) if lacking and own.table else ():
            if one is own and all(map(other.column, lacking)):
                on = exp.column(name(mine), tables[0].alias_or_name).eq(exp.column(name(theirs), other.name))
                for column in (
                    each for each in columns if not each.table and not each.is_star and own.column(each.name)
                ):
                    column.set("table", exp.to_identifier(tables[0].alias_or_name))
                select.join(exp.to_table(other.name), on=on, copy=False)
                break


def ground_columns(tree: exp.Expr, samples: Mapping[str, Sample], said: str) -> Iterator[Gap]:
    """A field of a reply that was not seen has to be one that the person named."""
    aliases = {each.alias.casefold() for each in tree.find_all(exp.Alias)}
    aliases |= {each.name.casefold() for alias in tree.find_all(exp.TableAlias) for each in alias.columns}
    used = [samples[each.name] for each in tree.find_all(exp.Table) if each.name in samples]
    heard = words(said)
    for column in [each for each in tree.find_all(exp.Column) if not each.is_star]:
        written = column.name
        if written.casefold() == ROW_PLACE or _is_alias(column, samples) or _place(column, samples):
            continue
        if written.casefold() in aliases:
            if isinstance(column.parent, exp.Ordered) and column.table in samples:
                column.set("table", None)
            continue
        elsewhere = next((found for sample in used if (found := sample.column(written))), None)
        if elsewhere and any(not isinstance(each, exp.Table) or each.name not in samples for each in _in_reach(column)):
            column.set("this", name(elsewhere.name))
        elif any(sample.table is None for sample in used):
            if not occurrences(name_stems(written), heard):
                missing = Text(
                    f'I cannot see the fields, and "{written}" is a guess. What is the field called?',
                    f"看不到有哪些字段，“{written}”只是猜测。这个字段叫什么？",
                )
                yield Gap(missing, f'The request names no field "{written}". Use only the fields that it names.')
        elif column.this.quoted and isinstance(column.parent, exp.Predicate) and column.arg_key != "this":
            column.replace(exp.Literal.string(written))
        else:
            yield _no_column(written, samples, used, is_said=bool(occurrences(name_stems(written), heard)))


def _no_column(written: str, samples: Mapping[str, Sample], used: list[Sample], *, is_said: bool) -> Gap:
    holders = [sample.name for sample in samples.values() if sample.column(written)]
    listed = "; ".join(f"{sample.name}({', '.join(sample.columns)})" for sample in {s.name: s for s in used}.values())
    remedy = f"It is in {holders[0]}." if holders else f"The columns are: {listed}."
    term = written.replace("_", " ")
    if is_said and not holders:
        asked = Text(f'No column is called "{term}". What do you mean by it?', f"没有名为“{term}”的列。它指的是什么？")
        return Gap(asked, f'There is no column "{written}". {remedy}', term=term)
    asked = Text(
        f'I looked for a column "{written}", and there is none. Which columns should I use?',
        f"没有找到“{written}”这一列。应该用哪些列？",
    )
    return Gap(asked, f'There is no column "{written}" there. {remedy}')


def _in_reach(column: exp.Column) -> Iterator[exp.Expr]:
    select = column.find_ancestor(exp.Select)
    while select:
        yield from sql.sources(select)
        select = select.find_ancestor(exp.Select)


def _is_alias(column: exp.Column, samples: Mapping[str, Sample]) -> bool:
    """In ORDER BY, a result's name comes before a column's."""
    select = column.find_ancestor(exp.Select)
    return bool(select and isinstance(column.parent, exp.Ordered) and sql.resolved(select, column) is not column)


def _place(column: exp.Column, samples: Mapping[str, Sample]) -> bool:
    """Spell the column as its table does. A wrong table's name is mended if only one other has the column."""
    tables = [each for each in _in_reach(column) if isinstance(each, exp.Table) and each.name in samples]
    holders = [(table, found) for table in tables if (found := samples[table.name].column(column.name))]
    named = [each for each in holders if key(each[0].alias_or_name) == key(column.table)]
    is_derived = any(key(each.alias_or_name) == key(column.table) and each not in tables for each in _in_reach(column))
    if not holders or is_derived or (column.table and not named and len(holders) > 1):
        return False
    table, found = (named or holders)[0]
    beside = [each for each, _ in holders if each.parent_select is table.parent_select]
    if column.table or (len(beside) > 1 and _is_join_key(column)):
        column.set("table", exp.to_identifier(table.alias_or_name))
    column.set("this", name(found.name))
    column.meta["origin"] = _Kept(Origin(samples[table.name], found))
    return True


def _is_join_key(column: exp.Column) -> bool:
    """Then it is the same in both tables, and either will do."""
    select = column.find_ancestor(exp.Select)
    joins = select.args.get("joins") or [] if select else []
    pairs = ({key(each.this.name), key(each.expression.name)} for join in joins for each in join.find_all(exp.EQ))
    return {key(column.name)} in pairs


def number_rows(tree: exp.Expr, samples: Mapping[str, Sample]) -> None:
    """Give each table the column that says where a row stands, if the query asks for it."""
    for column in [each for each in tree.find_all(exp.Column) if each.name.casefold() == ROW_PLACE]:
        tables = [each for each in _in_reach(column) if not column.table or each.alias_or_name == column.table]
        if tables and isinstance(table := tables[0], exp.Table) and table.name in samples:
            numbered = exp.select("*", f"row_number() OVER () AS {ROW_PLACE}").from_(exp.Table(this=name(table.name)))
            table.replace(numbered.subquery(exp.to_identifier(table.alias_or_name)))
