"""The ways in to a published workflow for programs. Each has a credential of its own in place of a sign-in."""

import asyncio
import importlib.util
import logging
from typing import Annotated, Any

from fastapi import Depends, Request, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field

from sayso.api import auth
from sayso.api.deps import PublicUrl, Space
from sayso.api.pages import download
from sayso.api.routes.runs import GivenAnswer
from sayso.api.routes.starting import RequestKey, Started
from sayso.api.routing import Body, Count, api_router
from sayso.errors import StepError, missing_extra
from sayso.service.publishing import calls, keys, webhooks
from sayso.service.publishing.calls import Caller
from sayso.service.runs.results import Result
from sayso.text import Text

log = logging.getLogger(__name__)

router = api_router("published", role=None, prefix="/published/{name}")
protocols = api_router("published", role=None, prefix="")
routers = [router, protocols]

_REPLIES: dict[int | str, dict[str, Any]] = {202: {"model": Result, "description": "The run goes on."}}


def _key_holder(name: str, request: Request, space: Space) -> Caller:
    return keys.caller_with(space, auth.bearer(request) or "", "api", name)


KeyHolder = Annotated[Caller, Depends(_key_holder)]


class PublishedRunRequest(Body):
    input: dict[str, Any] = Field(default={}, description='A file is {"name": …, "base64": …}.')
    wait: bool = Field(default=True, description="Answer when the run ends or waits for a person, or after 5 minutes.")


class PublishedWorkflow(BaseModel):
    name: str
    version: int
    description: str | None
    input_schema: dict[str, Any]


@router.get("")
def describe_published(caller: KeyHolder, space: Space) -> PublishedWorkflow:
    """What the workflow does, and the inputs that it takes."""
    live = caller.live
    return PublishedWorkflow(
        name=live.workflow,
        version=live.release.version,
        description=live.pinned.document(space).description,
        input_schema=calls.input_schema(caller.fields(space)),
    )


@router.post("/runs", responses=_REPLIES)
async def start_published_run(
    caller: KeyHolder,
    space: Space,
    response: Response,
    body: PublishedRunRequest = PublishedRunRequest(),  # noqa: B008
    idempotency_key: RequestKey = None,
) -> Result:
    """Run the published version. 429 past the key's limits."""
    run_id = await asyncio.to_thread(calls.start, space, caller, body.input, repeat_key=idempotency_key)
    result = await calls.wait(space, run_id, calls.MAX_WAIT_S if body.wait else 0)
    if result.status == "running" or not body.wait:
        response.status_code = 202
    return result


@router.get("/runs/{run_id}")
def get_published_run(run_id: str, caller: KeyHolder, space: Space) -> Result:
    """The result so far of a run that this key started."""
    return calls.result(space, caller, run_id)


@router.post("/runs/{run_id}/answer")
async def answer_published_run(run_id: str, body: GivenAnswer, caller: KeyHolder, space: Space) -> Result:
    """Answer an `ask` that names nobody, and wait. A key cannot approve or confirm."""
    await asyncio.to_thread(calls.answer, space, caller, run_id, body.choice, body.question)
    return await calls.wait(space, run_id)


@router.post("/runs/{run_id}/stop")
def stop_published_run(run_id: str, caller: KeyHolder, space: Space) -> Result:
    """Stop a run that this key started."""
    return calls.stop(space, caller, run_id)


@router.get("/runs/{run_id}/files/{index}/{file_name}", response_class=FileResponse)
def get_published_file(run_id: str, index: Count, file_name: str, caller: KeyHolder, space: Space) -> FileResponse:
    """Download a file that a result or a callback lists. Any key of the workflow may fetch a webhook run's."""
    return download(calls.file(space, caller, run_id, index))


@router.post("/webhook", status_code=202, response_model=Started)
async def receive_webhook(name: str, request: Request, space: Space) -> Started | Response:
    """Start a run from an event in JSON or a form. A `webhook_reply` node in the workflow gives another reply."""
    event = webhooks.Event(request.headers, request.query_params, await request.body())
    run_id, replies = await asyncio.to_thread(webhooks.receive, space, name, event)
    if replies and (reply := await webhooks.reply_of(space, run_id)):
        # What a workflow wrote is never a page of this site.
        headers = {"Content-Security-Policy": "sandbox", "Sayso-Run": run_id}
        return Response(reply.content, reply.status, headers, reply.content_type)
    return Started(run_id=run_id)


async def _protocol(name: str) -> Any:
    """These libraries are slow to load and large, so a server that nobody calls this way never has them."""
    if name == "a2a" and importlib.util.find_spec("a2a") is None:
        # The remedy names a path of this machine, and the caller may be a stranger.
        log.warning("%s", missing_extra("a2a"))
        message = Text(
            "A2A is not installed on this server. Its log says how.", "本服务未安装 A2A，安装方法见服务器日志。"
        )
        raise StepError("MISSING_EXTRA", message)
    return await asyncio.to_thread(importlib.import_module, f"sayso.api.protocols.{name}")


@router.get("/.well-known/agent-card.json")
async def get_agent_card(name: str, space: Space, base_url: PublicUrl) -> dict[str, Any]:
    """The A2A agent card. Clients fetch it before they use a key, so it needs none."""
    live = await asyncio.to_thread(keys.offered_to_keys, space, name)
    card: dict[str, Any] = await asyncio.to_thread((await _protocol("a2a")).card, space, live, base_url)
    return card


@router.post("/a2a")
async def call_agent(caller: KeyHolder, request: Request, space: Space, base_url: PublicUrl) -> Response:
    """A2A over JSON-RPC. A task is a run."""
    await request.json()
    reply: Response = await (await _protocol("a2a")).handle(space, caller, request, base_url)
    return reply


@protocols.post("/mcp")
async def call_mcp(request: Request, space: Space, base_url: PublicUrl) -> Response:
    """MCP over Streamable HTTP. The tools are the workflows of the keys given, or all that are published."""
    if actor := await auth.identify(request):
        callers = await asyncio.to_thread(keys.callers_for, space, actor, "mcp")
    else:
        given = (auth.bearer(request) or "").split(",")[: keys.MAX_KEYS_AT_ONCE]
        callers = [await asyncio.to_thread(keys.caller_with, space, key.strip(), "mcp") for key in given]
    await request.json()
    reply: Response = (await _protocol("mcp")).Exchange(space, callers, await request.body(), base_url)
    return reply
