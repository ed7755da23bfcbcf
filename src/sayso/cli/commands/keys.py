"""Commands on the API keys of a published workflow."""

from typing import Annotated

from sayso.cli.app import AsJson, app, argument, option, workspace
from sayso.cli.given import explained
from sayso.cli.output import say, see, show, show_each
from sayso.text import Text

key = app.group("key", "Keep the API keys of a published workflow.", "管理已发布工作流的 API 密钥。")

_IN_CHINESE = {"active": "有效", "expired": "已过期", "revoked": "已吊销"}


@key.command("add", "Make a key. It is shown only this once.", "创建密钥。只显示这一次。")
def add_key(
    workflow: str,
    label: Annotated[str, argument("Who will use it.", "由谁使用。")],
    expires_in_days: Annotated[float | None, option("Never, if not given.", "默认永不过期。", metavar="DAYS")] = None,
    per_minute: Annotated[int, option("New runs in a minute.", "每分钟最多启动多少个运行。", metavar="N")] = 60,
    at_once: Annotated[int, option("Runs at the same time.", "最多同时进行多少个运行。", metavar="N")] = 10,
    as_json: AsJson = False,
) -> None:
    from sayso.service.publishing import keys

    with explained():
        request = keys.KeyRequest(label=label, expires_in_days=expires_in_days, per_minute=per_minute, at_once=at_once)
    made = keys.create(workspace(), workflow, request)
    if not as_json:
        say(Text("Keep this key now. It is not shown again.", "请立即保存此密钥，它不会再次显示。"), err=True)
    show(as_json, made, made.key)


@key.command("list", "List a workflow's keys.", "列出工作流的密钥。")
def list_keys(workflow: str, as_json: AsJson = False) -> None:
    from sayso.service.publishing import keys

    show_each(
        as_json,
        keys.of_workflow(workspace(), workflow),
        lambda its: [its.id, its.hint, Text(its.status, _IN_CHINESE[its.status]), its.label],
        Text("No keys yet.", "还没有密钥。") + see("key add"),
    )


@key.command("revoke", "Revoke a key for good.", "永久吊销密钥。")
def revoke_key(
    workflow: str,
    key_id: Annotated[str, argument("As `sayso key list` shows it.", "可用 sayso key list 查看。")],
    as_json: AsJson = False,
) -> None:
    from sayso.service.publishing import keys

    keys.revoke(workspace(), workflow, key_id)
    show(as_json, {"id": key_id}, Text("Revoked.", "已吊销。"))
