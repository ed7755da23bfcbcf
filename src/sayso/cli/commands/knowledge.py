"""Commands on knowledge bases."""

from pathlib import Path
from typing import Annotated

from sayso.cli.app import AsJson, app, argument, option, workspace
from sayso.cli.given import ask_if_in_use
from sayso.cli.output import REMOVED, say, see, show
from sayso.errors import RequestError, SaysoError
from sayso.text import Text

bases = app.group(
    "knowledge", "Keep documents for workflows and agents to search.", "管理知识库，供工作流和智能体检索。"
)


def _documents(paths: list[Path]) -> dict[str, Path]:
    """By name. Those in a folder are named by their paths, since two of its folders may each have a README."""
    from sayso.drivers.documents.reading import IMAGES, SUFFIXES
    from sayso.service.runs import local_file

    # An old Word file is taken too, so that its failure is reported.
    suffixes = {*SUFFIXES, ".doc"} - {*IMAGES}
    found: dict[str, Path] = {}
    for path in paths:
        if path.is_dir():
            inner = (file.relative_to(path) for file in sorted(path.rglob("*")) if file.suffix.lower() in suffixes)
            named = {each.as_posix(): path / each for each in inner if not any(map(_is_hidden, each.parts))}
        else:
            named = {local_file(path).name: path}
        for name, file in named.items():
            found[file.as_posix().lstrip("./") if name in found else name] = file
    if not found:
        listed = " ".join(sorted(suffixes - {".doc"}))
        message = Text(f"The folder has no documents. These are read: {listed}", f"文件夹中没有文档。支持：{listed}")
        raise RequestError("BAD_INPUT", message)
    return found


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$"))


@bases.command(
    "add",
    "Add documents, creating the knowledge base if need be. One replaces any other of its name.",
    "添加文档，知识库不存在时自动创建。同名文档会被替换。",
)
def add_documents(
    name: str,
    paths: Annotated[list[Path], argument("Files, or folders of them.", "文件或文件夹。")],
    description: Annotated[
        str | None,
        option("What it holds, for the assistant to choose it by.", "内容简介，供助手挑选知识库。", metavar="TEXT"),
    ] = None,
    as_json: AsJson = False,
) -> int:
    from sayso.service.settings import knowledge

    documents, added, errors = _documents(paths), [], []
    knowledge.create(workspace(), name, description)
    for called, path in documents.items():
        try:
            added.append(document := knowledge.add(workspace(), name, path, called))
        except SaysoError as error:
            errors.append({"document": called, "code": error.code, "message": str(error.message)})
            say(str(error), err=True)
            continue
        if pages := ", ".join(map(str, document.unread_pages)):
            warning = Text(
                f'{called}: these scanned pages need the "ocr" extra: {pages}.',
                f"{called}：第 {pages} 页是扫描页，需要可选组件“ocr”。",
            )
            say(warning, err=True)
    count, passages = len(added), sum(document.passages for document in added)
    words = Text(f"Documents added: {count}. Passages: {passages}.", f"已添加 {count} 个文档，共 {passages} 个段落。")
    show(as_json, {"added": added, "errors": errors}, words)
    if not added:
        return 2
    return 1 if errors else 0


@bases.command("list", "List the knowledge bases and their documents.", "列出知识库及其中的文档。")
def list_bases(as_json: AsJson = False) -> None:
    from sayso.service.settings import knowledge

    views = knowledge.views(workspace())
    lines = ["\n  ".join([f"{v.name}  {v.description}".strip(), *(each.name for each in v.documents)]) for v in views]
    none = Text("No knowledge bases yet.", "还没有知识库。") + see("knowledge add")
    show(as_json, views, "\n".join(lines) or none)


@bases.command("search", "Show the passages that a workflow would get.", "检索知识库，结果与工作流得到的相同。")
def search_base(
    name: str,
    query: str,
    limit: Annotated[int, option("How many passages.", "返回多少个段落。", min=1, max=50)] = 5,
    as_json: AsJson = False,
) -> None:
    from sayso.nodes.knowledge import as_context
    from sayso.service.settings import knowledge

    passages = knowledge.search(workspace(), name, query, limit)
    show(as_json, passages, as_context(passages) or Text("Nothing was found.", "没有找到相关内容。"))


@bases.command(
    "embed",
    "Give embeddings to the documents that lack them. They come from the model now set.",
    "为缺少向量的文档生成向量。使用当前设置的向量模型。",
)
def embed_base(name: str, as_json: AsJson = False) -> None:
    from sayso.service.settings import knowledge

    count = knowledge.embed(workspace(), name)
    show(as_json, {"embedded": count}, Text(f"Documents embedded: {count}.", f"已为 {count} 个文档生成向量。"))


@bases.command("remove", "Remove one document, or the whole knowledge base.", "删除一个文档，或整个知识库。")
def remove_base(
    name: str,
    document: Annotated[str | None, argument("All of them, if not given.", "不填则删除整个知识库。")] = None,
    as_json: AsJson = False,
) -> None:
    from sayso.service.settings import knowledge

    if document is None:
        ask_if_in_use("knowledge", name)
    knowledge.remove(workspace(), name, document)
    show(as_json, {"name": name, "document": document}, REMOVED)
