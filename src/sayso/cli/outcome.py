"""Follows a run in the terminal, and shows how it came out."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from sayso.cli.app import print_json, say, workspace
from sayso.flow.values import to_text
from sayso.service import runs
from sayso.service.results import Result
from sayso.text import Text

EXIT_STATUS = {"success": 0, "waiting_human": 3, "confirmation_required": 3, "paused": 3}
_ROWS_SHOWN = 20
_MARKS = {True: "✓", False: "✗", None: "–"}


def follow(run_id: str) -> Result:
    """Wait until the run ends or needs a person. Ctrl-C pauses it."""
    space = workspace()
    try:
        with _progress_bar() as on_progress:
            return runs.wait(space, run_id, on_progress)
    except KeyboardInterrupt:
        runs.pause(space, run_id)
        return runs.wait(space, run_id)


def finish(run_id: str, as_json: bool) -> int:
    return show_result(follow(run_id), as_json)


def show_result(result: Result, as_json: bool) -> int:
    """Gives the exit status."""
    if as_json:
        print_json(result.model_dump(mode="json"))
    else:
        describe(result)
    return EXIT_STATUS.get(result.status, 1)


@contextmanager
def _progress_bar() -> Iterator[Callable[[Result], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)

        def update(result: Result) -> None:
            batch, steps = result.summary, list(result.steps.values())
            done = sum(status in ("done", "skipped", "error") for status in steps)
            bar.update(
                task,
                description=", ".join(id for id, status in result.steps.items() if status == "running")[:40],
                completed=batch.success_count + batch.failed_count if batch.total else done,
                total=batch.total or len(steps),
            )

        yield update


def describe(result: Result) -> None:
    say(result.message)
    if result.output is not None:
        show_value(result.output)
    for path in [*result.artifacts.files, *result.artifacts.screenshots]:
        say(Text(f"File: {path}", f"文件：{path}"))
    for item in result.items[:_ROWS_SHOWN]:
        say(Text(f"Item {item.index + 1}: {item.message}", f"第 {item.index + 1} 项：{item.message}"))
    for fault in [*result.errors[1:], *result.warnings[:_ROWS_SHOWN]]:
        say(f"{fault.code} ({fault.node}): {fault.message}" if fault.node else f"{fault.code}: {fault.message}")
    for step in result.withheld[:_ROWS_SHOWN]:
        say(Text(f"Withheld: {step.path}", f"未执行：{step.path}"))
        show_value(step.props)
    for question in result.next_actions:
        if question.message != result.message:
            say(question.message)
        show_value(question.details)
        say(f"  sayso answer {result.run_id} {'|'.join(question.choices) or 'VALUE'} --question {question.id}")
    if result.status in ("failed", "partial", "paused"):
        say(Text(f"To go on: sayso resume {result.run_id}", f"如需继续：sayso resume {result.run_id}"))
    if not result.next_actions:
        _show_verdict(result)


def _show_verdict(result: Result) -> None:
    verdict = result.verdict
    marks = [
        (Text("valid", "结构有效"), verdict.valid),
        (Text("completed", "运行完成"), verdict.completed),
        (Text("outputs present", "产出齐全"), verdict.outputs_present),
        (Text("accepted", "验收通过"), verdict.accepted),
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
    from rich.cells import cell_len, set_cell_size

    from sayso.drivers.tables import StoredTables

    columns = list(dict.fromkeys(name for row in rows[:_ROWS_SHOWN] for name in row))
    lines = [columns, *([to_text(row.get(name), StoredTables()) for name in columns] for row in rows[:_ROWS_SHOWN])]
    widths = [min(40, max(map(cell_len, column))) for column in zip(*lines, strict=True)]
    for line in lines:
        say(
            "  ".join(
                set_cell_size(cell.replace("\n", " "), width) for cell, width in zip(line, widths, strict=True)
            ).rstrip()
        )
    count = value["count"] if is_table else len(rows)
    if count > _ROWS_SHOWN:
        say(Text(f"… {count:,} rows in all", f"… 共 {count:,} 行"))
