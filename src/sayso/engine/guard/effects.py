"""The one mechanism for every node's effect: consent, the claim, retries, business keys and verification."""

import asyncio
import logging
import time
from typing import Any

from sayso.engine.attempt.props import validated
from sayso.engine.attempt.running_step import RunningStep
from sayso.engine.guard.business_keys import AlreadyDoneError, find_key, take_key
from sayso.engine.guard.consent import get_consent
from sayso.engine.guard.unknown_outcomes import happened, verify_success
from sayso.engine.signals import Abandoned, Parked
from sayso.errors import SaysoError, StepError, StorageError, UnsettledError
from sayso.flow.document import Effect, Retry
from sayso.flow.props import Props
from sayso.flow.templates import render
from sayso.flow.values import to_json
from sayso.store import executors
from sayso.text import Text

log = logging.getLogger(__name__)

LONGEST_RETRY_AFTER_S = 3600
_ROWS_SHOWN = 20
_NO_RETRY = Retry()


class Guard:
    def __init__(self, step: RunningStep, shown: dict[str, Any], real: dict[str, Any]) -> None:
        self.step = step
        self.context = step.context
        self.entry = step.entry
        self.shown = shown
        self.real = real
        self.is_irreversible = step.effect is Effect.IRREVERSIBLE
        # What holds other steps needs no claim: each of those has its own.
        self.holds_steps = step.type.is_container or step.type.type == "subflow"

    async def settle(self) -> None:
        """Leaves the entry done or withheld, or raises."""
        step, entry = self.step, self.entry
        try:
            await find_key(step)
            if step.is_rehearsal and not step.type.may_rehearse(step.effect, self.real):
                self._withhold()
                return
            if await self._act() and step.node.verify and not step.is_rehearsal:
                await verify_success(step)
        except AlreadyDoneError as done:
            entry.output = done.holder.output
            step.note(done_by_run=done.holder.run_id)
        entry.status, entry.claim, entry.error = "done", None, None
        entry.irreversible = self.is_irreversible and not self.holds_steps

    def _withhold(self) -> None:
        step, entry = self.step, self.entry
        validated(step, self.real)
        entry.status, entry.withheld, entry.has_value = "skipped", True, step.node.has_fallback
        entry.inputs = to_json(self.shown, step.tables, _ROWS_SHOWN)
        entry.output = self._fallback()

    def _fallback(self) -> Any:
        return self.step.clean(render(self.step.node.fallback, self.step.scope))

    async def _act(self) -> bool:
        """True if the node gave its output; False if `verify` or a person said that it happened."""
        step, entry = self.step, self.entry
        if entry.claim == "acted":
            return True
        props = validated(step, self.real)
        while True:
            if entry.claim == "claimed" and await happened(step, self.shown, str(entry.attempts), None):
                break
            entry.claim = None
            if self.is_irreversible:
                await get_consent(step, self.shown)
            await self._wait_for_turn()
            if step.key and not step.is_rehearsal and not await take_key(step, self.shown, step.key):
                break
            try:
                entry.output = step.clean(await self._attempt(props))
            except StepError as error:
                await self._after_failure(error)
            else:
                return True
        entry.output = self._fallback()
        return False

    async def _attempt(self, props: Props) -> Any:
        step, entry = self.step, self.entry
        entry.attempts += 1
        entry.retry_at = None
        if self.is_irreversible and not (step.type.claims_late or self.holds_steps):
            await step.claim()
        elif step.effect is Effect.WRITE:
            # The values that it writes must survive a crash, or its repeat could write others.
            await self.context.journal.commit()
        try:
            return await step.attempt(props)
        except Parked:
            # A node that waits has journalled what it did, unless it claimed at the moment of acting.
            if not step.type.claims_late:
                entry.claim = None
            step.end_claim()
            raise
        except StepError:
            raise
        except StorageError as error:
            raise Abandoned(error) from error
        except SaysoError as error:
            raise StepError(error.code, error.message) from error
        except Exception as error:
            raise _unexpected(error) from error

    async def _after_failure(self, error: StepError) -> None:
        """Returns if there is to be another round of `_act`."""
        step, entry = self.step, self.entry
        step.end_claim()
        step.note(attempts=[*entry.notes.get("attempts", []), {"code": error.code, "message": error.message}])
        if entry.claim and isinstance(error, UnsettledError):
            entry.notes["doubt"] = step.context.masker.message(error.message).to_json()
            return
        entry.claim = None
        if step.key and not self.holds_steps:
            self.context.journal.put(entry)
            await self.context.journal.commit(step.key.free)
        retry = step.node.retry or _NO_RETRY
        asked_s = error.retry_after_s or 0
        if not error.transient or entry.failures >= retry.count or asked_s > LONGEST_RETRY_AFTER_S:
            raise error
        entry.retry_at = time.time() + max(retry.delay_s * 2**entry.failures, asked_s)
        entry.failures += 1
        if error.halts == "batch":
            self.context.waits.cool_downs[step.node.id] = entry.retry_at
        self.context.journal.put(entry)
        await self.context.journal.commit()

    async def _wait_for_turn(self) -> None:
        step, context = self.step, self.context
        await step.wait_until(max(self.entry.retry_at or 0, context.waits.cool_downs.get(step.node.id, 0)))
        rate = context.document.limits.actions_per_minute
        if rate and not step.type.pure and step.type.timeout_s and not self.entry.notes.get("turn_booked"):
            self.entry.retry_at = await asyncio.to_thread(
                executors.next_turn, context.store, context.run.workflow, 60 / rate
            )
            self.entry.notes["turn_booked"] = True
            await step.wait_until(self.entry.retry_at)
        self.entry.notes.pop("turn_booked", None)


def _unexpected(error: Exception) -> UnsettledError:
    if isinstance(error, OSError):
        message = Text(f"The system refused: {error}.", f"系统拒绝了操作：{error}。")
        return UnsettledError("SYSTEM_ERROR", message)
    # Only the kind is logged: the text may hold a secret, and is masked on its way into the trace.
    log.error("A node raised %s", type(error).__name__)
    reason = f"{type(error).__name__}: {error}"
    return UnsettledError(
        "NODE_FAILED", Text(f"The step failed unexpectedly ({reason}).", f"步骤意外失败（{reason}）。")
    )
