"""The `Step` that a node's function is given, and one timed attempt at that function."""

import asyncio
import contextlib
import inspect
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import AbstractAsyncContextManager
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from sayso.engine import containers
from sayso.engine.frames import Place
from sayso.engine.signals import Parked
from sayso.errors import StepError, UnsettledError
from sayso.flow.declaration import NodeType
from sayso.flow.document import Effect, Node
from sayso.flow.props import Props
from sayso.flow.questions import Answer, Question
from sayso.flow.templates import evaluate
from sayso.flow.values import File, digest, normalise
from sayso.store import secrets
from sayso.store.files import RunFiles
from sayso.store.journal import Entry
from sayso.store.keys import BusinessKey
from sayso.text import Text

T = TypeVar("T")

# How long past its limit a node that times itself may take to say why it failed.
_GRACE_S = 20
_CANCEL_AGAIN_S = 0.5


class RunningStep:
    def __init__(self, place: Place, node: Node, type: NodeType, entry: Entry, parent: "RunningStep | None") -> None:
        self.place = place
        self.leg = leg = place.frame.leg
        self.node = node
        self.type = type
        self.entry = entry
        self.parent = parent
        self.run_id = leg.run.id
        self.workflow = leg.run.workflow
        self.store = leg.store
        self.tables = leg.tables
        self.is_rehearsal = leg.run.terms.rehearsal
        self.local_only = place.frame.local_only
        self.timeout_s = node.timeout_s or type.timeout_s
        self.effect = Effect.READ
        self.key: BusinessKey | None = None
        # Only a step that is being repeated can have written a file that it finds.
        self._first_began_at = entry.started_at if entry.attempts else None
        # Irreversible steps in flight at or under this one, which must not be cut off from their outcome.
        self._acting = 0
        self._is_acting = False
        self._cut: asyncio.Timeout | None = None
        self._task: asyncio.Task[Any] | None = None
        self._is_interrupted = False
        self._is_overdue = False
        self._on_cancel: list[Callable[[], object]] = []

    # One attempt

    async def attempt(self, props: Props) -> Any:
        """Run the node's function once. Raises StepError, or Parked if the run was paused or stopped meanwhile."""
        is_async = inspect.iscoroutinefunction(self.type.run)
        if self.type.pure and not is_async:
            return self.type.run(props, self)
        self._is_interrupted, self._is_overdue, self._task = self.leg.is_interrupted, False, asyncio.current_task()
        if self._is_due:
            # The pause or stop came while this step was being made ready.
            raise Parked
        limit = self.timeout_s and self.timeout_s + _GRACE_S * self.type.times_itself
        alarm = asyncio.get_running_loop().call_later(limit, self._expire) if limit else None
        self.leg.attempting.add(self)
        cut = asyncio.timeout(None)
        try:
            async with cut as self._cut:
                return await (self.type.run(props, self) if is_async else asyncio.to_thread(self.type.run, props, self))
        except TimeoutError:
            if not cut.expired():
                raise
            for callback in self._on_cancel:
                callback()
            if not self._is_overdue:
                raise Parked from None
            raise timed_out(self.timeout_s or 0) from None
        finally:
            self._cut = None
            self.leg.attempting.discard(self)
            if alarm:
                alarm.cancel()

    def interrupt(self) -> None:
        self._is_interrupted = True
        self._cut_if_due()

    def _expire(self) -> None:
        self._is_overdue = True
        self._cut_if_due()

    @property
    def _is_due(self) -> bool:
        # What holds other steps is not cut short for a pause: they park, and then it does.
        may_pause = self._is_interrupted and not self._is_acting and self.type.timeout_s is not None
        return self._acting <= self._is_acting and (self._is_overdue or may_pause)

    def _cut_if_due(self) -> None:
        if self._cut and not self._cut.expired() and self._cut.when() is None and self._is_due:
            self._cut.reschedule(0)
            asyncio.get_running_loop().call_later(_CANCEL_AGAIN_S, self._cancel_again, self._cut)

    def _cancel_again(self, cut: asyncio.Timeout) -> None:
        """A library can swallow a cancellation, as `asyncio.wait_for` does on Python 3.11 if its result comes too."""
        if self._cut is cut and self._task:
            if self._is_due:
                # The timeout claims a cancellation as its own only if just one is counted.
                self._task.uncancel()
                self._task.cancel()
            asyncio.get_running_loop().call_later(_CANCEL_AGAIN_S, self._cancel_again, cut)

    def _upwards(self) -> Iterator["RunningStep"]:
        step: RunningStep | None = self
        while step:
            yield step
            step = step.parent

    async def claim(self) -> None:
        if self.effect is not Effect.IRREVERSIBLE or self._is_acting:
            return
        if self.leg.is_halted:
            raise Parked
        self._is_acting = True
        for step in self._upwards():
            step._acting += 1
        self.entry.claim = "claimed"
        self.leg.journal.put(self.entry)
        await self.leg.journal.commit()

    def end_claim(self) -> None:
        if self._is_acting:
            self._is_acting = False
            for step in self._upwards():
                step._acting -= 1
                step._cut_if_due()

    # What a node sees

    @cached_property
    def files(self) -> RunFiles:
        return RunFiles(self.store.settings, self.run_id, began_at=self._first_began_at)

    @property
    def idempotency_key(self) -> str:
        return digest(self.key.scope, self.key.key) if self.key else digest(self.run_id, self.entry.path)

    @property
    def labels(self) -> tuple[str, ...]:
        edges = self.place.frame.graph.topology.outgoing.get(self.node.id, [])
        return tuple(dict.fromkeys(edge.label for edge in edges if edge.label))

    @property
    def incoming(self) -> dict[str, Any]:
        frame = self.place.frame
        edges = frame.graph.topology.incoming.get(self.node.id, [])
        return {edge.source: frame.outcomes[edge.source].output for edge in edges if frame.is_live(edge)}

    def lookup(self, name: str) -> Any:
        return self.place.lookup(name)

    def evaluate(self, expression: str) -> Any:
        return evaluate(expression, self.place)

    def secret(self, name: str) -> str:
        if name not in self.leg.secrets:
            raise secrets.not_set(name)
        return self.leg.secrets[name]

    def mask(self, text: str) -> str:
        return self.leg.masker.text(text)

    def clean(self, value: Any) -> Any:
        """A value as it may be stored and shown."""
        return self.leg.masker.value(normalise(value))

    # What a node tells

    def choose(self, label: str) -> None:
        self.entry.label = label

    def set_vars(self, values: Mapping[str, Any]) -> None:
        self.entry.writes = self.entry.writes | self.clean(values)

    def note(self, **details: Any) -> None:
        self.entry.notes = self.entry.notes | self.clean(details)

    def warn(self, code: str, message: Text) -> None:
        warning = {"code": code, "message": self.leg.masker.message(message).to_json()}
        if warning not in (earlier := self.entry.notes.get("warnings", [])):
            self.entry.notes = self.entry.notes | {"warnings": [*earlier, warning]}

    def progress(self, line: Text | str) -> None:
        self.entry.progress = self.leg.masker.message(Text.plain(line)).to_json()
        self.leg.nudged.get_loop().call_soon_threadsafe(self.leg.journal.put, self.entry)

    def show(self, path: Path) -> None:
        self.entry.shown = [*self.entry.shown, File(path, path.name, 0)]

    def spend(self, input_tokens: int, output_tokens: int, cost: float = 0) -> None:
        spent = {"input_tokens": input_tokens, "output_tokens": output_tokens, "cost": cost}
        self.entry.usage = {name: self.entry.usage.get(name, 0) + amount for name, amount in spent.items()}
        self.leg.journal.put(self.entry)
        limits = self.leg.document.limits
        if limits.max_tokens or limits.max_cost:
            used = self.leg.journal.report.usage()
            tokens = int(used["input_tokens"] + used["output_tokens"])
            if tokens > (limits.max_tokens or tokens) or used["cost"] > (limits.max_cost or used["cost"]):
                message = Text(
                    f"The run is over its budget, at {tokens:,} tokens and a cost of {used['cost']:.4f}. "
                    "Raise limits.max_tokens or limits.max_cost.",
                    f"本次运行已用 {tokens:,} 个 token、费用 {used['cost']:.4f}，超出预算。请调高 limits 中的上限。",
                )
                raise StepError("BUDGET_EXCEEDED", message, halts="run")

    def on_cancel(self, callback: Callable[[], object]) -> None:
        self._on_cancel.append(callback)

    # What a node waits for

    def recall(self, key: str) -> Any:
        kept = self.leg.journal.get(f"@{key}")
        return kept.output if kept else None

    def keep(self, key: str, value: Any) -> None:
        self.leg.journal.put(Entry(f"@{key}", kind="memo", status="done", output=self.clean(value)))

    async def remember(self, key: str, work: Callable[[], Awaitable[T]]) -> T:
        path, journal = f"{self.entry.path}/?{key}", self.leg.journal
        memo = journal.get(path)
        if memo is None or memo.round < self.place.standing.round:
            output = self.clean(await work())
            journal.put(memo := Entry(path, kind="memo", status="done", output=output, round=self.leg.run.round))
            await journal.commit()
        result: T = memo.output
        return result

    async def call(self, key: str, type: str, props: dict[str, Any], effect: Effect | None = None) -> Any:
        node = Node(id=self.node.id, type=type, props=props, effect=effect)
        entry = await self.leg.perform(self.place, f"{self.entry.path}/#{key}", node, self)
        if entry.status == "skipped" and not entry.withheld:
            message = Text(
                "An approval upstream was rejected, so this cannot be done.", "上游审批已被拒绝，不能执行此操作。"
            )
            raise StepError("REJECTED", message)
        return entry.output

    async def ask(self, question: Question, key: str = "") -> Answer:
        path, details = self.entry.path, self.clean(question.details)
        masked = question.model_copy(update={"message": self.leg.masker.message(question.message), "details": details})
        with self.waiting():
            return await self.leg.waits.ask(path, self.node.id, masked, path, details, key)

    async def sleep(self, seconds: float, key: str = "") -> None:
        async def deadline() -> float:
            return time.time() + seconds

        await self.wait_until(await self.remember(f"sleep:{key}", deadline))

    async def wait_until(self, moment: float) -> None:
        if moment > time.time():
            with self.waiting():
                await self.leg.waits.until(moment, self.entry.path)

    async def hold(self, resource: str) -> None:
        with self.waiting():
            await self.leg.hold(resource, self.entry.path)

    @contextlib.contextmanager
    def waiting(self) -> Iterator[None]:
        self.entry.status = "waiting"
        self.leg.journal.put(self.entry)
        yield
        self.entry.status = "running"
        self.leg.journal.put(self.entry)

    async def session(
        self, key: str, open: Callable[[], AbstractAsyncContextManager[T]], *, across_runs: bool = False
    ) -> T:
        session: T = await (self.leg.shared if across_runs else self.leg.sessions).get(key, open)
        return session

    async def run_each(self, items: list[Any], name: str, concurrency: int, keep_going: bool) -> list[Any]:
        return await containers.run_each(self, items, name, concurrency, keep_going)

    async def run_until(self, until: str | None, max_iterations: int) -> tuple[Any, bool]:
        return await containers.run_until(self, until, max_iterations)

    async def run_workflow(self, name: str, inputs: dict[str, Any]) -> Any:
        return await containers.run_workflow(self, name, inputs)


def timed_out(limit_s: float) -> UnsettledError:
    message = Text(
        f"The step took longer than {limit_s:g} s. If it needs more, raise its timeout_s.",
        f"该步骤超过了 {limit_s:g} 秒。如需更长时间，请调高它的 timeout_s。",
    )
    return UnsettledError("TIMEOUT", message, transient=True)
