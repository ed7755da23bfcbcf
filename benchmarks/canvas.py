"""The editor with 300 nodes against itself with five, under a real pointer in Chromium."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from benchmarks.harness import TOKEN, Figure, Json, Server, in_turns, scratch
from sayso.api.auth import sign_in_link
from sayso.drivers.screens.browser.launch import installed_browser

if TYPE_CHECKING:
    from playwright.sync_api import Page

_MOVES = 120
_FEW, _MANY = 5, 300


def _branching(size: int) -> Json:
    """Lines of up to 15 nodes side by side, under one first node, so that the view is always full."""
    nodes = [{"id": f"n{n}", "type": "function", "props": {"code": f"return {n}"}} for n in range(size)]
    return {
        "nodes": nodes,
        "edges": [{"from": f"n{0 if n % 15 == 1 else n - 1}", "to": f"n{n}"} for n in range(1, size)],
    }


def _pull(page: "Page", x: float, y: float) -> None:
    """There and back. Chromium takes one move a frame, so the time is that of the frames."""
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 240, y + 120, steps=_MOVES // 2)
    page.mouse.move(x, y, steps=_MOVES // 2)
    page.mouse.up()


def _pan(page: "Page") -> None:
    box = page.locator(".ed-frame").bounding_box()
    assert box
    _pull(page, box["x"] + 12, box["y"] + 12)


def _drag(page: "Page") -> None:
    box = page.get_by_test_id("rf__node-n0").bounding_box()
    assert box
    _pull(page, box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def _zoom(page: "Page") -> None:
    page.locator(".ed-frame").hover()
    page.keyboard.down("Control")
    for move in range(_MOVES):
        page.mouse.wheel(0, -4 if move < _MOVES / 2 else 4)
    page.keyboard.up("Control")


def _compare(view: str, pages: list["Page"]) -> Iterator[Figure]:
    gestures: dict[str, Callable[[Page], None]] = {"dragging a node": _drag, "panning": _pan, "zooming": _zoom}
    for name, gesture in gestures.items():
        many, few = in_turns(3, *(partial(gesture, page) for page in pages))
        measured = f"{_MOVES / many:.0f} and {_MOVES / few:.0f} a second"
        yield Figure(f"Canvas of {_MANY} nodes, {view}, {name}: frames against {_FEW} nodes", measured, few / many)


def frames() -> Iterator[Figure]:
    from playwright.sync_api import expect, sync_playwright

    with scratch() as folder, Server(folder) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=installed_browser())
        # A window each, since a tab behind another gets one frame a second.
        window = {"width": 1440, "height": 900}
        pages = [browser.new_page(base_url=server.url, locale="en-GB", viewport=window) for _ in range(2)]
        for page, size in zip(pages, (_MANY, _FEW), strict=True):
            server.call("PUT", f"/api/workflows/nodes-{size}", _branching(size))
            page.request.get(sign_in_link(server.url, TOKEN))
            page.goto(f"/workflows/nodes-{size}")
            expect(page.locator(".react-flow__node")).to_have_count(size)
        yield from _compare("as it opens", pages)
        pages[0].get_by_role("button", name="Fit to view").click()
        yield from _compare("all in view", pages)
