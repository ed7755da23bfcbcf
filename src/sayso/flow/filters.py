"""Sayso's own template filters, by the name that a template uses."""

from collections.abc import Callable
from typing import Any

FILTERS: dict[str, Callable[..., Any]] = {}
