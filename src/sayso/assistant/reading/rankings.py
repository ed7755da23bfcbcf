"""The order that a clause asks for, and how many of the first it keeps."""

from dataclasses import replace

from sayso.assistant.reading.columns import ROW_WORDS, Sheet
from sayso.assistant.reading.figures import DIFFERENT, FUNCTIONS, HIGH, LOW, implied_column
from sayso.assistant.reading.query import Figure, Query, Ranking
from sayso.assistant.reading.words import Legend, Unread, first_of, has, rx

_LEADS = r"(?:(?:comes?|go(?:es)?|being|is|are|listed|shown) )*first"
DOWN = (
    r"\bdesc(?:ending)?\b|\bdecreasing|\breverse|\b(?:high|larg|big|most|new)\w* (?:expensive )?(?:\S+ )?"
    rf"(?:to (?:the )?(?:low|small|least|few|old|cheap)\w*|{_LEADS}|at the top"
    r"|on top)\b|\b(?:latest|dearest|priciest|costliest) (?:\S+ )?first|\bz to a|降序|倒序|[从由][高大多新贵晚][到至往]"
    r"|[高大多贵]的[排放]?在?最?[前上]"
)
UP = (
    r"\basc(?:ending)?\b|\bincreasing|\b(?:low|small|least|few|old|earl|cheap)\w* (?:\S+ )?"
    rf"(?:to (?:the )?(?:high|larg|big|most|new|lat|dear)\w*|{_LEADS}|at the top"
    r"|on top)\b|\balphabetical\w*|\ba to z|升序|[从由](?:[低小少早旧]|便宜)[到至往]"
    r"|(?:[低小少]|便宜)的[排放]?在?最?[前上]"
)


def read_order(unread: Unread, query: Query, sheet: Sheet, legend: Legend) -> None:
    down = unread.take(DOWN)
    up = unread.take(UP)
    total = r"(?:(?:the|their|that|its|total|average) )*"
    sort = unread.take_one(
        r"\b(?:sort|(?<!<N> )order(?=ed by(?! each| every)| (?:\S+ ){0,2}by)|rank|arrang)\w*\b"
        r"(?P<what>(?:[ ¦]+[^ ¦]+){0,6}?)[ ¦]+(?:by"
        rf"|on) (?P<how>{total})(?P<by><C>)?"
        r"|\bin[ ¦]+order of (?:the )?(?P<of><C>)|按照?(?P<zh><C>)(?=¦|来?进?行?排)"
        r"|\b(?:sort(?:ed)?|rank(?:ed|ing)?)\b|排序|排列|排名|排行"
    )
    if not (sort or down or up or (query.ranking and has(r"^by (?:the )?<C>$", unread.text))):
        return
    column = None
    if sort and (marker := sort["by"] or sort["of"] or sort["zh"]):
        column = legend[marker]
    elif by := unread.take_one(
        r"(?:\bby (?:the )?)(<ND>)|(<C>)(?=[ ,]?¦)" if down or up else r"\bby (<ND>)|^by (?:the )?<K>$"
    ):
        column = legend.all("NKD", by[0])[0]
    subjects = legend.all("K", (sort and sort["what"]) or "")
    if sort and column and (function := first_of(FUNCTIONS, sort["how"] or "")) and not query.figures:
        query.figures.append(Figure(function, column.name))
    cue = "".join(match[0] for match in [*down, *up])
    # "Regions from high to low" goes by their figure, and not by their names.
    is_measured = query.figures or has("|".join(FUNCTIONS.values()), unread.text)
    if column and column.kind == "K" and is_measured and has(r"high|low|larg|small|big|most|least|few", cue):
        column = None
    column = column or (next(iter(legend.all("K", unread.text)), None) if has("alpha|a to z|z to a", cue) else None)
    column = column or next(iter(legend.all("ND", cue)), None)
    column = column or implied_column(sheet, cue) or next(iter(legend.all("N", unread.text)), None)
    descending = True if down else False if up else True if sort and has("rank|排[名行]", sort[0]) else None
    earlier = query.ranking
    if earlier and earlier.column and column not in (None, earlier.column) and not earlier.limit:
        query.sorted_first.append(earlier)
        query.ranking = None
    _rank(query, column=column, descending=descending, subject=subjects[0] if subjects else None)


def read_ranking(unread: Unread, query: Query, sheet: Sheet, legend: Legend) -> None:
    text = unread.text
    extreme = rx(rf"{LOW}|{HIGH}").findall(text)
    count = unread.take_one(r"(?:\b(?:top|bottom|first|last)[ -]|[前后] ?)(\d+)")
    if not count and (extreme or query.ranking):
        count = unread.take_one(r"(?<![\w.-])(\d+)(?![\w.%-])")
    if not (extreme or count):
        return
    unread.take(rf"{LOW}|{HIGH}")
    is_low = has(LOW, text) or bool(count and has("^后", count[0]))
    kinds = legend.all("K", unread.text)
    measured = (
        rx(rf"(?:{HIGH}|{LOW}) (?:{DIFFERENT} )?(?:(?:{DIFFERENT}) )?(<K>)|(<K>)最[多少]").search(text)
        if has(r"most|fewest|least|最[多少]", text)
        else None
    )
    if measured and len(kinds) > 1:
        counted = legend[measured[1] or measured[2]]
        kinds.remove(counted)
        query.figures.append(Figure("count_distinct", counted.name))
    column = next(iter(legend.all("ND", unread.text)), None) or implied_column(sheet, text)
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
        _rank(query, limit=limit, descending=False if is_low else None)
        return
    is_plural = bool(kinds) and has(r"s$", legend.words(rx("<K>").findall(unread.text)[0]))
    is_figure = not (count or kinds or query.figures or counts_rows or has(rf"{ROW_WORDS}|\bwhich\b|\bwho\b|哪", text))
    unread.take("<N>" if is_figure else "<C>" if len(kinds) < 2 else "<ND>")
    if is_figure and column and not query.ranking:
        query.figures.append(Figure("min" if is_low else "max", column.name))
        return
    is_plural = is_plural or (not counts_rows and has(r"\b(?:rows|lines|orders|records)\b", text))
    if limit is None and (not is_plural or has(r"\b(?:which|the) one\b|\bsingle\b", text)):
        limit = (query.ranking and query.ranking.limit) or 1
    is_positional = bool(count and has("^(?:first|前)", count[0]) and not extreme)
    descending = (
        None if is_positional or (query.ranking and query.ranking.descending is not None and not is_low) else not is_low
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
    _rank(query, column=column, descending=descending, limit=limit, subject=subject, counts_rows=counts_rows or None)


def _rank(query: Query, **known: object) -> None:
    given = {name: value for name, value in known.items() if value is not None}
    query.ranking = replace(query.ranking or Ranking(), **given)  # type: ignore[arg-type]
