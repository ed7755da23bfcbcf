"""What a person sees in a document is what is read."""

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image, ImageDraw

from sayso.drivers.documents.reading import read
from tests.support.documents import write_form


def text_of(path):
    return "\n".join(section.text for section in read(path))


def test_entries_in_a_form_stand_beside_their_labels(tmp_path):
    form = write_form(tmp_path / "a.pdf", name="陶喆", amount="482.75", paid="Yes", team="s", notes="By train")
    assert [" ".join(line.split()) for line in text_of(form).splitlines()] == [
        "Name: 陶喆 Amount: 482.75",
        "[x] Paid Team: Sales",
        "Notes By train",
        "Thank you",
    ]


@pytest.mark.parametrize(
    ("saved", "seen"),
    [("本⽉⾦额 ⻓沙⻔店的账⼾ ①㎡ ﬁle", "本月金额 长沙门店的账户 ①㎡ file"), ("銀⾏帳⼾", "銀行帳戶")],
)
def test_radicals_become_the_characters_that_they_look_like(tmp_path, saved, seen):
    (tmp_path / "a.txt").write_text(saved, encoding="utf-8")
    assert text_of(tmp_path / "a.txt") == seen


def test_clause_numbers_are_part_of_the_text(tmp_path):
    document = docx.Document()
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="{format}"/>{more}'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for at, (format, more, text) in enumerate(
            [("chineseCountingThousand", "", "第%1条"), ("decimal", "<w:isLgl/>", "%1.%2"), ("lowerRoman", "", "(%3)")]
        )
    )
    again = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="11"/></w:lvlOverride>'
    document.part.numbering_part.element.extend(
        parse_xml(
            f'<w:all {nsdecls("w")}><w:abstractNum w:abstractNumId="70">{levels}</w:abstractNum>'
            '<w:num w:numId="70"><w:abstractNumId w:val="70"/></w:num>'
            f'<w:num w:numId="71"><w:abstractNumId w:val="70"/>{again}</w:num></w:all>'
        )
    )
    document.styles["Heading 1"].element.get_or_add_pPr().get_or_add_numPr().get_or_add_numId().val = 70
    for text, depth, id in [
        ("交货", None, 0),
        ("a", 1, 70),
        ("b", 2, 70),
        ("c", 2, 70),
        ("付款", None, 0),
        ("d", 1, 70),
        ("e", 0, 71),
        ("f", 0, 71),
    ]:
        paragraph = document.add_paragraph(text, "Heading 1" if depth is None else None)
        if id:
            numbering = paragraph._p.get_or_add_pPr().get_or_add_numPr()
            numbering.get_or_add_ilvl().val, numbering.get_or_add_numId().val = depth, id
    document.add_paragraph("g", "List Bullet")
    document.save(tmp_path / "a.docx")
    assert list(filter(None, text_of(tmp_path / "a.docx").splitlines())) == [
        "# 第一条 交货", "1.1 a", "(i) b", "(ii) c", "# 第二条 付款", "2.1 d", "第十一条 e", "第十二条 f", "- g",
    ]  # fmt: skip


@pytest.mark.parametrize("degrees", [-3, 1.5])
def test_the_rows_of_a_table_in_a_skewed_scan(tmp_path, degrees):
    pytest.importorskip("rapidocr")
    rows = [
        ["Item", "Units", "Amount"],
        ["Paper", "12", "340.50"],
        ["Toner", "35", "918.00"],
        ["Stamps", "47", "26.75"],
    ]
    picture = Image.new("RGB", (1400, 420), "white")
    for line, row in enumerate(rows):
        for column, cell in enumerate(row):
            ImageDraw.Draw(picture).text((80 + 540 * column, 100 + 52 * line), cell, fill="black", font_size=32)
    picture.rotate(degrees, Image.Resampling.BICUBIC, fillcolor="white").save(tmp_path / "a.png")
    assert [line.split("\t") for line in text_of(tmp_path / "a.png").splitlines()] == rows
