"""A result says what was sent, and what was not."""

from sayso.service import checking
from tests.support.flows import asks_for, gives, line, step, wired
from tests.support.remote import Reply


def pay(remote, **settings):
    return step("pay", "http_request", method="POST", url=remote.url, **settings)


def test_a_step_that_its_key_held_back_names_the_run_and_both_values(run, remote):
    keyed = pay(remote, json={"amount": "{{ input.amount }}"}, once={"scope": "pay", "key": "A-1"})
    first, same, other = (
        run(line(asks_for(amount="number"), keyed), {"amount": n}, consent=True) for n in (165, 165, 999)
    )
    assert f"already done in run {first.run_id}" in same.message
    assert (first.sent, same.sent, [each.code for each in same.warnings]) == (1, 0, ["ALREADY_DONE"])
    assert (other.warnings[1].code, "sent 165, now 999" in other.warnings[1].message) == ("ONCE_DIFFERS", True)


def test_a_step_in_a_body_is_counted(run, remote):
    body = wired(step("odd", "condition", expression="item % 2"), pay(remote), edges="odd-yes->pay")
    result = run(line(step("each", "foreach", items=[1, 2, 3, 4, 5, 6], body=body)), consent=True)
    assert (result.steps["pay"], result.counts["pay"]) == ("done", {"done": 3, "skipped": 3})


def test_a_rejected_item_is_left_out_only_if_its_approval_says_so(run, answer, remote):
    def batch(**setting):
        body = line(
            step("ok", "approval", title="{{ item }}", **setting), pay(remote, json="{{ item }}"), gives(1, "one")
        )
        return line(step("each", "foreach", items=["a", "b", "c"], body=body), gives("{{ each }}"))

    result = run(batch(on_reject="skip_item"))
    for choice in ("approve", "reject", "approve"):
        result = answer(result, choice)
    assert (result.status, result.output, [call.json for call in remote.calls]) == ("success", [1, None, 1], ["a", "c"])
    assert (result.summary.success_count, result.left_out) == (2, 1)
    assert result.message == "Finished. Approved: 2. Rejected: 1. Left out: 1 of 3 items."
    assert answer(run(batch()), "reject").status == "stopped"


def test_approved_and_rejected_runs_read_differently(run, answer):
    nodes = step("ok", "approval"), gives(1, "yes"), gives(0, "no")
    document = wired(*nodes, edges="ok->yes ok-rejected->no")
    assert answer(run(document), "approve").message == "Finished. Approved by the owner."
    rejected = answer(run(document), "reject", by="ann", note="Too dear")
    assert (rejected.message, rejected.approvals.rejected) == ('Finished. Rejected by ann ("Too dear").', 1)
    assert answer(run(line(nodes[0])), "reject").message == "Rejected by the owner. The run stopped there."


def test_a_loop_that_ends_at_its_limit_says_so(run):
    loop = step("poll", "loop", body=line(gives(False, "ready")), until="result", max_iterations=3)
    assert (
        run(line(loop)).message == 'Finished. "poll" stopped at its limit of 3 rounds, and its condition was not met.'
    )


def test_messages_call_a_step_what_the_canvas_calls_it(run, remote):
    remote.routes["/"] = Reply(status=400)
    unnamed = pay(remote) | {"id": "http_request_2"}
    assert run(line(unnamed)).message.startswith('"HTTP request 2" cannot be undone')
    failed = run(line(unnamed | {"name": "Pay the supplier"}), consent=True)
    assert failed.message.startswith('Failed at "Pay the supplier"')
    assert (failed.errors[0].node, failed.errors[0].name) == ("http_request_2", "Pay the supplier")


def test_problems_call_a_node_by_its_name_too(space):
    faulty = step("http_request_2", "http_request", url="{{ nothing }}") | {"name": "Fetch the orders"}
    (problem,) = checking.check(space, line(faulty)).problems
    assert (problem.node, str(problem).partition(":")[0]) == ("http_request_2", 'BAD_REFERENCE at "Fetch the orders"')
