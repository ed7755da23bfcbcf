"""Naming the elements of a live page: selectors from its accessibility tree, each checked to match one."""

import asyncio
import contextlib
import json
import re
import time
from collections.abc import Iterator
from typing import Any

from playwright.async_api import Error, Locator

from sayso.drivers.screens.browser.pagers import NEXT_PAGE, rank_as_next
from sayso.drivers.screens.browser.scripts import script
from sayso.drivers.screens.browser.tabs import ENTER_FRAME, Tabs
from sayso.drivers.screens.browser.views import PageElement
from sayso.drivers.screens.screen import Action
from sayso.flow.document import Effect

MAX_ELEMENTS = 120

_TYPED = {"textbox", "searchbox", "spinbutton"}
_TICKED = {"checkbox", "radio", "switch"}
_CLICKED = {"button", "link", "tab", "menuitem", "treeitem"}
_TABLES = {"table", "grid", "treegrid"}
_READ = {"heading", "status", "alert"}
_LISTED = _TYPED | _TICKED | _CLICKED | _TABLES | _READ | {"combobox", "listbox"}
_DRAWN_WITHIN_S = 3

COMMITS = re.compile(
    r"\b(delete|remove|pay|buy|submit|send|save|confirm|approve|reject|cancel|publish|post|transfer|refund|create|"
    r"accept|apply|archive|mark|reset|ship|void|revoke|disable|enable|unsubscribe|subscribe|checkout|order now|"
    r"add to|(log|sign) ?(out|off|up))\b|"
    r"删除|移除|支付|付款|购买|提交|发送|保存|确[认定]|批准|同意|通过|驳回|拒绝|取消|发布|转账|退款|下单|退出|注销|作废|发货|"
    r"[启停禁]用|重置|归档|标记|加入",
    re.IGNORECASE,
)
_SIGNS_IN = re.compile(r"(log|sign) ?(in|on)|登\s?[录陆]", re.IGNORECASE)
_FINDS = re.compile(r"^\W*(search|find|filter|show|view|previous|back|查\s?[询找看]|搜\s?索|筛选|上一页|返回)", re.I)
_FILE_LINK = re.compile(r"\.(xlsx?|csv|pdf|zip|docx?)(\?|$)", re.IGNORECASE)

# Where pages commonly say that something went through.
_SUCCESS = ":is([role=status], [role=alert], [class*=success], [class*=toast])"
_SUCCESS_WORDS = "success|saved|submitted|created|added|sent|updated|deleted|thank|成功|已保存|已提交|已发送|已删除"
_FAILURE_WORDS = "not |n.t |unsuccess|fail|error|未|不成功|失败"


def sign_of_success(selector: str | None = None) -> dict[str, Any]:
    """A `verify` that reads this element, or else any notice that speaks of success."""
    notice = f"{_SUCCESS} >> internal:has-text=/{_SUCCESS_WORDS}/i >> internal:has-not-text=/{_FAILURE_WORDS}/i"
    selector = selector or f"{notice} >> visible=true >> nth=0"
    return {"type": "browser_read", "props": {"selector": selector}, "expect": "result | length > 0", "within_s": 10}


def _effect(role: str, name: str, facts: dict[str, Any]) -> Effect:
    """Safe only where the element plainly navigates, searches or signs in."""
    if COMMITS.search(name) or COMMITS.search(re.sub(r"[\W_]", " ", facts["href"])):
        return Effect.IRREVERSIBLE
    leads_somewhere = facts["href"] and not facts["href"].startswith(("#", "javascript:")) and not facts["has_handler"]
    turns_page = NEXT_PAGE.match(name) and facts["form_method"] != "post"
    signs_in = _SIGNS_IN.search(name) and (facts["passwords"] == 1 or role == "link")
    is_safe = role == "tab" or leads_somewhere or facts["href"].startswith("#/") or turns_page or signs_in
    return Effect.READ if is_safe or _FINDS.match(name) else Effect.IRREVERSIBLE


def _node_type(role: str, facts: dict[str, Any]) -> str:
    if facts["type"] == "file":
        return "browser_upload"
    if facts["is_editable"] or role in _TYPED:
        return "browser_input"
    if role in ("combobox", "listbox"):
        return "browser_select"
    if facts["is_download"] or _FILE_LINK.search(facts["href"]):
        return "browser_download"
    kinds = ((_TICKED, "browser_check"), (_TABLES, "browser_read_table"), (_READ, "browser_read"))
    return next((type for roles, type in kinds if role in roles), "browser_click")


def _candidates(role: str, name: str, facts: dict[str, Any], by_content: bool) -> Iterator[str]:
    def quoted(text: str) -> str:
        return json.dumps(text, ensure_ascii=False)

    has_role = role not in ("generic", "text", "")
    # What is to be read changes from run to run, so it cannot be found by what it says today.
    if has_role and name and by_content:
        yield (named := f"role={role}[name={quoted(name)}]")
        if facts["row"]:
            yield f"tr:has(:text-is({quoted(facts['row'])})) >> {named}"
    yield from facts["css"]
    if has_role and (role in _TABLES | _READ or not name):
        yield f"role={role}"
    if facts["text"] and by_content:
        yield f"text={quoted(facts['text'])}"
    yield facts["path"]


async def describe(
    browser: Tabs, element: Locator, role: str, name: str, frame: str = "", to_read: bool = False
) -> PageElement | None:
    """None if no selector matches this element alone."""
    facts = await element.evaluate(script("element"), timeout=10_000)
    type = "browser_read" if to_read and role not in _TABLES else _node_type(role, facts)
    by_content = type != "browser_read" or role in _TYPED
    for candidate in _candidates(role, name, facts, by_content):
        # A page's own words must not be taken for a template.
        if "{{" in candidate or "{%" in candidate or "{#" in candidate:
            continue
        paths = await browser.matches(frame + candidate).evaluate_all(
            f"found => found.length === 1 ? [({script('element')}\n)(found[0]).path] : []"
        )
        if paths == [facts["path"]]:
            break
    else:
        return None
    name = name or facts["text"]
    effect = _effect(role, name, facts) if type == "browser_click" else None
    return PageElement(
        selector=frame + candidate,
        role=role,
        name="" if role in _TABLES and name == facts["text"] else name,
        node_type=type,
        effect=effect,
        verify=sign_of_success() if effect is Effect.IRREVERSIBLE else None,
        is_password=facts["type"] == "password",
        options=facts["options"],
        columns=(await element.evaluate(script("table")))["header"] if role in _TABLES else [],
        markup=facts["css"],
    )


async def identify(browser: Tabs, element: Locator, frame: str = "", to_read: bool = False) -> PageElement | None:
    """As `describe`, for an element whose role and name are not known yet."""
    tree = await element.aria_snapshot_json(mode="ai", timeout=2000)
    root = tree[0] if len(tree) == 1 and isinstance(tree[0], dict) else {}
    # A plain wrapper is left out of the tree, so the root may be something inside the element.
    path = f"e => ({script('element')}\n)(e).path"
    twin = element.page.locator(f"aria-ref={root.get('ref')}")
    is_itself = "ref" in root and await twin.evaluate(path, timeout=2000) == await element.evaluate(path, timeout=2000)
    role, name = (root["role"], root.get("name", "")) if is_itself else ("generic", "")
    return await describe(browser, element, role, name, frame, to_read)


async def effect_of_enter(box: Locator, element: PageElement) -> Effect | None:
    """None where Enter only makes a new line."""
    facts = await box.evaluate(script("element"), timeout=2000)
    if facts["tag"] != "input":
        return None
    searches = element.role == "searchbox" or _FINDS.match(element.name) or _FINDS.match(facts["submit"])
    signs_in = facts["passwords"] == 1 and _SIGNS_IN.search(facts["submit"])
    return Effect.READ if searches or signs_in else Effect.IRREVERSIBLE


async def looks_safe(browser: Tabs, action: Action) -> bool:
    """Whether a click or a key press only navigates, searches or signs in, going by the page."""
    with contextlib.suppress(Error):
        target = browser.element(action)
        if action.selector and (element := await identify(browser, target)):
            if action.verb == "press" and element.node_type == "browser_input":
                return await effect_of_enter(target, element) is not Effect.IRREVERSIBLE
            return element.effect is Effect.READ or element.node_type in ("browser_input", "browser_select")
    return False


async def next_page_of(browser: Tabs) -> str | None:
    return next((each.next for each in await elements_of(browser) if each.next), None)


async def settled_elements(browser: Tabs) -> list[PageElement]:
    """Once a page that draws itself by script has had time to."""
    deadline = time.monotonic() + _DRAWN_WITHIN_S
    while True:
        await browser.look(Action("wait"))
        found = []
        with contextlib.suppress(Error):
            found = await elements_of(browser)
        if any(each.node_type != "browser_read" for each in found) or time.monotonic() > deadline:
            return found
        await asyncio.sleep(0.25)


def _walk(nodes: Any, frames: tuple[str, ...] = ()) -> Iterator[tuple[dict[str, Any], tuple[str, ...]]]:
    for node in nodes:
        if isinstance(node, dict):
            if "ref" in node and (node["role"] in _LISTED or (node.get("cursor") == "pointer" and node.get("text"))):
                yield node, frames
            yield from _walk(node.get("children", []), (*frames, node["ref"]) if node["role"] == "iframe" else frames)


async def frame_prefix(browser: Tabs, frame: Locator, outer: str) -> str:
    described = await describe(browser, frame, "", "", outer)
    return f"{described.selector}{ENTER_FRAME}" if described else outer


async def _next_among(browser: Tabs, elements: list[PageElement]) -> str | None:
    ranked = []
    for each in elements:
        if each.effect and not each.selector.startswith("tr:"):
            rank = rank_as_next([each.name])
            if not each.name:
                with contextlib.suppress(Error):
                    marked = await browser.matches(each.selector).evaluate_all(script("pager"))
                    rank = rank_as_next(name for names in marked for name in names)
            ranked += [] if rank is None else [(rank, each.selector)]
    return min(ranked, key=lambda pair: pair[0])[1] if ranked else None


async def elements_of(browser: Tabs) -> list[PageElement]:
    """In the order of the page. On a crowded one, links and the controls of table rows give way to the rest."""
    listed = list(_walk(await browser.matches("body").aria_snapshot_json(mode="ai", timeout=5000)))
    names = [node.get("name") for node, _ in listed]

    def crowding(index: int) -> tuple[bool, bool]:
        is_plain_link = listed[index][0]["role"] == "link" and rank_as_next([names[index] or ""]) is None
        return bool(names[index]) and names.count(names[index]) > 3, is_plain_link

    async def described(node: dict[str, Any], frames: tuple[str, ...]) -> PageElement | None:
        try:
            prefix = ""
            for ref in frames:
                prefix = await frame_prefix(browser, browser.page.locator(f"aria-ref={ref}"), prefix)
            element = browser.page.locator(f"aria-ref={node['ref']}")
            return await describe(browser, element, node["role"], node.get("name", ""), prefix)
        except Error:  # it went away meanwhile
            return None

    chosen = sorted(sorted(range(len(listed)), key=crowding)[:MAX_ELEMENTS])
    found = [each for each in await asyncio.gather(*(described(*listed[index]) for index in chosen)) if each]
    following = await _next_among(browser, found)
    return [each.model_copy(update={"next": following}) if each.role in _TABLES else each for each in found]
