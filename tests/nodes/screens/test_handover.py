"""A person has the browser in the middle of a form, and no record is sent twice or blank."""

from urllib.parse import parse_qs

import pytest

from sayso.drivers.screens.browser.views import OPEN
from tests.support.flows import line, step
from tests.support.pages import clicks, codes, opens, types
from tests.support.processes import eventually
from tests.support.remote import Reply

FORM = "<form method=post action=/save><input id=name name=name>{}<button>Save</button></form>"
SCRIPTED = """<form onsubmit="fetch('/save', {{method: 'POST', body: new URLSearchParams(new FormData(this))}})
  .then(() => this.reset()); return false"><input id=name name=name>{}<button>Save</button></form>"""
CAPTCHA = "<input id=code name=captcha>"
SIGN_IN = "<h1>Sign in</h1><form method=post action=/session><input type=password name=key></form>"
LISTED = {"type": "browser_read", "props": {"selector": "p"}, "expect": "item in result", "within_s": 0}


def saved(remote):
    return [parse_qs(call.content.decode()).get("name", [""])[0] for call in remote.calls_to("/save")]


def entering(remote, names, checks=False):
    verify = {"verify": LISTED | {"props": {"selector": "p", "url": f"{remote.url}/list"}}} if checks else {}
    body = line(types("#name", "{{ item }}"), clicks("text=Save", **verify))
    return line(opens(f"{remote.url}/form"), step("each", "foreach", items=names, body=body))


@pytest.fixture
def person(space, client):
    def type_in(result, box, text, then_enter=True):
        browser = OPEN[result.run_id]
        space.runner.submit(browser.page.locator(box).focus()).result()
        gestures = [{"kind": "text", "text": text}, *[{"kind": "key", "text": "Enter"}] * then_enter]
        assert client.post(f"/api/browsers/{result.run_id}/gestures", json={"gestures": gestures}).status_code == 204
        space.runner.submit(browser.traffic.settle(0, 10)).result()

    return type_in


@pytest.fixture(params=[FORM, SCRIPTED], ids=["posted", "scripted"])
def guarded(request, remote):
    """A form that wants a captcha until one record has come."""
    remote.routes["/form"] = lambda _: request.param.format("" if saved(remote) else CAPTCHA)
    remote.routes["/save"] = Reply("", 303, {"Location": "/form?saved"})
    remote.routes["/list"] = lambda _: f"<p>Records: {saved(remote)}"


def test_a_form_that_a_person_sent_is_asked_about_and_not_clicked(run, answer, remote, person, guarded):
    asking = run(entering(remote, ["Li"]), consent=True)
    person(asking, "#code", "7KQ2")
    eventually(lambda: saved(remote))
    unsure = answer(asking, "done")
    assert (codes(unsure), saved(remote)) == (["OUTCOME_UNKNOWN"], ["Li"])
    # The person says that it was not kept, so it is filled in anew.
    assert answer(unsure, "retry").success
    assert saved(remote) == ["Li", "Li"]


def test_verify_settles_what_a_person_sent(run, answer, remote, person, guarded):
    asking = run(entering(remote, ["Li"], checks=True), consent=True)
    person(asking, "#code", "7KQ2")
    eventually(lambda: saved(remote))
    assert answer(asking, "done").success
    assert saved(remote) == ["Li"]


def test_a_code_that_was_only_typed_is_followed_by_the_click(run, answer, remote, person, guarded):
    asking = run(entering(remote, ["Li"]), consent=True)
    person(asking, "#code", "7KQ2", then_enter=False)
    assert answer(asking, "done").success
    assert saved(remote) == ["Li"]


def test_a_browser_that_a_person_used_and_that_is_gone_is_asked_about(space, run, answer, remote, person):
    remote.routes |= {"/form": lambda _: FORM.format("" if saved(remote) else CAPTCHA), "/save": "<p>Thanks"}
    asking = run(entering(remote, ["Li"]), consent=True)
    person(asking, "#code", "7KQ2")
    eventually(lambda: saved(remote))
    space.runner.submit(OPEN[asking.run_id].context.browser.close()).result()
    assert (codes(answer(asking, "done")), saved(remote)) == (["OUTCOME_UNKNOWN"], ["Li"])


@pytest.mark.parametrize(
    ("form", "refusal"),
    [
        (FORM, Reply("", 303, {"Location": "/login"})),
        (FORM, Reply("<p>Who are you?", 401)),
        (SCRIPTED, Reply("", 303, {"Location": "/login"})),
    ],
    ids=["redirected", "401", "unseen"],
)
def test_a_login_that_expires_at_save_is_handed_over(run, answer, remote, person, client, form, refusal):
    kept = []

    def save(_):
        if kept and not remote.calls_to("/session"):
            return refusal
        kept.append(saved(remote)[-1])
        return Reply("", 303, {"Location": "/form"})

    remote.routes |= {"/form": form.format(""), "/save": save, "/login": SIGN_IN, "/list": lambda _: f"<p>{kept}"}
    remote.routes |= {"/session": Reply("", 303, {"Location": "/home"}), "/home": "<p>Home"}
    asking = run(entering(remote, ["Li", "Wu", "Ng"], checks=True), consent=True)
    assert (asking.status, codes(asking)) == ("waiting_human", ["REQUIRE_LOGIN"])
    gestures = [{"kind": "go", "text": f"{remote.url}/login"}]
    client.post(f"/api/browsers/{asking.run_id}/gestures", json={"gestures": gestures})
    person(asking, "[name=key]", "sesame")
    eventually(lambda: remote.calls_to("/home"))
    unsure = answer(asking, "done")
    assert codes(unsure) == ["OUTCOME_UNKNOWN"] and "sign in" in unsure.next_actions[0].message
    assert answer(unsure, "retry").success
    assert kept == ["Li", "Wu", "Ng"]


def test_a_form_that_was_lost_to_a_sign_in_is_filled_in_again(run, answer, remote, person):
    expires = """<script>document.oninput = () => location = '/expired'</script>"""
    remote.routes |= {
        "/form": lambda _: FORM.format("") if remote.calls_to("/session") else "<input id=name>" + expires,
        "/expired": Reply("", 303, {"Location": "/login"}),
        "/login": SIGN_IN,
        "/session": Reply("", 303, {"Location": "/form?again"}),
    }
    asking = run(entering(remote, ["Li"]), consent=True)
    assert codes(asking) == ["REQUIRE_LOGIN"]
    person(asking, "[name=key]", "sesame")
    eventually(lambda: len(remote.calls_to("/form")) == 2)
    assert answer(asking, "done").success
    assert saved(remote) == ["Li"]


def test_signing_out_is_no_expired_login(run, remote):
    remote.routes |= {
        "/": "<a href=/out>Log out</a>",
        "/out": Reply("", 303, {"Location": "/login"}),
        "/login": SIGN_IN,
    }
    assert run(line(opens(remote.url + "/"), clicks("a")), consent=True).success
