"""A Dify app as a Sayso workflow."""

import json
import re
from collections.abc import Sequence
from graphlib import TopologicalSorter
from itertools import pairwise
from typing import Any

from sayso.service.importing.dify_nodes import MAKERS, Data, Made, condition, placeholder
from sayso.service.importing.dify_tools import tool
from sayso.service.importing.translation import (
    CHAT_FIELDS,
    MISSHAPEN,
    NO_EQUAL,
    UNREADABLE,
    Node,
    Translation,
    UntranslatableError,
    literal,
    named,
    unsupported,
)
from sayso.text import Text

_VARIABLE = re.compile(r"\{\{#([\w.-]+)#\}\}")
_INPUT_TYPES = {"paragraph": "textarea", "number": "number", "select": "select", "checkbox": "boolean"}
_SYSTEM = {"query": "input.message", "files": "input.files", "workflow_run_id": "run.id"}


class DifyTranslation(Translation):
    format = "dify"

    @staticmethod
    def parts(raw: dict[str, Any], name: str) -> list[dict[str, Any]]:
        return [raw | {"name": named(raw["app"].get("name"), name)}]

    def translate(self) -> None:
        app = self.raw["app"]
        self.is_chat = "chat" in app["mode"]
        workflow = self.raw.get("workflow") or _as_workflow(self.raw["model_config"], self.is_chat)
        self.nodes = {str(each["id"]): each for each in workflow["graph"]["nodes"] if each["data"].get("type")}
        self.wires = [
            each for each in workflow["graph"]["edges"] if {each["source"], each["target"]} <= self.nodes.keys()
        ]
        self.settings = {each["name"]: each for each in workflow.get("environment_variables") or ()}
        # A template's own variables would hide a node of the same name.
        for node in self.nodes.values():
            for each in node["data"].get("variables") or () if node["data"]["type"] == "template-transform" else ():
                self.new_id(each["variable"])
        self.ids = {
            key: self.new_id(node["data"].get("title") or node["data"]["type"], key) for key, node in self.nodes.items()
        }
        self.outputs: dict[str, dict[str, str]] = {}
        self.may_be_skipped: set[str] = set()
        self.batches: list[str] = []
        self.fields: list[Data] = [*CHAT_FIELDS] if self.is_chat else []
        self.conversation = {each["name"]: each for each in workflow.get("conversation_variables") or ()}
        self.counts_turns = "dialogue_count" in str(self.nodes)
        nodes, edges = self._graph(None)
        if self.conversation or self.counts_turns:
            self._keep_conversation(nodes, edges)
        ends = [key for key in self._order(None) if self.nodes[key]["data"]["type"] in ("end", "answer")]
        values = ", ".join(self.value([key, "output"]) for key in ends)
        value = f"[{values}] | reject('none') | " + ("join" if self.is_chat else "first | default(none)")
        nodes.append({"id": (done := self.new_id("done")), "type": "output", "props": {"value": placeholder(value)}})
        edges += [{"from": self.ids[key], "to": done} for key in ends]
        self.document = {"name": self.raw["name"], "nodes": nodes, "edges": edges}
        if app.get("description"):
            self.document["description"] = str(app["description"])
        if self.is_chat:
            self.note("Publish it, and turn on its chat page.", "请发布它，并开启对话页。")

    def _keep_conversation(self, nodes: list[Node], edges: list[dict[str, str]]) -> None:
        """Recalled after the start, and kept after every last node."""
        recall, naming, keep = (self.new_id(words) for words in ("recall", "variables", "keep"))
        start = next(node["id"] for node in nodes if node["type"] == "input")
        lasts = [node["id"] for node in nodes if node["id"] not in {edge["from"] for edge in edges}]
        first = {self.variable(["conversation", name]): its["value"] for name, its in self.conversation.items()}
        values = {name: placeholder(json.dumps(value, ensure_ascii=False)) for name, value in first.items()}
        kept = {name: placeholder(f"vars.{name}") for name in first} | {"turns": placeholder("vars.turns + 1")}
        props = {"does": "recall", "history": placeholder("input.history")}
        nodes += [
            {"id": recall, "type": "conversation_values", "props": props | {"values": values | {"turns": 1}}},
            {
                "id": naming,
                "type": "set_var",
                "props": {"values": {name: placeholder(f"{recall}.{name}") for name in kept}},
            },
            {"id": keep, "type": "conversation_values", "props": {"does": "keep", "values": kept}},
        ]
        for edge in (edge for edge in edges if edge["from"] == start):
            edge["from"] = naming
        edges += [
            {"from": start, "to": recall},
            {"from": recall, "to": naming},
            *({"from": id, "to": keep} for id in lasts),
        ]

    def variable(self, selector: Sequence[str]) -> str:
        key, name = map(str, selector)
        if key == "conversation" and name in self.conversation:
            return f"conversation_{name}"
        return f"{self.ids[key]}_{name}"

    def value(self, selector: Sequence[str]) -> str:
        key, name, *path = map(str, selector)
        if (key, name) == ("sys", "dialogue_count"):
            return "vars.turns"
        if key == "conversation" or (key in self.nodes and self.nodes[key]["data"]["type"] == "loop"):
            return f"vars.{self.variable([key, name])}" + "".join(map(_field, path))
        if key == "sys" and name in _SYSTEM:
            wanted = (
                CHAT_FIELDS[0]
                if name == "query"
                else {"name": "files", "type": "file", "multiple": True, "required": False}
            )
            self.fields += [wanted] * (name != "workflow_run_id" and wanted not in self.fields)
            return _SYSTEM[name]
        if key == "env":
            setting = self.settings[name]
            return (
                f"secrets.{name}"
                if setting["value_type"] == "secret"
                else json.dumps(setting["value"], ensure_ascii=False)
            )
        if key not in self.nodes:
            raise unsupported(f"{key}.{name}")
        id, kind = self.ids[key], self.nodes[key]["data"]["type"]
        if kind == "start":
            return self.value(name.split(".")) if name.startswith("sys.") else f"input{_field(name)}"
        if key in self.batches:
            if name == "index" and key != self.batches[-1]:
                raise unsupported("index")
            return ("index" if name == "index" else f"{id}_item") + "".join(map(_field, path))
        outputs = self.outputs.get(key, {})
        if name == "context" and name not in outputs:
            name = "result"
        found = outputs.get(name, id + _field(name)) + "".join(map(_field, path))
        return f"({found} if {id} is not none else none)" if key in self.may_be_skipped and found != id else found

    def text(self, text: str, context: str = "") -> str:
        def filled(name: str) -> str:
            return (context and placeholder(context)) if name == "context" else placeholder(self.value(name.split(".")))

        return "".join(filled(piece) if at % 2 else literal(piece) for at, piece in enumerate(_VARIABLE.split(text)))

    def _order(self, parent: str | None) -> list[str]:
        own = [key for key, node in self.nodes.items() if node.get("parentId") == parent]
        own = [key for key in own if self.nodes[key]["data"]["type"] not in ("iteration-start", "loop-start")]
        before = {key: [w["source"] for w in self.wires if w["target"] == key and w["source"] in own] for key in own}
        return list(TopologicalSorter(before).static_order())

    def _graph(self, parent: str | None) -> tuple[list[Node], list[dict[str, str]]]:
        nodes: list[Node] = []
        edges: list[dict[str, str]] = []
        labels: dict[str, dict[str, str]] = {}
        order = self._order(parent)
        for key in order:
            arriving = [wire for wire in self.wires if wire["target"] == key and wire["source"] in order]
            sources = {wire["source"] for wire in arriving}
            if any(labels[source] or source in self.may_be_skipped for source in sources):
                self.may_be_skipped.add(key)
            made, labels[key] = self._made(key, bool(arriving) or parent is not None)
            nodes += made
            edges += [{"from": one["id"], "to": other["id"]} for one, other in pairwise(made)]
            for wire in arriving:
                branches = labels[wire["source"]]
                if not branches or wire["sourceHandle"] in branches:
                    label = branches and branches[wire["sourceHandle"]]
                    edge = {"from": self.ids[wire["source"]], "to": made[0]["id"]} | ({"label": label} if label else {})
                    edges += [edge] * (edge not in edges)
        for key, branches in labels.items():
            # A router fails on a value that has no branch, where Dify just ends.
            taken = {edge.get("label") for edge in edges if edge["from"] == self.ids[key]}
            for label in (label for label in branches.values() if label and label not in taken and label != "error"):
                nodes.append({"id": (id := self.new_id("nothing", key)), "type": "merge"})
                edges.append({"from": self.ids[key], "to": id, "label": label})
        return nodes, edges

    def _made(self, key: str, is_reached: bool) -> tuple[list[Node], dict[str, str]]:
        data, id = self.nodes[key]["data"], self.ids[key]
        kind, name = data["type"], str(data.get("title") or data["type"])
        try:
            if key in self.refused:
                raise UntranslatableError(self.refused[key])
            if kind == "start":
                self.fields += map(_input, data.get("variables") or ())
                return [{"id": id, "type": "input", "name": name, "props": {"fields": self.fields}}], {}
            if not is_reached:
                raise UntranslatableError(
                    Text("Nothing leads to it, so it never ran.", "没有连线通向它，它原来也不会运行。")
                )
            holders = {"iteration": self._iteration, "loop": self._loop}
            if kind not in MAKERS | holders and kind != "tool":
                raise UntranslatableError(NO_EQUAL)
            if kind == "assigner" and self.batches:
                # What is set in a For each stays with its item.
                raise unsupported("assigner")
            made = holders[kind](key, data) if kind in holders else MAKERS.get(kind, tool)(self, data)
            return self._nodes(key, name, data, made)
        except UntranslatableError as error:
            reason = error.args[0]
        except MISSHAPEN:
            reason = UNREADABLE
        inside = [node["data"] for node in self.nodes.values() if node.get("parentId") == key]
        self.outputs.pop(key, None)
        type = f"{kind}:{data['tool_name']}" if kind == "tool" and "tool_name" in data else kind
        return [self.gap(id, name, type, reason, data | ({"steps": inside} if inside else {}))], {}

    def _nodes(self, key: str, name: str, data: Data, made: Made) -> tuple[list[Node], dict[str, str]]:
        id = self.ids[key]
        if made.type == "set_var" and "@" in made.props["values"]:
            made.props["values"] = {id: made.props["values"]["@"]}
        node: Node = {"id": id, "type": made.type, "name": name, "props": made.props}
        node |= {"effect": made.effect} if made.effect else {}
        nodes, first = [node], id
        if made.then:
            node["id"] = first = self.new_id(f"{id} {made.type}", key)
            type, props = made.then
            fed = {"input": props["input"].replace("@@", first)} if "input" in props else {}
            nodes.append({"id": id, "type": type, "props": props | fed})
        self.outputs[key] = {output: its.replace("@@", first).replace("@", id) for output, its in made.outputs.items()}
        self.to_do |= dict.fromkeys(made.notes)
        if (retry := data.get("retry_config") or {}).get("retry_enabled"):
            node["retry"] = {"count": min(int(retry["max_retries"]), 5), "delay_s": int(retry["retry_interval"]) / 1000}
        if not (strategy := data.get("error_strategy")):
            return nodes, made.labels
        if made.labels or made.then or strategy not in ("fail-branch", "default-value"):
            raise unsupported(strategy)
        if strategy == "default-value":
            node |= {"on_error": "continue", "fallback": {"has_failed": True}}
            for each in data["default_value"]:
                usual = (
                    json.loads(each["value"])
                    if each["type"] != "string" and isinstance(each["value"], str)
                    else each["value"]
                )
                given = self.outputs[key].get(each["key"], id + _field(each["key"]))
                failed = f"{id} is mapping and 'has_failed' in {id}"
                self.outputs[key][each["key"]] = f"({json.dumps(usual, ensure_ascii=False)} if {failed} else {given})"
            return nodes, {}
        self.outputs[key] |= {"error_message": f"{id}.error.message", "error_type": f"{id}.error.code"}
        return nodes, {"source": "", "success-branch": "", "fail-branch": "error"}

    def _body(self, key: str, nodes: list[Node], edges: list[dict[str, str]], value: str) -> Data:
        if any(self.nodes[inner]["data"]["type"] == "answer" for inner in self._order(key)):
            raise unsupported("answer")
        end = self.new_id(f"{self.ids[key]} result", key)
        edges += [
            {"from": node["id"], "to": end} for node in nodes if node["id"] not in {edge["from"] for edge in edges}
        ]
        return {
            "nodes": [*nodes, {"id": end, "type": "output", "props": {"value": placeholder(value)}}],
            "edges": edges,
        }

    def _loop(self, key: str, data: Data) -> Made:
        values = {
            self.variable([key, each["label"]]): placeholder(
                self.value(each["value"])
                if each["value_type"] == "variable"
                else each["value"]
                if each["var_type"] != "string" and isinstance(each["value"], str)
                else json.dumps(each["value"], ensure_ascii=False)
            )
            for each in data.get("loop_variables") or ()
        }
        nodes, edges = self._graph(key)
        joiner = " or " if data.get("logical_operator") == "or" else " and "
        tests = [joiner.join(condition(self, each) for each in data.get("break_conditions") or ())]
        tests += [
            f"{self.ids[it]} is not none" for it in self._order(key) if self.nodes[it]["data"]["type"] == "loop-end"
        ]
        body = self._body(key, nodes, edges, " or ".join(f"({test})" for test in tests if test) or "false")
        props = {"body": body, "max_iterations": data["loop_count"]} | ({"until": "result"} if any(tests) else {})
        return Made("set_var", {"values": values or {"@": True}}, then=("loop", props))

    def _iteration(self, key: str, data: Data) -> Made:
        if (on_error := data.get("error_handle_mode", "terminated")) not in ("terminated", "continue-on-error"):
            raise unsupported(on_error)
        items = placeholder(self.value(data["iterator_selector"]))
        self.batches.append(key)
        try:
            nodes, edges = self._graph(key)
            body = self._body(key, nodes, edges, self.value(data["output_selector"]))
        finally:
            self.batches.pop()
        props = {"items": items, "as": f"{self.ids[key]}_item", "body": body}
        props |= {"concurrency": data.get("parallel_nums", 10)} if data.get("is_parallel") else {}
        props |= {"on_item_error": "continue"} if on_error != "terminated" else {}
        return Made("foreach", props, {"output": "@"})


def _field(name: str) -> str:
    return f".{name}" if name.isidentifier() else f"[{json.dumps(name, ensure_ascii=False)}]"


def _input(variable: Data) -> Data:
    kind = variable["type"]
    field = {"name": variable["variable"], "type": "file" if "file" in kind else _INPUT_TYPES.get(kind, "text")}
    extras = {"options": kind == "select" and variable["options"], "multiple": kind == "file-list"}
    extras |= {"default": variable.get("default"), "label": literal(str(variable.get("label") or ""))}
    return field | {"required": bool(variable.get("required"))} | {name: its for name, its in extras.items() if its}


def _as_workflow(config: Data, is_chat: bool) -> dict[str, Any]:
    """An app that is one prompt, as the workflow that does the same."""
    variables = [{"type": kind} | its for each in config.get("user_input_form") or () for kind, its in each.items()]
    prompt = re.sub(r"\{\{(\w+)\}\}", r"{{#start.\1#}}", config.get("pre_prompt") or "")
    llm = {"model": config["model"], "prompt_template": [{"role": "system", "text": prompt}], "memory": {"window": {}}}
    tools = (config.get("agent_mode") or {}).get("tools") or []
    sets = ((config.get("dataset_configs") or {}).get("datasets") or {}).get("datasets") or []
    outputs = [{"variable": "text", "value_selector": ["llm", "text"]}]
    steps: dict[str, Data] = {
        "start": {"type": "start", "variables": variables},
        **{
            f"tool{at}": {"type": "agent-tool", "title": each.get("tool_name"), "tool": each}
            for at, each in enumerate(tools)
        },
        **({"knowledge": {"type": "datasets", "datasets": sets}} if sets else {}),
        "llm": {"type": "llm"} | llm
        if config.get("prompt_type") != "advanced"
        else {"type": "advanced-prompt"} | config,
        "end": {"type": "answer", "answer": "{{#llm.text#}}"} if is_chat else {"type": "end", "outputs": outputs},
    }
    wires = [{"source": source, "target": target} for source, target in zip(steps, list(steps)[1:], strict=False)]
    return {"graph": {"nodes": [{"id": id, "data": data} for id, data in steps.items()], "edges": wires}}
