"""Which columns of a node's table the rest of a workflow can come to use."""

import json
import re

from sayso.flow.declaration import Catalog
from sayso.flow.document import Document, Graph, Node
from sayso.flow.templates import is_template, references, templates_in


def words_about(graph: Graph, id: str, catalog: Catalog) -> str | None:
    """Text that names every column which is used. None unless it is certain that no other is."""
    giver = graph.topology.nodes[id]
    if not isinstance(graph, Document) or giver.publish or giver.once or giver.verify or giver.undo:
        return None
    mention, words = re.compile(rf"(?<!\w){re.escape(id)}(?!\w|\.count\b)"), ""
    if any(mention.search(check.expect) for check in graph.checks):
        return None
    followers = {edge.target for edge in graph.topology.outgoing[id]}
    for node in graph.walk():
        if (type := catalog.get(node.type)) is None or mention.search(_beside_props(node)):
            return None
        is_named = any(each.root == id and each.fields != ("count",) for each in type.references(node.props))
        if not is_named and not (node.id in followers and type.pure and type.reads_scope(node.props)):
            continue
        own = type.column_words(node.props) if type.column_words and _takes_it_whole(node, id) else None
        later: str | None = ""
        if own is not None and type.passes_columns:
            later = words_about(graph, node.id, catalog) if node.id in graph.topology.nodes else None
        if own is None or later is None:
            return None
        words += f"{own}\n{later}\n"
    return words or None


def is_used(column: str, words: str | None) -> bool:
    # A quote or a bracket in a name may be spelt otherwise where it is used.
    return words is None or column.lower() in words.lower() or bool(re.search(r"""["'`\[\]\\]""", column))


def _beside_props(node: Node) -> str:
    return json.dumps(node.model_dump(include={"fallback", "once", "verify", "undo"}), ensure_ascii=False)


def _takes_it_whole(node: Node, id: str) -> bool:
    """Its only templates are its tables and, in SQL, values that come from elsewhere."""
    tables = node.props.get("tables", {"": node.props.get("table")})
    if not isinstance(tables, dict) or not all(
        re.fullmatch(r"\{\{\s*\w+\s*\}\}", str(each)) for each in tables.values()
    ):
        return False
    rest = {name: value for name, value in node.props.items() if name not in ("table", "tables", "sql")}
    sql = node.props.get("sql")
    return not any(templates_in(rest)) and not (
        is_template(sql) and any(id == each.root for each in references(str(sql)))
    )
