"""Keeping connections, and signing in to those that need a person."""

import asyncio
import secrets as random
import time
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel

from sayso.drivers.connections import ConnectionType, ConnectionView
from sayso.drivers.signin.access import CONNECTIONS, Access
from sayso.drivers.signin.oauth import DEVICE_GRANT, GrantError
from sayso.drivers.signin.sites import TokenSite
from sayso.drivers.signin.tokens import KEPT, Tokens
from sayso.drivers.signin.vendors import Sftp
from sayso.errors import RequestError, StorageError
from sayso.flow.values import digest
from sayso.service.errors import as_refusal
from sayso.service.workspace import Workspace
from sayso.store import secrets
from sayso.store.records import Records
from sayso.text import Text

RETURN_PATH = "/connected"
_BROWSER_SIGN_IN_S = 900
_SLOW_DOWN_S = 5
_TEST_TIMEOUT_S = 30

State = Literal["ready", "signed_in", "not_signed_in", "expired"]
STATES: dict[State, Text] = {
    "ready": Text("Ready", "可以使用"),
    "signed_in": Text("Signed in", "已登录"),
    "not_signed_in": Text("Not signed in yet", "尚未登录"),
    "expired": Text("Needs signing in again", "需要重新登录"),
}
_OVER = Text("This sign-in is over. Press Connect again.", "本次登录已失效，请重新点击“登录”。")


class SiteView(ConnectionView):
    state: State


class SignIn(BaseModel):
    """Where a person goes, and for the device flow what they type there."""

    url: str
    user_code: str | None = None


class _Begun(BaseModel):
    # The PKCE verifier or the device code.
    sealed: str
    ends_at: float
    state_digest: str | None = None
    redirect_uri: str = ""
    interval_s: float = 0
    asked_at: float = 0


_ENDED = _Begun(sealed="", ends_at=0)
_BEGUN = Records("connection_sign_in", _Begun, Text("connection", "连接"))


def types() -> list[ConnectionType]:
    return CONNECTIONS.forms()


def _state(space: Workspace, name: str) -> State:
    try:
        site = CONNECTIONS.open(space.store, name)
    except StorageError:
        return "expired"
    if not isinstance(site, TokenSite) or site.flow == "client":
        return "ready"
    kept = Tokens(space.store, name, site).kept()
    return "signed_in" if kept.sealed else "expired" if kept.was_refused else "not_signed_in"


def views(space: Workspace) -> list[SiteView]:
    return [SiteView(**dict(view), state=_state(space, view.name)) for view in CONNECTIONS.views(space.store)]


def save(space: Workspace, name: str, type: str, settings: Mapping[str, Any]) -> SiteView:
    """Contacts nothing. A secret that is left out keeps its value."""
    view = CONNECTIONS.put(space.store, name, CONNECTIONS.build(space.store, name, type, settings))
    _BEGUN.delete(space.store, name)
    return SiteView(**dict(view), state=_state(space, name))


def remove(space: Workspace, name: str) -> None:
    CONNECTIONS.remove(space.store, name)
    KEPT.delete(space.store, name)
    _BEGUN.delete(space.store, name)


def test(space: Workspace, name: str) -> Text:
    """What was found to work."""
    from sayso.drivers.services.opening import open_service

    async def attempt() -> Text:
        if CONNECTIONS.records.get(space.store, name).type == Sftp.type:
            count = len(await (await open_service(space.store, name)).entries(""))
            return Text(f"Signed in. Files and folders: {count:,}.", f"登录成功，共 {count:,} 个文件和文件夹。")
        access = await Access.open(space.store, name)
        path = access.site.test_path
        if access.tokens and not path:
            token = await access.token()
            if _state(space, name) == "ready":
                await access.token(refused=token)
            return Text("It has a token.", "已取得令牌。")
        url = f"/{path.lstrip('/')}" if path else access.site.url
        reply = await access.send("GET", url, timeout_s=_TEST_TIMEOUT_S)
        return Text(f"{url} answered {reply.status}.", f"{url} 返回了 {reply.status}。")

    with as_refusal():
        return asyncio.run(attempt())


def _for_a_person(space: Workspace, name: str) -> TokenSite:
    site = CONNECTIONS.open(space.store, name)
    if not isinstance(site, TokenSite) or site.flow == "client":
        raise RequestError("BAD_INPUT", Text("This connection needs no signing in.", "这个连接不需要登录。"))
    return site


def begin_sign_in(space: Workspace, name: str, public_url: str) -> SignIn:
    site = _for_a_person(space, name)
    if site.flow == "browser":
        state, verifier, back = random.token_urlsafe(32), random.token_urlsafe(48), public_url + RETURN_PATH
        sealed, ends_at = secrets.seal(space.store, verifier), time.time() + _BROWSER_SIGN_IN_S
        begun = _Begun(sealed=sealed, ends_at=ends_at, state_digest=digest(state), redirect_uri=back)
        _BEGUN.put(space.store, name, begun)
        return SignIn(url=site.client().authorization_url(back, state, verifier))
    with as_refusal(), site.masking_errors():
        given = asyncio.run(site.client().device_code())
    url = str(given.get("verification_uri") or given.get("verification_url"))
    if not url.startswith(("https://", "http://")):
        raise RequestError("BAD_REPLY", Text("The server gave no page to sign in on.", "服务没有给出登录页面。"))
    begun = _Begun(
        sealed=secrets.seal(space.store, str(given["device_code"])),
        ends_at=time.time() + float(given.get("expires_in") or _BROWSER_SIGN_IN_S),
        interval_s=float(given.get("interval", _SLOW_DOWN_S)),
        asked_at=time.time(),
    )
    _BEGUN.put(space.store, name, begun)
    return SignIn(url=url, user_code=str(given.get("user_code")))


def finish_in_browser(space: Workspace, returned: Mapping[str, str]) -> str:
    """`returned` is the query that the browser came back with. Gives the connection's name."""
    state = digest(returned.get("state", ""))
    for name, begun in _BEGUN.all(space.store).items():
        if begun.state_digest == state and begun.ends_at > time.time():
            site = _for_a_person(space, name)
            # Spent first, so that a page that is loaded twice sends its code once.
            if not _spend(space, name, begun):
                break
            try:
                with as_refusal(), site.masking_errors():
                    if not returned.get("code"):
                        raise GrantError(returned.get("error", "no code"), returned.get("error_description", ""))
                    proof = {"code_verifier": secrets.unseal(space.store, begun.sealed)}
                    asked = site.client().token(
                        "authorization_code", code=returned["code"], redirect_uri=begun.redirect_uri, **proof
                    )
                    Tokens(space.store, name, site).put(asyncio.run(asked))
            except RequestError:
                _BEGUN.put(space.store, name, _ENDED)
                raise
            _BEGUN.delete(space.store, name)
            return name
    raise RequestError("SIGN_IN_OVER", _OVER)


def _spend(space: Workspace, name: str, begun: _Begun) -> bool:
    spent = begun.model_copy(update={"state_digest": None})
    return _BEGUN.change(space.store, name, lambda now: spent if now == begun else now or _ENDED) is spent


def has_signed_in(space: Workspace, name: str) -> bool:
    """Whether the sign-in that was begun is done. It may be asked at any rate: the server is asked at its own."""
    site, begun = _for_a_person(space, name), _BEGUN.find(space.store, name)
    if begun is None and _state(space, name) == "signed_in":
        return True
    if begun is None or begun.ends_at < time.time():
        raise RequestError("SIGN_IN_OVER", _OVER)
    if site.flow == "browser" or time.time() < begun.asked_at + begun.interval_s:
        return False
    _BEGUN.put(space.store, name, begun := begun.model_copy(update={"asked_at": time.time()}))
    with as_refusal(), site.masking_errors():
        try:
            token = asyncio.run(
                site.client().token(DEVICE_GRANT, device_code=secrets.unseal(space.store, begun.sealed))
            )
        except GrantError as error:
            if error.reason == "slow_down":
                _BEGUN.put(space.store, name, begun.model_copy(update={"interval_s": begun.interval_s + _SLOW_DOWN_S}))
            elif error.reason != "authorization_pending":
                raise
            return False
    Tokens(space.store, name, site).put(token)
    _BEGUN.delete(space.store, name)
    return True
