"""Signed-in colleagues, and workflows that are published."""

from fastapi.testclient import TestClient

from sayso.service import accounts, workflows
from sayso.service.publishing import keys, releases
from sayso.service.publishing.options import Options
from tests.support.flows import asks_for, gives, line

PASSWORD = "correct horse 电池"
GREETER = line(asks_for(who="text"), gives("Hello, {{ input.who }}"), description="Greets someone.")


def browser_of(app, name, role="runner", groups=()):
    """Adds the user, and gives a client that is signed in as them."""
    accounts.add(app.state.space, name, PASSWORD, role, groups)
    browser = TestClient(app, base_url="http://localhost")
    assert browser.post("/api/session", json={"name": name, "password": PASSWORD}).status_code == 200
    return browser


def publish(space, document, name="job", *, consent=False, **options):
    """Gives the publication's view, which holds the secrets of the options that were turned on."""
    workflows.save(space, document, name=name)
    releases.publish(space, name, consent=consent)
    return releases.set_options(space, name, Options.model_validate(options))


def key_for(space, name="job", **limits):
    """The headers that carry a new key."""
    return {"Authorization": f"Bearer {keys.create(space, name, keys.KeyRequest(label='test', **limits)).key}"}
