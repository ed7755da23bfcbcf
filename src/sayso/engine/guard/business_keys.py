"""Business keys: a step that any run has done is not done again."""

import asyncio
from typing import Any

from sayso.engine.attempt.running_step import RunningStep
from sayso.engine.guard.differences import compared
from sayso.engine.guard.unknown_outcomes import happened
from sayso.engine.repeats import comparable
from sayso.errors import StepError
from sayso.flow.templates import render_text
from sayso.store import executors, journal, runs
from sayso.store.journal import Entry
from sayso.store.keys import BusinessKey, Holder
from sayso.text import Text


class AlreadyDoneError(Exception):
    """Some run has succeeded with this business key."""

    def __init__(self, holder: Holder) -> None:
        self.holder = holder


async def find_key(step: RunningStep) -> Holder | None:
    """Give the step its key. Gives the holder if that has done it already."""
    once = step.node.once
    if once is None:
        return None
    scope, name = [(await step.off_loop(render_text, each, step.scope)).strip() for each in (once.scope, once.key)]
    if not name:
        message = Text(
            f"The business key {once.key} is empty, so this step cannot be told apart from others.",
            f"业务键 {once.key} 为空，无法与其他业务区分。",
        )
        raise StepError("BAD_PROP", message)
    step.key = BusinessKey(step.store, scope, name, step.run_id, step.entry.path, _request(step.entry))
    step.context.waits.business_keys[step.entry.path] = scope, name
    holder = await asyncio.to_thread(step.key.holder)
    return holder if holder and holder.is_done else None


def _request(entry: Entry) -> dict[str, Any]:
    return {"props": comparable(entry.inputs), "digest": entry.inputs_digest}


async def warn_if_it_differs(step: RunningStep, holder: Holder) -> None:
    sent, now = holder.request, _request(step.entry)
    if sent is None:
        # A key from before requests were kept with it.
        theirs = await asyncio.to_thread(journal.entry, step.store, holder.run_id, holder.path)
        sent = now | {"props": comparable(theirs.inputs)} if theirs else None
    if sent and sent != now and step.key:
        name, differences = step.entry.title, compared(sent["props"], now["props"])
        message = Text(
            f'"{name}" was not sent for {step.key.key}, as run {holder.run_id} had sent it, but with other values.',
            f"“{name}”（{step.key.key}）已由运行 {holder.run_id} 发送过，本次没有发送，但两次的内容不同。",
        )
        step.warn("ONCE_DIFFERS", message + differences)


async def take_key(step: RunningStep, shown: dict[str, Any], key: BusinessKey) -> bool:
    """False if it turns out that the key's holder did act."""
    while True:
        holder = await asyncio.to_thread(key.holder)
        if holder is None:
            await asyncio.to_thread(key.take)
        elif holder.is_done:
            raise AlreadyDoneError(holder)
        elif key.is_mine(holder):
            step.times_undone = await asyncio.to_thread(key.times_undone)
            return True
        elif await asyncio.to_thread(_is_under_way, step, holder):
            with step.waiting():
                await step.context.waits.poll(lambda: not _is_under_way(step, key.holder()), step.entry.path)
        elif await asyncio.to_thread(key.wake_me) and holder == await asyncio.to_thread(key.holder):
            theirs = await asyncio.to_thread(journal.entry, step.context.store, holder.run_id, holder.path)
            attempt = f"round {step.context.run.round}" if _is_displaced(step, holder) else theirs and theirs.attempts
            if await happened(step, shown, f"{holder.run_id}:{holder.path}:{attempt}", holder):
                await warn_if_it_differs(step, holder)
                return False
            await asyncio.to_thread(key.take, holder)


def _is_displaced(step: RunningStep, holder: Holder) -> bool:
    """Whether this run took the key in a step that was since renamed, moved or removed. Another may have its path."""
    wanted_by = step.context.waits.business_keys
    is_revised = holder.run_id == step.run_id and step.context.revisions.round > 0
    return is_revised and wanted_by.get(holder.path) != wanted_by[step.entry.path]


def _is_under_way(step: RunningStep, holder: Holder | None) -> bool:
    """Whether the holder will settle the key by itself, without a person."""
    if holder is None or holder.is_done or _is_displaced(step, holder):
        return False
    store = step.context.store
    theirs = journal.entry(store, holder.run_id, holder.path)
    if theirs and theirs.status != "running" and (theirs.claim or theirs.status == "error"):
        return False
    return executors.is_alive(store, runs.owner_of(store, holder.run_id))
