"""Runs that a conversation starts, and their results in business words. Every figure is read from the run."""

import asyncio
import contextlib
import re
from pathlib import PurePath
from typing import Any

from sayso.assistant import describing, diagnosis, patches, patching, plans
from sayso.assistant.outline import Raw
from sayso.assistant.reading.columns import kind_of
from sayso.assistant.state import Attachment, Finding
from sayso.assistant.turn import Turn
from sayso.flow.inputs import input_fields
from sayso.service import runs, workflows
from sayso.service.runs import traces, uploads
from sayso.service.runs.results import Result
from sayso.service.workflows import Pinned
from sayso.text import Text

_PATIENCE_S = 900
_ROWS_KEPT = 20
_FIGURE = re.compile(r"\d[\d,]*(?:\.\d+)?")


async def run_held(turn: Turn, attachments: list[Attachment], inputs: Raw, *, rehearse: bool, words: str = "") -> None:
    """Runs the workflow in hand as it is. It confirms nothing, builds nothing and consents to nothing."""
    conversation = turn.conversation
    if plan := conversation.open_plan:
        refusal = Text(
            "Nothing was run: the plan is not confirmed. Confirm it first, and then ask me to run it.",
            "没有运行：方案还未确认。请先确认，再让我运行。",
        )
        return turn.say(refusal, plan=plan.version, suggestions=(plans.CONFIRM,))
    if (document := patches.current(turn)) is None or (draft := conversation.draft) is None:
        return turn.say(
            Text("There is nothing to run yet. Describe the job first.", "还没有可运行的工作流，请先说明要做什么。")
        )
    if draft.lowered:
        return turn.say(
            Text("Nothing was run. Save it first, which accepts this:", "没有运行。请先保存，即接受以下内容："),
            *draft.lowered,
            suggestions=(plans.SAVE,),
        )
    is_saved = draft.version is not None
    pinned = (
        workflows.pin_saved(turn.space, str(draft.workflow))
        if is_saved
        else workflows.pin_unsaved(turn.space, document)
    )
    result = await start(turn, pinned, attachments or conversation.attachments, inputs, words, rehearse=rehearse)
    if conversation.open_patch:
        turn.say(
            Text(
                "The change that you have not accepted was not part of this run.", "你尚未接受的改动不在本次运行之内。"
            )
        )
    explain(turn, pinned.document(turn.space).model_dump(by_alias=True, exclude_unset=True), result)
    if result.success:
        draft.unverified = [words for words in draft.unverified if words not in describing.NOT_RUN.to_json().values()]
    elif result.status == "failed":
        await diagnosis.diagnose(turn, result.run_id)
    return None


async def start(
    turn: Turn, pinned: Pinned, attachments: list[Attachment], inputs: Raw, words: str = "", *, rehearse: bool = False
) -> Result:
    space, document = turn.space, pinned.document(turn.space)
    fields, files = input_fields(document), turn.files(attachments)
    given: Raw = {}
    for field in (field for field in fields if field.type == "file" and files):
        given[field.name], files = (files, []) if field.multiple else (files[0], files[1:])
    typed = [field.name for field in fields if field.type != "file"]
    stated = {
        name: quoted or bare
        for name, quoted, bare in re.findall(r'(\w+) *= *(?:"([^"]*)"|(\S+))', words)
        if name in typed
    }
    if not stated and len(typed) == 1 and (rest := re.search(r"[:：](?!//)\s*(.+)", words, re.DOTALL)):
        stated = {typed[0]: rest[1]}
    turn.hooks.activity(Text("Rehearsing", "正在演练") if rehearse else Text("Running", "正在运行"))
    given |= stated | uploads.resolve(space, document, inputs)
    run_id = runs.start(space, pinned, given, actor=turn.actor, rehearse=rehearse, trigger="assistant")
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_PATIENCE_S):
            return await runs.wait_async(space, run_id)
    return runs.result(space, run_id)


def explain(turn: Turn, document: Raw, result: Result, *notes: Text, suggestions: tuple[Text, ...] = ()) -> None:
    findings = _findings(turn, document, result)
    lines: list[Text | str] = [result.message, *map(_headline, findings)]
    if result.summary.total:
        done, total = result.summary.success_count, result.summary.total
        lines.append(Text(f"{done} of {total} items went through.", f"共 {total} 项，成功 {done} 项。"))
    if names := ", ".join(PurePath(path).name for path in result.artifacts.files):
        lines.append(Text(f"Written: {names}", f"已生成：{names}"))
    for step in result.withheld[:5]:
        with contextlib.suppress(KeyError):
            words = describing.sentence(turn.space.catalog, patching.find(document, step.node)[0])
            lines.append(Text(f"A real run would also do this: {words}", f"正式运行还会执行：{words}"))
    turn.say(
        *dict.fromkeys([*lines, *_unsupported(turn, result), *notes]),
        run_id=result.run_id,
        findings=findings,
        suggestions=suggestions,
    )


def _findings(turn: Turn, document: Raw, result: Result) -> list[Finding]:
    value = next((node["props"].get("value") for node in document["nodes"] if node["type"] == "output"), None)
    pairs = (
        [(value[key], result.output.get(key)) for key in value]
        if isinstance(value, dict) and isinstance(result.output, dict)
        else [(value, result.output)]
    )
    findings = []
    for template, table in pairs:
        named = re.fullmatch(r"\{\{ *(\w+) *\}\}", str(template))
        if named and isinstance(table, dict) and {"rows", "columns", "count"} <= table.keys():
            node = next((node for node in document["nodes"] if node["id"] == named[1]), None)
            title = (node.get("name") or describing.sentence(turn.space.catalog, node)) if node else named[1]
            findings.append(
                Finding(
                    title=title,
                    run_id=result.run_id,
                    path=named[1],
                    columns=table["columns"],
                    rows=table["rows"][:_ROWS_KEPT],
                    count=table["count"],
                )
            )
    return findings


def _figure(value: Any) -> str:
    return (
        f"{value:,.2f}".removesuffix(".00")
        if isinstance(value, int | float) and not isinstance(value, bool)
        else str(value)
    )


def _headline(finding: Finding) -> Text:
    title, rows, count = finding.title, finding.rows, finding.count
    if count == 1 and len(finding.columns) <= 5:
        cells = (
            f"{name} {_figure(value) if kind_of(name, 'number') == 'N' else value}" for name, value in rows[0].items()
        )
        return Text.plain(f"{title}: {', '.join(cells)}")
    words = Text(f"{title}: {count:,} rows.", f"{title}：共 {count:,} 行。")
    if count == len(rows) > 1 and len(finding.columns) == 2:
        label, figure = finding.columns
        if all(isinstance(row[figure], int | float) for row in rows):
            top = max(rows, key=lambda row: row[figure])
            top = top | {label: Text("(empty)", "（空白）")} if top[label] is None else top
            words += Text(
                f"The highest is {top[label]}, with {_figure(top[figure])}.",
                f"最高的是 {top[label]}，为 {_figure(top[figure])}。",
            )
    return words


def _unsupported(turn: Turn, result: Result) -> list[Text]:
    """Figures in a model's text that were not in what it was given."""
    doubts = []
    for step in (
        step
        for step in traces.trace(turn.space, result.run_id, limit=200)
        if step.type == "agent" and isinstance(step.output, str)
    ):
        given = {figure.replace(",", "") for figure in _FIGURE.findall(str(step.inputs))}
        doubts += [
            figure
            for figure in _FIGURE.findall(step.output)
            if len(figure) > 1 and figure.replace(",", "") not in given
        ]
    listed = ", ".join(list(dict.fromkeys(doubts))[:10])
    return (
        [
            Text(
                f"The AI wrote figures that are not in its material, so do not rely on them: {listed}",
                f"AI 写出的这些数字不在材料中，请勿采信：{listed}",
            )
        ]
        if doubts
        else []
    )
