"""Commands that publish a workflow and open ways in to it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any
from urllib.parse import quote

import typer
from pydantic import ValidationError

from sayso.cli.app import AsJson, app, say, show, workspace
from sayso.errors import RequestError
from sayso.flow.explain import explain
from sayso.text import Text

key = typer.Typer(help="API keys of a published workflow.", rich_markup_mode=None)
app.add_typer(key, name="key")
publication = typer.Typer(help="A workflow's webhook, callback, chat page and gate.", rich_markup_mode=None)
app.add_typer(publication, name="publication")

Off = Annotated[bool, typer.Option("--off", help="Turn it off.")]
Renew = Annotated[bool, typer.Option("--renew", help="Replace its secret. The old one stops working.")]


@contextmanager
def explained() -> Iterator[None]:
    """For options that are checked by building the model that the API uses."""
    try:
        yield
    except ValidationError as error:
        raise RequestError("BAD_INPUT", explain(error.errors()[0])) from None


@app.command()
def publish(
    name: str,
    version: Annotated[int | None, typer.Option(min=1, max=10**9, help="The latest, if not given.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Give standing consent to its irreversible steps.")] = False,
    as_json: AsJson = False,
) -> None:
    """Pin a version for keys, the webhook, the chat page, MCP and A2A to run."""
    from sayso.service.publishing import releases

    proposal = releases.propose(workspace(), name, version)
    if proposal.irreversible and not (as_json or proposal.held_back):
        say(Text("These steps cannot be undone:", "以下步骤无法撤销："))
        for step in proposal.irreversible:
            say(f"  {step.name} ({step.type}) {step.target}")
        question = Text("Let callers set them off without a confirmation?", "是否允许调用方无需确认就执行这些步骤？")
        yes = yes or (sys.stdin.isatty() and typer.confirm(str(question)))
        if not yes:
            say(
                Text(
                    "Each will wait for a confirmation. --yes gives consent.",
                    "每一步都将等待确认。加 --yes 可预先授权。",
                )
            )
    view = releases.publish(workspace(), name, version=version, consent=yes, fingerprint=proposal.fingerprint)
    _show(view, as_json, irreversible=[step.model_dump() for step in proposal.irreversible])


@app.command()
def unpublish(name: str, as_json: AsJson = False) -> None:
    """Close every way in. Keys and settings are kept."""
    from sayso.service.publishing import releases

    _show(releases.unpublish(workspace(), name), as_json)


def _show(view: Any, as_json: bool, **more: Any) -> None:
    from sayso.service.address import public_url

    name, options, server = view.workflow, view.options, public_url(workspace()) or ""
    base = f"{server}/published/{quote(name, safe='')}"
    state = Text(f'"{name}" is published at version {view.version}.', f"“{name}”已发布第 {view.version} 版。")
    ways = [
        (Text("API", "API"), view.version and f"{base}/runs"),
        (Text("MCP", "MCP"), view.version and f"{server}/mcp"),
        (Text("A2A", "A2A"), view.version and base),
        (Text("Webhook", "Webhook"), options.webhook and f"{base}/webhook"),
        (Text("Callback", "回调"), options.callback and options.callback.url),
        (Text("Chat page", "对话页"), options.chat and f"{base}/chat/{view.chat_token}"),
        (Text("Gate", "发布门槛"), options.gate and f"{options.gate.data_set} ≥ {options.gate.min_pass_rate * 100:g}%"),
        *((Text("Secret, shown only now", "签名密钥（仅显示这一次）"), each) for each in view.new_secrets.values()),
    ]
    lines = [state if view.version else Text(f'"{name}" is not published.', f"“{name}”未发布。")]
    words = "\n".join([*map(str, lines), *(f"  {label}: {value}" for label, value in ways if value)])
    show(as_json, view.model_dump(mode="json") | more, words)


def _set(name: str, option: Any, given: dict[str, Any], off: bool, renew: bool, as_json: bool) -> None:
    """What is not given stays as it was."""
    from sayso.service.publishing import releases
    from sayso.service.publishing.options import Options

    before = releases.view(workspace(), name).options.model_dump()[option] or {}
    settings = before | {each: value for each, value in given.items() if value is not None}
    with explained():
        changes = Options.model_validate({option: None if off else settings})
    _show(releases.set_options(workspace(), name, changes, renew=option if renew else None), as_json)


@publication.command("show")
def show_publication(name: str, as_json: AsJson = False) -> None:
    """Show what is published, and its addresses."""
    from sayso.service.publishing import releases

    _show(releases.view(workspace(), name), as_json)


@publication.command()
def webhook(
    name: str,
    scheme: Annotated[str | None, typer.Option(help="How events are signed: sayso or github.")] = None,
    inputs: Annotated[list[str] | None, typer.Option("--input", metavar="NAME=body.PATH")] = None,
    event_id: Annotated[str | None, typer.Option(metavar="body.PATH", help="What identifies an event.")] = None,
    off: Off = False,
    renew: Renew = False,
    as_json: AsJson = False,
) -> None:
    """Let signed events start runs."""
    mapped = dict(pair.partition("=")[::2] for pair in inputs) if inputs else None
    _set(name, "webhook", {"scheme": scheme, "inputs": mapped, "event_id": event_id}, off, renew, as_json)


@publication.command()
def callback(
    name: str,
    url: Annotated[str | None, typer.Argument()] = None,
    off: Off = False,
    renew: Renew = False,
    as_json: AsJson = False,
) -> None:
    """Post each result, signed, to an address."""
    _set(name, "callback", {"url": url}, off, renew, as_json)


@publication.command("chat")
def chat_page(
    name: str,
    title: str | None = None,
    greeting: str | None = None,
    origins: Annotated[list[str] | None, typer.Option("--origin", help="A site that may embed the page.")] = None,
    off: Off = False,
    renew: Renew = False,
    as_json: AsJson = False,
) -> None:
    """Open a chat page to anyone who has its link."""
    _set(name, "chat", {"title": title, "greeting": greeting, "origins": origins or None}, off, renew, as_json)


@publication.command()
def gate(
    name: str,
    data_set: str | None = None,
    min_pass_rate: Annotated[float | None, typer.Option(help="From 0 to 1.")] = None,
    off: Off = False,
    as_json: AsJson = False,
) -> None:
    """Publish only versions that have reached a pass rate."""
    _set(name, "gate", {"data_set": data_set, "min_pass_rate": min_pass_rate}, off, False, as_json)


@key.command("add")
def add_key(
    name: str,
    label: Annotated[str, typer.Argument(help="Who will use it.")],
    expires_in_days: float | None = None,
    per_minute: int = 60,
    at_once: int = 10,
    as_json: AsJson = False,
) -> None:
    """Make a key. It is shown only this once."""
    from sayso.service.publishing import keys

    with explained():
        request = keys.KeyRequest(label=label, expires_in_days=expires_in_days, per_minute=per_minute, at_once=at_once)
    made = keys.create(workspace(), name, request)
    if not as_json:
        say(Text("Keep this key now. It is not shown again.", "请立即保存此密钥，它不会再次显示。"), err=True)
    show(as_json, made.model_dump(mode="json"), made.key)


@key.command("list")
def list_keys(name: str, as_json: AsJson = False) -> None:
    """List a workflow's keys."""
    from sayso.service.publishing import keys

    found = keys.of_workflow(workspace(), name)
    lines = (f"{each.id}  {each.hint}  {each.status:8} {each.label}" for each in found)
    show(as_json, [each.model_dump(mode="json") for each in found], "\n".join(lines))


@key.command("revoke")
def revoke_key(name: str, key_id: str, as_json: AsJson = False) -> None:
    """Revoke a key for good."""
    from sayso.service.publishing import keys

    keys.revoke(workspace(), name, key_id)
    show(as_json, {"id": key_id}, Text("Revoked.", "已吊销。"))
