"""Another system's signed event starts a run."""

import hmac
import json
import re
import time
from collections.abc import Mapping
from typing import Any

from sayso.drivers.tables import StoredTables
from sayso.errors import NotFoundError, RequestError, StepError
from sayso.flow.templates import Names, evaluate
from sayso.flow.values import digest, normalise
from sayso.service.errors import UnidentifiedError
from sayso.service.publishing import calls
from sayso.service.publishing.calls import Caller
from sayso.service.publishing.options import Webhook, live
from sayso.service.publishing.signing import SIGNATURE_HEADER, TIMESTAMP_HEADER, signature
from sayso.service.workspace import Workspace
from sayso.store import secrets
from sayso.text import Text

CLOCK_SKEW_S = 300


def receive(space: Workspace, name: str, headers: Mapping[str, str], content: bytes) -> str:
    """The run's id. An event that comes again gives the same run. `headers` has lower-case names."""
    published = live(space, name)
    if (hook := published.options.webhook) is None:
        raise NotFoundError("NOT_PUBLISHED", Text(f'"{name}" has no webhook.', f"“{name}”没有开启 Webhook。"))
    signed = _verified(hook, secrets.unseal(space.store, published.sealed["webhook"]), headers, content)
    caller = Caller(published, calls.webhook_id(name), "webhook", hook.per_minute, hook.at_once)
    try:
        body = normalise(json.loads(content or b"{}"))
        scope = Names({"body": body}, StoredTables())
        by_name = body if isinstance(body, dict) else {}
        given = {field.name: by_name[field.name] for field in caller.fields(space) if field.name in by_name}
        given |= {input: evaluate(expression, scope) for input, expression in hook.inputs.items()}
        event = evaluate(hook.event_id, scope) if hook.event_id else None
    except (ValueError, RecursionError):
        raise RequestError("BAD_INPUT", Text("The body has to be JSON.", "请求内容必须是 JSON。")) from None
    except StepError as error:
        raise RequestError("BAD_INPUT", error.message) from None
    texts = {field.name for field in caller.fields(space) if field.type in ("text", "textarea")}
    inputs = {input: _as_text(value) if input in texts else value for input, value in given.items()}
    return calls.start(space, caller, inputs, repeat_key=signed if event in (None, "") else digest(str(event)))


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
