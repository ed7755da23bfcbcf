"""What each type of Dify node becomes. Whatever is not known to work the same raises UntranslatableError."""

import ast
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from sayso.service.importing.translation import WITH_HISTORY, literal, plain_name, source_of, unsupported
from sayso.text import Text

Data = dict[str, Any]

# Those that the Python sandbox has, and that need neither files nor a network.
_MODULES = frozenset(
    {"json", "re", "math", "datetime", "typing", "base64", "random", "time", "collections", "itertools", "functools"}
    | {"hashlib", "dataclasses", "unicodedata", "decimal", "copy"}
)
_TESTS = {
    "contains": "{right} in ({left} or '')",
    "not contains": "{right} not in ({left} or '')",
    "start with": "({left} or '') is startingwith({right})",
    "end with": "({left} or '') is endingwith({right})",
    "is": "{left} == {right}",
    "is not": "{left} != {right}",
    "empty": "not {left}",
    "not empty": "{left}",
    "null": "{left} is none",
    "not null": "{left} is not none",
}
_ASSIGNMENTS = {
    "over-write": "{new}",
    "set": "{new}",
    "append": "{old} + [{new}]",
    "extend": "{old} + {new}",
    "remove-first": "{old}[1:]",
    "remove-last": "{old}[:-1]",
    "clear": "'' if {old} is string else 0 if {old} is number else dict() if {old} is mapping else []",
} | {f"{sign}=": f"{{old}} {sign} {{new}}" for sign in "+-*/"}
_LIST_TESTS = {
    "contains": "it.includes({})",
    "not contains": "!it.includes({})",
    "start with": "it.startsWith({})",
    "end with": "it.endsWith({})",
    "is": "it === {}",
    "is not": "it !== {}",
    "in": "{}.includes(it)",
    "not in": "!{}.includes(it)",
    "empty": "it === ''",
    "not empty": "it !== ''",
} | {sign: f"it {js} Number({{}})" for sign, js in zip("=≠><≥≤", ("===", "!==", ">", "<", ">=", "<="), strict=True)}
_AS_RESULTS = "return ctx.input.map((it) => ({content: it.text, title: it.source, metadata: {score: it.score}}))"
_SIGNS = {"=": "==", "≠": "!=", ">": ">", "<": "<", "≥": ">=", "≤": "<="}
_FIELD_TYPES = {"string": "text", "number": "number", "bool": "boolean", "boolean": "boolean", "select": "select"}


class Scope(Protocol):
    is_chat: bool

    def value(self, selector: Sequence[str]) -> str:
        """An expression for a variable."""

    def text(self, text: str, context: str = "") -> str:
        """A template for a text with variables in it."""

    def variable(self, selector: Sequence[str]) -> str:
        """The name under `vars` of a variable that can be assigned."""

    def new_id(self, words: object) -> str: ...

    def note_model(self, name: object) -> None: ...


@dataclass
class Made:
    type: str
    props: dict[str, Any]
    # By Dify's name for an output, the expression for it, with @ for the node. Others are fields of that name.
    outputs: dict[str, str] = field(default_factory=dict)
    # By Dify's handle, the label of a branch.
    labels: dict[str, str] = field(default_factory=dict)
    # The type and props of a node that follows it. That one is then @, and the first is @@.
    then: tuple[str, dict[str, Any]] | None = None
    notes: list[Text] = field(default_factory=list)
    effect: str | None = None


def placeholder(expression: str) -> str:
    return f"{{{{ {expression} }}}}"


def _jinja(scope: Scope, template: str, variables: list[Data]) -> str:
    named = "".join(f"{{% set {each['variable']} = {scope.value(each['value_selector'])} %}}" for each in variables)
    return named + template.replace("\r\n", "\n").removesuffix("\n")


def _model(scope: Scope, model: Data) -> Data:
    scope.note_model(model.get("name") or model.get("model"))
    given = model.get("completion_params") or {}
    return {name: given[name] for name in ("temperature", "max_tokens") if given.get(name) is not None}


def _llm(scope: Scope, data: Data) -> Made:
    context = ""
    if data.get("context", {}).get("enabled") and (selector := data["context"].get("variable_selector")):
        context = scope.value([*selector[:1], "context"] if selector[1:] == ["result"] else selector)
    said: dict[str, list[str]] = {"system": [], "user": [], "assistant": []}
    examples: list[list[str]] = []
    for message in messages if isinstance(messages := data["prompt_template"], list) else [messages]:
        if (role := message.get("role", "user")) not in said:
            raise unsupported(f"role = {role}")
        if message.get("edition_type") == "jinja2":
            said[role].append(_jinja(scope, message["jinja2_text"], data["prompt_config"]["jinja2_variables"]))
        elif message["text"]:
            said[role].append(scope.text(message["text"], context))
        if said["assistant"]:
            examples += [[who, "\n\n".join(said[who])] for who in ("user", "assistant") if said[who]]
            said["user"], said["assistant"] = [], []
    schema = data.get("structured_output_enabled") and data["structured_output"]["schema"]
    said["system"] += [_in_schema(schema)] if schema else []
    memory = scope.is_chat and data.get("memory")
    if memory:
        said["user"].append(scope.text(memory.get("query_prompt_template") or "{{#sys.query#}}"))
    instructions, prompt = "\n\n".join(said["system"]), "\n\n".join(said["user"])
    if examples and not prompt:
        raise unsupported("role = assistant")
    props: Data = (
        {"prompt": prompt, "instructions": instructions + WITH_HISTORY * bool(memory)}
        if prompt
        else {"prompt": instructions}
    )
    if (vision := data.get("vision", {})).get("enabled"):
        props["pictures"] = placeholder(
            scope.value(vision.get("configs", {}).get("variable_selector") or ["sys", "files"])
        )
    props |= _model(scope, data["model"]) | ({"examples": examples} if examples else {})
    made = Made("imported_agent" if examples else "agent", props, {"text": "@"})
    if schema:
        made.then, made.outputs = _json_in_reply(schema), {"text": "@@", "structured_output": "@"}
    return made


def _in_schema(schema: Data) -> str:
    return literal(f"Reply with JSON only, in this schema: {json.dumps(schema, ensure_ascii=False)}")


def _json_in_reply(schema: Data) -> tuple[str, Data]:
    code = (
        "const value = JSON.parse(/```(?:json)?([\\s\\S]*?)```/.exec(ctx.input)?.[1] ?? ctx.input)\n"
        f"for (const name of {json.dumps(schema.get('required', []))}) {{\n"
        '  if (!(name in value)) throw new Error(`The reply has no "${name}".`)\n}\n'
        f"return {{...{json.dumps(dict.fromkeys(schema.get('properties', {})))}, ...value}}"
    )
    return "function", {"input": "{{ @@ }}", "code": code}


def _web_search(tool: Data) -> Data:
    settings = {name: its["value"] for name, its in tool.get("settings", {}).items() if its["value"]}
    settings = {name: its["value"] if isinstance(its, dict) else its for name, its in settings.items()}
    if other := next((name for name, its in settings.items() if its and name != "max_results"), None):
        raise unsupported(other)
    schema = {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}
    action = {
        "does": "toolDuckDuckGo..search",
        "name": "search",
        "description": "Searches the web.",
        "parameters": schema,
    }
    parameters = {"query": literal("={{ $fromAI('query') }}"), "most": settings.get("max_results", 5)}
    prepares = {
        "does": "prepare:action",
        "parameters": parameters,
        "inputs": [{"node": {"runs": [[[{"json": {}, "from": {}}]]]}}],
    }
    return {"actions": [action], "steps": [prepares]}


def _agent(scope: Scope, data: Data) -> Made:
    given = {name: each["value"] for name, each in data["agent_parameters"].items() if each["value"]}
    tools = [each["tool_name"] for each in given.get("tools", ()) if each.get("enabled", True)]
    known = {
        "instruction",
        "query",
        "model",
        "tools",
        "maximum_iterations",
        "current_time",
        "mcp_server",
        "ddgo_search",
    }
    if unknown := [name for name in [*given, *tools] if name not in known]:
        raise unsupported(unknown[0])
    instructions = scope.text(given.get("instruction", "")) + WITH_HISTORY * bool(scope.is_chat and data.get("memory"))
    props = {
        "prompt": scope.text(given["query"]),
        "instructions": instructions,
        "tools": ["date_time"] * ("current_time" in tools),
    }
    made = Made("agent", props | _model(scope, given["model"]), {"text": "@"})
    for tool in (
        each for each in given.get("tools", ()) if each["tool_name"] == "ddgo_search" and each.get("enabled", True)
    ):
        made.type, made.props = "imported_agent", made.props | _web_search(tool)
    if "mcp_server" in given:
        source, note = source_of(given["mcp_server"])
        made.type, made.props["sources"], made.notes = "imported_agent", [source], [note]
    return made


def _code(scope: Scope, data: Data) -> Made:
    given = {each["variable"]: placeholder(scope.value(each["value_selector"])) for each in data["variables"]}
    if data["code_language"] == "javascript":
        if found := re.search(r"\b(require|fetch|await|Buffer)\b", data["code"]):
            raise unsupported(found[0])
        return Made("function", {"input": given, "code": f"{data['code']}\nreturn main(ctx.input)"})
    try:
        parts = list(ast.walk(ast.parse(data["code"])))
    except SyntaxError as error:
        raise unsupported(error) from None
    modules = [each.name for part in parts if isinstance(part, ast.Import) for each in part.names]
    for module in [*modules, *(part.module for part in parts if isinstance(part, ast.ImportFrom))]:
        if module not in _MODULES:
            raise unsupported(f"import {module}")
    return Made("function", {"language": "python", "input": given, "code": f"{data['code']}\nreturn main(**ctx.input)"})


def _value(template: Any) -> Made:
    """The node's id is put in place of @."""
    return Made("set_var", {"values": {"@": template}}, {"output": "@.@", "answer": "@.@"})


def condition(scope: Scope, test: Data) -> str:
    left, operator = scope.value(test["variable_selector"]), test["comparison_operator"]
    pieces = re.split(r"\{\{#([^#]+)#\}\}", str(test.get("value") or ""))
    parts = [
        scope.value(each.split(".")) if at % 2 else json.dumps(each, ensure_ascii=False)
        for at, each in enumerate(pieces)
        if each
    ]
    right = f"({' ~ '.join(parts)})" if parts[1:] else "".join(parts) or '""'
    if test.get("sub_variable_condition") or test.get("varType") == "boolean" or operator not in {*_TESTS, *_SIGNS}:
        raise unsupported(operator)
    if operator in _SIGNS:
        return f"({left} is not none and {left} {_SIGNS[operator]} {right} | float)"
    return f"({_TESTS[operator].format(left=left, right=right)})"


def _if_else(scope: Scope, data: Data) -> Made:
    cases = data.get("cases") or [data | {"case_id": "true"}]
    labels = {case["case_id"]: f"case {number}" for number, case in enumerate(cases, 1)} | {"false": "else"}
    tests = [
        f" {'or' if case.get('logical_operator') == 'or' else 'and'} ".join(
            condition(scope, each) for each in case["conditions"]
        )
        for case in cases
    ]
    chain = " else ".join(f"'case {number}' if {test}" for number, test in enumerate(tests, 1))
    return Made("router", {"value": placeholder(f"{chain} else 'else'")}, labels=labels)


def _classifier(scope: Scope, data: Data) -> Made:
    labels = {each["id"]: " ".join(each["name"].split()) for each in data["classes"]}
    asked = [scope.text(data.get("instruction") or ""), placeholder(scope.value(data["query_variable_selector"]))]
    scope.note_model(data["model"]["name"])
    return Made("router", {"prompt": "\n\n".join(filter(None, asked))}, {"class_name": "@"}, labels)


def _aggregator(scope: Scope, data: Data) -> Made:
    def first(group: Data) -> str:
        return placeholder(
            f"[{', '.join(map(scope.value, group['variables']))}] | reject('none') | first | default(none)"
        )

    if not (settings := data.get("advanced_settings") or {}).get("group_enabled"):
        return _value(first(data))
    groups = {each["group_name"]: {"output": first(each)} for each in settings["groups"]}
    return Made("set_var", {"values": {"@": groups}}, {name: f"@.@[{json.dumps(name)}]" for name in groups})


def _assigner(scope: Scope, data: Data) -> Made:
    older = {"variable_selector": data.get("assigned_variable_selector"), "value": data.get("input_variable_selector")}
    values: dict[str, str] = {}
    for each in data.get("items") or [older | {"input_type": "variable", "operation": data["write_mode"]}]:
        name, operation = scope.variable(each["variable_selector"]), each["operation"]
        if operation not in _ASSIGNMENTS:
            raise unsupported(operation)
        new = json.dumps(each.get("value"), ensure_ascii=False)
        if each["input_type"] == "variable" and "{new}" in _ASSIGNMENTS[operation]:
            new = scope.value(each["value"])
            # It sees what the assignments before it have set.
            new = values.get(new.removeprefix("vars."), new)
        values[name] = "(" + _ASSIGNMENTS[operation].format(old=values.get(name, f"vars.{name}"), new=new) + ")"
    return Made("set_var", {"values": {name: placeholder(value) for name, value in values.items()}})


def _list_operator(scope: Scope, data: Data) -> Made:
    if "file" in data["var_type"]:
        raise unsupported(data["var_type"])
    given, code = {"list": placeholder(scope.value(data["variable"]))}, ["let list = ctx.input.list ?? []"]
    steps = {
        name: its
        for name in ("filter_by", "extract_by", "order_by", "limit")
        if (its := data.get(name) or {}).get("enabled")
    }
    for at, each in enumerate(steps.get("filter_by", {}).get("conditions", ())):
        given[f"value{at}"] = scope.text(str(each.get("value", "")))
        code.append(
            f"list = list.filter((it) => {_LIST_TESTS[each['comparison_operator']].format(f'ctx.input.value{at}')})"
        )
    if "extract_by" in steps:
        given["serial"] = scope.text(str(steps["extract_by"]["serial"]))
        code.append('if (!(ctx.input.serial - 1 in list)) throw new Error("The list has no such item.")')
        code.append("list = [list[ctx.input.serial - 1]]")
    if "order_by" in steps:
        code.append("list.sort((a, b) => (a > b) - (a < b))" + ".reverse()" * (steps["order_by"]["value"] == "desc"))
    if "limit" in steps:
        code.append(f"list = list.slice(0, {int(steps['limit']['size'])})")
    code.append("return {result: list, first_record: list[0] ?? null, last_record: list.at(-1) ?? null}")
    return Made("function", {"input": given, "code": "\n".join(code)})


def _nested_extractor(scope: Scope, data: Data) -> Made:
    """For lists of objects or numbers, whose shape Extract fields would have to be told."""
    properties = {}
    for each in data["parameters"]:
        kind, _, inner = each["type"].removesuffix("]").partition("[")
        shape = {
            "type": {"bool": "boolean", "select": "string"}.get(kind, kind),
            "description": each.get("description", ""),
        }
        properties[each["name"]] = (
            shape
            | ({"items": {"type": inner}} if inner else {})
            | ({"enum": each["options"]} if each.get("options") else {})
        )
    required = [each["name"] for each in data["parameters"] if each.get("required")]
    schema = {"type": "object", "properties": properties, "required": required}
    task = [
        "Extract what the schema asks for from the text.",
        scope.text(data.get("instruction") or ""),
        _in_schema(schema),
    ]
    props = {"prompt": placeholder(scope.value(data["query"])), "instructions": "\n\n".join(filter(None, task))}
    outputs = {"__is_success": "1", "__reason": "none"}
    return Made("agent", props | _model(scope, data["model"]), outputs, then=_json_in_reply(schema))


def _extractor(scope: Scope, data: Data) -> Made:
    fields = []
    for each in data["parameters"]:
        if (type := (_FIELD_TYPES | {"array[string]": "list"}).get(each["type"])) is None:
            return _nested_extractor(scope, data)
        options = each.get("options") or []
        described = {"description": literal(each.get("description") or ""), "options": options}
        fields.append({"name": each["name"], "type": "select" if options else type, **described})
    scope.note_model(data["model"]["name"])
    props = {"text": placeholder(scope.value(data["query"])), "instructions": scope.text(data.get("instruction") or "")}
    return Made("extract", props | {"fields": fields}, {"__is_success": "1", "__reason": "none"})


def _retrieval(scope: Scope, data: Data) -> Made:
    limit = (data.get("multiple_retrieval_config") or {}).get("top_k") or 4
    query = placeholder(scope.value(data["query_variable_selector"]))
    props = {"knowledge": [plain_name(each, 80) for each in data["dataset_ids"]], "query": query, "limit": limit}
    as_results = ("function", {"input": "{{ @@.passages }}", "code": _AS_RESULTS})
    return Made("retrieve", props, {"result": "@", "context": "@@.text"}, then=as_results)


def _pairs(scope: Scope, lines: str) -> dict[str, str]:
    pairs = (line.partition(":") for line in (lines or "").splitlines())
    return {name.strip(): scope.text(value.strip()) for name, _, value in pairs if name.strip()}


def _request(scope: Scope, data: Data) -> Made:
    props = {"method": data["method"].upper(), "url": scope.text(data["url"])}
    props |= {"query": _pairs(scope, data.get("params", "")), "headers": _pairs(scope, data.get("headers", ""))}
    body = data.get("body") or {}
    kind, sent = body.get("type", "none"), body.get("data") or []
    sent = [{"value": sent}] if isinstance(sent, str) else sent
    if kind in ("json", "raw-text"):
        props["body"] = scope.text(sent[0]["value"])
        props["headers"] = {"content-type": "application/json" if kind == "json" else "text/plain"} | props["headers"]
    elif kind in ("form-data", "x-www-form-urlencoded") and all(each["type"] == "text" for each in sent):
        props["form"] = {each["key"]: scope.text(each["value"]) for each in sent if each["key"]}
        props["headers"] |= {"content-type": "multipart/form-data"} if kind == "form-data" else {}
    elif kind != "none":
        raise unsupported(f"body = {kind}")
    if data.get("authorization", {}).get("type", "no-auth") != "no-auth":
        props["connection"] = plain_name(data["title"], 80)
    return Made(
        "http_request", props, {"body": "(@.body if @.body is string else @.body | tojson)", "status_code": "@.status"}
    )


def _document(scope: Scope, data: Data) -> Made:
    if data.get("is_array_file"):
        read, end = (scope.new_id(words) for words in ("read document", "its text"))
        nodes = [
            {"id": read, "type": "document_read", "props": {"path": "{{ item }}"}},
            {"id": end, "type": "output", "props": {"value": placeholder(f"{read}.text")}},
        ]
        body = {"nodes": nodes, "edges": [{"from": read, "to": end}]}
        return Made(
            "foreach", {"items": placeholder(scope.value(data["variable_selector"])), "body": body}, {"text": "@"}
        )
    return Made("document_read", {"path": placeholder(scope.value(data["variable_selector"]))})


MAKERS: dict[str, Callable[[Scope, Data], Made]] = {
    "llm": _llm,
    "agent": _agent,
    "code": _code,
    "if-else": _if_else,
    "question-classifier": _classifier,
    "variable-aggregator": _aggregator,
    "variable-assigner": _aggregator,
    "parameter-extractor": _extractor,
    "knowledge-retrieval": _retrieval,
    "http-request": _request,
    "assigner": _assigner,
    "list-operator": _list_operator,
    "loop-end": lambda scope, data: _value(True),
    "document-extractor": _document,
    "template-transform": lambda scope, data: _value(_jinja(scope, data["template"], data["variables"])),
    "answer": lambda scope, data: _value(scope.text(data["answer"])),
    "end": lambda scope, data: _value(
        {e["variable"]: placeholder(scope.value(e["value_selector"])) for e in data["outputs"]}
    ),
}
