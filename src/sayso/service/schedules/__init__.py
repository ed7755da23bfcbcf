"""Turning a workflow's triggers on and off, and saying when they will fire."""

import datetime as dt
import heapq
import time
from collections.abc import Mapping
from itertools import islice
from typing import Any

from pydantic import BaseModel, Field

from sayso.errors import NotFoundError, RequestError
from sayso.flow.document import Document
from sayso.flow.inputs import MAIL_INPUTS, bind_inputs, input_fields
from sayso.flow.timetable import Timetable
from sayso.flow.titles import title_of
from sayso.flow.when import local_zone
from sayso.service.actors import OWNER, Actor
from sayso.service.checking import checked
from sayso.service.schedules.folders import files_to_leave_alone
from sayso.service.schedules.mail import mail_to_leave_alone
from sayso.service.schedules.triggered import pinned_by
from sayso.service.workflows import Pinned, irreversible_in, irreversible_nodes, pin_saved
from sayso.service.workspace import Workspace
from sayso.store import executors, schedules, workflows
from sayso.store.schedules import Schedule
from sayso.text import Text

_READ_AT_ONCE = 200
_TRIGGERS = ("trigger_schedule", "trigger_file", "trigger_mail")


class Preview(BaseModel):
    words: str
    timezone: str
    next_times: list[dt.datetime]
    warning: str | None


class ScheduleView(Preview):
    workflow: str
    is_on: bool
    version: int
    latest_version: int
    consent: bool
    irreversible: list[str]
    set_by: str | None
    inputs: dict[str, Any]
    is_current: bool = Field(description="False if it, a sub-flow or a saved agent was edited since it was turned on.")


class ScheduleProposal(BaseModel):
    version: int
    fields: list[dict[str, Any]] = Field(description="The inputs, as the `input` node declares them.")
    irreversible: list[str] = Field(description="The steps that standing consent would cover.")


def timetables(document: Document) -> list[Timetable]:
    zone = document.zone or local_zone()
    return [Timetable.of(node.props, zone) for node in document.nodes if node.type == "trigger_schedule"]


def next_times(tables: list[Timetable], after: float, count: int) -> list[int]:
    return list(islice(heapq.merge(*(table.times_after(after) for table in tables)), count))


def _has_trigger(document: Document) -> bool:
    return any(node.type in _TRIGGERS for node in document.nodes)


def preview(props: Mapping[str, Any], default_zone: str | None = None) -> Preview:
    """A `trigger_schedule` node's props in words."""
    trigger = {"id": "schedule", "type": "trigger_schedule", "props": props}
    return _preview(checked(Workspace(), {"nodes": [trigger], "timezone": default_zone}))


def _preview(document: Document) -> Preview:
    tables = timetables(document)
    times = next_times(tables, time.time(), 3)
    words = [table.in_words() for table in tables]
    for props in (node.props for node in document.nodes if node.type == "trigger_file"):
        files, folder = props.get("pattern", "*"), props["folder"]
        words.append(Text(f"When a file like {files} arrives in {folder}", f"当 {folder} 中出现 {files} 文件时"))
    for mailbox in (node.props["mailbox"] for node in document.nodes if node.type == "trigger_mail"):
        words.append(Text(f"When mail arrives in {mailbox}", f"当邮箱 {mailbox} 收到邮件时"))
    warnings = (each for table in tables for each in (table.skip_warning(time.time()), table.calendar_warning(times)))
    warning = " ".join(dict.fromkeys(str(each) for each in warnings if each))
    return Preview(
        words="; ".join(map(str, words)),
        timezone=document.zone or local_zone(),
        next_times=[tables[0].local(due) for due in times],
        warning=warning or None,
    )


def propose(space: Workspace, name: str) -> ScheduleProposal:
    pinned = pin_saved(space, name)
    document = pinned.document(space)
    of_mail = MAIL_INPUTS if any(node.type == "trigger_mail" for node in document.nodes) else {}
    fields = [field for field in input_fields(document) if field.type != "file" and field.name not in of_mail]
    return ScheduleProposal(
        version=pinned.version or 0,
        fields=[field.model_dump(mode="json") for field in fields],
        irreversible=[title_of(node, space.catalog) for node in irreversible_nodes(space, pinned)],
    )


def turn_on(
    space: Workspace,
    name: str,
    *,
    inputs: Mapping[str, Any] | None = None,
    consent: bool = False,
    version: int | None = None,
    actor: Actor = OWNER,
) -> ScheduleView:
    """Pin a version, with its sub-flows as they are now. `consent` is standing consent to exactly those."""
    pinned = pin_saved(space, name, version)
    document = pinned.document(space)
    if not _has_trigger(document):
        message = Text(
            f'"{name}" has no trigger. Add a trigger_schedule, trigger_file or trigger_mail node, and save it.',
            f"“{name}”没有触发器。请添加 trigger_schedule、trigger_file 或 trigger_mail 节点并保存。",
        )
        raise RequestError("NO_TRIGGER", message)
    watches = any(node.type == "trigger_file" for node in document.nodes)
    fields = [field for field in input_fields(document) if not (watches and field.name == "file")]
    if needed := next((field.name for field in fields if field.type == "file" and field.required), None):
        message = Text(
            f'Nobody is there to give the file "{needed}" when a schedule fires. '
            "Read it from a folder in SAYSO_FOLDERS, or start the workflow with trigger_file.",
            f"定时运行时没有人提供文件“{needed}”。请改为从 SAYSO_FOLDERS 中的文件夹读取，或改用 trigger_file。",
        )
        raise RequestError("BAD_INPUT", message)
    schedule = Schedule(
        workflow=name,
        version=pinned.version or 0,
        digest=pinned.digest,
        subflows=pinned.subflows,
        inputs=bind_inputs(fields, inputs or {}),
        consent=consent,
        set_by=actor.name,
        watches=watches or any(node.type == "trigger_mail" for node in document.nodes),
        next_at=next(iter(next_times(timetables(document), time.time(), 1)), None),
    )
    schedules.put(space.store, schedule, files_to_leave_alone(space, schedule) | mail_to_leave_alone(space, schedule))
    return _view(space, workflows.version(space.store, name), schedule, document, executors.someone_serves(space.store))


def turn_off(space: Workspace, name: str) -> bool:
    """False if it was not on."""
    return schedules.remove(space.store, name)


def views(space: Workspace) -> list[ScheduleView]:
    """Every saved workflow that has a trigger."""
    on = {schedule.workflow: schedule for schedule in schedules.all_on(space.store)}
    saved, is_served, found = workflows.latest_versions(space.store), executors.someone_serves(space.store), []
    for first in range(0, len(saved), _READ_AT_ONCE):
        some = [(each, on.get(each.workflow)) for each in saved[first : first + _READ_AT_ONCE]]
        bodies = workflows.documents_by_digest(space.store, [(schedule or latest).digest for latest, schedule in some])
        for latest, schedule in some:
            body = bodies[(schedule or latest).digest]
            if any(node["type"] in _TRIGGERS for node in body["nodes"]):
                found.append(_view(space, latest, schedule, Document.model_validate(body), is_served))
    return found


def _is_current(space: Workspace, pinned: Pinned) -> bool:
    try:
        return pinned == pin_saved(space, pinned.workflow)
    except NotFoundError:
        return False


def _view(
    space: Workspace, latest: workflows.Version, on: Schedule | None, document: Document, is_served: bool
) -> ScheduleView:
    """`document` is that of the version which is on, or else of the latest."""
    # Most stand alone, and need no further look at the database.
    if any(node.type == "subflow" or node.props.get("agent") for node in document.walk()):
        pinned = pinned_by(on) if on else pin_saved(space, latest.workflow)
        irreversible, is_current = irreversible_nodes(space, pinned), not on or _is_current(space, pinned)
    else:
        irreversible = irreversible_in(space, document)
        is_current = not on or (on.version, on.digest) == (latest.number, latest.digest)
    shown = _preview(document)
    warnings = [shown.warning, on and on.notice and Text(**on.notice)]
    if on and not is_served:
        warnings.append(Text("It fires only while `sayso serve` is running.", "只有 sayso serve 运行时才会触发。"))
    return ScheduleView(
        **shown.model_dump(exclude={"warning"}),
        warning=" ".join(str(warning) for warning in warnings if warning) or None,
        workflow=latest.workflow,
        is_on=on is not None,
        version=on.version if on else latest.number,
        latest_version=latest.number,
        consent=bool(on and on.consent),
        irreversible=[node.id for node in irreversible],
        set_by=on.set_by if on else None,
        inputs=on.inputs if on else {},
        is_current=is_current,
    )
