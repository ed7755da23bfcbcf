"""Sayso through its HTTP API, against LangGraph in this process with a checkpoint on disk after each step."""

import sqlite3
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TypedDict

from benchmarks.harness import Figure, Server, counting_chain, in_turns, line, scratch
from benchmarks.target import target


class State(TypedDict):
    count: int


def langgraph_chain(folder: Path, length: int, add: Callable[[], int] = lambda: 1) -> Callable[[], None]:
    from langgraph.checkpoint.sqlite import SqliteSaver
    from langgraph.graph import END, START, StateGraph

    builder, names = StateGraph(State), [f"n{n}" for n in range(length)]
    for name in names:
        builder.add_node(name, lambda state: {"count": state["count"] + add()})
    for source, following in pairwise([START, *names, END]):
        builder.add_edge(source, following)
    graph = builder.compile(SqliteSaver(sqlite3.connect(folder / "langgraph.db", check_same_thread=False)))

    def run() -> None:
        config = {"configurable": {"thread_id": uuid.uuid4().hex}, "recursion_limit": length + 5}
        assert graph.invoke({"count": 0}, config, durability="sync")["count"] == length

    return run


def _against_langgraph(work: str, ours: float, theirs: float, at_least: float) -> Figure:
    return Figure(
        f"{work}: speed against LangGraph", f"{ours * 1000:.0f} ms, {theirs * 1000:.0f} ms", theirs / ours, at_least
    )


def chain() -> Iterator[Figure]:
    with scratch() as folder, Server(folder) as server:
        ours, theirs = in_turns(30, server.runner_of("chain", counting_chain(100), 100), langgraph_chain(folder, 100))
    yield _against_langgraph("100 pure nodes", ours, theirs, 10)


def many(pool: ThreadPoolExecutor, run: Callable[[], object], count: int) -> None:
    for future in [pool.submit(run) for _ in range(count)]:
        future.result()


def throughput() -> Iterator[Figure]:
    count = 160
    with scratch() as folder, Server(folder) as server:
        peers = server.runner_of("five", counting_chain(5), 5), langgraph_chain(folder, 5)
        for clients, goal in ((1, 1.5), (32, 3)):
            with ThreadPoolExecutor(clients) as pool:
                ours, theirs = in_turns(5, *(partial(many, pool, run, count) for run in peers))
            measured = f"{count / ours:.0f} and {count / theirs:.0f} a second"
            yield Figure(f"Five-node runs, {clients} at once: speed against LangGraph", measured, theirs / ours, goal)


def http_chain() -> Iterator[Figure]:
    import httpx2

    with scratch() as folder, target() as url, Server(folder) as server, httpx2.Client() as client:
        document = line(*((f"n{n}", "http_request", {"url": url}) for n in range(100)))
        peer = langgraph_chain(folder, 100, lambda: client.get(url).json()["n"])
        ours, theirs = in_turns(15, server.runner_of("calls", document), peer)
    yield _against_langgraph("100 loopback HTTP calls", ours, theirs, 1)
