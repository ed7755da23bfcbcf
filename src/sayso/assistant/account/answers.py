"""Whether the result is the kind of thing that was asked for."""

from collections.abc import Iterator

from sayso.assistant.account.claims import Review
from sayso.assistant.gaps import Gap
from sayso.assistant.words import has, terms
from sayso.drivers.tables import stored
from sayso.drivers.tables.session import literal
from sayso.flow.numbers import is_figure
from sayso.text import Text

_ASKS_WHO = r"(?:^|[.,] )who\b|谁"
_ASKS_FOR_EACH = r"\b(?:respective(?:ly)?|each|per)\b|分别|[各每]"
_BACK = r"\b(?:before|previous|prior|preced\w+|above)\b|[上前]一[个位名条]|前面"
_ONWARD = r"\b(?:after|next|follow\w+|below)\b|[下后]一[个位名条]|后面"
_OF_SEVERAL = (
    r"\b(?:how|number|total|average|all|list|each|every|are|were|or|(?!was|is|this|has|does|its|previous)\w+[^s\W]s)\b"
    r"|多少|几|哪些|所有|还是"
)
_MOSTLY_DIFFERENT = 0.8


def nameless_figures(review: Review) -> Iterator[Gap]:
    result, text = review.result, review.request.rest
    if result is None or not review.request.is_question or not (rows := stored.rows(result, limit=1)):
        return
    has_names = any(column.type == "text" for each in review.mentions.samples for column in each.columns.values())
    is_a_bare_list = result.count > 1 and len(result.columns) == 1 and has(_ASKS_FOR_EACH, text)
    keys = {each.column for each in review.mentions.group_keys}
    cells = [cell for column, cell in rows[0].items() if is_a_bare_list or column not in keys]
    if has_names and all(map(is_figure, cells)) and (is_a_bare_list or has(_ASKS_WHO, text)):
        words = Text(
            "The result has figures, but does not say whose they are. Is that enough?",
            "结果里只有数字，没有说明属于谁。这样可以吗？",
        )
        yield Gap(words, "That gives figures alone. Select the name as well.", is_doubt=True)


def neighbours(review: Review) -> Iterator[Gap]:
    """ "The one before Kim" is a single row, and not Kim's own."""
    result, text = review.result, review.request.rest
    named = review.mentions.whole_cells
    back, on = has(_BACK, text), has(_ONWARD, text)
    if result is None or len(named) != 1 or back == on or has(_OF_SEVERAL, review.mentions.own_words) or review.senders:
        return
    [match], sample = named, named[0].sample
    column = sample.columns[sample.plain(match.column)]
    is_its_own = not review.anywhere(r"select.*select|\bjoin\b|lead\(|lag\(|[<>]")
    is_one_row = sample.table and column.distinct >= _MOSTLY_DIFFERENT * sample.table.count
    if is_one_row and (result.count != 1 or is_its_own or match.cells[0] in stored.rows(result)[0].values()):
        words = Text(
            f'I could not single out the row next to "{match.phrase}". Is this what you meant?',
            f"没能确定与“{match.phrase}”相邻的那一行。这样对吗？",
        )
        own = f"SELECT rowid FROM {sample.name} WHERE {sample.plain(match.column)} = {literal(match.cells[0])}"
        yield Gap(words, f"The only test needed is: WHERE rowid = ({own}) {'-' if back else '+'} 1.", is_doubt=True)


def nearer_columns(review: Review) -> Iterator[Gap]:
    """ "Net price" is not "net price last year", if the table has both."""
    said = terms(review.request.rest)
    working = [each for each in review.usages if each.type.startswith("table_") and each.type != "table_pick"]
    for sample in review.mentions.samples:
        columns = {name: terms(name.replace("_", " ")) for name in (sample.table.columns if sample.table else ())}
        used = [name for name in columns if any(name.casefold() in each.code for each in working)]
        for taken in (name for name in used if columns[name] - said):
            for meant, own in columns.items():
                is_used_too = any(meant.casefold() in each.code.replace(taken.casefold(), "") for each in working)
                if len(own) > 1 and own <= said and own < columns[taken] and not is_used_too:
                    words = Text(
                        f"I used the column {taken}, and not {meant}. Is that right?",
                        f"我用的是“{taken}”列，而不是“{meant}”列。这样对吗？",
                    )
                    yield Gap(words, f"Use {sample.plain(meant)}, not {sample.plain(taken)}.", is_doubt=True)
