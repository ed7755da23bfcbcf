"""Commands on users, and the audit log."""

import sys
from typing import Annotated, Any, Literal

import typer

from sayso.cli.app import AsJson, app, show, workspace
from sayso.text import Text

user = typer.Typer(help="Let colleagues sign in, each with a role and groups.", rich_markup_mode=None)
app.add_typer(user, name="user")

RoleName = Literal["admin", "builder", "runner"]
Groups = Annotated[list[str] | None, typer.Option("--group", help='Repeat for several; "" for none.')]


def _password() -> str:
    if sys.stdin.isatty():
        return str(typer.prompt(str(Text("Password", "密码")), hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.buffer.readline().decode("utf-8-sig", errors="replace").rstrip("\r\n")


def _line(account: Any) -> str:
    disabled = Text("(disabled)", "（已停用）") if account.is_disabled else ""
    return f"{account.name:24} {account.role:8} {', '.join(account.groups)} {disabled}".rstrip()


@user.command("add")
def add_user(name: str, role: RoleName = "runner", groups: Groups = None, as_json: AsJson = False) -> None:
    """Add a user. The password is read from standard input."""
    from sayso.service import accounts

    added = accounts.add(workspace(), name, _password(), role, groups or ())
    show(as_json, added.model_dump(), _line(added))


@user.command("change")
def change_user(
    name: str,
    role: RoleName | None = None,
    groups: Groups = None,
    is_disabled: Annotated[bool | None, typer.Option("--disable/--enable")] = None,
    password: Annotated[bool, typer.Option("--password", help="Read a new one from standard input.")] = False,
    as_json: AsJson = False,
) -> None:
    """Change a user's role, groups or password, or disable the account."""
    from sayso.service import accounts

    changes: dict[str, Any] = {"role": role, "groups": groups or None, "is_disabled": is_disabled}
    changed = accounts.change(workspace(), name, **changes, password=_password() if password else None)
    show(as_json, changed.model_dump(), _line(changed))


@user.command("list")
def list_users(as_json: AsJson = False) -> None:
    """List the users."""
    from sayso.service import accounts

    users = accounts.everyone(workspace())
    nobody = Text("There are no users, only the owner.", "还没有用户，只有所有者。")
    show(as_json, [each.model_dump() for each in users], "\n".join(map(_line, users)) or nobody)


@user.command("remove")
def remove_user(name: str, as_json: AsJson = False) -> None:
    """Remove a user."""
    from sayso.service import accounts

    accounts.remove(workspace(), name)
    show(as_json, {"name": name}, Text("Removed.", "已删除。"))


@app.command()
def audit(
    search: Annotated[str, typer.Argument(help="Part of a user, an action or a subject.")] = "",
    limit: Annotated[int, typer.Option(min=1, max=10**9)] = 50,
    as_json: AsJson = False,
) -> None:
    """Show who did what, newest first."""
    from sayso.service.audit import newest

    entries = newest(workspace(), limit, search=search)
    lines = (
        f"{each.at.astimezone():%Y-%m-%d %H:%M:%S}  {'✓' if each.succeeded else '✗'} {each.actor:16} {each.action:24} "
        + each.subject
        for each in entries
    )
    show(as_json, [each.model_dump(mode="json") for each in entries], "\n".join(lines))
