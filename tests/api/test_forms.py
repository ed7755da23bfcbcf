"""A form checks what is sent, runs it once, and tells its sender the outcome and nothing more."""

import pytest

from sayso.service import runs
from sayso.service.runs import questions
from tests.support.flows import asks_for, gives, line, step, wired
from tests.support.team import browser_of, publish

KEY = {"Idempotency-Key": "0123456789-0123456789"}
CLAIM = asks_for(what="text", amount="number", receipt="file")
FILLED = {"data": {"what": "Taxi", "amount": "１，２８０.5"}, "files": {"receipt": ("../票.txt", b"1280.50")}}


@pytest.fixture
def form(space):
    def form(document, **settings):
        return f"/published/job/form/{publish(space, document, form={'needs_sign_in': False} | settings).form_token}"

    return form


@pytest.fixture
def status(space):
    def status(client, sent):
        assert sent.status_code == 201, sent.text
        runs.wait(space, runs.newest(space)[0].run_id)
        return client.get(f"/receipts/{sent.json()['receipt']}/status").json()

    return status


def test_sending_twice_runs_once_and_the_receipt_outlasts_the_link(form, anonymous, client, space, status):
    link = form(line(CLAIM, step("copy", "file_copy", path="{{ input.receipt }}", to="kept.txt"), gives("{{ input }}")))
    first, again = (anonymous.post(link, **FILLED, headers=KEY) for _ in range(2))
    assert first.json() == again.json() and len(runs.newest(space)) == 1
    assert anonymous.post(link, **FILLED | {"data": {"what": "Bus", "amount": "1"}}, headers=KEY).status_code == 422
    client.patch("/api/workflows/job/publication?renew=form", json={})
    assert anonymous.get(f"{link}/fields").status_code == anonymous.post(link, **FILLED).status_code == 404
    receipt = status(anonymous, first)
    assert receipt["output"] == {"what": "Taxi", "amount": 1280.5, "receipt": {"name": "票.txt", "size": 7}}
    assert anonymous.get(f"/receipts/{first.json()['receipt']}/files/0").content == b"1280.50"
    assert anonymous.get(f"/receipts/{receipt['reference']}/status").status_code == 401


def test_every_wrong_field_is_named_and_can_be_sent_again(form, anonymous, space):
    link = form(line(CLAIM))
    refused = anonymous.post(link, data={"what": "  ", "amount": "12,5", "receipt": "/etc/hostname"}, headers=KEY)
    assert refused.status_code == 422
    refused = anonymous.post(link, data={"what": "  ", "amount": "12,5"}, headers=KEY)
    assert [each["prop"] for each in refused.json()["problems"]] == ["what", "amount", "receipt"]
    assert runs.newest(space) == []
    assert anonymous.post(link, **FILLED, headers=KEY).status_code == 201


@pytest.mark.parametrize("edges", ["start->ok ok->end", "start->ok ok-rejected->end"])
def test_a_rejection_shows_as_one_with_its_note(edges, form, anonymous, space, status):
    link = form(wired(CLAIM, step("ok", "approval", approvers=["boss"], details="inside"), gives("x"), edges=edges))
    sent = anonymous.post(link, **FILLED)
    waiting = status(anonymous, sent)
    assert waiting["status"] == "waiting" and "boss" not in str(waiting) and "inside" not in str(waiting)
    question = runs.result(space, waiting["reference"]).next_actions[0].id
    own = anonymous.post(f"/receipts/{sent.json()['receipt']}/answer", json={"question": question, "choice": "approve"})
    assert own.status_code == 409
    questions.answer(space, waiting["reference"], "reject", note="No receipt")
    receipt = status(anonymous, sent)
    assert (receipt["status"], receipt["output"]) == ("rejected", None)
    assert [(each["note"], each["by"]) for each in receipt["decisions"]] == [("No receipt", None)]


def test_a_form_behind_sign_in_knows_its_sender(form, api_app, anonymous, status):
    document = line(CLAIM, step("more", "ask", question="Project?"), gives("{{ run.requester }} {{ more }}"))
    link = form(document, needs_sign_in=True, groups=["Sales"])
    ann, bob = browser_of(api_app, "ann", groups=["sales"]), browser_of(api_app, "bob", "builder")
    assert [each.post(link, **FILLED).status_code for each in (anonymous, bob)] == [401, 403]
    assert [[form["path"] for form in each.get("/api/forms").json()] for each in (ann, bob)] == [[link], []]
    sent = ann.post(link, **FILLED)
    receipt = status(ann, sent)
    ann.post(f"/receipts/{receipt['reference']}/answer", json={"question": receipt["question"]["id"], "choice": "P7"})
    assert status(ann, sent)["output"] == "ann P7"
    assert [each["status"] for each in ann.get("/api/submissions").json()] == ["done"]
    assert bob.get(f"/receipts/{receipt['reference']}/status").status_code == 404
    assert ann.get(f"/api/runs/{receipt['reference']}").status_code == 403


def test_a_failure_keeps_its_cause_inside(form, anonymous, status):
    receipt = status(anonymous, anonymous.post(form(line(CLAIM, step("no", "fail", message="db7 is down"))), **FILLED))
    assert receipt["status"] == "failed" and "db7" not in str(receipt)


def test_a_rejection_stays_one_after_its_branch_was_confirmed(form, anonymous, space, status, remote):
    tell = step("tell", "http_request", method="POST", url=remote.url)
    sent = anonymous.post(
        form(wired(CLAIM, step("ok", "approval"), tell, edges="start->ok ok-rejected->tell")), **FILLED
    )
    for choice in ("reject", "confirm"):
        questions.answer(space, status(anonymous, sent)["reference"], choice)
    assert status(anonymous, sent)["status"] == "rejected"
