"""Signing in through the company's OpenID provider, which also says what groups a person is in."""

import asyncio
import contextlib
import hmac
import json
import secrets
import time
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from sayso.errors import ConflictError, ForbiddenError, NotFoundError, RequestError, SaysoError
from sayso.flow.props import Url
from sayso.service import accounts
from sayso.service.accounts import audit
from sayso.service.accounts.profiles import UserProfile
from sayso.service.actors import Actor, Role, spelled
from sayso.service.errors import as_refusal
from sayso.service.workspace import Workspace
from sayso.store import users
from sayso.store.records import Records
from sayso.store.secrets import seal, unseal
from sayso.store.users import Account
from sayso.text import Text

# Short, since it is only at signing in that Sayso learns of someone's leaving.
SIGN_IN_LASTS_S = 12 * 3600
ATTEMPT_LASTS_S = 600


class OpenIdProvider(BaseModel):
    model_config = ConfigDict(extra="forbid")

    label: str = Field(min_length=1, max_length=60, description="For the button: Sign in with …")
    issuer: Url
    client_id: str = Field(min_length=1, max_length=500)
    scopes: str = Field(default="profile email", max_length=500)
    name_claim: str = "preferred_username"
    groups_claim: str = "groups"
    allowed_groups: list[str] = Field(default=[], description="With none, everyone whom the provider knows.")
    builder_groups: list[str] = []
    admin_groups: list[str] = Field(default=[], description="With neither these nor builders', roles are set here.")


class _Stored(BaseModel):
    provider: OpenIdProvider
    sealed_secret: str


_PROVIDERS = Records("openid", _Stored, Text("provider", "登录服务"))


def provider(space: Workspace) -> OpenIdProvider | None:
    stored = _PROVIDERS.find(space.store, "provider")
    return stored.provider if stored else None


def set_provider(space: Workspace, given: OpenIdProvider, secret: str | None) -> None:
    """With no secret the old one stays, unless it would go to another provider."""
    from sayso.drivers.openid import discover

    with as_refusal():
        asyncio.run(discover(given.issuer))
    old = _PROVIDERS.find(space.store, "provider")
    kept = old.sealed_secret if old and old.provider.issuer == given.issuer else None
    if not (sealed := seal(space.store, secret) if secret else kept):
        raise RequestError("BAD_INPUT", Text("Give the client secret.", "请填写客户端密钥。"))
    _PROVIDERS.put(space.store, "provider", _Stored(provider=given, sealed_secret=sealed))


def remove_provider(space: Workspace) -> None:
    _PROVIDERS.delete(space.store, "provider")


def _stored(space: Workspace) -> _Stored:
    if stored := _PROVIDERS.find(space.store, "provider"):
        return stored
    raise NotFoundError("NOT_FOUND", Text("Single sign-on is not set up.", "尚未设置单点登录。"))


def set_out(space: Workspace, redirect_uri: str, page: str) -> tuple[str, str]:
    """Where to send the browser, and what it has to bring back."""
    from sayso.drivers.openid import Attempt, authorization_url, discover

    given = _stored(space).provider
    attempt = Attempt(secrets.token_urlsafe(24), secrets.token_urlsafe(24), secrets.token_urlsafe(48), redirect_uri)
    url = authorization_url(asyncio.run(discover(given.issuer)), given.client_id, given.scopes, attempt)
    return url, seal(space.store, json.dumps([vars(attempt), page, time.time() + ATTEMPT_LASTS_S]))


def come_back(space: Workspace, brought: str, state: str, code: str) -> tuple[str, str]:
    """The token for the browser's cookie, and the page that it set out from."""
    from sayso.drivers.openid import Attempt, claims_for, discover

    try:
        fields, page, until = json.loads(unseal(space.store, brought))
        attempt = Attempt(**fields)
        is_own = until > time.time() and hmac.compare_digest(attempt.state.encode(), state.encode())
    except (SaysoError, ValueError, TypeError):
        is_own = False
    if not is_own:
        message = Text(
            "This sign-in took too long, or began elsewhere. Try again.", "登录已超时，或不是从这里发起的，请重试。"
        )
        raise RequestError("SIGN_IN_FAILED", message)
    stored = _stored(space)
    described, secret = asyncio.run(discover(stored.provider.issuer)), unseal(space.store, stored.sealed_secret)
    claims = asyncio.run(claims_for(described, stored.provider.client_id, secret, code, attempt))
    return accounts.begin_sign_in(space, _account_for(space, stored.provider, claims), SIGN_IN_LASTS_S), page


def _role(given: OpenIdProvider, groups: set[str]) -> Role | None:
    if not groups.isdisjoint(map(spelled, given.admin_groups)):
        return "admin"
    if not groups.isdisjoint(map(spelled, given.builder_groups)):
        return "builder"
    return "runner" if given.admin_groups or given.builder_groups else None


def _account_for(space: Workspace, given: OpenIdProvider, claims: dict[str, Any]) -> Account:
    """Known by the provider's own id. A name can be changed there, so it never leads to an account that exists."""
    subject, name = (
        f"{claims['iss']} {claims['sub']}",
        str(claims.get(given.name_claim) or claims.get("email") or claims["sub"]),
    )
    listed = claims.get(given.groups_claim) or []
    # Keycloak writes a group as its path.
    groups = {spelled(str(each)).removeprefix("/") for each in (listed if isinstance(listed, list) else [listed])}
    account = next((each for each in users.everyone(space.store) if each.profile.get("subject") == subject), None)
    if (account and account.is_disabled) or (
        given.allowed_groups and groups.isdisjoint(map(spelled, given.allowed_groups))
    ):
        audit.record(space, account.id if account else name, "sign_in", succeeded=False)
        raise ForbiddenError(
            "FORBIDDEN", Text("Your account may not use Sayso. Ask an admin.", "你的账号无权使用 Sayso，请联系管理员。")
        )
    role, by = _role(given, groups), Actor(given.label, "admin")
    if account is None:
        profile = {"subject": subject}
        with contextlib.suppress(ValidationError):
            profile["email"] = UserProfile(email=claims.get("email") or "").email
        try:
            return accounts.enrol(space, name, "", role or "runner", groups, actor=by, **profile)
        except ConflictError:
            message = Text(
                f'Another account here is called "{name}". Sign in with its password, or ask an admin to remove it.',
                f"这里已有名为“{name}”的账号。请用它的密码登录，或请管理员先删除它。",
            )
            raise ConflictError("NAME_TAKEN", message) from None
    if groups - {""} != set(account.groups) or role not in (None, account.role):
        accounts.change(space, account.name, role=role, groups=groups, actor=by)
    return account
