"""Users and the audit log."""

from typing import Annotated

from fastapi import Query

from sayso.api.deps import Admin, Space
from sayso.api.routing import Body, api_router
from sayso.service import accounts
from sayso.service.accounts import User, audit
from sayso.service.accounts.audit import AuditEntry
from sayso.service.actors import Role

router = api_router("accounts", role="admin")


class NewUser(Body):
    name: str
    password: str
    role: Role = "runner"
    groups: tuple[str, ...] = ()


class UserChanges(Body):
    role: Role | None = None
    groups: list[str] | None = None
    is_disabled: bool | None = None
    password: str | None = None


@router.get("/users")
def list_users(space: Space) -> list[User]:
    """Every user. A group is a name that users share."""
    return accounts.everyone(space)


@router.post("/users", status_code=201)
def add_user(body: NewUser, space: Space, actor: Admin) -> User:
    """Add a user."""
    return accounts.add(space, **dict(body), actor=actor)


@router.patch("/users/{user}")
def change_user(user: str, body: UserChanges, space: Space, actor: Admin) -> User:
    """Change what is given. A new password, or disabling, signs the user out everywhere."""
    return accounts.change(space, user, **dict(body), actor=actor)


@router.delete("/users/{user}", status_code=204)
def remove_user(user: str, space: Space, actor: Admin) -> None:
    """Remove a user. Their runs and their entries in the audit log stay."""
    accounts.remove(space, user, actor=actor)


@router.get("/audit")
def list_audit_entries(
    space: Space,
    search: str = "",
    before: Annotated[str | None, Query(description="The last id of the previous page.")] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> list[AuditEntry]:
    """Who did what, newest first."""
    return audit.newest(space, limit, before, search)
