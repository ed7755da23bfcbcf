"""The files that a person attached, and the tables in them."""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sayso.assistant.inspect.blanks import blanks_in
from sayso.assistant.inspect.samples import Sample, plain_name
from sayso.assistant.words import unique
from sayso.drivers.tables.profile import Profile, profile_file
from sayso.errors import StepError
from sayso.flow.document import RESERVED_NAMES
from sayso.flow.values import File
from sayso.text import Text

TABLE_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", ".csv", ".tsv")
MAX_SHEETS = 12

_NAME_LENGTH = 24
_ASSUMED = {
    "AMBIGUOUS_DATE": (
        "date_order",
        "dmy",
        Text("Dates are read with the day before the month.", "日期按日在月前读取。"),
    ),
    "AMBIGUOUS_NUMBER": ("decimal", ".", Text("A point is read as the decimal mark.", "“.”按小数点读取。")),
}


@dataclass
class Sheet:
    sample: Sample
    # What excel_read needs in order to read it as it was read here.
    options: dict[str, Any]


@dataclass
class Source:
    """An attached file, and the input that it becomes."""

    file: File
    input: str
    sheets: list[Sheet] = field(default_factory=list)
    assumptions: list[Text] = field(default_factory=list)
    # The placeholders of a Word template, or the boxes of a PDF form.
    blanks: list[str] = field(default_factory=list)

    def in_words(self) -> Text:
        if len(self.sheets) != 1 or (table := self.sheets[0].sample.table) is None:
            return Text(f"a file like {self.file.name}", f"与 {self.file.name} 同类的文件")
        name, count, columns = self.file.name, table.count, ", ".join(table.columns)
        return Text(
            f"a table like {name} ({count:,} rows; {columns})", f"与 {name} 同类的表格（{count:,} 行；{columns}）"
        )


def inspect_files(files: Iterable[File], scratch: Path) -> list[Source]:
    sources: list[Source] = []
    taken = set(RESERVED_NAMES)
    for file in files:
        source = Source(file, unique("file", (each.input for each in sources)))
        sources.append(source)
        if file.path.suffix.lower() not in TABLE_SUFFIXES:
            source.blanks = blanks_in(file.path)
            continue
        first, options = _read(source, scratch / f"{source.input}.parquet", {})
        tables = {Path(file.name).stem: (first, options)}
        if len(first.sheets) > 1:
            tables = _sheets(source, first.sheets, scratch)
        for title, (found, options) in tables.items():
            taken.add(name := unique(_table_name(title), taken))
            source.sheets.append(Sheet(Sample(name, found.table), options))
    return sources


def _table_name(title: str) -> str:
    """Short, since the model writes it again and again."""
    words = plain_name(title, "data").replace("_", " ")
    return plain_name(textwrap.wrap(words, _NAME_LENGTH)[0], "data")


def _sheets(source: Source, titles: list[str], scratch: Path) -> dict[str, tuple[Profile, dict[str, Any]]]:
    tables = {}
    for number, title in enumerate(titles[:MAX_SHEETS]):
        try:
            tables[title] = _read(source, scratch / f"{source.input}-{number}.parquet", {"sheet": title})
        except StepError as error:
            source.assumptions.append(
                Text(f'The sheet "{title}" is left out.', f"未使用工作表“{title}”。") + error.message
            )
    if rest := ", ".join(titles[MAX_SHEETS:]):
        source.assumptions.append(Text(f"These sheets were not looked at: {rest}.", f"未查看这些工作表：{rest}。"))
    return {title: read for title, read in tables.items() if read[0].table.columns}


def _read(source: Source, target: Path, options: dict[str, Any]) -> tuple[Profile, dict[str, Any]]:
    try:
        found = profile_file(source.file.path, target, **options)
    except StepError as error:
        if error.code not in _ASSUMED or _ASSUMED[error.code][0] in options:
            raise
        option, value, assumption = _ASSUMED[error.code]
        source.assumptions.append(assumption)
        return _read(source, target, options | {option: value})
    if found.has_totals_row and not options.get("skip_totals"):
        source.assumptions.append(Text("The file's own rows of totals are left out.", "文件中的合计行不参与计算。"))
        return _read(source, target, options | {"skip_totals": True})
    return found, options
