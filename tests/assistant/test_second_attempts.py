"""Conversations that go on: an answer after a question, a second job, a second try."""

import pytest

from sayso.assistant.conversation.assistant import Assistant
from sayso.errors import ConflictError
from sayso.models.profiles import Profile
from sayso.service import library, runs, workflows
from sayso.service.settings import glossary, models
from tests.assistant.conftest import APRIL, BILLS, MARCH, prompt_of
from tests.support.flows import asks_for, gives, line, step
from tests.support.models import ScriptedModel

WEEKLY = "Add up the Units per Region. I need this every week."


@pytest.fixture
def least(chat, space):
    """A workflow of a file and a number, in hand."""
    kept = step(
        "kept", "table_filter", table="{{ rows }}", column="Units", operator="at_least", value="{{ input.至少 }}"
    )
    read = step("rows", "excel_read", path="{{ input.file }}")
    workflows.save(space, line(asks_for(file="file", 至少="number"), read, kept, gives("{{ kept }}")), name="least")
    chat("back to least")


def test_inputs_that_come_one_at_a_time_add_up(least, chat):
    chat("run it with 至少=2")
    assert chat("", APRIL).findings[0].count == 2


def test_a_second_try_keeps_the_file_of_the_first(least, chat):
    chat("run it with 至少=2", MARCH)
    assert chat("run it with 至少=many", ("april.csv", APRIL)).error
    assert "april.csv" in chat("run it with 至少=2").text


@pytest.mark.parametrize("words", ["至少=2 but only after the manager approves", "run it: 至少=2 000"])
def test_words_beside_the_values_are_not_dropped(least, chat, space, words):
    chat("run it", MARCH)
    with pytest.raises(ConflictError, match="name=value"):
        chat(words)
    assert runs.newest(space) == []
    assert chat("至少=4").findings[0].count == 2


def test_running_again_is_of_the_job_that_was_last_done(chat):
    chat(WEEKLY, MARCH)
    chat("confirm")
    chat("Total the units.", APRIL)
    assert chat("Run it again").findings[0].rows == [{"Units": 10}]
    assert chat("Run on this file", MARCH).findings[0].rows == [{"Units": 11}]
    assert chat("Run the workflow").findings[0].count == 3
    assert chat("Leave out the East.").patch


def test_going_back_leaves_a_question_about_another_job(small, chat):
    chat(WEEKLY, MARCH)
    chat("confirm")
    small.say("SELECT sum(amount) FROM bills")
    chat("What do the late ones come to?", ("bills.csv", BILLS))
    chat("back to units-per-region")
    assert chat("Leave out the East.").patch


def test_a_draft_that_was_set_aside_for_its_namesake_can_be_reached(chat, space):
    chat.assistant = Assistant(space)
    for file in (MARCH, APRIL):
        chat(WEEKLY, file)
        chat("confirm")
    chat("back to units-per-region")
    assert chat.state.draft.plan == 1


def test_saving_twice_makes_one_version(chat, space):
    chat(WEEKLY, MARCH)
    chat("confirm")
    chat("save it")
    assert workflows.pin_saved(space, "units-per-region").version == 1


def test_the_draft_follows_a_workflow_that_was_deleted_and_saved_anew(chat, space):
    chat(WEEKLY, MARCH)
    chat("confirm")
    library.delete(space, "units-per-region")
    workflows.save(space, line(gives("newer")), name="units-per-region")
    assert "newer" in str(chat.state.draft.document)


def test_an_answer_about_a_change_is_part_of_that_change_and_can_be_remembered(small, chat, space):
    def model(request):
        if "response_format" in request:
            return (
                {"kind": "change"}
                if "new job" in str(request["response_format"])
                else {"do": ["keep or leave out data"]}
            )
        return f"SELECT * FROM bills WHERE state <> '{'late' if 'State is late' in prompt_of(request) else 'risky'}'"

    chat("Total the amount per client. I need this every week.", ("bills.csv", BILLS))
    chat("confirm")
    small.say(model)
    assert 'What counts as "risky"?' in chat("Leave out the risky bills.").text
    assert "Remember it" in chat("State is late").suggestions
    assert "Keep the rows where State is not late" in [each.text for each in chat.state.open_patch.steps]
    chat("Remember it")
    assert [(each.term, each.meaning) for each in glossary.listed(space)] == [("risky", "State is late")]


def test_the_in_house_switch_holds_for_what_was_planned_or_saved_before_it(chat, space):
    workflows.save(space, line(step("ask", "agent", prompt="Our payroll")), name="older")
    with ScriptedModel() as cloud:
        models.save(space, "cloud", Profile(provider="openai", model="big", url=cloud.address, is_local=False), "key")
        chat(WEEKLY, MARCH)
        chat.assistant.keep_in_house(chat.id, True)
        chat("confirm")
        chat("run older")
    assert (runs.newest(space)[0].errors[0].code, cloud.requests) == ("MODEL_UNAVAILABLE", [])
    assert space.known("workflow")["units-per-region"]["local_only"]
