"""The tools of one agent step. Each call is a step of its own, with its journal entry, consent and claim."""

import json
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from sayso.drivers.tools import catalog
from sayso.drivers.tools.arguments import faults, fitted
from sayso.errors import StepError
from sayso.flow.document import Effect
from sayso.flow.values import Table, digest, to_json
from sayso.models import ToolCall, ToolSpec
from sayso.nodes.agents.settings import AgentSettings
from sayso.nodes.step import Step
from sayso.text import Text

_ROWS_SHOWN = 100


@dataclass(frozen=True)
class _Offered:
    spec: ToolSpec
    effect: Effect
    # Arguments that the agent's settings give, and the model cannot.
    fixed: dict[str, Any] = field(default_factory=dict)
    # The type and props of the node that does it, if that is not `tool`.
    node: tuple[str, dict[str, Any]] | None = None


class Toolbox:
    def __init__(self, step: Step, settings: AgentSettings, tables: dict[str, Table], is_small: bool) -> None:
        self._step = step
        self._limit = settings.max_tool_calls
        self._longest_result = 6000 if is_small else 40_000
        self._made: Counter[str] = Counter()
        self._done: dict[str, str] = {}
        self.log: list[dict[str, Any]] = []
        implied = {
            "table_query": bool(tables),
            "read_skill": bool(settings.skills),
            # A small model does better with the passages that it is handed than with searching.
            "knowledge_search": bool(settings.knowledge) and not is_small,
        }
        names = [*settings.tools, *(name for name, is_implied in implied.items() if is_implied and self._limit)]
        self._tools = {name: _offer(catalog.find(step.store, name), settings, tables) for name in names}

    def offer(self, spec: ToolSpec, effect: Effect, type: str, props: dict[str, Any]) -> None:
        """A node as a tool. It gets the model's `arguments` as one more prop."""
        self._tools[spec.name] = _Offered(spec, effect, node=(type, props))

    @property
    def specs(self) -> list[ToolSpec]:
        return [tool.spec for tool in self._tools.values()]

    def refuse_past_limit(self, calls: list[ToolCall]) -> None:
        if len(self.log) + len(calls) > self._limit:
            message = Text(
                f'The agent asked for more than its {self._limit} tool calls. Raise "max_tool_calls", or ask for less.',
                f"智能体要求的工具调用超过了 {self._limit} 次的上限。请调高“max_tool_calls”，或缩小任务。",
            )
            raise StepError("TOOL_LIMIT", message)

    async def answer(self, call: ToolCall) -> str:
        """What to tell the model. A fault that it could mend is told, and any other is raised."""
        result = await self._answer(call)
        self.log.append({"tool": call.name, "arguments": call.arguments, "result": result[:2000]})
        return result

    async def _answer(self, call: ToolCall) -> str:
        if (tool := self._tools.get(call.name)) is None:
            return f'Error: there is no tool "{call.name}". The tools are: {", ".join(self._tools) or "none"}.'
        if not isinstance(call.arguments, dict):
            return "Error: the arguments have to be a JSON object."
        own = {name: value for name, value in call.arguments.items() if name not in tool.fixed}
        arguments = fitted(tool.spec.parameters, own)
        # Before the call, so that nobody is asked to confirm what could not be sent.
        if fault := " ".join(each.en for each in faults(tool.spec.parameters, arguments)):
            return f"Error: {fault}"
        # By content and not by position: if a resumed run plans afresh, a payment is still the same payment.
        mark = digest(call.name, arguments)
        if mark in self._done:
            return f"This was already done, and was not done again. It gave: {self._done[mark]}"
        self._made[mark] += 1
        key = f"{call.name}:{mark[:16]}:{self._made[mark]}"
        # A failure is recorded too, or a replay would make the call again behind the model's back.
        outcome = await self._step.remember(key, lambda: self._call(key, tool, arguments))
        if outcome["succeeded"] and tool.effect is Effect.IRREVERSIBLE:
            self._done[mark] = outcome["text"]
        return str(outcome["text"])

    async def _call(self, key: str, tool: _Offered, arguments: dict[str, Any]) -> dict[str, Any]:
        step = self._step
        step.progress(Text(f"Using {tool.spec.name}…", f"正在调用 {tool.spec.name}…"))
        try:
            type, props = tool.node or ("tool", {"tool": tool.spec.name})
            output = await step.call(key, type, props | {"arguments": arguments | tool.fixed}, tool.effect)
        except StepError as error:
            if error.transient or error.halts or error.code == "REJECTED":
                raise
            return {"succeeded": False, "text": self._shortened(f"Error: {error.message.en}")}
        if output is None:
            is_withheld = step.is_rehearsal and tool.effect is not Effect.READ
            output = "This is a rehearsal, so the call was not made." if is_withheld else "Done, with no result."
        text = (
            output
            if isinstance(output, str)
            else json.dumps(to_json(output, step.tables, _ROWS_SHOWN), ensure_ascii=False)
        )
        return {"succeeded": True, "text": self._shortened(text)}

    def _shortened(self, text: str) -> str:
        left_out = len(text) - self._longest_result
        return f"{text[: self._longest_result]}\n[{left_out:,} more characters are not shown]" if left_out > 0 else text


def _offer(tool: catalog.Tool, settings: AgentSettings, tables: dict[str, Table]) -> _Offered:
    description, properties = tool.description, dict(tool.parameters.get("properties", {}))
    fixed: dict[str, Any] = {}
    if tool.name == "table_query":
        fixed = {"tables": tables}
        described = [
            f"{name} ({table.count} rows): " + ", ".join(map('"{}" {}'.format, table.columns, table.types))
            for name, table in tables.items()
        ]
        description += f" The tables are: {'; '.join(described) or 'none'}."
    elif tool.name == "knowledge_search" and settings.knowledge:
        fixed = {"knowledge": settings.knowledge}
    elif tool.name == "read_skill" and settings.skills:
        properties["skill"] = {"type": "string", "enum": settings.skills}
    parameters = tool.parameters | {
        "properties": {name: schema for name, schema in properties.items() if name not in fixed},
        "required": [name for name in tool.parameters.get("required", []) if name not in fixed],
    }
    return _Offered(ToolSpec(name=tool.name, description=description, parameters=parameters), tool.effect, fixed)
