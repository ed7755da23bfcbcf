"""Commands that start, list and steer runs."""

from pathlib import Path
from typing import Annotated

import typer

from sayso.cli.app import AsJson, Inputs, app, parse_inputs, read_document, show, workspace
from sayso.text import Text


@app.command()
def run(
    workflow: Annotated[str, typer.Argument(metavar="FILE_OR_NAME")],
    inputs: Inputs = None,
    yes: Annotated[bool, typer.Option("--yes", help="Consent to every irreversible step of this run.")] = False,
    rehearse: Annotated[bool, typer.Option("--rehearse", help="Only read, and list what would be sent.")] = False,
    as_json: AsJson = False,
) -> int:
    """Run a workflow until it ends or waits for a person."""
    from sayso.cli.outcome import finish
    from sayso.service import runs, workflows

    space, path = workspace(), Path(workflow)
    if path.is_file() or path.name != workflow:
        pinned = workflows.pin_unsaved(space, read_document(path), path.stem)
    else:
        pinned = workflows.pin_saved(space, workflow)
    given = runs.with_local_files(pinned.document(space), parse_inputs(inputs))
    return finish(runs.start(space, pinned, given, consent=yes, rehearse=rehearse), as_json)


@app.command("runs")
def list_runs(
    workflow: Annotated[str | None, typer.Option(help="Only this workflow's.")] = None,
    status: Annotated[str | None, typer.Option(help="Only those with this status.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="20, or 1,000 with --json.")] = None,
    as_json: AsJson = False,
) -> None:
    """List runs, newest first."""
    from sayso.service import runs

    results = runs.newest(workspace(), limit or (1000 if as_json else 20), workflow=workflow, status=status)
    lines = [f"{r.run_id}  {r.started_at.astimezone():%Y-%m-%d %H:%M}  {r.status:21}  {r.workflow}" for r in results]
    show(
        as_json,
        [r.model_dump(mode="json") for r in results],
        "\n".join(lines) or Text("No runs yet.", "还没有运行记录。"),
    )


@app.command()
def resume(run_id: str, as_json: AsJson = False) -> int:
    """Continue a run that was paused, failed or lost its process. For a partial run, redo the failed items."""
    from sayso.cli.outcome import finish
    from sayso.service import runs

    runs.resume(workspace(), run_id)
    return finish(run_id, as_json)


@app.command(context_settings={"ignore_unknown_options": True})
def answer(
    run_id: str,
    choice: str,
    question: Annotated[str | None, typer.Option(metavar="ID", help="Needed if several are open.")] = None,
    note: Annotated[str | None, typer.Option(help="Kept with the answer.")] = None,
    as_json: AsJson = False,
) -> int:
    """Answer a run's question, and continue the run."""
    from sayso.cli.main import BEGAN_AT
    from sayso.cli.outcome import finish, show_result
    from sayso.service import questions, runs

    space = workspace()
    counted = questions.answer(space, run_id, choice, question_id=question, note=note, as_of=BEGAN_AT)
    if not counted and runs.is_orphan(space, run_id):
        # An answer that changed nothing must not adopt the run either.
        return show_result(runs.result(space, run_id), as_json)
    return finish(run_id, as_json)


@app.command()
def pause(run_id: str, as_json: AsJson = False) -> None:
    """Pause a run. `resume` continues it."""
    from sayso.service import runs

    runs.pause(workspace(), run_id)
    _show_status(run_id, as_json)


@app.command()
def stop(run_id: str, as_json: AsJson = False) -> None:
    """Stop a run for good."""
    from sayso.service import runs

    runs.stop(workspace(), run_id)
    _show_status(run_id, as_json)


def _show_status(run_id: str, as_json: bool) -> None:
    from sayso.service import runs

    result = runs.result(workspace(), run_id)
    show(as_json, result.model_dump(mode="json"), result.message)


@app.command()
def trace(run_id: str, as_json: AsJson = False) -> None:
    """Show every step of a run, with its inputs and outputs."""
    from sayso.service import traces

    steps = traces.trace(workspace(), run_id)
    lines = [f"{step.status:8} {step.path}  {step.error.message if step.error else ''}".rstrip() for step in steps]
    show(as_json, [step.model_dump(mode="json") for step in steps], "\n".join(lines))
