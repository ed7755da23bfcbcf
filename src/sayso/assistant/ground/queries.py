"""A model's query, made into one that runs on the real tables."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from sqlglot import exp

from sayso.assistant import sql
from sayso.assistant.gaps import Gap
from sayso.assistant.ground import habits, literals, masks, names, wording
from sayso.assistant.inspect.mentions import Mentions
from sayso.assistant.inspect.samples import Sample
from sayso.assistant.trial.bench import Bench
from sayso.assistant.words import HAN
from sayso.errors import StepError
from sayso.text import Text

# Models write whichever they know best.
_DIALECTS = ("duckdb", "sqlite", "mysql", "tsql")
_FENCED = re.compile(r"```(?:\w*\n)?(.*?)(?:```|$)", re.DOTALL)
# Told that rows are saved, a model may save them itself.
_TO_A_FILE = re.compile(
    r"""\s+INTO\s+(?:OUTFILE\s+)?['"]?[^\s'"]+\.(?:xlsx?|csv|tsv|txt)\b['"]?"""
    r"(?:\s+(?:(?:FIELDS|LINES|OPTIONALLY)\s+)?(?:TERMINATED|ENCLOSED|ESCAPED) BY '[^']*')*",
    re.IGNORECASE,
)
_REMARKS = re.compile(r";\s*\n(?!\s*(?:SELECT|WITH)\b)[^;]*$", re.IGNORECASE)
_MISPLACED_EXCLUDE = re.compile(r"(?<![*\s])\s+EXCLUDE \([^()']*\)")
_EXCEPT_WHERE = re.compile(r"(\bWHERE (?:(?! OR ).)*?) EXCEPT WHERE (.*?)(?= GROUP BY| ORDER BY| LIMIT|;|$)")
_KEYWORD = "SELECT|DISTINCT|FROM|WHERE|JOIN|ON|AND|OR|AS|BY|HAVING|GROUP|ORDER|LIMIT|DESC|ASC|LIKE|IN|NOT|IS"
_GLUED = re.compile(rf"""'[^']*'|"[^"]*"|(?:(?<=[{HAN}])|\b(?=\w+[{HAN}]))(?<![A-Za-z_])({_KEYWORD})(?![A-Za-z_])""")


@dataclass
class Query:
    # As the model meant it. `text` also keeps ties.
    tree: exp.Expr | None = None
    text: str = ""
    tables: list[str] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    assumptions: list[Text] = field(default_factory=list)


def unfenced(reply: str) -> str:
    """Small models also put EXCLUDE last, and leave out the space between a keyword and a Chinese name."""
    text = _TO_A_FILE.sub("", found[1] if (found := _FENCED.search(reply)) else reply).strip()
    text = _EXCEPT_WHERE.sub(r"\1 AND NOT (\2)", _REMARKS.sub("", text))
    if misplaced := _MISPLACED_EXCLUDE.search(text):
        text = text.replace(misplaced[0], "").replace("SELECT * FROM", f"SELECT *{misplaced[0]} FROM", 1)
        for column in re.findall(r"\w+", misplaced[0])[1:]:
            text = re.sub(rf"(?<=, ){column}, (?=[\w, ]+ FROM)|, {column}(?= FROM)", "", text)
    return _GLUED.sub(lambda found: f" {found[1]} " if found[1] else found[0], text).strip()


def ground_query(
    bench: Bench, written: str, samples: Mapping[str, Sample], said: str, mentions: Mentions, *, is_sent: bool
) -> Query:
    """In the first dialect in which it runs. If there is none, with the faults of the first in which it can be read."""
    failed = []
    for dialect in _DIALECTS:
        tree = sql.parse(unfenced(wording.unmixed(written, mentions)), dialect)
        # Told that rows are sent somewhere, a model may insert them there.
        tree = tree.expression.copy() if isinstance(tree, exp.Insert) and is_sent and tree.expression else tree
        if isinstance(tree, exp.Query) and tree.find(exp.Table):
            wording.name_by_cells(tree, samples, mentions)
            wording.untranslate(tree, samples, mentions)
            wording.draw_bounds(tree, mentions)
            wording.limit_within_keys(tree, mentions)
            wording.rank_within_keys(tree, mentions)
            query = _grounded(tree, samples, said, is_sent=is_sent)
            if not query.gaps:
                query.gaps = _failure(bench, query, samples)
            if not query.gaps:
                return query
            failed.append(query)
    unread = Text(
        "I could not work out the calculation. Can you say it another way?", "没能确定该怎么计算，能换个说法吗？"
    )
    return next(iter(failed), Query(gaps=[Gap(unread, "That is not one valid SELECT from the tables.")]))


def _grounded(tree: exp.Expr, samples: Mapping[str, Sample], said: str, *, is_sent: bool) -> Query:
    query = Query(tree)
    query.gaps = list(names.ground_tables(tree, samples))
    if not query.gaps:
        names.join_what_is_named(tree, samples)
        query.gaps = list(names.ground_columns(tree, samples, said))
    if not query.gaps:
        query.gaps += literals.ground_values(tree, said, query.assumptions)
        masks.expand(tree, said)
        habits.mend(tree, samples, said)
        if isinstance(tree, exp.Select) and not is_sent:
            habits.show_ranking(tree)
        query.gaps += literals.ground_figures(tree, said, query.assumptions)
        names.number_rows(tree, samples)
    query.tables = list(dict.fromkeys(each.name for each in tree.find_all(exp.Table) if each.name in samples))
    query.text = sql.write(habits.with_ties(tree))
    return query


def _failure(bench: Bench, query: Query, samples: Mapping[str, Sample]) -> list[Gap]:
    tables = {name: table for name in query.tables if (table := samples[name].table)}
    if len(tables) < len(query.tables) or "{{" in query.text:
        return []
    try:
        bench.query(tables, query.text)
    except StepError as error:
        cause = Text(
            "My calculation failed on the sample. Can you say it another way?", "计算在样例上失败了，能换个说法吗？"
        )
        return [Gap(cause + error.message, error.message.en[:240])]
    return []
