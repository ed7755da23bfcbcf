from playwright.sync_api import expect

from sayso.service.settings import connections
from tests.support.flows import line, step


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def test_a_connection_is_added_signed_in_and_signed_in_again(space, page, run, remote, authority):
    page.goto("/settings/connections")
    press(page, "Add a connection")
    page.get_by_label("Name", exact=True).fill("erp")
    page.get_by_label("Type").select_option("oauth_browser")
    settings = authority.settings("oauth_browser", remote.url)
    labels = ["Client id", "Client secret (optional)", "Authorization address", "Address", "Token address"]
    for label, value in zip(labels, settings.values(), strict=False):
        page.get_by_label(label, exact=True).fill(value)
    press(page, "Save")
    for state in ("Not signed in yet", "Needs signing in again"):
        expect(page.get_by_text(state)).to_be_visible()
        authority.life_s = 0
        press(page, "Connect")
        with page.context.expect_page() as opened:
            page.get_by_role("link", name="Open the sign-in page").click()
        expect(opened.value.get_by_text('"erp" is signed in')).to_be_visible()
        expect(page.get_by_role("dialog")).to_have_count(0)
        press(page, "Test")
        expect(page.get_by_text("It has a token.")).to_be_visible()
        authority.end_sign_ins()
        assert run(line(step("it", "http_request", connection="erp", url="/"))).errors[0].code == "SIGN_IN_NEEDED"
        page.reload()


def test_a_code_is_shown_until_it_is_typed(space, page, remote, authority):
    connections.save(space, "erp", "oauth_device", authority.settings("oauth_device", remote.url))
    page.goto("/settings/connections")
    press(page, "Connect")
    authority.typed_codes.add(page.get_by_role("dialog").locator("pre").inner_text())
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert connections.views(space)[0].state == "signed_in"
