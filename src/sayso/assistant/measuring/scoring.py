"""Drafts each request with the configured model, and judges the draft by what it does.

A table request is drafted on one sample and run on another, and must give the rows of a reference query. Any other
must have the expected steps, and make exactly the expected calls to a stand-in server on this machine.
"""

import asyncio
import json
import re
import sqlite3
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from sayso.assistant import drafting
from sayso.assistant.measuring import baseline, samples
from sayso.assistant.words import is_chinese
from sayso.errors import RequestError, SaysoError
from sayso.flow.editing import Json, nodes_of
from sayso.flow.inputs import input_fields
from sayso.flow.values import File
from sayso.service import checking, runs, workflows
from sayso.service.runs import questions
from sayso.service.runs.results import Result
from sayso.service.workspace import Workspace
from sayso.settings import Settings
from sayso.text import Text

_SAMPLE, _OTHER = 1, 2
_CONTAINED = ("start", "logic", "people", "tables", "files")
_ACTING = {"http_request", "approval", "message_send", "agent", "extract", "router", "wait"}


class Trial(BaseModel):
    model_config = ConfigDict(extra="forbid")

    # What every GET answers.
    reply: Any = None
    answer: str | None = None
    # The paths that are sent to, in any order.
    sends: list[str]


class Case(BaseModel):
    model_config = ConfigDict(extra="forbid")

    request: str
    # For an edit: the request whose draft is edited.
    after: str | None = None
    table: Literal["sales", "staff", "销售"] | None = None
    rows: str | None = None
    file: str | None = None
    cron: str | None = None
    # The types of the steps that act, wait or ask a model, in any order.
    steps: list[str] = []
    trials: list[Trial] = []


@dataclass(frozen=True)
class Score:
    request: str
    # "right", "wrong", or "invalid" for a draft that asked back or refused, which nobody would take for finished.
    outcome: str
    seconds: float
    used_model: bool

    @property
    def verdict(self) -> str:
        return "asked" if self.outcome == "invalid" else self.outcome


def load(path: Path | None, language: str | None, only: str) -> list[Case]:
    try:
        text = (path or files(__package__).joinpath("requests.json")).read_text(encoding="utf-8")
        cases = TypeAdapter(list[Case]).validate_json(text)
        start, end = (int(bound) if bound else None for bound in only.split(":"))
    except (OSError, ValidationError, ValueError) as error:
        raise RequestError(
            "BAD_INPUT", Text(f"Cannot use these requests: {error}", f"无法使用这些需求：{error}")
        ) from None
    return [case for case in cases if language in (None, "zh" if is_chinese(case.request) else "en")][start:end]


def score(space: Workspace, cases: list[Case], *, one_shot: bool = False) -> Iterator[Score]:
    """Runs happen in a throwaway home, so none appears in the person's own."""
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name,
        Workspace(Settings(Path(name) / "home")) as trial_space,
    ):
        for case in cases:
            document, seconds, used_model = asyncio.run(_draft(space, case, Path(name), one_shot))
            if document is None or not checking.check(trial_space, document).valid:
                outcome = "invalid"
            else:
                outcome = "right" if _is_right(trial_space, case, document, Path(name)) else "wrong"
            yield Score(case.request, outcome, seconds, used_model)


def summary(scores: list[Score]) -> Text:
    count, verdicts = len(scores), Counter(score.verdict for score in scores)
    right, asked, wrong = verdicts["right"], verdicts["asked"], verdicts["wrong"]
    seconds, modelled = sum(score.seconds for score in scores) / (count or 1), sum(score.used_model for score in scores)
    return Text(
        f"{right} right, {asked} asked and {wrong} wrong of {count}; "
        f"{seconds:.1f} s a draft; {modelled} needed the model.",
        f"共 {count} 条：{right} 条正确，{asked} 条反问，{wrong} 条错误；平均每条 "
        f"{seconds:.1f} 秒；{modelled} 条用到了模型。",
    )


async def _draft(space: Workspace, case: Case, folder: Path, one_shot: bool) -> tuple[Json | None, float, bool]:
    attached = [File.at(samples.write(case.table, _SAMPLE, folder))] if case.table else []
    started = time.monotonic()
    try:
        before = (await drafting.draft(space, case.after, attached)).document if case.after else None
        started = time.monotonic()
        if one_shot:
            return await baseline.one_shot(space, case.request, attached, before), time.monotonic() - started, True
        drafted = await drafting.draft(space, case.request, attached, editing=before)
    except SaysoError as error:
        if error.code == "MODEL_UNAVAILABLE":
            raise
        return None, time.monotonic() - started, error.code != "NOT_UNDERSTOOD"
    return drafted.document, time.monotonic() - started, bool(drafted.model_calls)


def _is_right(space: Workspace, case: Case, document: Json, folder: Path) -> bool:
    nodes = list(nodes_of(document))
    crons = [node["props"]["cron"] for node in nodes if node["type"] == "trigger_schedule"]
    acting = sorted(node["type"] for node in nodes if node["type"] in _ACTING)
    if crons != ([case.cron] if case.cron else []) or acting != sorted(case.steps):
        return False
    # A draft is run only if its one way out is HTTP, whose addresses are turned to the stand-in.
    is_contained = all(
        node["type"] == "http_request" or space.catalog[node["type"]].family in _CONTAINED for node in nodes
    )
    if (case.rows or case.trials) and not is_contained:
        return False
    table = samples.write(case.table, _OTHER, folder) if case.table else None
    try:
        if case.rows and not _gives_rows(case, _run(space, document, table)):
            return False
        return all(_passes(space, document, table, trial) for trial in case.trials)
    except RequestError:
        return False


def _run(space: Workspace, document: Json, table: Path | None) -> Result:
    pinned = workflows.pin_unsaved(space, document)
    given = {
        field.name: File.at(table) for field in input_fields(pinned.document(space)) if field.type == "file" and table
    }
    return runs.wait(space, runs.start(space, pinned, given, consent=True))


def _cells(row: Any) -> set[object]:
    return {round(cell, 2) if isinstance(cell, int | float) else cell or None for cell in row}


def _gives_rows(case: Case, result: Result) -> bool:
    """The same number of rows, each expected one within one of them, and in order if the query orders them."""
    source = samples.rows(str(case.table), _OTHER)
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE t ({', '.join(source[0])})")
        database.executemany(
            f"INSERT INTO t VALUES ({', '.join('?' * len(source[0]))})",
            [[cell if cell != "" else None for cell in row.values()] for row in source],
        )
        expected = [_cells(row) for row in database.execute(str(case.rows))]
    output = result.output.get("rows") if isinstance(result.output, dict) else result.output
    is_table = isinstance(output, list) and all(isinstance(row, dict) for row in output)
    if not (result.success and is_table and output is not None and len(output) == len(expected)):
        return False
    if case.file and not any(path.endswith(case.file) for path in result.artifacts.files):
        return False
    given = [_cells(row.values()) for row in output]
    if "ORDER BY" in re.sub(r"\(.*\)", "", str(case.rows)):
        return all(wanted <= row for wanted, row in zip(expected, given, strict=True))
    for wanted in expected:
        if (row := next((row for row in given if wanted <= row), None)) is None:
            return False
        given.remove(row)
    return True


def _passes(space: Workspace, document: Json, table: Path | None, trial: Trial) -> bool:
    with _stand_in(trial.reply) as (address, sent):
        result = _run(space, json.loads(re.sub(r"https?://[^/\"]+", address, json.dumps(document))), table)
        if trial.answer:
            if sent or not result.next_actions:
                return False
            questions.answer(space, result.run_id, trial.answer)
            result = runs.wait(space, result.run_id)
        return result.status in ("success", "stopped") and sorted(sent) == sorted(trial.sends)


@contextmanager
def _stand_in(reply: Any) -> Iterator[tuple[str, list[str]]]:
    sent: list[str] = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.command != "GET":
                sent.append(self.path)
            body = json.dumps(reply if self.command == "GET" else {"ok": True}).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

        def log_message(self, *_: Any) -> None:
            """The score is the only output."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", sent
        finally:
            server.shutdown()
