"""The addresses in a clause: which are read, and which are sent to."""

import re
from dataclasses import replace
from urllib.parse import urlsplit

from sayso.assistant.outline import Raw, gap, ref
from sayso.assistant.reading.verbs import ASKS_A_PERSON, FETCHES, RECEIVES, SENDS, SYSTEM, WRITES, WRITING
from sayso.assistant.reading.words import first_of, has, identifier, rx
from sayso.assistant.staged.conditions import member
from sayso.assistant.staged.state import Data, Work
from sayso.assistant.visiting import fields_at
from sayso.text import Text

_INSIDE = (
    r"\bthe (?!json\b)(\w+) (?:field|array|list|key|property) (?:of|at|in|from|returned by) <U>"
    r"|<U> (?:has|holds|contains|returns) an? (\w+) (?:array|list)\b"
    r"|\b(?:called|named|with name|under the key) (\w+|<Q>)"
    r"|\bunder (<Q>|[a-z_]+(?=$| in | of ))|(?:返回|里面?|中)的 ?([a-z_]+) ?(?:列表|数组|字段)"
)
_HOLDS = r"^ (?:has|holds|lists|returns|gives|contains|shows|provides|serves)\b(?! to\b)"
_TOWARDS = rf"(?<!AI )(?<!model )\b(?:to|into) (?!{FETCHES})(?:the )?(?:\w+ (?:at )?)?$|[到给至向往] ?$"


def addresses(work: Work, text: str) -> list[tuple[str, str]]:
    """Each address in the clause with its method."""
    found: list[tuple[str, str]] = []
    start = 0
    for match in rx("<U>").finditer(text):
        url, lead, start = work.legend[match[0]], text[start : match.start()], match.end()
        method = _method(match, lead, found[-1][1] if found else None)
        if method is None:
            # "Call it" reads at the start of a job, and acts once there is something to act on.
            method = "POST" if work.data or work.last("approval", "condition") or "POSTs" in work.desk.words else "GET"
            work.sketch.assumptions.append(Text(f"{url} is called with {method}.", f"以 {method} 方式调用 {url}。"))
        found.append((url, method))
    return found


def _method(address: re.Match[str], lead: str, previous: str | None) -> str | None:
    """`lead` is the words since the address before, whose method is `previous`. The first sign that holds decides."""
    text, tail = address.string, address.string[address.end() :]
    is_last = not has("<U>", tail)
    stated = next(reversed(re.findall(r"\b(GET|POST|PUT|PATCH|DELETE)\b", text[: address.start()], re.ASCII)), None)
    says_send = stated not in (None, "GET")
    sending = stated if says_send else first_of({"PUT": "^put", "PATCH": "^patch", "DELETE": "^delete"}, text) or "POST"
    after = rx(r"^[^,;]*?\b(?-i:(POST|PUT|PATCH|DELETE))\b(?! it| th| each)").search(tail)
    is_into = has(SENDS, lead) and has(r"\b(?:in|on) (?:the )?$", lead) and is_last
    signs = [
        (after and is_last and not stated, after and after[1]),
        (has(r"\b(?:listed|held|kept|published|stored|found|available|shown) (?:at|on|in) $", lead), "GET"),
        (has(RECEIVES, tail) or has(r"(?:-+>|=>|→) ?$", lead), sending),
        (has(_HOLDS, tail) and not has(r"\bto $", lead), "GET"),
        (previous and has(r"^\W*(?:and|和|与|以及|、)?(?: to| from)?\W*$", lead) and lead != " to ", previous),
        (has(r"\b(?:from|of|in|on|by) (?:the )?$|(?:从|来自|[单材据]在) ?$", lead) and not is_into, "GET"),
        (has(_TOWARDS, lead) and stated != "GET" and not has(r"^go to", lead), sending),
        (has(rf"{FETCHES}|{WRITES}|{WRITING}|把|将|\bif\b", lead) and not (says_send and is_last), "GET"),
        (has(r"\w(?:s|ed|ing|ld|pt) at $", lead) and not has(rf"(?:{SENDS})(?! with)", lead), "GET"),
        (has(SENDS, lead), "GET" if has(r"\bto <U>", tail) else sending),
    ]
    return next((method for holds, method in signs if holds), None)


def _request(work: Work, url: str, text: str) -> Raw:
    """`{id}` in an address is that field of the item at hand."""
    data = work.data

    def filled(match: re.Match[str]) -> str:
        return ref(member(data.expression, match[1]) if data else work.ask_for(identifier(match[1]), "text"))

    props: Raw = {"url": re.sub(r"(?<!\{)\{(\w+)\}", filled, url)}
    if secret := work.named("secret", text):
        props["headers"] = {"Authorization": "Bearer " + ref(member("secrets", secret))}
    return props


def _name(url: str, usual: str) -> str:
    last = urlsplit(url).path.strip("/").rpartition("/")[2]
    return f"{usual}_{identifier(last)}" if has(r"^[a-z][\w-]{1,24}$", last) else usual


async def fetch(work: Work, text: str, urls: list[str]) -> None:
    about = rx(r"\bthe (\w+(?: \w+)?) (?:at|from|on) <U>").search(text)
    for url in urls:
        step = work.add(_name(url, "get"), "http_request", **_request(work, url, text))
        fields = await fields_at(url) if work.desk.may_visit and url == step.props["url"] else ()
        work.tested = ""
        inside = rx(_INSIDE).search(text)
        before, work.data = work.data, Data(f"{step.id}.body", "reply", fields, step.id, about[1] if about else "")
        if inside and (name := next(filter(None, inside.groups()))):
            name = work.legend[name] if has("<Q>", name) else name
            work.data = replace(work.data, called=name, inside=name)
        previous = work.made[-2] if len(work.made) > 1 else None
        if (
            before
            and before.kind == "reply"
            and previous
            and previous.type == "http_request"
            and "method" not in previous.props
            and "{" not in url
        ):
            both = before.expression[1:-1] if before.node is None else f'"{before.node}": {before.expression}'
            work.data = Data(f'{{{both}, "{step.id}": {step.id}.body}}', "reply")


def send(work: Work, text: str, sends: list[tuple[str, str]]) -> None:
    for url, method in sends:
        payload = work.data.as_json if work.data and method != "DELETE" else None
        work.add(_name(url, "send"), "http_request", method=method, **_request(work, url, text), json=payload)


def fetch_unnamed(work: Work, text: str) -> None:
    """A system that is not in the address book leaves a gap, since its address cannot be guessed."""
    if (
        has(rf"^(?:{FETCHES}|从)", text)
        and has(SYSTEM, text)
        and not has("<UW>", text)
        and not has(rf"{ASKS_A_PERSON}", text)
    ):
        step = work.add(
            "get", "http_request", url=gap(Text(f"the address for: {work.said(text)}", f"网址：{work.said(text)}"))
        )
        work.data = Data(f"{step.id}.body", "reply", node=step.id)
