"""What is remembered between runs."""

import threading
import time

import pytest

from sayso.service import runs, workflows
from sayso.service.library import examples
from sayso.service.runs import undoing
from sayso.service.settings import memory
from sayso.store import retention
from tests.support.flows import gives, line, step
from tests.support.processes import eventually
from tests.support.remote import Reply

FAIL = step("oops", "fail", message="No.")


def test_rows_are_added_updated_and_looked_up(one):
    def save(*rows, key=("no",)):
        return one("memory_save", name="供应商", key=list(key), table=list(rows))

    assert save({"no": 1, "name": "Li", "iban": "007"}, {"no": 2, "name": "Wu"}).output["added"] == 2
    assert save({"no": "1", "name": "Li Na"}, {"no": "3"}).output == {"added": 1, "changed": 1, "unchanged": 0}
    (found,) = one("memory_read", name="供应商", where={"no": 1}).output["rows"]
    assert (found["name"], found["iban"]) == ("Li Na", "007")
    assert one("memory_read", name="供应商", where={"name": "Ng"}).output["count"] == 0
    for refused, code in [
        (save({"no": 4}, {"no": None}), "EMPTY_KEY"),
        (save({"no": 4, "name": "a"}, {"no": 4, "name": "b"}), "DUPLICATE_KEY"),
        (save({"name": "Ho"}, key=["name"]), "BAD_PROP"),
        (one("memory_read", name="供应商", where={"nmae": "Li"}), "BAD_REFERENCE"),
    ]:
        assert refused.errors[0].code == code
    assert one("memory_read", name="供应商").output["count"] == 3


def moving(to, *then):
    since = step("since", "cursor", name="orders", first=0, moves_to="value")
    return line(since, step("move", "cursor_move", name="orders", value=to), *then, gives("{{ since }}"))


def test_a_cursor_moves_only_with_a_successful_real_run(space, run, answer, remote):
    remote.routes["/"] = Reply([{"id": 1}], headers={"Link": "</?p=2>; rel=next"})
    cut = step("cut", "http_request", url=remote.url, paging={"by": "link", "max_pages": 1, "on_limit": "warn"})
    assert run(moving(5)).output == 0
    run(moving(6, FAIL))
    run(moving(7), rehearse=True)
    run(moving(8) | {"checks": [{"name": "never", "expect": "false"}]})
    run(moving(9, cut))
    older = run(moving(10, step("ok", "approval", title="Go?")))
    assert [run(moving(to)).output for to in (None, 11)] == [5, 5]
    assert answer(older, "approve").success
    assert memory.overview(space).cursors == {"orders": 11}


def paying(remote, numbers, *before, **settings):
    new = step("new", "only_new", name="invoices", key="no", table=[{"no": no} for no in numbers])
    pay = step("pay", "http_request", method="POST", url=f"{remote.url}/pay", json="{{ item.no }}", **settings)
    return line(new, *before, step("each", "foreach", items="{{ new }}", body=line(pay)))


def paid(remote):
    return [str(call.json) for call in remote.calls_to("/pay")]


def warned(result):
    return [warning.code for warning in result.warnings]


def test_a_duplicate_is_dropped_even_while_its_first_waits_for_a_person(run, answer, remote):
    run(paying(remote, [1, 2]), rehearse=True)
    waiting = run(paying(remote, [1, 2, 1], step("ok", "approval", title="Pay?")))
    assert run(paying(remote, ["2", "3"]), consent=True).success
    assert warned(answer(waiting, "approve")) == ["DUPLICATE_KEY"]
    assert run(paying(remote, [1, 2, 3]), consent=True).success
    assert paid(remote) == ["3", "1", "2"]


def test_runs_that_race_share_the_rows_out(space, start, remote):
    ids = [start(paying(remote, range(1, 6)), consent=True) for _ in range(6)]
    assert all(runs.wait(space, id).success for id in ids)
    assert sorted(paid(remote)) == list("12345")


def test_a_failed_run_that_sent_nothing_is_taken_over_and_cannot_go_on(run, resume, remote):
    remote.routes["/look"] = Reply({}, 500)
    failed = run(paying(remote, [1, 2], step("look", "http_request", url=f"{remote.url}/look")), consent=True)
    assert warned(run(paying(remote, [1]), consent=True)) == ["ROWS_LEFT_OVER"]
    remote.routes.clear()
    assert (resume(failed).errors[0].code, paid(remote)) == ("ROWS_TAKEN_OVER", ["1"])


@pytest.mark.parametrize(("way", "sent"), [("resume", "1232"), ("undo", "12312")])
def test_a_failed_run_that_sent_something_keeps_its_rows(space, run, resume, remote, way, sent):
    remote.routes["/pay"] = lambda _: Reply({}, 400 if len(remote.calls) == 2 else 200)
    undo = {"type": "http_request", "props": {"method": "POST", "url": f"{remote.url}/refund"}}
    failed = run(paying(remote, [1, 2], undo=undo), consent=True)
    assert list(retention.delete_ended_before(space.store, time.time() + 1)) == []
    assert warned(run(paying(remote, [1, 2, 3]), consent=True)) == ["ROWS_HELD"]
    if way == "resume":
        assert resume(failed).success
    else:
        undoing.undo(space, failed.run_id)
        runs.wait(space, failed.run_id)
    assert warned(run(paying(remote, [1, 2, 3]), consent=True)) == []
    assert paid(remote) == list(sent)


def test_the_sync_example_survives_a_kill_an_expired_token_and_a_rate_limit(space, cli, remote, authority):
    orders = [{"id": number, "changed": "2026-01-01T00:00:00Z"} for number in range(1, 10)]
    given, was_killed, is_busy = [], threading.Event(), [True]

    def page(call):
        if not authority.accepts(call):
            return Reply({}, 401)
        start = int(call.query.get("cursor", [0])[0])
        if start == 2 and is_busy:
            return Reply({"busy": is_busy.pop()}, 429, {"Retry-After": "1"})
        if start == 4 and not was_killed.is_set():
            authority.live.clear()
            was_killed.wait()
            return Reply({}, 500)
        if start == 6 and len(authority.grants) == 2:
            authority.live.clear()
            return Reply({}, 401)
        rows = [order for order in orders if order["changed"] >= call.query["changed_since"][0]]
        given.extend(order["id"] for order in rows[start : start + 2])
        return {"data": rows[start : start + 2], "next": start + 2 if rows[start + 2 :] else None}

    remote.routes["/orders"] = page
    authority.connect(space, remote.url)
    workflows.save(space, example := examples.get("sync-orders").document, name="sync")
    assert len(example["nodes"]) == 4

    killed = cli.start("run", "sync")
    eventually(lambda: not authority.live)
    killed.kill()
    killed.wait()
    was_killed.set()
    assert memory.overview(space).cursors == {}
    assert cli("resume", runs.newest(space)[0].run_id)["success"]
    assert (given, len(authority.grants), authority.replays) == (list(range(1, 10)), 3, 0)

    orders[0]["changed"] = "2999-01-01T00:00:00Z"
    orders.append({"id": 10, "changed": "2999-01-01T00:00:00Z"})
    assert cli("run", "sync")["success"]
    assert (given[9:], memory.page(space, "orders").rows) == ([1, 10], orders)
