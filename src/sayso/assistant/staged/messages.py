"""Clauses that tell someone something."""

import re

from sayso.assistant.outline import gap, ref
from sayso.assistant.reading.words import first_of, has, rx
from sayso.assistant.staged.state import Work
from sayso.text import Text


def channel_for(work: Work, text: str) -> str:
    """A configured channel, or the one that the person calls by name. Never one that nobody named."""
    known = work.desk.inventory.known("channel")
    kinds = {
        "dingtalk": "dingtalk|钉钉",
        "wecom": "wecom|企业微信|企微",
        "feishu": "feishu|lark|飞书",
        "slack": "slack",
        "email": r"e-?mail|邮件",
    }
    kind = first_of(kinds, text)
    fitting = [name for name, body in known.items() if kind in (None, body.get("type"))]
    called = rx(
        r"#([\w-]+)|(?:the )?(<Q>|[\w-]+) (?:channel|group|room|chat)\b|\bchannel (<Q>|[\w-]+)"
        r"|(?:[到给在]|通知) ?(<Q>|[\w一-鿿]{1,8}?群)"
    ).search(text)
    if name := work.named("channel", text):
        return name
    if (
        called
        and not has(r"^(?:the|a|our|my)$", words := next(filter(None, called.groups())))
        and not (kind and fitting)
    ):
        return str(work.legend[words] if has("<Q>", words) else words)
    if len(fitting) == 1:
        work.sketch.assumptions.append(
            Text(f'Messages go to the channel "{fitting[0]}".', f"消息发到渠道“{fitting[0]}”。")
        )
        return fitting[0]
    return gap(Text(f"the channel for: {work.said(text)}", f"消息渠道：{work.said(text)}"))


def tell(work: Work, text: str) -> None:
    channel = channel_for(work, text)
    quoted = [words for words in work.legend.all("Q", text) if words != channel]
    saying = rx(r"\b(?:that|saying) (.+)").search(text)
    stated = quoted[-1] if quoted else saying and saying[1]
    words = work.said(stated) if stated else ref(work.data.expression) if work.data else work.said(text)
    recipients = re.findall(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+", text, re.ASCII)
    work.add(
        "message",
        "message_send",
        channel=channel,
        text=words,
        to=recipients or None,
        attachments=[ref(id) for id in work.files] or None,
    )
