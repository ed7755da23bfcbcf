import threading

from tests.support.flows import line, step
from tests.support.processes import eventually


def test_a_folder_is_added_and_what_cannot_be_read_is_named(cli, folder):
    for team, words in (("hr", "年假十天"), ("it", "重置密码")):
        (folder / team).mkdir()
        (folder / team / "README.md").write_text(words, encoding="utf-8")
    (folder / "old.doc").write_bytes(b"\xd0\xcf")
    (folder / "~$open.docx").write_bytes(b"lock")
    report = cli("knowledge", "add", "office", folder, status=1)
    assert [each["document"] for each in report["errors"]] == ["old.doc"]
    assert [each["source"] for each in cli("knowledge", "search", "office", "年假")] == ["hr/README.md"]


def test_a_message_cut_off_by_a_kill_does_not_repeat_what_arrived(cli, remote):
    was_killed = threading.Event()

    def robot(_):
        if len(remote.calls) == 2:
            was_killed.wait(60)
        return {"errcode": 0}

    remote.routes["/send"] = robot
    cli("channel", "add", "team", "wecom", "webhook=-", stdin=f"{remote.url}/send?key=k\n")
    sending = cli.start("run", line(step("it", "message_send", channel="team", text="word " * 2000)), "--yes")
    eventually(lambda: len(remote.calls) == 2)
    sending.kill()
    sending.wait()
    was_killed.set()
    run_id = cli("runs")[0]["run_id"]
    assert cli("resume", run_id, status=3)["errors"][0]["code"] == "OUTCOME_UNKNOWN"
    assert len(remote.calls) == 2
    cli("answer", run_id, "retry")
    assert [call.json["markdown"]["content"][-4] for call in remote.calls] == ["1", "2", "2", "3"]
