"""Commands on channels and mailboxes."""

from typing import Annotated, Literal

import typer

from sayso.cli.app import AsJson, app, show, workspace
from sayso.cli.pairs import read_pairs
from sayso.text import Text

channel = typer.Typer(help="Set up where messages go.", rich_markup_mode=None)
mailbox = typer.Typer(help="Set up mailboxes to read over IMAP.", rich_markup_mode=None)
app.add_typer(channel, name="channel")
app.add_typer(mailbox, name="mailbox")

Kind = Literal["channel", "mailbox"]
Settings = Annotated[list[str] | None, typer.Argument(help="NAME=VALUE. With NAME=- the value is asked for.")]


def _save(kind: Kind, name: str, type: str, settings: list[str] | None, as_json: bool) -> None:
    from sayso.service import channels

    view = channels.save(workspace(), kind, name, type, read_pairs(settings))
    words = Text(f"Saved. Try it with: sayso {kind} test {name}", f"已保存。测试：sayso {kind} test {name}")
    show(as_json, view.model_dump(), words)


def _list(kind: Kind, as_json: bool) -> None:
    from sayso.service import channels

    views = channels.views(workspace(), kind)
    show(as_json, [view.model_dump() for view in views], "\n".join(f"{view.name}  {view.type}" for view in views))


def _remove(kind: Kind, name: str, as_json: bool) -> None:
    from sayso.service import channels

    channels.remove(workspace(), kind, name)
    show(as_json, {"name": name}, Text("Removed.", "已移除。"))


@channel.command("types")
def list_types(as_json: AsJson = False) -> None:
    """List the types of channel and their settings. Those in brackets are optional."""
    from sayso.service import channels

    types = channels.types("channel")
    lines = [
        f"{each.type:16}"
        + " ".join(name if name in each.settings["required"] else f"[{name}]" for name in each.settings["properties"])
        for each in types
    ]
    show(as_json, [each.model_dump() for each in types], "\n".join(lines))


@channel.command("add")
def add_channel(name: str, type: str, settings: Settings = None, as_json: AsJson = False) -> None:
    """Add or replace a channel. Nothing is sent."""
    _save("channel", name, type, settings, as_json)


@channel.command("list")
def list_channels(as_json: AsJson = False) -> None:
    """List the channels."""
    _list("channel", as_json)


@channel.command("test")
def test_channel(name: str, as_json: AsJson = False) -> None:
    """Send a test message."""
    from sayso.service import channels

    channels.send_test(workspace(), name)
    show(as_json, {"name": name}, Text("Sent.", "已发送。"))


@channel.command("remove")
def remove_channel(name: str, as_json: AsJson = False) -> None:
    """Remove a channel."""
    _remove("channel", name, as_json)


@mailbox.command("add")
def add_mailbox(name: str, settings: Settings = None, as_json: AsJson = False) -> None:
    """Add or replace a mailbox: host, user, password, and optionally security (tls, starttls, none) and port."""
    _save("mailbox", name, "imap", settings, as_json)


@mailbox.command("list")
def list_mailboxes(as_json: AsJson = False) -> None:
    """List the mailboxes."""
    _list("mailbox", as_json)


@mailbox.command("test")
def test_mailbox(name: str, as_json: AsJson = False) -> None:
    """Sign in and list the folders."""
    from sayso.service import channels

    folders = channels.folders_of(workspace(), name)
    show(as_json, folders, "\n".join(folders))


@mailbox.command("remove")
def remove_mailbox(name: str, as_json: AsJson = False) -> None:
    """Remove a mailbox's settings."""
    _remove("mailbox", name, as_json)
