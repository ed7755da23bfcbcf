"""What nodes see, and what comes out."""

import pytest

from sayso.errors import InvalidError
from sayso.service import workflows
from sayso.service.runs import traces
from tests.support.flows import asks_for, gives, line, step, wired
from tests.support.remote import Reply


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("{{ v.rows }}", [{"n": 0.1}, {"n": 0.2}]),
        ("n={{ v.rows[0].n + v.rows[1].n }} {{ true }} [{{ none }}]", "n=0.3 true []"),
        ("{{ v.rows | total('n') }}", 0.3),
        ("{{ v.rows[0].other | default(7) }}", 7),
        ("{{ input.text }}", "{{ 7 * 7 }}"),
        ("{{ v.rows[0].n }} ", "0.1 "),
        ("{{ v.rows[0] }} }}", '{"n": 0.1} }}'),
        ({"$file": ["secret.key", "x", 1]}, {"$file": ["secret.key", "x", 1]}),
    ],
)
def test_values(run, answer, template, value):
    values = step("v", "set_var", values={"rows": [{"n": 0.1}, {"n": 0.2}]})
    # The question puts everything through the journal first.
    document = line(asks_for(text="text"), values, gives(template), step("q", "ask", question="?"))
    assert answer(run(document, {"text": "{{ 7 * 7 }}"}), "go").output == value


@pytest.mark.parametrize("template", ["{{ f.nme }}", "{{ [f.nme] }}", "{{ f.nme | length }}", "x{{ f.nme }}"])
def test_a_missing_name_is_an_error(run, template):
    result = run(line(step("f", "function", code="return {name: 1}"), gives(template)))
    assert (result.errors[0].code, result.errors[0].node) == ("BAD_REFERENCE", "end")
    assert '"name"?' in result.message


def test_a_template_cannot_change_an_output(run):
    document = line(step("f", "function", code="return [1]"), gives("{{ f.append(2) }}"))
    assert run(document).errors[0].code == "BAD_TEMPLATE"


def test_inputs_as_people_type_them(run):
    document = line(asks_for(n="number", day="date", ok="boolean"), gives("{{ input }}"))
    given = {"n": "１,200.50", "day": "2026年3月1日", "ok": "是"}
    assert run(document, given).output == {"n": 1200.5, "day": "2026-03-01", "ok": True}
    with pytest.raises(InvalidError) as refusal:
        run(document, {"n": "1,5", "day": "2026-02-30", "okk": "1"})
    assert {problem.prop for problem in refusal.value.problems} == {"n", "day", "ok", "okk"}


def test_several_files_are_copied_into_the_run(run, answer, tmp_path):
    paths = [tmp_path / "a" / "day.csv", tmp_path / "b" / "day.csv"]
    for size, path in enumerate(paths):
        path.parent.mkdir()
        path.write_text("x" * size)
    start = step("start", "input", fields=[{"name": "files", "type": "file", "multiple": True}])
    waiting = run(line(start, step("q", "ask", question="?"), gives("{{ input.files }}")), {"files": paths})
    paths[1].unlink()
    assert answer(waiting, "go").output == [{"name": "day.csv", "size": 0}, {"name": "day.csv", "size": 1}]


def test_a_node_sees_only_upstream_writes(run):
    document = wired(
        step("first", "set_var", values={"x": 1}),
        step("second", "set_var", values={"x": 2}),
        step("slow", "wait", seconds=0.05),
        step("f", "function", code="return ctx.vars.x"),
        gives("{{ [f, vars.x] }}"),
        edges="first->second first->slow slow->f f->end second->end",
    )
    assert run(document).output == [1, 2]


@pytest.mark.parametrize(
    ("mode", "merged"),
    [("first", [2]), ("array", [[2], [1]]), ("object", {"b": [2], "a": [1]}), ("concat", [2, 1])],
)
def test_merge_follows_the_order_of_edges(run, mode, merged):
    lists = [step(id, "function", code=f"return [{n}]") for n, id in enumerate("xab")]
    document = wired(
        step("r", "router", value="other"),
        *lists,
        step("m", "merge", mode=mode),
        gives("{{ m }}"),
        edges="r-known->x r-default->a x->m b->m a->m m->end",
    )
    assert run(document).output == merged


def test_a_loop_carries_its_variables_and_is_bounded(run):
    add = step("add", "set_var", values={"sum": "{{ vars.sum + index }}"})
    body = line(add, gives("{{ (previous or 0) + 1 }}", "n"))

    def looped(rounds, **props):
        loop = step("l", "loop", body=body, until="result == 4", max_iterations=rounds, **props)
        return run(line(step("zero", "set_var", values={"sum": 0}), loop, gives("{{ [l, vars.sum] }}")))

    assert looped(4).output == [4, 6]
    cut_short = looped(3)
    assert (cut_short.output, cut_short.warnings[0].code) == ([3, 3], "NOTICE")
    assert looped(3, on_limit="fail").errors[0].code == "LOOP_LIMIT"


def test_a_run_keeps_the_sub_flow_that_it_started_with(space, run, answer):
    workflows.save(space, line(asks_for(n="number"), gives("{{ input.n * 2 }}"), name="inner"))
    call = step("s", "subflow", workflow="inner", inputs={"n": 4})
    waiting = run(line(step("q", "ask", question="?"), call, gives("{{ s }}")))
    workflows.save(space, line(gives("changed"), name="inner"))
    assert answer(waiting, "go").output == 8


def test_a_handled_error_is_a_warning_and_is_traced(space, run, remote):
    remote.routes["/x"] = Reply(status=404)
    get = step("get", "http_request", url=f"{remote.url}/x", on_error="continue", fallback={"n": 0}, retry={"count": 2})
    result = run(line(get, gives("{{ get.n }}")))
    assert (result.status, result.output, result.errors, len(remote.calls)) == ("success", 0, [], 1)
    assert [warning.code for warning in result.warnings] == ["HTTP_ERROR"]
    assert traces.trace(space, result.run_id)[0].inputs == {"url": f"{remote.url}/x"}


def test_a_failed_run_resumes_at_its_failed_step(run, resume, remote):
    remote.routes["/b"] = Reply(status=503)
    second = step("b", "http_request", url=f"{remote.url}/b", retry={"count": 1, "delay_s": 0})
    failed = run(line(step("a", "http_request", url=f"{remote.url}/a"), second, gives("ok")))
    assert failed.steps == {"a": "done", "b": "error", "end": "idle"}
    del remote.routes["/b"]
    assert resume(failed).output == "ok"
    assert [call.path for call in remote.calls] == ["/a", "/b", "/b", "/b"]


def test_the_four_facts_of_a_verdict_are_separate(run):
    checks = [{"name": "holds", "expect": "true"}, {"name": "cannot be made", "expect": "end.n > 0"}]
    verdict = run(line(gives(None), checks=checks)).verdict
    assert (verdict.valid, verdict.completed, verdict.outputs_present, verdict.accepted) == (True, True, False, False)
    assert [check.passed for check in verdict.checks] == [True, False]
