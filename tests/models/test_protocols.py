import asyncio
import json

import pytest

from sayso.errors import StepError
from sayso.models import Message, ToolSpec, choose, embedder
from sayso.models.model import object_schema
from sayso.models.profiles import Profile
from sayso.service.settings import models
from tests.support.models import calling, completion, failing
from tests.support.remote import Reply

AGE = object_schema({"age": {"type": "integer", "minimum": 0}})
ADD = ToolSpec(name="add", description="Add one.", parameters=object_schema({"to": {"type": "integer"}}))


def streamed(*events):
    lines = "".join(f"data: {json.dumps(event, ensure_ascii=False)}\n\n" for event in events)
    return Reply(lines.encode(), headers={"Content-Type": "text/event-stream"})


def delta(finish=None, **part):
    return {"choices": [{"delta": part, "finish_reason": finish}]}


def fault(call):
    with pytest.raises(StepError) as raised:
        asyncio.run(call)
    return raised.value


@pytest.fixture
def model(space, scripted):
    return choose(space.store)


def test_structured_work_sends_its_defaults_and_its_schema(model, scripted):
    scripted.say({"age": 31})
    assert asyncio.run(model.structured("Zoe is 31.", AGE)) == {"age": 31}
    (sent,) = scripted.requests
    assert (sent["temperature"], sent["max_tokens"]) == (0.1, 4000)
    assert sent["response_format"]["json_schema"] == {"name": "answer", "schema": AGE, "strict": True}
    assert (model.usage.input_tokens, model.usage.output_tokens, model.usage.calls) == (100, 10, 1)


def test_a_refused_format_gives_way_to_a_plainer_one_which_is_then_kept(model, scripted):
    scripted.say(lambda sent: failing(400, "unsupported") if "response_format" in sent else {"age": 31})
    assert [asyncio.run(model.structured("Zoe is 31.", AGE)) for _ in range(2)] == [{"age": 31}] * 2
    formats = [sent.get("response_format", {}).get("type") for sent in scripted.requests]
    assert formats == ["json_schema", "json_object", None, None]
    assert '"age"' in scripted.requests[-1]["messages"][-1]["content"]


def test_parameters_that_a_model_refuses_are_left_out(model, scripted):
    scripted.say(
        failing(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        failing(400, "Unsupported value: 'temperature' does not support 0.1 with this model."),
        {"age": 31},
    )
    asyncio.run(model.structured("Zoe is 31.", AGE))
    last = scripted.requests[-1]
    assert last["max_completion_tokens"] == 4000 and not last.keys() & {"max_tokens", "temperature"}
    assert last["response_format"]["type"] == "json_schema"


def test_an_invalid_reply_goes_back_once_with_its_fault(model, scripted):
    scripted.say({"age": -1})
    assert fault(model.structured("Zoe", AGE)).code == "BAD_REPLY"
    _, again = scripted.requests
    assert "$.age" in again["messages"][-1]["content"]


def test_a_list_is_asked_for_inside_an_object(model, scripted):
    scripted.say({"value": [1, 2]})
    assert asyncio.run(model.structured("Count", {"type": "array", "items": {"type": "integer"}})) == [1, 2]
    assert scripted.requests[0]["response_format"]["json_schema"]["schema"]["type"] == "object"


def test_a_cut_reply_is_never_taken_as_whole(model, scripted):
    scripted.say(completion('{"age": 3', finish="length"), {"age": 31}, completion("Dear", finish="length"))
    assert asyncio.run(model.structured("Zoe is 31.", AGE)) == {"age": 31}
    assert [sent["max_tokens"] for sent in scripted.requests] == [4000, 8000]
    assert fault(model.text("Write a letter")).code == "REPLY_CUT"


def test_a_stream_shows_text_but_no_thought(model, scripted):
    pieces = ["<thi", "nk>secret</think>", "你好\u2028", "world"]
    usage = {"choices": [], "usage": {"prompt_tokens": 7, "completion_tokens": 4}}
    scripted.say(streamed(*(delta(content=piece) for piece in pieces), delta("stop"), usage))
    shown = []
    asyncio.run(model.text("Greet", on_text=shown.append))
    assert list(dict.fromkeys(shown)) == ["你好", "你好\u2028world"]
    assert model.usage.input_tokens == 7


@pytest.mark.parametrize("on_text", [print, None], ids=["asked for", "not asked for"])
def test_a_tool_call_is_put_together_from_a_stream(model, scripted, on_text):
    first = {"index": 0, "id": "a", "function": {"name": "add", "arguments": '{"to"'}}
    rest = {"index": 0, "function": {"arguments": ": 2}"}}
    scripted.say(streamed(delta(reasoning_content="hm", tool_calls=[first]), delta("tool_calls", tool_calls=[rest])))
    asked = [Message("user", "2 + 1?")]
    reply = asyncio.run(model.reply(asked, tools=[ADD], on_text=on_text))
    assert [(call.id, call.name, call.arguments) for call in reply.tool_calls] == [("a", "add", {"to": 2})]
    asyncio.run(model.reply([*asked, reply.as_message(), Message("tool", "3", call=reply.tool_calls[0])]))
    _, turn, result = scripted.requests[-1]["messages"]
    assert (turn["reasoning_content"], result["tool_call_id"]) == ("hm", "a")


def test_a_server_without_tools_is_asked_for_them_in_json(model, scripted):
    scripted.say(failing(400, "this model does not support tools"), {"tool": "add", "arguments": {"to": 2}})
    reply = asyncio.run(model.reply([Message("user", "2 + 1?")], tools=[ADD]))
    assert [(call.name, call.arguments) for call in reply.tool_calls] == [("add", {"to": 2})]
    assert "Add one." in scripted.requests[1]["messages"][0]["content"]


@pytest.mark.parametrize("can_stop_reasoning", [True, False])
def test_a_model_that_takes_no_tools_while_it_reasons(model, scripted, can_stop_reasoning):
    def answer(sent):
        if "tools" not in sent:
            return {"tool": "add", "arguments": {"to": 2}}
        is_off = can_stop_reasoning and sent.get("reasoning_effort") == "none"
        return calling("add", to=2) if is_off else failing(400, "Function tools with reasoning_effort are unsupported")

    scripted.say(answer)
    assert asyncio.run(model.reply([Message("user", "2 + 1?")], tools=[ADD])).tool_calls[0].arguments == {"to": 2}
    assert {"tools" in scripted.requests[-1], "reasoning_effort" in scripted.requests[-1]} == {can_stop_reasoning}


def test_a_model_that_thinks_only_in_a_stream_is_told_not_to(model, scripted):
    scripted.say(failing(400, "parameter.enable_thinking must be set to false for non-streaming calls"), {"age": 31})
    assert asyncio.run(model.structured("Zoe is 31.", AGE)) == {"age": 31}
    last = scripted.requests[-1]
    assert (last["enable_thinking"], last["response_format"]["type"]) == (False, "json_schema")


def test_deepseek_can_take_over_after_another_models_tool_call(space, scripted):
    models.save(space, "second", Profile(provider="deepseek", model="any", url=scripted.address), "key")
    scripted.say(calling("add", to=2), "3")
    asked = [Message("user", "2 + 1?")]
    reply = asyncio.run(choose(space.store).reply(asked, tools=[ADD]))
    turns = [*asked, reply.as_message(), Message("tool", "3", call=reply.tool_calls[0])]
    asyncio.run(choose(space.store, name="second").reply(turns, tools=[ADD]))
    assert scripted.requests[1]["messages"][1]["reasoning_content"] == ""


@pytest.mark.parametrize(
    "error",
    [{"message": "Your credit balance is too low to access the API."}, {"code": "Arrearage", "message": "Denied."}],
)
def test_an_unpaid_account_is_an_outage_even_as_a_400(model, scripted, error):
    scripted.say(Reply({"error": error}, 400))
    assert fault(model.structured("Zoe is 31.", AGE)).transient
    assert len(scripted.requests) == 1


def test_a_stream_may_end_with_done_alone(model, scripted):
    reply = streamed(delta(content="Hi"))
    reply.body += b"data: [DONE]\n\n"
    scripted.say(reply)
    assert asyncio.run(model.text("Hello")) == "Hi"


@pytest.mark.parametrize(
    "answer",
    [
        Reply("<html>Sign in to the guest network</html>"),
        Reply(b""),
        Reply([1, 2]),
        Reply({"choices": "none"}),
        Reply({"error": {"message": "inside a 200"}}),
        streamed(delta(content="half a sent")),
        completion("half a sent", finish="insufficient_system_resource"),
        failing(404, "no such model"),
    ],
)
def test_what_is_no_models_answer_is_an_outage(model, scripted, answer):
    scripted.say(answer)
    assert fault(model.text("Hello")).code == "MODEL_UNAVAILABLE"


def test_json_laid_out_over_lines_is_read(model, scripted):
    scripted.say(Reply(json.dumps(completion("Hi").body, indent=2).replace("\n", "\r\n").encode()))
    assert asyncio.run(model.text("Hello")) == "Hi"


def test_a_prompt_that_is_too_long_says_so(model, scripted):
    scripted.say(failing(400, "This model's maximum context length is 4096 tokens."))
    assert fault(model.structured("Long", AGE)).code == "PROMPT_TOO_LONG"
    assert len(scripted.requests) == 1


@pytest.mark.parametrize("status", [400, 401, 500])
def test_the_key_is_sent_and_never_repeated(space, scripted, monkeypatch, status):
    monkeypatch.setenv("SAYSO_MODEL_KEY", "sk-0123456789")
    scripted.say(failing(status, "about sk-0123456789"))
    assert "0123" not in str(fault(choose(space.store).text("Hello")))
    assert scripted.calls[0].headers["Authorization"] == "Bearer sk-0123456789"


def test_a_proxy_is_used_but_not_for_loopback(space, scripted, remote, monkeypatch):
    for name in ("no_proxy", "NO_PROXY", "HTTP_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", remote.url)
    remote.routes["/v1/chat/completions"] = completion("through the proxy")
    scripted.say("direct")
    assert asyncio.run(choose(space.store).text("Hello")) == "direct"
    monkeypatch.setenv("SAYSO_MODEL_URL", "http://models.invalid/v1")
    assert asyncio.run(choose(space.store).text("Hello")) == "through the proxy"


@pytest.fixture
def ollama(remote):
    remote.routes["/api/tags"] = {"models": [{"name": "nomic-embed-text"}, {"name": "big:cloud"}, {"name": "qwen3:4b"}]}
    remote.routes["/api/show"] = {"model_info": {"qwen3.context_length": 40_960}}
    remote.routes["/api/chat"] = {"message": {"content": "Hi"}, "done": True, "prompt_eval_count": 5, "eval_count": 1}
    return remote


def test_ollama_is_found_and_its_context_is_sized(space, ollama, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", ollama.url.removeprefix("http://"))
    model = choose(space.store)
    for prompt in ("Hello", "订单" * 3000, "Hello", "订单" * 20_000):
        asyncio.run(model.text(prompt))
    sent = [call.json for call in ollama.calls_to("/api/chat")]
    assert [each["options"]["num_ctx"] for each in sent] == [8192, 16_384, 16_384, 40_960]
    assert {(each["model"], each["truncate"]) for each in sent} == {("qwen3:4b", False)}
    assert fault(model.text("订单" * 100_000)).code == "PROMPT_TOO_LONG"


def test_ollama_behind_its_compatible_address_is_noticed(space, ollama, monkeypatch):
    monkeypatch.setenv("SAYSO_MODEL", "qwen3:4b")
    monkeypatch.setenv("SAYSO_MODEL_URL", f"{ollama.url}/v1")
    ollama.routes["/v1/chat/completions"] = completion("from half the prompt").body | {
        "system_fingerprint": "fp_ollama"
    }
    assert asyncio.run(choose(space.store).text("订单" * 3000)) == "Hi"


def test_embeddings_keep_their_order_across_batches(space, remote):
    assert embedder(space.store) is None
    models.save(space, "vectors", Profile(provider="compatible", model="e5", url=remote.url, purpose="embedding"))
    remote.routes["/embeddings"] = lambda call: {
        "data": [{"index": index, "embedding": [int(text), 1]} for index, text in enumerate(call.json["input"])][::-1]
    }
    vectors = asyncio.run(embedder(space.store).embed([str(number) for number in range(70)]))
    assert vectors == [[number, 1] for number in range(70)]
    remote.routes["/embeddings"] = {"data": [{"embedding": [1]}]}
    assert fault(embedder(space.store).embed(["a", "b"])).code == "BAD_REPLY"
