"""A workflow with its sub-flows and without its secrets, to take to another Sayso."""

import copy
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import count
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from sayso.errors import ConflictError, InvalidError, Problem
from sayso.flow import checker
from sayso.flow.checker import Findings
from sayso.flow.declaration import Catalog
from sayso.flow.document import Document, Filled
from sayso.flow.masking import MIN_LENGTH_INSIDE_TEXT, Masker
from sayso.flow.props import Kind
from sayso.flow.reading import enforce_limits
from sayso.flow.templates import is_template
from sayso.service import workflows
from sayso.service.actors import OWNER, Actor
from sayso.service.checking import calls_in, check, raw_nodes, subflows_of
from sayso.service.workflows import Pinned
from sayso.service.workspace import Workspace
from sayso.store import secrets
from sayso.store.workflows import document as stored_document
from sayso.text import Text

MAX_WORKFLOWS = 500
IfTaken = Literal["refuse", "new_version", "copy"]

_CREDENTIAL = re.compile(r"(.*[-_])?(authorization|cookie|password|passwd|secret|(access_?)?token|api[-_]?key)", re.I)
_IN_QUERY = re.compile(r"(?<=[?&])([\w-]+)=([^&#{}]+)(?=[&#]|$)")


class Bundle(BaseModel):
    bundle: Literal[1] = 1
    workflow: Filled
    # What has to be set up where it is imported, by kind. For a person to read: an import works it out anew.
    needs: dict[str, list[str]] = {}
    workflows: dict[Filled, dict[str, Any]]

    def documents(self) -> dict[str, Document]:
        return {name: Document.model_validate(raw) for name, raw in self.workflows.items()}


class Untranslated(BaseModel):
    name: str
    type: str
    reason: str


class Imported(BaseModel):
    format: Literal["sayso", "n8n", "dify"] = "sayso"
    workflow: str
    workflows: list[str]
    untranslated: list[Untranslated] = []
    to_do: list[str] = []
    saved: list[str]
    unchanged: list[str]
    missing: dict[str, list[str]]


def pack(space: Workspace, pinned: Pinned) -> Bundle:
    digests = {pinned.workflow: pinned.digest, **pinned.called}
    written = {name: stored_document(space.store, digest) for name, digest in digests.items()}
    # Without a node's plug-in there is no telling which of its props may hold a password.
    _each_alone(written, space.catalog)
    stored = secrets.values(space.store)
    raws = {name: _without_secrets(raw, space.catalog, stored) for name, raw in written.items()}
    return Bundle(workflow=pinned.workflow, workflows=raws, needs=_needs(raws, space.catalog))


def _uses(raw: Any) -> Iterator[dict[str, Any]]:
    """Whatever has a type and props: nodes, and the steps that verify or undo them."""
    for node in raw_nodes(raw):
        yield from filter(None, (node, node.get("verify"), node.get("undo")))


def _without_secrets(raw: dict[str, Any], catalog: Catalog, stored: Mapping[str, str]) -> dict[str, Any]:
    """A password that was typed in, where a secret could have been named, becomes such a name."""
    # A short secret, such as 1, would match ordinary values.
    long = {name: value for name, value in stored.items() if len(value) >= MIN_LENGTH_INSIDE_TEXT}
    numbers = count(1)

    def placeholder(key: str, value: str) -> str:
        known = next((name for name, secret in stored.items() if secret == value), None)
        name = known or re.sub(r"\W", "_", f"typed_{key}_{next(numbers)}").lower()
        return f"{{{{ secrets.{name} }}}}"

    def scrub(key: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {inner: scrub(inner, each) for inner, each in value.items()}
        if isinstance(value, list):
            return [scrub(key, each) for each in value]
        if not isinstance(value, str):
            return value
        for name, secret in long.items():
            value = value.replace(secret, f"{{{{ secrets.{name} }}}}")
        if key == "url":
            return _IN_QUERY.sub(lambda m: f"{m[1]}={scrub(m[1], m[2])}", value)
        return placeholder(key, value) if value and _CREDENTIAL.fullmatch(key) and not is_template(value) else value

    raw = copy.deepcopy(raw)
    for use in _uses(raw):
        for name, spec in catalog[use["type"]].specs.items():
            if Kind.SENT in spec.kinds and name in use.get("props", {}):
                use["props"][name] = scrub(name, use["props"][name])
    masked: dict[str, Any] = Masker(long.values()).value(raw)
    return masked


def _needs(raws: Mapping[str, Any], catalog: Catalog) -> dict[str, list[str]]:
    needs: dict[str, set[str]] = defaultdict(set)
    for use in (use for raw in raws.values() for use in _uses(raw)):
        type, props = catalog[use["type"]], use.get("props", {})
        needs["secret"] |= set(type.secrets_in(props))
        for action in props.get("actions", ()) if use["type"] == "imported_agent" else ():
            for kind in action.keys() & {"connection", "database", "channel"}:
                needs[kind].add(action[kind])
        for name, value in props.items():
            if (kind := type.specs[name].names) and kind != "workflow":
                listed = value if isinstance(value, list) else [value]
                needs[kind] |= {each for each in listed if isinstance(each, str) and not is_template(each)}
    return {kind: sorted(names) for kind, names in sorted(needs.items()) if names}


def unpack(space: Workspace, raw: Any, if_taken: IfTaken = "refuse", *, actor: Actor = OWNER) -> Imported:
    """Save a bundle's workflows, or a lone document. Nothing is saved unless all are valid."""
    bundle = _read(raw)
    raws = {name: raw | {"name": name} for name, raw in bundle.workflows.items()}
    here = space.known("workflow")
    # First each alone, since the check of a caller takes its sub-flows to be sound.
    order = _callees_first(_each_alone(raws, space.catalog))
    names = {name: name for name in order}
    for name in order:
        for node in raw_nodes(raws[name]):
            for call in calls_in(node["type"], node.get("props", {})):
                call["workflow"] = names.get(call["workflow"], call["workflow"])
        if if_taken == "copy" and here.get(name, raws[name]) != raws[name]:
            candidates = (f"{name[:110]} ({number})" for number in count(2))
            names[name] = raws[name]["name"] = next(
                each for each in candidates if each not in here and each not in raws
            )
    new = [name for name in order if here.get(names[name]) != raws[name]]
    incoming = {names[name]: raws[name] for name in new}
    _documents({name: check(space, raws[name], alongside=incoming) for name in new})
    if if_taken == "refuse" and (taken := ", ".join(name for name in new if name in here)):
        message = Text(
            f"These names are taken by different workflows: {taken}. Import them as new versions, or as copies.",
            f"以下名称已被内容不同的工作流占用：{taken}。请选择导入为新版本，或导入为副本。",
        )
        raise ConflictError("NAME_TAKEN", message)
    for name in new:
        workflows.save(space, raws[name], actor=actor, note=str(Text("Imported", "导入")))
    needs = _needs(raws, space.catalog)
    missing = {kind: [name for name in wanted if name not in space.known(kind)] for kind, wanted in needs.items()}
    return Imported(
        workflow=names[bundle.workflow],
        workflows=[names[name] for name in order],
        saved=[names[name] for name in new],
        unchanged=[name for name in order if name not in new],
        missing={kind: wanted for kind, wanted in missing.items() if wanted},
    )


def _refusal(en: str, zh: str) -> InvalidError:
    return InvalidError([Problem("BAD_DOCUMENT", None, Text(en, zh))])


def _read(raw: Any) -> Bundle:
    if isinstance(raw, dict) and "nodes" in raw:
        name = str(raw.get("name") or Text("Imported", "导入的工作流"))
        raw = {"workflow": name, "workflows": {name: raw}}
    try:
        bundle = Bundle.model_validate(raw)
    except ValidationError:
        raise _refusal(
            "This is neither a workflow nor a bundle that this release of Sayso can read.",
            "这既不是工作流，也不是此版本 Sayso 能读取的导出包。",
        ) from None
    if bundle.workflow not in bundle.workflows or len(bundle.workflows) > MAX_WORKFLOWS:
        raise _refusal(
            f'A bundle holds its own workflow, "{bundle.workflow}", and at most {MAX_WORKFLOWS} in all.',
            f"导出包必须包含其主工作流“{bundle.workflow}”，且总数不超过 {MAX_WORKFLOWS} 个。",
        )
    for document in bundle.workflows.values():
        enforce_limits(document)
    return bundle.model_copy(deep=True)


def _each_alone(raws: Mapping[str, Any], catalog: Catalog) -> dict[str, Document]:
    return _documents({name: checker.check(raw, catalog, lambda _: None) for name, raw in raws.items()})


def _documents(found: Mapping[str, Findings]) -> dict[str, Document]:
    """Raises InvalidError with the problems of them all."""
    problems = [
        Problem(each.code, each.node, Text(f'In "{name}":', f"“{name}”中：") + each.message, each.prop)
        for name, findings in found.items()
        for each in findings.problems
    ]
    if problems:
        raise InvalidError(problems)
    return {name: findings.document for name, findings in found.items() if findings.document}


def _callees_first(documents: Mapping[str, Document]) -> list[str]:
    calls = {name: sorted(subflows_of(document) & documents.keys()) for name, document in documents.items()}
    try:
        return list(TopologicalSorter(calls).static_order())
    except CycleError as error:
        chain = " → ".join(error.args[1])
        raise _refusal(f"These workflows call each other: {chain}.", f"这些工作流互相调用：{chain}。") from None
