"""Follows a page from top to bottom, in one folder, as a reader would. Every address leads to a stand-in."""

import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import redirect_stdout
from functools import cached_property
from pathlib import Path

import pytest

from sayso.cli.dispatch import dispatch
from tests.docs.not_run import is_not_run, parse

_ORIGIN = re.compile(r"https?://[\w.-]+(?::\d+)?")
_SERVER = re.compile(r"\bhost=[\w.-]+")
_SAMPLES = {"text": "A1", "number": "250", "date": "2026-03-01", "file": "orders.csv"}


class Reader:
    def __init__(self, page, fixture):
        self.page = page
        self.fixture = fixture
        self.setenv = fixture("monkeypatch").setenv
        # Both the model and every other system, unless a scene puts something else in `replaced`.
        self.remote = fixture("scripted").say("Done.")
        self.folder = fixture("folder")
        self.space = fixture("space")
        # What stands for a word of the page, such as an address or RUN_ID: text, or a function that gives it.
        self.replaced = {}
        # Standard input, by words of the command.
        self.typed = {}
        # For a block that is only part of something: a function of its text, by words in it.
        self.fragments = {}
        self.printed = ""
        self.results = []

    @cached_property
    def server(self):
        server = self.fixture("server")
        self.setenv("SAYSO_TOKEN", server.token)
        return server

    def follow(self, example):
        if example.file:
            self.write(example.file, self.redirected(example.text))
        printed = ""
        if example.language == "sh":
            for line in example.commands:
                # Where the page shows the output, that may be a refusal.
                printed += self.shell(line, may_fail=bool(example.prints) and line == example.commands[-1])
        elif not is_not_run(example.text):
            printed = self._block(example)
        for line in (example.prints or "").splitlines():
            pattern = ".*".join(map(re.escape, line.split("…")))
            assert re.search(f"^{pattern}$", printed, re.MULTILINE), f"{line!r} is not in:\n{printed}"

    def _block(self, example):
        text = self.redirected(example.text)
        for words, use in self.fragments.items():
            if words in text:
                return use(text)
        if example.language == "json" and "nodes" in json.loads(text):
            return self.workflow(json.loads(text))
        if example.language == "python":
            return self._process([sys.executable, "-c", text])
        assert example.file, f"give this a file name, or a use in its page's scene:\n{text}"
        return ""

    def workflow(self, document):
        fields = [field for node in document["nodes"] if node["type"] == "input" for field in node["props"]["fields"]]
        inputs = [f"--input={field['name']}={_SAMPLES[field.get('type', 'text')]}" for field in fields]
        printed = self.sayso("run", self.write("example.json", json.dumps(document)), *inputs, "--yes", "--json")
        self.results.append(json.loads(printed))
        return json.dumps(self.results[-1]["output"], ensure_ascii=False)

    def shell(self, line, may_fail=False):
        if is_not_run(line):
            parse(line)
            return ""
        typed = next((text for words, text in self.typed.items() if words in line), "a-long-password\n" * 3)
        line = self.redirected(line)
        match shlex.split(os.path.expandvars(line), comments=True):
            case [setting] if "=" in setting:
                self.setenv(*setting.split("=", 1))
                self.printed = ""
            case ["sayso", "serve", *options]:
                self.printed = self._serve(options)
            case ["sayso", *arguments]:
                self.printed = self.sayso(*arguments, typed=typed, may_fail=may_fail)
            case ["python", *arguments]:
                self.printed = self._process([sys.executable, *arguments], may_fail)
            case ["curl", *_] if not shutil.which("curl"):
                pytest.skip("curl is not installed")
            case ["curl", *arguments]:
                self.printed = self._process(["curl", "--disable", "-sS", "--fail-with-body", *arguments], may_fail)
            case _:
                raise AssertionError(f"teach the reader this program, or list it in not_run.py: {line}")
        return self.printed

    def sayso(self, *arguments, typed="", may_fail=False):
        """In this process, which saves a second for each command."""
        self.fixture("monkeypatch").setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed.encode()), "utf-8"))
        with redirect_stdout(io.StringIO()) as printed:
            status = dispatch(list(arguments))
        assert status == 0 or may_fail, f"sayso {shlex.join(arguments)}\n{printed.getvalue()}"
        return printed.getvalue()

    def _process(self, command, may_fail=False):
        done = subprocess.run(command, input="", capture_output=True, encoding="utf-8", timeout=180)
        assert done.returncode == 0 or may_fail, f"{command}\n{done.stdout}{done.stderr}"
        return done.stdout.rstrip("\n") + "\n"

    def _serve(self, options):
        server = self.fixture("cli").start("serve", *options, "--port=0", stdout=subprocess.PIPE, encoding="utf-8")
        invitation = server.stdout.readline()
        server.kill()
        server.communicate()
        assert "Sayso is running" in invitation
        return invitation

    def redirected(self, text):
        for words, stand_in in self.replaced.items():
            text = re.sub(
                rf"(?<!\w){re.escape(words)}(?!\w)", lambda _, it=stand_in: it() if callable(it) else it, text
            )

        def origin(found):
            if found[0].endswith(":8420"):
                return self.server.url
            return found[0] if found[0] in self._stand_ins else self.remote.url

        return _SERVER.sub("host=127.0.0.1", _ORIGIN.sub(origin, text))

    @property
    def _stand_ins(self):
        return _ORIGIN.findall(" ".join(each for each in self.replaced.values() if isinstance(each, str)))

    def write(self, name, text):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return name
