"""Checks a document against what this workspace has."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from sayso.errors import InvalidError, Problem
from sayso.flow import checker
from sayso.flow.checker import Findings
from sayso.flow.declaration import Known
from sayso.flow.document import MAX_NESTING, Document
from sayso.flow.shapes import Shape
from sayso.service.workspace import Workspace
from sayso.text import Text


def check(space: Workspace, raw: Any, samples: Mapping[str, Shape] | None = None) -> Findings:
    known = cache(space.known)
    findings = checker.check(raw, space.catalog, known, samples)
    if findings.valid and findings.document:
        for node in findings.document.walk():
            if node.type == "subflow" and (
                fault := _nesting_fault([findings.document.name], node.props["workflow"], known)
            ):
                findings.problems.append(Problem("CYCLE", node.id, fault, "workflow"))
    return findings


def checked(space: Workspace, raw: Any) -> Document:
    """Raises InvalidError with every problem."""
    findings = check(space, raw)
    if findings.problems or findings.document is None:
        raise InvalidError(findings.problems)
    return findings.document


def subflows_of(document: Document) -> set[str]:
    return {node.props["workflow"] for node in document.walk() if node.type == "subflow"}


def _nesting_fault(callers: list[str | None], name: str, known: Known) -> Text | None:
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
    raw = (known("workflow") or {}).get(name)
    called = subflows_of(Document.model_validate(raw)) if raw else set()
    return next(filter(None, (_nesting_fault([*callers, name], inner, known) for inner in called)), None)
