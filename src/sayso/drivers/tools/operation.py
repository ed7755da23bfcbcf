"""Calls an operation that was imported from an OpenAPI file."""

import json
from typing import Any
from urllib.parse import quote, urlsplit

from sayso.drivers import http
from sayso.drivers.tools.catalog import Tool
from sayso.drivers.tools.sources import OpenApi
from sayso.errors import StepError
from sayso.text import Text


def _text(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(map(_text, value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _fields(values: dict[str, Any]) -> dict[str, Any]:
    return {
        name: list(map(_text, value)) if isinstance(value, list) else _text(value) for name, value in values.items()
    }


def _spelt(value: Any, place: dict[str, Any]) -> dict[str, Any]:
    """The fields that carry an argument."""
    name, repeats, separator = place["name"], place.get("repeats", True), place.get("separator", ",")
    if place.get("is_json"):
        return {name: json.dumps(value, ensure_ascii=False, separators=(",", ":"))}
    if isinstance(value, dict):
        if place.get("nests"):
            return {f"{name}[{key}]": inner for key, inner in value.items()}
        if repeats and place["in"] in ("query", "cookie"):
            return value
        joint = "=" if repeats else separator
        return {name: separator.join(f"{key}{joint}{_text(inner)}" for key, inner in value.items())}
    return {name: separator.join(map(_text, value)) if isinstance(value, list) and not repeats else value}


def request_for(tool: Tool, source: OpenApi, arguments: dict[str, Any]) -> dict[str, Any]:
    """The arguments for `http.send`. No value can reach outside the place that the file gives it."""
    target, path = tool.target, tool.target["path"]
    given: dict[str, dict[str, Any]] = {
        place: {} for place in ("path", "query", "header", "cookie", "formData", "body")
    }
    for argument, value in arguments.items():
        place = target["places"][argument]
        if value is not None:
            given[place["in"]] |= _spelt(value, place)
    for name, value in given["path"].items():
        if not _text(value).strip("."):
            raise StepError(
                "BAD_ARGUMENTS", Text(f'"{name}" cannot be empty or dots.', f"“{name}”不能为空或只有点号。")
            )
        path = path.replace(f"{{{name}}}", quote(_text(value), safe=""))
    headers = {name: _text(value) for name, value in given["header"].items()}
    if given["cookie"]:
        headers["Cookie"] = "; ".join(f"{name}={quote(_text(value))}" for name, value in given["cookie"].items())
    content: dict[str, Any] = {"data": _fields(given["formData"])} if given["formData"] else {}
    if (body := arguments.get("body")) is not None:
        media_type = target["media_type"].replace("*/*", "application/json")
        if media_type.startswith("multipart/") and isinstance(body, dict):
            content = {"files": {name: (None, _text(value)) for name, value in body.items()}}
        elif "urlencoded" in media_type and isinstance(body, dict):
            content = {"data": _fields(body)}
        else:
            headers["Content-Type"] = media_type
            content = {"json": body} if "json" in media_type else {"content": _text(body)}
    if not (address := source.url or target["url"]):
        raise StepError("BAD_PROP", Text(f'Set "url" on "{tool.source}".', f"请为“{tool.source}”填写“url”。"))
    return {
        "method": target["method"],
        "url": address.rstrip("/") + path,
        "params": _fields(given["query"]) | source.query,
        "headers": headers | source.headers,
        **content,
    }


async def fetch_document(source: OpenApi) -> bytes:
    assert source.document_url
    # The keys are the API's, and its description may be kept on someone else's server.
    is_apis_own = not source.url or urlsplit(source.url).hostname == urlsplit(source.document_url).hostname
    headers, query = (source.headers, source.query) if is_apis_own else ({}, {})
    return (await http.send("GET", source.document_url, timeout_s=60, headers=headers, params=query)).content
