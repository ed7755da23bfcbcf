"""Expiring download links, for attachments that a channel cannot carry."""

import hashlib
import os
import re
import secrets
import time
from pathlib import Path

from sayso.errors import NotFoundError, StepError
from sayso.flow.values import File
from sayso.store import messages, mirror
from sayso.store.database import Store
from sayso.store.files import RunFiles, files_root, stored_path
from sayso.text import Text

LINK_DAYS = 7


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def link_to(store: Store, files: RunFiles, file: File) -> str:
    """A line of Markdown. It leads to a copy, which stays as it was sent."""
    # The server's own address is usually loopback, which would be a dead link for everyone who reads it.
    if not (address := os.environ.get("SAYSO_PUBLIC_URL", "").rstrip("/")):
        message = Text(
            f'This channel cannot carry "{file.name}", so it needs a download link. Nothing was sent. '
            "Set SAYSO_PUBLIC_URL to the address at which readers reach Sayso, or use a channel that takes the file.",
            f"该渠道无法直接发送“{file.name}”，需要改用下载链接，因此消息没有发出。"
            "请把 SAYSO_PUBLIC_URL 设为收件人能访问 Sayso 的网址，或改用能发送该文件的渠道。",
        )
        raise StepError("ATTACHMENT_NOT_SENDABLE", message)
    token, copy, now = secrets.token_hex(20), files.take_in(file), time.time()
    mirror.push(store.settings, files.folder.name)
    messages.add_download(store, _digest(token), stored_path(copy.path, store.settings), now + LINK_DAYS * 86_400)
    name = re.sub(r"([\[\]\\])", r"\\\1", " ".join(file.name.split()))
    return f"[{name}]({address}/files/{token}) " + str(Text(f"(for {LINK_DAYS} days)", f"（{LINK_DAYS} 天内有效）"))


def linked_file(store: Store, token: str) -> Path:
    path = messages.download_path(store, _digest(token))
    if path:
        mirror.pull(store.settings, path.partition("/")[0])
    if path is None or not (files_root(store.settings) / path).is_file():
        message = Text("This link has expired. Ask its sender for the file.", "该链接已失效，请向发送者索取文件。")
        raise NotFoundError("NOT_FOUND", message)
    return files_root(store.settings) / path
