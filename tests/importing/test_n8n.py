"""Imported n8n workflows do what real n8n was recorded doing. `record_n8n` makes that record."""

import json

import pytest

from sayso.errors import InvalidError
from sayso.service import runs, schedules, workflows
from sayso.service.importing import import_file
from sayso.service.publishing import releases
from sayso.service.publishing.options import Options
from sayso.store import journal, secrets
from tests.importing.n8n_cases import CASES, ROUTES, Flow, at, comparable, pairs, requests_in, when
from tests.importing.record_n8n import RECORDED


def started(space, name, **options):
    return runs.wait(space, runs.start(space, workflows.pin_saved(space, name), {}, **options))


@pytest.fixture
def bring(space):
    return lambda flow: import_file(space, json.dumps(flow.raw).encode())


@pytest.mark.parametrize("case", CASES)
def test_each_node_gives_and_sends_what_it_did_in_n8n(space, remote, monkeypatch, case):
    remote.routes |= ROUTES
    monkeypatch.setenv("SAYSO_MODEL", "gpt-4o")
    monkeypatch.setenv("SAYSO_MODEL_URL", f"{remote.url}/v1")
    assert (import_file(space, at(remote.url, case).encode()).untranslated, remote.calls) == ([], [])
    result = started(space, case, consent=True)
    assert result.success, result.errors
    found = {}
    for entry in sorted(journal.entries(space.store, result.run_id), key=lambda entry: entry.started_at or 0):
        if entry.type == "n8n_step" and (name := entry.inputs.get("called")):
            found[name] = found.get(name, []) + comparable(entry.output["runs"])
    recorded = json.loads(RECORDED.read_text(encoding="utf-8"))[case]
    for node in (node for node in CASES[case]()["nodes"] if node["type"].endswith(".filter")):
        # n8n keeps what a filter drops, on an output that nothing can be wired to.
        recorded["nodes"][node["name"]] = [{"0": run["0"]} for run in recorded["nodes"][node["name"]] if "0" in run]
    # In n8n the loop's own node also lists each batch.
    there, here = (
        {name: its for name, its in each.items() if its and name != "loop"} for each in (recorded["nodes"], found)
    )
    assert {name: (here.get(name), there.get(name)) for name in here | there if here.get(name) != there.get(name)} == {}
    assert requests_in(remote) == recorded["requests"]


@pytest.mark.parametrize(
    ("kind", "version", "parameters", "reason"),
    [
        ("notion", 2, {"page": "{{ x"}, "no equal"),
        ("set", 3.4, {"mode": "raw", "jsonOutput": "={{ $now.plus(1) }}"}, "$now"),
        ("set", 3.4, {"mode": "raw", "jsonOutput": "={{ $('gone').item.json }}"}, '"gone"'),
        ("httpRequest", 4.2, {"url": "x", "options": {"pagination": {"pagination": {}}}}, "pagination"),
        ("code", 2, {"language": "python", "pythonCode": "return []"}, "python"),
        ("httpRequest", 4.2, {"options": ["odd"]}, "not in a form"),
    ],
)
def test_what_has_no_equal_is_a_gap_that_keeps_its_settings_and_nothing_runs(
    space, bring, kind, version, parameters, reason
):
    flow = Flow("gappy")
    flow.add("odd one", kind, version, **parameters)
    flow.add("then", "noOp", 1, ["odd one"])
    (gap,) = bring(flow).untranslated
    assert (gap.name, gap.type, reason in gap.reason) == ("odd one", f"n8n-nodes-base.{kind}", True)
    (node,) = (node for node in workflows.pin_saved(space, "gappy").document(space).nodes if node.type == "gap")
    assert node.props["settings"]["parameters"] == parameters
    with pytest.raises(InvalidError, match='"odd one" could not be imported'):
        started(space, "gappy")


def test_a_wire_that_leads_back_is_never_dropped_silently(bring):
    flow = Flow("polling")
    flow.add("ready?", "if", 2.2, conditions=when(("$json.vip", "boolean.true")))
    flow.wire("people", "ready?", 1)
    assert [gap.name for gap in bring(flow).untranslated] == ["ready?"]


def test_keys_become_things_to_set_up_and_a_batch_is_confirmed_once(space, bring, remote, answer):
    flow = Flow("keys")
    headers = pairs(Authorization="=Bearer {{ $env.SHOP_KEY }}", Who="={{ $json.name }}")
    flow.add("post", "httpRequest", 4.2, method="POST", url=remote.url, sendHeaders=True, headerParameters=headers)
    signed = {"authentication": "genericCredentialType", "genericAuthType": "httpHeaderAuth"}
    flow.add("none", "code", 2, jsCode="return []")
    flow.add(
        "get",
        "httpRequest",
        4.2,
        ["none"],
        {"credentials": {"httpHeaderAuth": {"name": "ERP/prod"}}},
        url="x",
        **signed,
    )
    assert bring(flow).missing == {"connection": ["ERP prod"], "secret": ["SHOP_KEY"]}
    secrets.put(space.store, "SHOP_KEY", "hush-hush")
    assert answer(started(space, "keys"), "confirm").success
    assert [(call.headers["Authorization"], call.headers["Who"]) for call in remote.calls][::2] == [
        ("Bearer hush-hush", "Li"),
        ("Bearer hush-hush", "Ng"),
    ]


def test_a_webhook_among_several_triggers_gets_its_request_and_replies(space, bring, anonymous):
    flow = Flow("hook")
    flow.add("hook", "webhook", 2, [], httpMethod="POST", responseMode="responseNode")
    said = '={"hi": "{{ $json.body.who }}{{ $json.query.n }}"}'
    flow.add(
        "reply", "respondToWebhook", 1.1, ["hook"], respondWith="json", responseBody=said, options={"responseCode": 201}
    )
    (command,) = (line.partition(": ")[2] for line in bring(flow).to_do if "webhook NAME" in line)
    inputs = dict(part.strip().split("=") for part in command.split("--input ")[1:])
    releases.publish(space, "hook")
    options = Options(webhook={"scheme": "token", "inputs": inputs})
    token = releases.set_options(space, "hook", options).new_secrets["webhook"]
    reply = anonymous.post("/published/hook/webhook", params={"token": token, "n": 1}, json={"who": "Li"})
    assert (reply.status_code, reply.json()) == (201, {"hi": "Li1"})


def test_a_schedule_and_a_form_start_a_workflow_but_not_the_same_one(space, bring):
    def flow_with(*triggers):
        flow = Flow("-".join(triggers))
        for name in triggers:
            asked = {"formFields": {"values": [{"fieldLabel": "Full name"}]}}
            timed = {"rule": {"interval": [{"field": "weeks", "triggerAtDay": [1, 5], "triggerAtHour": 2}]}}
            flow.add(name, f"{name}Trigger", 1.2, [], **asked if name == "form" else timed)
        return flow

    assert [gap.name for gap in bring(flow_with("schedule", "form")).untranslated] == ["schedule"]
    assert bring(flow_with("schedule")).untranslated == bring(flow_with("form")).untranslated == []
    assert {(due.isoweekday(), due.hour) for due in schedules.turn_on(space, "schedule").next_times} == {(1, 2), (5, 2)}
    sent = runs.wait(space, runs.start(space, workflows.pin_saved(space, "form"), {"full_name": "Li"}))
    assert sent.output[0]["Full name"] == "Li"


@pytest.mark.parametrize(
    "content",
    [
        b'{"nodes": [1], "connections": {}}',
        b"app: {mode: workflow}\nworkflow: 3",
        b"a: &a [*a]",
        b"app: [",
        b'{"nodes": [], "connections": {}, "name": "\\u0000"}',
    ],
)
def test_a_broken_file_is_refused_in_words(space, content):
    with pytest.raises(InvalidError, match="BAD_DOCUMENT"):
        import_file(space, content)
