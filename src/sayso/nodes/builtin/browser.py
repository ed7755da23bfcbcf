"""Opening web pages and working them."""

import re
from collections.abc import Mapping
from typing import Any, TypedDict
from urllib.parse import urlsplit

from sayso.drivers.screens.screen import Action
from sayso.nodes import Effect, Step, Text
from sayso.nodes.screens import browser_props as forms
from sayso.nodes.screens.declaring import screen_node

_HARMLESS_KEYS = re.compile(
    r"(Shift\+)?(Tab|Escape|Arrow\w+|Page(Up|Down)|Home|End)|(Control|Meta|ControlOrMeta)\+[Aa]"
)


class Opened(TypedDict):
    url: str
    title: str


async def browse(step: Step, action: Action, en: str, zh: str) -> Any:
    from sayso.nodes.screens import browsing

    return await browsing.browse(step, action, Text(en, zh))


async def _open(props: forms.GotoProps, step: Step, profile: str | None = None, video: bool = False) -> Opened:
    from sayso.nodes.screens.browsing import visiting

    host = urlsplit(props.url).hostname
    async with visiting(step, Text(f"Opening {host}", f"正在打开 {host}"), profile, opens=True) as visit:
        sight = await visit.open(step, props.action(), profile, video)
    return {"url": sight.place, "title": sight.title}


@screen_node(
    "browser_open",
    Text("Open a browser", "打开浏览器"),
    Text("Open a web page in a browser, for the steps that follow.", "在浏览器中打开网页，供后续步骤操作。"),
    keywords="website portal back office sign in login 网站 网页 后台 登录",
    example={"url": "https://erp.example.com/"},
)
async def browser_open(props: forms.OpenProps, step: Step) -> Opened:
    return await _open(props, step, props.profile, props.video)


@screen_node(
    "browser_goto",
    Text("Go to a page", "跳转网页"),
    Text("Go to another address in the open browser.", "在已打开的浏览器中转到另一个网址。"),
    keywords="navigate 访问 前往",
    example={"url": "https://erp.example.com/orders"},
)
async def browser_goto(props: forms.GotoProps, step: Step) -> Opened:
    return await _open(props, step)


@screen_node(
    "browser_input",
    Text("Type on a page", "网页输入"),
    Text("Replace the text in a box on the page.", "在网页的输入框中填写内容。"),
    keywords="fill enter form password 填写 录入 表单 密码",
    example={"selector": 'role=textbox[name="Customer"]', "input_value": "Acme"},
)
async def browser_input(props: forms.InputProps, step: Step) -> None:
    action = props.action(is_secret="secrets." in str(step.node.props.get("input_value")))
    await browse(step, action, f"Typing into {props.selector}", f"正在填写 {props.selector}")


@screen_node(
    "browser_click",
    Text("Click on a page", "网页点击"),
    Text("Click a button or a link on the page.", "点击网页上的按钮或链接。"),
    keywords="press submit button link 按钮 提交 链接",
    effect=Effect.IRREVERSIBLE,
    example={"selector": 'role=button[name="Save"]'},
)
async def browser_click(props: forms.ClickProps, step: Step) -> None:
    await browse(step, props.action(), f"Clicking {props.selector}", f"正在点击 {props.selector}")


@screen_node(
    "browser_select",
    Text("Choose on a page", "网页下拉选择"),
    Text("Choose an option in a drop-down list on the page.", "在网页的下拉框中选择一项。"),
    keywords="dropdown option 下拉框 选项",
    example={"selector": 'role=combobox[name="Region"]', "option": "North"},
)
async def browser_select(props: forms.SelectProps, step: Step) -> None:
    await browse(step, props.action(), f"Choosing in {props.selector}", f"正在选择 {props.selector}")


@screen_node(
    "browser_check",
    Text("Tick on a page", "网页勾选"),
    Text("Tick or clear a checkbox, or choose a radio button.", "勾选或取消复选框，或选中单选按钮。"),
    keywords="checkbox radio 复选框 单选",
    example={"selector": 'role=checkbox[name="Urgent"]'},
)
async def browser_check(props: forms.CheckProps, step: Step) -> None:
    await browse(step, props.action(), f"Ticking {props.selector}", f"正在勾选 {props.selector}")


def _effect_of_keys(props: Mapping[str, Any]) -> Effect:
    return Effect.READ if _HARMLESS_KEYS.fullmatch(str(props.get("keys"))) else Effect.IRREVERSIBLE


@screen_node(
    "browser_press",
    Text("Press keys on a page", "网页按键"),
    Text("Press a key or a combination, such as Enter.", "按下一个键或组合键，例如回车。"),
    keywords="keyboard shortcut 键盘 回车 快捷键",
    effect=_effect_of_keys,
    example={"keys": "Enter"},
)
async def browser_press(props: forms.PressProps, step: Step) -> None:
    await browse(step, props.action(), f"Pressing {props.keys}", f"正在按 {props.keys}")


@screen_node(
    "browser_hover",
    Text("Hover on a page", "网页悬停"),
    Text("Rest the pointer on an element, such as to open a menu.", "把鼠标停在元素上，例如展开菜单。"),
    example={"selector": "text=Reports"},
)
async def browser_hover(props: forms.HoverProps, step: Step) -> None:
    await browse(step, props.action(), f"Pointing at {props.selector}", f"正在指向 {props.selector}")


@screen_node(
    "browser_scroll",
    Text("Scroll a page", "网页滚动"),
    Text("Scroll the page or a part of it.", "滚动网页或其中的区域。"),
    example={"to": "bottom"},
)
async def browser_scroll(props: forms.ScrollProps, step: Step) -> None:
    await browse(step, props.action(), "Scrolling", "正在滚动")


@screen_node(
    "browser_upload",
    Text("Upload to a page", "网页上传"),
    Text("Give files to a file box or an upload button on the page.", "通过网页的文件框或上传按钮上传文件。"),
    keywords="attach 附件",
    effect=Effect.WRITE,
    example={"selector": "input[type=file]", "files": ["invoice.pdf"]},
)
async def browser_upload(props: forms.UploadProps, step: Step) -> None:
    paths = [str(step.files.readable(file)) for file in props.files]
    await browse(step, Action("upload", props.selector, "attached", paths), "Uploading", "正在上传")


@screen_node(
    "browser_wait",
    Text("Wait for a page", "等待网页"),
    Text("Wait until an element appears, goes or says something.", "等待某个元素出现、消失或显示指定文字。"),
    example={"selector": "role=status", "text": "Done"},
)
async def browser_wait(props: forms.WaitProps, step: Step) -> None:
    awaited = props.selector or props.url_contains
    await browse(step, props.action(), f"Waiting for {awaited}", f"正在等待 {awaited}")


@screen_node(
    "browser_dialog",
    Text("Answer the next pop-up", "处理网页弹窗"),
    Text(
        "Say how to answer the page's next confirm or prompt box. It goes before the click.",
        "设定如何回应网页的下一个确认框或输入框，放在点击之前。",
    ),
    keywords="alert confirm prompt 对话框 确认框",
)
async def browser_dialog(props: forms.DialogProps, step: Step) -> None:
    await browse(step, props.action(), "Getting ready for a pop-up", "准备处理弹窗")


@screen_node(
    "browser_tab",
    Text("Switch tab", "切换标签页"),
    Text("Go on in another tab of the browser.", "切换到浏览器的另一个标签页。"),
    keywords="window popup 窗口",
)
async def browser_tab(props: forms.TabProps, step: Step) -> None:
    await browse(step, props.action(), "Switching tab", "正在切换标签页")


@screen_node(
    "browser_frame",
    Text("Switch frame", "切换框架"),
    Text("Go on inside a frame of the page, or come back out.", "进入网页的内嵌框架，或回到主页面。"),
    keywords="iframe",
    example={"selector": "iframe#main"},
)
async def browser_frame(props: forms.FrameProps, step: Step) -> None:
    await browse(step, props.action(), "Switching frame", "正在切换框架")
