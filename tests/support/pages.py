"""Short ways to write browser steps."""

from sayso.drivers.screens.browser.views import OPEN, WIDTH
from tests.support.flows import step


def opens(url, id="open", **settings):
    return step(id, "browser_open", url=url, **settings)


def types(selector, text, id="type", **settings):
    return step(id, "browser_input", selector=selector, input_value=text, **settings)


def clicks(selector, id="click", **settings):
    return step(id, "browser_click", selector=selector, **settings)


def reads(selector, id="read", **settings):
    return step(id, "browser_read", selector=selector, **settings)


def codes(result):
    return [error.code for error in result.errors]


def click_on(space, page, selector):
    """Click the app's live picture where the remote page has this element."""
    [browser] = OPEN.values()
    box = space.runner.submit(browser.page.locator(selector).bounding_box()).result()
    picture = page.get_by_alt_text("The browser's page")
    scale = picture.bounding_box()["width"] / WIDTH
    picture.click(position={"x": (box["x"] + box["width"] / 2) * scale, "y": (box["y"] + box["height"] / 2) * scale})
