"""What is said to a model. Each prompt is a text file here."""

from importlib.resources import files
from string import Template

from sayso import models
from sayso.flow.editing import Json


def prompt(name: str, **slots: object) -> list[models.Message]:
    """A prompt file is the system text, any worked examples and the question, parted by lines of `---`."""
    parts = files(__package__).joinpath(f"{name}.txt").read_text(encoding="utf-8").split("\n---\n")
    system, *turns = (Template(part.strip()).substitute(slots).strip() for part in parts)
    turns_by_role = (models.Message("assistant" if n % 2 else "user", turn) for n, turn in enumerate(turns))
    return [models.Message("system", system), *turns_by_role]


def record(**properties: Json) -> Json:
    """The schema of an object with exactly these properties."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def several(item: Json, most: int) -> Json:
    return {"type": "array", "items": item, "minItems": 1, "maxItems": most}
