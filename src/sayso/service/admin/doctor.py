"""Looks an installation over. It changes nothing, and contacts only the database and the file storage."""

import os
import shutil
from collections.abc import Callable, Iterator
from typing import Literal

from pydantic import BaseModel

from sayso.drivers import autostart
from sayso.errors import SaysoError
from sayso.service import schedules
from sayso.service.admin import retention
from sayso.service.workspace import Workspace
from sayso.store import executors, mirror, secrets
from sayso.text import Text

State = Literal["ok", "note", "problem"]
Looks = Iterator[tuple[State, Text]]

_ENOUGH_DISK_BYTES = 10**9


class Finding(BaseModel):
    subject: str
    state: State
    message: str


def _database(space: Workspace) -> Looks:
    store = space.store
    where = store.engine.url.render_as_string(hide_password=True)
    store.check_integrity()
    yield "ok", Text(f"Database: {where}", f"数据库：{where}")


def _files(space: Workspace) -> Looks:
    settings = space.settings
    free = shutil.disk_usage(settings.home).free
    if free < _ENOUGH_DISK_BYTES:
        yield (
            "problem",
            Text(
                "Under 1 GB of disk is free. Make room, or run: sayso prune",
                "磁盘剩余空间不足 1 GB。请清理，或运行 sayso prune。",
            ),
        )
    else:
        yield "ok", Text(f"Free disk: {free / 1e9:.0f} GB", f"磁盘剩余：{free / 1e9:.0f} GB")
    mirror.pull(settings, "doctor")
    retention.keep_days()
    if settings.database_url and not settings.files:
        yield (
            "note",
            Text(
                "Machines of a fleet need SAYSO_FILES to share their files.",
                "多台机器需要设置 SAYSO_FILES 来共享文件。",
            ),
        )
    for folder in settings.folders:
        if not (folder.is_dir() and os.access(folder, os.R_OK)):
            yield (
                "problem",
                Text(
                    f"{folder}, in SAYSO_FOLDERS, is not a folder that can be read.",
                    f"SAYSO_FOLDERS 中的 {folder} 不是可读取的文件夹。",
                ),
            )


def _secrets(space: Workspace) -> Looks:
    count = len(secrets.values(space.store))
    yield "ok", Text(f"Secrets that can be read: {count}", f"可读取的密钥：{count} 个")


def _schedules(space: Workspace) -> Looks:
    on = [view for view in schedules.views(space) if view.is_on]
    if executors.someone_serves(space.store):
        yield "ok", Text("A server or worker is running.", "服务正在运行。")
    else:
        yield (
            "problem" if on else "note",
            Text(
                "No server is running, so no schedule fires. Run: sayso", "服务未运行，定时任务不会触发。请运行：sayso"
            ),
        )
    yield from (("note", Text.plain(f"{view.workflow}: {view.warning}")) for view in on if view.warning)
    if on and space.store.is_embedded and not autostart.is_on():
        yield (
            "note",
            Text(
                "For schedules to outlive a restart, run: sayso autostart on",
                "要让定时任务在重启后继续，请运行：sayso autostart on",
            ),
        )


def _model(space: Workspace) -> Looks:
    from sayso.models import choose, is_available

    if is_available(space.store):
        name = choose(space.store).name
        yield "ok", Text(f"Model (not contacted): {name}", f"模型（未连接测试）：{name}")
    else:
        yield (
            "note",
            Text(
                "No model is set, so the assistant is off. See: sayso model --help",
                "尚未设置模型，助手不可用。参见：sayso model --help",
            ),
        )


def _browser(_: Workspace) -> Looks:
    from sayso.drivers.screens.browser.launch import installed_browser

    if browser := installed_browser():
        yield "ok", Text(f"Browser: {browser}", f"浏览器：{browser}")
    else:
        yield (
            "note",
            Text(
                "Browser steps need Chrome, Edge or Chromium, and none was found.",
                "浏览器步骤需要 Chrome、Edge 或 Chromium，但没有找到。",
            ),
        )


def examine(space: Workspace) -> list[Finding]:
    looks: list[Callable[[Workspace], Looks]] = [_database, _files, _secrets, _schedules, _model, _browser]
    findings = []
    for look in looks:
        subject = look.__name__.lstrip("_")
        try:
            for state, message in look(space):
                findings.append(Finding(subject=subject, state=state, message=str(message)))
        except SaysoError as error:
            findings.append(Finding(subject=subject, state="problem", message=str(error.message)))
            if look is _database:
                break
    return findings
