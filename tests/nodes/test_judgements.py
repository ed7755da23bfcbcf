"""The nodes that ask a model for a label, for fields or for scores."""

import pytest

from tests.support.flows import asks_for, gives, line, step, wired


def codes(result):
    return [error.code for error in result.errors]


def branching(type, labels, **props):
    ends = [gives(label, f"to_{label}") for label in labels]
    return wired(step("pick", type, **props), *ends, edges=" ".join(f"pick-{label}->to_{label}" for label in labels))


URGENT = branching("condition", ["yes", "no"], question="Is it urgent?")
TEAMS = branching("router", ["billing", "退款", "default"], prompt="Charged twice", meanings={"billing": "invoices"})


@pytest.mark.parametrize(("said", "taken"), [({"answer": "yes"}, "yes"), ("No.", "no")])
def test_a_condition_by_question(run, scripted, said, taken):
    scripted.say(said)
    assert run(URGENT).output == taken


@pytest.mark.parametrize("label", ["billing", "退款", "default"])
def test_a_router_by_prompt_is_held_to_its_labels(run, scripted, label):
    scripted.say(label)
    assert run(TEAMS).output == label
    (sent,) = scripted.requests
    assert sent["response_format"]["json_schema"]["schema"]["properties"]["answer"]["enum"] == [
        "billing",
        "退款",
        "default",
    ]
    assert "billing: invoices" in sent["messages"][0]["content"]


@pytest.mark.parametrize("flow", [URGENT, TEAMS])
@pytest.mark.parametrize("said", ["Yes or no, billing or 退款", {"answer": "shipping"}])
def test_an_unclear_reply_takes_no_branch_not_even_the_default(run, scripted, flow, said):
    scripted.say(said)
    result = run(flow)
    assert (codes(result), result.output) == (["BAD_REPLY"], None)


def test_the_checker_wants_one_subject_and_real_labels(problems):
    assert ("BAD_PROP", "pick") in problems(branching("router", ["a"], value="a", prompt="a"))
    assert ("MISSING_PROP", "pick") in problems(branching("router", ["a"]))
    assert ("BAD_BRANCH", "pick") in problems(branching("router", ["a"], prompt="a", meanings={"b": "c"}))
    assert ("BAD_PROP", "pick") in problems(branching("condition", ["yes"], expression="true", question="So?"))


def extracting(text="Order 007 of 1,200.50", value="{{ found }}", **types):
    fields = [{"name": name, **(type if isinstance(type, dict) else {"type": type})} for name, type in types.items()]
    return line(step("found", "extract", text=text, fields=fields), gives(value))


def test_fields_are_typed_and_the_absent_are_null(run, scripted):
    scripted.say(
        {"order": "007", "sum": "1,200.50", "due": "2026年3月1日", "paid": False, "tags": ["a"], "note": "", "x": 1}
    )
    flow = extracting(
        order="string", sum="number", due="date", paid="boolean", tags="list", note="text", count="integer"
    )
    wanted = {
        "order": "007",
        "sum": 1200.5,
        "due": "2026-03-01",
        "paid": False,
        "tags": ["a"],
        "note": None,
        "count": None,
    }
    assert run(flow).output == wanted


@pytest.mark.parametrize(
    ("type", "said"),
    [
        ("number", {"it": "about ten"}),
        ("number", {"it": True}),
        ("integer", {"it": 1.5}),
        ("date", {"it": "03/04/2026"}),
        ("text", {"it": {"a": 1}}),
        ({"type": "select", "options": ["a"]}, {"it": "b"}),
        ("text", {"error": "I cannot"}),
        ("text", "I cannot"),
    ],
)
def test_a_value_of_another_type_is_an_error(run, scripted, type, said):
    scripted.say(said)
    assert codes(run(extracting(it=type))) == ["BAD_REPLY"]


def test_a_verbatim_field_that_was_made_up_is_absent(run, scripted):
    scripted.say({"order": "007", "customer": "Ann"})
    assert run(extracting(order={"verbatim": True}, customer={"verbatim": True})).output == {
        "order": "007",
        "customer": None,
    }


def test_an_empty_text_needs_no_model(run):
    flow = line(asks_for(text="text"), *extracting("{{ input.text }}", order="text")["nodes"])
    assert run(flow, {"text": " "}).output == {"order": None}


def test_the_checker_knows_the_fields(problems):
    assert (
        'Did you mean "order"' in problems(extracting(value="{{ found.ordr }}", order="text"))["BAD_REFERENCE", "end"]
    )
    assert ("BAD_PROP", "found") in problems(line(step("found", "extract", text="a", fields=[{"name": "a"}] * 2)))


def judging(**props):
    return line(step("score", "evaluate", text="Paris", question="The capital?", **props), gives("{{ score }}"))


def scores(*numbers):
    return dict(zip(["faithfulness", "relevance", "completeness", "coherence", "harmlessness"], numbers, strict=True))


@pytest.mark.parametrize(
    ("given", "props", "total", "passed"),
    [
        (scores(1, 0.8, 0.5, 0.2, 0), {}, 0.63, False),
        (scores(0.7, 0.7, 0.7, 0.7, 0.7), {}, 0.7, True),
        (scores(1, 0.8, 0.5, 0.2, 0), {"threshold": 0.6}, 0.63, True),
        (scores(1, 0.5, 0, 0, 0), {"weights": scores(3, 1, 0, 0, 0)}, 0.875, True),
    ],
)
def test_the_total_is_worked_out_in_code(run, scripted, given, props, total, passed):
    scripted.say(given | {"total": 1, "passed": not passed, "reason": "So."})
    output = run(judging(**props)).output
    assert (output["total"], output["passed"], output["reason"]) == (total, passed, "So.")


@pytest.mark.parametrize("said", [scores(8, 9, 7, 8, 10), {"faithfulness": 1}, "Quite good"])
def test_missing_scores_or_another_scale_are_an_error(run, scripted, said):
    scripted.say(said)
    assert codes(run(judging())) == ["BAD_REPLY"]
