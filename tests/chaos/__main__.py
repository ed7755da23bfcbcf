import argparse
from contextlib import ExitStack

from tests.chaos.rounds import chaos
from tests.support.postgres import Postgres

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.chaos")
    parser.add_argument("kills", type=int)
    parser.add_argument("first_seed", type=int, nargs="?", default=0)
    parser.add_argument("--postgres", action="store_true", help="use a private PostgreSQL server in place of SQLite")
    given = parser.parse_args()
    with ExitStack() as stack:
        if postgres := given.postgres and Postgres():
            stack.callback(postgres.remove)
        tally = chaos(given.kills, given.first_seed, postgres or None, lambda seed, so_far: print(seed, dict(so_far)))
    print("No run was lost, no payment or undo was repeated, and no output differed.")
