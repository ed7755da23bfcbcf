"""Irreversible steps: with consent, and at most once."""

import threading

import pytest

from sayso.service import runs, workflows
from tests.support.flows import asks_for, gives, line, step, wired
from tests.support.processes import eventually, unused_port
from tests.support.remote import Reply

ONCE = {"scope": "refunds", "key": "A1"}


@pytest.fixture
def pay(remote):
    return lambda id="pay", **more: step(id, "http_request", **{"method": "POST", "url": f"{remote.url}/pay"} | more)


@pytest.fixture
def verify(remote):
    remote.routes["/paid"] = {"paid": False}
    return {"type": "http_request", "props": {"url": f"{remote.url}/paid"}, "expect": "result.body.paid", "within_s": 0}


def approval(id="ok", **props):
    return step(id, "approval", title="Pay?", **props)


def test_a_confirmation_shows_the_real_values_and_a_rejection_stops(run, answer, remote, pay):
    waiting = run(line(asks_for(n="number"), pay(json={"amount": "{{ input.n }}"})), {"n": 25})
    assert waiting.status == "confirmation_required"
    assert waiting.next_actions[0].details["props"]["json"] == {"amount": 25}
    assert (answer(waiting, "reject").status, remote.calls) == ("stopped", [])


def test_a_confirmation_does_not_cover_other_values(run, answer, resume, remote, pay):
    remote.routes |= {"/price": Reply(status=400), "/pay": Reply(status=400)}
    body = line(step("ask", "http_request", url=f"{remote.url}/price"), gives(5))
    prices = step("each", "foreach", items=[1], body=body, on_item_error="continue")
    partial = answer(run(line(prices, pay(json="{{ each }}", on_error="continue"))), "confirm")
    remote.routes.clear()
    again = resume(partial)
    assert (again.status, again.next_actions[0].details["props"]["json"]) == ("confirmation_required", [5])


def test_an_approval_is_consent_only_on_every_live_path(run, answer, remote, pay):
    beside = wired(approval(), step("prepare", "set_var", values={"n": 1}), pay(), edges="ok->pay prepare->pay")
    assert answer(run(beside), "approve").status == "confirmation_required"
    big = step("big", "condition", expression="input.n > 100")
    branching = wired(asks_for(n="number"), big, approval(), pay(), edges="start->big big-yes->ok ok->pay big-no->pay")
    assert run(branching, {"n": 5}).status == "confirmation_required"
    assert answer(run(branching, {"n": 500}), "approve").status == "success"
    assert len(remote.calls) == 1


def test_after_a_rejection_only_its_own_branch_may_act(run, answer, remote, pay):
    document = wired(
        approval(),
        step("prepare", "set_var", values={"n": 1}),
        step("each", "foreach", items=[1], body=line(pay("inner"))),
        pay("tell", url=f"{remote.url}/tell"),
        edges="ok->each prepare->each ok-rejected->tell",
    )
    result = answer(run(document, consent=True), "reject")
    assert (result.steps["inner"], [call.path for call in remote.calls]) == ("skipped", ["/tell"])


def test_consent_reaches_into_sub_flows(space, run, answer, remote, pay):
    workflows.save(space, line(pay(), name="pays"))
    call = step("s", "subflow", workflow="pays")
    assert run(line(call)).status == "confirmation_required"
    assert answer(run(line(approval(), call)), "approve").status == "success"
    assert len(remote.calls) == 1


def test_one_confirmation_covers_a_foreach_but_a_loop_asks_each_time(run, answer, remote, pay):
    waiting = run(line(step("each", "foreach", items=[7, 8, 9], concurrency=2, body=line(pay(json="{{ item }}")))))
    (question,) = waiting.next_actions
    assert (question.details["count"], question.details["props"]["json"]) == (3, 7)
    assert (answer(waiting, "confirm").status, len(remote.calls)) == ("success", 3)
    looping = answer(run(line(step("l", "loop", body=line(pay()), max_iterations=2))), "confirm")
    assert (looping.status, len(remote.calls)) == ("confirmation_required", 4)


@pytest.mark.parametrize("reply", [Reply(status=500), Reply(status=303, headers={"Location": "/gone"})])
def test_an_unknown_outcome_waits_for_a_person(run, answer, remote, pay, reply):
    remote.routes |= {"/pay": reply, "/gone": Reply(status=404)}
    waiting = run(line(pay(retry={"count": 3, "delay_s": 0}, on_error="continue"), gives("{{ pay }}")), consent=True)
    assert (waiting.status, waiting.errors[0].code) == ("waiting_human", "OUTCOME_UNKNOWN")
    again = answer(waiting, "retry")
    assert again.next_actions[0].id != waiting.next_actions[0].id
    assert (answer(again, "done").status, len(remote.calls_to("/pay"))) == ("success", 2)
    assert len({call.headers["Idempotency-Key"] for call in remote.calls_to("/pay")}) == 1


def test_what_was_never_sent_or_was_refused_is_sent_again(run, remote, pay):
    unsent = run(line(pay(url=f"http://127.0.0.1:{unused_port()}/")), consent=True)
    assert (unsent.status, unsent.errors[0].code) == ("failed", "CONNECTION_FAILED")
    remote.routes["/pay"] = lambda _: Reply(status=429 if len(remote.calls) == 1 else 200)
    assert run(line(pay(retry={"count": 1, "delay_s": 0})), consent=True).status == "success"


def test_a_failure_elsewhere_does_not_hide_an_unknown_outcome(run, remote, pay):
    remote.routes["/pay"] = Reply(status=500)
    body = wired(pay(), step("f", "function", code="throw 1"))
    result = run(line(step("each", "foreach", items=[1], body=body, on_item_error="continue")), consent=True)
    assert [error.code for error in result.errors] == ["OUTCOME_UNKNOWN"]


def test_verify_runs_once_more_before_a_retry(run, answer, remote, pay, verify):
    remote.routes["/pay"] = Reply(status=502)
    waiting = run(line(pay(verify=verify, fallback="assumed"), gives("{{ pay }}")), consent=True)
    remote.routes["/paid"] = {"paid": True}
    assert (answer(waiting, "retry").output, len(remote.calls_to("/pay"))) == ("assumed", 1)


def test_a_failed_verify_is_repeated_alone(run, resume, remote, pay, verify):
    failed = run(line(pay(verify=verify, on_error="continue"), gives("{{ pay.status }}")), consent=True)
    assert (failed.status, failed.errors[0].code) == ("failed", "VERIFY_FAILED")
    remote.routes["/paid"] = {"paid": True}
    assert (resume(failed).output, len(remote.calls_to("/pay"))) == (200, 1)


def test_a_failed_verify_is_sent_again_only_on_a_persons_word(cli, remote, pay, verify):
    id = cli("run", line(pay(verify=verify, once=ONCE)), "--yes", status=1)["run_id"]
    assert cli("resume", id, "--ask", status=3)["errors"][0]["code"] == "OUTCOME_UNKNOWN"
    assert len(remote.calls_to("/pay")) == 1
    remote.routes["/paid"] = lambda _: {"paid": len(remote.calls_to("/pay")) == 2}
    assert (cli("answer", id, "retry")["status"], len(remote.calls_to("/pay"))) == ("success", 2)


def test_runs_that_race_on_a_key_act_once(space, start, remote, pay):
    may_reply = threading.Event()
    remote.routes["/pay"] = lambda _: may_reply.wait() and {"receipt": 7}
    ids = [start(line(pay(once=ONCE), gives("{{ pay.body.receipt }}")), consent=True) for _ in range(5)]
    eventually(lambda: sum(runs.result(space, id).steps["pay"] == "waiting" for id in ids) == 4)
    may_reply.set()
    assert ([runs.wait(space, id).output for id in ids], len(remote.calls)) == ([7] * 5, 1)


def test_an_unsettled_key_holds_others_back_until_it_is_settled(space, run, answer, remote, pay):
    remote.routes["/pay"] = Reply(status=500)
    first, second = (run(line(pay(once=ONCE)), consent=True) for _ in range(2))
    assert first.run_id in second.message
    answer(first, "done")
    assert (runs.wait(space, second.run_id).status, len(remote.calls)) == ("success", 1)


def test_only_a_refusal_frees_a_key_and_a_key_is_never_empty(run, remote, pay):
    remote.routes["/pay"] = lambda _: Reply(status=400 if len(remote.calls) == 1 else 200)
    assert [run(line(pay(once=ONCE)), consent=True).status for _ in range(3)] == ["failed", "success", "success"]
    assert run(line(pay(once={"scope": "s", "key": "{{ none }}"})), consent=True).errors[0].code == "BAD_PROP"
    assert len(remote.calls) == 2


def test_a_rehearsal_reads_and_lists_the_rest(run, remote, pay):
    document = wired(
        step("read", "http_request", url=f"{remote.url}/read"),
        approval(),
        pay(json={"n": 1}, once=ONCE),
        pay("put", method="PUT", fallback=5),
        step("receipt", "set_var", values={"id": "{{ pay.body.id }}"}),
        gives("{{ put }}"),
        edges="read->ok ok->pay pay->put pay->receipt put->end",
        checks=[{"name": "five", "expect": "put == 5"}],
    )
    result = run(document, rehearse=True)
    assert (result.status, result.output, result.verdict.accepted) == ("success", 5, None)
    assert result.steps["receipt"] == "skipped"
    assert [(each.node, each.props.get("json")) for each in result.withheld] == [("pay", {"n": 1}), ("put", None)]
    assert [call.path for call in remote.calls] == ["/read"]
    run(line(pay(once=ONCE)), consent=True)
    assert len(remote.calls_to("/pay")) == 1
