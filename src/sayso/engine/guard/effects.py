"""The one mechanism for every node's effect: consent, the claim, retries, business keys and verification."""

import asyncio
import logging
import time
from typing import Any

from sayso.engine.attempt.props import traced, validated
from sayso.engine.attempt.running_step import RunningStep
from sayso.engine.guard.business_keys import AlreadyDoneError, find_key, take_key, warn_if_it_differs
from sayso.engine.guard.consent import get_consent
from sayso.engine.guard.earlier_sends import take_over_earlier_send
from sayso.engine.guard.unknown_outcomes import happened, verify_success
from sayso.engine.signals import Abandoned, Parked
from sayso.errors import SaysoError, StepError, StorageError, UnsettledError
from sayso.flow.declaration import SCREEN_FAMILIES
from sayso.flow.document import Effect, Retry
from sayso.flow.masking import MASK
from sayso.flow.props import Props
from sayso.flow.values import to_json, too_deep
from sayso.store import executors
from sayso.store.keys import Holder
from sayso.text import Text

log = logging.getLogger(__name__)

LONGEST_RETRY_AFTER_S = 3600
_ROWS_SHOWN = 20
_NO_RETRY = Retry()
_SENDS_A_MASK = Text(
    f"This step passed on {MASK}, which stands where a reply held a secret. Name the secret itself in the step.",
    f"该步骤传出了 {MASK}，它是响应中的密钥被遮盖后的内容。如需使用密钥，请在该步骤中直接引用。",
)


class Guard:
    def __init__(self, step: RunningStep, shown: dict[str, Any], real: dict[str, Any]) -> None:
        self.step = step
        self.context = step.context
        self.entry = step.entry
        self.shown = shown
        self.real = real
        self.is_irreversible = step.effect is Effect.IRREVERSIBLE
        # What holds other steps needs no claim: each of those has its own.
        self.holds_steps = step.type.holds_steps

    async def settle(self) -> None:
        """Leaves the entry done or withheld, or raises."""
        step, entry = self.step, self.entry
        sends = self.is_irreversible and not self.holds_steps
        try:
            holder = await find_key(step)
            if not (sends and await take_over_earlier_send(step, self.shown, may_ask=holder is None)):
                if holder and not entry.claim:
                    raise AlreadyDoneError(holder)
                if step.is_rehearsal and not step.type.may_rehearse(step.effect, self.real):
                    await self._withhold()
                    return
                if await self._act(holder) and step.node.verify and not step.is_rehearsal:
                    await verify_success(step)
        except AlreadyDoneError as done:
            entry.output, entry.claim = done.holder.output, None
            if not (step.key and step.key.is_mine(done.holder)):
                entry.notes = entry.notes | {"done_by_run": done.holder.run_id}
            await warn_if_it_differs(step, done.holder)
        entry.irreversible = sends or entry.claim is not None
        entry.status, entry.claim, entry.error = "done", None, None

    async def _withhold(self) -> None:
        step, entry = self.step, self.entry
        await step.off_loop(validated, step, self.real)
        entry.status, entry.withheld, entry.has_value = "skipped", True, step.node.has_fallback
        entry.inputs = await step.off_loop(to_json, self.shown, step.tables, _ROWS_SHOWN)
        entry.output = await step.fallback()

    async def _act(self, done_by: Holder | None) -> bool:
        """True if the node gave its output; False if `verify` or a person said that it happened."""
        step, entry = self.step, self.entry
        if entry.claim == "acted":
            return True
        if done_by:
            # Its outcome was unknown, and another run that wanted the same key has settled that.
            entry.output = done_by.output
            return False
        props = await step.off_loop(validated, step, self.real)
        while True:
            if entry.claim == "claimed" and await happened(step, self.shown, str(entry.attempts), None):
                break
            if entry.claim:
                # It is sent after all, and as it is now.
                entry.claim, (entry.inputs, entry.inputs_digest) = None, traced(self.shown)
            if self.is_irreversible:
                await get_consent(step, self.shown)
            await self._wait_for_turn()
            if step.key and not step.is_rehearsal and not await take_key(step, self.shown, step.key):
                break
            try:
                entry.output = await self._attempt(props)
            except StepError as error:
                await self._after_failure(error)
            else:
                return True
        entry.output = await step.fallback()
        return False

    async def _attempt(self, props: Props) -> Any:
        step, entry = self.step, self.entry
        entry.attempts += 1
        entry.retry_at = None
        writes = step.effect is not Effect.READ or step.type.family in SCREEN_FAMILIES
        if writes and self.context.revisions.round:
            entry.wrote_in = entry.round
        if step.effect is not Effect.READ and self.context.secrets.used and MASK in str(self.real):
            step.warn("MASKED_VALUE", _SENDS_A_MASK)
        if self.is_irreversible and not (step.type.claims_late or self.holds_steps):
            await step.claim()
        elif step.effect is Effect.WRITE:
            # The values that it writes must survive a crash, or its repeat could write others.
            await self.context.journal.commit()
        try:
            return await step.taken_in(await step.attempt(props))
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
        message = step.context.secrets.hidden(error.message).to_json()
        step.note(attempts=[*entry.notes.get("attempts", []), {"code": error.code, "message": message}])
        if entry.claim and isinstance(error, UnsettledError):
            entry.notes["doubt"] = message
            return
        entry.claim = None
        if step.key and not self.holds_steps:
            self.context.journal.put(entry)
            await self.context.journal.commit(step.key.free)
        by_default = step.type.retry_if_rate_limited if error.code == "RATE_LIMITED" else None
        retry = step.node.retry or by_default or _NO_RETRY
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
    if isinstance(error, RecursionError):
        return too_deep()
    if isinstance(error, OSError):
        message = Text(f"The system refused: {error}.", f"系统拒绝了操作：{error}。")
        return UnsettledError("SYSTEM_ERROR", message)
    # Only the kind is logged: the text may hold a secret, and is masked on its way into the trace.
    log.error("A node raised %s", type(error).__name__)
    reason = f"{type(error).__name__}: {error}"
    return UnsettledError(
        "NODE_FAILED", Text(f"The step failed unexpectedly ({reason}).", f"步骤意外失败（{reason}）。")
    )
