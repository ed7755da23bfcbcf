"""HTML and Markdown."""

import asyncio
import re
import textwrap
from itertools import pairwise
from typing import Any

from sayso.nodes.n8n.operation import App, Call, Item, Json, at_path, listed, refusal, with_field

HTML = App("html", {"": "generateHtmlTemplate"}, needs="")
MARKDOWN = App("markdown", {"": "convert"}, needs="")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
# The line breaks before and after an element.
_BREAKS = (
    dict.fromkeys(("div", "article", "aside", "footer", "form", "header", "main", "nav", "section", "li"), (1, 1))
    | dict.fromkeys(("p", "ul", "ol", "table", "pre", "blockquote", *_HEADINGS), (2, 2))
    | dict.fromkeys(_HEADINGS[:3], (3, 2))
)


def page_as_text(page: str, skipped: str = "") -> str:
    """With headings in capitals, addresses in brackets and lines of 80."""
    from bs4 import BeautifulSoup
    from bs4.element import NavigableString, Tag

    soup = BeautifulSoup(page, "html.parser")
    for tag in soup.select(", ".join(["script, style, head", *listed(skipped)])):
        tag.extract()

    def text_of(node: Any, is_heading: bool) -> str:
        if not isinstance(node, Tag):
            words = re.sub(r"[ \t\r\n\f\x00]+", " ", node) if type(node) is NavigableString else ""
            return words.upper() if is_heading else words
        text = "".join(text_of(each, is_heading or node.name in _HEADINGS) for each in node.children)
        link = str(node.get({"a": "href", "img": "src"}.get(node.name, ""), "")).removeprefix("mailto:")
        text = {"br": "\n", "img": str(node.get("alt", ""))}.get(node.name, text)
        if link and not link.startswith("#"):
            text = f"{text} [{link}]" if text else f"[{link}]" if node.name == "img" else link
        if node.name == "li":
            is_numbered = node.parent is not None and node.parent.name == "ol"
            text = f"\1{len(node.find_previous_siblings('li')) + 1}. {text}" if is_numbered else f"\1* {text}"
        before, after = _BREAKS.get(node.name, (0, 0))
        return f"\0{before}{text}\0{after}" if before else text

    text = re.sub(r" *(?:\x00\d *)+", lambda run: "\n" * max(map(int, re.findall(r"\d", run[0]))), text_of(soup, False))
    lines = (re.sub(" +", " ", line).strip(" ") for line in text.strip("\n ").split("\n"))
    wrapped = (textwrap.fill(line, 80, break_long_words=False, break_on_hyphens=False) for line in lines)
    return "\n".join(wrapped).replace("\1", " ")


def _extracted(page: str, p: Json, version: float) -> Json:
    from bs4 import BeautifulSoup

    soup, options, json = BeautifulSoup(page, "lxml", multi_valued_attributes=None), p.get("options", {}), Json()

    def value_of(tags: list[Any], wanted: Json) -> str | None:
        way, inner = wanted.get("returnValue", "text"), tags[0].decode_contents(formatter="minimal") if tags else ""
        if way == "text":
            text = "".join(tag.get_text(types=None) for tag in tags) or None
            text = page_as_text(inner, wanted.get("skipSelectors", "")) if version > 1.1 else text
        else:
            text = (inner or None) if way == "html" else tags[0].get(wanted.get("attribute", way)) if tags else None
        if text and options.get("cleanUpText"):
            text = " ".join(re.sub("[\r\n]", "", text).split())
        return text.strip() if text and options.get("trimValues") else text

    for wanted in p["extractionValues"]["values"]:
        tags = soup.select(wanted["cssSelector"])
        value = [value_of([tag], wanted) for tag in tags] if wanted.get("returnArray") else value_of(tags, wanted)
        json |= {} if value is None else {wanted["key"]: value}
    return json


@HTML.reads(
    ".extractHtmlContent", "sourceData dataPropertyName extractionValues options.trimValues options.cleanUpText"
)
async def extract(call: Call, p: Json) -> list[Json]:
    name = p.get("dataPropertyName", "data")
    found = call.file(name)[1].decode(errors="replace") if p.get("sourceData") == "binary" else at_path(call.json, name)
    if found is None:
        raise refusal(f'The item has no "{name}".', f"数据项中没有“{name}”。")
    pages = found if isinstance(found, list) else [found]
    return [await asyncio.to_thread(_extracted, str(page), p, call.version) for page in pages]


def _converted(p: Json) -> str:
    if p.get("mode") != "markdownToHtml":
        from markdownify import markdownify

        return str(markdownify(str(p["html"]), heading_style="ATX", bullets="*")).strip()
    from markdown_it import MarkdownIt

    options = p.get("options", {})
    reader = MarkdownIt("commonmark", {"breaks": options.get("simpleLineBreaks", False)})
    tokens = reader.enable(["table"] * options.get("tables", False)).parse(str(p["markdown"]))
    for token, words in pairwise(tokens):
        if token.type == "heading_open" and not options.get("noHeaderId"):
            token.attrSet("id", re.sub(r"\W", "", words.content, flags=re.ASCII).lower())
    return str(reader.renderer.render(tokens, reader.options, {})).strip()


@MARKDOWN.reads(
    ".convert", "mode html markdown destinationKey options.tables options.simpleLineBreaks options.noHeaderId"
)
async def convert(call: Call, p: Json) -> Item:
    return Item(with_field(call.json, p.get("destinationKey", "data"), await asyncio.to_thread(_converted, p)))
