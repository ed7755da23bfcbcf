"""Single sign-on: setting it up, and a browser's way there and back."""

import re
from urllib.parse import quote

from fastapi import Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field

from sayso.api import auth
from sayso.api.deps import PublicUrl, Space
from sayso.api.routing import Body, api_router
from sayso.errors import SaysoError
from sayso.service.accounts import openid
from sayso.service.accounts.openid import ATTEMPT_LASTS_S, OpenIdProvider
from sayso.text import Text

setting_up = api_router("accounts", role="admin")
anyone = api_router("session", role=None, prefix="")
routers = [setting_up, anyone]

_PATH = "/sign-in/openid"
_ATTEMPT_COOKIE = "sayso_sign_in"
_OWN_PAGE = re.compile(r"/(?![/\\])[!-~]{0,1000}")


class SingleSignOn(BaseModel):
    provider: OpenIdProvider | None
    redirect_uri: str = Field(description="To be registered with the provider.")


class NewProvider(Body):
    provider: OpenIdProvider
    client_secret: str | None = Field(None, description="Left out, the old one stays.")


@setting_up.get("/team/openid")
def get_single_sign_on(space: Space, base_url: PublicUrl) -> SingleSignOn:
    """The provider, without its secret."""
    return SingleSignOn(provider=openid.provider(space), redirect_uri=f"{base_url}{_PATH}/back")


@setting_up.put("/team/openid", status_code=204)
def put_single_sign_on(body: NewProvider, space: Space) -> None:
    """Set the provider. It has to answer now."""
    openid.set_provider(space, body.provider, body.client_secret)


@setting_up.delete("/team/openid", status_code=204)
def delete_single_sign_on(space: Space) -> None:
    """Turn single sign-on off. Its accounts stay."""
    openid.remove_provider(space)


def _failed(message: Text) -> Response:
    # In a cookie, since anyone could put words of their own into a link.
    response = RedirectResponse("/", 303)
    response.set_cookie(auth.FAULT_COOKIE, quote(str(message)[:300]), max_age=20, httponly=True)
    return response


@anyone.get(_PATH, include_in_schema=False)
def go_to_provider(request: Request, space: Space, base_url: PublicUrl, page: str = "/") -> Response:
    try:
        url, attempt = openid.set_out(space, f"{base_url}{_PATH}/back", page if _OWN_PAGE.fullmatch(page) else "/")
    except SaysoError as error:
        return _failed(error.message)
    response = RedirectResponse(url, 303)
    response.set_cookie(
        _ATTEMPT_COOKIE, attempt, ATTEMPT_LASTS_S, path=_PATH, httponly=True, secure=request.url.scheme == "https"
    )
    response.delete_cookie(auth.FAULT_COOKIE)
    return response


@anyone.get(f"{_PATH}/back", include_in_schema=False)
def come_back_from_provider(request: Request, space: Space, state: str = "", code: str = "") -> Response:
    if not code:
        return _failed(Text("The provider did not sign you in. Try again.", "登录服务没有完成登录，请重试。"))
    try:
        token, page = openid.come_back(space, request.cookies.get(_ATTEMPT_COOKIE, ""), state, code)
    except SaysoError as error:
        return _failed(error.message)
    response = RedirectResponse(page, 303)
    auth.sign_in(request, response, token)
    response.delete_cookie(_ATTEMPT_COOKIE, _PATH)
    return response
