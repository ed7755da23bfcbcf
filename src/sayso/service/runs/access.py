"""Who may see and steer a run."""

from sayso.errors import ForbiddenError
from sayso.service.accounts.directory import Directory
from sayso.service.actors import Actor
from sayso.service.runs.deciders import Deciders
from sayso.service.workspace import Workspace
from sayso.store import questions, runs, workflows
from sayso.store.runs import Run
from sayso.text import Text


def sees_every_run(actor: Actor) -> bool:
    return actor.role != "runner"


def _is_theirs(actor: Actor, run: Run) -> bool:
    return run.started_by == actor.name or (sees_every_run(actor) and run.workflow not in workflows.hidden.get())


def steerable_run(space: Workspace, actor: Actor, run_id: str) -> Run:
    run = runs.get(space.store, run_id)
    if not (_is_theirs(actor, run)):
        raise _someone_elses()
    return run


def readable_run(space: Workspace, actor: Actor, run_id: str) -> Run:
    """Whoever a run has asked may also read it. A stand-in may while it waits, and afterwards if they answered."""
    run = runs.get(space.store, run_id)
    if _is_theirs(actor, run):
        return run
    people, all_asked = Directory(space.store), questions.of_run(space.store, run_id)
    for asked in all_asked:
        deciders, votes = (
            Deciders(people, run, asked, lambda: all_asked),
            asked.answer.votes if asked.answer else asked.votes,
        )
        # A form's sender also answers, but sees only the receipt.
        has_decided = any(
            each.by == actor.name and (each.in_place_of or asked.question.kind == "approval") for each in votes
        )
        if deciders.held_by(actor) or has_decided or (asked.is_open and deciders.admits(actor)):
            return run
    raise _someone_elses()


def check_may_consent(actor: Actor) -> None:
    if actor.role == "runner":
        message = Text(
            "Only a builder can consent to a whole run. Start it without consent, and confirm each step.",
            "只有搭建者可以为整次运行预先授权。请直接启动，再逐步确认。",
        )
        raise ForbiddenError("FORBIDDEN", message)


def check_may_edit(actor: Actor) -> None:
    if actor.role == "runner":
        message = Text(
            "Only a builder can continue a run with edits. Continue it with the newest saved version.",
            "只有搭建者可以带着未保存的修改继续运行。请用最新保存的版本继续。",
        )
        raise ForbiddenError("FORBIDDEN", message)


def _someone_elses() -> ForbiddenError:
    return ForbiddenError("FORBIDDEN", Text("This run is someone else's.", "这是其他人的运行记录。"))
