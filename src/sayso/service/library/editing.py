"""What the editor asks while a person types: what is wrong, and what the node in hand can name."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from sayso.engine.documents import load_document
from sayso.errors import Problem
from sayso.flow.checker import Findings
from sayso.flow.checker.sites import NodeSite
from sayso.flow.document import Effect, Graph, Node
from sayso.flow.inputs import input_fields
from sayso.flow.shapes import FILE, LIST, SCALAR, UNKNOWN, Shape, object_shape, table_shape
from sayso.flow.values import File, Stored, Table
from sayso.service import checking
from sayso.service.library import sheets
from sayso.service.settings import tools
from sayso.service.workspace import Workspace
from sayso.store import journal, runs, workflows
from sayso.store.runs import Run
from sayso.text import Text

_SAMPLE_DEPTH = 4
_SAMPLE_FIELDS = 200
# A batch repeats the same few nodes, so its first steps tell as much as all of them.
_SAMPLE_STEPS = 2_000
_FIELD_SCHEMAS = {"number": {"type": "number"}, "boolean": {"type": "boolean"}, "file": {"x-widget": "file"}}


class EditorProblem(BaseModel):
    code: str
    node: str | None
    message: str
    prop: str | None


class Visible(BaseModel):
    """What one node can name, and the shapes of its own props."""

    node: str | None
    names: dict[str, dict[str, Any]]
    variables: list[str]
    props: dict[str, dict[str, Any]]


class Review(BaseModel):
    valid: bool
    problems: list[EditorProblem]
    warnings: list[EditorProblem]
    effects: dict[str, Effect]
    visible: Visible


class Configured(BaseModel):
    """Something that a prop can name. `parameters` is the JSON schema of what it takes, if it takes anything."""

    name: str
    description: str | None = None
    parameters: dict[str, Any] | None = None


def node_types(space: Workspace) -> list[dict[str, Any]]:
    return [
        type.to_json()
        | {
            "unlabelled": type.branches and type.branches.unlabelled,
            "can_verify": type.default_effect(type.example) is Effect.READ
            and type.timeout_s is not None
            and not type.branches
            and type.family not in ("start", "logic"),
            "can_undo": type.can_undo,
        }
        for type in space.catalog.values()
    ]


def last_run(space: Workspace, raw: Any) -> Run | None:
    name = raw.get("name") if isinstance(raw, dict) else None
    is_known = name and isinstance(name, str) and name not in workflows.hidden.get()
    return next(iter(runs.newest(space.store, 1, None, workflow=name)), None) if is_known else None


def review(
    space: Workspace, raw: Any, node: str | None = None, run: Run | None = None, given: Mapping[str, Any] | None = None
) -> Review:
    """With no `node`, what is visible is what the workflow's checks see.

    `run`, and the files `given` as inputs, tell the columns and fields that only real data can. The next run may
    bring other data, so what they contradict is only a warning.
    """
    findings = informed = checking.check(space, raw)
    foreseen = {id: sheets.foreseen(space, site.node, given or {}) for id, site in findings.sites.items()}
    samples = _samples(space, run, findings) if run else {}
    if samples := samples | {id: table_shape(columns) for id, columns in foreseen.items() if columns}:
        informed = checking.check(space, raw, samples)
    known = set(findings.problems)
    since = Text("Going by the last run:", "根据上次运行：") if run else Text("Going by the file:", "根据文件内容：")
    cautions = [
        Problem(problem.code, problem.node, since + problem.message, problem.prop)
        for problem in informed.problems
        if problem not in known
    ]
    return Review.model_validate(
        {
            **findings.to_json(),
            "warnings": [warning.to_json() for warning in (*findings.warnings, *cautions)],
            "effects": {
                id: site.type.default_effect(site.node.props) for id, site in findings.sites.items() if site.type
            },
            "visible": _visible(informed, node),
        }
    )


def _visible(findings: Findings, id: str | None) -> Visible:
    site = findings.sites.get(id) if id else None
    if site is None:
        outermost = next((each.level for each in findings.sites.values() if not each.level.container), None)
        if outermost is None:
            return Visible(node=id, names={}, variables=[], props={})
        site = NodeSite(Node(id="result", type="output"), outermost, findings, is_last=True)
    names = {}
    for name in site.names():
        source = site.source(name)
        if source is None or source.readers is None or id in source.readers:
            names[name] = (site.name(name) or UNKNOWN).to_json()
    props = {name: site.shape(value).to_json() for name, value in site.node.props.items() if name != "body"}
    return Visible(node=id, names=names, variables=site.variables(), props=props)


def _samples(space: Workspace, run: Run, findings: Findings) -> dict[str, Shape]:
    """Shapes of outputs, for the nodes that are still as they were in the run."""
    ran = {node.id: (node.type, node.props) for node in load_document(space.store, run.terms.document).walk()}
    return {
        entry.node: _shape_of(entry.output)
        for entry in journal.entries(space.store, run.id, limit=_SAMPLE_STEPS, skip_memos=True)
        if entry.kind == "step"
        and entry.status == "done"
        and entry.output is not None
        and not entry.withheld
        and "columns_left_out" not in entry.notes
        and (site := findings.sites.get(entry.node))
        and ran.get(entry.node) == (site.node.type, site.node.props)
        and _is_vague(findings.shapes.get(entry.node, UNKNOWN))
    }


def _is_vague(shape: Shape) -> bool:
    if shape.kind in ("table", "list"):
        return shape.columns is None
    return shape.fields is None or any(map(_is_vague, shape.fields.values()))


def _shape_of(value: Any, depth: int = 0) -> Shape:
    if isinstance(value, Table):
        return table_shape(value.columns)
    if isinstance(value, File):
        return FILE
    if isinstance(value, Stored):
        return {"list": LIST, "text": SCALAR}.get(value.kind, UNKNOWN)
    if isinstance(value, list):
        rows = [row for row in value[:_SAMPLE_FIELDS] if isinstance(row, dict)]
        return Shape("list", {}, tuple(dict.fromkeys(key for row in rows for key in row))) if rows else LIST
    if isinstance(value, dict) and depth < _SAMPLE_DEPTH and len(value) <= _SAMPLE_FIELDS:
        return object_shape({name: _shape_of(inner, depth + 1) for name, inner in value.items()})
    return UNKNOWN if value is None or isinstance(value, dict) else SCALAR


def configured(space: Workspace, kind: str) -> list[Configured]:
    """Names only. How a thing is set up may hold addresses and keys, and stays on the server."""
    if kind == "workflow":
        return [_workflow(name, raw) for name, raw in space.known(kind).items()]
    if kind == "tool":
        return [Configured(**tool.model_dump()) for tool in tools.tools(space)]
    return [Configured(name=name) for name in sorted(space.known(kind))]


def _workflow(name: str, raw: Mapping[str, Any]) -> Configured:
    fields = input_fields(
        Graph(nodes=[node for node in raw["nodes"] if node["type"] in ("input", "trigger_file", "trigger_mail")])
    )
    properties = {
        field.name: {"title": field.label or field.name, "default": field.default}
        | ({"enum": field.options} if field.type == "select" else _FIELD_SCHEMAS.get(field.type, {"type": "string"}))
        for field in fields
    }
    required = [field.name for field in fields if field.required and field.default is None]
    parameters = {"type": "object", "properties": properties, "required": required}
    return Configured(name=name, description=raw.get("description"), parameters=parameters)
