"""Turns moves into steps. Code does the wiring, and a reader is asked only for what the words alone can say."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from sayso.assistant.ground.expressions import as_expression, member
from sayso.assistant.inspect import cues
from sayso.assistant.inspect.addresses import visit
from sayso.assistant.inspect.job import Job
from sayso.assistant.outline import PARALLEL, Proposal, Step, assemble, gap, ref
from sayso.assistant.propose import actions, catalog, screens, shaping, sources
from sayso.assistant.propose.data import Data, Reader
from sayso.assistant.propose.draft import Draft
from sayso.assistant.propose.moves import FILE_WORK, PAGE_CUES, Move, approval_for_some
from sayso.assistant.words import has, identifier, key, name_stems, occurrences, words
from sayso.flow.document import Node
from sayso.text import Text

_FETCHES = ("get", "open", "database", "mailbox", "input", "retry", "wait", *PAGE_CUES)


async def compose(job: Job, moves: list[Move], reader: Reader) -> Proposal:
    draft = Draft(job, reader, moves, sources.ids_for(job))
    started_by = sources.triggers(job, draft.ids)
    draft.fields = sources.file_fields(job, started_by)
    draft.steps += [*started_by, *sources.table_reads(job)]
    draft.tables = {sample.name: ref(sample.name) for sample in job.context.samples}
    if Move("use", "excel_fill") in moves and (template := catalog.template_of(draft, "excel_fill")):
        for sheet in template.sheets:
            del draft.tables[sheet.sample.name]
    documents = [source for source in job.context.sources if not source.sheets]
    if documents and not any(move.about in FILE_WORK for move in moves):
        step = draft.add("document", "document_read", path=ref(f"input.{documents[0].input}"))
        draft.data = Data(f"{step.id}.text", "text")
    if mail := draft.last("trigger_mail"):
        draft.data = Data(f"{mail.id}.text", "text")
    await lay_out(draft)
    return Proposal(assemble(draft.fields, draft.steps, draft.ids), draft.assumptions)


async def lay_out(draft: Draft) -> None:
    open_blocks = _Blocks(draft)
    for at, move in enumerate(draft.moves):
        if move.kind not in (*_FETCHES, "on failure") and not draft.takes_tables(move):
            await shaping.shape(draft, draft.moves[at:])
        if move.kind == "get":
            await _get(draft, move, is_beside=at > 0 and draft.moves[at - 1].kind == "get")
        elif move.kind == "open" or move.kind in PAGE_CUES:
            await screens.add(draft, move)
        elif not await open_blocks.take(move):
            await actions.add(draft, move)
    await shaping.shape(draft, [])


async def _get(draft: Draft, move: Move, *, is_beside: bool) -> None:
    address = draft.address(move)
    step = Step(draft.ids.new(move.about.removeprefix("url_")), "http_request", {"url": actions.url_of(draft, address)})
    earlier = draft.block.pop() if is_beside else None
    _reach_further(draft, step)
    if earlier:
        branches = earlier.branches if earlier.type == PARALLEL else {earlier.id: [earlier]}
        draft.block.append(Step("", PARALLEL, branches=branches | {step.id: [step]}))
    else:
        draft.block.append(step)
    await visit(draft.job.context, draft.job.request, step.props["url"])
    body = f"{step.id}.body"
    draft.tables[step.id] = ref(body)
    draft.data = Data(body, "reply", dict(_fields_of(draft.job.context.replies.get(step.props["url"]), body)))


def _reach_further(draft: Draft, step: Step) -> None:
    """How a service takes a page or a time is in its own manual, so that is left for the person."""
    text = draft.job.request.rest
    if has(cues.ALL_PAGES, text):
        step.props["paging"] = gap(Text("how the address gives its next page", "该网址如何给出下一页"))
    if has(cues.SINCE_LAST_RUN, text):
        since = draft.last("cursor") or draft.add("since", "cursor", name=identifier(step.props["url"], "sync"))
        how = Text(f"the parameter that takes the time from {since.id}", f"用来接收 {since.id} 时间的参数")
        step.props["query"] = gap(how)


def _error_label(step: Step) -> str:
    return Node(id=step.id or "step", type=step.type).error_label


def _fields_of(value: object, path: str, prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, inner in value.items() if isinstance(value, dict) else ():
        if isinstance(inner, dict):
            yield from _fields_of(inner, member(path, name), f"{prefix}{name}_")
        else:
            yield prefix + name, member(path, name)


@dataclass
class _Blocks:
    """The moves that put the steps after them inside a branch or a body."""

    draft: Draft
    # Each open condition, with the block and the data round it.
    conditions: list[tuple[Step, list[Step], Data | None]] = field(default_factory=list)

    async def take(self, move: Move) -> bool:
        draft = self.draft
        if move.kind == "for each":
            self._for_each()
        elif move.kind == "if":
            step = draft.add("check", "condition", expression=await self._test())
            self.conditions.append((step, draft.block, draft.data))
            draft.block = step.branches.setdefault("yes", [])
        elif move.kind == "else" and self.conditions:
            step, _, draft.data = self.conditions[-1]
            draft.block = step.branches.setdefault("no", [])
        elif move.kind == "else" and (approval := draft.last("approval")):
            draft.block = approval.branches.setdefault("rejected", [])
        elif move.kind == "end if" and self.conditions:
            _, draft.block, draft.data = self.conditions[0]
        elif move.kind == "on failure" and draft.block:
            draft.block, draft.data = draft.block[-1].branches.setdefault(_error_label(draft.block[-1]), []), None
        return move.kind in ("for each", "if", "else", "end if", "on failure")

    def _for_each(self) -> None:
        draft, data = self.draft, self.draft.data
        rows = data and (data.fields[data.lines] if data.lines else data.expression)
        items = ref(rows) if rows else gap(Text("the list to go through", "要逐项处理的列表"))
        columns = table.columns if data and (table := draft.bench().table(items)) else []
        draft.block = draft.add("each", "foreach", items=items).body
        draft.data = Data("item", "record", {name: member("item", name) for name in columns})

    async def _test(self) -> str:
        draft, data = self.draft, self.draft.data
        if data and data.kind == "table" and not data.fields:
            is_none = has(
                r"\b(?:if|when) (?:there (?:are|is) )?(?:no|none|nobody|nothing)\b|如果没有|若无",
                draft.job.request.rest,
            )
            return f"{data.expression}.count {'==' if is_none else '>'} 0"
        request, sends = draft.job.request, [draft.address(move) for move in draft.moves if move.kind == "send to"]
        said = draft.next_words(cues.IF)
        if some := approval_for_some(draft.job):
            said = request.phrase(some)
        elif not has(cues.IF, request.rest) and sends and sends[0]:
            # In "these to A and the rest to B", the words for A are the test.
            said = request.clause_at(sends[0].span[0]).partition(sends[0].url)[0].strip() or said
        if data and data.kind == "text":
            return gap(Text(f"the test for: {said}", f"判断条件：{said}"))
        try:
            return as_expression(
                await draft.reader.test(list(data.fields) if data else [], draft.words_for(said)), self._field
            )
        except ValueError:
            return gap(Text(f"the test for: {said}", f"判断条件：{said}"))

    def _field(self, name: str, is_number: bool) -> str:
        """Where nothing is fetched, what is tested is an input. A field that was not seen must have been named."""
        draft, data = self.draft, self.draft.data
        if data and data.fields:
            if found := next((path for each, path in data.fields.items() if key(each) == key(name)), None):
                return found
        elif occurrences(name_stems(name), words(draft.job.request.rest)):
            if data:
                return member(data.expression, name)
            return draft.asked_for(identifier(name, "value"), "number" if is_number else "text")
        raise ValueError(name)
