"""Why a run failed, from its trace, and a patch where one could help. Nothing changes until it is accepted."""

import asyncio
import copy
import difflib
import re

from sayso.assistant.account import checks
from sayso.assistant.conversation import drafts, patches
from sayso.assistant.conversation.state import Draft
from sayso.assistant.conversation.turn import Turn
from sayso.assistant.effects import is_outward
from sayso.assistant.outline import update
from sayso.assistant.pipeline import repair
from sayso.assistant.prompts import prompt, record
from sayso.assistant.readback.sentences import sentence
from sayso.assistant.words import key
from sayso.flow.declaration import Catalog
from sayso.flow.diff import diff
from sayso.flow.editing import Json, find, map_text, nodes_of
from sayso.flow.props import Kind
from sayso.service import runs
from sayso.service.runs import access, traces
from sayso.service.runs.results import Fault
from sayso.service.runs.traces import TracedStep
from sayso.store.workflows import document as stored_document
from sayso.text import Text

_SUGGESTED = re.compile(r'["“]([^"”]+)["”].*(?:Did you mean "|是不是想写“)([^"”]+)', re.DOTALL)
_PASSING = ("TIMEOUT", "CONNECTION_FAILED", "RATE_LIMITED")
_SETTINGS: dict[str, tuple[Json, Text]] = {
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
    ran = stored_document(space.store, run.terms.document)
    draft = _draft_of(turn, run_id, ran, run.workflow if run.version else "")
    before, draft.last_run = draft.document, run_id
    if any(change.node == fault.node for change in diff(ran, before)):
        changed = Text(
            "The step that failed has been changed since that run, so the cause may be gone.",
            "出错的步骤在那次运行之后已被修改，问题可能已经解决。",
        )
        return turn.say(fault.message, changed, suggestions=(patches.CONTINUE if draft.version else drafts.RUN,))
    node = next((node for node in nodes_of(before) if node["id"] == fault.node), None)
    step = next((step for step in traces.trace(space, run_id) if step.node == fault.node and step.error), None)
    if node is None or step is None:
        advice = Text(
            "The steps ran, but the result is not what the check demands. Compare the steps' outputs in the run.",
            "各步骤已运行，但结果不符合检查要求。请在运行记录中对比各步骤的输出。",
        )
        return turn.say(fault.message, advice if fault.code == "CHECK_FAILED" else "")
    words = sentence(space.catalog, node)
    words = f"{node['name']} ({words})" if node.get("name") else words
    turn.say(Text(f'The cause is at "{words}": {fault.message}', f"原因出在“{words}”：{fault.message}"))
    after = copy.deepcopy(before)
    note = await _mend(turn, run_id, after, fault, step)
    if after == before:
        async with turn.context([], before) as context:
            after = await repair(context, before, f'The node "{fault.node}" failed with {fault.code}: {fault.message}')
    if after == before:
        advice = Text(
            "I see no change to the workflow that would mend this. Once the cause is removed, resume the run.",
            "这个问题无法靠修改工作流解决。排除原因后，可以继续这次运行。",
        )
        return turn.say(note or advice)
    checks.refresh(before, after, ())
    request = str(Text(f"Repair {words}", f"修复 {words}"))
    patches.propose(turn, request, before, after, draft, *filter(None, [note])).run_id = run_id
    return None


def _draft_of(turn: Turn, run_id: str, ran: Json, saved_as: str) -> Draft:
    """The workflow that the run belongs to, which need not be the one in hand."""
    held = (each for each in turn.conversation.drafts if each.last_run == run_id or each.document == ran)
    if draft := next(held, None):
        return drafts.take_in_hand(turn, draft)
    return drafts.take_up(turn, saved_as) if saved_as in turn.space.known("workflow") else drafts.new(turn, ran)


async def _mend(turn: Turn, run_id: str, document: Json, fault: Fault, step: TracedStep) -> Text | None:
    """Changes `document` where the error itself shows how."""
    catalog, node = turn.space.catalog, find(document, str(fault.node))[0]
    if fault.code == "UI_NOT_READY":
        from sayso.service.browser.pages import propose_repair

        if found := await asyncio.to_thread(propose_repair, turn.space, run_id):
            update(node, {name: found.new for name in ("selector", "next") if node["props"].get(name) == found.old})
            return Text.plain(found.message)
        return Text(
            "Open the run to see the page as it was. If the element was renamed, choose it there.",
            "请打开这次运行，查看当时的页面。如果该元素改了名，可以在那里重新选择。",
        )
    if fault.code in _SETTINGS:
        update(node, _SETTINGS[fault.code][0])
        return _SETTINGS[fault.code][1]
    if renamed := await _renamed_column(turn, document, node, step):
        for each in nodes_of(document):
            named = _columns_named(catalog, each)
            each.get("props", {}).update(map_text(named, lambda text: renamed.get(text, text)))
            if each["type"] == "table_group" and each["props"].get("name") in renamed:
                each["props"]["name"] = renamed[each["props"]["name"]]
        return Text(
            "The file names a column differently. Files with the old name will then fail.",
            "这个文件的列名与之前不同。修改后，使用旧列名的文件将无法处理。",
        )
    if fault.code == "BAD_REFERENCE" and (names := _SUGGESTED.search(fault.message)):
        wrong = re.compile(rf"(?<!\w){re.escape(names[1])}(?!\w)")
        for name in node.get("props", {}).keys() - {"url", "body"}:
            node["props"][name] = map_text(node["props"][name], lambda text: wrong.sub(lambda _: names[2], text))
        return None
    if re.search(r"\b40[13]\b", fault.message):
        return Text(
            "The system refused the sign-in. Store a valid key under Settings → Secrets, and resume the run.",
            "对方系统拒绝了身份验证。请在“设置 → 密钥”中保存有效的密钥，再继续运行。",
        )
    is_passing = fault.code in _PASSING or re.search(r"\b(?:408|429|50[0-4])\b", fault.message)
    if is_passing and "retry" not in node and not is_outward(catalog, node):
        node["retry"] = {"count": 3, "delay_s": 5}
        return Text("Such faults usually pass, so this tries again.", "这类故障通常是暂时的，因此增加了重试。")
    return None


def _columns_named(catalog: Catalog, node: Json) -> Json:
    names = catalog[node["type"]].props_of(Kind.COLUMN) if node["type"] in catalog else []
    return {name: value for name, value in node.get("props", {}).items() if name in names}


async def _renamed_column(turn: Turn, document: Json, node: Json, step: TracedStep) -> dict[str, str]:
    """For each column that the node names and its table lacked, the one that is spelt alike or that a model picks."""
    table = step.inputs.get("table") if isinstance(step.inputs, dict) else None
    if not isinstance(table, dict):
        return {}
    columns, renamed = {key(name): name for name in table.get("columns", [])}, {}
    for value in _columns_named(turn.space.catalog, node).values():
        listed = value if isinstance(value, list) else [value]
        for wanted in (each for each in listed if each and each not in columns.values()):
            alike = [columns[close] for close in difflib.get_close_matches(key(str(wanted)), columns, n=1, cutoff=0.7)]
            if meant := next(iter(alike), None) or await _same_meaning(turn, document, wanted, list(columns.values())):
                renamed[wanted] = meant
    return renamed


async def _same_meaning(turn: Turn, document: Json, wanted: str, columns: list[str]) -> str | None:
    async with turn.context([], document) as context:
        if not context.has_model:
            return None
        messages = prompt("column", wanted=wanted, columns=", ".join(columns))
        answer = (await context.fill(messages, record(column={"enum": [*columns, "none"]})))["column"]
    return answer if answer in columns else None
