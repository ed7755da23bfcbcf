"""An OpenAI-compatible endpoint that gives scripted replies. It tests mechanisms, never a model's quality."""

import json

import pytest

from tests.support.remote import Remote, Reply


def completion(content=None, *, finish="stop", **message):
    return Reply(
        {
            "choices": [{"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 10},
        }
    )


def calling(name, /, **arguments):
    call = {"id": f"id_{name}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return completion(tool_calls=[call], finish="tool_calls")


def failing(status, message="overloaded", **headers):
    return Reply({"error": {"message": message}}, status, headers)


class ScriptedModel(Remote):
    def __init__(self):
        super().__init__()
        self.address = f"{self.url}/v1"
        self._script = []
        self.routes["/v1/chat/completions"] = self._answer

    def say(self, *replies):
        """Each is text, JSON, a Reply, or a function of the request's body that gives one. The last one repeats."""
        self._script = list(replies)
        return self

    @property
    def requests(self):
        return [call.json for call in self.calls_to("/v1/chat/completions")]

    def _answer(self, call):
        reply = self._script.pop(0) if len(self._script) > 1 else self._script[0]
        reply = reply(call.json) if callable(reply) else reply
        if isinstance(reply, Reply):
            return reply
        return completion(reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False))


@pytest.fixture
def scripted(home, monkeypatch):
    """The default model, as SAYSO_MODEL names it."""
    with ScriptedModel() as model:
        monkeypatch.setenv("SAYSO_MODEL", "scripted")
        monkeypatch.setenv("SAYSO_MODEL_URL", model.address)
        yield model
