"""Follows a run in the terminal, and shows how it came out."""

import json
from typing import Any

from sayso.cli.app import workspace
from sayso.cli.output import in_columns, print_json, quoted, say
from sayso.cli.progress import Meter
from sayso.flow.numbers import shortened, shown_rows
from sayso.flow.values import to_text
from sayso.service import runs
from sayso.service.runs.results import OpenQuestion, Result
from sayso.text import Text

_EXIT_STATUS = {"success": 0, "waiting_human": 3, "confirmation_required": 3, "paused": 3}
_ROWS_SHOWN = 20
_WIDEST_CELL = 40
_MARKS = {True: "✓", False: "✗", None: "–"}


def follow(run_id: str, as_json: bool) -> int:
    return show_result(followed(run_id), as_json)


def followed(run_id: str) -> Result:
    """Wait until the run ends or needs a person. Ctrl-C pauses it."""
    space = workspace()

    def show_progress(result: Result) -> None:
        batch, steps = result.summary, result.steps
        running = ", ".join(id for id, status in steps.items() if status == "running")[:40]
        if batch.total:
            meter.count(running, batch.success_count + batch.failed_count, batch.total)
        else:
            meter.count(running, sum(status in ("done", "skipped", "error") for status in steps.values()), len(steps))

    try:
        with Meter() as meter:
            result = runs.wait(space, run_id, show_progress if meter.is_shown else None)
    except KeyboardInterrupt:
        runs.pause(space, run_id)
        result = runs.wait(space, run_id)
    return result


def show_result(result: Result, as_json: bool) -> int:
    """Gives the exit status."""
    if as_json:
        print_json(result)
    else:
        say(result.message)
        describe(result)
    return _EXIT_STATUS.get(result.status, 1)


def describe(result: Result) -> None:
    """All but its opening sentence."""
    if result.output is not None:
        show_value(shortened(result.output))
    for path in [*result.artifacts.files, *result.artifacts.screenshots]:
        say(Text(f"File: {path}", f"文件：{path}"))
    for item in result.items[:_ROWS_SHOWN]:
        say(Text(f"Item {item.index + 1}: {item.message}", f"第 {item.index + 1} 项：{item.message}"))
    for fault in [*result.errors[1:], *result.warnings[:_ROWS_SHOWN]]:
        say(f"{fault.code} ({fault.name}): {fault.message}" if fault.name else f"{fault.code}: {fault.message}")
    for step in result.withheld[:_ROWS_SHOWN]:
        say(Text(f"Not sent: {step.name}", f"未实际执行：{step.name}"))
        show_value(step.props)
    for question in result.next_actions:
        if question.message != result.message:
            say(question.message)
        _show_question(question)
    _show_ways_on(result)
    if result.ended_at:
        _show_verdict(result)


def _show_ways_on(result: Result) -> None:
    id, went_wrong = result.run_id, result.status in ("failed", "partial")
    if result.status == "paused" or (went_wrong and not result.undo):
        say(Text(f"To go on: sayso resume {id}", f"如需继续：sayso resume {id}"))
    if not result.undo and any(fault.code == "VERIFY_FAILED" for fault in [*result.errors, *result.items]):
        say(
            Text(f"If it did not go through: sayso resume {id} --ask", f"如果确实没有提交成功：sayso resume {id} --ask")
        )
    if went_wrong and not result.undo and result.sent:
        command = f"sayso resume {id} " + ("--latest" if result.version else "--with FILE")
        say(
            Text(
                f"To go on after fixing the workflow: {command}",
                f"修改工作流后继续，不会重复发送：{command}",
            )
        )
    if result.undoable and (went_wrong or result.status == "stopped"):
        say(Text(f"To undo it: sayso undo {id}", f"如需撤销：sayso undo {id}"))


def _show_question(question: OpenQuestion) -> None:
    details = question.details
    if isinstance(details, dict):
        details = {name: value for name, value in details.items() if value not in (None, "", question.message)}
    if details:
        show_value(details)
    # One line for each choice: pasted into a shell, "approve|reject" would approve.
    for choice in question.choices or ["VALUE"]:
        say(f"  sayso answer {question.run_id} {quoted(choice)} --question {question.id}")


def _show_verdict(result: Result) -> None:
    verdict = result.verdict
    marks = [
        (Text("valid", "流程有效"), verdict.valid),
        (Text("completed", "执行完毕"), verdict.completed),
        (Text("outputs present", "输出齐全"), verdict.outputs_present),
        (Text("accepted", "通过检查"), verdict.accepted),
    ]
    say("  ".join(f"{_MARKS[holds]} {name}" for name, holds in marks))
    for check in verdict.checks:
        say(f"  {_MARKS[check.passed]} {check.name}")


def show_value(value: Any) -> None:
    is_table = isinstance(value, dict) and {"rows", "columns", "count"} <= value.keys()
    rows = value["rows"] if is_table else value
    if not (rows and isinstance(rows, list) and all(isinstance(row, dict) for row in rows)):
        say(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2))
        return
    from sayso.drivers.tables import StoredTables

    columns = list(dict.fromkeys(name for row in rows[:_ROWS_SHOWN] for name in row))
    values = [[row.get(name) for name in columns] for row in rows[:_ROWS_SHOWN]]
    cells = shown_rows(values, lambda value: to_text(value, StoredTables()))
    say(in_columns([columns, *cells], _WIDEST_CELL))
    count = value["count"] if is_table else len(rows)
    if count > _ROWS_SHOWN:
        say(Text(f"… {count:,} rows in all", f"… 共 {count:,} 行"))
