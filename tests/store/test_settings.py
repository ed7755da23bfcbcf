"""Secrets and records, and settings that the store cannot use."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import BaseModel

from sayso.errors import RequestError, StorageError
from sayso.flow.masking import MASK
from sayso.service.admin.doctor import examine
from sayso.service.workspace import Workspace
from sayso.settings import Settings
from sayso.store import secrets
from sayso.store.records import Records
from sayso.text import Text
from tests.support.flows import gives, line, step


def test_a_changed_secret_is_masked_from_the_next_run(space, run, remote):
    remote.routes["/"] = lambda call: f"It is {call.headers['X-Key']}."
    get = step("get", "http_request", url=remote.url, headers={"X-Key": "{{ secrets.KEY }}"})
    for value in ("the-first-value", "the-second-value"):
        secrets.put(space.store, "KEY", value)
        assert run(line(get, gives("{{ get.body }}"))).output == f"It is {MASK}."
        assert remote.calls[-1].headers["X-Key"] == value


def test_a_key_that_is_none_is_explained(space, monkeypatch):
    monkeypatch.setenv("SAYSO_SECRET_KEY", "my passphrase")
    with pytest.raises(StorageError, match="openssl rand"):
        secrets.put(space.store, "KEY", "value")


def test_after_the_key_is_lost_each_secret_to_enter_again_is_named(space, home):
    for name in ("crm", "erp"):
        secrets.put(space.store, name, "old")
    (home / "secret.key").unlink()
    secrets.put(space.store, "crm", "new")
    with pytest.raises(StorageError, match='"erp"'):
        secrets.values(space.store)


@pytest.mark.parametrize("url", ["sqlite:///a.db", "postgresql://ann:hunter2/sayso", "hunter2"])
def test_an_unfit_database_address_is_explained_and_not_repeated(home, url):
    with pytest.raises(RequestError, match="has to be like") as refused:
        _ = Workspace(Settings(home, url)).store
    assert "hunter2" not in str(refused.value)


def test_the_doctor_names_a_damaged_database(home):
    home.mkdir()
    (home / "sayso.db").write_bytes(b"overwritten" * 1000)
    [finding] = examine(Workspace(Settings(home)))
    assert finding.state == "problem" and "Restore a backup" in finding.message


class Tally(BaseModel):
    count: int = 0


def test_changes_at_once_to_a_record_that_is_new_all_count(space):
    records, together = Records("tally", Tally, Text("tally", "计数")), threading.Barrier(8)

    def count_up(name):
        together.wait(60)
        records.change(space.store, name, lambda old: Tally(count=(old or Tally()).count + 1))

    with ThreadPoolExecutor(8) as pool:
        for name in "abc":
            list(pool.map(count_up, [name] * 8))
    assert [tally.count for tally in records.all(space.store).values()] == [8] * 3
