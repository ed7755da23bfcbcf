"""Runs that nobody starts: on the version, inputs and consent that were fixed when the trigger was turned on."""

from typing import Any

from sayso.service import runs
from sayso.service.actors import Actor
from sayso.service.workflows import Pinned
from sayso.service.workspace import Workspace
from sayso.store.schedules import Schedule


def pinned_by(schedule: Schedule) -> Pinned:
    return Pinned(schedule.workflow, schedule.version, schedule.digest, schedule.subflows)


def start_triggered(
    space: Workspace,
    schedule: Schedule,
    trigger: str,
    event: str,
    *,
    due_at: float | None = None,
    given: dict[str, Any] | None = None,
) -> str:
    """One run per `event`, however many servers see it."""
    return runs.start(
        space,
        pinned_by(schedule),
        schedule.inputs | (given or {}),
        actor=Actor(schedule.set_by, "runner"),
        consent=schedule.consent,
        trigger=trigger,
        request_key=f"{trigger}\n{schedule.workflow}\n{event}",
        due_at=due_at,
    )
