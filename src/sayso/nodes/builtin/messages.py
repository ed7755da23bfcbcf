"""Sending a message, and reading mail."""

import datetime as dt
import re
from typing import Annotated, Any, TypedDict

from pydantic import BeforeValidator, Field

from sayso.flow.document import Retry
from sayso.flow.props import Prose
from sayso.nodes import Effect, File, InPath, Props, Step, StepError, Text, node, prop


def _flat(value: Any) -> list[Any]:
    return [each for inner in value for each in _flat(inner)] if isinstance(value, list) else [value]


def _people(value: Any) -> Any:
    """A list, or "a, b"."""
    listed = re.split("[,;，；、]", value) if isinstance(value, str) and "{{" not in value else _flat(value)
    named = (each.strip() if isinstance(each, str) else each for each in listed)
    return [each for each in named if each not in ("", None)]


People = Annotated[list[Annotated[str, Field(max_length=254)]], BeforeValidator(_people)]


class MessageProps(Props):
    channel: str = prop("Channel", "渠道", names="channel", min_length=1)
    text: Prose = prop(
        "Text",
        "内容",
        widget="textarea",
        max_length=1_000_000,
        help=Text("Markdown. A table may be put in with a placeholder.", "支持 Markdown，可用占位符插入表格。"),
    )
    title: Prose | None = prop("Title", "标题", None, max_length=200)
    attachments: Annotated[list[InPath], BeforeValidator(_flat)] = prop("Attachments", "附件", [])
    to: People = prop(
        "To",
        "收件人",
        [],
        help=Text(
            "For email and work notices, in place of the channel's own recipients.",
            "用于邮件和工作通知，代替渠道默认的收件人。",
        ),
    )
    cc: People = prop("Cc", "抄送", [])
    bcc: People = prop("Bcc", "密送", [])
    reply_to: People = prop("Reply to", "回复地址", [])
    mentions: People = prop(
        "Mention",
        "@ 提醒",
        [],
        help=Text('User ids, mobile numbers, or "all".', "用户 ID、手机号，或“all”（所有人）。"),
    )


class Receipt(TypedDict):
    channel: str
    parts: int
    attached: list[str]
    linked: list[str]


@node(
    "message_send",
    label=Text("Send a message", "发送消息"),
    summary=Text(
        "Send text and files to DingTalk, WeCom, Feishu, Slack, email or another channel.",
        "把文字和文件发送到钉钉、企业微信、飞书、Slack、邮件或其他渠道。",
    ),
    family="messages",
    keywords="notify tell post email mail chat group robot 通知 发给 群 机器人 邮件 提醒",
    effect=Effect.IRREVERSIBLE,
    claims_late=True,
    retry_if_rate_limited=Retry(count=3, delay_s=2),
    # It may have to wait its turn under a robot's rate limit.
    timeout_s=900,
    caveat=Text(
        "Not tried on the live DingTalk, WeCom, Feishu or Slack.", "尚未在真实的钉钉、企业微信、飞书和 Slack 上试过。"
    ),
    example={"channel": "sales", "text": "Today's report is ready."},
)
async def message_send(props: MessageProps, step: Step) -> Receipt:
    from sayso.drivers.channels.channel import Message
    from sayso.drivers.channels.delivery import deliver

    if step.node.props.get("to") and not props.to:
        # The channel's own recipients must not get what was meant for someone else.
        raise StepError("BAD_PROP", Text('"to" names nobody, so nothing was sent.', "“to”中没有收件人，因此没有发送。"))
    files = [File.at(step.files.readable(each)) for each in props.attachments]
    title = " ".join((props.title or "").split())
    message = Message(props.text, title, files, props.to, props.mentions, props.cc, props.bcc, props.reply_to)
    sent = await deliver(step.store, props.channel, message, step.idempotency_key, step.claim, step.files)
    return {"channel": props.channel, "parts": sent.parts, "attached": sent.attached, "linked": sent.linked}


class MailProps(Props):
    mailbox: str = prop("Mailbox", "邮箱", names="mailbox", min_length=1)
    folder: str = prop("Folder", "文件夹", "INBOX", pattern=r"^[^\r\n\x00]+$")
    unread: bool = prop("Only unread", "仅未读", True)
    sender: str | None = prop("Sender contains", "发件人包含", None)
    subject: str | None = prop("Subject contains", "主题包含", None)
    since: dt.date | None = prop("Received since", "起始日期", None)
    limit: int = prop("Messages at most", "最多封数", 50, ge=1, le=1000)
    mark_read: bool = prop("Mark as read", "标为已读", False)


class Mail(TypedDict):
    messages: list[Any]
    attachments: list[File]
    count: int
    more: bool


@node(
    "mail_read",
    label=Text("Read mail", "读取邮件"),
    summary=Text("Fetch the newest mail and its attachments over IMAP.", "通过 IMAP 收取最新的邮件及其附件。"),
    family="messages",
    keywords="imap inbox email attachment 收件箱 收邮件 附件",
    effect=lambda props: Effect.WRITE if props.get("mark_read") else Effect.READ,
    timeout_s=600,
    example={"mailbox": "invoices", "subject": "Invoice"},
)
async def mail_read(props: MailProps, step: Step) -> Mail:
    from sayso.drivers.mailboxes import Wanted, open_mailbox

    mailbox = await open_mailbox(step.store, props.mailbox)
    wanted = Wanted(props.folder, props.unread, props.sender or "", props.subject or "", props.since, props.limit)
    if props.mark_read:
        # Recorded before anything is marked, or a crash in between would lose the mail for good.
        messages, more = await step.remember("fetched", lambda: mailbox.fetch(wanted, step.files))
        await mailbox.mark_read(props.folder, [message["id"] for message in messages])
    else:
        messages, more = await mailbox.fetch(wanted, step.files)
    files = [file for message in messages for file in message["attachments"]]
    return {"messages": messages, "attachments": files, "count": len(messages), "more": more}
