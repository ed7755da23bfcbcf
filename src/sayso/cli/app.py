"""What commands are declared with, and the workspace that they share."""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, TypeVar

import typer

from sayso.cli.usage import HelpfulCommand, HelpfulGroup
from sayso.service.workspace import Workspace
from sayso.text import Text

F = TypeVar("F", bound=Callable[..., object])


class Commands:
    """`sayso`, or a group under it. A command may return its exit status."""

    def __init__(self, en: str, zh: str) -> None:
        self.typer = typer.Typer(
            cls=HelpfulGroup,
            help=str(Text(en, zh)),
            add_completion=False,
            pretty_exceptions_enable=False,
            rich_markup_mode=None,
            context_settings={"help_option_names": ["--help", "-h"]},
        )

    def command(self, name: str, en: str, zh: str, **context_settings: Any) -> Callable[[F], F]:
        return self.typer.command(name, cls=HelpfulCommand, help=str(Text(en, zh)), context_settings=context_settings)

    def group(self, name: str, en: str, zh: str) -> "Commands":
        group = Commands(en, zh)
        self.typer.add_typer(group.typer, name=name)
        return group


def option(en: str, zh: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=str(Text(en, zh)), **settings)


def argument(en: str, zh: str, **settings: Any) -> Any:
    return typer.Argument(help=str(Text(en, zh)), **settings)


app = Commands(
    "Say the job, confirm the plan, and get a workflow that is safe to leave alone.",
    "说出要做的事，确认方案，得到一个可以放心交给它的工作流。",
)

AsJson = Annotated[bool, option("Print one JSON value.", "以 JSON 输出。", "--json")]
Inputs = Annotated[
    list[str] | None,
    option(
        "An input. Repeat a name to give several files.",
        "一项输入。重复同一名称可传入多个文件。",
        "--input",
        metavar="NAME=VALUE",
    ),
]
Version = Annotated[int | None, option("The latest, if not given.", "默认为最新版本。", min=1, max=10**9)]


@cache
def workspace() -> Workspace:
    """The workspace of this command. `main` closes it."""
    return Workspace()
