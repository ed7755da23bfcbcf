"""The `sayso` command, in processes of its own."""

import json
import socket
import subprocess
import sys
import time
from itertools import count

import psutil
import pytest

COMMAND = [sys.executable, "-m", "sayso"]


def eventually(condition, within_s=60):
    """The condition's value, once it is true."""
    deadline = time.monotonic() + within_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def unused_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Cli:
    def __init__(self, folder):
        self.folder = folder
        self.started = []
        self._numbers = count()

    def __call__(self, *arguments, status=0, stdin=""):
        """What the command prints with --json. A dict among the arguments is written to a file first."""
        command = [*COMMAND, *self._spelled(arguments), "--json"]
        done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", cwd=self.folder, timeout=180)
        assert "Traceback" not in done.stderr
        assert done.returncode == status, done.stdout + done.stderr
        return json.loads(done.stdout)

    def start(self, *arguments, **options):
        """A process that is killed when the test ends."""
        quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "cwd": self.folder}
        self.started.append(subprocess.Popen([*COMMAND, *self._spelled(arguments)], **quiet | options))
        return self.started[-1]

    def _spelled(self, arguments):
        for argument in arguments:
            if isinstance(argument, dict):
                path = self.folder / f"flow{next(self._numbers)}.json"
                path.write_text(json.dumps(argument), encoding="utf-8")
                argument = path
            yield str(argument)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.started:
            process.kill()
            process.wait()


@pytest.fixture
def cli(tmp_path):
    with Cli(tmp_path) as commands:
        yield commands


@pytest.fixture
def capped(tmp_path):
    """Run a document as a command, which fails the test if it and its helpers run away with memory or time."""

    def capped(document, megabytes=1000):
        (tmp_path / "flow.json").write_text(json.dumps(document))
        with (tmp_path / "result.json").open("wb") as out:
            process = psutil.Popen([*COMMAND, "run", tmp_path / "flow.json", "--json"], stdout=out)
        deadline = time.monotonic() + 240
        try:
            while process.poll() is None:
                try:
                    used = sum(each.memory_info().rss for each in [process, *process.children()])
                except psutil.Error:
                    continue
                assert used < megabytes * 1e6 and time.monotonic() < deadline
                time.sleep(0.1)
        finally:
            if process.poll() is None:
                process.kill()
        return json.loads((tmp_path / "result.json").read_bytes())

    return capped
