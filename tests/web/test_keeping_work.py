"""Work that is not saved belongs to one workflow and one tab, and what is in use is not deleted unasked."""

import pytest
from playwright.sync_api import expect

from sayso.drivers.screens.browser.profiles import PROFILES
from sayso.drivers.screens.browser.views import OPEN
from sayso.service import schedules, workflows
from sayso.service.settings import agents, knowledge
from tests.support.editor import Editor
from tests.support.flows import asks_for, gives, line, step
from tests.support.pages import click_on
from tests.support.processes import eventually
from tests.support.remote import Reply
from tests.support.team import GREETER, publish
from tests.web.test_editor_saving import PASTE, retype
from tests.web.test_team import button, say


@pytest.fixture
def editor(page, server):
    return Editor(page, server)


def test_undo_and_redo_do_not_make_stale_work_current(editor, page):
    editor.open(line(gives("first")))
    retype(editor, "mine")
    editor.put(line(gives("theirs")))
    page.reload()
    for name in ("Undo", "Redo", "Save"):
        button(page, name).click()
    expect(page.get_by_role("dialog", name="Not saved: there is a newer version")).to_be_visible()


def test_a_draft_outlasts_another_tab_and_a_rename_but_not_its_workflow(editor, page, server):
    editor.open(line(gives("first")))
    retype(editor, "mine")
    other = Editor(page.context.new_page(), server)
    other.page.goto("/workflows/flow")
    expect(other.node("end")).to_contain_text("first")
    retype(other, "theirs")
    other.save()
    page.goto("/workflows")
    server.http.post("/api/workflows/flow/rename", json={"name": "renamed"})
    page.goto("/workflows/renamed")
    expect(editor.node("end")).to_contain_text("mine")

    server.http.delete("/api/workflows/renamed")
    editor.put(line(gives("new")), "renamed")
    button(page, "Save").click()
    expect(page.get_by_role("dialog")).to_contain_text("was deleted")
    page.reload()
    expect(editor.node("end")).to_contain_text("new")


def test_a_run_of_unsaved_edits_opens_in_their_workflow(editor, page, open_page, server):
    editor.open(line(gives("first")))
    retype(editor, "tried")
    button(page, "Run…").click()
    editor.press("Run")
    page.wait_for_url("**?run=*")
    elsewhere = Editor(open_page(), server)
    elsewhere.page.goto(f"/runs/{page.url.partition('run=')[2]}")
    expect(elsewhere.page.get_by_role("heading", name="Run details")).to_be_visible()
    button(elsewhere.page, "Open in the editor").click()
    expect(elsewhere.page.get_by_text("Unsaved", exact=True)).to_be_visible()
    elsewhere.save()
    assert editor.saved()["nodes"][0]["props"] == {"value": "tried"}


def test_a_recording_by_keyboard_survives_escape_and_runs_for_each_row(editor, page, space, remote):
    remote.routes["/"] = """<form method=post action=/in><label>Code <input name=code></label>
      <label>Region <select name=region><option>North<option>South</select></label><button>Save</button></form>"""
    remote.routes["/in"] = "<p>Saved"
    page.goto("/new")
    button(page, "Record browser steps").click()
    page.get_by_label("Address").fill(remote.url.removeprefix("http://"))
    button(page, "Open").click()
    expect(page.get_by_role("alert")).to_contain_text(f"Try {remote.url}")
    page.get_by_label("Address").fill(remote.url)
    button(page, "Open").click()
    expect(page.get_by_alt_text("The browser's page")).to_be_visible()
    click_on(space, page, "input")
    for key in ("7", "Tab", "ArrowDown", "Tab", "Space"):
        page.keyboard.press(key)
    steps = page.get_by_role("list", name="Recorded steps").get_by_role("listitem")
    expect(steps).to_contain_text(["Open", "7", "South", "Save"])
    page.get_by_role("tab", name="Use the page").click()
    page.keyboard.press("Escape")
    button(page, "Cancel").click()

    button(page, "Once for each row…").click()
    sheet = {"name": "rows.csv", "mimeType": "text/csv", "buffer": b"Code,Area\n1.10,North\n15%,South\n"}
    page.get_by_role("dialog", name="Once for each row").locator("input[type=file]").set_input_files(sheet)
    page.get_by_role("dialog").get_by_label("Region").select_option("Area")
    button(page, "Repeat for each row").click()
    editor.node("input_1").click()
    editor.side.get_by_role("button", name="Insert a value into").last.click()
    expect(editor.side.get_by_role("button", name="item.Area")).to_be_visible()
    page.keyboard.press("Escape")
    button(page, "Run…").click()
    editor.press("Run")
    editor.press("Go ahead")
    eventually(lambda: len(remote.calls_to("/in")) == 3)
    assert [call.content for call in remote.calls_to("/in")][1:] == [
        b"code=1.10&region=North",
        b"code=15%25&region=South",
    ]


def test_steps_that_are_dragged_or_pasted_onto_for_each_go_inside(editor, page):
    each = step("each", "foreach", items=[1], body=line(step("first", "set_var", values={"a": 1})))
    editor.open(line(each, step("second", "set_var", values={"b": 2}), gives("done")))
    editor.drag(editor.node("second"), editor.node("each"))
    editor.node("each").click(position={"x": 60, "y": 16})
    page.evaluate(PASTE, '{"nodes": [{"id": "third", "type": "wait", "props": {"seconds": 1}}]}')
    editor.save()
    saved = editor.saved()
    assert saved["edges"] == [{"from": "each", "to": "end"}]
    assert saved["nodes"][0]["props"]["body"]["edges"] == [
        {"from": "first", "to": "second"},
        {"from": "second", "to": "third"},
    ]


def test_any_two_versions_are_compared(editor, page):
    for value in ("one", "two"):
        editor.put(line(gives(value)))
    editor.open(line(gives("three")))
    button(page, "Versions").click()
    page.get_by_label("Compare with", exact=True).select_option("1")
    expect(page.get_by_role("dialog")).to_contain_text('"Value" went from "one" to "three"')


def test_a_login_is_kept_only_when_it_is_saved(page, space, remote):
    remote.routes["/"] = Reply("<p>In", headers={"Set-Cookie": "sid=7"})
    page.goto("/settings/browser")
    for leave, kept in (("Close", []), ("Save this login", ["erp"])):
        button(page, "Sign in to a site").click()
        page.get_by_label("Address").fill(remote.url)
        page.get_by_label("Profile").fill("erp")
        button(page, "Open").click()
        expect(page.get_by_alt_text("The browser's page")).to_be_visible()
        with page.expect_response(lambda reply: reply.request.method == "DELETE"):
            button(page, leave).click()
        assert (list(PROFILES.all(space.store)), OPEN) == (kept, {})


def test_a_schedule_keeps_its_inputs_and_consent_and_marks_an_edited_agent(page, space):
    agents.save(space, "clerk", agents.read({}))
    at = step("at", "trigger_schedule", cron="0 9 * * *")
    document = line(at, asks_for(region="text"), step("say", "agent", agent="clerk", prompt="Hi"))
    workflows.save(space, document, name="daily")
    schedules.turn_on(space, "daily", inputs={"region": "East"}, consent=True)
    agents.save(space, "clerk", agents.read({"instructions": "Be brief."}))
    page.goto("/settings/schedules")
    expect(page.get_by_role("listitem").filter(has_text="region: East")).to_contain_text("agent or sub-flow was edited")
    workflows.save(space, document, name="daily")
    page.reload()
    button(page, "Switch to version 2").click()
    button(page, "Save").click()
    expect(page.get_by_text("Version 2", exact=True)).to_be_visible()
    [view] = schedules.views(space)
    assert (view.inputs, view.consent, view.is_current) == ({"region": "East"}, True, True)


def test_deleting_or_replacing_what_is_in_use_asks_first(page, space, server):
    server.http.put("/api/knowledge/help", json={})
    agents.save(space, "clerk", agents.read({"knowledge": ["help"]}))
    page.goto("/knowledge/help")
    button(page, "Delete help").click()
    expect(page.get_by_role("dialog")).to_contain_text('The agent "clerk"')
    button(page, "Cancel").click()
    assert knowledge.views(space)

    publish(space, GREETER, gate={"data_set": "cases", "min_pass_rate": 1})
    page.goto("/workflows/job/evaluate")
    for rows in (b"who\nAnn\n", b"who\nAnn\nBo\n"):
        page.locator("input[type=file]").set_input_files({"name": "cases.csv", "mimeType": "text/csv", "buffer": rows})
        expect(page.get_by_text("Cases: 1")).to_be_visible()
    expect(page.get_by_role("dialog", name="Replace")).to_contain_text("needs to be published")
    button(page, "Replace").click()
    expect(page.get_by_text("Cases: 2")).to_be_visible()


def test_the_chat_page_shows_sums_and_lines_as_they_are(open_page, space):
    view = publish(space, line(asks_for(text="text"), gives("2*12*3 in 1~2 or 3~4 days\nis **much**")), chat={})
    page = open_page(signed_in=False)
    page.goto(f"/published/job/chat/{view.chat_token}")
    say(page, "Hi")
    expect(page.locator("strong")).to_have_text("much")
    assert page.locator(".markdown").inner_text() == "2*12*3 in 1~2 or 3~4 days\nis much"
