"""Imported n8n workflows do what real n8n was recorded doing. `record_n8n` makes that record."""

import datetime as dt
import json
import re
from urllib.parse import unquote

import pytest

from sayso.errors import InvalidError
from sayso.flow.values import File
from sayso.nodes.n8n import apps
from sayso.service import runs, schedules, workflows
from sayso.service.importing import import_file
from sayso.service.publishing import releases
from sayso.service.publishing.options import Options
from sayso.service.settings import channels, connections, databases, tools
from sayso.store import journal, secrets
from tests.importing.n8n_app_cases import CREDENTIALS, id_of, signed
from tests.importing.n8n_cases import CASES, ROUTES, at, comparable, letters_in, requests_in
from tests.importing.n8n_flows import Flow, pairs, when
from tests.importing.n8n_more_cases import PARTLY, child
from tests.importing.n8n_trigger_cases import HOOKED, HOOKS, POLLS, UPDATE, answered, seen, triggered, watched
from tests.importing.record_n8n import RECORDED


def started(space, name, **options):
    return runs.wait(space, runs.start(space, workflows.pin_saved(space, name), {}, **options))


def recording(case):
    return json.loads(RECORDED.read_text(encoding="utf-8"))[case]


def in_order(value):
    return json.dumps(value, sort_keys=True)


def trimmed(requests):
    """The stand-in's sheet shows new headings only to n8n's second look, so its rows there end in more blank cells."""
    return re.sub(r"""(, "")+\]""", "]", json.dumps(requests, sort_keys=True, separators=(", ", ":"))).split("], [")


@pytest.fixture
def bring(space):
    return lambda flow: import_file(space, json.dumps(flow.raw).encode())


@pytest.fixture
def stand_ins(space, remote, monkeypatch):
    remote.routes |= ROUTES
    monkeypatch.setenv("SAYSO_MODEL", "gpt-4o")
    monkeypatch.setenv("SAYSO_MODEL_URL", f"{remote.url}/v1")
    monkeypatch.setattr("sayso.nodes.n8n.tools.WIKIPEDIA_URL", f"{remote.url}/w/api.php")
    for name, (_, path) in CREDENTIALS.items():
        connections.save(space, name, "bearer", {"url": remote.url + path, "token": "app-token"})


@pytest.mark.parametrize("case", CASES)
def test_each_node_gives_and_sends_what_it_did_in_n8n(space, remote, stand_ins, request, case):
    if case == "querying":
        databases.save(space, "postgres", request.getfixturevalue("postgres_url"))
    if office := case == "operating" and request.getfixturevalue("office"):
        channels.save(space, "channel", "smtp", "email", office.settings | {"password": "app-password"})
    import_file(space, json.dumps(child()).encode())
    imported, own = (
        import_file(space, at(remote.url, CASES[case]()).encode()),
        {it["name"] for it in CASES[case]()["nodes"]},
    )
    assert (imported.untranslated, remote.calls) == ([], [])
    for source in re.findall(r"add-mcp (\S+)", str(imported.to_do)):
        tools.save_source(space, source, "mcp_http", {"url": f"{remote.url}/mcp"})
    result = started(space, case, consent=True)
    assert result.success, result.errors
    found = {}
    for entry in sorted(journal.entries(space.store, result.run_id), key=lambda entry: entry.started_at or 0):
        if entry.type == "n8n_step" and (name := entry.inputs.get("called")) in own:
            found[name] = found.get(name, []) + comparable(entry.output["runs"][entry.output["fresh"] :])
    recorded = recording(case)
    for node in (node for node in CASES[case]()["nodes"] if node["type"].endswith(".filter")):
        # n8n keeps what a filter drops, on an output that nothing can be wired to.
        recorded["nodes"][node["name"]] = [{"0": run["0"]} for run in recorded["nodes"][node["name"]] if "0" in run]
    # In n8n the loop's own node also lists each batch.
    there, here = (
        {name: its for name, its in each.items() if its and name != "loop" and not name.startswith(PARTLY)}
        for each in (recorded["nodes"], found)
    )
    assert {name: (here.get(name), there.get(name)) for name in here | there if here.get(name) != there.get(name)} == {}
    assert trimmed(requests_in(remote) + (letters_in(office) if office else [])) == trimmed(recorded["requests"])


@pytest.mark.parametrize(
    ("kind", "version", "parameters", "reason"),
    [
        ("notion", 2, {"page": "{{ x"}, "no equal"),
        ("set", 3.4, {"mode": "raw", "jsonOutput": "={{ $now.toRelative() }}"}, "toRelative"),
        ("set", 3.4, {"mode": "raw", "jsonOutput": "={{ $env.API_KEY }}"}, "API_KEY"),
        ("slack", 2.2, {"otherOptions": {"ephemeral": True}}, "ephemeral"),
        ("gmail", 2.1, {"operation": "sendAndWait"}, "sendAndWait"),
        ("executeWorkflow", 1, {"workflowId": "7"}, "Import that first"),
        ("set", 3.4, {"mode": "raw", "jsonOutput": "={{ $('gone').item.json }}"}, '"gone"'),
        ("httpRequest", 4.2, {"url": "x", "options": {"pagination": {"pagination": {}}}}, "pagination"),
        ("emailSend", 2.1, {"html": '<img src="cid:data">'}, "cid:"),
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


def test_a_circle_that_never_ends_fails_at_its_limit(space, bring, monkeypatch):
    monkeypatch.setattr("sayso.service.importing.n8n.MAX_ROUNDS", 3)
    flow = Flow("polling")
    flow.add("ready?", "if", 2.2, conditions=when(("$json.vip", "boolean.true")))
    flow.wire("people", "ready?", 1)
    assert (bring(flow).untranslated, started(space, "polling").errors[0].code) == ([], "LOOP_LIMIT")


def test_a_workflow_that_calls_itself_becomes_two(space, bring, stand_ins):
    flow, own = Flow("self"), id_of("={{ $workflow.id }}")
    flow.add("called", "executeWorkflowTrigger", 1, [])
    flow.set("answer", ["called"], response="={{ $json.query ?? $json.name }}")
    flow.add("call", "executeWorkflow", 1.1, workflowId=own)
    flow.add("agent", "ai.agent", 1.7, ["call"], {"executeOnce": True}, promptType="define", text="Use the tool")
    flow.add("tool", "ai.toolWorkflow", 1.2, [], name="own", workflowId=own)
    flow.wire("agent", "tool", kind="ai_tool")
    imported = bring(flow)
    assert (imported.workflows, imported.untranslated) == (["self (called)", "self"], [])
    assert started(space, "self", consent=True).output == [{"output": "Got 2*3"}]


def test_a_rehearsal_sends_nothing_and_the_environment_has_to_be_filled_in(space, bring, stand_ins, remote):
    flow = Flow("telling")
    flow.add("tell", "telegram", 1.2, ["people"], signed("telegramApi"), chatId="7", text="={{ $json.name }}")
    bring(flow)
    assert (len(started(space, "telling", rehearse=True).withheld), remote.calls) == (3, [])
    flow.raw["name"], flow.raw["nodes"][-1]["parameters"]["chatId"] = "unset", "={{ $env.CHAT }}"
    bring(flow)
    assert "Fill in CHAT" in started(space, "unset", consent=True).errors[0].message


def test_a_watched_sheet_gives_each_change_once(space, bring, stand_ins, remote):
    flow, grid = Flow("watching"), [["id", "name"], [1, "Li"]]
    flow.raw["nodes"], flow.raw["connections"] = [], {}
    where = {"documentId": id_of("BOOK"), "sheetName": id_of("S", "name")}
    flow.add("changed", "googleSheetsTrigger", 1, [], signed("googleSheetsOAuth2Api"), **where)
    remote.routes["/v4/spreadsheets/BOOK/values/%27S%27"] = {"values": grid}
    assert (bring(flow).untranslated, started(space, "watching").output) == ([], [])
    grid[1:] = [[1, "Wu"], [2]]
    assert [started(space, "watching").output for _ in range(2)] == [
        [
            {"row_number": 2, "change_type": "updated", "id": 1, "name": "Wu"},
            {"row_number": 3, "change_type": "added", "id": 2, "name": ""},
        ],
        [],
    ]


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


def test_every_operation_of_an_app_is_in_a_recorded_case(space):
    cases = [*(case() for case in CASES.values()), *triggered().values()]
    names = [name for its in (child(), *cases) for name in import_file(space, at("http://x", its).encode()).workflows]
    made = " ".join(workflows.pin_saved(space, name).document(space).model_dump_json() for name in names)
    left = {f"{kind}.{name}" for kind, app in apps().items() for name in app.operations}
    assert left - set(re.findall(r'"does":"(.+?)"', made)) == {"toolDuckDuckGo..search"}


def hooked(space, anonymous, workflow, **request):
    """Published as the report says."""
    imported, name = import_file(space, workflow.encode()), json.loads(workflow)["name"]
    (command,) = (line.partition(": ")[2] for line in imported.to_do if "webhook NAME" in line)
    inputs = dict(part.strip().split("=") for part in command.split("--input ")[1:])
    releases.publish(space, name)
    options = Options(webhook={"scheme": "token", "inputs": inputs})
    query = request.pop("params", {}) | {"token": releases.set_options(space, name, options).new_secrets["webhook"]}
    return anonymous.post(f"/published/{name}/webhook", params=query, **request)


@pytest.mark.parametrize("name", HOOKS)
def test_a_webhook_replies_as_it_did_in_n8n(space, anonymous, name):
    reply = hooked(space, anonymous, json.dumps(triggered()[name]), **HOOKED)
    assert answered(reply) == recording("triggers")[name]


def test_a_webhook_among_several_triggers_gets_its_request(space, anonymous):
    flow, hook = Flow("hook"), triggered()["json"]
    flow.raw["nodes"] += hook["nodes"]
    flow.raw["connections"] |= hook["connections"]
    assert hooked(space, anonymous, json.dumps(flow.raw), **HOOKED).json() == {"hi": "Li1", "by": "me"}


def test_telegram_gives_what_it_did_in_n8n(space, anonymous):
    workflow = triggered()["telegram"]
    workflow |= {"nodes": workflow["nodes"][:1], "connections": {}}
    reply = hooked(space, anonymous, json.dumps(workflow), json=UPDATE)
    assert runs.wait(space, reply.json()["run_id"]).output == recording("triggers")["telegram"]


@pytest.mark.parametrize("name", ["chat", "form", "schedule", "cron", *POLLS])
def test_a_trigger_gives_what_it_did_in_n8n(space, remote, stand_ins, tmp_path, name):
    there, options = recording("triggers")[name], {"consent": True}
    (tmp_path / "a.csv").write_text("a,b")
    form = {"full_name": " Li ", "age": "30", "my_file": File.at(tmp_path / "a.csv")}
    given = {"chat": {"message": "Hi"}, "form": form}.get(name, {})
    if name == "schedule":
        options["due_at"] = dt.datetime.fromisoformat(there[0]["timestamp"]).timestamp()
        there[0]["timestamp"] = re.sub(r"\.\d+", ".000", there[0]["timestamp"])
    assert import_file(space, at(remote.url, triggered()[name]).encode()).untranslated == []
    for has_changed in (False, True, None) if name in POLLS else [None]:
        if has_changed is not None:
            remote.routes |= watched(remote, has_changed=has_changed)
        result = runs.wait(space, runs.start(space, workflows.pin_saved(space, name), given, **options))
        assert result.success, result.errors
    # n8n posts a node's items all at once, so their order is not on record.
    assert sorted(map(in_order, seen(remote, name))) == sorted(map(in_order, there))


@pytest.mark.parametrize(
    ("kind", "parameters", "reason"),
    [
        ("webhook", {}, "GET"),
        ("webhook", {"httpMethod": ["POST"], "multipleMethods": True}, "multipleMethods"),
        ("formTrigger", {"formFields": {"values": [{"fieldLabel": "Day", "formatDate": "dd"}]}}, "formatDate"),
        ("ai.chatTrigger", {"options": {"responseMode": "responseNodes"}}, "responseNodes"),
    ],
)
def test_a_trigger_that_would_differ_is_a_gap(bring, kind, parameters, reason):
    flow = Flow("odd", started=False)
    flow.add("trigger", kind, 2, [], **parameters)
    assert [reason in gap.reason for gap in bring(flow).untranslated] == [True]


def test_cron_keeps_its_times_and_a_lost_sign_in_is_reported(space, bring):
    flow = Flow("timed", started=False)
    flow.add("cron", "cron", 1, [], triggerTimes={"item": [{"mode": "everyWeek", "weekday": "0", "minute": 5}]})
    flow.add("chat", "ai.chatTrigger", 1.1, [], authentication="basicAuth")
    imported = bring(flow)
    (name,) = (name for name in imported.workflows if "cron" in name)
    assert {f"{due:%w %H:%M}" for due in schedules.turn_on(space, name).next_times} == {"0 14:05"}
    assert "basicAuth" in str(imported.to_do)


def test_clearing_a_sheet_can_spare_its_first_row(space, bring, stand_ins, remote):
    flow, where = Flow("clearing"), {"documentId": id_of("BOOK"), "sheetName": id_of("S", "name")}
    flow.add(
        "clear",
        "googleSheets",
        4.5,
        ["go"],
        signed("googleSheetsOAuth2Api"),
        operation="clear",
        keepFirstRow=True,
        **where,
    )
    bring(flow)
    assert started(space, "clearing", consent=True).success
    assert unquote(remote.calls[-1].path).endswith("'S'!A2:ZZZ:clear")


def test_a_schedule_and_a_form_each_start_a_workflow(space, bring):
    def flow_with(*triggers):
        flow = Flow("-".join(triggers))
        for name in triggers:
            asked = {"formFields": {"values": [{"fieldLabel": "Full name"}]}}
            timed = {"rule": {"interval": [{"field": "weeks", "triggerAtDay": [1, 5], "triggerAtHour": 2}]}}
            flow.add(name, f"{name}Trigger", 1.2, [], **asked if name == "form" else timed)
        return flow

    assert sorted(bring(flow_with("schedule", "form")).workflows) == ["schedule-form", "schedule-form (schedule)"]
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
