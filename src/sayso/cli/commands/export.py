"""Commands that take workflows out and bring them in."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from sayso.cli.app import AsJson, Version, app, option, workspace
from sayso.cli.given import cause_of, read_content
from sayso.cli.output import print_json, show
from sayso.errors import RequestError
from sayso.text import Text


@app.command(
    "export",
    "Write a workflow as a bundle, a chart or a script. A bundle has its sub-flows too.",
    "把工作流导出为工作流包、流程图或脚本。工作流包中含有它的子流程。",
)
def export_workflow(
    workflow: str,
    format: Annotated[Literal["bundle", "mermaid", "langgraph"], option("What to write.", "导出的格式。")] = "bundle",
    version: Version = None,
    to: Annotated[
        Path | None, option("A new file, in place of standard output.", "写入新文件，而不是标准输出。", metavar="FILE")
    ] = None,
    as_json: AsJson = False,
) -> None:
    from sayso.service.export import export

    exported = export(workspace(), workflow, format, version)
    if to:
        try:
            with to.open("x", encoding="utf-8") as file:
                file.write(exported.content)
        except OSError as error:
            cause = cause_of(error)
            message = Text(
                f'Cannot write "{to}": {cause.en}. Choose another name.',
                f"无法写入“{to}”：{cause.zh}。请换一个文件名。",
            )
            raise RequestError("BAD_INPUT", message) from None
        show(as_json, {"file": str(to)}, Text(f"Written to {to}.", f"已写入 {to}。"))
    elif as_json and format != "bundle":
        print_json(vars(exported))
    else:
        sys.stdout.write(exported.content)


@app.command(
    "import", "Save the workflows of a bundle, or one from n8n or Dify.", "导入工作流包，或 n8n、Dify 的工作流。"
)
def import_workflows(
    file: Path,
    if_taken: Annotated[
        Literal["refuse", "new_version", "copy"],
        option("When a different workflow has one of the names.", "名称已被别的工作流占用时怎么办。"),
    ] = "refuse",
    as_json: AsJson = False,
) -> None:
    from sayso.service.importing import import_file

    imported = import_file(workspace(), read_content(file), if_taken, name=file.stem)
    lines = [Text(f'Saved "{name}".', f"已保存“{name}”。") for name in imported.saved]
    lines += [Text(f'"{name}" is already here.', f"“{name}”已存在，内容相同。") for name in imported.unchanged]
    for kind, names in imported.missing.items():
        lines += [Text(f'Still to set up: {kind} "{name}"', f"还需配置：{kind}“{name}”") for name in names]
    for gap in imported.untranslated:
        lines += [
            Text(
                f'Not imported: "{gap.name}" ({gap.type}). {gap.reason}',
                f"未能导入：“{gap.name}”（{gap.type}）。{gap.reason}",
            )
        ]
    show(as_json, imported, *lines, *imported.to_do)
