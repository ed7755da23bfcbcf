"""Secrets, encrypted at rest under a key that is kept outside the database."""

import os
from typing import TYPE_CHECKING

import sqlalchemy as sa
from filelock import FileLock

from sayso.errors import RequestError, StepError, StorageError
from sayso.store.database import Store
from sayso.store.schema.workspace import secrets
from sayso.text import Text

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

MAX_SECRET_CHARACTERS = 65_536


def _cipher(store: Store) -> "Fernet":
    from cryptography.fernet import Fernet

    if key := os.environ.get("SAYSO_SECRET_KEY"):
        return Fernet(key)
    path = store.settings.home / "secret.key"
    with FileLock(path.with_suffix(".lock")):
        if not path.exists() or not path.stat().st_size:
            with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
                file.write(Fernet.generate_key())
                file.flush()
                os.fsync(file.fileno())
        return Fernet(path.read_bytes())


def seal(store: Store, text: str) -> str:
    return _cipher(store).encrypt(text.encode()).decode()


def unseal(store: Store, sealed: str) -> str:
    from cryptography.fernet import InvalidToken

    try:
        return _cipher(store).decrypt(sealed).decode()
    except (InvalidToken, ValueError):
        raise StorageError(
            "WRONG_SECRET_KEY",
            Text(
                "The stored secrets were encrypted with another key. Restore secret.key in the data folder, "
                "set SAYSO_SECRET_KEY to it, or set the secrets again.",
                "密钥是用另一把主密钥加密的。请恢复 secret.key、设置 SAYSO_SECRET_KEY，或重新设置这些密钥。",
            ),
        ) from None


def put(store: Store, name: str, value: str) -> None:
    if not name.isidentifier():
        message = Text(
            "A secret's name has letters, digits and underscores only.", "密钥名称只能包含文字、数字和下划线。"
        )
        raise RequestError("BAD_INPUT", message)
    if not 0 < len(value) <= MAX_SECRET_CHARACTERS:
        message = Text(
            f"A secret has 1 to {MAX_SECRET_CHARACTERS:,} characters.",
            f"密钥长度应为 1 到 {MAX_SECRET_CHARACTERS:,} 个字符。",
        )
        raise RequestError("BAD_INPUT", message)
    sealed = seal(store, value)
    with store.write() as db:
        db.execute(store.upsert(secrets), {"name": name, "sealed": sealed})


def delete(store: Store, name: str) -> bool:
    with store.write() as db:
        return bool(db.execute(secrets.delete().where(secrets.c.name == name)).rowcount)


def names(store: Store) -> list[str]:
    with store.read() as db:
        return list(db.scalars(sa.select(secrets.c.name).order_by(secrets.c.name)))


_ALL = sa.select(secrets)


def values(store: Store) -> dict[str, str]:
    with store.read() as db:
        rows = db.execute(_ALL).all()
    return {row.name: unseal(store, row.sealed) for row in rows}


def get(store: Store, name: str) -> str:
    with store.read() as db:
        sealed = db.scalar(sa.select(secrets.c.sealed).where(secrets.c.name == name))
    if sealed is None:
        raise not_set(name)
    return unseal(store, sealed)


def not_set(name: str) -> StepError:
    return StepError(
        "MISSING_SECRET",
        Text(
            f'The secret "{name}" is not set. Run: sayso secret set {name}',
            f"密钥“{name}”尚未设置。请运行：sayso secret set {name}",
        ),
    )
