"""The shipped example through each of its branches: with scripted replies, and with the real built-in model."""

from pathlib import Path

import pytest

import sayso
from sayso.service.library import examples
from sayso.service.settings import knowledge
from sayso.store import secrets

BILLING = "Why does my invoice for order 1042 show a higher price than last month?"
TECHNICAL = "The app crashes every time I open it. What can I do?"
REFUND = "I sent order 2077 back. Please refund it."


@pytest.fixture
def triage(space, run, remote):
    knowledge.create(space, "help")
    knowledge.add(space, "help", Path(sayso.__file__).with_name("examples") / "data" / "help.md")
    secrets.put(space.store, "SHOP_TOKEN", "shop-token-0123")
    return lambda message: run(examples.get("support-triage").document, {"message": message, "shop": remote.url})


def go_through_each_branch(triage, answer, shop):
    """Gives the technical reply, whose wording differs from run to run with a real model."""
    billing, technical, waiting = triage(BILLING).output, triage(TECHNICAL).output, triage(REFUND)
    print(billing, technical, waiting.message, sep="\n")
    assert (billing["team"], billing["order"], bool(billing["reply"])) == ("billing", "1042", True)
    assert (technical["team"], technical["order"], bool(technical["reply"])) == ("technical", None, True)
    assert (waiting.status, shop.calls) == ("waiting_human", [])
    refund = answer(waiting, "approve").output
    assert refund == {"team": "refund", "order": "2077", "reply": "Order 2077 has been refunded."}
    assert [(call.json, call.headers["Authorization"]) for call in shop.calls] == [
        ({"order": "2077"}, "Bearer shop-token-0123")
    ]
    return technical["reply"]


def test_with_scripted_replies(triage, answer, remote, scripted):
    def repeating(request):
        return request["messages"][-1]["content"]

    scripted.say({"order": "1042"}, "billing", "Thanks", {}, "technical", repeating, {"order": "2077"}, "refund")
    assert "4.2" in go_through_each_branch(triage, answer, remote)
    scripted.say({"order": "2077"}, "refund")
    assert "cannot be refunded" in answer(triage(REFUND), "reject").output["reply"]


@pytest.mark.real_model
def test_with_the_built_in_model(triage, answer, remote, monkeypatch):
    monkeypatch.setenv("SAYSO_MODEL", "local:HuggingFaceTB/SmolLM2-1.7B-Instruct")
    go_through_each_branch(triage, answer, remote)
