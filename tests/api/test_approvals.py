"""Several approvers, levels, bars, stand-ins, escalation, notices, and people who leave."""

import datetime as dt
import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from sayso.service import runs, schedules, workflows
from sayso.service.actors import Actor
from sayso.service.publishing import keys, releases
from sayso.service.runs import notices
from sayso.store.schema.messages import notices as stored_notices
from sayso.store.schema.runs import questions as stored_questions
from tests.support.flows import asks_for, gives, line, step
from tests.support.team import GREETER, browser_of

ANN = Actor("ann", "runner")


def asking(**props):
    return line(step("ok", "approval", title="Pay?", **props), gives("{{ ok.approvals | map(attribute='by') | list }}"))


def inbox(person):
    return person.get("/api/inbox").json()["questions"]


@pytest.fixture
def people(api_app):
    return lambda **groups: [browser_of(api_app, name, groups=its.split()) for name, its in groups.items()]


@pytest.fixture
def decide(space):
    """Gives the reply's status code, once the run has come to rest."""

    def decide(person, result, choice="approve", **more):
        reply = person.post(f"/api/runs/{result.run_id}/answer", json={"choice": choice, **more})
        runs.wait(space, result.run_id)
        return reply.status_code

    return decide


@pytest.fixture
def hours_pass(space):
    def hours_pass(hours):
        with space.store.write() as db:
            for column in (stored_questions.c.asked_at, stored_notices.c.due_at):
                db.execute(column.table.update().values({column: column - hours * 3600}))

    return hours_pass


def test_all_of_several_takes_one_person_for_each_seat(people, run, decide, space):
    both, legal, finance, bob = people(both="finance legal", legal="finance", finance="finance", bob="")
    result = run(asking(approvers=["Bob"], groups=["finance", "legal"], needs="all"))
    # The first is in both groups, so the second can still take finance, and the third adds nothing.
    assert [decide(each, result) for each in (both, both, legal, finance)] == [200, 403, 200, 403]
    assert (inbox(both), inbox(bob)[0]["waiting_for"]) == ([], ["bob"])
    decide(bob, result)
    assert runs.result(space, result.run_id).output == ["both", "legal", "bob"]


def test_approvals_at_the_same_instant_all_count_and_one_rejection_ends_it(people, run, decide, space):
    everyone = people(a="", b="", c="")
    document = asking(approvers=["a", "b", "c"], needs="all")
    result = run(document)
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda person: decide(person, result), everyone)) == [200] * 3
    assert sorted(runs.wait(space, result.run_id).output) == ["a", "b", "c"]
    result = run(document)
    assert [decide(*pair) for pair in [(everyone[0], result), (everyone[1], result, "reject")]] == [200, 200]
    assert runs.result(space, result.run_id).status == "stopped"


@pytest.mark.parametrize(("amount", "levels"), [(1000, 1), (1000.01, 2), (-9000, 3)])
def test_the_amount_decides_the_levels(amount, levels, run, answer):
    further = [{"approvers": ["b"], "above": 1000}, {"groups": ["board"], "above": 5000}]
    result = run(asking(approvers=["a"], levels=further, amount=amount))
    for level in range(1, levels + 1):
        assert [(each.level, each.levels) for each in result.next_actions] == [(level, levels)]
        result = answer(result, "approve")
    assert result.success


def test_no_level_is_skipped_for_want_of_an_amount(run, problems):
    further = [{"approvers": ["b"], "above": 1000}]
    assert ("MISSING_PROP", "ok") in problems(asking(levels=further))
    assert run(asking(levels=further, amount="{{ none }}")).status == "failed"


def test_neither_the_requester_nor_an_earlier_approver_decides(people, run, decide, space):
    ann, bob, cy = people(ann="boss", bob="boss", cy="boss")
    result = run(asking(groups=["boss"], levels=[{"groups": ["boss"]}], not_requester=True, not_twice=True), actor=ANN)
    assert inbox(ann) == []
    assert [decide(each, result) for each in (ann, bob, bob, ann, cy)] == [403, 200, 403, 403, 200]
    assert "bob, cy" in runs.result(space, result.run_id).message


def test_a_stand_in_acts_only_during_the_absence(people, run, decide, space):
    bob, cy = people(bob="", cy="")
    result, today, day = run(asking(approvers=["bob"])), dt.date.today(), dt.timedelta(days=1)
    for first, last in ((today + day, None), (None, today - day), (today, today)):
        assert inbox(cy) == [] and cy.get(f"/api/runs/{result.run_id}").status_code == 403
        absence = {"stand_in": "cy", "first_day": first and str(first), "last_day": last and str(last)}
        assert bob.patch("/api/session/profile", json={"absence": absence}).status_code == 200
    assert inbox(cy)[0]["in_place_of"] == "bob" and decide(cy, result) == 200
    assert runs.result(space, result.run_id).output == ["cy"]


def test_the_approver_is_told_then_reminded_and_then_it_escalates(
    people, client, run, decide, office, space, hours_pass
):
    _, boss = people(bob="", boss="board")
    for name in ("bob", "boss"):
        client.patch(f"/api/users/{name}/profile", json={"email": f"{name}@example.com"})
    assert client.put("/api/team", json={"notice_channel": "mail"}).status_code == 200
    result = run(asking(approvers=["bob"], remind_after_hours=24, escalate_after_hours=48, escalate_to=["board"]))
    for _ in range(2):
        notices.send_notices(space)
        assert inbox(boss) == []
        hours_pass(25)
    notices.send_notices(space)
    assert [(to, mail["subject"][:8]) for to, mail in office.received] == [
        (["bob@example.com"], '"unsaved'),
        (["bob@example.com"], "Reminder"),
        (["bob@example.com", "boss@example.com"], "Escalate"),
    ]
    assert decide(boss, result) == 200 and runs.result(space, result.run_id).success


def test_what_nobody_may_approve_escalates_at_once(people, run):
    _, boss = people(ann="", boss="")
    run(asking(approvers=["ann"], not_requester=True, escalate_after_hours=48, escalate_to=["boss"]), actor=ANN)
    assert len(inbox(boss)) == 1


def test_a_batch_is_one_mail_and_is_decided_at_once(people, client, run, decide, office, space):
    bob, eve = people(bob="", eve="")
    client.patch("/api/users/bob/profile", json={"email": "bob@example.com"})
    body = line(step("ok", "approval", title="{{ item }}", approvers=["bob"]))
    result = run(line(step("each", "foreach", items=[1, 2, 3, 4, 5], body=body, concurrency=5), notify="mail"))
    notices.send_notices(space)
    assert [to for to, _ in office.received] == [["bob@example.com"]]
    ids = [each["id"] for each in inbox(bob)]
    decide(bob, result, question=ids[0])

    def refused(person):
        reply = person.post("/api/inbox/answers", json={"questions": ids, "choice": "approve"})
        return [bool(each["refusal"]) for each in reply.json()]

    assert (refused(eve), refused(bob)) == ([True] * 5, [True, False, False, False, False])
    assert runs.wait(space, result.run_id).approvals.approved == 5


def test_the_approver_opens_the_attachments(people, run, folder):
    bob, eve = people(bob="", eve="")
    Image.new("RGB", (60, 40), "red").save(folder / "receipt.pdf")
    document = line(asks_for(bill="file"), step("ok", "approval", approvers=["bob"], attachments="{{ input.bill }}"))
    [asked] = run(document, {"bill": folder / "receipt.pdf"}).next_actions
    url = f"/api/runs/{asked.run_id}/questions/{asked.id}/files/0"
    assert asked.attachments == ["receipt.pdf"] and bob.get(url).content == (folder / "receipt.pdf").read_bytes()
    assert bob.get(f"{url}/preview").json()["pages"] == 1 and bob.get(f"{url}/pages/2").status_code == 422
    assert Image.open(io.BytesIO(bob.get(f"{url}/pages/1").content)).getpixel((9, 9))[0] > 240
    assert eve.get(url).status_code == 403


def test_who_leaves_hands_over_and_a_namesake_inherits_nothing(people, api_app, client, anonymous, run, decide, space):
    _, cy = people(ann="", cy="")
    own, named = run(asking(), actor=ANN), run(asking(approvers=["ann"]))
    workflows.save(
        space, line(step("at", "trigger_schedule", cron="0 9 * * *"), *asking(approvers=["Ann"])["nodes"]), name="daily"
    )
    schedules.turn_on(space, "daily", actor=ANN)
    workflows.save(space, GREETER, name="job")
    releases.publish(space, "job", actor=ANN)
    key = keys.create(space, "job", keys.KeyRequest(label="shop"), actor=ANN).key
    assert client.get("/api/users/ann/belongings").json() == {
        "questions": 2, "schedules": ["daily"], "publications": ["job"], "named_in": ["daily"], "keys": ["job: shop"],
    }  # fmt: skip
    assert client.delete("/api/users/ann?successor=cy").status_code == 204
    assert anonymous.get("/published/job", headers={"Authorization": f"Bearer {key}"}).status_code == 401
    assert (schedules.views(space)[0].set_by, releases.view(space, "job").published_by) == ("cy", "cy")

    namesake = browser_of(api_app, "ann")
    assert (namesake.get("/api/runs").json(), inbox(namesake)) == ([], [])
    assert [namesake.get(f"/api/runs/{each.run_id}").status_code for each in (own, named)] == [403, 403]
    assert [decide(cy, each) for each in (own, named)] == [200, 200]
    assert decide(namesake, run(asking(approvers=["ann"]))) == 200
