"""The tools of imported agents that are not app nodes. Each gives the model a text."""

import json
from typing import Any

from sayso.errors import StepError
from sayso.nodes.n8n.operation import REQUEST_TIMEOUT_S, App, Call, Json, at_path, renamed, same, under, written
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
_FINDINGS = (
    "events_results sports_results top_stories news_results jobs_results.jobs questions_and_answers "
    "popular_destinations.destinations"
)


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
    return "\n\n".join(found)[:4000] or "No good Wikipedia Search Result was found"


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
    if error := found.get("error"):
        raise StepError("SERVICE_REFUSED", Text(f"SerpApi answered: {error}", f"SerpApi 返回：{error}"))
    return written(_answer_in(found) or _snippets_in(found) or "No good search result found")


def _first(found: Json, paths: str) -> Any:
    return next(filter(None, (at_path(found, path) for path in paths.split())), None)


def _answer_in(found: Json) -> Any:
    if box := _first(found, "answer_box_list[0] answer_box"):
        plain = {name: its for name, its in box.items() if not isinstance(its, dict | list | None)}
        return (
            _first(box, "result answer snippet")
            or ",".join(box.get("snippet_highlighted_words", ()))
            or {name: its for name, its in plain.items() if not str(its).startswith("http")}
        )
    sights = at_path(found, "top_sights.sights") or []
    return (
        _first(found, _FINDINGS)
        or [renamed(each, same("title description price")) for each in sights[:8]]
        or found.get("shopping_results", [])[:3]
        or ",".join(each.get("thumbnail", "") for each in found.get("images_results", [])[:10])
    )


def _snippets_in(found: Json) -> list[Any]:
    known = found.get("knowledge_graph", {})
    facts = [
        f"{known.get('title', '')} {name}: {its}"
        for name, its in known.items()
        if isinstance(its, str) and name not in ("title", "description") and not name.endswith(("_stick", "_link"))
    ]
    best = _first(
        at_path(found, "organic_results[0]") or {},
        "snippet snippet_highlighted_words rich_snippet rich_snippet_table link",
    )
    more = found.get("buying_guide"), at_path(found, "local_results.places")
    return [*filter(None, [known.get("description"), *facts, best, *more])]


@WORKFLOW.reads(".run")
async def workflow(call: Call, p: Json) -> str:
    fields = {each["name"]: each["value"] for each in p["fields"]}
    inputs = {"items": json.dumps([(call.json if p["passes"] else {}) | p["given"] | fields], ensure_ascii=False)}
    items = await call.step.call("flow", "subflow", {"workflow": call.target, "inputs": inputs}) or [{}]
    if p["gives"]:
        return written(items[0].get(p["gives"], "The workflow gave no response."))
    return written(items if call.version > 2 else items[0])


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
