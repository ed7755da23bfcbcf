"""What a running node can ask of the engine.

Whatever waits (`ask`, `sleep`, `call`) may end the node's function and start it again from the top
later, perhaps in another process. So work done before a wait goes through `remember` or `call`, which
give their recorded result the second time. A plain (not async) node uses only the plain methods.
"""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from sayso.flow.document import Effect, Node
from sayso.flow.questions import Answer, Question
from sayso.flow.values import TableReader
from sayso.text import Text

if TYPE_CHECKING:
    from sayso.drivers.workers.shares import Shares
    from sayso.store.database import Store
    from sayso.store.files import RunFiles

T = TypeVar("T")


class Interrupt(BaseException):
    """The engine leaving a node's function, to wait or to stop. Nodes let it pass."""


class Step(Protocol):
    @property
    def run_id(self) -> str: ...

    @property
    def workflow(self) -> str: ...

    @property
    def node(self) -> Node: ...

    @property
    def effect(self) -> Effect: ...

    @property
    def timeout_s(self) -> float | None:
        """The limit for this attempt."""

    @property
    def idempotency_key(self) -> str:
        """The same for every attempt of this step, and for every run that has its business key."""

    @property
    def is_rehearsal(self) -> bool: ...

    @property
    def local_only(self) -> bool:
        """The workflow's data must not go to a model in a cloud."""

    @property
    def store(self) -> "Store": ...

    @property
    def files(self) -> "RunFiles": ...

    @property
    def tables(self) -> TableReader: ...

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels on the node's outgoing edges."""

    @property
    def incoming(self) -> dict[str, Any]:
        """The outputs behind the live incoming edges, by node id, in the order of the edges."""

    def words_about_columns(self) -> str | None:
        """Text that names each column of this node's table that later steps use. None if they may use any."""

    def lookup(self, name: str) -> Any:
        """What a template would get for `input`, `vars` or `run`."""

    def evaluate(self, expression: str) -> Any: ...

    def secret(self, name: str) -> str:
        """A stored secret, for a node whose settings name one."""

    def mask(self, text: str) -> str:
        """The text without the secrets that this run has sent. The engine does this to replies, notes and errors."""

    def hide(self, *credentials: str) -> None:
        """Mask these too, as secrets that the run has sent."""

    def restart_timeout(self) -> None:
        """For a node whose time limit is for each of several requests."""

    def choose(self, label: str) -> None:
        """Keep only the edges with this label live."""

    def set_vars(self, values: Mapping[str, Any]) -> None: ...

    def note(self, **details: Any) -> None:
        """Add to the step's trace, such as the prompt. `notices`, a list of Text, also reach the result."""

    def warn(self, code: str, message: Text) -> None:
        """Put a warning on the run's result. The same words from one node are listed once."""

    def progress(self, line: Text | str) -> None:
        """Show what the step is doing, or the text streamed so far. Replaces the last line."""

    def spend(self, input_tokens: int, output_tokens: int, cost: float = 0) -> None:
        """Record a model's usage. Raises StepError once the run is over its budget."""

    def show(self, path: Path) -> None:
        """List a screenshot, or an .mp4 video, in the run's result."""

    def on_cancel(self, callback: Callable[[], object]) -> None:
        """For a plain node: how to break off its work when it is paused, stopped or out of time."""

    def recall(self, key: str) -> Any:
        """What any step of this run kept under the key, or None."""

    def keep(self, key: str, value: Any) -> None:
        """Keep JSON for later steps of this run. It is written along with this step's outcome or claim."""

    async def off_loop(self, work: Callable[..., T], *arguments: Any) -> T:
        """Call a function that is safe to repeat. It moves to a thread if it meets a table or a large value."""

    async def read_apart(self, size: int, read: Callable[..., Any], *arguments: Any) -> Any:
        """Make a value of `size` bytes. Many are read in another process, and their large parts stay in files."""

    def turn(self, shares: "Shares") -> AbstractAsyncContextManager[None]:
        """Wait for the run's share of something scarce. The wait is not part of the step's time."""

    async def remember(self, key: str, work: Callable[[], Awaitable[T]]) -> T:
        """Do the work once for this step, and record its JSON result."""

    async def call(self, key: str, type: str, props: dict[str, Any], effect: Effect | None = None) -> Any:
        """Run a node type as part of this step, under the same journal, consent and at-most-once rules.

        The props are values, never templates. A call that a rehearsal withholds gives None.
        """

    async def ask(self, question: Question, key: str = "") -> Answer:
        """Wait for a person. To ask the same thing again, give another key."""

    async def sleep(self, seconds: float, key: str = "") -> None:
        """Wait until a deadline that survives restarts."""

    async def claim(self) -> None:
        """For a type that `claims_late`: the next thing that the node does cannot be taken back."""

    async def hold(self, resource: str) -> None:
        """Wait until no other run uses the named resource, then keep it for this run."""

    async def session(
        self, key: str, open: Callable[[], AbstractAsyncContextManager[T]], *, across_runs: bool = False
    ) -> T:
        """Something that the run's steps share, such as a browser. It is closed when the run ends.

        It lasts through a wait for a person if this process does; otherwise `open` is called again.
        One kept `across_runs` serves the whole process, and is closed five minutes after it was last asked for.
        """

    async def run_each(self, items: list[Any], name: str, concurrency: int, keep_going: bool) -> list[Any]:
        """Run the node's body for each item."""

    async def run_until(self, until: str | None, max_iterations: int) -> tuple[Any, bool]:
        """Run the node's body again and again. Gives its last output, and whether `until` ended it."""

    async def run_workflow(self, name: str, inputs: dict[str, Any]) -> Any:
        """Run the version of a saved workflow that this run pinned when it started."""
