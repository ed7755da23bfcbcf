"""A workflow as a Python script for LangGraph, which needs no Sayso to run."""

import ast
import json
from collections.abc import Iterator, Mapping
from importlib.resources import files
from pprint import pformat
from typing import Any

from sayso.errors import InvalidError, Problem
from sayso.flow.declaration import Catalog
from sayso.flow.document import Document, Effect, Graph, Node
from sayso.flow.inputs import input_fields
from sayso.text import Text

# For each type that the script can run, the props that it honours.
EXPRESSIBLE = {
    "input": {"fields"},
    "output": {"value"},
    "fail": {"message"},
    "set_var": {"values"},
    "condition": {"expression", "question"},
    "router": {"value", "prompt"},
    "merge": {"mode"},
    "function": {"language", "input", "code"},
    "http_request": {"method", "url", "query", "headers", "json", "form", "body", "path"},
    "foreach": {"items", "body", "as", "concurrency", "on_item_error"},
    "loop": {"body", "until", "max_iterations", "on_limit"},
    "subflow": {"workflow", "inputs"},
    "approval": {"title", "details", "risk", "on_reject"},
    "ask": {"question", "type", "options"},
    "wait": {"seconds"},
    "agent": {"prompt", "instructions"},
    "extract": {"text", "fields"},
}

_HEADER = '''"""A LangGraph script, exported from Sayso. The workflow is at the end of the file.

    pip install langgraph minijinja httpx2 quickjs-ng
    python THIS_FILE [NAME=VALUE ...] [--yes]

It prints the output as JSON. Approvals and irreversible requests are interrupts, answered on standard input;
--yes confirms the requests. A secret NAME is read from the variable NAME, and a model from SAYSO_MODEL,
SAYSO_MODEL_URL and SAYSO_MODEL_KEY. Python code runs here with no sandbox.
"""
'''


def script(name: str, documents: Mapping[str, Document], catalog: Catalog) -> str:
    """Raises InvalidError naming every node that it cannot express."""
    problems = [
        Problem("NOT_EXPORTABLE", node.id, _refusal(workflow, node, what))
        for workflow, document in documents.items()
        for node in document.walk()
        for what in _beyond_reach(node)
    ]
    if problems:
        raise InvalidError(problems)
    writer = _Writer(documents, catalog)
    main = writer.workflow(name)
    ending = f'graph = {main}\n\nif __name__ == "__main__":\n    main(graph)\n'
    return _HEADER + "\n\n".join([*_runtime(), *writer.blocks, ending])


def _runtime() -> list[str]:
    """The modules that a script needs as one: their imports from outside Sayso, and then their code."""
    imports, bodies = {"from langgraph.graph import START, StateGraph"}, []
    shared = [files("sayso.flow") / f"{name}.py" for name in ("tags", "operators", "filters")]
    own = [files(__package__) / "langgraph_runtime" / f"{name}.py" for name in ("values", "graph", "actions")]
    for module in shared + own:
        source = module.read_text(encoding="utf-8")
        found = [each for each in ast.parse(source).body if isinstance(each, ast.Import | ast.ImportFrom)]
        imports |= {line for line in map(ast.unparse, found) if not line.startswith("from sayso.")}
        bodies.append("\n".join(source.splitlines()[found[-1].end_lineno :]).strip() + "\n")
    return ["\n".join(["", *sorted(imports), ""]), *bodies]


def _refusal(workflow: str, node: Node, what: str) -> Text:
    name = node.name or node.id
    return Text(
        f'A LangGraph script cannot express {what} ("{name}" in "{workflow}"). Remove it, or export a bundle.',
        f"LangGraph 脚本无法表达 {what}（“{workflow}”中的“{name}”）。请去掉它，或改为导出包。",
    )


def _beyond_reach(node: Node) -> Iterator[str]:
    if node.type not in EXPRESSIBLE:
        yield node.type
        return
    yield from (
        f"{node.type}.{name}"
        for name, value in node.props.items()
        if value not in (None, [], {}) and name not in EXPRESSIBLE[node.type]
    )
    yield from (option for option in ("once", "verify", "undo", "worker") if getattr(node, option))
    if node.timeout_s and node.type not in ("http_request", "agent", "extract"):
        yield "timeout_s"
    for key in ("verbatim", "columns") if node.type == "extract" else ():
        if any(isinstance(each, dict) and each.get(key) for each in node.props.get("fields", ())):
            yield f"extract.fields: {key}"
    if node.type == "input" and any(field.type == "file" for field in input_fields(Graph(nodes=[node]))):
        yield "input.fields: file"


class _Writer:
    def __init__(self, documents: Mapping[str, Document], catalog: Catalog) -> None:
        self._documents = documents
        self._catalog = catalog
        self._written: dict[str, str] = {}
        self.blocks: list[str] = []

    def workflow(self, name: str) -> str:
        if name not in self._written:
            document = self._documents[name]
            fields = [
                field.model_dump(include={"name", "type", "required", "default", "options"})
                for field in input_fields(document)
            ]
            whole = {"name": name, "zone": document.zone, "fields": fields}
            self._written[name] = self._graph(document, name, whole, {c.name: c.expect for c in document.checks})
        return self._written[name]

    def _graph(
        self, graph: Graph, title: str, whole: dict[str, Any], checks: dict[str, str], is_item: bool = False
    ) -> str:
        """Writes the graph after those inside it, and gives the name of its variable."""
        topology = graph.topology
        steps = [self._step(graph, topology.nodes[id], is_item) for id in topology.order]
        name = f"graph_{len(self.blocks) + 1}"
        lines = [f"# {json.dumps(title, ensure_ascii=False)}", "builder = StateGraph(State)"]
        lines += [f'builder.add_node("<begin>", Begin({_arguments(whole)}))', *steps]
        lines += [f'builder.add_node("<end>", End({_arguments({"checks": checks})}))']
        lines += ['builder.add_edge(START, "<begin>")']
        for id in topology.order:
            sources = list(dict.fromkeys(edge.source for edge in topology.incoming[id])) or ["<begin>"]
            lines.append(f"builder.add_edge({sources if sources[1:] else sources[0]!r}, {id!r})")
        last = [id for id in topology.order if not topology.outgoing[id]] or ["<begin>"]
        lines += [f'builder.add_edge({last!r}, "<end>")', f"{name} = builder.compile()\n"]
        self.blocks.append("\n".join(lines))
        return name

    def _step(self, graph: Graph, node: Node, is_item: bool) -> str:
        topology, type = graph.topology, self._catalog[node.type]
        props, inner = dict(node.props), ""
        if type.is_container:
            del props["body"]
            inner = f"    inner={self._graph(node.body, node.id, {}, {}, node.type == 'foreach')},\n"
        elif node.type == "subflow":
            inner = f"    inner={self.workflow(props.pop('workflow'))},\n"
        labels = dict.fromkeys(edge.label for edge in topology.outgoing[node.id])
        settings = {
            "props": props,
            "rank": topology.position[node.id] + 1,
            "after": [
                (edge.source, self._label(graph, edge.source, edge.label)) for edge in topology.incoming[node.id]
            ],
            "labels": [label for label in labels if label and label != node.error_label],
            "is_irreversible": (node.effect or type.default_effect(node.props)) is Effect.IRREVERSIBLE,
            "is_output": node.type == "output",
            "retry": node.retry and (node.retry.count, node.retry.delay_s),
            "timeout_s": node.timeout_s,
            "fallback": [node.fallback] if node.on_error == "continue" else None,
            "publish": node.publish,
            "error_label": node.error_label if graph.has_error_branch(node.id) else None,
            "may_skip_item": is_item and node.props.get("on_reject") == "skip_item",
        }
        return f"builder.add_node({node.id!r}, Step({node.id!r}, do_{node.type},{_arguments(settings)}{inner}))"

    def _label(self, graph: Graph, source: str, label: str | None) -> str | None:
        branches = self._catalog[graph.topology.nodes[source].type].branches
        return (label or branches.unlabelled) if branches else label


def _arguments(values: dict[str, Any]) -> str:
    """Literals only, so nothing in a workflow can become the script's own code."""
    lines = [
        f"    {name}={pformat(value, width=100, sort_dicts=False)},".replace("\n", "\n" + " " * (len(name) + 5))
        for name, value in values.items()
        if value
    ]
    return "\n" + "\n".join(lines) + "\n" if lines else ""
