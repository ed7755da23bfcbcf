"""Word templates as people type them."""

import zipfile
from pathlib import Path

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Cm
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from sayso.drivers.letters.filling import fill
from sayso.drivers.tables import StoredTables
from tests.support.documents import pages_of
from tests.support.flows import asks_for, gives, line, step

LINES = [{"Item": "Desk <oak>", "Unit price": 1200.5}, {"Item": "椅子", "Unit price": 80}]


@pytest.fixture
def template(folder):
    """Each part is a paragraph, a tuple of a paragraph's runs, or a list of a table's rows."""

    def template(*parts, change=lambda document: None):
        document = docx.Document()
        for part in parts:
            if isinstance(part, list):
                table = document.add_table(0, len(part[0]), "Table Grid")
                for row in part:
                    for cell, text in zip(table.add_row().cells, row, strict=True):
                        cell.text = text
            else:
                paragraph = document.add_paragraph()
                for at, text in enumerate([part] if isinstance(part, str) else part):
                    paragraph.add_run(text).bold = at % 2 == 1
        change(document)
        document.save(folder / "t.docx")
        return str(folder / "t.docx")

    return template


@pytest.fixture
def letter(written):
    return lambda template, **values: written("docx_fill", template=template, values=values, path="a.docx")[0]


def content(path):
    return [
        part.text if hasattr(part, "text") else [[cell.text for cell in row.cells] for row in part.rows]
        for part in docx.Document(path).iter_inner_content()
    ]


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sets(st.integers(1, 40)), st.text("a<&\"'{}%\n\t 北", max_size=12))
def test_a_placeholder_is_filled_however_word_cut_it(template, folder, cuts, name):
    text, ends = "Dear {{ name }}, pay is {{ pay | money }}.", sorted(cuts)
    runs = tuple(text[start:end] for start, end in zip([0, *ends], [*ends, None], strict=True))
    fill(Path(template(runs)), folder / "a.docx", {"name": name, "pay": 1200.5}, StoredTables())
    assert content(folder / "a.docx") == [f"Dear {name}, pay is 1,200.50."]


def test_a_value_looks_as_the_start_of_its_placeholder_did(template, letter):
    [paragraph] = docx.Document(letter(template(("To ", "{{ na", "me }}!")), name="Ann")).paragraphs
    assert [(run.text, run.bold) for run in paragraph.runs] == [("To ", False), ("Ann", True), ("!", False)]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("{{First Name}}", "Ann"),
        ("｛｛金额（元）｜大写｝｝", "壹佰元整"),
        ("{{\xa0day | date(“D MMMM”) }}", "1 March"),
        ("{{ 金额(元) | money(‘¥’) }}", "¥100.00"),
        ('{{ "a（b）" if day else "c" }}', "a（b）"),
        ("{{ tags }}", "x, y"),
        ("{% if day > '2027' %}late{% elif day %}on time{% else %}never{% endif %}.", "on time."),
        ("{% for tag in tags %}{{ loop.index }}{{ tag }} {% endfor %}", "1x 2y "),
        ("{{ absent | default('-') }}", "-"),
    ],
)
def test_ways_to_type_a_placeholder(template, letter, typed, shown):
    values = {"first name": "Ann", "金额(元)": 100, "day": "2026-03-01", "tags": ["x", "y"]}
    assert content(letter(template(typed), **values)) == [shown]


@pytest.mark.parametrize(
    "rows",
    [
        [["{{ lines.Item }}", "{{ lines.Unit price | money }}"]],
        [["{% for it in lines %}{{ it.Item }}", "{{ it.Unit price | money }}{% endfor %}"]],
        [["{%tr for it in lines %}", ""], ["{{ it.Item }}", "{{ it['Unit price'] | money }}"], ["{%tr endfor %}", ""]],
    ],
)
@pytest.mark.parametrize("count", [0, 2])
def test_a_row_is_repeated_for_each_line(template, run, folder, rows, count):
    path = template([["Item", "Price"], *rows, ["{{ lines.count }} in all", "{{ lines | total('Unit price') }}"]])
    read = step(
        "lines", "table_filter", table=LINES, column="Unit price", operator="at_least", value=9999 * (not count)
    )
    result = run(line(read, step("it", "docx_fill", template=path, values={"lines": "{{ lines }}"}, path="a.docx")))
    filled = [["Desk <oak>", "1,200.50"], ["椅子", "80.00"]][:count]
    assert content(result.artifacts.files[0]) == [
        [["Item", "Price"], *filled, [f"{count} in all", "1280.5" if count else "0"]]
    ]


def test_paragraphs_are_repeated_and_left_out_with_no_blank_lines(template, letter):
    path = template(
        "{% for it in lines %}",
        "{% if it['Unit price'] > 100 %}{{ it.Item }}",
        "is dear{% endif %}",
        "{% endfor %}",
        "{% if not lines %}",
        [["Nothing"]],
        "{% endif %}",
        "End",
    )
    assert content(letter(path, lines=LINES)) == ["Desk <oak>", "is dear", "End"]


def test_headers_footers_and_pictures_reach_the_page(template, run, folder, saved_by_libreoffice):
    Image.new("RGB", (4000, 1000), "red").save(folder / "logo.png")
    Image.new("RGB", (50, 50)).save(folder / "sample.png")

    def change(document):
        document.sections[0].header.paragraphs[0].text = "{{ logo }}For {{ name }}"
        document.sections[0].footer.paragraphs[0].text = "{{ name }} only"
        document.add_picture(str(folder / "sample.png"), Cm(4))._inline.docPr.set("descr", "{{ logo }}")

    path = template("{{ logo }}", [["{{ lines.Item }}"]], change=change)
    values = {"logo": "{{ input.logo }}", "name": "王芳", "lines": LINES}
    flow = line(asks_for(logo="file"), step("it", "docx_fill", template=path, values=values, path="a.docx"))
    [made] = run(flow, {"logo": str(folder / "logo.png")}).artifacts.files
    wide, framed = docx.Document(made).inline_shapes
    assert wide.width == 4 * wide.height < Cm(15) and (framed.width, framed.height) == (Cm(4), Cm(1))
    assert pages_of(saved_by_libreoffice(made, "pdf")) == ["For 王芳 Desk <oak> 椅子 王芳 only"]


def merge_field(instruction):
    parts = [
        '<w:fldChar w:fldCharType="begin"/>',
        f"<w:instrText>{instruction}</w:instrText>",
        '<w:fldChar w:fldCharType="separate"/>',
        "<w:t>«old»</w:t>",
        '<w:fldChar w:fldCharType="end"/>',
    ]
    simple = '<w:fldSimple w:instr="MERGEFIELD Town"><w:r><w:t>«Town»</w:t></w:r></w:fldSimple>'
    xml = f"<w:p {nsdecls('w')}>{''.join(f'<w:r>{part}</w:r>' for part in parts)}{simple}</w:p>"
    return lambda document: document.element.body.insert(0, parse_xml(xml))


def test_a_letter_made_for_mail_merge(template, letter, one):
    path = letter(template(change=merge_field(r" MERGEFIELD First_Name \* MERGEFORMAT")), town="Ely", firstname="Ann ")
    assert content(path) == ["Ann Ely"] and b"MERGEFIELD" not in zipfile.ZipFile(path).read("word/document.xml")
    formatted = template(change=merge_field(r"MERGEFIELD Pay \# 0.00"))
    assert "a format or a rule" in one("docx_fill", template=formatted, values={}, path="a.docx").errors[0].message


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        (["{{ salary }}"], '"salary"'),
        (["{{ Last name }}"], '"Last name"'),
        ([[["{{ lines.Iten }}"]]], 'Did you mean "Item"?'),
        (["Dear {{ name }"], "half a placeholder"),
        (["{% if name %}"], "has no partner"),
        (["{% include 'other' %}"], "has no partner"),
        (["{% for a in name %}{% endfor %}"], "needs a list"),
        (["x {% if not name %} y", [["a {% endif %} b"]]], "ends outside"),
        (["{{ lines }}"], "Name one of its columns"),
        (["{{ name.__class__ }}"], "__class__"),
        (["{{ secrets.key }}"], '"secrets"'),
        (["{% for a in range(200) %}{% for b in range(200) %}{% endfor %}{% endfor %}"], "at most 20,000"),
        (["Dear [name]"], "no placeholders"),
    ],
)
def test_a_fault_in_the_template_is_named(template, one, parts, words):
    result = one("docx_fill", template=template(*parts), values={"name": "Ann", "lines": LINES}, path="a.docx")
    assert words in result.errors[0].message and not result.artifacts.files


def test_an_empty_value_warns_or_stops(template, one):
    props = {"template": template("{{ pay | money }}{{ flat or '' }}"), "values": {"pay": None, "flat": None}}
    [warning] = one("docx_fill", **props, path="a.docx").warnings
    assert warning.code == "EMPTY_VALUE" and "pay" in warning.message and "flat" not in warning.message
    assert "pay" in one("docx_fill", **props, path="a.docx", require_values=True).errors[0].message


def test_what_is_no_word_file_is_refused(folder, one):
    (folder / "t.docx").write_text("{{ a }}")
    assert one("docx_fill", template=str(folder / "t.docx"), values={}, path="a.docx").errors[0].code == "BAD_FILE"


def test_two_people_of_one_name_get_a_pdf_each(template, run, saved_by_libreoffice):
    letter = step("it", "docx_fill", template=template("{{ pay }}"), values="{{ item }}", path="{{ item.name }}.pdf")
    people = [{"name": "Li/Wei", "pay": pay} for pay in (1, 2)]
    result = run(line(step("each", "foreach", items=people, concurrency=2, body=line(letter, gives("{{ it }}")))))
    files = sorted(map(Path, result.artifacts.files))
    assert [file.name for file in files] == ["Li-Wei (2).pdf", "Li-Wei.pdf"]
    assert sorted(map(pages_of, files)) == [["1"], ["2"]]
