"""Secrets, encrypted at rest under a key that is kept outside the database."""

import os
from collections.abc import Mapping
from functools import lru_cache, partial
from types import MappingProxyType
from typing import TYPE_CHECKING

import sqlalchemy as sa
from filelock import FileLock

from sayso.errors import RequestError, StepError, StorageError
from sayso.flow.checker.references import secret_not_set
from sayso.flow.masking import Masker, long_ones
from sayso.store.database import Store
from sayso.store.schema.workspace import secrets
from sayso.text import Text

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

MAX_SECRET_CHARACTERS = 65_536


def _key(store: Store) -> bytes:
    if key := os.environ.get("SAYSO_SECRET_KEY"):
        return os.fsencode(key)
    path = store.settings.home / "secret.key"
    if not (path.exists() and path.stat().st_size):
        from cryptography.fernet import Fernet

        with FileLock(path.with_suffix(".lock")), open(path, "ab", opener=partial(os.open, mode=0o600)) as file:
            if not file.tell():
                file.write(Fernet.generate_key())
                file.flush()
                os.fsync(file.fileno())
    return path.read_bytes()


def _cipher(key: bytes) -> "Fernet":
    from cryptography.fernet import Fernet

    try:
        return Fernet(key)
    except ValueError:
        message = Text(
            "SAYSO_SECRET_KEY, or secret.key in the data folder, is not a key. A key is 32 bytes in base64, "
            "as made by: openssl rand -base64 32",
            "SAYSO_SECRET_KEY 或数据目录中的 secret.key 不是有效的主密钥。主密钥是 32 字节的 base64 文本，"
            "可这样生成：openssl rand -base64 32",
        )
        raise StorageError("WRONG_SECRET_KEY", message) from None


def seal(store: Store, text: str) -> str:
    return _cipher(_key(store)).encrypt(text.encode()).decode()


def unseal(store: Store, sealed: str) -> str:
    return _decrypt(_key(store), sealed, Text("A stored credential", "已保存的凭据"))


def _decrypt(key: bytes, sealed: str, what: Text) -> str:
    from cryptography.fernet import InvalidToken

    try:
        return _cipher(key).decrypt(sealed).decode()
    except InvalidToken:
        message = Text(
            f"{what.en} was encrypted with another key. Restore secret.key in the data folder, "
            "set SAYSO_SECRET_KEY to that key, or enter it again.",
            f"{what.zh}是用另一把主密钥加密的。请恢复 secret.key、设置 SAYSO_SECRET_KEY，或重新填写。",
        )
        raise StorageError("WRONG_SECRET_KEY", message) from None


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


_ALL = sa.select(secrets.c.name, secrets.c.sealed).order_by(secrets.c.name)


def values(store: Store) -> Mapping[str, str]:
    return opened(store)[0]


def masker(store: Store) -> Masker:
    """For what is only shown. Nothing that a run computes with or sends goes through it."""
    return opened(store)[1]


def opened(store: Store) -> tuple[Mapping[str, str], Masker]:
    """`values` and `masker`, from one look at the database."""
    with store.read() as db:
        rows = tuple(db.execute(_ALL))
    return _decrypt_all(_key(store) if rows else b"", rows)


# Every run needs them all, and they seldom change.
@lru_cache(maxsize=1)
def _decrypt_all(key: bytes, rows: tuple[tuple[str, str], ...]) -> tuple[Mapping[str, str], Masker]:
    plain = {name: _decrypt(key, sealed, Text(f'The secret "{name}"', f"密钥“{name}”")) for name, sealed in rows}
    return MappingProxyType(plain), long_ones(plain.values())


def get(store: Store, name: str) -> str:
    if (value := values(store).get(name)) is None:
        raise not_set(name)
    return value


def not_set(name: str) -> StepError:
    return StepError("MISSING_SECRET", secret_not_set(name))
