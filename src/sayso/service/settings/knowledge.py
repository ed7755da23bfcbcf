"""Keeping knowledge bases."""

import asyncio
from pathlib import Path

from pydantic import BaseModel

from sayso.drivers.connections import check_name
from sayso.errors import NotFoundError, RequestError, StepError
from sayso.nodes import knowledge
from sayso.nodes.knowledge import BASES, KnowledgeBase, Passage
from sayso.service.errors import as_refusal
from sayso.service.workspace import Workspace
from sayso.text import Text, suggest

_EMBEDDED_AT_ONCE = 32


class KnowledgeDocument(BaseModel):
    name: str
    size: int
    passages: int
    # Scanned pages that are not searchable, since OCR is not installed.
    unread_pages: list[int]
    embedder: str | None
    added_at: float


class KnowledgeView(BaseModel):
    name: str
    description: str
    documents: list[KnowledgeDocument]
    # The model that is set for embeddings. Documents that have another, or none, are found by their words only.
    embedder: str | None


def create(space: Workspace, name: str, description: str | None = None) -> None:
    """One that exists keeps its documents."""
    check_name(name)
    BASES.change(
        space.store,
        name,
        lambda old: old if old and description is None else KnowledgeBase(description=description or ""),
    )


def views(space: Workspace) -> list[KnowledgeView]:
    from sayso.drivers.documents import index
    from sayso.models import embedder

    bases, model = BASES.all(space.store), embedder(space.store)
    documents = index.listed(space.store, list(bases))
    return [
        KnowledgeView(
            name=name,
            description=base.description,
            documents=[KnowledgeDocument(**dict(each)) for each in documents if each.knowledge == name],
            embedder=model.name if model else None,
        )
        for name, base in bases.items()
    ]


def add(space: Workspace, name: str, path: Path, document_name: str | None = None) -> KnowledgeDocument:
    """Index a file, in place of any document of the same name."""
    from sayso.drivers.documents import index, reading
    from sayso.drivers.documents.sections import unreadable

    BASES.get(space.store, name)
    try:
        with as_refusal():
            sections = reading.read(path)
    except OSError as error:
        raise RequestError("BAD_FILE", unreadable(path, Text.plain(f"{error.strerror}.")).message) from None
    if not any(section.text for section in sections):
        raise RequestError("BAD_FILE", Text(f'"{path.name}" has no text.', f"“{path.name}”中没有文字。"))
    document = index.put(space.store, name, document_name or path.name, path.stat().st_size, sections)
    try:
        document.embedder = _embed(space, document.id)
    except StepError as error:
        kept = Text(
            f'"{document.name}" was added and is found by its words, but it has no embeddings yet.',
            f"“{document.name}”已添加，可按关键词检索，但尚未生成向量。",
        )
        raise StepError(error.code, kept + error.message) from None
    return KnowledgeDocument(**dict(document))


def embed(space: Workspace, name: str) -> int:
    """Give embeddings to the documents that lack those of the model now set, and count them."""
    from sayso.drivers.documents import index
    from sayso.models import embedder

    BASES.get(space.store, name)
    if (model := embedder(space.store)) is None:
        message = Text(
            'No model is set for embeddings. Give one the "embedding" role first.',
            "还没有设置向量模型。请先为一个模型指定“embedding”用途。",
        )
        raise RequestError("MODEL_UNAVAILABLE", message)
    lacking = [document for document in index.listed(space.store, [name]) if document.embedder != model.name]
    for document in lacking:
        _embed(space, document.id)
    return len(lacking)


def _embed(space: Workspace, document_id: str) -> str | None:
    from sayso.drivers.documents import index
    from sayso.models import embedder

    if (model := embedder(space.store)) is None:
        return None
    texts = index.texts(space.store, document_id)

    async def vectors() -> list[list[float]]:
        batches = (texts[at : at + _EMBEDDED_AT_ONCE] for at in range(0, len(texts), _EMBEDDED_AT_ONCE))
        return [vector for batch in batches for vector in await model.embed(batch)]

    index.put_vectors(space.store, document_id, model.name, asyncio.run(vectors()))
    return model.name


def search(space: Workspace, name: str, query: str, limit: int = 5) -> list[Passage]:
    BASES.get(space.store, name)
    return asyncio.run(knowledge.search(space.store, [name], query, limit))


def remove(space: Workspace, name: str, document: str | None = None) -> None:
    """One document, or the whole knowledge base."""
    from sayso.drivers.documents import index

    BASES.get(space.store, name)
    was_there = index.delete(space.store, name, document)
    if document is None:
        BASES.delete(space.store, name)
    elif not was_there:
        cause = Text(f'"{name}" has no document "{document}".', f"“{name}”中没有文档“{document}”。")
        raise NotFoundError("NOT_FOUND", cause + suggest(document, (d.name for d in index.listed(space.store, [name]))))
