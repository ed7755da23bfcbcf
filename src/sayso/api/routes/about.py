"""The server itself."""

from typing import Any, Literal

from fastapi import Request
from pydantic import BaseModel

from sayso.api.deps import PublicUrl, Space
from sayso.api.routing import api_router
from sayso.service.runs.uploads import MAX_UPLOAD_BYTES

anyone = api_router("server", role=None)
signed_in = api_router("server")
routers = [anyone, signed_in]


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class About(BaseModel):
    version: str
    public_url: str
    max_upload_bytes: int
    has_model: bool


@anyone.get("/health")
async def get_health() -> Health:
    """Answers once the server is ready."""
    return Health()


@signed_in.get("/about")
def get_about(request: Request, space: Space, public_url: PublicUrl) -> About:
    """This server's version and limits, and whether the assistant has a model."""
    from sayso.models import is_available

    return About(
        version=request.app.version,
        public_url=public_url,
        max_upload_bytes=MAX_UPLOAD_BYTES,
        has_model=is_available(space.store, "assistant"),
    )


@signed_in.get("/openapi.json")
def get_openapi(request: Request) -> dict[str, Any]:
    """This description."""
    described: dict[str, Any] = request.app.openapi()
    return described
