import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from sayso.service import runs
from sayso.service.runs import notices
from sayso.service.settings import channels
from sayso.service.workspace import Workspace
from tests.support.flows import line, step
from tests.support.processes import eventually, unused_port
from tests.support.remote import Reply

ASKING = line(step("ok", "approval", title="Pay order 7?", details="Card 4111"), name="payments", notify="ops")
FAILING = line(step("it", "tool", tool="calculator", arguments={"expression": "1/0"}), name="nightly", notify="ops")


@pytest.fixture
def told(space, remote, monkeypatch):
    """Runs the task, and gives all that the channel has been sent."""
    monkeypatch.setattr(notices, "FIRST_RETRY_S", 0)
    monkeypatch.setenv("SAYSO_PUBLIC_URL", "http://localhost")
    remote.routes["/send"] = {"errcode": 0}
    channels.save(space, "channel", "ops", "wecom", {"webhook": f"{remote.url}/send?key=k"})

    def told():
        notices.send_notices(space)
        return [call.json["markdown"]["content"] for call in remote.calls]

    return told


def test_a_question_is_told_once_by_many_servers_and_its_link_answers_nothing(client, space, run, told):
    waiting = run(ASKING)

    def another_server(_):
        with Workspace() as other:
            notices.send_notices(other)

    with ThreadPoolExecutor() as servers:
        list(servers.map(another_server, range(4)))
    [text] = told()
    assert "Pay order 7?" in text
    assert "4111" not in text
    client.get(re.search(rf"http://localhost/runs/{waiting.run_id}", text)[0])
    assert runs.result(space, waiting.run_id).status == "waiting_human"


def test_only_unattended_failures_of_workflows_that_ask_for_it_are_told(run, told):
    run(FAILING)
    run(FAILING | {"notify": None}, trigger="schedule")
    assert told() == []
    run(FAILING, trigger="schedule")
    run(FAILING, trigger="file")
    run(FAILING, trigger="api")
    run(FAILING, trigger="webhook")
    assert [('"nightly" failed' in text, "divides by zero" in text) for text in told()] == [(True, True)] * 4
    assert len(told()) == 4


def test_a_refused_notice_is_tried_again_until_it_is_no_longer_needed(run, answer, remote, told):
    waiting = run(ASKING)
    remote.routes["/send"] = {"errcode": 93000}
    assert [len(told()), len(told())] == [1, 2]
    answer(waiting, "approve")
    assert len(told()) == 2


def test_a_notice_that_may_have_arrived_is_not_repeated(run, remote, told):
    run(ASKING)
    remote.routes["/send"] = Reply({}, 504)
    assert [len(told()), len(told())] == [1, 1]


def test_a_server_tells_what_came_up_while_it_was_away(cli, run, remote, told):
    run(ASKING)
    cli.start("serve", "--no-browser", "--port", unused_port())
    eventually(lambda: remote.calls)
    assert len(told()) == 1
