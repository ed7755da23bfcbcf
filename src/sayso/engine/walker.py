"""Walks a graph: each node once, when its incoming edges are settled."""

from collections import deque
from dataclasses import replace
from functools import partial

from sayso.engine.crew import Crew, Job
from sayso.engine.frames import Frame, Outcome, Place, after_approval
from sayso.engine.signals import NodeError, Parked
from sayso.errors import StepError
from sayso.flow.checker.graphs import two_outputs
from sayso.flow.document import Node
from sayso.store.journal import Entry
from sayso.text import Text

BRANCHES_AT_ONCE = 1000


async def walk(frame: Frame) -> None:
    topology = frame.graph.topology
    unsettled = {id: len(edges) for id, edges in topology.incoming.items()}
    ready = deque(id for id, count in unsettled.items() if not count)

    async def visit(id: str) -> None:
        frame.outcomes[id] = await _outcome(frame, topology.nodes[id])
        for edge in topology.outgoing[id]:
            unsettled[edge.target] -= 1
            if not unsettled[edge.target]:
                ready.append(edge.target)

    def next_job() -> Job | None:
        return partial(visit, ready.popleft()) if ready else None

    # A failure inside a container may yet be handled there; one at the top ends the run.
    await Crew(frame.leg, frame.prefix, BRANCHES_AT_ONCE, None if frame.holder else frame.leg.wind_down).work(next_job)


async def _outcome(frame: Frame, node: Node) -> Outcome:
    leg, path = frame.leg, frame.prefix + node.id
    runs, standing = frame.arrive(node)
    if not runs:
        known = leg.journal.get(path)
        # What was done for good stays on record, even if a later round takes another branch.
        if known is None or not (known.status == "skipped" or known.claim or known.irreversible):
            leg.journal.put(Entry(path, node.id, node.type, "inner" if frame.is_inner else "step", "skipped"))
        return Outcome(standing, ran=False)
    if node.type == "output":
        if frame.output_node not in (None, node.id):
            raise NodeError(node.id, StepError("MULTIPLE_OUTPUTS", two_outputs(str(frame.output_node), node.id)))
        frame.output_node = node.id
    entry = await leg.perform(Place(frame, node, standing), path)
    frame.incomplete |= entry.incomplete
    for name, value in entry.writes.items():
        frame.writes.setdefault(name, []).append((node.id, value))
    if entry.round > standing.round:
        standing = replace(standing, round=entry.round)
    ran = entry.status != "skipped" or entry.withheld
    if node.type == "approval" and ran:
        standing = after_approval(standing, path, entry.label)
        if entry.label != "approved" and all(
            edge.label != entry.label for edge in frame.graph.topology.outgoing[node.id]
        ):
            leg.stop(node.id, Text("The approval was not given, so the run stopped.", "审批未通过，运行已停止。"))
            raise Parked
    return Outcome(standing, entry.output, ran, entry.label, entry.has_value)
