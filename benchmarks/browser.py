"""A browser workflow against the same Playwright script. Both start and close their browser each time."""

from collections.abc import Iterator

from benchmarks.harness import Figure, Server, in_turns, line, scratch
from benchmarks.target import target
from sayso.drivers.screens.browser.launch import installed_browser

_ROUNDS = 10


def _script(url: str) -> None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=installed_browser()) as browser:
        page = browser.new_page()
        page.goto(url)
        for number in range(_ROUNDS):
            page.fill("#text", f"text {number}")
            page.click("#copy")
            assert page.inner_text("#echo") == f"text {number}"


def thirty_actions() -> Iterator[Figure]:
    with scratch() as folder, target() as url, Server(folder) as server:
        actions = [("open", "browser_open", {"url": f"{url}/form"})]
        for number in range(_ROUNDS):
            actions += [
                (f"type{number}", "browser_input", {"selector": "#text", "input_value": f"text {number}"}),
                (f"click{number}", "browser_click", {"selector": "#copy"}),
                (f"read{number}", "browser_read", {"selector": "#echo"}),
            ]
        document = line(*actions, ("end", "output", {"value": f"{{{{ read{_ROUNDS - 1} }}}}"}))
        for clicks, effect in (("reading", "read"), ("irreversible", "irreversible")):
            for node in document["nodes"]:
                if node["type"] == "browser_click":
                    node["effect"] = effect
            workflow = server.runner_of(clicks, document, f"text {_ROUNDS - 1}")
            ours, theirs = in_turns(3, workflow, lambda: _script(f"{url}/form"))
            work = f"30 browser actions, with {clicks} clicks: time against Playwright"
            yield Figure(work, f"{ours:.1f} s, {theirs:.1f} s", ours / theirs, at_most=1.3)
