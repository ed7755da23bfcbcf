"""n8n's agents and chains, with the models, memory, parsers and tools that are attached to them."""

from typing import Any

from sayso.service.importing.n8n_apps import action
from sayso.service.importing.n8n_tools import add_tool
from sayso.service.importing.n8n_work import Around, Work, kind_of, one_of, only, refuse_others
from sayso.service.importing.translation import (
    MISSHAPEN,
    UNREADABLE,
    WITH_HISTORY,
    Node,
    UntranslatableError,
    model_note,
    unsupported,
)
from sayso.text import Text

ASKS = ("agent", "chainLlm", "openAi", "informationExtractor", "textClassifier", "sentimentAnalysis")
_ROLES = {"System": "system", "Human": "user", "AI": "assistant"}
_NUMBERS = {
    "temperature": "temperature",
    "maxTokens": "max_tokens",
    "maxOutputTokens": "max_tokens",
    "maxTokensToSample": "max_tokens",
}


def is_setting(attached: Node) -> bool:
    """Whether it is no more than settings of the node that it is attached to."""
    kind = kind_of(attached)
    return kind.startswith("lm") or kind in ("memoryBufferWindow", "outputParserStructured", "toolCalculator")


def _turns(said: list[tuple[str, str]]) -> dict[str, Any]:
    """Turns up to the model's last are examples, and the rest is the prompt."""
    systems, others = [text for role, text in said if role == "system"], [it for it in said if it[0] != "system"]
    last = max((at + 1 for at, (role, _) in enumerate(others) if role == "assistant"), default=0)
    if last and last == len(others):
        raise unsupported("role = assistant")
    asked = {"prompt": [text for _, text in others[last:]] or systems, "instructions": systems if others else []}
    return asked | ({"examples": others[:last]} if last else {})


def _message(node: Node) -> dict[str, Any]:
    parameters, version = node["parameters"], node.get("typeVersion", 1)
    is_older = node["type"].startswith("n8n-nodes-base")
    if version >= (1.2 if is_older else 2):
        raise unsupported(f"version {version}")
    one_of({"resource": "text"} | parameters, "resource", "chat" if is_older else "text")
    one_of(parameters, "operation", "complete" if is_older else "message")
    for name in ("simplify", "simplifyOutput"):
        one_of(parameters, name, True)
    one_of(parameters.get("options", {}), "n", 1)
    said = parameters["prompt"]["messages"] if is_older else parameters["messages"]["values"]
    turns = [(one_of(each, "role", "user", "system", "assistant"), each.get("content", "")) for each in said]
    return _turns(turns) | {"gives": "message", "wantsJson": parameters.get("jsonOutput", False)}


def _sorting(kind: str, parameters: dict[str, Any]) -> dict[str, Any]:
    options = parameters.get("options", {})
    only(options, "systemPromptTemplate enableAutoFixing batching multiClass fallback categories")
    task = "Classify the text." if kind == "textClassifier" else "Judge the sentiment of the text."
    asked = {"prompt": [parameters["inputText"]], "instructions": [options.get("systemPromptTemplate", task)]}
    if kind == "sentimentAnalysis":
        names = options.get("categories", "Positive, Neutral, Negative")
        return asked | {"gives": "sentiment", "categories": names, "outputs": len(names.split(","))}
    categories = parameters["categories"]["categories"]
    outputs = len(categories) + (options.get("fallback") == "other")
    return asked | {
        "gives": "category",
        "categories": categories,
        "outputs": outputs,
        "several": options.get("multiClass"),
    }


def _asked(kind: str, node: Node) -> dict[str, Any]:
    parameters, options = node["parameters"], node["parameters"].get("options", {})
    if kind == "openAi":
        return _message(node)
    if kind in ("textClassifier", "sentimentAnalysis"):
        return _sorting(kind, parameters)
    if kind == "informationExtractor":
        task = "Extract what the schema asks for from the text. Leave out what the text does not say."
        asked: dict[str, Any] = {
            "prompt": [parameters["text"]],
            "instructions": [options.get("systemPromptTemplate", task)],
        }
        return asked | {"gives": "output"} | _schema(parameters, "fromAttributes")
    is_older = node.get("typeVersion", 1) < (1.3 if kind == "agent" else 1.4)
    is_defined = parameters.get("promptType") == "define" or is_older
    prompt = (is_defined and (parameters.get("text") or parameters.get("prompt"))) or "={{ $json.chatInput }}"
    one_of(parameters, "needsFallback", False)
    if kind == "agent":
        way = one_of(parameters, "agent", "toolsAgent", "conversationalAgent", "openAiFunctionsAgent")
        only(options, "systemMessage maxIterations humanMessage passthroughBinaryImages batching")
        asked = {"prompt": [prompt], "instructions": [options.get("systemMessage", "")], "gives": "output"}
        return asked | (
            {"pictures": "all"} if way == "toolsAgent" and options.get("passthroughBinaryImages", True) else {}
        )
    said, pictures = [], []
    for each in parameters.get("messages", {}).get("messageValues", []):
        if one_of(each, "messageType", "text", "imageBinary") == "imageBinary":
            pictures.append(each.get("binaryImageDataKey", "data"))
        else:
            said.append(
                (_ROLES[each.get("type", "System").removesuffix("MessagePromptTemplate")], each.get("message", ""))
            )
    return _turns([*said, ("user", prompt)]) | {"gives": "text"} | ({"pictures": pictures} if pictures else {})


def _schema(parameters: dict[str, Any], usual: str) -> dict[str, Any]:
    way = parameters.get("schemaType", "manual" if "jsonSchema" in parameters else usual)
    if way == "fromAttributes":
        attributes = parameters["attributes"]["attributes"]
        fields = {
            each["name"]: {
                "type": one_of(each, "type", "string", "number", "boolean"),
                "description": each.get("description", ""),
            }
            for each in attributes
        }
        required = [each["name"] for each in attributes if each.get("required")]
        return {"schema": {"type": "object", "properties": fields, "required": required}}
    if way == "manual":
        return {"schema": parameters.get("inputSchema") or parameters["jsonSchema"]}
    return {"example": parameters["jsonSchemaExample"]}


def _model_settings(model: Node, work: Work) -> dict[str, Any]:
    parameters, options = model.get("parameters", {}), model.get("parameters", {}).get("options", {})
    name = next(filter(None, map(parameters.get, ("modelId", "model", "modelName"))), model["name"])
    work.notes.append(model_note(name["value"] if isinstance(name, dict) else name))
    numbers = {name: its for name, its in options.items() if name in _NUMBERS and isinstance(its, int | float)}
    if wants_json := options.get("responseFormat") == "json_object" or options.get("format") == "json":
        work.parameters.get("instructions", []).append("Reply with one JSON object only.")
    if left := ", ".join(sorted(options.keys() - {*numbers, *("responseFormat", "format") * wants_json})):
        work.notes.append(
            Text(
                f'These settings of "{model["name"]}" belong to its model, and were not carried over: {left}.',
                f"“{model['name']}”的以下设置属于模型本身，没有带过来：{left}。",
            )
        )
    return {_NUMBERS[name]: its for name, its in numbers.items() if its >= 0}


def _within(node: Node, around: Around) -> list[Node]:
    """Also what is attached to a loader."""
    own = around.attached.get(node["name"], [])
    holders = (each for each in own if kind_of(each).startswith("document"))
    return [*own, *(inner for each in holders for inner in around.attached.get(each["name"], []))]


def model_work(kind: str, node: Node, around: Around) -> Work:
    props: dict[str, Any] = {"prompt": "{{ item.prompt }}", "instructions": "{{ item.instructions }}"}
    work = Work("model", _asked(kind, node), acts := {"type": "agent", "props": props})
    props |= _model_settings(node, work) if kind == "openAi" else {}
    props |= {name: f"{{{{ item.{name} }}}}" for name in ("examples", "pictures") if name in work.parameters}
    parses = node["parameters"].get("hasOutputParser", node.get("typeVersion", 1) < 1.3)
    for each in around.attached.get(node["name"], ()):
        its, parameters = kind_of(each), each.get("parameters", {})
        if its.startswith("lm"):
            props |= _model_settings(each, work)
        elif its == "outputParserStructured":
            work.parameters |= _schema(parameters, "fromJson") if parses else {}
        elif its == "memoryBufferWindow":
            _remember(parameters, work, props, around)
        else:
            try:
                add_tool(each, work, props, around)
            except (UntranslatableError, *MISSHAPEN) as error:
                work.refuses[each["name"]] = error.args[0] if isinstance(error, UntranslatableError) else UNREADABLE
                continue
        work.absorbs.append(each["name"])
    if isinstance(rounds := node["parameters"].get("options", {}).get("maxIterations"), int):
        props["max_tool_calls"] = min(max(rounds, 10), 200)
    if props.keys() & {"actions", "sources", "examples", "window"}:
        acts["type"] = "imported_agent"
    return work


def _remember(parameters: dict[str, Any], work: Work, props: dict[str, Any], around: Around) -> None:
    if around.is_chat and "sessionId" in parameters.get("sessionKey", "sessionId"):
        # A chat page keeps each visitor's history apart itself.
        props["instructions"] += WITH_HISTORY
        return
    work.parameters["key"] = parameters.get("sessionKey", "={{ $json.sessionId }}")
    props |= {
        "memory": "agent",
        "memory_key": "{{ item.key }}",
        "window": min(int(parameters.get("contextWindowLength", 5)), 50),
    }


def summary_work(node: Node, around: Around) -> Work:
    parameters, version = node["parameters"], node.get("typeVersion", 1)
    options = parameters.get("options", {})
    prompts = options if version < 2 else options.get("summarizationMethodAndPrompts", {}).get("values", {})
    mode = "documentLoader" if version < 2 else one_of(parameters, "operationMode", "nodeInputJson", "documentLoader")
    own = {
        "method": prompts.get("summarizationMethod") or parameters.get("type", "map_reduce"),
        "prompts": prompts,
        "gives": "output" if version >= 2.1 else "response",
        "pointers": "",
        "model": {},
    }
    if mode == "nodeInputJson" and parameters.get("chunkingMode", "simple") == "simple":
        own |= {"size": parameters.get("chunkSize", 1000), "overlap": parameters.get("chunkOverlap", 200)}
    work = action("chainSummarization..summarize", version, own)
    for each in _within(node, around):
        its, given = kind_of(each), each.get("parameters", {})
        if its.startswith("lm"):
            own["model"] = _model_settings(each, work)
        elif its == "textSplitterRecursiveCharacterTextSplitter":
            refuse_others(given, "chunkSize chunkOverlap")
            own |= {"size": given.get("chunkSize", 1000), "overlap": given.get("chunkOverlap", 0)}
        elif its in ("documentJsonInputLoader", "documentDefaultDataLoader"):
            refuse_others(
                given, "dataType=json jsonMode jsonData pointers options.pointers options.metadata textSplittingMode"
            )
            own["pointers"] = (given | given.get("options", {})).get("pointers", "")
            own |= {"data": given["jsonData"]} if given.get("jsonMode") == "expressionData" else {}
            if each.get("typeVersion", 1) >= 1.1 and given.get("textSplittingMode") != "custom":
                own |= {"size": 1000, "overlap": 200}
        else:
            continue
        work.absorbs.append(each["name"])
    return work
