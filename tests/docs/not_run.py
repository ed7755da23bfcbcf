"""The examples that no test can run, by how they begin, with the reasons. The commands among them are still parsed."""

import importlib.util
import re
import shlex
import tomllib

from sayso.cli.dispatch import command_line
from tests.docs.pages import ROOT

NOT_RUN = {
    "python run.py": "It installs Sayso. `.ci/run` begins with it.",
    "pip install": "It installs packages.",
    "sayso model setup": "It looks for servers on this machine, and downloads a model.",
    "sayso model download": "It downloads a model.",
    "sayso model add built-in": "It needs a downloaded model.",
    ".venv/bin/pytest -m real_model": "It downloads and runs models.",
    "python -m benchmarks": "It takes minutes, and the whole machine.",
    "python benchmarks/": "It takes minutes, and the `benchmark` extra.",
    "server {": "It configures nginx.",
}


def is_not_run(text):
    return text.startswith(tuple(NOT_RUN))


def command_named(words):
    """The command that the first words name, and the other words."""
    command = command_line()
    while words and hasattr(command, "commands") and not words[0].startswith("-"):
        assert words[0] in command.commands, f"there is no command {words[0]}"
        command, words = command.commands[words[0]], words[1:]
    return command, words


def parse(line):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    match shlex.split(line, comments=True):
        case ["python", "run.py", "test", *_]:
            assert (ROOT / "run.py").is_file()
        case ["sayso", *words] | ["python", "run.py", *words]:
            command, rest = command_named(words or ["serve"])
            command.make_context("sayso", rest)
        case ["pip", "install", *wanted]:
            extras = project["optional-dependencies"]
            required = " ".join([*project["dependencies"], *(each for extra in extras.values() for each in extra)])
            assert set(wanted) <= {*re.findall(r"[\w-]+", required), *(f".[{extra}]" for extra in extras)}
        case ["python", "-m", module, *_]:
            assert importlib.util.find_spec(f"{module}.__main__")
        case ["python", path, *_] | [".venv/bin/pytest", "-m", "real_model", path]:
            assert (ROOT / path).exists()
        case _:
            raise AssertionError(f"say how to parse: {line}")
