"""What a template repeats or leaves out: words, paragraphs or the rows of a table."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from lxml import etree

from sayso.drivers.letters.tags import MARK, Tag, W, add_tag, around, bad_template
from sayso.drivers.office_xml import Element, remove
from sayso.errors import StepError
from sayso.text import Text


@dataclass
class Block:
    # Each of for, if, elif or else, with what follows it.
    branches: list[tuple[Tag, list["Piece"]]]


Piece = str | Tag | Block


def _misplaced(tag: Tag) -> StepError:
    return bad_template(
        Text(
            f"The template's {tag} has no partner. Use for with endfor, and if with elif, else and endif.",
            f"模板中的 {tag} 没有配对。for 应以 endfor 结束；if 可接 elif、else，并以 endif 结束。",
        )
    )


def _groups(tags: list[Tag]) -> Iterator[list[Tag]]:
    """The tags of each block."""
    begun: list[list[Tag]] = []
    for tag in tags:
        opening = begun[-1][0].word if begun else None
        if tag.word in ("for", "if"):
            begun.append([tag])
        elif tag.word == f"end{opening}":
            yield [*begun.pop(), tag]
        elif (tag.word, opening) in (("else", "for"), ("else", "if"), ("elif", "if")):
            begun[-1].append(tag)
        elif tag.word:
            raise _misplaced(tag)
    if begun:
        raise _misplaced(begun[-1][0])


def _text(element: Element) -> str:
    return "".join(text.text or "" for text in element.iter(W + "t")).strip()


def _is_blank(element: Element) -> bool:
    return not _text(element) and next(element.iter(W + "drawing", W + "pict", W + "br", W + "sectPr"), None) is None


def _units(group: list[Tag], marks: set[str]) -> list[Element | None]:
    """The rows or the paragraphs that a block's tags stand for. With None, a tag stays among its words."""
    cells, paragraphs = ([around(tag.holder, name) for tag in group] for name in ("tc", "p"))
    if len(set(cells)) > 1 and None not in cells:
        return [around(tag.holder, "tr") for tag in group]

    def is_at_edge(tag: Tag, paragraph: Element | None) -> bool:
        before, _, after = ("" if paragraph is None else _text(paragraph)).partition(tag.mark)
        beside = after if tag.word.startswith("end") else before
        return not MARK.sub(lambda found: "" if found[0] in marks else found[0], beside).strip()

    is_whole = len(set(paragraphs)) > 1 and all(map(is_at_edge, group, paragraphs))
    return paragraphs if is_whole else [None] * len(group)


def _lift(root: Element, tags: list[Tag], list_in: Callable[[str], str | None]) -> None:
    """Put each tag that stands for a whole row or paragraph beside it. One that held nothing else goes."""
    marks = {tag.mark for tag in tags if tag.word}
    units = {tag: unit for group in _groups(tags) for tag, unit in zip(group, _units(group, marks), strict=True)}
    lifted: dict[Element, list[Tag]] = defaultdict(list)
    for tag in tags:
        if (unit := units.get(tag)) is not None:
            tag.holder.text = (tag.holder.text or "").replace(tag.mark, "")
            lifted[unit].append(tag)
    repeated = {
        row: name
        for tag in tags
        if not tag.word and (name := list_in(tag.code)) and (row := around(tag.holder, "tr")) is not None
    }
    for row, name in repeated.items():
        lifted[row] += [add_tag(tags, "each", name, row), add_tag(tags, "endeach", "", row)]
    for unit, own in lifted.items():
        before = own if _is_blank(unit) else [tag for tag in own if not tag.word.startswith("end")]
        after = sorted((tag for tag in own if tag not in before), key=lambda tag: tag.word != "endeach")
        for place, placed in ((unit.addprevious, before), (unit.addnext, after)):
            place(stand_in := etree.Element("lifted"))
            stand_in.text = "".join(tag.mark for tag in placed)
        if _is_blank(unit):
            remove(unit)
    etree.strip_tags(root, "lifted")


def pieces_of(root: Element, tags: list[Tag], list_in: Callable[[str], str | None]) -> list[Piece]:
    """The part's XML, cut at its tags. `list_in` gives the list whose column a placeholder names, if it does."""
    _lift(root, tags, list_in)
    pieces: list[Piece] = []
    begun: list[Block] = []
    for position, text in enumerate(MARK.split(etree.tostring(root, encoding="unicode"))):
        current = begun[-1].branches[-1][1] if begun else pieces
        if position % 2 == 0:
            current.append(text)
        elif not (tag := tags[int(text)]).word:
            current.append(tag)
        elif tag.word in ("for", "each", "if"):
            begun.append(Block([(tag, [])]))
            current.append(begun[-1])
        elif not begun:
            raise _misplaced(tag)
        elif tag.word.startswith("end"):
            begun.pop()
        else:
            begun[-1].branches.append((tag, []))
    return pieces
