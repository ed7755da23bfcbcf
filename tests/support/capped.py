"""A server in a process of its own, which is killed if it runs away."""

import re
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, suppress

import httpx2
import psutil
import pytest

MOST_MB = 1000
MOST_MB_WITH_HELPERS = 3000
MOST_S = 180

needs_limits = pytest.mark.skipif(sys.platform != "linux", reason="changes the limits of another process")


def _helpers_mb(process):
    total = 0
    for helper in process.children():
        with suppress(psutil.Error):
            total += helper.memory_info().rss
    return total / 1e6


def _kill_past_the_caps(process, faults):
    deadline = time.monotonic() + MOST_S
    with suppress(psutil.Error):
        watched = psutil.Process(process.pid)
        while process.poll() is None:
            megabytes = watched.memory_info().rss / 1e6
            in_all = megabytes + _helpers_mb(watched)
            if megabytes > MOST_MB or in_all > MOST_MB_WITH_HELPERS or time.monotonic() > deadline:
                faults.append(f"killed at {megabytes:.0f} MB, and {in_all:.0f} MB with its helpers")
                process.kill()
            time.sleep(0.1)


def leave_room(process, size):
    """Stands in for a full disk: the process can write no file beyond this size."""
    psutil.Process(process.pid).rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))


@pytest.fixture
def cap():
    """Puts a process under the caps, and fails the test if it passes them."""
    faults = []
    yield lambda process: threading.Thread(target=_kill_past_the_caps, args=(process, faults), daemon=True).start()
    assert not faults


@pytest.fixture
def capped_server(cli, cap):
    """Starts one, and gives its process and a client that is signed in."""
    with ExitStack() as clients:

        def start():
            quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "encoding": "utf-8"}
            cap(process := cli.start("serve", "--port", "0", "--no-browser", **quiet))
            link = next(found[0] for text in process.stdout if (found := re.search(r"http\S+", text)))
            client = httpx2.Client(base_url=link.partition("/sign-in")[0], trust_env=False, timeout=MOST_S)
            clients.enter_context(client).get(link)
            return process, client

        yield start
