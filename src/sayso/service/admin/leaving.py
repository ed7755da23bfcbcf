"""Removing a person, and handing over what depends on them."""

from functools import partial

from pydantic import BaseModel

from sayso.engine.documents import load_document
from sayso.service import accounts
from sayso.service.accounts import audit
from sayso.service.accounts.directory import actor_of
from sayso.service.actors import OWNER, Actor
from sayso.service.publishing.options import PUBLICATIONS, Publication
from sayso.service.runs import inbox
from sayso.service.workspace import Workspace
from sayso.store import api_keys, schedules, users, workflows

_MOST_COUNTED = 1000


class Belongings(BaseModel):
    """Workflows are given by name."""

    questions: int
    schedules: list[str]
    publications: list[str]
    named_in: list[str]
    keys: list[str]


def belongings(space: Workspace, name: str) -> Belongings:
    account, store = accounts.account_of(space, name), space.store
    return Belongings(
        questions=len(inbox.of(space, actor_of(account), _MOST_COUNTED).questions),
        schedules=[each.workflow for each in schedules.all_on(store) if each.set_by == account.id],
        publications=[
            workflow
            for workflow, each in PUBLICATIONS.all(store).items()
            if each.release and each.release.published_by == account.id
        ],
        named_in=[
            each.workflow for each in workflows.latest_versions(store) if _names(space, each.digest, account.name)
        ],
        keys=[
            f"{key.workflow}: {key.label}" for key in api_keys.where(store, created_by=account.id) if not key.revoked_at
        ],
    )


def _names(space: Workspace, digest: str, name: str) -> bool:
    for node in load_document(space.store, digest).walk():
        levels = node.props.get("levels")
        for props in (node.props, *(levels if isinstance(levels, list) else ())):
            lists = (props.get(key) for key in ("approvers", "escalate_to")) if isinstance(props, dict) else ()
            if any(str(each).casefold() == name for named in lists if isinstance(named, list) for each in named):
                return True
    return False


def remove(space: Workspace, name: str, successor: str | None = None, *, actor: Actor = OWNER) -> None:
    """With no successor, it is whoever removes them. Their runs stay theirs, and no later account inherits them."""
    account = accounts.account_of(space, name)
    accounts.refuse_own(actor, account.name)
    heir = actor.name if successor in (None, actor.name) else accounts.successor_of(space, account, str(successor))
    for workflow in belongings(space, name).publications:
        PUBLICATIONS.change(space.store, workflow, partial(_handed_over, account.id, heir))
    users.remove(space.store, account, heir)
    audit.record(space, actor.name, "remove_user", account.id, successor=heir)


def _handed_over(owner: str, heir: str, publication: Publication | None) -> Publication:
    publication = publication or Publication()
    if publication.release and publication.release.published_by == owner:
        publication.release.published_by = heir
    return publication
