import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.models import reading
from sayso.models.model import object_schema

AGE = object_schema({"age": {"type": "integer"}})


@pytest.mark.parametrize(
    "text",
    [
        '{"age": 31}',
        '```json\n{"age": 31}\n```',
        'Here you are:\n```\n{"age": 31}\n```\nAnything else?',
        'It is {"age": 31}, as asked [1].',
        '<think>Perhaps {"age": 30}?</think>\n{"age": 31}',
        'Perhaps {"age": 30}?</think>{"age": 31}',
        '{"age": 31}\n{"age": 31}',
    ],
)
def test_json_is_found_in_its_wrappings(text):
    assert reading.read_json(reading.without_thoughts(text), AGE) == {"age": 31}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "31",
        '{"age": "31"}',
        '{"age": NaN}',
        '{"age": 31} or {"age": 32}',
        '{"people": [{"age": 31}, ',
        '<think>I would say {"age": 31}',
        "[" * 100_000,
    ],
    ids=lambda text: text[:30],
)
def test_what_is_not_one_fitting_value_is_refused(text):
    with pytest.raises(ValueError):
        reading.read_json(reading.without_thoughts(text), AGE)


@given(st.text() | st.sampled_from(["</think>", "<think>a</think>", "```json\n{}\n```", "} {"]))
def test_any_text_inside_json_comes_through(said):
    written = json.dumps({"said": said}, ensure_ascii=False)
    assert reading.read_json(reading.without_thoughts(written), {"type": "object"}) == {"said": said}


@given(st.text(alphabet='{}[]"\\:, \nab1`'))
def test_noise_gives_a_label_only_if_it_holds_it(noise):
    with contextlib.suppress(ValueError):
        assert reading.read_label(noise, ["ab", "ba"]) in noise


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("yes", "yes"),
        ("**No.**", "no"),
        ('"Yes"', "yes"),
        ("是", "yes"),
        ('{"answer": false}', "no"),
        ('{"label": "yes", "reason": "no doubt"}', "yes"),
        ("```\nno\n```", "no"),
    ],
)
def test_a_label_may_be_dressed(text, label):
    assert reading.read_label(text, ["yes", "no"]) == label


@pytest.mark.parametrize(
    "text", ["", "maybe", "yes and no", "not yes", "nobody knows", '["yes", "no"]', '{"answer": null, "other": "no"}']
)
def test_an_unclear_label_is_refused(text):
    with pytest.raises(ValueError):
        reading.read_label(text, ["yes", "no"])
