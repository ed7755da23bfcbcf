"""Routers whose routes know who is asking before they read a byte, and then read only so many."""

import asyncio
import json
import re
import threading
from collections.abc import AsyncGenerator, Callable, Coroutine
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Request, Response, params
from fastapi.routing import APIRoute
from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import from_json
from starlette.datastructures import MutableHeaders
from starlette.routing import Match, compile_path
from starlette.types import Scope

from sayso.api.deps import require
from sayso.api.errors import HttpError
from sayso.flow.document import MAX_DOCUMENT_BYTES
from sayso.service.actors import Actor, Role
from sayso.service.limits import hidden_from
from sayso.service.runs.uploads import MAX_UPLOAD_BYTES
from sayso.store import workflows
from sayso.text import Text

# An integer that every database column can hold.
Count = Annotated[int, Field(ge=0, le=2_000_000_000)]

_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")
_HUGE_EXPONENT = re.compile(rb"[eE]\+?\d{3}")
_ABOUT_A_WORKFLOW = ("/api/workflows/{name}", "/api/schedules/{name}")
_FORM_OVERHEAD_BYTES = 100_000
# By reference, which spares each route a validator of its own for it.
_REFUSED = {
    "description": "Refused",
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}},
}


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class _BoundedRequest(Request):
    stated = MAX_DOCUMENT_BYTES

    async def stream(self) -> AsyncGenerator[bytes, None]:
        limit, megabytes = self.stated + _FORM_OVERHEAD_BYTES, self.stated // 1_000_000
        announced, received = int(self.headers.get("content-length") or 0), 0
        async for chunk in super().stream():
            received += len(chunk)
            if max(announced, received) > limit:
                message = Text(
                    f"This is larger than the limit of {megabytes:,} MB. Put large data in a folder that "
                    "SAYSO_FOLDERS names, and read it from there.",
                    f"内容超过 {megabytes:,} MB 的上限。请把大文件放到 SAYSO_FOLDERS 指定的文件夹中再读取。",
                )
                raise HttpError(413, "TOO_LARGE", message)
            yield chunk

    async def json(self) -> Any:
        """Stricter than Python's reader, which lets through values that no database stores."""
        body = (await self.body()).removeprefix(b"\xef\xbb\xbf")
        try:
            if b"\\u0000" in body and _NUL.search(body):
                raise ValueError("it holds a NUL character")
            value = from_json(body, allow_inf_nan=False)
            if _HUGE_EXPONENT.search(body):
                json.dumps(value, allow_nan=False)
            return value
        except ValueError as error:
            message = Text(f"This is not usable JSON: {error}.", f"内容不是可用的 JSON：{error}。")
            raise HttpError(422, "BAD_DOCUMENT", message) from None


async def _hidden_from(request: Request, actor: Actor) -> frozenset[str]:
    # An admin is spared the trip to a thread.
    return (
        frozenset() if actor.role == "admin" else await asyncio.to_thread(hidden_from, request.app.state.space, actor)
    )


class _LazyRoute(APIRoute):
    """Built when it is first needed. Building all would take a fifth of a server's start."""

    _building = threading.RLock()

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        self.path = path
        self._start = path.partition("{")[0]
        self._unbuilt: partial[None] | None = partial(super().__init__, path, endpoint, **options)

    def __getattr__(self, name: str) -> Any:
        with self._building:
            build, self._unbuilt = self._unbuilt, None
            if build:
                build()
        return object.__getattribute__(self, name)

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        path = scope["path"]
        if not path.startswith(self._start) or (self._unbuilt and not compile_path(self.path)[0].match(path)):
            return Match.NONE, {}
        return super().matches(scope)


def api_router(tag: str, role: Role | None = "runner", prefix: str = "/api", max_bytes: int | None = None) -> APIRouter:
    """Every route on it needs `role` or a higher one. With None they are open to anyone."""

    class Route(_LazyRoute):
        def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
            if role is None:
                options["openapi_extra"] = {"security": []} | (options.get("openapi_extra") or {})
            super().__init__(path, endpoint, **options)

        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            handle = super().get_route_handler()
            declared = self.body_field and self.body_field.field_info
            takes_json = declared is not None and not isinstance(declared, params.Form)

            async def guarded(request: Request) -> Response:
                hidden = await _hidden_from(request, await require(request, role)) if role else frozenset()
                if takes_json and request.headers.get("content-type") != "application/json":
                    # `curl -d` calls everything a form.
                    MutableHeaders(scope=request.scope)["content-type"] = "application/json"
                bounded = _BoundedRequest(request.scope, request.receive)
                bounded.stated = (
                    MAX_UPLOAD_BYTES if isinstance(declared, params.File) and role else max_bytes or MAX_DOCUMENT_BYTES
                )
                previous = workflows.hidden.set(hidden)
                try:
                    if self.path.startswith(_ABOUT_A_WORKFLOW):
                        workflows.check_is_visible(request.path_params["name"])
                    return await handle(bounded)
                finally:
                    workflows.hidden.reset(previous)

            return guarded

    return APIRouter(
        prefix=prefix,
        tags=[tag],
        route_class=Route,
        responses={"4XX": _REFUSED},
        generate_unique_id_function=lambda route: route.name,
    )
