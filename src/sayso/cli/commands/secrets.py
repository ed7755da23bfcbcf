"""Commands on stored secrets."""

from sayso.cli.app import AsJson, app, workspace
from sayso.cli.given import ask_if_in_use, read_secret
from sayso.cli.output import REMOVED, see, show, show_each
from sayso.errors import NotFoundError
from sayso.text import Text, suggest

secret = app.group("secret", "Keep passwords and keys, encrypted.", "加密保存密码和密钥。")


@secret.command(
    "set",
    "Store a secret. It is asked for, or is standard input less its final newline.",
    "保存密钥。会提示输入，也可以从标准输入读取（去掉末尾的换行）。",
)
def set_secret(name: str, as_json: AsJson = False) -> None:
    from sayso.store import secrets

    secrets.put(workspace().store, name, read_secret(name, whole=True))
    placeholder = "{{ secrets." + name + " }}"
    show(as_json, {"name": name}, Text(f"Stored. Use it as {placeholder}.", f"已保存，用法：{placeholder}。"))


@secret.command("list", "List the names of the stored secrets.", "列出已保存密钥的名称。")
def list_secrets(as_json: AsJson = False) -> None:
    none = Text("No secrets yet.", "还没有密钥。") + see("secret set")
    show_each(as_json, list(workspace().known("secret")), lambda name: [name], none)


@secret.command("remove", "Remove a secret.", "删除密钥。")
def remove_secret(name: str, as_json: AsJson = False) -> None:
    from sayso.store import secrets

    ask_if_in_use("secret", name)
    if not secrets.delete(workspace().store, name):
        cause = Text(f'There is no secret "{name}".', f"没有名为“{name}”的密钥。")
        raise NotFoundError("NOT_FOUND", cause + suggest(name, workspace().known("secret")))
    show(as_json, {"name": name}, REMOVED)
