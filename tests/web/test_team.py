"""The screens for people, publishing, evaluation and export, in a browser."""

import json
import threading
from http.server import BaseHTTPRequestHandler

import pytest
from playwright.sync_api import expect

from sayso.service import accounts, runs, workflows
from sayso.service.background import serving
from tests.support.flows import asks_for, gives, line, step
from tests.support.remote import Remote
from tests.support.team import GREETER, PASSWORD, publish


def button(page, name):
    return page.get_by_role("button", name=name, exact=True).last


def test_adding_a_colleague_who_then_signs_in(page, open_page, space):
    page.goto("/settings/people")
    button(page, "Add a person").click()
    for label, value in {"User name": "李伟", "Password": PASSWORD, "Groups": "财务，主管"}.items():
        page.get_by_label(label, exact=True).fill(value)
    button(page, "Save").click()
    expect(page.get_by_role("heading", name="Groups")).to_be_visible()
    assert accounts.everyone(space)[0].groups == ["主管", "财务"]

    colleague = open_page(signed_in=False)
    colleague.goto("/inbox")
    colleague.get_by_label("User name").fill("李伟")
    colleague.get_by_label("Password").fill("not it")
    button(colleague, "Sign in").click()
    expect(colleague.get_by_role("alert")).to_contain_text("wrong")
    colleague.get_by_label("Password").fill(PASSWORD)
    button(colleague, "Sign in").click()
    button(colleague, "Your account").click()
    button(colleague, "Sign out").click()
    expect(colleague.get_by_label("User name")).to_be_visible()
    page.goto("/settings/audit")
    expect(page.get_by_role("row").filter(has_text="Refused")).to_contain_text("李伟")


def test_publishing_with_consent_and_making_a_key(page, server, space, remote):
    workflows.save(space, line(step("pay", "http_request", method="POST", url=f"{remote.url}/pay")), name="付款 100%")
    page.goto("/workflows/付款 100%25/publish")
    button(page, "Publish version 1").click()
    expect(page.get_by_role("dialog")).to_contain_text(f"POST {remote.url}/pay")
    page.get_by_role("switch").check()
    button(page, "Publish").click()
    expect(page.get_by_text("Confirmed in advance")).to_be_visible()
    button(page, "New key").click()
    page.get_by_label("Who will use it").fill("ERP")
    button(page, "Create").click()
    key = page.get_by_role("dialog").locator("pre").inner_text()
    assert server.http.post("/published/付款 100%25/runs", headers={"Authorization": f"Bearer {key}"}).json()["success"]
    button(page, "I have copied it").click()
    page.get_by_role("group", name="Webhook").get_by_role("button", name="Turn on").click()
    button(page, "Save").click()
    expect(page.get_by_role("dialog", name="Signing secret")).to_be_visible()


def say(page, words):
    page.get_by_label("Message").fill(words)
    button(page, "Send").click()


@pytest.fixture
def streaming_model(monkeypatch):
    """Writes "The first half", and the rest only once `finish` is set."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            model.prompts.append(
                json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][-1]["content"]
            )
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for choice in (
                {"delta": {"content": "The first half"}},
                {"delta": {"content": " and the rest."}, "finish_reason": "stop"},
            ):
                self.wfile.write(f"data: {json.dumps({'choices': [choice]})}\n\n".encode())
                model.finish.wait(60)
            self.wfile.write(b"data: [DONE]\n\n")

    with Remote() as model:
        model.RequestHandlerClass, model.finish, model.prompts = Handler, threading.Event(), []
        monkeypatch.setenv("SAYSO_MODEL", "scripted")
        monkeypatch.setenv("SAYSO_MODEL_URL", f"{model.url}/v1")
        yield model


def test_the_chat_page_streams_and_keeps_each_visitors_history(open_page, space, streaming_model):
    reply = step("reply", "agent", prompt="{{ input.history }}\n{{ input.question }}")
    token = publish(
        space, line(asks_for(history="textarea", question="text"), reply, gives("{{ reply }}")), chat={}
    ).chat_token
    visitor, stranger = open_page(signed_in=False), open_page(signed_in=False)
    visitor.goto(f"/published/job/chat/{token}")
    say(visitor, "<b>Where is it?</b>")
    expect(visitor.get_by_text("The first half", exact=True)).to_be_visible()
    streaming_model.finish.set()
    expect(visitor.get_by_text("The first half and the rest.")).to_be_visible()
    visitor.reload()
    expect(visitor.get_by_role("log")).to_contain_text("<b>Where is it?</b>")
    say(visitor, "And then?")
    expect(visitor.get_by_text("The first half and the rest.")).to_have_count(2)
    assert streaming_model.prompts[1] == "User: <b>Where is it?</b>\nAssistant: The first half and the rest.\nAnd then?"
    stranger.goto(visitor.url)
    expect(stranger.get_by_role("log")).to_be_empty()
    assert stranger.goto(f"{visitor.url}x").status == 404
    expect(stranger.get_by_role("heading", name="This link is no longer in use")).to_be_visible()


def test_a_link_to_share_has_the_public_address(page, api_app, space):
    api_app.state.public_url = "https://sayso.example"
    token = publish(space, GREETER, chat={}).chat_token
    page.goto("/workflows/job/publish")
    link = page.get_by_role("link", name="Open the page")
    expect(link).to_have_attribute("href", f"https://sayso.example/published/job/chat/{token}")


def test_the_chat_page_is_embedded_only_on_listed_sites_and_asks_its_questions(open_page, server, space, remote):
    size = step("size", "ask", question="Which size?", type="select", options=["S", "L"])
    document = line(asks_for(item="text"), size, gives("{{ input.item }} in {{ size }}"))
    token = publish(space, document, chat={"origins": [remote.url]}).chat_token
    page = open_page(signed_in=False)
    # As a browser does to an embedded page when it blocks third-party cookies.
    page.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw new Error('denied') }})")
    with Remote() as unlisted:
        for site in (remote, unlisted):
            site.routes["/"] = f'<iframe src="{server.url}/published/job/chat/{token}" height=500></iframe>'
        with page.expect_console_message(lambda message: "frame-ancestors" in message.text):
            page.goto(unlisted.url)
    page.goto(remote.url)
    chat = page.frame_locator("iframe")
    say(chat, "A coat")
    button(chat, "L").click()
    expect(chat.get_by_role("log")).to_have_text("A coatWhich size?LA coat in L")
    assert len(runs.newest(space)) == 1


def test_evaluating_two_versions_and_comparing_them(page, space):
    workflows.save(space, GREETER, name="job")
    sheet = {
        "name": "cases.csv",
        "mimeType": "text/csv",
        "buffer": b'who,expected\nAnn,"Hello, Ann"\nBo,Hi Bo\nCy,Hi Cy\n',
    }
    with serving(space):
        page.goto("/workflows/job/evaluate")
        page.locator("input[type=file]").set_input_files(sheet)
        for rate in ("33.3%", "66.6%"):
            button(page, "Evaluate").click()
            button(page, "Start").click()
            expect(page.get_by_text(f"{rate} passed")).to_be_visible()
            if rate == "33.3%":
                workflows.save(space, line(asks_for(who="text"), gives("Hi {{ input.who }}")), name="job")
                page.goto("/workflows/job/evaluate")
    page.get_by_label("Compare with").select_option(index=1)
    broken = page.get_by_role("row").filter(has_text="Now fails")
    expect(broken).to_contain_text("Hi Ann")
    broken.get_by_role("link", name="Run details").last.click()
    page.wait_for_url("**/runs/r*")


def test_exporting_and_importing_a_bundle(page, space):
    workflows.save(space, GREETER, name="job")
    page.goto("/workflows/job/export")
    with page.expect_download() as download:
        button(page, "Download").click()
    workflows.save(space, GREETER | {"description": "changed"}, name="job")
    page.goto("/workflows")
    page.locator("input[type=file]").first.set_input_files(download.value.path())
    button(page, "Import as copies").click()
    page.wait_for_url("**/workflows/job%20(2)")
