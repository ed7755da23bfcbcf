"""What every command shares: the Typer app, the workspace and standard output."""

import json
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import typer

from sayso.errors import InvalidError, Problem, RequestError
from sayso.flow.document import MAX_DOCUMENT_BYTES
from sayso.flow.reading import parse
from sayso.service.workspace import Workspace
from sayso.text import Text

app = typer.Typer(
    help="Say the job, confirm the plan, and get a workflow that is safe to leave alone.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
Inputs = Annotated[
    list[str] | None, typer.Option("--input", metavar="NAME=VALUE", help="Repeat a name to give several files.")
]


@cache
def workspace() -> Workspace:
    """The workspace of this command. `main` closes it."""
    return Workspace()


def print_json(value: Any) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=2, default=str))


def show(as_json: bool, value: Any, words: Text | str) -> None:
    if as_json:
        print_json(value)
    else:
        say(words)


def say(words: Text | str = "", *, err: bool = False) -> None:
    """Print for a person. Control characters are dropped, since the text may come from a file or a reply."""
    typer.echo("".join(c for c in str(words) if c in "\n\t" or not (c < " " or "\x7f" <= c <= "\x9f")), err=err)


def parse_inputs(pairs: list[str] | None) -> dict[str, Any]:
    given: dict[str, list[str]] = {}
    for pair in pairs or []:
        name, equals, value = pair.partition("=")
        if not equals:
            raise RequestError("BAD_INPUT", Text(f'Write "{pair}" as NAME=VALUE.', f"请把“{pair}”写成 名称=值。"))
        given.setdefault(name, []).append(value)
    return {name: values if len(values) > 1 else values[0] for name, values in given.items()}


def read_document(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            return parse(file.read(MAX_DOCUMENT_BYTES + 1))
    except OSError as error:
        message = Text(f'Cannot read "{path}": {error.strerror}.', f"无法读取“{path}”：{error.strerror}。")
        raise InvalidError([Problem("BAD_DOCUMENT", None, message)]) from None
