"""Settings given as NAME=VALUE on the command line."""

import sys
from collections.abc import Iterable

import typer

from sayso.errors import RequestError
from sayso.text import Text


def read_pairs(given: Iterable[str] | None) -> dict[str, str]:
    """A value of "-" is asked for, or is the next line of standard input, which keeps it out of the shell's history."""
    pairs = {}
    for name, sign, value in (each.partition("=") for each in given or ()):
        if not sign:
            raise RequestError("BAD_USAGE", Text("Write each setting as NAME=VALUE.", "每项设置请写成“名称=值”。"))
        if value == "-":
            value = typer.prompt(name, hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.readline()
        pairs[name] = value.strip()
    return pairs
