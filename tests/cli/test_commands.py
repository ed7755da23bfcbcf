"""The commands, each in a process of its own."""

import io
import json
import os
import shlex
import subprocess
import sys
import threading

import pytest

from tests.support.flows import asks_for, gives, line, step
from tests.support.processes import eventually


def test_save_run_answer_and_list(cli, remote):
    cli("secret", "set", "KEY", stdin="a-long-secret\n")
    pay = step("pay", "http_request", method="POST", url=remote.url, json=["{{ n }}", "{{ secrets.KEY }}"])
    document = line(
        asks_for(who="text"), step("n", "ask", question="{{ input.who }}?", type="number"), pay, name="付款"
    )
    assert cli("save", document) == {"name": "付款", "version": 1}
    assert [each["name"] for each in cli("workflows")] == ["付款"]
    waiting = cli("run", "付款", "--input", "who=a=b", "--yes", status=3)
    assert waiting["next_actions"][0]["message"] == "a=b?"
    assert cli("answer", waiting["run_id"], "-5")["success"]
    assert remote.calls[0].json == [-5, "a-long-secret"]
    assert [result["status"] for result in cli("runs")] == ["success"]


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["run", "absent"], "UNKNOWN_WORKFLOW"),
        (["run", line(asks_for(file="file")), "--input", "file=absent.csv"], "BAD_INPUT"),
        (["check", "absent.json"], "BAD_DOCUMENT"),
        (["resume", "absent"], "UNKNOWN_RUN"),
        (["run", "--nonsense"], "BAD_USAGE"),
        (["runs", "--status", "faild"], "BAD_USAGE"),
        (["knowledge", "add", "office", "absent.md"], "BAD_INPUT"),
    ],
)
def test_bad_input_is_one_json_value_and_status_2(cli, arguments, code):
    assert cli(*arguments, status=2)["errors"][0]["code"] == code


def test_what_a_waiting_run_prints_can_be_pasted_into_a_shell(cli):
    asking = line(step("size", "ask", question="Which?", type="select", options=["a | b", "大"]), gives("{{ size }}"))
    printed = cli.start("run", asking, stdout=subprocess.PIPE, encoding="utf-8").communicate()[0]
    question, first, _second = printed.splitlines()
    assert (question, cli(*shlex.split(first)[1:])["output"]) == ("Which?", "a | b")


def test_a_missing_input_names_its_option(cli):
    assert "--input who=VALUE" in cli("run", line(asks_for(who="text")), status=2)["message"]


def test_listing_adopts_no_orphan_and_a_live_run_is_not_taken_from_its_owner(cli, remote):
    may_reply = threading.Event()
    remote.routes["/"] = lambda _: may_reply.wait()
    owner = cli.start("run", line(step("get", "http_request", url=remote.url), gives("end")))
    eventually(lambda: remote.calls)
    owner.kill()
    (orphan,) = cli("runs")
    assert (orphan["status"], len(remote.calls)) == ("running", 1)
    resumers = [cli.start("resume", orphan["run_id"], "--json", stdout=subprocess.PIPE) for _ in range(2)]
    eventually(lambda: len(remote.calls) == 2)
    may_reply.set()
    assert [json.loads(resumer.communicate()[0])["output"] for resumer in resumers] == ["end", "end"]
    assert len(remote.calls) == 2


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_batch_shows_a_progress_bar_in_a_terminal(cli, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = os.openpty()
    batch = step("each", "foreach", items=[0, 0, 25], body=line(step("w", "wait", seconds="{{ item }}")))
    cli.start("run", line(batch), stderr=terminal)
    os.close(terminal)
    shown = io.BytesIO()
    eventually(lambda: shown.write(os.read(screen, 4096)) and b"2/3" in shown.getvalue())
    os.close(screen)
    assert b"each" in shown.getvalue()
