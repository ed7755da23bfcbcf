"""The walker against a plain sequential model of the contract, on random graphs."""

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sayso.service.runs.traces import trace
from tests.support.flows import step

LABELS = {"condition": ["yes", "no"], "approval": ["approved", "rejected"]}


@st.composite
def graphs(draw):
    """Nodes in an order that edges follow, each with the label that it will choose."""
    nodes, edges, chosen = [], [], {}
    for number in range(draw(st.integers(1, 9))):
        id, kind = f"n{number}", draw(st.sampled_from(["merge", "merge", "wait", "condition", "approval"]))
        if kind in LABELS:
            chosen[id] = draw(st.sampled_from(LABELS[kind]))
        props = {
            "merge": {"mode": "object"},
            "wait": {"seconds": draw(st.sampled_from([0, 0.002, 0.01]))},
            "condition": {"expression": str(chosen.get(id) == "yes")},
            "approval": {"title": id},
        }[kind]
        for source in draw(st.lists(st.sampled_from(nodes), max_size=3, unique_by=lambda n: n["id"])) if nodes else []:
            label = draw(st.sampled_from(LABELS.get(source["type"], [None])))
            edges.append({"from": source["id"], "to": id, "label": label})
        nodes = [*nodes, step(id, kind, **props)]
    for id in [id for id, label in chosen.items() if label == "rejected"]:
        nodes.append(step(f"{id}_declined", "merge", mode="object"))
        edges.append({"from": id, "to": f"{id}_declined", "label": "rejected"})
    return {"nodes": nodes, "edges": draw(st.permutations(edges))}, chosen


def model(document, chosen):
    """For each node that runs, the nodes behind its live incoming edges."""
    ran = {}
    for node in document["nodes"]:
        incoming = [edge for edge in document["edges"] if edge["to"] == node["id"]]
        live = [edge["from"] for edge in incoming if edge["from"] in ran and edge["label"] == chosen.get(edge["from"])]
        if live or not incoming:
            ran[node["id"]] = live
    return ran


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(graphs(), st.randoms(use_true_random=False))
def test_the_same_nodes_run_once_whatever_the_timing_and_the_order_of_answers(space, run, answer, graph, random):
    document, chosen = graph
    expected = model(document, chosen)
    result, asked = run(document | {"nodes": document["nodes"][::-1]}), []
    while result.next_actions:
        question = random.choice(sorted(result.next_actions, key=lambda question: question.node))
        asked.append(question.node)
        result = answer(result, "approve" if chosen[question.node] == "approved" else "reject", question_id=question.id)
    assert result.status == "success"
    assert result.steps == {node["id"]: "done" if node["id"] in expected else "skipped" for node in document["nodes"]}
    assert len(asked) == len(set(asked))
    steps = {traced.node: traced for traced in trace(space, result.run_id)}
    for id, sources in expected.items():
        assert all(steps[source].ended_at <= steps[id].started_at for source in sources)
        if steps[id].type == "merge":
            assert (list(steps[id].output), steps[id].attempts) == (sources, 1)
