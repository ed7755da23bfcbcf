"""The service behind a connection."""

import asyncio

from sayso.drivers.services.dingtalk import DingTalkService
from sayso.drivers.services.feishu import FeishuService
from sayso.drivers.services.google import GoogleService
from sayso.drivers.services.microsoft import MicrosoftService
from sayso.drivers.services.service import Service
from sayso.drivers.signin.access import CONNECTIONS, Access, Hide, unsuited
from sayso.drivers.signin.sites import Site
from sayso.drivers.signin.vendors import Sftp
from sayso.store.database import Store

_BY_TYPE = {
    "microsoft": MicrosoftService,
    "google": GoogleService,
    "feishu": FeishuService,
    "dingtalk": DingTalkService,
}


async def open_service(store: Store, name: str, hide: Hide | None = None) -> Service:
    saved = await asyncio.to_thread(CONNECTIONS.open, store, name)
    if isinstance(saved, Sftp):
        from sayso.drivers.services.sftp import SftpService

        return SftpService(saved)
    if not isinstance(saved, Site) or saved.type not in _BY_TYPE or getattr(saved, "use", "files") != "files":
        raise unsuited(name)
    access = Access(store, name, saved, hide)
    await access.token()
    return _BY_TYPE[saved.type](access)
