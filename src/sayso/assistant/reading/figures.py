"""What a clause works out, and for which groups."""

from sayso.assistant.reading.columns import Column, Sheet, names_in
from sayso.assistant.reading.query import Figure, Query
from sayso.assistant.reading.words import AND, Legend, Unread, first_of, has, rx

FUNCTIONS = {
    "median": r"\bmedian\b|中位数",
    "average": r"\b(?:averag\w+|mean|avg|typical)\b|平均值?|均值|均(?=价)",
    "sum": r"\b(?:sums?|summ(?:ed|ing)|(?:sub)?total\w*|add(?:ed|ing|s)? (?:\S+ ){0,3}?(?:up|together)"
    r"|aggregate\w*|combined"
    r"|altogether|tot up|tally|roll up|overall(?! (?:av|mean|median|high|low|max|min))|how much)\b|汇总|合计|求和"
    r"|总和|之和|总计|加总|加起来|累计|一共|总共|总",
}
HIGH = (
    r"\b(?:highest|largest|biggest|greatest|most|top|best|max(?:imum)?|dearest|priciest|costliest|steepest|latest|newest|busiest"
    r"|heaviest|longest)\b|最[高大多贵好新晚近畅]"
)
LOW = (
    r"\b(?:lowest|smallest|least|fewest|bottom|worst|min(?:imum)?|cheapest|earliest|oldest|shortest)\b"
    r"|最[低小少差早]|最便宜|倒数"
)
PERIODS = {
    "day": r"\b(?:day|daily)\b|[天日]",
    "week": r"\bweek(?:ly)?\b|周",
    "month": r"\bmonth(?:ly)?\b|月",
    "quarter": r"\bquarter(?:ly)?\b|季",
    "year": r"\b(?:year(?:ly)?|annual)\b|年",
}
DIFFERENT = r"\b(?:distinct|unique|different|separate)\b|不同|去重|不重复"
_PER = (
    r"(?:\b(?:per|each|every|by|across|for all|according to)(?: (?:the|both|each|single|individual|different|distinct"
    r"|unique|(?:combination|pair) of))* |按照?|根据|每一?[个位种家张款类名样]?|各个?|分"
    r"|(?<![个少张种位家笔条名款])不同的?)"
)
_COUNTS = (
    r"\b(?:how many|how often|number of|counts?(?: of| up)?|(?<!not )(?<!only )counting(?! only)|tally"
    r"|frequency)\b|(?<!花了)多少|(?<![那这])几[个条笔位种张行]"
    r"|(?<!合)计数|[行条笔单次人录]数|个数|(?<=<K>)的?数量?|(?<=记录|订单)的?数量?"
)


def read_groups(unread: Unread, query: Query, sheet: Sheet, legend: Legend) -> None:
    dates = sheet.of_kind("D")
    key = r"(?:<KD>|\b(?:day|week|month|quarter|year)\b|[天日周月年]|季度)" if dates else "<KD>"
    ranks = has(rf"{HIGH}|{LOW}|\bfirst\b|\blast\b", unread.text)
    pattern = rf"{_PER}{key}(?:{AND}{key})*|<K>(?:-| )(?:wise|level|totals?\b|breakdown)|\bgroup (?:the )?<K>"
    for match in rx(pattern + (r"|\b(?:daily|weekly|monthly|quarterly|yearly)\b" if dates else "")).finditer(
        unread.text
    ):
        if ranks and has(r"^by (?:the )?<D>$", match[0]):
            continue
        unread.drop(match.start(), match.end() - len(rx(r"(?:totals?)?$").findall(match[0])[0]))
        query.by += [name for name in names_in(legend, match[0]) if name not in query.by]
        if dates and (period := first_of(PERIODS, match[0]) or (has("<D>", match[0]) and "day")):
            query.period = period
            query.by += [] if has("<D>", match[0]) or dates[0].name in query.by else [dates[0].name]


def read_figures(unread: Unread, query: Query, sheet: Sheet, legend: Legend) -> None:
    if has(FUNCTIONS["average"], unread.text):
        unread.take(r"\bhow much\b")
    unread.take(r"\bcount(?: up)?(?= (?:the )?(?:total )?(?:number of|how many))")
    found: list[Figure] = []
    between = (
        rf"(?:[ ¦]|\b(?:the|of|all|up|there|are|were|many|times|each|total)\b|{DIFFERENT}"
        r"|[个位种张家名件的有了卖出])*"
    )
    for match in unread.take(rf"(?:\b(?:average|total) )?(?:{_COUNTS}){between}<N>"):
        found.append(Figure("average" if has("^average", match[0]) else "sum", names_in(legend, match[0])[0]))
    if has(_COUNTS, unread.text) and not has(r"(?<![有了])多少[?？]?$|是多少", unread.text):
        for match in unread.take(
            rf"(?:\btotal )?(?:(<K>)的?(?:数量?|个数)|(?:{_COUNTS}){between}(<K>|(?:(?<=不同的)|(?<=distinct )"
            r"|(?<=different )|(?<=unique ))<D>)?)"
            rf"|(?:{DIFFERENT})? ?(<K>) count"
        ):
            if names := names_in(legend, match[0]):
                found.append(Figure("count_distinct", names[0]))
            elif has(r"^ ?(?:items?|products?).* (?:sold|bought|buy|sell|ordered)", match.string[match.end() :]) and (
                units := sheet.meaning("quantity", "N")
            ):
                found.append(Figure("sum", units.name))
            else:
                found.append(Figure("count"))
        if found[-1:] == [Figure("count")] and (late := unread.take_one(rf"(?:{DIFFERENT})的? ?(<K>)")):
            found[-1] = Figure("count_distinct", names_in(legend, late[0])[0])
    any_function = "|".join(FUNCTIONS.values())
    either = f"(?:{HIGH}|{LOW})"
    extremes = rf"{either}(?={AND}| ?<N>{AND}{either} ?<N>)|(?:(?<=and )|(?<=[和与、])){either}"
    for match in rx(rf"(?:(?:{any_function}|{extremes})(?:{AND})?)+").finditer(unread.text):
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
        named = names_in(legend, match[0]) or _measured(unread, sheet, legend, match.start(), match.end())
        found += [Figure(function, name) for name in named or [None] for function in functions]  # type: ignore[list-item]
    for figure in found:
        is_repeat = (
            figure.column is None
            and figure.function != "count"
            and any(f.function == figure.function or figure.function == "sum" for f in query.figures)
        )
        if figure not in query.figures and not is_repeat:
            query.figures.append(figure)


def _measured(unread: Unread, sheet: Sheet, legend: Legend, start: int, end: int) -> list[str]:
    """The number columns that a function word governs: those just after it, else the nearest."""
    after = rx(rf"[^,¦]{{0,24}}?(<N>(?:{AND}<N>)*)").match(unread.text, end)
    just_before = rx(r"(<N>)的? ?$").search(unread.text[:start])
    nearest = min(rx("(<N>)").finditer(unread.text), key=lambda m: abs(m.start() - start), default=None)
    if match := (just_before if just_before and not (after and after.start(1) - end < 2) else after) or nearest:
        unread.drop(*match.span(1))
        return names_in(legend, match[1])
    implied = implied_column(sheet, unread.text)
    return [implied.name] if implied else []


def implied_column(sheet: Sheet, words: str) -> Column | None:
    if has(r"expensive|dear|pric[iy]|cheap|costl|贵|便宜", words):
        return sheet.meaning("price", "N")
    if has(r"latest|newest|earliest|oldest|recent|最[新晚近早]", words):
        return next(iter(sheet.of_kind("D")), None)
    if has(r"\b(?:sell\w*|sold|bought|buys?|ordered|popular|items)\b|卖|买|畅销", words):
        return sheet.meaning("quantity", "N")
    return None
