"""Commands on workflow documents."""

from pathlib import Path

from sayso.cli.app import AsJson, app, read_document, show, workspace
from sayso.service import checking
from sayso.text import Text


@app.command()
def check(file: Path, as_json: AsJson = False) -> int:
    """Report every problem in a workflow file."""
    findings = checking.check(workspace(), read_document(file))
    lines = [*map(str, findings.problems), *map(str, findings.warnings)]
    if findings.valid:
        lines.append(str(Text("The workflow is valid.", "工作流没有问题。")))
    show(as_json, findings.to_json(), "\n".join(lines))
    return 0 if findings.valid else 2


@app.command()
def save(file: Path, as_json: AsJson = False) -> None:
    """Save a workflow file as a new version, under the document's name."""
    from sayso.service import workflows

    saved = workflows.save(workspace(), read_document(file))
    words = Text(
        f'Saved "{saved.workflow}" as version {saved.number}.', f"已保存“{saved.workflow}”第 {saved.number} 版。"
    )
    show(as_json, {"name": saved.workflow, "version": saved.number}, words)


@app.command()
def nodes(as_json: AsJson = False) -> None:
    """List the node types."""
    types = sorted(workspace().catalog.values(), key=lambda type: (type.family, type.type))
    show(as_json, as_json and [type.to_json() for type in types], "\n".join(f"{t.type:22} {t.summary}" for t in types))
