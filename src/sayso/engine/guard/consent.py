"""An irreversible step runs only with consent: standing, from an approval, or asked for with its real values."""

from typing import Any

from sayso.engine.attempt.running_step import RunningStep
from sayso.engine.signals import Parked
from sayso.flow.questions import Question
from sayso.flow.values import digest
from sayso.text import Text


async def get_consent(step: RunningStep, shown: dict[str, Any]) -> None:
    if step.context.run.terms.consent or step.scope.upstream.approved:
        return
    name = step.node.name or step.node.id
    request: dict[str, Any] = {"type": step.node.type, "props": shown}
    if batch := step.scope.enclosing.batch:
        message = Text(
            f'"{name}" cannot be undone, and will run for {batch.count:,} items. The first is shown. Go ahead?',
            f"“{name}”执行后无法撤销，将对 {batch.count:,} 项执行，下面是第一项。是否继续？",
        )
        asker, details, binding = batch.path, request | {"count": batch.count}, batch.digest
    else:
        message = Text(f'"{name}" cannot be undone. Go ahead?', f"“{name}”执行后无法撤销。是否继续？")
        asker, details, binding = step.entry.path, request, digest(request)
    question = Question(kind="confirmation", message=message, choices=("confirm", "reject"), details=details)
    with step.waiting():
        answer = await step.context.waits.ask(step.entry.path, step.node.id, question, asker, binding)
    step.note(confirmed_by=answer.by)
    if answer.choice != "confirm":
        step.context.control.stop(
            step.node.id,
            Text(f'"{name}" was not confirmed, so the run stopped.', f"“{name}”未获确认，运行已停止。"),
        )
        raise Parked
