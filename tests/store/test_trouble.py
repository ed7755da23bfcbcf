"""A locked database and a full disk: a clear error, and nothing recorded is lost."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from sayso.errors import StorageError
from sayso.service import runs
from sayso.store import database
from tests.support.flows import gives, line, step

pytestmark = pytest.mark.skipif(os.environ.get("SAYSO_TEST_DATABASE") == "postgres", reason="about SQLite's file")


def test_a_database_that_is_locked_midway(monkeypatch, space, home, start, remote):
    monkeypatch.setattr(database, "BUSY_TIMEOUT_S", 0.5)
    _ = space.store
    with closing(sqlite3.connect(home / "sayso.db", check_same_thread=False)) as other:
        remote.routes["/read"] = lambda _: other.execute("BEGIN IMMEDIATE") and {}
        pay = step("pay", "http_request", method="POST", url=f"{remote.url}/pay")
        read = step("read", "http_request", url=f"{remote.url}/read")
        run_id = start(line(pay, read, pay | {"id": "again"}, gives("end")), consent=True)
        with pytest.raises(StorageError, match="Close the program that holds the database"):
            runs.wait(space, run_id)
        assert len(remote.calls_to("/pay")) == 1
    remote.routes.clear()
    space.close()
    runs.resume(space, run_id)
    assert (runs.wait(space, run_id).output, len(remote.calls_to("/pay"))) == ("end", 2)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_disk_that_fills_midway(cli, remote):
    import resource

    remote.routes["/big"] = "x" * 6_000_000
    pay = step("pay", "http_request", method="POST", url=f"{remote.url}/pay")
    document = line(pay, step("big", "http_request", url=f"{remote.url}/big"), gives("end"))
    process = cli.start(
        *("run", document, "--yes"),
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4_000_000, 4_000_000)),
    )
    printed = process.communicate()[1]
    assert (process.returncode, "Free some disk space" in printed, "Traceback" in printed) == (1, True, False)
    assert (cli("resume", cli("runs")[0]["run_id"])["output"], len(remote.calls_to("/pay"))) == ("end", 1)
