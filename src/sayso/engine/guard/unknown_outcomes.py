"""Finding out whether an effect happened: from the target, through `verify`, or else from a person."""

import time
from typing import Any

from sayso.engine.attempt.props import abridged, fill_props, validated
from sayso.engine.attempt.running_step import RunningStep
from sayso.errors import SaysoError, StepError
from sayso.flow.document import Node
from sayso.flow.questions import Question
from sayso.flow.templates import Names, evaluate
from sayso.store.journal import Entry
from sayso.store.keys import Holder
from sayso.text import Text

_VERIFY_EVERY_S = 0.4


async def happened(step: RunningStep, shown: dict[str, Any], attempt: str, holder: Holder | None) -> bool:
    """Find out about an attempt without an outcome: this step's, or that of the holder of its key."""
    path = step.entry.path
    name = step.entry.title
    if holder:
        cause = Text(
            f"Run {holder.run_id} began the same thing and its outcome is not settled.",
            f"运行 {holder.run_id} 已开始同一笔业务，结果尚未确定。",
        )
    else:
        cause = Text(
            **step.entry.notes.get(
                "doubt", {"en": "Sayso stopped while it was under way.", "zh": "执行途中 Sayso 中断了。"}
            )
        )
    is_from_earlier_version = holder is None and step.entry.inputs != abridged(shown)
    question = Question(
        kind="unknown_outcome",
        code="OUTCOME_UNKNOWN",
        message=Text(f'It is not known whether "{name}" happened.', f"无法确定“{name}”是否已生效。")
        + cause
        + Text(
            'Look in the target system, then answer "done" if it did, or "retry" to send it again.',
            "请到目标系统查看：已生效请回答“done”，需要重新发送请回答“retry”。",
        ),
        choices=("done", "retry"),
        details={"type": step.node.type, "props": step.entry.inputs if is_from_earlier_version else shown},
    )
    answer = step.context.waits.answer_to(question, path, attempt)
    if (answer is None or answer.choice == "retry") and step.node.verify and await _holds(step):
        step.note(settled_by="verify")
        return True
    with step.waiting():
        answer = await step.context.waits.ask(path, step.node.id, question, path, attempt)
    step.note(settled_by=answer.by)
    step.entry.notes.pop("doubt", None)
    return bool(answer.choice == "done")


async def verify_success(step: RunningStep) -> None:
    step.entry.claim = "acted"
    step.context.journal.put(step.entry)
    await step.context.journal.commit()
    step.end_claim()
    if not await _holds(step):
        assert step.node.verify
        expect = step.node.verify.expect
        message = Text(
            f"The step was sent, but the other system does not show it ({expect} is false). "
            "Resuming checks again and sends nothing.",
            f"该步骤已发送，但对方系统中查不到结果（{expect} 不成立）。继续运行只会重新核实，不会再次发送。",
        )
        raise StepError("VERIFY_FAILED", message)


async def _holds(step: RunningStep) -> bool:
    verify = step.node.verify
    assert verify
    node = Node(id=step.node.id, type=verify.type, props=verify.props, timeout_s=max(verify.within_s, 5))
    reader = type(step)(
        step.scope,
        node,
        step.context.catalog[verify.type],
        Entry(f"{step.entry.path}/?verify", kind="memo"),
        step.cancellation,
    )
    deadline = time.time() + verify.within_s
    while True:
        try:
            props = await step.off_loop(lambda: validated(reader, fill_props(reader)[1]))
            result = await step.off_loop(step.kept, await reader.attempt(props))
            step.note(verify=result)
            if await step.off_loop(evaluate, verify.expect, Names({"result": result}, step.tables, step.scope)):
                return True
        except Exception as error:  # a look that fails is a "no", which proves nothing
            step.note(verify=error.message if isinstance(error, SaysoError) else repr(error))
        if time.time() >= deadline:
            return False
        await step.context.waits.until(min(deadline, time.time() + _VERIFY_EVERY_S), step.entry.path)
