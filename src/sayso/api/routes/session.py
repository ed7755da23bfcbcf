"""Signing a browser in and out."""

from typing import Annotated

from fastapi import Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel

from sayso.api import auth
from sayso.api.deps import User
from sayso.api.errors import HttpError
from sayso.api.routing import Body, api_router
from sayso.service.actors import OWNER, Role
from sayso.text import Text

signed_in = api_router("session")
anyone = api_router("session", role=None, prefix="")
routers = [signed_in, anyone]


class Session(BaseModel):
    name: str
    role: Role


class Credentials(Body):
    token: str


@signed_in.get("/session")
async def get_session(actor: User) -> Session:
    """Who is signed in."""
    return Session(name=actor.name, role=actor.role)


@anyone.post("/api/session")
async def sign_in(body: Credentials, request: Request, response: Response) -> Session:
    """Sign a browser in with the owner's token."""
    if not auth.is_same(body.token.strip(), request.app.state.token):
        raise HttpError(401, "WRONG_TOKEN", Text("That is not this server's token.", "令牌不正确。"))
    auth.sign_in(request, response)
    return Session(name=OWNER.name, role=OWNER.role)


@anyone.delete("/api/session", status_code=204)
async def sign_out(request: Request, response: Response) -> None:
    """Sign this browser out."""
    auth.sign_out(request, response)


@anyone.get("/sign-in", include_in_schema=False)
async def follow_sign_in_link(request: Request, given: Annotated[str, Query(alias="pass")] = "") -> Response:
    response = RedirectResponse("/", 303)
    if auth.is_pass(request.app.state.token, "link", given):
        auth.sign_in(request, response)
    return response
