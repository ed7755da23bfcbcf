"""The state that passes through a graph, its steps, and running it from a terminal."""

import json
import operator
import os
import re
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any, TypedDict

import httpx2
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt

from sayso.service.export.langgraph_runtime.values import (
    Failure,
    Halt,
    PassingFailure,
    Values,
    as_text,
    calendar,
    convert,
    holds,
    render,
)


class State(TypedDict, total=False):
    """Invoke a graph with `input`, and with `consent` to skip confirmations. It gives `output`."""

    input: Values
    consent: bool
    output: Any
    # What a container shows to its body.
    names: Values
    # What lies upstream of the first steps, and in the end of the last ones.
    trail: Values
    # Which pass through the graph this is, such as "each[2]/".
    prefix: str
    steps: Annotated[Values, operator.or_]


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
        is_left_out = any(step.get("is_left_out") for step in state["steps"].values())
        return {"output": None if is_left_out else outputs[0], "trail": trail}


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
    is_output: bool = False
    retry: tuple[int, float] = (0, 0)
    timeout_s: float = 300
    # Holds the fallback, if the run is to go on after a failure.
    fallback: list[Any] = field(default_factory=list)
    publish: str | None = None
    may_skip_item: bool = False
    error_label: str | None = None
    inner: Any = None

    def __call__(self, state: State) -> State:
        done = state["steps"]
        live = {id: done[id] for id, label in self.after if done[id]["ran"] and done[id]["label"] == label}
        every = [done[id]["trail"] for id, _ in self.after]
        trail = join(every, [step["trail"] for step in live.values()]) if every else dict(state["trail"])
        is_refused = self.is_irreversible and not set(trail["rejections"]) <= set(trail["heeded"])
        if (every and not live) or is_refused:
            return {"steps": {self.id: {"ran": False, "output": None, "trail": trail}}}
        turn = Turn(
            self, visible(state, trail), trail, state.get("consent", False), live, state.get("prefix", "") + self.id
        )
        output = self._attempt(turn)
        if self.publish and not turn.has_failed:
            turn.set_vars({self.publish: output})
        outcome = {"ran": True, "output": output, "label": turn.label, "trail": trail}
        return {"steps": {self.id: outcome | {"is_output": self.is_output, "is_left_out": turn.is_left_out}}}

    def _attempt(self, turn: "Turn", tries: int = 0) -> Any:
        try:
            return self.action(turn)
        except Failure as error:
            if isinstance(error, PassingFailure) and tries < self.retry[0]:
                time.sleep(self.retry[1] * 2**tries)
                return self._attempt(turn, tries + 1)
            if self.error_label:
                turn.label, turn.has_failed = self.error_label, True
                return {"error": {"code": error.code, "message": str(error)}}
            if self.fallback:
                return render(self.fallback[0], turn.names)
            raise Failure(f'at "{self.id}": {error}', error.code) from None


@dataclass
class Turn:
    """A step as it runs."""

    step: Step
    names: Values
    trail: Values
    consent: bool
    incoming: Values
    path: str
    label: str | None = None
    has_failed: bool = False
    is_left_out: bool = False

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
        ended: Values = self.step.inner.invoke(state | {"prefix": f"{self.path}[{names.get('index')}]/"})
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
            if any(each.status_code == 301 for each in reply.history) and reply.request.method != method:
                raise Halt(f'at "{self.step.id}": the address has moved, so the request was probably ignored.')
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            raise PassingFailure(f"no connection: {error}", "CONNECTION_FAILED") from None
        except httpx2.HTTPError as error:
            fault = f"no reply ({type(error).__name__})"
        else:
            if reply.status_code < 400:
                return reply
            fault = f"answered with {reply.status_code}"
            if reply.status_code < 500:
                raise (PassingFailure if reply.status_code in (408, 429) else Failure)(fault, "HTTP_ERROR")
        if self.step.is_irreversible:
            raise Halt(f'at "{self.step.id}": {fault}. It may have happened, so it is not sent again.')
        raise PassingFailure(fault, "HTTP_ERROR")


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
