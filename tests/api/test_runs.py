"""Starting, following and answering runs over HTTP."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from sayso.service.runs import uploads
from sayso.store.schema.runs import questions
from tests.support.flows import asks_for, gives, line, step
from tests.support.processes import eventually

DOUBLE = line(asks_for(n="number"), gives("{{ input.n * 2 }}"))
APPROVAL = line(step("first", "set_var", values={"a": 1}), step("check", "approval", title="Pay?"), gives("paid"))
COPY = line(
    asks_for(file="file"),
    step("sheet", "excel_read", path="{{ input.file }}"),
    step("copy", "excel_write", table="{{ sheet }}", path="副本.csv"),
    gives("{{ input.file.name }}"),
)


def run(http, document, **body):
    return http.post("/api/runs", json={"document": document, **body}).json()


def ended(http, run_id):
    return eventually(lambda: (result := http.get(f"/api/runs/{run_id}").json())["ended_at"] and result)


def events(lines):
    """Each event of a stream, as a dict of its fields."""
    event = {}
    for text in lines:
        if text:
            event.update([text.split(": ", 1)])
        elif "event" in event:
            yield event | {"data": json.loads(event["data"])}
            event = {}


def test_a_repeated_key_is_one_run(client):
    client.put("/api/workflows/double", json=DOUBLE)

    def call(n):
        return client.post("/api/workflows/double/runs", json={"input": {"n": n}}, headers={"Idempotency-Key": "k"})

    with ThreadPoolExecutor(8) as pool:
        results = [reply.json() for reply in pool.map(call, [21] * 8)]
    assert {(result["run_id"], result["output"]) for result in results} == {(results[0]["run_id"], 42)}
    assert (call(22).status_code, call(22).json()["code"]) == (422, "KEY_REUSED")
    assert len(client.get("/api/runs").json()) == 1


def test_a_repeat_is_the_same_run_whatever_was_saved_meanwhile(client):
    call = {"url": "/api/workflows/job/runs", "json": {"input": {"n": 21}}, "headers": {"Idempotency-Key": "k"}}
    client.put("/api/workflows/job", json=DOUBLE)
    first = client.post(**call).json()
    client.put("/api/workflows/job", json=line(asks_for(m="text"), gives(0)))
    assert client.post(**call).json() == first


def test_a_key_does_not_stand_for_another_document_or_file(client):
    def status(key, document, **given):
        body = {"document": document, "input": given}
        return client.post("/api/runs", json=body, headers={"Idempotency-Key": key}).status_code

    assert [status("a", line(gives(value))) for value in (1, 1, 2)] == [200, 200, 422]
    sheets = (b"a\n1\n", b"a\n1\n", b"a\n2\n")
    ids = [client.post("/api/uploads", files={"file": ("day.csv", sheet)}).json()["id"] for sheet in sheets]
    assert [status("b", COPY, file=id) for id in ids] == [200, 200, 422]


def test_null_is_no_answer(client):
    run_id = run(client, line(step("who", "ask", question="Who?")))["run_id"]
    assert client.post(f"/api/runs/{run_id}/answer", json={"choice": None}).json()["code"] == "BAD_ANSWER"


def test_bad_inputs_are_all_named_and_nothing_runs(client):
    refusal = run(client, DOUBLE, input={"n": "many", "m": 1})
    assert {problem["prop"] for problem in refusal["problems"]} == {"n", "m"}
    assert '"inputs"' in run(client, DOUBLE, inputs={})["message"]
    assert client.get("/api/runs").json() == []


def test_a_file_goes_in_by_upload_and_out_by_download(client):
    kept = client.post("/api/uploads", files={"file": ("C:\\data\\订单.csv", b"a,b\n1,2\n")}).json()
    result = run(client, COPY, input={"file": kept["id"]})
    assert result["output"] == "订单.csv"
    download = client.get(f"/api/runs/{result['run_id']}/file", params={"path": result["artifacts"]["files"][0]})
    assert download.content.decode("utf-8-sig").split() == ["a,b", "1,2"]
    assert download.headers["content-disposition"].startswith("attachment")


def test_no_request_can_name_a_file_of_the_server(client, folder):
    (folder / "private.csv").write_text("a\n1\n")
    for given in (str(folder / "private.csv"), "../..", {"path": str(folder / "private.csv")}, [7]):
        assert run(client, COPY, input={"file": given})["code"] == "BAD_INPUT"
    run_id = run(client, DOUBLE, input={"n": 1})["run_id"]
    assert client.get(f"/api/runs/{run_id}/file", params={"path": str(folder / "private.csv")}).status_code == 404


@pytest.mark.parametrize(
    ("given", "kept"),
    [("../../a.csv", "a.csv"), ("..", "file"), (".env", "env"), ("长" * 300 + ".csv", "长" * 66 + ".csv")],
)
def test_an_uploads_name_is_made_fit_for_any_disk(client, space, given, kept):
    id = client.post("/api/uploads", files={"file": (given, b"x")}).json()["id"]
    assert uploads.file(space, id).name == kept


def test_old_uploads_are_dropped(client, space, monkeypatch):
    id = client.post("/api/uploads", files={"file": ("a.csv", b"a\n1\n")}).json()["id"]
    uploads.drop_old_uploads(space)
    assert run(client, COPY, input={"file": id})["success"]
    monkeypatch.setattr(uploads, "KEPT_FOR_DAYS", -1)
    uploads.drop_old_uploads(space)
    assert "no such upload" in run(client, COPY, input={"file": id})["message"]


def test_events_resume_where_a_connection_was_lost(server):
    run_id = run(server.http, APPROVAL)["run_id"]
    with server.http.stream("GET", f"/api/runs/{run_id}/events") as reply:
        for event in events(reply.iter_lines()):
            if event["event"] == "result":
                break
            last_seen = event["id"]
    assert event["data"]["status"] == "waiting_human"
    with server.http.stream("GET", f"/api/runs/{run_id}/events", headers={"Last-Event-ID": last_seen}) as reply:
        server.http.post(f"/api/runs/{run_id}/answer", json={"choice": "approve"})
        later = list(events(reply.iter_lines()))
    assert {event["data"]["node"] for event in later if event["event"] == "step"} == {"check", "end"}
    assert [event["data"]["output"] for event in later if event["event"] == "result"][-1] == "paid"
    assert later[-1]["event"] == "end"


def test_the_inbox_pages_and_a_second_answer_changes_nothing(client):
    ids = [run(client, APPROVAL)["run_id"] for _ in range(3)]
    first = client.get("/api/inbox", params={"limit": 2}).json()
    second = client.get("/api/inbox", params={"limit": 2, "after": first["next"]}).json()
    assert [question["run_id"] for question in first["questions"] + second["questions"]] == ids
    assert second["next"] is None
    answer = {"question": first["questions"][0]["id"]}
    assert client.post(f"/api/runs/{ids[0]}/answer", json=answer | {"choice": "maybe"}).status_code == 422
    assert client.post(f"/api/runs/{ids[0]}/answer", json=answer | {"choice": "approve"}).status_code == 200
    assert client.post(f"/api/runs/{ids[0]}/answer", json=answer | {"choice": "reject"}).status_code == 409
    assert ended(client, ids[0])["output"] == "paid"
    waiting = client.get("/api/runs", params={"status": "waiting_human"}).json()
    assert [line["run_id"] for line in waiting] == [ids[2], ids[1]]


def test_the_inbox_loses_no_question_to_a_coarse_clock(client, space):
    for _ in range(4):
        run(client, APPROVAL)
    with space.store.write() as db:
        db.execute(questions.update().values(asked_at=1_000))
    assert len(client.get("/api/inbox", params={"limit": 1}).json()["questions"]) == 4


def test_pause_resume_and_stop(client):
    run_id = run(client, line(step("nap", "wait", seconds=600)), wait=False)["run_id"]
    statuses = [client.post(f"/api/runs/{run_id}/{act}").json()["status"] for act in ("pause", "resume", "stop")]
    assert statuses == ["paused", "running", "stopped"]


def test_many_waiting_callers_leave_the_server_free(server):
    """More of them than it has threads."""
    server.http.put("/api/workflows/nap", json=line(step("nap", "wait", seconds=600)))
    replies = []
    callers = [
        threading.Thread(target=lambda: replies.append(server.http.post("/api/workflows/nap/runs"))) for _ in range(50)
    ]
    for caller in callers:
        caller.start()
    eventually(lambda: len(server.http.get("/api/runs").json()) == 50)
    for waiting in server.http.get("/api/runs").json():
        server.http.post(f"/api/runs/{waiting['run_id']}/stop")
    for caller in callers:
        caller.join()
    assert [reply.json()["status"] for reply in replies] == ["stopped"] * 50
