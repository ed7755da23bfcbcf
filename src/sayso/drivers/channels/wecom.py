"""A WeCom group's robot."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from sayso.drivers.channels.channel import COPY_AGAIN, NOT_TRIED, Channel, Message, Part, Vendor, numbered
from sayso.drivers.connections import secret_prop
from sayso.drivers.prose import byte_size, for_chat
from sayso.flow.props import Url
from sayso.flow.values import File
from sayso.text import Text

MARKDOWN_BYTES = 4096
SMALLEST_FILE_BYTES, LARGEST_FILE_BYTES = 6, 20 * 2**20

WECOM = Vendor(
    Text("WeCom", "企业微信"),
    "errcode",
    "errmsg",
    rate_codes={45009: 60, 45033: 1},
    remedies={93000: COPY_AGAIN},
)


def _inert(text: str) -> str:
    """<@name> in a cell or a reply would mention someone."""
    return text.replace("<@", "<\u200b@")


class WeComRobot(Channel):
    type = "wecom"
    label = Text("WeCom robot", "企业微信群机器人")
    caveat = NOT_TRIED
    rates = ((20, 60),)
    has_mentions = True

    webhook: Url = secret_prop("Webhook", "Webhook 地址")

    def carried(self, files: Sequence[File]) -> list[File]:
        return [file for file in files if SMALLEST_FILE_BYTES <= file.size <= LARGEST_FILE_BYTES]

    async def parts(self, message: Message) -> list[Part]:
        text = _inert(for_chat(message.titled_text))
        bodies: list[dict[str, Any]] = [
            {"msgtype": "markdown", "markdown": {"content": each}} for each in numbered(text, MARKDOWN_BYTES, byte_size)
        ]
        for file in message.files:
            address, media = self.webhook.replace("/send?", "/upload_media?"), (file.name, file.path.read_bytes())
            uploaded = await WECOM.call("POST", address, params={"type": "file"}, files={"media": media})
            bodies.append({"msgtype": "file", "file": {"media_id": uploaded["media_id"]}})
        if message.mentions:
            # Only a plain message can mention everyone, or someone by mobile number.
            mobiles = [each for each in message.mentions if each.isdecimal() and len(each) == 11]
            people = ["@all" if each == "all" else each for each in message.mentions if each not in mobiles]
            plain = {"content": _inert(message.headline), "mentioned_list": people, "mentioned_mobile_list": mobiles}
            bodies.append({"msgtype": "text", "text": plain})
        return [partial(WECOM.call, "POST", self.webhook, json=body) for body in bodies]
