"""Runs are found by what people remember of them."""

import datetime as dt

import pytest

from sayso.service import runs
from sayso.service.actors import Actor
from tests.support.flows import asks_for, line, step
from tests.support.team import browser_of

ORDER = line(
    asks_for(customer="text", amount="number"),
    step("ok", "approval"),
    step("book", "set_var", values={"a": 1}, once={"scope": "books", "key": "INV-00{{ input.amount | int }}"}),
)


@pytest.fixture
def found(client):
    def found(person=client, /, **search):
        reply = person.get("/api/runs", params=search)
        assert reply.status_code == 200, reply.text
        return [run["about"].split(" · ")[0] for run in reply.json()]

    return found


def test_runs_are_found_by_input_key_person_outcome_and_date(run, answer, found, api_app, space):
    ann, birch, qinghe, elm = browser_of(api_app, "ann"), "Birch Foods Ltd.", "上海青禾商贸", "Elm Foods"
    first = answer(run(ORDER, {"customer": birch, "amount": 1280.5}, actor=Actor("ann", "runner")), "approve")
    between = dt.datetime.now(dt.UTC).isoformat()
    answer(run(ORDER, {"customer": qinghe, "amount": 77}), "reject", by="bob")
    run(ORDER, {"customer": elm, "amount": 5})
    for text, customers in {
        "FOODS": [elm, birch], "birch foods": [birch], "elm birch": [], "青禾": [qinghe], "青禾商贸": [qinghe],
        "禾青": [], "1,280.50": [birch], "128": [], "inv001280": [birch], "%": [], first.run_id: [birch],
    }.items():  # fmt: skip
        assert found(text=text) == customers, text
    assert (found(person="ann"), found(person="bob")) == ([birch], [qinghe])
    assert (found(decision="approve"), found(decision="reject")) == ([birch], [qinghe])
    assert (found(since=between), found(until=between)) == ([elm, qinghe], [birch])
    assert found(text="foods", status="waiting_human") == [elm]
    assert found(text="foods", before=runs.newest(space)[0].run_id) == found(ann, text="foods") == [birch]
