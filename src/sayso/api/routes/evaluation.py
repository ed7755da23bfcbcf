"""Data sets and evaluations."""

from typing import Annotated

from fastapi import Query
from pydantic import Field

from sayso.api.deps import Builder, Space
from sayso.api.routing import Body, Count, api_router
from sayso.service.evaluation import batches, data_sets, reports
from sayso.service.evaluation.batches import EvaluationPlan
from sayso.service.evaluation.data_sets import MAX_CASES, DataSet
from sayso.service.evaluation.reports import CaseResult, Comparison, EvaluationReport
from sayso.service.runs import uploads

router = api_router("evaluation", role="builder")


class DataSetSource(Body):
    """A spreadsheet, or else past runs."""

    upload: str | None = Field(None, description="The id of an uploaded spreadsheet.")
    runs: list[str] = Field([], description="With none, the latest successful runs.")
    limit: int = Field(100, ge=1, le=MAX_CASES)


@router.get("/workflows/{name}/data-sets")
def list_data_sets(name: str, space: Space) -> list[DataSet]:
    """The workflow's data sets."""
    return data_sets.of_workflow(space, name)


@router.put("/workflows/{name}/data-sets/{data_set}")
def put_data_set(name: str, data_set: str, body: DataSetSource, space: Space) -> DataSet:
    """Make a data set, or replace it."""
    if body.upload is None:
        return data_sets.from_runs(space, name, data_set, body.runs, body.limit)
    return data_sets.from_spreadsheet(space, name, data_set, uploads.file(space, body.upload).path)


@router.delete("/workflows/{name}/data-sets/{data_set}", status_code=204)
def delete_data_set(name: str, data_set: str, space: Space) -> None:
    """Delete a data set. Evaluations that used it keep their results."""
    data_sets.remove(space, name, data_set)


@router.get("/workflows/{name}/evaluations")
def list_evaluations(name: str, space: Space) -> list[EvaluationReport]:
    """The latest 50 evaluations."""
    return reports.newest(space, name)


@router.post("/workflows/{name}/evaluations", status_code=202)
def start_evaluation(name: str, body: EvaluationPlan, space: Space, actor: Builder) -> EvaluationReport:
    """Start an evaluation. The server carries it on."""
    return batches.start(space, name, body, actor=actor)


@router.get("/evaluations/{evaluation_id}")
def get_evaluation(evaluation_id: str, space: Space) -> EvaluationReport:
    """The counts so far."""
    return reports.report(space, evaluation_id)


@router.get("/evaluations/{evaluation_id}/cases")
def list_evaluation_cases(
    evaluation_id: str,
    space: Space,
    only_failed: bool = False,
    offset: Count = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> list[CaseResult]:
    """Each case with its scores, and the run that holds its trace."""
    return reports.cases(space, evaluation_id, offset, limit, only_failed=only_failed)


@router.get("/evaluations/{evaluation_id}/comparison")
def compare_evaluations(evaluation_id: str, before: str, space: Space) -> Comparison:
    """This evaluation against an earlier one, case by case."""
    return reports.compare(space, before, evaluation_id)


@router.post("/evaluations/{evaluation_id}/cancel")
def cancel_evaluation(evaluation_id: str, space: Space) -> EvaluationReport:
    """Start no more cases, and pause those under way."""
    return batches.cancel(space, evaluation_id)


@router.post("/evaluations/{evaluation_id}/resume")
def resume_evaluation(evaluation_id: str, space: Space) -> EvaluationReport:
    """Go on with the cases that have no score."""
    return batches.resume(space, evaluation_id)


@router.delete("/evaluations/{evaluation_id}", status_code=204)
def delete_evaluation(evaluation_id: str, space: Space) -> None:
    """Delete an evaluation. Its runs stay."""
    batches.remove(space, evaluation_id)
