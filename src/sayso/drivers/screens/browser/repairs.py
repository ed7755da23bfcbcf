"""What a selector that no longer matches may have meant."""

import contextlib
import difflib
import re

from playwright.async_api import Error

from sayso.drivers.screens.browser.elements import COMMITS
from sayso.drivers.screens.browser.tabs import Tabs
from sayso.drivers.screens.browser.views import HEIGHT, WIDTH, Box, Candidate, PageElement
from sayso.drivers.screens.screen import Action

MAX_CANDIDATES = 8
_NODE_TYPES = {
    "type": {"browser_input"},
    "select": {"browser_select"},
    "check": {"browser_check"},
    "upload": {"browser_upload"},
    "click": {"browser_click", "browser_download"},
    "download": {"browser_click", "browser_download"},
    "read": {"browser_read"},
    "read_all": {"browser_read_table"},
}
_LIKE_ENOUGH = 0.45
# "Save as draft" looks much like "Save", and does something else.
_CHANGES_MEANING = re.compile(r"\b(draft|as|and|all|copy|template|cancel|not|don t)\b|草稿|暂存|另存|并|全部|取消|不")


def _gist(selector: str) -> str:
    named = re.findall(r'"((?:[^"\\]|\\.)*)"|\'([^\']*)\'', selector)
    return _words("".join(named[-1]) if named else re.split(r"[#.= ]", selector)[-1])


def _words(name: str) -> str:
    return re.sub(r"[\W_]+", " ", name).strip().casefold()


def _likeness(wanted: str, element: PageElement) -> float:
    gists = filter(None, [_words(element.name), *map(_gist, element.markup)])
    return max((difflib.SequenceMatcher(None, wanted, gist).ratio() for gist in gists), default=0)


def candidates(action: Action, elements: list[PageElement]) -> list[PageElement]:
    """The elements that the action could work: those of the same role first, and then the most alike."""
    wanted, named = _gist(action.selector or ""), re.match(r"role=(\w+)", action.selector or "")
    role = named[1] if named else "button" if action.verb == "click" else None

    def closeness(element: PageElement) -> float:
        is_same_sort = COMMITS.search(wanted) and COMMITS.search(element.name)
        return _likeness(wanted, element) + (element.role == role) / 2 + bool(is_same_sort) / 4

    fitting = [each for each in elements if each.node_type in _NODE_TYPES.get(action.verb, ())]
    return sorted(fitting, key=closeness, reverse=True)[:MAX_CANDIDATES]


def likeliest(action: Action, elements: list[PageElement]) -> PageElement | None:
    """The candidate that stands out, if one does. Otherwise a person has to choose."""
    wanted, found = _gist(action.selector or ""), candidates(action, elements)
    if not found or found[0].role == "heading":
        return None
    best, rivals = found[0], [each for each in found[1:] if each.role == found[0].role]
    if action.verb == "click" and COMMITS.search(f"{wanted} {best.name}"):
        means_else = set(_CHANGES_MEANING.findall(_words(best.name))) != set(_CHANGES_MEANING.findall(wanted))
        if means_else or any(COMMITS.search(each.name) for each in rivals):
            return None
    likeness = _likeness(wanted, best)
    if likeness >= _LIKE_ENOUGH and all(likeness > _likeness(wanted, each) for each in rivals):
        return best
    return None if rivals or (action.verb == "click" and best.role != "button") else best


async def located(browser: Tabs, elements: list[PageElement]) -> list[Candidate]:
    """With where each is in the window, which is scrolled to the first."""
    found: list[Candidate] = []
    for element in elements:
        box = None
        with contextlib.suppress(Error):
            if not found:
                await browser.matches(element.selector).scroll_into_view_if_needed(timeout=1000)
            at = await browser.matches(element.selector).bounding_box(timeout=1000)
            if at and 0 <= at["x"] < WIDTH and 0 <= at["y"] < HEIGHT:
                box = Box(
                    x=at["x"] / WIDTH, y=at["y"] / HEIGHT, width=at["width"] / WIDTH, height=at["height"] / HEIGHT
                )
        found.append(Candidate(selector=element.selector, name=element.name, box=box))
    return found
