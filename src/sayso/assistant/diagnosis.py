"""Why a run failed, from its trace, and a patch where one could help. Nothing changes until it is accepted."""

import asyncio
import copy
import difflib
import re

from sayso.assistant import checks, describing, editor, patches, patching, plans
from sayso.assistant.outline import Raw, nodes_of
from sayso.assistant.reading.columns import Column, Sheet, spoken
from sayso.assistant.turn import Turn
from sayso.flow.props import Kind
from sayso.service import runs
from sayso.service.runs import access, traces
from sayso.service.runs.results import Fault
from sayso.service.runs.traces import TracedStep
from sayso.store.workflows import document as stored_document
from sayso.text import Text

_SUGGESTED = re.compile(r'["“]([^"”]+)["”].*(?:Did you mean "|是不是想写“)([^"”]+)', re.DOTALL)
_SETTINGS: dict[str, tuple[Raw, Text]] = {
    "AMBIGUOUS_DATE": (
        {"date_order": "dmy"},
        Text(
            "This reads the day before the month. Reject it if the month comes first.",
            "此改动按日在月前读取；如果是月在前，请拒绝。",
        ),
    ),
    "AMBIGUOUS_NUMBER": (
        {"decimal": "."},
        Text("This reads the point as the decimal mark.", "此改动把“.”当作小数点。"),
    ),
    "FILE_EXISTS": (
        {"replace": True},
        Text("This overwrites the file on every run.", "此改动会在每次运行时覆盖该文件。"),
    ),
}


async def diagnose(turn: Turn, run_id: str) -> None:
    space = turn.space
    run, result = access.readable_run(space, turn.actor, run_id), runs.result(space, run_id)
    fault = next(iter([*result.errors, *result.items]), None)
    if fault is None:
        return turn.say(Text("That run has not failed.", "那次运行并没有失败。"), result.message)
    is_saved = run.version is not None and run.workflow in space.known("workflow")
    ran = stored_document(space.store, run.terms.document)
    before = patches.take_up(turn, run.workflow) if is_saved else ran
    node = next((node for node in nodes_of(before) if node["id"] == fault.node), None)
    step = next((step for step in traces.trace(space, run_id) if step.node == fault.node and step.error), None)
    if node is None or step is None:
        advice = Text(
            "The steps ran, but the result is not what the check demands. Compare the steps' outputs in the run.",
            "各步骤已运行，但结果不符合检查要求。请在运行记录中对比各步骤的输出。",
        )
        return turn.say(fault.message, advice if fault.code == "CHECK_FAILED" else "")
    words = describing.sentence(space.catalog, node)
    turn.say(
        Text(
            f'The cause is at "{fault.node}" ({words}): {fault.message}',
            f"原因出在“{fault.node}”（{words}）：{fault.message}",
        )
    )
    after = copy.deepcopy(before)
    note = await _mend(turn, run_id, after, fault, step)
    if after == before:
        after = await _ask_model(turn, before, fault)
    if after == before:
        return turn.say(
            note
            or Text(
                "I see no change to the workflow that would mend this. Once the cause is removed, resume the run.",
                "这个问题无法靠修改工作流解决。排除原因后，可以继续这次运行。",
            )
        )
    checks.refresh(before, after)
    if not is_saved and patches.current(turn) != before:
        plans.hold(turn, before)
    return patches.propose(
        turn,
        str(Text(f"Mend {fault.node}", f"修复 {fault.node}")),
        before,
        after,
        run.workflow if is_saved else None,
        None,
        *filter(None, [note]),
    )


async def _mend(turn: Turn, run_id: str, document: Raw, fault: Fault, step: TracedStep) -> Text | None:
    """Changes `document` where the error itself shows how."""
    catalog, node = turn.space.catalog, patching.find(document, str(fault.node))[0]
    if fault.code == "UI_NOT_READY":
        from sayso.service.browser.pages import propose_repair

        if repair := await asyncio.to_thread(propose_repair, turn.space, run_id):
            patching.update(node, {"selector": repair.new})
            return Text.plain(repair.message)
    if fault.code in _SETTINGS:
        patching.update(node, _SETTINGS[fault.code][0])
        return _SETTINGS[fault.code][1]
    if renamed := _renamed_column(turn, node, step):
        for each in nodes_of(document):
            for name, spec in catalog[each["type"]].specs.items() if each["type"] in catalog else ():
                if Kind.COLUMN in spec.kinds and name in each.get("props", {}):
                    each["props"][name] = patching.map_text(each["props"][name], lambda text: renamed.get(text, text))
            if each["type"] == "table_group" and each["props"].get("name") in renamed:
                each["props"]["name"] = renamed[each["props"]["name"]]
        return Text(
            "The file names a column differently. Files with the old name will then fail.",
            "这个文件的列名与之前不同。修改后，使用旧列名的文件将无法处理。",
        )
    if fault.code == "BAD_REFERENCE" and (names := _SUGGESTED.search(fault.message)):
        wrong = re.compile(rf"(?<!\w){re.escape(names[1])}(?!\w)")
        for name in node.get("props", {}).keys() - {"url", "body"}:
            node["props"][name] = patching.map_text(
                node["props"][name], lambda text: wrong.sub(lambda _: names[2], text)
            )
        return None
    if re.search(r"\b40[13]\b", fault.message):
        return Text(
            "The system refused the sign-in. Store a valid key under Settings → Secrets, and resume the run.",
            "对方系统拒绝了身份验证。请在“设置 → 密钥”中保存有效的密钥，再继续运行。",
        )
    is_passing = fault.code in ("TIMEOUT", "CONNECTION_FAILED", "RATE_LIMITED") or re.search(
        r"\b(?:408|429|50[0-4])\b", fault.message
    )
    if is_passing and "retry" not in node and not describing.is_outward(catalog, node):
        node["retry"] = {"count": 3, "delay_s": 5}
        return Text("Such faults usually pass, so this tries again.", "这类故障通常是暂时的，因此增加了重试。")
    return None


def _renamed_column(turn: Turn, node: Raw, step: TracedStep) -> dict[str, str]:
    """For each column that the node names and its table lacked, the table's nearest."""
    source = re.fullmatch(r"\{\{ *(\w+) *\}\}", str(node.get("props", {}).get("table")))
    table = step.inputs.get("table") if isinstance(step.inputs, dict) else None
    if not source or not isinstance(table, dict) or node["type"] not in turn.space.catalog:
        return {}
    columns = {spoken(name): name for name in table.get("columns", [])}
    sheet, renamed = Sheet([Column(name, "K") for name in columns.values()]), {}
    for name, spec in turn.space.catalog[node["type"]].specs.items():
        value = node["props"].get(name, []) if Kind.COLUMN in spec.kinds else []
        for wanted in (
            each for each in (value if isinstance(value, list) else [value]) if each not in columns.values()
        ):
            alike = [
                columns[close] for close in difflib.get_close_matches(spoken(str(wanted)), columns, n=1, cutoff=0.7)
            ]
            if meant := (same.name if (same := sheet.meaning(spoken(str(wanted)))) else next(iter(alike), None)):
                renamed[wanted] = meant
    return renamed


async def _ask_model(turn: Turn, document: Raw, fault: Fault) -> Raw:
    # The error may quote a page or a reply, so it is not among the person's words and can ground no address.
    async with turn.desk("", [], local_only=bool(document.get("local_only"))) as desk:
        if not desk.is_capable:
            return document
        request = (
            f'The node "{fault.node}" failed with {fault.code}. Mend it, if a change can. The error was: '
            f"{fault.message}"
        )
        return (await editor.edit(desk, document, request)).document
