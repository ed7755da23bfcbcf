"""Channels, mailboxes, and the download links in messages."""

from typing import Any

from fastapi.responses import FileResponse

from sayso.api.deps import Space
from sayso.api.pages import download
from sayso.api.routing import Body, api_router
from sayso.drivers.connections import ConnectionType, ConnectionView
from sayso.service.settings import channels

building = api_router("channels", role="builder")
administering = api_router("channels", role="admin")
public = api_router("channels", role=None, prefix="")
routers = [building, administering, public]


class ConnectionBody(Body):
    type: str
    settings: dict[str, Any]


@building.get("/channel-types")
def list_channel_types() -> list[ConnectionType]:
    """The types of channel, each with the schema of its settings."""
    return channels.types("channel")


@building.get("/channels")
def list_channels(space: Space) -> list[ConnectionView]:
    """The channels, without their secrets."""
    return channels.views(space, "channel")


@administering.put("/channels/{name}")
def put_channel(name: str, body: ConnectionBody, space: Space) -> ConnectionView:
    """Add or change a channel. A secret that is left out keeps its value."""
    return channels.save(space, "channel", name, body.type, body.settings)


@administering.post("/channels/{name}/test", status_code=204)
def send_test_message(name: str, space: Space) -> None:
    """Send a test message."""
    channels.send_test(space, name)


@administering.delete("/channels/{name}", status_code=204)
def delete_channel(name: str, space: Space) -> None:
    """Remove a channel."""
    channels.remove(space, "channel", name)


@building.get("/mailbox-types")
def list_mailbox_types() -> list[ConnectionType]:
    """The types of mailbox, each with the schema of its settings."""
    return channels.types("mailbox")


@building.get("/mailboxes")
def list_mailboxes(space: Space) -> list[ConnectionView]:
    """The mailboxes, without their passwords."""
    return channels.views(space, "mailbox")


@administering.put("/mailboxes/{name}")
def put_mailbox(name: str, body: ConnectionBody, space: Space) -> ConnectionView:
    """Add or change a mailbox. A password that is left out keeps its value."""
    return channels.save(space, "mailbox", name, body.type, body.settings)


@building.get("/mailboxes/{name}/folders")
def list_mailbox_folders(name: str, space: Space) -> list[str]:
    """Sign in and list the folders."""
    return channels.folders_of(space, name)


@administering.delete("/mailboxes/{name}", status_code=204)
def delete_mailbox(name: str, space: Space) -> None:
    """Remove a mailbox's settings. Its mail is not touched."""
    channels.remove(space, "mailbox", name)


@public.get("/files/{token}", response_class=FileResponse)
def download_attachment(token: str, space: Space) -> FileResponse:
    """An attachment that was sent as a link. Whoever has the link may fetch it until it expires."""
    return download(channels.linked_file(space, token))
