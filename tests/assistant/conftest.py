import asyncio
import io

import pytest

from sayso.assistant import drafting
from sayso.assistant.conversation.assistant import Assistant
from sayso.flow.editing import nodes_of
from sayso.flow.values import File
from sayso.service.runs import uploads
from tests.support.models import scripted  # noqa: F401

MARCH = "Order,Region,Units,Price\nA1,North,3,2.50\nA2,South,5,1.10\nA3,North,4,9.00\nA4,East,-1,4.00\n"
APRIL = "Order,Region,Units,Price\nB1,West,7,2.50\nB2,South,2,1.10\nB3,West,1,3.00\n"
BILLS = (
    "Bill,Client,Channel,Amount,Settled,State,Phone\n"
    "B1,Acme,shop,100,100,closed,07700900001\n"
    "B2,Acme,online,250,50,late,07700900001\n"
    "B3,Corvid,shop,80,0,late,07700900002\n"
    "B4,Gale,online,900,0,cancelled,07700900003\n"
    "B5,Gale,shop,40,0,open,07700900003\n"
)


def props_of(drafted, type):
    return [node["props"] for node in nodes_of(drafted.document) if node["type"] == type]


def planned(id, type, *, branches=None, body=None, options=None, **props):
    """A step as a capable model writes it."""
    more = {"branches": branches, "body": body, "options": options}
    return {"id": id, "type": type, "props": props} | {name: value for name, value in more.items() if value}


def prompt_of(request):
    return "\n".join(str(message.get("content")) for message in request["messages"])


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
def bills(tmp_path):
    (tmp_path / "bills.csv").write_text(BILLS)
    return tmp_path / "bills.csv"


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
