import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso.errors import InvalidError
from sayso.flow.tags import cut
from sayso.flow.templates import Names, evaluate, render_text
from tests.support.flows import asks_for, gives, line, step, wired

DATA = (
    step("reply", "function", code="return {name: 1}"),
    step("two", "table_pick", table=[{"n": 1}, {"n": 2}]),
    step("empty", "table_filter", table="{{ two }}", column="n", value=9),
)


def test_what_templates_give(run):
    expected = {
        "{{ [two | length, two.count, two.rows | length, two.columns] }}": [2, 2, 2, ["n"]],
        "{% for row in two %}{{ row.n }};{% endfor %}": "1;2;",
        "{{ 'some' if empty else 'none' }}": "none",
        "{{ [reply.items | default([]), reply.values is defined] }}": [[], False],
        "{{ [reply.keys(), reply.items(), reply.get('other', 2)] }}": [["name"], [["name", 1]], 2],
        "{{ [2.5 | round, 2.675 | round(2), -0.125 | round(2), 1250 | round(-2)] }}": [3, 2.68, -0.13, 1300],
        "{{ 0.00001 }} and {{ 1.5e15 }}": "0.00001 and 1500000000000000",
    }
    result = run(line(*DATA, gives({template: template for template in expected})))
    assert result.output == expected, result.message


@pytest.mark.parametrize("template", ["{{ reply.items }}", "{{ [reply.nme] }} {{ reply.other | default(1) }}"])
def test_a_missing_name_is_not_covered_by_a_method_or_by_anothers_default(run, template):
    assert run(line(DATA[0], gives(template))).errors[0].code == "BAD_REFERENCE"


def test_an_empty_table_does_not_meet_a_condition(run):
    asked = step("any", "condition", expression="empty")
    document = wired(*DATA[1:], asked, gives("nothing"), edges="two->empty empty->any any-no->end")
    assert run(document).output == "nothing"


def test_a_number_too_long_to_store_is_refused(run):
    with pytest.raises(InvalidError, match="not a number"):
        run(line(asks_for(n="number")), {"n": "9" * 5000})
    assert run(line(step("f", "function", language="python", code="return 10**4000"))).errors[0].code == "TOO_LARGE"


def test_a_placeholder_cannot_name_a_column_in_mysqls_quotes(run):
    query = step("q", "table_query", tables={}, sql="SELECT `{{ run.id }}`")
    assert "cannot name a column" in run(line(query)).message


def test_a_placeholder_has_a_limit_and_the_text_around_it_has_none(run, problems):
    assert "10,000" in problems(line(gives("{{ " + "1+" * 300_000 + "1 }}")))["BAD_PROP", "end"]
    words = " and so on" * 5000
    assert run(line(gives("{{ " + "1+" * 4990 + "1 }}" + words))).output == f"4991{words}"


@pytest.mark.parametrize(
    "template",
    [
        "{{ '}}' ~ " + "1+" * 100_000 + "1 }}",
        "{{ {'a': {'b': 1}} | length + " + "1+" * 100_000 + "1 }}",
        "{# ' #}{{ " + "1+" * 100_000 + "1 }}'",
        "{% if false %}" + "{% elif false %}" * 50_000 + "{% endif %}",
    ],
    ids=["braces in a string", "nested objects", "a quote in a comment", "elif"],
)
def test_no_way_of_writing_a_long_chain_gets_past_the_limit(problems, template):
    assert "holds up to" in problems(line(gives(template)))["BAD_PROP", "end"]


def test_order_goes_by_value_and_not_by_type(run):
    expected = {
        "{{ ['5' < 10, '5' > 10, 10 >= ' 10.0 ', '10' > '9', 0.1 <= '0.1', 1 < '2' < 3] }}": [1, 0, 1, 1, 1, 1],
        "{{ [none < 10, none >= 10, '' > 0, '2026-03-01' < '2026-10-01', '' < 'a'] }}": [0, 0, 0, 1, 1],
        "{{ '12345678901234567891' > 12345678901234567890 }}": True,
        "{{ ['5', none, 20] | select('lt', 10) | list }}": ["5"],
        "{% for row in two if row.n > '1' %}<b>{{- row.n -}}</b>{% endfor %}{# 1 < 2 #}": "<b>2</b>",
        "{% set low = '5' < 10 %}{% if low is not none and '1 > 2' > '1' %}a < b{% endif %}": "a < b",
        "{% raw %}{{ 1 < 2 }}{% endraw %} {{ {'if': '7'}.if > 10 }}": "{{ 1 < 2 }} false",
    }
    result = run(line(*DATA, gives({f"case {n}": template for n, template in enumerate(expected)})))
    assert list(result.output.values()) == list(expected.values()), result.message


@pytest.mark.parametrize(
    ("template", "code", "words"),
    [
        ("{{ '1,200' > 500 }}", "BAD_TEMPLATE", '"1,200" or "500"'),
        ("{{ two.columns > 0 }}", "BAD_TEMPLATE", "| length"),
        ("{{ reply.nme > 0 }}", "BAD_REFERENCE", '"name"'),
        ("{{ two.columns[7] > 0 }}", "BAD_REFERENCE", "two.columns[7]"),
    ],
)
def test_what_has_no_order_is_an_error(run, template, code, words):
    (error,) = run(line(*DATA, gives(template))).errors
    assert (error.code, words in error.message) == (code, True), error.message


_EXPRESSIONS = st.recursive(
    st.integers(0, 4).map(str),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [
                "{} < {}",
                "{}>={}",
                "{} + {}",
                "{} and {}",
                "{} or {}",
                "(not {} > {})",
                "[{}, {}][1]",
                "({} if {} else 2)",
            ]
        ),
        inner,
        inner,
    ),
)


@given(st.text(alphabet="{}%#-'\"\\<>=()[] a1\n", max_size=30))
def test_cutting_any_text_loses_nothing(source):
    assert "".join(map("".join, cut(source))) == source


@given(st.text(alphabet="<>=()[],:} a", max_size=12))
def test_signs_in_text_and_in_strings_are_left_alone(words):
    assert render_text(f"{words}.{{{{ '{words}' if 1 < 2 }}}}", Names({}, tables=None)) == f"{words}.{words}"


@settings(max_examples=300)
@given(_EXPRESSIONS)
def test_comparisons_of_numbers_bind_as_in_python(expression):
    assert evaluate(expression, Names({}, tables=None)) == eval(expression)


def test_dates_and_amounts_are_written_for_people(run):
    expected = {
        "{{ '2026-03-01' | date('dddd, D MMMM YYYY') }}": "Sunday, 1 March 2026",
        "{{ '2026-03-01T08:05:00' | date('yyyy年m月d日 hh:mm') }}": "2026年3月1日 08:05",
        "{{ '2026-03' | date('[Month] MM/YY') }} {{ '2026-03-01' | date('%d.%m.') }}": "Month 03/26 01.03.",
        "{{ [1234.5 | number, 1234.5 | number(2, ','), -0.001 | number(2)] }}": ["1,235", "1.234,50", "0.00"],
        "{{ [2.675 | money, -1200 | money('$'), '1,200.5' | money, none | money] }}": [
            "2.68",
            "-$1,200.00",
            "1,200.50",
            None,
        ],
        "{{ [10, 0, 0.05, -1200.5, 1000.05, 100200304.999] | map('capital_amount') | join(' ') }}": (
            "壹拾元整 零元整 伍分 负壹仟贰佰元伍角 壹仟元零伍分 壹亿零贰拾万零叁佰零伍元整"
        ),
        "{{ 16409.02 | 大写 }}": "壹万陆仟肆佰零玖元零贰分",
    }
    result = run(line(gives({template: template for template in expected})))
    assert result.output == expected, result.message


@pytest.mark.parametrize("template", ["{{ '1.200,50' | money }}", "{{ true | number }}", "{{ '03/04/2026' | date }}"])
def test_what_is_not_an_amount_or_a_date_is_refused(run, template):
    assert "is not a" in run(line(gives(template))).errors[0].message
