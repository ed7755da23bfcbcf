"""Finds the command and runs it. No traceback reaches a person, unless SAYSO_DEBUG asks for one."""

import importlib
import os
import pkgutil
import sys

import typer

from sayso.cli import commands
from sayso.cli.app import app, print_json, say, workspace
from sayso.errors import InvalidError, Problem, RequestError, SaysoError
from sayso.text import Text


def dispatch(arguments: list[str]) -> int:
    """The exit status."""
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}")
    if not arguments or (arguments[0].startswith("-") and arguments[0] != "--help"):
        arguments = ["serve", *arguments]
    try:
        status = app(arguments, prog_name="sayso", standalone_mode=False)
    except typer.Abort:
        return 130
    except typer.TyperException as error:
        _report(RequestError("BAD_USAGE", Text.plain(f"{error.format_message()} See: sayso --help")))
        return 2
    except SaysoError as error:
        _report(error)
        return 2 if isinstance(error, RequestError) else 1
    except Exception as error:
        if os.environ.get("SAYSO_DEBUG"):
            raise
        reason = f"{type(error).__name__}: {error}"
        message = Text(
            f"Sayso met a fault of its own ({reason}). Run again with SAYSO_DEBUG=1 for details to report.",
            f"Sayso 自身出错了（{reason}）。设置 SAYSO_DEBUG=1 后重试可看到详情。",
        )
        _report(SaysoError("INTERNAL_ERROR", message))
        return 1
    finally:
        workspace().close()
    return status if isinstance(status, int) else 0


def _report(error: SaysoError) -> None:
    if "--json" not in sys.argv:
        say(str(error), err=True)
        return
    problems = error.problems if isinstance(error, InvalidError) else [Problem(error.code, None, error.message)]
    listed = [problem.to_json() for problem in problems]
    invalid = {"valid": False, "problems": listed} if isinstance(error, InvalidError) else {}
    print_json({"success": False, "message": str(error.message), "errors": listed} | invalid)
