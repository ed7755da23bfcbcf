import time
from itertools import pairwise

from sayso.service import runs
from tests.support.flows import gives, line, step
from tests.support.processes import eventually
from tests.support.remote import Reply


def send_each(remote, items, id="each", path="/pay", retry=None, **props):
    send = step(f"{id}_send", "http_request", method="POST", url=remote.url + path, json="{{ item }}", retry=retry)
    return step(id, "foreach", items=items, body=line(send, gives("{{ item }}", f"{id}_item")), **props)


def test_only_failed_items_run_again_and_nothing_downstream_is_sent_twice(run, resume, remote):
    remote.routes["/pay"] = lambda call: Reply(status=400 if call.json == "b" else 200)
    document = line(
        send_each(remote, ["a", "b", "c"], on_item_error="continue"),
        send_each(remote, "{{ each | select | list }}", "receipts", "/receipt"),
        step("tell", "http_request", method="POST", url=f"{remote.url}/tell"),
        gives("{{ receipts }}"),
    )
    partial = run(document, consent=True)
    assert (partial.status, partial.output) == ("partial", ["a", "c"])
    assert [(item.node, item.index, item.code) for item in partial.items] == [("each_send", 1, "HTTP_ERROR")]
    remote.routes.clear()
    whole = resume(partial)
    assert (whole.status, whole.output, whole.items) == ("success", ["a", "b", "c"], [])
    assert [call.json for call in remote.calls_to("/pay")] == ["a", "b", "c", "b"]
    assert [call.json for call in remote.calls_to("/receipt")] == ["a", "c", "b"]
    assert len(remote.calls_to("/tell")) == 1


def test_past_its_limit_a_batch_starts_nothing(run, remote):
    result = run(line(send_each(remote, [1, 2, 3]), limits={"max_items": 2}), consent=True)
    assert (result.errors[0].code, remote.calls) == ("LIMIT_EXCEEDED", [])


def test_a_429_stops_the_batch_which_resumes_there(run, resume, remote):
    remote.routes["/pay"] = lambda call: Reply(status=429 if call.json == 2 else 200)
    stopped = run(line(send_each(remote, [1, 2, 3], on_item_error="continue")), consent=True)
    assert (stopped.status, stopped.errors[0].code, len(remote.calls)) == ("failed", "RATE_LIMITED", 2)
    remote.routes.clear()
    assert resume(stopped).summary.success_count == 3
    assert [call.json for call in remote.calls] == [1, 2, 2, 3]


def test_retry_after_is_honoured(run, remote):
    arrivals = []

    def route(_):
        arrivals.append(time.time())
        return Reply(status=429, headers={"Retry-After": "1"}) if len(arrivals) == 1 else {}

    remote.routes["/pay"] = route
    assert run(line(send_each(remote, [1], retry={"count": 1, "delay_s": 0})), consent=True).success
    assert arrivals[1] - arrivals[0] >= 1


def test_actions_per_minute(run, remote):
    document = line(send_each(remote, [1, 2, 3, 4], concurrency=4), limits={"actions_per_minute": 120})
    result = run(document, consent=True)
    assert (result.ended_at - result.started_at).total_seconds() >= 3 * 0.5


def test_total_time(run):
    result = run(line(step("w", "wait", seconds=20), limits={"max_seconds": 0.2}))
    assert (result.status, result.errors[0].code) == ("failed", "LIMIT_EXCEEDED")


def test_a_resource_serves_one_run_at_a_time(space, start, remote):
    get = step("get", "http_request", url=remote.url + "/{{ run.id }}")
    document = line(get, step("w", "wait", seconds=0.1), get | {"id": "again"}, resources=["account"])
    for id in [start(document) for _ in range(3)]:
        assert runs.wait(space, id).success
    assert sum(a.path != b.path for a, b in pairwise(remote.calls)) == 2


def test_progress_shows_while_a_batch_runs(space, start):
    body = line(step("w", "wait", seconds="{{ item }}"))
    id = start(line(step("each", "foreach", items=[0, 0, 25], body=body)))
    eventually(lambda: runs.result(space, id).summary.success_count == 2, 20)
    assert runs.result(space, id).summary.total == 3
