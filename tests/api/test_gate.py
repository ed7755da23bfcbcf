"""Who and what gets in."""

import mimetypes
import re
import time

import pytest
from fastapi.testclient import TestClient

from sayso.api import auth, routing
from sayso.api.app import create_app
from tests.support.flows import gives, line
from tests.support.server import SIGNED, TOKEN

FLOW = line(gives(1))


@pytest.mark.parametrize("header", [None, "Bearer wrong", "Bearer", f"Basic {TOKEN}", "Bearer é".encode()])
def test_nothing_is_read_without_the_token(anonymous, header):
    headers = {"Authorization": header} if header else {}
    reply = anonymous.put("/api/workflows/a", content=b"not even JSON", headers=headers)
    assert (reply.status_code, reply.json()["code"]) == (401, "NOT_SIGNED_IN")
    assert anonymous.get("/api/openapi.json", headers=headers).status_code == 401
    assert anonymous.get("/api/health").json() == {"status": "ok"}


def test_the_printed_link_signs_a_browser_in_without_giving_it_the_token(anonymous):
    link = auth.sign_in_link("", TOKEN)
    reply = anonymous.get(link, follow_redirects=False)
    assert reply.headers["location"] == "/"
    assert "HttpOnly" in reply.headers["set-cookie"]
    assert TOKEN not in link + reply.headers["set-cookie"]
    assert anonymous.get("/api/session").json()["role"] == "admin"
    anonymous.delete("/api/session")
    assert anonymous.get("/api/session").status_code == 401


def test_an_old_or_foreign_link_signs_nobody_in(anonymous):
    expired, foreign = auth.make_pass(TOKEN, "link", -1), auth.make_pass("another token", "link", 60)
    prolonged = f"{int(time.time()) + 99}.{expired.partition('.')[2]}"
    for given in (expired, foreign, prolonged, "", "."):
        anonymous.get("/sign-in", params={"pass": given}, follow_redirects=False)
        assert anonymous.get("/api/session").status_code == 401


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:1", 200), ("192.0.2.7:8420", 200), ("[::1]:8420", 200), ("SAYSO.example", 200),
     ("other.example", 400), ("localhost.other.example", 400), ("localhost:x", 400), ("[", 400)],
)  # fmt: skip
def test_only_its_own_names_are_answered(space, host, status):
    client = TestClient(create_app(space, TOKEN, public_url="https://sayso.example"))
    assert client.get("/api/health", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    ("origin", "status"),
    [("http://localhost", 200), ("https://sayso.example", 200), ("http://localhost:3000", 403), ("null", 403)],
)
def test_a_page_of_another_site_changes_nothing(space, origin, status):
    client = TestClient(
        create_app(space, TOKEN, public_url="https://sayso.example"), "http://localhost", headers=SIGNED
    )
    assert client.put("/api/workflows/a", json=FLOW, headers={"Origin": origin}).status_code == status
    assert len(client.get("/api/workflows").json()) == (status == 200)


def test_messages_follow_the_readers_language(client):
    def message(**headers):
        return client.get("/api/workflows/missing", headers=headers).json()["message"]

    assert message(**{"Accept-Language": "zh-CN,zh;q=0.9"}).startswith("没有名为")
    assert message().startswith("There is no")
    assert message(**{"Accept-Language": "zh-CN", "Cookie": "sayso_language=en"}).startswith("There is no")


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"[]", b"null", b"\xff\xfe", b"[" * 5000, rb'{"nodes": [], "description": "\ud800"}',
     rb'{"nodes": [], "description": "\u0000"}', b'{"nodes": [{"id": "a", "type": "output", "props": {"value": NaN}}]}',
     b'{"nodes": [{"id": "a", "type": "output", "props": {"value": 1e999}}]}'],
)  # fmt: skip
def test_a_body_that_cannot_be_stored_is_refused_with_its_problems(client, body):
    reply = client.put("/api/workflows/a", content=body)
    assert reply.status_code == 422
    assert reply.json()["problems"][0]["message"]


def test_json_is_read_whatever_curl_calls_it(client):
    body = b'\xef\xbb\xbf{"nodes": [{"id": "a", "type": "output", "props": {"value": "\\\\u0000"}}]}'
    reply = client.put("/api/workflows/a", content=body, headers={"Content-Type": "application/x-www-form-urlencoded"})
    assert reply.json()["document"]["nodes"][0]["props"]["value"] == "\\u0000"


def test_an_oversized_body_is_refused_even_if_its_length_is_not_announced(client, monkeypatch):
    monkeypatch.setattr(routing, "MAX_DOCUMENT_BYTES", 1_000_000)
    monkeypatch.setattr(routing, "MAX_UPLOAD_BYTES", 2_000_000)
    reply = client.put("/api/workflows/a", content=iter([b" " * 600_000] * 2))
    assert (reply.status_code, "limit of 1 MB" in reply.json()["message"]) == (413, True)
    assert client.post("/api/uploads", files={"file": ("a.csv", b"x" * 2_000_000)}).status_code == 201
    assert client.post("/api/uploads", files={"file": ("a.csv", b"x" * 2_200_000)}).status_code == 413


def test_any_other_address_is_a_page_of_the_app(anonymous):
    page = anonymous.get("/workflows/a.b")
    assert "<script" in page.text
    assert "default-src 'self'" in page.headers["content-security-policy"]
    for missing in ("/api/nothing", "/assets/nothing.js", "/assets/%2e%2e/%2e%2e/app.py"):
        assert anonymous.get(missing).json()["code"] == "NOT_FOUND"


def test_the_description_has_every_route_once_with_its_words(client):
    described = client.get("/api/openapi.json").json()
    operations = [operation for path in described["paths"].values() for operation in path.values()]
    assert len({operation["operationId"] for operation in operations}) == len(operations)
    assert [operation["operationId"] for operation in operations if not operation.get("description")] == []
    assert described["paths"]["/api/health"]["get"]["security"] == []


def test_scripts_are_served_as_scripts_whatever_the_system_calls_them(anonymous, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    script = re.search(r'src="(/assets/[^"]+\.js)"', anonymous.get("/").text)[1]
    assert anonymous.get(script).headers["Content-Type"] == "text/javascript"
