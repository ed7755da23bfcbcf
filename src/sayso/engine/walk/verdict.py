"""Finished is not right: whether the outputs are there, and whether the workflow's checks hold."""

from typing import Any

from sayso.engine.signals import error_json
from sayso.engine.state.scopes import GraphScope, NodeScope
from sayso.errors import StepError
from sayso.flow.document import Check, Document
from sayso.flow.templates import Names, evaluate
from sayso.flow.values import MAX_ROWS_IN_RESULT, to_json, weigh
from sayso.store.files import encode
from sayso.text import Text


def judge(document: Document, scope: GraphScope) -> dict[str, Any]:
    """The report's part for a run that has completed."""
    context = scope.context
    faults = check_faults(document, scope)
    has_output = scope.output is not None or all(node.type != "output" for node in document.nodes)
    counts = not context.run.terms.rehearsal
    return {
        **_output(scope),
        "completed": True,
        "outputs_present": has_output and all(file.path.exists() for file in context.journal.report.files()),
        "accepted": not any(faults) if document.checks and counts else None,
        "checks": [
            {"name": check.name, "passed": fault is None} for check, fault in zip(document.checks, faults, strict=True)
        ],
        "errors": [error_json("CHECK_FAILED", None, fault) for fault in faults if fault and counts],
    }


def _output(scope: GraphScope) -> dict[str, Any]:
    """A large value stays in its file, since the run's row is read far more often than its result."""
    if weigh(scope.output)[1]:
        return {"output": None, "large_output": encode(scope.output, scope.context.store.settings)}
    return {"output": to_json(scope.output, scope.context.tables, MAX_ROWS_IN_RESULT)}


def check_faults(document: Document, scope: GraphScope) -> list[Text | None]:
    names = Names({"result": scope.output}, scope.context.tables, NodeScope(scope, None, scope.upstream))
    return [_fault(check, names) for check in document.checks]


def _fault(check: Check, names: Names) -> Text | None:
    try:
        if evaluate(check.expect, names):
            return None
    except StepError as error:
        return Text(f'The check "{check.name}" could not be made.', f"检查“{check.name}”无法进行。") + error.message
    return Text(f'The check "{check.name}" did not hold: {check.expect}', f"检查“{check.name}”未通过：{check.expect}")
