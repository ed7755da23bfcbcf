"""Keeping the channels that messages go to, and the mailboxes that mail is read from."""

import asyncio
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from sayso.drivers.connections import Connections, ConnectionType, ConnectionView
from sayso.service.workspace import Workspace
from sayso.text import Text

Kind = Literal["channel", "mailbox"]


def _saved(kind: Kind) -> Connections[Any]:
    if kind == "mailbox":
        from sayso.drivers.mailboxes import MAILBOXES

        return MAILBOXES
    from sayso.drivers.channels.delivery import CHANNELS

    return CHANNELS


def types(kind: Kind) -> list[ConnectionType]:
    return _saved(kind).forms()


def views(space: Workspace, kind: Kind) -> list[ConnectionView]:
    return _saved(kind).views(space.store)


def save(space: Workspace, kind: Kind, name: str, type: str, settings: Mapping[str, Any]) -> ConnectionView:
    """Contacts nothing. A secret that is left out keeps its value."""
    saved = _saved(kind)
    return saved.put(space.store, name, saved.build(space.store, name, type, settings))


def remove(space: Workspace, kind: Kind, name: str) -> None:
    _saved(kind).remove(space.store, name)


def send_test(space: Workspace, name: str) -> None:
    from sayso.drivers.channels.channel import Message
    from sayso.drivers.channels.delivery import deliver

    words = Text(f'This is a test of the channel "{name}" in Sayso.', f"这是 Sayso 渠道“{name}”的测试消息。")
    asyncio.run(deliver(space.store, name, Message(str(words)), secrets.token_hex()))


def folders_of(space: Workspace, mailbox: str) -> list[str]:
    """Signs in, which tests the settings."""
    from sayso.drivers.mailboxes import open_mailbox

    return asyncio.run(asyncio.run(open_mailbox(space.store, mailbox)).folders())


def linked_file(space: Workspace, token: str) -> Path:
    from sayso.drivers.channels import links

    return links.linked_file(space.store, token)
