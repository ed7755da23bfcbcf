"""Drafts with the nodes for office files. The small model's replies are scripted."""

import zipfile
from pathlib import Path

import docx
import openpyxl
import pytest
from pypdf import PdfReader, PdfWriter

from sayso.service.settings import channels
from tests.assistant.conftest import planned, prompt_of, props_of
from tests.support.documents import pages_of, write_form, write_pdf


def steps(*moves):
    return {"steps": list(moves)}


def offered(request):
    return request["response_format"]["json_schema"]["schema"]["properties"]["steps"]["items"]["enum"]


def made(result):
    assert result.success, result.message
    return {Path(path).name: Path(path) for path in result.artifacts.files}


@pytest.fixture
def letter(tmp_path):
    document = docx.Document()
    document.add_paragraph("{{ Client }} owes {{ amount }} by {{ deadline }}.")
    document.save(tmp_path / "letter.docx")
    return tmp_path / "letter.docx"


@pytest.fixture
def pages(tmp_path):
    def pages(name, count):
        writer = PdfWriter()
        for _ in range(count):
            writer.add_blank_page(100, 100)
        writer.write(tmp_path / name)
        return tmp_path / name

    return pages


def test_a_letter_for_each_row_that_the_request_keeps(small, draft, run, bills, letter):
    small.say(steps("use docx_fill"), "SELECT * FROM bills WHERE state = 'late'")
    drafted = draft("Write a letter for each late bill.", bills, letter)
    assert not drafted.problems
    files = made(run(drafted.document, {"file": bills, "file_2": letter, "deadline": "Friday"}))
    assert {name: docx.Document(path).paragraphs[0].text for name, path in files.items()} == {
        "1 B2.docx": "Acme owes 250 by Friday.",
        "2 B3.docx": "Corvid owes 80 by Friday.",
    }


def test_each_letter_is_mailed_to_its_own_address(small, draft, space, tmp_path, letter):
    channels.save(space, "channel", "post", "email", {"host": "127.0.0.1", "sender": "a@a.example"})
    (tmp_path / "clients.csv").write_text("Client,Amount,Email\nAcme,5,acme@a.example\n")
    small.say(steps("use docx_fill", "message"))
    drafted = draft("Fill in the letter as a PDF and send it to each of them.", tmp_path / "clients.csv", letter)
    assert props_of(drafted, "docx_fill")[0]["path"].endswith(".pdf")
    (mail,) = props_of(drafted, "message_send")
    assert (mail["to"], mail["attachments"]) == (["{{ item.Email }}"], ["{{ docx_fill }}"])


def test_a_capable_model_is_shown_the_blanks(scripted, draft, bills, letter):
    scripted.say({"steps": [planned("copy", "pdf_convert", file="{{ input.file_2 }}")]})
    draft("Convert the letter to PDF.", bills, letter)
    assert '["Client","amount","deadline"]' in prompt_of(scripted.requests[0])


def test_reconciling_gives_every_row_a_sheet(small, draft, run, tmp_path):
    (invoices := tmp_path / "invoices.csv").write_text("Customer,Due\nAcme,100\nGale,70\n")
    (bank := tmp_path / "bank.csv").write_text("Payer,Paid\nACME Ltd,99\n")
    unused = dict.fromkeys(["date", "other_date", "reference", "other_reference", "days"])
    columns = {"amount": "Due", "other_amount": "Paid", "name": "Customer", "other_name": "Payer"}
    small.say(steps("use table_reconcile"), columns | unused | {"tolerance": 2})
    drafted = draft("Reconcile these, give or take 2.", invoices, bank)
    assert not drafted.problems
    book = openpyxl.load_workbook(made(run(drafted.document, {"file": invoices, "file_2": bank}))["reconciled.xlsx"])
    assert [sheet.max_row - 1 for sheet in book] == [1, 0, 1, 0]


def test_rows_go_into_the_workbook_that_is_the_template(small, draft, run, bills, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Client", "Amount"])
    book.save(form := tmp_path / "blank.xlsx")
    small.say(steps("use excel_fill"), "SELECT client, amount FROM bills WHERE state = 'open'")
    drafted = draft("Put the open bills into the template.", form, bills)
    filled = openpyxl.load_workbook(made(run(drafted.document, {"file": form, "file_2": bills}))["filled.xlsx"])
    assert list(filled.active.values) == [("Client", "Amount"), ("Gale", 40)]


def test_a_template_that_no_step_fills_is_asked_about(scripted, draft, bills, letter):
    written = {"steps": [planned("saved", "excel_write", table="{{ bills }}", path="letters.xlsx")]}
    scripted.say(written, written)
    assert "template" in str(draft("Use the template on these bills.", bills, letter).problems)


def test_a_file_for_each_value(small, draft, run, bills):
    small.say(steps("use excel_split"), {"column": "Channel"})
    drafted = draft("Split this by channel.", bills)
    assert not drafted.problems
    assert made(run(drafted.document, {"file": bills})).keys() == {"result-shop.xlsx", "result-online.xlsx"}


def test_merging_and_splitting_pdfs(small, draft, run, pages):
    one, other = pages("a.pdf", 1), pages("b.pdf", 4)
    small.say(steps("use pdf_merge"), steps("use pdf_split"), {"every": 2})
    merged = made(run(draft("Combine these into all.pdf", one, other).document, {"file": one, "file_2": other}))
    assert len(PdfReader(merged["all.pdf"]).pages) == 5
    assert len(made(run(draft("Split it every 2 pages.", other).document, {"file": other}))) == 2


def test_unzipping_and_deleting(small, draft, run, tmp_path, bills):
    with zipfile.ZipFile(packed := tmp_path / "pack.zip", "w") as archive:
        archive.write(bills, "inner.csv")
    small.say(steps("use file_unzip"), steps("use file_delete"))
    assert "inner.csv" in str(run(draft("Unzip it.", packed).document, {"file": packed}).output)
    assert props_of(draft(f"Delete {bills}"), "file_delete") == [{"path": str(bills)}]


def test_deleting_rows_is_no_work_on_files(small, draft, bills):
    small.say("SELECT * FROM bills WHERE state <> 'cancelled'")
    assert not props_of(draft("Delete the cancelled rows from the file.", bills), "file_delete")


def test_a_word_file_is_converted(small, draft, run, tmp_path, saved_by_libreoffice):
    document = docx.Document()
    document.add_paragraph("Minutes of March")
    document.save(minutes := tmp_path / "minutes.docx")
    small.say(steps("use pdf_convert"))
    drafted = draft("Convert this to PDF.", minutes)
    assert "Minutes of March" in pages_of(made(run(drafted.document, {"file": minutes}))["minutes.pdf"])[0]


def test_a_pdf_form_is_filled_for_each_row(small, draft, run, tmp_path):
    write_form(form := tmp_path / "claim.pdf")
    boxes = PdfReader(form).get_fields()
    rows = [
        dict(zip(boxes, [name, amount, "no", "", "none"], strict=False))
        for name, amount in [("Acme", "5"), ("Gale", "7")]
    ]
    (claims := tmp_path / "claims.csv").write_text("\n".join(map(",".join, [boxes, *map(dict.values, rows)])))
    small.say(steps("use pdf_fill"))
    drafted = draft("Fill in the form for each claim.", claims, form)
    assert not drafted.problems
    files = made(run(drafted.document, {"file": claims, "file_2": form}))
    assert [list(PdfReader(path).get_form_text_fields().values())[:2] for path in files.values()] == [
        ["Acme", "5"],
        ["Gale", "7"],
    ]


@pytest.fixture
def invoice(tmp_path):
    write_pdf(tmp_path / "invoice.pdf", "Acme Ltd. Rope 30.00 Nails 12.50 Total 42.50")
    return tmp_path / "invoice.pdf"


READ = {
    "supplier": "Acme Ltd",
    "total": 42.5,
    "lines": [{"product": "Rope", "amount": 30}, {"product": "Nails", "amount": 12.5}],
}
NAMES = {"names": ["supplier", "total", "line items", "product", "amount"]}, {"names": ["product", "amount"]}
TAKE = "Extract the supplier, the total and the line items with product and amount"


def test_line_items_are_saved_with_the_other_values_and_the_doubts(small, draft, run, invoice):
    small.say(steps("extract", "save"), *NAMES, READ | {"total": 50})
    drafted = draft(f"{TAKE}, and save them as Excel.", invoice)
    assert not drafted.problems
    lines, values, doubtful = openpyxl.load_workbook(made(run(drafted.document, {"file": invoice}))["result.xlsx"])
    assert [row[:2] for row in lines.values] == [("product", "amount"), ("Rope", 30), ("Nails", 12.5)]
    assert (list(values.values), doubtful.max_row > 1) == ([("supplier", "total"), ("Acme Ltd", 50)], True)


def test_line_items_are_sent_as_rows(small, draft, run, remote, invoice):
    small.say(steps("extract", "send to url_in"), *NAMES, READ)
    drafted = draft(f"{TAKE}, and post them to {remote.url}/in", invoice)
    assert run(drafted.document, {"file": invoice}, consent=True).success
    (call,) = remote.calls
    assert (call.json["total"], [line["product"] for line in call.json["lines"]]) == (42.5, ["Rope", "Nails"])


def test_columns_that_were_not_named_are_the_usual_ones_and_said(small, draft, invoice):
    small.say(steps("extract"), {"names": ["line items"]}, {"names": ["colour"]})
    drafted = draft("Extract the line items.", invoice)
    ((lines,),) = (props["fields"] for props in props_of(drafted, "extract"))
    assert [column["name"] for column in lines["columns"]] == ["description", "quantity", "unit_price", "amount"]
    assert "Each line has" in str(drafted.notes)
