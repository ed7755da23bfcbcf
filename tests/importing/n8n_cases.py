"""Workflows for n8n that cover the translated nodes, and the stand-ins that they call at BASE."""

import base64
import email
import email.policy
import json
from urllib.parse import unquote

from tests.importing.n8n_app_cases import APP_ROUTES, apps, computing, helping, querying, reply_of_a_helper, signed
from tests.importing.n8n_flows import Flow, pairs, when
from tests.importing.n8n_more_cases import MORE_ROUTES, consulting, filing, operating
from tests.support.remote import Reply


def setting():
    flow = Flow("setting")
    flow.set(
        "expressions",
        text="=Hi {{ $json.name }}: {{ $json.none }}|{{ $json.vip }}|{{ $json.tags }}|{{ $json.home }}|{{ 0 }}",
        lost="={{ $json.none.deeper }}",
        whole="={{ $json.home }}",
        padded="= {{ $json.age }}",
        number=("number", "={{ $json.home.zip }}"),
        truth=("boolean", "={{ $json.id > 1 ? 'true' : 0 }}"),
        list=("array", "=[{{ $itemIndex }}, {{ $input.all().length }}]"),
        methods="={{ [$json.tags.isEmpty(), [1, 2].sum(), [4, 5].last(), "
        "$json.home.toJsonString().parseJson().city] }}",
        more="={{ [$ifEmpty($json.tags, 'no'), $if($json.vip, 1, 2), 'a b'.urlEncode(), "
        "'5'.toNumber(), ''.isEmpty()] }}",
        **{"a.b[0].c": "deep", "plain": "{{ not an expression }}"},
    )
    one = {"assignments": [{"id": "1", "name": "home.zip", "type": "string", "value": "x"}]}
    flow.add("keeps", "set", 3.4, assignments=one, includeOtherFields=True)
    flow.add(
        "some", "set", 3.4, assignments=one, includeOtherFields=True, include="selected", includeFields="id, home.city"
    )
    flow.add("except", "set", 3.4, includeOtherFields=True, include="except", excludeFields="tags,home.city")
    flow.add("no dots", "set", 3.4, assignments=one, options={"dotNotation": False})
    flow.add("raw", "set", 3.4, mode="raw", jsonOutput='={"n": "{{ $json.name }}", "h": {{ $json.home }} }')
    fields = [{"name": "s", "stringValue": "={{ $json.id }}"}, {"name": "n", "type": "numberValue", "numberValue": "4"}]
    flow.add("set 3.2", "set", 3.2, fields={"values": fields})
    values = {"string": [{"name": "s", "value": "={{ $json.id }}"}], "number": [{"name": "n", "value": 4}]}
    flow.add("set 2", "set", 2, keepOnlySet=True, values=values)
    flow.set("once", ["people"], {"executeOnce": True}, n="={{ $json.name }}")
    flow.set("off", ["people"], {"disabled": True}, n="never")
    flow.add(
        "each", "code", 2, mode="runOnceForEachItem", jsCode="$input.item.json.age += $itemIndex; return $input.item"
    )
    flow.add("all", "code", 2, jsCode="return items.filter((it) => it.json.age > 18).reverse()")
    flow.set(
        "paired",
        ["all"],
        n="={{ $('people').item.json.name }} {{ $('people').first().json.id }} {{ $node['people'].json.id }}",
    )
    flow.add("sum", "code", 2, jsCode="return {total: $input.all().length, sibling: $('once').first().json.n}")
    flow.add("nothing", "code", 2, ["people"], {"alwaysOutputData": True}, jsCode="return []")
    flow.add("pass", "noOp", 1, ["all", "once"])
    flow.add("count", "code", 2, ["pass"], jsCode="return [{json: {n: items.length}}]")
    return flow.raw


def choosing():
    flow = Flow("choosing")
    for number, condition in enumerate(
        [
            ("$json.age", "number.gte", 18),
            ("$json.none", "number.lt", 1),
            ("$json.name", "string.notEquals", "WU"),
            ("$json.name", "string.regex", "/^[lw]/i"),
            ("$json.home.zip", "string.notEmpty"),
            ("$json.home.zip", "string.notExists"),
            ("$json.home.city", "string.notStartsWith", "Os"),
            ("$json.vip", "boolean.false"),
            ("$json.tags", "array.contains", "b"),
            ("$json.tags", "array.lengthLt", 2),
            ("$json.tags", "array.empty"),
            ("$json.home", "object.notEmpty"),
        ]
    ):
        flow.add(f"if {number}", "if", 2.2, conditions=when(condition))
    either = when(
        ("$json.name", "string.equals", "WU"), ("$json.id", "number.equals", 3), combinator="or", caseSensitive=False
    )
    flow.add("folded", "if", 2.2, conditions=either, options={"ignoreCase": True})
    loose = when(("$json.home.zip", "number.equals", "7"), typeValidation="loose")
    flow.add("loose", "filter", 2.2, conditions=loose, looseTypeValidation=True)
    older = {"number": [{"value1": "={{ $json.age }}", "operation": "larger", "value2": 18}]}
    flow.add(
        "if 1.0",
        "if",
        1,
        conditions=older | {"string": [{"value1": "={{ $json.name }}", "operation": "contains", "value2": "L"}]},
    )
    rules = {
        "values": [
            {"conditions": when(("$json.age", "number.equals", 30))},
            {"conditions": when(("$json.id", "number.equals", 3))},
        ]
    }
    flow.add("rules", "switch", 3.2, rules=rules, options={"fallbackOutput": "extra"})
    flow.add("every rule", "switch", 3.2, rules=rules, options={"allMatchingOutputs": True})
    flow.add("by number", "switch", 3.2, mode="expression", numberOutputs=2, output="={{ $json.id % 2 }}")
    named = {"rules": [{"value2": "Li"}, {"value2": "Ng", "output": 1}]}
    flow.add("switch 1", "switch", 1, dataType="string", value1="={{ $json.name }}", rules=named, fallbackOutput=3)
    flow.set("minor", [("if 0", 1)], n="={{ $('people').item.json.name }}")
    flow.add("never", "aggregate", 1, [("if 11", 1)], aggregate="aggregateAllItemData")
    return flow.raw


def reshaping():
    flow = Flow("reshaping")
    flow.add("split", "splitOut", 1, fieldToSplitOut="tags")
    flow.set("whose", ["split"], n="={{ $('people').item.json.name }}")
    flow.add(
        "split all",
        "splitOut",
        1,
        fieldToSplitOut="tags",
        include="allOtherFields",
        options={"destinationFieldName": "tag"},
    )
    flow.add("split some", "splitOut", 1, fieldToSplitOut="home", include="selectedOtherFields", fieldsToInclude="id")
    flow.add("lists", "itemLists", 3, fieldToSplitOut="tags")
    flow.add(
        "whole", "aggregate", 1, aggregate="aggregateAllItemData", include="specifiedFields", fieldsToInclude="id,name"
    )
    fields = [
        {"fieldToAggregate": "home.zip"},
        {"fieldToAggregate": "tags", "renameField": True, "outputFieldName": "t"},
    ]
    flow.add("fields", "aggregate", 1, fieldsToAggregate={"fieldToAggregate": fields}, options={"mergeLists": True})
    flow.add(
        "sorted",
        "sort",
        1,
        sortFieldsUi={
            "sortField": [{"fieldName": "age", "order": "descending"}, {"fieldName": "name", "order": "descending"}]
        },
    )
    flow.add("last", "limit", 1, maxItems=2, keep="lastItems")
    flow.add("distinct", "removeDuplicates", 2, compare="selectedFields", fieldsToCompare="home.city")
    flow.add("other", "code", 2, ["go"], jsCode="return [{id: 3, home: {floor: 2}, tags: ['z']}, {id: 9, name: 'X'}]")
    both = [("people", 0, 0), ("other", 0, 1)]
    flow.add("append", "merge", 3, both)
    flow.add("position", "merge", 3, both, mode="combine", combineBy="combineByPosition")
    flow.add(
        "position 2",
        "merge",
        2.1,
        both,
        mode="combine",
        combinationMode="mergeByPosition",
        options={"includeUnpaired": True},
    )
    flow.add("product", "merge", 3, both, mode="combine", combineBy="combineAll")
    flow.add("matching", "merge", 3, both, mode="combine", fieldsToMatchString="id")
    flow.add("enriched", "merge", 3, both, mode="combine", fieldsToMatchString="id", joinMode="enrichInput1")
    flow.add("chosen", "merge", 3, both, mode="chooseBranch", useDataOfInput=2)
    flow.add("nobody", "filter", 2.2, conditions=when(("$json.id", "number.gt", 5)))
    flow.add("half", "merge", 3, [("nobody", 0, 0), ("other", 0, 1)])
    flow.add("half chosen", "merge", 3, [("other", 0, 0), ("nobody", 0, 1)], mode="chooseBranch")
    return flow.raw


def calling():
    flow = Flow("calling")
    post = {"method": "POST", "url": "BASE/echo", "sendBody": True}
    asked = {"sendQuery": True, "queryParameters": pairs(q="={{ $json.name }} &"), "sendHeaders": True}
    flow.add(
        "get",
        "httpRequest",
        4.2,
        url="=BASE/list?id={{ $json.id }}",
        headerParameters=pairs(**{"X-Who": "={{ $json.id }}"}),
        **asked,
    )
    flow.set("whose", ["get"], n="={{ $('people').item.json.name }}{{ $json.n }}")
    flow.add("first", "limit", 1)
    flow.add(
        "fields", "httpRequest", 4.2, ["first"], bodyParameters=pairs(**{"a.b": "={{ $json.tags }}", "c": "1"}), **post
    )
    flow.add(
        "json", "httpRequest", 4.2, ["first"], specifyBody="json", jsonBody='={"n": "{{ $json.home.city }}"}', **post
    )
    flow.add(
        "form", "httpRequest", 4.2, ["first"], contentType="form-urlencoded", bodyParameters=pairs(a="b c"), **post
    )
    flow.add(
        "raw",
        "httpRequest",
        4.2,
        ["first"],
        contentType="raw",
        rawContentType="text/xml",
        body="=<a>{{ $json.id }}</a>",
        **post,
    )
    flow.add("page", "httpRequest", 4.2, ["first"], url="BASE/page")
    flow.add("no rows", "httpRequest", 4.2, ["first"], url="BASE/empty")
    flow.add(
        "refused",
        "httpRequest",
        4.2,
        ["people"],
        {"onError": "continueErrorOutput"},
        url="=BASE/picky?id={{ $json.id }}",
    )
    flow.set("failed", [("refused", 1)], n="={{ $json.name }}")
    flow.add("discord", "discord", 1, ["first"], webhookUri="BASE/echo", text="=Hi {{ $json.name }}")
    flow.add("loop", "splitInBatches", 3, batchSize=2)
    flow.add("one", "httpRequest", 4.2, [("loop", 1)], url="=BASE/echo?one={{ $json.id }}")
    flow.add("rest", "wait", 1.1, ["one"], amount=0.1)
    flow.add("two", "httpRequest", 4.2, ["rest"], url="=BASE/echo?two={{ $('loop').item.json.name }}")
    flow.wire("loop", "two")
    flow.set("after", ["loop"], n="={{ $('people').item.json.id }}")
    return flow.raw


def asking():
    flow, key = Flow("asking"), signed("openAiApi")
    flow.add("first", "limit", 1)
    flow.add("model", "ai.lmChatOpenAi", 1, [], key, model="gpt-4o")
    system = {"messageValues": [{"message": "Be brief."}]}
    flow.add("chain", "ai.chainLlm", 1.5, promptType="define", text="=Greet {{ $json.name }}", messages=system)
    flow.add(
        "agent",
        "ai.agent",
        1.7,
        ["first"],
        promptType="define",
        text="=Help {{ $json.name }}",
        options={"systemMessage": "Be kind."},
    )
    flow.add("shaped", "ai.chainLlm", 1.5, ["first"], promptType="define", text="As JSON", hasOutputParser=True)
    flow.add("parser", "ai.outputParserStructured", 1.2, [], jsonSchemaExample='{"city": "Oslo"}')
    flow.wire("shaped", "parser", kind="ai_outputParser")
    flow.add(
        "extract",
        "ai.informationExtractor",
        1,
        ["first"],
        text="As JSON",
        attributes={"attributes": [{"name": "city", "description": "A city"}]},
    )
    for name in ("chain", "agent", "shaped", "extract"):
        flow.wire(name, "model", kind="ai_languageModel")
    said = [{"role": "system", "content": "Be exact."}, {"content": "As JSON"}]
    chosen = {"__rl": True, "mode": "id", "value": "gpt-4o"}
    flow.add("message", "ai.openAi", 1.8, ["first"], key, modelId=chosen, messages={"values": said}, jsonOutput=True)
    flow.add(
        "older",
        "openAi",
        1,
        ["first"],
        key,
        resource="chat",
        prompt={"messages": [{"content": "=Greet {{ $json.id }}"}]},
    )
    return flow.raw


CASES = {
    case.__name__: case for case in (setting, choosing, reshaping, calling, asking, computing, apps, helping, querying)
} | {case.__name__: case for case in (filing, operating, consulting)}


def at(base, workflow):
    return json.dumps(workflow).replace("BASE", base)


def _complete(call):
    said = "\n".join(str(message["content"]) for message in call.json["messages"])
    text = f"Answer to {str(call.json['messages'][-1]['content']).splitlines()[-1]}"
    if "As JSON" in said:
        # n8n's parser asks for the value inside "output".
        text = json.dumps({"output": {"city": "Oslo"}} if '"output"' in said else {"city": "Oslo"})
    message = {"role": "assistant", "content": text} | (reply_of_a_helper(call.json) or {})
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    about = {"id": "1", "created": 1, "model": "gpt-4o", "usage": usage}
    if call.json.get("stream"):
        choices = [{"index": 0, "delta": message, "finish_reason": "stop"}]
        chunk = json.dumps(about | {"object": "chat.completion.chunk", "choices": choices})
        return Reply(f"data: {chunk}\n\ndata: [DONE]\n\n".encode(), headers={"Content-Type": "text/event-stream"})
    return about | {"object": "chat.completion", "choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}


ROUTES = (
    APP_ROUTES
    | MORE_ROUTES
    | {
        "/list": [{"n": 1}, {"n": 2}],
        "/empty": [],
        "/page": "<p>你好</p>",
        "/picky": lambda call: Reply({"ok": 1}, 404 if call.query["id"] == ["2"] else 200),
        "/v1/chat/completions": _complete,
    }
)


def _letter(mail):
    parts = (part for part in mail.walk() if not part.is_multipart())
    return [
        *(str(mail[name] or "") for name in ("From", "To", "Cc", "Bcc", "Reply-To", "Subject")),
        *([it.get_content_type(), it.get_filename(), it.get_payload(decode=True).decode().strip()] for it in parts),
    ]


def letters_in(office):
    return [[recipients, _letter(mail)] for recipients, mail in office.received]


def _content(call):
    if call.headers.get_content_type() == "multipart/related":
        form = email.message_from_bytes(f"Content-Type: {call.headers['Content-Type']}\n\n".encode() + call.content)
        about, file = form.get_payload()
        return [
            *map(json.loads(about.get_payload()).get, ("name", "parents")),
            file.get_content_type(),
            file.get_payload(),
        ]
    if call.headers.get_content_maintype() == "multipart":
        form = email.message_from_bytes(f"Content-Type: {call.headers['Content-Type']}\n\n".encode() + call.content)
        return {
            it.get_param("name", header="content-disposition"): [it.get_filename(), it.get_payload()]
            for it in form.get_payload()
        }
    if not call.content.startswith((b"{", b"[")):
        return call.content.decode().replace("%20", "+")
    sent = call.json
    if call.path == "/mcp":
        return [sent["params"]["name"], sent["params"]["arguments"]]
    if call.path.endswith(("/messages/send", "/drafts")):
        raw = sent.get("message", sent)["raw"]
        return _letter(email.message_from_bytes(base64.urlsafe_b64decode(raw + "=="), policy=email.policy.default))
    if "/spreadsheets/" in call.path:
        # Sayso quotes the sheet's name, and gives a range and the book once.
        unquoted = json.loads(call.content.replace(b"'S'", b"S"))
        return {name: its for name, its in unquoted.items() if name not in ("range", "spreadsheetId")}
    # n8n also sends Slack two of its own options.
    return (
        {name: its for name, its in sent.items() if name not in ("includeLinkToWorkflow", "sendAsUser")}
        if "/chat." in call.path
        else sent
    )


def _is_compared(call):
    """Not the words to the model, which are each product's own, nor the reading of a sheet or of a list of tools."""
    if "/spreadsheets/" in call.path:
        return call.method != "GET" and b"appendDimension" not in call.content
    if call.path == "/v1/chat/completions":
        return b"image_url" in call.content
    if call.path == "/mcp":
        return b"tools/call" in call.content
    return not call.path.startswith("/v1/models")


def _left_over(call):
    """Parameters that change nothing. n8n repeats those of Gmail's search when it fetches each mail."""
    if call.path.endswith("/messages/send"):
        return "userId", "uploadType"
    if "/files/NEW" in call.path:
        return "spaces", "corpora", "includeItemsFromAllDrives"
    return ("q", "maxResults") if "format" in call.query else ("supportsTeamDrives", "spaces", "api_key")


def requests_in(remote):
    return [
        [
            f"{call.method} {unquote(call.path).replace(chr(39), '')}",
            {name: its for name, its in call.query.items() if name not in _left_over(call)},
            call.headers["X-Who"],
            call.headers.get_content_type() if call.content else None,
            _content(call),
        ]
        for call in filter(_is_compared, remote.calls)
    ]


def comparable(runs):
    """A node's items by run and output. Each product has its own words for an error."""
    found = [
        {
            str(output): [item["json"] | ({"error": True} if "error" in item["json"] else {}) for item in items]
            for output, items in enumerate(run)
            if items
        }
        for run in runs
    ]
    return [run for run in found if run]
