import asyncio
import io

import pytest

from sayso.assistant import drafting
from sayso.assistant.conversations import Assistant
from sayso.flow.values import File
from sayso.service.runs import uploads
from tests.support.models import scripted  # noqa: F401

MARCH = "Order,Region,Units,Price\nA1,North,3,2.50\nA2,South,5,1.10\nA3,North,4,9.00\nA4,East,-1,4.00\n"
APRIL = "Order,Region,Units,Price\nB1,West,7,2.50\nB2,South,2,1.10\nB3,West,1,3.00\n"


class Chat:
    """One conversation, as the terminal holds it."""

    def __init__(self, space):
        self.assistant = Assistant(space, saves_on_confirm=True)
        self.id = self.assistant.begin().id

    def __call__(self, text, *files, **options):
        """Gives the last reply. A file is the text of a CSV, or a name and its text."""
        named = [("sales.csv", file) if isinstance(file, str) else file for file in files]
        ids = [uploads.keep(self.assistant.space, name, io.BytesIO(content.encode())).id for name, content in named]
        return self.assistant.say(self.id, text, ids, **options).messages[-1]

    @property
    def state(self):
        return self.assistant.get(self.id)


@pytest.fixture(autouse=True)
def no_ollama(monkeypatch):
    """A developer's own Ollama must not stand in where a test sets no model."""
    monkeypatch.setattr("sayso.models.discovery.has_ollama", lambda: False)


@pytest.fixture
def chat(space):
    return Chat(space)


@pytest.fixture
def march(tmp_path):
    (tmp_path / "march.csv").write_text(MARCH)
    return tmp_path / "march.csv"


@pytest.fixture
def small(scripted, monkeypatch):  # noqa: F811
    """The scripted model, under a name that makes it a small one."""
    monkeypatch.setenv("SAYSO_MODEL", "scripted-2b")
    return scripted


@pytest.fixture
def draft(space):
    def draft(request, *paths, editing=None):
        return asyncio.run(drafting.draft(space, request, [File.at(path) for path in paths], editing=editing))

    return draft
