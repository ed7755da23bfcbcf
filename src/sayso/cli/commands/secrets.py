"""Commands on stored secrets."""

import sys

import typer

from sayso.cli.app import AsJson, app, show, workspace
from sayso.errors import NotFoundError
from sayso.text import Text, suggest

secret = typer.Typer(help="Keep passwords and keys, encrypted.", rich_markup_mode=None)
app.add_typer(secret, name="secret")


@secret.command("set")
def set_secret(name: str, as_json: AsJson = False) -> None:
    """Store standard input, less its final newline."""
    from sayso.store import secrets

    if sys.stdin.isatty():
        value = typer.prompt(name, hide_input=True, err=True)
    else:
        value = sys.stdin.buffer.read().decode("utf-8-sig")
        value = value.removesuffix("\r\n") if value.endswith("\r\n") else value.removesuffix("\n")
    secrets.put(workspace().store, name, value)
    show(
        as_json,
        {"name": name},
        Text(f"Stored. Use it as {{{{ secrets.{name} }}}}.", f"已保存，用法：{{{{ secrets.{name} }}}}。"),
    )


@secret.command("list")
def list_secrets(as_json: AsJson = False) -> None:
    """List the names of the stored secrets."""
    names = list(workspace().known("secret"))
    show(as_json, names, "\n".join(names))


@secret.command("delete")
def delete_secret(name: str, as_json: AsJson = False) -> None:
    """Forget a secret."""
    from sayso.store import secrets

    if not secrets.delete(workspace().store, name):
        cause = Text(f'There is no secret "{name}".', f"没有名为“{name}”的密钥。")
        raise NotFoundError("NOT_FOUND", cause + suggest(name, workspace().known("secret")))
    show(as_json, {"name": name}, Text("Deleted.", "已删除。"))
