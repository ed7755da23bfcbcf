"""Knowledge bases in the database: their documents, passages, terms and vectors."""

import math
import secrets
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import sqlalchemy as sa
from pydantic import BaseModel

from sayso.drivers.documents import terms
from sayso.drivers.documents.sections import Section
from sayso.drivers.prose import pieces, tables_as_lists
from sayso.errors import RequestError
from sayso.store.database import Store
from sayso.store.schema.knowledge import knowledge_documents as documents
from sayso.store.schema.knowledge import knowledge_passages as passages
from sayso.store.schema.knowledge import knowledge_terms as postings
from sayso.text import Text

# About 330 Chinese characters or 170 English words: five fit a small model's prompt.
PASSAGE_BYTES = 1000
MAX_PASSAGES = 200_000
MAX_QUERY_TERMS = 500
_K1, _B = 1.2, 0.75

# A document's id, and a passage's position in it.
Place = tuple[str, int]


class IndexedDocument(BaseModel):
    id: str
    knowledge: str
    name: str
    size: int
    passages: int
    unread_pages: list[int]
    embedder: str | None
    added_at: float


def listed(store: Store, names: Sequence[str]) -> list[IndexedDocument]:
    query = sa.select(*(documents.c[name] for name in IndexedDocument.model_fields))
    with store.read() as db:
        rows = db.execute(query.where(documents.c.knowledge.in_(names)).order_by(documents.c.name))
        return [IndexedDocument(**row._asdict()) for row in rows]


def _split(sections: list[Section]) -> list[dict[str, Any]]:
    found = []
    for section, following in zip(sections, [*sections[1:], None], strict=True):
        # A heading with nothing under it but the next one is part of that one's trail.
        if "\n" in section.text or not (section.heading and following and section.heading in (following.heading or "")):
            for text in pieces(tables_as_lists(section.text), PASSAGE_BYTES):
                found.append({"text": text, "page": section.page, "heading": section.heading})
    return found


def put(store: Store, knowledge: str, name: str, size: int, sections: list[Section]) -> IndexedDocument:
    """Index a document, in place of any of the same name."""
    id, split, words = secrets.token_hex(8), _split(sections), 0
    found: dict[str, list[int]] = defaultdict(list)
    for position, passage in enumerate(split):
        passage.update(document=id, position=position)
        own = terms.of_passage(f"{name.rpartition('.')[0]}. {passage['heading'] or ''}. {passage['text']}")
        words += len(own)
        for term, count in Counter(own).items():
            found[term] += (position, count, len(own))
    rows = [
        {"document": id, "term": term, "postings": np.array(found[term], "<u4").tobytes()} for term in sorted(found)
    ]
    document = IndexedDocument(
        id=id,
        knowledge=knowledge,
        name=name,
        size=size,
        passages=len(split),
        unread_pages=[section.page or 1 for section in sections if section.is_unread],
        embedder=None,
        added_at=time.time(),
    )
    with store.write() as db:
        _delete(db, knowledge, name)
        held = db.scalar(sa.select(sa.func.sum(documents.c.passages)).filter_by(knowledge=knowledge)) or 0
        if held + len(split) > MAX_PASSAGES:
            message = Text(
                f"A knowledge base holds up to {MAX_PASSAGES:,} passages. Put this document in another.",
                f"一个知识库最多容纳 {MAX_PASSAGES:,} 个段落，请把这个文档放入另一个知识库。",
            )
            raise RequestError("TOO_LARGE", message)
        db.execute(documents.insert(), document.model_dump() | {"words": words})
        db.execute(passages.insert(), split)
        if rows:
            db.execute(postings.insert(), rows)
    return document


def delete(store: Store, knowledge: str, name: str | None = None) -> bool:
    """One document, or all of them."""
    with store.write() as db:
        return _delete(db, knowledge, name)


def _delete(db: sa.Connection, knowledge: str, name: str | None) -> bool:
    meant = (documents.c.knowledge == knowledge) & (sa.true() if name is None else documents.c.name == name)
    for table in (passages, postings):
        db.execute(table.delete().where(table.c.document.in_(sa.select(documents.c.id).where(meant))))
    return bool(db.execute(documents.delete().where(meant)).rowcount)


def texts(store: Store, document: str) -> list[str]:
    query = sa.select(passages.c.heading, passages.c.text).filter_by(document=document).order_by(passages.c.position)
    with store.read() as db:
        return [f"{heading or ''}\n{text}".strip() for heading, text in db.execute(query)]


def put_vectors(store: Store, document: str, embedder: str, vectors: list[list[float]]) -> None:
    matrix = np.array(vectors, "<f4")
    matrix /= np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-12)
    with store.write() as db:
        db.execute(documents.update().filter_by(id=document).values(embedder=embedder, vectors=matrix.tobytes()))


def by_words(store: Store, names: Sequence[str], query: str, limit: int) -> list[Place]:
    """Ranked by BM25. Not by bm25s, whose index is rebuilt whole for each document and is not shared by a fleet."""
    within = documents.c.knowledge.in_(names)
    wanted = postings.c.term.in_(terms.of_query(query)[:MAX_QUERY_TERMS])
    with store.read() as db:
        held = db.execute(
            sa.select(documents.c.id, documents.c.passages, documents.c.words).where(within).order_by(documents.c.name)
        ).all()
        rows = db.execute(
            sa.select(postings).where(wanted, postings.c.document.in_(sa.select(documents.c.id).where(within)))
        ).all()
    scores = {document.id: np.zeros(document.passages) for document in held}
    # A document may have been added between the two queries.
    found = [
        (row.document, row.term, np.frombuffer(row.postings, "<u4").reshape(-1, 3))
        for row in rows
        if row.document in scores
    ]
    total, having = sum(document.passages for document in held), Counter[str]()
    average = sum(document.words for document in held) / max(total, 1)
    for _, term, entries in found:
        having[term] += len(entries)
    for document, term, entries in found:
        positions, counts, lengths = entries.T
        rarity = math.log(1 + (total - having[term] + 0.5) / (having[term] + 0.5))
        scores[document][positions] += rarity * counts * (_K1 + 1) / (counts + _K1 * (1 - _B + _B * lengths / average))
    return _best(scores, limit)


def by_meaning(store: Store, names: Sequence[str], embedder: str, vector: list[float], limit: int) -> list[Place]:
    query = sa.select(documents.c.id, documents.c.passages, documents.c.vectors).filter_by(embedder=embedder)
    scores, wanted = {}, np.array(vector, "<f4")
    with store.read() as db:
        for id, count, vectors in db.execute(query.where(documents.c.knowledge.in_(names))):
            if (matrix := np.frombuffer(vectors, "<f4").reshape(count, -1)).shape[1] == len(wanted):
                scores[id] = matrix @ wanted
    return _best(scores, limit)


def _best(scores: dict[str, Any], limit: int) -> list[Place]:
    candidates = [
        (float(own[position]), (document, int(position)))
        for document, own in scores.items()
        for position in np.argsort(-own, kind="stable")[:limit]
        if own[position] > 0
    ]
    return [place for _, place in sorted(candidates, key=lambda each: -each[0])[:limit]]


def at(store: Store, places: Sequence[Place]) -> dict[Place, sa.Row[Any]]:
    query = sa.select(passages, documents.c.name, documents.c.knowledge).join(
        documents, documents.c.id == passages.c.document
    )
    meant = sa.or_(sa.false(), *((passages.c.document == id) & (passages.c.position == at) for id, at in places))
    with store.read() as db:
        return {(row.document, row.position): row for row in db.execute(query.where(meant))}
