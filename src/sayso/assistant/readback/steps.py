"""A workflow read back step by step, with the phrases that each answers to and what it does to the sample."""

from collections.abc import Iterator, Mapping

from sayso.assistant.effects import is_outward
from sayso.assistant.gaps import OPEN_QUESTIONS
from sayso.assistant.inspect.workspace import compact
from sayso.assistant.outline import ref
from sayso.assistant.readback.lines import PlanStep
from sayso.assistant.readback.sentences import sentence
from sayso.assistant.trial.bench import Bench, UnknownError
from sayso.assistant.trial.queries import rows_kept
from sayso.errors import StepError
from sayso.flow.document import Graph
from sayso.flow.editing import Json
from sayso.text import Text

_BRANCHES = {
    "yes": Text("If so:", "如果是："),
    "no": Text("If not:", "如果不是："),
    "rejected": Text("If it is rejected:", "如果被拒绝："),
    "error": Text("If it fails:", "如果失败："),
    "default": Text("Otherwise:", "其他情况："),
}
_CARRIED = ("json", "form", "body", "text", "details")
_LONGEST_PAYLOAD = 600


def read_back(bench: Bench, ties: Mapping[str, list[str]]) -> list[PlanStep]:
    return list(_lines(bench, bench.document, ties, 0))


def _lines(bench: Bench, graph: Json, ties: Mapping[str, list[str]], depth: int) -> Iterator[PlanStep]:
    bare = {"nodes": [{"id": n["id"], "type": n["type"]} for n in graph["nodes"]], "edges": graph.get("edges", [])}
    guards = Graph.model_validate(bare).topology.guards(lambda edge: edge.label)
    shown: list[tuple[str, ...]] = []
    for node in (n for n in graph["nodes"] if n["type"] not in ("input", "output") and n["id"] != OPEN_QUESTIONS):
        forks = guards.get(node["id"], {}).items()
        ways = [(fork, *labels) for fork, labels in forks if len(labels) == 1 and not labels & {"approved", None, ""}]
        for level, way in enumerate(ways):
            if shown[level : level + 1] != [way]:
                shown[level:] = [way]
                yield PlanStep(text=str(_BRANCHES.get(way[1], f"{way[1]}:")), depth=depth + level, type="")
        shown = ways
        yield PlanStep(
            text=sentence(bench.context.space.catalog, node),
            depth=depth + len(ways),
            type=node["type"],
            phrases=ties.get(node["id"], []),
            note=str(_note(bench, node)),
            payload=_payload(bench, node),
        )
        if isinstance(body := node.get("props", {}).get("body"), dict) and "nodes" in body:
            yield from _lines(bench, body, ties, depth + len(ways) + 1)


def _note(bench: Bench, node: Json) -> Text | str:
    if rows := rows_kept(bench, node):
        kept, given, left = f"{rows.kept:,}", f"{rows.given:,}", f"{rows.given - rows.kept:,}"
        return Text(f"keeps {kept} of {given} rows, leaves out {left}", f"{given} 行中保留 {kept} 行，排除 {left} 行")
    counted = {"excel_read": ref(node["id"]), "foreach": node.get("props", {}).get("items")}
    if node["type"] in counted and (table := bench.table(counted[node["type"]], node["id"])):
        return Text(f"{table.count:,} rows", f"{table.count:,} 行")
    return ""


def _payload(bench: Bench, node: Json) -> str:
    catalog = bench.context.space.catalog
    if node["type"] not in catalog or catalog[node["type"]].is_container:
        return ""
    if not (is_outward(catalog, node) or node["type"] == "approval"):
        return ""
    try:
        value = next(iter(bench.props(node, *_CARRIED).values()), "")
    except (UnknownError, StepError):
        return ""
    text = value if isinstance(value, str) else compact(value)
    return text[:_LONGEST_PAYLOAD] + "…" * (len(text) > _LONGEST_PAYLOAD)
