"""How an evaluation came out, and how two of them differ."""

import datetime as dt
from collections import defaultdict
from typing import Any, Literal

from pydantic import BaseModel

from sayso.drivers.tables import StoredTables
from sayso.errors import RequestError
from sayso.flow.values import digest, to_json
from sayso.service.evaluation import data_sets
from sayso.service.evaluation.scorers import Kind, Score, Scorer
from sayso.service.workflows import Pinned
from sayso.service.workspace import Workspace
from sayso.store import evaluations
from sayso.store.evaluations import CaseRow, Evaluation, Status
from sayso.store.files import decode
from sayso.text import Text


class Terms(BaseModel):
    """What is fixed when an evaluation starts."""

    version: int
    digest: str
    subflows: dict[str, str]
    data_set: str
    data_set_digest: str
    folder: str
    scorers: list[Scorer]
    rehearse: bool
    concurrency: int


class Outcome(BaseModel):
    """A scored case, as it is stored."""

    output: Any = None
    scores: list[Score] = []
    error: Text | None = None
    seconds: float = 0
    tokens: int = 0


class EvaluationReport(BaseModel):
    id: str
    workflow: str
    version: int
    data_set: str
    scorers: list[Scorer]
    rehearse: bool
    status: Status
    error: str | None
    total: int
    passed: int
    failed: int
    # Of all cases, so it is only known when the last is scored.
    pass_rate: float | None
    started_by: str
    started_at: dt.datetime


class ScoreView(BaseModel):
    kind: Kind
    passed: bool
    reason: str | None


class CaseResult(BaseModel):
    position: int
    inputs: dict[str, Any]
    expected: Any
    run_id: str | None
    passed: bool | None
    output: Any
    scores: list[ScoreView]
    error: str | None
    seconds: float
    tokens: int


Shift = Literal["broken", "mended", "changed", "same", "unscored"]


class CasePair(BaseModel):
    change: Shift
    before: CaseResult
    after: CaseResult


class Comparison(BaseModel):
    before: EvaluationReport
    after: EvaluationReport
    counts: dict[Shift, int]
    cases: list[CasePair]


def _report(space: Workspace, evaluation: Evaluation) -> EvaluationReport:
    counts = evaluations.counts(space.store, evaluation.id)
    total = sum(counts.values())
    return EvaluationReport.model_validate(
        {
            **vars(evaluation),
            **evaluation.terms,
            "error": evaluation.error and str(Text(**evaluation.error)),
            "total": total,
            "passed": counts[True],
            "failed": counts[False],
            "pass_rate": counts[True] / total if total and not counts[None] else None,
        }
    )


def report(space: Workspace, id: str) -> EvaluationReport:
    return _report(space, evaluations.get(space.store, id))


def newest(space: Workspace, workflow: str | None = None, limit: int = 50) -> list[EvaluationReport]:
    return [_report(space, each) for each in evaluations.newest(space.store, limit, workflow=workflow)]


def cases(
    space: Workspace, id: str, offset: int = 0, limit: int | None = None, *, only_failed: bool = False
) -> list[CaseResult]:
    evaluations.get(space.store, id)
    filters = {"passed": False} if only_failed else {}
    return [_case(space, row) for row in evaluations.cases_of(space.store, id, offset, limit, **filters)]


def _case(space: Workspace, row: CaseRow) -> CaseResult:
    given, outcome = to_json(decode(row.given, space.settings), StoredTables()), Outcome(**row.outcome or {})
    worded = {
        "expected": given.get("expected_text") or given["expected"],
        "error": outcome.error and str(outcome.error),
        "scores": [dict(each) | {"reason": each.reason and str(each.reason)} for each in outcome.scores],
    }
    return CaseResult.model_validate(vars(row) | given | dict(outcome) | worded)


def compare(space: Workspace, before: str, after: str) -> Comparison:
    """Cases are matched by their inputs, so rows may have been added or moved in between. The broken come first."""
    earlier: dict[str, list[CaseResult]] = defaultdict(list)
    for case in cases(space, before):
        earlier[digest(case.inputs)].append(case)
    pairs = [_pair(same.pop(0), case) for case in cases(space, after) if (same := earlier[digest(case.inputs)])]
    if not pairs:
        message = Text(
            "These evaluations have no case in common. Compare two that used the same data set.",
            "这两次评测没有相同的用例。请对比使用同一数据集的两次评测。",
        )
        raise RequestError("BAD_INPUT", message)
    order: list[Shift] = ["broken", "mended", "changed", "same", "unscored"]
    return Comparison(
        before=report(space, before),
        after=report(space, after),
        counts={shift: sum(pair.change == shift for pair in pairs) for shift in order},
        cases=sorted(pairs, key=lambda pair: order.index(pair.change)),
    )


def _pair(before: CaseResult, after: CaseResult) -> CasePair:
    change: Shift = "same" if before.output == after.output else "changed"
    if before.passed is None or after.passed is None:
        change = "unscored"
    elif before.passed != after.passed:
        change = "mended" if after.passed else "broken"
    return CasePair(change=change, before=before, after=after)


def pass_rate_of(space: Workspace, pinned: Pinned, data_set: str) -> float | None:
    """From the latest finished evaluation of exactly these documents on the data set as it is now."""
    wanted = pinned.digest, pinned.subflows, data_sets.digest_of(space, pinned.workflow, data_set)
    for evaluation in evaluations.newest(space.store, workflow=pinned.workflow, status="done"):
        terms = Terms(**evaluation.terms)
        if (terms.digest, terms.subflows, terms.data_set_digest) == wanted:
            return _report(space, evaluation).pass_rate
    return None
