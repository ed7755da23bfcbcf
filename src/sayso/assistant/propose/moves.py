"""The outline as a small model writes it: a list of moves, chosen from the few that the request could call for."""

from collections.abc import Iterator
from typing import NamedTuple

from sayso.assistant.inspect import cues
from sayso.assistant.inspect.job import Job
from sayso.assistant.inspect.request import Span, overlaps
from sayso.assistant.words import has, name_stems, occurrences, pattern, stems, terms, words

# For each kind of thing in a workspace, the node that uses one and the prop that names it.
NAMED = {
    "workflow": ("subflow", "workflow"),
    "tool": ("tool", "tool"),
    "database": ("sql_query", "database"),
    "mailbox": ("mail_read", "mailbox"),
    "knowledge": ("retrieve", "knowledge"),
    "memory_table": ("memory_read", "name"),
}
CUED_NODES = {
    "only_new": cues.NOT_SEEN,
    "memory_save": cues.REMEMBER,
    "review": cues.REVIEW,
    "webhook_reply": cues.REPLY_TO_CALLER,
}
PAGE_CUES = {
    "sign in": cues.SIGN_IN,
    "click": r"\b(?:click|press|tap)\b|点击|点一下",
    "type": r"\b(?:type|enter|fill|search for)\b|输入|填",
    "select": r"\b(?:select|choose)\b|选择",
    "read table": r"\b(?:read|get|copy|collect|scrape|grab)\b.*\b(?:table|list|rows)\b|(?:读取|抓取|采集).*表",
    "download": r"\bdownload\b|下载",
    "screenshot": r"screenshot|截图|截屏",
}
# They come last, in any order, so a model has nothing to decide about them.
ENDINGS = {"chart": cues.CHART, "save": cues.SAVE, "report": cues.REPORT}

_PARTS_A_STATEMENT = (
    rf"[.;:](?= |$)|[。；：]|\b(?:but|except that)\b|但|不过|其中|(?={cues.OTHERWISE}|{cues.EITHER_WAY})"
)
_ONLY = r"\b(?:only|just)\b|[只仅]"
_CUED = {
    "for each": cues.EACH,
    "if": cues.IF,
    "else": cues.OTHERWISE,
    "end if": cues.EITHER_WAY,
    "approval": cues.APPROVAL,
    "ai": cues.AI,
    "message": cues.MESSAGE,
    "wait": cues.WAIT,
    "retry": cues.RETRY,
    "on failure": cues.FAILS,
}
_FOR_TEXT = {"ai": cues.SUMMARY, "extract": cues.EXTRACT, "classify": cues.CLASSIFY, "input": cues.TAKES}
# These have moves of their own, or are written as SQL.
_NOT_BY_NAME = ("start", "logic", "people", "models", "messages", "web", "browser")
_AS_SQL = ("filter", "compute", "sort", "dedupe", "pick", "group", "join", "append", "query", "read", "write")
_TOLD_BY_ONE_WORD = ("table_reconcile", "table_pivot")
_SENDS = ("send to", "message", "open")
_ACTS = ("send to", "message", "approval", "ai", "extract", "classify", "open", "use", "workflow", "tool")
# Each is offered where its kind of place is named, and the model picks by the verb.
ONLINE = {
    "online_sheet_read": cues.ONLINE_SHEET,
    "online_sheet_append": cues.ONLINE_SHEET,
    "online_sheet_update": cues.ONLINE_SHEET,
    "drive_list": cues.DRIVE,
    "drive_download": cues.DRIVE,
    "drive_upload": cues.DRIVE,
}


class FileWork(NamedTuple):
    cue: str
    # The kinds of attached file that it works on.
    takes: tuple[str, ...] = ()


_OFFICE = (".docx", ".doc", ".xlsx", ".xls")
FILE_WORK = {
    "docx_fill": FileWork(r"\bword template|mail merge|word ?模板|套打|邮件合并", (".docx",)),
    "pdf_fill": FileWork(r"\bpdf form|pdf ?表单", (".pdf",)),
    "excel_fill": FileWork(rf"(?:\bfill|\binto|填|写入|套用).*(?:{cues.TEMPLATE})|模板.*填", (".xlsx", ".xlsm")),
    "excel_split": FileWork(r"\bsplit\b.*\b(?:by|per)\b|\b(?:file|workbook|sheet) (?:per|for each)\b|按.*拆[分成]"),
    "pdf_convert": FileWork(r"\b(?:to|into|as) (?:an? )?pdf\b|[转存出].{0,2} ?pdf", _OFFICE),
    "pdf_merge": FileWork(r"(?:\b(?:merge|combine|join)\b|合[并成]).*pdf|pdf.*合[并成]", (".pdf", *_OFFICE)),
    "pdf_split": FileWork(r"(?:\b(?:split|cut|take out)\b|拆|取出).*(?:pdf|page|页)|(?:pdf|页).*拆", (".pdf",)),
    "file_unzip": FileWork(r"\b(?:unzip|unpack)|解压", (".zip",)),
    "file_delete": FileWork(r"\b(?:delete|remove) (?:the |this )?(?:file\b| )|删[除掉](?:文件| )"),
}


class Move(NamedTuple):
    kind: str
    # An address's name, a thing in the workspace or a node type.
    about: str = ""

    def __str__(self) -> str:
        return f"{self.kind} {self.about}".strip()


def choices(job: Job) -> list[Move]:
    if job.request.is_question and job.context.samples:
        return []
    text = pattern(cues.MAIL_ARRIVES).sub("", job.mentions.own_words)
    found = [*_of_addresses(job), *_of_the_workspace(job), *_of_the_catalog(job), *_of_files(job)]
    found += [Move("use", type) for type, cue in (CUED_NODES | ONLINE).items() if has(cue, text)]
    is_fetched = any(move.kind in ("get", "open") for move in found)
    found += [Move(kind) for kind, cue in PAGE_CUES.items() if has(cue, text) and any(m.kind == "open" for m in found)]
    found += [Move(kind) for kind, cue in _CUED.items() if has(cue, text)]
    if not job.context.samples:
        found += [
            Move(kind)
            for kind, cue in _FOR_TEXT.items()
            if has(cue, text) and not (is_fetched and kind in ("input", "extract"))
        ]
    if has(cues.SEND, text) and not any(move.kind in _SENDS or move.about in ONLINE for move in found):
        makes_files = any(move.about in FILE_WORK for move in found)
        found.append(Move("message" if makes_files or _names(job, "channel") else "send to"))
    found += [Move("message")] * bool(_names(job, "channel"))
    if not any(move.kind in _ACTS for move in found):
        found = [move for move in found if move.kind not in ("for each", "if", "else", "end if")]
    if job.context.samples and job.before is None and set(found) == {Move("approval")} and not has(cues.SAVE, text):
        # With nothing to approve, the words describe the rows.
        found = []
    if not any(move.about in (*FILE_WORK, "table_reconcile") for move in found):
        found += [Move(kind) for kind, cue in ENDINGS.items() if has(cue, text) or _names_a_file(job, kind)]
    return list(dict.fromkeys(found))


def _names_a_file(job: Job, kind: str) -> bool:
    attached = {source.file.name for source in job.context.sources}
    names = {job.request.phrase(span) for span in job.request.file_names} - attached
    suffixes = {"save": (".xlsx", ".csv", ".txt", ".json", ".md"), "report": (".docx", ".html", ".pdf")}
    return any(name.lower().endswith(suffixes.get(kind, ())) for name in names)


def _of_addresses(job: Job) -> Iterator[Move]:
    request = job.request
    for address in request.addresses:
        is_a_system = request.phrase(address.span) != address.url
        if address.method in (None, "GET") and (
            has(cues.PAGE, job.mentions.own_words) or (is_a_system and not address.method)
        ):
            yield Move("open", address.name)
            continue
        if address.method in (None, "GET"):
            yield Move("get", address.name)
        if address.method != "GET":
            yield Move("send to", address.name)


def _names(job: Job, kind: str) -> list[str]:
    heard = words(job.request.rest)
    return [name for name in job.context.inventory.known(kind) if occurrences(name_stems(name), heard)]


def meant(job: Job, kind: str, said: str = "") -> str | None:
    """The channel or the like that these words name, else that the request names, else the only one."""
    named = _names(job, kind)
    here = [name for name in named if occurrences(name_stems(name), words(said))]
    found = here or named or list(job.context.inventory.known(kind))
    # A name may be a part of a longer one that was said.
    whole = [name for name in found if not (named and any(name != other and name in other for other in found))]
    return whole[0] if len(whole) == 1 else None


def _of_the_workspace(job: Job) -> Iterator[Move]:
    """A mailbox that starts the run, and a table that is saved to, are not read as well."""
    taken = {"mailbox": cues.MAIL_ARRIVES, "memory_table": cues.REMEMBER}
    kinds = (kind for kind in NAMED if not (kind in taken and has(taken[kind], job.request.rest)))
    return (Move(kind, name) for kind in kinds for name in _names(job, kind))


def _of_files(job: Job) -> list[Move]:
    """An attached template calls for filling, whatever the words."""
    sources = job.context.sources
    suffixes = [each.file.path.suffix.lower() for each in sources]
    with_blanks = {each.file.path.suffix.lower() for each in sources if each.blanks}
    text = f"{job.mentions.own_words} {' '.join(map(job.request.phrase, job.request.file_names))}"
    fillings = [type for type in ("docx_fill", "pdf_fill") if with_blanks & set(FILE_WORK[type].takes)]
    types = [
        type
        for type, (cue, takes) in FILE_WORK.items()
        if has(cue, text) and (not (takes and sources) or set(takes) & set(suffixes) or fillings)
    ]
    if fillings:
        types = [*fillings, *({"pdf_merge"} & set(types))]
    elif {"pdf_merge", "pdf_split"} & set(types) or has(cues.REPORT, text):
        types = [type for type in types if type not in ("pdf_convert", "excel_split")]
    return [Move("use", type) for type in types if type != "excel_split" or job.context.samples]


def _of_the_catalog(job: Job) -> Iterator[Move]:
    """A node type is offered where the request holds its label, or a word that it alone is found by."""
    catalog, text = job.context.space.catalog, job.mentions.own_words
    said, heard = terms(text), words(text)
    keywords = {name: terms(type.keywords) for name, type in catalog.items()}
    for name, type in catalog.items():
        is_written = name in ("chart", "report", "document_read") or name.partition("_")[2] in _AS_SQL
        if name in FILE_WORK or name in CUED_NODES or not type.is_offered:
            continue
        if type.family in _NOT_BY_NAME or (is_written and not name.startswith("file_")) or name.startswith("sql_"):
            continue
        own = keywords[name] - {term for other, found in keywords.items() if other != name for term in found}
        is_labelled = any(occurrences(stems(label), heard) for label in (type.label.en, type.label.zh))
        is_a_screen = type.family in ("desktop", "android") and not has(r"desktop|android|phone app|桌面|安卓", text)
        lacks_a_table = "other" in type.specs and len(job.context.samples) + len(job.request.addresses) < 2
        is_named = name in _TOLD_BY_ONE_WORD and terms(name.removeprefix("table_")) <= said
        if (is_labelled or is_named or len(own & said) > 1) and not (is_a_screen or lacks_a_table):
            yield Move("use", name)


def _one_way_each(job: Job, moves: list[Move]) -> list[Move]:
    """An address that is written once is read or sent to, and not both. With no file, the first is what is read."""
    names = [each.name for each in job.request.addresses]
    both = [name for name in names if names.count(name) == 1 and {Move("get", name), Move("send to", name)} <= {*moves}]
    source = None if job.context.sources or len(names) < 2 else names[0]
    spare = {
        Move("send to" if name == source else "get", name) for name in both if len(names) > 1 or job.context.sources
    }
    return [move for move in moves if move not in spare]


def approval_for_some(job: Job) -> Span | None:
    """The words that say which things need approval, where the others are to be sent without it."""
    request, mentions, text = job.request, job.mentions, job.mentions.own_words
    cue, sends = pattern(cues.APPROVAL).search(text), [each for each in request.addresses if each.method != "GET"]
    if cue is None or job.before is not None or len({each.url for each in sends[-2:] if each.method}) > 1 or not sends:
        return None
    cuts = [each.span() for each in pattern(_PARTS_A_STATEMENT).finditer(text)]
    start = max((end for _, end in cuts if end <= cue.start()), default=0)
    end = min((at for at, _ in cuts if at >= cue.end()), default=len(text))
    picks = [*(each.numeral.span for each in mentions.bounds), *(each.span for each in mentions.whole_cells)]
    picks = [each for each in picks if overlaps(each, (start, end)) and not has(_ONLY, text[start : each[0]])]
    is_sent_anyway = any(each.span[0] < start for each in sends if each.method or each is sends[-1])
    is_sent_anyway |= has(f"{cues.OTHERWISE}|{cues.EITHER_WAY}", text[end:])
    return (start, end) if picks and is_sent_anyway else None


def _with_approval_for_some(moves: list[Move], *, is_one_by_one: bool) -> list[Move]:
    gate = [Move("for each")] * (is_one_by_one or Move("for each") in moves) + [
        Move("if"),
        Move("approval"),
        Move("end if"),
    ]
    others = [move for move in moves if move not in (*gate, Move("else"))]
    at = next((at for at, move in enumerate(others) if move.kind == "send to"), len(others))
    return [*others[:at], *gate, *others[at:]]


def tidied(job: Job, moves: list[Move]) -> list[Move]:
    """What is certain about an outline is mended by code."""
    text = job.mentions.own_words
    moves = [
        move
        for at, move in enumerate(moves)
        if move not in moves[:at] or move.kind in ("if", "else", "wait", "click", "type", "message")
    ]
    moves = _one_way_each(job, moves)
    if Move("approval") in moves and approval_for_some(job):
        return _with_approval_for_some(moves, is_one_by_one=has(cues.ONE_BY_ONE, text))
    if sum(move.kind in _ACTS for move in moves) < 2 and Move("if") not in moves:
        moves = [move for move in moves if move.kind != "else"]
    kinds = [move.kind for move in moves]
    if "else" in kinds and not {"if", "approval"} & set(kinds) and kinds.count("send to") == 2:
        # "These to A and the rest to B" is a test, though it has no "if".
        first, second = (move for move in moves if move.kind == "send to")
        moves = [*(move for move in moves if move.kind not in ("send to", "else")), first, second]
        moves[-2:] = [Move("if"), first, Move("else"), second] if "for each" in kinds else [first, second]
        kinds = [move.kind for move in moves]
    acts = [at for at, kind in enumerate(kinds) if kind in _ACTS and kind != "open"]
    is_whole = has(f"{cues.ALL_AT_ONCE}|{cues.AS_A_WHOLE}", text)
    if "for each" in kinds and (is_whole or not any(at > kinds.index("for each") for at in acts)):
        moves.remove(Move("for each"))
    sends = [at for at, move in enumerate(moves) if move.kind in ("send to", "message")]
    if sends and Move("for each") not in moves and has(cues.ONE_BY_ONE, text):
        moves.insert(min([sends[0], *(at for at, move in enumerate(moves) if move.kind == "if")]), Move("for each"))
    fills = [at for at, move in enumerate(moves) if move.about in ("docx_fill", "pdf_fill")]
    if fills and job.context.samples and not any("*" in blank for each in job.context.sources for blank in each.blanks):
        # A template with no rows of its own takes one row at a time.
        moves = [*moves[: fills[0]], Move("for each"), *moves[fills[0] :]]
        moves = [move for at, move in enumerate(moves) if move.kind != "for each" or move not in moves[:at]]
    if Move("for each") in moves and Move("else") not in moves:
        # The query keeps the rows, which is tried on the sample and shown with its counts.
        moves = [move for move in moves if move.kind not in ("if", "end if")]
    elif Move("for each") in moves and Move("if") in moves[: moves.index(Move("for each"))]:
        moves.remove(Move("for each"))
        moves.insert(moves.index(Move("if")), Move("for each"))
    return moves
