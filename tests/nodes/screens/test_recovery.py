import threading

import psutil

from sayso.drivers.screens.browser.views import OPEN
from tests.support.flows import gives, line, step
from tests.support.pages import clicks, codes, opens, reads, types
from tests.support.processes import eventually
from tests.support.remote import Reply

FORM = "<form method=post action=/pay><input name=amount><button>Pay</button></form>"
SEEN = {"type": "browser_read", "props": {"selector": "[role=status]"}, "expect": "'Paid' in result", "within_s": 0}


def lose_browser(space, result):
    space.runner.submit(OPEN[result.run_id].context.browser.close()).result()


def test_a_click_in_flight_at_a_kill_is_sent_again_only_on_a_persons_word(cli, remote):
    killed = threading.Event()
    remote.routes["/"] = """<input id=amount><button onclick="fetch('/pay', {method: 'POST', body: amount.value})
      .then(() => document.write('<p>Paid</p>'))">Pay</button>"""
    remote.routes["/pay"] = lambda call: {"ok": killed.wait(60)}
    flow = line(opens(remote.url + "/"), types("input", "12"), clicks("button"), reads("p"), gives("{{ read }}"))
    process = cli.start("run", flow, "--yes")
    eventually(lambda: remote.calls_to("/pay"))
    process.kill()
    process.wait()
    killed.set()
    id = cli("runs")[0]["run_id"]
    assert cli("resume", id, status=3)["errors"][0]["code"] == "OUTCOME_UNKNOWN"
    assert len(remote.calls_to("/pay")) == 1
    assert cli("answer", id, "retry")["output"] == "Paid"
    assert [call.content for call in remote.calls_to("/pay")] == [b"12", b"12"]


def test_a_lost_browser_is_signed_in_and_filled_in_again(space, run, answer, remote):
    remote.routes |= {
        "/": "<form method=post action=/login><button onclick='sessionStorage.tab = 5'>Sign in</button></form>",
        "/login": Reply("", 303, {"Location": "/form", "Set-Cookie": "sid=7"}),
        "/form": FORM + "<script>document.forms[0].action += '?' + 'tab=' + sessionStorage.tab</script>",
        "/pay": "<p>Paid",
    }
    flow = line(
        opens(remote.url + "/"), clicks("button", id="login", effect="read"), types("input", 12), clicks("button")
    )
    asking = run(flow)
    assert asking.status == "confirmation_required"
    lose_browser(space, asking)
    assert answer(asking, "confirm").status == "success"
    [paid] = remote.calls_to("/pay")
    assert (paid.content, paid.headers["Cookie"], paid.query) == (b"amount=12", "sid=7", {"tab": ["5"]})


def test_a_page_that_only_the_click_could_bring_back_goes_to_a_person(space, run, answer, remote):
    remote.routes |= {"/": "<a href='/pay?id=1'>Pay</a>", "/pay": "<p id=receipt>No. 4"}
    pause = step("pause", "ask", question="Go on?")
    asking = run(line(opens(remote.url + "/"), clicks("a"), pause, reads("#receipt", timeout_s=1)), consent=True)
    lose_browser(space, asking)
    assert codes(answer(asking, "yes")) == ["PAGE_NOT_RESTORED"]
    assert len(remote.calls_to("/pay")) == 1


def test_the_last_items_notice_does_not_settle_a_failed_click(run, remote):
    remote.routes["/"] = """<p role=status id=note></p><button onclick="fetch('/pay', {method: 'POST'})
      .then(reply => reply.ok && (note.textContent = 'Paid'))">Pay</button>"""
    remote.routes["/pay"] = lambda call: Reply({}, 200 if len(remote.calls_to("/pay")) == 1 else 502)
    each = step("each", "foreach", items=[1, 2], body=line(clicks("button", verify=SEEN)))
    result = run(line(opens(remote.url + "/"), each), consent=True)
    assert (codes(result), result.summary.success_count) == (["OUTCOME_UNKNOWN"], 1)


def test_a_table_that_was_broken_off_is_read_from_its_first_page(run, answer, remote):
    def page(call):
        number = int(call.query.get("page", [1])[0])
        if len(remote.calls_to("/")) == 3:
            return "<h1>Verify you are human</h1>"
        return f"<table><tr><th>n<tr><td>{number}</table>" + f"<a href='?page={number + 1}'>Next</a>" * (number < 4)

    remote.routes["/"] = page
    table = step("table", "browser_read_table", selector="table", next="a")
    asking = run(line(opens(remote.url + "/"), table, gives("{{ table.rows | map(attribute='n') | list }}")))
    assert codes(asking) == ["CAPTCHA_NEED_HUMAN"]
    assert answer(asking, "done").output == [1, 2, 3, 4]


def test_a_run_inherits_the_helper_process_but_no_login_and_outlives_its_death(run, remote):
    remote.routes["/"] = Reply("<p>Hello", 200, {"Set-Cookie": "sid=7", "Content-Type": "text/html"})
    others = set(psutil.Process().children())

    def helper_after_a_run():
        assert run(line(opens(remote.url + "/"))).status == "success"
        [helper] = (each for each in set(psutil.Process().children()) - others if "run-driver" in each.cmdline())
        return helper

    first = helper_after_a_run()
    assert helper_after_a_run() == first
    first.kill()
    eventually(lambda: not first.is_running())
    assert helper_after_a_run() != first
    assert [call.headers.get("Cookie") for call in remote.calls_to("/")] == [None] * 3
