"""Commands that switch schedules and watched folders."""

from typing import TYPE_CHECKING, Annotated

from sayso.cli.app import AsJson, Inputs, Version, app, option, workspace
from sayso.cli.given import read_inputs
from sayso.cli.output import say, show
from sayso.text import Text

if TYPE_CHECKING:
    from sayso.service.schedules import ScheduleView

schedule = app.group(
    "schedule", "Switch a workflow's schedule or watched folder on or off.", "开关工作流的定时任务或文件夹监控。"
)


def _in_words(view: "ScheduleView") -> str:
    state = (
        Text(f"on, version {view.version}", f"已开启，第 {view.version} 版") if view.is_on else Text("off", "已关闭")
    )
    lines: list[Text | str] = [f"{view.workflow} ({state}): {view.words}"]
    lines += [f"  {due:%Y-%m-%d %H:%M:%S %z}" for due in view.next_times]
    if view.is_on and view.irreversible:
        steps = ", ".join(view.irreversible)
        lines.append(
            Text(f"  Runs without asking: {steps}", f"  无需确认即执行：{steps}")
            if view.consent
            else Text(f"  Will wait for a confirmation, or an approval: {steps}", f"  将等待确认或审批：{steps}")
        )
    return "\n".join(map(str, [*lines, *filter(None, [view.warning])]))


@schedule.command("on", "Turn it on, for the version that is saved now.", "开启，并固定使用当前保存的版本。")
def on(
    workflow: str,
    inputs: Inputs = None,
    yes: Annotated[
        bool, option("Give standing consent to its irreversible steps.", "预先授权其中不可撤销的步骤。", "--yes")
    ] = False,
    version: Version = None,
    as_json: AsJson = False,
) -> None:
    from sayso.service import schedules
    from sayso.store import executors

    view = schedules.turn_on(workspace(), workflow, inputs=read_inputs(inputs), consent=yes, version=version)
    show(as_json, view, _in_words(view))
    if not executors.someone_serves(workspace().store):
        say(Text("It fires only while Sayso runs. Start it with: sayso", "服务运行时才会触发。请启动：sayso"), err=True)


@schedule.command("off", "Turn it off. Runs that have started go on.", "关闭。已经开始的运行会继续。")
def off(workflow: str, as_json: AsJson = False) -> None:
    from sayso.service import schedules
    from sayso.store import workflows

    workflows.version(workspace().store, workflow)
    schedules.turn_off(workspace(), workflow)
    show(as_json, {"workflow": workflow, "is_on": False}, Text(f'"{workflow}" is off.', f"“{workflow}”已关闭。"))


@schedule.command(
    "list", "Show each schedule in words, with its next three times.", "列出定时任务，以及接下来三次的时间。"
)
def list_schedules(as_json: AsJson = False) -> None:
    from sayso.service import schedules

    views = schedules.views(workspace())
    words = "\n".join(map(_in_words, views)) or Text("No saved workflow has a trigger.", "没有带触发器的工作流。")
    show(as_json, views, words)
