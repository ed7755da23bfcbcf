"""Knowledge bases, tools and channels: over HTTP, and on their screens."""

import io
import re
import sqlite3
import zipfile
from contextlib import closing

import pytest
from playwright.sync_api import expect

from sayso.service.actors import Actor

API = b"openapi: 3.0.0\nservers: [{url: 'http://erp.invalid'}]\npaths: {/orders: {post: {operationId: place}}}"


@pytest.mark.parametrize(
    ("role", "method", "path"),
    [
        ("builder", "PUT", "/api/tool-sources/x"),
        ("builder", "GET", "/api/tool-sources"),
        ("builder", "POST", "/api/tool-sources/x/refresh"),
        ("builder", "PUT", "/api/channels/x"),
        ("builder", "PUT", "/api/mailboxes/x"),
        ("runner", "GET", "/api/knowledge"),
    ],
)
def test_settings_need_their_role(client, monkeypatch, role, method, path):
    async def identify(_):
        return Actor("someone", role)

    monkeypatch.setattr("sayso.api.deps.identify", identify)
    assert client.request(method, path, json={"type": "mcp_stdio", "settings": {"command": "true"}}).status_code == 403


def test_a_secret_is_kept_until_it_is_replaced_or_cleared(client, remote):
    def signs_after(**settings):
        saved = client.put("/api/channels/销售群", json={"type": "dingtalk", "settings": settings})
        assert "SEC" not in saved.text + client.get("/api/channels").text
        assert client.post("/api/channels/销售群/test").status_code == 204
        return "sign" in remote.calls[-1].query

    remote.routes["/send"] = {"errcode": 0}
    assert signs_after(webhook=f" {remote.url}/send\n", secret="SEC1")
    assert signs_after(keyword="x")
    assert not signs_after(secret="")


def test_a_database_is_saved_tried_and_removed_and_its_password_stays_in(client, folder):
    with closing(sqlite3.connect(folder / "shop.db")) as db:
        db.execute("CREATE TABLE orders (id)")
    client.put("/api/databases/shop", json={"url": f"sqlite:///{folder / 'shop.db'}"})
    assert client.post("/api/databases/shop/test").json() == ["orders"]
    saved = client.put("/api/databases/erp", json={"url": "postgresql://ann:hunter2@erp.invalid/erp"})
    assert saved.is_success and "hunter2" not in saved.text + client.get("/api/databases").text
    assert client.put("/api/databases/erp", json={"url": "erp"}).status_code == 422
    assert [client.delete("/api/databases/erp").status_code for _ in range(2)] == [204, 404]


def test_a_damaged_zip_is_no_skill(client):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("SKILL.md", "Some words. " * 100)
    damaged = re.sub(rb"(?s)(SKILL\.md).", b"\\1\xff", packed.getvalue(), count=1)
    upload = client.post("/api/uploads", files={"file": ("skill.zip", damaged)}).json()["id"]
    assert client.post("/api/skills", json={"upload": upload}).json()["code"] == "BAD_FILE"


def test_a_knowledge_base_is_filled_and_searched_on_screen(page):
    page.goto("/knowledge")
    page.get_by_role("button", name="New knowledge base").click()
    page.get_by_label("Name").fill("员工手册 100%")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("No documents yet")).to_be_visible()
    files = {"leave.md": "# 休假\n\n每年有十天<b>年假</b>。".encode(), "broken.pdf": b"no"}
    page.locator("input[type=file]").set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": content} for name, content in files.items()]
    )
    expect(page.get_by_role("alert")).to_contain_text("broken.pdf")
    page.get_by_role("searchbox").fill("年假")
    page.keyboard.press("Enter")
    expect(page.get_by_role("figure")).to_have_text("leave.md, 休假每年有十天<b>年假</b>。")


def test_an_api_and_a_skill_are_added_on_screen(page):
    page.goto("/tools")
    page.get_by_role("button", name="Add an MCP server or API").click()
    page.get_by_label("Name").fill("erp")
    page.get_by_label("Type").select_option("openapi")
    page.locator("input[type=file]").set_input_files({"name": "erp.yaml", "mimeType": "text/plain", "buffer": API})
    page.get_by_role("button", name="Save").click()
    expect(page.locator("summary", has_text="erp__place")).to_contain_text("Needs confirmation")
    page.get_by_role("tab", name="Skills").click()
    page.get_by_role("button", name="Write a skill").click()
    page.get_by_role("textbox").fill("---\nname: orders\ndescription: Placing orders\nallowed-tools: crm__find\n---\n")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("crm__find is not installed")).to_be_visible()


def test_a_channel_is_added_and_tried_on_screen(page, remote):
    remote.routes["/send"] = {"errcode": 310000, "errmsg": "sign not match"}
    page.goto("/channels")
    page.get_by_role("button", name="Add a channel").click()
    page.get_by_label("Name").fill("sales")
    page.get_by_label("Webhook").fill("oapi")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("give a full address")).to_be_visible()
    page.get_by_label("Webhook").fill(f"{remote.url}/send")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Send a test").click()
    expect(page.get_by_role("alert")).to_contain_text("security settings")
