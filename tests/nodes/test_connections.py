"""Signing in, against a real OAuth server."""

import asyncio
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from sayso.drivers.signin import tokens
from sayso.drivers.signin.access import Access
from sayso.errors import RequestError
from sayso.service import runs
from sayso.service.runs import traces
from sayso.service.settings import connections, tools
from sayso.store import records
from tests.support.flows import asks_for, gives, line, step
from tests.support.oauth import BACK
from tests.support.processes import eventually
from tests.support.remote import Remote, Reply


def calling(url="/orders", **props):
    return line(step("it", "http_request", connection="erp", url=url, **props), gives("{{ it.body }}"))


@pytest.fixture
def erp(remote, authority):
    """Echoes the token that it accepts."""
    remote.routes["/api/orders"] = lambda call: (
        {"seen": call.headers["Authorization"]} if authority.accepts(call) else Reply({}, 401)
    )
    return f"{remote.url}/api"


def state(space):
    return connections.views(space)[0].state


@pytest.mark.parametrize(
    ("type", "settings", "sent"),
    [
        ("basic", {"user": "李", "password": "pass-word"}, "Basic 5p2OOnBhc3Mtd29yZA=="),
        ("bearer", {"token": "pass-word"}, "Bearer pass-word"),
        ("key", {"key": "pass-word", "key_name": "Authorization"}, "pass-word"),
        ("key", {"key": "pass-word", "key_name": "key", "key_in": "query"}, "pass-word"),
    ],
)
def test_a_fixed_credential_is_sent_and_never_shown(space, run, remote, type, settings, sent):
    remote.routes["/api/orders/a%2Fb"] = lambda call: [call.headers["Authorization"] or call.query["key"][0]]
    connections.save(space, "erp", type, {"url": f"{remote.url}/api/", **settings})
    document = line(asks_for(no="text"), *calling("/orders/{{ input.no }}")["nodes"])
    result, (call,) = run(document, {"no": "a/b"}), remote.calls
    assert (call.headers["Authorization"] or call.query["key"][0], result.output[0][-6:]) == (sent, "••••••")
    shown = repr([result, traces.trace(space, result.run_id), connections.views(space), space.known("connection")])
    assert sent.split()[-1] not in shown


def test_credentials_go_to_their_own_host_only(space, run, remote, problems):
    connections.save(space, "erp", "bearer", {"url": remote.url, "token": "pass-word"})
    with Remote() as other:
        assert run(calling(other.url)).errors[0].code == "ADDRESS_REFUSED"
    assert (other.calls, run(calling(remote.url)).success) == ([], True)
    assert list(problems(line(step("it", "http_request", url="/orders")))) == [("BAD_PROP", "it")]


def test_client_credentials_are_traded_once_and_again_after_a_401(space, run, remote, authority, erp):
    connections.save(space, "erp", "oauth_client", authority.settings("oauth_client", erp))
    assert [run(calling()).output for _ in range(2)] == [{"seen": "Bearer ••••••"}] * 2
    assert authority.grants == ["client_credentials"]
    authority.live.clear()
    assert run(calling(method="POST", json={}), consent=True).success
    assert (len(authority.grants), len(remote.calls)) == (2, 4)
    assert not any(token in repr(records.bodies(space.store, "connection_token")) for token in authority.issued)


def test_a_token_server_that_fails_leaves_no_unknown_outcome(space, run, remote, authority, erp):
    remote.routes["/token"] = Reply({}, 503)
    settings = authority.settings("oauth_client", erp)
    for change, code in [
        ({"token_url": f"{remote.url}/token"}, "HTTP_ERROR"),
        ({"client_secret": "no"}, "LOGIN_FAILED"),
    ]:
        connections.save(space, "erp", "oauth_client", settings | change)
        assert run(calling(method="POST"), consent=True).errors[0].code == code
        with pytest.raises(RequestError, match="got no token"):
            connections.test(space, "erp")


def test_a_browser_sign_in_is_finished_once_and_only_with_its_state(space, run, authority, erp):
    connections.save(space, "erp", "oauth_browser", authority.settings("oauth_browser", erp))
    assert (state(space), run(calling()).errors[0].code) == ("not_signed_in", "SIGN_IN_NEEDED")
    returned = authority.allow(connections.begin_sign_in(space, "erp", BACK).url)
    for wrong in (returned | {"state": "other"}, {"code": returned["code"]}):
        with pytest.raises(RequestError, match="SIGN_IN_OVER"):
            connections.finish_in_browser(space, wrong)
    assert not connections.has_signed_in(space, "erp")
    connections.finish_in_browser(space, returned)
    with pytest.raises(RequestError, match="SIGN_IN_OVER"):
        connections.finish_in_browser(space, returned)
    assert (state(space), run(calling()).success) == ("signed_in", True)
    connections.save(space, "erp", "oauth_browser", authority.settings("oauth_browser", "http://127.0.0.1:1"))
    assert state(space) == "not_signed_in"


def test_the_device_flow_in_a_terminal(space, cli, run, authority, erp):
    settings = [f"{name}={value}" for name, value in authority.settings("oauth_device", erp).items()]
    assert cli("connection", "add", "erp", "oauth_device", *settings)["state"] == "not_signed_in"
    waiting = cli.start("connection", "connect", "erp", stderr=subprocess.PIPE, encoding="utf-8")
    code = next(said for said in waiting.stderr if " and type " in said).split()[-1]
    assert not connections.has_signed_in(space, "erp")
    authority.typed_codes.add(code)
    assert (waiting.wait(60), run(calling()).success) == (0, True)


def test_an_ended_sign_in_is_said_and_the_run_resumes_after_a_new_one(space, run, resume, authority, erp):
    authority.connect(space, erp)
    authority.end_sign_ins()
    failed = run(calling(method="POST"), consent=True)
    assert (failed.errors[0].code, state(space)) == ("SIGN_IN_NEEDED", "expired")
    authority.connect(space, erp)
    assert resume(failed).success


def test_workers_that_race_renew_a_rotating_token_once(space, authority, erp):
    authority.life_s = 0
    authority.connect(space, erp)
    authority.life_s, authority.before_answering = 3600, lambda: time.sleep(0.3)

    async def token():
        return await (await Access.open(space.store, "erp")).token()

    with ThreadPoolExecutor(8) as workers:
        (given,) = set(workers.map(lambda _: asyncio.run(token()), range(8)))
    assert (given in authority.live, authority.grants[1:], authority.replays) == (True, ["refresh_token"], 0)


def test_a_renewal_outlives_its_stopped_run(space, start, run, authority, erp):
    authority.life_s = 0
    authority.connect(space, erp)
    may_answer = threading.Event()
    authority.life_s, authority.before_answering = 3600, may_answer.wait
    id = start(calling())
    eventually(lambda: len(authority.grants) == 2)
    runs.stop(space, id)
    assert runs.wait(space, id).status == "stopped"
    may_answer.set()
    assert (run(calling()).success, len(authority.grants), authority.replays) == (True, 2, 0)


def test_a_new_token_is_stored_while_the_loop_that_asked_for_it_is_busy(space, authority, erp):
    authority.life_s = 0
    authority.connect(space, erp)
    may_answer = threading.Event()
    authority.life_s, authority.before_answering = 3600, may_answer.wait

    async def stall():
        access = await Access.open(space.store, "erp")
        before, asking = access.tokens.kept().sealed, asyncio.create_task(access.token())
        await asyncio.to_thread(eventually, lambda: len(authority.grants) == 2)
        may_answer.set()
        eventually(lambda: access.tokens.kept().sealed != before)
        return await asking

    assert asyncio.run(stall()) in authority.live


def test_the_turn_of_a_renewer_that_died_runs_out(space, run, authority, erp):
    authority.life_s = 0
    authority.connect(space, erp)
    authority.life_s = 3600
    held = {"renewer": "dead", "turn_ends_at": time.time() + 0.5}
    tokens.KEPT.change(space.store, "erp", lambda kept: kept.model_copy(update=held))
    assert (run(calling()).success, authority.replays) == (True, 0)


def test_an_openapi_tool_signs_in(space, run, remote, authority, erp):
    authority.connect(space, erp)
    remote.routes["/api.json"] = {"openapi": "3.1.0", "paths": {"/api/orders": {"get": {"operationId": "orders"}}}}
    tools.save_source(space, "erp", "openapi", {"document_url": f"{remote.url}/api.json", "connection": "erp"})
    authority.live.clear()
    assert run(line(step("it", "tool", tool="erp__orders"), gives("{{ it }}"))).output == {"seen": "Bearer ••••••"}
