"""The address book: systems that people call by name, so that "open the sales system" gets its address."""

from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from sayso.errors import RequestError
from sayso.flow.document import Filled
from sayso.flow.explain import explain
from sayso.flow.props import Url
from sayso.service.workspace import Workspace
from sayso.store.records import Records
from sayso.text import Text

Name = Annotated[Filled, Field(min_length=2, max_length=120)]


class System(BaseModel):
    name: Name
    url: Url
    aliases: list[Name] = []
    description: str = ""


_SYSTEMS = Records("system", System, Text("system", "系统"))


def save(space: Workspace, name: str, url: str, aliases: list[str], description: str = "") -> System:
    try:
        system = System(name=name, url=url, aliases=aliases, description=description)
    except ValidationError as error:
        raise RequestError("BAD_INPUT", explain(error.errors()[0])) from None
    _SYSTEMS.put(space.store, system.name, system)
    return system


def listed(space: Workspace) -> list[System]:
    return list(_SYSTEMS.all(space.store).values())


def remove(space: Workspace, name: str) -> None:
    _SYSTEMS.remove(space.store, name)
