"""The outcome of each step by its path, such as `each[3]/pay`. The journal is also the trace."""

import json
from dataclasses import dataclass, field, fields
from functools import lru_cache
from typing import Any, Literal

import sqlalchemy as sa

from sayso.settings import Settings
from sayso.store.database import Store
from sayso.store.files import decode, encode
from sayso.store.schema.runs import steps

StepStatus = Literal["idle", "running", "done", "error", "waiting", "skipped"]


@dataclass(slots=True)
class Entry:
    """Stored without the fields that have their default, so a field added later needs one."""

    path: str
    node: str = ""
    type: str = ""
    # A "step" is a node of the run's own document; an "inner" one belongs to a sub-flow or to another step.
    kind: Literal["step", "inner", "item", "memo"] = "step"
    status: StepStatus = "running"
    # Set once the walk may pass it: done, skipped, or failed with its error handled.
    settled: bool = False
    round: int = 0
    attempts: int = 0
    failures: int = 0
    retry_at: float | None = None
    # "claimed" is committed before an irreversible step acts, and "acted" when it is known to have.
    claim: Literal["claimed", "acted"] | None = None
    irreversible: bool = False
    withheld: bool = False
    has_value: bool = True
    # Some item in or under it failed, so it runs again in the next round.
    incomplete: bool = False
    inputs: Any = None
    output: Any = None
    label: str | None = None
    writes: dict[str, Any] = field(default_factory=dict)
    error: dict[str, Any] | None = None
    batch: dict[str, Any] | None = None
    files: list[Any] = field(default_factory=list)
    shown: list[Any] = field(default_factory=list)
    usage: dict[str, float] = field(default_factory=dict)
    notes: dict[str, Any] = field(default_factory=dict)
    progress: dict[str, str] | None = None
    started_at: float | None = None
    ended_at: float | None = None
    seq: int = 0


_BLANK = Entry("")
_DEFAULTS = {each.name: getattr(_BLANK, each.name) for each in fields(Entry)}
_HOLD_VALUES = frozenset({"inputs", "output", "writes", "files", "shown", "notes"})


def to_row(run_id: str, entry: Entry, settings: Settings) -> dict[str, Any]:
    body = {
        name: encode(value, settings) if name in _HOLD_VALUES else value
        for name, default in _DEFAULTS.items()
        if (value := getattr(entry, name)) != default
    }
    return {"run_id": run_id, "path": entry.path, "seq": entry.seq, "kind": entry.kind, "entry": json.dumps(body)}


@lru_cache(maxsize=4)
def _upsert(store: Store) -> Any:
    return store.upsert(steps)


def put_rows(store: Store, db: sa.Connection, rows: list[dict[str, Any]]) -> None:
    if rows:
        db.execute(_upsert(store), rows)


def _from_text(text: str, settings: Settings) -> Entry:
    body = json.loads(text)
    if '"$' in text:
        body |= {name: decode(body[name], settings) for name in _HOLD_VALUES & body.keys()}
    return Entry(**body)


def entries(
    store: Store, run_id: str, after: int = 0, limit: int | None = None, *, skip_memos: bool = False
) -> list[Entry]:
    """In the order of their last change. `after` is the `seq` of the last one seen."""
    query = sa.select(steps.c.entry).where((steps.c.run_id == run_id) & (steps.c.seq > after))
    if skip_memos:
        query = query.where(steps.c.kind != "memo")
    with store.read() as db:
        return [_from_text(text, store.settings) for text in db.scalars(query.order_by(steps.c.seq).limit(limit))]


def entry(store: Store, run_id: str, path: str) -> Entry | None:
    with store.read() as db:
        text = db.scalar(sa.select(steps.c.entry).filter_by(run_id=run_id, path=path))
    return None if text is None else _from_text(text, store.settings)
