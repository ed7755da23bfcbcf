"""What every type of channel does: turn a message into the requests that carry it."""

import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from sayso.drivers import http
from sayso.drivers.connections import Connection
from sayso.drivers.prose import pieces
from sayso.errors import StepError, UnsettledError
from sayso.flow.props import prop
from sayso.flow.values import File
from sayso.text import Text

REQUEST_TIMEOUT_S = 60
MAX_TEXT_PARTS = 20
NOT_TRIED = Text(
    "Built from the vendor's documentation, and not tried on the live service.",
    "按厂商文档实现，尚未在真实服务上试过。",
)

COPY_AGAIN = Text("Copy the webhook from the robot's settings again.", "请重新从机器人设置中复制 Webhook。")

# One request that people will see the result of.
Part = Callable[[], Awaitable[object]]


@dataclass(frozen=True)
class Message:
    text: str
    title: str = ""
    files: Sequence[File] = ()
    to: Sequence[str] = ()
    mentions: Sequence[str] = ()
    cc: Sequence[str] = ()
    bcc: Sequence[str] = ()
    reply_to: Sequence[str] = ()
    # For a mail that was written elsewhere: its own sender, and its "plain" or "html" bodies, sent as they are.
    sender: str = ""
    bodies: Mapping[str, str] | None = None

    @property
    def headline(self) -> str:
        """For a subject, or a notification's preview."""
        first = next((line for line in self.text.splitlines() if line.strip() and not line.startswith("|")), "")
        return self.title or first.strip("#*> \t")[:60] or ", ".join(file.name for file in self.files)[:60] or "Sayso"

    @property
    def titled_text(self) -> str:
        return f"### {self.title}\n\n{self.text}" if self.title else self.text


class Channel(Connection):
    # At most so many messages in so many seconds.
    rates: ClassVar[tuple[tuple[int, float], ...]] = ()
    has_recipients: ClassVar[bool] = False
    has_copies: ClassVar[bool] = False
    has_mentions: ClassVar[bool] = False

    def carried(self, files: Sequence[File]) -> list[File]:
        """The files that it can send itself. The rest go as links."""
        return []

    async def parts(self, message: Message) -> list[Part]:
        """May sign in and upload, but must show nothing to anyone yet."""
        raise NotImplementedError


def no_recipients() -> StepError:
    return StepError("MISSING_PROP", Text('Give "to" on the node or the channel.', "请在节点或渠道上填写“to”。"))


def keyword_prop() -> Any:
    help = Text("If the robot demands one. It is added where missing.", "机器人设置了关键词时填写，缺少时会自动补上。")
    return prop("Keyword", "自定义关键词", "", max_length=100, help=help)


def json_size(text: str) -> int:
    """For a limit on the whole request, in which a line break takes two bytes."""
    return len(json.dumps(text, ensure_ascii=False).encode()) - 2


def numbered(text: str, limit: int, size: Callable[[str], int]) -> list[str]:
    """The text in pieces that fit, marked so that a reader can tell whether one is missing."""
    found = pieces(text, limit - size("\n\n(20/20)"), size)
    if len(found) > MAX_TEXT_PARTS:
        message = Text(
            f"The text would take {len(found)} messages, and the limit is {MAX_TEXT_PARTS}. Attach it as a file.",
            f"这段内容需要拆成 {len(found)} 条消息，超过 {MAX_TEXT_PARTS} 条的上限。请改为附件发送。",
        )
        raise StepError("TOO_LARGE", message)
    return found if len(found) < 2 else [f"{piece}\n\n({at}/{len(found)})" for at, piece in enumerate(found, 1)]


@dataclass(frozen=True)
class Vendor:
    """A service that answers 200 and puts its error code in the body."""

    name: Text
    code_key: str
    reason_key: str
    # How long to wait after each code for "too fast".
    rate_codes: Mapping[int, float]
    remedies: Mapping[int, Text]

    async def call(self, method: str, url: str, **content: Any) -> dict[str, Any]:
        # Feishu gives some codes with a 400.
        reply = await http.send(method, url, timeout_s=REQUEST_TIMEOUT_S, at_most_once=True, allowed=(400,), **content)
        body = reply.parsed()
        if not isinstance(body, dict) or not str(body.get(self.code_key)).removeprefix("-").isdecimal():
            message = Text(
                f"The reply is not one that {self.name.en} gives. Check the channel's address.",
                f"收到的不是{self.name.zh}的正常响应。请检查渠道的网址。",
            )
            raise (StepError if reply.status == 400 else UnsettledError)("BAD_REPLY", message)
        if (code := int(body[self.code_key])) == 0:
            return body
        reason = body.get(self.reason_key, "")
        message = Text(f"{self.name.en} answered {code}: {reason}.", f"{self.name.zh}返回 {code}：{reason}。")
        message += self.remedies.get(code, Text("", ""))
        if code in self.rate_codes:
            raise StepError("RATE_LIMITED", message, transient=True, retry_after_s=self.rate_codes[code], halts="batch")
        # "System busy" is their 5xx.
        raise (UnsettledError if code == -1 else StepError)("CHANNEL_REFUSED", message, transient=code == -1)
