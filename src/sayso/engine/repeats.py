"""Warns whoever is asked for consent that an earlier run, which broke off, has sent the same."""

import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sayso.engine import paths
from sayso.flow.questions import Question
from sayso.flow.values import File, Stored, Table
from sayso.store import journal, runs
from sayso.store.database import Store
from sayso.store.files import decode
from sayso.store.journal import Entry
from sayso.store.runs import Run
from sayso.text import Text

LOOKS_BACK_DAYS = 90
LOOKS_BACK_RUNS = 20


def comparable(value: Any) -> Any:
    """Without where its files lie, which differs from run to run."""
    if isinstance(value, dict):
        return {key: comparable(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(comparable, value))
    if isinstance(value, Stored):
        return {"content": value.path.stem, "count": value.count}
    if isinstance(value, Table):
        return {"columns": list(value.columns), "count": value.count}
    return {"name": value.name, "size": value.size} if isinstance(value, File) else value


@dataclass(frozen=True)
class _Earlier:
    run: Run
    entries: list[Entry]
    sends: list[Entry]
    has_same_inputs: bool


class Repeats:
    """Reads the store, so it is called in a thread."""

    def __init__(self, store: Store, run: Run) -> None:
        self._store, self._run = store, run

    @cached_property
    def _earlier(self) -> list[_Earlier]:
        store, found = self._store, []
        inputs = comparable(decode(self._run.terms.inputs, store.settings))
        for run in runs.broken_off(store, self._run.workflow, time.time() - LOOKS_BACK_DAYS * 86_400, LOOKS_BACK_RUNS):
            entries = journal.sending_entries(store, run.id)
            if sends := [entry for entry in entries if entry.was_sent and not entry.is_undone]:
                is_same = comparable(decode(run.terms.inputs, store.settings)) == inputs
                found.append(_Earlier(run, entries, sends, is_same))
        return found

    def of_step(self, question: Question, entry: Entry, marks: Collection[str], is_on_screen: bool) -> Question:
        """`marks` are those of the items that the confirmation covers."""
        request, wanted = (entry.type, comparable(entry.inputs)), set(marks)

        def count(earlier: _Earlier) -> int:
            items = {f"{e.path}/" for e in earlier.entries if e.kind == "item" and e.notes["item"] in wanted}
            if sent_items := items & {prefix for send in earlier.sends for prefix in paths.prefixes(send.path)}:
                return len(sent_items)
            # A click says nothing of what was typed before it.
            if is_on_screen and (marks or not earlier.has_same_inputs):
                return 0
            return sum((send.type, comparable(send.inputs)) == request for send in earlier.sends)

        return self._with_warning(question, count)

    def of_approval(self, question: Question, entry: Entry) -> Question:
        """What an approval allows is not known yet, so this goes by what the same approval allowed before."""

        def count(earlier: _Earlier) -> int:
            if not (earlier.has_same_inputs or entry.inputs.get("details")):
                return 0
            return sum(
                send.path.startswith(paths.prefix_of(given.path)) and (send.started_at or 0) >= (given.ended_at or 0)
                for given in earlier.entries
                if given.label == "approved" and comparable(given.inputs) == comparable(entry.inputs)
                for send in earlier.sends
            )

        return self._with_warning(question, count)

    def _with_warning(self, question: Question, count: Callable[[_Earlier], int]) -> Question:
        found = [(number, earlier.run) for earlier in self._earlier if (number := count(earlier))]
        if not found:
            return question
        number, run = max(found, key=lambda each: each[0])
        ended = Text("was stopped", "停止") if run.status == "stopped" else Text("failed", "失败")
        warning = Text(
            f"Run {run.id} already sent {number:,} of these before it {ended.en}. Going ahead sends them again.",
            f"运行 {run.id} 在{ended.zh}前已经发送过其中 {number:,} 项，继续会再次发送。",
        )
        if may_continue := "undo" not in run.report:
            warning += Text(
                f"To send only the rest, continue that run instead: sayso resume {run.id} --latest",
                f"如果只想发送剩余部分，请改为继续那次运行：sayso resume {run.id} --latest",
            )
        message = Text(f"{question.message.en}\n{warning.en}", f"{question.message.zh}\n{warning.zh}")
        details = question.details | {"repeats": {"run_id": run.id, "count": number, "may_continue": may_continue}}
        return question.model_copy(update={"message": message, "details": details})
