"""What the planner and the builder have to hand. Nothing here can save a workflow, start a run or confirm a plan."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from sayso import models
from sayso.assistant.inspection import Source, inspect
from sayso.assistant.inventory import Inventory
from sayso.assistant.outline import Raw, nodes_of, ref
from sayso.assistant.reading.words import has
from sayso.errors import RequestError
from sayso.flow.checker import Findings
from sayso.flow.shapes import table_shape
from sayso.flow.values import File
from sayso.service import checking
from sayso.service.workspace import Workspace
from sayso.text import Text

MAX_REQUEST_CHARACTERS = 20_000
MAX_ATTACHMENTS = 20

_PRIVATE = (
    r"\b(?:confidential|in-house|on-premises?|local models? only|must not leave)\b|保密|机密"
    r"|不[能得要]外[传发]|不出内网"
)


@dataclass(frozen=True)
class Hooks:
    """How whoever is waiting hears of progress, and is asked before a model is downloaded."""

    activity: Callable[[Text], object] = lambda _: None
    progress: Callable[[models.Progress], None] | None = None
    consent: Callable[[models.Download], bool] | None = None


@dataclass
class Desk:
    space: Workspace
    # Everything that the person has said about this job. An address or path from anywhere else is invented.
    words: str
    sources: list[Source]
    scratch: Path
    inventory: Inventory
    hooks: Hooks
    # Whether the addresses that the person named may be opened, to see what they hold.
    may_visit: bool = False
    local_only: bool = False
    calls: int = 0
    seen_selectors: set[str] = field(default_factory=set)
    _model: models.Model | None = None

    @property
    def model(self) -> models.Model:
        """Chosen at first need, so a job that code can read whole loads none."""
        if self._model is None:
            self._model = models.choose(
                self.space.store,
                "assistant",
                local_only=self.local_only,
                on_progress=self.hooks.progress,
                consent=self.hooks.consent,
            )
        return self._model

    @property
    def is_capable(self) -> bool:
        return models.is_available(self.space.store, "assistant") and not self.model.is_small

    def call_in_stronger(self) -> bool:
        """Hand over to the stronger model, unless that would take in-house data outside."""
        if not models.is_available(self.space.store, "assistant"):
            return False
        stays = self.local_only or (self.model.is_local and bool(self.sources))
        strong = models.stronger(self.space.store, local_only=stays, on_progress=self.hooks.progress)
        if strong is None or strong.name == self.model.name:
            return False
        self.hooks.activity(Text(f"Asking the stronger model, {strong.name}", f"正在请更强的模型 {strong.name} 处理"))
        self._model = strong
        return True

    async def ask(self, prompt: str, schema: Raw, *, max_tokens: int = 4000, repairs: int = 1, **slots: object) -> Any:
        """A prompt file is the system text, any worked examples and the question, parted by lines of `---`."""
        parts = files(__package__).joinpath(f"prompts/{prompt}.txt").read_text(encoding="utf-8").split("\n---\n")
        system, *turns = (Template(part.strip()).substitute(slots) for part in parts)
        messages = [models.Message(role="assistant" if n % 2 else "user", content=turn) for n, turn in enumerate(turns)]
        self.calls += 1
        return await self.model.structured(
            messages, schema, system=system, temperature=0, max_tokens=max_tokens, repairs=repairs
        )

    async def pick(self, prompt: str, options: list[str], /, **slots: Any) -> str:
        schema = {
            "type": "object",
            "properties": {"answer": {"enum": options}},
            "required": ["answer"],
            "additionalProperties": False,
        }
        return str((await self.ask(prompt, schema, **slots))["answer"])

    @property
    def attached(self) -> str:
        return "\n".join(source.for_a_prompt() for source in self.sources) or "(nothing)"

    def check(self, document: Raw) -> Findings:
        """Checks against the attached tables' real columns."""
        columns = {ref(f"input.{s.input}"): s.profile.table.columns for s in self.sources if s.profile}
        reads = (
            node
            for node in nodes_of(document)
            if node["type"] == "excel_read"
            and set(node.get("props", {})) <= {"path", "skip_totals", "date_order", "decimal"}
        )
        samples = {
            node["id"]: table_shape(columns[path])
            for node in reads
            if (path := str(node.get("props", {}).get("path"))) in columns
        }
        return checking.check(self.space, document, samples)


def within_limits(words: str, attachments: int) -> None:
    if len(words) > MAX_REQUEST_CHARACTERS:
        message = Text(
            f"The request is longer than the limit of {MAX_REQUEST_CHARACTERS:,} characters. Attach long "
            "material as a file.",
            f"需求超过 {MAX_REQUEST_CHARACTERS:,} 个字符的上限。较长的材料请作为文件附上。",
        )
        raise RequestError("TOO_LARGE", message)
    if attachments > MAX_ATTACHMENTS:
        message = Text(f"Attach at most {MAX_ATTACHMENTS} files.", f"最多只能附上 {MAX_ATTACHMENTS} 个文件。")
        raise RequestError("TOO_LARGE", message)
    if not words.strip() and not attachments:
        raise RequestError("BAD_INPUT", Text("Say what the job is.", "请说明要做什么。"))


@asynccontextmanager
async def desk_for(
    space: Workspace,
    words: str,
    attached: list[File],
    hooks: Hooks,
    *,
    may_visit: bool = False,
    local_only: bool = False,
) -> AsyncIterator[Desk]:
    with tempfile.TemporaryDirectory(prefix="sayso-", ignore_cleanup_errors=True) as scratch:
        if attached:
            hooks.activity(Text("Looking at the file", "正在查看文件"))
        sources = await asyncio.to_thread(inspect, attached, Path(scratch))
        yield Desk(
            space, words, sources, Path(scratch), Inventory(space), hooks, may_visit, local_only or has(_PRIVATE, words)
        )
