"""Signing a browser in and out."""

from typing import Annotated
from urllib.parse import unquote

from fastapi import Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field

from sayso.api import auth
from sayso.api.deps import Space, User
from sayso.api.errors import HttpError
from sayso.api.routing import Body, api_router
from sayso.service import accounts
from sayso.service.accounts import audit, openid, second_factor
from sayso.service.accounts.profiles import UserProfile
from sayso.service.actors import OWNER, Role
from sayso.text import Text

signed_in = api_router("session")
anyone = api_router("session", role=None, prefix="")
routers = [signed_in, anyone]


class Session(BaseModel):
    name: str
    role: Role


class Credentials(Body):
    """The owner's token, or a user's name and password."""

    token: str | None = None
    name: str = Field("", max_length=200)
    password: str = Field("", max_length=accounts.MAX_PASSWORD)
    code: str = Field("", max_length=20, description="From the authenticator app, if the account has one.")


class NewPassword(Body):
    current: str = Field(max_length=accounts.MAX_PASSWORD)
    new: str


class SignInOptions(BaseModel):
    has_accounts: bool
    provider: str | None = Field(description="What to call the OpenID provider, if there is one.")
    fault: str | None = Field(description="Why signing in through it has just failed.")


class OwnPassword(Body):
    password: str = Field(max_length=accounts.MAX_PASSWORD)


class OwnCode(Body):
    code: str = Field(max_length=20)


@signed_in.get("/session")
async def get_session(actor: User) -> Session:
    """Who is signed in."""
    return Session(name=actor.name, role=actor.role)


@anyone.post("/api/session")
def sign_in(body: Credentials, request: Request, response: Response, space: Space) -> Session:
    """Sign a browser in. 429 after too many wrong passwords."""
    if body.token is None:
        actor, token = accounts.sign_in(space, body.name, body.password, body.code)
        auth.sign_in(request, response, token)
        return Session(name=actor.name, role=actor.role)
    if not auth.is_same(body.token.strip(), request.app.state.token):
        raise HttpError(401, "WRONG_TOKEN", Text("That is not this server's token.", "令牌不正确。"))
    audit.record(space, OWNER.name, "sign_in")
    auth.sign_in(request, response)
    return Session(name=OWNER.name, role=OWNER.role)


@signed_in.put("/session/password", status_code=204)
def change_own_password(body: NewPassword, request: Request, response: Response, space: Space, actor: User) -> None:
    """Change one's own password. Every other browser is signed out."""
    auth.sign_in(request, response, accounts.change_own_password(space, actor, body.current, body.new))


@signed_in.get("/session/profile")
def get_own_profile(space: Space, actor: User) -> accounts.User:
    """One's own account. The owner has none."""
    return accounts.find(space, actor.login)


@signed_in.patch("/session/profile")
def change_own_profile(body: UserProfile, space: Space, actor: User) -> accounts.User:
    """Change how one is reached, or name a stand-in."""
    return accounts.set_profile(space, actor.login, body, actor=actor)


@signed_in.post("/session/second-factor/offer")
def offer_second_factor(body: OwnPassword, space: Space, actor: User) -> second_factor.Enrolment:
    """A new secret for an authenticator app."""
    return second_factor.offer(space, accounts.proved_again(space, actor, body.password))


@signed_in.post("/session/second-factor/on", status_code=204)
def turn_second_factor_on(body: OwnCode, space: Space, actor: User) -> None:
    """From now on, signing in needs a code from the app that gave this one."""
    second_factor.turn_on(space, accounts.account_of(space, actor.login), body.code)


@signed_in.post("/session/second-factor/off", status_code=204)
def turn_second_factor_off(body: OwnPassword, space: Space, actor: User) -> None:
    """Sign in with only a password again."""
    second_factor.turn_off(space, accounts.proved_again(space, actor, body.password))


@signed_in.get("/colleagues")
def list_colleagues(space: Space) -> list[accounts.Colleague]:
    """Everyone who can sign in."""
    return accounts.colleagues(space)


@anyone.get("/sign-in/options")
def get_sign_in_options(request: Request, space: Space) -> SignInOptions:
    """What the sign-in screen should ask for."""
    provider, fault = openid.provider(space), request.cookies.get(auth.FAULT_COOKIE)
    return SignInOptions(
        has_accounts=bool(accounts.everyone(space)),
        provider=provider.label if provider else None,
        fault=fault and unquote(fault),
    )


@anyone.delete("/api/session", status_code=204)
def sign_out(request: Request, response: Response) -> None:
    """Sign this browser out."""
    auth.sign_out(request, response)


@anyone.get("/sign-in", include_in_schema=False)
def follow_sign_in_link(request: Request, space: Space, given: Annotated[str, Query(alias="pass")] = "") -> Response:
    response = RedirectResponse("/", 303)
    if auth.is_pass(request.app.state.token, "link", given):
        audit.record(space, OWNER.name, "sign_in")
        auth.sign_in(request, response)
    return response
