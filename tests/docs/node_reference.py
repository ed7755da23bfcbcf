"""Writes docs/nodes.md from the declarations: python -m tests.docs.node_reference"""

import json
from itertools import groupby
from pathlib import Path
from typing import get_args

from sayso.flow.declaration import Family
from sayso.nodes.registry import catalog

PAGE = Path(__file__).parents[2] / "docs" / "nodes.md"
HEAD = """# Node reference

Generated from the declarations by `python -m tests.docs.node_reference`. What every node has, such as `retry`, is in
[the workflow document](document.md). A prop with no default is required, and one marked 🔑 may hold secrets.
"""


def _type(schema, definitions):
    if "$ref" in schema:
        return _type(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    if options := [option for option in schema.get("anyOf", []) if option.get("type") != "null"]:
        return " or ".join(dict.fromkeys(_type(option, definitions) for option in options))
    if "properties" in schema:
        return "{" + ", ".join(f"`{name}`" for name in schema["properties"]) + "}"
    if schema.get("type") == "array":
        return f"list of {_type(schema.get('items', {}), definitions)}"
    widget = schema.get("x-widget")
    return (
        widget
        if widget not in (None, "textarea")
        else {"string": "text"}.get(schema.get("type"), schema.get("type", "any"))
    )


def _section(type):
    declared = type.to_json()
    schema, output = declared["props"], declared["output"]
    effect = declared["effect"].value if not (callable(type.effect) or type.effect_at_run) else "depends on its props"
    facts = [f"Effect: {effect}."]
    if output["kind"] in ("table", "file", "list"):
        facts.append(f"Gives a {output['kind']}.")
    elif output["fields"]:
        facts.append("Gives " + ", ".join(f"`{name}`" for name in output["fields"]) + ".")
    if declared["branches"] is not None:
        facts.append("Branches: " + (", ".join(f"`{label}`" for label in declared["branches"]) or "any labels") + ".")
    for rule, words in (("exactly_one", "Give one of"), ("at_most_one", "Give at most one of")):
        if declared[rule]:
            facts.append(f"{words} " + ", ".join(f"`{name}`" for name in declared[rule]) + ".")
    caveat = [type.caveat.en] if type.caveat else []
    yield f"### `{type.type}`: {type.label.en} · {type.label.zh}\n"
    yield " ".join([type.summary.en, *caveat, *facts]) + "\n"
    if schema["properties"]:
        yield "| Prop | Takes | Default | Meaning |\n|---|---|---|---|"
    for name, prop in schema["properties"].items():
        default = (
            "" if name in schema.get("required", ()) else f"`{json.dumps(prop.get('default'), ensure_ascii=False)}`"
        )
        meaning = ". ".join(filter(None, [prop["x-label"]["en"], prop.get("description")])).replace("|", "\\|")
        key = " 🔑" if prop["x-secrets"] else ""
        yield f"| `{name}`{key} | {_type(prop, schema.get('$defs', {}))} | {default} | {meaning} |"
    yield f"\nExample: `{json.dumps(type.example, ensure_ascii=False)}`\n" if type.example else ""


def page():
    families = get_args(Family)
    lines = [HEAD]
    types = sorted(catalog().values(), key=lambda type: (families.index(type.family), type.type))
    for family, members in groupby(types, lambda type: type.family):
        lines.append(f"## {family.capitalize()}\n")
        lines += [line for type in members for line in _section(type)]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
