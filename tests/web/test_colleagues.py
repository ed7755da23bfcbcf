"""People who never build a workflow: they run one, fill in a form, correct a value and approve."""

import re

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
    expect(phone.locator(".ed-field").filter(has_text="Amount")).to_contain_text('"12,5" is not a number')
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


EXPENSE = line(
    CLAIM,
    step(
        "check",
        "review",
        values={"amount": "{{ input.amount }}"},
        document="{{ input.receipt }}",
        doubtful=["amount"],
        fields=[{"name": "amount", "label": "Amount"}],
        groups=["finance"],
    ),
    step(
        "ok",
        "approval",
        title="{{ input.what }} for {{ run.requester }}",
        amount="{{ check.amount }}",
        attachments=["{{ input.receipt }}"],
        groups=["managers"],
        levels=[{"groups": ["managers"], "above": 1000}],
        not_requester=True,
        not_twice=True,
    ),
    gives("{{ check.amount | number(2) }} will be paid"),
)


def test_an_expense_from_a_phone_is_corrected_approved_twice_and_followed(colleague, space):
    publish(space, EXPENSE, form={"title": "Expenses"})
    ann = colleague("ann", "/forms", groups=["managers"], **PHONE)
    ann.get_by_role("link", name="Expenses").click()
    fill_in(ann, "128.05")
    button(ann, "Send").click()
    expect(ann.get_by_text("It is with finance.")).to_be_visible()

    clerk = colleague("clerk", "/inbox", groups=["finance"])
    expect(clerk.get_by_role("region", name="taxi.txt")).to_contain_text("Total 1,280.50")
    clerk.get_by_label("Amount Doubtful").fill("1280,5")
    button(clerk, "These values are right").click()
    expect(clerk.get_by_role("alert")).to_contain_text("is not a number")
    clerk.get_by_label("Amount Doubtful").fill("1,280.50")
    clerk.reload()
    expect(clerk.get_by_text("Was: 128.05")).to_be_visible()
    button(clerk, "These values are right").dblclick()

    for level, name in enumerate(("bob", "cy"), 1):
        manager = colleague(name, "/inbox", groups=["managers"], **PHONE)
        expect(manager.get_by_role("article", name="Taxi for ann")).to_contain_text(f"Level {level} of 2")
        button(manager, "taxi.txt").click()
        expect(manager.get_by_role("dialog")).to_contain_text("City Cabs")
        button(manager, "Close").click()
        button(manager, "Approve").dblclick()
        expect(manager.get_by_text("Nothing is waiting for you")).to_be_visible()
    expect(ann.get_by_text("1,280.50 will be paid")).to_be_visible()
    expect(ann.get_by_role("list", name="Decisions").get_by_role("listitem")).to_contain_text(["bob", "cy"])


def test_a_stand_in_decides_many_at_once_and_an_admin_hands_over(colleague, space, run):
    waiting = [run(line(step("ok", "approval", title=f"Order {n}", approvers=["bob"]))) for n in range(3)]
    cy = colleague("cy", "/inbox")
    bob = colleague("bob", "/inbox")
    button(bob, "Your account").click()
    button(bob, "Notices and stand-in").click()
    bob.get_by_label("Stand-in", exact=True).select_option("cy")
    button(bob, "Save").click()
    cy.get_by_label("Select all").check()
    cy.get_by_label("Select: Order 2").uncheck()
    button(cy, "Approve selected").click()
    button(cy, "Approve 2").click()
    expect(cy.get_by_role("article")).to_have_count(1)
    assert [runs.wait(space, each.run_id).status for each in waiting] == ["success", "success", "waiting_human"]

    admin = colleague("root", "/settings/people", "admin")
    button(admin, "Remove bob").click()
    expect(admin.get_by_role("dialog")).to_contain_text("Open questions · 1")
    button(admin, "Hand over and remove").click()
    expect(admin.get_by_role("dialog")).to_have_count(0)
    admin.goto("/inbox")
    expect(admin.get_by_role("article")).to_contain_text("You act for bob")


def test_a_builder_sees_what_failed_finds_a_run_and_limits_its_workflow(colleague, space, run):
    workflows.save(space, GREETER, name="greet")
    for who in ("Birch Foods", "Elm Freight"):
        run(GREETER, {"who": who})
    run(line(step("no", "fail", message="Out of paper"), name="printing"))
    page = colleague("bo", "/", "builder", ["hr"])
    expect(page.get_by_role("region", name="Failed this week")).to_contain_text("Out of paper")
    page.goto("/runs")
    page.get_by_label("Search runs").fill("freight")
    expect(page.locator("tbody tr")).to_have_text([re.compile("Elm Freight")])
    page.get_by_label("To", exact=True).fill("2020-01-01")
    expect(page.get_by_text("No run matches")).to_be_visible()
    page.goto("/workflows")
    button(page, "More for greet").click()
    button(page, "Who can see it").click()
    page.get_by_label("Only these groups").fill("HR")
    button(page, "Save").click()
    expect(page.get_by_text("hr", exact=True)).to_be_visible()
    expect(colleague("cy", "/workflows").get_by_text("No workflows yet")).to_be_visible()
