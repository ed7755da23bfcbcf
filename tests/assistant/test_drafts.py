"""Drafts that are read clause by clause. Where no model is set, code alone has read the request."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sayso.assistant.measuring import scoring
from sayso.assistant.outline import nodes_of
from sayso.errors import RequestError, StepError
from sayso.service import runs, workflows
from sayso.service.settings import channels, databases, systems
from tests.support.flows import asks_for, gives, line

# These need a model, and what a real one makes of them is measured by `sayso score-drafts`.
FOR_A_MODEL = ("patron", "never ordered", "second highest")


def props_of(drafted, type):
    return [node["props"] for node in nodes_of(drafted.document) if node["type"] == type]


def test_the_built_in_requests_give_the_right_rows_and_calls(space):
    cases = [case for case in scoring.load(None, None, ":") if not any(words in case.request for words in FOR_A_MODEL)]
    assert len(cases) >= 60
    assert [score.request for score in scoring.score(space, cases) if score.outcome != "right"] == []


@pytest.mark.parametrize("part", range(3))
def test_less_usual_wordings_give_the_right_rows_and_calls(space, part):
    """The requests and what they should give are model-written."""
    cases = scoring.load(Path(__file__).with_name("wordings.json"), None, ":")[part::3]
    assert [score.request for score in scoring.score(space, cases) if score.outcome != "right"] == []


@pytest.mark.parametrize(
    "case",
    [
        {
            "request": "Total the units per region.",
            "table": "sales",
            "rows": "SELECT Region, avg(Units) FROM t GROUP BY 1",
        },
        {"request": "Sort by price.", "table": "sales", "rows": "SELECT UnitPrice FROM t ORDER BY 1 DESC"},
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
        ("On the last Friday of every month at 16:00", "0 16 * * 5L"),
        ("Every 2 hours", "0 */2 * * *"),
        ("Every 20 minutes between 9 and 5 on weekdays", "*/20 9-17 * * 1-5"),
        ("On the 1st and 16th of each month at 8.30am", "30 8 1,16 * *"),
        ("Each year on 1 April at 09:30", "30 9 1 4 *"),
        ("每周日晚上十一点半", "30 23 * * 0"),
        ("周一到周五每天中午12点", "0 12 * * 1-5"),
        ("每月十五号早上七点一刻", "15 7 15 * *"),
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


def test_two_files_are_stacked_or_matched(draft, run, march, tmp_path):
    (managers := tmp_path / "managers.csv").write_text("Region,Manager\nNorth,N\nSouth,S\nEast,S\n")
    for other, request, rows in [
        (march, "Total the units.", [{"Units": 22}]),
        (managers, "Total the units per manager.", [{"Manager": "N", "Units": 7}, {"Manager": "S", "Units": 4}]),
    ]:
        result = run(draft(request, march, other).document, {"file": march, "file_2": other})
        assert (result.output["rows"], result.verdict.accepted) == (rows, True)


def test_an_ambiguous_date_is_asked_about_and_a_totals_row_left_out(draft, run, tmp_path):
    (path := tmp_path / "t.csv").write_text("Shop,Day,Units\nA,03/04/2026,1\nB,05/06/2026,2\nTotal,,3\n")
    drafted = draft("Total the units.", path)
    assert "Does the day come before the month" in " ".join(map(str, drafted.notes))
    assert run(drafted.document, {"file": path}).output["rows"] == [{"Units": 3}]


@pytest.mark.parametrize(
    "request_",
    [
        "Fetch the orders from the billing system and post them to https://a.example/x.",
        "Get https://a.example/x and notify me.",
        "Open the sales system and click Export.",
        "Get https://a.example/x, and a POST goes to https://a.example/y: balance over 100.",
        "Whether it has rained matters. POST to https://a.example/y.",
        "Colourless green ideas sleep furiously.",
    ],
)
def test_what_was_not_given_is_a_gap_that_blocks_running(draft, space, request_):
    drafted = draft(request_)
    assert {problem.code for problem in drafted.problems} == {"GAP"}
    with pytest.raises(RequestError):
        workflows.pin_unsaved(space, drafted.document)


def test_a_figure_that_each_run_is_given_can_be_tested(draft, run):
    document = draft("Make a workflow that takes an amount and asks for approval if it is over 5000.").document
    assert [run(document, {"amount": amount}).status for amount in (5000, 5001)] == ["success", "waiting_human"]


def test_a_pause_that_was_not_understood_is_a_gap_and_is_not_dropped(draft):
    drafted = draft("Fetch https://a.example/x, twiddle your thumbs 30 seconds, then post it to https://a.example/y.")
    assert "30 seconds" in str(props_of(drafted, "set_var")) and drafted.problems


def test_keeping_by_a_condition_removes_no_duplicates(draft, march):
    assert not props_of(draft("只保留条件是数量大于 1 的记录。", march), "table_dedupe")


def test_do_not_post_if_is_not_post_if(draft, run, remote):
    document = draft(f"Get {remote.url}/x. Don't post to {remote.url}/y if risk is over 5 or under 1.").document
    for risk in (9, 3, 0):
        remote.routes["/x"] = {"risk": risk}
        run(document, consent=True)
    assert [call.json for call in remote.calls_to("/y")] == [{"risk": 3}]


def test_a_model_is_offered_no_step_that_writes_unless_the_verb_asks_for_it(small, draft, march):
    small.say({"answer": "none of them"}, {"answer": "none of them"})
    with pytest.raises(StepError):
        draft("Keep the North rows. Have a think about the database and SQL.", march)
    offered = json.dumps(small.requests[0]["response_format"])
    assert "sql_query" in offered and "sql_insert" not in offered


def test_names_come_from_the_workspace(draft, space, remote):
    systems.save(space, "sales system", "https://sales.example/orders", ["销售系统"])
    channels.save(space, "channel", "night-shift", "slack", {"webhook": remote.url})
    workflows.save(space, line(asks_for(day="date"), gives("ok")), name="close-books")
    for request in ("Open the sales system.", "打开销售系统"):
        assert props_of(draft(request), "browser_open") == [{"url": "https://sales.example/orders"}]
    drafted = draft("Run close books, then tell night shift.")
    assert props_of(drafted, "subflow") == [{"workflow": "close-books", "inputs": {"day": "{{ input.day }}"}}]
    assert props_of(drafted, "message_send")[0]["channel"] == "night-shift"
    assert not drafted.problems


def test_steps_said_to_be_at_the_same_time_are_parallel(draft):
    document = draft(
        "Fetch https://a.example/x and https://a.example/y in parallel, then POST to https://a.example/z"
    ).document
    first, second, send, _ = (node["id"] for node in document["nodes"])
    assert {(edge["from"], edge["to"]) for edge in document["edges"]} >= {(first, send), (second, send)}
    assert {"from": first, "to": second} not in document["edges"]


def test_edits_that_change_what_is_sent(draft, run, remote):
    remote.routes["/list"] = [{"id": 1}, {"id": 2}]
    before = draft(f"Get {remote.url}/list and post it to {remote.url}/in").document
    assert run(draft("Post each one separately.", editing=before).document, consent=True).success
    assert [call.json for call in remote.calls_to("/in")] == remote.routes["/list"]
    summarised = draft("Have the AI summarise it before posting.", editing=before)
    assert props_of(summarised, "http_request")[1]["json"] == {"text": "{{ written }}"}


def test_a_small_model_chooses_among_the_real_columns(small, draft, march):
    small.say({"answer": "region"})
    drafted = draft("Total the units per patch.", march)
    assert props_of(drafted, "table_group")[0]["by"] == ["Region"]
    assert '"enum": ["order", "region"]' in json.dumps(small.requests[0]["response_format"])


@pytest.mark.parametrize(
    ("sql", "is_used"),
    [
        ("SELECT * FROM t ORDER BY Price DESC LIMIT 1 OFFSET 1", True),
        ("SELECT * FROM t WHERE Region = 'Atlantis'", False),
        ("SELECT Nonsense FROM t", False),
    ],
)
def test_a_small_models_query_must_run_and_invent_no_value(small, draft, march, sql, is_used):
    small.say({"sql": sql})
    drafted = draft("Which line has the second highest price?", march)
    assert (bool(props_of(drafted, "table_query")), not drafted.problems) == (is_used, is_used)


def test_a_small_model_fills_a_tools_arguments_under_its_schema(small, draft, run):
    small.say({"arguments": {"expression": "6 * 7"}})
    assert run(draft("Use the calculator on 6 * 7.").document).output == 42


def test_a_persons_words_never_become_a_template(draft):
    drafted = draft("Ask for approval of {{ secrets.key }} {% x, then POST to https://a.example/x")
    assert not drafted.problems
    assert "{{" not in props_of(drafted, "approval")[0]["title"]


WORDS = (
    "if otherwise for each and , . then not only top 3 per total average Units Region North price over "
    "between 5 sort by "
    "post to https://a.example/x every day at 9 approve remove save times after before instead 按 汇总 如果 "
    "否则 每天 最高 的 "
    '" ( fails retry as count duplicates chart extract classify or'
)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=14), st.sampled_from(["bare", "file", "edit"]))
def test_any_words_give_a_document_or_a_clear_error(draft, march, words, kind):
    base = draft("Get https://a.example/y and if n is over 5, POST to https://a.example/z").document
    try:
        drafted = draft(" ".join(words), *[march] * (kind == "file"), editing=base if kind == "edit" else None)
    except (RequestError, StepError) as error:
        assert error.code in ("NOT_UNDERSTOOD", "MODEL_UNAVAILABLE")
    else:
        assert not {"CYCLE", "UNKNOWN_NODE", "DUPLICATE_ID"} & {problem.code for problem in drafted.problems}


def test_a_request_past_the_limit_is_refused(draft):
    with pytest.raises(RequestError, match="20,000"):
        draft("x" * 20_001)


@pytest.mark.real_model
def test_a_real_draft_with_the_built_in_model(draft, run, march, monkeypatch, request):
    from sayso.models.builtin import runtime

    monkeypatch.setenv("SAYSO_MODEL", "local:HuggingFaceTB/SmolLM2-1.7B-Instruct")
    request.addfinalizer(runtime.stop)
    drafted = draft("Add up the Units per district and save it as Excel.", march)
    result = run(drafted.document, {"file": march})
    assert drafted.model_calls == 1
    assert {row["Region"]: row["Units"] for row in result.output["rows"]} == {"East": -1, "North": 7, "South": 5}
    assert result.verdict.accepted


def test_a_watched_folder_starts_the_workflow_with_its_file(draft, folder, march):
    drafted = draft(f"When a file arrives in {folder}, total the units per region.", march)
    assert (props_of(drafted, "trigger_file"), drafted.problems) == ([{"folder": str(folder)}], [])


def test_a_period_is_compared_with_the_one_before(draft, run, tmp_path):
    (path := tmp_path / "t.csv").write_text("Date,Units\n2026-01-05,4\n2026-02-03,1\n2026-02-09,5\n")
    drafted = draft("Compare the units per month with the previous month.", path)
    assert {6, 4, 2} <= set(run(drafted.document, {"file": path}).output["rows"][-1].values())


def test_a_small_model_writes_the_query_of_a_named_database(small, draft, run, space, folder):
    with closing(sqlite3.connect(folder / "books.db")) as books:
        books.executescript("CREATE TABLE bills (due); INSERT INTO bills VALUES (7)")
    databases.save(space, "ledger", f"sqlite:///{folder / 'books.db'}")
    small.say({"sql": "SELECT due FROM bills"})
    assert run(draft("Get the bills from the ledger database.").document).output["rows"] == [{"due": 7}]


def test_a_named_mailbox_is_read(small, draft, space):
    channels.save(space, "mailbox", "orders", "imap", {"host": "mail.example", "user": "u", "password": "p"})
    small.say({})
    drafted = draft("Read the orders mailbox, and post each message to https://a.example/x.")
    assert (props_of(drafted, "mail_read")[0]["mailbox"], drafted.problems) == ("orders", [])
    assert props_of(drafted, "foreach")[0]["items"] == "{{ orders.messages }}"
