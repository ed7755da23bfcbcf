"""Against a server built on the official A2A SDK."""

import asyncio
import socket
import threading

import pytest
import uvicorn
from a2a.helpers import new_data_part, new_raw_part, new_task_from_user_message, new_text_message, new_text_part
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard, AgentInterface
from starlette.applications import Starlette

from tests.support.flows import gives, line, step
from tests.support.processes import eventually, unused_port


class TravelDesk(AgentExecutor):
    def __init__(self):
        self.heard = []
        self.was_polled = threading.Event()

    async def execute(self, context, queue):
        self.heard.append(said := context.get_user_input())
        self.headers = context.call_context.state["headers"]
        if said == "hello":
            await queue.enqueue_event(new_text_message("Hello there."))
            return
        if not (task := context.current_task):
            await queue.enqueue_event(task := new_task_from_user_message(context.message))
        updates = TaskUpdater(queue, task.id, task.context_id)
        await updates.start_work()
        if said == "slowly":
            await asyncio.to_thread(self.was_polled.wait, 60)
        if said in ("book", "not sure"):
            await updates.requires_input(updates.new_agent_message([new_text_part("Which city?")]))
        elif said in ("reject", "failed"):
            await getattr(updates, said)(updates.new_agent_message([new_text_part("No seats.")]))
        else:
            await updates.add_artifact([new_text_part("Booked: ")], artifact_id="a")
            rest = [new_text_part(said), new_data_part({"seat": "7A"}), new_raw_part(b"pdf", filename="../ticket.pdf")]
            await updates.add_artifact(rest, artifact_id="a", append=True, last_chunk=True)
            await updates.complete()

    async def cancel(self, context, queue):
        raise NotImplementedError


@pytest.fixture(params=["streaming", "plain"])
def desk(request):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        desk = TravelDesk()
        desk.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        card = AgentCard(
            name="Travel desk",
            capabilities=AgentCapabilities(streaming=request.param == "streaming"),
            supported_interfaces=[
                AgentInterface(url=f"{desk.url}/rpc", protocol_binding="JSONRPC", protocol_version="1.0")
            ],
        )
        handler = desk.handler = DefaultRequestHandler(desk, InMemoryTaskStore(), card)
        app = Starlette(routes=[*create_agent_card_routes(card), *create_jsonrpc_routes(handler, "/rpc")])
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        eventually(lambda: server.started)
        yield desk
        server.should_exit = True
        thread.join()


def asking(url, message, **props):
    return line(step("it", "a2a_remote", url=url, message=message, **props), gives("{{ it }}"))


def test_its_questions_go_to_a_person_and_nothing_is_said_twice(desk, run, answer):
    waiting = answer(run(asking(desk.url, "book", headers={"X-Key": "k1"})), "confirm")
    assert (waiting.status, waiting.next_actions[0].message) == ("waiting_human", "Which city?")
    done = answer(answer(waiting, "not sure"), "杭州").output
    assert (done["text"], done["data"], done["files"]) == (
        "Booked: 杭州",
        {"seat": "7A"},
        [{"name": "ticket.pdf", "size": 3}],
    )
    assert desk.heard == ["book", "not sure", "杭州"]
    assert desk.headers["x-key"] == "k1"


def test_a_plain_reply_by_the_cards_address(desk, run):
    assert (
        run(asking(f"{desk.url}/.well-known/agent-card.json", "hello"), consent=True).output["text"] == "Hello there."
    )


def test_a_rejected_task_fails_and_a_failed_one_may_have_acted(desk, run, answer):
    [error] = run(asking(desk.url, "reject"), consent=True).errors
    assert (error.code, "No seats." in error.message) == ("AGENT_FAILED", True)
    doubtful = run(asking(desk.url, "failed"), consent=True)
    assert doubtful.errors[0].code == "OUTCOME_UNKNOWN"
    answer(doubtful, "retry")
    assert desk.heard == ["reject", "failed", "failed"]


def test_an_agent_that_is_down_was_sent_nothing(run):
    assert run(asking(f"http://127.0.0.1:{unused_port()}", "hello"), consent=True).status == "failed"


@pytest.mark.parametrize("desk", ["streaming"], indirect=True)
def test_a_task_whose_stream_breaks_is_polled(desk, run):
    stream, look_up = desk.handler.on_message_send_stream, desk.handler.on_get_task

    async def breaking(*request):
        async for event in stream(*request):
            yield event
            raise ConnectionError

    async def polled(*request):
        desk.was_polled.set()
        return await look_up(*request)

    desk.handler.on_message_send_stream, desk.handler.on_get_task = breaking, polled
    assert run(asking(desk.url, "slowly"), consent=True).output["text"] == "Booked: slowly"
    assert desk.heard == ["slowly"]
