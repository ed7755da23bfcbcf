"""Grounds the nodes that a proposal adds or changes, in the order in which they run."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from sayso.assistant.effects import is_outward
from sayso.assistant.gaps import Gap
from sayso.assistant.ground.invented import mark_invented
from sayso.assistant.ground.lowering import lowered
from sayso.assistant.ground.queries import Query, ground_query
from sayso.assistant.inspect.context import Context
from sayso.assistant.inspect.mentions import Mentions
from sayso.assistant.inspect.samples import Sample
from sayso.assistant.inspect.workspace import compact
from sayso.assistant.outline import Ids, Step, fragment, gap, ref
from sayso.assistant.trial.bench import Bench, UnknownError
from sayso.drivers.tables import stored
from sayso.errors import StepError
from sayso.flow import editing
from sayso.flow.diff import diff
from sayso.flow.editing import Exit, Json, fields_of, nodes_of
from sayso.flow.templates import is_template, references, templates_in
from sayso.flow.values import Table
from sayso.text import Text

_ROWS_COMPARED = 2000


@dataclass
class Grounded:
    gaps: list[Gap] = field(default_factory=list)
    assumptions: list[Text] = field(default_factory=list)


def changed_nodes(document: Json, before: Json | None) -> list[Json]:
    """A container counts by its own props, not by its body."""
    changed = {each.node for each in diff(before or {}, document) if each.part == "node"}
    return [node for node in nodes_of(document) if node["id"] in changed]


def ground(bench: Bench, mentions: Mentions, before: Json | None) -> Grounded:
    context, document, request, found = bench.context, bench.document, mentions.request, Grounded()
    said = f"{request.text}\n{compact(before['nodes'])}" if before else request.text
    old = {node["id"] for node in nodes_of(before or {})}
    is_sent = any(is_outward(context.space.catalog, node) for node in nodes_of(document))
    for node in changed_nodes(document, before):
        props = node.setdefault("props", {})
        if node["type"] == "table_query" and isinstance(props.get("sql"), str) and (tables := _tables(bench, node)):
            samples = {name: bench.sample(name, template, node["id"]) for name, template in tables.items()}
            query = ground_query(bench, props["sql"], samples, said, mentions, is_sent=is_sent)
            found.gaps += query.gaps
            found.assumptions += query.assumptions
            props["tables"] = {name: tables[name] for name in query.tables} or tables
            props["sql"] = query.text or gap(Text("the query", "查询语句"))
            if not query.gaps and node["id"] not in old:
                _lower(bench, node, query, samples)
        elif node["type"] == "http_request" and node["id"] not in old:
            found.assumptions += _sign_in(context, props)
        elif node["type"] == "approval" and not any(map(is_template, props.values())):
            _show_what_is_approved(document, node)
    _drop_unused_files(bench, old)
    mark_invented(context, request.text, document, before)
    return found


def _sign_in(context: Context, props: Json) -> Iterator[Text]:
    """An address under that of one saved connection is reached through it."""
    homes = {name: each["settings"].get("url") for name, each in context.inventory.known("connection").items()}
    url = str(props.get("url"))
    names = [name for name, home in homes.items() if home and re.match(rf"{re.escape(home.rstrip('/'))}([/?]|$)", url)]
    if len(names) == 1 and not (props.get("connection") or props.get("headers")):
        props["connection"] = names[0]
        yield Text(f'{url} is reached through the connection "{names[0]}".', f"{url} 通过连接“{names[0]}”登录。")


def _tables(bench: Bench, node: Json) -> dict[str, str]:
    """Those that it was given. A query that was given none may name any table before it."""
    if isinstance(given := node["props"].get("tables"), dict) and given:
        return given
    earlier, catalog = editing.upstream(bench.document, node["id"]), bench.context.space.catalog
    tables = (
        each["id"] for each in earlier if each["type"] in catalog and catalog[each["type"]].output.kind == "table"
    )
    replies = (each["id"] for each in earlier if each["type"] == "http_request")
    return {id: ref(id) for id in tables} | {id: ref(f"{id}.body") for id in replies}


def _lower(bench: Bench, node: Json, query: Query, samples: dict[str, Sample]) -> None:
    """Put plain nodes in a query's place, if they give the same rows on the sample."""
    document, catalog, id = bench.document, bench.context.space.catalog, node["id"]
    ids = Ids(document)
    if query.tree is None or {"id", "type", "props"} != set(node):
        return
    if (steps := lowered(query.tree, node["props"]["tables"], samples, ids)) is None:
        return
    source = next(iter(node["props"]["tables"].values()))
    last = steps[-1].id if steps else source.strip("{} ")
    if not last.isidentifier():
        return
    editing.insert_after(document, catalog, Exit(id), fragment(steps, ids))
    if not _are_equal(bench, node, steps):
        for step in steps:
            editing.remove(document, catalog, step.id)
        return
    editing.remove(document, catalog, id)
    editing.redirect(document, catalog, id, last)


def _are_equal(bench: Bench, node: Json, steps: list[Step]) -> bool:
    def cells(table: Table) -> list[str]:
        rows = stored.rows(table, limit=_ROWS_COMPARED) if table.count <= _ROWS_COMPARED else []
        return sorted(compact([round(c, 6) if isinstance(c, float) else c for c in row.values()]) for row in rows)

    try:
        theirs = bench.output(node)
        ours = bench.value(ref(steps[-1].id), node["id"]) if steps else theirs
    except UnknownError:
        return True
    except StepError:
        return False
    return (ours.count, cells(ours)) == (theirs.count, cells(theirs))


def _show_what_is_approved(document: Json, node: Json) -> None:
    """The inputs, and the last thing worked out before it."""
    earlier = editing.upstream(document, node["id"])
    typed = (each["name"] for each in fields_of(earlier) if each.get("type") != "file")
    shown = [f"{name}: {ref('input.' + name)}" for name in typed]
    graph = editing.find(document, node["id"])[1]
    owner = next((each for each in nodes_of(document) if each.get("props", {}).get("body") is graph), None)
    data = [each for each in earlier if each["type"].startswith(("table_", "excel_read", "http_", "extract", "agent"))]
    if owner and owner["type"] == "foreach":
        shown.append(ref(owner["props"].get("as", "item")))
    elif data:
        shown.append(ref(data[-1]["id"] + (".body" if data[-1]["type"] == "http_request" else "")))
    if shown:
        node["props"]["details"] = "\n".join(filter(None, [node["props"].get("details"), *shown]))


def _drop_unused_files(bench: Bench, old: set[str]) -> None:
    """A workflow asks only for the files that it uses."""
    document, catalog = bench.document, bench.context.space.catalog
    new = [node for node in nodes_of(document) if node["id"] not in old]
    for node in new:
        if node["type"] == "excel_read" and node["id"] not in _named(document):
            editing.remove(document, catalog, node["id"])
    unused = {each.input for each in bench.context.sources if not {"input", f"input.{each.input}"} & _named(document)}
    for node in (each for each in new if each["type"] == "input"):
        node["props"]["fields"] = [each for each in fields_of([node]) if each["name"] not in unused]
        if not node["props"]["fields"]:
            editing.remove(document, catalog, node["id"])


def _named(document: Json) -> set[str]:
    """The nodes and inputs that are named anywhere, even in a prop that is misspelt."""
    props, found = [node.get("props", {}) for node in nodes_of(document)], set()
    for source in [*templates_in(props), *(ref(str(each.get("expression", 0)).strip("{}")) for each in props)]:
        with contextlib.suppress(StepError):
            for each in references(source):
                found.add(".".join(["input", *each.fields[:1]]) if each.root == "input" else each.root)
    return found
