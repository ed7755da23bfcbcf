"""An n8n workflow with several ways in, as several workflows."""

from typing import Any

from sayso.service.importing.n8n_apps import OWN_ID, id_called
from sayso.service.importing.n8n_graph import N8nGraph
from sayso.service.importing.n8n_triggers import BY_HAND, POLLING, TRIGGERS
from sayso.service.importing.n8n_work import kind_of
from sayso.service.importing.translation import plain_name


def triggers_of(graph: N8nGraph) -> list[str]:
    found = [
        name for name in graph.order if kind_of(node := graph.nodes[name]) in TRIGGERS and not node.get("disabled")
    ]
    return sorted(found, key=lambda name: TRIGGERS.index(kind_of(graph.nodes[name])))


def parts_of(raw: dict[str, Any], name: str) -> list[dict[str, Any]]:
    """The main one is first. Each has `own`, the names of the parts that it may call, and `elsewhere`, of nodes."""
    graph, own_ids = N8nGraph(raw), {OWN_ID, str(raw.get("id"))}
    kinds = {each: kind_of(graph.nodes[each]) for each in triggers_of(graph)}
    callers = {each for each, node in graph.nodes.items() if id_called(node.get("parameters") or {}) in own_ids}
    called = [each for each, kind in kinds.items() if kind == "executeWorkflowTrigger" and callers][:1]
    automatic = [each for each, kind in kinds.items() if kind not in BY_HAND]
    # A run by hand must not move a poll's cursor.
    stays = (
        automatic[:1]
        if len(kinds) == len(automatic + called) or not automatic or kinds[automatic[0]] not in POLLING
        else []
    )
    apart = {
        each: graph.with_attached(graph.reached([each], back=True)) for each in automatic + called if each not in stays
    }
    rest = graph.nodes.keys() - {each for names in apart.values() for each in names}
    groups = {name: graph.with_attached(graph.reached(rest, back=True))} if rest else {}
    titles = {each: f"{name[:70]} ({plain_name(each, 40)})" if rest or at else name for at, each in enumerate(apart)}
    groups |= {titles[each]: names for each, names in apart.items()}
    if len(groups) < len(apart) + bool(rest):
        raise ValueError("two triggers have one name")
    return [
        raw
        | {
            "name": title,
            "nodes": [
                each for each in raw["nodes"] if each["name"] in names or (not at and each["name"] not in graph.nodes)
            ],
            "own": {id: titles[each] for each in called for id in own_ids if titles[each] != title},
            "elsewhere": sorted(graph.nodes.keys() - names),
        }
        for at, (title, names) in enumerate(groups.items() or [(name, set[str]())])
    ]
