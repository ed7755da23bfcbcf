"""A request, with what code can find in it for certain: addresses, file names, a schedule and the team's own terms.

Nothing here decides what the workflow does. It narrows what the model may choose, and tells the gate what to look for.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlsplit

from sayso.assistant.inspect.schedules import Schedule, read_schedule
from sayso.assistant.inspect.workspace import Inventory
from sayso.assistant.words import HAN, has, identifier, occurrences, pattern, stems, unique, words
from sayso.service.settings.glossary import Term

Span = tuple[int, int]

_ADDRESS = rf"https?://[^\s\"'<>“”，。；、）{HAN}]*[^\s\"'<>“”，。；、）{HAN}.,;:!?)]"
_FILE_NAME = (
    rf"(?:(?<![\w/])(?:/|~/|[a-z]:\\)[^\s\"“”，。]*?|(?<=[为成到入至出叫 \"“])(?:(?![为成到])[\w{HAN}-])+|[\w-]+)"
    r"\.(?:xlsx?|csv|tsv|docx|html|pdf|txt|md|json|png|zip)\b"
    r"|(?<![\w/:])(?:/|~/|[a-z]:\\)[^\s\"“”，。,;]*[^\s\"“”，。,;.]"
)
# Remarks that say only that the job is to be kept, and not done now.
_TO_BE_KEPT = (
    r"\b(?:i|we)(?:'ll|’ll| will)? (?:need|do|want) (?:this|it|that) (?:again"
    r"|regularly|(?:every|each) \w+)(?=\s*(?:[^\w\s]|$))"
    r"|\b(?:do not|don't|don’t) run (?:it|this|anything)(?: yet| now)?|\bas a (?:reusable )?workflow|\bfrom now on"
    r"|\b(?:make|build|create|plan|set up) (?:me )?an? (?:new |reusable )?workflow(?: that| to| which| for)?"
    r"|(?:我们?|以后)每[天周月次]都?要?(?:用到?|做)|先?(?:别|不要|不)运行|(?:做|建|创建|搭建?)(?:一个|成)新?的?工作流"
)
_METHODS = {
    "POST": r"\b(?:post|send|submit|push|forward|upload|copy|sync|relay|pass)\w*\b.*\bto $"
    r"|(?:发|送|交|传|同步|post ?)[到给至] ?$|[往向] ?$"
    r"|\b(?:which|that|should|rest|others) go(?:es)? to $",
    "GET": r"\b(?:get|fetch|read|download|poll|pull|copy|sync|relay) $|\bfrom $"
    r"|(?:读取|获取|拉取|查询|[查看]一?下|从) ?$",
}
_ANSWERS = r"^ ?(?:(?:gives|returns|lists|has|holds|shows|contains|provides)\b|会?返回|给出|[里中上]的?|有)"
_FIELD = r"\w+(?: ?[(（][^()（）]{1,30}[)）])?"
_LISTS_FIELDS = (
    r"[^.;。；]{0,50}?(?:\b(?:with|has|have|fields|columns):? |[(（]|字段[有是为：:]*|包含|有)"
    rf"(?P<fields> ?{_FIELD}(?:(?:, ?|、|,? and | ?和 ?){_FIELD}(?= ?(?:[,、.)）。，和]|and )))+)"
)
_QUOTATION = r"""(?:"[^"\n]+"|“[^”\n]+”|「[^」\n]+」|‘[^’\n]+’|(?<!\w)'[^'\n]+'(?!\w))"""
_ASKS = r"^\W*(?:which|what|who|whose|when did|where|why|how)\b|(?<!please)[?？]\s*$|多少|哪|谁|什么|几[个位名家]"
_ASKS_A_FAVOUR = r"\b(?:can|could|would|will) you\b|能不能|可以帮"
_CLAUSE = r"(?:(?!\bthen\b|然后)(?:[^.,;!?。，；！？\n]|(?<=\w)[.,?](?=\w)))+"


@dataclass(frozen=True)
class Address:
    span: Span
    url: str
    # What a small model calls it, so that it never has to copy an address.
    name: str
    # Where the words just before it leave no doubt.
    method: str | None


@dataclass(frozen=True)
class Request:
    said: str
    # With the meaning of each of the team's terms after it.
    text: str
    terms: list[Term]
    addresses: list[Address]
    file_names: list[Span]
    remarks: list[Span]
    schedule: Schedule | None

    @property
    def is_to_be_kept(self) -> bool:
        return bool(self.remarks or self.schedule)

    @property
    def is_question(self) -> bool:
        """One sentence that asks about data, and so for no action."""
        is_one_sentence = not has(r"[?？]\s*\S|[.。]\s*(?:and )?(?:save|export|send|post|mail|导出|保存|发)", self.said)
        is_plain = not (self.addresses or self.file_names or has(_ASKS_A_FAVOUR, self.said))
        return is_one_sentence and is_plain and has(_ASKS, self.said) and not has(r"excel|csv", self.said)

    @cached_property
    def quotations(self) -> list[Span]:
        return [each.span() for each in pattern(_QUOTATION).finditer(self.rest)]

    @cached_property
    def rest(self) -> str:
        """The text that code has not read, with every word in its place."""
        read = [*(each.span for each in self.addresses), *self.file_names, *self.remarks]
        return blanked(self.text, [*read, *(self.schedule.spans if self.schedule else ())])

    @cached_property
    def for_a_model(self) -> str:
        """Without the schedule, and with a name for each address."""
        names = {each.span: each.name for each in self.addresses}
        text = blanked(self.text, [*self.remarks, *(self.schedule.spans if self.schedule else ())])
        for (start, end), name in sorted(names.items(), reverse=True):
            text = text[:start] + name + text[end:]
        return " ".join(text.split()).lstrip(",.;，。；：: ")

    @cached_property
    def clauses(self) -> list[Span]:
        masked = blanked(self.text, [*(each.span for each in self.addresses), *self.file_names], "_")
        return [each.span() for each in pattern(_CLAUSE).finditer(masked) if each[0].strip()]

    @cached_property
    def field_lists(self) -> list[Span]:
        """After an address, these only say what it gives."""
        read = (each for each in self.addresses if each.method in (None, "GET"))
        return [
            found.span("fields") for each in read if (found := pattern(_LISTS_FIELDS).match(self.text, each.span[1]))
        ]

    @cached_property
    def fields(self) -> list[str]:
        listed = (re.sub(r"[(（].*?[)）]|\band\b", " ", self.phrase(span)) for span in self.field_lists)
        return pattern(r"\w+").findall(" ".join(listed))

    def phrase(self, span: Span) -> str:
        return self.text[slice(*span)].strip()

    def clause_at(self, at: int) -> str:
        return next((self.phrase(span) for span in self.clauses if span[0] <= at < span[1]), self.said)


def overlaps(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def blanked(text: str, spans: Iterable[Span], mark: str = " ") -> str:
    for start, end in spans:
        text = text[:start] + mark * (end - start) + text[end:]
    return text


def inspect_request(said: str, inventory: Inventory, *, has_tables: bool, is_scheduled: bool = False) -> Request:
    """`is_scheduled` is for a change to a workflow that has a schedule, where a time alone is enough."""
    heard = words(said)
    glossary = map(Term.model_validate, inventory.known("term").values())
    terms = [each for each in glossary if occurrences(stems(each.term), heard)]
    text = " ".join([said, *(f"({each.term}: {each.meaning})" for each in terms)])
    addresses = _addresses(text, inventory)
    rest = blanked(text, (each.span for each in addresses), "_")
    file_names = [each.span() for each in pattern(_FILE_NAME).finditer(rest)]
    remarks = [each.span() for each in pattern(_TO_BE_KEPT).finditer(rest)]
    rest = blanked(rest, [*file_names, *remarks], "_")
    schedule = read_schedule(rest, must_recur=not is_scheduled)
    # About a table, "each month" and "on weekends" say which rows and totals are wanted.
    names_a_day = has(
        r"\b(?:every|each) \w+day\b|of (?:the|every|each) month|每(?:周|星期)[一二三四五六日天]|每月.{1,3}[号日]", rest
    )
    if schedule and has_tables and not ("time" in schedule.stated or names_a_day):
        schedule = None
    return Request(said, text, terms, addresses, file_names, remarks, schedule)


def _addresses(text: str, inventory: Inventory) -> list[Address]:
    found = [(each.span(), each[0]) for each in pattern(_ADDRESS).finditer(text)]
    heard = words(blanked(text, (span for span, _ in found)))
    for name, system in inventory.known("system").items():
        spans = (span for alias in (name, *system["aliases"]) for span in occurrences(stems(alias), heard))
        found += [(span, system["url"]) for span in sorted(spans, key=lambda each: each[0] - each[1])[:1]]
    names: dict[str, str] = {}
    for _, url in sorted(found):
        parts = [part for part in urlsplit(url).path.split("/") if has("[a-z]", part)]
        names.setdefault(url, unique(f"url_{identifier(parts[-1], 'page') if parts else 'site'}", names.values()))
    return [Address(span, url, names[url], _method(text[: span[0]], text[span[1] :])) for span, url in sorted(found)]


def _method(before: str, after: str) -> str | None:
    clause = re.split(rf"[,.;，。；]\s|[，。；]|\b(?:and|then)\b|{_ADDRESS}", before)[-1]
    if named := re.findall(r"(?<![A-Za-z])(POST|PUT|PATCH|DELETE|GET)(?![A-Za-z])", clause):
        return None if named[-1] != "GET" and has(r"\b(?:from|at|in) $|从 ?$", clause) else named[-1]
    if method := next((method for method, cue in _METHODS.items() if has(cue, clause)), None):
        return method
    # The verb may stand some way back: "send the big ones to A, and the rest to B".
    sentence = re.sub(_ADDRESS, "", re.split(r"[.;]\s|[。；]", before)[-1])
    if has(_METHODS["POST"], sentence) and not has(r"\b(?:go|in|on) to $", sentence):
        return "POST"
    return "GET" if has(_ANSWERS, after) else None
