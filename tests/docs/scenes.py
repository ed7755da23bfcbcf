"""What a page takes for granted, and what should be so once it has been followed. Most pages need no scene."""

import asyncio
import json
import os
import re
import shlex
import sqlite3
import sys
import time
import tomllib
from contextlib import closing, contextmanager
from functools import cache

import httpx2
import openpyxl

from sayso.examples.back_office import BackOffice
from sayso.service import runs, workflows
from sayso.service.evaluation import batches, reports
from sayso.service.library import demo
from sayso.text import language
from tests.docs.pages import ROOT, examples_on, text_of
from tests.support.flows import asks_for, gives, line, step
from tests.support.team import GREETER, key_for, publish

SCENES = {}
ORDERS = "Region,Country,Description,Quantity,UnitPrice,Amount\nEast,Spain,lamp,2,5,10\nWest,Chile,desk,1,80,80\n"


def scene(*pages):
    return lambda setting: SCENES.update(dict.fromkeys(pages, contextmanager(setting)))


def refunds(reader):
    pay = step("pay", "http_request", method="POST", url=f"{reader.remote.url}/pay", json={"no": "{{ input.order }}"})
    return line(asks_for(order="text"), pay, gives("refunded {{ input.order }}"), name="refunds")


@scene("first-workflow.md", "first-workflow.zh-CN.md")
def first_workflow(reader):
    language.set("zh" if "zh" in reader.page else "en")
    reader.follow(examples_on(reader.page)[0])
    request = re.search(r"^> (.*)", text_of(reader.page), re.MULTILINE)[1]
    confirm, run = ("确认", "运行") if "zh" in reader.page else ("confirm", "run it")
    reader.sayso("chat", "--file", "orders.csv", typed=f"{request}\n{confirm}\n{run}\n")
    said = runs.newest(reader.space)[0]
    assert said.verdict.accepted and said.artifacts.files[0].endswith(".xlsx")
    yield
    assert sorted(said.output["rows"], key=str) == sorted(runs.newest(reader.space)[0].output, key=str)


@scene("agents.md")
def agents(reader):
    (reader.folder / "src").symlink_to(ROOT / "src")
    yield
    assert reader.results[0]["output"] == "Done."


@scene("api.md")
def api(reader):
    for example in examples_on("first-workflow.md"):
        if example.file:
            reader.write(example.file, example.text)
    reader.replaced["UPLOAD_ID"] = lambda: json.loads(reader.printed)["id"]
    yield


@scene("connections.md", "connections.zh-CN.md")
def connections(reader):
    reader.typed["connection add"] = "a-bearer-token\n"
    reader.remote.routes["/api/orders"] = lambda call: {
        "data": [{"id": 1}],
        "meta": {"next": None if "cursor" in call.query else "b"},
    }
    yield
    assert reader.results[0]["output"] == 2


@scene("databases.md")
def databases(reader):
    with closing(sqlite3.connect("erp.db")) as erp:
        erp.executescript("CREATE TABLE orders (placed_on); INSERT INTO orders VALUES ('2026-02-01'), ('2026-04-01');")
    reader.typed["database add"] = f"sqlite:///{reader.folder / 'erp.db'}"
    yield
    assert reader.results[0]["output"] == 1


@scene("evaluation.md")
def evaluation(reader):
    kind = "{{ 'hardware' if 'printer' in input.ticket else 'billing' }}"
    workflows.save(reader.space, line(asks_for(ticket="text"), gives(kind), name="triage"))
    book = openpyxl.Workbook()
    for row in re.search(r"\| ticket .*?\n\n", text_of(reader.page), re.DOTALL)[0].split("\n"):
        if row.startswith("| "):
            book.active.append([cell.strip() for cell in row.strip("|").split("|")])
    book.save("cases.xlsx")
    plan = batches.EvaluationPlan(data_set="march")
    reader.replaced |= {
        "RUN_ID": json.loads(reader.sayso("run", "triage", "--input", "ticket=printer", "--json"))["run_id"],
        "ID": cache(lambda: batches.start(reader.space, "triage", plan).id),
        "BEFORE": lambda: reports.newest(reader.space)[-1].id,
        "AFTER": lambda: reports.newest(reader.space)[0].id,
    }
    yield
    assert {report.pass_rate for report in reports.newest(reader.space)} == {1}


@scene("export.md")
def export(reader):
    workflows.save(reader.space, refunds(reader))
    yield
    assert [call.json for call in reader.remote.calls] == [{"no": "1001"}]


@scene("files.md")
def files(reader):
    reader.replaced["/data/sales"] = str(reader.folder)
    yield
    assert any(path.endswith("sales.docx") for path in reader.results[0]["artifacts"]["files"])


@scene("knowledge.md")
def knowledge(reader):
    reader.write("policies/expenses.md", "# 费用\n\n报销请在 30 天内提交，用 A1 表。")
    reader.write("faq.md", "# Leave\n\nTen days a year.")
    yield
    assert "30 天" in reader.results[0]["output"]


@scene("memory.md", "memory.zh-CN.md")
def memory(reader):
    reader.remote.routes["/orders"] = [{"id": 1}]
    yield
    assert reader.remote.calls[0].query == {"changed_since": ["1970-01-01T00:00:00Z"]}


@scene("messages.md", "messages.zh-CN.md")
def messages(reader):
    reader.remote.routes["/robot/send"] = {"errcode": 0}
    reader.setenv("SAYSO_PUBLIC_URL", reader.remote.url)
    reader.typed["dingtalk"] = f"{reader.remote.url}/robot/send?access_token=t\nSEC-a-signing-secret\n"
    reader.typed["mailbox add"] = "demopass\n"
    reader.replaced["user=ap@example.com"] = f"user=demouser security=none port={reader.fixture('imap_port')}"
    yield
    assert "Spain" in reader.remote.calls[-1].json["markdown"]["text"]


@scene("models.md")
def models(reader):
    yield
    assert reader.remote.requests[0]["model"] == "Qwen3-32B"


@scene("publishing.md")
def publishing(reader):
    publish(reader.space, refunds(reader), "refunds")
    publish(reader.space, GREETER, "help-desk")
    key, other = (key_for(reader.space, name)["Authorization"].split()[1] for name in ("refunds", "help-desk"))
    reader.setenv("KEY", key)
    reader.replaced |= {
        "KEY1": key,
        "KEY2": other,
        "KEY_ID": lambda: re.search(r"^(\S+).*Shop", reader.printed, re.M)[1],
    }

    def sign_an_event(code):
        exec(code, names := {})
        secret, now = reader.printed.split()[-1], str(int(time.time()))
        body = b'{"id": 7, "data": {"order_no": "1002"}}'
        headers = {"Sayso-Timestamp": now, "Sayso-Signature": names["signature"](secret, now, body)}
        accepted = reader.server.http.post("/published/refunds/webhook", content=body, headers=headers)
        assert runs.wait(reader.space, accepted.json()["run_id"]).output == "refunded 1002"

    async def list_tools(url, headers):
        from mcp import Client
        from mcp.client.streamable_http import streamable_http_client

        async with (
            httpx2.AsyncClient(headers=headers, timeout=60) as http,
            Client(streamable_http_client(url, http_client=http)) as client,
        ):
            assert {"refunds", "help-desk"} <= {tool.name for tool in (await client.list_tools()).tools}

    reader.fragments = {
        "def signature": sign_an_event,
        "mcpServers": lambda text: asyncio.run(list_tools(**json.loads(text)["mcpServers"]["sayso"])),
    }
    yield


@scene("reliability.md")
def reliability(reader):
    reader.remote.routes["/refunds/A1"] = {"state": "paid"}
    yield
    reader.follow(examples_on(reader.page)[0])
    assert (len(reader.results), len(reader.remote.calls_to("/refunds"))) == (2, 1)


@scene("screens.md", "screens.zh-CN.md")
def screens(reader):
    def verify_a_click(verify):
        reader.remote.routes |= {"/": "<button>Save</button>", "/records": "<p id=found>1</p>"}
        click = step("save", "browser_click", selector="button", verify=json.loads(verify))
        batch = step("each", "foreach", items=[{"no": 7}], body=line(click))
        reader.workflow(line(step("open", "browser_open", url=reader.remote.url), batch))
        assert reader.remote.calls_to("/records")[0].query == {"no": ["7"]}

    with BackOffice() as office:
        demo.connect(reader.space, office)
        reader.replaced["http://127.0.0.1:8765"] = office.url
        reader.fragments['"expect"'] = verify_a_click
        yield
    assert reader.results[0]["output"]["count"] > 0


@scene("tables.md")
def tables(reader):
    def query(sql):
        steps = [
            asks_for(word="text"),
            step("wanted", "set_var", values={"countries": ["Spain"]}),
            step("orders", "excel_read", path=str(reader.folder / "orders.csv")),
            step("found", "table_query", tables={"orders": "{{ orders }}"}, sql=sql),
        ]
        result = reader.fixture("run")(line(*steps, gives("{{ found.count }}")), {"word": "am"})
        assert result.output == 1

    reader.fragments["SELECT"] = query
    yield


@scene("tools.md")
def tools(reader):
    # Sayso's own server stands in for an MCP server and an A2A agent, and a script for npx.
    publish(reader.space, GREETER, "travel")
    key = key_for(reader.space, "travel")["Authorization"]
    reader.sayso("secret", "set", "travel_key", typed=key.split()[1])
    reader.typed["Authorization=-"] = key
    reader.replaced["https://crm.example.com"] = reader.server.url
    reader.replaced["https://agents.example.com"] = f"{reader.server.url}/published"
    serve = shlex.join([sys.executable, "-c", "from mcp.server import MCPServer; MCPServer('demo').run()"])
    (reader.folder / reader.write("bin/npx", f"#!/bin/sh\nexec {serve}\n")).chmod(0o700)
    reader.setenv("PATH", f"{reader.folder / 'bin'}{os.pathsep}{os.environ['PATH']}")
    paths = {"/orders": {"get": {"operationId": "getOrder", "responses": {}}}}
    reader.remote.routes["/openapi.json"] = api = {"openapi": "3.0.3", "info": {"title": "API"}, "paths": paths}
    reader.write("erp.yaml", json.dumps(api))
    yield
    assert reader.results[0]["output"] == 259.87
    assert runs.newest(reader.space, workflow="travel")[0].output == "Hello, Book a train to Hangzhou on Monday."


@scene("writing-a-node.md")
def writing_a_node(reader):
    def install(project):
        ((group, entries),) = tomllib.loads(project)["project"]["entry-points"].items()
        reader.write("my_package-1.dist-info/METADATA", "Name: my-package\nVersion: 1\n")
        listed = "".join(f"{name} = {module}\n" for name, module in entries.items())
        reader.write("my_package-1.dist-info/entry_points.txt", f"[{group}]\n{listed}")

    reader.fragments["entry-points"] = install
    reader.setenv("PYTHONPATH", str(reader.folder))
    yield
    assert reader.fixture("cli")("run", line(step("gross", "vat", amount=200), gives("{{ gross }}")))["output"] == 226
