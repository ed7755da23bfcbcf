"""The numbers that Word puts before clauses and list items, which it does not save with their text."""

import re
from collections import defaultdict
from collections.abc import Iterator

from sayso.drivers.office_xml import Element, Package, like, remove

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"

_ROMAN = {"M": 1000, "CM": 900, "D": 500, "CD": 400, "C": 100, "XC": 90, "L": 50, "XL": 40, "X": 10, "IX": 9}
_ROMAN |= {"V": 5, "IV": 4, "I": 1}
_SERIES = {
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥",
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
}
_LEVELS = 9
_LARGEST = 10_000


def _roman(number: int) -> str:
    letters = ""
    for letter, value in _ROMAN.items():
        times, number = divmod(number, value)
        letters += letter * times
    return letters


def _written(number: int, format: str) -> str:
    if format == "none":
        return ""
    if not 0 < number < _LARGEST:
        return str(number)
    if re.search("Counting|Legal|ideographDigital", format):
        import cn2an  # type: ignore[import-untyped]

        return str(cn2an.an2cn(number, "up" if "Legal" in format else "direct" if "Digital" in format else "low"))
    if format.endswith(("Letter", "Roman")):
        text = _roman(number) if "Roman" in format else chr(ord("A") + (number - 1) % 26) * ((number + 25) // 26)
        return text.lower() if format.startswith("lower") else text
    series = _SERIES.get(format.removesuffix("Chinese"), "")
    return series[number - 1 : number] or f"{number:0{2 if format == 'decimalZero' else 1}}"


def _value(element: Element | None, path: str) -> str | None:
    found = None if element is None else element.find("/".join(W + name for name in path.split("/")))
    return None if found is None else found.get(f"{W}val", "1")


class _Lists:
    def __init__(self, package: Package) -> None:
        def by_id(kind: str, name: str, id: str) -> dict[str | None, Element]:
            parts = package.related(package.main, kind).values()
            return {each.get(W + id): each for part in parts for each in package.tree(part).iterfind(W + name)}

        self._styles = by_id("styles", "style", "styleId")
        self._lists = by_id("numbering", "num", "numId")
        self._definitions = by_id("numbering", "abstractNum", "abstractNumId")
        # Lists of one definition count on from one another, unless one says where it starts.
        self._counts: dict[Element, dict[int, int]] = defaultdict(dict)
        self._begun: set[tuple[Element, int]] = set()

    def _lineage(self, paragraph: Element) -> Iterator[Element]:
        yield paragraph
        styles, name = dict(self._styles), _value(paragraph, "pPr/pStyle")
        while (style := styles.pop(name, None)) is not None:
            yield style
            name = _value(style, "basedOn")

    def _definition(self, listed: Element | None) -> Element | None:
        definition = self._definitions.get(_value(listed, "abstractNumId"))
        linked = self._lists.get(_value(self._styles.get(_value(definition, "numStyleLink")), "pPr/numPr/numId"))
        return definition if linked is None else self._definitions.get(_value(linked, "abstractNumId"))

    def label(self, paragraph: Element) -> str | None:
        """Counts the paragraph, so each must be asked about once, in order."""
        lineage = list(self._lineage(paragraph))
        id, written_depth = (
            next(filter(None, (_value(each, f"pPr/numPr/{name}") for each in lineage)), None)
            for name in ("numId", "ilvl")
        )
        listed = self._lists.get(id)
        if listed is None or (definition := self._definition(listed)) is None:
            return None
        levels = {int(each.get(f"{W}ilvl", 0)): each for each in [*definition.iter(f"{W}lvl"), *listed.iter(f"{W}lvl")]}
        styles = {style.get(f"{W}styleId") for style in lineage[1:]}
        depth = int(written_depth or next((at for at, level in levels.items() if _value(level, "pStyle") in styles), 0))
        counts = self._counts[definition]

        def start(at: int) -> int:
            return int(_value(levels.get(at), "start") or 0)

        for at in range(depth):
            counts.setdefault(at, start(at))
        counts[depth] = counts.get(depth, start(depth) - 1) + 1
        restart = _value(listed.find(f"{W}lvlOverride[@{W}ilvl='{depth}']"), "startOverride")
        if restart and (listed, depth) not in self._begun:
            counts[depth] = int(restart)
        self._begun.add((listed, depth))
        for at in range(depth + 1, _LEVELS):
            if depth < int(_value(levels.get(at), "lvlRestart") or at):
                counts.pop(at, None)
        if _value(level := levels.get(depth), "numFmt") == "bullet":
            return None

        def number(found: re.Match[str]) -> str:
            at, is_legal = int(found[1]) - 1, _value(level, "isLgl") in ("1", "true", "on")
            return _written(counts.get(at, start(at)), "" if is_legal else _value(levels.get(at), "numFmt") or "")

        return re.sub(r"%([1-9])", number, _value(level, "lvlText") or "")


def type_numbers_in(package: Package) -> None:
    """Make each automatic number a part of its paragraph's text."""
    lists = _Lists(package)
    for paragraph in list(package.tree(package.main).iter(f"{W}p")):
        settings = paragraph.find(f"{W}pPr")
        # A text box is saved twice, the second time for older programs.
        is_copy = next(paragraph.iterancestors("{*}Fallback"), None) is not None
        if settings is None or is_copy or settings.find(f"{W}rPr/{W}del") is not None:
            continue
        if label := lists.label(paragraph):
            for old in settings.findall(f"{W}numPr"):
                remove(old)
            settings.append(unlisted := like(paragraph, "numPr"))
            unlisted.extend(like(paragraph, name, **{f"{W}val": "0"}) for name in ("ilvl", "numId"))
            settings.addnext(run := like(paragraph, "r"))
            run.append(text := like(paragraph, "t"))
            text.text = f"{label} "
