"""Commands on workflow documents."""

from pathlib import Path

from sayso.cli.app import AsJson, app, workspace
from sayso.cli.given import read_document
from sayso.cli.output import in_columns, print_json, say, see, show, show_each
from sayso.service import checking
from sayso.text import Text


@app.command("check", "Report every problem in a workflow file.", "检查工作流文件，列出所有问题。")
def check(file: Path, as_json: AsJson = False) -> int:
    findings = checking.check(workspace(), read_document(file))
    verdict = [Text("The workflow is valid.", "工作流没有问题。")] if findings.valid else []
    show(as_json, findings.to_json(), *map(str, [*findings.problems, *findings.warnings, *verdict]))
    return 0 if findings.valid else 2


@app.command(
    "save",
    "Save a workflow file as a new version. It goes under the document's name.",
    "把工作流文件保存为新版本。名称取自文档中的 name。",
)
def save(file: Path, as_json: AsJson = False) -> None:
    from sayso.service import workflows

    saved = workflows.save(workspace(), read_document(file))
    name, number = saved.workflow, saved.number
    words = Text(f'Saved "{name}" as version {number}.', f"已保存“{name}”第 {number} 版。")
    show(as_json, {"name": name, "version": number}, words)


@app.command("workflows", "List the saved workflows.", "列出已保存的工作流。")
def list_workflows(as_json: AsJson = False) -> None:
    from sayso.service import library

    show_each(
        as_json,
        library.entries(workspace()),
        lambda its: [its.name, Text(f"version {its.version}", f"第 {its.version} 版"), its.description or ""],
        Text("No workflows yet.", "还没有工作流。") + see("save"),
    )


@app.command(
    "nodes", "List the node types. With --json, each has its props.", "列出节点类型。加 --json 可查看各项设置。"
)
def nodes(as_json: AsJson = False) -> None:
    types = sorted(workspace().catalog.values(), key=lambda type: (type.family, type.type))
    if as_json:
        print_json([type.to_json() for type in types])
    else:
        say(in_columns([type.type, type.summary] for type in types))
