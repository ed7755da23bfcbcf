"""Commands that publish a workflow and open ways in to it."""

import sys
from typing import TYPE_CHECKING, Annotated, Any, Literal
from urllib.parse import quote

from sayso.cli.app import AsJson, Version, app, argument, option, workspace
from sayso.cli.commands.serve import DEFAULT_URL
from sayso.cli.given import agrees, explained, split_pairs
from sayso.cli.output import say, show
from sayso.text import Text

if TYPE_CHECKING:
    from sayso.service.publishing.releases import PublicationView

publication = app.group(
    "publication",
    "Set a workflow's form, webhook, callback, chat page and gate.",
    "设置表单、Webhook、回调、对话页和发布门槛。",
)

Off = Annotated[bool, option("Turn it off.", "关闭此项。", "--off")]
Renew = Annotated[bool, option("Replace its secret. The old one stops working.", "更换密钥，旧的随即失效。", "--renew")]


@app.command(
    "publish",
    "Pin a version for others to call. Keys, the webhook, the chat page, MCP and A2A all run that version.",
    "发布一个版本，供他人调用。API、Webhook、对话页、MCP 和 A2A 都运行这个版本。",
)
def publish(
    workflow: str,
    version: Version = None,
    yes: Annotated[
        bool, option("Give standing consent to its irreversible steps.", "预先授权其中不可撤销的步骤。", "--yes")
    ] = False,
    as_json: AsJson = False,
) -> None:
    from sayso.service.publishing import releases

    proposal = releases.propose(workspace(), workflow, version)
    if proposal.irreversible and not (as_json or proposal.held_back):
        say(Text("These steps cannot be undone:", "以下步骤无法撤销："))
        for step in proposal.irreversible:
            say(f"  {step.name} ({step.type}) {step.target}")
        question = Text("Let callers set them off without a confirmation?", "是否允许调用方无需确认就执行这些步骤？")
        yes = yes or (sys.stdin.isatty() and agrees(question))
        if not yes:
            say(
                Text(
                    "Each will wait for a confirmation. --yes gives consent.",
                    "每一步都将等待确认。加 --yes 可预先授权。",
                )
            )
    view = releases.publish(workspace(), workflow, version=version, consent=yes, fingerprint=proposal.fingerprint)
    _show(view, as_json, irreversible=proposal.irreversible)


@app.command("unpublish", "Close every way in. Keys and settings are kept.", "取消发布。密钥和设置会保留。")
def unpublish(workflow: str, as_json: AsJson = False) -> None:
    from sayso.service.publishing import releases

    _show(releases.unpublish(workspace(), workflow), as_json)


def _show(view: "PublicationView", as_json: bool, **more: Any) -> None:
    from sayso.service.address import public_url

    # Until a server has run here, the usual address is the best guess.
    name, options, server = view.workflow, view.options, public_url(workspace()) or DEFAULT_URL
    base = f"{server}/published/{quote(name, safe='')}"
    state = Text(f'"{name}" is published at version {view.version}.', f"“{name}”已发布第 {view.version} 版。")
    ways = [
        ("API", view.version and f"{base}/runs"),
        ("MCP", view.version and f"{server}/mcp"),
        ("A2A", view.version and base),
        ("Webhook", options.webhook and f"{base}/webhook"),
        (Text("Callback", "回调"), options.callback and options.callback.url),
        (Text("Chat page", "对话页"), options.chat and f"{base}/chat/{view.chat_token}"),
        (Text("Form", "表单"), options.form and f"{base}/form/{view.form_token}"),
        (Text("Gate", "发布门槛"), options.gate and f"{options.gate.data_set} ≥ {options.gate.min_pass_rate * 100:g}%"),
        *((Text("Secret, shown only now", "签名密钥（仅显示这一次）"), each) for each in view.new_secrets.values()),
    ]
    show(
        as_json,
        view.model_dump(mode="json") | more,
        state if view.version else Text(f'"{name}" is not published.', f"“{name}”未发布。"),
        *(f"  {label}: {value}" for label, value in ways if value),
    )


def _set(workflow: str, way: Any, given: dict[str, Any], off: bool, renew: bool, as_json: bool) -> None:
    """What is not given stays as it was."""
    from sayso.service.publishing import releases
    from sayso.service.publishing.options import Options

    before = releases.view(workspace(), workflow).options.model_dump()[way] or {}
    settings = before | {each: value for each, value in given.items() if value is not None}
    with explained():
        changes = Options.model_validate({way: None if off else settings})
    _show(releases.set_options(workspace(), workflow, changes, renew=way if renew else None), as_json)


@publication.command("show", "Show what is published, and its addresses.", "查看已发布的版本和调用地址。")
def show_publication(workflow: str, as_json: AsJson = False) -> None:
    from sayso.service.publishing import releases

    _show(releases.view(workspace(), workflow), as_json)


@publication.command("webhook", "Let signed events start runs.", "允许带签名的事件启动运行。")
def webhook(
    workflow: str,
    scheme: Annotated[
        Literal["sayso", "github", "token"] | None, option("How events are signed.", "事件的签名方式。")
    ] = None,
    inputs: Annotated[
        list[str] | None,
        option("Where an input is in the event.", "某项输入在事件中的位置。", "--input", metavar="NAME=body.PATH"),
    ] = None,
    event_id: Annotated[
        str | None, option("What identifies an event.", "用来识别重复事件的字段。", metavar="body.PATH")
    ] = None,
    off: Off = False,
    renew: Renew = False,
    as_json: AsJson = False,
) -> None:
    given = {"scheme": scheme, "inputs": dict(split_pairs(inputs)) or None, "event_id": event_id}
    _set(workflow, "webhook", given, off, renew, as_json)


@publication.command("callback", "Post each result, signed, to an address.", "把每次的结果签名后发到指定地址。")
def callback(
    workflow: str,
    url: Annotated[str | None, argument("The one before, if not given.", "不填则沿用之前的地址。")] = None,
    off: Off = False,
    renew: Renew = False,
    as_json: AsJson = False,
) -> None:
    _set(workflow, "callback", {"url": url}, off, renew, as_json)


@publication.command("form", "Offer the workflow's inputs as a form.", "把工作流的输入做成表单。")
def form(
    workflow: str,
    title: Annotated[str | None, option("The form's heading.", "表单标题。")] = None,
    needs_sign_in: Annotated[
        bool | None, option("Whether senders have to sign in.", "填写人是否需要登录。", "--sign-in/--by-link")
    ] = None,
    groups: Annotated[
        list[str] | None,
        option('Only for this group; "" for all.', '仅限该分组；"" 表示不限。', "--group", metavar="GROUP"),
    ] = None,
    off: Off = False,
    renew: Renew = False,
    as_json: AsJson = False,
) -> None:
    named = [group for group in groups if group] if groups else None
    _set(workflow, "form", {"title": title, "needs_sign_in": needs_sign_in, "groups": named}, off, renew, as_json)


@publication.command("chat", "Open a chat page to anyone who has its link.", "开放对话页，有链接的人都能使用。")
def chat_page(
    workflow: str,
    title: Annotated[str | None, option("The page's heading.", "页面标题。", metavar="TEXT")] = None,
    greeting: Annotated[str | None, option("Its first message.", "开场白。", metavar="TEXT")] = None,
    origins: Annotated[
        list[str] | None, option("A site that may embed the page.", "允许嵌入此页的网站。", "--origin", metavar="URL")
    ] = None,
    off: Off = False,
    renew: Renew = False,
    as_json: AsJson = False,
) -> None:
    _set(workflow, "chat", {"title": title, "greeting": greeting, "origins": origins or None}, off, renew, as_json)


@publication.command("gate", "Publish only versions that have reached a pass rate.", "只允许发布通过率达标的版本。")
def gate(
    workflow: str,
    data_set: Annotated[str | None, option("The cases to pass.", "须通过的数据集。", metavar="NAME")] = None,
    min_pass_rate: Annotated[float | None, option("From 0 to 1.", "最低通过率，0 到 1。", metavar="RATE")] = None,
    off: Off = False,
    as_json: AsJson = False,
) -> None:
    _set(workflow, "gate", {"data_set": data_set, "min_pass_rate": min_pass_rate}, off, False, as_json)
