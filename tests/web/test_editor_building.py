"""Building and running workflows by hand, in a real browser."""

import threading

import pytest
from playwright.sync_api import expect

from tests.support.editor import Editor
from tests.support.flows import asks_for, gives, line, step, wired

LONG_ID = 9007199254740993123


@pytest.fixture
def editor(page, server):
    return Editor(page, server)


def test_a_report_is_built_and_run_by_hand(editor, page, tmp_path):
    orders = tmp_path / "orders.csv"
    orders.write_text("order,amount\n" + "".join(f"{LONG_ID + number},{number}\n" for number in range(50)))
    page.goto("/new")
    editor.add("Input")
    editor.press("Add to Fields")
    editor.field("Name").fill("orders")
    editor.field("Type").select_option(label="File")
    editor.add("Read a spreadsheet")
    editor.add("Filter rows")
    expect(editor.node("filter_rows")).to_contain_text('"Column" is missing')

    editor.press("Load columns")
    page.locator("input[type=file]").set_input_files(orders)
    expect(editor.side).to_contain_text("orders.csv")
    editor.press("Load columns for “Filter rows”")
    editor.side.get_by_role("combobox", name="Column", exact=True).select_option(label="amount")
    editor.field("Keep rows where it").select_option(label="is at least")
    editor.field("Value").fill("5")
    editor.add("Save a spreadsheet")
    editor.field("Save as").fill("big.xlsx")
    editor.add("Output")
    editor.pick("Value", "The whole table filter_rows")
    editor.tab("Workflow")
    editor.press("Add to Checks")
    editor.field("What should be true").fill("45 are left")
    editor.pick("Condition", "Number of rows filter_rows.count")
    page.keyboard.type(" == 45")
    editor.save_as("big orders")

    editor.tab("Run")
    editor.press("Run")
    result = page.get_by_role("region", name="Result")
    expect(result.get_by_role("list", name="Verdict").get_by_role("listitem")).to_have_text(
        ["Valid Yes", "Completed Yes", "Outputs present Yes", "Accepted Yes"]
    )
    expect(result.get_by_role("cell", name=str(LONG_ID + 5))).to_be_visible()
    with page.expect_download() as download:
        result.get_by_role("link", name="big.xlsx").click()
    assert download.value.path().read_bytes().startswith(b"PK")
    result.get_by_role("button", name="Show a chart").click()
    expect(result.get_by_role("figure").get_by_role("listitem")).to_have_count(20)

    editor.node("read_spreadsheet").click()
    steps = page.get_by_role("list", name="Steps")
    steps.get_by_role("button", name="Next page").click()
    expect(steps.get_by_role("cell", name=str(LONG_ID + 39))).to_be_attached()
    assert editor.server.http.get("/api/runs").json()[0]["version"] == 1
    assert editor.saved("big orders")["nodes"][2]["props"]["value"] == 5


def test_branches_and_containers_by_mouse_and_keyboard(editor, page):
    nodes = (
        step("big", "condition", expression="1 > 0") | {"x": 0, "y": 0},
        step("each", "foreach", items=[1, 2], body={"nodes": []}) | {"x": 0, "y": 140},
        step("note", "set_var", values={"a": 1}) | {"x": 340, "y": 140},
    )
    editor.open(wired(*nodes))
    for target in ("each", "note"):
        editor.drag(editor.node("big").locator(".source"), editor.node(target).locator("strong"))
    editor.drag(editor.node("note").locator(".source"), editor.node("big").locator("strong"))
    expect(page.get_by_text("That would make a loop")).to_be_visible()
    editor.palette.get_by_role("button", name="Output").drag_to(
        editor.node("each"), target_position={"x": 140, "y": 95}
    )
    editor.pick("Value", "The whole item item")
    editor.node("big").click()
    editor.field("Branch to each").select_option(label="No")
    editor.field("Branch to note").select_option(label="Yes")

    editor.node("big").click()
    editor.node("note").click(modifiers=["Shift"])
    for keys in ("Control+c", "Control+v"):
        page.keyboard.press(keys)
    expect(page.get_by_role("group", name="Connection from big_2 to note_2")).to_be_attached()
    for keys, count in (("Delete", 0), ("Control+z", 1), ("Control+y", 0)):
        page.keyboard.press(keys)
        expect(editor.node("note_2")).to_have_count(count)
    editor.node("note").focus()
    for keys in ("Enter", "ArrowRight", "ArrowRight"):
        page.keyboard.press(keys)
    editor.save()

    saved = editor.saved()
    assert saved["edges"] == [
        {"from": "big", "to": "each", "label": "no"},
        {"from": "big", "to": "note", "label": "yes"},
    ]
    assert [node["props"] for node in saved["nodes"][1]["props"]["body"]["nodes"]] == [{"value": "{{ item }}"}]
    assert saved["nodes"][2]["x"] > 340

    editor.drag(editor.node("note").locator("strong"), editor.node("output").locator("strong"))
    editor.save(version=3)
    assert [node["id"] for node in editor.saved()["nodes"][1]["props"]["body"]["nodes"]] == ["output", "note"]


def test_a_run_is_rehearsed_followed_paused_confirmed_and_stopped(editor, page, remote):
    released = threading.Event()
    remote.routes["/slow"] = lambda _: {"released": released.wait(60)}
    pay = step("pay", "http_request", method="POST", url=f"{remote.url}/pay", json={"id": "{{ input.id }}"})
    slow = step("slow", "http_request", url=f"{remote.url}/slow")
    editor.open(line(asks_for(id="number"), slow, pay, step("rest", "wait", seconds=3600), gives("{{ input.id }}")))
    editor.tab("Run")
    editor.press("Run")
    expect(editor.side).to_contain_text('Input "id": it is required')
    editor.field("id").fill(str(LONG_ID))
    editor.press("Run")
    expect(editor.state("slow")).to_have_accessible_name("Running")
    editor.press("Pause")
    expect(editor.side.get_by_role("button", name="Resume")).to_be_visible()
    released.set()
    editor.press("Resume")
    expect(editor.state("pay")).to_have_accessible_name("Waiting")
    assert not remote.calls_to("/pay")
    editor.press("Go ahead")
    expect(editor.state("pay")).to_have_accessible_name("Done")
    editor.press("Stop")
    page.get_by_role("dialog").get_by_role("button", name="Stop").click()
    expect(editor.side.get_by_text("Stopped", exact=True)).to_be_visible()

    editor.press("Rehearse")
    expect(editor.state("pay")).to_have_accessible_name("Not sent")
    expect(editor.side.get_by_text(str(LONG_ID), exact=True)).to_be_visible()
    assert [call.json for call in remote.calls_to("/pay")] == [{"id": LONG_ID}]


def test_forms_write_schedules_code_tool_arguments_placeholders_and_options(editor, page):
    nodes = (
        step("when", "trigger_schedule", cron="0 9 * * *"),
        step("count", "function", code="return 1"),
        step("sum", "tool", tool="calculator", arguments={"expression": "{{ count }}"}),
        step("ok", "approval", title="<img src=x>"),
    )
    editor.open(line(*nodes))
    editor.node("when").click()
    editor.field("When").select_option(label="Every month")
    editor.field("Day").select_option(label="Last day")
    expect(page.get_by_role("list", name="Next times").get_by_role("listitem")).to_have_count(3)
    editor.node("ok").click()
    editor.pick("Risk", "Output count")
    editor.node("sum").click()
    editor.side.get_by_role("textbox", name="expression").fill("{{ count }} * 2")
    editor.side.get_by_text("Error handling").click()
    editor.field("Number of retries").select_option(label="3")
    editor.side.get_by_text("Effect on other systems").click()
    editor.field("Verify with").select_option(label="HTTP request")
    editor.field("Address").fill("https://erp.example.com")
    editor.field("Success condition").fill("result.status == 200")
    editor.node("count").click()
    editor.side.get_by_role("textbox", name="Code").fill("return 21")
    editor.side.get_by_text("Advanced").click()
    editor.field("ID").fill("数量")
    page.keyboard.press("Enter")
    editor.tab("Workflow")
    editor.field("Local models only").select_option(label="Yes")
    editor.side.get_by_text("Limits for one run").click()
    editor.field("Model cost").press_sequentially("1.05")
    editor.save()

    saved = editor.saved()
    when, count, total, ok = saved["nodes"]
    assert (when["props"], count["id"], count["props"]) == ({"cron": "0 9 L * *"}, "数量", {"code": "return 21"})
    assert (total["props"]["arguments"], total["retry"]) == ({"expression": "{{ 数量 }} * 2"}, {"count": 3})
    assert total["verify"] == {
        "type": "http_request",
        "props": {"url": "https://erp.example.com"},
        "expect": "result.status == 200",
    }
    assert ok["props"] == {"title": "<img src=x>", "risk": "{{ 数量 }}"}
    expect(editor.node("ok")).to_contain_text("<img src=x>")
    assert (saved["local_only"], saved["limits"]) == (True, {"max_cost": 1.05})


def test_among_300_nodes_dragging_and_typing_redraw_only_the_node_in_hand(editor, page):
    nodes = [step(f"n{number}", "function", code="return 1", input="a") for number in range(300)]
    editor.open(wired(*nodes, edges=" ".join(f"n{(number - 1) // 2}->n{number}" for number in range(1, 300))))
    editor.node("n0").click()
    expect(page.locator(".react-flow__node")).to_have_count(300)
    page.evaluate(NOTE_REDRAWN)
    editor.field("Input").press_sequentially("{{ nope }}")
    expect(editor.node("n0")).to_contain_text('There is nothing called "nope"')
    before = editor.node("n0").bounding_box()
    editor.drag(editor.node("n0").locator("strong"), editor.node("n0").locator(".ed-card-flag"))
    assert editor.node("n0").bounding_box()["x"] > before["x"]
    assert page.evaluate("[...redrawn]") == ["n0"]


NOTE_REDRAWN = """() => {
  window.redrawn = new Set();
  const nodeOf = (part) => (part.closest ? part : part.parentElement)?.closest(".react-flow__node");
  const watcher = new MutationObserver((all) => all.forEach(({ target }) => redrawn.add(nodeOf(target)?.dataset.id)));
  const everything = { subtree: true, attributes: true, childList: true, characterData: true };
  watcher.observe(document.querySelector(".react-flow__nodes"), everything);
}"""


def test_it_speaks_chinese(open_page, server):
    page = open_page(locale="zh-CN")
    page.goto("/new")
    page.get_by_role("searchbox", name="搜索节点").fill("询问")
    page.keyboard.press("Enter")
    expect(Editor(page, server).node("询问")).to_contain_text("缺少“问题”")
