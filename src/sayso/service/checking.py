"""Checks a document against what this workspace has."""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, cast

from sayso.errors import InvalidError, Problem
from sayso.flow import checker
from sayso.flow.checker import Findings
from sayso.flow.declaration import Known
from sayso.flow.document import MAX_NESTING, Document
from sayso.flow.shapes import Shape
from sayso.service.workspace import Workspace
from sayso.text import Text


def check(
    space: Workspace, raw: Any, samples: Mapping[str, Shape] | None = None, alongside: dict[str, Any] | None = None
) -> Findings:
    """`alongside` are sound documents, by name, that are about to be saved too."""

    @cache
    def known(kind: str) -> Mapping[str, Any]:
        here = space.known(kind)
        return ChainMap(alongside, cast(Any, here)) if alongside and kind == "workflow" else here

    findings = checker.check(raw, space.catalog, known, samples)
    if findings.valid and findings.document:
        sound: set[tuple[str, int]] = set()
        for node in findings.document.walk():
            for call in calls_in(node.type, node.props):
                if fault := _nesting_fault([findings.document.name], call["workflow"], known, sound):
                    findings.problems.append(Problem("CYCLE", node.id, fault, "workflow"))
    return findings


def checked(space: Workspace, raw: Any) -> Document:
    """Raises InvalidError with every problem."""
    findings = check(space, raw)
    if findings.problems or findings.document is None:
        raise InvalidError(findings.problems)
    return findings.document


def subflows_of(document: Document) -> set[str]:
    return {call["workflow"] for node in document.walk() for call in calls_in(node.type, node.props)}


def calls_in(type: str, props: dict[str, Any]) -> list[dict[str, Any]]:
    """The parts of a node's props that name a `workflow` to run."""
    if type == "imported_agent":
        return [action for action in props.get("actions", ()) if action.get("workflow")]
    return [props] * (type == "subflow")


def raw_nodes(graph: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Every node of a checked document as it is stored, to be changed in place."""
    for node in graph["nodes"]:
        yield node
        if node["type"] in ("foreach", "loop"):
            yield from raw_nodes(node["props"]["body"])


def _nesting_fault(callers: list[str | None], name: str, known: Known, sound: set[tuple[str, int]]) -> Text | None:
    """`sound` gathers the names and depths that were looked at, since the paths to them can be very many."""
    chain = " → ".join(filter(None, [*callers, name]))
    if name in callers:
        return Text(
            f"These workflows call each other: {chain}. Remove one call.",
            f"这些工作流互相调用：{chain}。请去掉其中一处。",
        )
    if len(callers) > MAX_NESTING:
        return Text(
            f"Sub-flows nest deeper than the limit of {MAX_NESTING}: {chain}.",
            f"子流程嵌套超过 {MAX_NESTING} 层的上限：{chain}。",
        )
    if (name, len(callers)) in sound:
        return None
    raw = (known("workflow") or {}).get(name)
    called = subflows_of(Document.model_validate(raw)) if raw else set()
    for inner in sorted(called):
        if fault := _nesting_fault([*callers, name], inner, known, sound):
            return fault
    sound.add((name, len(callers)))
    return None
