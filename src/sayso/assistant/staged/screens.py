"""Clauses about a web page. A selector comes from the page itself, or is left as a gap."""

from sayso.assistant.outline import Raw, Step, gap, ref
from sayso.assistant.reading.words import first_of, has, identifier, rx
from sayso.assistant.retrieval import nearest
from sayso.assistant.staged.conditions import member
from sayso.assistant.staged.state import Data, Work
from sayso.assistant.visiting import page_after
from sayso.text import Text

_SIGNS_IN = r"\b(?:log|sign)(?:s|ging|ing)? ?(?:in|on)(?:to)?\b|登录|登陆"
_USES_A_PAGE = rf"{_SIGNS_IN}|\b(?:click|browser|screenshot|fill in|type .* (?:in|into))\b|点击|浏览器|截图|填写"
_OPENS = r"^(?:open|go to|visit|browse)\b|打开|进入"
_NODE_TYPES = {
    "browser_screenshot": r"screenshot|截图|截屏",
    "browser_download": r"^(?:download|export)\b|^下载",
    "browser_click": r"^(?:click|press|tap|submit|go to|open)\b|点击|^提交|^进入|^打开",
    "browser_select": r"^(?:select|choose)\b|^选择",
    "browser_input": r"^(?:type|enter|fill|search for)\b|输入|填",
    "browser_read_table": (
        r"^(?:read|get|copy|collect|scrape|grab)\b.*\b(?:table|list|rows|orders)\b"
        r"|(?:读取|抓取|采集).*(?:表|订单)"
    ),
    "browser_read": r"^(?:read|copy)\b|读取",
}


async def use_page(work: Work, text: str) -> bool:
    """Whether the clause was about a page."""
    is_open = work.last("browser_open") is not None
    names_a_place = has(r"<U>|\b(?:system|site|portal|website|page)\b|系统|网站|后台", text)
    is_in_book = any(work.legend.words(marker) != work.legend[marker] for marker in rx("<U>").findall(text))
    opens = has(f"{_OPENS}|{_SIGNS_IN}", text) and (has("<U>", text) or (names_a_place and not is_open))
    if opens and (is_in_book or not has("<U>", text) or has(_USES_A_PAGE, work.desk.words)):
        missing = gap(Text(f"the address for: {work.said(text)}", f"网址：{work.said(text)}"))
        work.add(
            "page", "browser_goto" if is_open else "browser_open", url=next(iter(work.legend.all("U", text)), missing)
        )
        if has(_SIGNS_IN, text):
            await _sign_in(work, text)
        return True
    if not is_open or has("<U>", text):
        return False
    if has(_SIGNS_IN, text) and not has(r"^click|点击", text):
        await _sign_in(work, text)
    elif (type := first_of(_NODE_TYPES, text)) == "browser_screenshot":
        work.files = [work.add("picture", type, path=next(iter(work.legend.all("F", text)), "page.png")).id]
    elif type and not (type == "browser_download" and work.data and work.data.kind == "table"):
        await _act(work, type, text)
    else:
        return False
    return True


async def _sign_in(work: Work, text: str) -> None:
    named = rx(r"\bas (?:user )?(<Q>|[\w.@-]+)").search(text)
    user = work.said(named[1]).strip("\"'“”") if named else None
    secret = work.named("secret", text)
    password = (
        ref(member("secrets", secret)) if secret else gap(Text("the secret that holds the password", "保存密码的密钥"))
    )
    known = await page_after(work.desk, _so_far(work))
    boxes = [each for each in known.elements if each.node_type == "browser_input"] if known else []
    buttons = [each for each in known.elements if each.role == "button"] if known else []
    steps = [
        (
            "user",
            "browser_input",
            [box for box in boxes if not box.is_password],
            {"input_value": user or ref(work.ask_for("user", "text"))},
        ),
        ("password", "browser_input", [box for box in boxes if box.is_password], {"input_value": password}),
        ("login", "browser_click", [each for each in buttons if has(_SIGNS_IN, each.name)] or buttons, {}),
    ]
    for id, type, elements, props in steps:
        _add(work, id, type, elements[0].node(id, **props) if elements else None, props, f"{work.said(text)} ({id})")


async def _act(work: Work, type: str, text: str) -> None:
    props: Raw = {}
    if type in ("browser_input", "browser_select"):
        quoted, data = work.legend.all("Q", text), work.data
        columns = nearest(work.said(text), {column.name: column.name for column in work.sheet.columns}, 1)
        if data and data.kind == "record" and columns:
            value = ref(member(data.expression, columns[0]))
        else:
            value = (
                work.said(quoted[0]) if quoted else ref(work.ask_for(identifier(work.said(text).split()[-1]), "text"))
            )
        props = {"input_value" if type == "browser_input" else "option": value}
    page = await page_after(work.desk, _so_far(work))
    elements = {each.selector: each for each in page.elements if each.node_type == type} if page else {}
    named = nearest(
        work.said(text), {key: f"{each.name} {' '.join(each.columns)}" for key, each in elements.items()}, 1
    )
    chosen = named[0] if named else next(iter(elements)) if len(elements) == 1 and type != "browser_click" else None
    id = type.removeprefix("browser_").replace("input", "typed")
    step = _add(work, id, type, elements[chosen].node(id, **props) if chosen else None, props, work.said(text))
    if type in ("browser_read", "browser_read_table"):
        work.data = Data(step.id, "table" if type == "browser_read_table" else "text", node=step.id)
    elif type == "browser_download":
        work.files = [step.id]


def _add(work: Work, id: str, type: str, seen: Raw | None, props: Raw, words: str) -> Step:
    unseen = props | {"selector": gap(Text(f"the element for: {words}", f"页面元素：{words}"))}
    step = work.add(id, type, **(seen["props"] if seen else unseen))
    step.options = {key: value for key, value in (seen or {}).items() if key in ("effect", "verify")}
    return step


def _so_far(work: Work) -> list[Raw]:
    return [
        {"type": step.type, "props": step.props, **step.options}
        for step in work.made
        if step.type.startswith("browser_")
    ]
