"""Templates and expressions: what they name, and what they give."""

import re
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache, wraps
from pathlib import PurePath
from typing import Any, Protocol, TypeVar, cast
from urllib.parse import quote

import minijinja

from sayso.errors import SaysoError, StepError
from sayso.flow.effort import NeedsProcess, place
from sayso.flow.filters import FILTERS, UnfitValue
from sayso.flow.growth import factor, tamed
from sayso.flow.operators import AbsentOperand, NoOrder, mend_operators, with_own_order
from sayso.flow.tags import cut, tags_in
from sayso.flow.values import (
    MAX_VALUE_BYTES,
    Table,
    TableReader,
    loaded,
    refuse_if_too_large,
    to_prose,
    to_text,
    too_deep,
    weigh,
)
from sayso.flow.views import Viewer, unview
from sayso.text import Text, suggest

T = TypeVar("T")

FUEL = 20_000_000
_FUEL_IN_OWN_PROCESS = 20_000
MAX_TEXT_CHARACTERS = 50_000_000
# MiniJinja recurses once for each operator or elif in a chain, and a long enough one would end the process.
MAX_EXPRESSION_CHARACTERS = 10_000
MAX_ELIFS = 1000
FUNCTIONS = frozenset({"range", "dict", "namespace", "cycler", "joiner"})

_SLICE = re.compile(r"\[([^\[\]{}'\"]*:[^\[\]{}'\"]*)\]")
_DOTTED = re.compile(r"\{\{\s*(?!(?i:true|false|none)\b)([^\W\d]\w*(?:\.[^\W\d]\w*)*)\s*\}\}")
# Windows drops the spaces that end a name.
_UP = re.compile(r"(?<![^/\\])\.\. *(?![^/\\])")
_FILTER = re.compile(r"\|\s*(\w+)")
_EXPECTS_MISSING = re.compile(r"\|\s*d(efault)?\b|defined\b|\.get\(|['\"]\s+(not\s+)?in\s")


class Scope(Protocol):
    """The names that one node can see."""

    @property
    def tables(self) -> TableReader: ...

    def lookup(self, name: str) -> Any:
        """Raises KeyError for a name that does not exist."""


@dataclass(frozen=True)
class Names:
    """A scope of fixed names, optionally on top of another."""

    values: Mapping[str, Any]
    tables: TableReader
    outer: Scope | None = None

    def lookup(self, name: str) -> Any:
        return self.values[name] if name in self.values or self.outer is None else self.outer.lookup(name)


@dataclass(frozen=True)
class Reference:
    """A dotted name in a template, such as `orders.count`."""

    root: str
    fields: tuple[str, ...]


class _Renderer(threading.local):
    def __init__(self) -> None:
        self.insert: Callable[[Any], str] = str
        self.viewer: Viewer | None = None
        self.environment = minijinja.Environment(
            undefined_behavior="strict",
            keep_trailing_newline=True,
            filters={"total": self.total, "__factor": factor, **FILTERS},
        )
        mend_operators(self.environment)
        self.environment.finalizer = lambda value: self.insert(unview(value))
        self.environment.remove_global("debug")

    def total(self, rows: Any, column: str) -> float:
        """The exact sum of a column. A table is summed where it is stored."""
        rows = unview(rows)
        if isinstance(rows, Table) and self.viewer:
            return self.viewer.tables.total(rows, column)
        if self.viewer:
            self.viewer.spend_on_text(rows)
            rows = loaded(rows, self.viewer.tables)
        return float(sum(Decimal(str(row[column])) for row in rows if row[column] is not None))


_renderer = _Renderer()


def is_template(value: object) -> bool:
    return isinstance(value, str) and ("{{" in value or "{%" in value)


def templates_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from templates_in(inner)
    elif is_template(value):
        yield value


@lru_cache(maxsize=50_000)
def is_placeholder(source: str) -> bool:
    """Whether the text is one placeholder and nothing else."""
    around = [piece.strip() for piece in cut(source) if isinstance(piece, str)]
    return len(around) == 2 and around[0].rstrip("-+") == "{{" and around[1].lstrip("-+") == "}}"


def as_template(expression: str) -> str:
    """People write expressions with or without braces."""
    return expression.strip() if is_placeholder(expression) else "{{ " + expression + " }}"


@lru_cache(maxsize=50_000)
def references(source: str) -> tuple[Reference, ...]:
    """What a template names. Raises StepError if it cannot be read."""
    tags = tags_in(source)
    _refuse_long_chains(tags)
    # MiniJinja overlooks a name that is sliced, so slices are read as lists.
    unsliced = _SLICE.sub(lambda m: "[[" + ",".join(p for p in m[1].split(":") if p.strip()) + "]]", source)
    try:
        names = _renderer.environment.undeclared_variables_in_str(unsliced, nested=True)
    except minijinja.TemplateError as error:
        raise _unreadable(source, error.detail or error.kind) from None
    except UnicodeEncodeError:
        raise _unreadable(ascii(source), "half of a character") from None
    code = " ".join(map("".join, tags))
    for name in _FILTER.findall(code):
        if not _renderer.environment.eval_expr("name is filter", name=name):
            raise _unreadable(source, f'unknown filter "{name}"')
    found = []
    for name in sorted(names):
        root, *fields = name.split(".")
        is_call = fields and re.search(rf"{re.escape(name)}\s*\(", code)
        found.append(Reference(root, tuple(fields[:-1] if is_call else fields)))
    return tuple(found)


def _refuse_long_chains(tags: list[list[str]]) -> None:
    if any(sum(map(len, tag)) > MAX_EXPRESSION_CHARACTERS for tag in tags):
        message = Text(
            f"A placeholder holds up to {MAX_EXPRESSION_CHARACTERS:,} characters. Put long data in set_var.",
            f"一个占位符最多 {MAX_EXPRESSION_CHARACTERS:,} 个字符。较长的数据请放在 set_var 中。",
        )
        raise StepError("BAD_TEMPLATE", message)
    if sum(tag[0].strip() == "elif" for tag in tags if tag) > MAX_ELIFS:
        message = Text(
            f"A template holds up to {MAX_ELIFS:,} elif tags. Look the value up in an object from set_var.",
            f"一个模板最多 {MAX_ELIFS:,} 个 elif。请改为在 set_var 的对象中查找。",
        )
        raise StepError("BAD_TEMPLATE", message)


def may_be_missing(name: str, source: str) -> bool:
    """Whether the template provides for this name not existing. One placeholder's default does not cover the next."""
    pieces = [source] if "{%" in source else source.split("{{")
    word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    # A key that is worked out stands nowhere in the text.
    return any(map(_EXPECTS_MISSING.search, list(filter(word.search, pieces)) or pieces))


def bounded(fill: Callable[[str, Scope], T]) -> Callable[[str, Scope], T]:
    """For each way to fill a template. One that is large, or could grow, is filled in a process with caps."""

    @wraps(fill)
    def within_bounds(source: str, scope: Scope) -> T:
        try:
            return fill(source, scope)
        except NeedsProcess:
            pass
        names, roots = {}, {reference.root for reference in references(source)}
        for root in roots:
            with suppress(KeyError):
                names[root] = dict(value) if isinstance(value := scope.lookup(root), Mapping) else value
        # A secret is never written to a file.
        may_store = within_bounds is _value_of and "secrets" not in roots
        return cast(T, scope.tables.fill_apart(within_bounds, source, names, may_store))

    return within_bounds


def fill(source: str, scope: Scope, insert: Callable[[Any], str], *, is_text: bool = True) -> str:
    """Render a template, passing each placeholder's value through `insert`. Only for a function that is `bounded`."""
    viewer, names, written = Viewer(scope.tables), {}, 0
    for reference in references(source):
        try:
            value = scope.lookup(reference.root)
        except KeyError:
            if reference.root not in FUNCTIONS:
                viewer.misses.append((reference.root, {}))
        else:
            names[reference.root] = viewer.view(value)
    if (safe := source if place.is_worker else tamed(source)) is None:
        raise NeedsProcess

    def counted(value: Any) -> str:
        nonlocal written
        if is_text or isinstance(value, str):
            viewer.spend_on_text(value)
        text = insert(value)
        _refuse_long_text(source, written := written + len(value if isinstance(value, str) else text))
        return text

    _renderer.insert, _renderer.viewer = counted, viewer
    _renderer.environment.fuel = FUEL if place.is_worker else _FUEL_IN_OWN_PROCESS
    try:
        text = _renderer.environment.render_str(with_own_order(safe), **names)
    except SaysoError:
        raise
    except Exception as error:
        raise viewer.failure or _failure(source, error, viewer) from None
    finally:
        _renderer.insert, _renderer.viewer = str, None
    if viewer.failure:
        raise viewer.failure
    for name, known in dict(viewer.misses).items():
        if not may_be_missing(name, source):
            raise _missing(source, name, known)
    _refuse_long_text(source, len(text))
    return text


def _refuse_long_text(source: str, length: int) -> None:
    if length > MAX_TEXT_CHARACTERS:
        message = Text(
            f"{_brief(source)} makes a text of over {MAX_TEXT_CHARACTERS:,} characters, which is the limit. "
            "Look for a value that keeps growing.",
            f"{_brief(source)} 生成的文本超过了 {MAX_TEXT_CHARACTERS:,} 个字符的上限。请检查是否有不断变大的值。",
        )
        raise StepError("TOO_LARGE", message)


def render(value: Any, scope: Scope) -> Any:
    """Fill every template inside a value. One placeholder alone keeps its value's type."""
    if isinstance(value, dict):
        return {key: render(inner, scope) for key, inner in value.items()}
    if isinstance(value, list):
        return [render(inner, scope) for inner in value]
    if not is_template(value):
        return value
    # A plain name passes on what it names untouched, however large.
    if dotted := _DOTTED.fullmatch(value):
        root, *fields = dotted[1].split(".")
        with suppress(KeyError, TypeError):
            found = scope.lookup(root)
            for name in fields:
                found = found[name]
            if isinstance(found, dict) or not isinstance(found, Mapping):
                return found
    return _value_of(value, scope)


@bounded
def _value_of(source: str, scope: Scope) -> Any:
    if not is_placeholder(source):
        return _text_of(source, scope)
    captured: list[Any] = []

    def capture(inner: Any) -> str:
        captured.append(inner)
        return ""

    fill(source, scope, capture, is_text=False)
    [value] = captured
    if place.is_worker and isinstance(value, list | dict):
        refuse_if_too_large(weigh(value, MAX_VALUE_BYTES)[0])
    # Spaces around a word or a number belong to the text; around a table or list they can only be a slip.
    is_padded = source != source.strip() and isinstance(value, str | int | float)
    return _text_of(source, scope) if is_padded else value


def _text_of(source: str, scope: Scope) -> str:
    return fill(source, scope, lambda value: to_text(value, scope.tables))


@bounded
def render_text(source: str, scope: Scope) -> str:
    return _text_of(source, scope) if is_template(source) else source


@bounded
def render_prose(source: str, scope: Scope) -> str:
    return fill(source, scope, lambda value: to_prose(value, scope.tables))


@bounded
def render_url(source: str, scope: Scope) -> str:
    """Placeholders are percent-encoded, except one that starts the URL."""
    leading = source.lstrip().startswith("{{")

    def insert(value: Any) -> str:
        nonlocal leading
        text = to_text(value, scope.tables)
        if leading:
            leading = False
            return text
        # Clients fold a ".." segment into its parent, which would send the request elsewhere.
        return text.replace(".", "%2E") if text in (".", "..") else quote(text, safe="")

    return fill(source.strip(), scope, insert)


@bounded
def render_path(source: str, scope: Scope) -> str:
    """A slash in a value, as in "A/B Ltd", makes no folder of a file's name. A value that is plainly a path may."""

    def insert(value: Any) -> str:
        text = to_text(value, scope.tables)
        is_path = PurePath(text).anchor or text.startswith("~") or text.endswith(("/", "\\"))
        return text if is_path else text.replace("/", "\0").replace("\\", "\1")

    folder, name = re.split(r"(?=[^/\\]*\Z)", fill(source, scope, insert), maxsplit=1)
    return folder.translate({0: "/", 1: "\\"}) + name.translate({0: "-", 1: "-"})


def refuse_climbing(written: Any, filled: Any) -> None:
    """A path may go up a folder only where its author wrote so, and never because of a value."""
    if isinstance(written, list) and isinstance(filled, list):
        for pair in zip(written, filled, strict=True):
            refuse_climbing(*pair)
    elif isinstance(filled, list):
        for each in filled:
            refuse_climbing(written, each)
    elif isinstance(filled, str) and is_template(written):
        own = "".join(piece for piece in cut(written) if isinstance(piece, str))
        if len(_UP.findall(filled)) > len(_UP.findall(own)):
            message = Text(
                f'A value puts ".." into the path {_brief(filled)}, which would leave its folder. Check the value.',
                f"有一个值使路径 {_brief(filled)} 含有“..”，会跳出所在的文件夹。请检查这个值。",
            )
            raise StepError("PATH_NOT_ALLOWED", message)


def evaluate(expression: str, scope: Scope) -> Any:
    return render(as_template(expression), scope)


def _brief(source: str) -> str:
    return source if len(source) <= 120 else source[:117] + "…"


def _unreadable(source: str, reason: str) -> StepError:
    cause = Text(f"Cannot work out {_brief(source)}: {reason}.", f"无法计算 {_brief(source)}：{reason}。")
    remedy = Text("A placeholder looks like {{ orders.count }}.", "占位符的写法如 {{ orders.count }}。")
    if is_placeholder(source) and "{{" in source.strip()[2:]:
        remedy = Text(
            "An expression has no braces inside: orders.count > 0.", "表达式内部不用花括号：orders.count > 0。"
        )
    return StepError("BAD_TEMPLATE", cause + remedy)


def _missing(source: str, name: str, known: Mapping[str, Any]) -> StepError:
    cause = Text(f'There is no "{name}" for {_brief(source)}.', f"{_brief(source)} 中的“{name}”不存在。")
    remedy = Text("If it may be absent, add | default(…).", "如果它可能不存在，请加上 | default(…)。")
    return StepError("BAD_REFERENCE", cause + (suggest(name, known) if known else remedy))


def _failure(source: str, error: Exception, viewer: Viewer) -> BaseException:
    if isinstance(error, RecursionError):
        return too_deep()
    if isinstance(error, minijinja.TemplateError) and (
        error.kind == "OutOfFuel" or re.search("too (large|many elements)|recursion limit", error.detail or "")
    ):
        return _too_much_work(source) if place.is_worker else NeedsProcess()
    if isinstance(error, UnfitValue):
        en, zh = error.args
        return StepError("BAD_TEMPLATE", Text(f"In {_brief(source)}, {en}.", f"{_brief(source)} 中，{zh}。"))
    if isinstance(error, NoOrder):
        return _no_order(source, *(_brief(to_text(unview(side), viewer.tables)) for side in error.args))
    if isinstance(error, AbsentOperand):
        name = error.args[0]
    elif not isinstance(error, minijinja.TemplateError):
        return _unreadable(source, f"{type(error).__name__}: {error}")
    elif error.kind != "UndefinedError":
        return _unreadable(source, error.detail or error.kind)
    else:
        name = named[1] if (named := re.search(r"`(.+)`", error.detail or "")) else "?"
    return _missing(source, *viewer.misses[-1]) if viewer.misses else _missing(source, name, {})


def _too_much_work(source: str) -> StepError:
    message = Text(
        f"{_brief(source)} repeats or builds more than a template may. For many rows, use the table steps.",
        f"{_brief(source)} 重复或生成的内容超过了模板的上限。行数很多时请使用表格步骤。",
    )
    return StepError("TOO_LARGE", message)


def _no_order(source: str, left: str, right: str) -> StepError:
    message = Text(
        f'{_brief(source)} cannot tell whether "{left}" or "{right}" is greater. Compare two numbers or two texts; '
        'for "1,200" write | replace(",", ""), and for a list | length.',
        f"{_brief(source)} 无法比较“{left}”和“{right}”的大小。请比较两个数字或两段文字；"
        '“1,200”可加 | replace(",", "")，列表可加 | length。',
    )
    return StepError("BAD_TEMPLATE", message)
