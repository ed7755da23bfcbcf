"""Commands on the browser that workflows use, and the demo back office."""

import contextlib
import subprocess
import sys
import threading
from typing import Annotated

import typer

from sayso.cli.app import AsJson, app, say, show, workspace
from sayso.errors import RequestError, SaysoError
from sayso.text import Text

browser = typer.Typer(
    help="Install a browser for workflows, and manage the logins that it keeps.", rich_markup_mode=None
)
app.add_typer(browser, name="browser")


@browser.command("install")
def install_browser(as_json: AsJson = False) -> None:
    """Download Chromium, unless Chrome, Edge or Chromium is installed."""
    from sayso.drivers.screens.browser.launch import INSTALL_COMMAND, installed_browser

    found = installed_browser()
    if not found and subprocess.run(INSTALL_COMMAND, stdout=sys.stderr, check=False).returncode:
        message = Text(
            "Chromium could not be downloaded. Install Chrome, Edge or Chromium as you would any program.",
            "无法下载 Chromium。请按常规方式安装 Chrome、Edge 或 Chromium。",
        )
        raise SaysoError("MISSING_BROWSER", message)
    name = found or "Chromium"
    show(as_json, {"browser": name}, Text(f"Workflows will use {name}.", f"工作流将使用 {name}。"))


@browser.command("profiles")
def list_profiles(as_json: AsJson = False) -> None:
    """List the profiles, with the sites that each has logins or cookies for."""
    from sayso.service import browser_profiles

    views = browser_profiles.views(workspace())
    lines = "\n".join(f"{view.name}\t{', '.join(view.sites)}" for view in views)
    show(as_json, [view.model_dump(mode="json") for view in views], lines)


@browser.command("forget")
def forget_profile(name: str, as_json: AsJson = False) -> None:
    """Forget a profile's logins."""
    from sayso.service import browser_profiles

    browser_profiles.forget(workspace(), name)
    show(as_json, {"name": name}, Text("Forgotten.", "已清除。"))


@app.command("demo")
def demo(port: Annotated[int, typer.Option(min=1, max=65535)] = 8765) -> None:
    """Run a small back office on this machine, for the browser examples."""
    from sayso.examples.back_office import PASSWORD, USER, BackOffice
    from sayso.service.demo import connect

    try:
        office = BackOffice(port)
    except OSError:
        message = Text(
            f"Port {port} is taken. Choose another with --port.", f"端口 {port} 已被占用，请用 --port 换一个。"
        )
        raise RequestError("PORT_IN_USE", message) from None
    with office, contextlib.suppress(KeyboardInterrupt):
        connect(workspace(), office)
        say(
            Text(
                f"The demo back office is at {office.url} (user {USER}, password {PASSWORD}). Ctrl-C stops it.\n"
                'The secret "demo_password" and the channel "demo_office" are set for the two back office examples.',
                f"演示后台已启动：{office.url}/zh/（用户名 {USER}，密码 {PASSWORD}），按 Ctrl-C 停止。\n"
                "已设置密钥“demo_password”和渠道“demo_office”，现在可以运行两个后台示例。",
            )
        )
        threading.Event().wait()
