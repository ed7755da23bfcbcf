"""The operations of an OpenAPI 3 or Swagger 2 file, as tools."""

import json
import re
from typing import Any
from urllib.parse import unquote, urljoin

import yaml

from sayso.drivers.tools.catalog import Tool, qualified
from sayso.drivers.tools.sources import OpenApi
from sayso.errors import RequestError
from sayso.flow.document import Effect
from sayso.text import Text

MAX_DOCUMENT_BYTES = 20_000_000
_METHODS = ("get", "head", "post", "put", "patch", "delete")
# A model has to read the schema, so what lies deeper or beyond this is left open.
_MAX_SCHEMA_DEPTH = 6
_MAX_SCHEMA_PARTS = 1000
_SEPARATORS = {"pipeDelimited": "|", "pipes": "|", "spaceDelimited": " ", "ssv": " ", "tsv": "\t"}
_KEPT = (
    *("type", "description", "enum", "const", "default", "format", "minimum", "maximum"),
    *("minLength", "maxLength", "minItems", "maxItems"),
)


def _bad(reason: Text) -> RequestError:
    return RequestError("BAD_INPUT", Text("The OpenAPI file cannot be used:", "无法使用这个 OpenAPI 文件：") + reason)


class _Loader(yaml.SafeLoader):
    """OpenAPI is YAML 1.2, where NO, on, 12:30 and 2026-03-01 are text."""


def _integer(loader: _Loader, node: yaml.ScalarNode) -> int | str:
    return str(node.value) if re.match(r"0\d|.*:", node.value) else int(loader.construct_yaml_int(node))


_Loader.add_constructor("tag:yaml.org,2002:int", _integer)
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)
_Loader.add_constructor(
    "tag:yaml.org,2002:bool", lambda _, node: {"true": True, "false": False}.get(node.value.lower(), node.value)
)


def _parsed(content: bytes) -> Any:
    try:
        return json.loads(content)
    except ValueError:
        return yaml.load(content, _Loader)


def operations(name: str, source: OpenApi, content: bytes) -> list[Tool]:
    if len(content) > MAX_DOCUMENT_BYTES:
        limit = MAX_DOCUMENT_BYTES // 1_000_000
        raise _bad(Text(f"it is larger than {limit} MB.", f"文件超过 {limit} MB。"))
    try:
        document = _parsed(content)
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        reason = " ".join(str(error).split())
        raise _bad(Text(f"it is not JSON or YAML ({reason}).", f"它不是有效的 JSON 或 YAML（{reason}）。")) from None
    if not isinstance(document, dict) or not document.keys() & {"openapi", "swagger"} or not document.get("paths"):
        raise _bad(Text('it needs "openapi" or "swagger", and "paths".', "缺少“openapi”（或“swagger”）和“paths”。"))
    try:
        return _Reader(name, source, document).tools()
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError) as error:
        reason = f"{type(error).__name__}: {error}"
        raise _bad(Text(f"it breaks the format ({reason}).", f"内容不符合格式（{reason}）。")) from None


class _Reader:
    def __init__(self, name: str, source: OpenApi, document: dict[str, Any]) -> None:
        self.name = name
        self.source = source
        self.document = document
        self.parts_left = 0

    def tools(self) -> list[Tool]:
        found: dict[str, Tool] = {}
        for path, item in self.document["paths"].items():
            item = self.resolved(item) if path.startswith("/") else {}
            for method in filter(item.__contains__, _METHODS):
                by_path = re.sub(r"\W+", "_", method + path).strip("_")
                for own_name in (item[method].get("operationId") or by_path, by_path, f"{method} {path}"):
                    if (name := qualified(self.name, str(own_name))) not in found:
                        found[name] = self.tool(name, method, path, item)
                        break
        return list(found.values())

    def resolved(self, part: Any) -> Any:
        if not isinstance(part, dict) or not isinstance(reference := part.get("$ref"), str):
            return part
        if not reference.startswith("#/"):
            raise _bad(
                Text(
                    f'it refers to another file, "{reference}". Bundle them into one.',
                    f"它引用了另一个文件“{reference}”，请先合并为一个文件。",
                )
            )
        found: Any = self.document
        for key in unquote(reference).split("/")[1:]:
            # Generators often leave a reference to a type that they did not write out.
            found = (
                found[int(key)] if isinstance(found, list) else found.get(key.replace("~1", "/").replace("~0", "~"), {})
            )
        return self.resolved(found) | {key: value for key, value in part.items() if key != "$ref"}

    def schema(self, part: Any, depth: int = 0) -> dict[str, Any]:
        part = self.resolved(part)
        self.parts_left -= 1
        if not isinstance(part, dict) or depth > _MAX_SCHEMA_DEPTH or self.parts_left < 0:
            return {}
        schema = {key: part[key] for key in _KEPT if key in part}
        if part.get("nullable") and isinstance(schema.get("type"), str):
            schema["type"] = [schema["type"], "null"]
        fields = {str(name): self.resolved(inner) for name, inner in part.get("properties", {}).items()}
        left_out = {name for name, inner in fields.items() if isinstance(inner, dict) and inner.get("readOnly")}
        if fields:
            schema["properties"] = {
                n: self.schema(inner, depth + 1) for n, inner in fields.items() if n not in left_out
            }
        if isinstance(part.get("required"), list):
            schema["required"] = [name for name in part["required"] if name not in left_out]
        if "items" in part:
            schema["items"] = self.schema(part["items"], depth + 1)
        # With rules left out, more than one alternative may fit.
        for key, kept_as in (("allOf", "allOf"), ("anyOf", "anyOf"), ("oneOf", "anyOf")):
            if key in part:
                schema[kept_as] = [self.schema(inner, depth + 1) for inner in part[key]]
        return schema

    def address(self, *levels: dict[str, Any]) -> str | None:
        """The address that the file gives. One in the source's settings goes before it."""
        document, origin = self.document, self.source.document_url or ""
        if servers := next((level["servers"] for level in (*levels, document) if level.get("servers")), None):
            variables = servers[0].get("variables", {})
            given = re.sub(r"\{(\w+)\}", lambda found: str(variables[found[1]]["default"]), servers[0]["url"])
        else:
            scheme = (document.get("schemes") or [origin.partition(":")[0] or "https"])[0]
            given = (f"{scheme}://{document['host']}" if "host" in document else "") + document.get("basePath", "/")
        if (address := urljoin(origin, given)).startswith(("http://", "https://")):
            return str(address)
        if not self.source.url:
            raise _bad(Text('it does not give the address of the API. Set "url".', "其中没有接口地址，请填写“url”。"))
        return None

    def spelling(self, parameter: dict[str, Any]) -> dict[str, Any]:
        """How a list or an object is written out."""
        style = parameter.get("style") or parameter.get("collectionFormat")
        if "openapi" in self.document:
            repeats = parameter.get("explode", style in (None, "form") and parameter["in"] in ("query", "cookie"))
        else:
            repeats = style == "multi"
        return {
            "repeats": repeats,
            "nests": style == "deepObject",
            "separator": _SEPARATORS.get(style or "", ","),
            "is_json": any("json" in each for each in parameter.get("content") or ()),
        }

    def tool(self, name: str, method: str, path: str, item: dict[str, Any]) -> Tool:
        operation, self.parts_left = item[method], _MAX_SCHEMA_PARTS
        listed = map(self.resolved, [*item.get("parameters", []), *operation.get("parameters", [])])
        supplied = {("header", key.lower()) for key in self.source.headers} | {
            ("query", k.lower()) for k in self.source.query
        }
        properties: dict[str, Any] = {}
        required, places = [], {}
        for (place, key), parameter in {(each["in"], each["name"]): each for each in listed}.items():
            if (place, key.lower()) in supplied:
                continue
            argument = "body" if place == "body" else f"{place}_{key}" if key in (*properties, "body") else key
            described = {"description": parameter["description"]} if parameter.get("description") else {}
            as_media = next(iter((parameter.get("content") or {}).values()), None) or parameter
            properties[argument] = self.schema(as_media.get("schema", as_media)) | described
            required += [argument] if parameter.get("required") or place == "path" else []
            places[argument] = {"in": place, "name": key} | self.spelling(parameter)
        media_type = "application/json"
        if content := (body := self.resolved(operation.get("requestBody", {}))).get("content"):
            media_type = next((each for each in content if "json" in each), next(iter(content)))
            properties["body"] = self.schema((content[media_type] or {}).get("schema", {}))
            required += ["body"] if body.get("required") else []
            places["body"] = {"in": "body", "name": "body"}
        return Tool(
            name=name,
            description=str(operation.get("summary") or operation.get("description") or f"{method.upper()} {path}"),
            parameters={
                "type": "object",
                "properties": properties,
                "required": required,
                "additionalProperties": False,
            },
            effect=Effect.READ if method in ("get", "head") else Effect.IRREVERSIBLE,
            source=self.name,
            target={
                "method": method.upper(),
                "url": self.address(operation, item),
                "path": path,
                "places": places,
                "media_type": media_type,
            },
        )
