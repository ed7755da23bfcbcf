"""Each browser node's props, and the action that they stand for."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from sayso.drivers.screens.screen import Action
from sayso.nodes import InPath, OutPath, Props, Text, Url, prop
from sayso.nodes.screens.declaring import Typed

_AsList = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
_HOW = Text(
    'Such as role=button[name="Save"], #total or text=Orders', '例如 role=button[name="保存"]、#total 或 text=订单'
)


def _selector(*default: None) -> Any:
    return prop("Element", "元素", *default, help=_HOW, widget="selector", min_length=1)


class GotoProps(Props):
    url: Url = prop("Address", "网址")
    wait_type: Literal["load", "domcontentloaded", "networkidle", "commit"] = prop(
        "Wait until",
        "等待到",
        "load",
        choices={
            "load": Text("The page has loaded", "页面加载完成"),
            "domcontentloaded": Text("Its text is there", "页面文字出现"),
            "networkidle": Text("The network is quiet", "网络空闲"),
            "commit": Text("It begins to arrive", "开始收到页面"),
        },
    )

    def action(self) -> Action:
        return Action("open", value=self.url, options={"until": self.wait_type})


class OpenProps(GotoProps):
    profile: str | None = prop(
        "Profile",
        "浏览器配置",
        None,
        max_length=100,
        help=Text(
            "Any name. Runs that use the same one keep its logins.", "任意名称。使用同一配置的运行会保留登录状态。"
        ),
    )
    video: bool = prop("Record a video", "录制视频", False)


class ElementProps(Props):
    selector: str = _selector()


class InputProps(ElementProps):
    input_value: Typed | None = prop("Text", "输入内容")
    by_key: bool = prop(
        "Always type key by key",
        "始终逐键输入",
        False,
        help=Text("For boxes that react to each key, even at the fast pace.", "用于对每次按键都有反应的输入框。"),
    )

    def action(self, is_secret: bool = False) -> Action:
        options = {"by_key": self.by_key, "is_secret": is_secret}
        return Action("type", self.selector, "editable", self.input_value or "", options)


class ClickProps(ElementProps):
    button: Literal["left", "right", "double"] = prop(
        "Button",
        "点击方式",
        "left",
        choices={"left": Text("Left", "单击"), "right": Text("Right", "右键"), "double": Text("Double", "双击")},
    )

    def action(self) -> Action:
        options = {"count": 2} if self.button == "double" else {"button": self.button}
        return Action("click", self.selector, "clickable", options=options)


class SelectProps(ElementProps):
    option: str | list[str] = prop("Option", "选项", help=Text("Its label or its value.", "选项的文字或值。"))

    def action(self) -> Action:
        return Action(
            "select", self.selector, "enabled", [self.option] if isinstance(self.option, str) else self.option
        )


class CheckProps(ElementProps):
    checked: bool = prop("Ticked", "勾选", True)

    def action(self) -> Action:
        return Action("check", self.selector, "enabled", self.checked)


class PressProps(Props):
    keys: str = prop("Keys", "按键", min_length=1, help=Text("Such as Enter or Control+A", "例如 Enter 或 Control+A"))
    selector: str | None = _selector(None)

    def action(self) -> Action:
        return Action("press", self.selector, "enabled", self.keys)


class HoverProps(ElementProps):
    def action(self) -> Action:
        return Action("hover", self.selector)


class ScrollProps(Props):
    selector: str | None = _selector(None)
    to: Literal["top", "bottom"] | int | None = prop(
        "How far",
        "滚动到",
        None,
        help=Text(
            "top, bottom, or pixels down. With none, the element is brought into view.",
            "top、bottom 或向下的像素数。不填则滚动到该元素可见。",
        ),
    )

    def action(self) -> Action:
        return Action("scroll", self.selector, value="bottom" if self.to is None and not self.selector else self.to)


class UploadProps(ElementProps):
    files: Annotated[list[InPath], _AsList] = prop("Files", "文件", min_length=1)


class DownloadProps(ElementProps):
    path: OutPath | None = prop(
        "Save as", "保存为", None, help=Text("By default, the site's name for it.", "默认用网站给出的文件名。")
    )
    replace: bool = prop("Replace an existing file", "覆盖已有文件", False)


class WaitProps(Props):
    exactly_one = ("selector", "url_contains")

    selector: str | None = _selector(None)
    state: Literal["visible", "hidden", "enabled"] = prop(
        "Until it is",
        "等到",
        "visible",
        choices={
            "visible": Text("Visible", "出现"),
            "hidden": Text("Gone", "消失"),
            "enabled": Text("Enabled", "可用"),
        },
    )
    text: str | None = prop("And it says", "且包含文字", None)
    url_contains: str | None = prop("Address contains", "网址包含", None)

    def action(self) -> Action:
        return Action("wait", self.selector, self.state, self.text, {"place": self.url_contains})


class ReadProps(ElementProps):
    attribute: str | None = prop(
        "Attribute", "属性", None, help=Text("Such as href, in place of the text.", "例如 href；不填则读取文字。")
    )
    url: Url | None = prop(
        "On another page",
        "在另一个页面读取",
        None,
        help=Text("Opened in a tab of its own, as a verify often needs.", "在单独的标签页中打开，常用于核对。"),
    )

    def action(self) -> Action:
        need: Literal["attached", "visible"] = "attached" if self.attribute else "visible"
        return Action("read", self.selector, need, options={"attribute": self.attribute})


class PagedProps(ElementProps):
    next: str | None = prop(
        "Next page",
        "下一页",
        None,
        widget="selector",
        help=Text(
            'The "Next" or "Load more" button. It is clicked until the end.',
            "“下一页”或“加载更多”按钮，会一直点到最后。",
        ),
    )
    max_pages: int | None = prop("Only the first pages", "最多读取页数", None, ge=1)


class TableProps(PagedProps):
    columns: list[str] = prop(
        "Column names", "列名", [], help=Text("From left to right, in place of the header.", "从左到右，用来代替表头。")
    )
    date_order: Literal["dmy", "mdy", "ymd"] | None = prop("Order of dates", "日期顺序", None)
    decimal: Literal[".", ","] | None = prop("Decimal mark", "小数点符号", None)
    text_columns: list[str] = prop("Keep as text", "保持为文本的列", [])

    def action(self) -> Action:
        options = {"next": self.next, "max_pages": self.max_pages, "is_table": True}
        return Action("read_all", self.selector, options=options)


class ListProps(PagedProps):
    attribute: str | None = prop("Attribute", "属性", None)

    def action(self) -> Action:
        options = {"next": self.next, "max_pages": self.max_pages, "attribute": self.attribute}
        return Action("read_all", self.selector, options=options)


class DialogProps(Props):
    accept: bool = prop("Press OK", "点击确定", True)
    text: Typed | None = prop("Text for a prompt", "输入内容", None)

    def action(self) -> Action:
        return Action("dialog", options={"accept": self.accept, "text": self.text})


class TabProps(Props):
    tab: str = prop(
        "Tab",
        "标签页",
        "newest",
        help=Text("newest, first, or part of its title or address.", "newest、first，或标题、网址的一部分。"),
    )
    close: bool = prop("Close the one that is left", "关闭原标签页", False)

    def action(self) -> Action:
        return Action("tab", value=self.tab, options={"close": self.close})


class FrameProps(Props):
    selector: str | None = prop(
        "Frame", "框架", None, help=Text("With none, back to the page itself.", "不填则回到主页面。")
    )

    def action(self) -> Action:
        return Action("frame", self.selector, "attached")


class ScreenshotProps(Props):
    path: OutPath = prop("Save as", "保存为", "page.png", pattern=r"(?i)\.(png|jpe?g|pdf)$")
    whole_page: bool = prop("The whole page", "整个页面", True)
    replace: bool = prop("Replace an existing file", "覆盖已有文件", False)
