"""Works out a document's values from the samples, as far as they settle them."""

import secrets
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

from pydantic import ValidationError

from sayso.assistant.inspect.context import Context
from sayso.assistant.inspect.samples import Sample
from sayso.assistant.inspect.workspace import compact
from sayso.assistant.outline import ref
from sayso.drivers.tables import StoredTables, stored
from sayso.drivers.tables.profile import profile_file
from sayso.drivers.tables.query import run_query
from sayso.errors import StepError
from sayso.flow.checker import Findings
from sayso.flow.editing import Json, nodes_of
from sayso.flow.explain import explain
from sayso.flow.props import render_props
from sayso.flow.shapes import table_shape
from sayso.flow.statement import Statement
from sayso.flow.templates import Names, references, render, templates_in
from sayso.flow.values import Table
from sayso.flow.when import local_zone, run_names
from sayso.service import checking
from sayso.text import Text

T = TypeVar("T")

_PATIENCE_S = 60


class UnknownError(Exception):
    """The value depends on something that only a real run has."""


class Bench:
    """It is also the little that a table node asks of its step."""

    def __init__(self, context: Context, document: Json) -> None:
        self.context = context
        self.document = document
        self.files = self
        self.tables = StoredTables()
        self.notices: dict[Text, None] = {}
        self._outputs: dict[str, Any] = {}
        self._samples: dict[Path, Sample] = {each.table.path: each for each in context.samples if each.table}
        self._underway: set[str] = set()
        self._timers: list[threading.Timer] = []

    def scratch(self, suffix: str) -> Path:
        return self.context.scratch / f"{secrets.token_hex(8)}{suffix}"

    def on_cancel(self, stop: Callable[[], object]) -> None:
        self._timers.append(threading.Timer(_PATIENCE_S, stop))
        self._timers[-1].start()

    def note(self, notices: tuple[Text, ...] = (), **_: Any) -> None:
        self.notices |= dict.fromkeys(notices)

    def warn(self, _: str, message: Text) -> None:
        self.notices[message] = None

    def progress(self, _: object) -> None:
        """A trial shows none."""

    def value(self, template: Any, at: str | None = None) -> Any:
        """As the node `at` would see it. Raises UnknownError or StepError."""
        return render(template, self._names(template, at))

    def table(self, template: Any, at: str | None = None) -> Table | None:
        try:
            value = self.value(template, at)
        except (UnknownError, StepError):
            return None
        value = value.get("rows", [value]) if isinstance(value, dict) else value
        if isinstance(value, list) and value and all(isinstance(row, dict) for row in value):
            return self._once(compact(value), lambda: self._stored(value))
        return value if isinstance(value, Table) else None

    def sample(self, name: str, template: Any, at: str | None = None) -> Sample:
        if (table := self.table(template, at)) is None:
            return Sample(name)
        if table.path not in self._samples or self._samples[table.path].name != name:
            self._samples[table.path] = Sample(name, table)
        return self._samples[table.path]

    def query(self, tables: dict[str, Table], sql: str) -> Table:
        statement, target = Statement((sql,)), self.scratch(".parquet")
        return self._once(f"{tables}{sql}", lambda: run_query(tables, statement, target, self.on_cancel))

    def check(self) -> Findings:
        """Against the attached tables' real columns."""
        reads = (node["id"] for node in nodes_of(self.document) if node["type"] == "excel_read")
        shapes = {id: table_shape(table.columns) for id in reads if (table := self.table(ref(id)))}
        return checking.check(self.context.space, self.document, shapes)

    def props(self, node: Json, *names: str) -> Json:
        """Its props, or only these, with their templates filled."""
        written = {name: value for name, value in node.get("props", {}).items() if name in names or not names}
        return render_props(self.context.space.catalog[node["type"]].props, written, self._names(written, node["id"]))

    def output(self, node: Json) -> Any:
        type, props = node["type"], node.get("props", {})
        if type == "http_request" and props.get("method", "GET") == "GET" and set(props) <= {"method", "url"}:
            if isinstance(props.get("url"), str) and props["url"] in self.context.replies:
                return {"status": 200, "headers": {}, "body": self.context.replies[props["url"]]}
        elif type == "excel_read":
            return self._read(props)
        elif type.startswith("table_") and type in self.context.space.catalog and node["id"] not in self._underway:
            self._underway.add(node["id"])
            try:
                filled = self.props(node)
                return self._once(f"{type}{filled}", lambda: self._run(type, filled))
            finally:
                self._underway.remove(node["id"])
        raise UnknownError

    def _run(self, name: str, filled: Json) -> Any:
        type = self.context.space.catalog[name]
        try:
            return type.run(type.props.model_validate(filled, context={"store_rows": self._stored}), self)
        except ValidationError as error:
            raise StepError("BAD_PROP", explain(error.errors()[0], type.specs)) from None

    def _stored(self, rows: list[Json]) -> Table:
        return stored.from_rows(rows, self.scratch(".parquet"))

    def _read(self, props: Json) -> Table:
        options = {name: value for name, value in props.items() if name != "path"}
        source = next((each for each in self.context.sources if props.get("path") == ref(f"input.{each.input}")), None)
        if source is None:
            raise UnknownError
        for sheet in source.sheets:
            if sheet.options == options and sheet.sample.table:
                return sheet.sample.table
        path, target = source.file.path, self.scratch(".parquet")
        return self._once(compact(props), lambda: profile_file(path, target, **options).table)

    def _once(self, key: str, work: Callable[[], T]) -> T:
        if key not in self._outputs:
            try:
                self._outputs[key] = work()
            finally:
                while self._timers:
                    self._timers.pop().cancel()
        return cast(T, self._outputs[key])

    def _names(self, template: Any, at: str | None) -> Names:
        roots = {each.root for source in templates_in(template) for each in references(source)}
        return Names({root: self._named(root, at) for root in roots}, self.tables)

    def _named(self, name: str, at: str | None) -> Any:
        if name == "run":
            return self._once("run", lambda: run_names("", "", time.time(), None, local_zone()))
        for node in nodes_of(self.document):
            if node["id"] == name:
                return self.output(node)
            inside = {inner["id"] for inner in nodes_of({"nodes": [node]})} - {node["id"]}
            if node["type"] == "foreach" and node["props"].get("as", "item") == name and at in inside:
                return self._first(self.value(node["props"].get("items"), node["id"]))
        raise UnknownError

    def _first(self, items: Any) -> Any:
        rows = stored.rows(items, limit=1) if isinstance(items, Table) else items
        if not (isinstance(rows, list) and rows):
            raise UnknownError
        return rows[0]
