"""Answering the request that started a run."""

import json
from typing import Any

from sayso.flow.values import to_json
from sayso.nodes import Props, Step, Text, node, prop


class ReplyProps(Props):
    body: Any = prop(
        "Reply", "回复内容", "", widget="textarea", help=Text("Text, or any value as JSON", "文字；其他值按 JSON 发送")
    )
    status: int = prop("Status", "状态码", 200, ge=200, le=599)
    content_type: str | None = prop(
        "Content type", "内容类型", None, pattern=r"^[!-~][ -~]*$", help=Text("Such as text/xml", "例如 text/xml")
    )


@node(
    "webhook_reply",
    label=Text("Reply to the webhook", "回复 Webhook"),
    summary=Text(
        "Answer the system whose webhook started the run, and go on.", "回复通过 Webhook 发起运行的系统，然后继续。"
    ),
    family="web",
    keywords="respond response answer challenge 响应 返回",
    example={"body": {"ok": True}},
)
async def webhook_reply(props: ReplyProps, step: Step) -> None:
    if step.recall("webhook_reply") is None:
        is_text = isinstance(props.body, str)
        content = props.body if is_text else json.dumps(to_json(props.body, step.tables), ensure_ascii=False)
        content_type = props.content_type or ("text/plain" if is_text else "application/json")
        reply = {
            "status": props.status,
            "content_type": content_type,
            "content": "" if props.status == 204 else content,
        }
        step.keep("webhook_reply", reply)
