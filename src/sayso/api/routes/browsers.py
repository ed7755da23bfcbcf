"""The live view of a browser, the picker, the recorder, kept logins, and repairs after a page has changed."""

from typing import Any

from pydantic import BaseModel, Field

from sayso.api.deps import Builder, Space, User
from sayso.api.routing import Body, api_router
from sayso.drivers.screens.browser.views import HEIGHT, WIDTH, Gesture, PageElement
from sayso.service.browser import browser_profiles, live, pages
from sayso.service.browser.browser_profiles import BrowserProfile
from sayso.service.browser.recordings import Recording
from sayso.service.runs import access

router = api_router("browsers")


class DraftedNode(BaseModel):
    type: str
    props: dict[str, Any] = {}
    effect: str | None = None


class OpenBrowser(Body):
    nodes: list[DraftedNode] = Field(min_length=1, max_length=500)
    record: bool = False
    keep_logins: bool = Field(True, description="If false, its profile keeps them only if closing says so.")


class OpenedBrowser(BaseModel):
    id: str


class Gestures(Body):
    gestures: list[Gesture] = Field(max_length=500)


class PickedPoint(Body):
    x: float = Field(ge=0, le=WIDTH)
    y: float = Field(ge=0, le=HEIGHT)
    purpose: live.Purpose = "click"


@router.post("/browsers")
def open_browser(body: OpenBrowser, space: Space, actor: Builder) -> OpenedBrowser:
    """Open a browser on the server. The first node is a `browser_open`; the safe ones after it are done too."""
    nodes = [node.model_dump() for node in body.nodes]
    return OpenedBrowser(id=live.open_window(space, actor, nodes, body.record, body.keep_logins))


@router.get("/browsers/{id}")
def view_browser(id: str, space: Space, actor: User) -> live.LiveView:
    """What a browser shows now. A run's browser has the run's id."""
    return live.view(space, actor, id)


@router.post("/browsers/{id}/gestures", status_code=204)
def steer_browser(id: str, body: Gestures, space: Space, actor: User) -> None:
    """Use the pointer and the keys. A run's browser takes them while the run is paused or has handed over."""
    live.steer(space, actor, id, body.gestures)


@router.post("/browsers/{id}/pick")
def pick_element(id: str, body: PickedPoint, space: Space, actor: Builder) -> PageElement:
    """A selector for the element at a point, which is not clicked."""
    return live.pick(space, actor, id, body.x, body.y, body.purpose)


@router.post("/browsers/{id}/recording")
def finish_recording(id: str, space: Space, actor: Builder) -> Recording:
    """The demonstration as nodes. Typed passwords are stored as secrets."""
    return live.finish_recording(space, actor, id)


@router.delete("/browsers/{id}", status_code=204)
def close_browser(id: str, space: Space, actor: Builder, keep_logins: bool = False) -> None:
    """Close a browser that you opened."""
    live.close_window(space, actor, id, keep_logins)


@router.get("/browser-profiles")
def list_browser_profiles(space: Space, actor: Builder) -> list[BrowserProfile]:
    """The profiles that keep logins, with their sites. The logins themselves are never given out."""
    return browser_profiles.views(space)


@router.delete("/browser-profiles/{name:path}", status_code=204)
def forget_browser_profile(name: str, space: Space, actor: Builder) -> None:
    """Forget a profile's logins."""
    browser_profiles.forget(space, name)


@router.get("/runs/{run_id}/repair")
def get_run_repair(run_id: str, space: Space, actor: Builder, selector: str | None = None) -> pages.Repair | None:
    """The document with `selector`, or a proposed one, if the run stopped at a changed page. Saving it approves it."""
    return pages.propose_repair(space, access.steerable_run(space, actor, run_id).id, selector)


@router.get("/runs/{run_id}/repair-choices")
def get_run_repair_choices(run_id: str, space: Space, actor: Builder) -> pages.RepairChoices | None:
    """The elements that a stale selector may have meant, and where they are on the run's screenshot."""
    return pages.repair_choices(space, access.steerable_run(space, actor, run_id).id)
