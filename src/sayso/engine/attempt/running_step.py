"""The `Step` that a node's function is given, and one timed attempt at that function."""

import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import AbstractAsyncContextManager
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

from sayso.drivers.tables import StoredTables
from sayso.drivers.value_files import keep, read_and_keep
from sayso.drivers.workers.shares import TABLE_WORK, VALUE_WORK, Shares
from sayso.drivers.workers.threads import in_thread
from sayso.engine.attempt.scrubbing import scrubbed
from sayso.engine.signals import Parked
from sayso.engine.state.cancellation import Cancellation, OverdueError
from sayso.engine.state.scopes import NodeScope
from sayso.errors import StepError, UnsettledError
from sayso.flow.declaration import NodeType
from sayso.flow.document import Effect, Node
from sayso.flow.effort import NeedsThread, leave_loop, on_loop
from sayso.flow.masking import Masker
from sayso.flow.props import Props
from sayso.flow.questions import Answer, Question
from sayso.flow.templates import Names, evaluate, render
from sayso.flow.usage import words_about
from sayso.flow.values import LARGE_BYTES, File, digest, loaded, normalise, refuse_if_too_large, weigh
from sayso.store.files import RunFiles
from sayso.store.journal import Entry
from sayso.store.keys import BusinessKey
from sayso.text import Text

T = TypeVar("T")

# How long past its limit a node that times itself may take to say why it failed.
_GRACE_S = 20
_FILE_CLOCK_LAG_S = 0.02
_WORK_ON_OWN_DATA = frozenset({"start", "logic", "people", "tables", "files"})


class RunningStep:
    """All of `Step` but the methods that run other steps, which the walker adds."""

    def __init__(self, scope: NodeScope, node: Node, type: NodeType, entry: Entry, parent: Cancellation | None) -> None:
        self.scope = scope
        self.context = context = scope.enclosing.context
        self.node = node
        self.type = type
        self.entry = entry
        # What holds other steps is not cut short for a pause: they park, and then it does.
        self.cancellation = Cancellation(parent, may_pause=type.timeout_s is not None)
        self.run_id = context.run.id
        self.workflow = context.run.workflow
        self.store = context.store
        self.tables = StoredTables(self.warn, lambda: self.files.work)
        self.is_rehearsal = context.run.terms.rehearsal
        self.local_only = scope.enclosing.local_only
        self.timeout_s = node.timeout_s or type.timeout_s
        self.effect = Effect.READ
        self.key: BusinessKey | None = None
        self.times_undone = 0
        self._has_used_secret = False
        # Only a step that is being repeated can have written a file that it finds.
        self._first_began_at = entry.started_at if entry.attempts else None

    # One attempt

    async def attempt(self, props: Props) -> Any:
        """Run the node's function once. Raises StepError, or Parked if the run was paused or stopped meanwhile."""
        run, control, is_async = self.type.run, self.context.control, self.type.is_async
        if self.type.pure and not is_async:
            return await self.off_loop(run, props, self)
        work = partial(run, props, self) if is_async else partial(self._in_thread, props)
        limit_s = self.timeout_s and self.timeout_s + _GRACE_S * self.type.times_itself
        control.attempting.add(self.cancellation)
        try:
            return await self.cancellation.run(work, limit_s, control.is_interrupted)
        except OverdueError:
            raise timed_out(self.timeout_s or 0) from None
        finally:
            control.attempting.discard(self.cancellation)

    async def _in_thread(self, props: Props) -> Any:
        async with self.turn(TABLE_WORK) if self.type.family == "tables" else contextlib.nullcontext():
            return await in_thread(self.type.run, props, self)

    @contextlib.asynccontextmanager
    async def turn(self, shares: Shares) -> AsyncIterator[None]:
        with self.cancellation.not_counting():
            await shares.take(self.run_id)
        try:
            yield
        finally:
            shares.give_back(self.run_id)

    async def off_loop(self, work: Callable[..., T], *arguments: Any) -> T:
        try:
            return on_loop(work, *arguments)
        except NeedsThread:
            pass
        async with self.turn(VALUE_WORK):
            return await in_thread(work, *arguments)

    async def read_apart(self, size: int, read: Callable[..., Any], *arguments: Any) -> Any:
        if size <= LARGE_BYTES:
            return read(*arguments)
        from sayso.drivers.workers.processes import in_process

        masker = self.context.secrets.used if self.gives_replies else Masker(())
        work = partial(in_process, read_and_keep, partial(read, *arguments), masker, self.files.work, given_bytes=size)
        try:
            return await self.off_loop(work)
        except StepError as error:
            # What is read is the answer to something that has been done.
            raise UnsettledError(error.code, error.message) from None

    async def claim(self) -> None:
        if self.effect is not Effect.IRREVERSIBLE or self.cancellation.is_acting:
            return
        if self.context.control.is_halted:
            raise Parked
        self.cancellation.begin_acting()
        self.entry.claim = "claimed"
        self.context.journal.put(self.entry)
        await self.context.journal.commit()

    def end_claim(self) -> None:
        self.cancellation.end_acting()

    # What a node sees

    @cached_property
    def files(self) -> RunFiles:
        return RunFiles(self.store.settings, self.run_id, began_at=self._first_began_at, store=self.store)

    @property
    def idempotency_key(self) -> str:
        if self.key is None:
            return digest(self.run_id, self.entry.identity or self.entry.path)
        return digest(self.key.scope, self.key.key, *filter(None, [self.times_undone]))

    @property
    def labels(self) -> tuple[str, ...]:
        edges = self.scope.enclosing.graph.topology.outgoing.get(self.node.id, [])
        return tuple(dict.fromkeys(edge.label for edge in edges if edge.label and edge.label != self.node.error_label))

    @property
    def incoming(self) -> dict[str, Any]:
        graph_scope = self.scope.enclosing
        edges = graph_scope.graph.topology.incoming.get(self.node.id, [])
        return {edge.source: graph_scope.outcomes[edge.source].output for edge in edges if graph_scope.is_live(edge)}

    def words_about_columns(self) -> str | None:
        is_own = self.scope.node is self.node
        return words_about(self.scope.enclosing.graph, self.node.id, self.context.catalog) if is_own else None

    def lookup(self, name: str) -> Any:
        return self.scope.lookup(name)

    def evaluate(self, expression: str) -> Any:
        return evaluate(expression, Names({}, self.tables, self.scope))

    def secret(self, name: str) -> str:
        self._has_used_secret = True
        return self.context.secrets.use(name)

    def mask(self, text: str) -> str:
        return self.context.secrets.used.text(text)

    def hide(self, *credentials: str) -> None:
        self._has_used_secret = True
        self.context.secrets.add(credentials)

    def restart_timeout(self) -> None:
        self.cancellation.restart()

    def clean(self, value: Any) -> Any:
        """A value as it may be stored and passed on."""
        return self.context.secrets.used.value(normalise(value)) if self.gives_replies else normalise(value)

    def kept(self, value: Any) -> Any:
        """As `clean`, with its large parts in files."""
        inline, referenced = weigh(value)
        if inline > LARGE_BYTES:
            leave_loop()
            return keep(self.clean(value), self.files.work)
        refuse_if_too_large(referenced)
        return self.clean(value)

    async def fallback(self) -> Any:
        return await self.off_loop(lambda: self.kept(render(self.node.fallback, self.scope)))

    @property
    def gives_replies(self) -> bool:
        """Whether its values come from outside, where a secret may be echoed. The run's own are left as they are."""
        return self._has_used_secret or self.type.has_target or self.type.family not in _WORK_ON_OWN_DATA

    async def taken_in(self, output: Any) -> Any:
        """The node's output, cleaned also in the tables and files that it has just stored."""
        if not ((masker := self.context.secrets.used) and self.gives_replies):
            return await self.off_loop(self.kept, output)
        since = (self.entry.started_at or 0) - _FILE_CLOCK_LAG_S
        output = await in_thread(lambda: keep(scrubbed(self.clean(output), masker, self.files, since), self.files.work))
        self.files.written[:] = await in_thread(scrubbed, self.files.written, masker, self.files, since)
        return output

    def _masked(self, message: Text) -> Text:
        return self.context.secrets.used.message(message) if self.gives_replies else message

    # What a node tells

    def choose(self, label: str) -> None:
        self.entry.label = label

    def set_vars(self, values: Mapping[str, Any]) -> None:
        self.entry.writes = self.entry.writes | {name: self.kept(value) for name, value in values.items()}

    def note(self, **details: Any) -> None:
        self.entry.notes = self.entry.notes | self.context.secrets.pasted.value(self.clean(details))

    def warn(self, code: str, message: Text) -> None:
        warning = {"code": code, "message": self.context.secrets.pasted.message(self._masked(message)).to_json()}
        if warning not in (earlier := self.entry.notes.get("warnings", [])):
            self.entry.notes = self.entry.notes | {"warnings": [*earlier, warning]}

    def progress(self, line: Text | str) -> None:
        self.entry.progress = self.context.secrets.hidden(Text.plain(line)).to_json()
        self.context.control.nudged.get_loop().call_soon_threadsafe(self.context.journal.put, self.entry)

    def show(self, path: Path) -> None:
        self.entry.shown = [*self.entry.shown, File(path, path.name, 0)]

    def spend(self, input_tokens: int, output_tokens: int, cost: float = 0) -> None:
        spent = {"input_tokens": input_tokens, "output_tokens": output_tokens, "cost": cost}
        self.entry.usage = {name: self.entry.usage.get(name, 0) + amount for name, amount in spent.items()}
        self.context.journal.put(self.entry)
        limits = self.context.document.limits
        if limits.max_tokens or limits.max_cost:
            used = self.context.journal.report.usage()
            tokens = int(used["input_tokens"] + used["output_tokens"])
            if tokens > (limits.max_tokens or tokens) or used["cost"] > (limits.max_cost or used["cost"]):
                message = Text(
                    f"The run is over its budget, at {tokens:,} tokens and a cost of {used['cost']:.4f}. "
                    "Raise limits.max_tokens or limits.max_cost.",
                    f"本次运行已用 {tokens:,} 个 token、费用 {used['cost']:.4f}，超出预算。请调高 limits 中的上限。",
                )
                raise StepError("BUDGET_EXCEEDED", message, halts="run")

    def on_cancel(self, callback: Callable[[], object]) -> None:
        self.cancellation.callbacks.append(callback)

    # What a node waits for

    def recall(self, key: str) -> Any:
        kept = self.context.journal.get(f"@{key}")
        return kept.output if kept else None

    def keep(self, key: str, value: Any) -> None:
        self.context.journal.put(Entry(f"@{key}", kind="memo", status="done", output=normalise(value)))

    async def remember(self, key: str, work: Callable[[], Awaitable[T]]) -> T:
        path, journal = f"{self.entry.path}/?{key}", self.context.journal
        memo = journal.get(path)
        # A change of version is no reason by itself to do the work again. Changed inputs are.
        upstream = self.scope.upstream.round
        if memo is None or memo.round < max(
            self.entry.changed_in, upstream * (upstream > self.context.revisions.round)
        ):
            output = await self.off_loop(self.kept, await work())
            journal.put(memo := Entry(path, kind="memo", status="done", output=output, round=self.context.run.round))
            await journal.commit()
        result: T = await self.off_loop(loaded, memo.output, self.tables)
        return result

    async def ask(self, question: Question, key: str = "") -> Answer:
        context, path, pasted = self.context, self.entry.path, self.context.secrets.pasted
        details = pasted.value(self.clean(question.details))
        masked = question.model_copy(
            update={"message": pasted.message(self._masked(question.message)), "details": details}
        )
        binding = path, details, key, *filter(None, [self.entry.changed_in])
        amend = partial(context.repeats.of_approval, entry=self.entry) if self.node.type == "approval" else None
        with self.waiting():
            return await context.waits.ask(path, self.node.id, masked, *binding, amend=amend)

    async def sleep(self, seconds: float, key: str = "") -> None:
        async def deadline() -> float:
            return time.time() + seconds

        await self.wait_until(await self.remember(f"sleep:{key}", deadline))

    async def wait_until(self, moment: float) -> None:
        if moment > time.time():
            with self.waiting():
                await self.context.waits.until(moment, self.entry.path)

    async def hold(self, resource: str) -> None:
        with self.waiting():
            await self.context.waits.hold(resource, self.entry.path)

    @contextlib.contextmanager
    def waiting(self) -> Iterator[None]:
        self.entry.status = "waiting"
        self.context.journal.put(self.entry)
        yield
        self.entry.status = "running"
        self.context.journal.put(self.entry)

    async def session(
        self, key: str, open: Callable[[], AbstractAsyncContextManager[T]], *, across_runs: bool = False
    ) -> T:
        session: T = await (self.context.shared_sessions if across_runs else self.context.sessions).get(key, open)
        return session


def timed_out(limit_s: float) -> UnsettledError:
    message = Text(
        f"The step took longer than {limit_s:g} s. If it needs more, raise its timeout_s.",
        f"该步骤超过了 {limit_s:g} 秒。如需更长时间，请调高它的 timeout_s。",
    )
    return UnsettledError("TIMEOUT", message, transient=True)
