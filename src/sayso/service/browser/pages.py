"""Looking at live web pages for whoever writes browser steps, and mending steps whose page has changed."""

import copy
import time
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ValidationError

from sayso.drivers.screens.browser import profiles
from sayso.drivers.screens.browser.views import Candidate, PageElement, PageView
from sayso.drivers.screens.screen import Action
from sayso.drivers.screens.waiting import BlockedError, NotReadyError, do, until_ready
from sayso.drivers.tables import StoredTables
from sayso.errors import ConflictError, RequestError, StepError
from sayso.flow.document import Effect
from sayso.flow.editing import fields_of
from sayso.flow.explain import explain
from sayso.flow.props import Kind, render_props
from sayso.flow.templates import Names, references, templates_in
from sayso.flow.when import local_zone, run_names
from sayso.service.checking import raw_nodes
from sayso.service.workspace import Workspace
from sayso.store import executors, journal, runs, secrets, workflows
from sayso.text import Text

if TYPE_CHECKING:
    from sayso.drivers.screens.browser.browser import Browser

__all__ = ["PERMISSION", "PageElement", "PageView", "Repair", "inspect_page", "propose_repair"]

PERMISSION = Text(
    "This works the system through its screens, as you would. Confirm that you are allowed to use it in this way.",
    "此流程会像人一样通过界面操作该系统。请确认你有权以这种方式使用它。",
)
_WAIT_S = 10
_TEXT_SHOWN = 2000


class Repair(BaseModel):
    node: str
    old: str
    new: str
    message: str
    # The run's document with the new selector in it.
    document: dict[str, Any]


class RepairChoices(BaseModel):
    node: str
    name: str
    prop: str
    old: str
    # The run's screenshot on which the candidates' boxes lie.
    picture: str | None
    candidates: list[Candidate]
    likeliest: str | None


@asynccontextmanager
async def borrowed_browser(space: Workspace, id: str, profile: str | None) -> AsyncIterator["Browser"]:
    """A browser outside any run. Runs that want its profile wait until it closes."""
    from sayso.drivers.screens.browser.browser import Browser

    if profile and not executors.lease(space.store, profiles.resource(profile), id, space.runner.executor.id):
        message = Text(
            f'The profile "{profile}" is in use. Try again when that run or window has ended.',
            f"浏览器配置“{profile}”正在使用中。请等那次运行或窗口结束后再试。",
        )
        raise ConflictError("PROFILE_IN_USE", message)
    try:
        async with Browser.opened(space.store, id) as browser:
            await browser.start(profile)
            yield browser
    finally:
        if profile:
            with space.store.write() as db:
                executors.end_leases(db, id)


def opening_of(space: Workspace, nodes: list[dict[str, Any]]) -> Any:
    """The props of the browser_open that the browser nodes must begin with."""
    first = next((node for node in nodes if str(node.get("type")).startswith("browser_")), {})
    opening = first.get("type") == "browser_open" and _filled(space, first, _names(space, nodes))
    if not opening:
        message = Text(
            "Begin with a browser_open node whose address is written out.", "请以写明了网址的 browser_open 节点开头。"
        )
        raise RequestError("BAD_INPUT", message)
    return opening


def _names(space: Workspace, nodes: list[dict[str, Any]]) -> Names:
    """What is known before a run: the secrets, the calendar and the inputs' defaults."""
    values = {
        "input": {str(field["name"]): field["default"] for field in fields_of(nodes) if "default" in field},
        "secrets": dict(secrets.values(space.store)),
        "run": run_names("", "", time.time(), None, local_zone()),
    }
    return Names(values, StoredTables())


def _filled(space: Workspace, node: dict[str, Any], names: Names) -> Any:
    """A node's props, or None if they need a value that only a run has."""
    type, written = space.catalog[node["type"]], node.get("props") or {}
    for name, value in written.items():
        is_sent = name in type.specs and Kind.SENT in type.specs[name].kinds
        if not is_sent and any(named.root == "secrets" for text in templates_in(value) for named in references(text)):
            return None
    try:
        return type.props.model_validate(render_props(type.props, written, names))
    except StepError:
        return None
    except ValidationError as error:
        if type.type != "browser_open":  # a node that is still being written
            return None
        raise RequestError("BAD_PROP", explain(error.errors()[0], type.specs)) from None


async def walk_safely(space: Workspace, browser: "Browser", nodes: list[dict[str, Any]], distrusts: bool) -> int:
    """Do the nodes up to the first that is not safe or does not work, and give how many that was.

    `distrusts` is for nodes that no person has seen: a click must also look safe on the page.
    """
    from sayso.drivers.screens.browser.elements import looks_safe

    names = _names(space, nodes)
    for done, node in enumerate(nodes):
        type = space.catalog.get(str(node.get("type")))
        if type is None or type.family != "browser":
            continue
        if (node.get("effect") or type.default_effect(node.get("props") or {})) != Effect.READ:
            return done
        props = _filled(space, node, names)
        if not hasattr(props, "action") or (action := props.action()).verb in ("read", "read_all"):
            continue
        if action.verb == "type":
            action = props.action(is_secret="secrets." in str(node["props"]["input_value"]))
        try:
            if distrusts and action.verb in ("click", "press"):
                await until_ready(browser, action, _WAIT_S)
                if not await looks_safe(browser, action):
                    return done
            await do(browser, action, 3 * _WAIT_S if action.verb == "open" else _WAIT_S)
        except (NotReadyError, BlockedError):
            return done
    return len(nodes)


def inspect_page(space: Workspace, nodes: list[dict[str, Any]]) -> PageView:
    """The page that the nodes' safe beginning leads to, with a selector for each of its elements."""
    from sayso.drivers.screens.browser.elements import settled_elements
    from sayso.drivers.screens.obstacles import obstacle_in

    profile, masker = opening_of(space, nodes).profile, secrets.masker(space.store)

    async def inspect() -> PageView:
        async with borrowed_browser(space, f"look-{uuid.uuid4().hex}", profile) as browser:
            performed = await walk_safely(space, browser, nodes, distrusts=True)
            elements = await settled_elements(browser)
            sight = await browser.look(looking := Action("wait"))
        obstacle = obstacle_in(sight, looking, is_ready=True)
        return PageView(
            url=masker.text(sight.place),
            title=masker.text(sight.title),
            text=masker.text(sight.text)[:_TEXT_SHOWN],
            elements=[
                PageElement.model_validate(masker.value(each.model_dump()))
                for each in elements
                if masker.text(each.selector) == each.selector
            ],
            performed=performed,
            obstacle=obstacle.code if obstacle else None,
        )

    return space.runner.submit(inspect()).result()


def _stale_step(space: Workspace, run_id: str) -> "tuple[journal.Entry, dict[str, Any], dict[str, Any], str] | None":
    """The step at which a run met a changed page, a copy of the document, its node there, and the stale prop."""
    run = runs.get(space.store, run_id)
    codes = {fault["code"] for fault in [*run.report.get("errors", []), *run.report.get("items", [])]}
    if "UI_NOT_READY" not in codes:
        return None
    document = copy.deepcopy(workflows.document(space.store, run.terms.document))
    nodes = {node["id"]: node for node in raw_nodes(document)}
    for entry in reversed(journal.entries(space.store, run_id, skip_memos=True)):
        noted = entry.notes.get("candidates") or entry.notes.get("proposal")
        if entry.status == "error" and entry.kind == "step" and noted and (node := nodes.get(entry.node)):
            for prop in ("selector", "next"):
                if node.get("props", {}).get(prop) == noted["old"]:
                    return entry, document, node, prop
    return None


def repair_choices(space: Workspace, run_id: str) -> RepairChoices | None:
    if not (stale := _stale_step(space, run_id)):
        return None
    entry, _, node, prop = stale
    likeliest = entry.notes.get("proposal", {}).get("new")
    return RepairChoices(
        node=entry.node,
        name=entry.title,
        prop=prop,
        old=node["props"][prop],
        picture=str(entry.shown[-1].path) if entry.shown else None,
        # A run that failed under version 0.1 has noted the likeliest alone.
        candidates=entry.notes.get("candidates", {}).get("found") or [Candidate(selector=likeliest, name="", box=None)],
        likeliest=likeliest,
    )


def propose_repair(space: Workspace, run_id: str, selector: str | None = None) -> Repair | None:
    """The run's document with this selector, or else the likeliest, in place of the stale one. Nothing is saved."""
    if not (stale := _stale_step(space, run_id)):
        return None
    entry, document, node, prop = stale
    if not (new := selector or entry.notes.get("proposal", {}).get("new")):
        return None
    old, node["props"][prop] = node["props"][prop], new
    name = entry.title
    message = Text(
        f'The page no longer has {old}. For "{name}", use {new} instead?',
        f"页面上已没有 {old}。是否把“{name}”改为使用 {new}？",
    )
    return Repair(node=entry.node, old=old, new=new, message=str(message), document=document)
