"""Each example runs on its sample data, in both languages, and gives what can be worked out by hand."""

import csv
import zipfile
from collections import Counter
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest

from sayso.service import runs
from sayso.service.library import examples
from sayso.text import language
from tests.support.documents import pages_of


@pytest.fixture(params=["en", "zh"])
def try_example(request, space, home):
    language.set(request.param)
    return lambda id: runs.wait(space, examples.start(space, id))


def rows(result):
    assert result.status == "success", result.message
    return [list(row.values()) for row in result.output["rows"]]


def revenue_by(id, key):
    with examples.sample(id, examples.get(id).files[0]).open(encoding="utf-8-sig") as file:
        totals = Counter()
        for _, date, region, _, quantity, price in list(csv.reader(file))[1:]:
            totals[key(date, region)] += int(quantity) * Decimal(price)
    return {name: float(total) for name, total in totals.items()}


def test_sales_by_region(try_example):
    result = try_example("sales-by-region")
    expected = revenue_by("sales-by-region", lambda _, region: region)
    assert rows(result) == sorted(map(list, expected.items()), key=lambda row: -row[1])
    assert result.verdict.accepted


def test_monthly_report(try_example):
    result = try_example("monthly-report")
    expected = revenue_by("monthly-report", lambda date, _: date[:7])
    assert {month[:7]: revenue for month, revenue, _ in rows(result)} == expected
    assert {Path(path).suffix for path in result.artifacts.files} == {".png", ".docx"}


def test_reconciling_finds_short_doubled_and_unknown_payments(try_example):
    result = try_example("reconcile-payments")
    assert {row[0][-2:]: row[-1] for row in rows(result)} == {
        "03": -420, "04": -915.5, "07": -4750, "08": 630, "09": -1875.25, "99": 75,
    }  # fmt: skip
    assert result.verdict.accepted


def test_a_reminder_is_written_for_each_overdue_invoice(try_example):
    result = try_example("payment-reminders")
    assert len(rows(result)) == 4
    with zipfile.ZipFile(next(path for path in result.artifacts.files if path.endswith(".zip"))) as letters:
        assert letters.namelist() == [f"INV-260{number}.txt" for number in "3479"]
        assert "420" in letters.read("INV-2603.txt").decode()


def test_cleaning_keeps_the_first_of_each_address(try_example):
    assert [row[0] for row in rows(try_example("clean-customer-list"))] == ["00001", "00002", "00003", "00004", "00006"]


def test_a_large_expense_waits_for_approval(try_example, answer):
    result = answer(try_example("expense-approval"), "approve")
    assert (result.steps["approved"], result.steps["passed"]) == ("done", "skipped")


def test_the_reorder_list_is_named_for_the_date_given(try_example, answer):
    result = answer(try_example("reorder-stock"), "2026-07-15")
    assert [row[-1] for row in rows(result)] == [8, 160, 4]
    assert result.artifacts.files[0].endswith("2026-07-15.xlsx")


@pytest.fixture
def mail_example(try_example, run, answer, office):
    """Run an example on its sample data, with a channel to send on."""

    def mail_example(id):
        example = examples.get(id)
        inputs = {
            name: [str(examples.sample(id, each)) for each in (value if isinstance(value, list) else [value])]
            for name, value in example.inputs.items()
            if name != "month"
        }
        result = run(example.document, inputs | {"month": "2026-06-01", "channel": "mail"})
        return answer(result, "confirm") if result.status == "confirmation_required" else result

    return mail_example


def test_month_end_accounts_for_every_invoice_and_payment(try_example):
    result = try_example("month-end")
    assert [(row[0], row[2], row[4]) for row in rows(result)] == [
        ("INV-2703", 3420, 3000), ("INV-2708", 4750, None), ("INV-2710", 1875.25, None),
        (None, None, 630), (None, None, 75),
    ]  # fmt: skip
    assert result.verdict.accepted and result.steps["mail"] == "skipped"


def test_the_month_end_workbook_that_is_mailed_adds_up(mail_example, office, folder, saved_by_libreoffice):
    assert mail_example("month-end").success
    [(_, mail)] = office.received
    (folder / "a.xlsx").write_bytes(next(mail.iter_attachments()).get_content())
    for path in (folder / "a.xlsx", saved_by_libreoffice(folder / "a.xlsx", "xlsx")):
        summary = openpyxl.load_workbook(path, data_only=True).worksheets[0]
        assert [round(summary[cell].value, 2) for cell in ("B5", "C5", "B7", "C7")] == [
            5939.3,
            5937.3,
            15984.55,
            9642.3,
        ]


def test_each_person_is_mailed_their_own_pdf_once(mail_example, office, folder, saved_by_libreoffice):
    assert mail_example("payroll-letters").success and mail_example("payroll-letters").success
    nets = ["2,637.60", "2,994.25", "2,330.50"] if language.get() == "en" else ["9,387.60", "9,394.25", "6,180.50"]
    for (to, mail), name, net in zip(office.received, "abc", nets, strict=True):
        (folder / "a.pdf").write_bytes(next(mail.iter_attachments()).get_content())
        assert to == [f"{name}@example.com"] and net in pages_of(folder / "a.pdf")[0]


def test_every_example_that_needs_nothing_is_valid(try_example, problems):
    ready = [example for example in examples.every() if not example.needs]
    assert len(ready) >= 6
    assert {example.id: found for example in ready if (found := problems(example.document))} == {}
