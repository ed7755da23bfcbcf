"""Stand-ins for model providers. Each refuses what the provider's documentation says that it refuses."""

import json

from tests.support.models import completion, failing
from tests.support.remote import Reply

_CLAUDE_LACKS = {"minimum", "maximum", "multipleOf", "minLength", "maxLength", "maxItems"}


def events(*each, named=False):
    lines = [(f"event: {event['type']}\n" if named else "") + f"data: {json.dumps(event)}\n\n" for event in each]
    return Reply("".join(lines).encode(), headers={"Content-Type": "text/event-stream"})


def _within(value):
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _within(inner)


def _held_to(schema, value):
    """What is left of an answer once a closed schema is enforced on it."""
    if not isinstance(value, dict) or schema.get("additionalProperties") is not False:
        return value
    named = schema.get("properties", {})
    return {name: _held_to(named[name], inner) for name, inner in value.items() if name in named}


def claude(answer=None, *, workspace=None, fails_to_enforce=False):
    """Gives `answer` as JSON. With tools, it thinks and calls the first, and then repeats the result."""

    def refusal(message):
        return Reply({"type": "error", "error": {"type": "invalid_request_error", "message": message}}, 400)

    def serve(call):
        sent, stop = call.json, "end_turn"
        if workspace and call.headers["anthropic-workspace-id"] != workspace:
            return refusal("anthropic-workspace-id is required for this key")
        schema = sent.get("output_config", {}).get("format", {}).get("schema", {})
        for name, part in schema.get("$defs", {}).items():
            if any(each.get("$ref") == f"#/$defs/{name}" for each in _within(part)):
                return refusal("Invalid schema: recursive schemas are not supported")
        for part in _within(schema):
            if part.keys() & _CLAUDE_LACKS or (part.get("type") == "object" and "additionalProperties" not in part):
                return refusal("Invalid schema: a keyword is not supported, or an object is not closed")
        blocks = [{"type": "text", "text": json.dumps(_held_to(schema, answer))}]
        if schema and fails_to_enforce:
            blocks, stop = [{"type": "text", "text": '{"age": 3}'}], "schema_enforcement_failed"
        elif (last := sent["messages"][-1]["content"][-1])["type"] == "tool_result":
            if sent["messages"][-2]["content"][0].get("signature") != "signed":
                return refusal("the thinking block must be passed back unchanged")
            blocks = [{"type": "text", "text": json.dumps(last["content"])}]
        elif sent.get("tools"):
            use = {"type": "tool_use", "id": "toolu_1", "name": sent["tools"][0]["name"], "input": answer}
            blocks, stop = [{"type": "thinking", "thinking": "hm", "signature": "signed"}, use], "tool_use"
        usage = {"input_tokens": 1000, "cache_read_input_tokens": 500, "output_tokens": 10}
        whole = {"type": "message", "id": "msg_1", "role": "assistant", "model": sent["model"], "usage": usage}
        if not sent.get("stream"):
            return whole | {"content": blocks, "stop_reason": stop}
        return events(
            {"type": "message_start", "message": whole | {"content": []}},
            *(event for index, block in enumerate(blocks) for event in _claude_block(index, block)),
            {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 10}},
            {"type": "message_stop"},
            named=True,
        )

    return serve


def _claude_block(index, block):
    start, delta = {
        "text": ({"text": ""}, {"type": "text_delta", "text": block.get("text")}),
        "thinking": ({"signature": ""}, {"type": "signature_delta", "signature": block.get("signature")}),
        "tool_use": ({"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(block.get("input"))}),
    }[block["type"]]
    yield {"type": "content_block_start", "index": index, "content_block": block | start}
    yield {"type": "content_block_delta", "index": index, "delta": delta}
    yield {"type": "content_block_stop", "index": index}


def deepseek(sent):
    """It thinks unless told not to, for 5,000 tokens, and then wants its thoughts back on every turn."""
    thinks = sent.get("thinking") != {"type": "disabled"}
    if sent.get("response_format", {}).get("type") == "json_schema":
        return failing(400, "This response_format type is unavailable now")
    if thinks and sent["max_tokens"] < 5000:
        return completion("", finish="length", reasoning_content="hm")
    turns = [turn for turn in sent["messages"] if turn["role"] == "assistant"]
    if thinks and sent.get("tools") and not all("reasoning_content" in turn for turn in turns):
        return failing(400, "The reasoning_content in the thinking mode must be passed back to the API.")
    if not sent.get("tools") or sent["messages"][-1]["role"] == "tool":
        return completion('{"age": 31}')
    call = {"id": "call_1", "type": "function", "function": {"name": "add", "arguments": '{"to": 2}'}}
    return completion(tool_calls=[call], finish="tool_calls", reasoning_content="hm")


def gemini(call):
    """Calls "add" twice, in a chunk each. Only the first call is signed, and it has to come back so."""

    def chunk(part, **rest):
        usage = {"promptTokenCount": 9, "candidatesTokenCount": 2, "thoughtsTokenCount": 5}
        return {"candidates": [{"content": {"role": "model", "parts": [part]}, **rest}], "usageMetadata": usage}

    turns = [turn for turn in call.json["contents"] if turn["role"] == "model"]
    if turns and turns[0]["parts"][0].get("thoughtSignature") != "c2lnbmVk":
        message = "Function call is missing a thought_signature in functionCall parts."
        return Reply({"error": {"code": 400, "status": "INVALID_ARGUMENT", "message": message}}, 400)
    if turns or not call.json.get("tools"):
        last = chunk({"text": '{"age": 31}'}, finishReason="STOP")
        return events(last) if "stream" in call.path else last
    first, second = ({"functionCall": {"name": "add", "args": {"to": to}}} for to in (2, 3))
    return events(chunk(first | {"thoughtSignature": "c2lnbmVk"}), chunk(second, finishReason="STOP"))
