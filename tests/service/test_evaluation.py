import csv
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest

from sayso.errors import RequestError
from sayso.service import runs, workflows
from sayso.service.evaluation import batches, data_sets, reports
from sayso.service.evaluation.batches import EvaluationPlan
from sayso.service.publishing import releases
from sayso.service.publishing.options import Options
from sayso.service.runs import traces
from sayso.store import evaluations
from tests.support.flows import asks_for, gives, line, step, wired
from tests.support.models import failing, scripted  # noqa: F401
from tests.support.processes import eventually

DOUBLE = line(asks_for(n="number"), gives("{{ input.n * 2 }}"))
ECHO = line(asks_for(text="text"), gives("{{ input.text }}"))


@pytest.fixture
def prepare(space, tmp_path):
    """Saves the document as "job", and the rows as its data set "cases"."""

    def prepare(document, *rows):
        workflows.save(space, document, name="job")
        with (tmp_path / "cases.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
        return data_sets.from_spreadsheet(space, "job", "cases", tmp_path / "cases.csv", is_local=True)

    return prepare


def begin(space, *scorers, **plan):
    listed = [dict(zip(("kind", "value"), each.split("=", 1), strict=False)) for each in scorers]
    return batches.start(space, "job", EvaluationPlan(data_set="cases", scorers=listed, **plan)).id


def evaluate(space, *scorers, **plan):
    return reports.cases(space, batches.finish(space, begin(space, *scorers, **plan)).id)


def passes(cases):
    return [case.passed for case in cases]


def test_each_case_is_scored_and_links_to_its_trace(space, prepare):
    prepare(DOUBLE, ["N", "期望"], [1, 2], [0.35, 0.7], [3, 7], ["", 1])
    cases = evaluate(space)
    assert passes(cases) == [True, True, False, False]
    assert traces.trace(space, cases[2].run_id)[-1].output == 6
    assert "required" in cases[3].error
    assert reports.newest(space, "job")[0].pass_rate == 0.5


@pytest.mark.parametrize(
    ("scorer", "expected"),
    [
        ("exact", [True, False, False]),
        ("contains", [True, True, True]),
        ("contains=退款", [False, True, False]),
        (r"regex=^\d+$", [False, False, True]),
        ("expression=output | length > row.least and input.text == output", [True, True, False]),
        ("checks", [True, True, False]),
    ],
)
def test_scorers(space, prepare, scorer, expected):
    checked = ECHO | {"checks": [{"name": "words", "expect": "result != '007'"}]}
    prepare(checked, ["text", "expected", "least"], ["paid", "paid", 1], ["已退款 OK", "ok", 1], ["007", "7", 5])
    assert passes(evaluate(space, scorer)) == expected


def test_exact_reads_a_cell_as_json_when_the_output_is_not_text(space, prepare):
    prepare(
        line(asks_for(n="number"), gives({"n": ["{{ input.n + 0.2 }}"]})),
        ["n", "expected"],
        [0.1, '{"n": [0.3]}'],
        [1, "{}"],
    )
    assert passes(evaluate(space, "exact")) == [True, False]


@pytest.mark.parametrize("scorer", ["exact", "checks", "regex=(", "expression", "expression=outptu > 1", "judge"])
def test_a_scorer_that_cannot_work_is_refused_before_anything_runs(space, prepare, scorer):
    prepare(DOUBLE, ["n"], [1])
    with pytest.raises(RequestError, match="BAD_SCORER"):
        begin(space, scorer)


def test_a_sheet_needs_its_columns_and_some_rows(prepare):
    with pytest.raises(RequestError, match='no column for the input "n"'):
        prepare(DOUBLE, ["m"], [1])
    with pytest.raises(RequestError):
        prepare(DOUBLE, ["n"])


def test_it_rehearses_and_rejects_approvals_unless_told_to_run_for_real(space, prepare, remote):
    document = wired(
        asks_for(n="number"),
        step("log", "http_request", method="POST", url=f"{remote.url}/log", fallback={}),
        step("ok", "approval", title="Pay?"),
        step("pay", "http_request", method="POST", url=f"{remote.url}/pay"),
        gives("declined"),
        edges="start->log log->ok ok-approved->pay ok-rejected->end",
    )
    prepare(document, ["n", "expected"], [1, "declined"])
    assert passes(evaluate(space, "exact", "expression=withheld[0].node == 'log'")) == [True]
    assert remote.calls == []
    assert passes(evaluate(space, rehearse=False)) == [True]
    assert [call.path for call in remote.calls] == ["/log"]


def test_a_run_that_fails_or_waits_for_a_person_fails_its_case(space, prepare):
    document = wired(
        asks_for(n="number"),
        step("one", "condition", expression="input.n == 1"),
        step("who", "ask", question="Who?"),
        step("bad", "function", code="throw new Error('no')"),
        edges="start->one one-yes->who one-no->bad",
    )
    prepare(document, ["n"], [1], [2])
    asked, failed = evaluate(space, "expression=true", rehearse=False)
    assert passes([asked, failed]) == [False, False]
    assert "Who?" in asked.error and "Error: no" in failed.error
    assert runs.result(space, asked.run_id).status == "stopped"


def test_cancelled_and_resumed_by_two_processes_each_case_is_judged_once(cli, space, prepare, remote, scripted):  # noqa: F811
    scripted.say({"reason": "Fine.", "passed": True})
    go_on = threading.Event()
    remote.routes["/get"] = lambda call: int(call.query["n"][0]) < 4 or go_on.wait(60)
    get = step("get", "http_request", url=f"{remote.url}/get", query={"n": "{{ input.n }}"})
    prepare(line(asks_for(n="number"), get, gives("ok")), ["n"], *([n] for n in range(12)))
    id = begin(space, "judge=It says ok.", concurrency=2)
    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(batches.finish, space, id)
        eventually(lambda: len(remote.calls) == 6 and reports.report(space, id).passed == 4)
        batches.cancel(space, id)
        assert (working.result().status, working.result().pass_rate) == ("cancelled", None)
    assert len(runs.newest(space)) == 6 and len(runs.newest(space, status="paused")) == 2
    go_on.set()
    space.close()
    assert [process.wait() for process in [cli.start("evaluation", "resume", id) for _ in range(2)]] == [0, 0]
    assert len(runs.newest(space)) == len(scripted.requests) == 12


def test_a_case_claimed_by_a_dead_process_is_taken_over(space, prepare):
    prepare(DOUBLE, ["n", "expected"], [1, 2])
    id = begin(space)
    evaluations.change_unscored(space.store, evaluations.cases_of(space.store, id)[0], {}, claimed_by="gone")
    assert batches.finish(space, id).pass_rate == 1


def test_storage_that_is_slow_to_answer_does_not_stall_it(space, prepare, monkeypatch):
    save = step("save", "excel_write", table=[{"n": "{{ input.n }}"}], path="n.csv")
    prepare(line(asks_for(n="number"), save, step("who", "ask", question="Who?")), ["n"], [1])
    monkeypatch.setattr("sayso.store.mirror.pull", lambda *_: time.sleep(0.4))
    id = begin(space, "expression=true", rehearse=False)
    eventually(lambda: not batches.advance_evaluations(space))
    assert "Who?" in reports.cases(space, id)[0].error


def test_a_judge_that_is_down_fails_no_case(space, prepare, scripted):  # noqa: F811
    scripted.say(failing(401))
    prepare(ECHO, ["text", "expected"], ["It is paid.", "Paid"])
    halted = batches.finish(space, begin(space, "judge"))
    assert (halted.status, halted.failed) == ("cancelled", 0) and "judge" in halted.error
    scripted.say({"reason": "It differs.", "passed": False})
    batches.finish(space, batches.resume(space, halted.id).id)
    assert [(each.passed, each.reason) for each in reports.cases(space, halted.id)[0].scores] == [
        (False, "It differs.")
    ]
    assert "It is paid." in str(scripted.requests[-1]) and len(runs.newest(space)) == 1


def test_past_runs_become_cases_with_their_files(space, tmp_path):
    workflows.save(space, line(asks_for(f="file"), gives("{{ input.f.size }}")), name="job")
    for content in ("ab", "cd", "cd", "xyz"):
        (tmp_path / "in.txt").write_text(content)
        runs.wait(
            space, runs.start(space, workflows.pin_saved(space, "job"), {"f": runs.local_file(tmp_path / "in.txt")})
        )
    (tmp_path / "in.txt").unlink()
    assert data_sets.from_runs(space, "job", "cases").count == 3
    assert [(case.expected, case.passed) for case in evaluate(space)] == [(3, True), (2, True), (2, True)]


def test_two_versions_compare_case_by_case_and_the_gate_holds_the_worse_back(space, prepare):
    rows = ["n", "expected"], [0, 0], [2, 4], [3, 6], [4, 16], [5, 0]
    prepare(DOUBLE, *rows)
    releases.set_options(space, "job", Options(gate={"data_set": "cases", "min_pass_rate": 0.6}))
    with pytest.raises(RequestError, match="Evaluate it first"):
        releases.publish(space, "job")
    first = batches.finish(space, begin(space)).id
    assert releases.publish(space, "job").version == 1
    workflows.save(space, line(asks_for(n="number"), gives("{{ input.n ** 2 or 1 }}")), name="job")
    compared = reports.compare(space, first, batches.finish(space, begin(space)).id)
    assert [(pair.change, pair.after.inputs["n"]) for pair in compared.cases] == [
        ("broken", 0), ("broken", 3), ("mended", 4), ("changed", 5), ("same", 2)
    ]  # fmt: skip
    with pytest.raises(RequestError, match=r"40\.0%"):
        releases.publish(space, "job")
    prepare(DOUBLE, *rows, [6, 12])
    with pytest.raises(RequestError, match="Evaluate it first"):
        releases.publish(space, "job", version=1)


def test_over_http_the_server_does_the_work_and_cells_reach_only_allowed_folders(client, space, folder, tmp_path):
    client.put("/api/workflows/job", json=line(asks_for(f="file"), gives("{{ input.f.size }}")))

    def put(path):
        path.write_text("abc")
        upload = client.post("/api/uploads", files={"file": ("c.csv", f"f,expected\n{path},3\n")}).json()["id"]
        return client.put("/api/workflows/job/data-sets/cases", json={"upload": upload}).json()

    assert put(tmp_path / "private.txt")["code"] == "PATH_NOT_ALLOWED"
    assert put(folder / "shared.txt")["count"] == 1
    address = (
        "/api/evaluations/" + client.post("/api/workflows/job/evaluations", json={"data_set": "cases"}).json()["id"]
    )
    client.post(f"{address}/cancel")
    batches.advance_evaluations(space)
    assert runs.newest(space) == []
    client.post(f"{address}/resume")
    eventually(lambda: batches.advance_evaluations(space) or client.get(address).json()["status"] == "done")
    assert client.get(f"{address}/cases").json()[0]["passed"]
    client.post("/api/workflows/job/rename", json={"name": "new"})
    assert [len(client.get(f"/api/workflows/new/{part}").json()) for part in ("data-sets", "evaluations")] == [1, 1]


def test_text_in_a_sheet_stays_as_it_is_written(space, prepare):
    prepare(ECHO, ["text", "expected"], ["15%", "15%"], ["1.10", "1.10"], ["1.10", "1.1"])
    cases = evaluate(space)
    assert [(case.output, case.passed) for case in cases] == [("15%", True), ("1.10", True), ("1.10", False)]


@pytest.mark.parametrize("format", ["xlsx", "xls", "ods"])
def test_a_workbooks_figures_are_taken_as_they_are_shown(space, prepare, tmp_path, saved_by_libreoffice, format):
    prepare(ECHO, ["text"], ["replaced"])
    book = openpyxl.Workbook()
    book.active.append(["text"])
    for number, shown_as in [(0.15, "0%"), (1.1, "0.00"), (0.154, "0%")]:
        book.active.append([number])
        book.active.cell(book.active.max_row, 1).number_format = shown_as
    book.save(tmp_path / "cases.xlsx")
    sheet = saved_by_libreoffice(tmp_path / "cases.xlsx", format)
    data_sets.from_spreadsheet(space, "job", "cases", sheet)
    assert [case.output for case in evaluate(space, "exact=15%")] == ["15%", "1.10", "0.154"]


def test_an_outage_of_the_model_scores_nothing_and_is_resumed(space, prepare, scripted):  # noqa: F811
    prepare(
        line(asks_for(text="text"), step("say", "agent", prompt="Hi"), gives("{{ say }}")),
        ["text", "expected"],
        ["a", "Yes"],
    )
    scripted.say(failing(401, "bad key"), "Yes")
    report = batches.finish(space, begin(space))
    assert (report.status, report.failed) == ("cancelled", 0) and "model" in report.error
    batches.resume(space, report.id)
    assert batches.finish(space, report.id).pass_rate == 1
