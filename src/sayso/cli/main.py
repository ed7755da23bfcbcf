"""The `sayso` command."""

import io
import sys
import time

# Before the slow imports: `answer` means the question that was open when the command began.
BEGAN_AT = time.time()


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        from sayso.cli.dispatch import dispatch

        status = dispatch(sys.argv[1:])
    except KeyboardInterrupt:
        status = 130
    sys.exit(status)
