"""Undo, error branches and the fail node."""

import pytest

from sayso.errors import ConflictError
from sayso.service import runs, workflows
from sayso.service.runs import continuing, undoing
from sayso.store import secrets
from tests.support.flows import asks_for, gives, line, step, wired
from tests.support.remote import Reply

STOP = step("stop", "fail", message="No budget")


@pytest.fixture
def book(remote):
    remote.routes["/book"] = lambda call: {"id": call.json}
    remote.routes["/refuses"] = Reply("too late", 409)

    def book(id, what=None, cancel="/cancel", sends="{{ result.body.id }}", **options):
        undo = {"type": "http_request", "props": {"method": "POST", "url": f"{remote.url}{cancel}", "json": sends}}
        options = ({"undo": undo} if cancel else {}) | options
        return step(id, "http_request", method="POST", url=f"{remote.url}/book", json=what or id, **options)

    return book


@pytest.fixture
def cancelled(remote):
    return lambda: [call.json for call in remote.calls_to("/cancel")]


@pytest.fixture
def undo(space):
    def undo(result, pinned=None):
        undoing.undo(space, result.run_id, pinned)
        return runs.wait(space, result.run_id)

    return undo


def test_batches_and_sub_flows_are_undone_last_first_and_once(space, run, undo, book, cancelled):
    workflows.save(space, line(asks_for(n="text"), book("meal", "meal {{ input.n }}")), name="meal")
    body = line(book("seat", "seat {{ item }}"), step("call", "subflow", workflow="meal", inputs={"n": "{{ item }}"}))
    document = line(book("room"), step("each", "foreach", items=[1, 2], body=body), STOP, on_failure="undo")
    result = undo(run(document, consent=True))
    assert cancelled() == ["meal 2", "seat 2", "meal 1", "seat 1", "room"]
    assert (result.status, result.undo.not_undone, result.undoable) == ("failed", [], 0)
    assert result.message.endswith('No budget. Undone: "meal" × 2, "seat" × 2, "room".')


def test_an_undo_sees_what_its_node_saw_and_its_secret_is_not_stored(space, home, run, undo, book, cancelled):
    secrets.put(space.store, "KEY", "a-long-secret")
    sends = "{{ [item.id, index, vars.by, input.day, given.by, run.workflow] }} {{ secrets.KEY }}"
    each = step("each", "foreach", items=[{"id": 7}], body=line(book("seat", sends=sends)))
    given = step("given", "set_var", values={"by": "Ann"})
    done = run(line(asks_for(day="text"), given, each, name="trip"), {"day": "Monday"}, consent=True)
    assert b"a-long-secret" not in b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    result = undo(done)
    assert cancelled() == ['[7, 0, "Ann", "Monday", "Ann", "trip"] a-long-secret']
    assert (result.status, result.errors[0].code, result.output) == ("failed", "UNDONE", None)


def test_the_message_says_what_could_not_be_undone_and_a_mended_undo_is_tried(space, run, undo, book, cancelled):
    def trip(cancel):
        return line(book("room"), book("mail", cancel=None), book("train", cancel=cancel), STOP, on_failure="undo")

    result = run(trip("/refuses"), consent=True)
    assert cancelled() == ["room"]
    assert [each.node for each in result.undo.not_undone] == ["train", "mail"]
    assert all(words in result.message for words in ('Undone: "room"', "too late", '"mail" (it has no undo step)'))
    result = undo(result, workflows.pin_unsaved(space, trip("/cancel")))
    assert (cancelled(), [each.node for each in result.undo.not_undone]) == (["room", "train"], ["mail"])
    assert "too late" not in repr(result)


def test_a_stopped_run_says_what_may_have_gone_through(space, run, undo, remote):
    remote.routes["/"] = Reply(status=502)
    waiting = run(line(step("pay", "http_request", method="POST", url=remote.url)), consent=True)
    runs.stop(space, waiting.run_id)
    stopped = runs.wait(space, waiting.run_id)
    assert 'not known whether "pay" went through' in stopped.message
    assert [each.node for each in undo(stopped).undo.not_undone] == ["pay"]


def test_an_undo_with_an_unknown_outcome_waits_for_a_person(run, answer, book, cancelled, remote):
    remote.routes["/flaky"] = Reply(status=502)
    waiting = run(line(book("room"), book("train", cancel="/flaky"), STOP, on_failure="undo"), consent=True)
    assert (waiting.status, waiting.errors[0].code, cancelled()) == ("waiting_human", "OUTCOME_UNKNOWN", [])
    result = answer(waiting, "done")
    assert (result.status, cancelled(), len(remote.calls_to("/flaky"))) == ("failed", ["room"], 1)


def test_an_undone_key_is_free_and_its_next_request_is_a_new_one(run, undo, book, cancelled, remote):
    document = line(book("room", once={"scope": "rooms", "key": "101"}))
    first, held = run(document, consent=True), run(document, consent=True)
    assert (undo(held).status, cancelled()) == ("success", [])
    undo(first)
    assert run(document, consent=True).warnings == []
    assert len({call.headers["Idempotency-Key"] for call in remote.calls_to("/book")}) == 2


def test_consent_to_a_node_covers_its_undo_and_a_node_that_needed_none_has_none(run, answer, book, cancelled):
    asking = run(line(book("room"), STOP, on_failure="undo"))
    assert asking.next_actions[0].details["undo"]["props"]["url"].endswith("/cancel")
    assert (answer(asking, "confirm").status, cancelled()) == ("failed", ["room"])
    asking = run(line(book("desk", effect="write"), STOP, on_failure="undo"))
    assert (asking.status, cancelled()) == ("confirmation_required", ["room"])
    assert (answer(asking, "confirm").status, cancelled()) == ("failed", ["room", "desk"])


def test_an_undone_run_cannot_go_on_and_one_with_nothing_to_undo_can(space, run, undo, resume, book):
    undone = run(line(book("room"), STOP, on_failure="undo"), consent=True)
    for going_on in (runs.resume, lambda *both: continuing.continue_run(*both, continuing.present(*both))):
        with pytest.raises(ConflictError, match="undone"):
            going_on(space, undone.run_id)
    failed = run(line(book("mail", cancel=None), STOP, on_failure="undo"), consent=True)
    with pytest.raises(ConflictError, match="It sent: mail"):
        undo(failed)
    assert resume(failed).undo is None


def test_a_failed_check_is_undone_and_a_rehearsal_is_not(run, book, cancelled):
    document = line(book("room"), on_failure="undo", checks=[{"name": "never", "expect": "false"}])
    assert run(line(book("room"), STOP, on_failure="undo"), rehearse=True).undo is None
    assert (run(document, consent=True).errors[0].code, cancelled()) == ("CHECK_FAILED", ["room"])


def test_what_an_earlier_version_sent_is_undone_too(space, run, undo, book, cancelled):
    failed = run(line(book("room"), book("train"), STOP), consent=True)
    mended = workflows.pin_unsaved(space, line(book("rail", "train"), book("taxi"), STOP))
    continuing.continue_run(space, failed.run_id, mended, consent=True)
    waiting = runs.wait(space, failed.run_id)
    runs.stop(space, waiting.run_id)
    assert (undo(waiting).undo.not_undone, cancelled()) == ([], ["train", "room"])


def test_an_undo_is_checked(problems, book):
    assert ("BAD_REFERENCE", "room") in problems(line(book("room", sends="{{ result.bdy }}")))
    assert ("BAD_PROP", "room") in problems(line(book("room", undo={"type": "approval"})))
    assert ("UNKNOWN_TYPE", "room") in problems(line(book("room", undo={"type": "nothing"})))


@pytest.mark.parametrize(("path", "output"), [("/fine", 200), ("/refuses", "HTTP_ERROR")])
def test_an_error_branch_is_taken_only_on_failure(run, book, remote, path, output):
    get = step("get", "http_request", url=remote.url + path)
    ends = gives("{{ get.status }}", "good"), gives("{{ get.error.code }}", "bad")
    result = run(wired(get, *ends, edges="get->good get-error->bad"))
    assert (result.status, result.output, len(result.warnings)) == ("success", output, path == "/refuses")


def test_a_branching_node_and_a_container_have_error_branches(run):
    asks = step("asks", "condition", expression="'a' > 1")
    each = step("each", "foreach", items=[1], body=line(STOP))
    edges = "asks-yes->never asks-error->each each-error->end"
    assert (
        run(wired(asks, step("never", "merge"), each, gives("{{ each.error.message }}"), edges=edges)).output
        == "No budget"
    )


@pytest.mark.parametrize(
    ("value", "output"), [("error", "its value"), ("{{ 'a' > 1 }}", "it failed"), ("on_error", "other")]
)
def test_a_router_keeps_error_as_a_value_and_fails_down_on_error(run, value, output):
    ends = gives("its value", "a"), gives("it failed", "b"), gives("other", "c")
    edges = "route-error->a route-on_error->b route-default->c"
    assert run(wired(step("route", "router", value=value), *ends, edges=edges)).output == output


def test_an_unknown_outcome_takes_no_error_branch(run, remote):
    remote.routes["/"] = Reply(status=502)
    pay = step("pay", "http_request", method="POST", url=remote.url)
    assert run(wired(pay, gives(1), edges="pay-error->end"), consent=True).status == "waiting_human"
