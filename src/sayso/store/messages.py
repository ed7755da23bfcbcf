"""What channels keep: the parts of a message that have arrived, and download links."""

import time

import sqlalchemy as sa

from sayso.store.database import Store
from sayso.store.schema.messages import downloads, sent_parts


def record_part(store: Store, message: str, number: int) -> None:
    with store.write() as db:
        db.execute(store.insert(sent_parts).values(message=message, number=number).on_conflict_do_nothing())


def parts_sent(store: Store, message: str) -> set[int]:
    with store.read() as db:
        return set(db.scalars(sa.select(sent_parts.c.number).filter_by(message=message)))


def add_download(store: Store, token_digest: str, path: str, expires_at: float) -> None:
    with store.write() as db:
        db.execute(downloads.delete().where(downloads.c.expires_at < time.time()))
        db.execute(downloads.insert().values(token_digest=token_digest, path=path, expires_at=expires_at))


def download_path(store: Store, token_digest: str) -> str | None:
    """None once the link has expired."""
    is_live = (downloads.c.token_digest == token_digest) & (downloads.c.expires_at > time.time())
    with store.read() as db:
        path: str | None = db.scalar(sa.select(downloads.c.path).where(is_live))
    return path
