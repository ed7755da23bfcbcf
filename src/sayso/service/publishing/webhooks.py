"""Another system's event starts a run."""

import asyncio
import base64
import email.policy
import hmac
import json
import re
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl

from sayso.drivers.tables import StoredTables
from sayso.errors import NotFoundError, RequestError, StepError
from sayso.flow.templates import Names, evaluate
from sayso.flow.values import digest, normalise
from sayso.service import runs
from sayso.service.errors import UnidentifiedError
from sayso.service.publishing import calls
from sayso.service.publishing.calls import Caller
from sayso.service.publishing.options import Webhook, live
from sayso.service.publishing.signing import SIGNATURE_HEADER, TIMESTAMP_HEADER, signature
from sayso.service.workspace import Workspace
from sayso.store import journal, secrets
from sayso.text import Text

CLOCK_SKEW_S = 300
REPLY_WITHIN_S = 60
_LOOK_EVERY_S = 0.1
_CREDENTIALS = ("authorization", "proxy-authorization", "cookie")


@dataclass(frozen=True)
class Event:
    # With lower-case names.
    headers: Mapping[str, str]
    query: Mapping[str, str]
    content: bytes


@dataclass(frozen=True)
class Reply:
    status: int
    content_type: str
    content: str


def receive(space: Workspace, name: str, event: Event) -> tuple[str, bool]:
    """The run's id, and whether the workflow replies itself. An event that comes again gives the same run."""
    published = live(space, name)
    if (hook := published.options.webhook) is None:
        raise NotFoundError("NOT_PUBLISHED", Text(f'"{name}" has no webhook.', f"“{name}”没有开启 Webhook。"))
    secret = secrets.unseal(space.store, published.sealed["webhook"])
    repeat_key = (
        _by_token(secret, event) if hook.scheme == "token" else _verified(hook, secret, event.headers, event.content)
    )
    caller = Caller(published, calls.webhook_id(name), "webhook", hook.per_minute, hook.at_once)
    query = {name: value for name, value in event.query.items() if name != "token"}
    headers = {name: value for name, value in event.headers.items() if name not in _CREDENTIALS}
    try:
        body = normalise(_body(event))
        scope = Names({"body": body, "query": query, "headers": headers}, StoredTables())
        by_name = query | (body if isinstance(body, dict) else {}) if hook.scheme == "token" else body
        by_name = by_name if isinstance(by_name, dict) else {}
        given = {field.name: by_name[field.name] for field in caller.fields(space) if field.name in by_name}
        given |= {input: evaluate(expression, scope) for input, expression in hook.inputs.items()}
        id = evaluate(hook.event_id, scope) if hook.event_id else None
    except (ValueError, RecursionError):
        message = Text("The body has to be JSON or a form, in UTF-8.", "请求内容必须是 UTF-8 编码的 JSON 或表单。")
        raise RequestError("BAD_INPUT", message) from None
    except StepError as error:
        raise RequestError("BAD_INPUT", error.message) from None
    texts = {field.name for field in caller.fields(space) if field.type in ("text", "textarea")}
    inputs = {input: _as_text(value) if input in texts else value for input, value in given.items()}
    # Read first, since a failure after the start would hide the run's id.
    replies = any(node.type == "webhook_reply" for node in published.pinned.document(space).walk())
    return calls.start(space, caller, inputs, repeat_key=repeat_key if id in (None, "") else digest(str(id))), replies


async def reply_of(space: Workspace, run_id: str) -> Reply | None:
    """What the run's first `webhook_reply` gives. None if it is still at work or waits for a person."""
    ends_at = time.monotonic() + REPLY_WITHIN_S
    while True:
        result = await runs.wait_within(space, run_id, _LOOK_EVERY_S)
        with runs.naming(space, run_id):
            kept = await asyncio.to_thread(journal.entry, space.store, run_id, "@webhook_reply")
        if kept:
            return Reply(**kept.output)
        if result and result.status in ("failed", "stopped"):
            return Reply(500, "application/json", json.dumps({"run_id": run_id, "status": result.status}))
        if result or time.monotonic() > ends_at or space.is_stopping():
            return None


def _body(event: Event) -> Any:
    content_type = event.headers.get("content-type", "")
    # `curl -d` calls JSON a form.
    if content_type.startswith("application/x-www-form") and not event.content.lstrip().startswith((b"{", b"[")):
        pairs: list[tuple[str, Any]] = parse_qsl(event.content.decode(), keep_blank_values=True, errors="strict")
    elif content_type.startswith("multipart/form-data"):
        pairs = list(_parts(content_type, event.content))
    else:
        return json.loads(event.content or b"{}")
    fields: dict[str, list[Any]] = {}
    for name, value in pairs:
        fields.setdefault(name, []).append(value)
    return {name: values if values[1:] else values[0] for name, values in fields.items()}


def _parts(content_type: str, content: bytes) -> Iterator[tuple[str, Any]]:
    """A file is given as the API takes one."""
    form = email.message_from_bytes(
        f"Content-Type: {content_type}\r\n\r\n".encode() + content, policy=email.policy.HTTP
    )
    if form.defects:
        raise ValueError(form.defects)
    for part in form.iter_parts():
        name, data = (
            part["content-disposition"].params.get("name") if part["content-disposition"] else None,
            part.get_payload(decode=True),
        )
        if name is None or not isinstance(data, bytes):
            raise ValueError(name)
        if file_name := part.get_filename():
            yield name, {"name": file_name, "base64": base64.b64encode(data).decode()}
        else:
            yield name, data.decode()


def _by_token(secret: str, event: Event) -> str | None:
    """Two like events are two, unless the sender says otherwise."""
    given = (event.headers.get("authorization", "").removeprefix("Bearer "), event.query.get("token", ""))
    if not any(hmac.compare_digest(each.encode(), secret.encode()) for each in given):
        message = Text(
            'Send the webhook\'s secret as "Authorization: Bearer SECRET", or as ?token=SECRET.',
            "请用“Authorization: Bearer 密钥”或 ?token=密钥 提供该 Webhook 的密钥。",
        )
        raise UnidentifiedError("BAD_TOKEN", message)
    return event.headers.get("idempotency-key")


def _as_text(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value


def _verified(hook: Webhook, secret: str, headers: Mapping[str, str], content: bytes) -> str:
    is_github = hook.scheme == "github"
    header = "X-Hub-Signature-256" if is_github else SIGNATURE_HEADER
    timestamp = None if is_github else headers.get(TIMESTAMP_HEADER.lower(), "")
    if timestamp is not None and not (
        re.fullmatch(r"[0-9]{1,12}", timestamp) and abs(time.time() - int(timestamp)) <= CLOCK_SKEW_S
    ):
        message = Text(
            f"{TIMESTAMP_HEADER} has to be the time of sending, in seconds since 1970, within 5 minutes.",
            f"{TIMESTAMP_HEADER} 必须是发送时的 Unix 秒数，误差不超过 5 分钟。",
        )
        raise UnidentifiedError("BAD_TIMESTAMP", message)
    expected = signature(secret, content, timestamp)
    if not hmac.compare_digest(headers.get(header.lower(), "").lower().encode(), expected.encode()):
        message = Text(
            f"{header} does not match. Sign the exact bytes that are sent, with this webhook's secret.",
            f"{header} 不匹配。请用该 Webhook 的密钥，对实际发送的字节签名。",
        )
        raise UnidentifiedError("BAD_SIGNATURE", message)
    return expected
