import pytest

from sayso.models.builtin import offers
from tests.support.hub import tiny_checkpoint
from tests.support.models import ScriptedModel, failing
from tests.support.processes import eventually, unused_port

KEY = "sk-never-shown-0123"


@pytest.fixture
def vendor():
    with ScriptedModel().say("OK") as server:
        yield server


def profile(server, **more):
    return {"provider": "compatible", "model": "m", "url": server.address, **more}


def test_a_key_is_used_but_never_given_back_or_kept_in_the_clear(client, vendor, home):
    replies = [client.put("/api/models/main", json={"profile": profile(vendor), "key": KEY})]
    replies.append(client.put("/api/models/main", json={"profile": profile(vendor, local_only=True)}))
    replies += [client.post("/api/models/main/test"), client.get("/api/models"), client.get("/api/secrets")]
    assert (replies[1].json()["has_key"], replies[2].json()["passed"], replies[3].json()["default"]) == (
        True,
        True,
        "main",
    )
    assert vendor.calls[0].headers["Authorization"] == f"Bearer {KEY}"
    assert not [reply for reply in replies if KEY in reply.text or "sealed" in reply.text]
    assert not [path for path in home.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]


def test_a_stored_key_does_not_follow_to_another_address(client, vendor):
    client.put("/api/models/main", json={"profile": profile(vendor), "key": KEY})
    with ScriptedModel().say("OK") as other:
        client.post("/api/model-setup/test", json={"profile": profile(other), "name": "main"})
        assert other.calls[0].headers["Authorization"] is None
        assert not client.put("/api/models/main", json={"profile": profile(other)}).json()["has_key"]


def test_a_trial_saves_nothing_and_says_what_is_wrong(client, vendor):
    vendor.say(failing(401))
    outcome = client.post("/api/model-setup/test", json={"profile": profile(vendor), "key": KEY}).json()
    assert not outcome["passed"] and "did not accept the key" in outcome["message"]
    assert client.get("/api/model-setup/status").json() == {"is_available": False, "declined": False}


@pytest.mark.parametrize("url", ["", "gpu-box:8000", "http://ann:pw@gpu-box/v1", "http://gpu-box:99999", "http://[x"])
def test_a_bad_address_is_refused(client, url):
    reply = client.put("/api/models/main", json={"profile": {"provider": "compatible", "model": "m", "url": url}})
    assert (reply.status_code, reply.json()["code"]) == (422, "BAD_INPUT")


def test_routing_names_real_models_and_forgets_a_removed_one(client, vendor):
    for name in ("a", "b"):
        client.put(f"/api/models/{name}", json={"profile": profile(vendor)})
    for roles in ({"judge": "c"}, {"embedding": "a"}):
        assert client.put("/api/model-setup/routing", json={"roles": roles}).status_code == 422
    client.put("/api/model-setup/routing", json={"roles": {"default": "a", "judge": "b"}, "fallbacks": ["b"]})
    client.delete("/api/models/b")
    assert client.get("/api/models").json()["routing"] == {
        "roles": {"default": "a"},
        "fallbacks": [],
        "declined": False,
    }


def test_the_built_in_model_is_fetched_in_the_background(client, hub):
    def ended():
        return (state := client.get("/api/model-setup/download").json())["stage"] in ("done", "failed") and state

    client.post("/api/model-setup/download", json={"model": offers.SECOND})
    eventually(ended)
    assert "HF_ENDPOINT" in ended()["message"]
    hub.publish(offers.SECOND, tiny_checkpoint())
    offer = client.post("/api/model-setup/offer").json()
    assert (offer["model"], offer["size"]) == (offers.SECOND, len(tiny_checkpoint()["model.safetensors"]))
    assert client.post("/api/model-setup/download", json={"model": offer["model"]}).status_code == 202
    eventually(ended)
    assert (ended()["stage"], client.get("/api/models").json()["default"]) == ("done", "built-in")


def test_saved_agents(client):
    assert client.put("/api/agents/客服", json={"guardrails": {"blocked_patterns": ["("]}}).status_code == 422
    client.put("/api/agents/客服", json={"instructions": "Be kind."})
    assert [(each["name"], each["settings"]["instructions"]) for each in client.get("/api/agents").json()] == [
        ("客服", "Be kind.")
    ]
    assert [client.delete("/api/agents/客服").status_code for _ in range(2)] == [204, 404]


def test_reachable_means_that_the_server_is_there(client):
    assert client.get("/api/model-setup/reachable").json() is False
    client.put(
        "/api/models/main",
        json={"profile": {"provider": "vllm", "model": "m", "url": f"http://127.0.0.1:{unused_port()}"}},
    )
    assert client.get("/api/model-setup/reachable").json() is False
    with ScriptedModel() as spare:
        client.put("/api/models/spare", json={"profile": profile(spare)})
        assert (client.get("/api/model-setup/reachable").json(), spare.requests) == (True, [])
