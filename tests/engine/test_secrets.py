import base64
from urllib.parse import quote

import pytest

from sayso.flow.masking import MASK
from sayso.service.runs import traces
from sayso.store import secrets
from tests.support.flows import gives, line, step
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


def test_a_short_secret_is_masked_only_whole(space, run, remote):
    secrets.put(space.store, "PIN", "1234")
    remote.routes["/"] = ["1234", "order 12345"]
    result = run(line(step("get", "http_request", url=remote.url), gives("{{ get.body }}")))
    assert result.output == [MASK, "order 12345"]


def test_a_missing_secret_names_the_command_and_the_run_resumes(space, run, resume, remote):
    failed = run(line(step("get", "http_request", url=remote.url, headers={"X-Key": "{{ secrets.KEY }}"})))
    assert "sayso secret set KEY" in failed.message
    secrets.put(space.store, "KEY", SECRET)
    assert resume(failed).success
