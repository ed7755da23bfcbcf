"""The result of a run, as every entry gives it."""

import datetime as dt
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, Field

from sayso.drivers.tables import StoredTables
from sayso.engine.report import times
from sayso.errors import StepError
from sayso.flow.values import MAX_ROWS_IN_RESULT, to_json
from sayso.service.runs.deciders import waiting_for
from sayso.service.workspace import Workspace
from sayso.store import mirror, questions
from sayso.store.files import decode, files_root
from sayso.store.journal import StepStatus
from sayso.store.questions import Asked
from sayso.store.runs import ENDED, Run, Status
from sayso.text import Text


class CheckResult(BaseModel):
    name: str
    passed: bool


class Verdict(BaseModel):
    valid: bool
    completed: bool
    outputs_present: bool
    accepted: bool | None
    checks: list[CheckResult]


class Summary(BaseModel):
    total: int = 0
    success_count: int = 0
    failed_count: int = 0


class Fault(BaseModel):
    code: str
    node: str | None
    name: str | None = Field(default=None, description="What to call the node in front of a person.")
    message: str


class FailedItem(Fault):
    index: int


class Artifacts(BaseModel):
    files: list[str]
    screenshots: list[str]
    video_path: str | None


class GivenApproval(BaseModel):
    by: str
    at: dt.datetime
    note: str | None
    in_place_of: str | None


class OpenQuestion(BaseModel):
    id: str
    run_id: str
    node: str
    kind: str
    message: str
    choices: list[str]
    value_type: str
    details: Any
    approvers: list[str]
    groups: list[str]
    asked_at: dt.datetime
    expires_at: dt.datetime | None
    needs_all: bool
    level: int
    levels: int
    approved: list[GivenApproval] = Field(description="Those so far, where several are needed.")
    waiting_for: list[str]
    attachments: list[str]


class Withheld(BaseModel):
    node: str
    name: str
    path: str
    type: str
    props: Any


class Usage(BaseModel):
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0


class Approvals(BaseModel):
    approved: int = 0
    rejected: int = 0


class UndoneStep(BaseModel):
    node: str
    count: int


class StepNotUndone(UndoneStep):
    message: str


class UndoReport(BaseModel):
    undone: list[UndoneStep]
    not_undone: list[StepNotUndone]


class Result(BaseModel):
    run_id: str
    workflow: str
    version: int | None
    earlier_versions: list[int | None] = Field(description="Those that the run worked on before it was continued.")
    base: int | None = Field(description="For a run of unsaved edits, the saved version that they began from.")
    success: bool
    status: Status
    message: str
    output: Any
    verdict: Verdict
    steps: dict[str, StepStatus]
    counts: dict[str, dict[str, int]] = Field(description="For each node in a body, its steps by how they came out.")
    summary: Summary
    left_out: int = Field(description="Items whose approval was rejected.")
    approvals: Approvals
    sent: int = Field(description="Irreversible steps that were sent, or may have been.")
    undoable: int = Field(description="Finished steps that have an undo which has not succeeded yet.")
    undo: UndoReport | None
    items: list[FailedItem]
    errors: list[Fault]
    warnings: list[Fault]
    artifacts: Artifacts
    next_actions: list[OpenQuestion]
    rehearsal: bool
    withheld: list[Withheld]
    usage: Usage
    trigger: str
    started_by: str
    sender: str | None = Field(description="Who sent a published run, if they were signed in.")
    started_at: dt.datetime
    ended_at: dt.datetime | None


def results_of(space: Workspace, runs: list[Run]) -> list[Result]:
    unended = [run.id for run in runs if run.status not in ENDED]
    asked = questions.open_in(space.store, unended) if unended else []
    return [_result(space, run, [each for each in asked if each.run_id == run.id]) for run in runs]


def result_of(space: Workspace, run: Run) -> Result:
    return results_of(space, [run])[0]


def output_of(space: Workspace, run: Run) -> Any:
    if "large_output" not in run.report:
        return run.report.get("output")
    mirror.pull(space.settings, run.id)
    output = decode(run.report["large_output"], space.settings)
    try:
        return to_json(output, StoredTables(), MAX_ROWS_IN_RESULT, is_whole=True)
    except StepError:  # its file is gone, which must not hide the run
        return None


def open_question(asked: Asked) -> OpenQuestion:
    derived = {
        "message": str(asked.question.message),
        "approved": [dict(vote) for vote in asked.votes],
        "waiting_for": waiting_for(asked),
        "attachments": [name for _, name in asked.question.files],
    }
    return OpenQuestion.model_validate(vars(asked) | dict(asked.question) | derived)


def _named(run: Run, parts: list[dict[str, Any]]) -> list[dict[str, Any]]:
    names = run.report.get("names", {})
    return [{"name": names.get(part["node"], part["node"])} | part for part in parts]


def _worded(run: Run, faults: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [fault | {"message": str(Text(**fault["message"]))} for fault in _named(run, faults)]


def _result(space: Workspace, run: Run, asked: list[Asked]) -> Result:
    report, root = run.report, files_root(space.settings)
    shown = [str(root / path) for path in report.get("shown", [])]
    has_ended, undo = run.status in ENDED, report.get("undo")
    obstacles = [
        {"code": each.question.code, "node": each.node, "message": str(each.question.message)}
        for each in asked
        if each.question.code
    ]
    result = Result.model_validate(
        {
            **vars(run),
            "run_id": run.id,
            "success": run.status == "success",
            "message": "",
            "output": output_of(space, run) if has_ended else None,
            "verdict": {
                "valid": True,
                "completed": has_ended and report.get("completed", False),
                "outputs_present": has_ended and report.get("outputs_present", False),
                "accepted": report.get("accepted") if has_ended else None,
                "checks": report.get("checks", []) if has_ended else [],
            },
            "steps": report.get("steps", {}),
            "summary": report.get("summary", {}),
            "earlier_versions": [each["version"] for each in run.terms.earlier],
            "base": next(filter(None, (each["version"] for each in run.terms.earlier[::-1])), run.terms.base),
            "counts": report.get("counts", {}),
            "approvals": report.get("approvals", {}),
            **{name: report.get(name, 0) for name in ("left_out", "sent", "undoable")},
            "undo": None
            if undo is None
            else {"undone": undo.get("undone", []), "not_undone": _worded(run, undo.get("not_undone", []))},
            "items": _worded(run, report.get("items", [])),
            "errors": _worded(run, report.get("errors", [])) if has_ended else _named(run, obstacles),
            "warnings": _worded(run, report.get("warnings", [])),
            "artifacts": {
                "files": [str(root / path) for path in report.get("files", [])],
                "screenshots": [path for path in shown if not path.endswith(".mp4")],
                "video_path": next((path for path in shown if path.endswith(".mp4")), None),
            },
            "next_actions": [open_question(each) for each in asked],
            "rehearsal": run.terms.rehearsal,
            "withheld": _named(run, report.get("withheld", [])),
            "sender": run.terms.sender or None,
            "usage": report.get("usage", {}),
        }
    )
    first, remarks = str(_sentence(result)), list(_remarks(result, report))
    if remarks and first[-1:] not in ".!?。！？":
        first += str(Text(".", "。"))
    result.message = str(sum(remarks, Text.plain(first)))
    return result


def _remarks(result: Result, report: dict[str, Any]) -> Iterator[Text]:
    """What the first sentence alone would hide."""
    if result.undo and result.ended_at and "sentence" in report["undo"]:
        yield Text(**report["undo"]["sentence"])
    for title, count in report.get("unsettled", {}).items() if result.status == "stopped" and not result.undo else ():
        what = times(title, count)
        yield Text(
            f"It is not known whether {what.en} went through. Check in the other system.",
            f"无法确定{what.zh}是否已生效，请到对方系统中核实。",
        )
    if result.status in ("success", "partial") and not result.rehearsal:
        yield from (Text(**remark) for remark in report.get("remarks", ()))
        if result.left_out:
            counts = result.left_out, result.summary.total
            yield Text("Left out: {:,} of {:,} items.".format(*counts), "{1:,} 项中跳过了 {0:,} 项。".format(*counts))


def _sentence(result: Result) -> Text | str:
    summary, checks, withheld = result.summary, len(result.verdict.checks), len(result.withheld)
    if result.status in ("waiting_human", "confirmation_required") and result.next_actions:
        return result.next_actions[0].message
    if result.errors and result.status in ("failed", "stopped"):
        error = result.errors[0]
        if error.node is None or result.status == "stopped":
            return error.message
        return Text(f'Failed at "{error.name}": {error.message}', f"在“{error.name}”处失败：{error.message}")
    if result.undo and result.status == "running":
        return Text("Undoing.", "正在撤销。")
    if result.status == "partial":
        counts = summary.failed_count, summary.total
        return Text(
            "Finished, but {} of {} items failed.".format(*counts), "已完成，但 {1} 项中有 {0} 项失败。".format(*counts)
        )
    if result.status == "success" and result.rehearsal:
        return Text(f"Rehearsed. Steps withheld: {withheld}.", f"演练完成，有 {withheld} 个步骤未实际执行。")
    if result.status == "success" and not result.verdict.outputs_present:
        return Text("Finished, but an output is missing.", "已完成，但缺少输出。")
    if result.status == "success" and checks:
        return Text("Finished, and every check passed.", "已完成，所有检查均已通过。")
    return {
        "success": Text("Finished.", "已完成。"),
        "paused": Text("Paused.", "已暂停。"),
        "stopped": Text("Stopped.", "已停止。"),
    }.get(result.status, Text("Running.", "正在运行。"))
