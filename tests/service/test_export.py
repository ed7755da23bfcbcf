import json
import os
import subprocess
import sys
from itertools import pairwise

import pytest

from sayso.errors import ConflictError, InvalidError
from sayso.service import library, runs, workflows
from sayso.service.actors import OWNER
from sayso.service.export import bundle, export
from sayso.store import secrets
from tests.support.flows import asks_for, gives, line, step, wired
from tests.support.models import scripted  # noqa: F401
from tests.support.remote import Reply

INNER = line(asks_for(n="number"), gives("{{ input.n + 1 }}"), name="加一")
OUTER = line(step("call", "subflow", workflow="加一", inputs={"n": 2**60}), gives("{{ call }}"), name="job")


@pytest.fixture
def packed(space):
    """The bundle of OUTER, from a workspace that is then emptied."""
    for document in (INNER, OUTER):
        workflows.save(space, document)
    content = export(space, "job").content
    for name in ("job", "加一"):
        library.delete(space, name)
    return json.loads(content)


def output_of(space, name):
    return runs.wait(space, runs.start(space, workflows.pin_saved(space, name), {})).output


def test_a_bundle_round_trips_with_its_sub_flows(space, packed):
    assert bundle.unpack(space, packed).saved == ["加一", "job"]
    assert dict(space.known("workflow")) == {"job": OUTER, "加一": INNER}
    assert json.loads(export(space, "job").content) == packed
    assert bundle.unpack(space, packed).saved == []


def test_taken_names_are_refused_copied_or_given_new_versions(space, packed):
    workflows.save(space, line(asks_for(n="number"), gives("mine")), name="加一")
    with pytest.raises(ConflictError, match="加一"):
        bundle.unpack(space, packed)
    assert list(space.known("workflow")) == ["加一"]
    assert bundle.unpack(space, packed, "copy").saved == ["加一 (2)", "job"]
    assert output_of(space, "job") == 2**60 + 1
    assert library.read(space, "加一").version == 1
    bundle.unpack(space, packed, "new_version", actor=OWNER)
    assert library.read(space, "加一").document == INNER


@pytest.mark.parametrize(
    "spoil",
    [
        lambda packed: packed["workflows"]["job"]["nodes"].append({"id": "x", "type": "nothing"}),
        lambda packed: packed["workflows"]["加一"]["nodes"].append(step("back", "subflow", workflow="job")),
        lambda packed: packed["workflows"]["加一"].update(nodes=5),
        lambda packed: packed["workflows"].pop("加一"),
        lambda packed: packed.update(bundle=2),
    ],
)
def test_a_faulty_bundle_saves_nothing(space, packed, spoil):
    spoil(packed)
    with pytest.raises(InvalidError):
        bundle.unpack(space, packed)
    assert not space.known("workflow")


def test_a_bundle_that_would_close_a_circle_with_saved_workflows_saves_nothing(space):
    workflows.save(space, line(gives(1)), name="job")
    workflows.save(space, line(step("call", "subflow", workflow="job")), name="caller")
    calls = [step(name, "subflow", workflow=name) for name in ("helper", "caller")]
    packed = {"workflow": "job", "workflows": {"helper": line(gives(2)), "job": line(*calls)}}
    with pytest.raises(InvalidError, match="call each other"):
        bundle.unpack(space, packed, "new_version")
    assert set(space.known("workflow")) == {"job", "caller"}


def test_a_name_is_taken_whatever_spaces_stand_around_it(space):
    workflows.save(space, line(gives("mine")), name="job")
    with pytest.raises(ConflictError):
        bundle.unpack(space, line(gives("theirs"), name="job "))


def test_sub_flows_that_share_their_own_are_checked_in_reasonable_time(space):
    """There are 7 ** 8 paths from the top to the bottom."""
    layers = [["top"], *([f"w{depth}_{each}" for each in range(7)] for depth in range(8)), []]
    documents = {
        name: line(*(step(each, "subflow", workflow=each) for each in below), gives(1))
        for layer, below in pairwise(layers)
        for name in layer
    }
    assert len(bundle.unpack(space, {"workflow": "top", "workflows": documents}).saved) == 57


def test_no_export_holds_a_secret_even_one_that_was_typed_in(space):
    secrets.put(space.store, "erp", "stored-value-123")
    headers = {"X-Erp": "{{ secrets.erp }}", "X-Pasted": "k=stored-value-123", "Authorization": "Bearer typed-value"}
    call = step("call", "http_request", url="http://127.0.0.1/a?page=2&access_token=query-value", headers=headers)
    workflows.save(space, line(call, description="the key is stored-value-123"), name="job")
    for format in ("bundle", "mermaid", "langgraph"):
        assert "-value" not in export(space, "job", format).content
    packed = json.loads(export(space, "job").content)
    assert "page=2" in str(packed)
    missing = bundle.unpack(space, packed, "copy").missing
    assert missing == {"secret": ["typed_access_token_1", "typed_authorization_2"]}


def test_mermaid_draws_branches_and_bodies_and_keeps_names_as_text(space):
    pay = step("pay", "http_request", method="POST", url="http://127.0.0.1/pay") | {"name": '付款 "A" <b>'}
    each = step("each", "foreach", items=[1], body=line(pay))
    workflows.save(
        space,
        wired(step("big", "condition", expression="1 > 0"), each, gives(1), edges="big-yes->each big-no->end"),
        name="job",
    )
    assert export(space, "job", "mermaid").content.splitlines()[:-1] == [
        "flowchart TD",
        '  n1{"big<br>Condition"}',
        '  subgraph n2 ["each · For each"]',
        '    n3["付款 #34;A#34; #60;b#62;<br>HTTP request"]:::irreversible',
        "  end",
        '  n4(["end<br>Output"])',
        '  n1 -->|"yes"| n2',
        '  n1 -->|"no"| n4',
    ]


@pytest.fixture
def script(space, tmp_path):
    """Exports a document and runs the script in a Python that cannot import Sayso."""

    def script(document, *arguments, answers="", **variables):
        workflows.save(space, document, name="job")
        (tmp_path / "job.py").write_text(export(space, "job", "langgraph").content, encoding="utf-8")
        without_sayso = "import runpy, sys; sys.modules['sayso'] = None; runpy.run_path('job.py', run_name='__main__')"
        command = [sys.executable, "-c", without_sayso, *arguments]
        env = os.environ | variables
        return subprocess.run(
            command, input=answers, capture_output=True, encoding="utf-8", cwd=tmp_path, env=env, timeout=120
        )

    return script


@pytest.mark.parametrize("amount", ["5", "1,200.5"])
def test_the_langgraph_script_gives_what_sayso_gives(space, run, script, remote, amount):
    workflows.save(space, INNER)
    remote.routes["/a%2Fb"] = lambda call: {"data": [{"q": call.query["q"][0]}]}
    remote.routes["/down"] = Reply(status=503)
    risky = line(
        step("inverse", "function", language="python", input="{{ x }}", code="return 6 // ctx.input"),
        gives("{{ inverse }}", "item_out"),
    )
    counting = line(
        step("more", "set_var", values={"sum": "{{ vars.sum + index }}"}), gives("{{ index }}", "round_out")
    )
    names = (
        "either",
        "each",
        "again",
        "get",
        "down",
        "sub",
        "big",
        "small",
        "route",
        "vars.sum",
        "vars.js",
        "run.workflow",
    )
    document = wired(
        asks_for(amount="number"),
        step("is_big", "condition", expression="input.amount > 100"),
        step("big", "function", input="{{ input.amount }}", code="return {twice: ctx.input * 2}"),
        step("small", "set_var", values={"note": "only {{ input.amount }} '''\"\"\" \\"}),
        step("either", "merge", mode="object"),
        step("初始", "set_var", values={"sum": 10}),
        step("each", "foreach", items=[1, 0, 3], body=risky, on_item_error="continue", **{"as": "x"}),
        step("again", "loop", body=counting, until="result >= 2"),
        step("get", "http_request", url=remote.url + "/{{ 'a/b' }}", query={"q": "a&b 中"}, path="data[0]"),
        step(
            "down",
            "http_request",
            url=f"{remote.url}/down",
            retry={"count": 1, "delay_s": 0},
            on_error="continue",
            fallback="none",
        ),
        step("sub", "subflow", workflow="加一", inputs={"n": "{{ input.amount }}"}),
        step("input_size", "function", code="return ctx.vars.sum + 1", publish="js"),
        step("route", "router", value="{{ is_big }}"),
        gives({name: "{{ " + name + ".body" * (name == "get") + " }}" for name in names}),
        edges="start->is_big is_big-yes->big is_big-no->small big->either small->either "
        "初始->each each->again again->get "
        "get->down down->sub either->sub sub->input_size input_size->route route-default->end",
        checks=[{"name": "has a sum", "expect": "result['vars.sum'] == 13"}],
        name="job",
    )
    expected = run(document, {"amount": amount})
    assert expected.verdict.accepted
    done = script(document, f"amount={amount}")
    assert json.loads(done.stdout or "null") == expected.output, done.stderr
    assert len(remote.calls_to("/down")) == 4


def _requests(url):
    """Workflows by what they try, each with the answers that it asks for."""

    def call(id, method="POST", path="/", **props):
        return step(id, "http_request", method=method, url=url + path, **props)

    odd = {"text": "a&b 中/..", "tiny": 1e-7, "blank": None, "list": [1, "two"], "yes": True}
    data = step("d", "set_var", values=odd)
    item = line(step("ok", "approval", on_reject="skip_item"), call("pay", json="{{ item }}"), gives(1, "one"))
    return {
        "bodies": (
            line(
                data,
                call("as_json", json={"all": "{{ d }}", "padded": " {{ d.tiny }}", "text": "{{ d.list }}!"}),
                call("as_form", "PATCH", form=odd),
                call("as_text", body="{{ d.text }} {{ d.tiny }}"),
                call("object", body="{{ d }}"),
                call("empty", "DELETE"),
                call("repeatable", "PUT", json=[]),
            ),
            [],
        ),
        "addresses": (
            line(
                data,
                call("path", "GET", "/{{ d.text }}/{{ '..' }}?fixed=a%20b", query=odd),
                call("headers", headers={"X-N": "{{ d.tiny }}", "X-Key": " {{ secrets.KEY }} ", "User-Agent": "Mine"}),
                call("own_key", headers={"Idempotency-Key": "mine"}),
            ),
            [],
        ),
        "failures": (
            wired(
                call("busy", path="/busy", retry={"count": 2, "delay_s": 0}, on_error="continue", fallback="no"),
                call("gone", path="/gone"),
                call("never"),
                call("tell", json="{{ [busy, gone.error.code] }}"),
                step("stop", "fail", message="Enough"),
                call("nor_this"),
                edges="busy->gone gone->never gone-error->tell tell->stop stop->nor_this",
            ),
            [],
        ),
        "bodies of containers": (
            line(
                step("each", "foreach", items=["a", "b", "c"], body=item),
                step("again", "loop", body=line(call("poll", json="{{ index }}")), until="false", max_iterations=2),
                call("tell", json="{{ each }}"),
            ),
            ["approve", "reject", "approve"],
        ),
    }


@pytest.mark.parametrize("case", _requests(""))
def test_the_engine_and_the_script_send_the_same_requests(space, run, answer, script, remote, case):
    def arrived():
        """Each run has keys of its own, so what is compared is which requests share one."""
        calls, keys, remote.calls[:] = list(remote.calls), {None: None, "mine": "mine"}, []
        return [
            {name.lower(): value for name, value in call.headers.items()}
            | {"idempotency-key": keys.setdefault(call.headers["Idempotency-Key"], len(keys))}
            | {"request": (call.method, call.path, call.query, call.content)}
            for call in calls
        ]

    remote.routes |= {"/busy": Reply(status=408), "/gone": Reply(status=404)}
    secrets.put(space.store, "KEY", "hush-hush")
    document, answers = _requests(remote.url)[case]
    result = run(document, consent=True)
    for choice in answers:
        result = answer(result, choice)
    expected = arrived()
    done = script(document, "--yes", answers="\n".join(answers), KEY="hush-hush")
    assert len(expected) >= 3
    assert (arrived(), done.returncode == 0) == (expected, result.success), done.stderr


def test_the_script_rounds_and_compares_as_sayso_does(script):
    done = script(line(gives("{{ [2.5 | round, 2.675 | round(2), '5' < 10, none < 10] }}")))
    assert json.loads(done.stdout or "null") == [3, 2.68, True, False], done.stderr


def test_the_script_asks_before_each_irreversible_request_and_repeats_none(script, remote):
    pay = step(
        "pay",
        "http_request",
        method="POST",
        url=f"{remote.url}/pay",
        json={"n": "{{ item }}"},
        headers={"K": "{{ secrets.PAY }}"},
    )
    done = script(
        line(step("each", "foreach", items=[1, 2, 3], body=line(pay))),
        answers="confirm\nconfirm\nreject\n",
        PAY="hush-hush",
    )
    assert done.returncode == 1 and "not confirmed" in done.stderr and "hush-hush" not in done.stderr
    assert [(call.json["n"], call.headers["K"]) for call in remote.calls] == [(1, "hush-hush"), (2, "hush-hush")]


def test_in_the_script_an_approval_is_consent_and_an_unknown_outcome_is_final(script, remote):
    remote.routes["/pay"] = Reply(status=502)
    pay = step("pay", "http_request", method="POST", url=f"{remote.url}/pay", retry={"count": 3}, on_error="continue")
    done = script(line(step("ok", "approval", title="Pay?"), pay), answers="perhaps\napprove\n")
    assert "may have happened" in done.stderr and len(remote.calls) == 1


def test_the_script_calls_a_model(script, scripted):  # noqa: F811
    scripted.say({"total": 12}, {"answer": "yes"}, "Thanks!")
    document = wired(
        step("facts", "extract", text="12 yuan", fields=[{"name": "total", "type": "number"}]),
        step("fair", "condition", question="Is {{ facts.total }} fair?"),
        step("reply", "agent", prompt="Thank them."),
        gives("{{ reply }}"),
        edges="facts->fair fair-yes->reply reply->end",
    )
    done = script(document)
    assert done.stdout == '"Thanks!"\n', done.stderr
    assert scripted.requests[1]["messages"][-1]["content"] == "Is 12 fair?"


def test_whatever_a_script_cannot_express_is_refused_by_name(space):
    workflows.save(space, line(step("timer", "trigger_schedule", cron="0 9 * * *")), name="inner")
    pay = step("pay", "http_request", method="POST", url="http://127.0.0.1/pay", once={"scope": "s", "key": "k"})
    nodes = asks_for(f="file"), step("ok", "approval", title="?", approvers=["ann"]), pay
    workflows.save(space, line(*nodes, step("call", "subflow", workflow="inner")), name="job")
    with pytest.raises(InvalidError) as refusal:
        export(space, "job", "langgraph")
    assert [problem.node for problem in refusal.value.problems] == ["start", "ok", "pay", "timer"]
    assert 'trigger_schedule ("timer" in "inner")' in str(refusal.value)
