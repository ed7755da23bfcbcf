"""Telegram, Teams, Discord, ntfy and the other services that Apprise reaches."""

import asyncio
import re
from collections.abc import Sequence
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from pydantic import field_validator

from sayso.drivers.channels.channel import Channel, Message, Part, numbered
from sayso.drivers.connections import secret_prop
from sayso.drivers.outbound import check_host
from sayso.drivers.prose import for_chat
from sayso.errors import UnsettledError
from sayso.flow.values import File
from sayso.text import Text

# Apprise takes their 200 for success, whatever its body says.
_HAVE_OWN_TYPE = {"dingtalk": "dingtalk", "wecombot": "wecom", "feishu": "feishu", "lark": "feishu"}


def _calling_nobody(text: str) -> str:
    """Discord and its like read these in a message as a call to a whole room. A zero-width space makes them words."""
    return re.sub(r"@(?=(?:everyone|here|channel|all|room)\b(?!\.\w))|(?<=<)[@!]", "\\g<0>\u200b", text)


def _service(url: str) -> Any:
    from apprise import Apprise

    return Apprise.instantiate(url)


class AppriseService(Channel):
    type = "apprise"
    label = Text("Another service (Apprise)", "其他服务（Apprise）")

    url: str = secret_prop(
        "Apprise URL", "Apprise 地址", help=Text("Such as tgram://TOKEN/CHAT", "例如 tgram://TOKEN/CHAT")
    )

    @field_validator("url")
    @classmethod
    def _is_known(cls, url: str) -> str:
        if (service := _service(url)) is None:
            raise ValueError(Text("Apprise does not know this kind of URL", "Apprise 无法识别这个地址"))
        if own := _HAVE_OWN_TYPE.get(service.url(privacy=True).partition(":")[0]):
            raise ValueError(
                Text(f'use the type "{own}", which notices its errors', f"请改用“{own}”类型，它能识别发送错误")
            )
        return url

    def carried(self, files: Sequence[File]) -> list[File]:
        return [file for file in files if file.size] if _service(self.url).attachment_support else []

    async def parts(self, message: Message) -> list[Part]:
        service = _service(self.url)
        # A hosted service has an address of its own, and its URL has a token where the host would be.
        hosted = urlsplit(str(getattr(service, "notify_url", ""))).hostname
        await check_host(hosted if hosted and "{" not in hosted else service.host)
        service.retry = 0
        # Sent one by one, so that it is known which arrived. The room left over is for markup and the title.
        room = max(int(service.body_maxlen * 0.8) - len(message.title), 40)
        texts = numbered(_calling_nobody(for_chat(message.text) or message.title), room, len)
        sends = [(text, None) for text in texts] + [(file.name, file) for file in message.files]
        return [
            partial(asyncio.to_thread, self._notify, service, _calling_nobody(message.title), *each) for each in sends
        ]

    def _notify(self, service: Any, title: str, text: str, file: File | None) -> None:
        from apprise import Apprise
        from apprise.attachment.memory import AttachMemory

        attach = file and AttachMemory(content=file.path.read_bytes(), name=file.name)  # type: ignore[no-untyped-call]
        result = Apprise(service).notify(text, title, body_format="markdown", attach=attach)
        if not result:
            said = " ".join(entry.message for entry in result.logs())
            message = Text(
                f"{service.service_name} did not confirm it. {said}", f"{service.service_name} 未确认收到。{said}"
            )
            # Apprise does not tell a refusal from a lost reply.
            raise UnsettledError("CHANNEL_FAILED", message)
