"""A run that brings its process down is set aside, and no other is."""

import threading

import pytest

from sayso.service import runs
from sayso.store import executors
from sayso.store import runs as stored
from tests.support.flows import gives, line, step
from tests.support.processes import eventually


@pytest.fixture
def keep_serving(cli, space):
    """Starts a worker whenever the last has died, until the condition holds."""

    def keep_serving(condition):
        def is_over():
            if not cli.started or cli.started[-1].poll() is not None:
                cli.start("worker")
            return condition()

        eventually(is_over, within_s=180)

    keep_serving(lambda: executors.someone_serves(space.store))
    return keep_serving


def get(remote, name, **query):
    return step(name, "http_request", url=f"{remote.url}/{name}", query=query)


def test_the_third_crash_sets_a_run_aside_and_it_can_be_resumed(space, start, cli, remote, keep_serving):
    remote.routes["/poison"] = lambda _: cli.started[-1].kill()
    pay = step("pay", "http_request", method="POST", url=f"{remote.url}/pay")
    id = start(line(pay, get(remote, "poison"), gives("end")), consent=True)
    keep_serving(lambda: runs.result(space, id).ended_at)
    result = runs.result(space, id)
    assert (result.status, result.errors[0].code, len(remote.calls_to("/poison"))) == ("failed", "SET_ASIDE", 3)
    assert f"sayso resume {id}" in result.message
    remote.routes.clear()
    runs.resume(space, id)
    assert (runs.wait(space, id).output, len(remote.calls_to("/pay"))) == ("end", 1)


def test_runs_that_were_only_beside_it_go_on(space, start, cli, remote, keep_serving):
    is_over = threading.Event()
    remote.routes |= {"/poison": lambda _: cli.started[-1].kill(), "/slow": lambda _: is_over.wait(180)}
    innocent = [start(line(get(remote, "slow"), gives("end"))) for _ in range(3)]
    eventually(lambda: len(remote.calls) == 3)
    guilty = start(line(get(remote, "poison")))
    keep_serving(lambda: runs.result(space, guilty).ended_at)
    is_over.set()
    assert [runs.wait(space, id).output for id in innocent] == ["end"] * 3
    assert runs.result(space, guilty).errors[0].code == "SET_ASIDE"


def test_a_run_that_gets_further_between_kills_is_never_set_aside(space, start, cli, remote, keep_serving):
    remote.routes["/read"] = lambda _: len(remote.calls) % 2 and cli.started[-1].kill()
    id = start(line(step("each", "foreach", items=[1, 2, 3, 4], body=line(get(remote, "read"))), gives("end")))
    keep_serving(lambda: runs.result(space, id).ended_at)
    assert (runs.result(space, id).output, len(cli.started)) == ("end", 5)


def test_a_run_that_only_waits_is_not_there_for_the_next_crash(space, start, cli, keep_serving):
    id = start(line(step("nap", "wait", seconds=29)))
    keep_serving(lambda: stored.owner_of(space.store, id) or runs.result(space, id).success)
    cli.started[-1].kill()
    keep_serving(lambda: ((run := stored.get(space.store, id)).leg > 2 or run.ended_at) and not run.owner)
    assert stored.get(space.store, id).crashes == 0
