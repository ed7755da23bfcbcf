"""After a change of version: whether a step that has sent nothing is one that the run sent under another path.

The node may have moved into a loop, or its item may have been edited. What cannot be told is asked.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from sayso.engine import paths
from sayso.engine.attempt.running_step import RunningStep
from sayso.engine.guard.differences import compared
from sayso.engine.repeats import comparable
from sayso.flow.declaration import SCREEN_FAMILIES
from sayso.flow.questions import Question
from sayso.store.journal import Entry
from sayso.text import Text

_MOST_SHOWN = 5


async def take_over_earlier_send(step: RunningStep, shown: dict[str, Any], may_ask: bool) -> bool:
    """True if the step is thereby done. One whose outcome was not settled passes on its claim."""
    if not step.context.revisions.round or step.entry.claim:
        return False
    # A click says nothing of what was typed before it.
    same = [] if step.type.family in SCREEN_FAMILIES else _same_requests(step)
    if certain := next((other for other in same if _is_certain(step, other)), None):
        return _take_over(step, certain)
    possible = list(islice(_possible(step, same), _MOST_SHOWN)) if may_ask else []
    if not possible or not await _is_one_of(step, shown, possible):
        return False
    if len(possible) == 1 and possible[0].is_dropped:
        warn_of_kept(step, possible[0], step.entry.inputs)
        return _take_over(step, possible[0])
    step.entry.output = await step.fallback()
    return True


def warn_of_kept(step: RunningStep, sent: Entry, inputs: Any) -> None:
    if sent.inputs != inputs:
        name = step.entry.title
        message = Text(
            f'"{name}" was done before the change, with other values, and was not done again.',
            f"“{name}”在修改前已按原来的内容执行，本次没有重新执行。",
        )
        # In a batch the values would make a warning of every item. The trace has each.
        is_alone = inputs is not None and step.scope.enclosing.batch is None
        values = compared(comparable(sent.inputs), comparable(inputs)) if is_alone else Text("", "")
        step.warn("KEPT_DIFFERS", message + values)


def _same_requests(step: RunningStep) -> list[Entry]:
    sends = step.context.journal.earlier_sends(step.entry, step.context.revisions.round)
    return [other for other in sends if other.path != step.entry.path and not _is_other_item(step, other)]


def _stood_beside(step: RunningStep, other: Entry) -> bool:
    """Whether the version that sent `other` had this step as well, which makes them two things."""
    was_there = step.context.revisions.in_round(other.round).find(step.entry.path)
    node = step.scope.node
    return bool(was_there and node and was_there.type == node.type and other.node != node.id)


def _is_certain(step: RunningStep, other: Entry) -> bool:
    if not other.is_dropped or _stood_beside(step, other):
        return False
    # A request that is the same for every item does not tell whose it was.
    names_data = any(named.root != "secrets" for named in step.type.references(step.node.props))
    mine, theirs = paths.prefix_of(step.entry.path), paths.prefix_of(other.path)
    return names_data or mine == theirs or "[" not in mine or "[" not in theirs


def _possible(step: RunningStep, same: list[Entry]) -> Iterator[Entry]:
    path, revisions = step.entry.path, step.context.revisions
    alike = [other for other in same if other.is_dropped or revisions.changed_in(path) > other.round]
    if alike:
        yield from alike
        return
    around = {prefix + id for prefix, id in zip(paths.prefixes(path), paths.node_ids(path), strict=True)}
    for other in step.context.journal.report.dropped_sends.values():
        is_in_its_place = not around.isdisjoint(other.replaced_by)
        if not _is_other_item(step, other) and (is_in_its_place or not _stood_beside(step, other)):
            yield other


def _is_other_item(step: RunningStep, other: Entry) -> bool:
    """Whether the two belong to items that were in one list together, or to different rounds of a loop."""
    journal, mine, theirs = step.context.journal, paths.split(step.entry.path)[0], paths.split(other.path)[0]
    depth = next((at for at, (one, two) in enumerate(zip(mine, theirs, strict=False)) if one != two), None)
    if depth is None or mine[depth].id != theirs[depth].id:
        return False
    my_item, their_item = (journal.get(paths.join(segments[: depth + 1])) for segments in (mine, theirs))
    if not (my_item and their_item and their_item.is_dropped):
        return True
    batch = paths.join([*mine[:depth], paths.Segment(mine[depth].id, "")])
    listed = journal.get(paths.items_of(batch, other.round))
    return bool(listed and my_item.notes["item"] in listed.output)


async def _is_one_of(step: RunningStep, shown: dict[str, Any], possible: list[Entry]) -> bool:
    context, path, first = step.context, step.entry.path, possible[0]
    name, place = step.entry.title, ("/".join(paths.node_ids(path)), context.revisions.round)
    all_are_new = f"!new:{place}"
    if context.journal.get(all_are_new):
        return False
    message = Text(
        f'"{name}" may repeat what this run sent at "{first.title}" before it was changed. Compare the two.',
        f"“{name}”可能与本次运行修改前在“{first.title}”发送的内容重复，请对比两者。",
    )
    how = Text(
        'Answer "done" if they are the same thing, or "retry" to send this one.',
        "是同一件事请回答“done”，需要发送请回答“retry”。",
    )
    choices, binding = ["done", "retry"], (path, place)
    if step.scope.enclosing.batch:
        if len(possible) == 1 and paths.prefix_of(first.path) == paths.prefix_of(path):
            binding = first.node, place
            message += Text("The answer holds for every item.", "这个回答对每一项都有效。")
        else:
            choices.append("retry_all")
            how += Text('"retry_all" also sends the later items unasked.', "回答“retry_all”则后续各项都直接发送。")
    earlier = [{"type": other.type, "props": other.inputs} for other in possible]
    question = Question(
        kind="unknown_outcome",
        code="OUTCOME_UNKNOWN",
        message=Text(f"{message.en}\n{how.en}", f"{message.zh}\n{how.zh}"),
        choices=tuple(choices),
        details={"type": step.node.type, "props": shown, "earlier": earlier},
    )
    with step.waiting():
        answer = await context.waits.ask(path, step.node.id, question, *binding)
    step.note(settled_by=answer.by)
    if answer.choice == "retry_all":
        context.journal.put(Entry(all_are_new, kind="memo", status="done"))
    return bool(answer.choice == "done")


def _take_over(step: RunningStep, other: Entry) -> bool:
    entry = step.entry
    for name in ("inputs", "inputs_digest", "output", "attempts", "order", "business_key", "undo", "files"):
        setattr(entry, name, getattr(other, name))
    entry.identity, entry.notes = other.identity or other.path, other.notes | entry.notes
    # Claimed at once, so that no commit finds the send in both places or in neither.
    entry.claim = other.claim or "acted"
    step.context.journal.put(entry)
    step.context.journal.put(Entry(other.path, kind="memo", status="done", usage=other.usage))
    return other.settled
