"""Drafts that remember between runs or start from other systems. The small model's replies are scripted."""

import pytest

from sayso.service.settings import channels, connections
from tests.assistant.conftest import props_of

ALL = "SELECT * FROM bills"


def steps(*moves):
    return {"steps": list(moves)}


def test_rows_are_sent_only_the_first_time(small, draft, run, remote, bills):
    small.say(steps("use only_new", "send to url_in"), ALL, {"key": ["Bill"], "name": "bills"})
    drafted = draft(f"Post the bills that we have not seen before to {remote.url}/in", bills)
    assert not drafted.problems
    for _ in range(2):
        run(drafted.document, {"file": bills}, consent=True)
    assert [len(call.json) for call in remote.calls] == [5, 0]


def test_rows_are_saved_and_looked_up(small, draft, run, bills):
    small.say(steps("use memory_save"), ALL, {"name": "ledger", "key": ["Bill"]})
    assert run(draft("Put these in a saved table called ledger.", bills).document, {"file": bills}).success
    small.say(steps("memory_table ledger"))
    assert run(draft("Show me the ledger.").document).output["count"] == 5


def test_a_mail_starts_it_and_a_person_corrects_the_values(small, draft, space):
    channels.save(space, "mailbox", "claims", "imap", {"host": "mail.example", "user": "u", "password": "p"})
    small.say(steps("extract", "use review", "send to url_in"), {"names": ["amount"]})
    drafted = draft(
        "When an email arrives, extract the amount, have someone check and correct it, and post it to https://a.example/in"
    )
    assert not drafted.problems
    assert props_of(drafted, "trigger_mail") == [{"mailbox": "claims"}]
    assert props_of(drafted, "review")[0]["values"] == "{{ found }}"
    assert props_of(drafted, "http_request")[0]["json"] == "{{ review }}"


@pytest.mark.parametrize(
    ("words", "asked"), [("all pages of", "next page"), ("what is new since the last run at", "time")]
)
def test_what_only_a_services_manual_says_is_asked_for(small, draft, words, asked):
    small.say(steps("get url_x", "send to url_y"), "SELECT * FROM x")
    assert asked in str(draft(f"Get {words} https://a.example/x and post it to https://a.example/y").problems)


def test_a_file_goes_to_the_folder_that_was_named_on_a_drive(small, draft, bills):
    small.say(steps("use drive_upload"))
    drafted = draft("Upload this to /reports/june on the SFTP server.", bills)
    (upload,) = props_of(drafted, "drive_upload")
    assert (upload["folder"], upload["file"]) == ("/reports/june", "{{ input.file }}")
    assert "the connection" in str(drafted.problems)


def test_the_rows_that_are_kept_go_to_an_online_sheet(small, draft, bills):
    small.say(steps("use online_sheet_append"), f"{ALL} WHERE state = 'late'")
    drafted = draft("Add the late bills to our Google Sheet.", bills)
    assert props_of(drafted, "online_sheet_append")[0]["table"] != "{{ bills }}"
    assert "its path or link" in str(drafted.problems)


def test_a_file_is_not_uploaded_whole_where_only_some_rows_were_asked_for(small, draft, bills):
    small.say(steps("use drive_upload"), f"{ALL} WHERE state = 'late'")
    drafted = draft("Upload the late bills to /reports on the SFTP server.", bills)
    assert props_of(drafted, "drive_upload")[0]["file"] == "{{ saved }}"


def test_an_address_under_a_connection_signs_in_through_it(small, draft, run, space, remote):
    connections.save(space, "erp", "bearer", {"url": f"{remote.url}/api", "token": "pass-word"})
    remote.routes["/api/orders"] = [{"no": 1}]
    small.say(steps("get url_orders", "send to url_apis"))
    drafted = draft(f"Get {remote.url}/api/orders and post it to {remote.url}/apis")
    assert run(drafted.document, consent=True).success
    assert [call.headers["Authorization"] for call in remote.calls] == ["Bearer pass-word", None]
    assert 'the connection "erp"' in str(list(map(str, drafted.notes)))


def test_rows_of_an_online_sheet_are_changed_by_their_key(small, draft, bills):
    small.say(steps("use online_sheet_update"), ALL, {"key": ["Bill"]})
    (update,) = props_of(draft("Update our Google Sheet from this, by bill.", bills), "online_sheet_update")
    assert (update["table"], update["key"]) == ("{{ bills }}", ["Bill"])
