"""A recorded demonstration as nodes of a workflow."""

import re
from collections import Counter
from itertools import count, pairwise
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from pydantic import BaseModel

from sayso.flow.document import Effect
from sayso.flow.masking import MASK
from sayso.service.workspace import Workspace
from sayso.store import secrets

if TYPE_CHECKING:
    from sayso.drivers.screens.browser.recorder import Recorded


class RecordedStep(BaseModel):
    type: str
    name: str
    value: str | None
    is_irreversible: bool
    is_verified: bool
    # Only for a table that is read.
    has_pager: bool | None


class Recording(BaseModel):
    nodes: list[dict[str, Any]]
    edges: list[dict[str, str]]
    # The names under which the typed passwords are stored.
    secrets: list[str]


def summary(steps: "list[Recorded]") -> list[RecordedStep]:
    return [
        RecordedStep(
            type=step.type,
            name=step.name,
            value=MASK
            if step.is_password
            else next(map(step.props.get, {"input_value", "option", "keys"} & {*step.props}), None),
            is_irreversible=step.effect is Effect.IRREVERSIBLE,
            is_verified=step.verify is not None,
            has_pager="next" in step.props if step.type == "browser_read_table" else None,
        )
        for step in steps
    ]


def _stored(space: Workspace, site: str, password: str) -> str:
    """A secret's name. An older secret of the same name keeps its value."""
    stem, known = f"password_{re.sub(r'[^0-9A-Za-z]+', '_', site)}", secrets.values(space.store)
    names = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
    name = next(name for name in names if known.get(name, password) == password)
    secrets.put(space.store, name, password)
    return name


def as_nodes(space: Workspace, steps: "list[Recorded]") -> Recording:
    site, numbers = urlsplit(steps[0].props["url"]).hostname or "site", Counter[str]()
    nodes, stored = [], []
    for step in steps:
        props, verb = dict(step.props), step.type.removeprefix("browser_")
        if step.is_password and props.get("input_value"):
            stored.append(_stored(space, site, props["input_value"]))
            props["input_value"] = f"{{{{ secrets.{stored[-1]} }}}}"
        numbers[verb] += 1
        # What a read finds today is no name for it.
        name = step.name[:40] if step.type != "browser_read" else None
        options = {"name": name, "effect": step.effect and step.effect.value, "verify": step.verify}
        node = {"id": f"{verb}_{numbers[verb]}", "type": step.type, "props": props}
        nodes.append(node | {key: value for key, value in options.items() if value})
    edges = [{"from": str(a["id"]), "to": str(b["id"])} for a, b in pairwise(nodes)]
    return Recording(nodes=nodes, edges=edges, secrets=list(dict.fromkeys(stored)))
