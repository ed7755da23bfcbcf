import json

from tests.assistant.conftest import MARCH, no_ollama  # noqa: F401
from tests.support.flows import gives, line, step


def begun(http, **body):
    return f"/api/conversations/{http.post('/api/conversations', json=body).json()['id']}"


def test_confirm_save_and_run_are_three_acts(client):
    path, upload = begun(client), client.post("/api/uploads", files={"file": ("march.csv", MARCH)}).json()["id"]
    said = {"text": "Total the units per region. Don't run it yet.", "uploads": [upload]}
    assert client.post(f"{path}/messages", json=said).json()["plans"][0]["status"] == "proposed"
    client.post(f"{path}/plans/1/revise", json={"text": "Leave out the East."})
    assert client.post(f"{path}/plans/1/confirm").status_code == 409
    assert client.post(f"{path}/plans/2/confirm").json()["draft"]["workflow"] is None
    assert client.post(f"{path}/save", json={"name": "totals"}).json()["draft"]["version"] == 1
    assert client.post(f"{path}/run", json={}).json()["messages"][-1]["findings"][0]["count"] == 2
    assert client.delete(path).status_code == 204
    assert client.get("/api/conversations").json() == []


def test_an_edit_of_the_canvas_keeps_positions_and_refuses_a_changed_document(client):
    document = line(step("get", "http_request", url="https://a.example/x"), gives("{{ get.body }}"))
    client.put("/api/workflows/job", json=document)
    path = begun(client, workflow="job")
    client.post(f"{path}/messages", json={"text": "Run it every day at 9.", "document": document})
    assert client.post(f"{path}/patches/1/accept", json={"document": line(gives(1))}).status_code == 409
    document["nodes"][0] |= {"x": 5, "y": 6}
    draft = client.post(f"{path}/patches/1/accept", json={"document": document}).json()["draft"]
    assert draft["document"]["nodes"][1:] == document["nodes"]
    assert (draft["workflow"], draft["version"]) == ("job", None)
    assert client.post(f"{path}/save").json()["draft"]["version"] == 2


def test_bad_input_is_refused_and_nothing_is_stored(client):
    path = begun(client)
    for body in ({"text": " "}, {"text": "x", "uploads": ["../../key"]}, {"text": "x", "document": {"nodes": [7]}}):
        assert client.post(f"{path}/messages", json=body).status_code == 422
    assert client.get(path).json()["messages"] == []


def test_changes_are_streamed(server):
    path = begun(server.http)
    with server.http.stream("GET", f"{path}/events") as stream:
        states = (json.loads(text[6:]) for text in stream.iter_lines() if text.startswith("data: "))
        assert next(states)["messages"] == []
        server.http.post(f"{path}/messages", json={"text": "hello"})
        assert next(state for state in states if len(state["messages"]) == 2)["title"] == "hello"


def test_the_address_book(client):
    assert client.put("/api/systems/erp", json={"url": "erp.example"}).status_code == 422
    client.put("/api/systems/erp", json={"url": "https://erp.example", "aliases": ["进销存"]})
    assert client.get("/api/systems").json()[0]["aliases"] == ["进销存"]
    assert [client.delete("/api/systems/erp").status_code for _ in range(2)] == [204, 404]


def test_the_glossary_has_one_meaning_for_a_term(client):
    assert client.put("/api/glossary/VIP", json={"meaning": " "}).status_code == 422
    for term, meaning in (("VIP", "Tier is gold"), ("vip", "Tier is gold or silver")):
        client.put(f"/api/glossary/{term}", json={"meaning": meaning})
    assert client.get("/api/glossary").json() == [{"term": "vip", "meaning": "Tier is gold or silver"}]
    assert [client.delete("/api/glossary/vip").status_code for _ in range(2)] == [204, 404]
