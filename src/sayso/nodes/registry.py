"""Declares node types, and finds them through the `sayso.nodes` entry point."""

import importlib
import pkgutil
from collections.abc import Callable
from functools import cache
from importlib.metadata import entry_points
from typing import Any, TypeVar

from sayso.flow.declaration import Catalog, Family, NodeType
from sayso.flow.shapes import shape_of_type
from sayso.text import Text

F = TypeVar("F", bound=Callable[..., Any])

_declared: dict[str, NodeType] = {}


def node(type: str, *, label: Text, summary: Text, family: Family, **traits: Any) -> Callable[[F], F]:
    """Declare a function `(props, step)` as a node type. `traits` are the other fields of `NodeType`.

    Its annotations give the props and the output's shape. A plain function runs in a thread, unless it is `pure`.
    """

    def declare(run: F) -> F:
        if type in _declared:
            raise ValueError(f'The node type "{type}" is declared twice.')
        hints = run.__annotations__
        output = shape_of_type(hints["return"])
        _declared[type] = NodeType(
            type=type,
            label=label,
            summary=summary,
            family=family,
            props=hints["props"],
            run=run,
            output=output,
            **traits,
        )
        return run

    return declare


@cache
def catalog() -> Catalog:
    """Every installed node type. An entry point that names a package loads each module in it."""
    for entry in entry_points(group="sayso.nodes"):
        module = entry.load()
        for inner in pkgutil.iter_modules(getattr(module, "__path__", [])):
            importlib.import_module(f"{module.__name__}.{inner.name}")
    return _declared
