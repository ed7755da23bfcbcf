"""Telling another system that a published run has ended: at least once, signed, and with bounded retries."""

import asyncio
import datetime as dt
import time
from typing import Literal

from pydantic import BaseModel

from sayso.errors import NotFoundError, SaysoError, StepError
from sayso.service.publishing.calls import outward
from sayso.service.publishing.options import PUBLICATIONS
from sayso.service.publishing.signing import SIGNATURE_HEADER, TIMESTAMP_HEADER, signature
from sayso.service.runs.results import result_of
from sayso.service.workspace import Workspace
from sayso.store import calls, deliveries, rate_limits, runs, secrets
from sayso.store.deliveries import Delivery
from sayso.text import Text

# The pause after each failed attempt; there is one attempt more than there are pauses.
PAUSES_S = (2, 10, 60, 300, 1800, 3600, 3 * 3600, 6 * 3600, 12 * 3600)
TIMEOUT_S = 10
AT_ONCE = 50


class DeliveryView(BaseModel):
    id: str
    run_id: str
    status: Literal["pending", "delivered", "failed"]
    attempts: int
    next_at: dt.datetime | None
    error: str | None
    created_at: dt.datetime


def deliver_callbacks(space: Workspace) -> bool:
    for run_id in deliveries.unreported(space.store):
        run = runs.get(space.store, run_id)
        if run.status in runs.ENDED:
            deliveries.owe(space.store, run, outward(result_of(space, run)).model_dump_json())
    if due := deliveries.claim_due(space.store, AT_ONCE, hold_s=2 * TIMEOUT_S):
        asyncio.run(_attempt_all(space, due))
    return len(due) == AT_ONCE


async def _attempt_all(space: Workspace, due: list[Delivery]) -> None:
    await asyncio.gather(*(_attempt(space, delivery) for delivery in due))


async def _attempt(space: Workspace, delivery: Delivery) -> None:
    this_attempt = {"id": delivery.id, "attempts": delivery.attempts}
    try:
        await _send(space, delivery)
    except Exception as fault:
        # Even a fault of our own uses up an attempt, or it would be tried for ever.
        error = fault if isinstance(fault, SaysoError) else SaysoError("INTERNAL_ERROR", Text.plain(repr(fault)))
        next_at = None
        if delivery.attempts <= len(PAUSES_S) and error.code != "CALLBACK_OFF":
            asked_s = (error.retry_after_s or 0) if isinstance(error, StepError) else 0
            next_at = time.time() + max(PAUSES_S[delivery.attempts - 1], min(asked_s, PAUSES_S[-1]))
        status = "pending" if next_at else "failed"
        deliveries.change(space.store, this_attempt, status=status, next_at=next_at, error=error.message.to_json())
    else:
        deliveries.change(space.store, this_attempt, status="delivered", next_at=None, error=None)


async def _send(space: Workspace, delivery: Delivery) -> None:
    from sayso.drivers import http

    # Read at each attempt, so that a mended address or a renewed secret reaches what is still owed.
    publication = PUBLICATIONS.find(space.store, delivery.workflow)
    if publication is None or publication.options.callback is None:
        raise StepError("CALLBACK_OFF", Text("The callback was turned off.", "回调已关闭。"))
    body, timestamp = delivery.body.encode(), str(int(time.time()))
    headers = {
        "Content-Type": "application/json",
        "Sayso-Delivery": delivery.id,
        TIMESTAMP_HEADER: timestamp,
        SIGNATURE_HEADER: signature(secrets.unseal(space.store, publication.sealed["callback"]), body, timestamp),
    }
    url = publication.options.callback.url
    await http.send("POST", url, timeout_s=TIMEOUT_S, at_most_once=True, headers=headers, content=body)


def newest(space: Workspace, workflow: str, limit: int = 50) -> list[DeliveryView]:
    return [
        DeliveryView.model_validate(vars(each) | {"error": each.error and str(Text(**each.error))})
        for each in deliveries.newest(space.store, workflow, limit)
    ]


def send_again(space: Workspace, workflow: str, id: str) -> None:
    if not deliveries.change(
        space.store, {"id": id, "workflow": workflow}, status="pending", attempts=0, next_at=time.time()
    ):
        raise NotFoundError("NOT_FOUND", Text(f'There is no callback "{id}".', f"没有编号为“{id}”的回调。"))


def sweep_calls(space: Workspace) -> None:
    with space.store.write() as db:
        for sweep in (calls.sweep, deliveries.sweep, rate_limits.sweep):
            sweep(db)
