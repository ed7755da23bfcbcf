"""The query that shapes rows before they are used."""

from collections.abc import Sequence

from sqlglot import exp

from sayso.assistant import sql
from sayso.assistant.ground.expressions import member
from sayso.assistant.ground.queries import ground_query
from sayso.assistant.inspect import cues
from sayso.assistant.inspect.request import blanked
from sayso.assistant.inspect.samples import Sample
from sayso.assistant.outline import ref
from sayso.assistant.propose.data import Data
from sayso.assistant.propose.draft import Draft
from sayso.assistant.propose.moves import CUED_NODES, FILE_WORK, Move, approval_for_some
from sayso.assistant.words import has, pattern, terms

_COMPARES_TABLES = (
    r"\b(?:compar\w+|differ\w*|both|but not in|missing from|which (?:file|sheet)|first|second)\b|对比|比较|两[个张份]"
)
# Words for moving data about as it is.
_CARRYING = (
    r"\b(?:get|fetch|read|download|poll|pull|load|check|look|copy|sync|call|ping|go|through|gives?|returns?|holds?"
    r"|whatever|list|data|results?|reply|response|items?|records?|rows?|files?|json|request|excel|put|patch|delete|whole)\b"
    r"|读取|获取|拉取|查询|下载|同步|调用|数据|列表|结果|内容|文件|表格|遍历|然后|其中|通过后"
)
# Their clauses are for a step of their own.
_OWN_CLAUSES = {
    "approval": cues.APPROVAL,
    "ai": f"{cues.AI}|{cues.SUMMARY}",
    "wait": cues.WAIT,
    "retry": cues.RETRY,
    "on failure": cues.FAILS,
}
_FOR_OTHER_STEPS = (*CUED_NODES.values(), cues.SINCE_LAST_RUN, cues.ALL_PAGES)


async def shape(draft: Draft, coming: Sequence[Move]) -> None:
    """Once for the rows in hand, or once for each destination if they go to several."""
    kinds = [move.kind for move in coming]
    is_split = kinds.count("send to") > 1 and not {"if", "classify", "get"} & set(kinds)
    if draft.tables and is_split and kinds[0] == "send to" and not has(r"\bboth\b|同时|都发", draft.job.request.rest):
        draft.shared = draft.tables
    tables = draft.shared if draft.shared and kinds[:1] == ["send to"] else draft.tables
    draft.tables = {}
    if not tables:
        return
    tables = _stacked(draft, tables)
    bench = draft.bench()
    samples = {name: bench.sample(name, template) for name, template in tables.items()}
    is_reply = draft.data is not None and draft.data.kind == "reply"
    tests_rows = (
        "if" in kinds and "for each" not in kinds and (not is_reply or has(cues.IF_ANY, draft.job.request.rest))
    )
    text = _words(draft, kinds, keeps_test=tests_rows or "if" not in kinds)
    is_left_to_the_test = {"for each", "else"} <= set(kinds) and not has(cues.IF, draft.job.request.rest)
    is_needed = not is_left_to_the_test and (not is_reply or len(tables) > 1 or _says_more(draft, text))
    only = f" (Give the data for {coming[0].about} alone.)" if draft.shared else ""
    if any(move.about in (*FILE_WORK, "drive_upload") and move.about != "excel_fill" for move in coming):
        # The rows go into files as they are, unless the gate finds words about them.
        is_needed, only = False, " (Only choose the rows: SELECT *.)"
    written = await draft.reader.query(list(samples.values()), _for_a_model(draft, text) + only, is_needed=is_needed)
    if written is None or (is_reply and len(tables) == 1 and _changes_nothing(written)):
        draft.data = draft.data if is_reply else Data(next(iter(tables.values())).strip("{} "), "table")
        return
    reply = draft.data if is_reply else None
    step = draft.add("query", "table_query", tables=tables, sql=written)
    query = ground_query(bench, written, samples, draft.job.request.text, draft.job.mentions, is_sent=True)
    draft.grounded[step.id] = query.text
    draft.data = _result(draft, step.id, query.tree, reply, samples)
    if reply and "if" in kinds and not tests_rows and "for each" not in kinds:
        draft.data = Data(reply.expression, "reply", reply.fields, str(draft.data.payload).strip("{} "))


def _result(draft: Draft, id: str, tree: exp.Expr | None, reply: Data | None, samples: dict[str, Sample]) -> Data:
    """A total, and a reply that was one record, are sent as one record."""
    is_total = (
        isinstance(tree, exp.Select) and not tree.args.get("group") and any(map(sql.is_aggregated, tree.expressions))
    )
    if is_total and isinstance(tree, exp.Select) and not tree.args.get("having"):
        return Data(id, "table", {name: member(f"{id}.rows[0]", name) for name in tree.named_selects}, f"{id}.rows[0]")
    if reply and len(samples) == 1 and reply.fields:
        return Data(id, "table", sent_as=f"{id}.rows[0]")
    if reply and len(samples) == 1 and not any(each.table for each in samples.values()):
        return Data(id, "table", sent_as=f"{id}.rows[0] if {reply.expression} is mapping else {id}.rows")
    return Data(id, "table")


def _stacked(draft: Draft, tables: dict[str, str]) -> dict[str, str]:
    """Files with the same columns are parts of one table, unless the request tells them apart."""
    job = draft.job
    columns = {tuple(each.table.columns) for each in job.context.samples if each.table and each.name in tables}
    is_attached = tables.keys() <= {each.name for each in job.context.samples}
    if (
        len(tables) < 2
        or len(columns) > 1
        or not is_attached
        or job.mentions.tables
        or has(_COMPARES_TABLES, job.request.rest)
    ):
        return tables
    step = draft.add("all_rows", "table_append", tables=list(tables.values()))
    return {step.id: ref(step.id)}


def _words(draft: Draft, kinds: list[str], *, keeps_test: bool) -> str:
    """The request, with blanks for the clauses that other steps take."""
    job = draft.job
    taken = [cue for kind, cue in _OWN_CLAUSES.items() if kind in kinds] + [cues.IF] * (not keeps_test)
    own = job.mentions.own_words
    about_data = [each.span for each in job.mentions.cells] + [each.span for each in job.mentions.columns]
    spans = [
        (start, end)
        for start, end in draft.clauses()
        if any(has(cue, own[start:end]) for cue in taken)
        and (not any(start <= at < end for at, _ in about_data) or (not keeps_test and has(cues.IF, own[start:end])))
    ]
    if "approval" in kinds and (some := approval_for_some(job)):
        spans = [
            some,
            *(span for span in draft.clauses() if span[0] >= some[1] and has(cues.OTHERWISE, own[slice(*span)])),
        ]
    spans += [found.span() for cue in _FOR_OTHER_STEPS for found in pattern(cue).finditer(own)]
    return blanked(job.request.text, spans)


def _says_more(draft: Draft, text: str) -> bool:
    request = draft.job.request
    rest = "".join(mark if kept != " " else " " for mark, kept in zip(request.rest, text, strict=True))
    rest = pattern("|".join((_CARRYING, cues.SEND, cues.SAVE, cues.COURTESY, cues.OTHERWISE, cues.ONE_BY_ONE))).sub(
        " ", rest
    )
    return bool(terms(rest) - terms(" ".join(each.name.replace("_", " ") for each in request.addresses)))


def _for_a_model(draft: Draft, text: str) -> str:
    request = draft.job.request
    text = draft.words_for(blanked(text, [*request.remarks, *(request.schedule.spans if request.schedule else ())]))
    sent_to = [move.about for move in draft.moves if move.kind == "send to" and move.about]
    if len(sent_to) == 1:
        # A small model would take the destination for a column or a value.
        text = pattern(rf"(?:, | )?(?:\b(?:to|at) |[到给至] ?)?{sent_to[0]}\b").sub("", text)
    return " ".join(text.split()).strip(",;，；：: ").lstrip(".。 ")


def _changes_nothing(written: str) -> bool:
    return has(r"^\W*(?:sql\s+)?select \* from \w+\W*$", written)
