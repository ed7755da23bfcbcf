"""A proposal as a capable model writes it, and the document that it stands for."""

import copy
from typing import Any, Literal

from pydantic import BaseModel, Field

from sayso.assistant.inspect.job import Job
from sayso.assistant.outline import OPTIONS, Ids, Proposal, Question, Step, assemble, fragment, update
from sayso.assistant.propose import sources
from sayso.assistant.words import identifier
from sayso.flow import editing
from sayso.flow.editing import Exit, Json
from sayso.text import Text


class Operation(BaseModel):
    op: Literal["set", "add", "remove"]
    node: str = ""
    label: str | None = None
    props: Json = {}
    options: Json = {}
    steps: list[Step] = []


class WrittenInput(BaseModel):
    name: str
    type: Literal["text", "textarea", "number", "boolean", "date", "file"] = "text"


class WrittenQuestion(BaseModel):
    text: str
    term: str | None = None


class Written(BaseModel):
    name: str = Field("", pattern=r"^[^/\\]{0,60}$")
    inputs: list[WrittenInput] = []
    steps: list[Step] = []
    operations: list[Operation] = []
    result: Any = None
    assumptions: list[str] = []
    questions: list[WrittenQuestion] = []
    # Why the last proposal meets the request after all.
    stands: str = ""
    # For a message that is no job.
    reply: str = ""


def proposal_of(job: Job, written: Written) -> Proposal:
    """Raises KeyError for an operation on a node that is not there."""
    ids = sources.ids_for(job)
    document = _new(job, written, ids) if job.before is None else _changed(job, job.before, written.operations, ids)
    questions = [Question(Text.plain(each.text), each.term) for each in written.questions]
    return Proposal(document, list(map(Text.plain, written.assumptions)), questions)


def _steps(written: list[Step], ids: Ids) -> list[Step]:
    """With ids that are free, and only the options that a model may set."""
    return [
        Step(
            ids.new(each.id if each.id.isidentifier() else identifier(each.id, "step")),
            each.type,
            {name: value for name, value in each.props.items() if name != "body" or not each.body},
            {name: value for name, value in each.options.items() if name in OPTIONS},
            {label: _steps(inner, ids) for label, inner in each.branches.items()},
            _steps(each.body, ids),
        )
        for each in written
    ]


def _new(job: Job, written: Written, ids: Ids) -> Json:
    """The schedule that code read stands, unless the model gave one for words that cron cannot say exactly."""
    steps, schedule = _steps(written.steps, ids), job.request.schedule
    if schedule and schedule.is_exact:
        steps = [step for step in steps if step.type != "trigger_schedule" or step.props.get("working_days")]
    started_by = [step for step in steps if step.type.startswith("trigger_")] or sources.triggers(job, ids)
    steps = [*started_by, *sources.table_reads(job), *(step for step in steps if step not in started_by)]
    fields = {each.name: each.model_dump() for each in written.inputs}
    fields |= {each["name"]: each for each in sources.file_fields(job, started_by)}
    return assemble(list(fields.values()), steps, ids, written.result) | (
        {"name": written.name} if written.name else {}
    )


def _changed(job: Job, before: Json, operations: list[Operation], ids: Ids) -> Json:
    document, catalog = copy.deepcopy(before), job.context.space.catalog
    for each in operations:
        if each.op == "set":
            update(editing.find(document, each.node)[0], each.props, each.options)
        elif each.op == "remove":
            editing.remove(document, catalog, each.node, each.label)
        elif each.node:
            editing.insert_after(document, catalog, Exit(each.node, each.label), fragment(_steps(each.steps, ids), ids))
        else:
            editing.insert_first(document, fragment(_steps(each.steps, ids), ids))
    return document
