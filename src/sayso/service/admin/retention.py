"""Removes runs that ended long ago, with their traces and files. Business keys are kept for ever."""

import os
import shutil
import time

from sayso.errors import RequestError
from sayso.service.workspace import Workspace
from sayso.store import mirror
from sayso.store.files import files_root
from sayso.store.retention import delete_ended_before
from sayso.text import Text

_DAY_S = 86_400


def keep_days() -> int | None:
    given = os.environ.get("SAYSO_KEEP_DAYS", "").strip()
    if given and not (given.isdecimal() and int(given)):
        message = Text(
            "SAYSO_KEEP_DAYS has to be a whole number of days, 1 or more.",
            "SAYSO_KEEP_DAYS 必须是不小于 1 的整数天数。",
        )
        raise RequestError("BAD_SETTING", message)
    return int(given) if given else None


def prune(space: Workspace, days: float) -> int:
    """Gives the number of runs removed."""
    removed = 0
    for id in delete_ended_before(space.store, time.time() - days * _DAY_S):
        shutil.rmtree(files_root(space.settings) / id, ignore_errors=True)
        mirror.remove(space.settings, id)
        removed += 1
    return removed


def apply_retention(space: Workspace) -> None:
    if days := keep_days():
        prune(space, days)
