"""Mends what is certain in a query: other dialects' habits, and SQL's own surprises for an office."""

from collections.abc import Mapping

from sqlglot import exp

from sayso.assistant import sql
from sayso.assistant.conditions import terms_of
from sayso.assistant.ground.names import ROW_PLACE, name, origin_of
from sayso.assistant.inspect.samples import Sample, is_identifier, is_listed
from sayso.assistant.words import has, is_chinese, key, terms, unique


def mend(tree: exp.Expr, samples: Mapping[str, Sample], said: str) -> None:
    for division in tree.find_all(exp.Div):
        division.args.update(typed=False, safe=False)
    for cut in tree.find_all(exp.Left, exp.Right, exp.Substring, exp.Length):
        if (origin := origin_of(cut.this)) and origin.column.type != "text":
            cut.set("this", exp.cast(cut.this, "text"))
    for ordered in tree.find_all(exp.Ordered):
        ordered.set("nulls_first", False)
    for extreme in list(tree.find_all(exp.Max, exp.Min)):
        if others := list(extreme.iter_expressions())[1:]:
            kind = exp.Greatest if isinstance(extreme, exp.Max) else exp.Least
            extreme.replace(kind(this=extreme.this, expressions=others, ignore_nulls=True))
    _compare_whole_months(tree)
    for select in list(tree.find_all(exp.Select)):
        _spell_out_arg_max(select)
        _drop_needless_joins(select, samples, said)
        _row_of_an_extreme(select)
        _limit_before_total(select)
        _each_row_once(select)
        _one_row_of_each_group(select)
        _either_cell(select)
        _drop_needless_tests(select, said)
        _complete_grouping(select)
    _keep_empty_cells(tree)
    if not is_chinese(said):
        _name_in_english(tree)
    if isinstance(tree, exp.Select):
        _name_results(tree)


def _compare_whole_months(tree: exp.Expr) -> None:
    for test in list(tree.find_all(exp.EQ, exp.ILike)):
        origin, value = origin_of(test.this), str(sql.constant(test.expression))
        if origin and origin.column.type.startswith("date") and has(r"^\d{4}(?:-\d\d)?-?%?$", value):
            start = exp.Literal.string(f"{value.rstrip('%')}%")
            test.replace(exp.Like(this=exp.cast(test.this, "text"), expression=start))


def _spell_out_arg_max(select: exp.Select) -> None:
    """As `name, max(size)`, which goes on to keep ties."""
    picks = [each for each in select.expressions if isinstance(each.unalias(), exp.ArgMax | exp.ArgMin)]
    if not picks or len({(type(each.unalias()), each.unalias().expression) for each in picks}) > 1:
        return
    first = picks[0].unalias()
    extreme = (exp.Max if isinstance(first, exp.ArgMax) else exp.Min)(this=first.expression.copy())
    others = [each.unalias() for each in select.expressions if sql.is_aggregated(each) and each not in picks]
    is_plain = not any(select.args.get(clause) for clause in ("having", "order", "joins"))
    if is_plain and others in ([], [extreme]) and all(sql.bare_column(each.unalias().this) for each in picks):
        for each in picks:
            each.replace(each.unalias().this)
        select.select(*[extreme] * (not others), copy=False)


def _drop_needless_joins(select: exp.Select, samples: Mapping[str, Sample], said: str) -> None:
    """A table that gives no column, and that the request does not speak of, could only lose or repeat rows."""
    for join in reversed(list(select.args.get("joins") or [])):
        table = join.this
        if not isinstance(table, exp.Table) or table.name not in samples or terms(table.name) & terms(said):
            continue
        columns = [each for each in select.find_all(exp.Column) if each.find_ancestor(exp.Join) is not join]
        is_used = any(
            each.table == table.alias_or_name or ((origin := origin_of(each)) and origin.sample.name == table.name)
            for each in columns
        )
        others = [each.this.name for each in select.args["joins"] if each is not join]
        may_be_counted = select.args.get("group") and not any(terms(name) & terms(said) for name in others)
        counts_its_rows = may_be_counted or select.is_star or join.find(exp.Literal)
        if not is_used and not counts_its_rows and any(terms(each) & terms(said) for each in samples):
            join.pop()


def _row_of_an_extreme(select: exp.Select) -> None:
    """In SQLite, `SELECT name, max(size)` gives the row with the greatest size, in each group if there are groups."""
    summed, group = [each for each in select.expressions if sql.is_aggregated(each)], select.args.get("group")
    keys = [sql.resolved(select, each) for each in group.expressions] if group else []
    loose = [each for each in select.expressions if sql.bare_column(each) and each not in keys]
    if len(summed) != 1 or not loose or not isinstance(extreme := summed[0].unalias(), exp.Max | exp.Min):
        return
    order = exp.Order(expressions=[exp.Ordered(this=extreme.this.copy(), desc=isinstance(extreme, exp.Max))])
    if not group:
        select.set("order", order)
        select.limit(1, copy=False)
    elif select.args.get("having") or select.args.get("order") or select.args.get("joins"):
        return
    else:
        select.set("group", None)
        select.set("qualify", _first_by(order, [each.copy() for each in keys]))
    extreme.replace(extreme.this)


def _first_by(order: exp.Order, keys: list[exp.Expr]) -> exp.Qualify:
    rank = exp.Window(this=exp.Rank(), partition_by=keys, order=order, over="OVER")
    return exp.Qualify(this=exp.EQ(this=rank, expression=exp.Literal.number(1)))


def _limit_before_total(select: exp.Select) -> None:
    """A total is one row, so a limit of five is meant for the rows that go into it."""
    limit, tables = select.args.get("limit"), sql.sources(select)
    is_total = not select.args.get("group") and all(map(sql.is_aggregated, select.expressions))
    if not (is_total and limit and sql.constant(limit.expression) != 1 and len(tables) == 1):
        return
    rows = exp.select("*").from_(tables[0].copy())
    for clause in ("where", "order", "limit"):
        rows.set(clause, select.args.pop(clause, None))
    tables[0].replace(rows.subquery(exp.to_identifier(tables[0].alias_or_name)))


def _each_row_once(select: exp.Select) -> None:
    """A list of one table's rows would have each as often as the other table refers to it."""
    origins = [origin for each in select.expressions if (origin := origin_of(each.unalias()))]
    is_a_list = len(origins) == len(select.expressions) and len({each.sample.name for each in origins}) == 1
    is_plain = not any(select.args.get(clause) for clause in ("group", "order", "limit", "distinct"))
    if is_a_list and is_plain and select.args.get("joins") and not select.parent:
        table = origins[0].sample.table
        if table and any(each.column.distinct == table.count and each.column.type == "text" for each in origins):
            select.distinct(copy=False)


def _one_row_of_each_group(select: exp.Select) -> None:
    """In SQLite, GROUP BY with nothing to add up drops repeats."""
    is_loose = select.is_star or select.find(exp.Least, exp.Greatest)
    if is_loose and (group := select.args.get("group")) and not select.find(exp.AggFunc, exp.Having):
        select.set("group", None)
        select.distinct(*group.expressions, copy=False)


def _either_cell(select: exp.Select) -> None:
    """A cell cannot be two things, so "the pears and the apples" are those that are either."""
    tests = (
        terms_of(where.this, exp.And) if (where := select.args.get("where")) and not select.args.get("joins") else []
    )
    equal = [each for each in tests if isinstance(each, exp.EQ) and each.expression.is_string]
    for column in {each.this for each in equal}:
        own = [each for each in equal if each.this == column]
        if len({each.expression for each in own}) > 1:
            tests = [each for each in tests if each not in own] + [column.isin(*(each.expression for each in own))]
            select.where(*tests, append=False, copy=False)


def _drop_needless_tests(select: exp.Select, said: str) -> None:
    """A small model copies a list of every cell, which would leave out the new values of the next file.

    It also repeats the test of a CASE, so that no row is left for its ELSE.
    """
    cases = (case for each in select.expressions for case in each.find_all(exp.Case) if case.args.get("default"))
    chosen = [case.args["ifs"][0].this for case in cases if sql.constant(case.args["default"]) != 0]

    def is_copied(test: exp.Expr) -> bool:
        origin = origin_of(test.this) if isinstance(test, exp.In) else None
        values = {str(sql.constant(each)) for each in test.expressions}
        is_whole = origin and not origin.column.empty and is_listed(origin.column) and values == {*origin.column.values}
        return test in chosen or (bool(is_whole) and len(values) > 1 and not any(key(v) in key(said) for v in values))

    tests = terms_of(where.this, exp.And) if (where := select.args.get("where")) else []
    if any(map(is_copied, tests)):
        select.set("where", None)
        select.where(*(each for each in tests if not is_copied(each)), copy=False)


def _complete_grouping(select: exp.Select) -> None:
    """Columns beside a total are its keys. A key also settles the other columns of its table."""
    plain = [each.unalias().copy() for each in select.expressions if sql.bare_column(each.unalias())]
    if plain and not select.args.get("group") and any(map(sql.is_aggregated, select.expressions)):
        select.set("group", exp.Group(expressions=plain))
    group = select.args.get("group")
    keys = [sql.resolved(select, each) for each in group.expressions] if group else []
    origins = [origin for by in keys if (origin := origin_of(by))]
    for each in select.expressions:
        origin = origin_of(column := each.unalias())
        if origin is None or not group or origin in origins:
            continue
        table = origin.sample.table
        is_settled = any(
            (by.sample is origin.sample and table and by.column.distinct == table.count)
            or (by.sample is not origin.sample and is_identifier(by.column) and _is_joined_on(select, by.column.name))
            for by in origins
        )
        if is_settled:
            group.append("expressions", column.copy())


def _is_joined_on(select: exp.Select, column: str) -> bool:
    return any(each.name == column for join in select.args.get("joins") or [] for each in join.find_all(exp.Column))


def _keep_empty_cells(tree: exp.Expr) -> None:
    """A row with no country is not from France, though SQL would leave it out."""
    for test in list(tree.find_all(exp.NEQ, exp.Not)):
        inner = test.this if isinstance(test, exp.Not) else test
        values = inner.expressions if isinstance(inner, exp.In) else [inner.args.get("expression")]
        is_plain = isinstance(inner, exp.NEQ | exp.In | exp.ILike) and isinstance(inner.this, exp.Column)
        if is_plain and values and all(isinstance(each, exp.Literal) and each.this for each in values):
            empty = exp.Is(this=inner.this.copy(), expression=exp.Null())
            test.replace(exp.Paren(this=exp.Or(this=test.copy(), expression=empty)))


def _name_in_english(tree: exp.Expr) -> None:
    """A small model may slip into the language of another example."""
    columns = {each.name for each in tree.find_all(exp.Column) if origin_of(each)}
    slips = dict.fromkeys(each.alias for each in tree.find_all(exp.Alias) if is_chinese(each.alias))
    for number, slip in enumerate(each for each in slips if each not in columns):
        for each in [each for each in tree.find_all(exp.Identifier) if each.name == slip]:
            each.replace(name(f"result {number + 1}" if number else "result"))


def _name_results(select: exp.Select) -> None:
    for each in select.expressions:
        if isinstance(each, exp.Alias | exp.Column | exp.Star):
            continue
        columns = [column.name for column in each.find_all(exp.Column) if column.name != ROW_PLACE]
        wanted = {exp.Count: "count", exp.Avg: "average", exp.Sum: "total"}.get(type(each), each.key)
        if isinstance(each, exp.AggFunc) and len(columns) == 1 and not isinstance(each, exp.Count):
            wanted = f"{wanted} {columns[0]}"
        elif not isinstance(each, exp.AggFunc):
            wanted = each.meta.get("figure_of", "result")
        each.replace(exp.Alias(this=each.copy(), alias=name(unique(wanted, select.named_selects))))


def show_ranking(select: exp.Select) -> None:
    """Whoever asks which is the highest also wants to see by how much."""
    if not (select.args.get("order") and select.args.get("limit")) or select.is_star or select.args.get("distinct"):
        return
    by = sql.resolved(select, select.args["order"].expressions[0].this)
    is_shown = any(each.unalias() == by or each.alias_or_name == by.name != "" for each in select.expressions)
    if not is_shown and by.name != ROW_PLACE and (sql.is_aggregated(by) == bool(select.args.get("group"))):
        select.append("expressions", by.copy())
        _name_results(select)


def takes_the_first(select: exp.Expr) -> bool:
    order, limit = select.args.get("order"), select.args.get("limit")
    is_ranked = isinstance(select, exp.Select) and order and limit and sql.constant(limit.expression) == 1
    return bool(is_ranked and not any(select.args.get(part) for part in ("offset", "distinct", "qualify")))


def with_ties(select: exp.Expr) -> exp.Expr:
    """Two rows may share the first place, and neither should be dropped."""
    if not (isinstance(select, exp.Select) and takes_the_first(select)):
        return select
    tied = select.copy()
    order = tied.args["order"].copy()
    for each in order.expressions:
        each.set("this", sql.resolved(tied, each.this).copy())
    tied.set("limit", None)
    tied.set("qualify", _first_by(order, []))
    return tied
