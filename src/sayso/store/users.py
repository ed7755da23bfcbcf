"""Accounts, and the browsers that are signed in to them."""

import hashlib
import secrets
import time
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import sqlalchemy as sa

from sayso.store.database import Store
from sayso.store.schema.publishing import api_keys
from sayso.store.schema.schedules import schedules
from sayso.store.schema.team import former_users, sign_ins, users


@dataclass(frozen=True)
class Account:
    name: str
    role: Literal["admin", "builder", "runner"]
    groups: list[str]
    is_disabled: bool
    password_hash: str
    id: str = ""
    profile: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Former:
    id: str
    name: str
    removed_at: float
    successor: str


def token_hash(token: str) -> str:
    """Tokens are long and random, so a fast hash is enough."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def everyone(store: Store) -> list[Account]:
    with store.read() as db:
        return [Account(*row) for row in db.execute(sa.select(users).order_by(users.c.name))]


def find(store: Store, name: str) -> Account | None:
    with store.read() as db:
        row = db.execute(sa.select(users).filter_by(name=name)).first()
    return Account(*row) if row else None


def former(store: Store) -> list[Former]:
    """In the order in which they were removed."""
    with store.read() as db:
        return [Former(*row) for row in db.execute(sa.select(former_users).order_by(former_users.c.removed_at))]


def add(store: Store, account: Account) -> Account | None:
    """The account with its id, or None if the name is taken."""
    with store.write() as db:
        before = db.scalar(sa.select(sa.func.count()).select_from(former_users).filter_by(name=account.name))
        account = replace(account, id=f"{account.name}#{before + 1}" if before else account.name)
        insert = store.insert(users).values(vars(account)).on_conflict_do_nothing()
        return account if db.scalar(insert.returning(users.c.name)) else None


def change_profile(store: Store, name: str, **changes: Any) -> None:
    with store.write() as db:
        profile = db.scalar(sa.select(users.c.profile).filter_by(name=name).with_for_update()) or {}
        db.execute(users.update().filter_by(name=name).values(profile=profile | changes))


def change(store: Store, name: str, **changes: Any) -> None:
    """A new password or a disabled account signs out every browser."""
    with store.write() as db:
        db.execute(users.update().filter_by(name=name).values(changes))
        if "password_hash" in changes or changes.get("is_disabled"):
            db.execute(sign_ins.delete().filter_by(user_name=name))


def remove(store: Store, account: Account, successor: str) -> None:
    """Their keys are revoked, and their schedules and questions pass to the successor."""
    now = time.time()
    with store.write() as db:
        if not db.execute(users.delete().filter_by(id=account.id)).rowcount:
            return
        db.execute(sign_ins.delete().filter_by(user_name=account.name))
        db.execute(former_users.insert(), vars(Former(account.id, account.name, now, successor)))
        db.execute(former_users.update().filter_by(successor=account.id).values(successor=successor))
        db.execute(schedules.update().filter_by(set_by=account.id).values(set_by=successor))
        db.execute(api_keys.update().filter_by(created_by=account.id, revoked_at=None).values(revoked_at=now))


def begin_sign_in(db: sa.Connection, name: str, lasts_s: float) -> str:
    token, now = secrets.token_urlsafe(32), time.time()
    db.execute(sign_ins.delete().where(sign_ins.c.expires_at < now))
    db.execute(sign_ins.insert().values(token_hash=token_hash(token), user_name=name, expires_at=now + lasts_s))
    return token


def signed_in(store: Store, token: str) -> Account | None:
    query = sa.select(users).join(sign_ins, sign_ins.c.user_name == users.c.name).where(~users.c.is_disabled)
    with store.read() as db:
        row = db.execute(
            query.where(sign_ins.c.token_hash == token_hash(token), sign_ins.c.expires_at > time.time())
        ).first()
    return Account(*row) if row else None


def end_sign_in(store: Store, token: str) -> None:
    with store.write() as db:
        db.execute(sign_ins.delete().filter_by(token_hash=token_hash(token)))
