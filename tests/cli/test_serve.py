"""`sayso serve`, in a process of its own."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import httpx2
import pytest

from tests.support.flows import gives, line, step
from tests.support.processes import eventually


@pytest.fixture
def serve(cli):
    """Starts a server, and gives its process and a browser that has followed the printed link."""

    def serve(*arguments):
        process = cli.start(*arguments, "--no-browser", stdout=subprocess.PIPE, encoding="utf-8")
        link = next(found[0] for text in process.stdout if (found := re.search(r"http\S+", text)))
        browser = httpx2.Client(base_url=link.partition("/sign-in")[0], trust_env=False, timeout=60)
        browser.get(link)
        return process, browser

    return serve


def test_plain_sayso_serves_and_a_second_one_points_to_the_first(serve, cli, home):
    _, browser = serve("--port", "0")
    token = (home / "token").read_text()
    assert browser.get("/api/session", headers={"Authorization": f"Bearer {token}"}).status_code == 200
    assert cli("run", line(gives(1)))["run_id"] == browser.get("/api/runs").json()[0]["run_id"]
    second, other_browser = serve("serve", "--port", browser.base_url.port)
    assert second.wait() == 0
    assert other_browser.get("/api/session").status_code == 200


def test_a_stop_answers_whoever_waits_and_the_run_goes_on_afterwards(serve):
    process, browser = serve("serve", "--port", "0")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(browser.post, "/api/runs", json={"document": line(step("nap", "wait", seconds=600))})
        run_id = eventually(lambda: browser.get("/api/runs").json())[0]["run_id"]
        with browser.stream("GET", f"/api/runs/{run_id}/events") as stream:
            process.terminate()
            stream.read()
        assert (waiting.result().status_code, waiting.result().json()) == (202, {"run_id": run_id})
    assert process.wait() == 0
    serve("serve", "--port", browser.base_url.port)
    assert browser.get(f"/api/runs/{run_id}").json()["status"] == "running"


def test_a_taken_port_and_an_unfit_public_url_are_explained(cli, remote):
    def complaint(*arguments):
        process = cli.start("serve", *arguments, stderr=subprocess.PIPE, encoding="utf-8")
        assert process.wait() == 2
        return process.stderr.read()

    assert "Choose another with --port" in complaint("--port", urlsplit(remote.url).port)
    assert "with no path" in complaint("--public-url", "https://example.com/sayso")
