"""An n8n workflow as a Sayso one. Lists of items flow as they did there, and Sayso's own nodes do the acting."""

import json
import re
import zoneinfo
from itertools import pairwise
from typing import Any

from sayso.service.importing.n8n_graph import N8nGraph, Wire
from sayso.service.importing.n8n_nodes import (
    Work,
    cron_of,
    is_absorbed,
    kind_of,
    names_in,
    only,
    refuse_what_the_sandbox_lacks,
    work_of,
)
from sayso.service.importing.translation import (
    CHAT_FIELDS,
    MISSHAPEN,
    NO_EQUAL,
    UNREADABLE,
    Node,
    Translation,
    UntranslatableError,
    edges,
    unsupported,
)
from sayso.text import Text

_TRIGGERS = (
    "webhook",
    "chatTrigger",
    "formTrigger",
    "scheduleTrigger",
    "executeWorkflowTrigger",
    "manualTrigger",
    "start",
)
# From here on, whoever starts the run can say which trigger is meant.
_STARTED_BY_HAND = _TRIGGERS.index("executeWorkflowTrigger")
_SECOND_TRIGGER = Text(
    "The workflow has another trigger. Put what follows this one in a copy of it.",
    "工作流已有另一个触发器。请复制一份工作流，把这个触发器之后的节点放进去。",
)
_FORM_TYPES = {
    "text": "text",
    "email": "text",
    "textarea": "textarea",
    "number": "number",
    "date": "date",
    "dropdown": "select",
}
_GOES_BACK = Text(
    "It leads back to an earlier node. Put the nodes that repeat in a Repeat or For each node.",
    "它连回了前面的节点。请把需要重复的节点放进“重复”或“逐项处理”。",
)


class N8nTranslation(Translation):
    format = "n8n"

    def translate(self) -> None:
        self.graph = graph = N8nGraph(self.raw)
        self.ids = {name: self.new_id(name, name) for name in graph.nodes}
        self.fields: dict[str, dict[str, Any]] = {}
        self.kinds: set[str] = set()
        self.replies_at_end = False
        self.start = self.new_id("inputs")
        self.triggers = [name for name in graph.order if kind_of(graph.nodes[name]) in _TRIGGERS]
        self.triggers = [name for name in self.triggers if not graph.nodes[name].get("disabled")]
        self.triggers.sort(key=lambda name: _TRIGGERS.index(kind_of(graph.nodes[name])))
        # The first node that was made for each, where that is not its last.
        self.entries: dict[str, str] = {}
        absorbed = {name for names in graph.attached.values() for name in names if is_absorbed(graph.nodes[name])}
        nodes, links, ends = self._graph([name for name in graph.order if name not in absorbed], {})
        if len(self.triggers) > 1:
            self.fields["trigger"] = {"type": "select", "options": self.triggers, "default": self.triggers[0]}
            self.note(
                'It had several triggers. The input "trigger" says which one starts a run.',
                "它有多个触发器，由输入“trigger”决定从哪个开始。",
            )
            self.fields = {name: its | {"required": False} for name, its in self.fields.items()}
        fields = [{"name": name} | its for name, its in self.fields.items()]
        result, does = self.new_id("last items"), "result:chat" if "chatTrigger" in self.kinds else "result"
        last = [_step(result, does, inputs=[{"node": f"{{{{ {id} }}}}"} for id in ends])]
        if self.replies_at_end:
            body = f"{{{{ {result}['items'] | first | default({{}}) }}}}"
            last.append({"id": self.new_id("reply"), "type": "webhook_reply", "props": {"body": body}})
        last.append({"id": self.new_id("done"), "type": "output", "props": {"value": f"{{{{ {result}.result }}}}"}})
        links += [*((id, result) for id in ends), *pairwise(each["id"] for each in last)]
        start = {"id": self.start, "type": "input", "props": {"fields": fields}}
        notes = (
            each.get("parameters", {}).get("content") for each in self.raw["nodes"] if kind_of(each) == "stickyNote"
        )
        self.document = {
            "name": self.named(self.raw.get("name")),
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

    def _graph(self, names: list[str], batches: dict[str, str]) -> tuple[list[Node], list[tuple[str, str]], list[str]]:
        """Nodes, edges and last nodes. `batches` says what the batch of each loop around them is called."""
        graph, nodes, acting, waiting = self.graph, [], [], list(names)
        links: list[tuple[str, str]] = []
        own: list[str] = []
        while waiting:
            own.append(name := waiting.pop(0))
            made = self._made(name, batches, waiting)
            nodes += made
            self.entries[name] = made[0]["id"]
            links += pairwise(each["id"] for each in made)
            if name in self.triggers:
                links.append((self.start, made[0]["id"]))
            if len(made) > 1 and name not in self.triggers:
                acting.append(name)
        wires = [(wire.source, wire.target) for wire in graph.wires if wire.source in own and wire.target in own]
        ends = [self.ids[name] for name in own if name not in {source for source, _ in wires}]
        # One branch runs after another in n8n, which matters to what acts, and to what names another branch.
        named = [(other, name) for name in own for other in self._names(name) if other in own[: own.index(name)]]
        wires += [pair for pair in [*pairwise(acting), *named] if pair[1] not in graph.reached([pair[0]])]
        return nodes, links + [(self.ids[source], self.entries[target]) for source, target in wires], ends

    def _names(self, name: str) -> list[str]:
        parts = [name, *self.graph.attached.get(name, ())]
        return names_in({part: self.graph.nodes[part].get("parameters") for part in parts})

    def _made(self, name: str, batches: dict[str, str], waiting: list[str]) -> list[Node]:
        """The nodes that stand for one, in a line. A loop takes its body out of `waiting`."""
        node, graph = self.graph.nodes[name], self.graph
        attached = [graph.nodes[each] for each in graph.attached.get(name, ()) if not graph.nodes[each].get("disabled")]
        try:
            if name in self.refused:
                raise UntranslatableError(self.refused[name])
            if any(wire.source == name and wire.target not in batches for wire in graph.returns):
                raise UntranslatableError(_GOES_BACK)
            if node.get("disabled"):
                return [self._own_step(name, Work("noOp", {}), batches)]
            if name in self.triggers:
                return self._trigger(name, node)
            if kind_of(node) == "splitInBatches":
                return self._loop(name, node, batches, waiting)
            return self._working(name, node, work_of(node, attached, "chatTrigger" in self.kinds), batches)
        except UntranslatableError as error:
            reason = error.args[0]
        except MISSHAPEN:
            reason = UNREADABLE
        settings = {"parameters": node.get("parameters"), "credentials": node.get("credentials")}
        settings |= {each["name"]: each.get("parameters") for each in attached if is_absorbed(each)}
        return [self.gap(self.ids[name], name, node["type"], reason, {k: v for k, v in settings.items() if v})]

    def _source(self, name: str, batches: dict[str, str]) -> str:
        if name not in self.ids:
            raise UntranslatableError(Text(f'It names "{name}", which is not there.', f"它引用的节点“{name}”不存在。"))
        return f"{{{{ {batches.get(name, self.ids[name])} }}}}"

    def _fed_by(self, wire: Wire, batches: dict[str, str]) -> dict[str, Any]:
        return {"node": self._source(wire.source, batches), "output": wire.output} | (
            {"input": wire.input} if wire.input else {}
        )

    def _own_step(self, name: str, work: Work, batches: dict[str, str], id: str = "", **more: Any) -> Node:
        refuse_what_the_sandbox_lacks(work.parameters)
        props = {
            "version": self.graph.nodes[name].get("typeVersion", 1),
            "called": name,
            "parameters": work.parameters,
            "inputs": [self._fed_by(wire, batches) for wire in self.graph.wires if wire.target == name],
            "nodes": {other: self._source(other, batches) for other in names_in(work.parameters)},
        }
        return _step(id or self.ids[name], work.does, **props | more) | {"name": name}

    def _working(self, name: str, node: Node, work: Work, batches: dict[str, str]) -> list[Node]:
        on_error = node.get("onError", "continueRegularOutput" if node.get("continueOnFail") else "stopWorkflow")
        goes_on = on_error != "stopWorkflow"
        if goes_on and work.does not in ("http", "model"):
            raise unsupported(f"onError = {on_error}")
        flags = {
            "once": node.get("executeOnce"),
            "always": node.get("alwaysOutputData"),
            "onError": goes_on and on_error,
        }
        parameters = work.parameters | ({"flags": flags} if any(flags.values()) else {})
        if work.acts is None:
            return [self._own_step(name, Work(work.does, parameters), batches)]
        before, each, act, end = (
            self.new_id(f"{self.ids[name]} {part}", name) for part in ("prepare", "each", "call", "reply")
        )
        acts = work.acts | {"id": act, "name": name}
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
        ways = [{"from": act, "to": end}, *([{"from": act, "to": end, "label": "error"}] * goes_on)]
        body = {"nodes": [acts, {"id": end, "type": "output", "props": {"value": value}}], "edges": ways}
        made = [
            self._own_step(name, Work(f"prepare:{work.does}", parameters), batches, before),
            {"id": each, "type": "foreach", "props": {"items": f"{{{{ {before}.calls }}}}", "body": body}},
            self._own_step(name, Work(f"read:{work.does}", parameters), batches, given=f"{{{{ {each} }}}}"),
        ]
        made[0]["name"], made[2]["name"] = (
            str(Text(f"Prepare {name}", f"准备：{name}")),
            str(Text(f"Result of {name}", f"结果：{name}")),
        )
        if "input.history" in str(acts):
            self.fields.setdefault("history", CHAT_FIELDS[1])
        for model in work.models:
            self.note_model(model)
        return made

    def _loop(self, name: str, node: Node, batches: dict[str, str], waiting: list[str]) -> list[Node]:
        only(node["parameters"].get("options"), "")
        if node["typeVersion"] < 3:
            raise unsupported(f"version {node['typeVersion']}")
        if (inside := self.graph.body_of(name)) is None:
            raise UntranslatableError(_GOES_BACK)
        before, each, batch, end = (
            self.new_id(f"{self.ids[name]} {part}", name) for part in ("split", "each", "batch", "end")
        )
        split = self._own_step(name, Work("batches", node["parameters"]), batches, before)
        waiting[:], inner = [other for other in waiting if other not in inside], batches | {name: batch}
        nodes, links, ends = self._graph([other for other in self.graph.order if other in inside], inner)
        returned = [self._fed_by(wire, inner) for wire in self.graph.returns if wire.target == name]
        nodes.append({"id": end, "type": "output", "props": {"value": returned}})
        body = {"nodes": nodes, "edges": edges([*links, *((id, end) for id in ends)])}
        loop = {
            "id": each,
            "type": "foreach",
            "props": {"items": f"{{{{ {before}.calls }}}}", "as": batch, "body": body},
        }
        return [split, loop, _step(self.ids[name], "gather", called=name, given=f"{{{{ {each} }}}}") | {"name": name}]

    def _trigger(self, name: str, node: Node) -> list[Node]:
        kind, parameters = kind_of(node), node.get("parameters", {})
        if name != self.triggers[0] and kind not in _TRIGGERS[_STARTED_BY_HAND:]:
            raise UntranslatableError(_SECOND_TRIGGER)
        before: list[Node] = []
        given, fields, as_json = "{}", dict[str, dict[str, Any]](), {}
        if kind == "scheduleTrigger":
            crons = [cron_of(rule) for rule in parameters.get("rule", {}).get("interval", [{}])]
            before = [
                {"id": self.new_id("schedule", name), "type": "trigger_schedule", "props": {"cron": cron}}
                for cron in crons
            ]
            if (field := _SCHEDULE_FIELDS.search(json.dumps(self.raw["nodes"]))) is not None:
                raise unsupported(field[0])
            given = "{'timestamp': run.due_at}"
            self.note("Turn its schedule on under Settings → Schedules.", "请在“设置 → 定时任务”中开启定时。")
        elif kind == "webhook":
            fields = {
                part: {"type": "textarea"} | ({} if part == "body" else {"default": "{}"}) for part in _OF_A_REQUEST
            }
            given, as_json = (
                "{'body': input.body, 'query': input.query, 'headers': input.headers}",
                {"json": _OF_A_REQUEST},
            )
            self.replies_at_end |= parameters.get("responseMode") == "lastNode"
            command = "sayso publication webhook NAME --scheme token " + " ".join(
                f"--input {part}={part}" for part in _OF_A_REQUEST
            )
            self.note(
                f"Publish it, and have its sender POST to the webhook that this opens: {command}",
                f"请发布它，并让对方向这条命令开启的 Webhook 发送 POST：{command}",
            )
        elif kind == "chatTrigger":
            fields, given = (
                {"message": CHAT_FIELDS[0]},
                "{'chatInput': input.message, 'action': 'sendMessage', 'sessionId': run.id}",
            )
            self.note(
                "Publish it, and turn on its chat page. That keeps the history, and sessionId is new for each message.",
                "请发布它，并开启对话页。对话记录由对话页保存，每条消息的 sessionId 都不同。",
            )
        elif kind == "executeWorkflowTrigger":
            fields, given = (
                {"items": {"type": "textarea", "label": "Items (JSON)", "default": "[{}]"}},
                "input['items']",
            )
        elif kind == "formTrigger":
            asked = {self.new_id(each["fieldLabel"]): each for each in parameters["formFields"]["values"]}
            fields = {id: _form_field(each) for id, each in asked.items()}
            pairs = (f"{json.dumps(each['fieldLabel'], ensure_ascii=False)}: input.{id}" for id, each in asked.items())
            given = f"{{{', '.join(pairs)}, 'submittedAt': run.started_at}}"
        if len(self.triggers) > 1:
            given += f" if input.trigger == {json.dumps(name, ensure_ascii=False)} else none"
        self.fields |= fields
        self.kinds.add(kind)
        return [
            *before,
            _step(self.ids[name], "start", called=name, parameters=as_json, given=f"{{{{ {given} }}}}")
            | {"name": name},
        ]


_OF_A_REQUEST = ["body", "query", "headers"]
_SCHEDULE_FIELDS = re.compile(
    r"Readable (date|time)|Day of (week|month)|json\.(Year|Month|Hour|Minute|Second|Timezone)\b"
)


def _step(id: str, does: str, **props: Any) -> Node:
    return {
        "id": id,
        "type": "n8n_step",
        "props": {"does": does} | {name: value for name, value in props.items() if value},
    }


def _form_field(field: dict[str, Any]) -> dict[str, Any]:
    if (type := _FORM_TYPES.get(field.get("fieldType", "text"))) is None or field.get("multiselect"):
        raise UntranslatableError(NO_EQUAL)
    options = [each["option"] for each in field.get("fieldOptions", {}).get("values", ())]
    return {
        "type": type,
        "label": field["fieldLabel"],
        "required": field.get("requiredField", False),
        "options": options,
    }
