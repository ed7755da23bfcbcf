"""One life of a process, in which a careful person starts or continues the run, and answers its questions."""

import json
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlencode, urlsplit
from urllib.request import ProxyHandler, build_opener

from sayso.errors import ConflictError
from sayso.service import runs, workflows
from sayso.service.runs import continuing, history, questions, undoing
from sayso.service.workspace import Workspace

WORKFLOW = "chaos"


@dataclass(frozen=True)
class Orders:
    # The sub-flows, innermost first, and then the workflow.
    documents: list
    consent: bool
    url: str
    undo: Literal["never", "at the end", "now"] = "never"


def ask_target(url, name, route="/pay"):
    with build_opener(ProxyHandler({})).open(f"{url}/paid?{urlencode({'name': name, 'route': route})}") as reply:
        return json.load(reply)


def live(settings, orders, tell):
    """`tell` is a pipe. Its last message is the result."""
    with Workspace(settings) as space:
        _ = space.runner
        tell.send("up")
        run_id = _take_up(space, orders, tell)
        result = _see_through(space, run_id, orders, tell)
        if orders.undo != "never" and not result.undo:
            _undo(space, run_id)
            result = _see_through(space, run_id, orders, tell)
        tell.send((result, _version_of(space, run_id)))


def _version_of(space, run_id):
    return int(history.document_of(space, run_id)["description"])


def _save(space, orders):
    for document in orders.documents:
        workflows.save(space, document)


def _take_up(space, orders, tell):
    if not (earlier := runs.newest(space)):
        _save(space, orders)
        return runs.start(space, workflows.pin_saved(space, WORKFLOW), {}, consent=orders.consent)
    (result,) = earlier
    run_id = result.run_id
    if result.undo or result.ended_at:
        if not result.ended_at:
            runs.resume(space, run_id)
    elif orders.undo == "now":
        runs.stop(space, run_id)
    elif _version_of(space, run_id) != int(orders.documents[-1]["description"]):
        _save(space, orders)
        try:
            continuing.continue_latest(space, run_id, consent=orders.consent)
            tell.send("edits")
        except ConflictError as error:
            # The kill came as the run began to undo itself, before its result said so.
            assert error.code == "UNDONE"
            runs.resume(space, run_id)
    else:
        runs.resume(space, run_id)
    return run_id


def _undo(space, run_id):
    try:
        undoing.undo(space, run_id)
    except ConflictError as error:
        # It was stopped with nothing finished.
        assert error.code == "NO_UNDO"


def _see_through(space, run_id, orders, tell):
    while (result := runs.wait(space, run_id)).next_actions:
        question = result.next_actions[0]
        choice = "confirm" if question.kind == "confirmation" else question.message
        if question.kind == "unknown_outcome":
            sent = question.details["props"]
            choice = "done" if ask_target(orders.url, sent["json"], urlsplit(sent["url"]).path) else "retry"
            tell.send(choice)
        questions.answer(space, run_id, choice, question_id=question.id)
    return result
