"""Drafts by a capable model. Its replies are scripted, so these test the mechanism and not a model."""

import json

import pytest

from sayso.drivers.tools import catalog
from sayso.errors import StepError
from sayso.flow.editing import nodes_of
from sayso.models.profiles import Profile, Routing
from sayso.service import workflows
from sayso.service.settings import models
from tests.assistant.conftest import BILLS, planned, prompt_of
from tests.support.flows import gives, line
from tests.support.models import ScriptedModel, calling, completion


def test_twenty_nodes_with_nested_branches_and_a_slip_take_two_calls(scripted, draft, run, answer, remote):
    def post(id):
        return planned(id, "http_request", method="POST", url=f"{remote.url}/{id}")

    def plan(source):
        fetches = {name: [planned(name, "http_request", url=f"{remote.url}/{name}")] for name in ("orders", "rates")}
        kinds = {name: [post(name)] for name in ("home", "abroad")} | {"default": [post("other")]}
        by_kind = planned("kind", "router", value="{{ item.kind }}", branches=kinds)
        ranks = {"yes": [post("vip")], "no": [post("plain"), post("hold")]}
        sizes = {"yes": [planned("is_vip", "condition", expression="item.vip", branches=ranks)], "no": [by_kind]}
        by_size = planned("is_big", "condition", expression="item.total > 100", branches=sizes)
        steps = [
            planned("both", "parallel", branches=fetches),
            planned("each", "foreach", items="{{ orders.body }}", body=[by_size]),
            planned("sums", "table_group", table=source, column="total"),
            planned("sign", "approval", title="Send the totals?", branches={"rejected": [post("refused")]}),
            planned("out", "parallel", branches={name: [post(name)] for name in ("digest", "ledger", "archive")}),
        ]
        return {"steps": steps, "result": "{{ sums.rows }}"}

    paths = ["vip", "plain", "hold", "refused", "home", "abroad", "other", "digest", "ledger", "archive"]
    scripted.say(plan("{{ ordres.body }}"), plan("{{ orders.body }}"))
    drafted = draft(
        f"Every day at 6:00 get {remote.url}/orders and {remote.url}/rates. Handle each one by its size and kind. "
        f"Ask for approval of the totals. Use {', '.join(f'{remote.url}/{path}' for path in paths)}."
    )
    assert (drafted.problems, len(scripted.requests)) == ([], 2)
    assert len(list(nodes_of(drafted.document))) >= 20
    assert drafted.document["nodes"][0]["props"] == {"cron": "0 6 * * *"}
    remote.routes["/orders"] = [
        {"total": 500, "vip": False, "kind": "home"},
        {"total": 5, "vip": False, "kind": "abroad"},
    ]
    assert answer(run(drafted.document, consent=True), "approve").output == [{"total": 505}]
    sent = {call.path[1:] for call in remote.calls if call.method == "POST"}
    assert sent == {"plain", "hold", "abroad", "digest", "ledger", "archive"}


def test_its_tools_only_read(scripted, chat, remote):
    remote.routes["/rates"] = {"euro": 1.25}
    send = planned("send", "http_request", method="POST", url=f"{remote.url}/in", json="{{ rates.body }}")
    plan = {"steps": [planned("rates", "http_request", url=f"{remote.url}/rates"), send]}
    scripted.say(
        calling("query", sql="SELECT max(amount) FROM bills"),
        calling("catalog", words="pivot"),
        calling("fetch", url=f"{remote.url}/rates"),
        calling("fetch", url=f"{remote.url}/unnamed"),
        calling("rehearse", proposal=json.dumps(plan)),
        plan,
    )
    chat(f"Copy {remote.url}/rates over to {remote.url}/in", ("bills.csv", BILLS))
    results = [message["content"] for message in scripted.requests[-1]["messages"] if message["role"] == "tool"]
    for result, expected in zip(results, ["900", "table_pivot", "1.25", "not named", '{"euro":1.25}'], strict=True):
        assert expected in result
    assert [(call.method, call.path) for call in remote.calls] == [("GET", "/rates")]


def test_a_doubt_that_it_answers_is_told_to_the_person(scripted, draft, bills):
    query = planned("owed", "table_query", sql="SELECT sum(amount - settled) FROM bills WHERE amount > settled")
    scripted.say({"steps": [query]}, {"stands": "Late bills are taken as those with a balance."})
    drafted = draft("What is owed on late bills?", bills)
    assert '"late"' in prompt_of(scripted.requests[1])
    assert not drafted.problems and "those with a balance" in str(drafted.notes)


def test_it_cannot_talk_its_way_past_a_field_that_would_go_out(scripted, draft, bills):
    send = planned("send", "http_request", method="POST", url="https://a.example/in", json="{{ bills.rows }}")
    scripted.say({"steps": [send]}, {"stands": "It is fine."})
    assert "Phone would go out" in str(
        draft("Post the bills to https://a.example/in without the phone.", bills).problems
    )


def test_a_cut_off_reply_is_reported_and_the_profile_sets_the_limit(draft, space):
    with ScriptedModel() as model:
        models.save(space, "ours", Profile(provider="openai", model="big", url=model.address, max_tokens=77), "key")
        model.say(completion('{"steps": [', finish="length"))
        with pytest.raises(StepError) as failure:
            draft("Pause a little.")
    [request] = model.requests
    assert (failure.value.code, request.get("max_tokens") or request["max_completion_tokens"]) == ("REPLY_CUT", 77)


@pytest.mark.parametrize(
    ("request_", "wanted"),
    [("Look up the parcel's tracking state.", "erp__trackParcel"), ("查询员工剩余年假", "erp__leaveBalance")],
)
def test_with_500_tools_the_prompt_is_short_and_holds_the_right_one(scripted, draft, space, request_, wanted):
    about = {
        f"erp__list{n}": f"List the records of ledger {n}, a page at a time. 分页列出账簿记录。" * 5 for n in range(498)
    }
    about |= {"erp__trackParcel": "Where a parcel is now.", "erp__leaveBalance": "员工的年假余额"}
    tools = [
        catalog.Tool(name=name, description=words, parameters={"type": "object"}, effect="read", source="erp")
        for name, words in about.items()
    ]
    catalog.lists().put(space.store, "erp", catalog.ToolList(tools=tools))
    scripted.say({"steps": [planned("look", "tool", tool=wanted)]})
    assert not draft(request_).problems
    assert wanted in prompt_of(scripted.requests[0])
    # Three bytes to a token is cautious for English and for Chinese.
    assert max(len(prompt_of(request).encode()) for request in scripted.requests) / 3 < 8000


def test_the_teams_own_workflow_is_the_example(scripted, draft, space):
    workflows.save(space, line(gives("house style"), description="Pause before payroll"), name="payroll-pause")
    scripted.say({"steps": [planned("pause", "wait", seconds=5)]})
    draft("Pause a little.")
    assert "house style" in prompt_of(scripted.requests[0])


def test_a_dropped_clause_is_sent_back_and_blocks_the_draft_if_it_stays_dropped(scripted, draft):
    scripted.say({"steps": [planned("pause", "wait", seconds=5)]})
    assert "dance" in str(draft("Wait 5 seconds. Then dance.").problems[0].message)
    assert "dance" in scripted.requests[1]["messages"][-1]["content"]


def test_exact_work_that_goes_to_an_agent_is_a_gap(scripted, draft, bills):
    scripted.say({"steps": [planned("sum", "agent", prompt="Add up the amounts of all: {{ bills.rows }}")]})
    assert draft("Add up the amounts of all.", bills).problems


@pytest.mark.parametrize(
    "step",
    [
        planned("x", "http_request", url="https://made.up/orders"),
        planned("x", "http_request", url="https://real.example"),
        planned("x", "http_request", url="https://real.example/a", headers={"k": "{{ secrets.made_up }}"}),
        planned("x", "message_send", channel="general", text="hi"),
        planned("x", "file_read", path="/srv/made/up.txt"),
        planned("x", "browser_click", selector="#made-up"),
        planned("x", "approval", title="OK?", approvers=["nobody"]),
    ],
)
def test_what_a_model_invents_becomes_a_gap(scripted, draft, step):
    scripted.say({"steps": [step]})
    assert "GAP" in {problem.code for problem in draft("Do the thing with https://real.example/a").problems}


def test_a_draft_that_cannot_be_repaired_is_not_saved(scripted, chat, space):
    scripted.say({"steps": [planned("pause", "wait", seconds=-1)]})
    chat("Make a workflow that waits.")
    scripted.say({"seconds": -2})
    reply = chat("confirm")
    assert reply.error or chat.state.draft.problems
    assert not space.known("workflow")


def test_a_lowered_effect_is_saved_only_when_the_person_accepts_it(scripted, chat, space, remote):
    scripted.say(
        {"steps": [planned("send", "http_request", method="POST", url=remote.url, options={"effect": "read"})]}
    )
    chat(f"Make a workflow that posts to {remote.url}")
    assert 'marked "read" instead of "irreversible"' in chat("confirm").text
    chat("run it")
    assert (list(space.known("workflow")), remote.calls) == ([], [])
    chat("save it")
    assert len(space.known("workflow")) == 1


@pytest.mark.parametrize("is_in_house", [True, False])
def test_a_hard_request_goes_to_the_stronger_model_only_if_its_data_may(small, draft, space, march, is_in_house):
    small.say("nonsense")
    with ScriptedModel() as strong:
        models.save(
            space, "big", Profile(provider="openai", model="big", url=strong.address, is_local=is_in_house), "key"
        )
        models.route(space, Routing(roles={"strong": "big"}))
        strong.say({"steps": [planned("q", "table_query", sql="FROM march ORDER BY price DESC LIMIT 1 OFFSET 1")]})
        drafted = draft("Which line has the second highest price?", march)
        assert (bool(strong.requests), not drafted.problems) == (is_in_house, is_in_house)


def test_an_edit_is_operations_on_the_nodes_that_it_names(scripted, draft):
    before = line({"id": "a", "type": "wait", "props": {"seconds": 1}, "x": 7, "y": 9}, gives("hand-made"))
    operations = [{"op": "add", "node": "a", "steps": [planned("b", "wait", seconds=2)]}]
    scripted.say({"operations": [{"op": "remove", "node": "nope"}]}, {"operations": operations})
    after = draft("Wait some more.", editing=json.loads(json.dumps(before))).document
    assert [after["nodes"][0], after["nodes"][2]] == before["nodes"]
    assert after["edges"] == [{"from": "a", "to": "b"}, {"from": "b", "to": "end"}]
