"""A private PostgreSQL server on loopback."""

import os
import shutil
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import pytest

from tests.support.processes import unused_port


def _programs():
    on_path = shutil.which("initdb")
    found = [Path(on_path).resolve()] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not found and not os.environ.get("CI"):
        pytest.skip("PostgreSQL is not installed")
    return found[-1].parent


class Postgres:
    def __init__(self, syncs=False):
        self._fsync = "on" if syncs else "off"
        self._programs = _programs()
        self._folder = Path(tempfile.mkdtemp(prefix="sayso-postgres-"))
        self._port = unused_port()
        self._numbers = count()
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self._folder, self._user)
        self._call("initdb", "--no-sync", "--auth=trust", "--username=sayso", "--encoding=UTF8", "--locale=C")
        self.start()

    def _call(self, program, *arguments):
        command = [self._programs / program, "-D", self._folder / "data", *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-p {self._port} -h 127.0.0.1 -c unix_socket_directories= -c max_connections=300"
        options += f" -c fsync={self._fsync}"
        self._call("pg_ctl", "--wait", "--log", self._folder / "log", "-o", options, "start")

    def stop(self):
        """Without a clean shutdown, as in a crash."""
        self._call("pg_ctl", "--wait", "--mode=immediate", "stop")

    def new_database(self):
        import psycopg

        name, server = f"test{next(self._numbers)}", f"postgresql://sayso@127.0.0.1:{self._port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def remove(self):
        self.stop()
        shutil.rmtree(self._folder)


@pytest.fixture(scope="session")
def postgres():
    server = Postgres()
    yield server
    server.remove()


@pytest.fixture
def postgres_url(postgres):
    return postgres.new_database()
