"""A change to a workflow, by the exact grammar or a small model: a few operations, each on one step."""

import copy
import re
from collections.abc import Sequence

from sayso.assistant.gaps import Gap
from sayso.assistant.ground.expressions import as_expression, member
from sayso.assistant.inspect import cues
from sayso.assistant.inspect.job import Job
from sayso.assistant.inspect.workspace import compact
from sayso.assistant.outline import Proposal, Step, fragment, ref, update
from sayso.assistant.prompts import prompt, record, several
from sayso.assistant.propose import exact, settings, sources
from sayso.assistant.propose.composing import lay_out
from sayso.assistant.propose.data import Data, Reader
from sayso.assistant.propose.draft import Draft
from sayso.assistant.propose.moves import Move, choices
from sayso.assistant.propose.parts import ModelReader
from sayso.assistant.readback.sentences import sentence
from sayso.assistant.trial.bench import Bench
from sayso.assistant.words import has, key, pattern
from sayso.flow import editing
from sayso.flow.editing import Exit, Json, nodes_of
from sayso.text import Text

_RESCHEDULES = r"(?:(?:run|move|change|do|make) (?:it|this|the time)(?: to| on| at)?|instead|时间|改[到为成]|运行|\s)+"
_REMOVES = r"\b(?:remove|delete|drop|no longer|without|stop|don't|do not|skip)\b|删|去掉|取消|不再|不要|不用"
_MOST_OPERATIONS = 3
_SOURCES = ("excel_read", "sql_query", "browser_read_table")
_WIRING = ("table", "tables", "other", "body", "items", "json", "details", "fields")


class Change:
    """The workflow while it is being changed."""

    def __init__(self, job: Job, reader: Reader) -> None:
        self.job, self.reader = job, reader
        self.document: Json = copy.deepcopy(job.before or {})
        self.ids = sources.ids_for(job)
        self.catalog = job.context.space.catalog
        self.assumptions: list[Text] = []

    @property
    def tables(self) -> list[Json]:
        return list(filter(_gives_table, self.document["nodes"]))

    def reschedule(self) -> None:
        """A time alone keeps the days, and days alone keep the time."""
        if not (schedule := self.job.request.schedule):
            return None
        node = next((each for each in self.document["nodes"] if each["type"] == "trigger_schedule"), None)
        if node is None:
            return editing.insert_first(self.document, fragment(sources.triggers(self.job, self.ids), self.ids))
        old, new = str(node["props"].get("cron", "")).split()[-5:], schedule.cron.split()
        if len(old) == len(new):
            has_days = "day" in schedule.stated or "/" in schedule.cron
            new = (new if "time" in schedule.stated else old)[:2] + (new if has_days else old)[2:]
        return update(node, schedule.props | {"cron": " ".join(new)})

    async def requery(self, source: Json) -> None:
        """A query after this node, which the later steps use in its place."""
        id, words = source["id"], self.job.request.for_a_model
        template = ref(id + ".body" * (source["type"] == "http_request"))
        sample = Bench(self.job.context, self.document).sample(id, template)
        if not (written := await self.reader.query([sample], words, is_needed=True)):
            return
        later = editing.downstream(self.document, id)
        step = Step(self.ids.new("query"), "table_query", {"tables": {id: template}, "sql": written})
        editing.insert_after(self.document, self.catalog, Exit(id), fragment([step], self.ids))
        if source["type"] != "http_request":
            editing.redirect(self.document, self.catalog, id, step.id, later)
            return
        rows = ref(f"{step.id}.rows[0] if {id}.body is mapping else {step.id}.rows")
        for node in (node for node in nodes_of(self.document) if node["id"] in later):
            node["props"] = {
                name: rows if value == template else value for name, value in node.get("props", {}).items()
            }

    async def reconfigure(self, node: Json) -> None:
        props, request = node.get("props", {}), self.job.request
        if node["type"] == "http_request" and request.addresses:
            return update(node, {"url": request.addresses[-1].url})
        if node["type"] == "condition" and "expression" in props:
            paths = {found[1]: found[0] for found in re.finditer(r"(?:\w+\.)+(\w+)", str(props["expression"]))}
            said = f"{sentence(self.catalog, node)}. Change it: {request.for_a_model}"
            return update(
                node, {"expression": _expression(await self.reader.test(list(paths), said), paths, props["expression"])}
            )
        anew = [name for name in props if name not in (*_WIRING, *settings.TARGETS)]
        return update(
            node, await settings.filled(Bench(self.job.context, self.document), node["id"], request.said, anew=anew)
        )

    async def insert(self, moves: list[Move], before: Json | None) -> None:
        """Before a node, or after the last step."""
        steps = [node for node in self.document["nodes"] if node["type"] != "output"]
        earlier = editing.upstream(self.document, before["id"]) if before else steps
        draft = Draft(self.job, self.reader, moves, self.ids, data=_data_of(earlier))
        await lay_out(draft)
        if before:
            editing.insert_before(self.document, before["id"], fragment(draft.steps, self.ids))
        elif steps:
            editing.insert_after(self.document, self.catalog, Exit(steps[-1]["id"]), fragment(draft.steps, self.ids))

    async def on_failure(self, moves: list[Move], node: Json) -> None:
        draft = Draft(self.job, self.reader, moves, self.ids)
        await lay_out(draft)
        editing.insert_after(self.document, self.catalog, Exit(node["id"], "error"), fragment(draft.steps, self.ids))


def _expression(test: str, paths: dict[str, str], otherwise: str) -> str:
    def field(name: str, _: bool) -> str:
        owner = next(iter(paths.values()), "input.").rpartition(".")[0]
        return next((path for each, path in paths.items() if key(each) == key(name)), member(owner, name))

    try:
        return as_expression(test, field)
    except ValueError:
        return otherwise


def _gives_table(node: Json) -> bool:
    return bool(node["type"].startswith("table_") or node["type"] in _SOURCES)


def _data_of(nodes: list[Json]) -> Data | None:
    for node in reversed(nodes):
        if _gives_table(node):
            return Data(node["id"], "table")
        if node["type"] == "http_request" and node.get("props", {}).get("method", "GET") == "GET":
            return Data(f"{node['id']}.body", "reply")
        if node["type"] in ("agent", "extract"):
            return Data(node["id"], "text" if node["type"] == "agent" else "record")
    return None


async def exactly(job: Job) -> Proposal | None:
    """A new schedule, or rows to leave out or keep."""
    change = Change(job, exact.Reading(job))
    if job.request.schedule and all(pattern(_RESCHEDULES).fullmatch(each) for each in exact.marked_clauses(job)):
        change.reschedule()
        return Proposal(change.document, is_exact=True)
    reading = exact.read(job)
    reads = [node for node in change.tables if node["type"] in _SOURCES]
    if reading is None or reading != exact.Reading(job, tests=reading.tests) or not reading.tests or len(reads) != 1:
        return None
    change.reader = reading
    change.reschedule()
    await change.requery(reads[0])
    return Proposal(change.document, is_exact=True)


class Changes:
    def __init__(self, job: Job) -> None:
        self.job, self.reader = job, ModelReader(job)

    async def propose(self, gaps: Sequence[Gap]) -> Proposal | None:
        job, change = self.job, Change(self.job, self.reader)
        self.reader.hear(gaps)
        change.reschedule()
        nodes = [
            node for node in nodes_of(change.document) if node["type"] not in ("input", "output", "trigger_schedule")
        ]
        moves = [move for move in choices(job) if move.kind != "on failure"]
        offered = self._offered(change, nodes, has_moves=bool(moves))
        if not offered:
            return None
        listing = "\n".join(f"{number}. {sentence(change.catalog, node)}" for number, node in enumerate(nodes, 1))
        messages = prompt("change", steps=listing, choices=compact(offered), request=job.request.for_a_model)
        answer = await self.reader.ask("steps", messages, record(do=several({"enum": offered}, _MOST_OPERATIONS)))
        for label in dict.fromkeys(answer["do"]):
            verb, _, number = label.rpartition(" ") if label[-1].isdigit() else (label, "", "")
            node = nodes[int(number) - 1] if number else None
            if node is None or node in nodes_of(change.document):
                await self._operate(change, verb, node, moves)
        return Proposal(change.document, change.assumptions)

    def _offered(self, change: Change, nodes: list[Json], *, has_moves: bool) -> list[str]:
        text, numbers = self.job.request.rest, range(1, len(nodes) + 1)
        offered = [f"change step {number}" for number in numbers]
        offered += ["keep or leave out data"] * bool(_data_of(nodes[:1])) + ["rework the result"] * bool(change.tables)
        offered += [f"remove step {number}" for number in numbers if has(_REMOVES, text)]
        if has_moves and has(cues.FAILS, text):
            return [f"add on failure of step {number}" for number in numbers]
        return offered + [*(f"add before step {number}" for number in numbers), "add at the end"] * has_moves

    async def _operate(self, change: Change, verb: str, node: Json | None, offered: list[Move]) -> None:
        if verb.startswith("add"):
            moves = offered if len(offered) == 1 else await self.reader.moves(offered, self.job.request.for_a_model)
            await (change.on_failure(moves, node) if node and "failure" in verb else change.insert(moves, node))
        elif verb == "remove step" and node:
            _remove(change, node)
        elif node:
            await change.reconfigure(node)
        elif verb == "rework the result":
            await change.requery(change.tables[-1])
        else:
            await change.requery(next(each for each in change.document["nodes"] if _data_of([each])))


def _remove(change: Change, node: Json) -> None:
    """Taking a guard away keeps what it guarded, and says so."""
    source = re.fullmatch(r"\{\{ *(\w+) *\}\}", str(node.get("props", {}).get("table")))
    kept = {"approval": "approved", "condition": "yes"}.get(node["type"])
    editing.remove(change.document, change.catalog, node["id"], kept)
    if kept:
        words = sentence(change.catalog, node)
        change.assumptions.append(
            Text(f'The steps behind "{words}" now always run.', f"“{words}”之后的步骤今后总会执行。")
        )
    if source and node["type"].startswith("table_"):
        editing.redirect(change.document, change.catalog, node["id"], source[1])
