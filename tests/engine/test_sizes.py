"""Large values, and work that would grow without end."""

import json
import subprocess
import sys
import time

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso.drivers import value_files
from sayso.drivers.tables import StoredTables
from sayso.drivers.workers.shares import SANDBOXES
from sayso.flow import growth, templates
from sayso.flow.values import loaded, normalise
from sayso.service import runs
from sayso.service.runs import steering, traces
from sayso.store import journal
from tests.support.flows import gives, line, step
from tests.support.processes import eventually
from tests.support.remote import Reply

PEOPLE = [{"id": n, "name": f"客户 {n}", "$file": n % 7, "paid": n / 4} for n in range(12_000)]
ROWS = step("q", "table_query", tables={}, sql="SELECT range AS n, 'City ' || range AS City FROM range(200000)")


@pytest.mark.parametrize("count", [22_000, 200_000], ids=["10 MB", "92 MB"])
def test_a_long_reply_stays_out_of_the_journal(capped, remote, space, count):
    row = json.dumps({"id": 1, "note": "x" * 440}).encode()
    remote.routes["/"] = Reply(b"[" + (row + b",") * (count - 1) + b'{"id": 7}]', headers={"Content-Type": "text/json"})
    facts = gives("{{ [get.status, get.body | length, get.body[-1].id] }}")
    result = capped(line(step("get", "http_request", url=remote.url), facts))
    assert result["output"] == [200, count, 7]
    assert journal.entry(space.store, result["run_id"], "get").output["body"].size > 450 * count


def test_a_large_reply_reads_as_any_other(run, answer, remote, space):
    by_name = {row["name"]: row["id"] for row in PEOPLE} | {str(n): n for n in range(9000)}
    remote.routes["/"] = {"people": PEOPLE, "by_name": by_name, "text": "长" * 300_000, "next": None}
    expected = {
        "{{ get.body.people }}": PEOPLE,
        "{{ get.body.people[11999].name }}|{{ get.body.next }}": "客户 11999|",
        "{{ get.body.people[5:7] | map(attribute='id') | list }}": [5, 6],
        "{{ get.body.people | selectattr('$file', 'eq', 0) | list | length }}": 1715,
        "{{ get.body.people | total('paid') }}": sum(row["paid"] for row in PEOPLE),
        "{{ [get.body.by_name['客户 9'], get.body.by_name.nobody | default(0), get.body.by_name | length] }}": [
            9,
            0,
            21_000,
        ],
        "{{ get.body.text | length }} {{ get.body.text[:2] }}": "300000 长长",
        "{{ [js, py, sums.rows[0].n, each | sum, vars.again | length] }}": [12_000, 11_999, 12_000, 3, 12_000],
    }
    people = "{{ get.body.people }}"
    document = line(
        step("get", "http_request", url=remote.url),
        step("keep", "set_var", values={"again": people}),
        step("js", "function", input=people, code="return ctx.input.length"),
        step("py", "function", language="python", input=people, code="return ctx.input[-1]['id']"),
        step("sums", "table_query", tables={"t": people}, sql="SELECT count(*) AS n FROM t"),
        step("each", "foreach", items=[1, 2], body=line(gives("{{ get.body.people[item].id }}", "one"))),
        step("send", "http_request", method="POST", url=remote.url + "/in", json={"all": people}),
        gives({template: template for template in expected}),
    )
    waiting = run(document)
    assert waiting.status == "confirmation_required", waiting.message
    result = answer(waiting, "confirm")
    assert result.output == expected, result.message
    assert json.loads(remote.calls_to("/in")[0].content) == {"all": PEOPLE}
    shown = next(each for each in traces.trace(space, result.run_id) if each.node == "get").output
    assert shown["body"]["people"][-1] == "… 12,000"


def test_a_secret_is_masked_in_a_large_reply(run, remote, space, home):
    from sayso.store import secrets

    secrets.put(space.store, "KEY", "sesame-0123456789")
    remote.routes["/"] = [*PEOPLE, "sesame-0123456789"]
    asks = step("get", "http_request", url=remote.url, headers={"X-Key": "{{ secrets.KEY }}"})
    assert run(line(asks, gives("{{ get.body[-1] }}"))).output == "••••••"
    assert not any(b"sesame" in path.read_bytes() for path in home.rglob("*.jsonl"))


def test_the_rows_of_a_large_table(capped):
    rows = capped(line(ROWS, gives("{{ q.rows }}")))["output"]
    assert (len(rows), rows[-1]) == (200_000, {"n": 199_999, "City": "City 199999"})


def city_of_each(count):
    each = step("each", "foreach", items=list(range(count)), body=line(gives("{{ q.rows[index].City }}", "one")))
    return line(ROWS, each, gives("{{ each[-1] }}"))


def test_a_row_for_each_of_5000_items(capped):
    assert capped(city_of_each(5000))["output"] == "City 4999"


def test_a_row_for_each_item_reads_each_row_once(run, monkeypatch):
    read, rows = [], StoredTables.rows
    monkeypatch.setattr(StoredTables, "rows", lambda *given: read.append(len(found := rows(*given))) or found)
    assert run(city_of_each(500)).output == "City 499"
    assert sum(read) < 20_000


@pytest.mark.parametrize("doubled", ["{{ previous }}{{ previous }}x", ["{{ previous }}", "{{ previous }}"]])
def test_a_value_that_doubles(capped, doubled):
    result = capped(line(step("again", "loop", max_iterations=40, body=line(gives(doubled, "one")))))
    assert result["errors"][0]["code"] == "TOO_LARGE"


def test_templates_that_blow_up(capped):
    sources = [
        '{{ "x" * 90000000 }}',
        '{{ 9000000000 * "x" }}',
        "{% set a = namespace(s='x') %}{% for i in range(50) %}{% set a.s = a.s ~ a.s %}{% endfor %}",
        "{% set s = 'x' * 100000 %}{{ s | replace('x', s) }}",
        "{{ range(1000000000) | list }}",
        "{% for a in range(999) %}{% for b in range(999) %}{% for c in range(999) %}" + "{% endfor %}" * 3,
        "{% macro again() %}{{ again() }}{% endmacro %}{{ again() }}",
        "{% set a = namespace(v=[]) %}{% for i in range(3000) %}{% set a.v = [a.v] %}{% endfor %}{{ a.v }}",
    ]
    steps = [step(f"n{n}", "set_var", values={"v": each}, on_error="continue") for n, each in enumerate(sources)]
    warnings = capped(line(*steps), megabytes=2000)["warnings"]
    assert [each["code"] for each in warnings] == ["TOO_LARGE"] * len(sources), warnings
    assert "OutOfFuel" not in str(warnings) and "RecursionError" not in str(warnings)


@pytest.mark.parametrize(
    "source",
    ["{{ -a.b * -2 + 1.5 * a['b'] | abs }}", "{{ 2 ** 3 * (a.b * 2) if a.b * 1 > 2 }}", "{{ [a.b * 2] | join(', ') }}"],
)
def test_everyday_templates_need_no_other_process(source):
    environment = templates._renderer.environment
    assert environment.render_str(growth.tamed(source), a={"b": 3}) == environment.render_str(source, a={"b": 3})


def test_a_cross_join_meets_the_limit_on_disk(capped, home, monkeypatch):
    monkeypatch.setenv("SAYSO_TABLE_DISK_MB", "50")
    monkeypatch.setenv("SAYSO_TABLE_MEMORY", "100MB")
    result = capped(line(step("q", "table_query", tables={}, sql="FROM range(1000000) a, range(1000000) b")))
    assert result["errors"][0]["code"] == "TOO_LARGE" and "SAYSO_TABLE_DISK_MB" in result["message"]
    assert not list((home / "files").rglob("work/*"))


def test_endless_functions_leave_a_sandbox_for_another_run(capped_server):
    process, client = capped_server()
    endless = line(step("spin", "function", code="while (true) {}", timeout_s=600))
    batch = line(step("each", "foreach", items=list(range(16)), concurrency=16, body=endless))
    path = "/api/runs/" + client.post("/api/runs", json={"document": batch, "wait": False}).json()["run_id"]
    try:
        eventually(lambda: len(psutil.Process(process.pid).children(recursive=True)) >= SANDBOXES._busy)
        small = line(step("one", "function", code="return 1"), gives("{{ one }}"))
        assert client.post("/api/runs", json={"document": small}).json()["output"] == 1
    finally:
        client.post(f"{path}/stop")
    eventually(lambda: client.get(path).json()["status"] == "stopped")


def test_waiting_for_a_sandbox_is_not_part_of_a_steps_time(start, space, monkeypatch):
    monkeypatch.setattr(SANDBOXES, "_most", 0)
    id = start(line(step("one", "function", code="return 1", timeout_s=0.5)))
    eventually(lambda: id in SANDBOXES._waiting)
    # Longer than its limit. A slow machine only waits longer.
    time.sleep(0.7)
    steering.stop(space, id)
    assert runs.wait(space, id).status == "stopped"


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("python", "def f():\n    return f()\nreturn f()"),
        ("javascript", "const f = () => f(); return f()"),
        ("javascript", "let a = []; for (let i = 0; i < 1500; i++) a = [a]; return a"),
    ],
)
def test_endless_recursion_is_explained(run, language, code):
    message = run(line(step("f", "function", language=language, code=code))).message
    assert "RecursionError" not in message and ("nests" in message)


def test_a_script_that_ran_python_code_exits_cleanly():
    document = line(step("f", "function", language="python", code="print(1)\nreturn 1"))
    subprocess.run([sys.executable, "-c", f"import sayso; assert sayso.run({document!r}).success"], check=True)


_JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=80),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["a", "$", "$value", "字"]), inner),
)


@settings(max_examples=40)
@given(_JSON)
def test_a_stored_value_comes_back_whole(tmp_path_factory, value):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(value_files, "LARGE_BYTES", 50)
        patch.setattr(value_files, "_PAGE_BYTES", 20)
        patch.setattr("sayso.flow.values._REFERENCE_BYTES", 10)
        kept = value_files.keep(normalise(value), tmp_path_factory.getbasetemp() / "run" / "work")
    assert loaded(kept, StoredTables()) == normalise(value)
