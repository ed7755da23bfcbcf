"""An n8n workflow as a Sayso one. Lists of items flow as they did there, and Sayso's own nodes do the acting."""

import json
import zoneinfo
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from graphlib import TopologicalSorter
from itertools import pairwise
from typing import Any

from sayso.service.importing.n8n_code import environment_in, names_in, needs_the_run, refuse_what_the_sandbox_lacks
from sayso.service.importing.n8n_graph import N8nGraph, Wire
from sayso.service.importing.n8n_models import is_setting
from sayso.service.importing.n8n_nodes import TOLERANT, reads_a_file, work_of
from sayso.service.importing.n8n_parts import parts_of, triggers_of
from sayso.service.importing.n8n_triggers import start_of
from sayso.service.importing.n8n_work import Around, Work, kind_of, only
from sayso.service.importing.translation import (
    CHAT_FIELDS,
    MISSHAPEN,
    NO_EQUAL,
    UNREADABLE,
    Node,
    Translation,
    UntranslatableError,
    edges,
    named,
    unsupported,
)
from sayso.text import Text

MAX_ROUNDS = 1000
_MERGES_ROUNDS = Text(
    "It merges items of different rounds of a loop. Merge before the loop, or after it.",
    "它合并了循环中不同轮次的数据。请在循环之前或之后合并。",
)
Links = list[tuple[str, str]]


@dataclass(frozen=True)
class _Place:
    """Where in the document a node is."""

    # By each Loop Over Items around it that is a For each, what its batch is called.
    batches: Mapping[str, str] = field(default_factory=dict)
    # The nodes of the Repeat that it is in, in order.
    circle: tuple[str, ...] = ()


class N8nTranslation(Translation):
    format = "n8n"

    @staticmethod
    def parts(raw: dict[str, Any], name: str) -> list[dict[str, Any]]:
        return parts_of(raw, named(raw.get("name"), name))

    def translate(self) -> None:
        self.graph = graph = N8nGraph(self.raw)
        self.ids = {name: self.new_id(name, name) for name in graph.nodes}
        # By node, the expression for what it gave. That changes once the Repeat that it is in has ended.
        self.outputs = dict(self.ids)
        self.fields: dict[str, dict[str, Any]] = {}
        self.absorbed: set[str] = set()
        self.reasons: dict[str, Text] = {}
        self.start, self.environment = self.new_id("inputs"), self.new_id("environment")
        self.triggers = triggers_of(graph)
        firsts = {kind_of(graph.nodes[name]): graph.nodes[name].get("parameters", {}) for name in self.triggers}
        self.is_chat = "chatTrigger" in firsts
        self.attached = {
            name: [graph.nodes[each] for each in its if not graph.nodes[each].get("disabled")]
            for name, its in graph.attached.items()
        }
        self.variables = environment_in(self.raw["nodes"], secret=False)
        helpers = {name for names in graph.attached.values() for name in names} - {wire.target for wire in graph.wires}
        helpers |= {name for name, node in graph.nodes.items() if is_setting(node)}
        nodes, links, ends = self._graph([name for name in graph.order if name not in helpers], _Place())
        nodes += self._left_over([name for name in graph.order if name in helpers - self.absorbed])
        if self.variables:
            values = dict.fromkeys(self.variables)
            nodes.insert(0, {"id": self.environment, "type": "set_var", "props": {"values": values}})
            links = [(self.environment if source == self.start else source, target) for source, target in links]
            links.append((self.start, self.environment))
            self.note(
                f'Fill in what n8n took from its environment, in the step "{self.environment}".',
                f"请在步骤“{self.environment}”中填写 n8n 原来从环境变量读取的值。",
            )
        if len(self.triggers) > 1:
            self.fields["trigger"] = {"type": "select", "options": self.triggers, "default": self.triggers[0]}
            self.note(
                'It had several triggers. The input "trigger" says which one starts a run.',
                "它有多个触发器，由输入“trigger”决定从哪个开始。",
            )
            self.fields = {name: its | {"required": False} for name, its in self.fields.items()}
        fields = [{"name": name} | its for name, its in self.fields.items()]
        result, does = self.new_id("last items"), "result:chat" if self.is_chat else "result"
        last = [_step(result, does, inputs=[{"node": f"{{{{ {value} }}}}"} for value in ends.values()])]
        if firsts.get("webhook", {}).get("responseMode") == "lastNode":
            body = f"{{{{ {result}['items'] | first | default({{}}) }}}}"
            last.append({"id": self.new_id("reply"), "type": "webhook_reply", "props": {"body": body}})
        last.append({"id": self.new_id("done"), "type": "output", "props": {"value": f"{{{{ {result}.result }}}}"}})
        links += [*((id, result) for id in ends), *pairwise(each["id"] for each in last)]
        start = {"id": self.start, "type": "input", "props": {"fields": fields}}
        notes = (
            each.get("parameters", {}).get("content") for each in self.raw["nodes"] if kind_of(each) == "stickyNote"
        )
        self.document = {
            "name": self.raw["name"],
            "nodes": [start, *nodes, *last],
            "edges": edges(links),
        }
        if description := "\n\n".join(map(str, filter(None, notes))):
            self.document["description"] = description
        settings = self.raw.get("settings") or {}
        if settings.get("timezone") in zoneinfo.available_timezones():
            self.document["timezone"] = settings["timezone"]
        if settings.get("errorWorkflow"):
            self.note(
                "It had an error workflow. Set Notify on the Workflow tab.",
                "它设置了错误工作流。请在“工作流”页签中设置通知。",
            )

    def _left_over(self, helpers: list[str]) -> Iterator[Node]:
        """Attached nodes that did not become settings. A gap shows the plain ones that were attached to it."""
        used = {name for names in self.graph.attached.values() for name in names}
        for name in helpers:
            node = self.graph.nodes[name]
            if node.get("disabled") or (is_setting(node) and name not in used):
                self.note(f'"{name}" was not in use, and was left out.', f"“{name}”原来没有使用，因此没有导入。")
            elif not is_setting(node):
                yield self._gap(name, self.reasons.get(name, NO_EQUAL))

    def _gap(self, name: str, reason: Text) -> Node:
        node = self.graph.nodes[name]
        settings = {"parameters": node.get("parameters"), "credentials": node.get("credentials")}
        settings |= {each["name"]: each.get("parameters") for each in self.attached.get(name, ()) if is_setting(each)}
        return self.gap(self.ids[name], name, node["type"], reason, {k: v for k, v in settings.items() if v})

    def _units(self, names: list[str], place: _Place) -> list[list[str]]:
        """Each node alone, or with those that it repeats, after whatever feeds any of them."""
        graph, among = self.graph, set(names)
        heads = {wire.target for wire in graph.returns if {wire.source, wire.target} <= among and not place.circle}
        if not heads:
            return [[name] for name in names]
        head_of: dict[str, str] = {}
        for name in (name for name in names if name in heads):
            if name not in head_of:
                members = {name, *(self._batch_body(name) or graph.circle_of(name, among))}
                head_of |= dict.fromkeys(members, name)
        units: dict[str, list[str]] = {}
        for name in names:
            units.setdefault(head_of.setdefault(name, name), []).append(name)
        sorter = TopologicalSorter(dict.fromkeys(units, ()))
        for wire in (wire for wire in graph.wires if {wire.source, wire.target} <= among):
            sorter.add(head_of[wire.target], *{head_of[wire.source]} - {head_of[wire.target]})
        sorter.prepare()
        order, ready = [], list[str]()
        while ready := sorted([*ready, *sorter.get_ready()], key=names.index):
            order.append(ready.pop(0))
            sorter.done(order[-1])
        return [units[head] for head in order]

    def _batch_body(self, name: str) -> set[str] | None:
        """The nodes that a Loop Over Items repeats, if a For each does the same."""
        node = self.graph.nodes[name]
        if kind_of(node) != "splitInBatches" or node["typeVersion"] < 3 or node.get("disabled") or name in self.refused:
            return None
        if node["parameters"].get("options", {}).get("reset") or (body := self.graph.body_of(name)) is None:
            return None
        code = json.dumps([self.graph.nodes[each].get("parameters") for each in body])
        is_named = any(
            body.intersection(self._names(other)) for other in self.graph.nodes.keys() - self.graph.with_attached(body)
        )
        return None if is_named or ".context" in code or "$runIndex" in code else body

    def _graph(self, names: list[str], place: _Place) -> tuple[list[Node], Links, dict[str, str]]:
        """Nodes, edges, and by each last node the expression for its items."""
        graph, nodes, links, acting = self.graph, list[Node](), Links(), []
        head_of, first, last = dict[str, str](), {}, {}
        repeats = {wire.target for wire in graph.returns if wire.source in names and not place.circle}
        for unit in self._units(names, place):
            head = unit[0]
            if head not in repeats:
                made = self._made(head, place)
            else:
                made = self._for_each(head, unit[1:], place) if self._batch_body(head) else self._repeat(unit, place)
            nodes += made
            links += pairwise(each["id"] for each in made)
            head_of |= dict.fromkeys(unit, head)
            first[head], last[head] = made[0]["id"], made[-1]["id"]
            if head in self.triggers:
                links.append((self.start, first[head]))
            elif made[1:] or head in repeats:
                acting.append(head)
        wires = [(head_of[w.source], head_of[w.target]) for w in graph.wires if {w.source, w.target} <= head_of.keys()]
        wires = [(source, target) for source, target in wires if source != target]
        ends = {last[head]: self.outputs[head] for head in first if head not in {source for source, _ in wires}}
        # One branch runs after another in n8n, which matters to what acts, and to what names another branch.
        rank = {head: at for at, head in enumerate(first)}
        pairs = [(head_of[other], head_of[name]) for name in head_of for other in self._names(name) if other in head_of]
        pairs = [(source, target) for source, target in [*pairwise(acting), *pairs] if rank[source] < rank[target]]
        wires += [pair for pair in pairs if pair[1] not in graph.reached([pair[0]])]
        return nodes, links + [(last[source], first[target]) for source, target in wires], ends

    def _names(self, name: str) -> list[str]:
        return names_in([self.graph.nodes[part].get("parameters") for part in self.graph.with_attached({name})])

    def _made(self, name: str, place: _Place) -> list[Node]:
        """The nodes that stand for one, in a line."""
        node = self.graph.nodes[name]
        try:
            if name in self.refused:
                raise UntranslatableError(self.refused[name])
            if node.get("disabled"):
                return [self._own_step(name, Work("noOp", {}), place)]
            if name in self.triggers:
                return self._trigger(name, node)
            if kind_of(node) == "splitInBatches":
                only(node["parameters"].get("options"), "reset")
                return [self._own_step(name, Work("nextBatch", node["parameters"]), place)]
            work = work_of(node, self._around(name))
            made = self._working(name, node, work, place)
        except UntranslatableError as error:
            return [self._gap(name, error.args[0])]
        except MISSHAPEN:
            return [self._gap(name, UNREADABLE)]
        self.absorbed.update(work.absorbs)
        self.reasons |= work.refuses
        self.to_do |= dict.fromkeys(work.notes)
        return made

    def _around(self, name: str) -> Around:
        following = (self.graph.nodes[wire.target] for wire in self.graph.wires if wire.source == name)
        wanted = (
            self.graph.nodes[part].get("parameters", {}).get("workflowId") for part in self.graph.with_attached({name})
        )
        titles = [named(each.get("cachedResultName")) for each in wanted if isinstance(each, dict)]
        saved = {title: title for title in titles if title != self.raw["name"] and _takes_items(self.saved.get(title))}
        return Around(self.attached, self.is_chat, any(map(reads_a_file, following)), saved | self.raw["own"])

    def _source(self, name: str, user: str, place: _Place) -> str:
        if name in self.raw["elsewhere"]:
            return "none"
        if name not in self.ids:
            raise UntranslatableError(Text(f'It names "{name}", which is not there.', f"它引用的节点“{name}”不存在。"))
        if name in place.circle and place.circle.index(name) >= place.circle.index(user):
            return f"(previous.{self.ids[name]} if index else none)"
        return place.batches.get(name, self.outputs[name])

    def _fed_by(self, wire: Wire, place: _Place) -> dict[str, Any]:
        source, is_inner = self._source(wire.source, wire.target, place), wire.source in place.circle
        if place.circle and not is_inner:
            source = f"none if index else {source}"
        more = {"input": wire.input, "fresh": is_inner}
        return {"node": f"{{{{ {source} }}}}", "output": wire.output} | {key: its for key, its in more.items() if its}

    def _own_step(self, name: str, work: Work, place: _Place, id: str = "", **more: Any) -> Node:
        refuse_what_the_sandbox_lacks(work.parameters)
        wires = [w for w in (*self.graph.wires, *(self.graph.returns if place.circle else ())) if w.target == name]
        if (
            work.does == "merge"
            and place.circle
            and any(w.source not in place.circle or w in self.graph.returns for w in wires)
        ):
            raise UntranslatableError(_MERGES_ROUNDS)
        props = {
            "version": self.graph.nodes[name].get("typeVersion", 1),
            "called": name,
            "parameters": work.parameters,
            "inputs": [self._fed_by(wire, place) for wire in wires],
            "nodes": {other: f"{{{{ {self._source(other, name, place)} }}}}" for other in names_in(work.parameters)},
            "earlier": place.circle and f"{{{{ {self._source(name, name, place)} }}}}",
        }
        if work.does == "dateTime" or needs_the_run(work.parameters):
            props["context"] = {part: f"{{{{ run.{part} }}}}" for part in ("id", "workflow", "timezone")}
            if environment_in(work.parameters, secret=False):
                props["context"]["env"] = f"{{{{ {self.environment} }}}}"
        return _step(id or self.ids[name], work.does, **props | more) | {"name": name}

    def _working(self, name: str, node: Node, work: Work, place: _Place) -> list[Node]:
        on_error = node.get("onError", "continueRegularOutput" if node.get("continueOnFail") else "stopWorkflow")
        goes_on = on_error != "stopWorkflow"
        # Before 1.3, n8n put the failure of each call on an output of its own.
        scatters = work.does == "workflow" and not work.parameters["together"] and node.get("typeVersion", 1) < 1.3
        if goes_on and (work.does not in TOLERANT or scatters):
            raise unsupported(f"onError = {on_error}")
        if work.does == "reply" and any(wire.source == name and wire.output for wire in self.graph.wires):
            raise unsupported("enableResponseOutput")
        flags = {
            "once": node.get("executeOnce") or work.parameters.get("first"),
            "always": node.get("alwaysOutputData"),
            "onError": goes_on and on_error,
        }
        parameters = work.parameters | ({"flags": flags} if any(flags.values()) else {})
        if work.acts is None:
            return [self._own_step(name, Work(work.does, parameters), place)]
        before, each = (self.new_id(f"{self.ids[name]} {part}", name) for part in ("prepare", "each"))
        body = self._call(name, node, work.acts, goes_on)
        made = [
            self._own_step(name, Work(f"prepare:{work.does}", parameters), place, before),
            {"id": each, "type": "foreach", "props": {"items": f"{{{{ {before}.calls }}}}", "body": body}},
            self._own_step(name, Work(f"read:{work.does}", parameters), place, given=f"{{{{ {each} }}}}"),
        ]
        made[0]["name"], made[2]["name"] = (
            str(Text(f"Prepare {name}", f"准备：{name}")),
            str(Text(f"Result of {name}", f"结果：{name}")),
        )
        if "input.history" in str(work.acts):
            self.fields.setdefault("history", CHAT_FIELDS[1])
        return made

    def _call(self, name: str, node: Node, acts: Node, goes_on: bool) -> dict[str, Any]:
        """The body that acts for one item."""
        act, end = (self.new_id(f"{self.ids[name]} {part}", name) for part in ("call", "reply"))
        acts = acts | {"id": act, "name": name}
        if node.get("retryOnFail"):
            acts["retry"] = {
                "count": min(node.get("maxTries", 3), 5) - 1,
                "delay_s": node.get("waitBetweenTries", 1000) / 1000,
            }
        value = (
            f"{{{{ {act} if {act} is mapping and 'error' in {act} else {{'reply': {act}}} }}}}"
            if goes_on
            else {"reply": f"{{{{ {act} }}}}"}
        )
        nodes = [acts, {"id": end, "type": "output", "props": {"value": value}}]
        ways = [{"from": act, "to": end}, *([{"from": act, "to": end, "label": "error"}] * goes_on)]
        batch = node.get("parameters", {}).get("options", {}).get("batching", {}).get("batch")
        if batch is not None and (size := int(batch.get("batchSize", 50))) >= 0:
            seconds = f"{{{{ {batch.get('batchInterval', 1000) / 1000} if index and not index % {size or 1} else 0 }}}}"
            nodes.insert(0, {"id": self.new_id(f"{act} pause", name), "type": "wait", "props": {"seconds": seconds}})
            ways.append({"from": nodes[0]["id"], "to": act})
        return {"nodes": nodes, "edges": ways}

    def _for_each(self, name: str, inside: list[str], place: _Place) -> list[Node]:
        before, each, batch, end = (
            self.new_id(f"{self.ids[name]} {part}", name) for part in ("split", "each", "batch", "end")
        )
        try:
            split = self._own_step(name, Work("batches", self.graph.nodes[name]["parameters"]), place, before)
        except UntranslatableError:
            return self._repeat([name, *inside], place)
        inner = replace(place, batches={**place.batches, name: batch})
        nodes, links, ends = self._graph(inside, inner)
        returned = [self._fed_by(wire, inner) for wire in self.graph.returns if wire.target == name]
        nodes.append({"id": end, "type": "output", "props": {"value": returned}})
        body = {"nodes": nodes, "edges": edges([*links, *((id, end) for id in ends)])}
        loop = {
            "id": each,
            "type": "foreach",
            "props": {"items": f"{{{{ {before}.calls }}}}", "as": batch, "body": body},
        }
        return [split, loop, _step(self.ids[name], "gather", called=name, given=f"{{{{ {each} }}}}") | {"name": name}]

    def _repeat(self, circle: list[str], place: _Place) -> list[Node]:
        """Each round goes through the circle once. What a wire carries back starts the next."""
        loop, again, end = (
            self.new_id(f"{self.ids[circle[0]]} {part}", circle[0]) for part in ("loop", "again", "round")
        )
        nodes, links, ends = self._graph(circle, replace(place, circle=tuple(circle)))
        back = [
            {"node": f"{{{{ {self.ids[wire.source]} }}}}", "output": wire.output, "fresh": True}
            for wire in self.graph.returns
            if {wire.source, wire.target} <= set(circle)
        ]
        value = {id: f"{{{{ {id} }}}}" for id in (*map(self.ids.__getitem__, circle), again)}
        nodes += [_step(again, "noOp", inputs=back), {"id": end, "type": "output", "props": {"value": value}}]
        body = {"nodes": nodes, "edges": edges([*links, *((id, again) for id in ends), (again, end)])}
        self.outputs |= {name: f"{loop}.{self.ids[name]}" for name in circle}
        props = {"body": body, "until": f"not result.{again}.runs", "max_iterations": MAX_ROUNDS, "on_limit": "fail"}
        return [{"id": loop, "type": "loop", "props": props}]

    def _trigger(self, name: str, node: Node) -> list[Node]:
        start = start_of(node, self.raw, lambda words: self.new_id(words, name))
        given = start.given
        if len(self.triggers) > 1:
            given += f" if input.trigger == {json.dumps(name, ensure_ascii=False)} else none"
        self.fields |= start.fields
        self.to_do |= dict.fromkeys(start.notes)
        props = {"called": name, "parameters": start.parameters, "given": f"{{{{ {given} }}}}", "files": start.files}
        return [*start.before, _step(self.ids[name], "start", context=start.context, **props) | {"name": name}]


def _takes_items(document: Any) -> bool:
    """Whether it was imported from a workflow that others call."""
    starts = (node for node in (document or {}).get("nodes", ()) if node["type"] == "n8n_step")
    return any(node["props"].get("given") == "{{ input['items'] }}" for node in starts)


def _step(id: str, does: str, **props: Any) -> Node:
    return {
        "id": id,
        "type": "n8n_step",
        "props": {"does": does} | {name: value for name, value in props.items() if value},
    }
