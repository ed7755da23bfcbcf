"""The live view, the recorder, the picker and a repair, as a person uses them."""

from playwright.sync_api import expect

from sayso.drivers.screens.browser.views import OPEN
from sayso.examples.back_office import PASSWORD, BackOffice
from sayso.service import runs, workflows
from tests.support.flows import gives, line
from tests.support.pages import click_on, clicks, opens, reads, types
from tests.support.processes import eventually


def test_a_person_takes_over_for_a_code_and_hands_back(space, run, page, client, remote):
    remote.routes["/"] = """<form method=post action=/in onsubmit="return confirm('Sure?')">
      <label>短信验证码 <input name=code></label><button>Go</button></form>"""
    remote.routes["/in"] = "<p id=hello>Welcome"
    asking = run(line(opens(remote.url + "/"), reads("#hello"), gives("{{ read }}")))
    page.goto(f"/runs/{asking.run_id}")
    click_on(space, page, "input")
    page.keyboard.type("4829x")
    page.keyboard.press("Backspace")
    page.keyboard.insert_text("中")
    click_on(space, page, "button")
    page.get_by_role("button", name="OK", exact=True).click()
    assert eventually(lambda: remote.calls_to("/in"))[0].content == b"code=4829%E4%B8%AD"
    local = {"gestures": [{"kind": "go", "text": "about:version"}]}
    assert client.post(f"/api/browsers/{asking.run_id}/gestures", json=local).status_code == 422
    page.get_by_role("button", name="Hand back").click()
    assert eventually(lambda: runs.result(space, asking.run_id).output) == "Welcome"


def test_a_running_browser_is_steered_only_once_taken_over(space, start, page, client, remote):
    remote.routes["/"] = """<button onclick="this.outerHTML = '<p>Shown</p>'">Show</button>"""
    id = start(line(opens(remote.url + "/"), reads("p", timeout_s=300), gives("{{ read }}")))
    page.goto(f"/runs/{id}")
    eventually(lambda: runs.result(space, id).steps["read"] == "running")
    assert client.post(f"/api/browsers/{id}/gestures", json={"gestures": []}).status_code == 409
    page.get_by_role("button", name="Take over").click()
    expect(page.get_by_role("button", name="Hand back")).to_be_visible()
    click_on(space, page, "button")
    page.get_by_role("button", name="Hand back").click()
    assert eventually(lambda: runs.result(space, id).output) == "Shown"


def test_a_demonstration_becomes_nodes_that_run(space, run, page):
    with BackOffice() as office:
        page.goto("/new")
        page.get_by_role("button", name="Record browser steps").click()
        page.get_by_label("Address").fill(office.url + "/login")
        page.get_by_role("button", name="Open", exact=True).click()
        expect(page.get_by_alt_text("The browser's page")).to_be_visible()
        steps = page.get_by_role("list", name="Recorded steps")

        def fill(name, text):
            click_on(space, page, f"[name={name}]")
            page.keyboard.insert_text(text)

        fill("user", "demo")
        fill("password", PASSWORD)
        page.keyboard.press("Enter")
        expect(page.get_by_label("Address")).to_have_value(office.url + "/orders")
        click_on(space, page, "text=New record")
        expect(page.get_by_label("Address")).to_have_value(office.url + "/entry")
        fill("reference", "R-1")
        fill("customer", "{{ Acme }}")
        fill("amount", "5")
        click_on(space, page, "select")
        page.get_by_role("button", name="East").click()
        click_on(space, page, "button")
        expect(steps).to_contain_text("Verified")
        page.get_by_role("tab", name="Read text").click()
        click_on(space, page, "role=status")
        expect(steps).to_contain_text("Read")
        expect(steps).not_to_contain_text(PASSWORD)
        with page.expect_response("**/recording") as reply:
            page.get_by_role("button", name="Add these steps").click()
        recording = reply.value.json()
        expect(page.locator(".react-flow__node[data-id=click_2]")).to_be_attached()
        eventually(lambda: not OPEN)

        assert PASSWORD not in str(recording) and recording["secrets"] == ["password_127_0_0_1"]
        acts = [(node["name"], node["effect"], "verify" in node) for node in recording["nodes"] if "effect" in node]
        assert acts == [("Password", "read", False), ("New record", "read", False), ("Save", "irreversible", True)]
        assert run(line(*recording["nodes"], gives("{{ read_1 }}")), consent=True).output == "Saved R-1"
        assert office.records == 2 * [{"reference": "R-1", "customer": "{{ Acme }}", "region": "East", "amount": "5"}]


def test_a_changed_page_is_mended_by_approval_or_by_picking(space, page, remote):
    remote.routes["/"] = (
        "<form method=post action=/sent><input><button>Save order</button><button>Print</button></form>"
    )
    flow = line(opens(remote.url + "/"), types("input", "5"), clicks("text='Save'", timeout_s=0.5), name="orders")
    workflows.save(space, flow)
    failed = runs.wait(space, runs.start(space, workflows.pin_saved(space, "orders"), {}, consent=True))
    page.goto(f"/runs/{failed.run_id}")
    page.get_by_role("button", name="Save and continue").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("This run has not continued yet")).to_be_visible()

    page.goto("/workflows/orders")
    page.locator(".react-flow__node[data-id=click]").click()
    selector = page.get_by_role("textbox", name="Element")
    expect(selector).to_have_value('role=button[name="Save order"]')
    page.get_by_role("button", name="Pick on the page").click()
    expect(page.get_by_alt_text("The browser's page")).to_be_visible()
    click_on(space, page, "text=Print")
    page.get_by_role("button", name="Use this element").click()
    expect(selector).to_have_value('role=button[name="Print"]')
    assert not remote.calls_to("/sent")


def test_a_repair_is_not_saved_over_a_version_made_since_the_run(space, page, remote):
    remote.routes["/"] = "<button>Save order</button>"
    flow = line(opens(remote.url + "/"), clicks("text='Save'", timeout_s=0.5), name="orders")
    workflows.save(space, flow)
    failed = runs.wait(space, runs.start(space, workflows.pin_saved(space, "orders"), {}, consent=True))
    workflows.save(space, flow | {"description": "changed since"})
    page.goto(f"/runs/{failed.run_id}")
    with page.expect_response(lambda reply: reply.request.method == "PUT") as saving:
        page.get_by_role("button", name="Save and continue").click()
    assert saving.value.status == 409
    assert workflows.pin_saved(space, "orders").version == 2
