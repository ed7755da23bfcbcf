"""A Slack channel's incoming webhook."""

import html
import re
from functools import partial

from sayso.drivers import http
from sayso.drivers.channels.channel import NOT_TRIED, REQUEST_TIMEOUT_S, Channel, Message, Part, numbered
from sayso.drivers.connections import secret_prop
from sayso.drivers.prose import for_chat
from sayso.errors import UnsettledError
from sayso.flow.props import Url
from sayso.text import Text

TEXT_CHARACTERS = 4000


def _mrkdwn(markdown: str) -> str:
    """Slack's own dialect. Escaping comes first, so that <!channel> in the text stays text."""
    text = html.escape(markdown, quote=False)
    text = re.sub(r"(?m)^#{1,6} +\**(.+?)\**$", r"*\1*", text)
    text = re.sub(r"\*\*(.+?)\*\*", r"*\1*", text)
    text = re.sub(r"(?m)^- ", "• ", text)
    return re.sub(
        r"\[((?:\\.|[^\[\]\n\\])+)\]\((https?://[^\s)|]+)\)",
        lambda link: f"<{link[2]}|{link[1].replace(chr(92), '')}>",
        text,
    )


class SlackWebhook(Channel):
    type = "slack"
    label = Text("Slack", "Slack")
    caveat = NOT_TRIED
    rates = ((1, 1),)
    has_mentions = True

    webhook: Url = secret_prop("Incoming webhook", "Webhook 地址")

    async def parts(self, message: Message) -> list[Part]:
        named = "".join("<!channel> " if each == "all" else f"<@{each}> " for each in message.mentions)
        texts = numbered(
            for_chat(message.titled_text), TEXT_CHARACTERS - len(named), lambda text: len(html.escape(text))
        )
        return [partial(self._post, ("" if at else named) + _mrkdwn(text)) for at, text in enumerate(texts)]

    async def _post(self, text: str) -> None:
        reply = await http.send(
            "POST", self.webhook, timeout_s=REQUEST_TIMEOUT_S, at_most_once=True, json={"text": text}
        )
        if reply.text.strip() != "ok":
            message = Text(
                "The reply is not one that Slack gives. Check the channel's address.",
                "收到的不是 Slack 的正常响应。请检查渠道的网址。",
            )
            raise UnsettledError("BAD_REPLY", message)
