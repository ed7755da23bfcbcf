"""Dify apps of the shapes that its export has. Dify itself was not run."""

import re

import pytest
import yaml
from playwright.sync_api import expect

from sayso.service import runs, workflows
from sayso.service.importing import import_file
from sayso.service.settings import connections, knowledge, tools
from tests.importing.n8n_cases import ROUTES

MODEL = {"name": "gpt-4o", "completion_params": {"temperature": 0.2}}


def app(wires, mode="workflow", kept=(), **nodes):
    """A wire is "a>b", or "a:handle>b"."""
    ends = [(*f"{wire.split('>')[0]}:source".split(":")[:2], wire.split(">")[1]) for wire in wires.split()]
    graph = {
        "nodes": [
            {"id": id, "data": {"title": id} | data, "parentId": data.get("iteration_id")} for id, data in nodes.items()
        ],
        "edges": [{"source": source, "sourceHandle": handle, "target": target} for source, handle, target in ends],
    }
    return yaml.safe_dump(
        {"app": {"name": "app", "mode": mode}, "workflow": {"graph": graph, "conversation_variables": [*kept]}}
    ).encode()


def named(**selectors):
    return [{"variable": name, "value_selector": selector.split(".")} for name, selector in selectors.items()]


def template(text, /, **selectors):
    return {"type": "template-transform", "template": text, "variables": named(**selectors)}


def case(id, selector, operator, value=""):
    condition = {"variable_selector": selector.split("."), "comparison_operator": operator, "value": value}
    return {"case_id": id, "logical_operator": "and", "conditions": [condition]}


@pytest.fixture
def tried(space, remote, monkeypatch):
    remote.routes |= ROUTES
    monkeypatch.setenv("SAYSO_MODEL", "gpt-4o")
    monkeypatch.setenv("SAYSO_MODEL_URL", f"{remote.url}/v1")

    def tried(content, **inputs):
        assert import_file(space, content).untranslated == []
        result = runs.wait(space, runs.start(space, workflows.pin_saved(space, "app"), inputs, consent=True))
        assert result.success, result.errors
        return result.output

    return tried


@pytest.mark.parametrize(
    ("words", "output"),
    [("a b c", {"said": "0:A, 1:B, 2:C"}), ("#a", {"said": "tag #a"}), ("a", None), ("a!", {"said": "tag a!"})],
)
def test_code_branches_iterations_and_templates(tried, words, output):
    code = "import re\ndef main(text: str) -> dict:\n    w = re.split(' ', text)\n    return {'words': w, 'n': len(w)}"
    cases = [
        case("true", "split.n", "≥", "2"),
        case("x", "start.text", "start with", "#"),
        case("y", "start.text", "contains", "!"),
    ]
    upper = {
        "type": "code",
        "code_language": "javascript",
        "code": "function main({w}) { return {w: w.toUpperCase()} }",
    }
    content = app(
        "start>split split>which which:true>each which:x>tag which:y>tag each>joined joined>any tag>any any>end up>one",
        start={"type": "start", "variables": [{"variable": "text", "type": "text-input", "required": True}]},
        split={"type": "code", "code_language": "python3", "code": code, "variables": named(text="start.text")},
        which={"type": "if-else", "cases": cases},
        each={"type": "iteration", "iterator_selector": ["split", "words"], "output_selector": ["one", "output"]},
        up=upper | {"variables": named(w="each.item"), "iteration_id": "each"},
        one=template("{{ at }}:{{ up }}\n", at="each.index", up="up.w") | {"iteration_id": "each"},
        joined=template("{{ all | join(', ') }}", all="each.output"),
        tag=template("tag {{ text }}", text="start.text"),
        any={"type": "variable-aggregator", "variables": [["joined", "output"], ["tag", "output"]]},
        end={"type": "end", "outputs": named(said="any.output")},
    )
    assert tried(content, text=words) == output


def test_a_chat_keeps_its_prompt_history_and_braces(tried, remote):
    prompts = [{"role": "system", "text": 'Give {{"a": 1}} {# or {{{#now.text#}}}'}]
    content = app(
        "start>now now>llm llm>first first>second",
        "advanced-chat",
        start={"type": "start"},
        now={
            "type": "tool",
            "provider_id": "time",
            "tool_name": "current_time",
            "tool_configurations": {"format": "%%"},
        },
        llm={"type": "llm", "model": MODEL, "prompt_template": prompts, "memory": {"window": {"enabled": False}}},
        first={"type": "answer", "answer": "{{#llm.text#}}"},
        second={"type": "answer", "answer": "!"},
    )
    assert tried(content, message="{{ 1 }}", history="User: hello") == "Answer to {{ 1 }}!"
    asked = remote.calls[-1].json
    assert 'Give {{"a": 1}} {# or {%}\n\nThe conversation so far:\nUser: hello' in asked["messages"][0]["content"]
    assert asked["temperature"] == 0.2


@pytest.mark.parametrize(("id", "output"), [("1", {"got": '{"ok":1}'}), ("2", {"why": "HTTP_ERROR"})])
def test_a_request_and_its_failure_branch(tried, remote, id, output):
    body = {"type": "json", "data": [{"type": "text", "value": '{"id": {{#start.id#}}}'}]}
    sent = {
        "method": "post",
        "url": f"{remote.url}/picky",
        "params": "id:{{#start.id#}}",
        "headers": "X-Who: a:b",
        "body": body,
    }
    content = app(
        "start>post post>good post:fail-branch>bad",
        start={"type": "start", "variables": [{"variable": "id", "type": "number"}]},
        post={"type": "http-request", "error_strategy": "fail-branch", **sent},
        good={"type": "end", "outputs": named(got="post.body")},
        bad={"type": "end", "outputs": named(why="post.error_type")},
    )
    assert {name: value.replace(" ", "") for name, value in tried(content, id=id).items()} == output
    assert (remote.calls[0].json, remote.calls[0].headers["X-Who"]) == ({"id": int(id)}, "a:b")


def test_a_classifier_an_extractor_and_a_search(space, tried, remote, folder):
    answers = ['{"answer": "Leave"}', '{"topic": "leave"}']

    def complete(call):
        reply = ROUTES["/v1/chat/completions"](call)
        reply["choices"][0]["message"]["content"] = answers.pop(0)
        return reply

    remote.routes["/v1/chat/completions"] = complete
    (folder / "hr.md").write_text("Ten days of leave.")
    knowledge.create(space, "hr")
    knowledge.add(space, "hr", folder / "hr.md")
    classes, topic = [{"id": "1", "name": "Leave"}, {"id": "2", "name": "Other"}], {"name": "topic", "type": "string"}
    content = app(
        "start>kind kind:1>ask ask>find find>say say>end",
        start={"type": "start", "variables": [{"variable": "q", "type": "paragraph"}]},
        kind={
            "type": "question-classifier",
            "model": MODEL,
            "classes": classes,
            "query_variable_selector": ["start", "q"],
        },
        ask={"type": "parameter-extractor", "model": MODEL, "parameters": [topic], "query": ["start", "q"]},
        find={"type": "knowledge-retrieval", "dataset_ids": ["hr"], "query_variable_selector": ["ask", "topic"]},
        say=template("{{ name }}: {{ found[0].content }}", name="kind.class_name", found="find.result"),
        end={"type": "end", "outputs": named(said="say.output")},
    )
    assert tried(content, q="How much leave?") == {"said": "Leave: Ten days of leave."}


def assigning(selector, operation, value, **more):
    item = {"variable_selector": selector.split("."), "operation": operation, "value": value}
    return {
        "type": "assigner",
        "items": [item | {"input_type": "variable" if isinstance(value, list) else "constant"}],
    } | more


def test_conversation_variables_last_as_long_as_the_history(space, tried):
    content = app(
        "start>note note>say",
        "advanced-chat",
        [{"name": "said", "value": []}],
        start={"type": "start"},
        note=assigning("conversation.said", "append", ["sys", "query"]),
        say={"type": "answer", "answer": "{{#sys.dialogue_count#}} {{#conversation.said#}}"},
    )
    turns = [("a", ""), ("b", "User: a"), ("c", "")]
    assert [tried(content, message=text, history=past) for text, past in turns] == [
        '1 ["a"]',
        '2 ["a", "b"]',
        '1 ["c"]',
    ]


def test_a_loop_a_list_and_a_default_value(tried):
    count = {"label": "n", "var_type": "number", "value_type": "constant", "value": "0"}
    code = {"type": "code", "code_language": "javascript", "variables": [], "code": "function main() { throw 1 }"}
    tests = [{"comparison_operator": ">", "value": "1"}]
    content = app(
        "start>again again>fails fails>pick pick>end",
        start={"type": "start"},
        again={
            "type": "loop",
            "loop_count": 9,
            "loop_variables": [count],
            "break_conditions": case("", "again.n", "≥", "4")["conditions"],
        },
        add=assigning("again.n", "+=", 2, iteration_id="again"),
        fails=code
        | {
            "error_strategy": "default-value",
            "default_value": [{"key": "all", "type": "array[number]", "value": "[2, 1, 3]"}],
        },
        pick={
            "type": "list-operator",
            "var_type": "array[number]",
            "variable": ["fails", "all"],
            "filter_by": {"enabled": True, "conditions": tests},
            "order_by": {"enabled": True, "value": "desc"},
        },
        end={"type": "end", "outputs": named(n="again.n", picked="pick.result")},
    )
    assert tried(content) == {"n": 4, "picked": [3, 2]}


def test_web_tools_examples_and_a_structured_reply(space, tried, remote):
    for name in ("jina", "tavily"):
        connections.save(space, name, "bearer", {"url": remote.url, "token": "app-token"})
    remote.routes |= {"/search": {"results": [{"url": "u", "content": "c"}]}, "/https://example.com/a": "page"}
    turns = [("user", "Up"), ("assistant", "Down"), ("user", "As JSON {{#find.text#}} {{#read.text#}}")]
    shape = {"structured_output_enabled": True, "structured_output": {"schema": {"required": ["city"]}}}

    def tool(provider, name, **given):
        parameters = {name: {"type": "mixed", "value": value} for name, value in given.items()}
        return {"type": "tool", "provider_id": provider, "tool_name": name, "tool_parameters": parameters}

    content = app(
        "start>find find>read read>llm llm>end",
        start={"type": "start", "variables": [{"variable": "url", "type": "text-input"}]},
        find=tool("tavily", "tavily_search", query="cats"),
        read=tool("jina", "jina_reader", url="{{#start.url#}}"),
        llm={"type": "llm", "model": MODEL, "prompt_template": [{"role": r, "text": t} for r, t in turns]} | shape,
        end={"type": "end", "outputs": named(city="llm.structured_output.city")},
    )
    assert tried(content, url="https://example.com/a") == {"city": "Oslo"}
    assert [each["content"] for each in remote.calls[-1].json["messages"][1:]] == ["Up", "Down", "As JSON u\nc page"]


def test_an_agent_searches_the_web(tried, remote, monkeypatch):
    monkeypatch.setattr("sayso.nodes.n8n.tools.DUCKDUCKGO_URL", f"{remote.url}/html")
    remote.routes["/html"] = (
        '<div class="result"><a class="result__a" href="u">T</a><a class="result__snippet">B</a></div>'
    )
    given = {"query": "Use the tool", "model": MODEL, "tools": [{"tool_name": "ddgo_search"}]}
    agent = {"type": "agent", "agent_parameters": {name: {"value": its} for name, its in given.items()}}
    content = app(
        "start>ask ask>end", start={"type": "start"}, ask=agent, end={"type": "end", "outputs": named(a="ask.text")}
    )
    assert tried(content) == {"a": 'Got [{"title":"T","href":"u","body":"B"}]'}


def test_a_custom_tool_and_an_mcp_server_work_under_the_names_in_the_report(space, tried, remote):
    asked = [{"name": "who", "in": "query", "schema": {"type": "string"}}]
    paths = {"/people": {"get": {"operationId": "findPeople", "parameters": asked, "responses": {}}}}
    about = {"openapi": "3.0.0", "info": {"title": "T", "version": "1"}, "servers": [{"url": remote.url}]}
    remote.routes |= {"/openapi": about | {"paths": paths}, "/people": lambda call: {"found": call.query["who"]}}
    tool = {"type": "tool", "provider_type": "api", "provider_id": "1", "provider_name": "人事 2"}
    given = {"query": "Use the tool", "model": MODEL, "mcp_server": f"{remote.url}/mcp"}
    content = app(
        "start>find find>ask ask>end",
        start={"type": "start"},
        find=tool | {"tool_name": "findPeople", "tool_parameters": {"who": {"type": "mixed", "value": "Li"}}},
        ask={"type": "agent", "agent_parameters": {name: {"value": its} for name, its in given.items()}},
        end={"type": "end", "outputs": named(found="find.json", said="ask.text")},
    )
    names = dict(re.findall(r"add-(\w+) (\S+)", str(import_file(space, content).to_do)))
    tools.save_source(space, names["openapi"], "openapi", {"document_url": f"{remote.url}/openapi"})
    tools.save_source(space, names["mcp"], "mcp_http", {"url": f"{remote.url}/mcp"})
    assert tried(content) == {"found": [{"found": ["Li"]}], "said": "Got echo{'word':'2*3'}"}


def test_an_app_of_one_prompt(tried):
    config = {"model": MODEL, "pre_prompt": "Greet {{who}}", "user_input_form": [{"text-input": {"variable": "who"}}]}
    content = yaml.safe_dump({"app": {"name": "app", "mode": "completion"}, "model_config": config}).encode()
    assert tried(content, who="Li") == {"text": "Answer to Greet Li"}


def test_the_app_reports_gaps_and_shows_their_settings(page):
    content = app(
        "start>search search>end",
        start={"type": "start"},
        search={"type": "tool", "provider_id": "bing", "tool_name": "bing_search", "depth": "very-deep"},
        end={"type": "end", "outputs": named(text="search.text")},
    )
    page.goto("/workflows")
    page.locator("input[type=file]").set_input_files({"name": "a.yml", "mimeType": "text/yaml", "buffer": content})
    expect(page.get_by_role("dialog")).to_contain_text("Sayso cannot translate bing_search")
    page.get_by_role("link", name="Open", exact=True).click()
    page.locator('.react-flow__node[data-id="search"]').click()
    expect(page.get_by_label("It was")).to_be_visible()
