"""What a provider's failure means: an outage that a fallback may cover, a refusal, or a mistake in the set-up."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from sayso.drivers.http import retry_after_s
from sayso.errors import StepError
from sayso.models.failures import RefusedError, too_long, unavailable
from sayso.models.profiles import Endpoint
from sayso.text import Text

ALWAYS_STREAMS = "it answers with a stream only"

_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|prompt is too long|maximum model length|range of input length"
    r"|input is too (large|long)|input token count"
)
# Anthropic and DashScope answer an unpaid account with a 400, where others give a 402 or 429.
_UNPAID = re.compile(r"credit balance is too low|reached your specified .*usage limits|arrearage")


def from_status(endpoint: Endpoint, status: int, body: object, retry_after: str | None = None) -> StepError:
    """`body` is the error as JSON, or as text."""
    said = _message_in(body)
    said = (said.replace(endpoint.key, "***") if endpoint.key else said)[:400].rstrip(".")
    name, whole = endpoint.name, str(body).lower()
    if "anthropic-workspace-id" in whole:
        return unavailable(
            Text(
                f'The key of the model "{name}" needs the ID of its workspace (wrkspc_…). '
                'Enter it as "Workspace ID" under More settings, or in ANTHROPIC_WORKSPACE_ID.',
                f"模型“{name}”的密钥需要指定工作区 ID（wrkspc_…）。"
                "请在“更多设置”的“工作区 ID”中填写，或设置 ANTHROPIC_WORKSPACE_ID。",
            )
        )
    # Gemini answers a wrong key with a 400.
    if status in (401, 403) or "api_key_invalid" in whole:
        # What the server said is left out, since it often quotes part of the key.
        return unavailable(
            Text(
                f'The model "{name}" did not accept the key ({status}). Check the key, and that it may use this model.',
                f"模型“{name}”不接受这个密钥（{status}）。请检查密钥，以及它是否有权使用该模型。",
            )
        )
    if status != 429 and _TOO_LONG.search(said.lower()) and "max_tokens" not in said:
        return too_long(name, said)
    is_passing = status in (402, 408, 429) or status >= 500 or bool(_UNPAID.search(whole))
    if status in (400, 422) and not is_passing:
        return RefusedError(name, said)
    remedy = (
        Text("Try again later, or set up a fallback.", "请稍后重试，或设置备用模型。")
        if is_passing
        else Text("Check its address and the model's name.", "请检查地址和模型名称。")
    )
    cause = Text(f'The model "{name}" answered {status}: {said}.', f"模型“{name}”返回了 {status}：{said}。")
    return unavailable(cause + remedy, transient=is_passing, retry_after_s=retry_after_s(retry_after))


def _message_in(body: object) -> str:
    if isinstance(body, str):
        try:
            parsed = json.loads(body)
        except ValueError:
            return body.strip()
        body = parsed
    if isinstance(body, dict):
        for key in ("error", "Error", "message", "Message"):
            if body.get(key):
                return _message_in(body[key])
    return str(body)


def no_answer(endpoint: Endpoint, error: BaseException) -> StepError:
    while error.__cause__:
        error = error.__cause__
    name, where = endpoint.name, urlsplit(endpoint.url).netloc.rpartition("@")[2]
    reason = str(error) or type(error).__name__
    message = Text(
        f'The model "{name}" at {where} did not answer ({reason}). Check the address, and that its server is up.',
        f"位于 {where} 的模型“{name}”没有响应（{reason}）。请检查地址，以及模型服务是否在运行。",
    )
    return unavailable(message, transient=True)


def not_understood(endpoint: Endpoint) -> StepError:
    return unavailable(
        Text(
            f'The answer from "{endpoint.name}" broke off, or is not a model\'s. '
            "Check the address: an OpenAI-compatible one usually ends in /v1.",
            f"“{endpoint.name}”的响应中断了，或者不是模型的回答。请检查地址：OpenAI 兼容接口通常以 /v1 结尾。",
        ),
        transient=True,
    )


def takes_no_pictures(endpoint: Endpoint) -> StepError:
    return unavailable(
        Text(
            f'The model "{endpoint.name}" cannot see pictures. Choose one that can, or read the picture as text first.',
            f"模型“{endpoint.name}”无法识别图片。请换用支持图片的模型，或先把图片识别成文字。",
        )
    )


@contextmanager
def malformed_as_outage(endpoint: Endpoint) -> Iterator[None]:
    """Whatever answers at the address may send anything at all."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError, RecursionError):
        raise not_understood(endpoint) from None
