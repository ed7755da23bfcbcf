import base64
from urllib.parse import quote

import pytest

from sayso.flow.masking import MASK
from sayso.service.runs import traces
from sayso.store import secrets
from tests.support.flows import asks_for, gives, line, step, wired
from tests.support.remote import Reply

SECRET = 'p@ss "word"/7f3a9c'


def echo(call):
    seen = call.headers["X-Key"]
    spellings = [seen, quote(seen, safe=""), base64.b64encode(f"user:{seen}".encode()).decode()]
    return {"spellings": spellings, seen: 1}


@pytest.mark.parametrize("status", [200, 400])
def test_an_echoed_secret_is_nowhere_stored_or_shown(space, home, run, answer, remote, status):
    secrets.put(space.store, "KEY", SECRET)
    remote.routes["/"] = lambda call: Reply(echo(call), status)
    send = step("send", "http_request", method="POST", url=remote.url + "/?k={{ secrets.KEY }}")
    send["props"]["headers"] = {"X-Key": "{{ secrets.KEY }}"}
    waiting = run(line(send, gives("{{ send.body }}")))
    assert waiting.next_actions[0].details["props"]["headers"] == {"X-Key": MASK}
    result = answer(waiting, "confirm")
    assert (remote.calls[0].headers["X-Key"], remote.calls[0].query) == (SECRET, {"k": [SECRET]})
    shown = repr([result, traces.trace(space, result.run_id)])
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file()).decode("latin-1")
    assert MASK in shown
    for trace_of_it in ("7f3a9c", echo(remote.calls[0])["spellings"][2][8:-4]):
        assert trace_of_it not in shown + stored


def sends_pin(remote, path="/", **settings):
    return step("get", "http_request", url=remote.url + path, headers={"X-Pin": "{{ secrets.PIN }}"}, **settings)


def test_a_short_secret_is_masked_wherever_it_stands_alone(space, run, remote):
    secrets.put(space.store, "PIN", "1234")
    remote.routes["/"] = ["1234", 1234, "pin=1234;", "pin%3D1234", "pin1234", "order 12345"]
    result = run(line(sends_pin(remote), gives("{{ get.body }}")))
    assert result.output == [MASK, MASK, f"pin={MASK};", f"pin%3D{MASK}", f"pin{MASK}", "order 12345"]


def test_a_short_secret_that_an_error_echoes_is_masked_in_the_error_branch_too(space, run, remote):
    secrets.put(space.store, "PIN", "ab12")
    remote.routes["/"] = Reply("wrong pin ab12, or xab129", 401)
    result = run(wired(sends_pin(remote), gives("{{ get.error.message }}"), edges="get-error->end"))
    assert MASK in result.output
    assert "ab12" not in repr([result, traces.trace(space, result.run_id)])


@pytest.mark.parametrize("secret", ["1000", "ACME-1000-0001"])
def test_a_secret_that_a_run_does_not_use_changes_nothing(space, run, answer, remote, secret):
    secrets.put(space.store, "OTHER", secret)
    remote.routes["/read"] = [secret, 1000]
    nodes = (
        asks_for(given="text", amount="number"),
        step("asked", "ask", question="Which?"),
        step("read", "http_request", url=f"{remote.url}/read"),
        step("all", "set_var", values={"all": "{{ [input.given, input.amount, asked] + read.body }}"}),
        step("pay", "http_request", method="POST", url=f"{remote.url}/pay", json="{{ vars.all }}"),
        gives("{{ vars.all }}"),
    )
    result = answer(run(line(*nodes), {"given": secret, "amount": 1000}, consent=True), secret)
    assert remote.calls_to("/pay")[0].json == result.output == [secret, 1000, secret, secret, 1000]


def test_a_runs_own_values_are_not_masked_by_a_secret_that_it_sent(space, run, remote):
    secrets.put(space.store, "PIN", "1000")
    own = step("own", "set_var", values={"amount": 1000})
    pay = step("pay", "http_request", method="POST", url=f"{remote.url}/pay", json={"amount": "{{ vars.amount }}"})
    assert run(line(sends_pin(remote), own, pay), consent=True).warnings == []
    assert remote.calls_to("/pay")[0].json == {"amount": 1000}


def test_a_later_reply_is_masked_after_a_wait_and_passing_the_mask_on_is_a_warning(space, run, answer, remote):
    secrets.put(space.store, "PIN", "1234")
    remote.routes["/later"] = {"pin": "1234"}
    later = step("later", "http_request", url=f"{remote.url}/later")
    tell = step("tell", "http_request", method="POST", url=f"{remote.url}/tell", json="{{ later.body }}")
    result = answer(run(line(sends_pin(remote), step("ok", "approval"), later, tell)), "approve")
    assert remote.calls_to("/tell")[0].json == {"pin": MASK}
    assert [warning.code for warning in result.warnings] == ["MASKED_VALUE"]


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
def test_a_reply_that_is_saved_as_a_text_file_does_not_hold_the_secret(space, run, remote, encoding):
    secrets.put(space.store, "PIN", "k-77")
    remote.routes["/"] = "姓名,令牌\n张三,k-77\n".encode(encoding)
    read = step("read", "excel_read", path="{{ get.body }}", encoding=encoding)
    result = run(line(sends_pin(remote, save_as="reply.csv"), read, gives("{{ read.rows }}")))
    assert result.output == [{"姓名": "张三", "令牌": "******" if encoding == "gbk" else MASK}]


def test_a_missing_secret_names_the_command_and_the_run_resumes(space, run, resume, remote):
    failed = run(line(step("get", "http_request", url=remote.url, headers={"X-Key": "{{ secrets.KEY }}"})))
    assert "sayso secret set KEY" in failed.message
    secrets.put(space.store, "KEY", SECRET)
    assert resume(failed).success
