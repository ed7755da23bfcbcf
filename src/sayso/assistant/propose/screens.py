"""Steps on a web page. A selector comes from the page itself, or is left as a gap."""

from typing import TYPE_CHECKING

from sayso.assistant.ground.expressions import member
from sayso.assistant.inspect import cues
from sayso.assistant.inspect.addresses import page_after
from sayso.assistant.outline import Step, as_text, flattened, gap, input_field, ref
from sayso.assistant.propose.data import Data
from sayso.assistant.propose.draft import Draft
from sayso.assistant.propose.moves import PAGE_CUES, Move
from sayso.assistant.words import has, nearest, pattern
from sayso.flow.editing import Json
from sayso.text import Text

if TYPE_CHECKING:
    from sayso.service.browser.pages import PageElement

_TYPES = {
    "click": "browser_click",
    "type": "browser_input",
    "select": "browser_select",
    "read table": "browser_read_table",
    "download": "browser_download",
}
_VALUES = {"browser_input": "input_value", "browser_select": "option"}


async def add(draft: Draft, move: Move) -> None:
    if move.kind == "open":
        address = draft.address(move)
        draft.add("page", "browser_goto" if draft.last("browser_open") else "browser_open", url=address and address.url)
    elif move.kind == "screenshot":
        draft.files = [draft.add("picture", "browser_screenshot", path="page.png").id]
    elif move.kind == "sign in":
        await _sign_in(draft, draft.next_words(cues.SIGN_IN))
    else:
        await _act(draft, _TYPES[move.kind], draft.next_words(PAGE_CUES[move.kind]))


async def _elements(draft: Draft) -> list["PageElement"]:
    steps = (step for step in flattened(draft.steps) if step.type.startswith("browser_"))
    page = await page_after(draft.job.context, [{"type": s.type, "props": s.props, **s.options} for s in steps])
    return page.elements if page else []


async def _sign_in(draft: Draft, said: str) -> None:
    named = pattern(r"\bas (?:user )?[\"“]?([\w.@-]*\w)").search(said)
    if not named:
        draft.fields.append(input_field("user", "text"))
    secret = next(
        (name for name in draft.job.context.inventory.known("secret") if name in draft.job.request.text), None
    )
    password = (
        ref(member("secrets", secret)) if secret else gap(Text("the secret that holds the password", "保存密码的密钥"))
    )
    elements = await _elements(draft)
    boxes = [each for each in elements if each.node_type == "browser_input"]
    buttons = [each for each in elements if each.role == "button"]
    user = named[1] if named else ref("input.user")
    _add(draft, "user", "browser_input", [box for box in boxes if not box.is_password], said, input_value=user)
    _add(draft, "password", "browser_input", [box for box in boxes if box.is_password], said, input_value=password)
    _add(draft, "login", "browser_click", [each for each in buttons if has(cues.SIGN_IN, each.name)] or buttons, said)


async def _act(draft: Draft, type: str, said: str) -> None:
    elements = {each.selector: each for each in await _elements(draft) if each.node_type == type}
    named = nearest(said, {key: f"{each.name} {' '.join(each.columns)}" for key, each in elements.items()}, 1)
    chosen = named or (list(elements) if len(elements) == 1 and type != "browser_click" else [])
    props = {_VALUES[type]: _value(draft, said)} if type in _VALUES else {}
    id = type.removeprefix("browser_").replace("input", "typed")
    step = _add(draft, id, type, [elements[each] for each in chosen], said, **props)
    if type == "browser_read_table":
        draft.data, draft.tables = Data(step.id, "reply", sent_as=f"{step.id}.rows"), {step.id: ref(step.id)}
    elif type == "browser_download":
        draft.files = [step.id]


def _value(draft: Draft, said: str) -> str:
    request, fields = draft.job.request, draft.data.fields if draft.data else {}
    if named := nearest(said, {name: name for name in fields}, 1):
        return ref(fields[named[0]])
    quoted = (request.phrase(span) for span in request.quotations)
    return next(
        (as_text(each[1:-1]) for each in quoted if each in said),
        gap(Text(f"the value for: {said}", f"要填的内容：{said}")),
    )


def _add(draft: Draft, id: str, type: str, elements: list["PageElement"], said: str, **props: str) -> Step:
    unseen: Json = {"props": props | {"selector": gap(Text(f"the element for: {said}", f"页面元素：{said}"))}}
    node = elements[0].node(id, **props) if elements else unseen
    step = draft.add(id, type, **node["props"])
    step.options = {name: node[name] for name in ("effect", "verify") if name in node}
    return step
