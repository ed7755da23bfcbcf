"""A batch of form entries breaks at its third row, is put right in the app, and each row arrives once."""

from urllib.parse import parse_qs

import pytest
from playwright.sync_api import expect

from sayso.service import runs, workflows
from tests.support.flows import line, step
from tests.support.pages import click_on, clicks, opens, types
from tests.support.remote import Reply

NAMES = ["Li", "Wu", "Ng", "Ho", "Ma"]
FORM = "<h1>New customer</h1><form method=post action=/save><p><input id=name name=name><p>{}</form>"
BEFORE = "<button name=as value=final>Save</button>"
AFTER = "<button name=as value=draft>Save as draft</button> <button name=as value=final>Submit</button>"


class Office:
    def __init__(self, remote):
        self.url, self.records, self.buttons, self.losses = remote.url, [], lambda: BEFORE, []
        remote.routes |= {
            "/form": lambda _: FORM.format(self.buttons()),
            "/save": self._save,
            "/list": lambda _: f"<p>Records: {self.records}",
        }

    def _save(self, call):
        form = parse_qs(call.content.decode())
        name = form.get("name", [""])[0]
        if name in self.losses:
            self.losses.remove(name)
        else:
            self.records.append(name if form["as"] == ["final"] else f"draft {name}")
        return Reply("", 303, {"Location": "/form?saved"})

    def entering(self, **settings):
        listed = {"type": "browser_read", "props": {"selector": "p", "url": f"{self.url}/list"}}
        verify = listed | {"expect": "item in result", "within_s": 0}
        save = clicks('role=button[name="Save"]', timeout_s=3, verify=verify) | {"name": "Save the customer"}
        each = step("each", "foreach", items=NAMES, body=line(types("#name", "{{ item }}"), save), **settings)
        return line(opens(f"{self.url}/form"), each, name="customers")


@pytest.fixture
def office(remote):
    return Office(remote)


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click(timeout=90_000)


def succeeds(page):
    expect(page.get_by_role("heading", level=1)).to_contain_text("Succeeded", timeout=90_000)


@pytest.mark.parametrize("way", ["on the screenshot", "with the picker, unsaved"])
def test_a_renamed_button_is_repaired_and_the_run_continues(space, run, page, office, way):
    office.buttons = lambda: AFTER if len(office.records) >= 2 else BEFORE
    if is_saved := way == "on the screenshot":
        workflows.save(space, office.entering())
        failed = runs.wait(space, runs.start(space, workflows.pin_saved(space, "customers"), {}, consent=True))
    else:
        failed = run(office.entering(), consent=True)
    assert failed.message.startswith('Failed at "Save the customer"') and office.records == NAMES[:2]

    page.goto(f"/runs/{failed.run_id}")
    repair = page.get_by_role("button", name="Save and continue" if is_saved else "Continue with this element")
    expect(repair).to_be_disabled()
    if is_saved:
        press(page, "Submit")
    else:
        press(page, "Pick another on the page")
        expect(page.get_by_alt_text("The browser's page")).to_be_visible(timeout=60_000)
        click_on(space, page, "text=Submit")
        press(page, "Use this element")
    expect(page.get_by_role("radio", name="Submit")).to_be_checked()
    repair.dblclick()
    expect(page.get_by_role("region", name="Kept, and not sent again")).to_contain_text("Save the customer × 2")
    press(page.get_by_role("dialog"), "Continue")
    # The click was changed, so the consent that the run had does not cover it.
    press(page, "Go ahead")
    succeeds(page)
    assert office.records == NAMES
    assert runs.result(space, failed.run_id).version == (2 if is_saved else None)


@pytest.mark.parametrize("on_item_error", ["fail", "continue"])
def test_a_row_that_did_not_go_through_is_entered_again(space, run, page, office, remote, on_item_error):
    office.losses = ["Ng", "Ng"]
    failed = run(office.entering(on_item_error=on_item_error), consent=True)
    assert [fault.code for fault in failed.errors or failed.items] == ["VERIFY_FAILED"]
    page.goto(f"/runs/{failed.run_id}")
    for _ in range(2):
        expect(page.get_by_text("Did it go through?")).to_be_visible(timeout=90_000)
        press(page, "It did not go through…")
        press(page, "Send it again")
    succeeds(page)
    assert (sorted(office.records), len(remote.calls_to("/save"))) == (sorted(NAMES), 7)
