"""Publishing a version, and setting up the ways in to it."""

import datetime as dt
import time
from secrets import token_urlsafe
from typing import Any

from pydantic import BaseModel

from sayso.errors import ConflictError, RequestError
from sayso.flow.document import Document
from sayso.flow.inputs import input_fields
from sayso.flow.titles import title_of
from sayso.flow.values import digest
from sayso.service.accounts import audit
from sayso.service.actors import OWNER, Actor
from sayso.service.evaluation import reports
from sayso.service.publishing.chat import chat_fields
from sayso.service.publishing.options import PUBLICATIONS, Credential, Gate, Options, Publication, Release
from sayso.service.workflows import Pinned, irreversible_nodes, pin_saved, type_label
from sayso.service.workspace import Workspace
from sayso.store import secrets, workflows
from sayso.text import Text, suggest

CREDENTIALS: tuple[Credential, ...] = ("webhook", "callback", "chat", "form")
_SIGNING: tuple[Credential, ...] = ("webhook", "callback")


class IrreversibleStep(BaseModel):
    node: str
    name: str
    type: str
    target: str


class PublishProposal(BaseModel):
    """What publishing a version would mean."""

    version: int
    irreversible: list[IrreversibleStep]
    # Names this version with its sub-flows as they are now, so that consent is given to what was shown.
    fingerprint: str
    pass_rate: float | None
    held_back: str | None


class PublicationView(BaseModel):
    workflow: str
    latest_version: int
    version: int | None
    is_current: bool
    consent: bool
    published_by: str | None
    published_at: dt.datetime | None
    inputs: dict[str, str]
    options: Options
    chat_token: str | None
    form_token: str | None
    # Signing secrets that were made by this very request. They are not shown again.
    new_secrets: dict[str, str] = {}


def propose(space: Workspace, name: str, version: int | None = None) -> PublishProposal:
    return _proposal(space, pin_saved(space, name, version))


def _proposal(space: Workspace, pinned: Pinned) -> PublishProposal:
    gate = _stored(space, pinned.workflow).options.gate
    pass_rate = reports.pass_rate_of(space, pinned, gate.data_set) if gate else None
    held_back = _held_back(gate, pinned, pass_rate) if gate else None
    targets = ("method", "url", "channel", "database", "to", "tool", "tools", "agent", "selector")
    steps = [
        IrreversibleStep(
            node=node.id,
            name=title_of(node, space.catalog),
            type=type_label(space, node),
            target=" ".join(str(node.props[key]) for key in targets if node.props.get(key)),
        )
        for node in irreversible_nodes(space, pinned)
    ]
    return PublishProposal(
        version=pinned.version or 0,
        irreversible=steps,
        fingerprint=digest(pinned.digest, pinned.subflows),
        pass_rate=pass_rate,
        held_back=str(held_back) if held_back else None,
    )


def _held_back(gate: Gate, pinned: Pinned, pass_rate: float | None) -> Text | None:
    version, needed = pinned.version, f"{gate.min_pass_rate * 100:g}%"
    if pass_rate is None:
        return Text(
            f'Version {version} has to pass {needed} of "{gate.data_set}" to be published. Evaluate it first.',
            f"第 {version} 版需在“{gate.data_set}”上达到 {needed} 的通过率才能发布。请先评测。",
        )
    if pass_rate < gate.min_pass_rate:
        return Text(
            f'Version {version} passed {pass_rate:.1%} of "{gate.data_set}" and needs {needed}. Mend what fails.',
            f"第 {version} 版在“{gate.data_set}”上的通过率为 {pass_rate:.1%}，未达到 {needed}。请先修正未通过的用例。",
        )
    return None


def publish(
    space: Workspace,
    name: str,
    *,
    version: int | None = None,
    consent: bool = False,
    fingerprint: str | None = None,
    actor: Actor = OWNER,
) -> PublicationView:
    """Pin a version with its sub-flows. Without `consent`, each irreversible step waits for a confirmation."""
    pinned = pin_saved(space, name, version)
    proposal = _proposal(space, pinned)
    if fingerprint not in (None, proposal.fingerprint):
        message = Text(
            "The workflow, a sub-flow or a saved agent has changed since you looked. Review its steps again.",
            "工作流、子流程或智能体刚刚被修改过，请重新查看后再发布。",
        )
        raise ConflictError("NEWER_VERSION", message)
    if proposal.held_back:
        raise RequestError("GATE_NOT_PASSED", Text.plain(proposal.held_back))
    _check_fit(pinned.document(space), _stored(space, name).options)
    release = Release(
        version=proposal.version,
        digest=pinned.digest,
        subflows=pinned.subflows,
        consent=consent,
        published_by=actor.name,
        published_at=time.time(),
    )
    _set_release(space, name, release)
    covered = [step.node for step in proposal.irreversible] if consent else []
    audit.record(space, actor.name, "publish", name, version=release.version, consent=covered)
    return view(space, name)


def unpublish(space: Workspace, name: str, *, actor: Actor = OWNER) -> PublicationView:
    """Close every way in. Keys and settings are kept for the next version, and runs under way go on."""
    workflows.version(space.store, name)
    _set_release(space, name, None)
    audit.record(space, actor.name, "unpublish", name)
    return view(space, name)


def _set_release(space: Workspace, name: str, release: Release | None) -> None:
    PUBLICATIONS.change(space.store, name, lambda old: (old or Publication()).model_copy(update={"release": release}))


def set_options(
    space: Workspace, name: str, changes: Options, *, renew: Credential | None = None, actor: Actor = OWNER
) -> PublicationView:
    """Only the options that `changes` names are changed. A way in that is turned on gets a new secret."""
    release = _stored(space, name).release
    _check_fit((release.pinned(name) if release else pin_saved(space, name)).document(space), changes)
    named = {key: getattr(changes, key) for key in changes.model_fields_set}
    fresh = {way: token_urlsafe(32) for way in CREDENTIALS}
    sealed = {way: secrets.seal(space.store, secret) for way, secret in fresh.items()}

    def change(old: Publication | None) -> Publication:
        old = old or Publication()
        options = old.options.model_copy(update=named)
        kept = sealed | {way: secret for way, secret in old.sealed.items() if way != renew}
        in_use = {way: kept[way] for way in CREDENTIALS if getattr(options, way)}
        return Publication(release=old.release, options=options, sealed=in_use)

    now = PUBLICATIONS.change(space.store, name, change)
    states: dict[str, Any] = {key: "on" if value else "off" for key, value in named.items()} | (
        {renew: "renewed"} if renew else {}
    )
    audit.record(space, actor.name, "change_publication", name, **states)
    new = {way: fresh[way] for way in _SIGNING if now.sealed.get(way) == sealed[way]}
    return view(space, name).model_copy(update={"new_secrets": new})


def _check_fit(document: Document, options: Options) -> None:
    if options.chat:
        chat_fields(document)
    names = [field.name for field in input_fields(document)]
    for name in options.webhook.inputs if options.webhook else ():
        if name not in names:
            cause = Text(
                f'The webhook fills the input "{name}", which the workflow does not have.',
                f"Webhook 要填写输入“{name}”，但工作流没有这个输入。",
            )
            raise RequestError("BAD_INPUT", cause + suggest(name, names))


def _stored(space: Workspace, name: str) -> Publication:
    return PUBLICATIONS.find(space.store, name) or Publication()


def view(space: Workspace, name: str) -> PublicationView:
    latest, publication = pin_saved(space, name), _stored(space, name)
    release, tokens = publication.release, {f"{way}_token": publication.sealed.get(way) for way in ("chat", "form")}
    shown = release.pinned(name) if release else latest
    return PublicationView.model_validate(
        {
            "version": None,
            "consent": False,
            "published_by": None,
            "published_at": None,
            **dict(release or {}),
            "workflow": name,
            "latest_version": latest.version,
            "is_current": release is not None and shown == latest,
            "inputs": {field.name: field.type for field in input_fields(shown.document(space))},
            "options": publication.options,
            **{key: token and secrets.unseal(space.store, token) for key, token in tokens.items()},
        }
    )
