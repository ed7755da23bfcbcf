"""What a workflow may change outside its own run."""

from sayso.flow.declaration import Catalog
from sayso.flow.document import Effect
from sayso.flow.editing import Json, nodes_of
from sayso.text import Text

_RANKS = list(Effect)


def is_outward(catalog: Catalog, node: Json) -> bool:
    """Whether the node may change anything but the run's own files."""
    type, props = catalog.get(node["type"]), node.get("props", {})
    if type is None or type.effect_at_run or node["type"] == "subflow" or props.get("tools") or props.get("agent"):
        return True
    return not type.may_rehearse(type.default_effect(props), props) or node.get("effect") == Effect.IRREVERSIBLE


def lowered_effects(catalog: Catalog, document: Json, before: Json | None = None) -> list[Text]:
    """The steps that are newly declared safer than their type is."""

    def declared(graph: Json) -> dict[str, tuple[Effect, Effect]]:
        nodes = [node for node in nodes_of(graph) if node.get("effect") in _RANKS and node["type"] in catalog]
        effects = {n["id"]: (Effect(n["effect"]), catalog[n["type"]].default_effect(n.get("props", {}))) for n in nodes}
        return {id: pair for id, pair in effects.items() if _RANKS.index(pair[0]) < _RANKS.index(pair[1])}

    earlier = declared(before or {})
    return [
        Text(
            f'"{id}" is marked "{effect}" instead of "{usual}", so it runs without asking and may be repeated.',
            f"“{id}”的影响从“{usual}”降为“{effect}”，因此不经确认就会执行，也可能重复执行。",
        )
        for id, (effect, usual) in declared(document).items()
        if earlier.get(id) != (effect, usual)
    ]
