"""The log of a server or worker, on standard error. SAYSO_LOG_FORMAT=json gives one object per line."""

import logging
import os

from sayso.errors import RequestError
from sayso.text import Text


def configure() -> None:
    level = (os.environ.get("SAYSO_LOG_LEVEL") or "info").upper()
    if level not in logging.getLevelNamesMapping():
        message = Text(
            "Set SAYSO_LOG_LEVEL to debug, info, warning or error.",
            "SAYSO_LOG_LEVEL 应为 debug、info、warning 或 error。",
        )
        raise RequestError("BAD_INPUT", message)
    handler = logging.StreamHandler()
    if os.environ.get("SAYSO_LOG_FORMAT") == "json":
        from pythonjsonlogger.json import JsonFormatter

        names = {"levelname": "level", "name": "logger"}
        handler.setFormatter(JsonFormatter(["levelname", "name", "message"], rename_fields=names, timestamp=True))
    else:
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    # Only Sayso's own level is lowered: HTTP clients log whole addresses, which may hold secrets.
    logging.getLogger("sayso").setLevel(level)
