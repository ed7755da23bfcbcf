"""What routes ask for. Each is async, because FastAPI gives a plain function a trip to a thread."""

from typing import Annotated

from fastapi import Depends, Request

from sayso.api.auth import identify
from sayso.api.errors import HttpError
from sayso.errors import ForbiddenError
from sayso.service.actors import Actor, Role
from sayso.service.workspace import Workspace
from sayso.text import Text

_RANKS: dict[Role, int] = {"runner": 0, "builder": 1, "admin": 2}
_ROLE_NAMES = {"builder": Text("a builder", "搭建者"), "admin": Text("an administrator", "管理员")}


async def require(request: Request, role: Role) -> Actor:
    """Who is asking, if they have this role or a higher one."""
    actor: Actor | None = request.scope.get("sayso.actor") or await identify(request)
    if actor is None:
        message = Text(
            'Sign in, or send the header "Authorization: Bearer TOKEN".',
            "请先登录，或发送请求头“Authorization: Bearer TOKEN”。",
        )
        raise HttpError(401, "NOT_SIGNED_IN", message, {"WWW-Authenticate": "Bearer"})
    request.scope["sayso.actor"] = actor
    if _RANKS[actor.role] < _RANKS[role]:
        name = _ROLE_NAMES[role]
        raise ForbiddenError("FORBIDDEN", Text(f"Only {name.en} can do this.", f"只有{name.zh}可以执行此操作。"))
    return actor


async def _space(request: Request) -> Workspace:
    space: Workspace = request.app.state.space
    return space


async def _user(request: Request) -> Actor:
    return await require(request, "runner")


async def _builder(request: Request) -> Actor:
    return await require(request, "builder")


async def _admin(request: Request) -> Actor:
    return await require(request, "admin")


async def _public_url(request: Request) -> str:
    return request.app.state.public_url or str(request.base_url).rstrip("/")


Space = Annotated[Workspace, Depends(_space)]
User = Annotated[Actor, Depends(_user)]
Builder = Annotated[Actor, Depends(_builder)]
Admin = Annotated[Actor, Depends(_admin)]
Anyone = Annotated[Actor | None, Depends(identify)]
PublicUrl = Annotated[str, Depends(_public_url)]
