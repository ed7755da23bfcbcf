"""Commands on users, and the audit log."""

import sys
from typing import TYPE_CHECKING, Annotated, Any, Literal

from sayso.cli.app import AsJson, app, argument, option, workspace
from sayso.cli.given import read_secret
from sayso.cli.output import REMOVED, in_columns, see, show, show_each
from sayso.errors import RequestError
from sayso.text import Text

if TYPE_CHECKING:
    from sayso.service.accounts import User

user = app.group("user", "Let colleagues sign in, each with a role and groups.", "让同事登录，并分配角色和分组。")

RoleName = Literal["admin", "builder", "runner"]
_ROLE = option("A runner runs workflows; a builder also edits them.", "runner 可运行工作流，builder 还可编辑。")
Groups = Annotated[
    list[str] | None,
    option('Repeat it for several; "" for none.', '可重复多次；"" 表示不分组。', "--group", metavar="GROUP"),
]


def _password() -> str:
    password = read_secret(Text("Password", "密码"))
    if sys.stdin.isatty() and read_secret(Text("Once more", "再输入一次")) != password:
        raise RequestError("BAD_INPUT", Text("The two passwords differ. Try again.", "两次输入的密码不一致，请重试。"))
    return password


def _cells(account: "User") -> list[object]:
    disabled = Text("(disabled)", "（已停用）") if account.is_disabled else ""
    return [account.name, account.role, ", ".join(account.groups), disabled]


@user.command("add", "Add a user. The password is asked for.", "添加用户。会提示输入密码。")
def add_user(
    name: str, role: Annotated[RoleName, _ROLE] = "runner", groups: Groups = None, as_json: AsJson = False
) -> None:
    from sayso.service import accounts

    added = accounts.add(workspace(), name, _password(), role, groups or ())
    show(as_json, added, in_columns([_cells(added)]))


@user.command(
    "change", "Change a role, groups or password, or disable the account.", "修改角色、分组或密码，或停用账号。"
)
def change_user(
    name: str,
    role: Annotated[RoleName | None, _ROLE] = None,
    groups: Groups = None,
    is_disabled: Annotated[
        bool | None, option("A disabled user cannot sign in.", "停用后无法登录。", "--disable/--enable")
    ] = None,
    password: Annotated[bool, option("Ask for a new one.", "输入新密码。", "--password")] = False,
    no_codes: Annotated[bool, option("Turn the second factor off.", "关闭两步验证。", "--no-second-factor")] = False,
    as_json: AsJson = False,
) -> None:
    from sayso.service import accounts

    changes: dict[str, Any] = {"role": role, "groups": groups or None, "is_disabled": is_disabled}
    changes["has_second_factor"] = False if no_codes else None
    changed = accounts.change(workspace(), name, **changes, password=_password() if password else None)
    show(as_json, changed, in_columns([_cells(changed)]))


@user.command("list", "List the users.", "列出用户。")
def list_users(as_json: AsJson = False) -> None:
    from sayso.service import accounts

    nobody = Text("There are no users, only the owner.", "还没有用户，只有所有者。") + see("user add")
    show_each(as_json, accounts.everyone(workspace()), _cells, nobody)


@user.command("remove", "Remove a user, and revoke the keys that they made.", "删除用户，并吊销其创建的 API 密钥。")
def remove_user(
    name: str,
    successor: Annotated[
        str | None,
        option(
            "Who takes over their questions, schedules and publications.", "由谁接手其待办、定时任务和发布。", "--to"
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    from sayso.service.admin import leaving

    leaving.remove(workspace(), name, successor)
    show(as_json, {"name": name}, REMOVED)


@app.command("audit", "Show who did what, newest first.", "查看谁做了什么，最新的在前。")
def audit(
    search: Annotated[str, argument("Part of a user, an action or a subject.", "用户、操作或对象的一部分。")] = "",
    limit: Annotated[int, option("How many to show.", "显示多少条。", min=1, max=10**9)] = 50,
    as_json: AsJson = False,
) -> None:
    from sayso.service.accounts.audit import newest

    show_each(
        as_json,
        newest(workspace(), limit, search=search),
        lambda entry: [
            f"{entry.at.astimezone():%Y-%m-%d %H:%M:%S}",
            "✓" if entry.succeeded else "✗",
            entry.actor,
            entry.action,
            entry.subject,
        ],
        Text("No entries.", "没有记录。"),
    )
