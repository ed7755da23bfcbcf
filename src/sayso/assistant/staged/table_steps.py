"""Turns a query into table nodes. SQL is written only for what no plainer node can say."""

import datetime as dt
from dataclasses import replace
from typing import Any

from sayso.assistant.outline import Ids, Step, gap, ref
from sayso.assistant.reading.columns import Column, Sheet, kind_of
from sayso.assistant.reading.comparisons import SIGNS
from sayso.assistant.reading.criteria import AVERAGE, Test
from sayso.assistant.reading.query import Figure, Query, Ranking
from sayso.assistant.reading.words import has
from sayso.text import Text

_LIKE = {"contains": "%{}%", "starts_with": "{}%", "ends_with": "%{}"}


class TableSteps:
    """Each step reads the table of the one before. `sheet` follows the columns as they change."""

    def __init__(self, source: str, sheet: Sheet, ids: Ids, assumptions: list[Text]) -> None:
        self.source, self.sheet, self.ids, self.assumptions = source, sheet, ids, assumptions
        self.steps: list[Step] = []
        self._names: dict[Figure, str] = {}

    def add(self, id: str, type: str, **props: Any) -> None:
        table = {"tables": {"t": ref(self.source)}} if type == "table_query" else {"table": ref(self.source)}
        given = {name: value for name, value in props.items() if value is not None and value != []}
        self.steps.append(Step(self.ids.new(id), type, table | given))
        self.source = self.steps[-1].id

    def make(self, query: Query) -> list[Step]:
        for formula in query.formulas:
            self.add("computed", "table_compute", name=formula.name, formula=formula.formula)
        for group in query.filters:
            self._filter([test if test.column else replace(test, column=self._tested(query, test)) for test in group])
        if query.is_one_each and query.figures:
            query.by, query.dedupe = query.by or query.dedupe or [], None
        if query.dedupe is not None:
            self.add("distinct", "table_dedupe", columns=query.dedupe)
        per = self._settle(query)
        if query.figures:
            self._group(query)
        for group in query.having:
            self._filter([replace(test, column=self._figure(test.column, test.counts)) for test in group])
        if query.ranking:
            self._sort(query, query.ranking, per)
        figures = list(self._names.values()) or [formula.name for formula in query.formulas]
        if query.decimals is not None and figures and not (query.wants_share or query.across or query.against):
            rounded = ", ".join(f"round({name}, {query.decimals}) AS {name}" for name in map(_quoted, figures))
            self.add("rounded", "table_query", sql=f"SELECT * REPLACE ({rounded}) FROM t")
        names = [column.name for column in self.sheet.columns]
        picked = [name for name in query.pick if not query.figures] or [n for n in names if n not in query.omit]
        if picked != names and picked:
            self.add("picked", "table_pick", columns=picked)
            self.sheet.columns = [column for column in self.sheet.columns if column.name in picked]
        return self.steps

    def _tested(self, query: Query, test: Test) -> str:
        """ "Skip the blank ones" is about what is grouped or ranked."""
        if not test.operator.endswith("empty"):
            return self._measure(query)
        counted = [figure.column for figure in query.figures if figure.function == "count_distinct"]
        subject = query.ranking.subject.name if query.ranking and query.ranking.subject else None
        return next(
            filter(None, [subject, *query.by, *counted, *(query.dedupe or [])]),
            gap(Text("which column is blank", "哪一列为空")),
        )

    def _measure(self, query: Query) -> str:
        """The number column that the request is about, where it does not say."""
        numbers = self.sheet.of_kind("N")
        if query.formulas or query.topic:
            return query.topic.name if query.topic else query.formulas[-1].name
        usual = self.sheet.meaning("amount", "N") or self.sheet.meaning("quantity", "N") or next(iter(numbers), None)
        if usual is None:
            return gap(Text("which column of numbers to use", "使用哪一列数字"))
        if len(numbers) > 1:
            self.assumptions.append(Text(f"The figure meant is {usual.name}.", f"所指的数值列是 {usual.name}。"))
        return usual.name

    def _settle(self, query: Query) -> list[str]:
        """Fill in the grouping that the words imply. Gives the columns within which rows are ranked."""
        ranking, per = query.ranking, []
        if ranking and ranking.subject and (not ranking.column or ranking.column.kind == "N" or query.figures):
            per = [name for name in query.by if name != ranking.subject.name]
            query.by = [*per, ranking.subject.name]
            if not query.figures and not ranking.counts_rows:
                name = ranking.column.name if ranking.column else self._measure(query)
                is_rate = has(r"price|rate|score|age|单价|价格|率", name)
                query.figures.append(Figure(("max" if ranking.descending else "min") if is_rate else "sum", name))
        elif ranking and ranking.limit and not (query.figures or ranking.counts_rows or query.groups_topic):
            per, query.by = query.by, []
        if ranking and ranking.counts_rows and query.by and Figure("count") not in query.figures:
            query.figures.insert(0, Figure("count"))
        if (query.by or query.against) and not query.figures:
            named = query.topic or (ranking and ranking.column and ranking.column.kind == "N" and ranking.column)
            is_summed = named or query.formulas or query.wants_share or query.against
            query.figures.append(Figure("sum", named.name if named else None) if is_summed else Figure("count"))
        query.figures = list(
            dict.fromkeys(
                figure if figure.column or figure.function == "count" else replace(figure, column=self._measure(query))
                for figure in query.figures
            )
        )
        return per

    def _group(self, query: Query) -> None:
        for figure in query.figures:
            plain = {"sum": figure.column, "count": "count"}.get(figure.function)
            self._names[figure] = plain or f"{figure.function.removeprefix('count_')}_{figure.column}"
        first, *others = [
            {"function": figure.function, "name": name} | ({"column": figure.column} if figure.column else {})
            for figure, name in self._names.items()
        ]
        measure = {"function": first["function"], "column": first.get("column")}
        kept = [column for column in self.sheet.columns if column.name in query.by]
        if query.across:
            self.add(
                "pivot", "table_pivot", by=[n for n in query.by if n != query.across], across=query.across, **measure
            )
        elif query.against:
            date = self.sheet.of_kind("D")[0].name
            by = [name for name in query.by if name != date]
            self.add(
                "compared",
                "table_compare",
                date_column=date,
                period=query.period,
                against=query.against,
                by=by,
                **measure,
            )
        else:
            self.add("totals", "table_group", by=query.by, period=query.period, also=others, **first)
        self.sheet.columns = kept + [Column(name, "N") for name in self._names.values()]
        if query.wants_share:
            name = _quoted(first["name"])
            self.add(
                "shares",
                "table_query",
                sql=f"SELECT *, round(100.0 * {name} / sum({name}) OVER (), 2) AS percent FROM t",
            )
            self.sheet.columns.append(Column("percent", kind_of("percent", "number")))

    def _figure(self, column: str | None, counts: str | None = None) -> str:
        wanted = column if counts is None else counts or None
        named = (
            name for figure, name in self._names.items() if figure.column == wanted and (column or counts is not None)
        )
        return next(named, next(iter(self._names.values()), column or ""))

    def _sort(self, query: Query, ranking: Ranking, per: list[str]) -> None:
        name = ranking.column.name if ranking.column else None
        if name is None and len(query.pick) == 1 and not ranking.limit:
            name = query.pick[0]
        if name is None and ranking.descending is None and not query.figures:
            if ranking.limit:
                self.add("first", "table_query", sql=f"SELECT * FROM t LIMIT {ranking.limit}")
                return
            name = self.sheet.columns[0].name if self.sheet.columns else None
        if query.figures and name not in query.by:
            name = self._figure(name)
        descending = ranking.descending if ranking.descending is not None else bool(ranking.limit)
        if query.sorted_first and not (query.figures or per):
            keys = [(each.column.name, each.descending) for each in query.sorted_first if each.column]
            order = ", ".join(_quoted(key) + " DESC" * bool(down) for key, down in [*keys, (name or "", descending)])
            self.add(
                "sorted",
                "table_query",
                sql=f"SELECT * FROM t ORDER BY {order}" + f" LIMIT {ranking.limit}" * bool(ranking.limit),
            )
            return
        self.add(
            "sorted",
            "table_sort",
            column=name or self._measure(query),
            descending=descending,
            limit=ranking.limit,
            per=per if ranking.limit else None,
        )

    def _filter(self, tests: list[Test]) -> None:
        test = tests[0]
        if len(tests) > 1 and all(
            each.column == test.column and each.operator in ("equals", "one_of") for each in tests
        ):
            values = [
                value for each in tests for value in (each.value if isinstance(each.value, list) else [each.value])
            ]
            tests = [test := Test(test.column, "one_of", values)]
        if len(tests) > 1 or test.is_negated or test.value is AVERAGE or isinstance(test.value, dt.time):
            self.add("kept", "table_query", sql="SELECT * FROM t WHERE " + " OR ".join(map(_sql, tests)))
        elif test.operator in ("between", "within"):
            self.add("kept", "table_filter", column=test.column, operator="at_least", value=test.value[0])
            upper = "at_most" if test.operator == "between" else "less_than"
            self.add("kept", "table_filter", column=test.column, operator=upper, value=test.value[1])
        else:
            self.add("kept", "table_filter", column=test.column, operator=test.operator, value=test.value)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _literal(value: object) -> str:
    return "'" + value.replace("'", "''") + "'" if isinstance(value, str) else str(value)


def _sql(test: Test) -> str:
    column, operator, value = _quoted(test.column or ""), test.operator, test.value
    if isinstance(value, dt.time):
        column, value = f"CAST({column} AS TIME)", str(value)
    if operator in SIGNS:
        other = f"(SELECT avg({column}) FROM t)" if value is AVERAGE else _literal(value)
        sql = f"{column} {'=' if operator == 'equals' else SIGNS[operator]} {other}"
    elif operator in ("between", "within"):
        sql = (
            f"({column} >= {_literal(value[0])} AND {column} {'<=' if operator == 'between' else '<'} "
            f"{_literal(value[1])})"
        )
    elif operator in ("one_of", "none_of"):
        sql = f"{column} {'IN' if operator == 'one_of' else 'NOT IN'} ({', '.join(map(_literal, value))})"
    elif operator in ("is_empty", "not_empty"):
        sql = f"{column} IS {'NULL' if operator == 'is_empty' else 'NOT NULL'}"
    else:
        like = "NOT ILIKE" if operator.startswith("not_") else "ILIKE"
        sql = f"{column} {like} {_literal(_LIKE[operator.removeprefix('not_')].format(value))}"
    return f"NOT ({sql})" if test.is_negated else sql
