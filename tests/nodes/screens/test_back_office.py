"""The two examples that run on the demo back office."""

import datetime as dt
import time
from decimal import Decimal

import pytest
from python_calamine import CalamineWorkbook

from sayso.examples.back_office import BackOffice, orders_on
from sayso.service import background, runs, schedules, workflows
from sayso.service.library import demo, examples
from sayso.text import language
from tests.support.processes import eventually


@pytest.fixture
def office(space):
    with BackOffice() as running:
        demo.connect(space, running)
        yield running


@pytest.mark.parametrize(("tongue", "prefix"), [("en", ""), ("zh", "/zh")])
def test_yesterdays_orders_are_totalled_and_sent_on_schedule(space, office, tongue, prefix):
    language.set(tongue)
    document = examples.get("back-office-orders").document
    due = dt.datetime.fromtimestamp(time.time() + 3, dt.UTC)
    document["nodes"][0]["props"] = {"cron": f"{due.second} {due.minute} {due.hour} * * *", "timezone": "UTC"}
    workflows.save(space, document)
    schedules.turn_on(space, document["name"], inputs={"office": office.url + prefix}, consent=True)
    space.serves = True
    with background.serving(space):
        result = runs.wait(space, eventually(lambda: runs.newest(space))[0].run_id)
    assert (result.errors, result.verdict.accepted, result.trigger) == ([], True, "schedule")
    orders = orders_on(due.date() - dt.timedelta(days=1))
    totals, listed = (CalamineWorkbook.from_path(result.artifacts.files[0]).get_sheet_by_index(n) for n in (0, 1))
    expected = sum(Decimal(amount.replace(",", "")) for *_, amount in orders)
    assert sum(row[1] for row in totals.to_python()[1:]) == pytest.approx(float(expected))
    assert [row[0] for row in listed.to_python()[1:]] == [number for number, *_ in orders]
    assert str(len(orders)) in office.messages[0] and office.messages[1].endswith(".xlsx")


class _KillsAt(list):
    """Kills Sayso when the office has stored a record and has not yet said so."""

    process = None

    def append(self, record):
        super().append(record)
        if len(self) == 23:
            self.process.kill()


def test_fifty_rows_killed_midway_and_resumed_leave_fifty_records(cli, office):
    example, office.records = examples.get("back-office-entry"), _KillsAt()
    inputs = "--input", f"file={examples.sample(example.id, 'new-records.csv')}", "--input", f"office={office.url}"
    office.records.process = cli.start("run", example.document, *inputs, "--yes")
    assert office.records.process.wait(180) != 0 and len(office.records) == 23
    result = cli("resume", cli("runs")[0]["run_id"])
    assert (result["output"], result["verdict"]["accepted"]) == (50, True)
    entered = [",".join(record.values()) for record in office.records]
    assert entered == examples.sample(example.id, "new-records.csv").read_text(encoding="utf-8").splitlines()[1:]
