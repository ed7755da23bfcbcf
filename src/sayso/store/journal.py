"""The outcome of each step by its path, such as `each[3]/pay`. The journal is also the trace."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field, fields
from functools import lru_cache
from operator import attrgetter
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
    # Of the whole inputs, if they were too long to keep.
    inputs_digest: str | None = None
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
    name: str | None = None
    # Its place among the steps that had an effect. Undoing goes back by it.
    order: int = 0
    business_key: list[str] | None = None
    # The step that takes it back, with the values that it names.
    undo: dict[str, Any] | None = None
    is_undone: bool = False

    # The rest is for runs that go on with another version. `*_in` are rounds.
    reviewed_in: int = 0
    # What it remembered or was answered before this round no longer counts.
    changed_in: int = 0
    # It, or a step under it, changed something outside, which later steps may read.
    wrote_in: int = 0
    # Its node was changed in a way that its inputs do not show.
    is_edited: bool = False
    # It led up to something that was sent, as typing does to a click, so it is never redone.
    is_final: bool = False
    # The run no longer passes here: the node, the item or the branch is gone.
    is_dropped: bool = False
    # For a branch, the paths of the steps that run in its place.
    replaced_by: list[str] = field(default_factory=list)
    # Stands for the path in its Idempotency-Key.
    identity: str | None = None

    # Of its row, as last read or written: the bytes, and whether it refers to a large value. These are not stored.
    size: int = field(default=0, compare=False)
    has_references: bool = field(default=False, compare=False)

    @property
    def title(self) -> str:
        return self.name or self.node

    @property
    def is_held(self) -> bool:
        """Its business key showed that it had been done already."""
        return "done_by_run" in self.notes

    @property
    def was_sent(self) -> bool:
        """Or may have been."""
        return self.claim is not None or (self.irreversible and not self.is_held)


_BLANK = Entry("")
_DEFAULTS = {each.name: getattr(_BLANK, each.name) for each in fields(Entry) if each.compare}
_values_of = attrgetter(*_DEFAULTS)
_REFERENCE = '"$value"'
_as_plain = json.JSONEncoder(default=lambda _: "$", check_circular=False).encode
_HOLD_VALUES = frozenset({"inputs", "output", "writes", "files", "shown", "notes", "undo"})


def to_row(run_id: str, entry: Entry, settings: Settings) -> dict[str, Any]:
    body = {
        name: value
        for (name, default), value in zip(_DEFAULTS.items(), _values_of(entry), strict=True)
        if value is not default and value != default
    }
    # Most entries are plain JSON, which is the same encoded.
    if '"$' in (text := _as_plain(body)):
        text = json.dumps(body | {name: encode(body[name], settings) for name in _HOLD_VALUES & body.keys()})
    entry.size, entry.has_references = len(text), _REFERENCE in text
    return {"run_id": run_id, "path": entry.path, "seq": entry.seq, "kind": entry.kind, "entry": text}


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
    return Entry(**body, size=len(text), has_references=_REFERENCE in text)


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


_ABOUT_SENDING = (steps.c.kind == "item") | sa.or_(
    *(steps.c.entry.contains(part) for part in ('"irreversible": true', '"claim": "', '"type": "approval"'))
)


def sending_entries(store: Store, run_id: str) -> list[Entry]:
    """At least the steps that sent something, the approvals and the items."""
    with store.read() as db:
        texts = db.scalars(sa.select(steps.c.entry).where(steps.c.run_id == run_id, _ABOUT_SENDING))
        return [_from_text(text, store.settings) for text in texts]


def rewrite(store: Store, db: sa.Connection, run_id: str, changed: list[Entry], gone: Collection[str] = ()) -> None:
    """Change the journal of a run that has no owner. `gone` are paths."""
    last = db.scalar(sa.select(sa.func.max(steps.c.seq)).filter_by(run_id=run_id)) or 0
    if gone:
        one = (steps.c.run_id == run_id) & (steps.c.path == sa.bindparam("gone"))
        db.execute(steps.delete().where(one), [{"gone": path} for path in gone])
    for entry in changed:
        last = entry.seq = last + 1
    put_rows(store, db, [to_row(run_id, entry, store.settings) for entry in changed])
