"""Fixing and continuing a run, undoing one, and reading what it sent, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.editor import Editor
from tests.support.flows import asks_for, gives, line, step, wired
from tests.support.remote import Reply


@pytest.fixture
def editor(page, server):
    return Editor(page, server)


@pytest.fixture
def post(remote):
    remote.routes["/wrong"] = remote.routes["/also-wrong"] = Reply(status=404)
    return lambda id, path, json=0, **options: (
        step(id, "http_request", method="POST", url=remote.url + path, json={"n": json}, **options)
        | {"name": id.title()}
    )


@pytest.fixture
def orders(post):
    each = step("each", "foreach", items=[1, 2, 3], body=line(post("order", "/order", "{{ item }}")))
    return lambda last: line(each, post("tell", last))


@pytest.fixture
def begin(server):
    def begin(consent=True, **input):
        return server.http.post("/api/workflows/flow/runs", json={"consent": consent, "input": input}).json()["run_id"]

    return begin


@pytest.fixture
def ordered(remote):
    return lambda: [call.json["n"] for call in remote.calls_to("/order")]


def button(where, name):
    return where.get_by_role("button", name=name, exact=True)


def status(page):
    return page.get_by_role("heading", level=1)


def test_a_run_goes_on_with_the_saved_fix_after_showing_what_it_keeps(editor, page, orders, begin, ordered, remote):
    editor.put(orders("/wrong"))
    page.goto(f"/runs/{begin()}")
    dialog = page.get_by_role("dialog")
    button(page, "Fix and continue").click()
    expect(dialog).to_contain_text("Nothing has changed")
    button(dialog, "Cancel").click()
    editor.put(orders("/finance"))
    button(page, "Fix and continue").click()
    expect(dialog.get_by_role("region", name="Kept")).to_contain_text("Order × 3")
    expect(dialog.get_by_role("region", name="Still to send")).to_contain_text("needs consent again")
    button(dialog, "Continue").dblclick()
    expect(page.get_by_role("article")).to_contain_text("/finance")
    button(page, "Go ahead").click()
    expect(status(page)).to_contain_text("Succeeded")
    expect(page.get_by_text("Version 1 → Version 2")).to_be_visible()
    expect(page.locator(".trace").get_by_role("button", name="Tell")).to_contain_text("Done")
    assert (ordered(), len(remote.calls_to("/finance"))) == ([1, 2, 3], 1)


def test_the_canvas_continues_with_its_edits_twice(editor, page, orders, begin, ordered, remote):
    editor.put(orders("/wrong"))
    page.goto(f"/runs/{begin()}")
    button(page, "Open in the editor").click()
    for path, ending in (("/also-wrong", "404"), ("/finance", "Finished")):
        editor.node("tell").click()
        editor.tab("Node")
        editor.field("Address").fill(remote.url + path)
        editor.tab("Run")
        editor.press("Fix and continue")
        expect(page.get_by_role("dialog")).to_contain_text("your unsaved changes")
        button(page.get_by_role("dialog"), "Continue").click()
        editor.press("Go ahead")
        expect(editor.side.get_by_role("status")).to_contain_text(ending)
    expect(editor.node("order")).to_contain_text("Done 3")
    assert [call.path for call in remote.calls] == [*["/order"] * 3, "/wrong", "/also-wrong", "/finance"]


def test_an_input_file_is_replaced_and_a_new_input_is_asked_for(editor, page, server, post, ordered, remote):
    def job(**more):
        body = line(post("order", "/order", "{{ item.n }}"))
        rows = step("rows", "excel_read", path="{{ input.file }}")
        return line(asks_for(file="file", **more), rows, step("each", "foreach", items="{{ rows }}", body=body))

    remote.routes["/order"] = lambda call: Reply(status=422 if call.json["n"] == "bad" else 200)
    editor.put(job())
    file = server.http.post("/api/uploads", files={"file": ("a.csv", b"n\nA\nbad\nC\n")}).json()["id"]
    run = server.http.post("/api/workflows/flow/runs", json={"consent": True, "input": {"file": file}}).json()
    editor.put(job(reason="text"))
    page.goto(f"/runs/{run['run_id']}")
    button(page, "Fix and continue").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("reason").fill("A typing mistake")
    dialog.get_by_label("Replace an input").select_option("file")
    expect(button(dialog, "Continue")).to_be_disabled()
    dialog.locator("[type=file]").set_input_files({"name": "b.csv", "mimeType": "text/csv", "buffer": b"n\nA\nB\nC\n"})
    button(dialog, "Continue").click()
    button(page, "Go ahead").click()
    expect(status(page)).to_contain_text("Succeeded")
    assert ordered() == ["A", "bad", "B", "C"]


def test_a_new_run_warns_of_a_repeat_and_gives_way_to_the_failed_one(editor, page, server, orders, begin, ordered):
    editor.put(orders("/wrong"))
    failed = begin()
    editor.put(orders("/finance"))
    second = begin(consent=False)
    page.goto("/inbox")
    expect(page.get_by_role("article")).to_contain_text("An earlier run already sent 3 of these")
    button(page, "Continue that run instead").click()
    button(page.get_by_role("dialog"), "Continue").click()
    page.wait_for_url(f"**/runs/{failed}")
    expect(page.get_by_role("heading", name="Run details")).to_be_visible()
    button(page, "Go ahead").click()
    expect(status(page)).to_contain_text("Succeeded")
    assert (ordered(), server.http.get(f"/api/runs/{second}").json()["status"]) == ([1, 2, 3], "stopped")


def test_a_step_that_may_be_a_repeat_is_shown_beside_what_was_sent(editor, page, server, post, begin, ordered):
    editor.put(line(post("pay", "/order", 165), post("tell", "/wrong")))
    failed = begin()
    editor.put(line(post("transfer", "/order", 999)))
    server.http.post(f"/api/runs/{failed}/resume", json={"latest": True, "consent": True})
    page.goto(f"/runs/{failed}")
    expect(page.get_by_role("region", name="Sent earlier")).to_contain_text("165")
    button(page, "The same: do not send").click()
    expect(status(page)).to_contain_text("Succeeded")
    assert ordered() == [165]


def test_an_undo_step_is_set_on_the_canvas_and_run_from_the_button(editor, page, post, begin, remote):
    remote.routes["/book"] = {"id": "room-7"}
    editor.open(line(post("book", "/book"), post("mail", "/mail"), step("stop", "fail", message="No budget")))
    editor.node("book").click()
    editor.side.get_by_text("Effect on other systems").click()
    editor.field("Undo by").select_option(label="HTTP request")
    address = editor.field("Address").last
    address.fill(remote.url + "/cancel/{{ result.body.id }}")
    editor.save()
    page.goto(f"/runs/{begin()}")
    button(page, "Undo the run").click()
    button(page.get_by_role("dialog"), "Undo").dblclick()
    expect(status(page)).to_contain_text("Not fully undone")
    expect(page.get_by_role("alert")).to_contain_text('Undone: "Book". Could not be undone: "Mail"')
    expect(page.locator(".trace").get_by_role("button", name="Undo: Book")).to_contain_text("Done")
    expect(editor.state("book")).to_have_attribute("data-state", "undone")
    expect(button(page, "Fix and continue")).to_have_count(0)
    assert len(remote.calls_to("/cancel/room-7")) == 1


def test_the_canvas_sets_an_error_branch_undoing_on_failure_and_skipping_a_rejected_item(editor, page, post):
    editor.open(line(post("pay", "/wrong"), step("each", "foreach", items=[1], body=line(gives(1)))))
    editor.node("pay").click()
    editor.side.get_by_text("Next steps").click()
    editor.field("Branch to each").select_option(label="If it fails")
    button(editor.node("each"), "Add a node inside").click()
    editor.add("Approval")
    editor.tab("Workflow")
    editor.field("If the run fails").select_option(label="Undo the finished steps")
    editor.save()
    saved = editor.saved()
    assert (saved["edges"][0]["label"], saved["on_failure"]) == ("error", "undo")
    assert saved["nodes"][1]["props"]["body"]["nodes"][1]["props"] == {"on_reject": "skip_item"}


def test_a_run_shows_counts_and_what_a_business_key_held_back(editor, page, post, begin):
    body = wired(step("odd", "condition", expression="item % 2"), post("order", "/order"), edges="odd-yes->order")
    pay = post("pay", "/pay", "{{ input.amount }}", once={"scope": "pay", "key": "A-1"})
    editor.put(line(asks_for(amount="number"), pay, step("each", "foreach", items=[1, 2, 3, 4, 5, 6], body=body)))
    first = begin(amount=165)
    page.goto(f"/runs/{begin(amount=999)}")
    expect(editor.node("order")).to_contain_text("Done 3 · Skipped 3")
    expect(page.get_by_text("sent 165, now 999")).to_be_visible()
    row = page.locator(".trace").get_by_role("button", name="Pay")
    expect(row).to_contain_text("Already done")
    row.click()
    expect(page.get_by_role("link", name=f"Already done in run {first}")).to_be_visible()


def test_approved_and_rejected_runs_differ_in_the_list_and_a_rejection_is_no_fault(editor, page, server, begin):
    editor.put(line(step("ok", "approval"), gives(1)))
    for choice in ("approve", "reject"):
        server.http.post(f"/api/runs/{begin()}/answer", json={"choice": choice})
    page.goto("/runs")
    expect(page.locator(".run-badges")).to_have_text(["StoppedRejected", "SucceededApproved"])
    page.get_by_role("link", name="flow").first.click()
    expect(page.get_by_text("Rejected by the owner")).to_be_visible()
    expect(page.locator("[data-tone=bad], [data-state=error]")).to_have_count(0)
