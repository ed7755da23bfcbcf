import json

import pytest

from sayso.models.profiles import Profile
from sayso.nodes.agents.guardrails import mask_personal_data
from sayso.service.runs import traces
from sayso.service.settings import agents, knowledge, models, skills, tools
from tests.support.flows import asks_for, gives, line, step
from tests.support.models import ScriptedModel, calling, completion, failing
from tests.support.processes import eventually
from tests.support.remote import Reply


def asking(prompt="Do it", **settings):
    return line(step("helper", "agent", prompt=prompt, **settings), gives("{{ helper }}"), name="job")


def codes(result):
    return [error.code for error in result.errors]


def contents(request):
    return [message["content"] or "" for message in request["messages"]]


@pytest.fixture
def shop(space, remote, tmp_path):
    """An API whose `shop__refund` is irreversible."""
    body = {"type": "object", "properties": {"order": {"type": "string"}}, "required": ["order"]}
    refund = {
        "operationId": "refund",
        "requestBody": {"required": True, "content": {"application/json": {"schema": body}}},
    }
    described = {"openapi": "3.1.0", "servers": [{"url": remote.url}], "paths": {"/refunds": {"post": refund}}}
    (tmp_path / "shop.json").write_text(json.dumps(described))
    tools.save_source(space, "shop", "openapi", {}, tmp_path / "shop.json")
    remote.routes["/refunds"] = {"receipt": "R-1"}
    return remote


def refunding(order="A1"):
    return calling("shop__refund", body={"order": order})


REFUNDS = asking(tools=["calculator", "shop__refund"])


def test_the_answer_its_prompt_and_its_usage_are_recorded(space, run, scripted):
    scripted.say("<think>hm</think>Hello {{ secrets.x }}")
    result = run(asking("Greet", instructions="Be brief."))
    assert result.output == "Hello {{ secrets.x }}"
    assert contents(scripted.requests[0]) == ["Be brief.", "Greet"]
    (traced,) = (each for each in traces.trace(space, result.run_id) if each.node == "helper")
    assert (traced.notes["prompt"], traced.notes["model"], traced.usage.input_tokens) == ("Greet", "scripted", 100)


def test_an_outage_can_be_retried(run, scripted):
    scripted.say(failing(503), "Hello")
    assert run(asking(retry={"count": 1, "delay_s": 0})).output == "Hello"


def test_a_budget_stops_the_run_by_the_profiles_prices(space, run):
    with ScriptedModel().say(calling("calculator", expression="1 + 1")) as paid:
        models.save(
            space, "paid", Profile(provider="vllm", model="m", url=paid.address, input_price=1000, output_price=0)
        )
        result = run(asking(tools=["calculator"]) | {"limits": {"max_cost": 0.25}})
        assert (codes(result), len(paid.requests)) == (["BUDGET_EXCEEDED"], 3)
    assert result.usage.cost == pytest.approx(0.3)


def test_a_local_only_workflow_sends_nothing_to_a_cloud(space, run):
    with ScriptedModel().say("Hello") as cloud:
        models.save(space, "cloud", Profile(provider="vllm", model="m", url=cloud.address, is_local=False))
        assert (codes(run(asking() | {"local_only": True})), cloud.calls) == (["MODEL_UNAVAILABLE"], [])


def test_a_confirmation_in_the_middle_repeats_neither_a_turn_nor_a_call(run, answer, scripted, shop):
    scripted.say(calling("calculator", expression="6 * 7"), refunding(), "Refunded")
    paused = run(REFUNDS)
    assert (paused.status, shop.calls) == ("confirmation_required", [])
    assert paused.next_actions[0].details["props"]["arguments"] == {"body": {"order": "A1"}}
    assert answer(paused, "confirm").output == "Refunded"
    assert (len(scripted.requests), len(shop.calls)) == (3, 1)
    results = [message["content"] for message in scripted.requests[-1]["messages"] if message["role"] == "tool"]
    assert results[0] == "42" and "R-1" in results[1]


def test_each_different_call_is_confirmed_and_a_rejection_stops_the_run(run, answer, scripted, shop):
    scripted.say(refunding("A1"), refunding("B2"), "Refunded")
    second = answer(run(REFUNDS), "confirm")
    assert second.status == "confirmation_required"
    assert answer(second, "reject").status == "stopped"
    assert [call.json for call in shop.calls] == [{"order": "A1"}]


@pytest.mark.parametrize(("choice", "sent"), [("done", 1), ("retry", 2)])
def test_an_unknown_outcome_goes_to_a_person_and_not_to_the_model(run, answer, scripted, shop, choice, sent):
    shop.routes["/refunds"] = Reply({}, 502)
    scripted.say(refunding(), "Refunded")
    waiting = run(REFUNDS, consent=True)
    assert (waiting.status, codes(waiting), len(scripted.requests)) == ("waiting_human", ["OUTCOME_UNKNOWN"], 1)
    shop.routes["/refunds"] = {"receipt": "R-1"}
    assert (answer(waiting, choice).output, len(shop.calls)) == ("Refunded", sent)


def test_a_crash_during_a_call_sends_it_once(cli, scripted, shop, tmp_path):
    (tmp_path / "flow.json").write_text(json.dumps(REFUNDS))
    scripted.say(refunding(), "Refunded")
    started = []
    shop.routes["/refunds"] = lambda _: started[0].kill() or {}
    started.append(cli.start("run", tmp_path / "flow.json", "--yes"))
    eventually(lambda: started[0].poll() is not None)
    run_id = cli("runs")[0]["run_id"]
    assert cli("resume", run_id, status=3)["errors"][0]["code"] == "OUTCOME_UNKNOWN"
    assert cli("answer", run_id, "done")["output"] == "Refunded"
    assert (len(shop.calls), len(scripted.requests)) == (1, 2)


def test_a_model_that_repeats_an_irreversible_call_does_not_send_it_twice(run, scripted, shop):
    scripted.say(refunding(), refunding(), "Refunded")
    assert (run(REFUNDS, consent=True).output, len(shop.calls)) == ("Refunded", 1)


def test_resuming_after_an_outage_keeps_what_was_done(run, resume, scripted, shop):
    scripted.say(refunding(), failing(503), "Refunded")
    failed = run(REFUNDS, consent=True)
    assert codes(failed) == ["MODEL_UNAVAILABLE"]
    assert (resume(failed).output, len(shop.calls)) == ("Refunded", 1)


def test_a_refused_call_is_told_to_the_model_and_not_sent_again_on_replay(run, answer, scripted, shop):
    shop.routes["/refunds"] = lambda call: Reply({"why": "no such order"}, 404) if call.json["order"] == "A" else {}
    scripted.say(refunding("A"), refunding("A1"), "Refunded")
    result = answer(answer(run(REFUNDS), "confirm"), "confirm")
    assert (result.status, result.output) == ("success", "Refunded")
    assert [call.json["order"] for call in shop.calls] == ["A", "A1"]
    assert "no such order" in contents(scripted.requests[1])[-1]


def test_a_rehearsal_withholds_the_call(run, scripted, shop):
    scripted.say(refunding(), "Would refund")
    result = run(REFUNDS, rehearse=True)
    assert (result.output, shop.calls, len(result.withheld)) == ("Would refund", [], 1)


def test_a_tool_that_was_not_granted_or_is_misused_is_not_called(run, scripted, shop):
    broken = completion(tool_calls=[{"id": "x", "function": {"name": "calculator", "arguments": "{1 +"}}])
    scripted.say(refunding(), calling("calculator", sum=1), broken, "Sorry")
    assert (run(asking(tools=["calculator"]), consent=True).output, shop.calls) == ("Sorry", [])
    assert all(contents(request)[-1].startswith("Error:") for request in scripted.requests[1:])


def test_tool_calls_are_capped(run, scripted):
    scripted.say(calling("calculator", expression="1 + 1"))
    assert codes(run(asking(tools=["calculator"], max_tool_calls=2))) == ["TOOL_LIMIT"]
    assert len(scripted.requests) == 3


def test_tables_are_queried_by_name(run, scripted):
    scripted.say(calling("table_query", sql="SELECT sum(n) AS total FROM orders"), "Five")
    run(asking(tables={"orders": [{"n": 2}, {"n": 3}]}))
    assert '"n"' in scripted.requests[0]["tools"][0]["function"]["description"]
    assert json.loads(contents(scripted.requests[1])[-1])["rows"] == [{"total": 5}]


def test_knowledge_is_given_with_its_source_and_only_the_named_base_is_searched(space, run, scripted, tmp_path):
    for name, text in {"handbook": "Leave is twenty days.", "board": "Leave the merger secret."}.items():
        (tmp_path / f"{name}.md").write_text(text)
        knowledge.create(space, name)
        knowledge.add(space, name, tmp_path / f"{name}.md")
    scripted.say(calling("knowledge_search", query="leave", knowledge=["board"]), "Twenty")
    run(asking("How much leave?", knowledge=["handbook"]))
    opening, *_, found = contents(scripted.requests[1])
    assert "twenty days" in opening and "handbook.md" in opening and "twenty days" in found
    assert "merger" not in json.dumps(scripted.requests)


def test_a_skill_is_listed_by_summary_read_on_demand_and_grants_nothing(space, run, problems, scripted):
    skills.write(space, "---\nname: vat\ndescription: Works out VAT.\nallowed-tools: calculator\n---\nThe rate is 13%.")
    assert ("MISSING_TOOL", "helper") in problems(asking(skills=["vat"]))
    scripted.say(calling("read_skill", skill="vat"), "13%")
    run(asking(skills=["vat"], tools=["calculator"]))
    first, second = (" ".join(contents(request)) for request in scripted.requests)
    assert "Works out VAT." in first and "13%" not in first and "13%" in second


def test_run_memory_is_shared_within_a_run_and_ends_with_it(run, scripted):
    scripted.say("Noted")
    flow = line(
        *(step(id, "agent", prompt=id, memory=scope) for id, scope in [("a", "run"), ("b", "none"), ("c", "run")])
    )
    run(flow), run(flow)
    assert [contents(request) for request in scripted.requests] == [["a"], ["b"], ["a", "Noted", "c"]] * 2


def test_agent_memory_lasts_across_runs_for_each_key_until_it_is_forgotten(space, run, scripted):
    scripted.say("Noted")
    helper = step("helper", "agent", prompt="I am {{ input.who }}", memory="agent", memory_key="{{ input.who }}")
    flow = line(asks_for(who="text"), helper, name="job")
    run(flow, {"who": "Ann"}, rehearse=True)
    for who in ("Ann", "Bo", "Ann"):
        run(flow, {"who": who})
    assert agents.forget(space, "job/helper") == 3
    run(flow, {"who": "Ann"})
    assert [len(request["messages"]) for request in scripted.requests] == [1, 1, 1, 3, 1]
    assert codes(run(flow, {"who": " "})) == ["BAD_PROP"]


def test_what_was_local_only_is_not_remembered_to_a_cloud(space, run, scripted):
    scripted.say("Noted")
    agents.save(space, "clerk", agents.read({"memory": "agent"}))
    run(asking("The salaries", agent="clerk") | {"local_only": True})
    with ScriptedModel().say("Hello") as cloud:
        models.save(space, "cloud", Profile(provider="vllm", model="m", url=cloud.address, is_local=False))
        run(asking("Hello", agent="clerk", model="cloud"))
        assert contents(cloud.requests[0]) == ["Hello"]


def test_a_saved_agent_gives_the_settings_that_the_node_does_not(space, run, scripted):
    saved = {
        "instructions": "Be kind.",
        "tools": ["calculator"],
        "temperature": 1,
        "guardrails": {"blocked_patterns": ["rude"]},
    }
    agents.save(space, "clerk", agents.read(saved))
    scripted.say("Something rude")
    result = run(asking(agent="clerk", instructions="Be brief.", temperature=0, guardrails={"max_answer_length": 99}))
    (sent,) = scripted.requests
    assert (contents(sent)[0], sent["temperature"], len(sent["tools"])) == ("Be kind.\n\nBe brief.", 0, 1)
    assert codes(result) == ["GUARDRAIL"]
    assert 'Did you mean "clerk"' in run(asking(agent="clark")).errors[0].message


@pytest.mark.parametrize(
    ("guardrails", "asked"),
    [
        ({"max_prompt_length": 4}, 0),
        ({"blocked_patterns": ["DO\\s+IT"]}, 0),
        ({"max_answer_length": 4}, 1),
        ({"blocked_patterns": ["机密"]}, 1),
    ],
)
def test_a_guardrail_fails_the_step_and_the_answer_is_not_kept(space, run, scripted, guardrails, asked):
    scripted.say("这是机密内容")
    result = run(asking(guardrails=guardrails))
    assert (codes(result), len(scripted.requests)) == (["GUARDRAIL"], asked)
    assert "这是机密内容" not in str(traces.trace(space, result.run_id))


def test_a_bad_pattern_is_found_by_the_checker(problems):
    for pattern in ("(", "a*"):
        assert ("BAD_PROP", "helper") in problems(asking(guardrails={"blocked_patterns": [pattern]}))


def test_personal_data_is_masked_both_ways(run, scripted):
    scripted.say(calling("run_code", code="return 'bo' + '@example.com'"), "Call 13812345678")
    result = run(asking("I am ann@example.com", tools=["run_code"], guardrails={"mask_personal_data": True}))
    first, _, last = contents(scripted.requests[1])
    assert (first, last, result.output) == ("I am [email]", "[email]", "Call [phone]")


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("电话13812345678，邮箱li.na@example.cn。", "电话[phone]，邮箱[email]。"),
        ("手机：１３８１２３４５６７８", "手机：[phone]"),
        ("Tel.13812345678", "Tel.[phone]"),
        ("+86 138-1234-5678 or 010-12345678", "[phone] or [phone]"),
        ("+44 20 7946 0958, (415) 555-0132", "[phone], [phone]"),
        ("身份证11010519491231002X号", "身份证[id_number]号"),
        ("4111 1111 1111 1111 and 6222021234567890123", "[card] and [card]"),
        ("Order 536365 of 2026-03-01 for 1,200.50, or 0.13812345678", None),
    ],
)
def test_personal_data_is_found_by_its_form(text, masked):
    assert mask_personal_data(text) == (masked or text)
