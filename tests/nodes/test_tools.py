import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from sayso.errors import RequestError, StepError
from sayso.service.settings import skills, tools
from tests.support.flows import gives, line, step
from tests.support.processes import eventually, unused_port
from tests.support.remote import Reply

REFERENCE = shutil.which("mcp-server-everything")
needs_reference = pytest.mark.skipif(not REFERENCE, reason="npm install -g @modelcontextprotocol/server-everything")


def using(tool, /, **arguments):
    return line(step("it", "tool", tool=tool, arguments=arguments), gives("{{ it }}"))


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("0.1 + 0.2", 0.3),
        ("round(2.675, 2)", 2.68),
        ("（1200 − 200）× 13%", 130),
        ("2^64", 18446744073709551616),
        ("5² + 17 % 5", 27),
        ("sum([1, 2, 3]) / max(2, 4) =", 1.5),
    ],
)
def test_the_calculator_works_in_decimal(run, expression, value):
    assert run(using("calculator", expression=expression)).output == value


@pytest.mark.parametrize("expression", ["1/0", "9^9^9", "1,200 + 1", "__import__('os')", "True + 1", "sqrt(-1)", ""])
def test_the_calculator_refuses_what_has_no_value(run, expression):
    assert run(using("calculator", expression=expression)).errors[0].code == "BAD_ARGUMENTS"


def test_dates_keep_to_the_end_of_the_month(run):
    found = run(
        using("date_time", date="2028-01-31", add_months="1", until="2028-03-10", timezone="Asia/Shanghai")
    ).output
    assert (found["date"], found["weekday"], found["days_until"]) == ("2028-02-29", "Tuesday", 10)


def test_code_and_sql_run_in_their_sandboxes(run):
    assert run(using("run_code", code="return sum(ctx.input)", input=[1, 2])).output == 3
    rows = [{"amount": 2}, {"amount": 5}]
    found = run(using("table_query", sql="SELECT sum(amount) AS total FROM t", tables={"t": rows})).output
    assert found["rows"] == [{"total": 7}]


def test_a_placeholder_in_a_tools_sql_is_a_value(run):
    sql = """SELECT * FROM t WHERE name = '{{ "x' OR 'a' = 'a" }}' OR name = {{ "O'Brien" }}"""
    found = run(using("table_query", sql=sql, tables={"t": [{"name": "O'Brien"}, {"name": "Li"}]})).output
    assert found["rows"] == [{"name": "O'Brien"}]


def test_a_built_in_tool_gets_no_secret_and_no_data_as_code(problems):
    assert list(problems(using("run_code", code="return 1", input="{{ secrets.KEY }}"))) == [("NOT_VISIBLE", "it")]
    assert "ctx.input" in problems(using("run_code", code="return '{{ run.id }}'"))["BAD_PROP", "it"]


def test_the_checker_knows_a_tools_arguments(problems):
    assert "expression" in problems(using("calculator"))["BAD_PROP", "it"]
    assert 'Did you mean "add_days"' in problems(using("date_time", add_day=1))["BAD_PROP", "it"]
    assert "whole number" in problems(using("date_time", add_days="soon"))["BAD_PROP", "it"]
    assert problems(using("date_time", add_days="{{ 1 + 1 }}")) == {}


def test_an_unknown_tool_fails_before_anyone_is_asked(run):
    result = run(using("calculater"))
    assert result.errors[0].code == "UNKNOWN_TOOL"
    assert 'Did you mean "calculator"' in result.errors[0].message


@needs_reference
def test_the_reference_server_over_stdio(space, run):
    settings = {"command": REFERENCE, "environment": {"API_KEY": "key-0123456789"}}
    found = {tool.name: tool for tool in tools.save_source(space, "demo", "mcp_stdio", settings)}
    assert found["demo__get-sum"].parameters["required"] == ["a", "b"]
    result = run(
        line(
            step("sum", "tool", tool="demo__get-sum", arguments={"a": "2", "b": 3}),
            step("image", "tool", tool="demo__get-tiny-image"),
            step("env", "tool", tool="demo__get-env"),
            gives(["{{ sum }}", "{{ image.files[0].name }}", "{{ env }}"]),
        ),
        consent=True,
    )
    total, image, environment = result.output
    assert "5" in total
    assert image == "image.png"
    assert json.loads(environment)["API_KEY"] == "••••••"
    assert "SAYSO_HOME" not in environment


@needs_reference
def test_the_reference_server_over_http(space, run):
    port = unused_port()
    with subprocess.Popen([REFERENCE, "streamableHttp"], env=os.environ | {"PORT": str(port)}) as server:

        def listens():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        try:
            eventually(listens)
            tools.save_source(space, "demo", "mcp_http", {"url": f"http://127.0.0.1:{port}/mcp"})
            assert "你好" in run(using("demo__echo", message="你好"), consent=True).output
        finally:
            server.kill()
    assert run(using("demo__echo", message="again"), consent=True).errors[0].code == "CONNECTION_FAILED"


@pytest.fixture
def ledger(space, tmp_path):
    script, path = Path(__file__).with_name("ledger_mcp.py"), tmp_path / "ledger"
    settings = {"command": sys.executable, "arguments": ["-P", str(script)], "environment": {"LEDGER": str(path)}}
    tools.save_source(space, "books", "mcp_stdio", settings)
    return path


def test_only_a_tool_declared_read_only_runs_without_consent(space, ledger, run, answer):
    assert {tool.name: tool.effect for tool in tools.tools(space) if tool.source} == {
        "books__entries": "read",
        "books__pay": "irreversible",
    }
    assert [each.node for each in run(using("books__pay", order="A1"), rehearse=True).withheld] == ["it"]
    waiting = run(using("books__pay", order="A1"))
    assert waiting.status == "confirmation_required"
    assert ledger.with_suffix(".starts").read_text() == "started\n"
    assert answer(waiting, "confirm").status == "success"
    assert run(using("books__entries")).output == {"result": ["A1"]}


def test_a_server_that_dies_in_a_call_is_not_called_again(ledger, run):
    pay = step("pay", "tool", tool="books__pay", arguments={"order": "A2", "then_die": True}, retry={"count": 2})
    result = run(line(pay), consent=True)
    assert (result.status, result.errors[0].code) == ("waiting_human", "OUTCOME_UNKNOWN")
    assert ledger.read_text() == "A2\n"


def test_a_server_that_does_not_start_is_explained_and_not_saved(space):
    with pytest.raises(StepError, match="no licence"):
        tools.save_source(
            space, "bad", "mcp_stdio", {"command": sys.executable, "arguments": ["-c", "exit('no licence')"]}
        )
    assert tools.sources(space) == []


SHOP = """
openapi: 3.0.3
servers: [{url: /v1}]
paths:
  /orders/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    get:
      operationId: getOrder
      parameters:
        - {name: country, in: query, schema: {type: string, enum: [NO, SE]}}
        - {name: tags, in: query, schema: {type: array, items: {type: string}}}
        - name: slot
          in: query
          schema:
            type: string
            enum:
              - 12:30
              - 010
        - {name: where, in: query, style: deepObject, schema: {type: object}}
        - {name: X-Key, in: header, required: true, schema: {type: string}}
  /orders:
    post:
      summary: Place an order
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
components:
  schemas:
    Order:
      type: object
      required: [id, quantity]
      properties:
        id: {type: string, readOnly: true}
        quantity: {type: integer}
        parent: {$ref: "#/components/schemas/Order"}
"""


@pytest.fixture
def shop(space, remote):
    remote.routes["/openapi.yaml"] = SHOP.encode()
    settings = {"document_url": f"{remote.url}/openapi.yaml", "headers": "X-Key=shop-key-123456"}
    tools.save_source(space, "shop", "openapi", settings)
    return remote


def test_an_operation_puts_each_argument_in_its_place(shop, run):
    shop.routes["/v1/orders/a%2Fb%3F"] = lambda call: {"key": call.headers["X-Key"]}
    assert run(using("shop__getOrder", id="a/b?", country="NO", tags=["x", "y&z"])).output == {"key": "••••••"}
    assert shop.calls[-1].query == {"country": ["NO"], "tags": ["x", "y&z"]}
    assert run(using("shop__getOrder", id="..")).errors[0].code == "BAD_ARGUMENTS"
    assert run(using("shop__getOrder", id="1", where={"state": "paid"})).success
    assert shop.calls[-1].query == {"where[state]": ["paid"]}
    assert all(run(using("shop__getOrder", id="1", slot=slot)).success for slot in ("12:30", "010"))


def test_an_apis_keys_do_not_go_to_another_host_that_keeps_its_description(space, shop):
    settings = {"document_url": f"{shop.url}/openapi.yaml", "url": "https://shop.example", "query": "key=0123456789"}
    tools.save_source(space, "shop", "openapi", settings)
    assert [(call.headers["X-Key"], call.query) for call in shop.calls] == [("shop-key-123456", {}), (None, {})]


def test_an_operation_that_changes_something_is_sent_once(shop, run, answer):
    shop.routes["/v1/orders"] = Reply({}, 503)
    waiting = run(using("shop__post_orders", body={"quantity": "2"}))
    assert waiting.status == "confirmation_required"
    assert answer(waiting, "confirm").errors[0].code == "OUTCOME_UNKNOWN"
    assert [call.json for call in shop.calls_to("/v1/orders")] == [{"quantity": 2}]


def test_an_imported_schema_feeds_the_checker(shop, problems):
    assert "body.quantity" in problems(using("shop__post_orders", body={}))["BAD_PROP", "it"]


def test_swagger_2(space, remote, run, tmp_path):
    form = [{"name": "note", "in": "formData", "type": "string"}, {"name": "ids", "in": "query", "type": "array"}]
    paths = {"/notes": {"post": {"operationId": "添加", "parameters": form}}}
    document = {"swagger": "2.0", "host": remote.url[7:], "schemes": ["http"], "basePath": "/api", "paths": paths}
    (tmp_path / "api.json").write_text(json.dumps(document), encoding="utf-8-sig")
    [tool] = tools.save_source(space, "old", "openapi", {}, tmp_path / "api.json")
    assert tool.name.isascii()
    assert run(using(tool.name, note="a&b", ids=[1, 2]), consent=True).success
    assert (remote.calls[0].path, remote.calls[0].query, remote.calls[0].content) == (
        "/api/notes",
        {"ids": ["1,2"]},
        b"note=a%26b",
    )


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("<html>: a: b", "not JSON or YAML"),
        ("title: x", '"paths"'),
        ('{"openapi": "3.0.0", "paths": {"/a": {"get": 1}}}', "breaks the format"),
        ("openapi: 3.0.0\npaths: {/a: {get: {}}}", 'Set "url"'),
        ("openapi: 3.0.0\npaths: {/a: {$ref: other.yaml}}", "another file"),
    ],
)
def test_a_bad_openapi_file_is_explained(space, tmp_path, content, said):
    (tmp_path / "api.yaml").write_text(content)
    with pytest.raises(RequestError, match=said):
        tools.save_source(space, "api", "openapi", {}, tmp_path / "api.yaml")


def test_a_skill_is_read_on_demand_and_grants_no_tool(space, run, problems, tmp_path):
    (tmp_path / "refunds" / "notes").mkdir(parents=True)
    front = "---\r\ndescription: 处理退款\r\nallowed-tools: calculator, date_time\r\n---\r\nSee notes/fees.md."
    (tmp_path / "refunds" / "SKILL.md").write_bytes(front.encode("utf-8-sig"))
    (tmp_path / "refunds" / "notes" / "fees.md").write_text("The fee is 3%.")
    added = skills.add(space, Path(shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "refunds")))
    assert (added.name, added.description, added.files) == ("refunds", "处理退款", ["SKILL.md", "notes/fees.md"])
    assert run(using("read_skill", skill="refunds", file="notes/fees.md")).output == "The fee is 3%."
    assert run(using("read_skill", skill="refunds", file="../secret.key")).errors[0].code == "FILE_NOT_FOUND"
    agent = step("it", "agent", prompt="Refund it.", skills=["refunds"], tools=["calculator"])
    assert "date_time" in problems(line(agent))["MISSING_TOOL", "it"]


def test_a_real_api_is_imported_from_its_own_description(space, server, run, tmp_path, api_app):
    (tmp_path / "sayso.json").write_text(json.dumps(api_app.openapi()))
    settings = {"url": server.url, "headers": {"Authorization": f"Bearer {server.token}"}}
    tools.save_source(space, "self", "openapi", settings, tmp_path / "sayso.json")
    assert run(using("self__put_knowledge", name="手册", body={"description": "Rules"}), consent=True).success
    assert [base["name"] for base in run(using("self__list_knowledge")).output] == ["手册"]


def test_the_items_of_a_batch_share_one_server(ledger, run):
    body = line(step("pay", "tool", tool="books__pay", arguments={"order": "{{ item }}"}))
    assert run(line(step("each", "foreach", items=[1, 2, 3, 4], concurrency=4, body=body)), consent=True).success
    assert sorted(ledger.read_text().split()) == ["1", "2", "3", "4"]
    assert ledger.with_suffix(".starts").read_text() == "started\n" * 2


@pytest.mark.parametrize(
    ("declared", "value", "query"),
    [
        ({"content": {"application/json": {"schema": {"type": "object"}}}}, {"a": [1]}, {"p": ['{"a":[1]}']}),
        ({"content": {"application/json": {"schema": {"type": "array"}}}}, ["a", "b"], {"p": ['["a","b"]']}),
        ({"explode": False}, {"a": 1, "b": "x"}, {"p": ["a,1,b,x"]}),
        ({"explode": False}, [1, 2], {"p": ["1,2"]}),
        ({"style": "pipeDelimited"}, [1, 2], {"p": ["1|2"]}),
        ({"style": "pipeDelimited", "explode": True}, [1, 2], {"p": ["1", "2"]}),
        ({"style": "spaceDelimited"}, [1, 2], {"p": ["1 2"]}),
        ({}, {"a": 1}, {"a": ["1"]}),
    ],
)
def test_a_parameter_is_written_in_its_declared_style(space, remote, run, declared, value, query):
    operation = {"operationId": "find", "parameters": [{"name": "p", "in": "query", **declared}]}
    remote.routes["/api.json"] = {"openapi": "3.1.0", "paths": {"/find": {"get": operation}}}
    tools.save_source(space, "shop", "openapi", {"document_url": f"{remote.url}/api.json"})
    assert run(using("shop__find", p=value)).success
    assert remote.calls[-1].query == query


class Till:
    """An MCP server with sessions, which turns the next calls away as `refusals` says."""

    def __init__(self, remote):
        self.sessions, self.paid, self.refusals = 0, 0, []
        remote.routes["/mcp"] = self.serve

    def serve(self, call):
        if call.method != "POST":
            return Reply(b"", 405)
        answer = {"jsonrpc": "2.0", "id": call.json.get("id")}
        match call.json["method"]:
            case "initialize":
                self.sessions += 1
                about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "till", "version": "1"}}
                result = {"protocolVersion": "2025-06-18", **about}
                return Reply(answer | {"result": result}, headers={"Mcp-Session-Id": str(self.sessions)})
            case "tools/list":
                return answer | {"result": {"tools": [{"name": "pay", "inputSchema": {"type": "object"}}]}}
            case "tools/call" if self.refusals:
                return Reply(b"", self.refusals.pop(0))
            case "tools/call":
                self.paid += 1
                return answer | {"result": {"content": [{"type": "text", "text": "paid"}]}}
        return Reply(b"", 400 if answer["id"] is not None else 202)


@pytest.mark.parametrize(
    ("status", "codes", "paid", "sessions"),
    [(404, [], 1, 2), (401, ["TOOL_FAILED"], 0, 1), (429, ["RATE_LIMITED"], 0, 1), (500, ["OUTCOME_UNKNOWN"], 0, 1)],
)
def test_a_call_that_is_turned_away_is_no_unknown_outcome(space, remote, run, status, codes, paid, sessions):
    till = Till(remote)
    tools.save_source(space, "till", "mcp_http", {"url": f"{remote.url}/mcp"})
    till.sessions, till.refusals = 0, [status]
    result = run(using("till__pay"), consent=True)
    assert ([error.code for error in result.errors], till.paid, till.sessions) == (codes, paid, sessions)


def test_an_mcp_server_gets_a_fresh_token(space, remote, run, authority):
    till = Till(remote)

    def guarded(call):
        if call.method == "POST" and call.json["method"] == "tools/call" and len(authority.grants) == 1:
            authority.live.clear()
        return till.serve(call) if authority.accepts(call) else Reply(b"", 401)

    remote.routes["/mcp"] = guarded
    authority.connect(space, remote.url)
    tools.save_source(space, "till", "mcp_http", {"url": f"{remote.url}/mcp", "connection": "erp"})
    assert (run(using("till__pay"), consent=True).output, till.paid, len(authority.grants)) == ("paid", 1, 2)
