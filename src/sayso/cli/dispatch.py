"""Finds the command and runs it. No traceback reaches a person, unless SAYSO_DEBUG asks for one."""

import copy
import importlib
import os
import pkgutil
from functools import cache
from typing import Any

import typer

from sayso.cli import commands
from sayso.cli.app import app
from sayso.cli.output import print_json, say
from sayso.errors import InvalidError, Problem, RequestError, SaysoError, StartedError
from sayso.text import Text


@cache
def command_line(only: str | None = None) -> Any:
    """With `only`, the other commands are left out if there is one of that name, since each takes time to build."""
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}")
    named = copy.copy(app.typer)
    named.registered_commands = [each for each in named.registered_commands if each.name == only]
    named.registered_groups = [each for each in named.registered_groups if each.name == only]
    return typer.main.get_group(named if named.registered_commands or named.registered_groups else app.typer)


def dispatch(arguments: list[str]) -> int:
    """The exit status."""
    as_json = "--json" in arguments
    match arguments:
        case ["--version"]:
            from importlib.metadata import version

            say(f"Sayso {version('sayso')}")
            return 0
        case ["help", *command]:
            arguments = [*command, "--help"]
        case ["--help" | "-h", *_]:
            pass
        case _ if not arguments or arguments[0].startswith("-"):
            arguments = ["serve", *arguments]
    try:
        status = command_line(arguments[0])(arguments, prog_name="sayso", standalone_mode=False)
    except typer.Abort:
        return 130
    except SaysoError as error:
        _report(error, as_json)
        return 2 if isinstance(error, RequestError) else 1
    except Exception as error:
        if os.environ.get("SAYSO_DEBUG"):
            raise
        reason = f"{type(error).__name__}: {error}"
        message = Text(
            f"Sayso met a fault of its own ({reason}). Run again with SAYSO_DEBUG=1 for details to report.",
            f"Sayso 自身出错了（{reason}）。设置 SAYSO_DEBUG=1 后重试可看到详情。",
        )
        _report(SaysoError("INTERNAL_ERROR", message), as_json)
        return 1
    return status if isinstance(status, int) else 0


def _report(error: SaysoError, as_json: bool) -> None:
    if not as_json:
        say(str(error), err=True)
        return
    problems = error.problems if isinstance(error, InvalidError) else [Problem(error.code, None, error.message)]
    listed = [problem.to_json() for problem in problems]
    invalid = {"valid": False, "problems": listed} if isinstance(error, InvalidError) else {}
    started = {"run_id": error.run_id} if isinstance(error, StartedError) else {}
    print_json({"success": False, "message": str(error.message), "errors": listed} | invalid | started)
