"""What the editor asks while a workflow is being written. Nothing here changes anything."""

from typing import Any

from pydantic import Field

from sayso.api.deps import Builder, Space
from sayso.api.routing import Body, api_router
from sayso.service import schedules
from sayso.service.library import editing, sheets, uses, versions
from sayso.service.library.editing import Configured, Review
from sayso.service.library.versions import Difference
from sayso.service.runs import access, uploads
from sayso.service.schedules import Preview

router = api_router("editor")


class DocumentToCheck(Body):
    document: Any
    node: str | None = Field(None, description="The node to say `visible` for. With none, the workflow's checks.")
    run_id: str | None = Field(None, description="A run to learn columns from. With none, the workflow's last.")
    input: dict[str, Any] = Field({}, description="As for a run. Its spreadsheets tell their columns.")


class TwoDocuments(Body):
    before: dict[str, Any]
    after: dict[str, Any]


class ScheduleToPreview(Body):
    props: dict[str, Any] = Field(description="The props of a `trigger_schedule` node.")
    timezone: str | None = Field(None, description="The workflow's own time zone.")


@router.get("/node-types")
def list_node_types(space: Space) -> list[dict[str, Any]]:
    """Every node type, with its labels and the JSON schema of its props."""
    return editing.node_types(space)


@router.post("/editor/check")
def check_in_editor(body: DocumentToCheck, space: Space, actor: Builder) -> Review:
    """Every problem of a document, and what one of its nodes can name."""
    run = access.readable_run(space, actor, body.run_id) if body.run_id else editing.last_run(space, body.document)
    return editing.review(space, body.document, body.node, run, body.input)


@router.get("/editor/names/{kind}")
def list_configured_names(kind: str, space: Space, _: Builder) -> list[Configured]:
    """What a prop can name, where `kind` is its `x-names`, or "workflow" or "secret"."""
    return editing.configured(space, kind)


@router.get("/uses/{kind}")
def list_uses(kind: uses.Kind, name: str, space: Space, _: Builder) -> list[str]:
    """What would break if this were deleted. A data set's `name` is WORKFLOW/NAME."""
    return [str(each) for each in uses.uses_of(space, kind, name)]


@router.get("/editor/columns/{upload}")
def get_sheet_columns(upload: str, space: Space, _: Builder) -> list[str]:
    """The columns of an uploaded spreadsheet."""
    return list(sheets.columns_of(space, uploads.file(space, upload).path))


@router.post("/editor/schedule")
def preview_schedule_in_editor(body: ScheduleToPreview) -> Preview:
    """A schedule in words, with its next three times."""
    return schedules.preview(body.props, body.timezone)


@router.post("/editor/diff")
def compare_documents(body: TwoDocuments, space: Space) -> list[Difference]:
    """What differs between two documents, positions aside."""
    return versions.compare(space, body.before, body.after)
