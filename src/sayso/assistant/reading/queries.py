"""Reads groupings, figures, rankings and choices of columns into a query."""

from dataclasses import replace

from sayso.assistant.reading.columns import ROW_WORDS, Column, Sheet
from sayso.assistant.reading.filters import DROPS, Test, read_filters
from sayso.assistant.reading.query import Figure, Query, Ranking
from sayso.assistant.reading.words import Legend, Unread, first_of, has, rx
from sayso.text import Text

FUNCTIONS = {
    "median": r"\bmedian\b|中位数",
    "average": r"\b(?:averag\w+|mean|avg|typical)\b|平均值?|均值|均(?=价)",
    "sum": r"\b(?:sums?|summ(?:ed|ing)|(?:sub)?total\w*|add(?:ed|ing|s)? (?:\S+ ){0,3}?(?:up|together)"
    r"|aggregate\w*|combined"
    r"|altogether|tot up|tally|roll up|overall|how much)\b|汇总|合计|求和|总和|之和|总计|加总|加起来|累计|一共|总共|总",
}
HIGH = (
    r"\b(?:highest|largest|biggest|greatest|most|top|best|max(?:imum)?|dearest|priciest|latest|newest|busiest"
    r"|heaviest|longest)\b|最[高大多贵好新晚近畅]"
)
LOW = (
    r"\b(?:lowest|smallest|least|fewest|bottom|worst|min(?:imum)?|cheapest|earliest|oldest|shortest)\b"
    r"|最[低小少差早]|最便宜|倒数"
)
DOWN = (
    r"\bdesc(?:ending)?\b|\bdecreasing|\breverse|\b(?:high|larg|big|most|new)\w* (?:\S+ )?"
    r"(?:to (?:the )?(?:low|small|least|few|old|cheap)\w*|first|at the top"
    r"|on top)\b|\b(?:latest|dearest|priciest) first|\bz to a|降序|倒序|从[高大多新]到|由[高大多]到"
)
UP = (
    r"\basc(?:ending)?\b|\bincreasing|\b(?:low|small|least|few|old|earl|cheap)\w* (?:\S+ )?"
    r"(?:to (?:the )?(?:high|larg|big|most|new|lat|dear)\w*|first|at the top"
    r"|on top)\b|\balphabetical\w*|\ba to z|升序|从[低小少早]到|由[低小少]到"
)
_PERIODS = {
    "day": r"\b(?:day|daily)\b|[天日]",
    "week": r"\bweek(?:ly)?\b|周",
    "month": r"\bmonth(?:ly)?\b|月",
    "quarter": r"\bquarter(?:ly)?\b|季",
    "year": r"\b(?:year(?:ly)?|annual)\b|年",
}
_AND = r" ?(?:,? ?and|[,、和与及&/]) ?(?:(?:the|by|per|each|then) )*"
_PER = (
    r"(?:\b(?:per|each|every|by|across|for all|according to)(?: (?:the|each|single|individual|different|distinct"
    r"|unique))* |按照?|根据|每一?[个位种家张款类名]?|各个?|分|(?<![个少])不同的?)"
)
_DIFFERENT = r"\b(?:distinct|unique|different|separate)\b|不同|去重|不重复"
_COUNTS = (
    r"\b(?:how many|how often|number of|counts?(?: of| up)?|(?<!not )(?<!only )counting(?! only)|tally"
    r"|frequency)\b|多少|几[个条笔位种张行]"
    r"|计数|[行条笔单次人录]数|个数|(?<=<K>)的?数量?|(?<=记录|订单)的?数量?"
)


class QueryReader:
    def __init__(self, sheet: Sheet, legend: Legend, assumptions: list[Text]) -> None:
        self.sheet, self.legend, self.assumptions = sheet, legend, assumptions
        self.query = Query()
        self._last_test: Test | None = None

    def read(self, clause: str) -> Unread:
        """Add a clause to the query, and give the words that were not used."""
        unread, query = Unread(clause), self.query
        by, was_grouped = list(query.by), bool(query.by or query.figures)
        unread.take(r"\b(?:counting )?each <K> (?:only |just )?once")
        tests = read_filters(unread, self.sheet, self.legend, self._last_test)
        self._duplicates(unread)
        self._pivot_or_compare(unread)
        self._order(unread)
        self._groups(unread)
        self._figures(unread)
        self._ranking(unread)
        self._place(tests, unread, clause, was_grouped)
        self._implied_groups(unread, clause)
        self._columns(unread, clause)
        named = self.legend.all("N", unread.text)
        query.topic = named[-1] if named else query.topic
        query.groups_topic |= bool(
            query.by != by and (query.ranking.column and not query.ranking.limit if query.ranking else named)
        )
        return unread

    def _implied_groups(self, unread: Unread, clause: str) -> None:
        """ "Country totals" and "for Spain and Italy separately" group without a per."""
        query = self.query
        if query.by or not query.figures or (query.ranking and query.ranking.subject):
            return
        listed = [test.column for group in query.filters for test in group if test.operator == "one_of"]
        if listed and has(r"\b(?:separately|each|respectively|apiece)\b|分别|各", clause):
            query.by = [str(listed[0])]
        elif key := not has("<V>", clause) and unread.take_one(r"<K>(?! column)"):
            query.by = self._names(key[0])

    def _names(self, text: str) -> list[str]:
        return list(dict.fromkeys(column.name for column in self.legend.all("NKD", text)))

    def _duplicates(self, unread: Unread) -> None:
        one_each = (
            r"\b(?:one|1|a single|the first) (?:row|line|record|entry) (?:per|for each|of each)\b"
            r"|只?(?:保留|留)一[条行]"
        )
        if unread.take(rf"\b(?:de-?)?dup(?:licat|e)\w*|\brepeat(?:s|ed)\b|{one_each}|(?<!不)重复|去重(?!后?的?<K>数)"):
            self.query.dedupe = self._names("".join(match[0] for match in unread.take("<KD>")))

    def _pivot_or_compare(self, unread: Unread) -> None:
        if unread.take(
            r"\b(?:percent(?:age)?|share|proportion)s?\b(?: of (?:the )?(?:grand |overall )?total)?|占比|百分比|比例"
        ):
            self.query.wants_share = True
        if across := unread.take_one(
            r"(<KD>) (?:as (?:the )?columns|across the top|in (?:the )?columns)"
            r"|\b(?:a|one) column (?:per|for each) (<KD>)|(<KD>)作?为列"
        ):
            self.query.across = self._names(across[0])[0]
            self.query.by += self._names("".join(match[0] for match in unread.take("<KD>")))
        against = (
            r"\b(?:with|to|against|from|versus|vs\.?) (?:the )?(?:same \w+ )?(?:previous|prior|last|preceding) "
            r"(\w+)|\b(day|week|month|quarter|year)[- ](?:over|on)[- ]\2|环比|同比"
        )
        if self.sheet.of_kind("D") and (found := unread.take_one(against)):
            is_yearly = has("year|同比", found[0])
            self.query.against = "previous_year" if is_yearly else "previous_period"
            self.query.period = self.query.period or (None if is_yearly else first_of(_PERIODS, found[0]))

    def _order(self, unread: Unread) -> None:
        down = unread.take(DOWN)
        up = unread.take(UP)
        total = r"(?:(?:the|their|that|its|total|average) )*"
        sort = unread.take_one(
            r"\b(?:sort|(?<!<N> )order(?=ed by(?! each| every)| (?:\S+ ){0,2}by)|rank|arrang)\w*\b"
            r"(?P<what>(?: [^ ¦]+){0,4}?) (?:by"
            rf"|on) (?P<how>{total})(?P<by><C>)?"
            r"|\bin[ ¦]+order of (?:the )?(?P<of><C>)|按照?(?P<zh><C>)(?=¦|来?进?行?排)"
            r"|\b(?:sort(?:ed)?|rank(?:ed|ing)?)\b|排序|排列|排名|排行"
        )
        if not (sort or down or up or (self.query.ranking and has(r"^by (?:the )?<C>$", unread.text))):
            return
        column = None
        if sort and (marker := sort["by"] or sort["of"] or sort["zh"]):
            column = self.legend[marker]
        elif by := unread.take_one(
            r"(?:\bby (?:the )?)(<ND>)|(<C>)(?=[ ,]?¦)" if down or up else r"\bby (<ND>)|^by (?:the )?<K>$"
        ):
            column = self.legend.all("NKD", by[0])[0]
        subjects = self.legend.all("K", (sort and sort["what"]) or "")
        if sort and column and (function := first_of(FUNCTIONS, sort["how"] or "")) and not self.query.figures:
            self.query.figures.append(Figure(function, column.name))
        cue = "".join(match[0] for match in [*down, *up])
        column = column or self._implied(cue) or next(iter(self.legend.all("N", unread.text)), None)
        descending = True if down else False if up else True if sort and has("rank|排[名行]", sort[0]) else None
        earlier = self.query.ranking
        if earlier and earlier.column and column not in (None, earlier.column) and not earlier.limit:
            self.query.sorted_first.append(earlier)
            self.query.ranking = None
        self._rank(column=column, descending=descending, subject=subjects[0] if subjects else None)

    def _implied(self, words: str) -> Column | None:
        if has(r"expensive|dear|pric[iy]|cheap|costl|贵|便宜", words):
            return self.sheet.meaning("price", "N")
        if has(r"latest|newest|earliest|oldest|recent|最[新晚近早]", words):
            return next(iter(self.sheet.of_kind("D")), None)
        if has(r"\b(?:sell\w*|sold|bought|buys?|ordered|popular|items)\b|卖|买|畅销", words):
            return self.sheet.meaning("quantity", "N")
        return None

    def _rank(self, **known: object) -> None:
        given = {name: value for name, value in known.items() if value is not None}
        self.query.ranking = replace(self.query.ranking or Ranking(), **given)  # type: ignore[arg-type]

    def _groups(self, unread: Unread) -> None:
        query, dates = self.query, self.sheet.of_kind("D")
        key = r"(?:<KD>|\b(?:day|week|month|quarter|year)\b|[天日周月年]|季度)" if dates else "<KD>"
        ranks = has(rf"{HIGH}|{LOW}|\bfirst\b|\blast\b", unread.text)
        pattern = rf"{_PER}{key}(?:{_AND}{key})*|<K>(?:-| )(?:wise|level|totals?\b|breakdown)|\bgroup (?:the )?<K>"
        for match in rx(pattern + (r"|\b(?:daily|weekly|monthly|quarterly|yearly)\b" if dates else "")).finditer(
            unread.text
        ):
            if ranks and has(r"^by (?:the )?<D>$", match[0]):
                continue
            unread.drop(match.start(), match.end() - len(rx(r"(?:totals?)?$").findall(match[0])[0]))
            query.by += [name for name in self._names(match[0]) if name not in query.by]
            if dates and (period := first_of(_PERIODS, match[0]) or (has("<D>", match[0]) and "day")):
                query.period = period
                query.by += [] if has("<D>", match[0]) or dates[0].name in query.by else [dates[0].name]

    def _figures(self, unread: Unread) -> None:
        unread.take(r"\bcount(?: up)?(?= (?:the )?(?:total )?(?:number of|how many))")
        found: list[Figure] = []
        between = (
            rf"(?:[ ¦]|\b(?:the|of|all|up|there|are|were|many|times|each|total)\b|{_DIFFERENT}"
            r"|[个位种张家名件的有了卖出])*"
        )
        for match in unread.take(rf"(?:\b(?:average|total) )?(?:{_COUNTS}){between}<N>"):
            found.append(Figure("average" if has("^average", match[0]) else "sum", self._names(match[0])[0]))
        if has(_COUNTS, unread.text) and not has(r"(?<![有了])多少[?？]?$|是多少", unread.text):
            for match in unread.take(
                rf"(?:\btotal )?(?:(<K>)的?(?:数量?|个数)|(?:{_COUNTS}){between}(<K>)?)|(?:{_DIFFERENT})? ?(<K>) count"
            ):
                if names := self._names(match[0]):
                    found.append(Figure("count_distinct", names[0]))
                elif has(
                    r"^ ?(?:items?|products?).* (?:sold|bought|buy|sell|ordered)", match.string[match.end() :]
                ) and (units := self.sheet.meaning("quantity", "N")):
                    found.append(Figure("sum", units.name))
                else:
                    found.append(Figure("count"))
            if found[-1:] == [Figure("count")] and (late := unread.take_one(rf"(?:{_DIFFERENT})的? ?(<K>)")):
                found[-1] = Figure("count_distinct", self._names(late[0])[0])
        any_function = "|".join(FUNCTIONS.values())
        extremes = rf"(?:{HIGH}|{LOW})(?={_AND})|(?<=and )(?:{HIGH}|{LOW})"
        for match in rx(rf"(?:(?:{any_function}|{extremes})(?:{_AND})?)+").finditer(unread.text):
            functions = [
                name for name, pattern in (FUNCTIONS | {"max": HIGH, "min": LOW}).items() if has(pattern, match[0])
            ]
            if (
                functions == ["sum"]
                and found
                and has(r"总|共|altogether|overall|total", match[0])
                and not has("<N>", unread.text)
            ):
                unread.drop(*match.span())
                continue
            unread.drop(*match.span())
            named = self._names(match[0]) or self._measured(unread, match.start(), match.end())
            found += [Figure(function, name) for name in named or [None] for function in functions]  # type: ignore[list-item]
        for figure in found:
            is_repeat = (
                figure.column is None
                and figure.function != "count"
                and any(f.function == figure.function or figure.function == "sum" for f in self.query.figures)
            )
            if figure not in self.query.figures and not is_repeat:
                self.query.figures.append(figure)

    def _measured(self, unread: Unread, start: int, end: int) -> list[str]:
        """The number columns that a function word governs: those just after it, else the nearest."""
        after = rx(rf"[^,¦]{{0,24}}?(<N>(?:{_AND}<N>)*)").match(unread.text, end)
        just_before = rx(r"(<N>)的? ?$").search(unread.text[:start])
        nearest = min(rx("(<N>)").finditer(unread.text), key=lambda m: abs(m.start() - start), default=None)
        if match := (just_before if just_before and not (after and after.start(1) - end < 2) else after) or nearest:
            unread.drop(*match.span(1))
            return self._names(match[1])
        implied = self._implied(unread.text)
        return [implied.name] if implied else []

    def _ranking(self, unread: Unread) -> None:
        text, query = unread.text, self.query
        extreme = rx(rf"{LOW}|{HIGH}").findall(text)
        count = unread.take_one(r"(?:\b(?:top|bottom|first|last) |[前后] ?)(\d+)")
        if not count and (extreme or query.ranking):
            count = unread.take_one(r"(?<![\w.-])(\d+)(?![\w.%-])")
        if not (extreme or count):
            return
        unread.take(rf"{LOW}|{HIGH}")
        is_low = has(LOW, text) or bool(count and has("^后", count[0]))
        kinds = self.legend.all("K", unread.text)
        measured = (
            rx(rf"(?:{HIGH}|{LOW}) (?:{_DIFFERENT} )?(?:(?:{_DIFFERENT}) )?(<K>)|(<K>)最[多少]").search(text)
            if has(r"most|fewest|least|最[多少]", text)
            else None
        )
        if measured and len(kinds) > 1:
            counted = self.legend[measured[1] or measured[2]]
            kinds.remove(counted)
            query.figures.append(Figure("count_distinct", counted.name))
        column = next(iter(self.legend.all("ND", unread.text)), None) or self._implied(text)
        counts_rows = (
            has(
                rf"\b(?:most|fewest|least) (?:{ROW_WORDS})|(?:{ROW_WORDS})最[多少]"
                r"|\bmost (?:common|frequent\w*|often)|\bbusiest|最常",
                text,
            )
            and not column
        )
        limit = int(count[1]) if count else None
        if count and query.ranking and query.ranking.column and not extreme:
            self._rank(limit=limit, descending=False if is_low else None)
            return
        is_plural = bool(kinds) and has(r"s$", self.legend.words(rx("<K>").findall(unread.text)[0]))
        is_figure = not (
            count or kinds or query.figures or counts_rows or has(rf"{ROW_WORDS}|\bwhich\b|\bwho\b|哪", text)
        )
        unread.take("<N>" if is_figure else "<C>" if len(kinds) < 2 else "<ND>")
        if is_figure and column and not query.ranking:
            query.figures.append(Figure("min" if is_low else "max", column.name))
            return
        is_plural = is_plural or (not counts_rows and has(r"\b(?:rows|lines|orders|records)\b", text))
        if limit is None and not is_plural:
            limit = (query.ranking and query.ranking.limit) or 1
        is_positional = bool(count and has("^(?:first|前)", count[0]) and not extreme)
        descending = (
            None
            if is_positional or (query.ranking and query.ranking.descending is not None and not is_low)
            else not is_low
        )
        # "The ten dearest lines, with Description and Price" ranks rows, whatever else it names.
        names_rows = (
            has(
                rf"(?:\d+|{HIGH}|{LOW}|which|the) (?:single |\w+ )?(?:rows?|lines?|records?|entries)\b"
                r"(?<!most rows)(?<!most lines)|\d+ ?[行条笔]",
                text,
            )
            and not counts_rows
        )
        subject = kinds[0] if kinds and not names_rows else None
        self._rank(column=column, descending=descending, limit=limit, subject=subject, counts_rows=counts_rows or None)

    def _place(self, groups: list[list[Test]], unread: Unread, clause: str, was_grouped: bool) -> None:
        """A test of a group's figure comes after the grouping; any other comes before, wherever it was said."""
        query = self.query
        for group in groups:
            test = self._last_test = group[-1]
            subjects = self._names("".join(rx(r"<K>(?! column)").findall(unread.text)))
            is_of_rows = (
                has(
                    rf"{ROW_WORDS}|\bcounting\b|\bignor|\bexcluding", rx("¦.*").sub("", unread.text) + " " + clause[:12]
                )
                and not subjects
            )
            is_measured = any(figure.column == test.column for figure in query.figures)
            is_number = isinstance(test.value, int | float | tuple) and test.operator != "within"
            is_after = was_grouped and not is_of_rows and (test.column is None or (is_measured and test.value != 0))
            if is_number and (test.is_of_total or test.counts is not None or is_after) and (query.by or subjects):
                query.by = query.by or subjects[:1]
                unread.take("<K>")
                self._want(test)
                query.having.append(group)
            else:
                query.filters.append(group)
        units = self.sheet.meaning("quantity", "N")
        if (
            units
            and all(has("equals|_of$", test.operator) for group in groups for test in group)
            and (found := unread.take_one(r"\b(?:returns|returned|refunds|cancellations|cancelled)\b|退货"))
        ):
            is_dropped = has(rf"{DROPS}|去掉|排除|剔除|删除|除外", clause)
            if not any(test.column == units.name for group in query.filters for test in group):
                query.filters.append([Test(units.name, "at_least" if is_dropped else "less_than", 0)])
                self.assumptions.append(
                    Text(
                        f'"{found[0]}" means rows where {units.name} is below 0.',
                        f"“{found[0]}”指 {units.name} 小于 0 的行。",
                    )
                )

    def _want(self, test: Test) -> None:
        figures = self.query.figures
        if test.counts is not None:
            wanted = Figure("count_distinct", test.counts) if test.counts else Figure("count")
            figures += [] if wanted in figures else [wanted]
        elif test.column:
            figures[:] = [
                replace(f, column=test.column) if f.column is None and f.function != "count" else f for f in figures
            ]
            figures += [] if any(f.column == test.column for f in figures) else [Figure("sum", test.column)]

    def _columns(self, unread: Unread, clause: str) -> None:
        query = self.query
        if not query.figures and (
            unique := unread.take_one(
                rf"(?:{_DIFFERENT})(?: values? (?:of|in)| list of)?(?: the)?的? ?<C>(?:{_AND}<C>)*"
                r"|\b(?:which|what) <K> (?:appear|occur|are (?:there|in\b(?! ?¦))"
                r"|(?:do |did |have )?we\b(?!.*¦))|有哪些<K>"
            )
        ):
            query.dedupe = query.pick = self._names(unique[0])
        elif listed := unread.take_one(
            rf"<C>(?:{_AND}<C>)+|<C>(?= columns?\b|这?一?列(?!出))|(?<=column )<C>|(?<=只保留)<C>$"
        ):
            is_added = has(r"\b(?:add|create|new)\b|新增|增加|添加|加一", clause)
            if has(rf"{DROPS}|去掉|删除|删掉", clause[: listed.start()][-16:] + clause[listed.end() :][:6]):
                query.omit += self._names(listed[0])
            elif not is_added and (len(self._names(listed[0])) > 1 or has(r"\b(?:only|just|keep)\b|只", clause)):
                query.pick += self._names(listed[0])
