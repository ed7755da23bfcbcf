"""The glossary: what a team means by its own words, such as "active customer"."""

from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from sayso.errors import RequestError
from sayso.flow.document import Filled
from sayso.flow.explain import explain
from sayso.service.workspace import Workspace
from sayso.store.records import Records
from sayso.text import Text


class Term(BaseModel):
    term: Annotated[Filled, Field(max_length=120)]
    meaning: Annotated[Filled, Field(max_length=1000)]


_TERMS = Records("term", Term, Text("term", "术语"))


def save(space: Workspace, term: str, meaning: str) -> Term:
    try:
        entry = Term(term=term.strip(), meaning=meaning.strip())
    except ValidationError as error:
        raise RequestError("BAD_INPUT", explain(error.errors()[0])) from None
    # One meaning for a term, however it is capitalised.
    for known in listed(space):
        if known.term != entry.term and known.term.casefold() == entry.term.casefold():
            _TERMS.delete(space.store, known.term)
    _TERMS.put(space.store, entry.term, entry)
    return entry


def listed(space: Workspace) -> list[Term]:
    return list(_TERMS.all(space.store).values())


def remove(space: Workspace, term: str) -> None:
    _TERMS.remove(space.store, term)
