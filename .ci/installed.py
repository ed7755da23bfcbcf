"""Run by an installed Sayso, with no extras and no checkout: the app is there, and the examples work."""

from importlib.resources import files

from sayso.api.app import create_app
from sayso.service import runs
from sayso.service.library import examples
from sayso.service.workspace import Workspace

assert "<script" in (files("sayso.api") / "static" / "index.html").read_text(encoding="utf-8")
with Workspace() as space:
    assert create_app(space, "a-token").openapi()["paths"]
    for example in examples.every():
        if not example.needs:
            result = runs.wait(space, examples.start(space, example.id))
            print(f"{example.id}: {result.status}")
            assert result.success or result.next_actions, result.message
