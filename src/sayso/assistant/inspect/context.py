"""What the pipeline has to hand. Nothing here can save a workflow, start a run or confirm a plan."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sayso import models
from sayso.assistant.inspect.files import Source, inspect_files
from sayso.assistant.inspect.samples import Sample
from sayso.assistant.inspect.workspace import Inventory
from sayso.errors import RequestError
from sayso.flow.editing import Json
from sayso.flow.values import File
from sayso.service.workspace import Workspace
from sayso.text import Text

MAX_REQUEST_CHARACTERS = 20_000
MAX_ATTACHMENTS = 20

# For the built-in runtime, unless its profile sets a limit: on a processor, a model that rambles takes many minutes.
_BUILTIN_REPLY_TOKENS = 500


@dataclass(frozen=True)
class Hooks:
    """How whoever is waiting hears of progress, and is asked before a model is downloaded."""

    activity: Callable[[Text], object] = lambda _: None
    progress: Callable[[models.Progress], None] | None = None
    consent: Callable[[models.Download], bool] | None = None


@dataclass(frozen=True)
class Budget:
    """All that a model's size changes."""

    # Rounds of read-only tools. With none, the outline is filled in part by part.
    tool_rounds: int
    corrections: int
    # Example cells for each column.
    examples: int
    # Whether its word is taken that a phrase which code finds unused is met in another way.
    settles_doubts: bool


SMALL = Budget(tool_rounds=0, corrections=2, examples=2, settles_doubts=False)
LARGE = Budget(tool_rounds=8, corrections=3, examples=6, settles_doubts=True)


@dataclass
class Context:
    space: Workspace
    sources: list[Source]
    scratch: Path
    inventory: Inventory
    hooks: Hooks
    # Whether the addresses that the person named may be opened, to see what they hold.
    may_visit: bool = False
    local_only: bool = False
    calls: int = 0
    # What each visited address answered.
    replies: dict[str, Any] = field(default_factory=dict)
    seen_selectors: set[str] = field(default_factory=set)
    _model: models.Model | None = None

    @property
    def samples(self) -> list[Sample]:
        return [sheet.sample for source in self.sources for sheet in source.sheets]

    @property
    def has_model(self) -> bool:
        return models.is_available(self.space.store, "assistant")

    @property
    def model(self) -> models.Model:
        """Chosen at first need, so a request that the exact grammar reads loads none."""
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
    def budget(self) -> Budget:
        return LARGE if self.has_model and not self.model.is_small else SMALL

    def hand_to_stronger(self) -> bool:
        """Go on with the stronger model, unless that would take in-house data outside."""
        if not self.has_model:
            return False
        stays = self.local_only or (self.model.is_local and bool(self.sources or self.replies))
        strong = models.stronger(self.space.store, local_only=stays, on_progress=self.hooks.progress)
        if strong is None or strong.name == self.model.name:
            return False
        self.hooks.activity(Text(f"Asking the stronger model, {strong.name}", f"正在请更强的模型 {strong.name} 处理"))
        self._model = strong
        return True

    async def _options(self) -> Json:
        endpoint = await self.model.first()
        self.calls += 1
        is_capped = endpoint.is_builtin and not endpoint.profile.max_tokens
        return {"temperature": 0, "max_tokens": _BUILTIN_REPLY_TOKENS if is_capped else None}

    async def reply(self, messages: Sequence[models.Message], tools: Sequence[models.ToolSpec] = ()) -> models.Reply:
        return await self.model.reply(messages, tools=tools, **await self._options())

    async def fill(self, messages: Sequence[models.Message], schema: Json) -> Any:
        """A small model learns the form from the prompt's examples, and reads a schema slowly."""
        options = await self._options() | ({"describe": False} if self.model.is_small else {})
        return await self.model.structured(messages, schema, **options)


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
async def open_context(
    space: Workspace, attached: list[File], hooks: Hooks, *, may_visit: bool = False, local_only: bool = False
) -> AsyncIterator[Context]:
    with tempfile.TemporaryDirectory(prefix="sayso-", ignore_cleanup_errors=True) as scratch:
        if attached:
            hooks.activity(Text("Looking at the file", "正在查看文件"))
        sources = await asyncio.to_thread(inspect_files, attached, Path(scratch))
        yield Context(space, sources, Path(scratch), Inventory(space), hooks, may_visit, local_only)
