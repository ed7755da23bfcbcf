"""Runs that a conversation starts. Each is of the workflow in hand, on the input that it was last given."""

import asyncio
import contextlib

from sayso.assistant.conversation import diagnosis, drafts, plans, results
from sayso.assistant.conversation.state import Attachment, Draft
from sayso.assistant.conversation.turn import Turn
from sayso.assistant.readback.summary import NOT_RUN
from sayso.errors import NotFoundError
from sayso.flow.document import Graph
from sayso.flow.editing import Json
from sayso.flow.inputs import InputField, input_fields
from sayso.flow.values import File
from sayso.service import runs, workflows
from sayso.service.runs import uploads
from sayso.service.runs.results import Result
from sayso.service.workflows import Pinned
from sayso.store import files, mirror
from sayso.store import runs as stored_runs
from sayso.text import Text

_PATIENCE_S = 900


def fields_of(draft: Draft) -> list[InputField]:
    return input_fields(Graph.model_validate({"nodes": draft.document["nodes"]}))


async def run_held(turn: Turn, attachments: list[Attachment], inputs: Json, *, rehearse: bool) -> None:
    """Runs the workflow in hand as it is. It confirms nothing, builds nothing and consents to nothing."""
    conversation, space = turn.conversation, turn.space
    if plan := conversation.open_plan:
        refusal = Text(
            "Nothing was run: the plan is not confirmed. Confirm it first, and then ask me to run it.",
            "没有运行：方案还未确认。请先确认，再让我运行。",
        )
        return turn.say(refusal, plan=plan.version, suggestions=(plans.CONFIRM,))
    if (draft := conversation.draft) is None:
        return turn.say(
            Text("There is nothing to run yet. Describe the job first.", "还没有可运行的工作流，请先说明要做什么。")
        )
    if draft.lowered:
        refusal = Text("Nothing was run. Save it first, which accepts this:", "没有运行。请先保存，即接受以下内容：")
        return turn.say(refusal, *draft.lowered, suggestions=(drafts.SAVE,))
    saved_as = draft.version and draft.workflow
    pinned = workflows.pin_saved(space, saved_as) if saved_as else workflows.pin_unsaved(space, draft.document)
    fields, inputs = fields_of(draft), draft.values | inputs
    given = _inputs(turn, draft, attachments) | uploads.resolve(space, pinned.document(space), inputs)
    # Until a run starts, what has been given is kept, in place of the last run's.
    draft.values = {each.name: given[each.name] for each in fields if each.type != "file" and each.name in given}
    if attachments:
        draft.attachments, draft.last_run = attachments, None
    if lacking := [f for f in fields if f.required and f.default is None and given.get(f.name) in (None, [])]:
        return _ask_for(turn, lacking, rehearse=rehearse)
    result = await start(turn, pinned, given, rehearse=rehearse)
    if conversation.open_patch:
        note = Text(
            "The change that you have not accepted was not part of this run.", "你尚未接受的改动不在本次运行之内。"
        )
        turn.say(note)
    return await _report(turn, draft, result, given)


async def continue_failed(turn: Turn, draft: Draft) -> None:
    """On the newest saved version. What was sent is kept, and a changed step that sends asks for consent anew."""
    run_id = str(draft.last_run)
    if draft.version is None or runs.result(turn.space, run_id).status != "failed":
        refusal = Text(
            "There is no failed run of a saved workflow to continue.", "没有可继续的失败运行（须为已保存的工作流）。"
        )
        return turn.say(refusal)
    turn.hooks.activity(Text("Running", "正在运行"))
    runs.continue_latest(turn.space, run_id, actor=turn.actor)
    return await _report(turn, draft, await _wait(turn, run_id), _inputs_of(turn, run_id))


async def _report(turn: Turn, draft: Draft, result: Result, given: Json) -> None:
    draft.last_run, draft.values = result.run_id, {}
    results.explain(turn, draft.document, result, given)
    if result.success:
        draft.unverified = [words for words in draft.unverified if words not in NOT_RUN.to_json().values()]
    elif result.status == "failed":
        await diagnosis.diagnose(turn, result.run_id)


def as_planned(attached: list[File]) -> dict[str, File]:
    """By input. A file that the plan did not use has no input, and the others keep their places."""
    return {"file" if number == 1 else f"file_{number}": file for number, file in enumerate(attached, 1)}


def _inputs(turn: Turn, draft: Draft, attachments: list[Attachment]) -> Json:
    """Those of its last run, with the files that are attached now in place of that run's."""
    fields, last = fields_of(draft), _inputs_of(turn, draft.last_run) if draft.last_run else {}
    given = {field.name: last[field.name] for field in fields if field.name in last}
    wanted = [field for field in fields if field.type == "file"]
    if attachments or not all(given.get(field.name) for field in wanted):
        left = turn.files(attachments or draft.attachments)
        given = {name: value for name, value in given.items() if name not in [field.name for field in wanted]}
        numbered = as_planned(left)
        if len(left) > len(wanted) and all(field.name in numbered and not field.multiple for field in wanted):
            return given | {field.name: numbered[field.name] for field in wanted}
        for field in (field for field in wanted if left):
            given[field.name], left = (left, []) if field.multiple else (left[0], left[1:])
    return given


def _inputs_of(turn: Turn, run_id: str) -> Json:
    """A run keeps its own copy of each file, until it is deleted."""
    try:
        run = stored_runs.get(turn.space.store, run_id)
    except NotFoundError:
        return {}
    mirror.pull(turn.space.settings, run_id)
    inputs: Json = files.decode(run.terms.inputs, turn.space.settings)
    return {name: value for name, value in inputs.items() if not isinstance(value, File) or value.path.exists()}


def _ask_for(turn: Turn, lacking: list[InputField], *, rehearse: bool) -> None:
    turn.conversation.wanted_run = "rehearse" if rehearse else "run"
    typed = " ".join(f"{field.name}=…" for field in lacking if field.type != "file")
    turn.say(
        Text("It needs its inputs first.", "需要先提供输入。"),
        Text("Attach the file.", "请附上文件。") if any(field.type == "file" for field in lacking) else "",
        Text(f"Reply with {typed}", f"请回复 {typed}") if typed else "",
    )


async def start(turn: Turn, pinned: Pinned, given: Json, *, rehearse: bool = False) -> Result:
    turn.hooks.activity(Text("Rehearsing", "正在演练") if rehearse else Text("Running", "正在运行"))
    options = {"actor": turn.actor, "trigger": "assistant", "local_only": turn.conversation.local_only}
    return await _wait(turn, runs.start(turn.space, pinned, given, rehearse=rehearse, **options))


async def _wait(turn: Turn, run_id: str) -> Result:
    try:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE_S):
                return await runs.wait_async(turn.space, run_id)
    except asyncio.CancelledError:
        runs.stop(turn.space, run_id)
        turn.say(Text("The run was told to stop.", "已要求停止这次运行。"), run_id=run_id)
        raise
    return runs.result(turn.space, run_id)
