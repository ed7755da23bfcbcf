"""Sends a message through a saved channel: within its rate, with every attachment, and no part twice."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from pydantic import BaseModel

from sayso.drivers.channels.channel import Channel, Message, Part
from sayso.drivers.channels.dingtalk import DingTalkNotice, DingTalkRobot
from sayso.drivers.channels.feishu import FeishuBot
from sayso.drivers.channels.links import link_to
from sayso.drivers.channels.others import AppriseService
from sayso.drivers.channels.slack import SlackWebhook
from sayso.drivers.channels.smtp import Email
from sayso.drivers.channels.wecom import WeComRobot
from sayso.drivers.connections import Connections
from sayso.drivers.prose import tables_apart
from sayso.drivers.signin.access import sign_in_for_mail
from sayso.errors import StepError, UnsettledError
from sayso.flow.values import digest
from sayso.store.database import Store
from sayso.store.files import RunFiles
from sayso.store.messages import parts_sent, record_part
from sayso.store.records import Records
from sayso.text import Text

MAX_ATTACHMENTS = 50
MAX_MENTIONS = 50
# The vendor counts a request when it arrives, which is a little after it was booked.
_MARGIN = 1.05

CHANNELS: Connections[Channel] = Connections(
    "channel",
    Text("channel", "渠道"),
    DingTalkRobot,
    DingTalkNotice,
    WeComRobot,
    FeishuBot,
    SlackWebhook,
    Email,
    AppriseService,
)


class _Turns(BaseModel):
    times: list[float]


_TURNS = Records("channel_turns", _Turns, Text("channel", "渠道"))


@dataclass(frozen=True)
class Sent:
    parts: int
    attached: list[str]
    linked: list[str]


async def deliver(
    store: Store,
    name: str,
    message: Message,
    key: str,
    claim: Callable[[], Awaitable[object]] | None = None,
    files: RunFiles | None = None,
) -> Sent:
    """Tried again with the same `key` and message, it sends only the parts that are not known to have arrived.

    `claim` is awaited just before anything can reach a person. `files` keeps the copies that links lead to.
    """
    channel = await asyncio.to_thread(CHANNELS.open, store, name)
    message = _suited(message, channel)
    await sign_in_for_mail(store, channel)
    carried = await asyncio.to_thread(channel.carried, message.files)
    linked = [file for file in message.files if file not in carried]
    assert files or not linked
    links = [await asyncio.to_thread(link_to, store, files, file) for file in linked if files]
    with channel.masking_errors():
        try:
            parts = await channel.parts(replace(message, text="\n\n".join([message.text, *links]), files=carried))
        except UnsettledError as error:
            # An upload that may have happened has still shown nobody anything.
            raise StepError(error.code, error.message, transient=error.transient) from None
        # Without these when empty, a message that an earlier release sent in part is still known.
        later = ("cc", "bcc", "reply_to", "sender", "bodies")
        content = {part: its for part, its in vars(message).items() if its or part not in later}
        identity = digest(key, name, content, len(parts))
        await _send(store, identity, parts, lambda: _wait_for_turn(store, name, channel), claim)
    return Sent(len(parts), [file.name for file in carried], [file.name for file in linked])


def _suited(message: Message, channel: Channel) -> Message:
    mentions = [
        "all" if each.lower() in ("all", "所有人") else each for each in (m.removeprefix("@") for m in message.mentions)
    ]
    fault = None
    if not (message.text.strip() or message.title or message.files):
        fault = Text("The message is empty.", "消息内容为空。")
    elif message.to and not channel.has_recipients:
        fault = Text(
            'This channel writes to everyone in it, so it takes no "to". Use "mentions" to call on someone.',
            "该渠道的消息所有成员都能看到，不能填写“to”。如需提醒某人请使用“mentions”。",
        )
    elif (message.cc or message.bcc or message.reply_to) and not channel.has_copies:
        fault = Text('Only email takes "cc", "bcc" and "reply_to".', "只有邮件可以填写“cc”“bcc”和“reply_to”。")
    elif len(message.files) > MAX_ATTACHMENTS or len(mentions) > MAX_MENTIONS:
        fault = Text(
            f"A message has up to {MAX_ATTACHMENTS} attachments and {MAX_MENTIONS} mentions.",
            f"一条消息最多带 {MAX_ATTACHMENTS} 个附件、提醒 {MAX_MENTIONS} 人。",
        )
    elif channel.has_mentions and (odd := [each for each in mentions if not re.fullmatch(r"[\w.@+-]{1,64}", each)]):
        fault = Text(f'"{odd[0]}" is not a user id or a mobile number.', f"“{odd[0]}”不是用户 ID 或手机号。")
    if fault:
        raise StepError("BAD_PROP", fault)
    named = "" if channel.has_mentions else " ".join(f"@{each}" for each in mentions)
    return replace(message, text=f"{tables_apart(message.text)}\n\n{named}".rstrip(), mentions=mentions)


async def _send(store: Store, identity: str, parts: list[Part], wait: Part, claim: Part | None) -> None:
    arrived = await asyncio.to_thread(parts_sent, store, identity)
    failures: list[StepError] = []
    for number, part in enumerate(parts, 1):
        if number in arrived:
            continue
        await wait()
        if claim:
            await claim()
        try:
            await part()
        except StepError as error:
            failures.append(error)
            # After one doubtful part the rest still go, or a person who finds it there and says "done" would lose them.
            if len(failures) > 1 or not isinstance(error, UnsettledError):
                break
        else:
            arrived.add(number)
            if len(parts) > 1:
                await asyncio.to_thread(record_part, store, identity, number)
    if not failures:
        return
    if len(parts) > 1:
        missing = ", ".join(str(number) for number in range(1, len(parts) + 1) if number not in arrived)
        failures[0].message += Text(
            f"Of the message's {len(parts)} parts, these are not known to have arrived: {missing}. "
            "Another try sends only those.",
            f"消息共 {len(parts)} 条，其中第 {missing} 条未确认送达。重试时只会发送这几条。",
        )
    raise failures[0]


async def _wait_for_turn(store: Store, name: str, channel: Channel) -> None:
    """Booked in the database, since every process and server counts against the same limit."""

    def book(turns: _Turns | None) -> _Turns:
        times = turns.times if turns else []
        free = [times[-count] + seconds * _MARGIN for count, seconds in channel.rates if len(times) >= count]
        return _Turns(times=[*times, max([time.time(), *free])][-max(count for count, _ in channel.rates) :])

    if channel.rates:
        booked = await asyncio.to_thread(_TURNS.change, store, name, book)
        await asyncio.sleep(booked.times[-1] - time.time())
