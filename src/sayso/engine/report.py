"""What a run has come to so far, gathered from its journal as entries change."""

from collections.abc import Iterable
from typing import Any

from sayso.flow.values import File
from sayso.settings import Settings
from sayso.store.files import stored_path
from sayso.store.journal import Entry


class Report:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self.steps: dict[str, str] = {}
        self._notable: dict[str, Entry] = {}
        for entry in entries:
            self.note(entry)

    def note(self, entry: Entry) -> None:
        if entry.kind == "step":
            self.steps[entry.node] = entry.status
        is_handled = entry.settled and entry.error and entry.kind != "item"
        if (
            entry.batch
            or entry.files
            or entry.shown
            or entry.usage
            or entry.withheld
            or is_handled
            or "notices" in entry.notes
            or "warnings" in entry.notes
        ):
            self._notable[entry.path] = entry
        else:
            self._notable.pop(entry.path, None)

    def files(self) -> list[File]:
        return list({file.path: file for entry in self._notable.values() for file in entry.files}.values())

    def usage(self) -> dict[str, float]:
        used = [entry.usage for entry in self._notable.values() if entry.usage]
        return {name: sum(usage[name] for usage in used) for name in ("input_tokens", "output_tokens", "cost")}

    def to_json(self, node_ids: Iterable[str], settings: Settings) -> dict[str, Any]:
        entries = self._notable.values()
        batches = [entry.batch for entry in entries if entry.batch]
        failed = [item for batch in batches for item in sorted(batch["failed"], key=lambda item: item["index"])]
        notices = {
            (entry.node, notice["en"]): {"code": "NOTICE", "node": entry.node, "message": notice}
            for entry in entries
            for notice in entry.notes.get("notices", ())
        } | {
            (entry.node, warning["message"]["en"]): warning | {"node": entry.node}
            for entry in entries
            for warning in entry.notes.get("warnings", ())
        }
        return {
            "steps": {id: self.steps.get(id, "idle") for id in node_ids},
            "summary": {
                "total": sum(batch["total"] for batch in batches),
                "success_count": sum(batch["done"] for batch in batches),
                "failed_count": len(failed),
            },
            "items": failed,
            "warnings": [*(entry.error for entry in entries if entry.settled and entry.error), *notices.values()],
            "files": [stored_path(file.path, settings) for file in self.files()],
            "shown": [stored_path(file.path, settings) for entry in entries for file in entry.shown],
            "withheld": [
                {"node": entry.node, "path": entry.path, "type": entry.type, "props": entry.inputs}
                for entry in entries
                if entry.withheld
            ],
            "usage": self.usage(),
        }
