"""Walks a graph: each node once, when its incoming edges are settled."""

from collections import deque
from dataclasses import replace
from functools import partial
from typing import Any

from sayso.engine.attempt.running_step import RunningStep
from sayso.engine.report import decision_of
from sayso.engine.review import drop
from sayso.engine.signals import NodeError, Parked
from sayso.engine.state.scopes import GraphScope, NodeScope, Outcome, after_approval
from sayso.engine.step import perform
from sayso.engine.walk import containers
from sayso.engine.walk.task_group import Job, TaskGroup
from sayso.errors import StepError
from sayso.flow.checker.graphs import two_outputs
from sayso.flow.document import Effect, Node
from sayso.flow.values import loaded
from sayso.store.journal import Entry
from sayso.text import Text

BRANCHES_AT_ONCE = 1000


class NestingStep(RunningStep):
    """Adds the ways in which a node runs other steps, which lead back into the walk."""

    async def call(self, key: str, type: str, props: dict[str, Any], effect: Effect | None = None) -> Any:
        node = Node(id=self.node.id, type=type, props=props, effect=effect)
        entry = await perform(NestingStep, self.scope, f"{self.entry.path}/#{key}", node, self)
        if entry.status == "skipped" and not entry.withheld:
            message = Text(
                "An approval upstream was rejected, so this cannot be done.", "上游审批已被拒绝，不能执行此操作。"
            )
            raise StepError("REJECTED", message)
        return await self.off_loop(loaded, entry.output, self.tables)

    async def run_each(self, items: list[Any], name: str, concurrency: int, keep_going: bool) -> list[Any]:
        return await containers.run_each(walk, self, items, name, concurrency, keep_going)

    async def run_until(self, until: str | None, max_iterations: int) -> tuple[Any, bool]:
        return await containers.run_until(walk, self, until, max_iterations)

    async def run_workflow(self, name: str, inputs: dict[str, Any]) -> Any:
        return await containers.run_workflow(walk, self, name, inputs)


async def walk(scope: GraphScope) -> None:
    topology = scope.graph.topology
    unsettled = {id: len(edges) for id, edges in topology.incoming.items()}
    ready = deque(id for id, count in unsettled.items() if not count)

    async def visit(id: str) -> None:
        scope.outcomes[id] = await _outcome(scope, topology.nodes[id])
        if scope.context.revisions.round and scope.outcomes[id].label:
            _drop_other_branches(scope, id)
        for edge in topology.outgoing[id]:
            unsettled[edge.target] -= 1
            if not unsettled[edge.target]:
                ready.append(edge.target)

    def next_job() -> Job | None:
        return partial(visit, ready.popleft()) if ready else None

    # A failure inside a container may yet be handled there; one at the top ends the run.
    await TaskGroup(
        scope.context, scope.prefix, BRANCHES_AT_ONCE, None if scope.holder else scope.context.control.wind_down
    ).work(next_job)


async def _outcome(scope: GraphScope, node: Node) -> Outcome:
    context, path = scope.context, scope.prefix + node.id
    runs, upstream = scope.arrive(node)
    if not runs:
        known = context.journal.get(path)
        if context.revisions.round and not (known and known.status == "skipped"):
            drop(context, context.journal.within(path))
        # What was done for good stays on record, even if a later round takes another branch.
        is_on_record = known and (known.claim or known.irreversible or known.undo)
        if not is_on_record and (known is None or known.is_dropped or known.status != "skipped"):
            context.journal.put(Entry(path, node.id, node.type, "inner" if scope.is_inner else "step", "skipped"))
        return Outcome(upstream, ran=False)
    if node.type == "output":
        if scope.output_node not in (None, node.id):
            first = scope.graph.topology.nodes[str(scope.output_node)]
            raise NodeError(node.id, StepError("MULTIPLE_OUTPUTS", two_outputs(first, node, scope.context.catalog)))
        scope.output_node = node.id
    entry = await perform(NestingStep, NodeScope(scope, node, upstream), path)
    scope.incomplete |= entry.incomplete
    for name, value in entry.writes.items():
        scope.writes.setdefault(name, []).append((node.id, value))
    if entry.round > upstream.round or entry.wrote_in > upstream.wrote_in:
        upstream = replace(
            upstream, round=max(entry.round, upstream.round), wrote_in=max(entry.wrote_in, upstream.wrote_in)
        )
        scope.wrote_in = max(scope.wrote_in, entry.wrote_in)
    ran = entry.status != "skipped" or entry.withheld
    if node.type == "approval" and ran:
        upstream = after_approval(upstream, path, entry.label, entry.round)
        if entry.label != "approved" and all(
            edge.label != entry.label for edge in scope.graph.topology.outgoing[node.id]
        ):
            _reject(scope, node, entry)
    return Outcome(upstream, entry.output, ran, entry.label, entry.has_value)


def _reject(scope: GraphScope, node: Node, entry: Entry) -> None:
    """For an approval that has no branch for its answer."""
    holder = scope.outer and scope.outer.node
    if node.props.get("on_reject") == "skip_item" and holder and holder.type == "foreach":
        scope.is_left_out = True
        return
    scope.context.control.stop(node.id, decision_of(entry) + Text("The run stopped there.", "运行到此停止。"))
    raise Parked


def _drop_other_branches(scope: GraphScope, id: str) -> None:
    """What an earlier version sent down another branch may be what this branch is about to send."""
    topology = scope.graph.topology
    edges = [edge for edge in topology.outgoing[id] if edge.label != topology.nodes[id].error_label]
    taken, others = (
        topology.downstream(edge.target for edge in edges if scope.is_live(edge) == is_live)
        for is_live in (True, False)
    )
    in_their_place = [scope.prefix + each for each in sorted(taken - others)]
    for each in others - taken:
        drop(scope.context, scope.context.journal.within(scope.prefix + each), in_their_place)
