"""The API in this process, and the app in a real browser."""

import shutil
import threading
from contextlib import ExitStack
from dataclasses import dataclass

import httpx2
import pytest

from tests.support.processes import eventually

TOKEN = "test-token-0123456789abcdef"
SIGNED = {"Authorization": f"Bearer {TOKEN}"}


@pytest.fixture
def api_app(space):
    """The API over the test's workspace, which serves. Background tasks do not run."""
    from sayso.api.app import create_app

    space.serves = True
    _ = space.runner
    return create_app(space, TOKEN)


@pytest.fixture
def client(api_app):
    """Calls the API as the owner."""
    from fastapi.testclient import TestClient

    with TestClient(api_app, base_url="http://localhost", headers=SIGNED) as opened:
        yield opened


@pytest.fixture
def anonymous(api_app):
    from fastapi.testclient import TestClient

    with TestClient(api_app, base_url="http://localhost") as opened:
        yield opened


@dataclass
class Server:
    url: str
    token: str
    http: httpx2.Client


@pytest.fixture
def server(api_app):
    """The API on a loopback port."""
    from sayso.api.server import listen, server_for

    with listen("127.0.0.1", 0) as listener:
        url, running = f"http://127.0.0.1:{listener.getsockname()[1]}", server_for(api_app)
        thread = threading.Thread(target=running.run, args=([listener],), daemon=True)
        thread.start()
        eventually(lambda: running.started)
        with httpx2.Client(base_url=url, headers=SIGNED, timeout=60, trust_env=False) as http:
            yield Server(url, TOKEN, http)
        running.should_exit = True
        thread.join()


@pytest.fixture(scope="module")
def chromium():
    """Lasts for one module, because Playwright's event loop keeps `asyncio.run` from working meanwhile."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def open_page(server, chromium):
    """Opens a page in a browser of its own. The test fails if a page throws, or asks another host for anything."""
    from sayso.api.auth import sign_in_link
    from sayso.api.pages import STATIC

    assert (STATIC / "index.html").exists(), "build the app first: npm run build, in web/"
    faults = []

    def watch(request):
        if request.url.startswith("http") and not request.url.startswith("http://127.0.0.1:"):
            faults.append(request.url)

    with ExitStack() as contexts:

        def open_page(signed_in=True, **options):
            options = {"locale": "en-GB", "viewport": {"width": 1440, "height": 900}} | options
            context = contexts.enter_context(chromium.new_context(base_url=server.url, **options))
            if signed_in:
                context.request.get(sign_in_link(server.url, server.token))
            page = context.new_page()
            page.on("pageerror", faults.append)
            page.on("request", watch)
            return page

        yield open_page
    assert not faults


@pytest.fixture
def page(open_page):
    return open_page()
