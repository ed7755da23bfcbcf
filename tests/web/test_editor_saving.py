"""Saving, versions and unsaved work, in a real browser."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.editor import Editor
from tests.support.flows import gives, line, step, wired


@pytest.fixture
def editor(page, server):
    return Editor(page, server)


def retype(editor, text):
    editor.node("end").click()
    editor.field("Value").fill(text)


def without_positions(value):
    if isinstance(value, dict):
        is_node = {"id", "type"} <= value.keys()
        return {key: without_positions(inner) for key, inner in value.items() if not (is_node and key in ("x", "y"))}
    return [without_positions(inner) for inner in value] if isinstance(value, list) else value


def test_an_earlier_version_is_compared_and_restored(editor, page):
    editor.put(line(gives("first")))
    editor.open(line(step("ok", "approval", title="Go?"), gives("second")))
    page.get_by_role("button", name="Versions").click()
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_test_id("rf__node-ok")).to_contain_text("Added")
    dialog.get_by_role("button", name="Version 1").click()
    dialog.get_by_role("tab", name="What restoring would change").click()
    expect(dialog.get_by_test_id("rf__node-ok")).to_contain_text("Removed")
    expect(dialog).to_contain_text('"Value" went from "second" to "first"')
    dialog.get_by_role("button", name="Restore this version").click()
    editor.expect_version(3)
    expect(editor.node("ok")).to_have_count(0)
    assert editor.saved()["nodes"] == [gives("first")]


def test_unsaved_work_outlives_a_reload_and_a_save_over_a_newer_version_is_refused(editor, page):
    editor.open(line(gives("first")))
    retype(editor, "mine")
    editor.put(line(gives("theirs")))
    page.reload()
    expect(page.get_by_text("Your unsaved changes were restored.")).to_be_visible()
    expect(editor.node("end")).to_contain_text("mine")

    page.get_by_role("button", name="Save", exact=True).click()
    dialog = page.get_by_role("dialog", name="Not saved: there is a newer version")
    expect(dialog).to_contain_text('"Value" went from "first" to "theirs"')
    dialog.get_by_role("tab", name="What saving mine would change").click()
    expect(dialog).to_contain_text('"Value" went from "theirs" to "mine"')
    assert editor.saved()["nodes"] == [gives("theirs")]
    dialog.get_by_role("button", name="Save mine as version 3").click()
    editor.expect_version(3)
    page.reload()
    editor.expect_version(3)
    assert editor.saved()["nodes"][0]["props"] == {"value": "mine"}


def test_a_new_workflow_is_kept_while_it_has_problems_and_cannot_take_a_used_name(editor, page):
    editor.put(line(gives("first")))
    page.goto("/new")
    editor.add("Output")
    page.reload()
    page.get_by_role("button", name="1 problem").click()
    page.get_by_role("list", name="Problems").get_by_role("button").click()
    editor.field("Value").fill("new")
    page.keyboard.press("Control+s")
    page.get_by_role("dialog").get_by_label("Name").fill("flow")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("A workflow with this name exists.")
    page.keyboard.press("Escape")
    editor.save_as("100% 月报?")
    page.reload()
    expect(page.get_by_role("heading", name="100% 月报?")).to_be_visible()
    page.goto("/new")
    expect(page.get_by_text("Add the first node")).to_be_visible()
    assert editor.saved()["nodes"] == [gives("first")]


def test_opening_every_form_and_saving_adds_positions_and_nothing_else(editor, page, space):
    """One node of every type, and values that JavaScript would round or reorder."""
    awkward = {
        "id": 9007199254740993123,
        "price": 10.0,
        "code": "007",
        "by_year": {"name": None, "2025": 1, "2024": [2]},
    }
    nodes = [step("odd", "set_var", values=awkward, fallback=None, retry={"delay_s": 2.0}, readers=[])]
    for name, type in space.catalog.items():
        text = json.dumps(type.example).replace("result_of_item", f"in_{name}")
        nodes.append({"id": f"a_{name}", "type": name, "props": json.loads(text)})
    # Examples name nodes that are not here, so this document can be pasted and downloaded, but not saved.
    document = wired(*nodes, name="flow", version=1, description="")
    page.goto("/new")
    editor.palette.wait_for()
    page.evaluate(PASTE, json.dumps(document))
    assert page.evaluate(OPEN_EACH) == len(nodes) + 2
    with page.expect_download() as download:
        page.get_by_role("button", name="More", exact=True).click()
        page.get_by_role("button", name="Download as JSON").click()
    assert json.dumps(without_positions(json.loads(download.value.path().read_text())["nodes"])) == json.dumps(nodes)

    document["nodes"] = [node for node in nodes if node["id"] in ("odd", "a_foreach", "a_loop")]
    document["nodes"].append(step("way", "router", value=1) | {"name": 2026})
    document["edges"] = [{"from": "way", "to": "odd", "label": 1}]
    editor.open(document)
    editor.node("way").click()
    expect(editor.field("Branch to odd")).to_have_value("1")
    editor.node("odd").click()
    expect(editor.field("Values: id")).to_have_value("9007199254740993123")
    page.keyboard.press("ArrowDown")
    editor.save()
    assert json.dumps(without_positions(editor.saved())) == json.dumps(document)


OPEN_EACH = """async () => {
  let forms = 0;
  for (const node of document.querySelectorAll(".react-flow__node")) {
    node.click();
    await new Promise((done) => setTimeout(done, 30));
    forms += Boolean(document.querySelector(".ed-node-head"));
  }
  return forms;
}"""
PASTE = """text => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  document.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
}"""
