"""Commands that evaluate a workflow on a data set."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from sayso.cli.app import AsJson, app, say, show, workspace
from sayso.cli.commands.publishing import explained
from sayso.text import Text

evaluation = typer.Typer(help="List, compare, cancel and resume evaluations.", rich_markup_mode=None)
app.add_typer(evaluation, name="evaluation")
data_set = typer.Typer(help="Cases to evaluate a workflow on.", rich_markup_mode=None)
app.add_typer(data_set, name="data-set")

MinPassRate = Annotated[float, typer.Option(min=0, max=1, help="Exit with 1 below this.")]
_CASES_SHOWN = 20


@app.command("eval")
def evaluate(
    workflow: str,
    data: Annotated[str, typer.Argument(metavar="SHEET_OR_DATA_SET", help="A sheet is kept under its file's name.")],
    scorers: Annotated[
        list[str] | None,
        typer.Option("--scorer", metavar="KIND[=VALUE]", help="exact, contains, regex, expression, checks or judge."),
    ] = None,
    version: Annotated[int | None, typer.Option(help="The latest, if not given.")] = None,
    concurrency: int = 4,
    live: Annotated[bool, typer.Option("--live", help="Perform every step, irreversible ones too.")] = False,
    min_pass_rate: MinPassRate = 1,
    as_json: AsJson = False,
) -> int:
    """Run a saved workflow on each case, as a rehearsal, and score the outputs."""
    from sayso.service.evaluation import batches, data_sets
    from sayso.service.runs import local_file

    space, path = workspace(), Path(data)
    is_sheet = path.is_file() or path.name != data
    kinds = [dict(zip(("kind", "value"), each.split("=", 1), strict=False)) for each in scorers or []]
    settings = {"scorers": kinds, "version": version, "rehearse": not live, "concurrency": concurrency}
    with explained():
        plan = batches.EvaluationPlan.model_validate({"data_set": path.stem if is_sheet else data, **settings})
    if is_sheet:
        data_sets.from_spreadsheet(space, workflow, path.stem, local_file(path).path, is_local=True)
    return _finish(batches.start(space, workflow, plan).id, min_pass_rate, as_json)


def _finish(id: str, min_pass_rate: float, as_json: bool) -> int:
    from sayso.service.evaluation import batches

    def on_progress(report: Any) -> None:
        if sys.stderr.isatty():
            print(f"{report.passed + report.failed} / {report.total}", end="\r", file=sys.stderr)

    try:
        report = batches.finish(workspace(), id, on_progress)
    except KeyboardInterrupt:
        report = batches.cancel(workspace(), id)
    show_evaluation(id, as_json)
    return 0 if report.pass_rate is not None and report.pass_rate >= min_pass_rate else 1


def _summary(report: Any) -> str:
    passed, total, unscored = report.passed, report.total, report.total - report.passed - report.failed
    counts = Text(f"{passed} of {total} passed.", f"{total} 个用例中有 {passed} 个通过。")
    if unscored:
        counts += Text(f"{unscored} not scored.", f"{unscored} 个尚未评分。")
    return f"{report.id}  {report.workflow} v{report.version}  {report.data_set}  {counts}"


def _brief(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 100 else f"{text[:99]}…"


@evaluation.command("show")
def show_evaluation(id: str, as_json: AsJson = False) -> None:
    """Show the counts and the failed cases. With --json, every case."""
    from sayso.service.evaluation import reports

    report = reports.report(workspace(), id)
    if as_json:
        cases = [case.model_dump(mode="json") for case in reports.cases(workspace(), id)]
        return show(as_json, report.model_dump(mode="json") | {"cases": cases}, "")
    for case in reports.cases(workspace(), id, limit=_CASES_SHOWN, only_failed=True):
        say(f"✗ {case.position + 1}  {_brief(case.inputs)} → {_brief(case.output)}")
        faults = (f"{each.kind}: {each.reason or _brief(case.expected)}" for each in case.scores if not each.passed)
        say(f"    {case.error or '; '.join(faults)}" + (f"  (sayso trace {case.run_id})" if case.run_id else ""))
    say(_summary(report))
    if report.status == "cancelled":
        go_on = Text(f"To go on: sayso evaluation resume {id}", f"如需继续：sayso evaluation resume {id}")
        say(Text.plain(report.error or "") + go_on)
    return None


@evaluation.command("list")
def list_evaluations(workflow: Annotated[str | None, typer.Argument()] = None, as_json: AsJson = False) -> None:
    """List the latest evaluations."""
    from sayso.service.evaluation import reports

    found = reports.newest(workspace(), workflow)
    show(as_json, [each.model_dump(mode="json") for each in found], "\n".join(map(_summary, found)))


@evaluation.command("cancel")
def cancel_evaluation(id: str, as_json: AsJson = False) -> None:
    """Start no more cases, and pause those under way."""
    from sayso.service.evaluation import batches

    report = batches.cancel(workspace(), id)
    show(as_json, report.model_dump(mode="json"), _summary(report))


@evaluation.command("resume")
def resume_evaluation(id: str, min_pass_rate: MinPassRate = 1, as_json: AsJson = False) -> int:
    """Go on with the cases that have no score."""
    from sayso.service.evaluation import batches

    return _finish(batches.resume(workspace(), id).id, min_pass_rate, as_json)


@evaluation.command("compare")
def compare_evaluations(before: str, after: str, as_json: AsJson = False) -> int:
    """Compare two evaluations case by case. Exits with 1 if a case that passed now fails."""
    from sayso.service.evaluation import reports

    compared = reports.compare(workspace(), before, after)
    words = {"broken": Text("broken", "变差"), "mended": Text("mended", "变好"), "changed": Text("changed", "有变化")}
    lines = [
        f"{words[pair.change]}  {_brief(pair.after.inputs)}: {_brief(pair.before.output)} → {_brief(pair.after.output)}"
        for pair in compared.cases
        if pair.change in words
    ]
    show(
        as_json,
        compared.model_dump(mode="json"),
        "\n".join([*lines, *map(_summary, (compared.before, compared.after))]),
    )
    return 1 if compared.counts["broken"] else 0


@data_set.command("add")
def add_data_set(
    workflow: str,
    name: str,
    sheet: Annotated[Path | None, typer.Argument(help="Without one, the cases are past runs.")] = None,
    runs: Annotated[list[str] | None, typer.Option("--run", metavar="RUN_ID", help="Only these runs.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="How many of the latest successful runs.")] = 100,
    as_json: AsJson = False,
) -> None:
    """Make a data set, or replace it."""
    from sayso.service.evaluation import data_sets
    from sayso.service.runs import local_file

    if sheet:
        saved = data_sets.from_spreadsheet(workspace(), workflow, name, local_file(sheet).path, is_local=True)
    else:
        saved = data_sets.from_runs(workspace(), workflow, name, runs or (), limit)
    show(as_json, saved.model_dump(mode="json"), Text(f"Cases saved: {saved.count}.", f"已保存 {saved.count} 个用例。"))


@data_set.command("list")
def list_data_sets(workflow: str, as_json: AsJson = False) -> None:
    """List a workflow's data sets."""
    from sayso.service.evaluation import data_sets

    found = data_sets.of_workflow(workspace(), workflow)
    show(as_json, [each.model_dump(mode="json") for each in found], "\n".join(f"{d.count:6}  {d.name}" for d in found))


@data_set.command("remove")
def remove_data_set(workflow: str, name: str, as_json: AsJson = False) -> None:
    """Delete a data set."""
    from sayso.service.evaluation import data_sets

    data_sets.remove(workspace(), workflow, name)
    show(as_json, {"name": name}, Text("Deleted.", "已删除。"))
