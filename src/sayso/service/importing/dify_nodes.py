"""What each type of Dify node becomes. Whatever is not known to work the same raises UntranslatableError."""

import ast
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from sayso.service.importing.translation import WITH_HISTORY, literal, plain_name, unsupported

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
_SIGNS = {"=": "==", "≠": "!=", ">": ">", "<": "<", "≥": ">=", "≤": "<="}
_FIELD_TYPES = {"string": "text", "number": "number", "bool": "boolean", "boolean": "boolean", "select": "select"}


class Scope(Protocol):
    is_chat: bool

    def value(self, selector: Sequence[str]) -> str:
        """An expression for a variable."""

    def text(self, text: str, context: str = "") -> str:
        """A template for a text with variables in it."""

    def note_model(self, name: object) -> None: ...


@dataclass
class Made:
    type: str
    props: dict[str, Any]
    # By Dify's name for an output, the expression for it, with @ for the node. Others are fields of that name.
    outputs: dict[str, str] = field(default_factory=dict)
    # By Dify's handle, the label of a branch.
    labels: dict[str, str] = field(default_factory=dict)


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
    if data.get("structured_output_enabled"):
        raise unsupported("structured_output")
    context = ""
    if data.get("context", {}).get("enabled") and (selector := data["context"].get("variable_selector")):
        context = scope.value([*selector[:1], "context"] if selector[1:] == ["result"] else selector)
    said: dict[str, list[str]] = {"system": [], "user": []}
    for message in messages if isinstance(messages := data["prompt_template"], list) else [messages]:
        if (role := message.get("role", "user")) not in said:
            raise unsupported(f"role = {role}")
        if message.get("edition_type") == "jinja2":
            said[role].append(_jinja(scope, message["jinja2_text"], data["prompt_config"]["jinja2_variables"]))
        elif message["text"]:
            said[role].append(scope.text(message["text"], context))
    memory = scope.is_chat and data.get("memory")
    if memory:
        said["user"].append(scope.text(memory.get("query_prompt_template") or "{{#sys.query#}}"))
    instructions, prompt = "\n\n".join(said["system"]), "\n\n".join(said["user"])
    props = (
        {"prompt": prompt, "instructions": instructions + WITH_HISTORY * bool(memory)}
        if prompt
        else {"prompt": instructions}
    )
    if (vision := data.get("vision", {})).get("enabled"):
        props["pictures"] = placeholder(
            scope.value(vision.get("configs", {}).get("variable_selector") or ["sys", "files"])
        )
    return Made("agent", props | _model(scope, data["model"]), {"text": "@"})


def _agent(scope: Scope, data: Data) -> Made:
    given = {name: each["value"] for name, each in data["agent_parameters"].items() if each["value"]}
    tools = [each["tool_name"] for each in given.get("tools", ()) if each.get("enabled", True)]
    known = {"instruction", "query", "model", "tools", "maximum_iterations", "current_time"}
    if unknown := [name for name in [*given, *tools] if name not in known]:
        raise unsupported(unknown[0])
    instructions = scope.text(given.get("instruction", "")) + WITH_HISTORY * bool(scope.is_chat and data.get("memory"))
    props = {"prompt": scope.text(given["query"]), "instructions": instructions, "tools": ["date_time"] * bool(tools)}
    return Made("agent", props | _model(scope, given["model"]), {"text": "@"})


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


def _condition(scope: Scope, condition: Data) -> str:
    left, operator = scope.value(condition["variable_selector"]), condition["comparison_operator"]
    pieces = re.split(r"\{\{#([^#]+)#\}\}", str(condition.get("value") or ""))
    parts = [
        scope.value(each.split(".")) if at % 2 else json.dumps(each, ensure_ascii=False)
        for at, each in enumerate(pieces)
        if each
    ]
    right = f"({' ~ '.join(parts)})" if parts[1:] else "".join(parts) or '""'
    if (
        condition.get("sub_variable_condition")
        or condition.get("varType") == "boolean"
        or operator not in {*_TESTS, *_SIGNS}
    ):
        raise unsupported(operator)
    if operator in _SIGNS:
        return f"({left} is not none and {left} {_SIGNS[operator]} {right} | float)"
    return f"({_TESTS[operator].format(left=left, right=right)})"


def _if_else(scope: Scope, data: Data) -> Made:
    cases = data.get("cases") or [data | {"case_id": "true"}]
    labels = {case["case_id"]: f"case {number}" for number, case in enumerate(cases, 1)} | {"false": "else"}
    tests = [
        f" {'or' if case.get('logical_operator') == 'or' else 'and'} ".join(
            _condition(scope, each) for each in case["conditions"]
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
    if (data.get("advanced_settings") or {}).get("group_enabled"):
        raise unsupported("groups")
    values = ", ".join(map(scope.value, data["variables"]))
    return _value(placeholder(f"[{values}] | reject('none') | first | default(none)"))


def _extractor(scope: Scope, data: Data) -> Made:
    fields = []
    for each in data["parameters"]:
        if (type := (_FIELD_TYPES | {"array[string]": "list"}).get(each["type"])) is None:
            raise unsupported(each["type"])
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
    return Made("retrieve", props, {"context": "@.text"})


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


def _tool(scope: Scope, data: Data) -> Made:
    if (data["provider_id"].rpartition("/")[2], data["tool_name"]) != ("time", "current_time"):
        raise unsupported(data["tool_name"])
    settings = {
        name: its["value"] if isinstance(its, dict) else its for name, its in data["tool_configurations"].items()
    }
    written = json.dumps(settings.get("format") or "%Y-%m-%d %H:%M:%S", ensure_ascii=False)
    props = {"tool": "date_time", "arguments": {"timezone": settings.get("timezone") or "UTC"}}
    return Made("tool", props, {"text": f"(@.datetime | date({written}))"})


def _document(scope: Scope, data: Data) -> Made:
    if data.get("is_array_file"):
        raise unsupported("is_array_file")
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
    "tool": _tool,
    "document-extractor": _document,
    "template-transform": lambda scope, data: _value(_jinja(scope, data["template"], data["variables"])),
    "answer": lambda scope, data: _value(scope.text(data["answer"])),
    "end": lambda scope, data: _value(
        {e["variable"]: placeholder(scope.value(e["value_selector"])) for e in data["outputs"]}
    ),
}
