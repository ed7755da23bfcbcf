"""Finds everything that is wrong with a document before anything runs."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sayso.errors import InvalidError
from sayso.flow.checker.graphs import check_document
from sayso.flow.checker.sites import Findings
from sayso.flow.declaration import Catalog, Known
from sayso.flow.document import Document
from sayso.flow.reading import enforce_limits, read_graph
from sayso.flow.shapes import Shape

__all__ = ["Findings", "check"]


def check(
    raw: Any, catalog: Catalog, known: Known = lambda _: None, samples: Mapping[str, Shape] | None = None
) -> Findings:
    """`samples` gives the shapes of outputs that only a real file or reply can tell, by node id."""
    findings = Findings(catalog, known, samples or {})
    try:
        enforce_limits(raw)
    except InvalidError as error:
        findings.problems += error.problems
        return findings
    findings.document = read_graph(Document, raw, None, findings.problems)
    check_document(findings.document, findings)
    findings.problems[:] = dict.fromkeys(findings.problems)
    for found in (findings.problems, findings.warnings):
        found[:] = [replace(each, name=each.node and findings.title(each.node)) for each in found]
    return findings
