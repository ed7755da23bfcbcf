"""What a released Sayso stored opens in this one, and its waiting runs finish.

`released/NNNN.sql` is the SQLite dump of a data folder made with that schema. Those files are never changed.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.script import ScriptDirectory

from sayso.errors import StorageError
from sayso.service import runs, schedules, workflows
from sayso.service.runs import questions
from sayso.service.workspace import Workspace
from sayso.settings import Settings
from sayso.store import runs as stored
from sayso.store import secrets
from sayso.store.upgrade import HEAD, alembic_config
from tests.support.processes import eventually

RELEASED = sorted(Path(__file__).with_name("released").glob("*.sql"))
KEY = "c2F5c28tdGVzdHMtb25seS1rZXktMDEyMzQ1Njc4OSE="


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_the_migrations_give_the_declared_schema(database, request):
    url = "sqlite://" if database == "sqlite" else request.getfixturevalue("postgres_url").replace(":", "+psycopg:", 1)
    with sa.create_engine(url, poolclass=sa.NullPool).begin() as db:
        config = alembic_config(db)
        assert ScriptDirectory.from_config(config).get_current_head() == HEAD
        command.upgrade(config, "head")
        command.check(config)


def test_a_newer_database_is_refused(space):
    with space.store.write() as db:
        db.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StorageError, match="newer Sayso"):
        _ = Workspace().store


@pytest.mark.parametrize("dump", RELEASED, ids=lambda path: path.stem)
def test_released_data_opens_and_its_runs_go_on(dump, home, monkeypatch):
    monkeypatch.setenv("SAYSO_SECRET_KEY", KEY)
    home.mkdir()
    with closing(sqlite3.connect(home / "sayso.db")) as db:
        db.executescript(dump.read_text(encoding="utf-8"))
    with Workspace(Settings(home)) as space:
        assert secrets.get(space.store, "KEY") == "a-long-secret"
        assert [view.is_on for view in schedules.views(space)] == [True]
        (waiting,) = runs.newest(space, status="waiting_human")
        questions.answer(space, waiting.run_id, "approve")
        # The amounts were drawn at random before the upgrade, and only the journal has them.
        assert runs.wait(space, waiting.run_id).output == waiting.next_actions[0].details["details"]
        again = runs.start(space, workflows.pin_saved(space, "keyed"), {})
        assert runs.wait(space, again).output == runs.newest(space, workflow="keyed")[-1].output


_LEFT_BEHIND = {
    "queued": "UPDATE runs SET status = 'running' WHERE status = 'waiting_human'",
    "queued for its deadline": """
        CREATE TABLE workflow_status AS
        SELECT id || ':' || (leg + 1) AS workflow_uuid, 'ENQUEUED' AS status FROM runs WHERE status = 'waiting_human'
    """,
    "in flight": """
        UPDATE runs SET status = 'running', owner = 'killed' WHERE status = 'waiting_human';
        INSERT INTO executors VALUES ('killed', 1, '[]', 0)
    """,
}


@pytest.mark.parametrize("state", _LEFT_BEHIND)
def test_a_run_that_a_release_with_dbos_left_under_way_is_taken_up(state, home, monkeypatch):
    monkeypatch.setenv("SAYSO_SECRET_KEY", KEY)
    home.mkdir()
    with closing(sqlite3.connect(home / "sayso.db")) as db:
        db.executescript(RELEASED[0].read_text(encoding="utf-8") + _LEFT_BEHIND[state])
        id, leg = db.execute("SELECT id, leg FROM runs WHERE ended_at IS NULL").fetchone()
    with Workspace(Settings(home), serves=True) as space:
        _ = space.runner
        eventually(lambda: (run := stored.get(space.store, id)).leg > leg and run.status == "waiting_human")
        questions.answer(space, id, "approve")
        assert runs.wait(space, id).success
