"""Searching knowledge bases: by words, and also by meaning where there are embeddings."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence

from pydantic import BaseModel
from typing_extensions import TypedDict

from sayso.errors import NotFoundError, StepError
from sayso.store.database import Store
from sayso.store.records import Records
from sayso.text import Text

_CANDIDATES = 50
# Reciprocal rank fusion's usual constant. It joins two rankings whose scores cannot be compared.
_RANK_OFFSET = 60


class KnowledgeBase(BaseModel):
    description: str = ""


BASES = Records("knowledge", KnowledgeBase, Text("knowledge base", "知识库"))


class Passage(TypedDict):
    text: str
    citation: str
    source: str
    page: int | None
    heading: str | None
    knowledge: str
    score: float


def _existing(store: Store, names: Sequence[str]) -> list[str]:
    try:
        return [name for name in names if BASES.get(store, name)] or list(BASES.all(store))
    except NotFoundError as error:
        raise StepError("UNKNOWN_KNOWLEDGE", error.message) from None


async def search(
    store: Store, names: Sequence[str], query: str, limit: int = 5, *, local_only: bool = False
) -> list[Passage]:
    """With no names, every knowledge base is searched."""
    from sayso.drivers.documents import index

    names = await asyncio.to_thread(_existing, store, names)
    rankings = [await asyncio.to_thread(index.by_words, store, names, query, _CANDIDATES)]
    embedded_by = {document.embedder for document in await asyncio.to_thread(index.listed, store, names)} - {None}
    if embedded_by and query.strip():
        from sayso.models import embedder

        try:
            model = await asyncio.to_thread(embedder, store, local_only=local_only)
        except StepError:
            if not local_only:
                raise
            model = None
        if model and model.name in embedded_by:
            [vector] = await model.embed([query[: index.PASSAGE_BYTES]])
            rankings.append(await asyncio.to_thread(index.by_meaning, store, names, model.name, vector, _CANDIDATES))
    scores: dict[index.Place, float] = defaultdict(float)
    for ranking in rankings:
        for rank, place in enumerate(ranking):
            scores[place] += _RANK_OFFSET / (_RANK_OFFSET + rank) / len(rankings)
    best = sorted(scores, key=lambda place: -scores[place])[:limit]
    rows = await asyncio.to_thread(index.at, store, best)
    return [
        Passage(
            text=row.text,
            citation=", ".join(filter(None, [row.name, row.page and f"p. {row.page}", row.heading])),
            source=row.name,
            page=row.page,
            heading=row.heading,
            knowledge=row.knowledge,
            score=round(scores[place], 4),
        )
        for place in best
        if (row := rows.get(place))
    ]


def as_context(passages: Sequence[Passage]) -> str:
    return "\n\n".join(f"[{number}] {each['citation']}\n{each['text']}" for number, each in enumerate(passages, 1))
