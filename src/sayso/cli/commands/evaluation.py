"""Commands that evaluate a workflow on a data set."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from sayso.cli.app import AsJson, Version, app, argument, option, workspace
from sayso.cli.given import explained, is_path
from sayso.cli.output import brief, in_columns, print_json, say, see, show, show_each
from sayso.cli.progress import Meter
from sayso.text import Text

if TYPE_CHECKING:
    from sayso.service.evaluation.reports import EvaluationReport

evaluation = app.group("evaluation", "List, compare, cancel and resume evaluations.", "查看、对比、取消和继续评测。")

MinPassRate = Annotated[
    float, option("Exit with 1 below this.", "通过率低于此值时，退出码为 1。", min=0, max=1, metavar="RATE")
]
_CASES_SHOWN = 20


@app.command(
    "eval",
    "Score a saved workflow on many cases. Each runs as a rehearsal.",
    "用一批用例给已保存的工作流打分。每个用例都以演练方式运行。",
)
def evaluate(
    workflow: str,
    data: Annotated[
        str,
        argument("A sheet is kept under its file's name.", "表格会按文件名存为数据集。", metavar="SHEET_OR_DATA_SET"),
    ],
    scorers: Annotated[
        list[str] | None,
        option(
            "exact, contains, regex, expression, checks or judge.",
            "exact、contains、regex、expression、checks 或 judge。",
            "--scorer",
            metavar="KIND[=VALUE]",
        ),
    ] = None,
    version: Version = None,
    concurrency: Annotated[int, option("Cases at the same time.", "同时运行多少个用例。", metavar="N")] = 4,
    live: Annotated[
        bool, option("Perform every step, irreversible ones too.", "真实执行每一步，包括不可撤销的。", "--live")
    ] = False,
    min_pass_rate: MinPassRate = 1,
    as_json: AsJson = False,
) -> int:
    from sayso.service.evaluation import batches, data_sets
    from sayso.service.runs import local_file

    space, name = workspace(), Path(data).stem if is_path(data) else data
    kinds = [dict(zip(("kind", "value"), each.split("=", 1), strict=False)) for each in scorers or []]
    with explained():
        plan = batches.EvaluationPlan.model_validate(
            {"data_set": name, "scorers": kinds, "version": version, "rehearse": not live, "concurrency": concurrency}
        )
    if is_path(data):
        data_sets.from_spreadsheet(space, workflow, name, local_file(data).path, is_local=True)
    return _finish(batches.start(space, workflow, plan).id, min_pass_rate, as_json)


def _finish(id: str, min_pass_rate: float, as_json: bool) -> int:
    from sayso.service.evaluation import batches

    try:
        with Meter() as meter:
            report = batches.finish(workspace(), id, lambda now: meter.count("", now.passed + now.failed, now.total))
    except KeyboardInterrupt:
        report = batches.cancel(workspace(), id)
    show_evaluation(id, as_json)
    return 0 if report.pass_rate is not None and report.pass_rate >= min_pass_rate else 1


def _cells(report: "EvaluationReport") -> list[object]:
    passed, total, unscored = report.passed, report.total, report.total - report.passed - report.failed
    counts = Text(f"{passed} of {total} passed.", f"{total} 个用例中有 {passed} 个通过。")
    if unscored:
        counts += Text(f"{unscored} not scored.", f"{unscored} 个尚未评分。")
    return [report.id, f"{report.workflow} v{report.version}", report.data_set, counts]


@evaluation.command(
    "show",
    "Show the counts and the failed cases. With --json, every case.",
    "查看统计和未通过的用例。加 --json 可查看全部。",
)
def show_evaluation(id: str, as_json: AsJson = False) -> None:
    from sayso.service.evaluation import reports

    report = reports.report(workspace(), id)
    if as_json:
        print_json(report.model_dump(mode="json") | {"cases": list(reports.cases(workspace(), id))})
        return
    for case in reports.cases(workspace(), id, limit=_CASES_SHOWN, only_failed=True):
        say(f"✗ {case.position + 1}  {brief(case.inputs)} → {brief(case.output)}")
        faults = (f"{each.kind}: {each.reason or brief(case.expected)}" for each in case.scores if not each.passed)
        say(f"    {case.error or '; '.join(faults)}" + (f"  (sayso trace {case.run_id})" if case.run_id else ""))
    say(in_columns([_cells(report)]))
    if report.status == "cancelled":
        go_on = Text(f"To go on: sayso evaluation resume {id}", f"如需继续：sayso evaluation resume {id}")
        say(Text.plain(report.error or "") + go_on)


@evaluation.command("list", "List the latest evaluations.", "列出最近的评测。")
def list_evaluations(
    workflow: Annotated[str | None, argument("Only this workflow's.", "只看这个工作流的。")] = None,
    as_json: AsJson = False,
) -> None:
    from sayso.service.evaluation import reports

    none = Text("No evaluations yet.", "还没有评测。") + see("eval")
    show_each(as_json, reports.newest(workspace(), workflow), _cells, none)


@evaluation.command("cancel", "Start no more cases, and pause those under way.", "不再启动新用例，并暂停进行中的用例。")
def cancel_evaluation(id: str, as_json: AsJson = False) -> None:
    from sayso.service.evaluation import batches

    report = batches.cancel(workspace(), id)
    show(as_json, report, in_columns([_cells(report)]))


@evaluation.command("resume", "Go on with the cases that have no score.", "继续评测尚未评分的用例。")
def resume_evaluation(id: str, min_pass_rate: MinPassRate = 1, as_json: AsJson = False) -> int:
    from sayso.service.evaluation import batches

    return _finish(batches.resume(workspace(), id).id, min_pass_rate, as_json)


@evaluation.command(
    "compare",
    "Compare two evaluations case by case. It exits with 1 if a case that passed now fails.",
    "逐个用例对比两次评测。如果有用例由通过变为未通过，退出码为 1。",
)
def compare_evaluations(before: str, after: str, as_json: AsJson = False) -> int:
    from sayso.service.evaluation import reports

    compared = reports.compare(workspace(), before, after)
    words = {"broken": Text("broken", "变差"), "mended": Text("mended", "变好"), "changed": Text("changed", "有变化")}
    lines = [
        f"{words[pair.change]}  {brief(pair.after.inputs)}: {brief(pair.before.output)} → {brief(pair.after.output)}"
        for pair in compared.cases
        if pair.change in words
    ]
    show(as_json, compared, *lines, in_columns(map(_cells, (compared.before, compared.after))))
    return 1 if compared.counts["broken"] else 0
