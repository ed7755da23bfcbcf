"""What each type of n8n node becomes. Whatever is not known to work the same raises UntranslatableError."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from sayso.service.importing.translation import (
    NO_EQUAL,
    WITH_HISTORY,
    Node,
    UntranslatableError,
    plain_name,
    unsupported,
)

_EXPRESSION = re.compile(r"\{\{(.*?)\}\}", re.DOTALL)
_NAMED = re.compile(r"""\$\(\s*(["'`])(.+?)\1\s*\)|\$node\[\s*(["'`])(.+?)\3\s*\]|\$node\.(\w+)""")
_FROM_ENVIRONMENT = re.compile(r"=([\w ]*)\{\{\s*\$env\.(\w+)\s*\}\}")
_LACKING = re.compile(
    r"(?<![\w$])(\$(?:env|vars|secrets|now|today|binary|workflow|execution|jmes[pP]ath|fromAI|parameter|prevNode|runIndex"
    r"|items?|position|response|request|pageCount|getWorkflowStaticData|evaluateExpression|max|min|data|mode)\b"
    r"|(?:DateTime|Duration|Interval|Buffer|Intl|crypto|this\.helpers)\.\w|(?:require|fetch|setTimeout|btoa|atob)\("
    r"|new URL|await )|(\.binary\b|\)\.(?:context|params|isExecuted)\b|\bbinary\s*:|\.toLocale(?:Date|Time)?String\()"
)
# The methods that n8n adds in expressions, less those that the sandbox has.
_ADDED_METHODS = re.compile(
    r"\.(append|average|base64\w+|beginningOf|ceil|chunk|compact|difference|endOfMonth|extract\w*|floor|format|hash"
    r"|hasField|intersection|is(?:Between|Domain|Email|Even|Odd|Numeric|Url|Weekend)|keepFieldsContaining|max|merge|min"
    r"|minus|pluck|plus|quote|randomItem|remove\w+|renameKeys|replaceSpecialChars|round|smartJoin|union|unique|urlDecode"
    r"|to(?:Boolean|Date|DateTime|Float|Int|DecimalNumber|WholeNumber|SentenceCase|SnakeCase|TitleCase)|keys|values)\("
)
# The options that the sandbox honours.
_TRANSFORMS = {
    "noOp": "",
    "code": "",
    "limit": "",
    "set": "dotNotation ignoreConversionErrors includeBinary stripBinary",
    "if": "ignoreCase looseTypeValidation",
    "filter": "ignoreCase looseTypeValidation",
    "switch": "ignoreCase looseTypeValidation fallbackOutput renameFallbackOutput allMatchingOutputs",
    "splitOut": "disableDotNotation destinationFieldName",
    "aggregate": "disableDotNotation mergeLists keepMissing",
    "sort": "disableDotNotation",
    "removeDuplicates": "",
    "merge": "includeUnpaired",
}
_ITEM_LISTS = {"splitOutItems": "splitOut", "concatenateItems": "aggregate"}
_ASKS = ("agent", "chainLlm", "openAi", "informationExtractor")


@dataclass
class Work:
    """What the sandbox does for a node, and the node of Sayso's that acts for each item, if any."""

    does: str
    parameters: dict[str, Any]
    acts: Node | None = None
    models: list[str] = field(default_factory=list)


def kind_of(node: Node) -> str:
    package, _, kind = node["type"].rpartition(".")
    return str(kind) if package in ("n8n-nodes-base", "@n8n/n8n-nodes-langchain") else ""


def _code_in(value: Any, key: str = "") -> Iterator[str]:
    if isinstance(value, dict | list):
        for name, inner in value.items() if isinstance(value, dict) else (("", each) for each in value):
            yield from _code_in(inner, name)
    elif isinstance(value, str):
        yield from [value] if key == "jsCode" else _EXPRESSION.findall(value) if value.startswith("=") else ()


def names_in(parameters: dict[str, Any]) -> list[str]:
    found = (each[2] or each[4] or each[5] for code in _code_in(parameters) for each in _NAMED.finditer(code))
    return list(dict.fromkeys(re.sub(r"\\(.)", r"\1", name) for name in found))


def refuse_what_the_sandbox_lacks(parameters: dict[str, Any]) -> None:
    for code in _code_in(parameters):
        own = re.sub(r"\b(Math|Object)\.\w+", "", code)
        if found := _LACKING.search(code) or ("jsCode" not in parameters and _ADDED_METHODS.search(own)):
            raise unsupported(found[0].strip("( :"))


def only(given: Any, known: str) -> None:
    """An option that would be ignored makes a gap."""
    if unknown := [name for name, value in (given or {}).items() if value and name not in known.split()]:
        raise unsupported(unknown[0])


def _one_of(parameters: dict[str, Any], name: str, *allowed: object) -> Any:
    """The first is what n8n leaves out of a file."""
    if (value := parameters.get(name, allowed[0])) not in allowed:
        raise unsupported(f"{name} = {value}")
    return value


def work_of(node: Node, attached: list[Node], is_chat: bool) -> Work:
    """`attached` are its models, memory, tools and parsers."""
    kind, parameters, version = kind_of(node), node.get("parameters", {}), node.get("typeVersion", 1)
    if kind == "itemLists" and version >= 3:
        operation = parameters.get("operation", "splitOutItems")
        kind, parameters = (
            _ITEM_LISTS.get(operation, operation),
            parameters | {"operation": "removeDuplicateInputItems"},
        )
    if kind in _TRANSFORMS:
        return _transform(kind, parameters, version)
    if kind in _ASKS:
        return _model(kind, node, attached, is_chat)
    if kind == "httpRequest":
        return _request(node, parameters, version)
    if kind == "discord" and version == 1:
        only(parameters.get("options"), "")
        sent = {"parameters": [{"name": "content", "value": parameters["text"]}]}
        request = {"method": "POST", "url": parameters["webhookUri"], "sendBody": True, "bodyParameters": sent}
        return _request(node, request | {"gives": {"success": True}}, 4)
    if kind == "wait":
        _one_of(parameters, "resume", "timeInterval")
        return Work("wait", parameters, {"type": "wait", "props": {"seconds": "{{ item.seconds }}"}})
    if kind == "respondToWebhook":
        _one_of(parameters, "respondWith", "firstIncomingItem", "allIncomingItems", "json", "text", "noData")
        only(options := parameters.get("options", {}), "responseCode responseHeaders")
        only(
            {each["name"].lower(): 1 for each in options.get("responseHeaders", {}).get("entries", ())}, "content-type"
        )
        props = {"body": "{{ item.body }}", "status": "{{ item.status }}", "content_type": "{{ item.type }}"}
        return Work("reply", parameters, {"type": "webhook_reply", "props": props})
    raise UntranslatableError(NO_EQUAL)


def _transform(kind: str, parameters: dict[str, Any], version: float) -> Work:
    only(parameters.get("options"), _TRANSFORMS[kind])
    if (kind, int(version)) in (("switch", 2), ("merge", 1), ("filter", 1)):
        raise unsupported(f"version {version}")
    if kind in ("if", "filter", "switch") and '"dateTime"' in json.dumps(parameters):
        raise unsupported("dateTime")
    if kind == "code":
        _one_of(parameters, "language", "javaScript")
    if kind == "sort":
        _one_of(parameters, "type", "simple")
    if kind == "removeDuplicates":
        _one_of(parameters, "operation", "removeDuplicateInputItems")
    if kind == "merge":
        _one_of(parameters, "mode", "append", "combine", "chooseBranch")
        _one_of(parameters, "joinMode", "keepMatches", "enrichInput1")
        _one_of(parameters, "outputDataFrom", "both")
        _one_of(parameters, "output", "specifiedInput", "input1")
    return Work(kind, parameters)


def _request(node: Node, parameters: dict[str, Any], version: float) -> Work:
    if version < 3:
        raise unsupported(f"version {version}")
    only(options := parameters.get("options", {}), "timeout response redirect")
    only(options.get("redirect", {}).get("redirect"), "")
    only(reading := options.get("response", {}).get("response", {}), "fullResponse responseFormat outputPropertyName")
    _one_of(reading, "responseFormat", "json", "text")
    _one_of(parameters, "specifyBody", "keypair", "json")
    if parameters.get("genericAuthType") in ("httpDigestAuth", "oAuth1Api"):
        raise unsupported(parameters["genericAuthType"])
    if "formBinaryData" in json.dumps(parameters):
        raise unsupported("formBinaryData")
    method = _one_of(parameters, "method", "GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
    props = {"method": method, "url": "{{ item.url }}", "query": "{{ item.query }}", "headers": "{{ item.headers }}"}
    if parameters.get("sendBody"):
        sent = _one_of(parameters, "contentType", "json", "raw", "form-urlencoded", "multipart-form-data")
        props[{"json": "json", "raw": "body"}.get(sent, "form")] = "{{ item.content }}"
    parameters = _with_secret_headers(parameters, props)
    if parameters.get("authentication", "none") != "none":
        credential = parameters.get("nodeCredentialType") or parameters.get("genericAuthType") or node["name"]
        props["connection"] = plain_name(node.get("credentials", {}).get(credential, {}).get("name"), 80) or credential
    return Work(
        "http",
        parameters,
        {"type": "http_request", "props": props, "timeout_s": options.get("timeout", 300_000) / 1000},
    )


def _with_secret_headers(parameters: dict[str, Any], props: dict[str, Any]) -> dict[str, Any]:
    """A header that takes a key from $env takes it from a secret, which the sandbox never sees."""
    headers = parameters.get("headerParameters", {}).get("parameters", []) if parameters.get("sendHeaders") else []
    found = {each.get("name"): key for each in headers if (key := _FROM_ENVIRONMENT.fullmatch(each.get("value", "")))}
    if not found:
        return parameters
    pairs = ", ".join(f"{json.dumps(name)}: {json.dumps(key[1])} ~ secrets.{key[2]}" for name, key in found.items())
    props["headers"] = f"{{{{ dict(item.headers, **{{{pairs}}}) }}}}"
    return parameters | {
        "headerParameters": {"parameters": [each for each in headers if each.get("name") not in found]}
    }


def _asked(kind: str, node: Node) -> dict[str, Any]:
    parameters, options = node["parameters"], node["parameters"].get("options", {})
    if kind == "openAi":
        is_older = node["type"].startswith("n8n-nodes-base")
        _one_of(
            parameters | {"resource": parameters.get("resource", "text")}, "resource", "chat" if is_older else "text"
        )
        _one_of(parameters, "operation", "complete" if is_older else "message")
        if node.get("typeVersion", 1) >= 2 or False in (parameters.get("simplify"), parameters.get("simplifyOutput")):
            raise unsupported("simplify = false" if node.get("typeVersion", 1) < 2 else "version 2")
        said = parameters["prompt"]["messages"] if is_older else parameters["messages"]["values"]
        roles = [_one_of(each, "role", "user", "system") for each in said]
        users, systems = (
            [m["content"] for m, r in zip(said, roles, strict=True) if r == its] for its in ("user", "system")
        )
        asked = {"prompt": users or systems, "instructions": systems if users else []}
        return asked | {"gives": "message", "wantsJson": parameters.get("jsonOutput", False)}
    if kind == "informationExtractor":
        task = "Extract what the schema asks for from the text. Leave out what the text does not say."
        asked = {"prompt": [parameters["text"]], "instructions": [options.get("systemPromptTemplate", task)]}
        return asked | {"gives": "output"} | _schema(parameters, "fromAttributes")
    is_defined = parameters.get("promptType") == "define" or node.get("typeVersion", 1) < (
        1.3 if kind == "agent" else 1.4
    )
    prompt = (is_defined and (parameters.get("text") or parameters.get("prompt"))) or "={{ $json.chatInput }}"
    if kind == "agent":
        _one_of(parameters, "agent", "toolsAgent", "conversationalAgent", "openAiFunctionsAgent")
        only(options, "systemMessage maxIterations humanMessage")
        return {"prompt": [prompt], "instructions": [options.get("systemMessage", "")], "gives": "output"}
    messages = parameters.get("messages", {}).get("messageValues", [])
    for message in messages:
        _one_of(message, "type", "SystemMessagePromptTemplate")
    return {"prompt": [prompt], "instructions": [each.get("message", "") for each in messages], "gives": "text"}


def _schema(parameters: dict[str, Any], usual: str) -> dict[str, Any]:
    way = parameters.get("schemaType", "manual" if "jsonSchema" in parameters else usual)
    if way == "fromAttributes":
        attributes = parameters["attributes"]["attributes"]
        fields = {
            each["name"]: {
                "type": _one_of(each, "type", "string", "number", "boolean"),
                "description": each.get("description", ""),
            }
            for each in attributes
        }
        required = [each["name"] for each in attributes if each.get("required")]
        return {"schema": {"type": "object", "properties": fields, "required": required}}
    if way == "manual":
        return {"schema": parameters.get("inputSchema") or parameters["jsonSchema"]}
    return {"example": parameters["jsonSchemaExample"]}


def is_absorbed(attached: Node) -> bool:
    """Whether it becomes settings of the node that it is attached to."""
    kind = kind_of(attached)
    return kind.startswith("lm") or kind in ("memoryBufferWindow", "outputParserStructured", "toolCalculator")


def _model(kind: str, node: Node, attached: list[Node], is_chat: bool) -> Work:
    props: dict[str, Any] = {"prompt": "{{ item.prompt }}", "instructions": "{{ item.instructions }}"}
    work = Work("model", _asked(kind, node), {"type": "agent", "props": props})
    for each in [node] * (kind == "openAi") + attached:
        its, parameters = kind_of(each), each.get("parameters", {})
        if its.startswith("lm") or each is node:
            options = parameters.get("options", {})
            model = next(filter(None, map(parameters.get, ("modelId", "model", "modelName"))), each["name"])
            work.models.append(str(model["value"] if isinstance(model, dict) else model))
            numbers = {"temperature": options.get("temperature"), "max_tokens": options.get("maxTokens")}
            props |= {name: value for name, value in numbers.items() if isinstance(value, int | float) and value >= 0}
        elif its == "toolCalculator":
            props["tools"] = ["calculator"]
        elif its == "outputParserStructured" and node["parameters"].get(
            "hasOutputParser", node.get("typeVersion", 1) < 1.3
        ):
            work.parameters |= _schema(parameters, "fromJson")
        elif its == "memoryBufferWindow" and is_chat and "sessionId" in parameters.get("sessionKey", "sessionId"):
            # A chat page keeps each visitor's history apart itself.
            props["instructions"] += WITH_HISTORY
        elif its == "memoryBufferWindow":
            work.parameters["key"] = parameters.get("sessionKey", "={{ $json.sessionId }}")
            props |= {"memory": "agent", "memory_key": "{{ item.key }}"}
    return work


def cron_of(rule: dict[str, Any]) -> str:
    unit = rule.get("field", "days")
    if unit == "cronExpression":
        return str(rule["expression"])
    every = rule.get(f"{unit}Interval", {"seconds": 30, "minutes": 5}.get(unit, 1))
    if every != 1 and unit not in ("seconds", "minutes") and (unit != "hours" or 24 % every):
        raise unsupported(f"{unit}Interval = {every}")
    minute, hour = rule.get("triggerAtMinute", 0), rule.get("triggerAtHour", 0)
    return {
        "seconds": f"*/{every} * * * * *",
        "minutes": f"*/{every} * * * *",
        "hours": f"{minute} */{every} * * *",
        "days": f"{minute} {hour} * * *",
        "weeks": f"{minute} {hour} * * {','.join(map(str, rule.get('triggerAtDay', [0])))}",
        "months": f"{minute} {hour} {rule.get('triggerAtDayOfMonth', 1)} * *",
    }[unit]
