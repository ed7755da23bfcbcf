"""Conversations with the assistant. Each belongs to one person, and takes one turn at a time."""

import secrets
import time
from typing import Any

import sqlalchemy as sa

from sayso.errors import ConflictError, NotFoundError
from sayso.store.database import Store
from sayso.store.schema.conversations import conversations
from sayso.store.schema.workspace import versions
from sayso.text import Text

LEASE_S = 15

_STOP = ":stop"
_BUSY = Text(
    "Sayso is still working on the last message. Wait for its reply.", "Sayso 还在处理上一条消息，请等它回复。"
)


def add(store: Store, owner: str, title: str, body: dict[str, Any]) -> str:
    id = secrets.token_hex(12)
    with store.write() as db:
        db.execute(
            conversations.insert().values(
                id=id, owner=owner, title=title, body=body, updated_at=time.time(), held_until=0
            )
        )
    return id


def get(store: Store, owner: str, id: str) -> dict[str, Any]:
    with store.read() as db:
        row = db.execute(sa.select(conversations).filter_by(id=id, owner=owner)).first()
    if row is None:
        raise NotFoundError("NOT_FOUND", Text("There is no such conversation.", "找不到这个对话。"))
    activity = row.activity if row.held_until > time.time() else None
    return {
        **row.body,
        "id": id,
        "owner": owner,
        "title": row.title,
        "updated_at": row.updated_at,
        "activity": activity,
    }


def stamps(store: Store, ids: list[str]) -> dict[str, Any]:
    """For each, a value that is another whenever it has changed, or a saved workflow that it may show."""
    columns = (conversations.c[name] for name in ("id", "title", "updated_at", "turn", "held_until", "activity"))
    with store.read() as db:
        saved = db.execute(sa.select(versions.c.workflow, sa.func.max(versions.c.saved_at)).group_by("workflow"))
        library = hash(frozenset(saved))
        return {row.id: (row, library) for row in db.execute(sa.select(*columns).where(conversations.c.id.in_(ids)))}


def newest(store: Store, owner: str, limit: int) -> list[dict[str, Any]]:
    columns = conversations.c.id, conversations.c.title, conversations.c.updated_at
    query = sa.select(*columns).filter_by(owner=owner).order_by(conversations.c.updated_at.desc()).limit(limit)
    with store.read() as db:
        return [dict(row) for row in db.execute(query).mappings()]


def delete(store: Store, owner: str, id: str) -> None:
    get(store, owner, id)
    with store.write() as db:
        db.execute(conversations.delete().filter_by(id=id))


def begin_turn(store: Store, owner: str, id: str, activity: str) -> str:
    get(store, owner, id)
    turn, now = secrets.token_hex(8), time.time()
    free = conversations.update().filter_by(id=id).where(conversations.c.held_until <= now)
    with store.write() as db:
        if not db.execute(free.values(turn=turn, held_until=now + LEASE_S, activity=activity)).rowcount:
            raise ConflictError("BUSY", _BUSY)
    return turn


def change(store: Store, id: str, turn: str, **values: Any) -> bool:
    """Renews the lease. False if another turn has taken over, and then nothing is written."""
    values = {"held_until": time.time() + LEASE_S} | values
    with store.write() as db:
        return bool(db.execute(conversations.update().where(_is_ours(id, turn)).values(**values)).rowcount)


def _is_ours(id: str, turn: str) -> sa.ColumnElement[bool]:
    return sa.and_(conversations.c.id == id, conversations.c.turn.in_([turn, turn + _STOP]))


def tell_to_stop(store: Store, owner: str, id: str) -> None:
    """The turn may be in another process, so the word is left with its lease."""
    get(store, owner, id)
    turn = conversations.c.turn
    with store.write() as db:
        db.execute(conversations.update().filter_by(id=id).where(~turn.endswith(_STOP)).values(turn=turn + _STOP))


def is_told_to_stop(store: Store, id: str, turn: str) -> bool:
    with store.read() as db:
        return db.execute(sa.select(conversations.c.id).filter_by(id=id, turn=turn + _STOP)).first() is not None
