import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso.errors import InvalidError
from sayso.flow.checker import check
from sayso.flow.document import MAX_NESTING, MAX_NODES
from sayso.flow.reading import parse
from sayso.nodes.registry import catalog
from sayso.service import checking, workflows
from sayso.text import language
from tests.support.flows import asks_for, gives, line, step, wired

URL = "https://erp.example.com/orders"


def put(id, **values):
    return step(id, "set_var", values=values or {id: 1})


def choice(id="c"):
    return step(id, "condition", expression="true")


def each(*body, id="each", **props):
    return step(id, "foreach", items=[1], body=line(*body), **props)


FAULTS = {
    "type": (line(step("a", "set_vars")), "UNKNOWN_TYPE", "a", 'Did you mean "set_var"?'),
    "missing prop": (line(step("a", "http_request")), "MISSING_PROP", "a", '"url"'),
    "unknown prop": (line(step("a", "http_request", url=URL, metod="GET")), "BAD_PROP", "a", '"method"?'),
    "url": (line(step("a", "http_request", url="erp/orders")), "BAD_PROP", "a", "https://"),
    "templated url": (line(step("a", "http_request", url="erp/{{ run.id }}")), "BAD_PROP", "a", "https://"),
    "two bodies": (line(step("a", "http_request", url=URL, json={}, body="x")), "BAD_PROP", "a", "only one"),
    "cron": (line(step("a", "trigger_schedule", cron="0 25 * * *")), "BAD_PROP", "a", "0 10 * * 1-5"),
    "cron never due": (line(step("a", "trigger_schedule", cron="0 0 30 2 *")), "BAD_PROP", "a", "cron"),
    "zone": (line(step("a", "trigger_schedule", cron="0 1 * * *", timezone="Asia/Shangai")), "BAD_PROP", "a", "?"),
    "retry range": (line(put("a") | {"retry": {"count": 9}}), "BAD_PROP", "a", "at most 5"),
    "unknown key": (line(put("a") | {"on_eror": "fail"}), "BAD_DOCUMENT", "a", '"on_error"?'),
    "reserved id": (line(put("result")), "BAD_DOCUMENT", "result", "reserved"),
    "id": (wired(put("a") | {"id": "my step"}), "BAD_DOCUMENT", "my step", "underscores"),
    "duplicate in a body": (line(put("a"), each(put("a", b=1))), "DUPLICATE_ID", "a", "Rename"),
    "edge": (wired(put("load"), put("b"), edges="lod->b"), "UNKNOWN_NODE", "b", '"load"?'),
    "self edge": (wired(put("a"), edges="a->a"), "CYCLE", "a", "a → a"),
    "no label": (wired(choice(), put("a"), edges="c->a"), "BAD_BRANCH", "c", "yes, no"),
    "wrong label": (wired(choice(), put("a"), edges="c-yess->a"), "BAD_BRANCH", "c", '"yes"?'),
    "needless label": (wired(put("a"), put("b"), edges="a-yes->b"), "BAD_BRANCH", "a", "no label"),
    "branch continues": (line(choice() | {"on_error": "continue"}), "BAD_PROP", "c", "on_error"),
    "field": (line(put("a", total=1), gives("{{ a.totl }}")), "BAD_REFERENCE", "end", '"total"?'),
    "reply field": (line(step("a", "http_request", url=URL), gives("{{ a.data }}")), "BAD_REFERENCE", "end", "body"),
    "input": (line(asks_for(name="text"), gives("{{ input.nme }}")), "BAD_REFERENCE", "end", '"name"?'),
    "beside a default": (line(gives("{{ run.nte | default('') }} {{ run.tody }}")), "BAD_REFERENCE", "end", '"today"?'),
    "sliced name": (line(gives("{{ nothing[1:] }}")), "BAD_REFERENCE", "end", "nothing"),
    "item outside": (line(gives("{{ item }}")), "BAD_REFERENCE", "end", "only inside"),
    "into a body": (line(each(put("a")), gives("{{ a }}")), "BAD_REFERENCE", "end", "refer to the loop"),
    "item's variable": (line(each(put("a")), gives("{{ vars.a }}")), "BAD_REFERENCE", "end", "No upstream"),
    "parallel variable": (wired(put("a"), gives("{{ vars.a }}")), "BAD_REFERENCE", "end", "No upstream"),
    "syntax": (line(gives("{{ 1 + }}")), "BAD_PROP", "end", "Cannot work out"),
    "braces in an expression": (line(step("c", "condition", expression="{{ 1 }} > 0")), "BAD_PROP", "c", "no braces"),
    "half a character": (line(gives("\ud800{{ 1 }}")), "BAD_PROP", "end", "half of a character"),
    "filter": (line(gives("{{ 1 | rond }}")), "BAD_PROP", "end", "rond"),
    "secret shown": (line(gives("{{ secrets.KEY }}")), "NOT_VISIBLE", "end", "sent to a target"),
    "merge reads": (line(put("a") | {"readers": []}, step("m", "merge")), "NOT_VISIBLE", "m", "readers"),
    "publish": (line(put("a") | {"readers": [], "publish": "p"}), "BAD_PROP", "a", "Remove one"),
    "two writers": (wired(put("a", x=1), put("b", x=2)), "VAR_CONFLICT", "b", "vars.x"),
    "two outputs": (wired(gives(1, "a"), gives(2, "b")), "MULTIPLE_OUTPUTS", "b", "both run"),
    "gap": (line(step("a", "http_request", url='{{ gap("the ERP address") }}')), "GAP", "a", "the ERP address"),
    "check": (line(put("a"), checks=[{"name": "n", "expect": "b > 1"}]), "BAD_REFERENCE", None, 'check "n"'),
    "until": (line(step("l", "loop", body=line(gives(1)), until="reslt")), "BAD_REFERENCE", "l", "reslt"),
    "sub-flow": (line(step("s", "subflow", workflow="absent")), "UNKNOWN_WORKFLOW", "s", "Save it first"),
    "empty key": (line(put("a") | {"once": {"scope": "s", "key": " "}}), "BAD_PROP", "a", "empty"),
    "verify that acts": (
        line(put("a") | {"verify": {"type": "http_request", "props": {"url": URL, "method": "POST"}, "expect": "1"}}),
        "BAD_PROP",
        "a",
        "only reads",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_one_fault_is_one_problem_with_a_remedy(fault, problems):
    document, code, node, remedy = FAULTS[fault]
    found = problems(document)
    assert list(found) == [(code, node)]
    assert remedy in found[code, node]


def test_problems_are_worded_in_chinese_too(problems):
    language.set("zh")
    for document, code, node, _ in FAULTS.values():
        assert any("\u4e00" <= character <= "\u9fff" for character in problems(document)[code, node])


def test_a_malformed_node_hides_no_other_problem(problems):
    document = wired({"type": "output"}, step("a", "nope"), gives("{{ b }}"), edges="a->end")
    assert set(problems(document)) == {("BAD_DOCUMENT", None), ("UNKNOWN_TYPE", "a"), ("BAD_REFERENCE", "end")}


def test_what_only_looks_wrong_is_valid(problems):
    document = wired(
        step("订单", "http_request", url=URL, headers={"Key": "{{ secrets.KEY }}"}),
        choice(),
        put("a", x="{{ 订单.body.anything.at_all }}"),
        put("b", x="{{ 订单.status | string | upper }}"),
        step("l", "loop", body=line(put("n", count="{{ index }}")), until="vars.count > 1"),
        step("f", "function", code="return '{{ not a template'"),
        gives("{{ vars.x }} {{ vars.count }} {% for row in [1] %}{{ row }}{{ loop.index }}{% endfor %}"),
        edges="订单->c c-yes->a c-no->b a->l b->l l->f f->end",
    )
    assert problems(document) == {}


def test_sub_flows_that_call_each_other(space, problems):
    workflows.save(space, line(gives(1), name="a"))
    workflows.save(space, line(step("s", "subflow", workflow="a"), name="b"))
    assert "a → b → a" in problems(line(step("s", "subflow", workflow="b"), name="a"))["CYCLE", "s"]


def test_a_document_that_is_all_faults_lists_each_and_hints_at_the_first(problems):
    found = problems(line(*(put(f"node{n}", x=f"{{{{ nod{n} }}}}") for n in range(200))))
    assert (len(found), sum("Did you mean" in message for message in found.values())) == (200, 49)


def test_limits(problems):
    assert "10,000" in problems({"nodes": [{}] * (MAX_NODES + 1)})["BAD_DOCUMENT", None]
    nested = put("a")
    for depth in range(MAX_NESTING + 1):
        nested = each(nested, id=f"each{depth}")
    assert "sub-flow" in problems(line(nested))["BAD_DOCUMENT", "each0"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_document_as_editors_save_it(encoding):
    assert parse('{"name": "订单",\r\n"nodes": []}'.encode(encoding)) == {"name": "订单", "nodes": []}


@pytest.mark.parametrize("content", [b"", b"[" * 100_000, b'{"nodes": NaN}', b"\xd0\xd0\xd0"], ids=len)
def test_what_is_not_json(content):
    with pytest.raises(InvalidError, match="BAD_DOCUMENT"):
        parse(content)


WORDS = st.sampled_from(["", "a", "{{ a }}", "{{", "nodes", "body", "name", "type", "id", "file"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 9) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)


@pytest.mark.parametrize("name", sorted(catalog()))
@settings(max_examples=25)
@given(data=st.data())
def test_any_props_give_a_report_and_never_a_crash(name, data):
    type = catalog()[name]
    props = type.example | data.draw(st.dictionaries(st.sampled_from([*type.specs, "x"]), JSON, max_size=2))
    report = check(line(put("a"), step("it", name) | {"props": props}, gives("{{ it }}", "e")), catalog()).to_json()
    assert json.loads(json.dumps(report))["valid"] == (report["problems"] == [])


@pytest.mark.parametrize(("path", "codes"), [("note.txt", ["SAME_FILE"]), ("note-{{ index }}.txt", [])])
def test_items_that_write_one_file_are_warned_of(space, path, codes):
    document = line(step("each", "foreach", items=[1, 2], body=line(step("w", "file_write", text="x", path=path))))
    assert [warning.code for warning in checking.check(space, document).warnings] == codes
