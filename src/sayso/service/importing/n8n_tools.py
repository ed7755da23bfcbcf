"""The tools of an n8n agent."""

import json
import re
from typing import Any

from sayso.service.importing.n8n_apps import action, app_work, workflow_called
from sayso.service.importing.n8n_code import asked_of_the_model, names_in, refuse_what_the_sandbox_lacks
from sayso.service.importing.n8n_http import request_work
from sayso.service.importing.n8n_work import Around, Work, kind_of, one_of, refuse_others
from sayso.service.importing.translation import NO_EQUAL, Node, UntranslatableError, source_of, unsupported

_INPUT = "={{ $fromAI('input') }}"
_PURPOSES = {
    "toolWikipedia": "Looks a subject up in Wikipedia.",
    "toolSerpApi": "Searches the web.",
    "toolThink": "Notes a thought down. It changes nothing.",
}
_PLACEHOLDER = re.compile(r"(?<!\{)\{([\w-]+)\}(?!\})")


def add_tool(tool: Node, work: Work, props: dict[str, Any], around: Around) -> None:
    kind, parameters = kind_of(tool), tool.get("parameters", {})
    if kind == "toolCalculator":
        props.setdefault("tools", []).append("calculator")
        return
    if kind == "mcpClientTool":
        one_of(parameters, "include", "all")
        source, note = source_of(parameters.get("endpointUrl") or parameters["sseEndpoint"])
        props.setdefault("sources", []).append(source)
        work.notes.append(note)
        return
    made, schema = _tool_work(kind, tool, parameters, around)
    assert made.acts
    refuse_what_the_sandbox_lacks(made.parameters, is_tool=True)
    taken = [each["name"] for each in props.get("actions", ())]
    name = re.sub(
        r"[^\w-]+",
        "_",
        parameters.get("name") if kind in ("toolWorkflow", "toolCode") and parameters.get("name") else tool["name"],
        flags=re.ASCII,
    )[:56]
    purpose = str(
        parameters.get("toolDescription") or parameters.get("description") or _PURPOSES.get(kind, tool["name"])
    )
    if "{{" in purpose:
        raise unsupported("description")
    offered = {
        "name": f"{name}_{len(taken)}" if name in taken else name,
        "description": purpose.removeprefix("="),
        "parameters": schema or asked_of_the_model(made.parameters),
    }
    props.setdefault("actions", []).append(
        offered | {key: its for key, its in made.acts["props"].items() if key != "items"}
    )
    props["steps"] = "{{ item.tools }}"
    prepares = {"does": made.does, "parameters": made.parameters, "version": tool.get("typeVersion", 1)}
    work.parameters.setdefault("tools", []).append(prepares | {"nodes": names_in(made.parameters)})
    work.notes += made.notes


def _tool_work(kind: str, tool: Node, parameters: dict[str, Any], around: Around) -> tuple[Work, Any]:
    """Also the schema of its arguments, if $fromAI does not give that."""
    if kind in ("toolWikipedia", "toolSerpApi"):
        return app_work(kind, tool, parameters | {"input": _INPUT}), None
    if kind in ("toolCode", "toolThink"):
        one_of(parameters, "language", "javaScript")
        schema = _schema(parameters)
        code = "return query" if kind == "toolThink" else parameters["jsCode"]
        return action("toolCode..run", 1, {"jsCode": code, "query": _arguments(schema) if schema else _INPUT}), schema
    if kind == "toolWorkflow":
        return _workflow(tool, parameters, around)
    if kind in ("toolHttpRequest", "httpRequestTool"):
        one_of(parameters, "optimizeResponse", False)
        request = _as_request(parameters) if kind == "toolHttpRequest" else parameters
        sent = request_work(tool, request, 4.2, feeds_a_file=False)
        assert sent.acts
        if sent.parameters.keys() & {"secrets", "saves"}:
            raise unsupported(kind)
        made = action("toolHttpRequest." + (".get" if sent.acts["props"]["method"] == "GET" else ".send"), 4.2, request)
        assert made.acts
        made.acts["props"] |= {name: its for name, its in sent.acts["props"].items() if name == "connection"}
        made.does = "request"
        return made, None
    if not kind.endswith("Tool"):
        raise UntranslatableError(NO_EQUAL)
    return app_work(kind.removesuffix("Tool"), tool, parameters), None


def _schema(parameters: dict[str, Any]) -> Any:
    if not parameters.get("specifyInputSchema"):
        return None
    if parameters.get("schemaType") == "manual":
        return json.loads(parameters["inputSchema"])
    types = {str: "string", bool: "boolean", int: "number", float: "number", list: "array", dict: "object"}
    example = json.loads(parameters["jsonSchemaExample"])
    return {"type": "object", "properties": {name: {"type": types[type(its)]} for name, its in example.items()}}


def _arguments(schema: dict[str, Any]) -> dict[str, str]:
    return {name: f"={{{{ $fromAI({json.dumps(name)}) }}}}" for name in schema["properties"]}


def _workflow(tool: Node, parameters: dict[str, Any], around: Around) -> tuple[Work, Any]:
    version, schema = tool.get("typeVersion", 1), _schema(parameters)
    mapped = parameters.get("workflowInputs", {}).get("value")
    fields = [
        {"name": each["name"], "value": each.get(one_of(each, "type", "stringValue", "numberValue", "booleanValue"))}
        for each in parameters.get("fields", {}).get("values", ())
    ]
    own = {
        "given": mapped or {"query": _arguments(schema) if schema else _INPUT},
        "fields": fields,
        "passes": version < 2,
        "gives": parameters.get("responsePropertyName", "response") if version < 1.3 else "",
    }
    made = action("toolWorkflow..run", version, own)
    assert made.acts
    made.acts["props"]["workflow"] = workflow_called(parameters, around)
    return made, schema


def _as_request(parameters: dict[str, Any]) -> dict[str, Any]:
    """As the parameters of HTTP Request, with $fromAI for each placeholder."""
    refuse_others(parameters, "toolDescription method url authentication nodeCredentialType genericAuthType "
        "placeholderDefinitions sendQuery parametersQuery sendHeaders parametersHeaders sendBody parametersBody "
        "specifyQuery=keypair specifyHeaders=keypair specifyBody=keypair|json jsonBody optimizeResponse")  # fmt: skip
    defined = {each["name"]: each for each in parameters.get("placeholderDefinitions", {}).get("values", ())}

    def asking(name: str, is_optional: bool = False) -> str:
        about = defined.get(name, {})
        told = [
            name,
            about.get("description", "").replace("}}", "} }"),
            about.get("type", "string"),
            *[""] * is_optional,
        ]
        return f"$fromAI({json.dumps(told, ensure_ascii=False)[1:-1]})"

    def filled(text: str, form: str = "{}") -> str:
        own = _PLACEHOLDER.sub(lambda found: f"{{{{ {form.format(asking(found[1]))} }}}}", text.removeprefix("="))
        return f"={own}"

    request = {name: its for name, its in parameters.items() if not name.startswith(("parameters", "placeholder"))}
    is_whole = _PLACEHOLDER.fullmatch(parameters["url"].removeprefix("="))
    request["url"] = filled(parameters["url"], "{}" if is_whole else "encodeURIComponent({})")
    if "jsonBody" in parameters:
        request["jsonBody"] = filled(
            parameters["jsonBody"],
            "((it) => typeof it === 'string' ? JSON.stringify(it).slice(1, -1) : JSON.stringify(it))({})",
        )
    for part, name in (("Query", "query"), ("Headers", "header"), ("Body", "body")):
        pairs = []
        for each in parameters.get(f"parameters{part}", {}).get("values", ()):
            by = each.get("valueProvider", "modelRequired")
            value = (
                filled(each.get("value", ""))
                if by == "fieldValue"
                else f"={{{{ {asking(each['name'], by == 'modelOptional')} }}}}"
            )
            pairs.append({"name": each["name"], "value": value, "isOptional": by == "modelOptional"})
        request[f"{name}Parameters"] = {"parameters": pairs}
    return request
