"""Every refusal has one shape: a code, a sentence, and each problem found."""

from typing import Any, cast

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from sayso.errors import (
    ConflictError,
    ForbiddenError,
    InvalidError,
    NotFoundError,
    Problem,
    RequestError,
    SaysoError,
    StartedError,
    StorageError,
)
from sayso.flow.explain import explain
from sayso.store.database import storage_error
from sayso.text import Text

_STATUSES = (
    (NotFoundError, 404),
    (ForbiddenError, 403),
    (ConflictError, 409),
    (RequestError, 422),
    (StorageError, 503),
)
# What is left is a step's kind of error: a model, a channel or another system refused.
_FAILED_DEPENDENCY = 424
_FRAMEWORK_REFUSALS = {
    404: ("NOT_FOUND", Text("There is nothing at this address.", "这个地址不存在。")),
    405: ("BAD_METHOD", Text("This address does not take that method.", "这个地址不支持该请求方法。")),
}


class RefusedPart(BaseModel):
    code: str
    node: str | None
    message: str
    prop: str | None


class Refusal(BaseModel):
    code: str
    message: str
    problems: list[RefusedPart]


class HttpError(HTTPException):
    """A refusal that only HTTP has, such as 401 or 413."""

    def __init__(self, status: int, code: str, message: Text, headers: dict[str, str] | None = None) -> None:
        super().__init__(status, message.en, headers)
        self.code = code
        self.message = message


def refusal(status: int, problems: list[Problem], headers: Any = None) -> JSONResponse:
    first = problems[0]
    body = {"code": first.code, "message": str(first.message), "problems": [each.to_json() for each in problems]}
    return JSONResponse(body, status, headers)


def explain_errors(app: FastAPI) -> None:
    @app.exception_handler(SaysoError)
    async def ours(_: Request, error: SaysoError) -> JSONResponse:
        status = next((status for kind, status in _STATUSES if isinstance(error, kind)), _FAILED_DEPENDENCY)
        problems = error.problems if isinstance(error, InvalidError) else [Problem(error.code, None, error.message)]
        return refusal(status, problems)

    @app.exception_handler(StartedError)
    async def started(_: Request, error: StartedError) -> JSONResponse:
        # Not a 5xx, which clients and proxies take as a reason to send the request again.
        body = {"run_id": error.run_id, "status": "running", "code": error.code, "message": str(error.message)}
        return JSONResponse(body, 202)

    @app.exception_handler(HTTPException)
    async def of_http(request: Request, error: HTTPException) -> JSONResponse:
        if isinstance(error.__cause__, OSError):
            # FastAPI spools an upload to disk, and calls whatever goes wrong there a parsing error.
            return await ours(request, storage_error(error.__cause__))
        if isinstance(error, HttpError):
            code, message = error.code, error.message
        else:
            code, message = _FRAMEWORK_REFUSALS.get(error.status_code, ("BAD_REQUEST", Text.plain(error.detail)))
        return refusal(error.status_code, [Problem(code, None, message)], error.headers)

    @app.exception_handler(RequestValidationError)
    async def of_validation(_: Request, error: RequestValidationError) -> JSONResponse:
        # The first part of a place only says "body" or "query".
        faults = [fault | {"loc": fault["loc"][1:] or fault["loc"]} for fault in error.errors()]
        return refusal(422, [Problem("BAD_INPUT", None, explain(cast(Any, f)), str(f["loc"][0])) for f in faults])
