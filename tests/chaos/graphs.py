"""Random workflows in which every payment has a name of its own, so that a target can count each."""

from itertools import count

from tests.support.flows import asks_for, gives, step

MAX_DEPTH = 2


class Generator:
    def __init__(self, random, url):
        self.random = random
        self.url = url
        self.subflows = []
        self._numbers = count()

    def graph(self, context, depth=0, first=None):
        """`context` is an expression that tells this pass through the graph from every other."""
        graph = {"nodes": [], "edges": [], "values": []}
        last = self._add(graph, first or step(self._id("begin"), "merge"), None)
        for _ in range(self.random.randint(1, 2) if depth else self.random.randint(3, 5)):
            last = self._block(graph, last, context, depth)
        self._add(graph, gives("{{ [" + ", ".join(graph.pop("values")) + "] }}", self._id("end")), last)
        return graph

    def _id(self, kind):
        return f"{kind}{next(self._numbers)}"

    def _add(self, graph, node, after, label=None):
        graph["nodes"].append(node)
        if after:
            graph["edges"].append({"from": after, "to": node["id"], "label": label})
        return node["id"]

    def _block(self, graph, after, context, depth):
        containers = ["foreach", "foreach", "loop", "subflow"] if depth < MAX_DEPTH else []
        kind = self.random.choice(["pay", "pay", "read", "condition", "approval", "parallel", *containers])
        id = self._id(kind)
        if kind in ("pay", "read"):
            return self._request(graph, after, context, pays=kind == "pay")
        if kind in containers:
            graph["values"].append(id)
            return self._add(graph, self._container(kind, id, context, depth + 1), after)
        fork, labels = {
            "condition": (step(id, "condition", expression=self.random.choice(["true", "false"])), ["yes", "no"]),
            "approval": (
                step(id, "approval", title=self.random.choice(["approve", "reject"])),
                ["approved", "rejected"],
            ),
            "parallel": (step(id, "merge"), [None] * 3),
        }[kind]
        self._add(graph, fork, after)
        join = self._add(graph, step(self._id("join"), "merge"), None)
        graph["edges"] += [{"from": self._request(graph, id, context, label), "to": join} for label in labels]
        return join

    def _request(self, graph, after, context, label=None, pays=True):
        id = self._id("request")
        name = f"{{{{ {context} }}}}/{id}"
        node = step(id, "http_request", url=f"{self.url}/read", query={"name": name})
        if pays:
            node = step(id, "http_request", method="POST", url=f"{self.url}/pay", json=name, fallback={"body": name})
            refund = {"method": "POST", "url": f"{self.url}/refund", "json": "{{ result.body }}"}
            node["undo"] = {"type": "http_request", "props": refund}
            if self.random.random() < 0.3:
                look = {"url": f"{self.url}/paid", "query": {"name": name}}
                node["verify"] = {"type": "http_request", "props": look, "expect": "result.body", "within_s": 0}
            if self.random.random() < 0.3:
                node["once"] = {"scope": "chaos", "key": name}
        graph["values"].append(f"({id}.body if {id} else none)")
        return self._add(graph, node, after, label)

    def _container(self, kind, id, context, depth):
        if kind == "foreach":
            items = [f"{{{{ {context} }}}}/{number}" for number in range(self.random.randint(2, 4))]
            body = self.graph(f"{id}_item", depth)
            return step(id, kind, items=items, body=body, concurrency=self.random.randint(1, 3), **{"as": f"{id}_item"})
        if kind == "loop":
            round_ = step(f"{id}_round", "set_var", values={id: f"{{{{ {context} }}}}/{{{{ index }}}}"})
            return step(id, kind, body=self.graph(f"vars.{id}", depth, round_), max_iterations=2)
        self.subflows.append(self.graph("input.context", depth, asks_for(context="text")) | {"name": id})
        return step(id, kind, workflow=id, inputs={"context": f"{{{{ {context} }}}}"})
