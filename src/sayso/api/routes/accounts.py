"""Users and the audit log."""

from typing import Annotated, Literal

from fastapi import Query
from pydantic import Field

from sayso.api.deps import Admin, Space
from sayso.api.routing import Body, api_router
from sayso.service import accounts
from sayso.service.accounts import User, audit
from sayso.service.accounts.audit import AuditEntry
from sayso.service.accounts.profiles import TeamSettings, UserProfile
from sayso.service.actors import Role
from sayso.service.admin import leaving
from sayso.service.admin.leaving import Belongings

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
    has_second_factor: Literal[False] | None = Field(default=None, description="For someone who has lost their phone.")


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


@router.patch("/users/{user}/profile")
def change_profile(user: str, body: UserProfile, space: Space, actor: Admin) -> User:
    """Change how a user is reached, or who stands in for them."""
    return accounts.set_profile(space, user, body, actor=actor)


@router.get("/users/{user}/belongings")
def get_belongings(user: str, space: Space) -> Belongings:
    """What depends on a user."""
    return leaving.belongings(space, user)


@router.delete("/users/{user}", status_code=204)
def remove_user(
    user: str,
    space: Space,
    actor: Admin,
    successor: Annotated[str | None, Query(description="Who takes over. The caller, if not given.")] = None,
) -> None:
    """Remove a user and revoke their keys. Their runs and their entries in the audit log stay."""
    leaving.remove(space, user, successor, actor=actor)


@router.get("/team")
def get_team_settings(space: Space) -> TeamSettings:
    """How people are told of their questions."""
    return accounts.team_settings(space)


@router.put("/team")
def put_team_settings(body: TeamSettings, space: Space) -> TeamSettings:
    """Set how people are told of their questions."""
    return accounts.set_team_settings(space, body)


@router.get("/audit")
def list_audit_entries(
    space: Space,
    search: str = "",
    before: Annotated[str | None, Query(description="The last id of the previous page.")] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> list[AuditEntry]:
    """Who did what, newest first."""
    return audit.newest(space, limit, before, search)
