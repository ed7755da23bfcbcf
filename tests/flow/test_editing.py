import pytest

from sayso.flow import editing
from sayso.flow.editing import Exit, Fragment
from sayso.nodes.registry import catalog
from tests.support.flows import gives, line, step, wired


def pause(id):
    return step(id, "wait", seconds=1)


def edges_of(document):
    return {"-".join(filter(None, [each["from"], each.get("label")])) + "->" + each["to"] for each in document["edges"]}


@pytest.mark.parametrize(
    ("keep", "left"),
    [(None, "a->end"), ("yes", "a->pay pay->note note->end"), ("no", "a->refuse refuse->end")],
)
def test_what_a_removed_condition_guarded_never_becomes_unconditional_unasked(keep, left):
    nodes = [pause("a"), step("big", "condition", expression="true"), *map(pause, ("pay", "note", "refuse")), gives(1)]
    document = wired(*nodes, edges="a->big big-yes->pay pay->note big-no->refuse note->end refuse->end")
    editing.remove(document, catalog(), "big", keep)
    assert edges_of(document) == set(left.split())


def test_a_condition_with_one_branch_takes_it_along():
    document = wired(pause("a"), step("big", "condition", expression="true"), pause("pay"), edges="a->big big-yes->pay")
    editing.remove(document, catalog(), "big")
    assert document == {"nodes": [pause("a")], "edges": []}


def test_a_node_taken_from_a_branch_leaves_the_branch_joined():
    nodes = [step("big", "condition", expression="true"), pause("a") | {"readers": ["b"]}, pause("b"), pause("c")]
    document = wired(*nodes, edges="big-yes->b b->c")
    editing.remove(document, catalog(), "b")
    assert (edges_of(document), document["nodes"][1]["readers"]) == ({"big-yes->c"}, [])


def test_a_node_goes_onto_the_unlabelled_branch_of_an_approval():
    document = wired(step("sign", "approval"), pause("pay"), pause("no"), edges="sign->pay sign-rejected->no")
    editing.insert_after(document, catalog(), Exit("sign", "approved"), Fragment([pause("x")], [], ["x"], [Exit("x")]))
    assert edges_of(document) == {"sign-approved->x", "x->pay", "sign-rejected->no"}


def test_redirecting_reaches_every_template_and_no_text_field_or_code():
    def document(name):
        body = f"rows {{% for row in {name}.rows %}}{{{{ row.rows ~ 'rows' }}}}{{% endfor %}}"
        return line(
            step("test", "condition", expression=f"{name}.count > 0"),
            step("code", "function", input=f"{{{{ {name} }}}}", code="return '{{ rows }}'"),
            step(
                "send",
                "http_request",
                url="https://a.example",
                body=body,
                once={"scope": "s", "key": f"{{{{ {name}.count }}}}"},
                verify={"type": "http_request", "props": {"url": f"{{{{ {name} }}}}"}, "expect": f"result == {name}"},
            ),
            step("each", "foreach", items=[], body=line(gives(f"{{{{ {name} }}}}", "inner"))),
            checks=[{"name": "rows", "expect": f"{name}.count"}],
        )

    edited = document("rows")
    editing.redirect(edited, catalog(), "rows", "kept")
    assert edited == document("kept")
