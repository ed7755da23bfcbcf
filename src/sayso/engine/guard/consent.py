"""An irreversible step runs only with consent: standing, from an approval, or asked for with its real values."""

from typing import Any

from sayso.engine.attempt.running_step import RunningStep
from sayso.engine.signals import Parked
from sayso.engine.state.scopes import Batch
from sayso.flow.declaration import SCREEN_FAMILIES
from sayso.flow.questions import Question
from sayso.flow.values import digest
from sayso.text import Text


def has_consent(step: RunningStep) -> bool:
    """Without asking. Consent that was given before a step was changed does not cover it."""
    revisions, path = step.context.revisions, step.entry.path
    return revisions.has_consent(path) or step.scope.upstream.approved_in >= revisions.changed_in(path)


async def get_consent(step: RunningStep, shown: dict[str, Any]) -> None:
    if has_consent(step):
        return
    context, entry, batch = step.context, step.entry, step.scope.enclosing.batch
    name = step.entry.title
    request: dict[str, Any] = {"type": step.node.type, "props": shown}
    if step.node.undo:
        request["undo"] = context.secrets.pasted.value(step.node.undo.model_dump())
    asker, binding = (batch.path, batch.digest) if batch else (entry.path, digest(request))

    def worded(question: Question) -> Question:
        if batch:
            question = _for_batch(question, name, _still_to_send(step, batch))
        if step.key:
            return question
        is_on_screen = step.type.family in SCREEN_FAMILIES
        return context.repeats.of_step(question, entry, batch.marks if batch else (), is_on_screen)

    message = Text(f'"{name}" cannot be undone. Go ahead?', f"“{name}”执行后无法撤销。是否继续？")
    question = Question(kind="confirmation", message=message, choices=("confirm", "reject"), details=request)
    changed_in = filter(None, [context.revisions.changed_in(entry.path)])
    with step.waiting():
        answer = await context.waits.ask(entry.path, step.node.id, question, asker, binding, *changed_in, amend=worded)
    step.note(confirmed_by=answer.by)
    if answer.choice != "confirm":
        context.control.stop(
            step.node.id,
            Text(f'"{name}" was not confirmed, so the run stopped.', f"“{name}”未获确认，运行已停止。"),
        )
        raise Parked


def _still_to_send(step: RunningStep, batch: Batch) -> int:
    inside = step.entry.path.removeprefix(batch.path).partition("]")[2]
    entries = (step.context.journal.get(f"{batch.path}[{slot}]{inside}") for slot in batch.slots)
    return batch.count - sum(bool(entry and entry.irreversible) for entry in entries)


def _for_batch(question: Question, name: str, count: int) -> Question:
    message = Text(
        f'"{name}" cannot be undone, and will run for {count:,} items. The first is shown. Go ahead?',
        f"“{name}”执行后无法撤销，将对 {count:,} 项执行，下面是第一项。是否继续？",
    )
    return question.model_copy(update={"message": message, "details": question.details | {"count": count}})
