"""Takes a run's steps back, last first, each at most once."""

import contextlib
from collections import Counter
from dataclasses import replace
from typing import Any

from sayso.engine import paths
from sayso.engine.journal import Journal
from sayso.engine.report import times
from sayso.engine.revisions.versions import Revisions
from sayso.engine.signals import NodeError
from sayso.engine.state.context import RunContext
from sayso.engine.state.scopes import GraphScope, NodeScope, Upstream
from sayso.engine.step import perform
from sayso.engine.walk.walker import NestingStep
from sayso.flow.document import Effect, Graph, Node
from sayso.store.journal import Entry
from sayso.store.keys import BusinessKey
from sayso.text import Text

_MOST_NAMED = 8
_NO_UNDO = Text("it has no undo step", "没有设置撤销步骤")
_NOT_SETTLED = Text("it is not known whether it happened", "无法确定是否已生效")
_NOT_YET = Text("its turn had not come", "还没有轮到")


def undoing(errors: list[dict[str, Any]], by: str | None) -> Entry:
    """The entry that turns a run round. `errors` say why; `by` is nobody if the workflow itself asked."""
    return Entry(paths.UNDOING, kind="memo", status="done", output={"errors": errors, "by": by})


def _last_first(journal: Journal) -> list[Entry]:
    return sorted(journal.report.effects.values(), key=lambda entry: (entry.order, entry.ended_at or 0), reverse=True)


async def undo_steps(context: RunContext, run_names: dict[str, str], is_asked_for: bool) -> None:
    """An undo that is refused holds up no other. One whose outcome is unknown parks the run, like any step."""
    # An undo is no step of any version, and its consent is in its record.
    terms = replace(context.run.terms, consent=False, since_round=0, earlier=[])
    context = replace(context, revisions=Revisions(context.store, terms, context.catalog))
    for entry in _last_first(context.journal):
        if entry.undo and not entry.is_undone:
            with contextlib.suppress(NodeError):
                await _undo(context, entry, entry.undo, run_names, is_asked_for)


async def _undo(
    context: RunContext, entry: Entry, record: dict[str, Any], run_names: dict[str, str], is_asked_for: bool
) -> None:
    node = Node(
        id=entry.node,
        name=entry.name,
        effect=Effect.IRREVERSIBLE,
        on_error="continue",
        worker=record["worker"],
        **record["step"],
    )
    upstream = Upstream(approved_in=0 if is_asked_for or record["consent"] else -1, round=context.run.round)
    scope = GraphScope(
        context,
        Graph(nodes=[]),
        "",
        record["names"] | {"result": entry.output, "run": run_names},
        upstream,
        is_inner=True,
        local_only=record["local_only"],
        carried=record["names"].get("vars", {}),
    )
    taken_back = await perform(NestingStep, NodeScope(scope, node, upstream), paths.undo_of(entry.path))
    if taken_back.status == "done":
        entry.is_undone = True
        context.journal.put(entry)
        scope_name, key = entry.business_key or ("", "")
        freeing = BusinessKey(context.store, scope_name, key, context.run.id, entry.path).undo
        await context.journal.commit(freeing if key else None)


def account(journal: Journal) -> dict[str, Any]:
    """The report's part: what was undone, what was not and why, and both in words."""
    undone, left = Counter[tuple[str, str]](), Counter[tuple[str, str, Text]]()
    for entry in _last_first(journal):
        if entry.is_undone:
            undone[entry.node, entry.title] += 1
        elif not entry.path.endswith(paths.UNDOING) and (reason := _why_not(journal, entry)):
            left[entry.node, entry.title, reason] += 1
    sentence = Text("", "")
    if undone:
        listed = _listed([times(title, count) for (_, title), count in undone.items()])
        sentence += Text(f"Undone: {listed.en}.", f"已撤销：{listed.zh}。")
    if left:
        listed = _listed([_because(times(title, count), reason) for (_, title, reason), count in left.items()])
        sentence += Text(f"Could not be undone: {listed.en}.", f"未能撤销：{listed.zh}。")
    return {
        "sentence": sentence.to_json(),
        "undone": [{"node": node, "count": count} for (node, _), count in undone.items()],
        "not_undone": [
            {"node": node, "count": count, "message": reason.to_json()} for (node, _, reason), count in left.items()
        ],
    }


def _why_not(journal: Journal, entry: Entry) -> Text | None:
    if entry.undo:
        attempt = journal.get(paths.undo_of(entry.path))
        if attempt and attempt.claim:
            return Text("it is not known whether its undo happened", "无法确定撤销是否已生效")
        return Text(**attempt.error["message"]) if attempt and attempt.error else _NOT_YET
    around = (prefix + id for prefix, id in zip(paths.prefixes(entry.path), paths.node_ids(entry.path), strict=True))
    if any(holder.undo for holder in filter(None, map(journal.get, around))):
        # The undo of the step around it answers for it.
        return None
    return _NOT_SETTLED if entry.claim else _NO_UNDO


def _because(what: Text, reason: Text) -> Text:
    return Text(f"{what.en} ({reason.en[:200].rstrip('.')})", f"{what.zh}（{reason.zh[:200].rstrip('。')}）")


def _listed(parts: list[Text]) -> Text:
    named = parts[:_MOST_NAMED] + [Text.plain("…")] * (len(parts) > _MOST_NAMED)
    return Text(", ".join(part.en for part in named), "、".join(part.zh for part in named))
