"""What follows from knowing who calls: the audit log's entries, and the refusals that concern a caller."""

import asyncio

from fastapi import FastAPI, Request, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sayso.api.errors import refusal
from sayso.errors import Problem
from sayso.service.accounts import audit
from sayso.service.errors import LimitError, UnidentifiedError

# These change nothing that lasts, or make a run, which itself records who started it.
_UNRECORDED_PATHS = ("/api/editor/", "/api/uploads", "/api/conversations", "/mcp")
_UNRECORDED_ROUTES = ("start_run", "start_unsaved_run")


def attend_to_callers(app: FastAPI) -> None:
    app.add_middleware(_Audited)

    @app.exception_handler(UnidentifiedError)
    async def unidentified(_: Request, error: UnidentifiedError) -> Response:
        return refusal(401, [Problem(error.code, None, error.message)], {"WWW-Authenticate": "Bearer"})

    @app.exception_handler(LimitError)
    async def limited(_: Request, error: LimitError) -> Response:
        return refusal(429, [Problem(error.code, None, error.message)], {"Retry-After": str(error.wait_s)})


class _Audited:
    """Records each change that a signed-in person makes or is refused, so that no new route can go unrecorded.

    Only the route and its path are kept, since a body may hold a secret.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        audited = audit.AuditedRequest(scope["client"][0] if scope.get("client") else None)

        async def record_and_send(message: Message) -> None:
            is_reply = message["type"] == "http.response.start"
            if is_reply and not audited.is_recorded and _is_worth_recording(scope, message["status"]):
                subject = " / ".join(map(str, scope["path_params"].values()))
                entry = scope["sayso.actor"].name, scope["route"].name, subject, message["status"] < 400
                await asyncio.to_thread(audit.record, scope["app"].state.space, *entry)
            await send(message)

        previous = audit.current_request.set(audited)
        try:
            await self.app(scope, receive, record_and_send)
        finally:
            audit.current_request.reset(previous)


def _is_worth_recording(scope: Scope, status: int) -> bool:
    if "sayso.actor" not in scope or scope["method"] in ("GET", "HEAD"):
        return False
    is_routine = scope["path"].startswith(_UNRECORDED_PATHS) or scope["route"].name in _UNRECORDED_ROUTES
    return status == 403 or (status < 400 and not is_routine)
