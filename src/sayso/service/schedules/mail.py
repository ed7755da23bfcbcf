"""Starts a run for each mail that arrives in a watched mailbox."""

import asyncio
import secrets
import shutil
from collections.abc import Iterator
from typing import Any

from sayso.drivers.outbound import check_host
from sayso.errors import RequestError
from sayso.flow.inputs import MAIL_INPUTS
from sayso.service.errors import as_refusal
from sayso.service.schedules.triggered import pinned_by, start_triggered
from sayso.service.workspace import Workspace
from sayso.store import schedules
from sayso.store.files import RunFiles
from sayso.store.schedules import Schedule

_AT_ONE_LOOK = 100


def _watches(space: Workspace, schedule: Schedule) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each under the name that its place is kept by."""
    for node in pinned_by(schedule).document(space).nodes:
        if node.type == "trigger_mail":
            props = {"folder": "INBOX", "sender": "", "subject": ""} | node.props
            yield f"mail\n{props['mailbox']}\n{props['folder']}\n{node.id}", props


def mail_to_leave_alone(space: Workspace, schedule: Schedule) -> dict[str, str]:
    """Where each folder ends when it is turned on. If it was on already, mail that waits is still taken."""
    places, earlier = {}, schedules.seen(space.store, schedule.workflow)
    for name, props in _watches(space, schedule):
        from sayso.drivers.mailboxes import open_mailbox

        with as_refusal():
            end = asyncio.run(asyncio.run(open_mailbox(space.store, props["mailbox"])).end_of(props["folder"]))
        is_same = earlier.get(name, "").startswith(f"{end.numbering}:")
        places[name] = earlier[name] if is_same else f"{end.numbering}:{end.id}"
    return places


def watch_mail(space: Workspace) -> None:
    for schedule in schedules.watching(space.store):
        notice, watches = None, list(_watches(space, schedule))
        for name, props in watches:
            try:
                with as_refusal():
                    _take_arrivals(space, schedule, name, props)
            except RequestError as error:
                notice = error.message.to_json()
        if watches and notice != schedule.notice and (notice or schedule.next_at is None):
            schedules.change(space.store, schedule, notice=notice)


def _take_arrivals(space: Workspace, schedule: Schedule, name: str, props: dict[str, Any]) -> None:
    from sayso.drivers.mailboxes import Place, Wanted, open_mailbox

    if (stamp := schedules.seen(space.store, schedule.workflow).get(name)) is None:
        # It was turned off meanwhile.
        return
    mailbox = asyncio.run(open_mailbox(space.store, props["mailbox"]))
    asyncio.run(check_host(mailbox.host))
    wanted = Wanted(props["folder"], False, str(props["sender"]), str(props["subject"]), None, _AT_ONE_LOOK)
    files = RunFiles(space.settings, f"mail-{secrets.token_hex(8)}")
    try:
        for place, mail in mailbox.arrivals(wanted, Place(*map(int, stamp.split(":"))), files):
            stamp = f"{place.numbering}:{place.id}"
            if mail:
                # The run starts before the place moves on: after a crash between the two, its key gives the same run.
                _start(space, schedule, f"{props['mailbox']}\n{props['folder']}\n{stamp}", mail)
            schedules.mark_seen(space.store, schedule.workflow, name, stamp)
    finally:
        shutil.rmtree(files.folder, ignore_errors=True)


def _start(space: Workspace, schedule: Schedule, event: str, mail: dict[str, Any]) -> None:
    try:
        start_triggered(space, schedule, "mail", event, given={name: mail[name] for name in MAIL_INPUTS})
    except RequestError as error:
        # It has its run, which was started with other settings.
        if error.code != "KEY_REUSED":
            raise
