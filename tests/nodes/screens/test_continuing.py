"""A browser batch that breaks half way, and goes on with the repair."""

from urllib.parse import parse_qs

import pytest

from sayso.service import runs, workflows
from tests.support.flows import line, step
from tests.support.pages import clicks, opens, types

ROWS = ["Ann", "Bo", "Cy", "Di", "Ed"]


@pytest.mark.parametrize("on_item_error", ["fail", "continue"])
@pytest.mark.parametrize("opens_for_each_row", [True, False])
def test_five_rows_break_at_the_third_and_each_arrives_once(space, remote, opens_for_each_row, on_item_error):
    def saved():
        return [parse_qs(call.content.decode()).get("name", [""])[0] for call in remote.calls_to("/save")]

    def form(call):
        button = "Save" if len(saved()) < 2 else "Submit"
        return f"<form method=post action=/save><input name=name><button>{button}</button></form>"

    def save_workflow(button):
        page = [opens(remote.url + "/")]
        entry = [types("input", "{{ item }}"), clicks(f'role=button[name="{button}"]', timeout_s=2)]
        before, body = ([], page + entry) if opens_for_each_row else (page, entry)
        each = step("each", "foreach", items=ROWS, body=line(*body), on_item_error=on_item_error)
        workflows.save(space, line(*before, each), name="entry")

    remote.routes |= {"/": form, "/save": form}
    save_workflow("Save")
    broken = runs.wait(space, runs.start(space, workflows.pin_saved(space, "entry"), {}, consent=True))
    assert (broken.items[0].code, broken.items[0].index, saved()) == ("UI_NOT_READY", 2, ROWS[:2])
    save_workflow("Submit")
    runs.continue_latest(space, broken.run_id, consent=True)
    result = runs.wait(space, broken.run_id)
    assert (result.status, saved(), result.summary.success_count) == ("success", ROWS, 5), result.message
