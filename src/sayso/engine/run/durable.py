"""Legs as DBOS workflows. This is the only module that knows DBOS."""

import datetime as dt
from collections.abc import Awaitable, Callable

from dbos import DBOS, DBOSPortableJSONSerializer, SetWorkflowID

from sayso.store.database import Store

LEGS_AT_ONCE = 64
_POLL_S = 0.25
_LEG = "sayso.leg"

# DBOS is one per process and finds workflows by name, so what they call is kept here.
_run_leg: Callable[[str, int], Awaitable[None]]
_queues: list[str] = []


@DBOS.workflow(name=_LEG)
async def _leg(run_id: str, number: int) -> None:
    await _run_leg(run_id, number)


def _queue(label: str | None) -> str:
    return f"legs:{label}" if label else "legs"


async def launch(
    store: Store, executor: str, labels: list[str | None], run_leg: Callable[[str, int], Awaitable[None]]
) -> None:
    """`labels` are the queues to take work from; None is the common one."""
    global _run_leg
    _run_leg = run_leg
    _queues[:] = map(_queue, labels)
    # Sayso's own rows are the record of a run, and their commits carry these to disk with them.
    engine = store.create_engine(synchronous="NORMAL")
    DBOS(
        config={
            "name": "sayso",
            # A version per release would strand the legs that are queued during an upgrade.
            "application_version": "1",
            "executor_id": executor,
            "system_database_url": engine.url.render_as_string(hide_password=False),
            "system_database_engine": engine,
            "serializer": DBOSPortableJSONSerializer(),
            "use_listen_notify": False,
            # Sayso sends no DBOS messages, but shutting down waits for this listener to wake.
            "notification_listener_polling_interval_sec": _POLL_S if labels else 0.01,
            "enable_otlp": False,
            "log_level": "CRITICAL",
        }
    )
    DBOS.listen_queues(_queues)
    DBOS.launch()
    for name in _queues:
        await DBOS.register_queue_async(name, worker_concurrency=LEGS_AT_ONCE, polling_interval_sec=_POLL_S)


async def run_here(run_id: str, number: int) -> None:
    # Not the queue's id: another worker may have queued this leg meanwhile, and DBOS would only wait for that no-op.
    with SetWorkflowID(f"{run_id}:{number}:taken"):
        handle = await DBOS.start_workflow_async(_leg, run_id, number)
    await handle.get_result()


async def enqueue(run_id: str, number: int, label: str | None) -> None:
    """Under one id per leg, so that asking twice queues it once."""
    await DBOS.enqueue_workflow_with_options_async(
        {"workflow_name": _LEG, "queue_name": _queue(label), "workflow_id": f"{run_id}:{number}"}, run_id, number
    )
    if _queue(label) in _queues:
        DBOS.wake_queue(_queue(label))


async def recover(dead_executor: str) -> None:
    """Hand on the legs that an executor had taken from a queue."""
    await DBOS.recover_workflows_async([dead_executor])


def forget_finished(before: dt.datetime) -> None:
    """DBOS's record of a leg that has ended is never read again."""
    ended = ["SUCCESS", "ERROR", "CANCELLED"]
    while legs := DBOS.list_workflows(
        status=ended, end_time=before.isoformat(), limit=500, load_input=False, load_output=False
    ):
        DBOS.delete_workflows([leg.workflow_id for leg in legs])


def shut_down() -> None:
    DBOS.destroy()
