"""Finished is not right: whether the outputs are there, and whether the workflow's checks hold."""

from typing import Any

from sayso.engine.frames import Frame, Place
from sayso.engine.signals import error_json
from sayso.errors import StepError
from sayso.flow.document import Check, Document
from sayso.flow.templates import Names, evaluate
from sayso.flow.values import MAX_ROWS_IN_RESULT, to_json
from sayso.text import Text


def judge(document: Document, frame: Frame) -> dict[str, Any]:
    """The report's part for a run that has completed."""
    leg = frame.leg
    faults = check_faults(document, frame)
    has_output = frame.output is not None or all(node.type != "output" for node in document.nodes)
    counts = not leg.run.terms.rehearsal
    return {
        "output": to_json(frame.output, leg.tables, MAX_ROWS_IN_RESULT),
        "completed": True,
        "outputs_present": has_output and all(file.path.exists() for file in leg.journal.report.files()),
        "accepted": not any(faults) if document.checks and counts else None,
        "checks": [
            {"name": check.name, "passed": fault is None} for check, fault in zip(document.checks, faults, strict=True)
        ],
        "errors": [error_json("CHECK_FAILED", None, fault) for fault in faults if fault and counts],
    }


def check_faults(document: Document, frame: Frame) -> list[Text | None]:
    scope = Names({"result": frame.output}, frame.leg.tables, Place(frame, None, frame.standing))
    return [_fault(check, scope) for check in document.checks]


def _fault(check: Check, scope: Names) -> Text | None:
    try:
        if evaluate(check.expect, scope):
            return None
    except StepError as error:
        return Text(f'The check "{check.name}" could not be made.', f"检查“{check.name}”无法进行。") + error.message
    return Text(f'The check "{check.name}" did not hold: {check.expect}', f"检查“{check.name}”未通过：{check.expect}")
