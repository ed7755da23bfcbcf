"""Checks of one node: its type, its props and its options."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from sayso.errors import Problem
from sayso.flow.checker.references import check_reader, check_template
from sayso.flow.checker.sites import NodeSite
from sayso.flow.declaration import NodeType
from sayso.flow.document import RESERVED_NAMES, Effect, Node
from sayso.flow.explain import explain
from sayso.flow.props import Kind
from sayso.flow.shapes import SCALAR, UNKNOWN, Shape, object_shape
from sayso.flow.templates import as_template, is_template, templates_in
from sayso.text import Text, suggest

_ERROR = object_shape({"code": SCALAR, "message": SCALAR})


def check_node(site: NodeSite) -> Iterator[Problem]:
    """Also notes the shape of the node's output, for the nodes after it."""
    node, findings = site.node, site.findings
    if node.id in RESERVED_NAMES:
        message = Text(f'The id "{node.id}" is reserved. Choose another.', f"“{node.id}”是保留名称，请换一个 id。")
        yield site.problem("BAD_DOCUMENT", message)
    if site.type is None:
        yield _unknown_type(site, node.type)
        return
    if node.type == "gap" and site.type.caveat:
        findings.warnings.append(site.problem("NOT_IMPORTED", site.type.caveat))
    problems = list(_check_props(site, site.type))
    yield from problems
    yield from _check_options(site, site.type)
    shape = site.type.output
    if site.type.shape and not any(problem.code in ("BAD_PROP", "MISSING_PROP") for problem in problems):
        shape = site.type.shape(site)
    if site.level.graph.has_error_branch(node.id) and shape.fields is not None:
        shape = replace(shape, fields={**shape.fields, "error": _ERROR})
    # A fallback stands in for the output, and may have other fields.
    findings.shapes[node.id] = findings.samples.get(node.id, shape if node.fallback is None else UNKNOWN)
    if node.undo:
        yield from (replace(problem, prop="undo") for problem in _check_undo(site))


def _unknown_type(site: NodeSite, name: str) -> Problem:
    cause = Text(f'There is no node type "{name}".', f"没有“{name}”这种节点。")
    return site.problem("UNKNOWN_TYPE", cause + suggest(name, site.findings.catalog))


def _check_props(site: NodeSite, type: NodeType) -> Iterator[Problem]:
    props = site.node.props
    faults = [*_check_values(site, type), *_check_alternatives(site, type)]
    yield from faults
    for name, value in props.items():
        spec = type.specs.get(name)
        if spec is None:
            continue
        if Kind.EXPRESSION in spec.kinds and isinstance(value, str) and value.strip():
            # A loop's condition also sees its body, so it is checked with that.
            if not type.is_container:
                yield from check_template(site, as_template(value), name)
        elif spec.is_template:
            for source in templates_in(value):
                yield from check_template(site, source, name, sent=Kind.SENT in spec.kinds)
        for entry in value if isinstance(value, list) else [value]:
            if Kind.COLUMN in spec.kinds:
                yield from site.missing_column(entry, props.get("table"), name)
            if spec.names and isinstance(entry, str) and not is_template(entry):
                note_if_unconfigured(site, spec.names, entry, name)
        if Kind.WRITES in spec.kinds and isinstance(value, str) and not is_template(value):
            _note_if_overwritten(site, value, name)
    if type.check and not faults:
        yield from type.check(site)


def _check_values(site: NodeSite, type: NodeType) -> Iterator[Problem]:
    props = site.node.props
    for key, value in props.items():
        is_url = key in type.specs and Kind.URL in type.specs[key].kinds and is_template(value)
        starts = ("{", "http://", "https://", *(["/"] if props.get("connection") else []))
        if is_url and not value.lstrip().lower().startswith(starts):
            message = Text(
                f'"{key}" has to start with http:// or https://.', f"“{key}”必须以 http:// 或 https:// 开头。"
            )
            yield site.problem("BAD_PROP", message, key)
    try:
        type.props.model_validate(props)
    except ValidationError as error:
        faults = error.errors()
    else:
        return
    # A value that fits none of a prop's types is reported once, not once for each type.
    seen = set()
    for fault in faults:
        name = str(fault["loc"][0]) if fault["loc"] else None
        if _awaits_template(fault, type) or (mark := (name, repr(fault["input"]))) in seen:
            continue
        if fault["type"] != "missing":
            seen.add(mark)
        code = "MISSING_PROP" if fault["type"] == "missing" and len(fault["loc"]) == 1 else "BAD_PROP"
        yield site.problem(code, explain(fault, type.specs if len(fault["loc"]) == 1 else ()), name)


def _awaits_template(fault: ErrorDetails, type: NodeType) -> bool:
    """A template's value is known only in a run, and is checked then."""
    spec = type.specs.get(str(fault["loc"][0])) if fault["loc"] else None
    return bool(spec and spec.is_template and fault["type"] != "extra_forbidden" and is_template(fault["input"]))


def _check_alternatives(site: NodeSite, type: NodeType) -> Iterator[Problem]:
    for names, required in ((type.props.exactly_one, True), (type.props.at_most_one, False)):
        given = [name for name in names if site.node.props.get(name) is not None]
        listed = ", ".join(f'"{name}"' for name in names)
        if len(given) > 1:
            yield site.problem(
                "BAD_PROP", Text(f"Give only one of {listed}.", f"{listed} 只能填写其中一项。"), given[1]
            )
        elif names and required and not given:
            yield site.problem("MISSING_PROP", Text(f"Give one of {listed}.", f"请填写 {listed} 中的一项。"), names[0])


def _note_if_overwritten(site: NodeSite, path: str, prop: str) -> None:
    is_repeated = any(outer.node.type == "foreach" for outer in site.outwards())
    if is_repeated and PurePath(path).suffix and not site.node.props.get("replace"):
        message = Text(
            f'Every item writes "{path}", so only one is kept. Put {{{{ index }}}} in its name.',
            f"每一项都写入“{path}”，最后只会留下一份。请在文件名中加上 {{{{ index }}}}。",
        )
        site.findings.warnings.append(site.problem("SAME_FILE", message, prop))


def note_if_unconfigured(site: NodeSite, kind: str, name: str, prop: str) -> None:
    configured = site.known(kind)
    if configured is not None and name not in configured:
        cause = Text(f'No {kind} called "{name}" is set up here.', f"这里还没有配置名为“{name}”的 {kind}。")
        site.findings.warnings.append(site.problem("NOT_CONFIGURED", cause + suggest(name, configured), prop))


def _check_options(site: NodeSite, type: NodeType) -> Iterator[Problem]:
    node = site.node
    if type.branches and node.on_error == "continue":
        message = Text(
            'A branching node cannot continue after an error: it would have no branch to take. Remove "on_error".',
            "分支节点出错后无法继续，因为不知道该走哪条分支。请去掉“on_error”。",
        )
        yield site.problem("BAD_PROP", message, "on_error")
    if node.publish and node.readers is not None:
        message = Text(
            '"publish" shows the output to every later node, so it cannot go with "readers". Remove one.',
            "“publish”会把输出公开给所有下游节点，不能与“readers”同时使用。请去掉其中一个。",
        )
        yield site.problem("BAD_PROP", message, "publish")
    for reader in node.readers or []:
        if reader not in site.findings.nodes:
            cause = Text(f'The reader "{reader}" is not a node.', f"readers 中的“{reader}”不是节点。")
            yield site.problem(
                "UNKNOWN_NODE", cause + site.findings.suggest(reader, lambda: site.findings.nodes), "readers"
            )
    if node.type == "merge":
        for edge in site.level.graph.topology.incoming[node.id]:
            yield from check_reader(site, edge.source, None)
    templated: dict[str, Any] = {"fallback": node.fallback, "once": node.once and [node.once.scope, node.once.key]}
    for name, value in templated.items():
        for source in templates_in(value):
            yield from check_template(site, source, name)
    if node.verify:
        yield from (replace(problem, prop="verify") for problem in _check_verify(site))


def _check_verify(site: NodeSite) -> Iterator[Problem]:
    verify = site.node.verify
    assert verify
    type = site.findings.catalog.get(verify.type)
    if type is None:
        yield _unknown_type(site, verify.type)
        return
    if type.default_effect(verify.props) is not Effect.READ or type.timeout_s is None:
        message = Text(
            '"verify" has to be a step that only reads, such as a GET request.',
            "“verify”必须是只读的步骤，例如 GET 请求。",
        )
        yield site.problem("BAD_PROP", message)
    yield from _check_props(replace(site, node=Node(id=site.node.id, type=verify.type, props=verify.props)), type)
    result: Shape = UNKNOWN if type.shape or type.output is SCALAR else type.output
    yield from check_template(site, as_template(verify.expect), "verify", extra={"result": result})


def _check_undo(site: NodeSite) -> Iterator[Problem]:
    undo = site.node.undo
    assert undo
    type = site.findings.catalog.get(undo.type)
    if type is None:
        yield _unknown_type(site, undo.type)
    elif not type.can_undo:
        message = Text(
            '"undo" has to be one step that acts, such as a request, a message or a database statement.',
            "“undo”必须是一个执行操作的步骤，例如请求、消息或数据库语句。",
        )
        yield site.problem("BAD_PROP", message)
    else:
        level = replace(site.level, names=site.level.names | {"result": site.findings.shapes[site.node.id]})
        yield from _check_props(NodeSite(Node(id=site.node.id, **dict(undo)), level, site.findings), type)
