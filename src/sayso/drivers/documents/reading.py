"""A document as sections of text, each with the page or heading to cite it by."""

import io
from pathlib import Path

from sayso.drivers.charsets import read_text
from sayso.drivers.documents.sections import Ocr, Section, tidy, unreadable
from sayso.drivers.prose import MARKDOWN
from sayso.errors import StepError
from sayso.text import Text

MAX_FILE_BYTES = 200_000_000
MAX_CHARACTERS = 10_000_000
IMAGES = (".png", ".jpg", ".jpeg", ".bmp", ".webp")
SUFFIXES = (".pdf", ".docx", ".md", ".markdown", ".txt", ".html", ".htm", *IMAGES)


def read(path: Path, ocr: Ocr = "auto", encoding: str | None = None) -> list[Section]:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        reason = Text(
            "save it as PDF, DOCX, Markdown, TXT or HTML first.", "请先另存为 PDF、DOCX、Markdown、TXT 或 HTML。"
        )
        raise unreadable(path, reason)
    if path.stat().st_size > MAX_FILE_BYTES:
        raise _too_large(path)
    if suffix == ".pdf" or suffix in IMAGES:
        from sayso.drivers.documents import pages

        sections = pages.read_pdf(path, ocr) if suffix == ".pdf" else pages.read_image(path, ocr)
    elif suffix == ".docx":
        sections = _by_heading(html_as_markdown(_docx_as_html(path)))
    else:
        text = read_text(path, encoding)
        if len(text) > MAX_CHARACTERS:
            raise _too_large(path)
        is_html = suffix in (".html", ".htm")
        sections = [Section(text)] if suffix == ".txt" else _by_heading(html_as_markdown(text) if is_html else text)
    if sum(len(section.text) for section in sections) > MAX_CHARACTERS:
        raise _too_large(path)
    return [
        Section(tidy(each.text), each.page, each.heading and tidy(each.heading), each.is_unread) for each in sections
    ]


text_of = read_text


def _too_large(path: Path) -> StepError:
    size = MAX_FILE_BYTES // 1_000_000
    reason = Text(
        f"a document may have {size} MB and {MAX_CHARACTERS:,} characters. Split it.",
        f"单个文档最多 {size} MB、{MAX_CHARACTERS:,} 个字符，请拆分。",
    )
    return unreadable(path, reason, "TOO_LARGE")


def _docx_as_html(path: Path) -> str:
    import mammoth  # type: ignore[import-untyped]

    from sayso.drivers.documents.numbering import type_numbers_in
    from sayso.drivers.office_xml import Package

    try:
        package = Package(path)
        if sum(len(package.content(name)) for name in package.names if name.endswith(".xml")) > MAX_FILE_BYTES:
            raise _too_large(path)
        type_numbers_in(package)
        file = io.BytesIO(package.packed())
        return str(mammoth.convert_to_html(file, convert_image=lambda _: [], style_map="p.Title => h1").value)
    except StepError:
        raise
    except Exception:  # the library lets through whatever its ZIP and XML readers raise
        reason = Text(
            "it is damaged, has a password, or is an old .doc file. Save it again as DOCX.",
            "文件已损坏、设有密码，或是旧版 .doc 文件。请重新另存为 DOCX。",
        )
        raise unreadable(path, reason) from None


def html_as_markdown(html: str) -> str:
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    page = BeautifulSoup(html, "html.parser")
    for unseen in page.select("title, script, style, template, noscript, svg, img, [hidden]"):
        unseen.decompose()
    converter = MarkdownConverter(
        heading_style="atx", bullets="-", table_infer_header=True, escape_asterisks=False, escape_underscores=False
    )
    try:
        return str(converter.convert_soup(page)).strip()
    except RecursionError:  # tags that are never closed nest without end
        return page.get_text("\n", strip=True)


def _by_heading(markdown: str) -> list[Section]:
    lines, tokens = markdown.split("\n"), MARKDOWN.parse(markdown)
    starts: list[tuple[int, str | None]] = [(0, None)]
    trail: dict[str, str] = {}
    for index, token in enumerate(tokens):
        if token.type == "heading_open" and token.map and token.markup.startswith("#"):
            trail = {tag: title for tag, title in trail.items() if tag < token.tag}
            trail[token.tag] = tokens[index + 1].content.strip("*")[:100]
            starts.append((token.map[0], " › ".join(trail.values())))
    ends = [start for start, _ in starts[1:]] + [len(lines)]
    sections = [
        Section("\n".join(lines[start:end]), None, heading) for (start, heading), end in zip(starts, ends, strict=True)
    ]
    return [section for section in sections if section.text.strip()]
