"""Knowledge bases."""

from typing import Annotated

from fastapi import Query
from pydantic import Field

from sayso.api.deps import Space
from sayso.api.routing import Body, api_router
from sayso.nodes.knowledge import Passage
from sayso.service.runs import uploads
from sayso.service.settings import knowledge
from sayso.service.settings.knowledge import KnowledgeDocument, KnowledgeView

router = api_router("knowledge", role="builder")


class KnowledgeBody(Body):
    description: str = Field("", max_length=1000)


class DocumentBody(Body):
    upload: str


@router.get("/knowledge")
def list_knowledge(space: Space) -> list[KnowledgeView]:
    """The knowledge bases and their documents."""
    return knowledge.views(space)


@router.put("/knowledge/{name}", status_code=204)
def put_knowledge(name: str, body: KnowledgeBody, space: Space) -> None:
    """Create a knowledge base, or change its description."""
    knowledge.create(space, name, body.description)


@router.delete("/knowledge/{name}", status_code=204)
def delete_knowledge(name: str, space: Space) -> None:
    """Remove a knowledge base and its documents."""
    knowledge.remove(space, name)


@router.post("/knowledge/{name}/documents")
def add_knowledge_document(name: str, body: DocumentBody, space: Space) -> KnowledgeDocument:
    """Index an uploaded file, in place of any document of the same name."""
    return knowledge.add(space, name, uploads.file(space, body.upload).path)


@router.delete("/knowledge/{name}/documents/{document:path}", status_code=204)
def delete_knowledge_document(name: str, document: str, space: Space) -> None:
    """Remove one document."""
    knowledge.remove(space, name, document)


@router.post("/knowledge/{name}/embed")
def embed_knowledge(name: str, space: Space) -> int:
    """Give embeddings to the documents that lack those of the model now set. Gives their number."""
    return knowledge.embed(space, name)


@router.get("/knowledge/{name}/search")
def search_knowledge(
    name: str, query: str, space: Space, limit: Annotated[int, Query(ge=1, le=50)] = 5
) -> list[Passage]:
    """The passages that a `retrieve` node would get."""
    return knowledge.search(space, name, query, limit)
