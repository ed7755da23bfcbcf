"""A page as the assistant and the app see it. Importing this starts no browser library."""

from typing import Any

from pydantic import BaseModel

from sayso.flow.document import Effect


class PageElement(BaseModel):
    selector: str
    role: str
    name: str
    # The type of node that fits it.
    node_type: str
    effect: Effect | None = None
    verify: dict[str, Any] | None = None
    is_password: bool = False
    options: list[str] = []
    columns: list[str] = []
    next: str | None = None
    # Selectors from its id and attributes, by which an older selector may be recognised.
    markup: list[str] = []

    def node(self, id: str, **props: Any) -> dict[str, Any]:
        """A node that works this element."""
        props = {"selector": self.selector} | ({"next": self.next} if self.next else {}) | props
        options = {"effect": self.effect and self.effect.value, "verify": self.verify}
        return {"id": id, "type": self.node_type, "props": props} | {key: it for key, it in options.items() if it}


class PageView(BaseModel):
    url: str
    title: str
    text: str
    elements: list[PageElement]
    # How many of the given nodes were got past.
    performed: int
    obstacle: str | None = None
