"""The manual's examples work, its links lead somewhere, and its reference is current."""

import json
import re
from pathlib import Path

import pytest

from tests.docs import node_reference
from tests.support.flows import gives, line, step

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def workflows_in(page):
    return [json.loads(block) for block in blocks(page, "json") if '"nodes"' in block]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_workflows_are_valid_and_links_lead_somewhere(page, problems):
    assert [found for document in workflows_in(page) if (found := problems(document))] == []
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)", re.sub(r"`[^`\n]*`", "", page.read_text(encoding="utf-8")))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_node_reference_is_current():
    assert node_reference.PAGE.read_text(encoding="utf-8") == node_reference.page(), node_reference.__doc__


def test_the_document_example(run):
    result = run(workflows_in("docs/document.md")[0], {"amount": "250"})
    assert (result.output, result.verdict.accepted) == ("250 goes to the manager", True)


def test_the_refund_example_pays_once(run, remote):
    (document,) = workflows_in("docs/reliability.md")
    document = json.loads(json.dumps(document).replace("https://pay.example.com", remote.url))
    remote.routes["/refunds/A1"] = {"state": "paid"}
    assert [run(document, {"order": "A1"}, consent=True).status for _ in range(2)] == ["success"] * 2
    assert len(remote.calls_to("/refunds")) == 1


def test_the_first_workflow(run, tmp_path):
    page = "docs/first-workflow.md"
    (tmp_path / "orders.csv").write_text(blocks(page, "csv")[0], encoding="utf-8")
    result = run(workflows_in(page)[0], {"file": tmp_path / "orders.csv"})
    assert result.output == [{"City": "Shanghai", "Amount": 1280.5}, {"City": "Chengdu", "Amount": 300}]
    assert result.verdict.accepted


def test_the_plug_in_example_loads_through_its_entry_point(cli, tmp_path, monkeypatch):
    (tmp_path / "my_package").mkdir()
    (tmp_path / "my_package" / "vat.py").write_text(blocks("docs/writing-a-node.md", "python")[0], encoding="utf-8")
    installed = tmp_path / "my_package-1.dist-info"
    installed.mkdir()
    (installed / "METADATA").write_text("Name: my-package\nVersion: 1\n")
    (installed / "entry_points.txt").write_text("[sayso.nodes]\nvat = my_package.vat\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert cli("run", line(step("gross", "vat", amount=200), gives("{{ gross }}")))["output"] == 226
