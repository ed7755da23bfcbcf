"""Whole commands, from the start of the process to its end."""

import sys
from collections.abc import Iterator

from benchmarks.harness import SAYSO, Command, Figure, counting_chain, in_turns, line, scratch


def tenfold(work: str, large: Command, small: Command) -> Iterator[Figure]:
    small()
    ours, tenth = in_turns(1, large, small, warm_up=False)
    yield Figure(f"{work}: time against a tenth of it", f"{ours:.1f} s, {tenth:.1f} s", ours / tenth, at_most=12)
    yield Figure(f"{work}: memory", "", large.peak_mb / 1000, at_most=1, unit=" GB")


def many_items() -> Iterator[Figure]:
    body = line(("twice", "output", {"value": "{{ item * 2 }}"}))
    documents = (line(("each", "foreach", {"items": list(range(n)), "body": body})) for n in (100_000, 10_000))
    with scratch() as folder:
        yield from tenfold(
            "`foreach` over 100,000 items", *(Command(folder, *SAYSO, "run", each) for each in documents)
        )


def many_nodes() -> Iterator[Figure]:
    with scratch() as folder:
        yield from tenfold(
            "Checking 3,000 nodes", *(Command(folder, *SAYSO, "check", counting_chain(n)) for n in (3000, 300))
        )


def start_up() -> Iterator[Figure]:
    with scratch() as folder:
        commands = (Command(folder, *SAYSO, verb, counting_chain(5)) for verb in ("check", "run"))
        peer = Command(folder, sys.executable, "-c", "import langgraph.graph")
        check, run, theirs = in_turns(5, *commands, peer)
    for verb, seconds, limit in (("check", check, 1), ("run", run, 2)):
        measured = f"{seconds:.2f} s, {theirs:.2f} s"
        yield Figure(f"`sayso {verb}`: time against importing LangGraph", measured, seconds / theirs, at_most=limit)
