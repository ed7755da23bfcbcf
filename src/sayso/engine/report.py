"""What a run has come to so far, gathered from its journal as entries change."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from sayso.engine.signals import error_json
from sayso.flow.values import File
from sayso.settings import Settings
from sayso.store.files import stored_path
from sayso.store.journal import Entry
from sayso.text import Text

_NOTED = frozenset({"notices", "warnings", "done_by_run"})
_FINISHED = frozenset({"done", "already_done", "undone"})
_MOST_NAMED = 3


class Report:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self.steps: dict[str, str] = {}
        # By path: what was sent or can be undone, and of that what the run no longer passes.
        self.effects: dict[str, Entry] = {}
        self.dropped_sends: dict[str, Entry] = {}
        self._notable: dict[str, Entry] = {}
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._counted: dict[str, tuple[str, str]] = {}
        # Only of the nodes that the result may speak of, since the report is written at every commit.
        self._names: dict[str, str] = {}
        for entry in entries:
            self.note(entry)

    def note(self, entry: Entry) -> None:
        was_sent = entry.was_sent
        self._count(entry)
        if was_sent or entry.undo or self.effects:
            _keep_if(self.effects, entry, was_sent or entry.undo)
            _keep_if(self.dropped_sends, entry, was_sent and entry.is_dropped)
        is_handled = entry.settled and entry.error and entry.kind != "item"
        has_more = entry.batch or entry.files or entry.shown or entry.withheld or not _NOTED.isdisjoint(entry.notes)
        is_notable = (has_more or is_handled or entry.type == "approval") and not entry.is_dropped
        _keep_if(self._notable, entry, is_notable or entry.usage)
        # A sub-flow may use the same ids.
        is_its_node = entry.kind == "step" or (entry.kind == "inner" and entry.node not in self.steps)
        if entry.name and is_its_node and (is_notable or was_sent or entry.error or entry.status == "waiting"):
            self._names[entry.node] = entry.name

    def _count(self, entry: Entry) -> None:
        if earlier := self._counted.pop(entry.path, None):
            self._counts[earlier[0]][earlier[1]] -= 1
        if entry.kind != "step" or (entry.is_dropped and (not entry.was_sent or entry.path != entry.node)):
            return
        self.steps[entry.node] = entry.status
        if entry.path != entry.node:
            state: str = "already_done" if entry.is_held else "withheld" if entry.withheld else entry.status
            state = "undone" if entry.is_undone else state
            self._counted[entry.path] = entry.node, state
            self._counts[entry.node][state] += 1

    def _current(self) -> list[Entry]:
        return [entry for entry in self._notable.values() if not entry.is_dropped]

    def files(self) -> list[File]:
        return list({file.path: file for entry in self._current() for file in entry.files}.values())

    def usage(self) -> dict[str, float]:
        used = [entry.usage for entry in self._notable.values() if entry.usage]
        return {name: sum(usage[name] for usage in used) for name in ("input_tokens", "output_tokens", "cost")}

    def to_json(self, node_ids: Iterable[str], settings: Settings) -> dict[str, Any]:
        entries, ids = self._current(), list(node_ids)
        batches = [entry.batch for entry in entries if entry.batch]
        failed = [item for batch in batches for item in sorted(batch["failed"], key=lambda item: item["index"])]
        counts = {id: dict(+self._counts[id]) for id in ids if id in self._counts}
        # A step that ran for some items is not "skipped" because the last one passed it by.
        steps = self.steps | {
            id: "done" if states.keys() & _FINISHED else "error"
            for id, states in counts.items()
            if self.steps[id] == "skipped" and states.keys() & {*_FINISHED, "error"}
        }
        decisions = Counter(entry.label for entry in entries if entry.type == "approval" and not entry.error)
        not_sent = [*_held(entries), *_dropped(self.dropped_sends.values())]
        return {
            "steps": {id: steps.get(id, "idle") for id in ids},
            "counts": counts,
            "names": self._names,
            "summary": {
                "total": sum(batch["total"] for batch in batches),
                "success_count": sum(batch["done"] for batch in batches),
                "failed_count": len(failed),
            },
            "left_out": sum(batch.get("left_out", 0) for batch in batches),
            "items": failed,
            "warnings": [
                *(entry.error for entry in entries if entry.settled and entry.error),
                *not_sent,
                *_warnings(entries),
            ],
            "remarks": [
                *(remark.to_json() for remark in _remarks(entries)),
                *(each["message"] for each in not_sent[:_MOST_NAMED]),
            ],
            "approvals": {"approved": decisions["approved"], "rejected": decisions["rejected"] + decisions["timeout"]},
            "sent": sum(entry.was_sent for entry in self.effects.values()),
            "unsettled": Counter(entry.title for entry in self.effects.values() if entry.claim == "claimed"),
            "undoable": sum(bool(entry.undo) and not entry.is_undone for entry in self.effects.values()),
            "files": [stored_path(file.path, settings) for file in self.files()],
            "shown": [stored_path(file.path, settings) for entry in entries for file in entry.shown],
            "withheld": [
                {"node": entry.node, "path": entry.path, "type": entry.type, "props": entry.inputs}
                for entry in entries
                if entry.withheld
            ],
            "usage": self.usage(),
        }


def _keep_if(kept: dict[str, Entry], entry: Entry, is_wanted: object) -> None:
    if is_wanted:
        kept[entry.path] = entry
    else:
        kept.pop(entry.path, None)


def times(title: str, count: int) -> Text:
    suffix = f" × {count:,}" if count > 1 else ""
    return Text(f'"{title}"{suffix}', f"“{title}”{suffix}")


def _warnings(entries: list[Entry]) -> Iterable[dict[str, Any]]:
    """The same words from one node are listed once."""
    notices = {
        (entry.node, notice["en"]): {"code": "NOTICE", "node": entry.node, "message": notice}
        for entry in entries
        for notice in entry.notes.get("notices", ())
    }
    warnings = {
        (entry.node, warning["message"]["en"]): warning | {"node": entry.node}
        for entry in entries
        for warning in entry.notes.get("warnings", ())
    }
    return (notices | warnings).values()


def _held(entries: list[Entry]) -> Iterator[dict[str, Any]]:
    held = Counter((entry.node, entry.title, entry.notes["done_by_run"]) for entry in entries if entry.is_held)
    for (node, title, run_id), count in held.items():
        what = times(title, count)
        message = Text(
            f"{what.en} was already done in run {run_id}, and was not sent again.",
            f"{what.zh}已在运行 {run_id} 中完成，本次没有再发送。",
        )
        yield error_json("ALREADY_DONE", node, message)


def _dropped(sends: Iterable[Entry]) -> Iterator[dict[str, Any]]:
    counted = Counter((entry.node, entry.title, entry.claim == "claimed") for entry in sends if not entry.is_undone)
    for (node, title, is_unknown), count in counted.items():
        what, sent = times(title, count), Text("may have been", "可能已") if is_unknown else Text("was", "已")
        message = Text(
            f"{what.en} {sent.en} sent before the run was changed, and is no longer part of it. Nothing took it back.",
            f"{what.zh}在修改前{sent.zh}发送，修改后已不在本次运行中，但并未撤销。",
        )
        yield error_json("SENT_EARLIER", node, message)


def _remarks(entries: list[Entry]) -> Iterator[Text]:
    """What "Finished" alone would hide."""
    approvals = [entry for entry in entries if entry.type == "approval" and entry.status == "done" and entry.output]
    if len(approvals) == 1:
        yield decision_of(approvals[0])
    elif approvals:
        approved = sum(entry.label == "approved" for entry in approvals)
        rejected = len(approvals) - approved
        yield Text(f"Approved: {approved:,}. Rejected: {rejected:,}.", f"批准 {approved:,} 项，拒绝 {rejected:,} 项。")
    for title, rounds in dict.fromkeys(
        (entry.title, entry.notes["stopped_at_limit"]) for entry in entries if "stopped_at_limit" in entry.notes
    ):
        yield Text(
            f'"{title}" stopped at its limit of {rounds:,} rounds, and its condition was not met.',
            f"“{title}”达到 {rounds:,} 次的上限后停止，结束条件并未满足。",
        )
    codes = {warning["code"] for entry in entries for warning in entry.notes.get("warnings", ())}
    if codes & {"ONCE_DIFFERS", "KEPT_DIFFERS"}:
        yield Text(
            "Some values differ from those that were sent earlier: see the warnings.",
            "有些内容与之前发送的不同，请查看警告。",
        )


def decision_of(approval: Entry) -> Text:
    by, note = approval.output["by"], approval.output["note"]
    if by is None:
        return Text("Nobody approved in time.", "审批超时，无人批准。")
    who = Text("the owner", "所有者") if by == "owner" else Text.plain(by)
    if approval.label == "approved":
        if len(names := [each["by"] for each in approval.output.get("approvals", ())]) > 1:
            who = Text(", ".join(names), "、".join(names))
        return Text(f"Approved by {who.en}.", f"已由{who.zh}批准。")
    reason = Text(f' ("{note[:200]}")', f"（“{note[:200]}”）") if note else Text("", "")
    return Text(f"Rejected by {who.en}{reason.en}.", f"已被{who.zh}拒绝{reason.zh}。")
