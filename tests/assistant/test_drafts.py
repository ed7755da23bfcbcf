"""Drafts with no model at all, and what holds for any draft."""

import random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sayso.assistant.measuring import scoring
from sayso.errors import RequestError, StepError
from sayso.service import runs
from tests.assistant.conftest import props_of


@pytest.mark.parametrize(
    ("request_", "rows"),
    [
        ("Total the units per region.", [["East", -1], ["North", 7], ["South", 5]]),
        ("Please leave out the North, then average the price.", [[2.55]]),
        ("Keep the rows where units is at least 4, and count the rows per region", [["North", 1], ["South", 1]]),
        ("只要 North 的记录，按 Region 汇总 Units，保存为 Excel。", [["North", 7]]),
    ],
)
def test_a_plain_request_needs_no_model(draft, run, march, request_, rows):
    drafted = draft(request_, march)
    assert [list(row.values()) for row in run(drafted.document, {"file": march}).output["rows"]] == rows
    assert (drafted.model_calls, props_of(drafted, "table_query")) == (0, [])


@pytest.mark.parametrize(
    "request_",
    [
        "Total the overdue units per region.",
        "Total the units per region except on Sundays.",
        "Total the units per region, keep the rows where units is over 5.",
        "Summarise North orders",
        "按 Region 汇总 Units，退货不算。",
    ],
)
def test_a_request_with_one_unread_word_goes_to_a_model(draft, march, request_):
    with pytest.raises(StepError) as failure:
        draft(request_, march)
    assert failure.value.code == "MODEL_UNAVAILABLE"


@pytest.mark.parametrize(
    "case",
    [
        {
            "request": "Total the units per region.",
            "table": "sales",
            "rows": "SELECT Region, avg(Units) FROM t GROUP BY 1",
        },
        {"request": "Sort by UnitPrice.", "table": "sales", "rows": "SELECT UnitPrice FROM t ORDER BY 1 DESC"},
        {"request": "POST to https://a.example/x.", "steps": ["http_request"], "trials": [{"sends": ["/y"]}]},
        {"request": "Daily at 9, POST to https://a.example/x.", "steps": ["http_request"], "cron": "0 10 * * *"},
    ],
)
def test_the_scorer_fails_a_valid_draft_that_does_something_else(space, case):
    assert [score.outcome for score in scoring.score(space, [scoring.Case(**case)])] == ["wrong"]


@pytest.mark.parametrize(
    ("words", "cron"),
    [
        ("At 12 am every day", "0 0 * * *"),
        ("Every Tuesday and Thursday at a quarter to six in the evening", "45 17 * * 2,4"),
        ("Every day at ten to nine", "50 8 * * *"),
        ("Every day at 20 minutes past six", "20 6 * * *"),
        ("On the last Friday of every month at 16:00", "0 16 * * 5L"),
        ("Every 2 hours", "0 */2 * * *"),
        ("Every 20 minutes between 9 and 5 on weekdays", "*/20 9-17 * * 1-5"),
        ("On the 1st and 16th of each month at 8.30am", "30 8 1,16 * *"),
        ("Each year on 1 April at 09:30", "30 9 1 4 *"),
        ("Every weekday at 7 except in July and August", "0 7 * 1-6,9-12 1-5"),
        ("Every day at 7 but not on Sundays", "0 7 * * 1-6"),
        ("每周日晚上十一点半", "30 23 * * 0"),
        ("周一到周五每天中午12点", "0 12 * * 1-5"),
        ("每月十五号早上七点一刻", "15 7 15 * *"),
        ("每月3号到6号上午9点", "0 9 3-6 * *"),
        ("On the first three days of each month at 9", "0 9 1-3 * *"),
        ("每天早上8点，只在三月到五月", "0 8 * 3-5 *"),
        ("At 7 each morning, weekends excluded", "0 7 * * 1-5"),
        ("Every hour from 10 am to 3 pm except at noon", "0 10,11,13-15 * * *"),
        ("On the hour from 6am to 9am, seven days a week, skipping the 8am run", "0 6,7,9 * * *"),
        ("Tuesday to Saturday at 7 but never on a Friday", "0 7 * * 2-4,6"),
        ("Every day from Monday to Friday at 7", "0 7 * * 1-5"),
        ("Every two hours from 10 pm to 4 am", "0 0,2,4,22 * * *"),
    ],
)
def test_schedules(draft, words, cron):
    drafted = draft(f"{words}, POST to https://a.example/x")
    assert props_of(drafted, "trigger_schedule") == [{"cron": cron}]
    assert not drafted.problems


def test_the_command_prints_a_document_and_saves_runs_and_contacts_nothing(cli, space, remote, march):
    document = cli("draft", f"Total the units per region and POST them to {remote.url}/in", "--file", march)
    assert cli("check", document)["valid"]
    assert document["nodes"][0]["props"]["fields"] == [{"name": "file", "type": "file", "label": "File"}]
    assert (list(space.known("workflow")), runs.newest(space), remote.calls) == ([], [], [])


def test_the_check_of_a_grouping_can_fail(draft, run, march):
    document = draft("Total the units per region.", march).document
    assert run(document, {"file": march}).verdict.accepted
    document["nodes"][2]["props"]["function"] = "max"
    assert run(document, {"file": march}).errors[0].code == "CHECK_FAILED"


def test_the_scorer_tells_asking_from_being_wrong(space):
    scores = list(scoring.score(space, [scoring.Case(request="Colourless green ideas sleep furiously.")]))
    assert str(scoring.summary(scores)).startswith("0 right, 1 asked and 0 wrong of 1")


def test_a_schedule_that_cron_cannot_say_is_asked_about(draft):
    assert "cannot say" in str(draft("Every other Friday at 9, POST to https://a.example/x").problems)


def test_an_ambiguous_date_is_said_and_a_totals_row_left_out(draft, run, tmp_path):
    (path := tmp_path / "t.csv").write_text("Shop,Day,Units\nA,03/04/2026,1\nB,05/06/2026,2\nTotal,,3\n")
    drafted = draft("Total the units.", path)
    assert "day before the month" in " ".join(map(str, drafted.notes))
    assert run(drafted.document, {"file": path}).output["rows"] == [{"Units": 3}]


def test_a_new_time_keeps_the_days(draft):
    before = draft("Every Monday at 7, POST to https://a.example/x").document
    assert props_of(draft("Move it to 6:30.", editing=before), "trigger_schedule") == [{"cron": "30 6 * * 1"}]


WORDS = (
    "if otherwise for each and , . then not only top 3 per total average Units Region North price over "
    "between 5 sort by "
    "post to https://a.example/x every day at 9 approve remove save times after before instead 按 汇总 如果 "
    "否则 每天 最高 的 "
    '" ( fails retry as count duplicates chart extract classify or'
)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=14),
    st.sampled_from(["bare", "file", "edit"]),
    st.integers(0, 1000).map(random.Random),
)
def test_any_words_and_any_choices_give_a_document_or_a_clear_error(small, draft, march, words, kind, chance):
    def anything(request):
        form = request.get("response_format", {}).get("json_schema", {}).get("schema")
        if not form:
            return chance.choice(["SELECT * FROM march WHERE units > 3", "units > 5", "SELECT 1", "no idea"])
        lists = {
            name: each["items"].get("enum", ["total"]) for name, each in form["properties"].items() if "items" in each
        }
        return {name: chance.choices(choices, k=3) for name, choices in lists.items()}

    small.say(anything)
    base = draft("Get https://a.example/y and post it to https://a.example/z").document
    try:
        drafted = draft(" ".join(words), *[march] * (kind == "file"), editing=base if kind == "edit" else None)
    except (RequestError, StepError) as error:
        assert error.code in ("NOT_UNDERSTOOD", "BAD_REPLY")
    else:
        assert not {"CYCLE", "UNKNOWN_NODE", "DUPLICATE_ID"} & {problem.code for problem in drafted.problems}


def test_a_request_past_the_limit_is_refused(draft):
    with pytest.raises(RequestError, match="20,000"):
        draft("x" * 20_001)


@pytest.mark.real_model
def test_a_real_draft_with_the_built_in_model(draft, run, march, monkeypatch, request):
    from sayso.models.builtin import runtime

    monkeypatch.setenv("SAYSO_MODEL", "local:HuggingFaceTB/SmolLM3-3B")
    request.addfinalizer(runtime.stop)
    drafted = draft("How many units did each region sell? Save it as Excel.", march)
    result = run(drafted.document, {"file": march})
    assert drafted.model_calls
    assert dict(row.values() for row in result.output["rows"]) == {"East": -1, "North": 7, "South": 5}
    assert result.verdict.accepted
