"""What each type of n8n node becomes. Whatever is not known to work the same raises UntranslatableError."""

from typing import Any

from sayso.service.importing.n8n_apps import app_work, sub_workflow
from sayso.service.importing.n8n_http import request_work
from sayso.service.importing.n8n_models import ASKS, model_work, summary_work
from sayso.service.importing.n8n_work import Around, Work, kind_of, one_of, only
from sayso.service.importing.translation import Node, unsupported

# The options that the sandbox honours.
_TRANSFORMS = {
    "noOp": "",
    "code": "",
    "limit": "",
    "set": "dotNotation ignoreConversionErrors includeBinary stripBinary",
    "if": "ignoreCase looseTypeValidation",
    "filter": "ignoreCase looseTypeValidation",
    "switch": "ignoreCase looseTypeValidation fallbackOutput renameFallbackOutput allMatchingOutputs",
    "splitOut": "disableDotNotation destinationFieldName includeBinary",
    "aggregate": "disableDotNotation mergeLists keepMissing",
    "sort": "disableDotNotation",
    "removeDuplicates": "",
    "merge": "includeUnpaired",
    "summarize": "disableDotNotation continueIfFieldNotFound skipEmptySplitFields",
    "dateTime": "includeInputFields timezone",
    "renameKeys": "",
    "stopAndError": "",
}
# Those that can go on past an item that fails.
TOLERANT = ("http", "model", "action", "workflow", "code", "set", "splitOut", "dateTime", "renameKeys", "html", "noOp")
_ITEM_LISTS = {"splitOutItems": "splitOut", "concatenateItems": "aggregate", "aggregateItems": "aggregate"}


def work_of(node: Node, around: Around) -> Work:
    kind, parameters, version = kind_of(node), node.get("parameters", {}), node.get("typeVersion", 1)
    if kind == "itemLists":
        operation = parameters.get("operation", "splitOutItems")
        if version < 3 and parameters.keys() & {"fieldsToInclude", "fieldsToExclude", "fieldsToCompare"}:
            raise unsupported(f"version {version}")
        kind, parameters = (
            _ITEM_LISTS.get(operation, operation),
            parameters | {"operation": "removeDuplicateInputItems"},
        )
    if kind in ("function", "functionItem"):
        each = {"mode": "runOnceForEachItem", "bare": True} if kind == "functionItem" else {}
        return Work("code", {"jsCode": parameters["functionCode"]} | each)
    if kind == "html" and "operation" not in parameters:
        return Work("html", {"html": "=" + parameters["html"].removeprefix("=")})
    if kind in _TRANSFORMS:
        return _transform(kind, parameters, version)
    if kind in ASKS and (kind != "openAi" or parameters.get("resource", "text") in ("text", "chat")):
        return model_work(kind, node, around)
    if kind == "chainSummarization":
        return summary_work(node, around)
    if kind == "executeWorkflow":
        return sub_workflow(parameters, around)
    if kind == "httpRequest":
        return request_work(node, parameters, version, around.feeds_a_file)
    if kind == "discord" and version == 1:
        return _discord(node, parameters)
    if kind == "wait":
        one_of(parameters, "resume", "timeInterval")
        return Work("wait", parameters, {"type": "wait", "props": {"seconds": "{{ item.seconds }}"}})
    if kind == "respondToWebhook":
        one_of(parameters, "respondWith", "firstIncomingItem", "allIncomingItems", "json", "text", "noData")
        only(options := parameters.get("options", {}), "responseCode responseHeaders")
        headers = options.get("responseHeaders", {}).get("entries", ())
        only({each["name"].lower(): 1 for each in headers}, "content-type")
        props = {"body": "{{ item.body }}", "status": "{{ item.status }}", "content_type": "{{ item.type }}"}
        return Work("reply", parameters, {"type": "webhook_reply", "props": props})
    if kind == "openAi" and node["type"].startswith("n8n-nodes-base"):
        raise unsupported(f"resource = {parameters['resource']}")
    return app_work(kind, node, parameters)


def _discord(node: Node, parameters: dict[str, Any]) -> Work:
    only(parameters.get("options"), "")
    sent = {"parameters": [{"name": "content", "value": parameters["text"]}]}
    request = {"method": "POST", "url": parameters["webhookUri"], "sendBody": True, "bodyParameters": sent}
    return request_work(node, request | {"gives": {"success": True}}, 4, feeds_a_file=False)


def reads_a_file(node: Node) -> bool:
    parameters = node.get("parameters", {})
    sends = parameters.get("binaryData") or parameters.get("contentType") == "binaryData"
    looks = parameters.get("inputType") == "base64" or parameters.get("operation") in ("transcribe", "upload")
    is_upload = kind_of(node) == "googleDrive" and not parameters.keys() & {"operation", "resource"}
    return bool(
        sends or looks or is_upload or kind_of(node) == "extractFromFile" or "formBinaryData" in str(parameters)
    )


def _transform(kind: str, parameters: dict[str, Any], version: float) -> Work:
    only(parameters.get("options"), _TRANSFORMS[kind])
    if (kind, int(version)) in (("merge", 1), ("dateTime", 1)):
        raise unsupported(f"version {version}")
    if kind == "code":
        one_of(parameters, "language", "javaScript")
    if kind == "sort":
        one_of(parameters, "type", "simple")
    if kind == "removeDuplicates":
        one_of(parameters, "operation", "removeDuplicateInputItems")
    if kind == "renameKeys":
        only(parameters.get("additionalOptions"), "")
    if kind == "stopAndError":
        one_of(parameters, "errorType", "errorMessage")
    if kind == "merge":
        one_of(parameters, "mode", "append", "combine", "chooseBranch")
        one_of(parameters, "joinMode", "keepMatches", "keepNonMatches", "keepEverything", "enrichInput1")
    return Work(kind, parameters)
