"""Looks at what a person attached, before anything is planned."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from sayso.assistant.inventory import compact
from sayso.assistant.outline import Raw
from sayso.assistant.reading.columns import Column, Sheet, kind_of
from sayso.errors import StepError
from sayso.flow.values import File
from sayso.text import Text

if TYPE_CHECKING:
    from sayso.drivers.tables.profile import Profile

TABLE_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", ".csv", ".tsv")
_SETTLED_BY = {
    "AMBIGUOUS_DATE": (
        "date_order",
        "dmy",
        Text("Does the day come before the month? I assumed so.", "日期是日在月之前吗？暂按日在前处理。"),
    ),
    "AMBIGUOUS_NUMBER": (
        "decimal",
        ".",
        Text("Is the decimal mark a point? I assumed so.", "小数点是“.”吗？暂按“.”处理。"),
    ),
}
_COLUMNS_IN_A_PROMPT = 80


@dataclass
class Source:
    """An attached file, and the input that it becomes."""

    file: File
    input: str
    profile: "Profile | None" = None
    # What excel_read needs in order to read it as it was read here.
    options: Raw = field(default_factory=dict)
    questions: list[Text] = field(default_factory=list)

    def sheet(self) -> Sheet:
        from sayso.drivers.tables.profile import columns_holding

        if (profile := self.profile) is None:
            return Sheet(is_seen=False)
        columns = [Column(c.name, kind_of(c.name, c.type), tuple(c.values), c.distinct) for c in profile.columns]
        return Sheet(columns, lambda value: columns_holding(profile.table, value))

    def for_a_prompt(self) -> str:
        if self.profile is None:
            return f"input.{self.input}: the document {compact(self.file.name)}"
        columns = [
            f"  {compact(c.name)} {c.type} "
            f"{compact([value[:40] for value in c.values[: 12 if c.distinct <= 50 else 2]] or [c.low, c.high])}"
            for c in self.profile.columns[:_COLUMNS_IN_A_PROMPT]
        ]
        return "\n".join([f"input.{self.input}: a table of {self.profile.table.count} rows. Columns:", *columns])

    def for_a_person(self) -> Text:
        if self.profile is None:
            return Text.plain(self.file.name)
        name, count, columns = self.file.name, self.profile.table.count, ", ".join(self.profile.table.columns)
        return Text(
            f"a table like {name} ({count:,} rows; {columns})", f"与 {name} 同类的表格（{count:,} 行；{columns}）"
        )


def inspect(files: list[File], scratch: Path) -> list[Source]:
    sources = [Source(file, "file" if not count else f"file_{count + 1}") for count, file in enumerate(files)]
    for source in sources:
        if source.file.path.suffix.lower() in TABLE_SUFFIXES:
            _read(source, scratch / f"{source.input}.parquet")
    return sources


def _read(source: Source, target: Path) -> None:
    from sayso.drivers.tables.profile import profile_file

    try:
        source.profile = profile_file(source.file.path, target, **source.options)
    except StepError as error:
        if error.code not in _SETTLED_BY or _SETTLED_BY[error.code][0] in source.options:
            raise
        prop, source.options[prop], question = _SETTLED_BY[error.code]
        source.questions.append(question)
        return _read(source, target)
    if source.profile.has_totals_row and not source.options.get("skip_totals"):
        source.options["skip_totals"] = True
        _read(source, target)
    return None
