"""Telling a workflow's `notify` channel of its waiting questions and its failed unattended runs."""

import asyncio
import logging
from functools import cache
from typing import Any

from sayso.errors import NotFoundError, SaysoError, StepError, UnsettledError
from sayso.service.address import public_url
from sayso.service.runs.results import result_of
from sayso.service.workspace import Workspace
from sayso.store import notices, questions, runs, workflows
from sayso.store.runs import Run
from sayso.text import Text

log = logging.getLogger(__name__)

FIRST_RETRY_S = 30
# With the delay doubling, the last comes after about 17 hours.
MAX_ATTEMPTS = 12
_SAID_CHARACTERS = 400


def send_notices(space: Workspace) -> None:
    @cache
    def channel_of(digest: str) -> str | None:
        return workflows.document(space.store, digest).get("notify")

    if seen := notices.unseen(space.store):
        wanted = [
            (row.subject, row.run_id, bool(channel_of(row.terms["document"])) and not row.terms["rehearsal"])
            for row in seen
        ]
        notices.add(space.store, wanted)
    for notice in notices.due(space.store):
        try:
            run = runs.get(space.store, notice.run_id)
        except NotFoundError:
            notices.take(space.store, notice)
        else:
            _send(space, notice, run, str(channel_of(run.terms.document)))


def _send(space: Workspace, notice: Any, run: Run, channel: str) -> None:
    from sayso.drivers.channels.channel import Message
    from sayso.drivers.channels.delivery import deliver

    if (worded := _worded(space, run, notice.subject)) is None:
        notices.take(space.store, notice)
        return
    is_mine = False

    async def claim() -> None:
        # As late as can be, so that a restart while waiting for the channel's turn loses nothing.
        nonlocal is_mine
        if not (is_mine := is_mine or notices.take(space.store, notice)):
            raise StepError("TAKEN", Text.plain(""))

    try:
        asyncio.run(deliver(space.store, channel, Message(worded[1], worded[0]), notice.subject, claim))
    except SaysoError as error:
        if not (is_mine or notices.take(space.store, notice)):
            return
        log.warning('Notifying "%s" of run %s failed: %s', channel, run.id, error)
        if not isinstance(error, UnsettledError) and notice.attempts + 1 < MAX_ATTEMPTS:
            asked_s = getattr(error, "retry_after_s", None) or 0
            notices.put_off(space.store, notice.subject, max(FIRST_RETRY_S * 2**notice.attempts, asked_s))


def _worded(space: Workspace, run: Run, subject: str) -> tuple[str, str] | None:
    """A title and a text, or None if it no longer needs anyone. A question's details stay behind the sign-in."""
    if subject == run.id:
        if run.status not in ("failed", "partial"):
            return None
        title = Text(f'A run of "{run.workflow}" failed', f"“{run.workflow}”运行失败")
        lines = [result_of(space, run).message[:_SAID_CHARACTERS]]
    else:
        asked = next((each for each in questions.open_in(space.store, [run.id]) if each.id == subject), None)
        if asked is None:
            return None
        title = Text(f'"{run.workflow}" is waiting for an answer', f"“{run.workflow}”正在等待处理")
        lines = [str(asked.question.message)[:_SAID_CHARACTERS]]
        if named := ", ".join([*asked.question.approvers, *asked.question.groups])[:_SAID_CHARACTERS]:
            lines.append(str(Text(f"For: {named}", f"处理人：{named}")))
    address = public_url(space)
    link = f"[{Text('Open it in Sayso', '在 Sayso 中查看')}]({address}/runs/{run.id})" if address else run.id
    return str(title), "\n\n".join([*lines, link])
