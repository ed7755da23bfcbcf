"""A page as the assistant and the app see it. Importing this starts no browser library."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from sayso.flow.document import Effect

WIDTH, HEIGHT = 1280, 800

# The browsers that are open in this process, by the id of the run or the person's window that has each.
OPEN: dict[str, Any] = {}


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


class Box(BaseModel):
    """In fractions of the picture."""

    x: float
    y: float
    width: float
    height: float


class Candidate(BaseModel):
    selector: str
    name: str
    # None if it is not in the picture.
    box: Box | None


class PageView(BaseModel):
    url: str
    title: str
    text: str
    elements: list[PageElement]
    # How many of the given nodes were got past.
    performed: int
    obstacle: str | None = None


class Gesture(BaseModel):
    """One thing that a person does in the live view."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    kind: Literal["down", "move", "up", "wheel", "key", "text", "choose", "go", "back", "reload", "accept", "dismiss"]
    x: float = Field(0, ge=0, le=WIDTH)
    y: float = Field(0, ge=0, le=HEIGHT)
    # Pixels down, for the wheel.
    by: float = Field(0, ge=-10_000, le=10_000)
    # The key, the typed text, the chosen option, the address or the answer to a prompt.
    text: str = Field("", max_length=10_000)
