"""Saved agents and memories, as the workflows that use them are published and deleted."""

import json

from tests.support.flows import asks_for, gives, line, step
from tests.support.team import key_for, publish

PUBLICATION = "/api/workflows/job/publication"


def test_an_edit_to_a_saved_agent_needs_publishing_again(client, space):
    client.put("/api/agents/clerk", json={"instructions": "Be brief."})
    publish(space, line(step("reply", "agent", agent="clerk", prompt="Hello"), gives("{{ reply }}")))
    shown = client.get(f"{PUBLICATION}/proposal").json()
    client.put("/api/agents/clerk", json={"instructions": "Be wordy."})
    assert client.get(PUBLICATION).json()["is_current"] is False
    assert client.put(PUBLICATION, json={"consent": True, "fingerprint": shown["fingerprint"]}).status_code == 409
    assert list(json.loads(client.get("/api/workflows/job/export").json()["content"])["workflows"]) == ["job"]


def test_a_published_workflow_keeps_its_saved_agent_as_it_was(client, anonymous, space, scripted):
    scripted.say("Noted.")
    client.put("/api/agents/clerk", json={"instructions": "Be brief."})
    publish(space, line(step("reply", "agent", agent="clerk", prompt="Hello")))
    client.put("/api/agents/clerk", json={"instructions": "Be wordy."})
    anonymous.post("/published/job/runs", headers=key_for(space))
    client.post("/api/workflows/job/runs")
    assert ["wordy" in str(request) for request in scripted.requests] == [False, True]


def test_a_later_workflow_of_the_same_name_inherits_no_memory(client, scripted):
    scripted.say("Noted.")
    document = line(asks_for(text="text"), step("reply", "agent", prompt="{{ input.text }}", memory="agent"))
    for text in ("My salary is 9,000.", "Hello"):
        client.put("/api/workflows/job", json=document)
        assert client.post("/api/workflows/job/runs", json={"input": {"text": text}}).json()["success"]
        client.delete("/api/workflows/job")
    assert ["salary" in str(request) for request in scripted.requests] == [True, False]
