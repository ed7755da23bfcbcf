"""Commands on the browser that workflows use, and the demo back office."""

import contextlib
import subprocess
import sys
import threading
from typing import Annotated

from sayso.cli.app import AsJson, app, option, workspace
from sayso.cli.output import say, show, show_each
from sayso.errors import RequestError, SaysoError
from sayso.text import Text

browser = app.group(
    "browser", "Install a browser, and manage the logins that it keeps.", "安装浏览器，管理它保存的登录状态。"
)


@browser.command(
    "install",
    "Download Chromium, unless Chrome, Edge or Chromium is here.",
    "下载 Chromium，已装有 Chrome、Edge 或 Chromium 则跳过。",
)
def install_browser(as_json: AsJson = False) -> None:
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


@browser.command(
    "profiles", "List the profiles, with the sites that each is signed in to.", "列出浏览器配置，以及各自登录过的网站。"
)
def list_profiles(as_json: AsJson = False) -> None:
    from sayso.service.browser import browser_profiles

    none = Text("No profile has been saved.", "还没有保存过浏览器配置。")
    show_each(as_json, browser_profiles.views(workspace()), lambda view: [view.name, ", ".join(view.sites)], none)


@browser.command("forget", "Forget a profile's logins.", "清除某个配置的登录状态。")
def forget_profile(name: str, as_json: AsJson = False) -> None:
    from sayso.service.browser import browser_profiles

    browser_profiles.forget(workspace(), name)
    show(as_json, {"name": name}, Text("Forgotten.", "已清除。"))


@app.command("demo", "Run a small back office for the browser examples.", "在本机启动演示后台，供浏览器示例使用。")
def demo(port: Annotated[int, option("Where it listens.", "监听的端口。", min=1, max=65535)] = 8765) -> None:
    from sayso.examples.back_office import PASSWORD, USER, BackOffice
    from sayso.service.library.demo import connect

    try:
        office = BackOffice(port)
    except OSError:
        message = Text(
            f"Port {port} is taken. Choose another with --port.", f"端口 {port} 已被占用，请用 --port 换一个。"
        )
        raise RequestError("CANNOT_LISTEN", message) from None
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
