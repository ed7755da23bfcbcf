"""Who a request is from: a bearer token, or the cookie of a signed-in browser."""

import asyncio
import hmac
import time
from typing import Literal

from fastapi import Request, Response

from sayso.service import accounts
from sayso.service.actors import OWNER, Actor

SESSION_S = 30 * 86_400
LINK_S = 7 * 86_400
FAULT_COOKIE = "sayso_sign_in_fault"

Purpose = Literal["session", "link"]


def _signature(token: str, purpose: Purpose, until: str) -> str:
    return hmac.new(token.encode(), f"{purpose}:{until}".encode(), "sha256").hexdigest()[:40]


def make_pass(token: str, purpose: Purpose, lasts_s: int) -> str:
    """Stands in for the owner's token for a while, so that the token is in no cookie, log or browser history."""
    until = str(int(time.time()) + lasts_s)
    return f"{until}.{_signature(token, purpose, until)}"


def is_pass(token: str, purpose: Purpose, given: str) -> bool:
    until, _, signature = given.partition(".")
    return is_same(signature, _signature(token, purpose, until)) and int(until) > time.time()


def is_same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())


def sign_in_link(base_url: str, token: str) -> str:
    return f"{base_url}/sign-in?pass={make_pass(token, 'link', LINK_S)}"


def _cookie_name(request: Request) -> str:
    # Browsers share cookies between the ports of a host.
    return f"sayso_session_{request.url.port or 0}"


def sign_in(request: Request, response: Response, user_token: str | None = None) -> None:
    """As the owner, unless the token of a user's sign-in is given."""
    response.set_cookie(
        _cookie_name(request),
        user_token or make_pass(request.app.state.token, "session", SESSION_S),
        max_age=SESSION_S,
        httponly=True,
        secure=request.url.scheme == "https",
    )


def sign_out(request: Request, response: Response) -> None:
    if cookie := request.cookies.get(_cookie_name(request)):
        accounts.sign_out(request.app.state.space, cookie)
    response.delete_cookie(_cookie_name(request))


def bearer(request: Request) -> str | None:
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    return given.strip() if scheme.lower() == "bearer" else None


async def identify(request: Request) -> Actor | None:
    """Runs on the server's loop for every request, so slow work belongs in a thread."""
    token = request.app.state.token
    if (given := bearer(request)) is not None:
        return OWNER if is_same(given, token) else None
    if not (cookie := request.cookies.get(_cookie_name(request))):
        return None
    if is_pass(token, "session", cookie):
        return OWNER
    return await asyncio.to_thread(accounts.signed_in, request.app.state.space, cookie)
