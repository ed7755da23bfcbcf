from tests.support.flows import asks_for, line, step


def test_resume_previews_and_takes_a_file_and_an_input_and_undo_says_what_is_left(cli, remote):
    def post(id, **options):
        return step(id, "http_request", method="POST", url=f"{remote.url}/{id}", json="{{ input.n }}", **options)

    cancel = {"type": "http_request", "props": {"method": "POST", "url": f"{remote.url}/cancel"}}
    first = asks_for(n="text"), post("book", undo=cancel)
    id = cli("run", line(*first, step("stop", "fail", message="No")), "--input", "n=1", "--yes", status=1)["run_id"]
    fixed = line(*first, post("tell"))
    assert "Save the corrected workflow" in cli("resume", id, "--latest", status=2)["message"]
    plan = cli("resume", id, "--with", fixed, "--preview")
    assert [[each["node"] for each in plan[part]] for part in ("kept", "sent")] == [["book"], ["tell"]]
    assert cli("resume", id, "--with", fixed, "--input", "n=2", status=3)["status"] == "confirmation_required"
    cli("answer", id, "confirm")
    assert [each["node"] for each in cli("undo", id, status=1)["undo"]["not_undone"]] == ["tell"]
    assert [(call.path, call.content) for call in remote.calls] == [
        ("/book", b'"1"'),
        ("/tell", b'"2"'),
        ("/cancel", b""),
    ]
