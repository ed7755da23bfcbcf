"""One node's props, filled in by a model under a schema that is narrowed to what exists."""

from collections.abc import Collection

from sayso.assistant.inspect.numerals import numerals
from sayso.assistant.inspect.workspace import compact
from sayso.assistant.outline import gap, ref
from sayso.assistant.prompts import prompt, record
from sayso.assistant.trial.bench import Bench
from sayso.assistant.words import terms
from sayso.flow.editing import Json, find
from sayso.flow.props import Kind
from sayso.text import Text

# What a confirmation is about: where a step acts.
TARGETS = ("url", "method", "channel", "to", "tool", "workflow", "database", "mailbox", "cron")

_NAMES_OFFERED = 50
# Optional props that a number in the words may be meant for.
_FIGURES = ("tolerance", "days", "every")


async def filled(bench: Bench, id: str, words: str, *, anew: Collection[str] = ()) -> Json:
    """Its props, with those that it lacks and those in `anew`."""
    context, node = bench.context, find(bench.document, id)[0]
    type, site = context.space.catalog[node["type"]], bench.check().sites.get(id)
    shapes = {
        name: shape for name in (site.names() if site else []) if site and name != "run" and (shape := site.name(name))
    }
    inputs = shapes.pop("input", None)
    shapes |= {f"input.{name}": shape for name, shape in ((inputs and inputs.fields) or {}).items()}
    declared = type.props.model_json_schema()
    given, asked = dict(node.get("props", {})), dict[str, Json]()
    said, is_new = terms(words), not anew and "other" not in given
    spoken_of = [
        name
        for name, prop in declared["properties"].items()
        if set() < terms(name) <= said or said & terms(prop.get("x-label", {}).get("zh", ""))
    ]
    one_of = [] if given.keys() & set(type.props.exactly_one) else type.props.exactly_one[:1]
    optional = [name for name in spoken_of if name not in (*type.props.exactly_one, *type.props.at_most_one)]
    wanted = [name for name in dict.fromkeys([*declared.get("required", []), *one_of, *optional]) if name not in given]
    wanted += ["arguments"] * (node["type"] == "tool" and "arguments" not in given)
    wanted += ["key"] * (node["type"] == "memory_save" and "key" not in given)
    pairs = [name for name in declared["properties"] if f"other_{name}" in declared["properties"]]
    paired = [each for name in pairs for each in (name, f"other_{name}") if each not in given]
    figures = [name for name in declared["properties"] if name in _FIGURES and numerals(words) and name not in given]
    wanted = list(dict.fromkeys([*wanted, *paired, *figures] if is_new else wanted))
    tables = [name for name, shape in shapes.items() if shape.kind == "table"]
    slots = [name for name in wanted if declared["properties"][name].get("x-widget") == "table"]
    given |= dict(zip(slots, map(ref, tables[-len(slots) :]), strict=False))
    used = [table for name in ("table", "other") if (table := bench.table(given.get(name), id))]
    columns = list(dict.fromkeys(name for table in used for name in table.columns))
    for name in (
        name for name in [*wanted, *anew] if name in declared["properties"] and (name not in given or name in anew)
    ):
        prop, spec = declared["properties"][name], type.specs[name]
        none = [] if name in declared.get("required", []) else [None]
        if name in paired and len(used) == 2:
            asked[name] = {"enum": [*used[name.startswith("other_")].columns, *none]}
        elif name in figures:
            asked[name] = {"enum": [*sorted({min(each.values) for each in numerals(words)}), None]}
        elif Kind.COLUMN in spec.kinds and columns:
            asked[name] = (
                {"type": "array", "items": {"enum": columns}, "maxItems": 4}
                if prop.get("type") == "array"
                else {"enum": columns}
            )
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
