"""Fix and continue: a run goes on with another version of its workflow, or with other inputs."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from pydantic import BaseModel, Field

from sayso.engine import paths
from sayso.engine.repeats import LOOKS_BACK_RUNS, comparable
from sayso.engine.revisions.carry_over import carry_over
from sayso.engine.revisions.versions import Changes, Revisions, Version
from sayso.errors import ConflictError, NotFoundError
from sayso.flow.document import Effect, Graph, Node
from sayso.flow.inputs import bind_inputs, input_fields
from sayso.flow.titles import title_of
from sayso.flow.values import normalise
from sayso.flow.when import local_zone
from sayso.service.actors import OWNER, Actor
from sayso.service.runs.input_files import take_in
from sayso.service.runs.steering import at_rest, changed_meanwhile, go_on, refuse_if_undone
from sayso.service.workflows import Pinned, pin_saved
from sayso.service.workspace import Workspace
from sayso.store import journal, mirror, questions, runs
from sayso.store.files import RunFiles, decode, encode
from sayso.store.journal import Entry
from sayso.store.runs import Run, Terms
from sayso.text import Text


class PlannedStep(BaseModel):
    node: str
    name: str
    count: int | None = Field(default=None, description="How many times, where that is known.")
    note: str | None = None


class Continuation(BaseModel):
    """As far as the documents and the journal tell. The run itself compares each step's real inputs."""

    run_id: str
    from_version: int | None
    version: int | None
    is_changed: bool
    kept: list[PlannedStep] = Field(description="Irreversible steps that are done, and are not sent again.")
    redone: list[PlannedStep] = Field(description="Steps that are safe to repeat, and whose settings or inputs change.")
    sent: list[PlannedStep] = Field(description="Irreversible steps that are still to run.")
    warning: str | None = Field(description="That a later run may have sent the rest already.")


def latest(space: Workspace, run_id: str) -> Pinned:
    workflow = runs.get(space.store, run_id).workflow
    try:
        return pin_saved(space, workflow)
    except NotFoundError as error:
        remedy = Text("Save the corrected workflow under that name first.", "请先用这个名称保存修改后的工作流。")
        raise NotFoundError(error.code, error.message + remedy) from None


def present(space: Workspace, run_id: str) -> Pinned:
    run = runs.get(space.store, run_id)
    return Pinned(run.workflow, run.version, run.terms.document, run.terms.subflows)


def saved_meanwhile(pinned: Pinned) -> ConflictError:
    message = Text(
        f'"{pinned.workflow}" is at version {pinned.version} now. Look again at what would be sent.',
        f"“{pinned.workflow}”现在是第 {pinned.version} 版，请重新查看将要发送的内容。",
    )
    return ConflictError("NEWER_VERSION", message)


@dataclass(frozen=True)
class _Change:
    run: Run
    terms: Terms
    before: list[Entry]
    after: list[Entry]


def _prepare(
    space: Workspace, run_id: str, pinned: Pinned, given: Mapping[str, Any], files: RunFiles | None, consent: bool
) -> _Change:
    run, document = at_rest(space, run_id), pinned.document(space)
    refuse_if_undone(space, run)
    if run.status == "success":
        message = Text("This run succeeded, so nothing is left to continue.", "这次运行已经成功，没有需要继续的内容。")
        raise ConflictError("NOT_CONTINUABLE", message)
    mirror.pull(space.settings, run_id)
    fields = input_fields(document)
    earlier = decode(run.terms.inputs, space.settings)
    kept = {each.name: earlier[each.name] for each in fields if earlier.get(each.name) is not None}
    inputs = normalise(bind_inputs(fields, {**kept, **given}))
    if files:
        inputs |= take_in({name: inputs[name] for name in given}, files)
    terms = replace(
        run.terms,
        document=pinned.digest,
        subflows=pinned.subflows,
        inputs=encode(inputs, space.settings),
        zone=document.zone or (local_zone() if Version(space.store, run.terms).document.zone else run.terms.zone),
        consent=consent,
        since_round=run.round + 1,
        earlier=[*run.terms.earlier, {"version": run.version, "terms": vars(run.terms) | {"earlier": []}}],
    )
    entries = journal.entries(space.store, run_id)
    old, new = Version(space.store, run.terms), Version(space.store, terms)
    return _Change(run, terms, entries, carry_over(entries, old, new, space.catalog))


def continue_latest(space: Workspace, run_id: str, *, consent: bool = False, actor: Actor = OWNER) -> None:
    """Go on with the newest saved version."""
    continue_run(space, run_id, latest(space, run_id), consent=consent, actor=actor)


def continue_run(
    space: Workspace,
    run_id: str,
    pinned: Pinned,
    given: Mapping[str, Any] | None = None,
    *,
    consent: bool = False,
    actor: Actor = OWNER,
) -> None:
    """Go on with `pinned`. `given` replaces inputs. `consent` is as --yes."""
    store = space.store
    change = _prepare(space, run_id, pinned, given or {}, RunFiles(space.settings, run_id), consent)
    run, pairs = change.run, list(zip(change.before, change.after, strict=True))
    change.terms.earlier[-1]["changed_by"] = actor.name
    steps = run.report.get("steps", {})
    report = run.report | {"steps": {node.id: steps.get(node.id, "idle") for node in pinned.document(space).walk()}}
    declined = [
        each.id
        for each in questions.of_run(store, run_id)
        if each.question.kind == "confirmation" and each.answer and each.answer.choice != "confirm"
    ]
    mirror.push(space.settings, run_id)
    with store.write() as db:
        if not runs.reopen(db, run, terms=vars(change.terms), version=pinned.version, report=report):
            raise changed_meanwhile()
        moved = [old.path for old, new in pairs if old.path != new.path]
        journal.rewrite(store, db, run_id, [new for old, new in pairs if old != new], moved)
        questions.withdraw(db, run_id)
        questions.forget(db, declined)
    go_on(space, run_id)


def preview(
    space: Workspace, run_id: str, pinned: Pinned | None = None, given: Mapping[str, Any] | None = None
) -> Continuation:
    """What `continue_run` would keep, redo and send. Changes nothing."""
    pinned = pinned or latest(space, run_id)
    change = _prepare(space, run_id, pinned, given or {}, None, consent=False)
    run, terms = change.run, change.terms
    planner = _Planner(space, change)
    planned: dict[str, list[PlannedStep]] = {"kept": list(planner.no_longer_there()), "redone": [], "sent": []}
    for part, step in planner.plan(pinned.document(space), ()):
        planned[part].append(step)
    was, now = ((each.document, each.subflows, each.inputs) for each in (run.terms, terms))
    return Continuation(
        run_id=run_id,
        from_version=run.version,
        version=pinned.version,
        is_changed=was != now,
        warning=_overtaken(space, run.id, run.workflow, terms) if planned["sent"] else None,
        **planned,
    )


def _overtaken(space: Workspace, run_id: str, workflow: str, terms: Terms) -> str | None:
    def inputs(of: Terms) -> Any:
        return comparable(decode(of.inputs, space.settings))

    for other in runs.newest(space.store, LOOKS_BACK_RUNS, workflow=workflow):
        has_sent = other.report.get("sent") and "undo" not in other.report
        if other.id > run_id and has_sent and inputs(other.terms) == inputs(terms):
            message = Text(
                f"Run {other.id} started later with the same inputs, and may have sent the rest already. Check first.",
                f"运行 {other.id} 之后用相同的输入启动过，可能已经发送了剩余部分，请先核对。",
            )
            return str(message)
    return None


class _Planner:
    def __init__(self, space: Workspace, change: _Change) -> None:
        self._space = space
        self._revisions = Revisions(space.store, change.terms, space.catalog)
        old, self._new = self._revisions.versions[-2:]
        self._changes = Changes(old, self._new, space.catalog)
        self._entries: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
        self._seen: set[str] = set()
        for entry in change.after:
            if entry.kind in ("step", "inner"):
                self._entries[paths.node_ids(entry.path)].append(entry)

    def no_longer_there(self) -> Iterator[PlannedStep]:
        entries = (entry for group in self._entries.values() for entry in group)
        gone = Counter((each.node, each.title) for each in entries if each.was_sent and paths.is_removed(each.path))
        note = Text(
            "It was moved or removed. A step that may repeat it is recognised, or asks first.",
            "该步骤已被移动或删除。可能与它重复的步骤会被识别出来，或先询问你。",
        )
        return (PlannedStep(node=node, name=name, count=count, note=str(note)) for (node, name), count in gone.items())

    def plan(
        self, graph: Graph, outer: tuple[str, ...], passes: int | None = 1
    ) -> Iterator[tuple[Literal["kept", "redone", "sent"], PlannedStep]]:
        """`passes` is how often the graph runs, if that is known."""
        for node in map(graph.topology.nodes.__getitem__, graph.topology.order):
            ids, type = (*outer, node.id), self._space.catalog[node.type]
            path, entries = "/".join(ids), self._entries.get(ids, [])
            is_changed = self._changes.reach(path)
            if type.holds_steps:
                # Sub-flows can share their own, and the ways to one can be very many.
                if entries or node.type != "subflow" or node.props["workflow"] not in self._seen:
                    self._seen.add(node.props.get("workflow", ""))
                    inside = _passes(node, entries, passes, is_changed)
                    yield from self.plan(self._new.inside(node), ids, inside)
                continue
            step = PlannedStep(node=node.id, name=title_of(node, self._space.catalog))
            if sent := sum(entry.was_sent for entry in entries):
                note = Text("The change does not apply to these.", "这些不受本次修改影响。") if is_changed else None
                yield "kept", step.model_copy(update={"count": sent, "note": note and str(note)})
            if (node.effect or type.default_effect(node.props)) is Effect.IRREVERSIBLE:
                passed = sum(entry.was_sent or entry.is_held or self._is_past(entry, is_changed) for entry in entries)
                if passes is None or passes > passed:
                    asks = self._revisions.changed_in(path) == self._revisions.round
                    note = Text("It was changed, so it needs consent again.", "该步骤有改动，需要重新确认。")
                    left = passes and passes - passed
                    yield "sent", step.model_copy(update={"count": left, "note": str(note) if asks else None})
            elif not type.pure or node.type == "function":
                again = [
                    each for each in entries if each.settled and not each.is_final and (is_changed or each.is_edited)
                ]
                if again:
                    yield "redone", step.model_copy(update={"count": len(again)})

    @staticmethod
    def _is_past(entry: Entry, is_changed: bool) -> bool:
        return not is_changed and (entry.settled or entry.status == "skipped")


def _passes(node: Node, entries: list[Entry], outer: int | None, is_changed: bool) -> int | None:
    if node.type == "subflow":
        return outer
    batches = [entry.batch["total"] for entry in entries if entry.batch and not entry.is_dropped]
    return sum(batches) if node.type == "foreach" and not is_changed and len(batches) == outer else None
