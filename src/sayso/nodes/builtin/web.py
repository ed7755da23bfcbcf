"""Calling an HTTP API."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict

from pydantic import BeforeValidator

from sayso.flow.values import to_json, to_text
from sayso.nodes import Effect, File, OutPath, Props, Sent, Step, Table, Text, UnsettledError, Url, node, prop
from sayso.nodes.builtin.file_props import replace_prop
from sayso.text import suggest

if TYPE_CHECKING:
    from sayso.drivers.http import Reply

Method = Annotated[
    Literal["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"],
    BeforeValidator(lambda method: method.upper() if isinstance(method, str) else method),
]


class RequestProps(Props):
    at_most_one = ("json", "form", "body")

    method: Method = prop("Method", "方法", "GET")
    url: Url = prop("Address", "网址")
    query: Annotated[dict[str, Any], Sent] = prop("Query", "查询参数", {})
    headers: Annotated[dict[str, Any], Sent] = prop("Headers", "请求头", {})
    json_: Annotated[Any, Sent] = prop("JSON", "JSON 内容", None, alias="json")
    form: Annotated[dict[str, Any] | None, Sent] = prop("Form", "表单", None)
    body: Annotated[Any, Sent] = prop("Text or file", "文本或文件", None, widget="textarea")
    path: str | None = prop(
        "Part of the reply", "取响应的一部分", None, help=Text("Such as data.items[0]", "例如 data.items[0]")
    )
    save_as: OutPath | None = prop(
        "Save as a file", "保存为文件", None, help=Text("The body is then that file.", "此时 body 就是这个文件。")
    )
    replace: bool = replace_prop()


class Response(TypedDict):
    status: int
    headers: Any
    body: Any


def _effect_of_method(props: Mapping[str, Any]) -> Effect:
    method = str(props.get("method", "GET")).upper()
    if method in ("GET", "HEAD", "OPTIONS"):
        return Effect.READ
    return Effect.WRITE if method == "PUT" else Effect.IRREVERSIBLE


@node(
    "http_request",
    label=Text("HTTP request", "HTTP 请求"),
    summary=Text("Fetch data from an address, or send data to it.", "从网址获取数据，或向网址发送数据。"),
    family="web",
    keywords="api get post fetch download webhook url 接口 调用 下载 推送",
    effect=_effect_of_method,
    timeout_s=60,
    times_itself=True,
    example={"url": "https://erp.example.com/api/orders"},
)
async def http_request(props: RequestProps, step: Step) -> Response:
    if not props.save_as:
        reply = await _send(props, step)
        return {"status": reply.status, "headers": reply.headers, "body": _pick(reply.parsed(), props.path or "")}
    # Opened first: a path that is refused after the sending would pass for a request that was never sent.
    with step.files.writing(props.save_as, replace=props.replace) as path:
        reply = await _send(props, step)
        path.write_bytes(reply.content)
    return {"status": reply.status, "headers": reply.headers, "body": step.files.written[-1]}


async def _send(props: RequestProps, step: Step) -> "Reply":
    from sayso.drivers import http

    headers = {name.lower(): to_text(value, step.tables).strip() for name, value in props.headers.items()}
    if step.effect is Effect.IRREVERSIBLE:
        headers.setdefault("idempotency-key", step.idempotency_key)
    return await http.send(
        props.method,
        props.url,
        timeout_s=step.timeout_s,
        at_most_once=step.effect is Effect.IRREVERSIBLE,
        params=_fields(props.query, step),
        headers=headers,
        **_content(props, step, headers.get("content-type", "")),
    )


def _several(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _fields(values: dict[str, Any], step: Step) -> dict[str, list[str]]:
    return {name: [to_text(each, step.tables) for each in _several(value)] for name, value in values.items()}


def _content(props: RequestProps, step: Step, content_type: str) -> dict[str, Any]:
    if props.json_ is not None:
        return {"json": to_json(props.json_, step.tables)}
    if props.form is not None:
        parts = [(name, each) for name, value in props.form.items() for each in _several(value)]
        files = [(name, (each.name, each.path.read_bytes())) for name, each in parts if isinstance(each, File)]
        rest = {name: [e for e in _several(value) if not isinstance(e, File)] for name, value in props.form.items()}
        fields = _fields(rest, step)
        if content_type.lower().startswith("multipart/form-data"):
            return {"files": [*((name, (None, each)) for name, texts in fields.items() for each in texts), *files]}
        return {"data": fields, "files": files}
    if isinstance(props.body, File):
        return {"content": props.body.path.read_bytes()}
    if isinstance(props.body, dict | list | Table):
        return {"json": to_json(props.body, step.tables)}
    return {} if props.body is None else {"content": to_text(props.body, step.tables).encode()}


def _pick(value: Any, path: str) -> Any:
    for part in filter(None, path.removeprefix("$").replace("[", ".").replace("]", "").split(".")):
        if isinstance(value, dict) and part in value:
            value = value[part]
        elif isinstance(value, list) and part.isdecimal() and int(part) < len(value):
            value = value[int(part)]
        else:
            cause = Text(f'The reply has no "{part}" for the path "{path}".', f"响应中没有路径“{path}”里的“{part}”。")
            raise UnsettledError("BAD_REFERENCE", cause + suggest(part, value if isinstance(value, dict) else ()))
    return value
