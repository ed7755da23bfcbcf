"""The chat page of a published workflow. Its link is its credential, and a visitor is a random id in a browser."""

from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import Depends, Path
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field

from sayso.api.deps import Space
from sayso.api.pages import app_page, download
from sayso.api.routing import Body, Count, api_router
from sayso.api.streams import Event, EventStream, event_stream
from sayso.errors import NotFoundError
from sayso.service.publishing import calls
from sayso.service.publishing.chat import MAX_MESSAGE, ChatRoom, VisitorTurn

router = api_router("chat page", role=None, prefix="/published/{name}/chat/{token}")


def _room(name: str, token: str, space: Space) -> ChatRoom:
    return ChatRoom.behind(space, name, token)


OpenRoom = Annotated[ChatRoom, Depends(_room)]
Visitor = Annotated[str, Path(min_length=20, max_length=100)]


class VisitorChat(BaseModel):
    title: str
    greeting: str
    takes_file: bool
    turns: list[VisitorTurn]


class VisitorMessage(Body):
    text: str = Field(min_length=1, max_length=MAX_MESSAGE)
    file: Any = Field(None, description='{"name": …, "base64": …}')
    id: str | None = Field(None, description="A message that is sent again with its id starts no second run.")


@router.get("", include_in_schema=False)
def open_chat_page(name: str, token: str, space: Space) -> FileResponse:
    try:
        room = _room(name, token, space)
    except NotFoundError:
        # The page itself tells the visitor that the link is no longer in use.
        return app_page(status=404)
    # Images are kept to this server, so that a reply cannot make the browser call another.
    policy = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; base-uri 'none'"
    framers = " ".join(room.page.origins) or "'none'"
    return app_page({"Content-Security-Policy": f"{policy}; frame-ancestors {framers}"})


@router.get("/{visitor}")
def get_visitor_chat(visitor: Visitor, room: OpenRoom) -> VisitorChat:
    """The page's words, and this visitor's history."""
    return VisitorChat(
        title=room.page.title or room.caller.live.workflow,
        greeting=room.page.greeting,
        takes_file=room.fields.file is not None,
        turns=room.history(visitor),
    )


@router.post("/{visitor}")
def send_visitor_message(visitor: Visitor, body: VisitorMessage, room: OpenRoom) -> VisitorTurn:
    """Start a run with the message, or answer what the last one asks."""
    return room.send(visitor, body.text, body.file, body.id)


@router.delete("/{visitor}", status_code=204)
def clear_visitor_chat(visitor: Visitor, room: OpenRoom) -> None:
    """Start afresh. The runs stay in Sayso's history."""
    room.forget(visitor)


def _own_turn(visitor: Visitor, run_id: str, room: OpenRoom) -> str:
    return room.turn(visitor, run_id).id


OwnTurn = Annotated[str, Depends(_own_turn)]


@router.get("/{visitor}/{run_id}/events", response_class=EventStream)
async def follow_visitor_turn(visitor: Visitor, id: OwnTurn, room: OpenRoom) -> EventStream:
    """Events: `turn` as the reply grows, and `end` when the run no longer runs."""

    async def events() -> AsyncIterator[Event]:
        async for turn in room.follow(visitor, id):
            yield Event("turn", turn)
        yield Event("end")

    return event_stream(events())


@router.get("/{visitor}/{run_id}/files/{index}", response_class=FileResponse)
def get_visitor_file(id: OwnTurn, index: Count, room: OpenRoom) -> FileResponse:
    """Download a file of a reply."""
    return download(calls.file(room.space, room.caller, id, index))
