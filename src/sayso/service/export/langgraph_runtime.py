"""The opening part of every exported LangGraph script. Sayso copies this file, and never imports it.

It repeats Sayso's rules in small, because a script has to run where Sayso is not installed.
"""

import ast
import datetime as dt
import json
import operator
import os
import re
import sys
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Annotated, Any, TypedDict
from urllib.parse import quote
from zoneinfo import ZoneInfo

import httpx2
import minijinja
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph  # noqa: F401
from langgraph.types import Command, interrupt

Values = dict[str, Any]


class State(TypedDict, total=False):
    """Invoke a graph with `input`, and with `consent` to skip confirmations. It gives `output`."""

    input: Values
    consent: bool
    output: Any
    # What a container shows to its body.
    names: Values
    # What lies upstream of the first steps, and in the end of the last ones.
    trail: Values
    steps: Annotated[Values, operator.or_]


class Failure(Exception):
    """A step failed, and its effect did not happen."""


class PassingFailure(Failure):
    """One that is worth another try."""


class Halt(Exception):
    """The run cannot go on, whatever a step's own settings say."""


def as_text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def render(value: Any, names: Values, insert: Callable[[Any], str] | None = None) -> Any:
    """Fill the templates in a value. One placeholder alone keeps its value's type."""
    if isinstance(value, dict):
        return {key: render(inner, names) for key, inner in value.items()}
    if isinstance(value, list):
        return [render(inner, names) for inner in value]
    if not isinstance(value, str) or not ("{{" in value or "{%" in value):
        return value
    inserted: list[Any] = []

    def finalize(inner: Any) -> str:
        inserted.append(inner)
        return (insert or as_text)(inner)

    def total(rows: list[Values], column: str) -> float:
        return float(sum(Decimal(str(row[column])) for row in rows if row[column] is not None))

    templates = minijinja.Environment(undefined_behavior="strict", keep_trailing_newline=True, filters={"total": total})
    templates.finalizer = finalize
    try:
        text = templates.render_str(value, **names)
    except minijinja.TemplateError as error:
        raise Failure(f"cannot work out {value}: {error.detail or error.kind}") from None
    is_alone = len(inserted) == 1 and value.strip().startswith("{{") and value.strip().endswith("}}")
    return inserted[0] if is_alone and not insert else text


def holds(expression: str, names: Values) -> bool:
    return bool(render(expression if expression.lstrip().startswith("{{") else "{{ " + expression + " }}", names))


def convert(value: Any, type: str, options: list[Any]) -> Any:
    text = as_text(value).strip()
    try:
        if type == "number":
            number = Decimal(text.replace(",", ""))
            return int(number) if number == int(number) else float(number)
        if type == "boolean":
            return {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}[text.lower()]
        if type == "date":
            return dt.date.fromisoformat(text).isoformat()
        return {str(option): option for option in options}[text] if type == "select" else as_text(value)
    except (ArithmeticError, KeyError, ValueError):
        raise Failure(f'"{text}" is not a usable {type} value {options or ""}'.strip()) from None


def calendar(name: str, zone: str | None) -> Values:
    now = dt.datetime.now(ZoneInfo(zone)) if zone else dt.datetime.now().astimezone()
    today, day, stamp = now.date(), dt.timedelta(days=1), now.isoformat(timespec="seconds")
    monday, month_end = today - today.weekday() * day, today.replace(day=1) - day
    days = {"today": today, "yesterday": today - day, "tomorrow": today + day, "month_start": today.replace(day=1)}
    days |= {"week_start": monday, "last_week_start": monday - 7 * day, "last_week_end": monday - day}
    days |= {"last_month_start": month_end.replace(day=1), "last_month_end": month_end}
    about = {
        "id": uuid.uuid4().hex,
        "workflow": name,
        "timezone": str(now.tzinfo),
        "started_at": stamp,
        "due_at": stamp,
    }
    months = {"this_month": str(today)[:7], "last_month": str(month_end)[:7]}
    return about | months | {word: str(date) for word, date in days.items()}


def join(every: list[Values], live: list[Values]) -> Values:
    """The trail where edges meet. A variable is kept as [the writer's place in the order, its value]."""
    writes = sorted((pair for trail in every for pair in trail["vars"].items()), key=lambda pair: pair[1][0])
    return {
        "vars": dict(writes),
        "approved": bool(live) and all(trail["approved"] for trail in live),
        "rejections": sorted({id for trail in every for id in trail["rejections"]}),
        "heeded": sorted({id for trail in live for id in trail["heeded"]}),
    }


def visible(state: State, trail: Values) -> Values:
    outputs = {id: step["output"] for id, step in state["steps"].items()}
    return state["names"] | outputs | {"vars": {name: value for name, (_, value) in trail["vars"].items()}}


@dataclass
class Begin:
    """Checks a workflow's inputs. A container's body has no name, and no inputs of its own."""

    name: str | None = None
    zone: str | None = None
    fields: list[Values] = field(default_factory=list)

    def __call__(self, state: State) -> State:
        names, given = state.get("names", {}), dict(state.get("input", {}))
        if self.name:
            inputs = {}
            for each in self.fields:
                value = given.pop(each["name"], None)
                if (value := each["default"] if value is None else value) is None and each["required"]:
                    raise Failure(f'the input "{each["name"]}" is required')
                inputs[each["name"]] = None if value is None else convert(value, each["type"], each["options"])
            if given:
                raise Failure(f"there is no such input: {', '.join(given)}")
            names = {"input": inputs, "run": names.get("run") or calendar(self.name, self.zone)}
        return {"names": names, "trail": state.get("trail") or join([], []), "steps": {}}


@dataclass
class End:
    checks: dict[str, str] = field(default_factory=dict)

    def __call__(self, state: State) -> State:
        trail = join([state["trail"], *(step["trail"] for step in state["steps"].values())], [])
        outputs = [step["output"] for step in state["steps"].values() if step.get("is_output")] or [None]
        if len(outputs) > 1:
            raise Failure("more than one output node ran")
        for name, expectation in self.checks.items():
            if not holds(expectation, visible(state, trail) | {"result": outputs[0]}):
                raise Failure(f'the check "{name}" did not hold: {expectation}')
        return {"output": outputs[0], "trail": trail}


@dataclass
class Step:
    """One node. LangGraph visits every node; one whose incoming edges are all dead records that it was skipped."""

    id: str
    action: Callable[["Turn"], Any]
    rank: int
    props: Values = field(default_factory=dict)
    after: list[tuple[str, str | None]] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    is_irreversible: bool = False
    retry: tuple[int, float] = (0, 0)
    timeout_s: float = 300
    # Holds the fallback, if the run is to go on after a failure.
    fallback: list[Any] = field(default_factory=list)
    publish: str | None = None
    inner: Any = None

    def __call__(self, state: State) -> State:
        done = state["steps"]
        live = {id: done[id] for id, label in self.after if done[id]["ran"] and done[id]["label"] == label}
        every = [done[id]["trail"] for id, _ in self.after]
        trail = join(every, [step["trail"] for step in live.values()]) if every else dict(state["trail"])
        is_refused = self.is_irreversible and not set(trail["rejections"]) <= set(trail["heeded"])
        if (every and not live) or is_refused:
            return {"steps": {self.id: {"ran": False, "output": None, "trail": trail}}}
        turn = Turn(self, visible(state, trail), trail, state.get("consent", False), live)
        output = self._attempt(turn)
        if self.publish:
            turn.set_vars({self.publish: output})
        outcome = {"ran": True, "output": output, "label": turn.label, "trail": trail}
        return {"steps": {self.id: outcome | {"is_output": self.action is do_output}}}

    def _attempt(self, turn: "Turn", tries: int = 0) -> Any:
        try:
            return self.action(turn)
        except Failure as error:
            if isinstance(error, PassingFailure) and tries < self.retry[0]:
                time.sleep(self.retry[1] * 2**tries)
                return self._attempt(turn, tries + 1)
            if self.fallback:
                return render(self.fallback[0], turn.names)
            raise Failure(f'at "{self.id}": {error}') from None


@dataclass
class Turn:
    """A step as it runs."""

    step: Step
    names: Values
    trail: Values
    consent: bool
    incoming: Values
    label: str | None = None

    def __getitem__(self, prop: str) -> Any:
        return render(self.step.props.get(prop), self.names)

    def set_vars(self, values: Values) -> None:
        self.trail["vars"] = self.trail["vars"] | {name: [self.step.rank, value] for name, value in values.items()}

    def ask(self, question: str, details: Any = None, choices: list[str] | None = None) -> Any:
        while True:
            answer = interrupt({"node": self.step.id, "question": question, "details": details, "choices": choices})
            if not choices or answer in choices:
                return answer

    def enter(self, names: Values, variables: Values, inputs: Values | None = None) -> Values:
        trail = self.trail | {"vars": {name: [0, value] for name, value in variables.items()}}
        state = {"names": self.names | names, "trail": trail, "consent": self.consent, "input": inputs or {}}
        ended: Values = self.step.inner.invoke(state)
        return ended

    def ask_model(self, system: str, prompt: str, schema: Values | None = None) -> Any:
        url, model, key = (os.environ.get(f"SAYSO_MODEL{part}") for part in ("_URL", "", "_KEY"))
        if not (url and model):
            raise Failure("set SAYSO_MODEL and SAYSO_MODEL_URL to a model on an OpenAI-compatible endpoint")
        messages = [{"role": role, "content": text} for role, text in (("system", system), ("user", prompt)) if text]
        body: Values = {"model": model, "messages": messages}
        if schema:
            whole = {"type": "object", "properties": schema, "required": list(schema), "additionalProperties": False}
            body["response_format"] = {"type": "json_schema", "json_schema": {"name": "reply", "schema": whole}}
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        reply = self.send("POST", f"{url.rstrip('/')}/chat/completions", json=body, headers=headers).json()
        text = re.sub(r"(?s)<think>.*?</think>", "", reply["choices"][0]["message"]["content"]).strip()
        try:
            return {name: json.loads(text)[name] for name in schema} if schema else text
        except (ValueError, KeyError, TypeError):
            raise Failure(f"the model's reply does not have the fields asked for: {text}") from None

    def choose(self, question: str, labels: list[str]) -> str:
        choice: str = self.ask_model(f"Answer with one of {labels}.", question, {"answer": {"enum": labels}})["answer"]
        if choice not in labels:
            raise Failure(f'the model answered "{choice}", which is none of {labels}')
        return choice

    def send(self, method: str, url: Any, **content: Any) -> httpx2.Response:
        try:
            reply = httpx2.request(method, url, timeout=self.step.timeout_s, follow_redirects=True, **content)
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            raise PassingFailure(f"no connection: {error}") from None
        except httpx2.HTTPError as error:
            fault = f"no reply ({type(error).__name__})"
        else:
            if reply.status_code < 400:
                return reply
            fault = f"answered with {reply.status_code}"
            if reply.status_code < 500:
                raise (PassingFailure if reply.status_code in (408, 429) else Failure)(fault)
        if self.step.is_irreversible:
            raise Halt(f'at "{self.step.id}": {fault}. It may have happened, so it is not sent again.')
        raise PassingFailure(fault)


def do_input(turn: Turn) -> Any:
    return turn.names["input"]


def do_output(turn: Turn) -> Any:
    return turn["value"]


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
            return text if leading and leading.pop() else quote(text, safe="").replace("..", "%2E%2E")

        return dict(render(turn.step.props | {"url": None}, names), url=render(written, names, encoded))

    def fields(values: Values | None) -> Values:
        return {k: list(map(as_text, v)) if isinstance(v, list) else as_text(v) for k, v in (values or {}).items()}

    if turn.step.is_irreversible and not (turn.consent or turn.trail["approved"]):
        shown = filled(dict.fromkeys(os.environ, "••••••"))
        if turn.ask("Send this? It cannot be undone.", shown, ["confirm", "reject"]) == "reject":
            raise Halt(f'at "{turn.step.id}": it was not confirmed.')
    props = filled(dict(os.environ))
    url, added = httpx2.URL(props["url"]), str(httpx2.QueryParams(fields(props.get("query")))).encode()
    reply = turn.send(
        props.get("method", "GET").upper(),
        url.copy_with(query=b"&".join(filter(None, (url.query, added))) or None),
        headers={name: as_text(value).encode() for name, value in props.get("headers", {}).items()},
        json=props.get("json"),
        data=fields(props.get("form")),
        content=None if props.get("body") is None else as_text(props["body"]),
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
            raise Failure(f'"{until}" still did not hold after the last round')
    turn.set_vars(written)
    return output


def do_subflow(turn: Turn) -> Any:
    return turn.enter({}, {}, turn["inputs"])["output"]


def do_approval(turn: Turn) -> Values:
    approved = turn.ask(as_text(turn["title"]), turn["details"], ["approve", "reject"]) == "approve"
    turn.label = "approved" if approved else "rejected"
    if approved:
        turn.trail["approved"] = True
    elif "rejected" in turn.step.labels:
        turn.trail |= {name: [*turn.trail[name], turn.step.id] for name in ("rejections", "heeded")}
    else:
        raise Halt(f'at "{turn.step.id}": the approval was not given.')
    at = dt.datetime.now().astimezone().isoformat(timespec="seconds")
    return {"approved": approved, "decision": turn.label, "by": None, "at": at, "note": None}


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


def main(graph: Any) -> None:
    arguments = sys.argv[1:]
    inputs = dict(argument.partition("=")[::2] for argument in arguments if argument != "--yes")
    graph = graph.builder.compile(checkpointer=InMemorySaver())
    config = {"configurable": {"thread_id": "run"}, "recursion_limit": 20_000}
    try:
        state = graph.invoke({"input": inputs, "consent": "--yes" in arguments}, config)
        while waiting := state.get("__interrupt__"):
            print(as_text(waiting[0].value), file=sys.stderr)
            state = graph.invoke(Command(resume={waiting[0].id: input().strip()}), config)
    except (Failure, Halt) as error:
        sys.exit(f"Failed: {error}")
    except EOFError:
        sys.exit("Stopped: the question above was not answered.")
    print(json.dumps(state["output"]))
