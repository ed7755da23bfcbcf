import asyncio
from contextlib import ExitStack
from uuid import uuid4

import pytest

from sayso.errors import StepError
from sayso.models import choose, is_available, stronger
from sayso.models.profiles import Endpoint, Profile, Routing, parse
from sayso.service.settings import models
from tests.support.models import ScriptedModel, failing


@pytest.fixture
def add(space):
    """Adds a profile whose model answers with its own name. It counts as a cloud unless told otherwise."""
    with ExitStack() as servers:

        def add(name, is_local=False, **settings):
            server = servers.enter_context(ScriptedModel()).say(name)
            models.save(
                space,
                name,
                Profile(
                    provider="vllm", model=uuid4().hex[:8] + "x", url=server.address, is_local=is_local, **settings
                ),
            )
            return server

        yield add


@pytest.fixture
def who(space):
    """The model that answers, or the error's code."""

    def who(*role, **options):
        try:
            return asyncio.run(choose(space.store, *role, **options).text("Who are you?"))
        except StepError as error:
            return error.code

    return who


def test_with_nothing_set_up_there_is_no_model(space, who):
    assert not is_available(space.store)
    assert who() == "MODEL_UNAVAILABLE"


def test_roles_and_names_choose_the_model(space, add, who):
    add("usual"), add("wise")
    assert stronger(space.store) is None
    models.route(space, Routing(roles={"default": "usual", "judge": "wise", "strong": "wise"}))
    assert [who(), who("assistant"), who("judge"), who(name="wise")] == ["usual", "usual", "wise", "wise"]
    assert stronger(space.store).name == "wise"
    assert stronger(space.store, local_only=True) is None
    with pytest.raises(StepError, match='Did you mean "wise"'):
        choose(space.store, name="wize")


def test_the_chain_is_another_provider_then_a_local_model_then_an_error(add, who):
    first, here, second = add("first"), add("a-local", is_local=True), add("second")
    first.say(failing(429))
    assert who() == "second"
    second.say(failing(503))
    assert who() == "a-local"
    here.say(failing(500))
    assert who() == "MODEL_UNAVAILABLE"


def test_a_failing_model_cools_down_but_is_the_last_resort(add, who):
    first, second = add("first").say(failing(503), "first"), add("second")
    assert [who(), who()] == ["second", "second"]
    assert len(first.requests) == 1
    second.say(failing(503))
    assert who() == "first"


def test_a_refused_key_is_not_hidden_by_a_fallback(add, who):
    add("first").say(failing(401))
    second = add("second")
    assert (who(), second.requests) == ("MODEL_UNAVAILABLE", [])


def test_a_local_model_falls_back_to_a_cloud_only_when_told_to(space, add, who):
    add("here", is_local=True).say(failing(503))
    cloud = add("cloud")
    assert (who(), cloud.requests) == ("MODEL_UNAVAILABLE", [])
    models.route(space, Routing(roles={"default": "here"}, fallbacks=["cloud"]))
    assert (who(local_only=True), cloud.requests) == ("MODEL_UNAVAILABLE", [])
    assert who() == "cloud"


def test_a_local_only_profile_never_reaches_a_cloud(space, add, who):
    add("here", is_local=True, local_only=True).say(failing(503))
    cloud = add("cloud")
    models.route(space, Routing(roles={"default": "here", "strong": "cloud"}, fallbacks=["cloud"]))
    assert (who(), cloud.requests, stronger(space.store)) == ("MODEL_UNAVAILABLE", [], None)


def test_local_only_work_passes_over_a_cloud_default(add, who):
    cloud = add("cloud")
    assert who(local_only=True) == "MODEL_UNAVAILABLE"
    add("here", is_local=True)
    assert (who(local_only=True), cloud.requests) == ("here", [])


def test_the_model_in_the_environment_has_no_fallback_unless_configured(space, add, who, monkeypatch):
    add("spare", is_local=True)
    with ScriptedModel().say(failing(503)) as named:
        monkeypatch.setenv("SAYSO_MODEL", "any")
        monkeypatch.setenv("SAYSO_MODEL_URL", named.address)
        assert who() == "MODEL_UNAVAILABLE"
        models.route(space, Routing(fallbacks=["spare"]))
        assert who() == "spare"


@pytest.mark.parametrize("prefix", ["OPENAI", "DEEPSEEK", "DASHSCOPE"])
def test_a_usual_key_variable_is_enough_and_goes_to_its_own_provider_only(space, who, monkeypatch, prefix):
    with ScriptedModel().say("usual") as usual, ScriptedModel().say("other") as other:
        monkeypatch.setenv(f"{prefix}_API_KEY", "the-key")
        monkeypatch.setenv(f"{prefix}_BASE_URL", usual.address)
        assert (who(), usual.calls[0].headers["Authorization"]) == ("usual", "Bearer the-key")
        provider = choose(space.store).name
        models.save(space, "moved", Profile(provider=provider, model="any", url=other.address))
        assert (who(name="moved"), other.calls[0].headers["Authorization"]) == ("other", None)


@pytest.mark.parametrize(
    ("spec", "url", "is_local", "is_small"),
    [
        ("openai:gpt-6-luna", "", False, False),
        ("qwen:qwen3-235b-a22b", "", False, False),
        ("local:HuggingFaceTB/SmolLM2-1.7B-Instruct", "", True, True),
        ("ollama:qwen3:32b", "http://10.0.0.5:11434", True, False),
        ("ollama:gpt-oss:120b-cloud", "http://10.0.0.5:11434", False, False),
        ("qwen:7b", "http://gpu-box/v1", True, True),
        ("Qwen3-8B", "https://llm.example.com/v1", False, True),
        ("any", "http://[::1]:8000/v1", True, False),
    ],
)
def test_where_a_model_runs_and_its_size_are_worked_out(spec, url, is_local, is_small):
    endpoint = Endpoint(spec, parse(spec, url))
    assert (endpoint.is_local, endpoint.is_small) == (is_local, is_small)
