"""Accounts, and the browsers that are signed in to them."""

import hashlib
import secrets
import time
from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from sayso.store.database import Store
from sayso.store.schema.team import sign_ins, users


@dataclass(frozen=True)
class Account:
    name: str
    role: Literal["admin", "builder", "runner"]
    groups: list[str]
    is_disabled: bool
    password_hash: str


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


def add(store: Store, account: Account) -> bool:
    insert = store.insert(users).values(vars(account)).on_conflict_do_nothing()
    with store.write() as db:
        return db.scalar(insert.returning(users.c.name)) is not None


def change(store: Store, name: str, **changes: Any) -> None:
    """A new password or a disabled account signs out every browser."""
    with store.write() as db:
        db.execute(users.update().filter_by(name=name).values(changes))
        if "password_hash" in changes or changes.get("is_disabled"):
            db.execute(sign_ins.delete().filter_by(user_name=name))


def remove(store: Store, name: str) -> None:
    with store.write() as db:
        db.execute(users.delete().filter_by(name=name))
        db.execute(sign_ins.delete().filter_by(user_name=name))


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
