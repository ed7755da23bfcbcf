"""Commands for a run that went wrong: go on with it, or take it back."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from sayso.cli.app import AsJson, app, option, workspace
from sayso.cli.commands.runs import RunId
from sayso.cli.given import agrees, read_document, read_inputs
from sayso.cli.output import say, show
from sayso.errors import ConflictError, RequestError, SaysoError
from sayso.text import Text

if TYPE_CHECKING:
    from sayso.service.runs.continuing import Continuation


@app.command(
    "resume",
    "Continue a run that was paused, failed or lost its process. For a partial run, redo the failed items.",
    "继续已暂停、失败或意外中断的运行。对部分成功的运行，只重做失败的项。",
)
def resume(
    run_id: RunId,
    latest: Annotated[
        bool, option("Go on with the newest saved version.", "用最新保存的版本继续。", "--latest")
    ] = False,
    file: Annotated[
        Path | None, option("Go on with this workflow file.", "用这个工作流文件继续。", "--with", metavar="FILE")
    ] = None,
    inputs: Annotated[
        list[str] | None, option("Replace an input.", "替换一项输入。", "--input", metavar="NAME=VALUE")
    ] = None,
    preview: Annotated[
        bool, option("Only show what would be kept, redone and sent.", "只查看将保留、重做和发送的内容。", "--preview")
    ] = False,
    ask: Annotated[
        bool,
        option("After VERIFY_FAILED, ask whether to send the step again.", "核实失败后，询问是否重新发送。", "--ask"),
    ] = False,
    yes: Annotated[
        bool,
        option("Consent to the irreversible steps, changed ones too.", "同意不可撤销的步骤，包括改动过的。", "--yes"),
    ] = False,
    as_json: AsJson = False,
) -> int:
    from sayso.cli.outcome import follow
    from sayso.service import runs, workflows
    from sayso.service.runs import continuing, unverified

    space = workspace()
    if ask:
        if latest or file or inputs or preview or yes:
            raise RequestError("BAD_INPUT", Text("Give --ask without other options.", "--ask 不能与其他选项同时使用。"))
        unverified.ask_about(space, run_id)
        return follow(run_id, as_json)
    if not (latest or file or inputs or preview or yes):
        runs.resume(space, run_id)
        return follow(run_id, as_json)
    if file:
        pinned = workflows.pin_unsaved(space, read_document(file))
    else:
        pinned = continuing.latest(space, run_id) if latest else continuing.present(space, run_id)
    given = runs.with_local_files(pinned.document(space), read_inputs(inputs))
    if not preview and runs.result(space, run_id).success:
        return follow(run_id, as_json)
    plan = continuing.preview(space, run_id, pinned, given)
    if preview:
        show(as_json, plan, _in_words(plan))
        return 0
    if not as_json:
        say(_in_words(plan), err=True)
        if sys.stdin.isatty() and not yes and not agrees(Text("Go on?", "是否继续？")):
            return 1
    continuing.continue_run(space, run_id, pinned, given, consent=yes)
    return follow(run_id, as_json)


def _in_words(plan: "Continuation") -> str:
    lines = [str(Text(f"With version {plan.version}:", f"用第 {plan.version} 版继续："))] if plan.version else []
    for heading, steps in (
        (Text("Kept, and not sent again:", "保留，不会再次发送："), plan.kept),
        (Text("Done again:", "重新执行："), plan.redone),
        (Text("Still to send:", "尚待发送："), plan.sent),
    ):
        lines.append(str(heading if steps else heading + Text("nothing", "无")))
        for step in steps:
            count = f" × {step.count:,}" if step.count and step.count > 1 else ""
            lines.append(f"  {step.name}{count}  {step.note or ''}".rstrip())
    return "\n".join([*lines, *filter(None, [plan.warning])])


@app.command("undo", "Run the undo step of each finished step, last first.", "从后往前，执行每个已完成步骤的撤销步骤。")
def undo(
    run_id: RunId,
    latest: Annotated[
        bool, option("Take the undo steps from the newest saved version.", "使用最新保存版本中的撤销步骤。", "--latest")
    ] = False,
    as_json: AsJson = False,
) -> int:
    from sayso.cli.outcome import followed, show_result
    from sayso.service.runs import continuing, undoing

    space = workspace()
    try:
        undoing.undo(space, run_id, continuing.latest(space, run_id) if latest else None)
    except ConflictError as error:
        # Nothing is wrong with the command, so it ends as any undo does that leaves something.
        raise SaysoError(error.code, error.message) if error.code == "NO_UNDO" else error from None
    result = followed(run_id)
    status = show_result(result, as_json)
    return 0 if result.ended_at and not (result.undo and result.undo.not_undone) else status
