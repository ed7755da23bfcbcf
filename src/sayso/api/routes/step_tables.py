"""The rows of a run's tables."""

from typing import Annotated

from fastapi import Query

from sayso.api.deps import Space
from sayso.api.routes.runs import Limit, ReadableRun
from sayso.api.routing import Count, api_router
from sayso.service.runs import step_tables
from sayso.service.runs.step_tables import TablePage

router = api_router("runs")


@router.get("/runs/{run_id}/table")
def get_step_table(
    id: ReadableRun,
    space: Space,
    path: Annotated[str, Query(description="The step's path in the trace.")],
    at: Annotated[list[str] | None, Query(description="Keys from the step to the table; `output` if none.")] = None,
    offset: Count = 0,
    limit: Limit = 100,
) -> TablePage:
    """A page of a table that a step took or gave."""
    return step_tables.page(space, id, path, at or ["output"], offset, limit)
