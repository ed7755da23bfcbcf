import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient

from sayso.api.auth import sign_in_link
from sayso.service import accounts
from sayso.store import users
from tests.support.flows import gives, line, step
from tests.support.server import TOKEN
from tests.support.team import GREETER, PASSWORD, browser_of


def sign_in(client, name, password=PASSWORD):
    return client.post("/api/session", json={"name": name, "password": password})


def test_one_person_needs_no_account(client, anonymous):
    assert anonymous.get("/sign-in/options").json() == {"has_accounts": False, "provider": None, "fault": None}
    assert client.get("/api/session").json() == {"name": "owner", "role": "admin"}


def test_passwords_are_kept_as_argon2_and_never_returned(client, anonymous, space):
    added = client.post("/api/users", json={"name": "Li.Wei", "password": PASSWORD, "groups": ["财务", "Sales "]})
    account = {"name": "li.wei", "role": "runner", "groups": ["sales", "财务"], "is_disabled": False}
    flags = {"has_second_factor": False, "is_from_provider": False}
    assert added.json() == account | flags | {"id": "li.wei", "email": "", "chat_id": "", "absence": None}
    assert users.find(space.store, "li.wei").password_hash.startswith("$argon2id$")
    assert sign_in(anonymous, " ＬＩ.wei").json() == {"name": "li.wei", "role": "runner"}


@pytest.mark.parametrize(
    ("name", "password", "status"),
    [("Owner", PASSWORD, 409), ("a b", PASSWORD, 422), ("", PASSWORD, 422), ("a", "short", 422)],
)
def test_unfit_accounts_are_refused(client, name, password, status):
    assert client.post("/api/users", json={"name": name, "password": password}).status_code == status
    assert client.get("/api/users").json() == []


def test_a_wrong_name_and_a_wrong_password_read_the_same(anonymous, space):
    accounts.add(space, "ann", PASSWORD, "runner")
    wrong, unknown = sign_in(anonymous, "ann", "not the password"), sign_in(anonymous, "nobody")
    assert (wrong.status_code, wrong.json()) == (401, unknown.json())


def test_attempts_are_limited_even_when_made_at_once(api_app, anonymous, space, monkeypatch):
    accounts.add(space, "ann", PASSWORD, "runner")
    with ThreadPoolExecutor(8) as pool:
        statuses = list(pool.map(lambda n: sign_in(anonymous, "ann", f"wrong {n}").status_code, range(8)))
    assert sorted(statuses) == [401] * 5 + [429] * 3
    locked = sign_in(anonymous, "ann")
    assert locked.status_code == 429 and 0 < int(locked.headers["Retry-After"]) <= 900
    another_desk = TestClient(api_app, base_url="http://localhost", client=("127.0.0.2", 1))
    assert sign_in(another_desk, "ann").status_code == 200
    later = time.time() + 901
    monkeypatch.setattr("sayso.store.rate_limits.time", type("Clock", (), {"time": lambda: later}))
    assert sign_in(anonymous, "ann").status_code == 200


def test_right_passwords_use_up_no_attempts(anonymous, space):
    accounts.add(space, "ann", PASSWORD, "runner")
    assert {sign_in(anonymous, "ann").status_code for _ in range(6)} == {200}


@pytest.mark.parametrize("change", [{"is_disabled": True}, {"password": "another password"}, None])
def test_disabling_removing_or_a_new_password_signs_out(api_app, client, change):
    ann = browser_of(api_app, "ann")
    assert (client.patch("/api/users/ann", json=change) if change else client.delete("/api/users/ann")).is_success
    assert ann.get("/api/session").status_code == sign_in(ann, "ann").status_code == 401


def test_a_role_changes_at_once_and_signing_out_ends_the_cookie(api_app, client):
    ann = browser_of(api_app, "ann", "admin")
    assert ann.patch("/api/users/ann", json={"role": "runner"}).status_code == 403
    client.patch("/api/users/ann", json={"role": "runner"})
    assert ann.get("/api/users").status_code == 403
    copied = TestClient(api_app, base_url="http://localhost", cookies=dict(ann.cookies))
    assert copied.get("/api/session").status_code == 200
    ann.delete("/api/session")
    assert copied.get("/api/session").status_code == 401


def test_changing_ones_own_password(api_app, anonymous):
    ann = browser_of(api_app, "ann")
    sign_in(anonymous, "ann")
    assert ann.put("/api/session/password", json={"current": "wrong", "new": "a new password"}).status_code == 422
    assert ann.put("/api/session/password", json={"current": PASSWORD, "new": "a new password"}).status_code == 204
    assert (ann.get("/api/session").status_code, anonymous.get("/api/session").status_code) == (200, 401)
    assert sign_in(anonymous, "ann", "a new password").status_code == 200


def test_only_those_named_decide_and_otherwise_the_starter(api_app, client):
    people = {
        "starter": browser_of(api_app, "starter"),
        "ann": browser_of(api_app, "ann"),
        "bo": browser_of(api_app, "bo", groups=["finance"]),
        "admin": browser_of(api_app, "admin", "admin"),
    }
    for named, decider in (({"approvers": ["Ann"]}, "ann"), ({"groups": ["Finance"]}, "bo"), ({}, "starter")):
        client.put("/api/workflows/pay", json=line(step("ok", "approval", title="Pay?", **named), gives("{{ ok.by }}")))
        run_id = people["starter"].post("/api/workflows/pay/runs").json()["run_id"]
        for name in sorted(people, key=decider.__eq__):
            reply = people[name].post(f"/api/runs/{run_id}/answer", json={"choice": "approve"})
            assert reply.status_code == (200 if name == decider else 403), (named, name)


def test_a_runner_sees_only_their_own_runs_and_cannot_consent(api_app, client):
    client.put("/api/workflows/hi", json=GREETER)
    ann, asked = browser_of(api_app, "ann"), {"input": {"who": "x"}}
    own, other = (each.post("/api/workflows/hi/runs", json=asked).json()["run_id"] for each in (ann, client))
    assert own in ann.get("/api/runs").text and other not in ann.get("/api/runs").text
    assert ann.get(f"/api/runs/{other}").status_code == 403
    assert ann.post("/api/workflows/hi/runs", json=asked | {"consent": True}).status_code == 403


def test_the_audit_log_has_changes_and_refusals_but_no_passwords(api_app, client, anonymous):
    ann = browser_of(api_app, "ann", "builder")
    ann.put("/api/workflows/hi", json=GREETER)
    ann.put("/api/workflows/hi/publication", json={})
    ann.delete("/api/users/ann")
    sign_in(anonymous, "a password in the wrong box")
    log = client.get("/api/audit")
    assert [(each["actor"], each["action"], each["subject"], each["succeeded"]) for each in log.json()][::-1] == [
        ("owner", "add_user", "ann", True),
        ("ann", "sign_in", "", True),
        ("ann", "save_workflow", "hi", True),
        ("ann", "publish", "hi", True),
        ("ann", "remove_user", "ann", False),
        ("?", "sign_in", "", False),
    ]
    assert "horse" not in log.text and "wrong box" not in log.text
    page = client.get("/api/audit", params={"search": "HI", "before": log.json()[2]["id"]}).json()
    assert [each["action"] for each in page] == ["save_workflow"]


def test_an_approver_is_known_however_the_name_was_typed(api_app, client):
    document = line(step("ok", "approval", title="Pay?", approvers=["ＬＩ．Ｗｅｉ"]))
    client.post("/api/runs", json={"document": document})
    assert len(browser_of(api_app, "li.wei").get("/api/inbox").json()["questions"]) == 1


def test_signing_in_by_the_link_is_audited(client, anonymous):
    anonymous.get(sign_in_link("http://localhost", TOKEN), follow_redirects=False)
    assert [(entry["actor"], entry["action"]) for entry in client.get("/api/audit").json()] == [("owner", "sign_in")]
