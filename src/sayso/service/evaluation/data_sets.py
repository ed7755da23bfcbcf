"""The cases that a workflow is evaluated on, taken from a spreadsheet or from past runs."""

import datetime as dt
import shutil
import tempfile
import time
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from sayso.errors import NotFoundError, RequestError
from sayso.flow.inputs import InputField, input_fields
from sayso.flow.values import File, digest, normalise
from sayso.service.errors import as_refusal
from sayso.service.runs import local_file
from sayso.service.runs.input_files import by_content, take_in
from sayso.service.runs.results import output_of
from sayso.service.workflows import pin_saved
from sayso.service.workspace import Workspace
from sayso.store import data_sets, mirror, runs
from sayso.store.files import RunFiles, decode, encode, files_root
from sayso.text import Text, suggest

MAX_CASES = 10_000
EXPECTED_COLUMNS = ("expected", "期望", "预期", "期望结果", "预期结果")


class DataSet(BaseModel):
    workflow: str
    name: str
    count: int
    saved_at: dt.datetime


def _files(space: Workspace, workflow: str, name: str) -> RunFiles:
    """The cases' files are kept beside those of runs. A data set that is replaced keeps its folder."""
    saved = data_sets.find(space.store, workflow, name)
    return RunFiles(space.settings, saved.folder if saved else f"data-set-{uuid.uuid4().hex}", store=space.store)


def from_spreadsheet(space: Workspace, workflow: str, name: str, sheet: Path, *, is_local: bool = False) -> DataSet:
    """One case a row. A file input's cell is a path: beside the sheet if `is_local`, else in an allowed folder."""
    fields = input_fields(pin_saved(space, workflow).document(space))
    files = _files(space, workflow, name)
    with as_refusal():
        columns, rows = _read(space, sheet)
        by_input = _columns_of(fields, columns)
        expected = next((column for column in columns if column.strip().casefold() in EXPECTED_COLUMNS), None)

        # 15% and 1.10 are numbers to a table, but a text input has to get them as they are written.
        worded = [by_input[f.name] for f in fields if f.name in by_input and f.type in ("text", "textarea", "select")]
        _, written_rows = _read(space, sheet, text_columns=[*worded, *filter(None, [expected])], as_shown=True)

        def value(field: InputField, cell: Any) -> Any:
            if field.type != "file" or cell is None:
                return cell
            paths = [path.strip() for path in str(cell).splitlines() if path.strip()]
            return [local_file(sheet.parent / path) if is_local else File.at(files.readable(path)) for path in paths]

        cases = [
            {
                "inputs": {f.name: value(f, written[by_input[f.name]]) for f in fields if f.name in by_input},
                "expected": row[expected] if expected else None,
                "expected_text": written[expected] if expected else None,
                "row": row,
            }
            for row, written in zip(rows, written_rows, strict=True)
            if any(cell is not None for cell in written.values())
        ]
    return _save(space, workflow, name, cases)


def _read(space: Workspace, sheet: Path, **options: Any) -> tuple[tuple[str, ...], list[dict[str, Any]]]:
    from sayso.drivers.tables import StoredTables
    from sayso.drivers.tables.profile import profile_file

    with tempfile.TemporaryDirectory(dir=space.settings.home, prefix=".cases-") as folder:
        table = profile_file(sheet, Path(folder) / "cases.parquet", **options).table
        _refuse_too_many(table.count)
        return table.columns, StoredTables().rows(table)


def _columns_of(fields: list[InputField], columns: Sequence[str]) -> dict[str, str]:
    """Each input's column, headed by its name or its label."""
    headed = {column.strip().casefold(): column for column in columns}
    found = {}
    for field in fields:
        if column := headed.get(field.name.casefold()) or headed.get((field.label or "").casefold()):
            found[field.name] = column
        elif field.required and field.default is None:
            cause = Text(
                f'The sheet has no column for the input "{field.name}".', f"表格中没有输入“{field.name}”对应的列。"
            )
            raise RequestError("BAD_INPUT", cause + suggest(field.name, columns))
    return found


def from_runs(space: Workspace, workflow: str, name: str, run_ids: Sequence[str] = (), limit: int = 100) -> DataSet:
    """Each run's output is what is expected of its inputs. With no ids, the latest successful runs, less repeats."""
    pin_saved(space, workflow)
    _refuse_too_many(len(run_ids) or limit)
    chosen = [runs.get(space.store, id) for id in run_ids]
    for run in chosen:
        if run.workflow != workflow:
            message = Text(f'{run.id} is a run of "{run.workflow}".', f"{run.id} 是“{run.workflow}”的运行。")
            raise RequestError("BAD_INPUT", message)
    cases: dict[str, dict[str, Any]] = {}
    page = chosen or runs.newest(space.store, 500, workflow=workflow, status="success")
    while page:
        for run in page:
            if chosen or (len(cases) < limit and run.trigger != "evaluation" and not run.terms.rehearsal):
                mirror.pull(space.settings, run.id)
                inputs = decode(run.terms.inputs, space.settings)
                cases.setdefault(
                    digest(by_content(inputs)), {"inputs": inputs, "expected": output_of(space, run), "row": {}}
                )
        is_enough = chosen or len(cases) == limit
        page = [] if is_enough else runs.newest(space.store, 500, page[-1].id, workflow=workflow, status="success")
    return _save(space, workflow, name, list(cases.values()))


def _refuse_too_many(count: int) -> None:
    if count > MAX_CASES:
        message = Text(
            f"There are {count:,} cases and the limit is {MAX_CASES:,}. Split them into several data sets.",
            f"共有 {count:,} 个用例，超过 {MAX_CASES:,} 的上限。请拆分为多个数据集。",
        )
        raise RequestError("TOO_LARGE", message)


def _save(space: Workspace, workflow: str, name: str, cases: list[dict[str, Any]]) -> DataSet:
    if not (0 < len(name.strip()) <= 120 and name.isprintable()) or "/" in name:
        message = Text(
            "A data set's name has 1 to 120 characters, and no slash.", "数据集名称为 1 到 120 个字符，不能含斜杠。"
        )
        raise RequestError("BAD_INPUT", message)
    if not cases:
        message = Text(
            "There are no cases. Give a sheet with rows, or run the workflow successfully first.",
            "没有可用的用例。请提供有数据行的表格，或先成功运行一次该工作流。",
        )
        raise RequestError("BAD_INPUT", message)
    files = _files(space, workflow, name)
    cases = take_in(normalise(cases), files)
    mirror.push(space.settings, files.folder.name)
    row = {
        "workflow": workflow,
        "name": name,
        "digest": digest(by_content(cases)),
        "count": len(cases),
        "saved_at": time.time(),
    }
    data_sets.put(space.store, row | {"folder": files.folder.name, "cases": encode(cases, space.settings)})
    return DataSet.model_validate(row)


def of_workflow(space: Workspace, workflow: str) -> list[DataSet]:
    return [DataSet(**row._asdict()) for row in data_sets.of_workflow(space.store, workflow)]


def digest_of(space: Workspace, workflow: str, name: str) -> str | None:
    saved = data_sets.find(space.store, workflow, name)
    return str(saved.digest) if saved else None


def stored_cases(space: Workspace, workflow: str, name: str) -> tuple[str, str, list[dict[str, Any]]]:
    """The data set's digest, its folder, and its cases as they are stored."""
    row = data_sets.find(space.store, workflow, name, with_cases=True)
    if row is None:
        cause = Text(f'"{workflow}" has no data set "{name}".', f"“{workflow}”没有名为“{name}”的数据集。")
        raise NotFoundError("NOT_FOUND", cause + suggest(name, (each.name for each in of_workflow(space, workflow))))
    return row.digest, row.folder, row.cases


def remove(space: Workspace, workflow: str, name: str) -> None:
    """Evaluations that used it keep their results."""
    _, folder, _ = stored_cases(space, workflow, name)
    data_sets.delete(space.store, workflow, name)
    _drop_files(space, folder)


def _drop_files(space: Workspace, folder: str) -> None:
    mirror.remove(space.settings, folder)
    shutil.rmtree(files_root(space.settings) / folder, ignore_errors=True)


def drop_files_of_lost_data_sets(space: Workspace) -> None:
    """A data set goes with its workflow. A new folder may belong to one that is still being saved."""
    in_use = data_sets.folders(space.store)
    for folder in files_root(space.settings).glob("data-set-*"):
        if folder.name not in in_use and folder.stat().st_mtime < time.time() - 86_400:
            _drop_files(space, folder.name)
