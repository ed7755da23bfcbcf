"""DingTalk: a group's custom robot, and an app's work notices."""

import base64
import hmac
import time
from collections.abc import Sequence
from functools import partial
from typing import Any

from sayso.drivers.channels.channel import (
    COPY_AGAIN,
    NOT_TRIED,
    Channel,
    Message,
    Part,
    Vendor,
    json_size,
    keyword_prop,
    no_recipients,
    numbered,
)
from sayso.drivers.connections import Names, secret_prop
from sayso.drivers.prose import for_chat
from sayso.flow.props import Url, prop
from sayso.flow.values import File
from sayso.text import Text

ROBOT_REQUEST_BYTES = 20_000
NOTICE_BYTES = 2048
NOTICE_FILE_BYTES = 10 * 2**20
NOTICE_RECIPIENTS = 100
# A token lasts two hours from each time that it is asked for, and asking too often is itself limited.
_TOKEN_KEPT_S = 600
_NOTICE_SUFFIXES = (".doc", ".docx", ".xls", ".xlsx", ".ppt", ".pptx", ".zip", ".pdf", ".rar")

DINGTALK = Vendor(
    Text("DingTalk", "钉钉"),
    "errcode",
    "errmsg",
    rate_codes={410100: 600, 130101: 600, 660026: 60, 90018: 1, 143103: 60, 143104: 60},
    remedies={
        310000: Text(
            "Check the robot's security settings: its secret, keyword and allowed addresses, and this machine's clock.",
            "请检查机器人的安全设置（加签密钥、关键词、IP 白名单）以及本机时钟。",
        ),
        300005: COPY_AGAIN,
        400101: COPY_AGAIN,
        400102: Text("Ask the group's admin to turn the robot on.", "请群管理员启用机器人。"),
    },
)

_tokens: dict[tuple[str, str, str], tuple[str, float]] = {}


def _markdown(text: str) -> str:
    """DingTalk joins lines that do not end in two spaces."""
    return for_chat(text).replace("\n", "  \n")


class DingTalkRobot(Channel):
    type = "dingtalk"
    label = Text("DingTalk robot", "钉钉群机器人")
    caveat = NOT_TRIED
    rates = ((20, 60),)
    has_mentions = True

    webhook: Url = secret_prop("Webhook", "Webhook 地址")
    secret: str | None = secret_prop("Signing secret", "加签密钥", None, Text("Starts with SEC", "以 SEC 开头"))
    keyword: str = keyword_prop()

    async def parts(self, message: Message) -> list[Part]:
        people = [each for each in message.mentions if each != "all"]
        mobiles = [each for each in people if each.startswith("+") or (each.isdecimal() and len(each) == 11)]
        at = {
            "atMobiles": mobiles,
            "atUserIds": [each for each in people if each not in mobiles],
            "isAtAll": "all" in message.mentions,
        }
        # A mention counts only if the text has it too.
        named = "".join(f" @{each}" for each in people)
        room = ROBOT_REQUEST_BYTES - 200 - json_size(message.headline + self.keyword + str(at) + named)
        bodies: list[dict[str, Any]] = []
        for text in numbered(_markdown(message.titled_text), room, json_size):
            ending = ("" if self.keyword in text else self.keyword) + ("" if bodies else named)
            markdown = {"title": message.headline, "text": f"{text}\n\n{ending.strip()}".rstrip()}
            bodies.append({"msgtype": "markdown", "markdown": markdown} | ({} if bodies else {"at": at}))
        return [partial(self._post, body) for body in bodies]

    async def _post(self, body: dict[str, Any]) -> None:
        signed = {}
        if self.secret:
            timestamp = str(int(time.time() * 1000))
            signature = hmac.digest(self.secret.encode(), f"{timestamp}\n{self.secret}".encode(), "sha256")
            signed = {"timestamp": timestamp, "sign": base64.b64encode(signature).decode()}
        await DINGTALK.call("POST", self.webhook, params=signed, json=body)


class DingTalkNotice(Channel):
    type = "dingtalk_notice"
    label = Text("DingTalk work notice", "钉钉工作通知")
    caveat = NOT_TRIED
    rates = ((20, 1),)
    has_recipients = True

    app_key: str = prop("App key (client id)", "AppKey（Client ID）")
    app_secret: str = secret_prop("App secret", "AppSecret（Client Secret）")
    agent_id: int = prop("Agent id", "AgentId")
    to: Names = prop("To", "默认收件人", [], help=Text('User ids, or "all"', "用户 ID，或“all”（全员）"))
    api_url: Url = prop("Address of the API", "接口地址", "https://oapi.dingtalk.com")

    def carried(self, files: Sequence[File]) -> list[File]:
        return [f for f in files if 0 < f.size <= NOTICE_FILE_BYTES and f.name.lower().endswith(_NOTICE_SUFFIXES)]

    async def parts(self, message: Message) -> list[Part]:
        people = message.to or self.to
        if not people:
            raise no_recipients()
        title = message.headline[:60]
        contents: list[dict[str, Any]] = [
            {"msgtype": "markdown", "markdown": {"title": title, "text": text}}
            for text in numbered(_markdown(message.titled_text), NOTICE_BYTES - 70 - json_size(title), json_size)
        ]
        token = {"access_token": await self._token()}
        for file in message.files:
            media = {"media": (file.name, file.path.read_bytes())}
            uploaded = await DINGTALK.call(
                "POST", self._at("media/upload"), params=token | {"type": "file"}, files=media
            )
            contents.append({"msgtype": "file", "file": {"media_id": uploaded["media_id"]}})
        audiences: list[dict[str, Any]] = [
            {"userid_list": ",".join(people[at : at + NOTICE_RECIPIENTS])}
            for at in range(0, len(people), NOTICE_RECIPIENTS)
        ]
        send = partial(DINGTALK.call, "POST", self._at("topapi/message/corpconversation/asyncsend_v2"), params=token)
        return [
            partial(send, json={"agent_id": self.agent_id, **audience, "msg": content})
            for audience in ([{"to_all_user": True}] if "all" in people else audiences)
            for content in contents
        ]

    def _at(self, path: str) -> str:
        return f"{self.api_url.rstrip('/')}/{path}"

    async def _token(self) -> str:
        app = (self.api_url, self.app_key, self.app_secret)
        if app not in _tokens or _tokens[app][1] < time.time():
            given = await DINGTALK.call(
                "GET", self._at("gettoken"), params={"appkey": self.app_key, "appsecret": self.app_secret}
            )
            _tokens[app] = given["access_token"], time.time() + _TOKEN_KEPT_S
        return _tokens[app][0]
