"""Drafts and changes by a small model. Its replies are scripted, so these test the mechanism and not a model."""

import json
import sqlite3
from contextlib import closing

import pytest

from sayso.errors import RequestError
from sayso.service import workflows
from sayso.service.settings import channels, databases, systems
from tests.assistant.conftest import props_of
from tests.support.flows import asks_for, gives, line


def steps(*moves):
    return {"steps": list(moves)}


def test_it_is_offered_only_what_the_request_could_call_for(small, draft):
    small.say(steps("get url_x", "send to url_y"))
    draft("Fetch https://a.example/x and forward whatever it holds to https://a.example/y")
    offered = small.requests[0]["response_format"]["json_schema"]["schema"]["properties"]["steps"]["items"]["enum"]
    assert offered == ["get url_x", "send to url_y"]


def test_a_step_that_it_leaves_out_is_sent_back(small, draft):
    small.say(steps("send to url_x"), steps("approval", "send to url_x"))
    drafted = draft("POST to https://a.example/x once the manager approves.")
    assert [node["type"] for node in drafted.document["nodes"]][:2] == ["approval", "http_request"]
    assert not drafted.problems


@pytest.mark.parametrize(
    "words",
    [
        "Post it to URL/pay, but if the cost is over 500 the manager has to approve first.",
        "If the cost is over 500, ask for approval before posting it to URL/pay; otherwise post it straight away.",
        "提交到 URL/pay ，其中 cost 超过500的要先审批。",
    ],
)
def test_an_approval_for_large_sums_lets_small_ones_through(small, draft, run, remote, words):
    small.say(steps("get url_claim", "approval", "send to url_pay"), "cost > 500")
    drafted = draft(f"Get URL/claim. {words}".replace("URL", remote.url))
    assert drafted.problems == []
    for amount, status in ((900, "waiting_human"), (20, "success")):
        remote.routes["/claim"] = {"cost": amount}
        assert run(drafted.document, consent=True).status == status
    assert [call.json for call in remote.calls_to("/pay")] == [{"cost": 20}]


def test_an_approval_for_some_rows_drops_none_of_the_others(small, draft, run, remote, bills):
    small.say(steps("for each", "approval", "send to url_pay"), "SELECT * FROM bills", "amount > 500")
    drafted = draft(f"Post each bill to {remote.url}/pay. Any amount over 500 needs approval first.", bills)
    assert run(drafted.document, {"file": bills}, consent=True).status == "waiting_human"
    assert {"B1", "B2", "B3"} <= {call.json["Bill"] for call in remote.calls_to("/pay")} <= {"B1", "B2", "B3", "B5"}
    assert "500" not in small.requests[1]["messages"][-1]["content"].partition("Request:")[2]


def test_either_branch_of_a_condition(small, draft, run, remote):
    small.say(steps("get url_x", "if", "send to url_y", "else", "send to url_z"), "risk > 5")
    document = draft(
        f"Get {remote.url}/x. If risk is over 5, post it to {remote.url}/y; otherwise post it to {remote.url}/z."
    ).document
    for risk in (9, 3):
        remote.routes["/x"] = {"risk": risk}
        run(document, consent=True)
    assert [(call.path, call.json) for call in remote.calls if call.method == "POST"] == [
        ("/y", {"risk": 9}),
        ("/z", {"risk": 3}),
    ]


def test_each_item_goes_to_its_own_address(small, draft, run, remote):
    small.say(steps("get url_parcels", "send to url_ship"), "SELECT * FROM parcels WHERE kg > 2")
    request = f"Get {remote.url}/parcels and post each one with kg over 2 to {remote.url}/parcels/{{id}}/ship"
    remote.routes["/parcels"] = [{"id": 1, "kg": 1}, {"id": 2, "kg": 3}]
    assert run(draft(request).document, consent=True).success
    assert [call.path for call in remote.calls if call.method == "POST"] == ["/parcels/2/ship"]


def test_each_destination_gets_its_own_rows(small, draft, run, remote, bills):
    queries = (f"SELECT bill FROM bills WHERE state = '{state}'" for state in ("late", "open"))
    small.say(steps("send to url_a", "send to url_b"), *queries)
    drafted = draft(f"Post the late bills to {remote.url}/a and post the open ones to {remote.url}/b", bills)
    run(drafted.document, {"file": bills}, consent=True)
    assert [call.json for call in remote.calls] == [[{"Bill": "B2"}, {"Bill": "B3"}], [{"Bill": "B5"}]]


@pytest.mark.parametrize(
    ("request_", "moves"),
    [
        ("Get https://a.example/x and post it to the billing system.", ["get url_x", "send to"]),
        ("Get https://a.example/x and notify me.", ["get url_x", "message"]),
        ("Open https://a.example/x and click Export.", ["open url_x", "click"]),
        (
            "Get https://a.example/x, twiddle your thumbs 30 seconds, post it to https://a.example/y.",
            ["get url_x", "send to url_y"],
        ),
        ("Whether it has rained matters. POST to https://a.example/y.", ["send to url_y"]),
    ],
)
def test_what_was_not_given_or_not_done_is_a_gap_that_blocks_running(small, draft, space, request_, moves):
    small.say(lambda request: steps(*moves) if "response_format" in request else "SELECT * FROM x")
    drafted = draft(request_)
    assert {problem.code for problem in drafted.problems} == {"GAP"}
    with pytest.raises(RequestError):
        workflows.pin_unsaved(space, drafted.document)


def test_names_come_from_the_workspace(small, draft, space, remote):
    systems.save(space, "sales system", "https://sales.example/orders", ["销售系统"])
    channels.save(space, "channel", "night-shift", "slack", {"webhook": remote.url})
    workflows.save(space, line(asks_for(day="date"), gives("ok")), name="close-books")
    small.say(steps("open url_orders"))
    for request in ("Open the sales system.", "打开销售系统"):
        assert props_of(draft(request), "browser_open") == [{"url": "https://sales.example/orders"}]
    small.say(steps("workflow close-books", "message"))
    drafted = draft("Run close books, then tell night shift.")
    assert props_of(drafted, "subflow") == [{"workflow": "close-books", "inputs": {"day": "{{ input.day }}"}}]
    assert (props_of(drafted, "message_send")[0]["channel"], drafted.problems) == ("night-shift", [])


def test_a_tools_arguments_are_filled_under_its_schema(small, draft, run):
    small.say(steps("tool calculator"), {"arguments": {"expression": "6 * 7"}})
    assert run(draft("Use the calculator on 6 * 7.").document).output == 42


def test_the_query_of_a_named_database(small, draft, run, space, folder):
    with closing(sqlite3.connect(folder / "books.db")) as books:
        books.executescript("CREATE TABLE bills (due); INSERT INTO bills VALUES (7)")
    databases.save(space, "ledger", f"sqlite:///{folder / 'books.db'}")
    small.say(steps("database ledger"), {"sql": "SELECT due FROM bills"})
    assert run(draft("Get the bills from the ledger database.").document).output["rows"] == [{"due": 7}]


def test_a_named_mailbox_is_read(small, draft, space):
    channels.save(space, "mailbox", "orders", "imap", {"host": "mail.example", "user": "u", "password": "p"})
    small.say(steps("mailbox orders", "for each", "send to url_x"), {})
    drafted = draft("Read the orders mailbox, and post each message to https://a.example/x.")
    assert (props_of(drafted, "mail_read")[0]["mailbox"], drafted.problems) == ("orders", [])
    assert props_of(drafted, "foreach")[0]["items"] == "{{ orders.messages }}"


def test_a_watched_folder_starts_the_workflow_with_its_file(small, draft, folder, march):
    small.say("SELECT region, sum(units) FROM march GROUP BY 1")
    drafted = draft(f"When a file arrives in {folder}, total the units per region.", march)
    assert (props_of(drafted, "trigger_file"), drafted.problems) == ([{"folder": str(folder)}], [])


def test_a_persons_words_never_become_a_template(small, draft):
    small.say(steps("approval", "send to url_x"))
    drafted = draft("Ask for approval of {{ secrets.key }} {% x, then POST to https://a.example/x")
    assert "{{" not in props_of(drafted, "approval")[0]["title"]


def test_changes_touch_only_the_steps_that_they_name(small, draft, run, remote):
    remote.routes["/list"] = [{"id": 1, "pay": 9}]
    before = draft(f"Get {remote.url}/list and post it to {remote.url}/in").document
    before["nodes"][0] |= {"x": 7, "y": 9}

    def changed(words, *replies):
        small.say(*replies)
        drafted = draft(words, editing=json.loads(json.dumps(before)))
        assert (drafted.problems, drafted.document["nodes"][0]) == ([], before["nodes"][0])
        return drafted

    run(
        changed(
            "Leave out the pay field.", {"do": ["keep or leave out data"]}, "SELECT * EXCLUDE (pay) FROM list"
        ).document,
        consent=True,
    )
    assert [call.json for call in remote.calls_to("/in")] == [[{"id": 1}]]
    guarded = changed("Ask for approval before posting.", {"do": ["add before step 2"]}, steps("approval")).document
    assert run(guarded, consent=True).status == "waiting_human"
    moved = changed(f"Post it to {remote.url}/other instead.", {"do": ["change step 2"]})
    assert props_of(moved, "http_request")[1]["url"] == f"{remote.url}/other"


def test_a_change_that_drops_a_part_of_the_words_is_a_gap(small, draft, bills):
    before = draft("Total the amount per client.", bills).document
    small.say({"do": ["keep or leave out data"]}, "SELECT * FROM bills WHERE state <> 'cancelled'")
    assert "online" in str(draft("Skip cancelled bills and online ones.", bills, editing=before).problems)


def test_taking_a_guard_away_says_that_its_steps_now_always_run(small, draft):
    small.say(steps("approval", "send to url_x"), {"do": ["remove step 1"]})
    before = draft("Ask for approval, then POST to https://a.example/x").document
    drafted = draft("Remove the approval.", editing=before)
    assert (len(props_of(drafted, "http_request")), props_of(drafted, "approval")) == (1, [])
    assert "now always run" in str(drafted.notes)
