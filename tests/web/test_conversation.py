"""The main story in Chromium. The model is scripted, so this tests the screens and not what a model makes of words."""

import threading

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.support.flows import asks_for, gives, line, step
from tests.support.models import failing
from tests.support.processes import unused_port

JOB = "Add up the Quantity per Country and save it as Excel. I'll need this every week; don't run it yet."


def press(where, name):
    where.get_by_role("button", name=name, exact=True).click()


def say(page, words):
    page.get_by_role("textbox", name="Message").fill(words)
    press(page, "Send")


@pytest.fixture
def small_model(scripted, monkeypatch):
    """These requests are plain enough to need no model, so they have nothing to script."""
    monkeypatch.setenv("SAYSO_MODEL", "scripted-1b")
    scripted.say(failing(400, "nothing is scripted"))


@pytest.fixture
def orders(folder):
    (folder / "week1.csv").write_text("Country,Quantity\nFrance,2\nChile,5\nFrance,4\n")
    (folder / "week2.csv").write_text("Country,Quantity\nKenya,30\nChile,1\nKenya,12\n")
    return folder


def test_confirming_saving_and_running_are_three_acts(small_model, server, page, orders, tmp_path):
    def saved_and_ran():
        return len(server.http.get("/api/workflows").json()), len(server.http.get("/api/runs").json())

    page.goto("/")
    page.locator("input[type=file]").set_input_files(orders / "week1.csv")
    expect(page.get_by_text("week1.csv")).to_be_visible()
    say(page, JOB)
    expect(page.get_by_role("group", name="Plan, version 1")).to_contain_text("Checks")
    draft = page.get_by_role("region", name="Draft")
    expect(draft).to_have_count(0)

    press(page, "Confirm")
    expect(draft).to_contain_text("Unsaved")
    expect(draft.locator(".react-flow__node")).to_have_count(5)
    assert saved_and_ran() == (0, 0)

    page.reload()
    press(draft, "Save")
    page.get_by_role("dialog").get_by_label("Name").fill("Weekly totals")
    press(page.get_by_role("dialog"), "Save")
    expect(draft).to_contain_text("Saved as version 1")
    assert saved_and_ran() == (1, 0)

    press(draft, "Run")
    dialog = page.get_by_role("dialog")
    dialog.locator("input[type=file]").set_input_files(orders / "week2.csv")
    expect(dialog).to_contain_text("week2.csv")
    press(dialog, "Run")
    expect(page.get_by_role("list", name="Verdict")).to_contain_text("Accepted Yes")
    with page.expect_download() as download:
        page.get_by_role("list", name="Files").get_by_role("link").click()
    download.value.save_as(tmp_path / "totals.xlsx")
    assert set(openpyxl.load_workbook(tmp_path / "totals.xlsx").active.values) == {
        ("Country", "Quantity"), ("Kenya", 42), ("Chile", 1),
    }  # fmt: skip


@pytest.mark.parametrize(
    ("locale", "send", "shows"),
    [
        ("en-GB", "Send", {"Sum up a sheet": "per Region", "Analyse a file": "North", "Set up an approval": "5000"}),
        ("zh-CN", "发送", {"汇总表格": "求和", "分析文件": "华北", "搭建审批": "5000"}),
    ],
)
def test_each_starter_works_as_it_stands(small_model, open_page, locale, send, shows):
    page = open_page(locale=locale)
    for starter, words in shows.items():
        page.goto("/")
        press(page, starter)
        press(page, send)
        expect(page.locator(".replied").last).to_contain_text(words)


def test_a_change_counts_only_once_accepted_and_can_be_undone(small_model, scripted, server, page):
    totals = line(
        asks_for(file="file"),
        step("orders", "excel_read", path="{{ input.file }}"),
        step("totals", "table_group", table="{{ orders }}", by=["Country"], column="Quantity", function="sum"),
        gives("{{ totals }}"),
    )
    server.http.put("/api/workflows/totals", json=totals)

    def function():
        return server.http.get("/api/workflows/totals").json()["document"]["nodes"][2]["props"]["function"]

    scripted.say(
        *[
            {"kind": "change"},
            {"do": ["change step 2"]},
            {"by": ["Country"], "column": "Quantity", "function": "average"},
        ]
        * 2
    )
    page.goto(f"/conversations/{server.http.post('/api/conversations', json={'workflow': 'totals'}).json()['id']}")
    say(page, "Use the average instead")
    expect(page.get_by_role("region", name="Proposed change")).to_contain_text("Changed")
    press(page, "Reject")
    expect(page.get_by_role("region", name="Draft")).to_contain_text("version 1")
    say(page, "Use the average instead")
    press(page, "Accept")
    expect(page.get_by_role("region", name="Draft")).to_contain_text("version 2")
    assert function() == "average"
    press(page.get_by_role("group"), "Undo")
    expect(page.get_by_role("region", name="Draft")).to_contain_text("version 3")
    assert function() == "sum"


def test_a_failed_run_is_repaired_from_its_page(small_model, server, page, orders):
    totals = line(
        asks_for(file="file"),
        step("orders", "excel_read", path="{{ input.file }}"),
        step("totals", "table_group", table="{{ orders }}", by=["Country"], column="Quantities"),
        gives("{{ totals }}"),
    )
    server.http.put("/api/workflows/totals", json=totals)
    body = {
        "input": {
            "file": server.http.post(
                "/api/uploads", files={"file": ("a.csv", (orders / "week1.csv").read_bytes())}
            ).json()["id"]
        }
    }
    page.goto(f"/runs/{server.http.post('/api/workflows/totals/runs', json=body).json()['run_id']}")
    press(page, "Find the cause")
    press(page, "Accept")
    expect(page.get_by_role("region", name="Draft")).to_contain_text("version 2")
    assert server.http.post("/api/workflows/totals/runs", json=body).json()["success"]


def test_a_model_that_is_down_leaves_the_message_box(page, monkeypatch):
    monkeypatch.setenv("SAYSO_MODEL", "gone")
    monkeypatch.setenv("SAYSO_MODEL_URL", f"http://127.0.0.1:{unused_port()}/v1")
    page.goto("/")
    expect(page.get_by_text("cannot reach a model")).to_be_visible()
    press(page, "Sum up a sheet")
    press(page, "Send")
    expect(page.get_by_role("group", name="Plan, version 1")).to_be_visible()


def test_a_turn_can_be_stopped_and_the_switch_stays_on(scripted, page):
    may_answer = threading.Event()
    scripted.say(lambda _: may_answer.wait(60) and "too late")
    page.goto("/")
    page.get_by_role("switch", name="Keep data in-house").check()
    say(page, "Think of something")
    expect(page.get_by_role("log").get_by_role("status")).to_contain_text("Planning")
    press(page, "Stop")
    expect(page.get_by_role("log")).to_contain_text("Stopped")
    may_answer.set()
    page.reload()
    expect(page.get_by_role("switch", name="Keep data in-house")).to_be_checked()


def test_the_glossary_is_edited_in_settings(server, page):
    page.goto("/settings/glossary")
    press(page, "Add a term")
    page.get_by_label("Name").fill("活跃客户")
    page.get_by_label("Meaning").fill("Status is open")
    press(page.get_by_role("dialog"), "Save")
    expect(page.get_by_role("listitem").filter(has_text="活跃客户")).to_contain_text("Status is open")
    assert server.http.get("/api/glossary").json() == [{"term": "活跃客户", "meaning": "Status is open"}]


def test_progress_shows_while_the_model_works_and_its_failure_is_explained(scripted, page):
    may_answer = threading.Event()
    scripted.say(lambda _: may_answer.wait(60) and failing(401, "bad key"))
    page.goto("/")
    say(page, "Make a workflow that asks for an amount and doubles it")
    expect(page.get_by_role("log").get_by_role("status")).to_contain_text("Planning")
    page.reload()
    expect(page.get_by_role("log")).to_contain_text("doubles it")
    may_answer.set()
    expect(page.get_by_role("alert").get_by_role("link", name="Model settings")).to_be_visible()
