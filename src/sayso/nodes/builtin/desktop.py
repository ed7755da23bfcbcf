"""Working a desktop program."""

from functools import partial
from typing import Any, TypedDict

from sayso.drivers.screens.screen import Action
from sayso.nodes import Effect, File, Props, Step, Text, prop
from sayso.nodes.screens.declaring import PictureProps, Typed, screen_node

desktop_node = partial(
    screen_node,
    worker="desktop",
    caveat=Text("Not yet tried on real Windows or macOS.", "尚未在真实的 Windows 和 macOS 上试用。"),
)


class Window(TypedDict):
    title: str


class LaunchProps(Props):
    program: str = prop(
        "Program",
        "程序",
        min_length=1,
        help=Text("It must be listed in SAYSO_PROGRAMS.", "须已列在 SAYSO_PROGRAMS 中。"),
    )
    arguments: list[str] = prop("Arguments", "参数", [])
    title: str | None = prop(
        "Window title",
        "窗口标题",
        None,
        help=Text("Needed if another process opens the window.", "窗口由其他进程打开时需要填写。"),
    )


class WindowProps(Props):
    title: str = prop("Title contains", "标题包含", min_length=1)


class ControlProps(Props):
    selector: str = prop(
        "Control",
        "控件",
        min_length=1,
        help=Text("Such as button[name='OK'] or label=Name", "例如 button[name='确定'] 或 label=姓名"),
    )


class InputProps(ControlProps):
    input_value: Typed | None = prop("Text", "输入内容")


class SelectProps(ControlProps):
    option: str = prop("Option", "选项")


async def _act(step: Step, action: Action, en: str, zh: str) -> Any:
    from sayso.nodes.screens import acting, native

    return await acting.act(step, await native.window_of(step), action, Text(en, zh))


async def _attach(step: Step, title: str | None, pid: int | None) -> Window:
    from sayso.nodes.screens import acting, native

    step.progress(Text("Waiting for the window", "正在等待窗口"))
    found = await (await native.desktop_of(step)).attach(title, pid, acting.patience_s(step))
    step.keep("desktop", {"title": title, "pid": pid})
    return {"title": found}


@desktop_node(
    "desktop_launch",
    Text("Start a program", "启动程序"),
    Text("Start a desktop program and wait for its window.", "启动桌面程序并等待它的窗口出现。"),
    keywords="open application client 桌面 软件 客户端",
    effect=Effect.WRITE,
    example={"program": "notepad"},
)
async def desktop_launch(props: LaunchProps, step: Step) -> Window:
    from sayso.drivers.screens.desktop import launch
    from sayso.nodes.screens import native

    async def start() -> int:
        await step.claim()
        return launch(props.program, props.arguments)

    await native.desktop_of(step)
    return await _attach(step, props.title, await step.remember("launch", start))


@desktop_node(
    "desktop_window",
    Text("Find a window", "查找窗口"),
    Text("Go on in the program that has a window with this title.", "找到指定标题的窗口，后续步骤在该程序中操作。"),
    example={"title": "Ledger"},
)
async def desktop_window(props: WindowProps, step: Step) -> Window:
    return await _attach(step, props.title, (step.recall("desktop") or {}).get("pid"))


@desktop_node(
    "desktop_click",
    Text("Click in a program", "桌面点击"),
    Text("Click a button or another control in a desktop program.", "点击桌面程序中的按钮或其他控件。"),
    effect=Effect.IRREVERSIBLE,
    example={"selector": "button[name='OK']"},
)
async def desktop_click(props: ControlProps, step: Step) -> None:
    action = Action("click", props.selector, "enabled")
    await _act(step, action, f"Clicking {props.selector}", f"正在点击 {props.selector}")


@desktop_node(
    "desktop_input",
    Text("Type in a program", "桌面输入"),
    Text("Replace the text in a box of a desktop program.", "在桌面程序的输入框中填写内容。"),
    example={"selector": "label=Name", "input_value": "Acme"},
)
async def desktop_input(props: InputProps, step: Step) -> None:
    action = Action("type", props.selector, "editable", props.input_value or "")
    await _act(step, action, f"Typing into {props.selector}", f"正在填写 {props.selector}")


@desktop_node(
    "desktop_select",
    Text("Choose in a program", "桌面下拉选择"),
    Text("Choose an option in a list of a desktop program.", "在桌面程序的下拉框或列表中选择一项。"),
    example={"selector": "label=Region", "option": "North"},
)
async def desktop_select(props: SelectProps, step: Step) -> None:
    action = Action("select", props.selector, "enabled", [props.option])
    await _act(step, action, f"Choosing in {props.selector}", f"正在选择 {props.selector}")


@desktop_node(
    "desktop_read",
    Text("Read from a program", "读取桌面内容"),
    Text("Read the text of a control in a desktop program.", "读取桌面程序中某个控件的文字。"),
    example={"selector": "label=Total"},
)
async def desktop_read(props: ControlProps, step: Step) -> str:
    action = Action("read", props.selector)
    return str(await _act(step, action, f"Reading {props.selector}", f"正在读取 {props.selector}"))


@desktop_node(
    "desktop_screenshot",
    Text("Save a window as a picture", "窗口截图"),
    Text("Save the program's window as a picture, with secrets painted over.", "把程序窗口保存为图片，并遮盖密钥。"),
    effect=Effect.WRITE,
    example={"path": "window.png"},
)
async def desktop_screenshot(props: PictureProps, step: Step) -> File:
    from sayso.nodes.screens import acting, native

    return await acting.save_picture(step, await native.window_of(step), props.path, props.replace)
