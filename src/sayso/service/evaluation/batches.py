"""Starting, cancelling and advancing evaluations.

All that is known is in the database, so any server or command can carry one on. A case's run has a request key, so it
starts once; a case is claimed by one living process, so it is scored once.
"""

import asyncio
import contextlib
import secrets
import time
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from sayso.errors import InvalidError, NotFoundError, RequestError, StepError
from sayso.flow.inputs import input_fields
from sayso.flow.values import File
from sayso.service import runs
from sayso.service.actors import OWNER, Actor
from sayso.service.evaluation import data_sets, reports
from sayso.service.evaluation.reports import EvaluationReport, Outcome, Terms
from sayso.service.evaluation.scorers import Scorer, check_scorer, score
from sayso.service.runs.results import Result
from sayso.service.workflows import Pinned, pin_saved
from sayso.service.workspace import Workspace
from sayso.store import evaluations, executors, mirror
from sayso.store import runs as stored_runs
from sayso.store.evaluations import CaseRow, Evaluation
from sayso.store.files import decode
from sayso.text import Text

_WAIT_S = 0.3
_TURN_S = 2


class EvaluationPlan(BaseModel):
    model_config = ConfigDict(extra="forbid")

    data_set: str
    # With none: `exact` if any case has an expected value, and `checks` if the workflow has any.
    scorers: list[Scorer] = Field(default=[], max_length=20)
    version: int | None = Field(default=None, ge=1, le=10**9)
    # False performs every step, and is consent to the irreversible ones.
    rehearse: bool = True
    concurrency: int = Field(default=4, ge=1, le=32)


def start(space: Workspace, workflow: str, plan: EvaluationPlan, *, actor: Actor = OWNER) -> EvaluationReport:
    pinned = pin_saved(space, workflow, plan.version)
    document = pinned.document(space)
    data_set_digest, folder, cases = data_sets.stored_cases(space, workflow, plan.data_set)
    scorers = plan.scorers or [Scorer(kind="checks")] * bool(document.checks)
    if not plan.scorers and (not scorers or any(case["expected"] is not None for case in cases)):
        scorers.insert(0, Scorer(kind="exact"))
    for scorer in scorers:
        check_scorer(scorer, document, cases)
    settled = {"scorers": scorers, "data_set_digest": data_set_digest, "folder": folder}
    terms = Terms.model_validate(dict(plan) | vars(pinned) | settled)
    id = f"e{time.time_ns() // 1000:013x}{secrets.token_hex(2)}"
    evaluations.add(
        space.store, Evaluation(id, workflow, "running", terms.model_dump(), None, actor.name, time.time()), cases
    )
    return reports.report(space, id)


def cancel(space: Workspace, id: str, reason: Text | None = None) -> EvaluationReport:
    """Start no more cases, and pause those under way. Scores are kept."""
    if evaluations.move(space.store, id, "running", "cancelled", reason):
        for run_id in _under_way(space, id):
            runs.pause(space, run_id)
    return reports.report(space, id)


def resume(space: Workspace, id: str) -> EvaluationReport:
    """Go on with the cases that have no score."""
    for run_id in _under_way(space, id):
        # An old run may have been pruned meanwhile.
        with contextlib.suppress(NotFoundError):
            if _outage(runs.result(space, run_id)):
                runs.resume(space, run_id)
    evaluations.move(space.store, id, "cancelled", "running")
    return reports.report(space, id)


def remove(space: Workspace, id: str) -> None:
    cancel(space, id)
    for run_id in _under_way(space, id):
        runs.stop(space, run_id)
    evaluations.remove(space.store, id)


def _outage(result: Result) -> str | None:
    """It says nothing about the workflow, so the case gets no score."""
    faults = (*result.errors, *result.items) if result.status in ("failed", "partial") else ()
    return next((fault.message for fault in faults if fault.code == "MODEL_UNAVAILABLE"), None)


def _under_way(space: Workspace, id: str) -> list[str]:
    terms = Terms(**evaluations.get(space.store, id).terms)
    return [
        case.run_id for case in evaluations.cases_of(space.store, id, 0, terms.concurrency, passed=None) if case.run_id
    ]


def finish(
    space: Workspace, id: str, on_progress: Callable[[EvaluationReport], object] = lambda _: None
) -> EvaluationReport:
    """Work on it in this process, alongside any server, until it is done or cancelled."""
    while (report := reports.report(space, id)).status == "running":
        on_progress(report)
        asyncio.run(_take_turn(space, id))
    return report


def advance_evaluations(space: Workspace) -> bool:
    async def advance() -> None:
        # One that fails, or is deleted meanwhile, must not break off the others' scoring.
        turns = (_take_turn(space, evaluation.id) for evaluation in running)
        for fault in await asyncio.gather(*turns, return_exceptions=True):
            if fault and not isinstance(fault, NotFoundError):
                raise fault

    if running := evaluations.newest(space.store, status="running"):
        asyncio.run(advance())
    return bool(running)


async def _take_turn(space: Workspace, id: str) -> None:
    """Work for a moment only, so that a server can stop and a command can show progress."""
    ends_at = time.monotonic() + _TURN_S
    while time.monotonic() < ends_at and (evaluation := evaluations.get(space.store, id)).status == "running":
        terms = Terms(**evaluation.terms)
        # Everyone works on the same first few cases, so the limit holds however many servers there are.
        window = evaluations.cases_of(space.store, id, 0, terms.concurrency, passed=None)
        if not window:
            evaluations.move(space.store, id, "running", "done")
        elif not any(await asyncio.gather(*(_advance(space, evaluation, terms, case) for case in window))):
            await asyncio.sleep(0.1)


async def _advance(space: Workspace, evaluation: Evaluation, terms: Terms, case: CaseRow) -> bool:
    """Whether the case now has its score."""
    pinned = Pinned(evaluation.workflow, terms.version, terms.digest, terms.subflows)
    given = decode(case.given, space.settings)
    try:
        run_id = case.run_id or _start_run(space, evaluation, terms, pinned, case, given["inputs"])
        result = await runs.wait_within(space, run_id, _WAIT_S)
    except RequestError as error:
        faults = [problem.message for problem in error.problems] if isinstance(error, InvalidError) else [error.message]
        return _record(space, case, case.claimed_by, Outcome(error=sum(faults, Text("", ""))))
    if result is None:
        return False
    if result.status == "paused":
        if evaluations.get(space.store, evaluation.id).status == "running":
            runs.resume(space, run_id)
            _pause_if_cancelled(space, evaluation.id, run_id)
        return False
    if outage := _outage(result):
        cancel(space, evaluation.id, Text("A model could not be asked.", "无法调用模型。") + Text.plain(outage))
        return False
    me = space.runner.executor.id
    is_taken = case.claimed_by != me and executors.is_alive(space.store, case.claimed_by)
    if is_taken or not evaluations.change_unscored(space.store, case, {"claimed_by": case.claimed_by}, claimed_by=me):
        return False
    try:
        return _record(space, case, me, await _outcome(space, terms, pinned, given, result))
    except StepError as error:
        evaluations.change_unscored(space.store, case, {"claimed_by": me}, claimed_by=None)
        cancel(space, evaluation.id, Text("The judge could not be asked.", "无法调用评判模型。") + error.message)
        return False


def _start_run(
    space: Workspace, evaluation: Evaluation, terms: Terms, pinned: Pinned, case: CaseRow, inputs: dict[str, Any]
) -> str:
    fields = input_fields(pinned.document(space))
    if any(field.type == "file" for field in fields):
        mirror.pull(space.settings, terms.folder)
        files = [file for value in inputs.values() for file in (value if isinstance(value, list) else [value])]
        if any(isinstance(file, File) and not file.path.exists() for file in files):
            message = Text("The data set was deleted, and its files with it.", "数据集及其文件已被删除。")
            raise RequestError("FILE_NOT_FOUND", message)
    run_id = runs.start(
        space,
        pinned,
        # Another version may have other inputs.
        {field.name: inputs[field.name] for field in fields if field.name in inputs},
        actor=Actor(evaluation.started_by, "builder"),
        consent=not terms.rehearse,
        rehearse=terms.rehearse,
        approvals="reject",
        trigger="evaluation",
        request_key=f"evaluation {evaluation.id} {case.position}",
    )
    evaluations.change_unscored(space.store, case, {}, run_id=run_id)
    _pause_if_cancelled(space, evaluation.id, run_id)
    return run_id


def _pause_if_cancelled(space: Workspace, id: str, run_id: str) -> None:
    """A cancellation that came just before the run was set going has missed it."""
    if [evaluation.status for evaluation in evaluations.newest(space.store, id=id)] != ["running"]:
        runs.pause(space, run_id)


async def _outcome(space: Workspace, terms: Terms, pinned: Pinned, given: dict[str, Any], result: Result) -> Outcome:
    outcome = Outcome(
        output=result.output,
        seconds=((result.ended_at or result.started_at) - result.started_at).total_seconds(),
        tokens=result.usage.input_tokens + result.usage.output_tokens,
    )
    if result.next_actions:
        runs.stop(space, result.run_id)
        outcome.error = Text("It waited for a person:", "运行在等待人工处理：") + Text.plain(result.message)
    elif result.status == "failed" and not result.verdict.completed:
        # Whoever reads the evaluation may not have this server's language.
        fault = stored_runs.get(space.store, result.run_id).report["errors"][0]
        outcome.error = Text(**fault["message"])
    else:
        local_only = pinned.document(space).local_only
        outcome.scores = [await score(space, scorer, given, result, local_only) for scorer in terms.scorers]
    return outcome


def _record(space: Workspace, case: CaseRow, claimed_by: str | None, outcome: Outcome) -> bool:
    passed = outcome.error is None and all(each.passed for each in outcome.scores)
    stored = outcome.model_dump(mode="json")
    return evaluations.change_unscored(space.store, case, {"claimed_by": claimed_by}, passed=passed, outcome=stored)
