import base64
import hashlib
import hmac
import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from sayso.service import runs, workflows
from sayso.store import api_keys
from tests.support.flows import asks_for, gives, line, step, wired
from tests.support.team import GREETER, browser_of, key_for, publish

RUNS = "/published/job/runs"
PUBLICATION = "/api/workflows/job/publication"
ANN = {"input": {"who": "Ann"}}


def paying(remote):
    return line(step("pay", "http_request", method="POST", url=f"{remote.url}/pay"), gives("paid"))


def test_publishing_pins_a_version_and_its_sub_flows(client, anonymous, space):
    client.put("/api/workflows/inner", json=line(gives("old")))
    publish(space, line(step("call", "subflow", workflow="inner"), gives("{{ call }}")))
    key = key_for(space)
    client.put("/api/workflows/inner", json=line(gives("new")))
    assert client.get(PUBLICATION).json()["is_current"] is False
    assert anonymous.post(RUNS, headers=key).json()["output"] == "old"
    client.put(PUBLICATION, json={})
    assert anonymous.post(RUNS, headers=key).json()["output"] == "new"
    client.delete(PUBLICATION)
    assert anonymous.post(RUNS, headers=key).json()["code"] == "NOT_PUBLISHED"


def test_consent_is_to_the_steps_that_were_shown(client, anonymous, space, remote):
    client.put("/api/workflows/inner", json=paying(remote))
    client.put("/api/workflows/job", json=line(step("call", "subflow", workflow="inner")))
    proposal = client.get(f"{PUBLICATION}/proposal").json()
    assert [(each["node"], each["target"]) for each in proposal["irreversible"]] == [("pay", f"POST {remote.url}/pay")]
    client.put("/api/workflows/inner", json=paying(remote) | {"description": "changed"})
    assert client.put(PUBLICATION, json={"consent": True, "fingerprint": proposal["fingerprint"]}).status_code == 409
    client.put(PUBLICATION, json={"consent": True})
    assert anonymous.post(RUNS, headers=key_for(space)).json()["status"] == "success"
    assert len(remote.calls) == 1


def test_without_consent_the_publisher_confirms_and_the_caller_cannot(api_app, anonymous, space, remote):
    bo = browser_of(api_app, "bo", "builder")
    bo.put("/api/workflows/job", json=paying(remote))
    bo.put(PUBLICATION, json={})
    key = key_for(space)
    waiting = anonymous.post(RUNS, headers=key)
    id = waiting.json()["run_id"]
    assert waiting.json()["status"] == "confirmation_required" and remote.url not in waiting.text
    assert anonymous.post(f"{RUNS}/{id}/answer", headers=key, json={"choice": "confirm"}).status_code == 403
    assert remote.calls == []
    assert bo.post(f"/api/runs/{id}/answer", json={"choice": "confirm"}).status_code == 200
    assert runs.wait(space, id).output == "paid"


def test_a_caller_answers_what_is_asked_of_nobody_in_particular(anonymous, space):
    publish(space, line(step("n", "ask", question="How many?", type="number"), gives("{{ n * 2 }}")))
    key = key_for(space)
    asked = anonymous.post(RUNS, headers=key).json()
    assert asked["message"] == "How many?"
    assert anonymous.post(f"{RUNS}/{asked['run_id']}/answer", headers=key, json={"choice": "21"}).json()["output"] == 42


def test_a_key_is_shown_once_and_opens_one_workflow_until_revoked(client, anonymous, space):
    publish(space, GREETER)
    publish(space, GREETER, "other")
    made = client.post("/api/workflows/job/keys", json={"label": "ERP"}).json()
    key = {"Authorization": f"Bearer {made['key']}"}
    assert made["key"] not in client.get("/api/workflows/job/keys").text + str(api_keys.where(space.store))
    result = anonymous.post(RUNS, headers=key, json=ANN).json()
    assert result["output"] == "Hello, Ann"
    assert anonymous.get("/published/job", headers=key).json()["input_schema"]["required"] == ["who"]
    assert anonymous.get(f"{RUNS}/{result['run_id']}", headers=key).status_code == 200
    assert anonymous.get(f"{RUNS}/{result['run_id']}", headers=key_for(space)).status_code == 404
    assert anonymous.post("/published/other/runs", headers=key, json=ANN).status_code == 401
    assert anonymous.post(RUNS, json=ANN).status_code == 401
    client.delete(f"/api/workflows/job/keys/{made['id']}")
    assert anonymous.post(RUNS, headers=key, json=ANN).json()["code"] == "KEY_REVOKED"
    assert anonymous.post(RUNS, headers=key_for(space, expires_in_days=1e-12), json=ANN).json()["code"] == "KEY_EXPIRED"


def test_the_rate_limit_spares_repeats_and_other_keys(anonymous, space):
    publish(space, GREETER)
    key = key_for(space, per_minute=2)
    once = key | {"Idempotency-Key": "order 1"}
    first, second, third = (anonymous.post(RUNS, headers=each, json=ANN) for each in (once, key, key))
    assert (first.status_code, second.status_code, third.status_code) == (200, 200, 429)
    assert 0 < int(third.headers["Retry-After"]) <= 60
    assert anonymous.post(RUNS, headers=once, json=ANN).json()["run_id"] == first.json()["run_id"]
    assert anonymous.post(RUNS, headers=once, json={"input": {"who": "Bo"}}).json()["code"] == "KEY_REUSED"
    assert anonymous.post(RUNS, headers=key_for(space), json=ANN).status_code == 200


def test_the_concurrency_limit_holds_for_requests_made_at_once(anonymous, space):
    publish(space, line(step("slow", "wait", seconds=3600)))
    key = key_for(space, at_once=3)
    assert anonymous.post(RUNS, headers=key, json={"input": {"unknown": 1}}).status_code == 422
    with ThreadPoolExecutor(10) as pool:
        replies = list(pool.map(lambda _: anonymous.post(RUNS, headers=key, json={"wait": False}), range(10)))
    assert sorted(reply.status_code for reply in replies) == [202] * 3 + [429] * 7
    started = next(reply.json()["run_id"] for reply in replies if reply.is_success)
    anonymous.post(f"{RUNS}/{started}/stop", headers=key)
    assert anonymous.post(RUNS, headers=key, json={"wait": False}).status_code == 202


def test_files_go_in_as_content_and_come_out_as_addresses(anonymous, space, remote, folder, home):
    remote.routes["/echo"] = lambda call: call.content
    echo = step(
        "echo", "http_request", method="PUT", url=f"{remote.url}/echo", body="{{ input.f }}", save_as="回执.txt"
    )
    publish(space, line(asks_for(f="file"), echo, gives("{{ input.f.name }}")))
    key, file = key_for(space), {"name": "../../订单.txt", "base64": base64.b64encode(b"abc").decode()}
    reply = anonymous.post(RUNS, headers=key, json={"input": {"f": file}})
    assert reply.json()["output"] == "订单.txt" and str(home) not in reply.text
    assert anonymous.get(reply.json()["artifacts"]["files"][0], headers=key).content == b"abc"
    (folder / "local.txt").write_text("private")
    for unfit in (str(folder / "local.txt"), {"name": "..", "base64": ""}, {"name": "a", "base64": "!"}, {"name": 1}):
        assert anonymous.post(RUNS, headers=key, json={"input": {"f": unfit}}).json()["code"] == "BAD_INPUT"


def test_a_later_workflow_of_the_same_name_inherits_no_key(client, anonymous, space):
    publish(space, GREETER)
    key = key_for(space)
    assert client.delete("/api/workflows/job").status_code == 409
    client.delete(PUBLICATION)
    assert client.delete("/api/workflows/job").status_code == 204
    publish(space, GREETER)
    assert anonymous.post(RUNS, headers=key, json=ANN).status_code == 401


def test_a_repeat_outlasts_publishing_anew_but_another_request_is_still_refused(client, anonymous, space):
    publish(space, GREETER)
    once = key_for(space) | {"Idempotency-Key": "order 1"}
    first = anonymous.post(RUNS, headers=once, json=ANN).json()
    client.put(PUBLICATION, json={"consent": True})
    assert anonymous.post(RUNS, headers=once, json=ANN).json()["run_id"] == first["run_id"]
    assert anonymous.post(RUNS, headers=once, json={"input": {"who": "Bo"}}).json()["code"] == "KEY_REUSED"


def test_a_server_that_stops_tells_a_waiting_caller_which_run_is_theirs(anonymous, space):
    publish(space, line(step("slow", "wait", seconds=3600)))
    space.is_stopping = lambda: True
    reply = anonymous.post(RUNS, headers=key_for(space))
    assert (reply.status_code, reply.json()["run_id"]) == (202, runs.newest(space)[0].run_id)


def test_a_secret_can_be_renewed_after_a_pinned_sub_flow_is_deleted(client, space):
    client.put("/api/workflows/inner", json=line(gives(1)))
    publish(space, line(step("call", "subflow", workflow="inner")), webhook={})
    client.put("/api/workflows/job", json=GREETER)
    assert client.delete("/api/workflows/inner").status_code == 204
    assert "webhook" in client.patch(PUBLICATION, params={"renew": "webhook"}, json={}).json()["new_secrets"]


def test_a_chats_history_follows_a_rename_and_stays_from_the_next_of_that_name(client, anonymous, space):
    def chat(name):
        return f"/published/{name}/chat/{publish(space, GREETER, name, chat={}).chat_token}/{'v' * 20}"

    anonymous.post(chat("job"), json={"text": "Ann"})
    client.delete(PUBLICATION)
    client.post("/api/workflows/job/rename", json={"name": "new"})
    assert [len(anonymous.get(chat(name)).json()["turns"]) for name in ("new", "job")] == [1, 0]


def test_a_retired_chat_link_opens_the_page_that_says_so(anonymous, space):
    publish(space, GREETER, chat={})
    reply = anonymous.get("/published/job/chat/retired")
    assert reply.status_code == 404 and reply.headers["content-type"].startswith("text/html")


def signed(secret, body, age_s=0):
    content, timestamp = json.dumps(body).encode(), str(int(time.time() - age_s))
    mac = hmac.new(secret.encode(), f"{timestamp}.".encode() + content, hashlib.sha256).hexdigest()
    return {"content": content, "headers": {"Sayso-Timestamp": timestamp, "Sayso-Signature": f"sha256={mac}"}}


@pytest.fixture
def hook(anonymous):
    return lambda **request: anonymous.post("/published/job/webhook", **request)


def test_a_webhook_needs_a_fresh_signature_and_runs_once(client, hook, space):
    secret = publish(space, GREETER, webhook={}).new_secrets["webhook"]
    assert secret not in client.get(PUBLICATION).text
    event = signed(secret, {"who": "Ann", "more": "is ignored"})
    first, again = hook(**event), hook(**event)
    assert (first.status_code, first.json()) == (202, again.json())
    assert runs.wait(space, first.json()["run_id"]).output == "Hello, Ann"
    for refused in (event | {"content": b'{"who": "Bo"}'}, signed("other", {}), signed(secret, {}, 400), {"json": {}}):
        assert hook(**refused).status_code == 401
    renewed = client.patch(PUBLICATION, params={"renew": "webhook"}, json={}).json()["new_secrets"]["webhook"]
    assert (hook(**event).status_code, hook(**signed(renewed, {"who": "Bo"})).status_code) == (401, 202)
    assert len(runs.newest(space)) == 2


def test_a_webhook_picks_its_inputs_and_the_events_id_from_the_body(hook, space):
    options = {"inputs": {"who": "body.order.buyer"}, "event_id": "body.id"}
    secret = publish(space, GREETER, webhook=options).new_secrets["webhook"]
    body = {"id": 7, "order": {"buyer": {"name": "李"}}}
    first, retried = hook(**signed(secret, body, 60)).json(), hook(**signed(secret, body)).json()
    assert first == retried
    assert runs.wait(space, first["run_id"]).output == 'Hello, {"name": "李"}'
    assert "order" in hook(**signed(secret, {"id": 8})).json()["message"]


def test_a_webhook_takes_a_plain_token_and_a_form(hook, space):
    token = publish(space, GREETER, webhook={"scheme": "token"}).new_secrets["webhook"]
    bearer = {"Authorization": f"Bearer {token}"}
    sent = [
        hook(data={"who": "李 &"}, headers=bearer),
        hook(data={"who": "李 &"}, params={"token": token}),
        hook(files={"who": (None, "李 &")}, headers=bearer),
        hook(params={"token": token, "who": "李 &"}),
    ]
    ids = {reply.json()["run_id"] for reply in sent}
    assert [runs.wait(space, id).output for id in ids] == ["Hello, 李 &"] * 4
    once = [hook(json={"who": "Bo"}, headers=bearer | {"Idempotency-Key": "1"}).json() for _ in range(2)]
    assert once[0] == once[1]
    assert [hook(data={"who": "x"}, params=query).status_code for query in ({}, {"token": "令牌"})] == [401, 401]
    assert hook(content=b"x", headers=bearer | {"Content-Type": "multipart/form-data"}).status_code == 422


def test_a_webhook_takes_a_file_and_replies_as_its_workflow_says(hook, space):
    fits = step("fits", "condition", expression="input.scan.size == 256")
    reply = step("reply", "webhook_reply", status=201, body={"got": "{{ input.scan.name }}"})
    later = step("later", "wait", seconds=3600)
    nodes = asks_for(scan="file"), fits, reply, later, step("no", "fail", message="Our own words.")
    document = wired(*nodes, edges="start->fits fits-yes->reply reply->later fits-no->no")
    token = {"token": publish(space, document, webhook={"scheme": "token"}).new_secrets["webhook"]}
    taken = hook(files={"scan": ("发票.pdf", bytes(range(256)))}, params=token)
    assert (taken.status_code, taken.json()) == (201, {"got": "发票.pdf"})
    failed = hook(files={"scan": ("a.pdf", b"1")}, params=token)
    assert (failed.status_code, "own words" in failed.text) == (500, False)


def test_a_webhook_can_take_githubs_signature(hook, space):
    secret, content = publish(space, GREETER, webhook={"scheme": "github"}).new_secrets["webhook"], b'{"who": "Ann"}'
    mac = hmac.new(secret.encode(), content, hashlib.sha256).hexdigest()
    assert hook(content=content, headers={"X-Hub-Signature-256": f"sha256={mac}"}).status_code == 202
    assert hook(content=content + b" ", headers={"X-Hub-Signature-256": f"sha256={mac}"}).status_code == 401


@pytest.mark.parametrize(
    "options",
    [
        {"webhook": {"inputs": {"nobody": "body.x"}}},
        {"webhook": {"event_id": "secrets.x"}},
        {"callback": {"url": "erp/done"}},
        {"chat": {"origins": ["https://a.example; script-src *"]}},
        {"gate": {"data_set": "cases", "min_pass_rate": 90}},
    ],
)
def test_unfit_options_are_refused(client, space, options):
    workflows.save(space, GREETER, name="job")
    assert client.patch(PUBLICATION, json=options).status_code == 422
    assert not any(client.get(PUBLICATION).json()["options"].values())


def test_an_agent_remembers_each_visitor_apart(space, anonymous, scripted):
    scripted.say("Noted")
    document = line(asks_for(text="text"), step("say", "agent", prompt="{{ input.text }}", memory="agent"))
    token = publish(space, document, chat={}).chat_token
    for visitor, text in (("a", "My PIN is 12"), ("b", "Hello"), ("a", "And?")):
        runs.wait(
            space, anonymous.post(f"/published/job/chat/{token}/{visitor * 20}", json={"text": text}).json()["id"]
        )
    assert ["PIN" in str(request["messages"]) for request in scripted.requests] == [True, False, True]
