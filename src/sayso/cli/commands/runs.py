"""Commands that start, list and steer runs."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from sayso.cli import BEGAN_AT
from sayso.cli.app import AsJson, Inputs, app, argument, option, workspace
from sayso.cli.given import is_path, read_document, read_inputs
from sayso.cli.output import brief, say, show, show_each
from sayso.errors import InvalidError, Problem, RequestError
from sayso.text import Text, suggest

if TYPE_CHECKING:
    from sayso.service.runs.traces import TracedStep

RunId = Annotated[str, argument("As `sayso runs` lists it.", "可用 sayso runs 查看。", metavar="RUN_ID")]

# English readers get the statuses as they are spelled in results and in --status.
_IN_CHINESE = {
    "running": "运行中",
    "success": "成功",
    "partial": "部分成功",
    "failed": "失败",
    "waiting_human": "等待处理",
    "confirmation_required": "等待确认",
    "paused": "已暂停",
    "stopped": "已停止",
}
_STEP_IN_CHINESE = {"running": "运行中", "done": "完成", "error": "出错", "waiting": "等待中", "skipped": "已跳过"}


@app.command("run", "Run a workflow until it ends or waits for a person.", "运行工作流，直到结束或需要有人处理。")
def run(
    workflow: Annotated[
        str, argument("A workflow file, or a saved name.", "工作流文件，或已保存的名称。", metavar="FILE_OR_NAME")
    ],
    inputs: Inputs = None,
    yes: Annotated[
        bool, option("Consent to every irreversible step of this run.", "同意本次运行中所有不可撤销的步骤。", "--yes")
    ] = False,
    rehearse: Annotated[
        bool, option("Only read, and list what would be sent.", "演练：只读取，并列出将要发送的内容。", "--rehearse")
    ] = False,
    as_json: AsJson = False,
) -> int:
    from sayso.cli.outcome import follow
    from sayso.service import runs, workflows

    space, path = workspace(), Path(workflow)
    if is_path(workflow):
        pinned = workflows.pin_unsaved(space, read_document(path), path.stem)
    else:
        pinned = workflows.pin_saved(space, workflow)
    given = runs.with_local_files(pinned.document(space), read_inputs(inputs))
    try:
        run_id = runs.start(space, pinned, given, consent=yes, rehearse=rehearse)
    except InvalidError as error:
        raise error if inputs else InvalidError(list(map(_with_its_option, error.problems))) from None
    return follow(run_id, as_json)


def _with_its_option(problem: Problem) -> Problem:
    flag = f"--input {problem.prop or 'NAME'}=VALUE"
    return replace(problem, message=problem.message + Text(f"Write: {flag}", f"写法：{flag}"))


@app.command("runs", "List runs, newest first.", "列出运行记录，最新的在前。")
def list_runs(
    workflow: Annotated[str | None, option("Only this workflow's.", "只看这个工作流的。")] = None,
    status: Annotated[str | None, option("Only those with it, such as failed.", "只看这种状态的，如 failed。")] = None,
    limit: Annotated[
        int | None, option("20, or 1,000 with --json.", "默认 20 条，加 --json 时 1,000 条。", min=1, max=10**9)
    ] = None,
    as_json: AsJson = False,
) -> None:
    from sayso.service import runs

    if status and status not in _IN_CHINESE:
        cause = Text(f'There is no status "{status}".', f"没有“{status}”这种状态。")
        raise RequestError("BAD_USAGE", cause + suggest(status, _IN_CHINESE))
    show_each(
        as_json,
        runs.newest(workspace(), limit or (1000 if as_json else 20), workflow=workflow, status=status),
        lambda its: [
            its.run_id,
            f"{its.started_at.astimezone():%Y-%m-%d %H:%M}",
            Text(its.status, _IN_CHINESE[its.status]),
            its.workflow,
        ],
        Text("No runs.", "没有运行记录。"),
    )


# A negative number is an answer, not an option.
@app.command(
    "answer",
    "Answer a run's question, and continue it.",
    "回答运行提出的问题，并继续运行。",
    ignore_unknown_options=True,
)
def answer(
    run_id: RunId,
    choice: Annotated[
        str,
        argument(
            "approve, confirm, reject, done or retry; or the value asked for.",
            "approve、confirm、reject、done、retry，或要填的值。",
        ),
    ],
    question: Annotated[
        str | None, option("Needed if several are open.", "有多个问题时需要指定。", metavar="ID")
    ] = None,
    note: Annotated[str | None, option("Kept with the answer.", "随回答一起保存的备注。", metavar="TEXT")] = None,
    as_json: AsJson = False,
) -> int:
    from sayso.cli.outcome import follow, show_result
    from sayso.service import runs
    from sayso.service.runs import questions

    space = workspace()
    counted = questions.answer(space, run_id, choice, question_id=question, note=note, as_of=BEGAN_AT)
    if not counted and not as_json:
        say(
            Text("No such question is open, so the answer changed nothing.", "没有待回答的问题，这次回答未生效。"),
            err=True,
        )
    if not counted and runs.is_orphan(space, run_id):
        # An answer that changed nothing must not adopt the run either.
        return show_result(runs.result(space, run_id), as_json)
    return follow(run_id, as_json)


@app.command("pause", "Pause a run. `sayso resume` continues it.", "暂停运行。用 sayso resume 继续。")
def pause(run_id: RunId, as_json: AsJson = False) -> None:
    from sayso.service import runs

    runs.pause(workspace(), run_id)
    _show_status(run_id, as_json)


@app.command("stop", "Stop a run. What it has done stays done.", "终止运行。已完成的操作不会撤销。")
def stop(run_id: RunId, as_json: AsJson = False) -> None:
    from sayso.service import runs

    runs.stop(workspace(), run_id)
    _show_status(run_id, as_json)


def _show_status(run_id: str, as_json: bool) -> None:
    from sayso.service import runs

    result = runs.result(workspace(), run_id)
    show(as_json, result, result.message)


@app.command(
    "trace",
    "Show every step of a run. With --json, each has its inputs and output in full.",
    "查看运行的每一步。加 --json 可查看完整的输入和输出。",
)
def trace(run_id: RunId, as_json: AsJson = False) -> None:
    from sayso.service.runs import traces

    show_each(
        as_json,
        traces.trace(workspace(), run_id),
        lambda step: [
            _state_of(step),
            _with_items(step.name, step.path) if step.name else step.path,
            step.error.message if step.error else "" if step.output is None else brief(step.output),
        ],
        Text("No step has started.", "还没有开始任何步骤。"),
    )


def _with_items(name: str, path: str) -> str:
    return " · ".join([name, *(str(int(index) + 1) for index in re.findall(r"\[(\d+)\]", path))])


def _state_of(step: "TracedStep") -> Text:
    if run_id := step.notes.get("done_by_run"):
        return Text(f"already done in run {run_id}", f"已在运行 {run_id} 中完成")
    if step.is_undone:
        return Text("undone", "已撤销")
    state = Text(step.status, _STEP_IN_CHINESE.get(step.status, step.status))
    return Text(f"{state.en}, before the change", f"{state.zh}（修改前）") if step.is_dropped else state
