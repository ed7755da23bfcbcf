"""The examples that ship with Sayso."""

from fastapi.responses import FileResponse

from sayso.api.deps import Builder, Space
from sayso.api.pages import download
from sayso.api.routes.starting import Started
from sayso.api.routing import api_router
from sayso.service.library import examples
from sayso.service.library.examples import Example

router = api_router("examples", role="builder")


@router.get("/examples")
def list_examples() -> list[Example]:
    """Every example, in the caller's language."""
    return examples.every()


@router.get("/examples/{id}/files/{name}", response_class=FileResponse)
def get_example_file(id: str, name: str) -> FileResponse:
    """Download one of an example's sample files."""
    return download(examples.sample(id, name))


@router.post("/examples/{id}/runs", status_code=202)
def run_example(id: str, space: Space, actor: Builder) -> Started:
    """Run an example on its sample data."""
    return Started(run_id=examples.start(space, id, actor))
