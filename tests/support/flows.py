"""Short ways to write workflow documents."""

from itertools import pairwise

_OPTIONS = {
    "retry",
    "timeout_s",
    "on_error",
    "fallback",
    "publish",
    "readers",
    "effect",
    "once",
    "verify",
    "undo",
    "worker",
}


def step(id, type, /, **settings):
    """A node. Settings that are node options, such as `retry`, are put beside the props."""
    options = {name: settings.pop(name) for name in _OPTIONS & settings.keys()}
    return {"id": id, "type": type, "props": settings, **options}


def wired(*nodes, edges="", **rest):
    """A graph whose edges are written like "a->b  b-yes->c"."""
    parsed = []
    for edge in edges.split():
        start, target = edge.split("->")
        source, *label = start.split("-")
        parsed.append({"from": source, "to": target} | ({"label": label[0]} if label else {}))
    return {"nodes": list(nodes), "edges": parsed, **rest}


def line(*nodes, **rest):
    """Nodes one after the other."""
    return wired(*nodes, edges=" ".join(f"{a['id']}->{b['id']}" for a, b in pairwise(nodes)), **rest)


def asks_for(**types):
    return step("start", "input", fields=[{"name": name, "type": type} for name, type in types.items()])


def gives(value, id="end"):
    return step(id, "output", value=value)
