import subprocess
import sys

import pytest

from sayso.nodes.registry import catalog
from tests.support.flows import step, wired

HEAVY = {"sqlalchemy", "duckdb", "httpx2", "mcp", "playwright", "fastapi", "numpy", "rich"}


@pytest.mark.parametrize("name", sorted(catalog()))
def test_each_type_has_a_sound_example_and_labelled_props(name, problems):
    declared = catalog()[name].to_json()
    found = problems(wired(step("it", name) | {"props": declared["example"]}))
    assert {code for code, _ in found} <= {"BAD_REFERENCE", "UNKNOWN_WORKFLOW"}
    assert [key for key, schema in declared["props"]["properties"].items() if "x-label" not in schema] == []


def test_checking_loads_no_heavy_library(tmp_path):
    (tmp_path / "flow.json").write_text('{"nodes": []}')
    command = [sys.executable, "-X", "importtime", "-m", "sayso", "check", tmp_path / "flow.json"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert {line.rpartition("|")[2].strip() for line in imported.splitlines()} & HEAVY == set()
