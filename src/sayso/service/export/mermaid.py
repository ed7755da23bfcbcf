"""A workflow as a Mermaid flowchart."""

from collections.abc import Iterator

from sayso.flow.declaration import Catalog
from sayso.flow.document import Document, Effect, Graph, Node


def flowchart(document: Document, catalog: Catalog) -> str:
    # Numbered, since an id may be one of Mermaid's own words, such as "end".
    ids = {node.id: f"n{number}" for number, node in enumerate(document.walk(), 1)}

    def lines(graph: Graph) -> Iterator[str]:
        for node in graph.nodes:
            if catalog[node.type].is_container:
                yield f"subgraph {ids[node.id]} [{_caption(node, catalog, ' · ')}]"
                yield from (f"  {line}" for line in lines(node.body))
                yield "end"
            else:
                yield ids[node.id] + _shaped(node, catalog)
        for edge in graph.edges:
            label = f'|"{_escaped(edge.label)}"|' if edge.label else ""
            yield f"{ids[edge.source]} -->{label} {ids[edge.target]}"

    body = [*lines(document), "classDef irreversible stroke:#c2410c,stroke-width:3px"]
    return "flowchart TD\n" + "".join(f"  {line}\n" for line in body)


def _shaped(node: Node, catalog: Catalog) -> str:
    type, caption = catalog[node.type], _caption(node, catalog, "<br>")
    if type.branches:
        return f"{{{caption}}}"
    if type.family == "start":
        return f"([{caption}])"
    if node.type == "subflow":
        return f"[[{caption}]]"
    is_irreversible = (node.effect or type.default_effect(node.props)) is Effect.IRREVERSIBLE
    return f"[{caption}]" + ":::irreversible" * is_irreversible


def _caption(node: Node, catalog: Catalog, between: str) -> str:
    kind = node.props["workflow"] if node.type == "subflow" else str(catalog[node.type].label)
    return f'"{_escaped(node.name or node.id)}{between}{_escaped(kind)}"'


def _escaped(words: str) -> str:
    """A label may hold markup or Markdown, so every sign is written by its number."""
    return "".join(c if c.isalnum() or c in " ,?" or c > "\u2fff" else f"#{ord(c)};" for c in " ".join(words.split()))
