"""A plain query as filter, group, sort and join nodes, which a person who knows no SQL can edit."""

from collections.abc import Mapping
from typing import Any

from sqlglot import exp

from sayso.assistant import sql
from sayso.assistant.conditions import conditions_of, terms_of
from sayso.assistant.ground.habits import takes_the_first
from sayso.assistant.ground.names import origin_of
from sayso.assistant.inspect.samples import Sample
from sayso.assistant.outline import Ids, Step, ref
from sayso.assistant.words import unique
from sayso.flow.editing import Json

_FUNCTIONS = {exp.Sum: "sum", exp.Avg: "average", exp.Count: "count", exp.Min: "min", exp.Max: "max"}
_CLAUSES = {"expressions", "from_", "joins", "where", "group", "having", "order", "limit", "distinct"}
_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Paren, exp.Neg, exp.Column, exp.Identifier, exp.Literal)


class _NotPlainError(Exception):
    pass


def _require(holds: object) -> None:
    if not holds:
        raise _NotPlainError


def lowered(tree: exp.Expr, tables: Mapping[str, str], samples: Mapping[str, Sample], ids: Ids) -> list[Step] | None:
    """`tables` gives each table's template. None if the query is not plain; no steps if it changes nothing."""
    try:
        _require(isinstance(tree, exp.Select) and {name for name, part in tree.args.items() if part} <= _CLAUSES)
        assert isinstance(tree, exp.Select)
        return _Lowering(tree, tables, samples, ids).steps
    except _NotPlainError:
        return None


class _Lowering:
    def __init__(self, select: exp.Select, tables: Mapping[str, str], samples: Mapping[str, Sample], ids: Ids) -> None:
        self.select, self.ids, self.steps = select, ids, list[Step]()
        _require(sql.sources(select))
        first, *others = sql.sources(select)
        _require(
            len(others) < 2 and all(isinstance(each, exp.Table) and each.name in tables for each in (first, *others))
        )
        _require(not any(inner is not select for inner in select.find_all(exp.Select, exp.Window)))
        self.table, sample = tables[first.name], samples[first.name]
        self.columns = list(sample.table.columns) if sample.table else None
        # What each worked-out expression's column is called.
        self.computed: dict[exp.Expr, str] = {}
        if others:
            self._join(select.args["joins"][0], tables[others[0].name], samples[others[0].name])
        if where := select.args.get("where"):
            self._filter(where.this)
        if select.args.get("group") or any(map(sql.is_aggregated, select.expressions)):
            self._group()
        shown = self._shown()
        if select.args.get("distinct"):
            _require(not select.args["distinct"].args.get("on") and not select.args.get("limit"))
            self._add("distinct", "table_dedupe", columns=[column for column, _ in shown or []])
        self._sort()
        if shown is not None and (shown != [(each, each) for each in self.columns or []]):
            rename = {old: new for old, new in shown if old != new}
            self._add(
                "columns", "table_pick", columns=[old for old, _ in shown], **({"rename": rename} if rename else {})
            )

    def _add(self, id: str, type: str, **props: Any) -> None:
        self.steps.append(Step(self.ids.new(id), type, {"table": self.table, **props}))
        self.table = ref(self.steps[-1].id)

    def _join(self, join: exp.Join, other: str, sample: Sample) -> None:
        on = join.args.get("on")
        _require(
            isinstance(on, exp.EQ) and join.kind in ("", "INNER") and not join.side and sample.table and self.columns
        )
        assert on and sample.table and self.columns
        mine, theirs = sorted((on.this, on.expression), key=lambda each: each.table == join.this.alias_or_name)
        _require(origin_of(mine) and origin_of(theirs) and theirs.table == join.this.alias_or_name != mine.table)
        added = [name for name in sample.table.columns if name != theirs.name]
        taken = {name.casefold() for name in self.columns}
        for column in self.select.find_all(exp.Column):
            if (origin := origin_of(column)) and origin.sample is sample and column.find_ancestor(exp.Join) is None:
                _require(column.name in added and column.name.casefold() not in taken)
        _require(not self.select.is_star)
        self._add("matched", "table_join", other=other, column=[mine.name], other_column=[theirs.name], keep="matching")
        self.columns = None

    def _filter(self, test: exp.Expr) -> None:
        """Conditions joined by AND share a node, and each list of alternatives has its own."""
        groups = [conditions_of(each, self._operand) for each in terms_of(test, exp.And)]
        _require(None not in groups)
        plain = [group[0] for group in groups if group and len(group) == 1]
        for conditions, match in [(plain, "all"), *((group, "any") for group in groups if group and len(group) > 1)]:
            if conditions:
                first, *rest = (each.props for each in conditions)
                more = {"also": rest} | ({"match": match} if match == "any" else {}) if rest else {}
                self._add("kept", "table_filter", **first, **more)

    def _operand(self, node: exp.Expr) -> str | None:
        return self.computed.get(node) or (node.name if isinstance(node, exp.Column) else None)

    def _column(self, node: exp.Expr, wanted: str) -> str:
        """The column that holds an expression, added if need be."""
        if known := self._operand(node):
            return known
        _require(all(isinstance(each, _ARITHMETIC) and not each.is_string for each in node.walk()))
        _require(self.columns is not None and node.find(exp.Column))
        _require(not any("]" in each.name for each in node.find_all(exp.Column)))
        formula = node.copy().transform(
            lambda each: exp.var(f"[{each.name}]") if isinstance(each, exp.Column) else each
        )
        name = self.computed[node] = self._fresh(wanted)
        self._add("computed", "table_compute", name=name, formula=sql.write(formula))
        self.columns = [*(self.columns or []), name]
        return name

    def _fresh(self, wanted: str) -> str:
        is_taken = wanted.casefold() in {name.casefold() for name in self.columns or []}
        return unique(wanted, [wanted, *(self.columns or [])]) if is_taken else wanted

    def _group(self) -> None:
        select, group = self.select, self.select.args.get("group")
        keys = [sql.resolved(select, each) for each in group.expressions] if group else []
        _require(all(isinstance(each, exp.Column) for each in keys) and bool(keys) == bool(group))
        by = list(dict.fromkeys(each.name for each in keys))
        aliases = {each.this: each.alias for each in select.expressions if isinstance(each, exp.Alias)}
        measures: dict[exp.Expr, Json] = {}
        for each in select.find_all(exp.AggFunc):
            name = unique(aliases.get(each, each.key), [*by, *(measure["name"] for measure in measures.values())])
            if each not in measures:
                measures[each] = self._measure(each, name)
        _require(measures)
        first, *rest = measures.values()
        self._add("totals", "table_group", **({"by": by} if by else {}), **first, **({"also": rest} if rest else {}))
        self.computed = {each: measure["name"] for each, measure in measures.items()}
        self.columns = [*by, *self.computed.values()]
        if having := select.args.get("having"):
            self._filter(having.this)

    def _measure(self, node: exp.Expr, name: str) -> Json:
        _require(type(node) in _FUNCTIONS and not node.expressions and not isinstance(node.parent, exp.Filter))
        function, inner = _FUNCTIONS[type(node)], node.this  # type: ignore[index]
        if isinstance(inner, exp.Distinct):
            _require(function == "count" and len(inner.expressions) == 1)
            function, inner = "count_distinct", inner.expressions[0]
        column = {} if isinstance(inner, exp.Star) else {"column": self._column(inner, name)}
        return {"function": function, **column, "name": name}

    def _shown(self) -> list[tuple[str, str]] | None:
        """Each column of the result, and its name there. None for all as they are."""
        shown: list[tuple[str, str]] = []
        original = self.columns
        for each in self.select.expressions:
            if not isinstance(each, exp.Star):
                shown.append((self._column(each.unalias(), each.alias_or_name), each.alias_or_name))
                continue
            if not any(each.args.values()) and len(self.select.expressions) == 1:
                return None
            _require(original and {name for name, part in each.args.items() if part} <= {"except_"})
            dropped = {column.name for column in each.args.get("except_") or []}
            shown += [(name, name) for name in original or [] if name not in dropped]
        _require(
            len({old for old, _ in shown}) == len(shown)
            and (self.columns is None or {old for old, _ in shown} <= set(self.columns))
        )
        return shown

    def _sort(self) -> None:
        order, limit = self.select.args.get("order"), self.select.args.get("limit")
        if not order:
            return _require(not limit)
        _require(len(order.expressions) == 1 and not isinstance(limit, exp.Fetch))
        first, count = order.expressions[0], limit and sql.constant(limit.expression)
        _require(not limit or (isinstance(count, int) and count > 0))
        column = self._operand(sql.resolved(self.select, first.this))
        _require(column)
        props = {"descending": bool(first.args.get("desc")), "limit": count, "keep_ties": takes_the_first(self.select)}
        return self._add(
            "ranked", "table_sort", column=column, **{name: value for name, value in props.items() if value}
        )
