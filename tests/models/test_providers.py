"""What is particular to each provider, against stand-ins that refuse what the real ones refuse."""

import asyncio
import json
import ssl
import subprocess
import sys
from dataclasses import replace

import pytest
import trustme

from sayso.errors import StepError
from sayso.models import Message, Reply, ToolCall, ToolSpec, choose
from sayso.models.builtin import runtime
from sayso.models.messages import object_schema
from sayso.models.profiles import Profile, url_of
from sayso.service.settings import models
from tests.support import providers
from tests.support.models import completion, failing

AGE = object_schema({"age": {"type": "integer", "minimum": 0}})
ADD = ToolSpec(name="add", description="Add one.", parameters=object_schema({"to": {"type": "integer"}}))
STEP = object_schema(
    {"say": {"type": "string", "maxLength": 80}, "body": {"type": "array", "items": {"$ref": "#/$defs/step"}}}
)
PLAN = object_schema({"first": {"$ref": "#/$defs/step"}}) | {"$defs": {"step": STEP}}
ASKED = [Message("user", "2 + 1?", images=(b"\x89PNG",))]
GEMINI = "/v1beta/models/gemini-3-flash"


@pytest.fixture
def model_at(space, remote):
    def save(provider, model="any", path="", **settings):
        models.save(space, "main", Profile(provider=provider, model=model, url=remote.url + path, **settings), "key-1")
        return choose(space.store)

    return save


@pytest.fixture
def tls(remote, tmp_path, monkeypatch):
    """Bedrock's key is sent over TLS only."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("AWS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    accept = remote.get_request

    def get_request():
        connection, address = accept()
        return context.wrap_socket(connection, server_side=True), address

    remote.get_request, remote.url = get_request, remote.url.replace("http:", "https:")


def with_results(asked, reply):
    """As an agent goes on, from the reply that it recorded."""
    reply = Reply.model_validate(json.loads(json.dumps(reply.model_dump())))
    return [*asked, reply.as_message(), *(Message("tool", "3", call=call) for call in reply.tool_calls)]


def test_claude_is_picked_up_from_its_variables(space, remote, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "ant-key")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", remote.url)
    remote.routes["/v1/messages"] = providers.claude({"age": 31})
    model = choose(space.store)
    assert asyncio.run(model.structured("Zoe is 31.", AGE, system="Be exact.")) == {"age": 31}
    (call,) = remote.calls
    assert (call.headers["Authorization"], call.json["system"]) == ("Bearer ant-key", "Be exact.")
    assert call.json["output_config"]["format"]["schema"]["required"] == ["age"]
    assert model.usage.input_tokens == 1500 and model.usage.cost > 0


@pytest.mark.parametrize(
    ("schema", "answer"),
    [
        (object_schema({"props": {"type": "object"}}), {"props": {"url": "x"}}),
        (PLAN, {"first": {"say": "Each", "body": [{"say": "Send", "body": []}]}}),
    ],
    ids=["free keys", "recursive"],
)
def test_claude_is_not_held_to_a_schema_that_it_would_change_or_refuse(model_at, remote, schema, answer):
    remote.routes["/v1/messages"] = providers.claude(answer)
    assert asyncio.run(model_at("anthropic", "claude-sonnet-5-5").structured("Plan", schema)) == answer
    assert len(remote.calls) == 1


def test_an_answer_that_claude_could_not_fit_is_discarded_and_still_counted(model_at, remote):
    remote.routes["/v1/messages"] = providers.claude({"age": 31}, fails_to_enforce=True)
    model = model_at("anthropic", "claude-sonnet-5-6")
    assert [asyncio.run(model.structured("Zoe is 31.", AGE)) for _ in range(2)] == [{"age": 31}] * 2
    assert ["format" in call.json.get("output_config", {}) for call in remote.calls] == [True, False] * 2
    assert model.usage.output_tokens == 40


def test_claudes_workspace_is_asked_for_and_sent(model_at, remote):
    remote.routes["/v1/messages"] = providers.claude("Hi", workspace="wrkspc_1")
    with pytest.raises(StepError, match="Workspace ID"):
        asyncio.run(model_at("anthropic").text("Hello"))
    assert asyncio.run(model_at("anthropic", workspace="wrkspc_1").text("Hello")) == '"Hi"'


@pytest.mark.parametrize("on_text", [print, None])
def test_claude_gets_its_signed_thoughts_back(model_at, remote, on_text):
    remote.routes["/v1/messages"] = providers.claude({"to": 2})
    model = model_at("anthropic", "claude-sonnet-5-5", thinking="low")
    reply = asyncio.run(model.reply(ASKED, tools=[ADD], on_text=on_text))
    assert [call.arguments for call in reply.tool_calls] == [{"to": 2}]
    assert "3" in asyncio.run(model.reply(with_results(ASKED, reply), tools=[ADD])).text
    blocks = [[block["type"] for block in turn["content"]] for turn in remote.calls[1].json["messages"]]
    assert blocks == [["image", "text"], ["thinking", "tool_use"], ["tool_result"]]


def test_thoughts_that_the_first_release_recorded_go_back_too(model_at, remote):
    remote.routes["/v1/messages"] = providers.claude()
    reply = Reply(
        tool_calls=[ToolCall(id="toolu_1", name="add", arguments={"to": 2})],
        reasoning={"anthropic": [{"type": "thinking", "thinking": "hm", "signature": "signed"}]},
    )
    assert "3" in asyncio.run(model_at("anthropic").reply(with_results(ASKED, reply), tools=[ADD])).text


def test_deepseek_gets_reasoning_on_every_turn(model_at, remote):
    remote.routes["/chat/completions"] = lambda call: providers.deepseek(call.json)
    model = model_at("deepseek", "deepseek-flash", thinking="high")
    asked = [Message("user", "Hello"), Message("assistant", "Hi"), Message("user", "2 + 1?")]
    reply = asyncio.run(model.reply(asked, tools=[ADD]))
    assert asyncio.run(model.reply(with_results(asked, reply), tools=[ADD])).text
    _, last = remote.calls
    assert [turn["reasoning_content"] for turn in last.json["messages"] if turn["role"] == "assistant"] == ["", "hm"]


@pytest.mark.parametrize("thinking", [None, "low"])
def test_thinking_does_not_use_up_the_reply(model_at, remote, thinking):
    remote.routes["/chat/completions"] = lambda call: providers.deepseek(call.json)
    assert asyncio.run(model_at("deepseek", "deepseek-flash", thinking=thinking).structured("Zoe", AGE)) == {"age": 31}
    assert len(remote.calls) == 1


@pytest.mark.parametrize(
    ("provider", "name", "switch"),
    [
        ("qwen", "qwen-plus", {"enable_thinking": False}),
        ("vllm", "any", {"chat_template_kwargs": {"enable_thinking": False}}),
        ("compatible", "SmolLM3-3B", {"chat_template_kwargs": {"enable_thinking": False}}),
        ("openai", "gpt-6-luna", {"reasoning_effort": "none"}),
        ("compatible", "any", {}),
    ],
)
def test_thinking_is_turned_off_in_each_servers_own_way(model_at, remote, provider, name, switch):
    remote.routes["/chat/completions"] = completion("Hi")
    asyncio.run(model_at(provider, name).text("Hello"))
    (call,) = remote.calls
    assert {key: call.json[key] for key in call.json.keys() - {"model", "messages", "stream", "max_tokens"}} == switch


def test_the_built_in_runtime_gets_the_schema_unchanged(space, scripted, monkeypatch):
    async def serving(endpoint, _):
        return replace(endpoint, profile=endpoint.profile.model_copy(update={"url": scripted.address}))

    monkeypatch.setattr(runtime, "serving", serving)
    models.save(space, "inside", Profile(provider="local", model="any"))
    scripted.say({"first": {"say": "Send", "body": []}})
    asyncio.run(choose(space.store, name="inside").structured("Plan", PLAN))
    (sent,) = scripted.requests
    assert json.dumps(sent["response_format"]["json_schema"]["schema"]) == json.dumps(PLAN)
    assert sent["chat_template_kwargs"] == {"enable_thinking": False}
    assert sent["messages"] == [{"role": "user", "content": "Plan"}]


def test_geminis_streamed_calls_stay_apart_and_keep_their_signature(model_at, remote):
    remote.routes |= {f"{GEMINI}:{verb}": providers.gemini for verb in ("generateContent", "streamGenerateContent")}
    model = model_at("gemini", "gemini-3-flash")
    reply = asyncio.run(model.reply(ASKED, tools=[ADD], on_text=print))
    assert [call.arguments for call in reply.tool_calls] == [{"to": 2}, {"to": 3}]
    assert asyncio.run(model.reply(with_results(ASKED, reply), tools=[ADD])).text
    assert asyncio.run(model.structured("Zoe is 31.", AGE)) == {"age": 31}
    assert [call.headers["x-goog-api-key"] for call in remote.calls] == ["key-1"] * 3
    assert model.usage.output_tokens == 21


@pytest.mark.parametrize(
    ("given", "provider", "used"),
    [
        ("https://firm.openai.azure.com/", "azure", "https://firm.openai.azure.com/openai/v1"),
        (
            "https://firm.cognitiveservices.azure.com/openai/deployments/chat/chat/completions?api-version=2025-01-01",
            "azure",
            "https://firm.cognitiveservices.azure.com/openai/v1",
        ),
        ("https://firm.services.ai.azure.com/api/projects/a", "azure", "https://firm.services.ai.azure.com/openai/v1"),
        (
            "https://generativelanguage.googleapis.com/v1beta/openai/",
            "gemini",
            "https://generativelanguage.googleapis.com",
        ),
        ("https://api.deepseek.com/v1", "deepseek", "https://api.deepseek.com/v1"),
        ("https://api.deepseek.com.example/v1", "compatible", "https://api.deepseek.com.example/v1"),
    ],
)
def test_a_provider_is_known_by_the_address_that_its_portal_shows(given, provider, used):
    profile = Profile(provider="compatible", model="chat", url=given)
    assert (profile.provider, url_of(profile)) == (provider, used)


def test_azure_is_asked_by_deployment_on_its_v1_api(model_at, remote):
    remote.routes["/openai/v1/chat/completions"] = lambda call: (
        failing(400, "Unsupported parameter") if "max_tokens" in call.json else completion(call.json["model"])
    )
    model = model_at("azure", "chat", "/openai/deployments/chat/chat/completions?api-version=2025-01-01")
    assert asyncio.run(model.text("Hello")) == "chat"
    assert [call.headers["Authorization"] for call in remote.calls] == ["Bearer key-1"]


def test_bedrocks_key_is_not_sent_in_the_clear(model_at, remote):
    with pytest.raises(StepError, match="https://"):
        asyncio.run(model_at("bedrock", "amazon.nova-lite").text("Hello"))
    assert not remote.calls


def test_bedrock_is_asked_with_its_key(model_at, remote, tls):
    remote.routes["/model/amazon.nova-lite/converse"] = {
        "output": {"message": {"role": "assistant", "content": [{"text": '{"age": 31}'}]}},
        "stopReason": "end_turn",
        "usage": {"inputTokens": 9, "outputTokens": 2, "totalTokens": 11},
    }
    assert asyncio.run(model_at("bedrock", "amazon.nova-lite").structured("Zoe is 31.", AGE)) == {"age": 31}
    assert [call.headers["Authorization"] for call in remote.calls] == ["Bearer key-1"]


@pytest.mark.parametrize(
    ("provider", "name", "path"),
    [
        ("openai", "any", "/chat/completions"),
        ("anthropic", "any", "/v1/messages"),
        ("gemini", "gemini-3-flash", f"{GEMINI}:generateContent"),
        ("bedrock", "amazon.nova-lite", "/model/amazon.nova-lite/converse"),
    ],
)
def test_an_outage_is_not_retried_by_an_sdk(model_at, remote, provider, name, path, request):
    if provider == "bedrock":
        request.getfixturevalue("tls")
    remote.routes[path] = failing(503)
    with pytest.raises(StepError) as raised:
        asyncio.run(model_at(provider, name).text("Hello"))
    assert (raised.value.transient, len(remote.calls)) == (True, 1)


def test_no_sdk_is_loaded_before_a_model_is_asked():
    code = "import sys, sayso.cli.main, sayso.api.app, sayso.models.providers.chat; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pydantic_ai", "openai", "anthropic", "google.genai"} & set(loaded)
