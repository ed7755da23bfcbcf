"""People who never build a workflow: they run one, fill in a form, correct a value and approve."""

import pytest
from playwright.sync_api import expect

from sayso.service import accounts, runs, workflows
from tests.support.flows import gives, line, step
from tests.support.team import GREETER, PASSWORD, publish
from tests.web.test_team import button

PHONE = {"viewport": {"width": 390, "height": 800}, "is_mobile": True, "has_touch": True}
CLAIM = step(
    "start",
    "input",
    fields=[
        {"name": "what", "label": "What for"},
        {"name": "amount", "label": "Amount", "type": "number"},
        {"name": "receipt", "label": "Receipt", "type": "file"},
    ],
)
RECEIPT = {"name": "taxi.txt", "mimeType": "text/plain", "buffer": b"City Cabs\nTotal 1,280.50"}


@pytest.fixture
def colleague(open_page, space):
    """Adds a person, who opens an address and signs in there."""

    def colleague(name, address, role="runner", groups=(), **options):
        accounts.add(space, name, PASSWORD, role, groups)
        page = open_page(signed_in=False, **options)
        page.goto(address)
        page.get_by_label("User name").fill(name)
        page.get_by_label("Password").fill(PASSWORD)
        button(page, "Sign in").click()
        return page

    return colleague


def fill_in(page, amount):
    page.get_by_label("What for").fill("Taxi")
    page.get_by_label("Amount").fill(amount)
    page.locator("input[type=file]").set_input_files(RECEIPT)
    expect(page.get_by_text("taxi.txt")).to_be_visible()


def test_a_runner_runs_a_workflow_once_with_a_double_click(colleague, space):
    workflows.save(space, GREETER, name="greet")
    page = colleague("ann", "/workflows")
    button(page, "Run").click()
    page.get_by_role("dialog").get_by_label("who").fill("Li")
    button(page, "Run").dblclick()
    expect(page.get_by_text("Hello, Li").first).to_be_visible()
    assert [run.started_by for run in runs.newest(space)] == ["ann"]


def test_a_form_by_link_survives_a_mistake_a_reload_and_a_lost_reply(open_page, page, space):
    view = publish(space, line(CLAIM, step("ok", "approval"), gives("Paid")), form={"needs_sign_in": False})
    phone = open_page(signed_in=False, **PHONE)
    phone.goto(f"/published/job/form/{view.form_token}")
    fill_in(phone, "12,5")
    button(phone, "Send").click()
    expect(phone.get_by_text('"12,5" is not a number')).to_contain_text("Amount")
    phone.reload()
    expect(phone.get_by_label("What for")).to_have_value("Taxi")
    fill_in(phone, "12.5")
    phone.route("**/form/*", lambda route: (route.fetch(), route.abort()), times=1)
    button(phone, "Send").click()
    expect(phone.get_by_role("alert")).to_contain_text("cannot be reached")
    button(phone, "Send").dblclick()
    expect(phone.get_by_text("Waiting for a decision")).to_be_visible()
    assert len(runs.newest(space)) == 1

    page.goto("/inbox")
    page.get_by_label("Note").fill("Take the bus")
    button(page, "Reject").click()
    expect(phone.get_by_role("status")).to_contain_text("Rejected")
    expect(phone.get_by_text("Take the bus")).to_be_visible()
