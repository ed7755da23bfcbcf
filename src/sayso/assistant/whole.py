"""Planning in one call, for a model that can write a whole structure."""

import re
from typing import Any

from sayso.assistant.desk import Desk
from sayso.assistant.inventory import compact
from sayso.assistant.outline import PARALLEL, Ids, Raw, Sketch, Step, assemble, input_field, ref, unread_steps
from sayso.assistant.patching import OPTIONS
from sayso.assistant.reading.times import read_schedule
from sayso.assistant.reading.words import Legend, has, identifier
from sayso.text import Text

# A longer request is planned in parts, since models drop clauses from the middle of a long one.
_CLAUSES_IN_A_PART = 40
_CLAUSE = re.compile(r".+?(?:[.;!?](?=\s|$)|[。；！？\n]|,(?= then )|$)")
_EXACT = (
    r"\b(?:sum|add up|total|count|average|sort|calculate|multiply|de-?duplicate)\b|求和|合计|汇总|计数|平均|排序|计算"
)
_WORDY = r"summar|writ|explain|translat|draft|describ|comment|\bAI\b|总结|摘要|写|翻译|说明|解释"
_TEXTS = {"type": "array", "items": {"type": "string"}}
STEPS = {"type": "array", "items": {"$ref": "#/$defs/step"}}


def record(required: list[str], **properties: Any) -> Raw:
    return {"type": "object", "properties": properties, "required": required}


def step_definition(desk: Desk) -> Raw:
    types = [name for name in desk.space.catalog if name not in ("input", "output")]
    step = record(
        ["id", "type"],
        id={"type": "string"},
        type={"enum": [*types, PARALLEL]},
        does={"type": "string"},
        covers={"type": "array", "items": {"type": "integer"}},
        props={"type": "object"},
        options={"type": "object"},
        branches={"type": "object", "additionalProperties": STEPS},
        body=STEPS,
    )
    return {"$defs": {"step": step}}


def steps_from(written: list[Raw], ids: Ids, tasks: dict[str, str]) -> list[Step]:
    steps = []
    for raw in written:
        id = ids.new(raw["id"] if raw["id"].isidentifier() else identifier(raw["id"]))
        options = {name: value for name, value in raw.get("options", {}).items() if name in OPTIONS}
        props = {
            name: value
            for name, value in raw.get("props", {}).items()
            if name != "body" or raw["type"] == "http_request"
        }
        if raw["type"] != PARALLEL:
            tasks[id] = raw.get("does", "")
        branches = {label: steps_from(inner, ids, tasks) for label, inner in raw.get("branches", {}).items()}
        steps.append(Step(id, raw["type"], props, options, branches, steps_from(raw.get("body", []), ids, tasks)))
    return steps


def _flat(written: list[Raw]) -> list[Raw]:
    inner = (
        _flat([*step.get("body", []), *(s for branch in step.get("branches", {}).values() for s in branch)])
        for step in written
    )
    return [*written, *(step for steps in inner for step in steps)]


async def plan_whole(desk: Desk, request: str, name: str) -> Sketch:
    clauses = dict(enumerate(filter(None, (found.strip() for found in _CLAUSE.findall(request))), 1))
    sketch, ids = Sketch(), Ids()
    parts: list[Raw] = []
    for start in range(0, len(clauses), _CLAUSES_IN_A_PART):
        part = {number: clauses[number] for number in list(clauses)[start : start + _CLAUSES_IN_A_PART]}
        parts.append(await _plan_part(desk, part, [step for each in parts for step in _flat(each["steps"])], sketch))

    def gathered(key: str) -> list[Any]:
        return [entry for part in parts for entry in part.get(key, [])]

    steps = steps_from(gathered("steps"), ids, sketch.tasks) + unread_steps(sketch.unread, ids)
    _settle(desk, request, steps)
    fields = {field["name"]: field for field in gathered("inputs")}
    fields |= {source.input: input_field(source.input, "file") for source in desk.sources}
    sketch.document = assemble(
        parts[0].get("name") or name, request, list(fields.values()), steps, ids, parts[-1].get("result")
    )
    if checks := [{"name": check["name"], "expect": check["expect"]} for check in gathered("checks")]:
        sketch.document["checks"] = checks
    sketch.assumptions += map(Text.plain, gathered("assumptions"))
    sketch.questions += map(Text.plain, gathered("questions"))
    return sketch


async def _plan_part(desk: Desk, clauses: dict[int, str], earlier: list[Raw], sketch: Sketch) -> Raw:
    words, inventory = " ".join(clauses.values()), desk.inventory
    field = record(
        ["name", "type"],
        name={"type": "string"},
        type={"enum": ["text", "textarea", "number", "boolean", "date", "file"]},
    )
    schema = step_definition(desk) | record(
        ["steps"],
        name={"type": "string", "pattern": r"^[^/\\]{0,60}$"},
        inputs={"type": "array", "items": field | {"additionalProperties": False}},
        steps=STEPS,
        result={"type": "string"},
        checks={
            "type": "array",
            "items": record(["name", "expect"], name={"type": "string"}, expect={"type": "string"}),
        },
        remarks={"type": "array", "items": {"type": "integer"}},
        assumptions=_TEXTS,
        questions=_TEXTS,
    )
    problems = ""
    for _ in range(2):
        reply: Raw = await desk.ask(
            "plan",
            schema,
            max_tokens=8000,
            summaries=inventory.summaries(desk.words),
            listing=inventory.listing(words),
            example=inventory.example(words),
            attached=desk.attached,
            earlier="\n".join(f"{step['id']} ({step['type']}): {step.get('does', '')}" for step in earlier) or "(none)",
            clauses="\n".join(f"{number}. {clause}" for number, clause in clauses.items()),
            problems=problems,
        )
        steps = _flat(reply["steps"])
        covered = {*reply.get("remarks", []), *(number for step in steps for number in step.get("covers", []))}
        lost = [number for number in clauses if number not in covered]
        inexact = [
            s
            for s in steps
            if s["type"] == "agent" and has(_EXACT, s.get("does", "")) and not has(_WORDY, s.get("does", ""))
        ]
        faults = [f"No step covers clause {number}." for number in lost]
        faults += [
            f'"{step["id"]}" covers no clause.'
            for step in steps
            if not step.get("covers") and step["type"] not in (PARALLEL, "excel_read", "merge")
        ]
        faults += [f'"{step["id"]}" gives exact work to an agent. Use a table node or a function.' for step in inexact]
        if not faults:
            break
        problems = f"\nYour last plan was:\n{compact(reply)}\nGive it again with these faults mended:\n" + "\n".join(
            faults
        )
    for step in inexact:
        step["type"], step["props"] = "function", {}
    sketch.unread += [clauses[number] for number in lost]
    sketch.assumptions += [
        Text(f'No step is needed for "{clauses[n]}"', f"“{clauses[n]}”不需要单独的步骤。")
        for n in reply.get("remarks", [])
        if n in clauses
    ]
    return reply


def _settle(desk: Desk, request: str, steps: list[Step]) -> None:
    """What code knows better than the model: cron text that the words fix, and how the file has to be read."""
    schedules = [step for step in steps if step.type == "trigger_schedule"]
    found = read_schedule(Legend().read(request))
    if (
        len(schedules) == 1
        and found
        and (
            "cron" not in schedules[0].props
            or (found.is_exact and len(found.stated) == 2 and not has("except|除|holiday|节假", request))
        )
    ):
        schedules[0].props |= found.props
    for step in steps:
        for source in desk.sources:
            if step.type == "excel_read" and step.props.get("path") == ref(f"input.{source.input}"):
                step.props |= source.options
