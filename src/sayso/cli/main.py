"""The `sayso` command."""

import gc
import io
import os
import sys


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Imports make many objects that stay, and looking through them again and again slows every command.
    gc.set_threshold(50_000, 10, 10)
    # Sayso uses none, and looking for them reads every installed package's metadata.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    try:
        from sayso.cli.app import workspace
        from sayso.cli.dispatch import dispatch

        with workspace():
            status = dispatch(sys.argv[1:])
    except KeyboardInterrupt:
        status = 130
    gc.freeze()
    sys.exit(status)
