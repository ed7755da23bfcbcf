"""The glossary that the assistant looks a team's own words up in."""

from sayso.api.deps import Space
from sayso.api.routing import Body, api_router
from sayso.service.settings import glossary
from sayso.service.settings.glossary import Term

router = api_router("glossary", role="builder")


class Meaning(Body):
    meaning: str


@router.get("/glossary")
def list_terms(space: Space) -> list[Term]:
    """The glossary."""
    return glossary.listed(space)


@router.put("/glossary/{term}")
def put_term(term: str, body: Meaning, space: Space) -> Term:
    """Add a term, or change its meaning."""
    return glossary.save(space, term, body.meaning)


@router.delete("/glossary/{term}", status_code=204)
def delete_term(term: str, space: Space) -> None:
    """Remove a term."""
    glossary.remove(space, term)
