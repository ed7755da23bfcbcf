"""Telling people of the questions that wait for them, and a workflow's channel of its failed unattended runs."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from sayso.errors import NotFoundError, SaysoError, StepError, UnsettledError
from sayso.service.accounts import team_settings
from sayso.service.accounts.directory import Directory
from sayso.service.actors import Actor
from sayso.service.address import public_url
from sayso.service.runs.deciders import Deciders, waiting_for
from sayso.service.runs.results import result_of
from sayso.service.workspace import Workspace
from sayso.store import notices, questions, runs, workflows
from sayso.store.questions import Asked
from sayso.store.runs import Run
from sayso.text import Text

log = logging.getLogger(__name__)

FIRST_RETRY_S = 30
# With the delay doubling, the last comes after about 17 hours.
MAX_ATTEMPTS = 12
_SAID_CHARACTERS = 400


# More of one step's questions than this, for the same people, are told in one message.
_TOLD_SINGLY = 3


@dataclass(frozen=True)
class _Letter:
    run_id: str
    channel: str
    title: Text
    # The step that asks, or None for a failure.
    node: str | None = None
    people: tuple[Actor, ...] = ()
    # A channel of the whole team's tells only people.
    is_personal: bool = False


def send_notices(space: Workspace) -> None:
    store = space.store

    @cache
    def channel_of(digest: str) -> str | None:
        return workflows.document(store, digest).get("notify")

    team_channel = cache(lambda: team_settings(space).notice_channel)
    if seen := notices.unseen(store):
        asked_as = {each.id: each for each in questions.with_ids(store, [row.subject for row in seen])}
        planned: list[tuple[str, str, float | None]] = []
        for row in seen:
            asked = asked_as.get(row.subject)
            is_wanted = (channel_of(row.terms["document"]) or (asked and team_channel())) and not row.terms["rehearsal"]
            planned.append((row.subject, row.run_id, time.time() if is_wanted else None))
            planned += _follow_ups(asked) if asked and is_wanted else ()
        notices.add(store, planned)

    people, asked_in = Directory(store), cache(partial(questions.of_run, store))
    letters: dict[_Letter, list[tuple[Any, str]]] = defaultdict(list)
    for notice in notices.due(store):
        try:
            run = runs.get(store, notice.run_id)
        except NotFoundError:
            notices.take(store, notice)
            continue
        own, (id, _, stage) = channel_of(run.terms.document), notice.subject.partition(" ")
        asked = next((each for each in asked_in(run.id) if each.id == id and each.is_open), None)
        if id == run.id and own and run.status in ("failed", "partial"):
            title = Text(f'A run of "{run.workflow}" failed', f"“{run.workflow}”运行失败")
            letters[_Letter(run.id, own, title)].append((notice, result_of(space, run).message[:_SAID_CHARACTERS]))
        elif asked and (channel := own or team_channel()):
            deciders = tuple(Deciders(people, run, asked, partial(asked_in, run.id)).everyone())
            letter = _Letter(run.id, channel, _title(run, stage), asked.node, deciders, not own)
            letters[letter].append((notice, _about(asked)))
        else:
            notices.take(store, notice)
    for letter, due in letters.items():
        for together in [due] if len(due) > _TOLD_SINGLY else [[each] for each in due]:
            _send(space, people, letter, [notice for notice, _ in together], together[0][1])


def _follow_ups(asked: Asked) -> Iterator[tuple[str, str, float]]:
    for stage, after_s in (("remind", asked.question.remind_after_s), ("escalate", asked.question.escalate_after_s)):
        if after_s:
            yield f"{asked.id} {stage}", asked.run_id, asked.asked_at + after_s


def _title(run: Run, stage: str) -> Text:
    name = run.workflow
    return {
        "remind": Text(f'Reminder: "{name}" is still waiting', f"提醒：“{name}”仍在等待处理"),
        "escalate": Text(f'Escalated: "{name}" was not decided in time', f"已上报：“{name}”逾期未处理"),
    }.get(stage, Text(f'"{name}" is waiting for an answer', f"“{name}”正在等待处理"))


def _about(asked: Asked) -> str:
    """A question's details stay behind the sign-in."""
    lines = [str(asked.question.message)[:_SAID_CHARACTERS]]
    if named := ", ".join(waiting_for(asked))[:_SAID_CHARACTERS]:
        lines.append(str(Text(f"For: {named}", f"处理人：{named}")))
    return "\n\n".join(lines)


def _send(space: Workspace, people: Directory, letter: _Letter, due: list[Any], words: str) -> None:
    from sayso.drivers.channels.channel import Message
    from sayso.drivers.channels.delivery import CHANNELS, MAX_MENTIONS, deliver

    mine: list[Any] = []

    def take() -> bool:
        mine[:] = mine or [notice for notice in due if notices.take(space.store, notice)]
        return bool(mine)

    async def claim() -> None:
        # As late as can be, so that a restart while waiting for the channel's turn loses nothing.
        if not take():
            raise StepError("TAKEN", Text.plain(""))

    address, page = public_url(space), "inbox" if due[1:] else f"runs/{letter.run_id}"
    link = f"[{Text('Open it in Sayso', '在 Sayso 中查看')}]({address}/{page})" if address else letter.run_id
    more = [str(Text(f"And {len(due) - 1} more like it.", f"另有 {len(due) - 1} 项同类待办。"))] if due[1:] else []
    try:
        channel, profiles = CHANNELS.open(space.store, letter.channel), map(people.profile, letter.people)
        handles = [handle for each in profiles if (handle := each.email if channel.type == "email" else each.chat_id)]
        if letter.is_personal and channel.has_recipients and not handles:
            take()
            return
        to, mentions = (handles, []) if channel.has_recipients else ([], handles[:MAX_MENTIONS])
        message = Message("\n\n".join([words, *more, link]), str(letter.title), to=to, mentions=mentions)
        asyncio.run(deliver(space.store, letter.channel, message, due[0].subject, claim))
    except SaysoError as error:
        if take():
            log.warning('Notifying "%s" of run %s failed: %s', letter.channel, letter.run_id, error)
        for notice in mine:
            if not isinstance(error, UnsettledError) and notice.attempts + 1 < MAX_ATTEMPTS:
                asked_s = getattr(error, "retry_after_s", None) or 0
                notices.put_off(space.store, notice.subject, max(FIRST_RETRY_S * 2**notice.attempts, asked_s))
