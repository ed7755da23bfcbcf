"""Calling an HTTP API."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict

from pydantic import BeforeValidator

from sayso.errors import Problem
from sayso.flow.declaration import Site
from sayso.flow.props import UrlOrPath
from sayso.flow.shapes import SCALAR, UNKNOWN, Shape, object_shape, table_shape
from sayso.flow.values import leave_loop_if_large, to_json, to_text
from sayso.nodes import Effect, File, OutPath, Props, Sent, Step, StepError, Table, Text, node, prop
from sayso.nodes.builtin.file_props import replace_prop
from sayso.nodes.web.paging import Pages, Paging
from sayso.nodes.web.replies import part_of

if TYPE_CHECKING:
    from sayso.drivers.http import Reply

_NEEDS_CONNECTION = Text(
    "Give a full address, starting with http:// or https://, or choose a connection.",
    "请填写以 http:// 或 https:// 开头的完整网址，或选择一个连接。",
)
_PAGES_ONLY_READ = Text(
    "Only a request that reads can have paging. If this one only searches, set its effect to Read-only.",
    "只有读取数据的请求才能分页。如果它只是查询，请把它的影响设为“只读”。",
)

Method = Annotated[
    Literal["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"],
    BeforeValidator(lambda method: method.upper() if isinstance(method, str) else method),
]


class RequestProps(Props):
    at_most_one = ("json", "form", "body")

    method: Method = prop("Method", "方法", "GET")
    connection: str | None = prop(
        "Connection", "连接", None, names="connection", help=Text("To sign in with", "用它来登录")
    )
    url: UrlOrPath = prop(
        "Address", "网址", help=Text("With a connection, a path will do.", "选了连接时可以只填路径。")
    )
    query: Annotated[dict[str, Any], Sent] = prop("Query", "查询参数", {})
    headers: Annotated[dict[str, Any], Sent] = prop("Headers", "请求头", {})
    json_: Annotated[Any, Sent] = prop("JSON", "JSON 内容", None, alias="json")
    form: Annotated[dict[str, Any] | None, Sent] = prop("Form", "表单", None)
    body: Annotated[Any, Sent] = prop("Text or file", "文本或文件", None, widget="textarea")
    path: str | None = prop(
        "Part of the reply", "取响应的一部分", None, help=Text("Such as data.items[0]", "例如 data.items[0]")
    )
    paging: Paging | None = prop(
        "Paging",
        "分页",
        None,
        help=Text("The body is then one table of all pages.", "此时 body 是包含所有页的一张表。"),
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


def _check(site: Site) -> Iterator[Problem]:
    node, props = site.node, site.node.props
    if str(props["url"]).startswith("/") and not props.get("connection"):
        yield site.problem("BAD_PROP", _NEEDS_CONNECTION, "url")
    if props.get("paging") and (node.effect or _effect_of_method(props)) is not Effect.READ:
        yield site.problem("BAD_PROP", _PAGES_ONLY_READ, "paging")
    if props.get("paging") and props.get("save_as"):
        message = Text('Give only one of "paging", "save_as".', '"paging", "save_as" 只能填写其中一项。')
        yield site.problem("BAD_PROP", message, "save_as")


def _shape(site: Site) -> Shape:
    body = table_shape() if site.node.props.get("paging") else UNKNOWN
    return object_shape({"status": SCALAR, "headers": UNKNOWN, "body": body})


@node(
    "http_request",
    label=Text("HTTP request", "HTTP 请求"),
    summary=Text("Fetch data from an address, or send data to it.", "从网址获取数据，或向网址发送数据。"),
    family="web",
    keywords="api get post fetch download webhook url oauth pages 接口 调用 下载 推送 分页",
    check=_check,
    shape=_shape,
    effect=_effect_of_method,
    timeout_s=60,
    times_itself=True,
    example={"url": "https://erp.example.com/api/orders"},
)
async def http_request(props: RequestProps, step: Step) -> Response:
    request = await step.off_loop(_request, props, step)
    send = await _sender(props, step, request)
    if props.paging:
        if step.effect is not Effect.READ:
            raise StepError("BAD_PROP", _PAGES_ONLY_READ)
        status, headers, table = await Pages(props.paging, props.path or "", step, send, request).read()
        return {"status": status, "headers": headers, "body": table}
    if not props.save_as:
        reply = await send(**request)
        body = await step.read_apart(len(reply.content), part_of, reply, props.path or "")
        return {"status": reply.status, "headers": reply.headers, "body": body}
    # Opened first: a path that is refused after the sending would pass for a request that was never sent.
    with step.files.writing(props.save_as, replace=props.replace) as path:
        reply = await send(**request)
        await asyncio.to_thread(path.write_bytes, reply.content)
    return {"status": reply.status, "headers": reply.headers, "body": step.files.written[-1]}


async def _sender(props: RequestProps, step: Step, request: dict[str, Any]) -> "Callable[..., Awaitable[Reply]]":
    """Also makes the request's address a whole one."""
    from sayso.drivers import http

    if props.connection:
        from sayso.drivers.signin.access import Access

        access = await Access.open(step.store, props.connection, step.hide)
        request["url"] = access.address(props.url)
        # First, so that a wait for a token is not taken from the request's own time.
        await access.token()
        step.restart_timeout()
        return access.send
    if props.url.startswith("/"):
        raise StepError("BAD_PROP", _NEEDS_CONNECTION)
    return http.send


def _request(props: RequestProps, step: Step) -> dict[str, Any]:
    headers = {name.lower(): to_text(value, step.tables).strip() for name, value in props.headers.items()}
    if step.effect is Effect.IRREVERSIBLE:
        headers.setdefault("idempotency-key", step.idempotency_key)
    return {
        "method": props.method,
        "url": props.url,
        "timeout_s": step.timeout_s,
        "at_most_once": step.effect is Effect.IRREVERSIBLE,
        "params": _fields(props.query, step),
        "headers": headers,
        **_content(props, step, headers.get("content-type", "")),
    }


def _several(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _fields(values: dict[str, Any], step: Step) -> dict[str, list[str]]:
    return {name: [to_text(each, step.tables) for each in _several(value)] for name, value in values.items()}


def _content(props: RequestProps, step: Step, content_type: str) -> dict[str, Any]:
    leave_loop_if_large([props.json_, props.form, props.body])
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
