from playwright.sync_api import expect

from sayso.models import profiles
from sayso.models.builtin import offers
from sayso.service.settings import agents, models
from tests.support.hub import tiny_checkpoint
from tests.support.models import ScriptedModel, failing

READY = "What would you like done?"


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def test_a_provider_is_tried_before_it_is_saved_and_its_key_never_returns(page):
    page.goto("/")
    button(page, "Connect").click()
    with ScriptedModel().say(failing(401), "OK") as server:
        page.get_by_label("Provider", exact=True).select_option("compatible")
        page.get_by_label("Address").fill(server.address)
        page.get_by_label("API key").fill("sk-typed-once")
        page.get_by_label("Model", exact=True).fill("office")
        for words in ("did not accept the key", "It answered"):
            button(page, "Test").click()
            expect(page.get_by_text(words)).to_be_visible()
        button(page, "Save").click()
        expect(page.get_by_text(READY)).to_be_visible()
        page.goto("/settings/models")
        button(page, "Edit office").click()
        expect(page.get_by_label("API key")).to_have_value("")
        button(page.get_by_role("dialog"), "Test").click()
        expect(page.get_by_text("It answered")).to_be_visible()
        assert server.calls_to("/v1/chat/completions")[-1].headers["Authorization"] == "Bearer sk-typed-once"


def test_going_without_and_then_taking_the_built_in_model(page, space, hub):
    hub.publish(offers.SECOND, tiny_checkpoint())
    page.goto("/")
    button(page, "Continue without a model").click()
    expect(page.get_by_text("With no model")).to_be_visible()
    page.reload()
    button(page, "Pick a model").click()
    button(page, "See the download size").click()
    expect(page.get_by_text("after a download of 3 MB")).to_be_visible(timeout=30_000)
    button(page, "Download").click()
    expect(page.get_by_text(READY)).to_be_visible(timeout=30_000)
    assert models.settings(space).default == "built-in"


def test_a_found_model_is_added_and_given_a_role(page, space, hub, remote, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", remote.url)
    remote.routes["/api/tags"] = {"models": [{"name": "qwen3:8b"}]}
    models.save(space, "main", profiles.Profile(provider="vllm", model="m", url=remote.url))
    page.goto("/settings/models")
    button(page, "Use").click()
    page.get_by_label("Judge").select_option("qwen3:8b")
    expect(page.get_by_label("Judge")).to_have_value("qwen3:8b")
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    assert profiles.routing(space.store).roles == {"default": "main", "judge": "qwen3:8b"}


def test_an_agent_is_saved_from_its_form(page, space):
    page.goto("/agents")
    button(page, "New agent").click()
    page.get_by_label("Name", exact=True).fill("客服")
    page.get_by_label("Instructions", exact=True).fill("Be kind.")
    page.get_by_role("checkbox", name="calculator").check()
    button(page, "Save").click()
    expect(button(page, "Edit 客服")).to_be_visible()
    (saved,) = agents.views(space)
    assert (saved.name, saved.settings.instructions, saved.settings.tools) == ("客服", "Be kind.", ["calculator"])
