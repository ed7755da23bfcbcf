"""Edits that a person might make to a workflow whose run is under way. None takes a payment away."""

import copy

from sayso.flow import editing
from sayso.nodes.registry import catalog
from tests.support.flows import gives, line, step


def edited(documents, chance, number):
    """The workflow and its sub-flows after one or two edits. `number` is new with each call."""
    documents = copy.deepcopy(documents)
    for mark in (f"v{number}a", f"v{number}b")[: chance.randint(1, 2)]:
        edit, wanted = chance.choice(_EDITS)
        nodes = [(document, node) for document in documents for node in editing.nodes_of(document) if wanted(node)]
        if nodes:
            edit(*chance.choice(nodes), mark)
    documents[-1]["description"] = str(number)
    return documents


def _rename(document, node, mark):
    old, new = node["id"], f"{node['id']}{mark}"
    editing.redirect(document, catalog(), old, new)
    for edge in editing.find(document, old)[1]["edges"]:
        edge |= {end: new for end in ("from", "to") if edge[end] == old}
    node["id"] = new


def _change_settings(document, node, mark):
    node["props"]["headers"] = {"X-Edit": mark}


def _move_into_a_loop(document, node, mark):
    inner = node | {"id": f"inner{mark}"}
    loop = step(node["id"], "loop", body=line(inner, gives(f"{{{{ inner{mark} }}}}", f"end{mark}")), max_iterations=1)
    node.clear()
    node |= loop


def _add_a_payment(document, node, mark):
    name = f"{node['props']['json']}/{mark}"
    added = copy.deepcopy({key: node[key] for key in ("type", "props", "undo")})
    added |= {"id": f"added{mark}", "fallback": {"body": name}}
    added["props"]["json"] = name
    editing.insert_before(
        document, node["id"], editing.Fragment([added], [], [added["id"]], [editing.Exit(added["id"])])
    )


def _add_an_item(document, node, mark):
    items = node["props"]["items"]
    items.insert(0, f"{items[-1]}{mark}")


def _reverse_items(document, node, mark):
    node["props"]["items"].reverse()


def _pays(node):
    return "undo" in node


_EDITS = [
    (_rename, _pays),
    (_rename, lambda node: node["type"] in ("foreach", "loop", "subflow", "approval")),
    (_change_settings, lambda node: node["type"] == "http_request"),
    (_move_into_a_loop, _pays),
    (_add_a_payment, _pays),
    (_add_an_item, lambda node: node["type"] == "foreach"),
    (_reverse_items, lambda node: node["type"] == "foreach"),
]
