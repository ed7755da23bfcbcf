"""The server itself."""

import asyncio
from typing import Any, Literal

from fastapi import Request
from pydantic import BaseModel

from sayso.api.deps import PublicUrl, Space
from sayso.api.routing import api_router
from sayso.errors import StorageError
from sayso.service.runs.uploads import MAX_UPLOAD_BYTES
from sayso.text import Text

anyone = api_router("server", role=None)
signed_in = api_router("server")
routers = [anyone, signed_in]

_DATABASE_WITHIN_S = 3


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class About(BaseModel):
    version: str
    public_url: str
    max_upload_bytes: int
    has_model: bool


@anyone.get("/health")
async def get_health(space: Space) -> Health:
    """Answers once the server is ready. 503 while its database does not."""
    try:
        async with asyncio.timeout(_DATABASE_WITHIN_S):
            await asyncio.to_thread(space.store.ping)
    except (StorageError, TimeoutError):
        # Anyone may ask, so the database's own words stay inside.
        message = Text("The database does not answer. See the server's log.", "数据库没有响应，详情见服务器日志。")
        raise StorageError("STORAGE_UNAVAILABLE", message) from None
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
