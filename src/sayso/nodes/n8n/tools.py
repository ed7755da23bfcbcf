"""The tools of imported agents that are not app nodes. Each gives the model a text."""

import json
from typing import Any

from sayso.errors import StepError
from sayso.nodes.n8n.operation import REQUEST_TIMEOUT_S, App, Call, Json, under, written
from sayso.text import Text

WIKIPEDIA = App("toolWikipedia", {"": "search"}, needs="")
SERPAPI = App("toolSerpApi", {"": "search"}, "key url=https://serpapi.com key_name=api_key key_in=query key=-")
DUCKDUCKGO = App("toolDuckDuckGo", {"": "search"}, needs="")
WORKFLOW = App("toolWorkflow", {"": "run"}, needs="")
REQUEST = App("toolHttpRequest", {"": "send"}, needs="")
CODE = App("toolCode", {"": "run"}, needs="")
WIKIPEDIA_URL = "https://en.wikipedia.org/w/api.php"
DUCKDUCKGO_URL = "https://html.duckduckgo.com/html"
# In the order in which they are preferred.
_FINDINGS = ("events_results", "sports_results", "top_stories", "news_results", "jobs_results", "shopping_results")


@WIKIPEDIA.reads(".search", "input")
async def wikipedia(call: Call, p: Json) -> str:
    from sayso.drivers import http

    async def query(**asked: Any) -> Any:
        params = {"action": "query", "format": "json"} | asked
        return (await http.send("GET", WIKIPEDIA_URL, timeout_s=REQUEST_TIMEOUT_S, params=params)).parsed()["query"]

    found = []
    for title in [each["title"] for each in (await query(list="search", srsearch=p["input"]))["search"][:3]]:
        pages = (await query(prop="extracts", explaintext="true", redirects=1, titles=title))["pages"]
        found += [f"Page: {title}\nSummary: {page.get('extract', '')}" for page in pages.values()]
    return "\n\n".join(found)[:4000] or "Nothing was found."


@DUCKDUCKGO.reads(".search")
async def duckduckgo(call: Call, p: Json) -> str:
    """Dify's tool. There is no API, so both read the page of results."""
    from bs4 import BeautifulSoup

    from sayso.drivers import http

    reply = await http.send("POST", DUCKDUCKGO_URL, timeout_s=REQUEST_TIMEOUT_S, data={"q": p["query"]})
    page = BeautifulSoup(reply.text, "html.parser")
    if not page.select(".result__a, .no-results"):
        message = Text("DuckDuckGo gave no page of results. Try later.", "DuckDuckGo 没有返回结果页，请稍后再试。")
        raise StepError("SERVICE_REFUSED", message, transient=True)
    found = [
        {
            "title": link.get_text(),
            "href": link.get("href"),
            "body": "".join(it.get_text() for it in each.select(".result__snippet")),
        }
        for each in page.select(".result:not(.result--ad)")
        if (link := each.select_one(".result__a"))
    ]
    return written(found[: int(p["most"])])


@SERPAPI.reads(".search", "input" + under("options", "gl hl device google_domain no_cache"))
async def serpapi(call: Call, p: Json) -> str:
    found = await call.ask("GET", "/search", params=p.get("options", {}) | {"q": p["input"]})
    if box := (found.get("answer_box_list") or [found.get("answer_box")])[0]:
        return written(next(filter(None, map(box.get, ("result", "answer", "snippet"))), box))
    if special := next(filter(None, map(found.get, ("error", *_FINDINGS))), None):
        return written(special)
    snippets = [found.get("knowledge_graph", {}), *found.get("organic_results", ())]
    texts = [text for each in snippets if (text := each.get("description") or each.get("snippet"))]
    return written(texts) if texts else "Nothing was found."


@WORKFLOW.reads(".run")
async def workflow(call: Call, p: Json) -> str:
    fields = {each["name"]: each["value"] for each in p["fields"]}
    inputs = {"items": json.dumps([(call.json if p["passes"] else {}) | p["given"] | fields], ensure_ascii=False)}
    items = await call.step.call("flow", "subflow", {"workflow": call.target, "inputs": inputs}) or [{}]
    return written(items[0].get(p["gives"], "The workflow gave no response.") if p["gives"] else items)


@REQUEST.reads(".get")
@REQUEST.writes(".send")
async def request(call: Call, p: Json) -> str:
    from sayso.drivers import http

    way = {"json": "json", "raw": "content"}.get(p.get("contentType", "json"), "data")
    headers = {name: written(value) for name, value in p["headers"].items()}
    sent = {"params": p["query"], "headers": headers} | ({way: p["content"]} if "content" in p else {})
    if call.target:
        return (await call.send(p.get("method", "GET"), p["url"], **sent)).text
    if acts := p.get("method", "GET") != "GET":
        await call.step.claim()
    return (
        await http.send(p.get("method", "GET"), p["url"], timeout_s=REQUEST_TIMEOUT_S, at_most_once=acts, **sent)
    ).text


@CODE.reads(".run")
async def code(call: Call, p: Json) -> str:
    return written(p["result"])
