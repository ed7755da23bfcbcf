"""A run's desktop window or Android device. These outlive Sayso, so after a crash they are only found again."""

import contextlib
import socket
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

from sayso.nodes import Step, StepError, Text
from sayso.nodes.screens.acting import patience_s

if TYPE_CHECKING:
    from sayso.drivers.screens.android import Android
    from sayso.drivers.screens.desktop import Desktop


async def desktop_of(step: Step) -> "Desktop":
    from sayso.drivers.screens.desktop import Desktop

    await step.hold(f"desktop:{socket.gethostname()}")
    return await step.session("desktop", lambda: contextlib.nullcontext(Desktop()))


async def window_of(step: Step) -> "Desktop":
    if (kept := step.recall("desktop")) is None:
        message = Text(
            "No window is chosen. Put a desktop_launch or desktop_window node before this one.",
            "还没有选定窗口。请在此节点前添加 desktop_launch 或 desktop_window 节点。",
        )
        raise StepError("WINDOW_NOT_FOUND", message)
    desktop = await desktop_of(step)
    if not desktop.is_attached:
        await desktop.attach(kept["title"], kept["pid"], patience_s(step))
    return desktop


async def device_of(step: Step, serial: str | None = None) -> "Android":
    """The device named, else the one that the run last used, else the only one connected."""
    from sayso.drivers.screens.android import Android

    serial = serial or step.recall("android")

    @contextlib.asynccontextmanager
    async def connect() -> AsyncIterator[Android]:
        yield await Android.connect(serial)

    if serial is None:
        serial = (await Android.connect(None)).serial
    await step.hold(f"android:{serial}")
    step.keep("android", serial)
    return await step.session(f"android:{serial}", connect)
