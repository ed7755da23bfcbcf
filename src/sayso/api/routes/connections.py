"""Connections. No route gives out a password or a token."""

from html import escape

from fastapi import Request
from fastapi.responses import HTMLResponse
from pydantic import BaseModel

from sayso.api.deps import PublicUrl, Space
from sayso.api.routes.channels import ConnectionBody
from sayso.api.routing import api_router
from sayso.drivers.connections import ConnectionType
from sayso.errors import RequestError
from sayso.service.settings import connections
from sayso.service.settings.connections import RETURN_PATH, SignIn, SiteView
from sayso.text import Text

building = api_router("connections", role="builder")
administering = api_router("connections", role="admin")
public = api_router("connections", role=None, prefix="")
routers = [building, administering, public]


class ConnectionTypes(BaseModel):
    types: list[ConnectionType]
    redirect_uri: str


@building.get("/connection-types")
def list_connection_types(public_url: PublicUrl) -> ConnectionTypes:
    """The types of connection, and the redirect address to register with an OAuth server."""
    return ConnectionTypes(types=connections.types(), redirect_uri=public_url + RETURN_PATH)


@building.get("/connections")
def list_connections(space: Space) -> list[SiteView]:
    """The connections, without their secrets."""
    return connections.views(space)


@administering.put("/connections/{name}")
def put_connection(name: str, body: ConnectionBody, space: Space) -> SiteView:
    """Add or change a connection. A secret that is left out keeps its value."""
    return connections.save(space, name, body.type, body.settings)


@administering.post("/connections/{name}/test")
def try_connection(name: str, space: Space) -> str:
    """Sign in, and say what worked."""
    return str(connections.test(space, name))


@administering.post("/connections/{name}/sign-in")
def connect_connection(name: str, space: Space, public_url: PublicUrl) -> SignIn:
    """Begin a person's sign-in."""
    return connections.begin_sign_in(space, name, public_url)


@administering.get("/connections/{name}/sign-in")
def has_connected(name: str, space: Space) -> bool:
    """Whether that sign-in is done. Ask until it is."""
    return connections.has_signed_in(space, name)


@administering.delete("/connections/{name}", status_code=204)
def delete_connection(name: str, space: Space) -> None:
    """Remove a connection and its tokens."""
    connections.remove(space, name)


@public.get(RETURN_PATH, response_class=HTMLResponse, include_in_schema=False)
def return_from_sign_in(request: Request, space: Space) -> HTMLResponse:
    """Where an OAuth server sends the browser back. The `state` of a sign-in that was begun is its credential."""
    try:
        name = connections.finish_in_browser(space, request.query_params)
        status, said = 200, Text(f'"{name}" is signed in. You can close this tab.', f"“{name}”已登录，可以关闭此页。")
    except RequestError as error:
        status, said = 400, error.message
    style = "font:18px system-ui;margin:20vh auto;max-width:32em;text-align:center"
    page = f'<!doctype html><meta charset="utf-8"><title>Sayso</title><p style="{style}">{escape(str(said))}'
    return HTMLResponse(page, status)
