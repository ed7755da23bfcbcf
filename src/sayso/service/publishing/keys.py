"""API keys. Each opens one published workflow."""

import datetime as dt
import secrets
import time
from typing import Literal

from pydantic import BaseModel, Field

from sayso.errors import NotFoundError
from sayso.service.accounts import audit
from sayso.service.actors import OWNER, Actor
from sayso.service.errors import UnidentifiedError
from sayso.service.limits import hidden_from
from sayso.service.publishing.calls import Caller
from sayso.service.publishing.options import PUBLICATIONS, AtOnce, Live, PerMinute, Strict, live
from sayso.service.workspace import Workspace
from sayso.store import api_keys, workflows
from sayso.store.api_keys import Key
from sayso.store.users import token_hash
from sayso.text import Text, suggest

MAX_KEYS_AT_ONCE = 100


class KeyRequest(Strict):
    label: str = Field(min_length=1, max_length=120, pattern=r"^[^\x00-\x1f]+$")
    expires_in_days: float | None = Field(default=None, gt=0, le=3660)
    per_minute: PerMinute = 60
    at_once: AtOnce = 10


class KeyView(BaseModel):
    id: str
    label: str
    hint: str
    status: Literal["active", "expired", "revoked"]
    per_minute: int
    at_once: int
    created_by: str
    created_at: dt.datetime
    expires_at: dt.datetime | None


class NewKey(KeyView):
    key: str


def _view(key: Key) -> KeyView:
    has_expired = key.expires_at is not None and key.expires_at <= time.time()
    status = "revoked" if key.revoked_at else "expired" if has_expired else "active"
    return KeyView.model_validate(vars(key) | {"status": status})


def create(space: Workspace, workflow: str, request: KeyRequest, *, actor: Actor = OWNER) -> NewKey:
    """The only time that the key itself is seen."""
    workflows.version(space.store, workflow)
    secret, now = f"sayso_{secrets.token_hex(24)}", time.time()
    key = Key(
        id=f"k{secrets.token_hex(6)}",
        workflow=workflow,
        label=request.label,
        key_hash=token_hash(secret),
        hint=f"sayso_…{secret[-4:]}",
        per_minute=request.per_minute,
        at_once=request.at_once,
        created_by=actor.name,
        created_at=now,
        expires_at=request.expires_in_days and now + request.expires_in_days * 86_400,
    )
    api_keys.add(space.store, key)
    audit.record(space, actor.name, "create_key", workflow, id=key.id, label=key.label)
    return NewKey(**dict(_view(key)), key=secret)


def of_workflow(space: Workspace, workflow: str) -> list[KeyView]:
    workflows.version(space.store, workflow)
    return [_view(key) for key in api_keys.where(space.store, workflow=workflow)]


def revoke(space: Workspace, workflow: str, id: str, *, actor: Actor = OWNER) -> None:
    if id not in (ids := [key.id for key in of_workflow(space, workflow)]):
        cause = Text(f'"{workflow}" has no key "{id}".', f"“{workflow}”没有编号为“{id}”的 API 密钥。")
        raise NotFoundError("NOT_FOUND", cause + suggest(id, ids))
    api_keys.revoke(space.store, id=id)
    audit.record(space, actor.name, "revoke_key", workflow, id=id)


def caller_with(space: Workspace, secret: str, way: str, workflow: str | None = None) -> Caller:
    """Whoever holds this key, which has to be for `workflow` if one is named."""
    key = next(iter(api_keys.where(space.store, key_hash=token_hash(secret))), None)
    if key is None or workflow not in (None, key.workflow):
        message = Text(
            "Send one of this workflow's API keys as: Authorization: Bearer KEY",
            "请提供该工作流的 API 密钥：Authorization: Bearer 密钥",
        )
        raise UnidentifiedError("WRONG_KEY", message)
    if (status := _view(key).status) != "active":
        state = Text("has expired", "已过期") if status == "expired" else Text("was revoked", "已被吊销")
        message = Text(f"This key {state.en}. Ask for a new one.", f"此 API 密钥{state.zh}，请申请新的密钥。")
        raise UnidentifiedError(f"KEY_{status.upper()}", message)
    return Caller(live(space, key.workflow), key.id, way, key.per_minute, key.at_once)


def callers_for(space: Workspace, actor: Actor, way: str) -> list[Caller]:
    """Someone who is signed in reaches every published workflow that they may see, within a new key's limits."""
    limits = KeyRequest(label=way)
    hidden = hidden_from(space, actor)
    published = (name for name, each in PUBLICATIONS.all(space.store).items() if each.release and name not in hidden)
    return [
        Caller(live(space, name), f"user {actor.name} {name}", way, limits.per_minute, limits.at_once, actor.name)
        for name in published
    ]


def offered_to_keys(space: Workspace, workflow: str) -> Live:
    """A workflow is described to strangers only while some key could call it."""
    if not any(_view(key).status == "active" for key in api_keys.where(space.store, workflow=workflow)):
        message = Text(
            f'"{workflow}" has no API key in use. Make one first.', f"“{workflow}”没有可用的 API 密钥，请先创建。"
        )
        raise NotFoundError("NOT_PUBLISHED", message)
    return live(space, workflow)
