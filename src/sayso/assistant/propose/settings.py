"""One node's props, filled in by a model under a schema that is narrowed to what exists."""

from collections.abc import Collection

from sayso.assistant.inspect.numerals import numerals
from sayso.assistant.inspect.workspace import compact
from sayso.assistant.outline import gap, ref
from sayso.assistant.prompts import prompt, record
from sayso.assistant.trial.bench import Bench
from sayso.assistant.words import terms
from sayso.flow.declaration import NodeType
from sayso.flow.editing import Json, find
from sayso.flow.props import Kind
from sayso.flow.shapes import Shape
from sayso.text import Text

# What a confirmation is about: where a step acts.
TARGETS = ("url", "method", "channel", "to", "tool", "workflow", "database", "mailbox", "cron")

_NAMES_OFFERED = 50


async def filled(bench: Bench, id: str, words: str, *, anew: Collection[str] = ()) -> Json:
    """Its props, with those that it lacks and those in `anew`."""
    context, node = bench.context, find(bench.document, id)[0]
    type, shapes = context.space.catalog[node["type"]], _available(bench, id)
    declared = type.props.model_json_schema()
    given, asked = dict(node.get("props", {})), dict[str, Json]()
    paired = [each for name in type.specs if f"other_{name}" in type.specs for each in (name, f"other_{name}")]
    figures = type.props_of(Kind.FIGURE) if numerals(words) else []
    paired, figures = ([name for name in names if name not in given] for names in (paired, figures))
    wanted = _wanted(type, declared, given, words) + ([] if anew or "other" in given else [*paired, *figures])
    tables = [name for name, shape in shapes.items() if shape.kind == "table"]
    slots = [name for name in wanted if declared["properties"][name].get("x-widget") == "table"]
    given |= dict(zip(slots, map(ref, tables[-len(slots) :]), strict=False))
    used = [table for name in ("table", "other") if (table := bench.table(given.get(name), id))]
    columns = list(dict.fromkeys(name for table in used for name in table.columns))
    for name in (each for each in [*wanted, *anew] if each in type.specs and (each not in given or each in anew)):
        prop, spec = declared["properties"][name], type.specs[name]
        if name in paired and len(used) == 2:
            asked[name] = {"enum": [*used[name.startswith("other_")].columns, *[None] * spec.optional]}
        elif name in figures:
            asked[name] = {"enum": [*sorted({min(each.values) for each in numerals(words)}), None]}
        elif Kind.COLUMN in spec.kinds and columns:
            one = {"enum": columns}
            asked[name] = {"type": "array", "items": one, "maxItems": 4} if prop.get("type") == "array" else one
        elif spec.names and (names := list(context.inventory.known(spec.names))[:_NAMES_OFFERED]):
            asked[name] = {"enum": names}
        elif name == "selector":
            given.setdefault(name, gap(Text(f"the element for: {words}", f"界面元素：{words}")))
        elif name == "arguments" and (tool := context.inventory.known("tool").get(given.get("tool", ""))):
            asked[name] = tool["parameters"]
        elif Kind.GRAPH not in spec.kinds:
            is_free = prop.get("x-widget") or not {"type", "enum", "anyOf"} & prop.keys()
            asked[name] = {"type": ["string", "number"]} if is_free else prop
    if not asked:
        return given
    messages = prompt(
        "settings",
        reference=context.inventory.references([node]),
        available=", ".join(map(ref, shapes)) or "(none)",
        now=compact({name: value for name, value in given.items() if name != "body"}),
        words=words,
    )
    answer = await context.fill(messages, record(**asked) | {"$defs": declared.get("$defs", {})})
    return given | {name: value for name, value in answer.items() if value is not None}


def _available(bench: Bench, id: str) -> dict[str, Shape]:
    """What the node's templates can name."""
    site = bench.check().sites.get(id)
    shapes = {name: shape for name in site.names() if name != "run" and (shape := site.name(name))} if site else {}
    inputs = shapes.pop("input", None)
    return shapes | {f"input.{name}": shape for name, shape in ((inputs and inputs.fields) or {}).items()}


def _wanted(type: NodeType, declared: Json, given: Json, words: str) -> list[str]:
    """The props that it cannot do without, and those that the words speak of."""
    said, choice = terms(words), type.props.exactly_one
    spoken_of = [
        name
        for name, prop in declared["properties"].items()
        if (set() < terms(name) <= said or said & terms(prop.get("x-label", {}).get("zh", "")))
        and name not in (*choice, *type.props.at_most_one)
    ]
    one_of = () if given.keys() & set(choice) else choice[:1]
    names = [*declared.get("required", []), *one_of, *spoken_of, *type.props_of(Kind.ASKED)]
    return [name for name in dict.fromkeys(names) if name not in given]
