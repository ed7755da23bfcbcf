"""Commands on channels and mailboxes."""

from typing import TYPE_CHECKING, Annotated

from sayso.cli.app import AsJson, app, argument, workspace
from sayso.cli.given import ask_if_in_use, read_settings
from sayso.cli.output import REMOVED, SAVED, in_columns, see, show, show_each, try_it
from sayso.text import Text

if TYPE_CHECKING:
    from sayso.drivers.connections import ConnectionType
    from sayso.service.settings.channels import Kind

channel = app.group("channel", "Set up where messages go.", "设置消息发往哪里。")
mailbox = app.group("mailbox", "Set up mailboxes to read over IMAP.", "设置通过 IMAP 读取的邮箱。")

Settings = Annotated[
    list[str] | None,
    argument("NAME=VALUE. With NAME=- the value is asked for.", "名称=值。写成“名称=-”会提示输入。"),
]


def show_types(types: "list[ConnectionType]", as_json: bool) -> None:
    rows = []
    for each in types:
        names = (name if name in each.settings["required"] else f"[{name}]" for name in each.settings["properties"])
        rows.append([each.type, " ".join(names)])
    show(as_json, types, in_columns(rows))


def _save(kind: "Kind", name: str, type: str, settings: list[str] | None, as_json: bool) -> None:
    from sayso.service.settings import channels

    view = channels.save(workspace(), kind, name, type, read_settings(settings))
    show(as_json, view, SAVED + try_it(kind, name))


def _list(kind: "Kind", if_none: Text, as_json: bool) -> None:
    from sayso.service.settings import channels

    views = channels.views(workspace(), kind)
    show_each(as_json, views, lambda view: [view.name, view.type], if_none + see(f"{kind} add"))


def _remove(kind: "Kind", name: str, as_json: bool) -> None:
    from sayso.service.settings import channels

    ask_if_in_use(kind, name)
    channels.remove(workspace(), kind, name)
    show(as_json, {"name": name}, REMOVED)


@channel.command(
    "types",
    "List the types of channel and their settings. Those in brackets are optional.",
    "列出渠道类型及其设置。方括号中的可以不填。",
)
def list_types(as_json: AsJson = False) -> None:
    from sayso.service.settings import channels

    show_types(channels.types("channel"), as_json)


@channel.command("add", "Add or replace a channel. Nothing is sent.", "添加或替换渠道。不会发送消息。")
def add_channel(
    name: str,
    type: Annotated[str, argument("See: sayso channel types", "参见：sayso channel types")],
    settings: Settings = None,
    as_json: AsJson = False,
) -> None:
    _save("channel", name, type, settings, as_json)


@channel.command("list", "List the channels.", "列出渠道。")
def list_channels(as_json: AsJson = False) -> None:
    _list("channel", Text("No channels yet.", "还没有渠道。"), as_json)


@channel.command("test", "Send a test message.", "发送一条测试消息。")
def try_channel(name: str, as_json: AsJson = False) -> None:
    from sayso.service.settings import channels

    channels.send_test(workspace(), name)
    show(as_json, {"name": name}, Text("Sent.", "已发送。"))


@channel.command("remove", "Remove a channel.", "删除渠道。")
def remove_channel(name: str, as_json: AsJson = False) -> None:
    _remove("channel", name, as_json)


@mailbox.command(
    "add",
    "Add or replace a mailbox. Give host, user and password, and perhaps security (tls, starttls, none) and port.",
    "添加或替换邮箱。必填 host、user、password，可选 security（tls、starttls、none）和 port。",
)
def add_mailbox(name: str, settings: Settings = None, as_json: AsJson = False) -> None:
    _save("mailbox", name, "imap", settings, as_json)


@mailbox.command("list", "List the mailboxes.", "列出邮箱。")
def list_mailboxes(as_json: AsJson = False) -> None:
    _list("mailbox", Text("No mailboxes yet.", "还没有邮箱。"), as_json)


@mailbox.command("test", "Sign in and list the folders.", "登录邮箱并列出文件夹。")
def try_mailbox(name: str, as_json: AsJson = False) -> None:
    from sayso.service.settings import channels

    folders = channels.folders_of(workspace(), name)
    show(as_json, folders, *folders)


@mailbox.command("remove", "Remove a mailbox's settings.", "删除邮箱的设置。")
def remove_mailbox(name: str, as_json: AsJson = False) -> None:
    _remove("mailbox", name, as_json)
