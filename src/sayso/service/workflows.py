"""Saving workflows, and fixing the exact versions that a run, a schedule or a publication uses."""

from dataclasses import dataclass
from typing import Any

from sayso.engine.documents import load_document
from sayso.errors import InvalidError, Problem
from sayso.flow.document import Document, Effect, Node
from sayso.service.actors import OWNER, Actor
from sayso.service.checking import checked, subflows_of
from sayso.service.workspace import Workspace
from sayso.store import workflows
from sayso.store.runs import AGENT
from sayso.store.workflows import Version
from sayso.text import Text


@dataclass(frozen=True)
class Pinned:
    """A document with every sub-flow and saved agent under it, each by digest. Later saves do not change it."""

    workflow: str
    version: int | None
    digest: str
    subflows: dict[str, str]

    def document(self, space: Workspace) -> Document:
        return load_document(space.store, self.digest)

    @property
    def called(self) -> dict[str, str]:
        """The digests of the workflows that it calls, by name."""
        return {name: digest for name, digest in sorted(self.subflows.items()) if not name.startswith(AGENT)}


def save(
    space: Workspace,
    raw: Any,
    *,
    name: str | None = None,
    actor: Actor = OWNER,
    note: str | None = None,
    base: int | None = None,
) -> Version:
    """Add a version, under `name` or else the document's own. `base` refuses to save over a newer one."""
    if name and isinstance(raw, dict):
        raw = raw | {"name": name}
    document = checked(space, raw)
    if document.name is None:
        message = Text('Give the workflow a "name" to save it under.', "请为工作流填写“name”后再保存。")
        raise InvalidError([Problem("BAD_DOCUMENT", None, message, "name")])
    return workflows.add_version(space.store, document.name, raw, actor.name, note, base)


def pin_saved(space: Workspace, name: str, number: int | None = None) -> Pinned:
    saved = workflows.version(space.store, name, number)
    return Pinned(name, saved.number, saved.digest, _pin_subflows(space, saved.digest))


def pin_unsaved(space: Workspace, raw: Any, default_name: str = "unsaved") -> Pinned:
    """For a run of a file or a draft. No workflow is saved."""
    name = checked(space, raw).name or default_name
    workflows.check_is_visible(name)
    digest = workflows.keep_document(space.store, raw)
    return Pinned(name, None, digest, _pin_subflows(space, digest))


def _pin_subflows(space: Workspace, digest: str) -> dict[str, str]:
    pinned: dict[str, str] = {}
    unread = [digest]
    while unread:
        document = load_document(space.store, unread.pop())
        for name in subflows_of(document) - pinned.keys():
            pinned[name] = workflows.version(space.store, name).digest
            unread.append(pinned[name])
        # An edit could otherwise give an agent new tools under a consent that was given before.
        for name in filter(None, (node.props.get("agent") for node in document.walk() if node.type == "agent")):
            if settings := space.known("agent").get(name):
                pinned[AGENT + name] = workflows.keep_document(space.store, settings)
    return pinned


def irreversible_nodes(space: Workspace, pinned: Pinned) -> list[Node]:
    """What standing consent would cover. What may be irreversible is listed too: tools, and a plug-in that is gone."""
    documents = (load_document(space.store, digest) for digest in (pinned.digest, *pinned.called.values()))
    return [node for document in documents for node in irreversible_in(space, document)]


def irreversible_in(space: Workspace, document: Document) -> list[Node]:
    return [
        node
        for node in document.walk()
        if node.type not in space.catalog
        or node.undo
        or (node.effect or space.catalog[node.type].default_effect(node.props)) is Effect.IRREVERSIBLE
        or any(node.props.get(name) for name in ("tools", "agent", "actions", "sources"))
    ]


def type_label(space: Workspace, node: Node) -> str:
    return str(space.catalog[node.type].label) if node.type in space.catalog else node.type
