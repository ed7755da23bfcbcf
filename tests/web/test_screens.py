"""The library, the inbox, runs and settings, as a person uses them in Chromium."""

import re
import sqlite3
from contextlib import closing

from playwright.sync_api import expect

from sayso.drivers.databases import url_of
from sayso.store import secrets
from tests.support.flows import asks_for, gives, line, step, wired
from tests.support.remote import Reply

MARKUP = '<img src=x onerror="throw 1"><b>bold</b>'
PHONE = {"width": 375, "height": 700}


def press(where, name):
    where.get_by_role("button", name=name, exact=True).click()


def test_an_approval_is_given_from_the_inbox_on_a_phone(server, open_page, remote):
    remote.routes["/pay"] = {"ok": True}
    document = line(
        step("check", "approval", title=f"Pay {MARKUP}?", details={"order": 1234567890123456789, "to": "x" * 200}),
        step("pay", "http_request", method="POST", url=f"{remote.url}/pay"),
        gives("{{ check.note }}"),
    )
    run_id = server.http.post("/api/runs", json={"document": document}).json()["run_id"]
    page = open_page(viewport=PHONE)
    page.goto("/inbox")
    card = page.get_by_role("article")
    expect(card.get_by_role("heading")).to_have_text(f"Pay {MARKUP}?")
    expect(card).to_contain_text("1234567890123456789")
    assert page.locator("main").evaluate("main => main.scrollWidth") <= PHONE["width"]
    assert not remote.calls_to("/pay")
    card.get_by_label("Note").fill("Checked with the supplier")
    press(card, "Approve")
    expect(page.get_by_text("Nothing is waiting for you")).to_be_visible()
    page.goto(f"/runs/{run_id}")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Succeeded")
    expect(page.get_by_text("Checked with the supplier")).to_be_visible()
    assert len(remote.calls_to("/pay")) == 1


def test_with_no_model_an_example_runs_in_chinese(open_page):
    page = open_page(locale="zh-CN")
    page.goto("/")
    press(page, "暂不使用模型")
    expect(page.get_by_text("还没有设置模型")).to_be_visible()
    page.get_by_role("link", name="按地区汇总销售额").click()
    press(page, "用样例数据运行")
    expect(page.get_by_text("已完成，所有检查均已通过。")).to_be_visible()
    expect(page.get_by_role("cell", name="华北")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="地区销售额.xlsx").click()
    assert download.value.path().read_bytes().startswith(b"PK")


def test_the_library_renames_duplicates_finds_runs_and_deletes(server, page):
    server.http.put("/api/workflows/double", json=line(asks_for(n="number"), gives("twice is {{ input.n * 2 }}")))
    page.goto("/workflows")

    def name_anew(name, action, new_name):
        press(page, f"More for {name}")
        press(page, action)
        page.get_by_role("dialog").get_by_label("Name").fill(new_name)
        press(page.get_by_role("dialog"), action)

    name_anew("double", "Rename", "50% #1?")
    name_anew("50% #1?", "Duplicate", "50% #1?")
    expect(page.get_by_role("alert")).to_contain_text("already a workflow")
    page.get_by_role("dialog").get_by_label("Name").fill("spare")
    page.keyboard.press("Enter")
    press(page, "More for spare")
    press(page, "Delete")
    press(page.get_by_role("dialog"), "Delete")
    expect(page.get_by_role("link", name="spare")).to_have_count(0)
    page.get_by_role("searchbox").fill("triple")
    expect(page.get_by_text("No workflow matches")).to_be_visible()
    page.get_by_role("searchbox").fill("50%")
    press(page, "Run")
    page.get_by_role("dialog").get_by_role("textbox").fill("21")
    press(page.get_by_role("dialog"), "Run")
    expect(page.get_by_text("twice is 42")).to_be_visible()


def test_a_failed_run_is_found_by_filter_and_resumed(server, page, remote):
    server.http.post("/api/runs", json={"document": line(gives(1), name="fine")})
    remote.routes["/late"] = Reply({}, 404)
    fetch = step("fetch", "http_request", url=f"{remote.url}/late") | {"name": "Fetch the rates"}
    server.http.post("/api/runs", json={"document": wired(fetch, name="rates")})
    page.goto("/runs")
    page.get_by_label("Status").select_option(label="Failed")
    expect(page.get_by_role("link", name="fine")).to_have_count(0)
    page.get_by_role("link", name="rates").click()
    row = page.locator(".trace").get_by_role("button", name="Fetch the rates")
    row.click()
    expect(page.locator(".trace").get_by_role("alert")).to_contain_text("404")
    remote.routes["/late"] = {"rate": 7.25}
    press(page, "Fix and continue")
    press(page, "Retry")
    expect(row).to_contain_text("Done")
    expect(page.locator(".trace")).to_contain_text("7.25")


def test_a_trace_shows_the_prompt_and_the_tokens(server, page, scripted):
    scripted.say("Fine weather.")
    document = line(step("write", "agent", prompt="Describe the day") | {"name": "Write"})
    page.goto(f"/runs/{server.http.post('/api/runs', json={'document': document}).json()['run_id']}")
    page.locator(".trace").get_by_role("button", name="Write").click()
    expect(page.locator(".trace")).to_contain_text(re.compile("100 tokens in, 10 out.*Prompt.*Describe the day", re.S))


def test_settings_keep_a_secret_a_system_and_a_schedule(server, page, space):
    daily = line(step("daily", "trigger_schedule", cron="0 9 * * *"), asks_for(team="text"), gives(1))
    server.http.put("/api/workflows/daily", json=daily)
    page.goto("/settings/secrets")
    press(page, "Add a secret")
    page.get_by_label("Name").fill("erp_password")
    page.get_by_label("Value").fill("hunter2-hunter2")
    press(page, "Save")
    expect(page.get_by_text("{{ secrets.erp_password }}")).to_be_visible()
    assert secrets.get(space.store, "erp_password") == "hunter2-hunter2"

    page.get_by_role("link", name="Address book").click()
    press(page, "Add a system")
    page.get_by_label("Name", exact=True).fill("Sales")
    page.get_by_label("Address").fill("https://sales.example/")
    page.get_by_label("Other names").fill("CRM，销售系统")
    press(page, "Save")
    expect(page.get_by_role("listitem")).to_contain_text("销售系统")
    press(page, "Add a system")
    page.get_by_label("Name", exact=True).fill("Sales ")
    page.get_by_label("Address").fill("https://other.example/")
    press(page, "Save")
    expect(page.get_by_role("dialog")).to_contain_text("This name is taken.")
    press(page, "Cancel")
    assert [system["url"] for system in server.http.get("/api/systems").json()] == ["https://sales.example/"]

    page.get_by_role("link", name="Schedules").click()
    page.get_by_role("switch", name="daily").click()
    page.get_by_role("dialog").get_by_role("textbox").fill("north")
    press(page, "Turn on")
    expect(page.get_by_role("switch", name="daily")).to_be_checked()


def test_a_database_is_added_from_its_parts_and_tried(page, space, folder):
    path = folder / "店铺 50%?.db"
    with closing(sqlite3.connect(path)) as shop:
        shop.execute("CREATE TABLE orders (amount)")

    def add(kind, fields):
        press(page, "Add a database")
        page.get_by_label("Type").select_option(kind)
        for label, value in fields.items():
            page.get_by_role("dialog").get_by_label(label, exact=True).fill(value)
        press(page, "Save")
        expect(page.get_by_role("button", name=f"Edit {fields['Name']}")).to_be_visible()

    page.goto("/settings/databases")
    add("sqlite", {"Name": "shop", "Path of the file": str(path)})
    press(page, "Test connection")
    expect(page.get_by_text("Tables (1): orders")).to_be_visible()

    password = " p@ss:/50%?# "
    add("mysql", {"Name": "erp", "Server": "db.example", "Database": "账套", "User name": "a@b", "Password": password})
    url = url_of(space.store, "erp")
    assert (url.username, url.password, url.host, url.port, url.database) == (
        "a@b", password, "db.example", 3306, "账套",
    )  # fmt: skip


def test_an_address_that_names_nothing_says_so_and_leads_back(page):
    for path, kind in {
        "/runs/x": "run",
        "/evaluations/x": "evaluation",
        "/conversations/x": "conversation",
        "/examples/x": "example",
        "/knowledge/x": "knowledge base",
        "/workflows/x": "workflow",
        "/workflows/x/publish": "workflow",
    }.items():
        page.goto(path)
        expect(page.get_by_role("heading", name=f"There is no such {kind}")).to_be_visible()
    page.get_by_role("link", name="All workflows").click()
    expect(page.get_by_text("No workflows yet")).to_be_visible()


def test_a_chosen_language_also_words_the_servers_messages(page, server):
    run_id = server.http.post("/api/runs", json={"document": line(gives(1))}).json()["run_id"]
    page.goto("/settings/general")
    page.get_by_label("Language").select_option("zh")
    expect(page.get_by_role("heading", name="设置")).to_be_visible()
    page.goto(f"/runs/{run_id}")
    expect(page.get_by_role("heading", name="已完成")).to_be_visible()
