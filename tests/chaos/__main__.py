import argparse
import sys
import time

from tests.chaos.rounds import chaos
from tests.support.postgres import Postgres


def show_progress(seed, tally):
    print(f"seed {seed}: {tally['kills']} kills", file=sys.stderr, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.chaos")
    parser.add_argument("kills", type=int)
    parser.add_argument("seed", type=int, nargs="?", default=0, help="of the first workflow")
    parser.add_argument("--postgres", action="store_true", help="on a PostgreSQL server of its own")
    options = parser.parse_args()
    server, began = Postgres() if options.postgres else None, time.monotonic()
    try:
        tally = chaos(options.kills, options.seed, server, show_progress)
    finally:
        if server:
            server.remove()
    print(
        f"{tally['kills']} kills in {tally['workflows']} workflows on {'PostgreSQL' if server else 'SQLite'}, "
        f"in {time.monotonic() - began:.0f} s: {tally['edits']} changes of version, {tally['payments']} payments and "
        f"{tally['refunds']} undos. Questions about an outcome: {tally['done']} done, {tally['retry']} retry. "
        "No run was lost, no payment or undo repeated, and no output differed."
    )
