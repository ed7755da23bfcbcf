"""Evaluations and their cases. A case is claimed before it is scored, and its score is written once."""

from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from sayso.errors import NotFoundError
from sayso.store.database import Store
from sayso.store.schema.evaluation import evaluation_cases as cases
from sayso.store.schema.evaluation import evaluations
from sayso.store.workflows import check_is_visible
from sayso.text import Text

Status = Literal["running", "cancelled", "done"]


@dataclass(frozen=True)
class Evaluation:
    id: str
    workflow: str
    status: Status
    terms: dict[str, Any]
    error: dict[str, str] | None
    started_by: str
    started_at: float


@dataclass(frozen=True)
class CaseRow:
    evaluation: str
    position: int
    given: dict[str, Any]
    run_id: str | None
    claimed_by: str | None
    passed: bool | None
    outcome: dict[str, Any] | None


def add(store: Store, evaluation: Evaluation, given: list[dict[str, Any]]) -> None:
    rows = [{"evaluation": evaluation.id, "position": position, "given": case} for position, case in enumerate(given)]
    with store.write() as db:
        db.execute(evaluations.insert(), vars(evaluation))
        db.execute(cases.insert(), rows)


def newest(store: Store, limit: int | None = None, **filters: str | None) -> list[Evaluation]:
    query = sa.select(evaluations).filter_by(**{name: value for name, value in filters.items() if value is not None})
    with store.read() as db:
        return [Evaluation(*row) for row in db.execute(query.order_by(evaluations.c.id.desc()).limit(limit))]


def get(store: Store, id: str) -> Evaluation:
    if not (found := newest(store, id=id)):
        message = Text(
            f'There is no evaluation "{id}". List them with: sayso evaluation list',
            f"没有编号为“{id}”的评测。查看列表：sayso evaluation list",
        )
        raise NotFoundError("NOT_FOUND", message)
    check_is_visible(found[0].workflow)
    return found[0]


def move(store: Store, id: str, was: Status, now: Status, error: Text | None = None) -> bool:
    change = evaluations.update().filter_by(id=id, status=was).values(status=now, error=error and error.to_json())
    with store.write() as db:
        return bool(db.execute(change).rowcount)


def cases_of(store: Store, id: str, offset: int = 0, limit: int | None = None, **filters: Any) -> list[CaseRow]:
    query = sa.select(cases).filter_by(evaluation=id, **filters).order_by(cases.c.position)
    with store.read() as db:
        return [CaseRow(*row) for row in db.execute(query.offset(offset).limit(limit))]


def counts(store: Store, id: str) -> dict[bool | None, int]:
    """Cases that passed, that failed, and (under None) that have no score yet."""
    query = sa.select(cases.c.passed, sa.func.count()).filter_by(evaluation=id).group_by(cases.c.passed)
    with store.read() as db:
        return {True: 0, False: 0, None: 0} | dict(db.execute(query).all())


def change_unscored(store: Store, case: CaseRow, only_if: dict[str, Any], **changes: Any) -> bool:
    which = cases.update().filter_by(evaluation=case.evaluation, position=case.position, passed=None, **only_if)
    with store.write() as db:
        return bool(db.execute(which.values(changes)).rowcount)


def remove(store: Store, id: str) -> None:
    with store.write() as db:
        db.execute(cases.delete().filter_by(evaluation=id))
        db.execute(evaluations.delete().filter_by(id=id))
