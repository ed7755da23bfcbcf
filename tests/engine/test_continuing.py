"""Fix and continue."""

import pytest

from sayso.errors import ConflictError
from sayso.service import runs, workflows
from sayso.service.runs import continuing, traces
from tests.support.flows import asks_for, gives, line, step, wired
from tests.support.remote import Reply

STOP = step("stop", "fail", message="Not yet")


@pytest.fixture
def post(remote):
    remote.routes["/wrong"] = Reply(status=404)
    remote.routes["/order"] = lambda call: Reply(status=422) if call.json.get("n") == "bad" else {"for": call.json}
    return lambda id, n, path="/order", **options: step(
        id, "http_request", method="POST", url=remote.url + path, json={"n": n}, **options
    )


@pytest.fixture
def ordered(remote):
    return lambda: [call.json["n"] for call in remote.calls_to("/order") if call.json["n"] != "bad"]


@pytest.fixture
def begin(space):
    def begin(document, inputs=None, consent=True):
        workflows.save(space, document, name="job")
        pinned = workflows.pin_saved(space, "job")
        given = runs.with_local_files(pinned.document(space), inputs or {})
        return runs.wait(space, runs.start(space, pinned, given, consent=consent))

    return begin


@pytest.fixture
def go_on(space):
    def go_on(result, document=None, inputs=None, consent=True):
        if document:
            workflows.save(space, document, name="job")
        pinned = continuing.latest(space, result.run_id)
        given = runs.with_local_files(pinned.document(space), inputs or {})
        continuing.continue_run(space, result.run_id, pinned, given, consent=consent)
        return runs.wait(space, result.run_id)

    return go_on


def each(items, *body, id="each", **props):
    return step(id, "foreach", items=items, body=line(*body), **props)


def codes(result):
    return [warning.code for warning in result.warnings]


def test_the_preview_and_the_run_agree_and_both_versions_are_on_record(space, begin, go_on, post, ordered, remote):
    def job(address, page):
        look = step("look", "http_request", url=f"{remote.url}/{page}")
        same = step("same", "http_request", url=f"{remote.url}/same")
        return line(look, same, each([1, 2, 3], post("order", "{{ item }}")), post("tell", 0, address))

    failed = begin(job("/wrong", "a"))
    workflows.save(space, job("/finance", "b"), name="job")
    plan = continuing.preview(space, failed.run_id)
    parts = [[(each.node, each.count) for each in part] for part in (plan.kept, plan.redone, plan.sent)]
    assert parts == [[("order", 3)], [("look", 1)], [("tell", 1)]]
    assert runs.result(space, failed.run_id) == failed
    runs.continue_latest(space, failed.run_id, consent=True)
    result = runs.wait(space, failed.run_id)
    assert (result.status, result.earlier_versions, result.version, result.warnings) == ("success", [1], 2, [])
    assert [call.path for call in remote.calls] == ["/a", "/same", *["/order"] * 3, "/wrong", "/b", "/finance"]
    keys = [call.headers["Idempotency-Key"] for call in remote.calls if call.method == "POST"]
    assert len(set(keys)) == 5


def test_a_read_is_redone_if_its_inputs_change_and_not_otherwise(begin, go_on, remote):
    def job(page, *end):
        return line(
            step("set", "set_var", values={"page": page, "size": 5}),
            step("random", "function", code="return Math.random()"),
            step("changes", "http_request", url=remote.url + "/{{ vars.page }}"),
            step("stays", "http_request", url=remote.url + "/stays", query={"size": "{{ vars.size }}{{ random }}"}),
            step("code", "function", code="return ctx.vars.page"),
            *end,
        )

    assert go_on(begin(job("a", STOP)), job("b", gives("{{ code }}"))).output == "b"
    assert [call.path for call in remote.calls] == ["/a", "/stays", "/b"]


def test_a_read_is_redone_after_a_changed_write(begin, go_on):
    def job(amount, *end):
        write = step("write", "excel_write", table=[{"amount": amount}], path="sums.csv")
        return line(write, step("read", "excel_read", path="sums.csv"), *end)

    assert go_on(begin(job(1, STOP)), job(2, gives("{{ read.rows }}"))).output == [{"amount": 2}]


def test_an_edited_step_that_was_sent_is_kept_and_the_result_says_so(begin, go_on, post, ordered):
    result = go_on(begin(line(post("pay", 165), STOP)), line(post("pay", 999), gives("{{ pay.body.for.n }}")))
    assert (result.output, ordered(), codes(result)) == (165, [165], ["KEPT_DIFFERS"])
    assert "sent 165, now 999" in result.warnings[0].message
    assert "differ" in result.message


def test_renamed_steps_and_batches_are_kept(space, begin, go_on, post, ordered):
    failed = begin(line(post("first", 0), each([1, 2, "bad", 4], post("order", "{{ item }}"))))
    body = post("订单", "{{ item }}"), gives("{{ 订单.body.for.n }}", "out")
    result = go_on(failed, line(post("start", 0), each([1, 2, 3, 4], *body, id="rows"), gives("{{ rows }}")))
    assert (result.output, ordered(), result.warnings) == ([1, 2, 3, 4], [0, 1, 2, 3, 4], [])
    assert (result.summary.total, result.counts["订单"], result.sent) == (4, {"done": 4}, 5)


def test_a_new_step_that_takes_an_old_ones_id_is_sent_under_a_key_of_its_own(begin, go_on, post, ordered, remote):
    result = go_on(begin(line(post("a", 1), STOP)), line(post("a", 0), post("b", 1)))
    assert (result.success, ordered()) == (True, [1, 0])
    assert len({call.headers["Idempotency-Key"] for call in remote.calls}) == 2


def test_steps_that_move_into_a_loop_and_out_of_it_are_recognised(begin, go_on, post, ordered):
    failed = begin(line(post("one", 1), post("two", 2), STOP))
    failed = go_on(failed, line(each([1, 2, 3], post("order", "{{ item }}")), STOP))
    assert (failed.status, ordered()) == ("failed", [1, 2, 3])
    result = go_on(failed, line(post("c", 3), post("b", 2), post("a", 1), post("d", 4), gives("{{ a.body.for.n }}")))
    assert (result.output, ordered(), result.warnings, result.sent) == (1, [1, 2, 3, 4], [], 4)


def test_a_step_does_not_wait_for_the_loop_that_took_its_place(begin, go_on, answer, post, remote):
    remote.routes["/flaky"], key = Reply(status=502), {"scope": "pay", "key": "1"}
    unknown = begin(line(post("pay", 1, "/flaky", once=key)))
    remote.routes["/flaky"] = {}
    around = step("pay", "loop", max_iterations=1, body=line(post("inner", 2, "/flaky", once=key)))
    result = answer(answer(go_on(unknown, line(around)), "retry"), "retry")
    assert (result.success, len(remote.calls_to("/flaky"))) == (True, 2)


def test_a_step_that_moves_into_a_sub_flow_is_recognised(space, begin, go_on, post, ordered):
    failed = begin(line(each([1, 2], post("order", "{{ item }}")), STOP))
    workflows.save(space, line(asks_for(n="number"), post("send", "{{ input.n }}")), name="send")
    call = step("call", "subflow", workflow="send", inputs={"n": "{{ item }}"})
    assert (go_on(failed, line(each([1, 2, 3], call))).success, ordered()) == (True, [1, 2, 3])


def test_the_newest_version_of_a_sub_flow_is_used(space, begin, go_on, answer, post, ordered, remote):
    workflows.save(space, line(post("order", 1), post("tell", 0, "/wrong")), name="inner")
    failed = begin(line(step("call", "subflow", workflow="inner")))
    workflows.save(space, line(post("order", 1), post("tell", 0, "/finance")), name="inner")
    asking = go_on(failed, consent=False)
    assert asking.status == "confirmation_required"
    assert (answer(asking, "confirm").success, ordered(), len(remote.calls_to("/finance"))) == (True, [1], 1)


@pytest.mark.parametrize(("choice", "sent"), [("done", [1, 2]), ("retry", [1, 2, 10, 20])])
def test_a_step_that_was_renamed_and_edited_is_asked_about_once(begin, go_on, answer, post, ordered, choice, sent):
    failed = begin(line(each([1, 2], post("order", "{{ item }}")), STOP))
    asking = go_on(failed, line(each([1, 2], post("send", "{{ item * 10 }}"))))
    assert (asking.status, ordered()) == ("waiting_human", [1, 2])
    assert asking.next_actions[0].details["earlier"][0]["props"]["json"] == {"n": 1}
    assert (answer(asking, choice).success, ordered()) == (True, sent)


def test_an_edited_condition_does_not_pay_again_down_the_other_branch(begin, go_on, answer, post, ordered):
    def job(limit, end):
        nodes = step("big", "condition", expression=f"50 > {limit}"), post("bank", "bank"), post("cash", "cash")
        return wired(*nodes, end, edges=f"big-yes->bank big-no->cash bank->{end['id']} cash->{end['id']}")

    asking = go_on(begin(job(100, STOP)), job(10, post("tell", "tell", "/finance")))
    assert (asking.status, ordered()) == ("waiting_human", ["cash"])
    asking = answer(asking, "done")
    assert (asking.success, ordered()) == (True, ["cash"])


def test_deleting_what_was_sent_holds_nothing_up_and_is_reported(begin, go_on, post, ordered):
    result = go_on(begin(line(post("one", 1), post("two", 2, "/wrong"))), line(post("two", 2)))
    assert (result.success, ordered(), codes(result)) == (True, [1, 2], ["SENT_EARLIER"])
    assert '"one" was sent before' in result.message


@pytest.fixture
def from_file(begin, go_on, post, folder):
    """Fails at the third row of a file, and goes on with another."""

    def from_file(rows):
        (folder / "a.csv").write_text("n,note\nA,x\nB,x\nbad,x\nD,x\n")
        (folder / "b.csv").write_text("n,note\n" + rows)
        read = step("rows", "excel_read", path="{{ input.file }}")
        job = line(asks_for(file="file"), read, each("{{ rows }}", post("order", "{{ item.n }}")))
        return go_on(begin(job, {"file": folder / "a.csv"}), inputs={"file": folder / "b.csv"})

    return from_file


@pytest.mark.parametrize("rows", ["A,x\nB,x\nC,x\nD,x\n", "C,x\nB,x\nD,x\nA,x\n", "A,edited\nB,edited\nC,x\nD,x\n"])
def test_a_replaced_file_sends_only_the_rows_that_are_left(from_file, ordered, rows):
    result = from_file(rows)
    assert (result.status, ordered(), result.warnings) == ("success", list("ABCD"), [])
    assert result.summary.total == result.summary.success_count == 4


def test_a_row_that_may_be_a_sent_one_is_asked_about_and_a_known_one_is_not(from_file, ordered, answer):
    asking = from_file("D,x\nC,x\nE,x\n")
    assert (asking.status, ordered()) == ("waiting_human", list("ABD"))
    result = answer(asking, "retry_all")
    assert (result.success, ordered(), codes(result)) == (True, list("ABDCE"), ["SENT_EARLIER"])


def test_a_request_that_is_the_same_for_every_item_is_not_taken_for_another_items(begin, go_on, post, ordered):
    asking = go_on(begin(line(each(["a"], post("tick", 1)), STOP)), line(each(["b"], post("tick", 1))))
    assert (asking.status, ordered()) == ("waiting_human", [1])


def test_consent_holds_for_unchanged_steps_only(begin, go_on, answer, post, ordered):
    def job(amount, *first):
        given = step("set", "set_var", values={"amount": amount})
        return line(*first, given, post("same", "same"), post("named", "{{ vars.amount }}"))

    asking = go_on(begin(job(1, STOP)), job(2), consent=False)
    assert (asking.status, ordered()) == ("confirmation_required", ["same"])
    assert (answer(asking, "confirm").success, ordered()) == (True, ["same", 2])


def test_an_earlier_approval_or_confirmation_does_not_cover_a_changed_step(begin, go_on, answer, post, ordered):
    approved = answer(begin(line(step("ok", "approval"), post("pay", 1, "/wrong")), consent=False), "approve")
    asking = go_on(approved, line(step("ok", "approval"), post("pay", 1)), consent=False)
    assert (asking.status, ordered()) == ("confirmation_required", [])

    def batch(factor):
        given = step("set", "set_var", values={"factor": factor})
        return line(given, each([1, 2, 3], post("order", "{{ item if vars.factor or item < 2 else 'bad' }}")))

    asking = go_on(answer(begin(batch(0), consent=False), "confirm"), batch(1), consent=False)
    assert (asking.next_actions[0].details["count"], ordered()) == (2, [1])


def test_replaced_inputs_are_approved_anew(begin, go_on, answer, post, ordered):
    job = line(asks_for(n="text"), step("ok", "approval", title="Pay?"), post("pay", "{{ input.n }}"))
    failed = answer(begin(job, {"n": "bad"}, consent=False), "approve")
    asking = go_on(failed, inputs={"n": "10000"}, consent=False)
    assert (asking.next_actions[0].kind, ordered()) == ("approval", [])
    assert (answer(asking, "approve").success, ordered()) == (True, ["10000"])


def test_a_run_that_was_not_confirmed_can_go_on_and_one_that_succeeded_cannot(begin, go_on, answer, post, ordered):
    stopped = answer(answer(begin(line(post("a", 1), post("b", 2)), consent=False), "confirm"), "reject")
    result = answer(go_on(stopped, consent=False), "confirm")
    assert (result.success, ordered()) == (True, [1, 2])
    with pytest.raises(ConflictError, match="succeeded"):
        go_on(result)


def test_an_unknown_outcome_stays_unknown_through_a_rename(begin, go_on, answer, post, remote):
    remote.routes["/flaky"] = Reply(status=502)
    key = {"scope": "pay", "key": "1"}
    asking = go_on(begin(line(post("pay", 1, "/flaky", once=key))), line(post("paid", 1, "/flaky", once=key)))
    assert (asking.errors[0].code, len(remote.calls)) == ("OUTCOME_UNKNOWN", 1)
    assert (answer(asking, "done").success, len(remote.calls)) == (True, 1)


def test_a_wrong_verification_is_mended_without_sending_again(begin, go_on, post, ordered, remote):
    def job(expect):
        look = {"type": "http_request", "props": {"url": remote.url}, "expect": expect, "within_s": 0}
        return line(post("pay", 1, verify=look))

    assert (go_on(begin(job("not result.body.ok")), job("result.body.ok")).success, ordered()) == (True, [1])


def test_failed_items_of_a_partial_run_get_the_mended_body(space, begin, go_on, post, ordered):
    def job(value):
        return line(each([1, "bad", 3], post("order", value), on_item_error="continue"))

    result = go_on(begin(job("{{ item }}")), job("{{ 2 if item == 'bad' else item }}"))
    assert (result.status, ordered(), result.items) == ("success", [1, 3, 2], [])
    assert not any(each.error for each in traces.trace(space, result.run_id))


def test_a_new_run_warns_of_what_a_failed_one_sent_and_an_unattended_one_goes_on(begin, post, ordered):
    job = line(each([1, 2, 3], post("order", "{{ item }}")), STOP)
    failed = begin(job)
    (question,) = begin(line(each([0, 2, 3], post("order", "{{ item }}"))), consent=False).next_actions
    assert question.details["repeats"] == {"run_id": failed.run_id, "count": 2, "may_continue": True}
    assert f"sayso resume {failed.run_id} --latest" in question.message
    assert "repeats" not in begin(line(each([7], post("order", "{{ item }}"))), consent=False).next_actions[0].details
    assert (begin(job).status, ordered()) == ("failed", [1, 2, 3] * 2)


def test_the_preview_warns_if_a_later_run_may_have_sent_the_rest(space, begin, post):
    def job(path):
        return line(asks_for(n="text"), post("a", "{{ input.n }}"), post("b", 0, path))

    failed = begin(job("/wrong"), {"n": "1"})
    begin(job("/finance"), {"n": "2"})
    assert continuing.preview(space, failed.run_id).warning is None
    later = begin(job("/finance"), {"n": "1"})
    assert later.run_id in continuing.preview(space, failed.run_id).warning


def test_an_approval_warns_of_a_repeat_only_for_the_same_case(begin, answer, post):
    job = line(asks_for(n="text"), step("ok", "approval"), post("a", "{{ input.n }}"), post("b", 0), STOP)
    answer(begin(job, {"n": "1"}, consent=False), "approve")
    assert "already sent 2" in begin(job, {"n": "1"}, consent=False).message
    assert "already sent" not in begin(job, {"n": "2"}, consent=False).message


def test_a_large_file_is_read_again_for_a_column_that_was_left_out(begin, go_on, folder, monkeypatch):
    def job(column, *end):
        orders = step("orders", "excel_read", path=str(folder / "a.csv"))
        return line(orders, step("q", "table_query", tables={"t": "{{ orders }}"}, sql=f"SELECT {column} FROM t"), *end)

    monkeypatch.setattr("sayso.drivers.tables.reading.NARROWED_BYTES", 0)
    (folder / "a.csv").write_text("Price,Quantity\n1,2\n")
    assert go_on(begin(job("Price", STOP)), job("Quantity", gives("{{ q.rows }}"))).output == [{"Quantity": 2}]
