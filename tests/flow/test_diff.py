import copy

from sayso.flow.diff import diff
from sayso.nodes.registry import catalog
from tests.support.flows import gives, line, step, wired


def sample():
    each = step("each", "foreach", items=[1], body=line(step("pay", "http_request", url="https://a.example/pay")))
    return line(step("limit", "set_var", values={"on": 1}), each, gives(1), checks=[{"name": "paid", "expect": "each"}])


def sentences(before, after, language="en"):
    return [getattr(change.sentence, language) for change in diff(before, after, catalog())]


def test_positions_and_the_order_of_nodes_are_no_difference():
    moved = sample()
    moved["nodes"][1]["props"]["body"]["nodes"][0] |= {"x": 5, "y": 9}
    moved["nodes"].reverse()
    assert diff(sample(), moved) == []


def test_a_change_in_a_body_is_reported_at_its_own_node_in_both_languages():
    after = sample()
    after["nodes"][1]["props"]["body"]["nodes"][0]["props"]["url"] = "https://b.example"
    [change] = diff(sample(), after, catalog())
    assert (change.node, change.key, change.after) == ("pay", "props.url", "https://b.example")
    assert change.sentence.en == 'In "pay", "Address" went from "https://a.example/pay" to "https://b.example".'
    assert "“网址”" in change.sentence.zh


def test_a_choice_is_given_by_its_label_and_a_long_value_is_left_out():
    before, after = (line(step("ok", "approval", risk=risk, title=risk * 40)) for risk in ("low", "high"))
    assert sentences(before, after, "zh") == ["“ok”：“风险”从“低”改为“高”。", "“ok”：修改了“标题”。"]
    assert [change.is_quoted for change in diff(before, after)] == [True, False]


def test_nodes_edges_checks_and_settings():
    after = sample() | {"local_only": True, "checks": [{"name": "some", "expect": "each"}]}
    after["nodes"][1]["props"]["body"]["nodes"].append(after["nodes"].pop(0))
    after["nodes"][1] = step("ok", "approval", title="Pay?")
    after["edges"] = [{"from": "ok", "to": "each", "label": "approved"}]
    assert sentences(sample(), after) == [
        'Moved "limit" (Set values) into "each".',
        'Added "ok" (Approval).',
        'Removed "end" (Output).',
        'Connected "ok" to "each" on the branch "approved".',
        'Disconnected "limit" from "each".',
        'Disconnected "each" from "end".',
        'Added the check "some".',
        'Removed the check "paid".',
        '"Local models only" was set to yes.',
    ]


def test_differences_that_python_equality_would_hide():
    after = sample()
    after["nodes"][0]["props"]["values"]["on"] = True
    after["nodes"][2]["fallback"] = None
    after["checks"].insert(0, {"name": "paid", "expect": "true"})
    assert {change.key for change in diff(sample(), after)} == {"props.values", "fallback", "paid"}


def test_the_order_of_edges_matters_only_into_a_merge():
    before = wired(gives(1, "a"), gives(2, "b"), step("both", "merge"), edges="a->both b->both")
    after = copy.deepcopy(before)
    after["edges"].reverse()
    assert sentences(before, after) == ['"both" takes its inputs in another order.']


def test_unfinished_documents_can_be_compared():
    assert sentences({}, {"nodes": [3, {"id": "a", "type": "unheard_of", "props": 1}], "edges": None}, "zh") == [
        "添加了“a”（unheard_of）。"
    ]


def test_a_branch_is_named_in_chinese_unless_its_label_is_the_authors():
    nodes = step("c", "condition"), step("r", "router"), gives(1)
    assert sentences(wired(*nodes), wired(*nodes, edges="c-yes->r r-yes->end"), "zh") == [
        "把“c”连到了“r”（分支“是”）。",
        "把“r”连到了“end”（分支“yes”）。",
    ]
