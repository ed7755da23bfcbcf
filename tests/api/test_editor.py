import pytest

from sayso.service import workflows
from sayso.store import secrets
from tests.support.flows import asks_for, gives, line, step, wired

ROWS = [{"id": str(9007199254740993000 + number), "amount": number} for number in range(30)]


@pytest.fixture
def review(client):
    def review(document, **rest):
        response = client.post("/api/editor/check", json={"document": document, **rest})
        assert response.status_code == 200, response.text
        return response.json()

    return review


def ledger(column="amount", **rest):
    return line(
        asks_for(file="file"),
        step("orders", "excel_read", path="{{ input.file }}"),
        step("sorted", "table_sort", table="{{ orders }}", column=column),
        gives({"all": ["{{ sorted }}"]}),
        **rest,
    )


@pytest.fixture
def ran(run, folder):
    (folder / "a.csv").write_text("id,amount\n" + "".join(f"{row['id']},{row['amount']}\n" for row in ROWS))
    return run(ledger(name="ledger"), {"file": folder / "a.csv"})


def test_every_prop_of_every_type_has_a_label_in_both_languages(client):
    types = {type["type"]: type for type in client.get("/api/node-types").json()}
    unlabelled = [
        (name, prop)
        for name, type in types.items()
        for schema in (type["props"], *type["props"].get("$defs", {}).values())
        for prop, declared in schema.get("properties", {}).items()
        if set(declared.get("x-label", ())) != {"en", "zh"}
    ]
    assert unlabelled == []
    assert types["approval"]["unlabelled"] == "approved"
    assert (types["http_request"]["can_verify"], types["message_send"]["can_verify"]) == (True, False)


def test_a_node_sees_what_is_upstream_and_open_to_it(review):
    body = line(gives("{{ item.a }}", "inner"))
    document = wired(
        step("limit", "set_var", values={"most": 1}),
        step("private", "function", code="return 1", readers=["aside"]),
        step("aside", "function", code="return 1"),
        step("each", "foreach", items=[{"a": 1}], body=body),
        edges="limit->private private->each private->aside",
    )
    visible = review(document, node="inner")["visible"]
    assert set(visible["names"]) == {"item", "index", "previous", "input", "run", "limit"}
    assert (list(visible["names"]["item"]["fields"]), visible["variables"]) == (["a"], ["most"])
    assert set(review(document)["visible"]["names"]) == {"input", "run", "limit", "aside", "each"}


def test_problems_name_their_prop_in_the_readers_language(client):
    document = line(step("call", "http_request", method="POST"))
    found = client.post("/api/editor/check", json={"document": document}, headers={"Accept-Language": "zh-CN"}).json()
    assert [(each["node"], each["prop"], each["message"][:2]) for each in found["problems"]] == [
        ("call", "url", "缺少")
    ]
    assert found["effects"] == {"call": "irreversible"}


@pytest.mark.parametrize("document", [None, [], {"nodes": 1}, {"nodes": [None, {"id": 1}], "name": {}}])
def test_anything_can_be_checked(review, document):
    assert not review(document, node="gone")["valid"]


def test_a_half_written_node_of_any_type_can_be_checked(review, space):
    unfinished = ("", [""], {"name1": ""}, [{}], "{{ input }}")
    nodes = [
        {"id": f"{name}_{prop}_{number}", "type": name, "props": type.example | {prop: value}}
        for name, type in space.catalog.items()
        for prop in type.specs
        for number, value in enumerate(unfinished)
    ]
    assert set(review({"nodes": nodes})["effects"]) >= {node["id"] for node in nodes}


def test_columns_are_learnt_from_a_run_and_only_warn(review, ran):
    assert review(ledger(), node="sorted")["visible"]["props"]["table"]["columns"] is None
    for found in (review(ledger("Amout"), node="sorted", run_id=ran.run_id), review(ledger("Amout", name="ledger"))):
        assert found["visible"]["names"]["orders"]["columns"] == ["id", "amount"]
        assert found["valid"]
        assert found["warnings"][0]["message"].startswith('Going by the last run: No column "Amout"')


def test_a_run_tells_nothing_of_a_node_that_changed_since(review, ran):
    changed = ledger("other")
    changed["nodes"][1]["props"]["sheet"] = "Another"
    assert review(changed, run_id=ran.run_id)["warnings"] == []


def test_a_steps_tables_come_in_pages(client, ran):
    def page(path, **query):
        return client.get(f"/api/runs/{ran.run_id}/table", params={"path": path, "offset": 27, "limit": 2, **query})

    expected = {"columns": ["id", "amount"], "count": 30, "rows": ROWS[27:29]}
    assert page("orders").json() == expected
    assert page("sorted", at=["inputs", "table"]).json() == expected
    assert page("end", at=["output", "all", "0"]).json() == expected
    assert {page("start").status_code, page("gone").status_code, page("end", at=["output", "x"]).status_code} == {404}


def test_configured_names_carry_what_they_take_and_nothing_else(client, space):
    secrets.put(space.store, "ERP_KEY", "not-for-the-browser")
    workflows.save(space, line(asks_for(amount="number")), name="pay")
    assert client.get("/api/editor/names/secret").json() == [
        {"name": "ERP_KEY", "description": None, "parameters": None}
    ]
    [saved] = client.get("/api/editor/names/workflow").json()
    assert (saved["parameters"]["properties"]["amount"]["type"], saved["parameters"]["required"]) == (
        "number",
        ["amount"],
    )
    tools = {tool["name"]: tool for tool in client.get("/api/editor/names/tool").json()}
    assert "expression" in tools["calculator"]["parameters"]["properties"]


def test_a_schedule_is_previewed_in_the_workflows_zone(client):
    def preview(cron):
        return client.post("/api/editor/schedule", json={"props": {"cron": cron}, "timezone": "Asia/Shanghai"})

    assert [time[10:] for time in preview("30 9 L * *").json()["next_times"]] == ["T09:30:00+08:00"] * 3
    assert preview("soon").status_code == 422


def test_restoring_adds_a_version_and_refuses_a_stale_base(client):
    for value in (1, 2):
        client.put("/api/workflows/月报", json=line(gives(value)))
    assert client.post("/api/workflows/月报/versions/1/restore?base=1").status_code == 409
    assert client.post("/api/workflows/月报/versions/1/restore?base=2").json()["note"] == "Restored version 1"
    assert [version["number"] for version in client.get("/api/workflows/月报/versions").json()] == [3, 2, 1]
    first, second, third = (client.get(f"/api/workflows/月报/versions/{number}").json() for number in (1, 2, 3))
    assert third == first
    [change] = client.post("/api/editor/diff", json={"before": second, "after": third}).json()
    assert change["sentence"] == 'In "end", "Value" went from 2 to 1.'
    missing = ("/api/workflows/月报/versions/4", "/api/workflows/other/versions")
    assert {client.get(path).status_code for path in missing} == {404}
