"""The placeholders in a Word file, however Word has cut them up. Each is left in the text as one mark."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from sayso.drivers.office_xml import XML_SPACE, Element, like, name_of, remove
from sayso.errors import StepError
from sayso.text import Text

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# Unicode sets these characters aside for programs, so no document holds them.
MARK = re.compile("\ufdd0(\\d+)\ufdd1")

# A Chinese keyboard types wide signs, and Word curls quotes.
_TAG = re.compile("[{｛]{2}(.*?)[}｝]{2}|[{｛][%％](.*?)[%％][}｝]")
_STRAY = re.compile(".{0,20}(?:[{｛][{｛%％]|[}｝]{2}).{0,20}")
_QUOTED = re.compile("""["“”]([^"“”]*)["“”]|['‘’]([^'‘’]*)['‘’]""")
_SIGNS = str.maketrans("（）｜，\xa0\u3000", "()|,  ")
_MERGE_FIELD = re.compile(r'\s*MERGEFIELD\s+"?([^"\\]+?)"?\s*(\\\*\s*MERGEFORMAT\s*)?')


@dataclass(frozen=True)
class Tag:
    mark: str
    # "" for a value, else for, if, elif, else, endfor or endif.
    word: str
    code: str
    holder: Element

    def __str__(self) -> str:
        return f"{{% {self.word} {self.code}".strip() + " %}" if self.word else f"{{{{ {self.code} }}}}"


def bad_template(message: Text) -> StepError:
    return StepError("BAD_TEMPLATE", message)


def around(element: Element, name: str) -> Element | None:
    return next(element.iterancestors(W + name), None)


def _as_code(typed: str) -> str:
    pieces = _QUOTED.split(typed)
    outside, inside = (
        pieces[::3],
        [f'"{a}"' if a is not None else f"'{b}'" for a, b in zip(pieces[1::3], pieces[2::3], strict=True)],
    )
    return "".join(code.translate(_SIGNS) + text for code, text in zip(outside, [*inside, ""], strict=True)).strip("- ")


def add_tag(tags: list[Tag], word: str, code: str, holder: Element) -> Tag:
    tags.append(Tag(f"\ufdd0{len(tags)}\ufdd1", word, code, holder))
    return tags[-1]


def _tag_of(tags: list[Tag], found: re.Match[str], holder: Element) -> Tag:
    for control in holder.iterancestors(W + "sdt"):
        # Word would put a bound control's old text back.
        for setting in [*control.iterfind(f"{W}sdtPr/{W}dataBinding"), *control.iterfind(f"{W}sdtPr/{W}showingPlcHdr")]:
            remove(setting)
    if found[1] is not None:
        return add_tag(tags, "", _as_code(found[1]), holder)
    # Templates that were written for docxtpl say whether a row or a paragraph is meant.
    word, _, code = re.sub(r"^(tr|p)\s+", "", _as_code(found[2]).strip("- ")).partition(" ")
    return add_tag(tags, word or "?", code.strip(), holder)


def mark_tags(root: Element) -> list[Tag]:
    _retype_merge_fields(root)
    tags: list[Tag] = []
    for paragraph in root.iter(W + "p"):
        # A text box is a paragraph inside another.
        pieces = [piece for piece in paragraph.iter(W + "t") if around(piece, "p") is paragraph]
        letters = list(text := "".join(piece.text or "" for piece in pieces))
        ends = list(accumulate(len(piece.text or "") for piece in pieces))
        if stray := _STRAY.search(_TAG.sub("…", text)):
            raise bad_template(
                Text(
                    f'The template has half a placeholder in "{stray[0]}". Write it as {{{{ name }}}}, on one line.',
                    f"模板中“{stray[0]}”处的占位符不完整。请写成 {{{{ 姓名 }}}}，中间不要换行。",
                )
            )
        for found in _TAG.finditer(text):
            holder = next(piece for piece, end in zip(pieces, ends, strict=True) if end > found.start())
            letters[found.start() : found.end()] = [_tag_of(tags, found, holder).mark, *[""] * (len(found[0]) - 1)]
        if "".join(letters) != text:
            for piece, start, end in zip(pieces, [0, *ends], ends, strict=False):
                piece.text = "".join(letters[start:end])
                piece.set(XML_SPACE, "preserve")
    return tags


def mark_pictures(root: Element, tags: list[Tag]) -> None:
    """A picture whose alternative text is a placeholder stands for another."""
    for about in root.iter("{*}docPr"):
        if found := _TAG.fullmatch(about.get("descr", "").strip()):
            about.set("descr", _tag_of(tags, found, about).mark)


def _fields(root: Element) -> Iterator[tuple[str, list[Element]]]:
    """Each field's instruction, and the elements that make it up."""
    for simple in list(root.iter(W + "fldSimple")):
        yield simple.get(W + "instr", ""), [simple]
    depth = 0
    parts: list[Element] = []
    for part in list(root.iter(W + "fldChar", W + "instrText", W + "t")):
        kind = part.get(W + "fldCharType")
        depth += kind == "begin"
        parts = [*parts, part] if depth else []
        if kind == "end" and depth and not (depth := depth - 1):
            yield "".join(each.text or "" for each in parts if name_of(each) == "instrText"), parts
            parts = []


def _retype_merge_fields(root: Element) -> None:
    """A letter that was made for Word's mail merge would otherwise go out saying «Name»."""
    for instruction, parts in _fields(root):
        if "MERGEFIELD" not in instruction:
            continue
        if not (found := _MERGE_FIELD.fullmatch(instruction)):
            raise bad_template(
                Text(
                    f'The mail merge field "{instruction.strip()}" has a format or a rule of its own. '
                    "Type a placeholder such as {{ pay | money }} in its place.",
                    f"邮件合并域“{instruction.strip()}”带有格式或规则。请改用 {{{{ 工资 | money }}}} 这样的占位符。",
                )
            )
        (typed := like(root, "t")).text = f"{{{{ {found[1]} }}}}"
        if name_of(parts[0]) == "fldSimple":
            parts[0].addnext(run := like(root, "r"))
            run.extend([*parts[0].findall(f"{W}r/{W}rPr")[:1], typed])
        else:
            next((part for part in parts if name_of(part) == "t"), parts[0]).addnext(typed)
        for part in parts:
            remove(part)
