"""How an operation of an n8n node is declared, and what it is given."""

import json
import mimetypes
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any, Literal

from sayso.errors import StepError, UnsettledError
from sayso.flow.document import Effect
from sayso.flow.values import File
from sayso.nodes.step import Step
from sayso.text import Text

if TYPE_CHECKING:
    from sayso.drivers.http import Reply
    from sayso.drivers.signin.access import Access

Json = dict[str, Any]
REQUEST_TIMEOUT_S = 300
MAX_PAGES = 1000
GOOGLE_SIGN_IN = (
    "authorize_url=https://accounts.google.com/o/oauth2/v2/auth token_url=https://oauth2.googleapis.com/token "
    "extras=access_type=offline client_id=ID client_secret=-"
)


@dataclass
class Item:
    """For an operation that gives files, or whose items stem from several. Others give plain JSON."""

    json: Json
    binary: Json | None = None
    source: int | None = None


@dataclass
class Call:
    step: Step
    version: float
    # The name of its connection, database or channel.
    target: str
    # Each has `json` and `parameters`, and may have `binary`. There is one, unless the operation takes all.
    items: list[Json]
    has_acted: bool = False
    _access: "Access | None" = None

    @property
    def json(self) -> Json:
        return dict(self.items[0]["json"])

    @property
    def binary(self) -> Json:
        return dict(self.items[0].get("binary") or {})

    @property
    def zone(self) -> str:
        return str(self.step.lookup("run")["timezone"])

    async def access(self) -> "Access":
        from sayso.drivers.signin.access import Access

        self._access = self._access or await Access.open(self.step.store, self.target, self.step.hide)
        await self._access.token()
        return self._access

    async def key(self) -> str:
        """For a service that wants its key somewhere besides a header."""
        return next(iter((await self.access()).site.credentials()), "")

    async def send(self, method: str, url: str, **content: Any) -> "Reply":
        access, acts = await self.access(), method != "GET" and self.step.effect is not Effect.READ
        if params := content.get("params"):
            content["params"] = {name: its for name, its in params.items() if its not in (None, "", [])}
        if acts:
            await self.step.claim()
        reply = await access.send(method, url, timeout_s=REQUEST_TIMEOUT_S, at_most_once=acts, **content)
        self.has_acted |= acts
        return reply

    async def ask(self, method: str, url: str, **content: Any) -> Any:
        reply = await self.send(method, url, **content)
        if reply.content and not isinstance(reply.parsed(), dict | list):
            message = Text(
                "The reply is not JSON. Check the connection's address.", "响应不是 JSON。请检查连接的网址。"
            )
            raise UnsettledError("BAD_REPLY", message)
        return reply.parsed() if reply.content else {}

    async def pages(self, url: str, rows: str, token: str, sent_as: str, query: Json) -> list[Json]:
        found: list[Json] = []
        for _ in range(MAX_PAGES):
            page = await self.ask("GET", url, params=query)
            found += page.get(rows) or []
            if not page.get(token):
                return found
            query = query | {sent_as: page[token]}
        raise too_many_pages()

    def file(self, name: str = "data") -> tuple[str, bytes, str]:
        """Its name, content and type, as a form in parts takes them."""
        about = self.binary.get(name.strip()) or {}
        if not isinstance(file := about.get("file"), File):
            raise refusal(f'The item has no file "{name}".', f"数据项中没有文件“{name}”。")
        return about.get("fileName") or file.name, file.path.read_bytes(), about["mimeType"]

    def keep(self, name: str, content: bytes, media_type: str | None = None) -> Json:
        from sayso.drivers.received import keep_received

        media_type = (media_type or mimetypes.guess_type(name)[0] or "application/octet-stream").partition(";")[0]
        extension = PurePosixPath(name).suffix or mimetypes.guess_extension(media_type) or ""
        file = keep_received(self.step.files, name, content)
        return {"file": file, "fileName": name, "mimeType": media_type, "fileExtension": extension[1:]}


Run = Callable[[Call, Json], Awaitable[Any]]


@dataclass(frozen=True)
class Operation:
    run: Run
    # The parameters that it honours: `a.b` with all under it, or `a.b=x|y` for those values. Any other makes a gap.
    takes: str
    effect: Effect
    # Whether one call takes all the items of a run.
    together: bool = False
    # Before this version, it ran for the first item only.
    each_from: float = 0


@dataclass
class App:
    kind: str
    # By resource, the operation that n8n leaves out of a file. The first resource is left out too.
    usual: dict[str, str]
    # The arguments of `sayso connection add NAME`.
    setup: str = ""
    needs: Literal["connection", "database", "channel", ""] = "connection"
    versions: tuple[float, float] = (1, 1.9)
    operations: dict[str, Operation] = field(default_factory=dict)

    def __post_init__(self) -> None:
        APPS[self.kind] = self

    def reads(self, names: str, takes: str = "", **traits: Any) -> Callable[[Run], Run]:
        return self.writes(names, takes, effect=Effect.READ, **traits)

    def writes(
        self, names: str, takes: str = "", effect: Effect = Effect.IRREVERSIBLE, **traits: Any
    ) -> Callable[[Run], Run]:
        def declare(run: Run) -> Run:
            for name in names.split():
                self.operations[name] = Operation(run, takes, effect, **traits)
            return run

        return declare


APPS: dict[str, App] = {}


def refusal(en: str, zh: str) -> StepError:
    return StepError("BAD_PROP", Text(en, zh))


def too_many_pages() -> StepError:
    message = Text(f"There are over {MAX_PAGES:,} pages. Ask for less.", f"超过了 {MAX_PAGES:,} 页，请缩小范围。")
    return StepError("MORE_PAGES", message)


def under(group: str, names: Any) -> str:
    return " " + " ".join(f"{group}.{name}" for name in (names.split() if isinstance(names, str) else names))


def picked(chosen: Any, in_link: str = r"([-\w]{25,})") -> str:
    """What was chosen from a list, or given by its id or its link."""
    value = str(chosen.get("value", "") if isinstance(chosen, dict) else chosen or "")
    if isinstance(chosen, dict) and chosen.get("mode") == "url":
        value = found[1] if (found := re.search(in_link, value)) else ""
    return value


def part(chosen: Any, in_link: str = r"([-\w]{25,})") -> str:
    """As one part of a path. An empty one would address the whole collection."""
    from sayso.drivers.services.service import segment

    if not (value := picked(chosen, in_link)):
        raise refusal("An id is empty. Fill it in under Parameters.", "有一个 ID 为空，请在“参数”中填写。")
    return segment(value)


def renamed(given: Json, names: dict[str, str]) -> Json:
    """Those of the values that are set, under the names that the service has for them."""
    return {there: given[here] for here, there in names.items() if given.get(here)}


def same(names: str) -> dict[str, str]:
    return {name: name for name in names.split()}


def listed(names: Any) -> list[str]:
    return [
        each.strip() for each in (names if isinstance(names, list) else str(names or "").split(",")) if each.strip()
    ]


def written(value: Any) -> str:
    """As JavaScript writes it."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def at_path(value: Any, path: str) -> Any:
    if isinstance(value, dict) and path in value:
        return value[path]
    for name in re.findall(r"[^.\[\]]+", path):
        inner = dict(zip(map(str, range(len(value))), value, strict=True)) if isinstance(value, list) else value
        value = inner.get(name) if isinstance(inner, dict) else None
    return value


def with_field(json: Json, path: str, value: Any) -> Json:
    name, _, rest = path.partition(".")
    inner = json.get(name)
    return json | {name: with_field(inner if isinstance(inner, dict) else {}, rest, value) if rest else value}
