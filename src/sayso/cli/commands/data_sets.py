"""Commands on the cases that a workflow is evaluated on."""

from pathlib import Path
from typing import Annotated

from sayso.cli.app import AsJson, app, argument, option, workspace
from sayso.cli.given import ask_if_in_use
from sayso.cli.output import REMOVED, see, show, show_each
from sayso.text import Text

data_set = app.group("data-set", "Keep cases to evaluate a workflow on.", "管理用来评测工作流的数据集。")


@data_set.command("add", "Make a data set, or replace it.", "创建或替换数据集。")
def add_data_set(
    workflow: str,
    name: str,
    sheet: Annotated[
        Path | None, argument("Without one, the cases are past runs.", "不填则用以往的运行作为用例。")
    ] = None,
    runs: Annotated[list[str] | None, option("Only these runs.", "只用这些运行。", "--run", metavar="RUN_ID")] = None,
    limit: Annotated[
        int, option("How many of the latest successful runs.", "取最近多少次成功的运行。", min=1, max=10**9)
    ] = 100,
    as_json: AsJson = False,
) -> None:
    from sayso.service.evaluation import data_sets
    from sayso.service.runs import local_file

    ask_if_in_use("data_set", f"{workflow}/{name}")
    if sheet:
        saved = data_sets.from_spreadsheet(workspace(), workflow, name, local_file(sheet).path, is_local=True)
    else:
        saved = data_sets.from_runs(workspace(), workflow, name, runs or (), limit)
    show(as_json, saved, Text(f"Cases saved: {saved.count}.", f"已保存 {saved.count} 个用例。"))


@data_set.command("list", "List a workflow's data sets.", "列出工作流的数据集。")
def list_data_sets(workflow: str, as_json: AsJson = False) -> None:
    from sayso.service.evaluation import data_sets

    show_each(
        as_json,
        data_sets.of_workflow(workspace(), workflow),
        lambda its: [its.name, Text(f"cases: {its.count}", f"{its.count} 个用例")],
        Text("No data sets yet.", "还没有数据集。") + see("data-set add"),
    )


@data_set.command("remove", "Remove a data set.", "删除数据集。")
def remove_data_set(workflow: str, name: str, as_json: AsJson = False) -> None:
    from sayso.service.evaluation import data_sets

    ask_if_in_use("data_set", f"{workflow}/{name}")
    data_sets.remove(workspace(), workflow, name)
    show(as_json, {"name": name}, REMOVED)
