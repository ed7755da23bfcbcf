"""The Summarization Chain."""

import asyncio
import re
from collections.abc import Iterator
from typing import Any

from sayso.nodes.n8n.operation import App, Call, Json, at_path, listed, refusal

SUMMARY = App("chainSummarization", {"": "summarize"}, needs="")
_SUMMARIZE = "Summarise this briefly:\n\n{text}"
_REFINE = (
    "Here is a summary so far:\n\n{existing_answer}\n\nAdd what this text adds, and reply with the summary:\n\n{text}"
)
# About 3,000 tokens, above which the pieces are summarised one by one first.
_AT_ONCE = 12_000
_ROUNDS = 10


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from texts_in(inner)


def documents_in(value: Any) -> Iterator[str]:
    """As n8n loads JSON: every text, and then again those of each list or object in it."""
    yield from texts_in(value)
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from documents_in(inner) if isinstance(inner, dict | list) else ()


def pieces_of(text: str, size: int, overlap: int, marks: tuple[str, ...] = ("\n\n", "\n", " ", "")) -> Iterator[str]:
    """Cut at paragraphs, then lines, then words, with each piece repeating the end of the one before."""
    mark = next(each for each in marks if each in text)
    held: list[str] = []
    for bit in filter(None, re.split(f"(?={re.escape(mark)})", text)):
        is_long = len(bit) >= size and bool(mark)
        if held and (is_long or sum(map(len, held)) + len(bit) > size):
            yield from filter(None, ["".join(held).strip()])
            while held and (is_long or sum(map(len, held)) > min(overlap, size - len(bit))):
                held.pop(0)
        if is_long:
            yield from pieces_of(bit, size, overlap, marks[marks.index(mark) + 1 :])
        else:
            held.append(bit)
    yield from filter(None, ["".join(held).strip()])


@SUMMARY.reads(".summarize")
async def summarize(call: Call, p: Json) -> Json:
    """An import gathers the parameters of the chain, its loader, its splitter and its model."""
    parts = [at_path(call.json, each.strip("/").replace("/", ".")) for each in listed(p["pointers"])]
    texts = list(texts_in(parts) if parts else documents_in(p.get("data", call.json)))
    if size := p.get("size"):
        texts = await asyncio.to_thread(
            lambda: [each for text in texts for each in pieces_of(text, size, p["overlap"])]
        )
    if not any(texts):
        raise refusal("The item has no text to summarise.", "数据项中没有可总结的文字。")
    asked: list[str] = []

    async def ask(name: str, usual: str = _SUMMARIZE, **values: str) -> str:
        asked.append(
            re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), p["prompts"].get(name) or usual)
        )
        return str(await call.step.call(f"ask:{len(asked)}", "agent", p["model"] | {"prompt": asked[-1]}))

    if p["method"] == "refine":
        summary = await ask("refineQuestionPrompt", text=texts[0])
        for text in texts[1:]:
            summary = await ask("refinePrompt", _REFINE, text=text, existing_answer=summary)
        return {p["gives"]: {"output_text": summary}}
    for _ in range(_ROUNDS if p["method"] == "map_reduce" else 0):
        if sum(map(len, texts)) > _AT_ONCE:
            texts = [await ask("combineMapPrompt", text=text) for text in texts]
    return {p["gives"]: {"text": await ask("prompt", text="\n\n".join(texts))}}
