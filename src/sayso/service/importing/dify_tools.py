"""Dify's tools. Those that are one documented request become that request."""

import json
import re
from collections.abc import Callable

from sayso.drivers.tools.catalog import qualified
from sayso.service.importing.dify_nodes import Data, Made, Scope, placeholder
from sayso.service.importing.translation import source_name, unsupported
from sayso.text import Text

_JINA_HEADERS = {
    "target_selector": "X-Target-Selector",
    "wait_for_selector": "X-Wait-For-Selector",
    "proxy_server": "X-Proxy-Url",
    "image_caption": "X-With-Generated-Alt",
    "gather_all_links_at_the_end": "X-With-Links-Summary",
    "gather_all_images_at_the_end": "X-With-Images-Summary",
    "no_cache": "X-No-Cache",
}
_TAVILY_SWITCHES = ("include_answer", "include_images", "include_raw_content")
_TAVILY_TEXT = "return ctx.input.results.map((it) => `${it.url}\\n${it.content}`).join('\\n')"


def _as_text(value: str) -> str:
    return f"({value} if {value} is string else {value} | tojson)"


def _given(scope: Scope, data: Data) -> Data:
    """The settings and the parameters that are set, as templates."""
    given = {}
    for name, each in ((data.get("tool_configurations") or {}) | (data.get("tool_parameters") or {})).items():
        kind, value = (each.get("type"), each.get("value")) if isinstance(each, dict) else ("constant", each)
        if value not in (None, "", []):
            is_text = isinstance(value, str)
            given[name] = (
                placeholder(scope.value(value)) if kind == "variable" else scope.text(value) if is_text else value
            )
    return given


def _only(given: Data, *known: str) -> None:
    if unknown := [name for name, value in given.items() if value and name not in known]:
        raise unsupported(unknown[0])


def _connected(made: Made, name: str, url: str) -> Made:
    command = f"sayso connection add {name} bearer url={url} token=-"
    made.props["connection"], made.notes = name, [Text(f"Add a connection: {command}", f"请添加连接：{command}")]
    return made


def _time(given: Data, data: Data) -> Made:
    written = json.dumps(given.get("format", "%Y-%m-%d %H:%M:%S"), ensure_ascii=False)
    props = {"tool": "date_time", "arguments": {"timezone": given.get("timezone", "UTC")}}
    return Made("tool", props, {"text": f"(@.datetime | date({written}))"})


def _jina(given: Data, data: Data) -> Made:
    _only(given, "url", "max_retries", *_JINA_HEADERS)
    if "{%" in given["url"]:
        raise unsupported("url")
    headers = {
        header: its if isinstance(its, str) else "true"
        for name, header in _JINA_HEADERS.items()
        if (its := given.get(name))
    }
    # One placeholder that starts the address, since the page's own address must not be percent-encoded.
    pieces = re.split(r"\{\{ (.*?) \}\}", "/" + given["url"])
    url = " ~ ".join(
        f"({each})" if at % 2 else json.dumps(each, ensure_ascii=False) for at, each in enumerate(pieces) if each
    )
    props = {"url": placeholder(url), "headers": {"Accept": "application/json"} | headers}
    return _connected(Made("http_request", props, {"text": _as_text("@.body")}), "jina", "https://r.jina.ai")


def _tavily(given: Data, data: Data) -> Made:
    if "/" in data["provider_id"]:
        raise unsupported(data["provider_id"])
    _only(given, "query", "search_depth", "max_results", "include_domains", "exclude_domains")
    sent: Data = {name: bool(its) if name in _TAVILY_SWITCHES else its for name, its in given.items()}
    sent |= {
        name: given[name].replace(",", " ").split() for name in ("include_domains", "exclude_domains") if name in given
    }
    then = ("function", {"input": "{{ @@.body }}", "code": _TAVILY_TEXT})
    made = Made(
        "http_request", {"method": "POST", "url": "/search", "json": sent}, {"text": "@"}, then=then, effect="read"
    )
    return _connected(made, "tavily", "https://api.tavily.com")


def _of_an_api(given: Data, data: Data) -> Made:
    source = source_name(data["provider_name"], "api")
    command = f"sayso tool add-openapi {source} FILE"
    note = Text(
        f'Add the custom tool "{data["provider_name"]}" from its OpenAPI file: {command}',
        f"请用自定义工具“{data['provider_name']}”的 OpenAPI 文件添加它：{command}",
    )
    props = {"tool": qualified(source, data["tool_name"]), "arguments": given}
    return Made("tool", props, {"text": _as_text("@"), "json": "[@]"}, notes=[note])


_BUILT_IN: dict[tuple[str, str], Callable[[Data, Data], Made]] = {
    ("time", "current_time"): _time,
    ("jina", "jina_reader"): _jina,
    ("tavily", "tavily_search"): _tavily,
}


def tool(scope: Scope, data: Data) -> Made:
    known = _BUILT_IN.get((data["provider_id"].rpartition("/")[2], data["tool_name"]))
    if (make := _of_an_api if data.get("provider_type") == "api" else known) is None:
        raise unsupported(data["tool_name"])
    return make(_given(scope, data), data)
