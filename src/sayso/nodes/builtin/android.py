"""Working an app on an Android device."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Literal

from sayso.drivers.screens.screen import Action
from sayso.nodes import Effect, File, Props, Step, Text, prop
from sayso.nodes.screens.declaring import PictureProps, Typed, screen_node

android_node = partial(
    screen_node,
    worker="android",
    caveat=Text("Not yet tried on a real device. iOS is not supported yet.", "尚未在真机上试用，暂不支持 iOS。"),
)


class OpenProps(Props):
    package: str = prop(
        "App",
        "应用包名",
        pattern=r"^[A-Za-z]\w*(\.\w+)*$",
        help=Text("Such as com.example.erp", "例如 com.example.erp"),
    )
    device: str | None = prop(
        "Device",
        "设备",
        None,
        help=Text("Its serial number, if several are connected.", "连接了多台设备时，填写序列号。"),
    )
    restart: bool = prop("Start it afresh", "重新启动应用", False)


class ElementProps(Props):
    selector: str = prop(
        "Element",
        "元素",
        min_length=1,
        help=Text("Its text, @ and its resource id, or an XPath.", "元素的文字、@ 加资源 ID，或 XPath。"),
    )


class InputProps(ElementProps):
    input_value: Typed | None = prop("Text", "输入内容")


class SwipeProps(Props):
    direction: Literal["up", "down", "left", "right"] = prop(
        "The finger moves",
        "滑动方向",
        "up",
        choices={
            "up": Text("Up", "向上"),
            "down": Text("Down", "向下"),
            "left": Text("Left", "向左"),
            "right": Text("Right", "向右"),
        },
    )


class PressProps(Props):
    key: Literal["back", "home", "enter"] = prop(
        "Key",
        "按键",
        "back",
        choices={"back": Text("Back", "返回"), "home": Text("Home", "主屏"), "enter": Text("Enter", "回车")},
    )


async def _act(step: Step, action: Action, en: str, zh: str, serial: str | None = None) -> Any:
    from sayso.nodes.screens import acting, native

    return await acting.act(step, await native.device_of(step, serial), action, Text(en, zh))


@android_node(
    "android_open",
    Text("Open a phone app", "打开手机应用"),
    Text("Open an app on an Android device.", "在安卓设备上打开应用。"),
    keywords="mobile 安卓 手机",
    example={"package": "com.example.erp"},
)
async def android_open(props: OpenProps, step: Step) -> None:
    action = Action("open", value=props.package, options={"restart": props.restart})
    await _act(step, action, f"Opening {props.package}", f"正在打开 {props.package}", props.device)


@android_node(
    "android_tap",
    Text("Tap in an app", "手机点击"),
    Text("Tap an element in an Android app.", "点击安卓应用中的元素。"),
    effect=Effect.IRREVERSIBLE,
    example={"selector": "Submit"},
)
async def android_tap(props: ElementProps, step: Step) -> None:
    action = Action("click", props.selector, "enabled")
    await _act(step, action, f"Tapping {props.selector}", f"正在点击 {props.selector}")


@android_node(
    "android_input",
    Text("Type in an app", "手机输入"),
    Text("Replace the text in a box of an Android app.", "在安卓应用的输入框中填写内容。"),
    example={"selector": "@com.example.erp:id/name", "input_value": "Acme"},
)
async def android_input(props: InputProps, step: Step) -> None:
    action = Action("type", props.selector, "editable", props.input_value or "")
    await _act(step, action, f"Typing into {props.selector}", f"正在填写 {props.selector}")


@android_node(
    "android_swipe", Text("Swipe in an app", "手机滑动"), Text("Swipe across an Android screen.", "在安卓屏幕上滑动。")
)
async def android_swipe(props: SwipeProps, step: Step) -> None:
    await _act(step, Action("swipe", value=props.direction), "Swiping", "正在滑动")


def _effect_of_key(props: Mapping[str, Any]) -> Effect:
    return Effect.READ if props.get("key", "back") in ("back", "home") else Effect.IRREVERSIBLE


@android_node(
    "android_press",
    Text("Press a phone key", "手机按键"),
    Text("Press Back, Home or Enter on an Android device.", "在安卓设备上按返回、主屏或回车键。"),
    effect=_effect_of_key,
)
async def android_press(props: PressProps, step: Step) -> None:
    await _act(step, Action("press", value=props.key), f"Pressing {props.key}", f"正在按 {props.key}")


@android_node(
    "android_read",
    Text("Read from an app", "读取手机内容"),
    Text("Read the text of an element in an Android app.", "读取安卓应用中某个元素的文字。"),
    example={"selector": "@com.example.erp:id/total"},
)
async def android_read(props: ElementProps, step: Step) -> str:
    action = Action("read", props.selector)
    return str(await _act(step, action, f"Reading {props.selector}", f"正在读取 {props.selector}"))


@android_node(
    "android_screenshot",
    Text("Save a phone screen as a picture", "手机截图"),
    Text("Save an Android screen as a picture, with secrets painted over.", "把安卓屏幕保存为图片，并遮盖密钥。"),
    effect=Effect.WRITE,
    example={"path": "screen.png"},
)
async def android_screenshot(props: PictureProps, step: Step) -> File:
    from sayso.nodes.screens import acting, native

    return await acting.save_picture(step, await native.device_of(step), props.path, props.replace)
