"""The builder: configures the nodes of a settled plan, checks them and repairs them. It adds and removes none."""

import copy
from dataclasses import dataclass
from typing import Any

from sayso.assistant import checks, describing, patching
from sayso.assistant.desk import Desk
from sayso.assistant.grounding import ground
from sayso.assistant.inventory import compact
from sayso.assistant.outline import Raw, gap, nodes_of, ref
from sayso.assistant.visiting import page_after
from sayso.assistant.whole import record
from sayso.errors import Problem, StepError
from sayso.flow.props import Kind
from sayso.text import Text

MAX_REPAIRS = 3

_TASKS_IN_A_CALL = 30
_BAD_REPLIES = ("BAD_REPLY", "REPLY_CUT")
# What a confirmation is about. A repair may mend other props of the plan, but never where a step acts.
_TARGETS = ("url", "method", "channel", "to", "tool", "workflow", "database", "cron")


@dataclass
class Built:
    document: Raw
    # Not empty for a partial draft.
    problems: list[Problem]


async def build(desk: Desk, planned: Raw, tasks: dict[str, str]) -> Built:
    document = copy.deepcopy(planned)
    if tasks:
        desk.hooks.activity(Text("Building", "正在搭建"))
        await _configure(desk, document, planned, tasks, is_repair=False)
    problems = await _repair(desk, document, planned, tasks)
    if _mendable(problems) and desk.call_in_stronger():
        problems = await _repair(desk, document, planned, tasks)
    if tasks and not problems:
        checks.refresh(planned, document)
    return Built(document, problems)


def _mendable(problems: list[Problem]) -> list[Problem]:
    return [problem for problem in problems if problem.code != "GAP" and problem.node]


async def _repair(desk: Desk, document: Raw, planned: Raw, tasks: dict[str, str]) -> list[Problem]:
    """Only the failing nodes go back, each with its problems."""
    for _ in range(MAX_REPAIRS):
        if not (problems := _mendable(desk.check(document).problems)):
            break
        desk.hooks.activity(Text("Mending the draft", "正在修正草稿"))
        failing: dict[str, str] = {}
        for problem in problems:
            id = str(problem.node)
            failing[id] = f"{failing.get(id, tasks.get(id, ''))}\nProblem: {problem.message.en}"
        await _configure(desk, document, planned, failing, is_repair=True)
    return desk.check(document).problems


async def _configure(desk: Desk, document: Raw, planned: Raw, tasks: dict[str, str], *, is_repair: bool) -> None:
    nodes = {node["id"]: node for node in nodes_of(document) if node["id"] in tasks}
    size = _TASKS_IN_A_CALL if desk.is_capable else 1
    for start in range(0, len(nodes), size):
        part = {id: tasks[id] for id in list(nodes)[start : start + size]}
        try:
            replies = await (_ask_for_all if desk.is_capable else _ask_for_one)(desk, document, part)
        except StepError as error:
            if error.code not in _BAD_REPLIES:
                raise
            continue
        for id, reply in replies.items():
            if id in part:
                _apply(desk, nodes[id], patching.find(planned, id)[0], reply, is_repair=is_repair)
    ground(desk, document, planned)


def _apply(desk: Desk, node: Raw, planned: Raw, reply: Raw, *, is_repair: bool) -> None:
    catalog, settled = desk.space.catalog, planned.get("props", {})
    kept = {name: value for name, value in settled.items() if not is_repair or name in _TARGETS or "gap(" in str(value)}
    body = {"body": node["props"]["body"]} if catalog[node["type"]].is_container and "body" in node["props"] else {}
    configured = node | {"props": {k: v for k, v in reply.get("props", {}).items() if v is not None} | kept | body}
    patching.update(configured, {}, reply.get("options"))
    # The person confirmed a list of outside effects, and this node was not on it.
    if describing.is_outward(catalog, _undeclared(configured)) and not describing.is_outward(
        catalog, _undeclared(planned)
    ):
        return
    node.update(configured)


def _undeclared(node: Raw) -> Raw:
    return {"type": node["type"], "props": node.get("props", {})}


async def _ask_for_all(desk: Desk, document: Raw, tasks: dict[str, str]) -> dict[str, Raw]:
    nodes = [patching.find(document, id)[0] for id in tasks]
    entry = record(["id", "props"], id={"enum": list(tasks)}, props={"type": "object"}, options={"type": "object"})
    reply = await desk.ask(
        "build",
        record(["nodes"], nodes={"type": "array", "items": entry}),
        max_tokens=8000,
        references=desk.inventory.references(nodes),
        listing=desk.inventory.listing(" ".join(tasks.values())),
        attached=desk.attached + await _page(desk, document),
        request=desk.words,
        document=compact({key: document.get(key) for key in ("nodes", "edges")}),
        tasks="\n".join(f"{id}: {task}" for id, task in tasks.items()),
    )
    return {each["id"]: each for each in reply["nodes"]}


async def _page(desk: Desk, document: Raw) -> str:
    steps = [node for node in nodes_of(document) if node["type"].startswith("browser_")]
    ready = next(
        (at for at, node in enumerate(steps) if not {"url", "selector"} & node["props"].keys() or "gap(" in str(node)),
        len(steps),
    )
    if not (page := await page_after(desk, steps[:ready])):
        return ""
    return "\nElements of the page:\n" + "\n".join(
        f"{each.node_type} {compact(each.selector)}" for each in page.elements[:60]
    )


async def _ask_for_one(desk: Desk, document: Raw, tasks: dict[str, str]) -> dict[str, Raw]:
    """A small model fills one node, under a schema narrowed to what exists."""
    [(id, task)] = tasks.items()
    node, site = patching.find(document, id)[0], desk.check(document).sites.get(id)
    type = desk.space.catalog[node["type"]]
    shapes = {
        name: shape for name in (site.names() if site else []) if site and name != "run" and (shape := site.name(name))
    }
    inputs = shapes.pop("input", None)
    shapes |= {f"input.{name}": shape for name, shape in ((inputs and inputs.fields) or {}).items()}
    tables = [name for name, shape in shapes.items() if shape.kind == "table"]
    columns = shapes[tables[-1]].columns if tables else None
    declared = type.props.model_json_schema()
    wanted = [*declared.get("required", []), *type.props.exactly_one[:1], *type.example]
    given, asked = dict(node.get("props", {})), dict[str, Any]()
    for name in (name for name in dict.fromkeys(wanted) if name not in given or "Problem:" in task):
        prop, spec = declared["properties"][name], type.specs[name]
        if prop.get("x-widget") == "table" and tables:
            given[name] = ref(tables[-1])
        elif Kind.COLUMN in spec.kinds and columns:
            asked[name] = (
                {"type": "array", "items": {"enum": columns}, "maxItems": 4}
                if prop.get("type") == "array"
                else {"enum": columns}
            )
        elif spec.names and (names := list(desk.inventory.known(spec.names))[:50]) and name not in given:
            asked[name] = {"enum": names}
        elif name == "selector":
            given.setdefault(name, gap(Text(f"the element for: {task}", f"界面元素：{task}")))
        elif name == "arguments" and (tool := desk.inventory.known("tool").get(given.get("tool", ""))):
            asked[name] = tool["parameters"]
        elif Kind.GRAPH not in spec.kinds and not (name in _TARGETS and name in given):
            asked[name] = (
                {"type": "string", "maxLength": 300}
                if prop.get("x-widget") or not {"type", "enum"} & prop.keys()
                else prop
            )
    if asked:
        schema = record(list(asked), **asked) | {"additionalProperties": False, "$defs": declared.get("$defs", {})}
        words, _, problems = task.partition("\n")
        available = ", ".join(map(ref, shapes)) or "(none)"
        given |= await desk.ask(
            "settings",
            schema,
            max_tokens=400,
            reference=desk.inventory.references([node]),
            available=available,
            words=words,
            problems=problems,
        )
    return {id: {"props": given}}
