"""Gathers what each clause says of a table into one query."""

from dataclasses import replace

from sayso.assistant.reading.columns import ROW_WORDS, Sheet, names_in
from sayso.assistant.reading.criteria import Test
from sayso.assistant.reading.figures import DIFFERENT, PERIODS, read_figures, read_groups
from sayso.assistant.reading.filters import DROPS, DROPS_AFTER, DROPS_THOSE, read_filters
from sayso.assistant.reading.query import Figure, Query
from sayso.assistant.reading.rankings import read_order, read_ranking
from sayso.assistant.reading.words import AND, Legend, Unread, first_of, has, rx
from sayso.text import Text


def _are_rivals(first: list[Test], second: list[Test]) -> bool:
    """No row is both from Spain and from Italy, so either was meant."""
    tests = [*first, *second]
    is_alike = all(test.operator == "equals" and test.column == tests[0].column for test in tests)
    return is_alike and second[0] not in first


class QueryReader:
    def __init__(self, sheet: Sheet, legend: Legend, assumptions: list[Text]) -> None:
        self.sheet, self.legend, self.assumptions = sheet, legend, assumptions
        self.query = Query()
        self._last_test: Test | None = None
        self._last_key: str | None = None
        # The clause before named some rows, as in "some have no customer", which the next may drop.
        self._named_rows = False

    def read(self, clause: str) -> Unread:
        """Add a clause to the query, and give the words that were not used."""
        unread, query = Unread(clause), self.query
        by, was_grouped = list(query.by), bool(query.by or query.figures)
        once = unread.take_one(r"\b(?:counting )?each <K> (?:only |just )?once")
        if query.figures or query.topic:
            unread.take(r"\bonly count\b|\bcount only\b")
        tests = read_filters(unread, self.sheet, self.legend, self._last_test)
        if not tests and self._named_rows and query.filters and unread.take(DROPS_THOSE):
            query.filters[-1:] = [[test.opposite()] for test in query.filters[-1]]
        self._named_rows = bool(tests) and not has(DROPS, clause)
        unread.take(DROPS_AFTER)
        if rounded := unread.take_one(r"\b(?:to|with) (\d) (?:decimals?(?: places?)?|dp)\b|保留(\d)位小数"):
            query.decimals = int(rounded[1] or rounded[2])
        self._duplicates(unread)
        self._pivot_or_compare(unread)
        for read in (read_order, read_groups, read_figures, read_ranking):
            read(unread, query, self.sheet, self.legend)
        if once and not query.figures and not has("count", clause):
            query.dedupe = names_in(self.legend, once[0])
        self._place(tests, unread, clause, was_grouped)
        self._implied_groups(unread, clause)
        self._columns(unread, clause)
        self._last_key = next((key.name for key in reversed(self.legend.all("K", clause))), self._last_key)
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
        elif self._last_key and has(r"^(?:each )?with (?:its|their)\b", clause):
            query.by = [self._last_key]
        elif key := not has("<V>", clause) and unread.take_one(r"<K>(?! column)"):
            query.by = names_in(self.legend, key[0])

    def _duplicates(self, unread: Unread) -> None:
        one_each = (
            r"\b(?:one|1|a single|the first) (?:row|line|record|entry) (?:per|for each|of each)\b"
            r"|只?(?:保留|留)(?:第|(?:最先|首次|第[一1]次)出现的|最前面的?)?(?:那[一1]?|[一1])[条行]"
        )
        self.query.is_one_each |= has(
            r"(?<!keep )(?<!only )\b(?:one|1|a single) (?:row|line) (?:per|for each)\b", unread.text
        )
        if unread.take(
            r"\b(?:exact )?copies of\b|\bidentical\b|"
            rf"\b(?:without )?(?:(?:de-?)?dup(?:licat|e)\w*|repeat(?:s|ed)\b)|{one_each}|(?:不要|别)重复"
            r"|(?<!不)重复|去重(?!后?的?<K>数)"
        ):
            named = names_in(self.legend, "".join(match[0] for match in unread.take("<KD>")))
            self.query.dedupe = named or self.query.dedupe or self.query.pick or []
        elif unread.take(r"\bcounted (?:only |just )?once\b|只算[一1]次"):
            self.query.dedupe = []
        elif self._last_key and unread.take(r"\beach (?:\w+ ){0,2}?(?:only |just )?once\b|每个只[列出现显示]+[一1]次"):
            self.query.dedupe = self.query.pick = [self._last_key]

    def _pivot_or_compare(self, unread: Unread) -> None:
        if unread.take(
            r"\b(?:percent(?:age)?|share|proportion)s?\b(?: of (?:the )?(?:grand |overall )?total)?|占比|百分比|比例"
        ):
            self.query.wants_share = True
        if across := unread.take_one(
            r"(<KD>) (?:as (?:the )?columns|across the top|in (?:the )?columns)"
            r"|\b(?:a|one) column (?:per|for each) (<KD>)|(<KD>)作?为列"
        ):
            self.query.across = names_in(self.legend, across[0])[0]
            self.query.by += names_in(self.legend, "".join(match[0] for match in unread.take("<KD>")))
        against = (
            r"\b(?:with|to|against|from|versus|vs\.?) (?:the )?(?:same \w+ )?(?:previous|prior|last|preceding) "
            r"(\w+)|\b(day|week|month|quarter|year)[- ](?:over|on)[- ]\2|环比|同比"
        )
        if self.sheet.of_kind("D") and (found := unread.take_one(against)):
            is_yearly = has("year|同比", found[0])
            self.query.against = "previous_year" if is_yearly else "previous_period"
            self.query.period = self.query.period or (None if is_yearly else first_of(PERIODS, found[0]))

    def _place(self, groups: list[list[Test]], unread: Unread, clause: str, was_grouped: bool) -> None:
        """A test of a group's figure comes after the grouping; any other comes before, wherever it was said."""
        query = self.query
        for group in groups:
            test = self._last_test = group[-1]
            subjects = names_in(self.legend, "".join(rx(r"<K>(?! column)").findall(unread.text)))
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
            elif rival := next((each for each in query.filters if _are_rivals(each, group)), None):
                rival += group
            else:
                query.filters.append(group)
        units = self.sheet.meaning("quantity", "N")
        if (
            units
            and all(has("equals|_of$", test.operator) for group in groups for test in group)
            and (found := unread.take_one(r"\b(?:returns|returned|refunds|cancellations|cancelled)\b|退货"))
        ):
            is_dropped = has(rf"{DROPS}|{DROPS_AFTER}|去掉|排除|剔除|删除|除外", clause)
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
                rf"(?:{DIFFERENT})(?: (?:values?|combinations?|pairs?) (?:of|in)"
                rf"| list of)?(?: the)?的? ?<C>(?:{AND}<C>)*"
                r"|\b(?:which|what) <K> (?:appear|occur|are (?:there|in\b(?! ?¦))"
                r"|(?:do |did |have )?we\b(?!.*¦))|(?:有|出现[过了]?)哪些<K>|出现过的<K>"
            )
        ):
            query.dedupe = query.pick = names_in(self.legend, unique[0])
        elif but := unread.take_one(rf"\b(?:columns?|fields?) (?:but|{DROPS})(?: for)? (?:the )?<C>(?:{AND}<C>)*"):
            query.omit += names_in(self.legend, but[0])
        elif listed := unread.take_one(
            rf"<C>(?:{AND}<C>)+|<C>(?= columns?\b|(?<=just <K>)$|(?<=only <K>)$"
            r"|这?一?列(?!出))|(?<=column )<C>|(?<=只保留)<C>$"
        ):
            is_added = has(r"\b(?:add|create|new)\b|新增|增加|添加|加一", clause)
            if has(rf"{DROPS}|去掉|删除|删掉", clause[: listed.start()][-16:] + clause[listed.end() :][:6]):
                query.omit += names_in(self.legend, listed[0])
            elif not is_added and (
                len(names_in(self.legend, listed[0])) > 1 or has(r"\b(?:only|just|keep)\b|只", clause)
            ):
                query.pick += names_in(self.legend, listed[0])
