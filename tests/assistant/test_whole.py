"""Drafts by a capable model. Its replies are scripted, so these test the mechanism and not a model."""

import json

import pytest

from sayso.assistant.outline import nodes_of
from sayso.drivers.tools import catalog
from sayso.models.profiles import Profile, Routing
from sayso.service import workflows
from sayso.service.settings import models
from tests.support.flows import gives, line
from tests.support.models import ScriptedModel

NOTHING_MORE = {"nodes": []}


def planned(id, type, covers=1, *, branches=None, body=None, **props):
    nested = {name: inner for name, inner in {"branches": branches, "body": body}.items() if inner}
    return {"id": id, "type": type, "does": id, "covers": [covers], "props": props, **nested}


def prompt_of(request):
    return "\n".join(message["content"] for message in request["messages"])


def test_twenty_nodes_with_nested_branches_take_at_most_five_calls(scripted, draft, run, answer, remote):
    def post(id, covers):
        return planned(id, "http_request", covers, method="POST", url=f"{remote.url}/{id}")

    paths = ["vip", "plain", "hold", "refused", "home", "abroad", "other", "digest", "ledger", "archive"]
    request = (
        f"Every day at 6:00 get {remote.url}/orders and {remote.url}/rates together. Handle each order by its "
        "size and kind. "
        f"Ask before the totals go out. Use {', '.join(f'{remote.url}/{path}' for path in paths)}."
    )
    fetches = {name: [planned(name, "http_request", url=f"{remote.url}/{name}")] for name in ("orders", "rates")}
    by_kind = planned(
        "kind",
        "router",
        2,
        branches={name: [post(name, 2)] for name in ("home", "abroad")} | {"default": [post("other", 2)]},
    )
    by_rank = planned(
        "is_vip", "condition", 2, branches={"yes": [post("vip", 2)], "no": [post("plain", 2), post("hold", 2)]}
    )
    steps = [
        planned("daily", "trigger_schedule"),
        planned("both", "parallel", branches=fetches),
        planned(
            "each", "foreach", 2, body=[planned("is_big", "condition", 2, branches={"yes": [by_rank], "no": [by_kind]})]
        ),
        planned("sums", "table_group", 3),
        planned("sign", "approval", 3, branches={"rejected": [post("refused", 3)]}),
        planned("out", "parallel", 4, branches={name: [post(name, 4)] for name in ("digest", "ledger", "archive")}),
    ]
    props = {
        "each": {"items": "{{ orders.body }}"},
        "is_big": {"expression": "item.total > 100"},
        "is_vip": {"expression": "item.vip"},
        "kind": {"value": "{{ item.kind }}"},
        "sums": {"table": "{{ ordres.body }}", "column": "total"},
        "sign": {"title": "Send the totals?"},
    }
    mended = {"id": "sums", "props": {"table": "{{ orders.body }}", "column": "total"}}
    scripted.say(
        {"steps": steps, "result": "{{ sums.rows }}"},
        {"nodes": [{"id": id, "props": each} for id, each in props.items()]},
        {"nodes": [mended]},
    )

    drafted = draft(request)

    assert not drafted.problems
    assert len(list(nodes_of(drafted.document))) >= 20
    assert len(scripted.requests) == 3
    assert drafted.document["nodes"][0]["props"] == {"cron": "0 6 * * *"}
    remote.routes["/orders"] = [
        {"total": 500, "vip": False, "kind": "home"},
        {"total": 5, "vip": False, "kind": "abroad"},
    ]
    result = answer(run(drafted.document, consent=True), "approve")
    assert result.output == [{"total": 505}]
    sent = {call.path[1:] for call in remote.calls if call.method == "POST"}
    assert sent == {"plain", "hold", "abroad", "digest", "ledger", "archive"}


def test_the_planner_sees_summaries_and_the_builder_only_the_references_that_it_needs(scripted, draft):
    scripted.say({"steps": [planned("pause", "wait", seconds=5)]}, NOTHING_MORE)
    draft("Hold on a moment.")
    plan, build = map(prompt_of, scripted.requests)
    assert "table_pivot(" in plan and "until?:" not in plan
    assert "until?:" in build and "table_pivot" not in build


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
    scripted.say({"steps": [planned("look", "tool", tool=wanted)]}, NOTHING_MORE)
    assert not draft(request_).problems
    assert wanted in prompt_of(scripted.requests[0])
    # Three bytes to a token is cautious for English and for Chinese.
    assert max(len(prompt_of(request).encode()) for request in scripted.requests) / 3 < 8000


def test_the_teams_own_workflow_is_the_example(scripted, draft, space):
    workflows.save(space, line(gives("house style"), description="Pause before payroll"), name="payroll-pause")
    scripted.say({"steps": [planned("pause", "wait", seconds=5)]}, NOTHING_MORE)
    draft("Pause a little.")
    assert "house style" in prompt_of(scripted.requests[0])


def test_a_long_request_is_planned_in_parts_and_a_dropped_clause_is_sent_back(scripted, draft):
    def waits(numbers):
        return {"steps": [planned(f"wait_{n}", "wait", n, seconds=n) for n in numbers]}

    scripted.say(waits(range(2, 41)), waits(range(1, 41)), waits(range(41, 51)), NOTHING_MORE)
    drafted = draft(" ".join(f"Wait {n} seconds." for n in range(1, 51)))
    assert "No step covers clause 1." in prompt_of(scripted.requests[1])
    assert [node["props"]["seconds"] for node in drafted.document["nodes"]] == list(range(1, 51))
    assert len(drafted.document["edges"]) == 49


def test_a_clause_that_stays_uncovered_blocks_the_draft(scripted, draft):
    scripted.say(*[{"steps": [planned("pause", "wait", seconds=5)]}] * 2, NOTHING_MORE)
    assert "Then dance" in str(draft("Wait. Then dance.").problems[0].message)


def test_exact_work_never_goes_to_an_agent(scripted, draft):
    plan = {"steps": [planned("calculate the total", "agent", prompt="2+2")]}
    scripted.say(plan, plan, {"nodes": [{"id": "calculate_the_total", "props": {"code": "return 4"}}]})
    assert draft("Add two and two.").document["nodes"][0]["type"] == "function"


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
    scripted.say({"steps": [step]}, NOTHING_MORE)
    assert "GAP" in {problem.code for problem in draft("Do the thing with https://real.example/a").problems}


def test_after_three_repairs_the_partial_draft_is_shown(scripted, chat, space):
    scripted.say({"steps": [planned("pause", "wait")]}, {"nodes": [{"id": "pause", "props": {"seconds": -1}}]})
    chat("Make a workflow that waits.")
    reply = chat("confirm")
    assert len(scripted.requests) == 1 + 1 + 3
    assert reply.shows_draft and chat.state.draft.problems[0].code == "BAD_PROP"
    assert not space.known("workflow")


def test_a_lowered_effect_is_saved_only_when_the_person_accepts_it(scripted, chat, space, remote):
    step = planned("send", "http_request", method="POST", url=remote.url)
    scripted.say({"steps": [step]}, {"nodes": [{"id": "send", "props": {}, "options": {"effect": "read"}}]})
    chat(f"Make a workflow that posts to {remote.url}")
    assert 'marked "read" instead of "irreversible"' in chat("confirm").text
    chat("run it")
    assert (list(space.known("workflow")), remote.calls) == ([], [])
    chat("save it")
    assert len(space.known("workflow")) == 1


@pytest.mark.parametrize("is_in_house", [True, False])
def test_a_hard_request_goes_to_the_stronger_model_only_if_its_data_may(small, draft, space, march, is_in_house):
    small.say({"sql": "nonsense"})
    with ScriptedModel() as strong:
        models.save(
            space, "big", Profile(provider="openai", model="big", url=strong.address, is_local=is_in_house), "key"
        )
        models.route(space, Routing(roles={"strong": "big"}))
        steps = [
            planned("rows", "excel_read", path="{{ input.file }}"),
            planned("q", "table_query", tables={"t": "{{ rows }}"}, sql="FROM t"),
        ]
        strong.say({"steps": steps}, NOTHING_MORE)
        drafted = draft("Which line has the second highest price?", march)
        assert (bool(strong.requests), not drafted.problems) == (is_in_house, is_in_house)


def test_an_edit_is_operations_on_the_nodes_that_it_names(scripted, draft):
    before = line({"id": "a", "type": "wait", "props": {"seconds": 1}, "x": 7, "y": 9}, gives("hand-made"))
    operations = [{"op": "add", "node": "a", "steps": [planned("b", "wait", seconds=2)]}]
    scripted.say({"operations": [{"op": "remove", "node": "nope"}]}, {"operations": operations})
    after = draft("Wait some more.", editing=json.loads(json.dumps(before))).document
    assert [after["nodes"][0], after["nodes"][2]] == before["nodes"]
    assert after["edges"] == [{"from": "a", "to": "b"}, {"from": "b", "to": "end"}]
