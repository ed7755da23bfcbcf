"""Short ways to write browser steps."""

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
