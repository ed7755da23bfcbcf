"""What each type of node does. A script names these as `do_TYPE`."""

import ast
import datetime as dt
import hashlib
import json
import os
import re
import sys
import time
from typing import Any
from urllib.parse import quote

import httpx2

from sayso.service.export.langgraph_runtime.graph import Turn, visible
from sayso.service.export.langgraph_runtime.values import (
    Failure,
    Halt,
    Values,
    as_text,
    convert,
    holds,
    render,
)


def do_input(turn: Turn) -> Any:
    return turn.names["input"]


def do_output(turn: Turn) -> Any:
    return turn["value"]


def do_fail(turn: Turn) -> None:
    raise Failure(as_text(turn["message"]))


def do_set_var(turn: Turn) -> Any:
    turn.set_vars(values := turn["values"])
    return values


def do_condition(turn: Turn) -> bool:
    if expression := turn.step.props.get("expression"):
        turn.label = "yes" if holds(expression, turn.names) else "no"
    else:
        turn.label = turn.choose(as_text(turn["question"]), ["yes", "no"])
    return turn.label == "yes"


def do_router(turn: Turn) -> str:
    labels = turn.step.labels
    value = (
        turn.choose(as_text(turn["prompt"]), labels)
        if turn.step.props.get("prompt")
        else as_text(turn["value"]).strip()
    )
    turn.label = value if value in labels else "default"
    if turn.label not in labels:
        raise Failure(f'no branch is labelled "{value}"')
    return turn.label


def do_merge(turn: Turn) -> Any:
    by_id = {id: step["output"] for id, step in turn.incoming.items()}
    values, mode = list(by_id.values()), turn["mode"] or "first"
    if mode != "concat":
        return {"first": next(iter(values), None), "array": values, "object": by_id}[mode]
    if any(isinstance(value, list) for value in values):
        return [entry for value in values for entry in (value if isinstance(value, list) else [value])]
    return "".join(map(as_text, values))


def do_function(turn: Turn) -> Any:
    code, context = turn.step.props["code"], json.dumps({"input": turn["input"], "vars": turn.names["vars"]})
    try:
        if turn["language"] == "python":
            module: Any = ast.parse("def body(ctx): pass")
            module.body[0].body = ast.parse(code.strip("\n")).body or module.body[0].body
            exec(ast.unparse(module), scope := dict[str, Any]())
            return json.loads(json.dumps(scope["body"](type("Context", (), json.loads(context))), default=str))
        import quickjs

        call = "(code, ctx) => JSON.stringify(new Function('ctx', code)(JSON.parse(ctx)) ?? null)"
        return json.loads(quickjs.Context().eval(call)(code, context))
    except ImportError:
        raise
    except Exception as error:
        raise Failure(f"the code failed: {error}") from None


def do_http_request(turn: Turn) -> Values:
    def filled(secrets: Values) -> Values:
        names, written = turn.names | {"secrets": secrets}, turn.step.props["url"].strip()
        leading = [written.startswith("{{")]

        def encoded(value: Any) -> str:
            text = as_text(value)
            if leading and leading.pop():
                return text
            return text.replace(".", "%2E") if text in (".", "..") else quote(text, safe="")

        return dict(render(turn.step.props | {"url": None}, names), url=render(written, names, encoded))

    def fields(values: Values | None) -> Values:
        return {k: list(map(as_text, v)) if isinstance(v, list) else as_text(v) for k, v in (values or {}).items()}

    if turn.step.is_irreversible and not (turn.consent or turn.trail["approved"]):
        shown = filled(dict.fromkeys(os.environ, "••••••"))
        if turn.ask("Send this? It cannot be undone.", shown, ["confirm", "reject"]) == "reject":
            raise Halt(f'at "{turn.step.id}": it was not confirmed.')
    props = filled(dict(os.environ))
    url, added = httpx2.URL(props["url"]), str(httpx2.QueryParams(fields(props.get("query")))).encode()
    headers = {name.lower(): as_text(value).strip() for name, value in props.get("headers", {}).items()}
    if turn.step.is_irreversible:
        headers.setdefault(
            "idempotency-key", hashlib.sha256(f"{turn.names['run']['id']} {turn.path}".encode()).hexdigest()[:32]
        )
    sent = props.get("body")
    is_structured = isinstance(sent, dict | list)
    form, parts = fields(props.get("form")), []
    if form and headers.get("content-type", "").lower().startswith("multipart/form-data"):
        parts = [(name, (None, each)) for name, v in form.items() for each in (v if isinstance(v, list) else [v])]
        del headers["content-type"]
    reply = turn.send(
        props.get("method", "GET").upper(),
        url.copy_with(query=b"&".join(filter(None, (url.query, added))) or None),
        headers={name: value.encode() for name, value in ({"user-agent": "Sayso"} | headers).items()},
        json=sent if is_structured else props.get("json"),
        data=None if parts else form,
        files=parts,
        content=None if sent is None or is_structured else as_text(sent),
    )
    try:
        is_json = "json" in reply.headers.get("content-type", "") or reply.text.lstrip().startswith(("{", "["))
        body = reply.json() if is_json else reply.text
    except ValueError:
        body = reply.text
    for part in re.findall(r"[^.\[\]$]+", props.get("path") or ""):
        try:
            body = body[int(part)] if isinstance(body, list) else body[part]
        except (LookupError, TypeError, ValueError):
            raise (Halt if turn.step.is_irreversible else Failure)(f'the reply has no "{part}"') from None
    return {"status": reply.status_code, "headers": dict(reply.headers), "body": body}


def do_foreach(turn: Turn) -> list[Any]:
    if not isinstance(items := turn["items"], list):
        raise Failure("items has to be a list")
    results: list[Any] = []
    for index, item in enumerate(items):
        previous = results[-1] if results and turn["concurrency"] in (None, 1) else None
        try:
            names = {turn["as"] or "item": item, "index": index, "previous": previous}
            results.append(turn.enter(names, turn.names["vars"])["output"])
        except Failure as error:
            if turn["on_item_error"] != "continue":
                raise
            print(f"Item {index + 1} failed {error}", file=sys.stderr)
            results.append(None)
    return results


def do_loop(turn: Turn) -> Any:
    until, output, written = turn.step.props.get("until"), None, dict[str, Any]()
    for index in range(turn["max_iterations"] or 100):
        ended: Any = turn.enter({"index": index, "previous": output}, turn.names["vars"] | written)
        output = ended["output"]
        written |= {name: value for name, (rank, value) in ended["trail"]["vars"].items() if rank}
        if until and holds(until, visible(ended, ended["trail"]) | {"result": output}):
            break
    else:
        if until:
            if turn["on_limit"] == "fail":
                raise Failure(f'"{until}" still did not hold after the last round', "LOOP_LIMIT")
            print(f'"{until}" still did not hold after the last round', file=sys.stderr)
    turn.set_vars(written)
    return output


def do_subflow(turn: Turn) -> Any:
    return turn.enter({}, {}, turn["inputs"])["output"]


def do_approval(turn: Turn) -> Values:
    approved = turn.ask(as_text(turn["title"]), turn["details"], ["approve", "reject"]) == "approve"
    turn.label = "approved" if approved else "rejected"
    if approved:
        turn.trail["approved"] = True
    elif "rejected" in turn.step.labels or turn.step.may_skip_item:
        turn.is_left_out = "rejected" not in turn.step.labels
        turn.trail |= {name: [*turn.trail[name], turn.step.id] for name in ("rejections", "heeded")}
    else:
        raise Halt(f'at "{turn.step.id}": the approval was not given.')
    at = dt.datetime.now().astimezone().isoformat(timespec="seconds")
    given = {"by": None, "at": at, "note": None}
    approvals = [given | {"level": 1, "in_place_of": None}] * approved
    return {"approved": approved, "decision": turn.label, **given, "approvals": approvals}


def do_ask(turn: Turn) -> Any:
    answer = turn.ask(as_text(turn["question"]), choices=turn["options"])
    return convert(answer, turn["type"] or "text", turn["options"] or [])


def do_wait(turn: Turn) -> None:
    time.sleep(float(turn["seconds"]))


def do_agent(turn: Turn) -> Any:
    return turn.ask_model(as_text(turn["instructions"]), as_text(turn["prompt"]))


def do_extract(turn: Turn) -> Any:
    kinds = {"number": "number", "integer": "integer", "boolean": "boolean", "list": "array"}
    schema = {each["name"]: {"type": [kinds.get(each.get("type"), "string"), "null"]} for each in turn["fields"]}
    task = f"Give these fields of the text as JSON, with null for what it does not say: {as_text(turn['fields'])}"
    return turn.ask_model(task, as_text(turn["text"]), schema)
