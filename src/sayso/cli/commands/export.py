"""Commands that take workflows out and bring them in."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from sayso.cli.app import AsJson, app, print_json, read_document, show, workspace
from sayso.errors import RequestError
from sayso.text import Text


@app.command("export")
def export_workflow(
    name: str,
    format: Literal["bundle", "mermaid", "langgraph"] = "bundle",
    version: Annotated[int | None, typer.Option(min=1, max=10**9, help="The latest, if not given.")] = None,
    to: Annotated[Path | None, typer.Option(help="A new file to write, in place of standard output.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write a saved workflow as a bundle with its sub-flows, a Mermaid chart or a LangGraph script."""
    from sayso.service.export import export

    exported = export(workspace(), name, format, version)
    if to:
        try:
            with to.open("x", encoding="utf-8") as file:
                file.write(exported.content)
        except OSError as error:
            message = Text(
                f'Cannot write "{to}": {error.strerror}. Choose another name.',
                f"无法写入“{to}”：{error.strerror}。请换一个文件名。",
            )
            raise RequestError("BAD_INPUT", message) from None
        show(as_json, {"file": str(to)}, Text(f"Written to {to}.", f"已写入 {to}。"))
    elif as_json and format != "bundle":
        print_json(vars(exported))
    else:
        sys.stdout.write(exported.content)


@app.command("import")
def import_workflows(
    file: Path,
    if_taken: Annotated[
        Literal["refuse", "new_version", "copy"], typer.Option(help="When a different workflow has one of the names.")
    ] = "refuse",
    as_json: AsJson = False,
) -> None:
    """Save the workflows of a bundle."""
    from sayso.service.export.bundle import unpack

    imported = unpack(workspace(), read_document(file), if_taken)
    lines = [Text(f'Saved "{name}".', f"已保存“{name}”。") for name in imported.saved]
    lines += [Text(f'"{name}" is already here.', f"“{name}”已存在，内容相同。") for name in imported.unchanged]
    for kind, names in imported.missing.items():
        lines += [Text(f'Still to set up: {kind} "{name}"', f"还需配置：{kind}“{name}”") for name in names]
    show(as_json, imported.model_dump(), "\n".join(map(str, lines)))
