"""Commands that switch schedules and watched folders."""

from typing import TYPE_CHECKING, Annotated

import typer

from sayso.cli.app import AsJson, Inputs, app, parse_inputs, show, workspace
from sayso.text import Text

if TYPE_CHECKING:
    from sayso.service.schedules import ScheduleView

schedule = typer.Typer(help="Switch a saved workflow's schedule or watched folder.", rich_markup_mode=None)
app.add_typer(schedule, name="schedule")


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


@schedule.command()
def on(
    name: str,
    inputs: Inputs = None,
    yes: Annotated[bool, typer.Option("--yes", help="Standing consent to this version's irreversible steps.")] = False,
    version: Annotated[int | None, typer.Option(help="The latest, unless given.")] = None,
    as_json: AsJson = False,
) -> None:
    """Turn it on, for the version that is saved now."""
    from sayso.service import schedules

    view = schedules.turn_on(workspace(), name, inputs=parse_inputs(inputs), consent=yes, version=version)
    show(as_json, view.model_dump(mode="json"), _in_words(view))


@schedule.command()
def off(name: str, as_json: AsJson = False) -> None:
    """Turn it off. Runs that have started go on."""
    from sayso.service import schedules
    from sayso.store import workflows

    workflows.version(workspace().store, name)
    schedules.turn_off(workspace(), name)
    show(as_json, {"workflow": name, "is_on": False}, Text(f'"{name}" is off.', f"“{name}”已关闭。"))


@schedule.command("list")
def list_schedules(as_json: AsJson = False) -> None:
    """Show each schedule in words, with its next three times."""
    from sayso.service import schedules

    views = schedules.views(workspace())
    words = "\n".join(map(_in_words, views)) or Text("No saved workflow has a trigger.", "没有带触发器的工作流。")
    show(as_json, [view.model_dump(mode="json") for view in views], words)
