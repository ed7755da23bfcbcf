"""Commands on knowledge bases."""

from pathlib import Path
from typing import Annotated

import typer

from sayso.cli.app import AsJson, app, say, show, workspace
from sayso.errors import SaysoError
from sayso.text import Text

bases = typer.Typer(help="Keep documents for workflows and agents to search.", rich_markup_mode=None)
app.add_typer(bases, name="knowledge")


def _documents(path: Path) -> dict[str, Path]:
    """Those in a folder are named by their paths, since two of its folders may each have a README."""
    from sayso.drivers.documents.reading import IMAGES, SUFFIXES

    if not path.is_dir():
        return {path.name: path}
    return {
        file.relative_to(path).as_posix(): file
        for file in sorted(path.rglob("*"))
        if file.suffix.lower() in {*SUFFIXES, ".doc"} - {*IMAGES}
        and not any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
    }


@bases.command("add")
def add_documents(
    name: str,
    paths: Annotated[list[Path], typer.Argument(help="Files, or folders of them.")],
    description: Annotated[str | None, typer.Option(help="What it holds, for the assistant to choose it by.")] = None,
    as_json: AsJson = False,
) -> None:
    """Add documents, creating the knowledge base if need be. One replaces any other of its name."""
    from sayso.service import knowledge

    knowledge.create(workspace(), name, description)
    added, errors, taken = [], [], set()
    for called, path in (pair for each in paths for pair in _documents(each).items()):
        called = path.as_posix().lstrip("./") if called in taken else called
        taken.add(called)
        try:
            added.append(document := knowledge.add(workspace(), name, path, called))
        except SaysoError as error:
            errors.append({"document": called, "code": error.code, "message": str(error.message)})
            say(str(error), err=True)
            continue
        if pages := ", ".join(map(str, document.unread_pages)):
            say(
                Text(
                    f'{called}: these scanned pages need the "ocr" extra: {pages}.',
                    f"{called}：第 {pages} 页是扫描页，需要可选组件“ocr”。",
                ),
                err=True,
            )
    counts = len(added), sum(document.passages for document in added)
    words = Text(
        "Documents added: {}, with {} passages.".format(*counts), "已添加 {} 个文档，共 {} 个段落。".format(*counts)
    )
    show(as_json, {"added": [document.model_dump() for document in added], "errors": errors}, words)
    if errors or not added:
        raise typer.Exit(1 if added else 2)


@bases.command("list")
def list_bases(as_json: AsJson = False) -> None:
    """List the knowledge bases and their documents."""
    from sayso.service import knowledge

    views = knowledge.views(workspace())
    lines = ["\n  ".join([f"{v.name}  {v.description}".strip(), *(each.name for each in v.documents)]) for v in views]
    show(as_json, [view.model_dump() for view in views], "\n".join(lines))


@bases.command("search")
def search_base(
    name: str, query: str, limit: Annotated[int, typer.Option(min=1, max=50)] = 5, as_json: AsJson = False
) -> None:
    """Show the passages that a workflow would get."""
    from sayso.nodes.knowledge import as_context
    from sayso.service import knowledge

    passages = knowledge.search(workspace(), name, query, limit)
    show(as_json, passages, as_context(passages) or Text("Nothing was found.", "没有找到相关内容。"))


@bases.command("embed")
def embed_base(name: str, as_json: AsJson = False) -> None:
    """Give embeddings to the documents that lack those of the model now set."""
    from sayso.service import knowledge

    count = knowledge.embed(workspace(), name)
    show(as_json, {"embedded": count}, Text(f"Documents embedded: {count}.", f"已为 {count} 个文档生成向量。"))


@bases.command("remove")
def remove_base(name: str, document: Annotated[str | None, typer.Argument()] = None, as_json: AsJson = False) -> None:
    """Remove one document, or the whole knowledge base."""
    from sayso.service import knowledge

    knowledge.remove(workspace(), name, document)
    show(as_json, {"name": name, "document": document}, Text("Removed.", "已移除。"))
