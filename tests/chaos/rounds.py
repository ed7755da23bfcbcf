"""Runs a workflow under kill -9 while it is edited and undone, and compares the target with an undisturbed run's."""

import multiprocessing
import os
import random
import tempfile
import time
from collections import Counter
from dataclasses import replace
from itertools import count
from multiprocessing.connection import wait
from pathlib import Path

from sayso.flow import editing
from sayso.settings import Settings
from tests.chaos.edits import edited
from tests.chaos.graphs import Generator
from tests.chaos.person import WORKFLOW, Orders, ask_target, live
from tests.support.flows import step
from tests.support.processes import eventually
from tests.support.remote import Remote, Reply

# Forking from a process that has done the imports makes a life cost a tenth of a second, not two.
PROCESSES = multiprocessing.get_context("forkserver" if hasattr(os, "fork") else "spawn")
PROCESSES.set_forkserver_preload([__name__, "tests.chaos.preload"])
ENDINGS = ("finishes", "finishes", "fails and undoes itself", "is undone at its end", "is stopped and undone")
MOST_EDITS = 8
PATIENCE_S = 120


class Target(Remote):
    """Counts payments and refunds by name."""

    def __init__(self):
        super().__init__()
        self.seen = {"/pay": Counter(), "/refund": Counter()}
        self.routes = dict.fromkeys(self.seen, self._count) | {
            "/paid": lambda call: call.query["name"][0] in self.seen[call.query.get("route", ["/pay"])[0]],
            "/read": lambda call: call.query["name"],
        }

    def _count(self, call):
        self.seen[call.path][call.json] += 1
        time.sleep(0.005)
        return Reply(call.content, headers={"Content-Type": "application/json"})

    def take_counts(self):
        counts, self.seen = self.seen, {route: Counter() for route in self.seen}
        return counts["/pay"], counts["/refund"]


def _one_life(settings, orders, seconds, tally):
    """The result, or None after a kill. `seconds` count from when the engine is up, or if negative from the start."""
    listener, tell = PROCESSES.Pipe(duplex=False)
    process = PROCESSES.Process(target=live, args=(settings, orders, tell))
    process.start()
    tell.close()
    try:
        if seconds >= 0:
            assert listener.poll(PATIENCE_S), "the process did not start"
        deadline = time.monotonic() + abs(seconds)
        while (left := deadline - time.monotonic()) > 0 and wait([listener], left):
            if isinstance(message := listener.recv(), tuple):
                return message
            tally[message] += 1
    except EOFError:
        raise AssertionError("the process crashed") from None
    finally:
        process.kill()
        process.join()
    return None


def _undisturbed(target, orders):
    with tempfile.TemporaryDirectory() as home:
        finished = _one_life(Settings(Path(home)), orders, PATIENCE_S, Counter())
    assert finished, "the process hung"
    return finished[0], *target.take_counts()


def _first_version(chance, url, ending):
    generator = Generator(chance, url)
    document = generator.graph("'run'") | {"name": WORKFLOW, "description": "0"}
    if ending == "fails and undoes itself":
        failure = editing.Fragment([step("stop", "fail", message="Enough")], [], ["stop"], [editing.Exit("stop")])
        editing.insert_before(document, document["nodes"][-1]["id"], failure)
        document["on_failure"] = "undo"
    return [*generator.subflows, document]


def one_workflow(seed, tally, database_url=None):
    chance = random.Random(seed)
    ending = chance.choice(ENDINGS)
    with Target() as target, tempfile.TemporaryDirectory() as home:
        versions = [_first_version(chance, target.url, ending)]
        orders = Orders(versions[0], chance.random() < 0.7, target.url)
        first = orders = replace(orders, undo="at the end") if ending.startswith("is ") else orders
        began = time.monotonic()
        expected = _undisturbed(target, orders)
        seconds = time.monotonic() - began
        for life in count():
            assert life < 2000, "the run does not end"
            # A tenth of the kills land while the process is still opening its database.
            length = -chance.uniform(0, 0.2) if chance.random() < 0.1 else chance.uniform(0, seconds / 4 + life / 30)
            if finished := _one_life(Settings(Path(home), database_url), orders, length, tally):
                break
            tally["kills"] += 1
            # What the dead process sent is counted before anyone asks the target about it.
            ask_target(target.url, "nothing")
            eventually(lambda: not target.connections)
            if len(versions) <= MOST_EDITS and chance.random() < 0.9:
                versions.append(edited(versions[-1], chance, len(versions)))
                orders = replace(orders, documents=versions[-1])
            if ending == "is stopped and undone" and target.seen["/pay"] and chance.random() < 0.3:
                orders = replace(orders, undo="now")
        (result, version), (paid, refunded) = finished, target.take_counts()
        if version:
            expected = _undisturbed(target, replace(first, documents=versions[version]))
    _compare(ending, orders.undo == "now", (result, paid, refunded), expected)
    tally.update(workflows=1, payments=paid.total(), refunds=refunded.total())


def _compare(ending, was_cut_short, found, expected):
    (result, paid, refunded), (wanted, payments, refunds) = found, expected
    assert wanted.success or ending != "finishes", wanted.message
    assert set(payments.values()) <= {1}
    assert refunds == (Counter() if ending == "finishes" else payments)
    assert not paid - payments, f"paid twice: {paid - payments}"
    assert not refunded - paid, f"refunded twice, or without a payment: {refunded - paid}"
    if not was_cut_short:
        assert (result.status, result.output) == (wanted.status, wanted.output), result.message
        assert paid == payments, f"never paid: {payments - paid}"
    if result.undo:
        assert sum(each.count for each in result.undo.undone) == refunded.total(), result.message
    if ending != "finishes":
        # A payment whose outcome nobody settled cannot be undone, and the result has to say so.
        reported = sum(each.count for each in result.undo.not_undone) if result.undo else result.sent
        assert (paid - refunded).total() <= reported, f"never refunded: {paid - refunded}. {result.message}"
        assert was_cut_short or result.earlier_versions or refunded == paid, result.message


def chaos(kills, first_seed=0, postgres=None, on_progress=None):
    tally, seed = Counter(), first_seed
    while tally["kills"] < kills:
        try:
            one_workflow(seed, tally, postgres and postgres.new_database())
        except AssertionError as error:
            error.add_note(f"with seed {seed}")
            raise
        if on_progress:
            on_progress(seed, tally)
        seed += 1
    return tally
