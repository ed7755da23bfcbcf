"""Writing workflows for n8n."""

import json

PEOPLE = [
    {"id": 1, "name": "Li", "age": 30, "tags": ["a", "b"], "home": {"city": "北京", "zip": "007"}, "vip": True},
    {"id": 2, "name": "wu", "age": 17, "tags": [], "home": {"city": "Oslo"}, "vip": False},
    {"id": 3, "name": "Ng", "age": 30, "tags": [{"k": 1}], "home": {"city": "Oslo"}, "vip": None},
]


class Flow:
    """Each node follows `after`: a name, or a name with an output and an input. It is "people" unless given."""

    def __init__(self, name, started=True):
        self.raw = {"id": name, "name": name, "nodes": [], "connections": {}, "settings": {"executionOrder": "v1"}}
        if started:
            self.add("go", "manualTrigger", 1, [])
            self.add("people", "code", 2, ["go"], jsCode=f"return {json.dumps(PEOPLE)}")

    def add(self, called, kind, version, after=("people",), flags=None, /, **parameters):
        type = kind.replace("ai.", "@n8n/n8n-nodes-langchain.") if "." in kind else f"n8n-nodes-base.{kind}"
        place = {"id": called, "name": called, "position": [0, 100 * len(self.raw["nodes"])]}
        self.raw["nodes"].append(
            place | {"type": type, "typeVersion": version, "parameters": parameters} | (flags or {})
        )
        for source in after:
            self.wire(called, *([source] if isinstance(source, str) else source))

    def wire(self, target, source, output=0, input=0, kind="main"):
        outputs = self.raw["connections"].setdefault(source, {}).setdefault(kind, [])
        outputs += [[] for _ in range(output + 1 - len(outputs))]
        outputs[output].append({"node": target, "type": kind, "index": input})

    def set(self, called, after=("people",), flags=None, /, **fields):
        typed = ((name, *(its if isinstance(its, tuple) else ("string", its))) for name, its in fields.items())
        listed = [{"id": name, "name": name, "type": type, "value": value} for name, type, value in typed]
        self.add(called, "set", 3.4, after, flags, assignments={"assignments": listed})


def when(*conditions, combinator="and", **options):
    listed = [
        {"leftValue": f"={{{{ {left} }}}}", "rightValue": (*right, "")[0], "operator": operator(test, not right)}
        for left, test, *right in conditions
    ]
    usual = {"caseSensitive": True, "typeValidation": "strict", "version": 2}
    return {"options": usual | options, "conditions": listed, "combinator": combinator}


def operator(test, is_single):
    type, operation = test.split(".")
    right = {"rightType": "number" if operation.startswith("length") else "any"} if type == "array" else {}
    return {"type": type, "operation": operation, "singleValue": is_single} | right


def pairs(**values):
    return {"parameters": [{"name": name, "value": value} for name, value in values.items()]}
