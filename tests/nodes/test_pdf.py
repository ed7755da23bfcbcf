import docx
import openpyxl
import pypdfium2
import pytest
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from PIL import Image
from pypdf import PdfReader, PdfWriter

from tests.support.documents import pages_of, write_form, write_pdf


@pytest.fixture
def nothing_installed(monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr("sayso.drivers.pdf.converting._PLACES", ())
    monkeypatch.setattr("sayso.drivers.pdf.converting._has_office", lambda app: False)


def test_a_report_needs_no_other_program_and_its_words_stay_words(written, folder, nothing_installed):
    Image.new("RGB", (3000, 6000), "red").save(folder / "tall.png")
    text = '# 结论\n**增长** #read("main.typ") $x$ <b>\n\n- a // b\n- \n\n1. one'
    rows = [{"城市": f"上海{n}", "金额": 1200.5} for n in range(80)]
    sections = [{"chart": str(folder / "tall.png")}, {"table": []}]
    [path] = written("report", title="三月报告", text=text, table=rows, sections=sections, path="a.pdf")
    pages = pages_of(path)
    assert pages[0].startswith('三月报告 结论 增长 #read("main.typ") $x$ <b> • a // b 1. one 城市 金额 上海0 1,200.50')
    assert pages[1].startswith("城市 金额") and "上海79" in " ".join(pages)
    assert sum(len(page.images) for page in PdfReader(path).pages) == 1


def test_a_wide_table_turns_the_page_or_is_refused(written, one):
    [path] = written("report", title="t", table=[{f"c{n}": 1234567.25 for n in range(12)}], path="a.pdf")
    assert PdfReader(path).pages[0].mediabox.width > 800 and pages_of(path)[0].count("1,234,567.25 ") == 12
    [error] = one("report", title="t", table=[{f"c{n}": 1234567.25 for n in range(40)}], path="a.pdf").errors
    assert "too wide" in error.message


def test_word_and_excel_files_are_converted_and_merged(written, folder, saved_by_libreoffice):
    letter, book = docx.Document(), openpyxl.Workbook()
    letter.add_paragraph("尊敬的客户")
    letter.save(folder / "信.docx")
    book.active.append([2, 3, "=A1*B1"])
    book.save(folder / "sums.xlsx")
    [path] = written("pdf_convert", file=str(folder / "信.docx"))
    assert (path.name, pages_of(path)) == ("信.pdf", ["尊敬的客户"])
    [path] = written("pdf_merge", files=[str(write_pdf(folder / "a.pdf", "one", "two")), str(folder / "sums.xlsx")])
    assert pages_of(path) == ["one", "two", "2 3 6"]
    assert [each.title for each in PdfReader(path).outline[:2]] == ["a", "sums"]


def test_a_linked_file_does_not_get_into_the_pdf(written, folder, tmp_path, saved_by_libreoffice):
    Image.new("RGB", (64, 64), "red").save(private := tmp_path / "private.png")
    letter = docx.Document()
    blip = letter.add_picture(str(private))._inline.xpath(".//a:blip")[0]
    del blip.attrib[qn("r:embed")]
    blip.set(qn("r:link"), letter.part.relate_to(private.as_uri(), RELATIONSHIP_TYPE.IMAGE, is_external=True))
    letter.save(folder / "a.docx")

    def has_red(path):
        return (255, 0, 0) in {colour for _, colour in drawn(path).getcolors(1 << 20)}

    assert has_red(saved_by_libreoffice(folder / "a.docx", "pdf"))
    assert not has_red(written("pdf_convert", file=str(folder / "a.docx"))[0])


def test_converting_says_what_it_needs(one, folder, nothing_installed):
    docx.Document().save(folder / "a.docx")
    assert "needs LibreOffice" in one("pdf_convert", file=str(folder / "a.docx")).errors[0].message


@pytest.mark.parametrize(
    ("props", "parts"),
    [
        ({}, {"a-1": "a", "a-2": "b", "a-3": "c"}),
        ({"every": 2}, {"a-1-2": "ab", "a-3": "c"}),
        ({"pages": "２-，1", "path": "b.pdf"}, {"b-2-3": "bc", "b-1": "a"}),
        ({"pages": [3]}, {"a-3": "c"}),
    ],
)
def test_splitting(written, folder, props, parts):
    paths = written("pdf_split", file=str(write_pdf(folder / "a.pdf", "Page a", "Page b", "Page c")), **props)
    assert {path.stem: "".join(page[-1] for page in pages_of(path)) for path in paths} == parts


@pytest.mark.parametrize("pages", ["4", "0", "3-2", "last"])
def test_pages_that_are_not_there(one, folder, pages):
    assert "3 pages" in one("pdf_split", file=str(write_pdf(folder / "a.pdf", *"abc")), pages=pages).errors[0].message


@pytest.mark.parametrize("fault", ["locked", "cut", "text"])
def test_a_file_that_cannot_be_read_is_named(one, folder, fault):
    path = write_pdf(folder / "bad.pdf", "a")
    if fault == "locked":
        (writer := PdfWriter(clone_from=path)).encrypt("word", algorithm="AES-256")
        writer.write(path)
    else:
        path.write_bytes(path.read_bytes()[:200] if fault == "cut" else b"hello")
    for type, props in [("pdf_merge", "files"), ("pdf_split", "file"), ("pdf_convert", "file")]:
        [error] = one(type, **{props: str(path)}).errors
        assert error.code == "BAD_FILE" and "bad.pdf" in error.message


def drawn(path):
    with pypdfium2.PdfDocument(path) as document:
        return document[0].render().to_pil().convert("RGB")


@pytest.fixture
def form(one, folder):
    return lambda **values: one("pdf_fill", template=str(write_form(folder / "f.pdf")), values=values, path="a.pdf")


def test_a_filled_form_holds_its_values_and_shows_them(form):
    values = {"name": "王喆 (R&D)", "amount": 482.75, "paid": "是", "team": "Finance", "Your remarks": "One\nTwo"}
    [path] = form(**values).artifacts.files
    saved = {name: field["/V"] for name, field in PdfReader(path).get_fields().items()}
    assert saved == {"name": "王喆 (R&D)", "amount": "482.75", "paid": "/Yes", "team": "f", "notes": "One\nTwo"}
    with pypdfium2.PdfDocument(path) as document:
        pypdfium2.raw.FPDFPage_Flatten(document[0], 0)
        printed = document[0].get_textpage().get_text_bounded()
    assert all(words in printed for words in ("王喆 (R&D)", "482.75", "Finance", "Two"))


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"nme": "a"}, 'Did you mean "name"?'),
        ({"team": "Law"}, "Sales, Finance"),
        ({"paid": "perhaps"}, "not an option"),
        ({"amount": "1234567890"}, "9 characters"),
        ({"name": "long " * 40}, "does not fit"),
        ({"notes": "line\n" * 40}, "does not fit"),
        ({"name": ["a"]}, "one value"),
    ],
)
def test_what_a_form_cannot_take_is_refused(form, values, words):
    assert words in form(**values).errors[0].message


def test_a_page_without_boxes_is_no_form(one, folder):
    [error] = one("pdf_fill", template=str(write_pdf(folder / "a.pdf", "a")), values={"a": 1}, path="b.pdf").errors
    assert "no boxes" in error.message


def test_merged_forms_keep_their_own_values(written, folder):
    [path] = written("pdf_merge", files=[str(write_form(folder / f"{name}.pdf", name)) for name in ("Ann", "Bo")])
    assert [field["/V"] for name, field in PdfReader(path).get_fields().items() if "name" in name] == ["Ann", "Bo"]
