"""A Feishu or Lark group's custom bot. Only an app can send files, so it may be given one's credentials too."""

import base64
import hmac
import json
import time
from collections.abc import Sequence
from functools import partial
from typing import Any, Self
from urllib.parse import urljoin

from pydantic import model_validator

from sayso.drivers.channels.channel import (
    COPY_AGAIN,
    NOT_TRIED,
    Channel,
    Message,
    Part,
    Vendor,
    json_size,
    keyword_prop,
    numbered,
)
from sayso.drivers.connections import secret_prop
from sayso.drivers.prose import for_chat
from sayso.flow.props import Url, prop
from sayso.flow.values import File
from sayso.text import Text

REQUEST_BYTES = 20_000
FILE_BYTES = 30 * 2**20

FEISHU = Vendor(
    Text("Feishu", "飞书"),
    "code",
    "msg",
    rate_codes={11232: 60, 11233: 60, 230020: 60, 99991400: 60},
    remedies={
        19001: COPY_AGAIN,
        19021: Text("Check the signing secret, and this machine's clock.", "请检查签名密钥以及本机时钟。"),
        19022: Text("Add this machine's public address to the bot's list.", "请把本机的公网 IP 加入机器人的白名单。"),
        19024: Text("Set the bot's keyword on the channel.", "请在渠道中填写机器人的自定义关键词。"),
    },
)
_FOR_FILES = Text("Only to send files as files, not as links.", "仅在需要直接发送文件（而不是链接）时填写。")


def _inert(text: str) -> str:
    """A card obeys tags such as <at id=all>, wherever they came from."""
    return text.replace("<", "&#60;")


class FeishuBot(Channel):
    type = "feishu"
    label = Text("Feishu bot", "飞书群机器人")
    caveat = NOT_TRIED
    rates = ((100, 60), (5, 1))
    has_mentions = True

    webhook: Url = secret_prop("Webhook", "Webhook 地址")
    secret: str | None = secret_prop("Signing secret", "签名密钥", None)
    keyword: str = keyword_prop()
    app_id: str | None = prop("App id", "App ID", None, help=_FOR_FILES)
    app_secret: str | None = secret_prop("App secret", "App Secret", None)
    chat_id: str | None = prop("Chat id", "群 ID", None, help=Text("Starts with oc_", "以 oc_ 开头"))

    @model_validator(mode="after")
    def _has_whole_app(self) -> Self:
        if any(given := (self.app_id, self.app_secret, self.chat_id)) and not all(given):
            raise ValueError(
                Text(
                    "give all of app_id, app_secret and chat_id, or none", "app_id、app_secret 和 chat_id 需要同时填写"
                )
            )
        return self

    def carried(self, files: Sequence[File]) -> list[File]:
        return [file for file in files if self.app_id and 0 < file.size <= FILE_BYTES]

    async def parts(self, message: Message) -> list[Part]:
        named = " ".join(f"<at id={each}></at>" for each in message.mentions)
        # Feishu promises to look for the keyword in a title, but not in a card's body.
        title = message.title if self.keyword in message.title else f"{self.keyword} {message.title}".strip()
        header = {"header": {"title": {"tag": "plain_text", "content": title}}} if title else {}
        room = REQUEST_BYTES - 400 - json_size(title + named)
        parts: list[Part] = []
        for text in numbered(
            for_chat(message.text) or message.title or (named and message.headline),
            room,
            lambda text: json_size(_inert(text)),
        ):
            element = {"tag": "markdown", "content": f"{_inert(text)}\n\n{'' if parts else named}".rstrip()}
            parts.append(partial(self._post, {"schema": "2.0", **header, "body": {"elements": [element]}}))
        return parts + (await self._file_parts(message.files) if message.files else [])

    async def _post(self, card: dict[str, Any]) -> None:
        signed = {}
        if self.secret:
            timestamp = str(int(time.time()))
            # Unlike DingTalk's, the text to sign is the key, and the message is empty.
            signature = hmac.digest(f"{timestamp}\n{self.secret}".encode(), b"", "sha256")
            signed = {"timestamp": timestamp, "sign": base64.b64encode(signature).decode()}
        await FEISHU.call("POST", self.webhook, json={**signed, "msg_type": "interactive", "card": card})

    async def _file_parts(self, files: Sequence[File]) -> list[Part]:
        api = urljoin(self.webhook, "/open-apis")
        app = {"app_id": self.app_id, "app_secret": self.app_secret}
        token = (await FEISHU.call("POST", f"{api}/auth/v3/tenant_access_token/internal", json=app))[
            "tenant_access_token"
        ]
        post = partial(FEISHU.call, "POST", headers={"Authorization": f"Bearer {token}"})
        parts: list[Part] = []
        for file in files:
            described, content = {"file_type": "stream", "file_name": file.name}, (file.name, file.path.read_bytes())
            key = (await post(f"{api}/im/v1/files", data=described, files={"file": content}))["data"]["file_key"]
            body = {"receive_id": self.chat_id, "msg_type": "file", "content": json.dumps({"file_key": key})}
            parts.append(partial(post, f"{api}/im/v1/messages?receive_id_type=chat_id", json=body))
        return parts
