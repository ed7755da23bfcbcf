import os
from pathlib import Path

import pytest
from hypothesis import settings

from sayso.service import checking, runs, workflows
from sayso.service.runs import questions
from sayso.service.workspace import Workspace
from sayso.text import language

# Every module of tests/support may declare fixtures.
pytest_plugins = [f"tests.support.{path.stem}" for path in Path(__file__).with_name("support").glob("[!_]*.py")]

_OF_MODELS = ("_API_KEY", "_BASE_URL", "OLLAMA_HOST")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, request):
    """Every test has an empty home, none of the developer's settings, and English.

    With SAYSO_TEST_DATABASE=postgres its database is PostgreSQL.
    """
    for name in list(os.environ):
        if (name.startswith("SAYSO_") and not name.startswith("SAYSO_TEST_")) or name.endswith(_OF_MODELS):
            monkeypatch.delenv(name)
    monkeypatch.setenv("SAYSO_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("SAYSO_FOLDERS", str(tmp_path / "folder"))
    monkeypatch.setenv("SAYSO_LANGUAGE", "en")
    monkeypatch.setenv("SAYSO_PACE", "fast")
    if os.environ.get("SAYSO_TEST_DATABASE") == "postgres":
        monkeypatch.setenv("SAYSO_DATABASE_URL", request.getfixturevalue("postgres_url"))
    language.set("en")
    return tmp_path / "home"


@pytest.fixture
def folder(tmp_path):
    """A user's folder, which workflows may read and write."""
    (tmp_path / "folder").mkdir()
    return tmp_path / "folder"


@pytest.fixture
def space(home):
    with Workspace() as opened:
        yield opened


@pytest.fixture
def start(space):
    """Start a document and give the run's id. A file input is a path."""

    def start(document, inputs=None, **options):
        pinned = workflows.pin_unsaved(space, document)
        return runs.start(space, pinned, runs.with_local_files(pinned.document(space), inputs or {}), **options)

    return start


@pytest.fixture
def run(space, start):
    """Run a document until it ends or waits for a person, and give the Result."""
    return lambda *arguments, **options: runs.wait(space, start(*arguments, **options))


@pytest.fixture
def answer(space):
    """Answer a Result's open question, and give the next Result."""

    def answer(result, choice, **options):
        assert questions.answer(space, result.run_id, choice, **options)
        return runs.wait(space, result.run_id)

    return answer


@pytest.fixture
def resume(space):
    def resume(result):
        runs.resume(space, result.run_id)
        return runs.wait(space, result.run_id)

    return resume


@pytest.fixture
def problems(space):
    """A document's problems as {(code, node): message}."""
    return lambda document: {(p.code, p.node): str(p.message) for p in checking.check(space, document).problems}
