"""Questions, timers, and pausing or stopping a run."""

import asyncio
import contextlib
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from sayso.errors import ForbiddenError, RequestError
from sayso.service import runs
from sayso.service.actors import Actor
from sayso.service.background import serving
from sayso.service.runs import questions
from sayso.service.workspace import Workspace
from sayso.store import runs as stored
from tests.support.flows import gives, line, step, wired
from tests.support.processes import eventually
from tests.support.remote import Reply


def test_a_decision_says_who_and_why_and_is_for_those_named(run, answer):
    waiting = run(line(step("ok", "approval", title="Pay?", groups=["finance"]), gives("{{ ok }}")))
    with pytest.raises(ForbiddenError, match="finance"):
        answer(waiting, "approve", actor=Actor("sales1", "admin", frozenset({"sales"})))
    decision = answer(waiting, "approve", actor=Actor("clerk1", "runner", frozenset({"finance"})), note="seen").output
    assert (decision["approved"], decision["by"], decision["note"]) == (True, "clerk1", "seen")


def test_a_rejection_without_a_branch_stops_the_run(run, answer):
    result = answer(run(line(step("ok", "approval", title="Pay?"), gives(1))), "reject")
    assert (result.status, result.steps["end"], result.next_actions) == ("stopped", "idle", [])


def test_an_answer_has_the_questions_type(run, answer):
    waiting = run(line(step("n", "ask", question="How many?", type="number"), gives("{{ n + 1 }}")))
    with pytest.raises(RequestError, match="not a number"):
        answer(waiting, "many")
    assert answer(waiting, "41").output == 42


def test_many_answers_settle_one_question_once(space, run):
    waiting = run(line(step("a", "ask", question="A?"), step("b", "ask", question="B?")))
    began = time.time()
    with ThreadPoolExecutor(8) as pool:
        counted = list(pool.map(lambda n: questions.answer(space, waiting.run_id, n, as_of=began), range(16)))
    assert sum(counted) == 1
    assert runs.wait(space, waiting.run_id).message == "B?"


def test_with_two_questions_open_one_has_to_be_named(run, answer):
    waiting = run(wired(step("a", "ask", question="A?"), step("b", "ask", question="B?")))
    with pytest.raises(RequestError, match="--question"):
        answer(waiting, "x")
    assert len(answer(waiting, "x", question_id=waiting.next_actions[0].id).next_actions) == 1


def test_an_answer_reaches_a_run_that_is_busy_elsewhere(space, start, remote):
    after = step("after", "http_request", url=remote.url)
    id = start(wired(step("q", "ask", question="?"), after, step("long", "wait", seconds=25), edges="q->after"))
    eventually(lambda: runs.result(space, id).next_actions)
    questions.answer(space, id, "go")
    eventually(lambda: remote.calls)
    assert runs.result(space, id).status == "running"


def test_a_server_times_an_approval_out(start, space):
    approval = step("ok", "approval", title="Pay?", expires_after_s=0.3)
    id = start(wired(approval, gives("paid", "a"), gives("late", "b"), edges="ok->a ok-timeout->b"))
    space.close()
    with Workspace(serves=True) as server, serving(server):
        assert eventually(lambda: runs.result(server, id).output, 20) == "late"


def test_a_long_wait_is_a_row(space, start):
    id = start(line(step("w", "wait", seconds=3600)))
    eventually(lambda: stored.get(space.store, id).owner is None)
    run = stored.get(space.store, id)
    assert (run.status, round((run.wake_at - run.started_at) / 3600, 1)) == ("running", 1)


@pytest.mark.parametrize("held_in", ["wait", "retry delay", "request", "code"])
def test_pause_and_stop_reach_a_step_that_is_held_up(space, start, remote, held_in):
    never = threading.Event()
    remote.routes = {"/fail": Reply(status=503), "/hang": lambda _: never.wait(600)}
    held = {
        "wait": step("s", "wait", seconds=29),
        "retry delay": step("s", "http_request", url=f"{remote.url}/fail", retry={"count": 5, "delay_s": 29}),
        "request": step("s", "http_request", url=f"{remote.url}/hang"),
        "code": step("s", "function", language="python", code="import time\nwhile True: time.sleep(9)"),
    }[held_in]
    id = start(line(step("each", "foreach", items=[1], body=line(held)), gives(1)))
    for command, status in ((runs.pause, "paused"), (runs.stop, "stopped")):
        eventually(lambda: runs.result(space, id).steps["each"] == "running")
        command(space, id)
        result = runs.wait(space, id)
        assert (result.status, result.steps["s"], result.steps["end"]) == (status, "waiting", "idle")
        runs.resume(space, id)
    assert runs.result(space, id).status == "stopped"
    never.set()


def test_a_stop_and_a_time_out_reach_a_node_that_swallows_a_cancellation(space, start, run, monkeypatch):
    is_waiting = threading.Event()

    async def swallows(props, step):
        with contextlib.suppress(asyncio.CancelledError):
            is_waiting.set()
            await asyncio.Event().wait()
        await asyncio.Event().wait()

    monkeypatch.setitem(space.catalog, "function", replace(space.catalog["function"], run=swallows, times_itself=False))
    id = start(line(step("s", "function", code="", timeout_s=3000)))
    assert is_waiting.wait(60)
    runs.stop(space, id)
    assert runs.wait(space, id).status == "stopped"
    assert run(line(step("s", "function", code="", timeout_s=0.1))).errors[0].code == "TIMEOUT"


def test_a_pause_lets_a_payment_in_flight_record_its_outcome(space, start, remote):
    may_reply = threading.Event()
    remote.routes["/"] = lambda _: may_reply.wait()
    id = start(line(step("pay", "http_request", method="POST", url=remote.url), gives("end")), consent=True)
    eventually(lambda: remote.calls)
    runs.pause(space, id)
    may_reply.set()
    assert runs.wait(space, id).steps == {"pay": "done", "end": "idle"}
    runs.resume(space, id)
    assert (runs.wait(space, id).output, len(remote.calls)) == ("end", 1)
