"""The one mechanism for every node's effect: consent, the claim, retries, business keys and verification."""

import asyncio
import logging
import time
from typing import Any

from sayso.engine.props import fill_props, validated
from sayso.engine.signals import Abandoned, Parked
from sayso.engine.step import RunningStep
from sayso.errors import SaysoError, StepError, StorageError, UnsettledError
from sayso.flow.document import Effect, Node, Retry
from sayso.flow.props import Props
from sayso.flow.questions import Question
from sayso.flow.templates import Names, evaluate, render, render_text
from sayso.flow.values import digest, to_json
from sayso.store import executors, journal, runs
from sayso.store.journal import Entry
from sayso.store.keys import BusinessKey, Holder
from sayso.text import Text

log = logging.getLogger(__name__)

LONGEST_RETRY_AFTER_S = 3600
_VERIFY_EVERY_S = 0.4
_ROWS_SHOWN = 20
_NO_RETRY = Retry()


class _AlreadyDoneError(Exception):
    """Some run has succeeded with this business key."""

    def __init__(self, holder: Holder) -> None:
        self.holder = holder


class Guard:
    def __init__(self, step: RunningStep, shown: dict[str, Any], real: dict[str, Any]) -> None:
        self.step = step
        self.leg = step.leg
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
            await self._find_key()
            if step.is_rehearsal and not step.type.may_rehearse(step.effect, self.real):
                self._withhold()
                return
            if await self._act() and step.node.verify and not step.is_rehearsal:
                await self._verify_success()
        except _AlreadyDoneError as done:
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
        return self.step.clean(render(self.step.node.fallback, self.step.place))

    async def _act(self) -> bool:
        """True if the node gave its output; False if `verify` or a person said that it happened."""
        step, entry = self.step, self.entry
        if entry.claim == "acted":
            return True
        props = validated(step, self.real)
        while True:
            if entry.claim == "claimed" and await self._happened(str(entry.attempts), None):
                break
            entry.claim = None
            if self.is_irreversible:
                await self._get_consent()
            await self._wait_for_turn()
            if step.key and not step.is_rehearsal and not await self._take_key(step.key):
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
            await self.leg.journal.commit()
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
            entry.notes["doubt"] = step.leg.masker.message(error.message).to_json()
            return
        entry.claim = None
        if step.key and not self.holds_steps:
            self.leg.journal.put(entry)
            await self.leg.journal.commit(step.key.free)
        retry = step.node.retry or _NO_RETRY
        asked_s = error.retry_after_s or 0
        if not error.transient or entry.failures >= retry.count or asked_s > LONGEST_RETRY_AFTER_S:
            raise error
        entry.retry_at = time.time() + max(retry.delay_s * 2**entry.failures, asked_s)
        entry.failures += 1
        if error.halts == "batch":
            self.leg.cool_downs[step.node.id] = entry.retry_at
        self.leg.journal.put(entry)
        await self.leg.journal.commit()

    async def _wait_for_turn(self) -> None:
        step, leg = self.step, self.leg
        await step.wait_until(max(self.entry.retry_at or 0, leg.cool_downs.get(step.node.id, 0)))
        rate = leg.document.limits.actions_per_minute
        if rate and not step.type.pure and step.type.timeout_s and not self.entry.notes.get("turn_booked"):
            self.entry.retry_at = await asyncio.to_thread(executors.next_turn, leg.store, leg.run.workflow, 60 / rate)
            self.entry.notes["turn_booked"] = True
            await step.wait_until(self.entry.retry_at)
        self.entry.notes.pop("turn_booked", None)

    # Consent

    async def _get_consent(self) -> None:
        step = self.step
        if self.leg.run.terms.consent or step.place.standing.approved:
            return
        name = step.node.name or step.node.id
        request: dict[str, Any] = {"type": step.node.type, "props": self.shown}
        if batch := step.place.frame.batch:
            message = Text(
                f'"{name}" cannot be undone, and will run for {batch.count:,} items. The first is shown. Go ahead?',
                f"“{name}”执行后无法撤销，将对 {batch.count:,} 项执行，下面是第一项。是否继续？",
            )
            asker, details, binding = batch.step, request | {"count": batch.count}, batch.digest
        else:
            message = Text(f'"{name}" cannot be undone. Go ahead?', f"“{name}”执行后无法撤销。是否继续？")
            asker, details, binding = step, request, digest(request)
        question = Question(kind="confirmation", message=message, choices=("confirm", "reject"), details=details)
        with step.waiting():
            answer = await self.leg.waits.ask(step.entry.path, step.node.id, question, asker.entry.path, binding)
        step.note(confirmed_by=answer.by)
        if answer.choice != "confirm":
            self.leg.stop(
                step.node.id,
                Text(f'"{name}" was not confirmed, so the run stopped.', f"“{name}”未获确认，运行已停止。"),
            )
            raise Parked

    # Unknown outcomes

    async def _happened(self, attempt: str, holder: Holder | None) -> bool:
        """Find out about an attempt without an outcome: this step's, or that of the holder of its key."""
        step, path = self.step, self.entry.path
        name = step.node.name or step.node.id
        if holder:
            cause = Text(
                f"Run {holder.run_id} began the same thing and its outcome is not settled.",
                f"运行 {holder.run_id} 已开始同一笔业务，结果尚未确定。",
            )
        else:
            cause = Text(
                **self.entry.notes.get(
                    "doubt", {"en": "Sayso stopped while it was under way.", "zh": "执行途中 Sayso 中断了。"}
                )
            )
        question = Question(
            kind="unknown_outcome",
            code="OUTCOME_UNKNOWN",
            message=Text(f'It is not known whether "{name}" happened.', f"无法确定“{name}”是否已生效。")
            + cause
            + Text(
                'Look in the target system, then answer "done" if it did, or "retry" to send it again.',
                "请到目标系统查看：已生效请回答“done”，需要重新发送请回答“retry”。",
            ),
            choices=("done", "retry"),
            details={"type": step.node.type, "props": self.shown},
        )
        answer = self.leg.waits.answer_to(question, path, attempt)
        if (answer is None or answer.choice == "retry") and step.node.verify and await self._holds():
            step.note(settled_by="verify")
            return True
        with step.waiting():
            answer = await self.leg.waits.ask(path, step.node.id, question, path, attempt)
        step.note(settled_by=answer.by)
        self.entry.notes.pop("doubt", None)
        return bool(answer.choice == "done")

    async def _verify_success(self) -> None:
        self.entry.claim = "acted"
        self.leg.journal.put(self.entry)
        await self.leg.journal.commit()
        self.step.end_claim()
        if not await self._holds():
            assert self.step.node.verify
            expect = self.step.node.verify.expect
            message = Text(
                f'The step was sent, but the target does not show it: "{expect}" did not hold. '
                "Resuming looks again and sends nothing.",
                f"该步骤已发送，但目标系统没有显示结果：“{expect}”不成立。继续运行只会重新核对，不会再次发送。",
            )
            raise StepError("VERIFY_FAILED", message)

    async def _holds(self) -> bool:
        step, verify = self.step, self.step.node.verify
        assert verify
        node = Node(id=step.node.id, type=verify.type, props=verify.props, timeout_s=max(verify.within_s, 5))
        reader = RunningStep(
            step.place, node, self.leg.catalog[verify.type], Entry(f"{self.entry.path}/?verify", kind="memo"), step
        )
        deadline = time.time() + verify.within_s
        while True:
            try:
                result = step.clean(await reader.attempt(validated(reader, fill_props(reader)[1])))
                step.note(verify=result)
                if evaluate(verify.expect, Names({"result": result}, step.tables, step.place)):
                    return True
            except Exception as error:  # a look that fails is a "no", which proves nothing
                step.note(verify=error.message if isinstance(error, SaysoError) else repr(error))
            if time.time() >= deadline:
                return False
            await self.leg.waits.until(min(deadline, time.time() + _VERIFY_EVERY_S), self.entry.path)

    # Business keys

    async def _find_key(self) -> None:
        step, once = self.step, self.step.node.once
        if once is None:
            return
        scope, name = (render_text(source, step.place).strip() for source in (once.scope, once.key))
        if not name:
            message = Text(
                f"The business key {once.key} is empty, so this step cannot be told apart from others.",
                f"业务键 {once.key} 为空，无法与其他业务区分。",
            )
            raise StepError("BAD_PROP", message)
        step.key = BusinessKey(step.store, scope, name, step.run_id, self.entry.path)
        holder = await asyncio.to_thread(step.key.holder)
        if holder and holder.is_done:
            raise _AlreadyDoneError(holder)

    async def _take_key(self, key: BusinessKey) -> bool:
        """False if it turns out that the key's holder did act."""
        while True:
            holder = await asyncio.to_thread(key.holder)
            if holder is None:
                await asyncio.to_thread(key.take)
            elif holder.is_done:
                raise _AlreadyDoneError(holder)
            elif key.is_mine(holder):
                return True
            elif await asyncio.to_thread(self._is_under_way, holder):
                with self.step.waiting():
                    await self.leg.waits.poll(lambda: not self._is_under_way(key.holder()), self.entry.path)
            elif await asyncio.to_thread(key.wake_me) and holder == await asyncio.to_thread(key.holder):
                theirs = await asyncio.to_thread(journal.entry, self.leg.store, holder.run_id, holder.path)
                if await self._happened(f"{holder.run_id}:{holder.path}:{theirs and theirs.attempts}", holder):
                    return False
                await asyncio.to_thread(key.take, holder)

    def _is_under_way(self, holder: Holder | None) -> bool:
        """Whether the holder will settle the key by itself, without a person."""
        if holder is None or holder.is_done:
            return False
        store = self.leg.store
        theirs = journal.entry(store, holder.run_id, holder.path)
        if theirs and theirs.status != "running" and (theirs.claim or theirs.status == "error"):
            return False
        return executors.is_alive(store, runs.owner_of(store, holder.run_id))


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
