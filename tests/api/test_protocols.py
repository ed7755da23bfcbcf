"""MCP and A2A, through each protocol's official client."""

import asyncio
import subprocess
import sys
import threading
import uuid
from contextlib import asynccontextmanager
from types import SimpleNamespace

import httpx
import httpx2
import psutil
import pytest
from a2a import types
from a2a.client import ClientConfig, create_client
from a2a.utils.errors import InvalidParamsError, TaskNotFoundError
from google.protobuf.json_format import MessageToDict, ParseDict
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from sayso.service import workflows
from sayso.service.workspace import Workspace
from tests.support.capped import leave_room, needs_limits
from tests.support.flows import asks_for, gives, line, step
from tests.support.processes import eventually
from tests.support.team import GREETER, key_for, publish

ASKING = line(step("size", "ask", question="Which size?", type="select", options=["S", "L"]), gives("{{ size }}"))


@asynccontextmanager
async def mcp_client(server, headers, **options):
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http,
        Client(streamable_http_client(f"{server.url}/mcp", http_client=http), **options) as client,
    ):
        yield client


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_each_published_workflow_is_an_mcp_tool(server, space, mode):
    publish(space, GREETER, "greet")
    publish(space, ASKING, "选尺码")
    workflows.save(space, GREETER, name="unpublished")

    async def use():
        async with mcp_client(server, key_for(space, "greet"), mode=mode) as client:
            greet, follow = (await client.list_tools()).tools
            assert (greet.name, greet.input_schema["required"], follow.name) == ("greet", ["who"], "sayso_follow_run")
            assert (await client.call_tool("greet", {"who": "Ann"})).structured_content["output"] == "Hello, Ann"
            refused = await client.call_tool("greet", {})
            assert refused.is_error and "required" in refused.content[0].text
        both = ",".join(key_for(space, name)["Authorization"].split()[1] for name in ("greet", "选尺码"))
        for bearer in (both, server.token):
            async with mcp_client(server, {"Authorization": f"Bearer {bearer}"}, mode=mode) as client:
                tools = {tool.title: tool.name for tool in (await client.list_tools()).tools if tool.title}
                assert tools.keys() == {"greet", "选尺码"} and tools["选尺码"].isascii()
                asked = (await client.call_tool(tools["选尺码"], {})).structured_content
                assert asked["choices"] == ["S", "L"]
                answered = await client.call_tool("sayso_follow_run", {"run_id": asked["run_id"], "answer": "L"})
                assert answered.structured_content["output"] == "L"

    asyncio.run(use())
    assert server.http.post("/mcp", json={}, headers={"Authorization": "Bearer wrong"}).status_code == 401


@asynccontextmanager
async def a2a_client(server, space, name="job", streaming=False):
    async with httpx.AsyncClient(headers=key_for(space, name), trust_env=False, timeout=60) as http:
        config = ClientConfig(httpx_client=http, streaming=streaming)
        yield await create_client(f"{server.url}/published/{name}", config)


async def send(client, *parts, **fields):
    message = {"messageId": uuid.uuid4().hex, "role": "ROLE_USER", "parts": list(parts)} | fields
    request = ParseDict({"message": message}, types.SendMessageRequest())
    return [MessageToDict(event) async for event in client.send_message(request)]


def test_a_workflow_is_an_a2a_agent(server, space):
    publish(
        space, line(asks_for(who="text", f="file"), gives({"to": "{{ input.who }}", "f": "{{ input.f.size }}"})), "问候"
    )
    file = {"raw": "YWJj", "filename": "a.txt"}

    async def use():
        async with a2a_client(server, space, "问候") as client:
            for part, who in (({"text": "Ann"}, "Ann"), ({"data": {"who": 1001}}, "1001")):
                [event] = await send(client, part, file, messageId=who)
                assert event["task"]["status"]["state"] == "TASK_STATE_COMPLETED"
                assert event["task"]["artifacts"][0]["parts"] == [{"data": {"to": who, "f": 3}}]
            assert await send(client, part, file, messageId=who) == [event]
            assert (await client.list_tasks(types.ListTasksRequest())).total_size == 2
            with pytest.raises(InvalidParamsError, match="required"):
                await send(client, {"text": "no file"})
        async with a2a_client(server, space, "问候") as stranger:
            with pytest.raises(TaskNotFoundError):
                await stranger.get_task(types.GetTaskRequest(id=event["task"]["id"]))

    asyncio.run(use())


def test_an_a2a_task_streams_asks_for_input_and_can_be_cancelled(server, space):
    publish(space, line(step("pause", "wait", seconds=0.5), *ASKING["nodes"]))

    def state(event):
        return next(iter(event.values()))["status"]["state"].removeprefix("TASK_STATE_")

    async def use():
        async with a2a_client(server, space, streaming=True) as client:
            first, second = await send(client, {"text": "go"}), await send(client, {"text": "go"})
            assert state(first[-1]) == "INPUT_REQUIRED"
            events = await send(client, {"text": "S"}, taskId=first[0]["task"]["id"])
            assert state(events[-1]) == "COMPLETED" and "[{'text': 'S'}]" in str(events)
            cancelled = await client.cancel_task(types.CancelTaskRequest(id=second[0]["task"]["id"]))
            assert cancelled.status.state == types.TaskState.TASK_STATE_CANCELED

    asyncio.run(use())


def test_a2a_also_speaks_version_0_3(anonymous, space):
    publish(space, GREETER)
    assert anonymous.get("/published/job/.well-known/agent-card.json").status_code == 404
    message = {"kind": "message", "messageId": "1", "role": "user", "parts": [{"kind": "text", "text": "Ann"}]}
    request = {"jsonrpc": "2.0", "id": 1, "method": "message/send", "params": {"message": message}}
    task = anonymous.post("/published/job/a2a", json=request, headers=key_for(space)).json()["result"]
    assert (task["status"]["state"], task["artifacts"][0]["parts"][0]["text"]) == ("completed", "Hello, Ann")
    assert anonymous.post("/published/job/a2a", json=request).status_code == 401


@needs_limits
def test_each_way_in_gives_the_id_of_a_run_whose_disk_has_filled(capped_server, remote, monkeypatch):
    monkeypatch.delenv("SAYSO_DATABASE_URL", raising=False)
    process, owner = capped_server()
    server = SimpleNamespace(url=str(owner.base_url).rstrip("/"))
    pay = step("pay", "http_request", method="POST", url=f"{remote.url}/pay")
    document = line(pay, step("reply", "webhook_reply", body="paid"))

    async def by_http(path, **options):
        async with httpx2.AsyncClient(base_url=f"{server.url}/published/job", trust_env=False, timeout=60) as http:
            reply = await http.post(path, json={}, **options)
        assert reply.status_code == 202
        return reply.json()["run_id"], reply.json()["message"]

    async def by_mcp():
        async with mcp_client(server, key_for(space)) as client:
            await client.list_tools()
            reply = await client.call_tool("job", {})
        assert not reply.is_error
        return reply.structured_content["run_id"], reply.structured_content["message"]

    async def by_a2a(streaming):
        async with a2a_client(server, space, streaming=streaming) as client:
            events = await send(client, {"text": "go"})
        [status] = (each["status"] for each in events[-1].values())
        assert status["state"] == "TASK_STATE_WORKING"
        return events[0]["task"]["id"], status["message"]["parts"][0]["text"]

    async def use():
        hook, key = by_http("/webhook", params={"token": token}), by_http("/runs", headers=key_for(space))
        return await asyncio.gather(hook, key, by_mcp(), by_a2a(False), by_a2a(True))

    all_have_paid = threading.Barrier(5, lambda: leave_room(process, 1), timeout=60)
    remote.routes["/pay"] = lambda _: all_have_paid.wait()
    with Workspace() as space:
        token = publish(space, document, consent=True, webhook={"scheme": "token"}).new_secrets["webhook"]
        told = dict(asyncio.run(use()))
    assert len(told) == 5 and all("Do not start it again" in message for message in told.values())
    leave_room(process, psutil.RLIM_INFINITY)
    eventually(lambda: all(owner.get(f"/api/runs/{id}").json()["next_actions"] for id in told))
    assert len(remote.calls) == 5


def test_a_server_loads_neither_library_until_it_is_called():
    code = """
import sys
from sayso.api.app import create_app
from sayso.service.workspace import Workspace
create_app(Workspace(), "token")
print([name for name in ("mcp", "a2a", "langgraph") if name in sys.modules])
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
