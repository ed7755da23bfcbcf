"""Runs a workflow undisturbed, then again under kill -9, and compares what the target saw."""

import json
import multiprocessing
import os
import random
import tempfile
import time
from collections import Counter
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from sayso.service import runs, workflows
from sayso.service.runs import questions
from sayso.service.workspace import Workspace
from sayso.settings import Settings
from tests.chaos.graphs import Generator
from tests.support.processes import eventually
from tests.support.remote import Remote, Reply

# Forking from a process that has done the imports makes a life cost a tenth of a second, not two.
PROCESSES = multiprocessing.get_context("forkserver" if hasattr(os, "fork") else "spawn")
PROCESSES.set_forkserver_preload([__name__, "sayso.engine.run.runner", "sayso.drivers.http", "httpcore2", "anyio"])


def ask_target(url, name):
    with build_opener(ProxyHandler({})).open(f"{url}/paid?{urlencode({'name': name})}") as reply:
        return json.load(reply)


def live(home, document, subflows, consent, url, started):
    """One life of a process: start or resume the run, and answer as a careful person would."""
    with Workspace(Settings(home)) as space:
        _ = space.runner
        started.send(True)
        if earlier := runs.newest(space):
            (run_id,) = (result.run_id for result in earlier)
            runs.resume(space, run_id)
        else:
            for subflow in subflows:
                workflows.save(space, subflow)
            run_id = runs.start(space, workflows.pin_unsaved(space, document), {}, consent=consent)
        while (result := runs.wait(space, run_id)).next_actions:
            question = result.next_actions[0]
            choice = "confirm" if question.kind == "confirmation" else question.message
            if question.kind == "unknown_outcome":
                choice = "done" if ask_target(url, question.details["props"]["json"]) else "retry"
                started.send(choice)
            questions.answer(space, run_id, choice, question_id=question.id)
        (home / "result.json").write_text(json.dumps([result.status, result.output, result.message]))


def _until_finished(remote, case, kill_after, tally):
    """`kill_after` gives each life's length: from when the engine is up, or if negative from the very start."""
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        while True:
            listener, started = PROCESSES.Pipe(duplex=False)
            process = PROCESSES.Process(target=live, args=(home, *case, remote.url, started))
            process.start()
            seconds = kill_after()
            if seconds is None or seconds >= 0:
                assert listener.poll(120), "the process did not start"
            began = time.monotonic()
            process.join(120 if seconds is None else abs(seconds))
            process.kill()
            process.join()
            while listener.poll():
                tally[listener.recv()] += 1
            if process.exitcode == 0 or ((home / "result.json").exists() and (home / "result.json").stat().st_size):
                return json.loads((home / "result.json").read_text()), time.monotonic() - began
            assert seconds is not None and process.exitcode != 1, "the process hung or crashed"
            tally["kills"] += 1
            # What the dead process sent is counted before anyone asks the target about it.
            ask_target(remote.url, "nothing")
            eventually(lambda: not remote.connections)


def one_workflow(seed, tally):
    chance = random.Random(seed)
    paid = Counter()

    def pay(call):
        paid[call.json] += 1
        time.sleep(0.005)
        return Reply(call.content, headers={"Content-Type": "application/json"})

    with Remote() as remote:
        remote.routes = {
            "/pay": pay,
            "/paid": lambda call: call.query["name"][0] in paid,
            "/read": lambda call: call.query["name"],
        }
        generator = Generator(chance, remote.url)
        case = generator.graph("'run'"), generator.subflows, chance.random() < 0.7
        expected, seconds = _until_finished(remote, case, lambda: None, Counter())
        expected_payments = +paid
        paid.clear()
        lives = iter(range(10_000))

        def kill_after():
            # A tenth of the kills land while the process is still opening its database.
            return (
                -chance.uniform(0, 0.2) if chance.random() < 0.1 else chance.uniform(0, seconds / 4 + next(lives) / 100)
            )

        result, _ = _until_finished(remote, case, kill_after, tally)
    assert expected[0] == "success", f"seed {seed}: {expected}"
    assert set(expected_payments.values()) <= {1}, f"seed {seed}"
    assert result == expected, f"seed {seed}: {result} is not {expected}"
    assert paid == expected_payments, (
        f"seed {seed}: repeated {paid - expected_payments}, lost {expected_payments - paid}"
    )
    tally.update(workflows=1, payments=paid.total())


def chaos(kills, first_seed=0):
    tally, seed = Counter(), first_seed
    while tally["kills"] < kills:
        one_workflow(seed, tally)
        seed += 1
    return tally
