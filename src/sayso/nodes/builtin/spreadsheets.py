"""Reading and writing spreadsheets."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Annotated, Any, Literal, TypedDict

from pydantic import AfterValidator

from sayso.flow.cells import Area, unique
from sayso.flow.values import to_text
from sayso.nodes import Column, Effect, File, InPath, OutPath, Props, Step, Table, Text, node, prop
from sayso.nodes.builtin.file_props import (
    Encoding,
    InPaths,
    check_file_count,
    each_path,
    own_name,
    path_ends_with,
    replace_prop,
    safe_name,
    suffix_among,
    with_label,
)
from sayso.nodes.builtin.table_props import TABLE_TIMEOUT_S, Aliases, TableProps, aliases_prop


def _area(text: str) -> str:
    Area.parse(text)
    return text


Cells = Annotated[str, AfterValidator(_area)]


class ReadProps(Props):
    path: InPaths = prop("File", "文件", help=Text("Several files become one table.", "多个文件会合并成一张表。"))
    sheet: str | int | None = prop(
        "Sheet",
        "工作表",
        None,
        help=Text(
            "A name, a number from 1, or * for all. Empty: the first with data.",
            "名称、从 1 起的序号，或 * 表示全部。留空则读第一张有数据的表。",
        ),
    )
    range: Cells | None = prop(
        "Cells",
        "单元格区域",
        None,
        help=Text("Such as A3:F100. Its first row is the header.", "例如 A3:F100，其第一行是表头。"),
    )
    skip_totals: bool = prop(
        "Leave out totals rows",
        "去掉合计行",
        False,
        help=Text("Totals, subtotals, and opening and closing balances.", "包括合计、小计，以及期初、期末余额。"),
    )
    skip_hidden: bool = prop(
        "Leave out hidden rows",
        "去掉隐藏的行",
        False,
        help=Text("Also those that a filter in the sheet hides.", "也包括被工作表的筛选隐藏的行。"),
    )
    aliases: Aliases = aliases_prop()
    text_columns: list[str] = prop("Keep these columns as text", "按文本读取的列", [])
    date_order: Literal["dmy", "mdy", "ymd"] | None = prop(
        "Order in dates",
        "日期顺序",
        None,
        help=Text(
            "Needed only if the file does not show it, as with 03/04/2026.",
            "仅在无法从文件判断时需要，例如 03/04/2026。",
        ),
        choices={
            "dmy": Text("Day, month, year", "日、月、年"),
            "mdy": Text("Month, day, year", "月、日、年"),
            "ymd": Text("Year, month, day", "年、月、日"),
        },
    )
    decimal: Literal[".", ","] | None = prop(
        "Decimal mark", "小数点", None, choices={".": Text("1,234.56", "1,234.56"), ",": Text("1.234,56", "1.234,56")}
    )
    header: bool | None = prop(
        "Has a header row", "有表头", None, help=Text("Empty: told from the file.", "留空则自动判断。")
    )
    source_column: str | None = prop("Add the file's name as a column", "把文件名加为一列", None, min_length=1)
    encoding: Encoding | None = prop("Encoding", "编码", None)
    delimiter: str | None = prop("Separator", "分隔符", None, pattern=r'^[^"\r\n]$')


@node(
    "excel_read",
    label=Text("Read a spreadsheet", "读取表格"),
    summary=Text(
        "Read an Excel, ODS or CSV file, or several, as a table.", "把一个或多个 Excel、ODS、CSV 文件读成表格。"
    ),
    family="tables",
    keywords="excel xlsx xls ods csv tsv open load import 打开 导入 工作簿",
    timeout_s=TABLE_TIMEOUT_S,
    example={"path": "{{ input.file }}"},
)
def excel_read(props: ReadProps, step: Step) -> Table:
    from sayso.drivers.tables.reading import Options, read_files
    from sayso.drivers.tables.session import Session

    paths = [step.files.readable(path) for path in each_path(props.path)]
    options = Options(**{name: value for name, value in props if name != "path"})
    with Session(step.files.scratch(".parquet"), step.on_cancel) as session:
        reading = read_files(session, paths, options, step.words_about_columns)
    if reading.notes:
        step.note(notices=reading.notes)
    if reading.left_out:
        step.note(columns_left_out=reading.left_out)
    return reading.table


class WriteProps(Props):
    exactly_one = ("table", "sheets")

    table: Table | None = prop("Table", "表格", None)
    path: OutPath = prop(
        "Save as", "保存为", help=Text("Ends with .xlsx, .csv or .tsv.", "以 .xlsx、.csv 或 .tsv 结尾。")
    )
    sheet: str | None = prop("Sheet name", "工作表名称", None)
    sheets: dict[str, Table] | None = prop(
        "Several sheets",
        "多张工作表",
        None,
        help=Text("Each sheet's name and table.", "每张工作表的名称和表格。"),
        min_length=1,
    )
    replace: bool = replace_prop()


@node(
    "excel_write",
    label=Text("Save a spreadsheet", "保存表格"),
    summary=Text("Save a table as an Excel or CSV file.", "把表格保存为 Excel 或 CSV 文件。"),
    family="tables",
    keywords="excel xlsx csv export write workbook 导出 写入 生成 工作簿",
    effect=Effect.WRITE,
    timeout_s=TABLE_TIMEOUT_S,
    check=path_ends_with(".xlsx", ".csv", ".tsv"),
    example={"table": "{{ totals }}", "path": "totals.xlsx"},
)
def excel_write(props: WriteProps, step: Step) -> File:
    from sayso.drivers.tables.writing import write_tables

    with step.files.writing(props.path, replace=props.replace) as path:
        write_tables(
            {props.sheet or "Sheet1": props.table} if props.table else props.sheets or {},
            path,
            step.files.scratch("").parent,
        )
    return step.files.written[-1]


class SplitProps(TableProps):
    column: Column = prop("Split by", "按哪一列拆分")
    into: Literal["files", "sheets"] = prop(
        "Into",
        "拆分为",
        "files",
        choices={
            "files": Text("A file for each value", "每个值一个文件"),
            "sheets": Text("A sheet for each value", "每个值一张工作表"),
        },
    )
    path: OutPath = prop(
        "Save as",
        "保存为",
        help=Text(
            "The value is added to each file's name: sales.xlsx gives sales-North.xlsx.",
            "每个文件名后会加上对应的值：销售.xlsx 会变成 销售-华北.xlsx。",
        ),
    )
    replace: bool = replace_prop()


class Part(TypedDict):
    value: Any
    table: Table
    file: File


@node(
    "excel_split",
    label=Text("Split by a column", "按列拆分表格"),
    summary=Text(
        "Save a workbook or a sheet for each value in a column. Each item has value, table and file.",
        "按某一列的值把表格拆成多个工作簿或工作表。每一项包含 value、table 和 file。",
    ),
    family="tables",
    keywords="excel separate one file per each department region group 拆表 分表 每个部门 分别保存",
    effect=Effect.WRITE,
    timeout_s=TABLE_TIMEOUT_S,
    check=path_ends_with(".xlsx", ".csv", ".tsv"),
    example={"table": "{{ orders }}", "column": "Region", "path": "sales.xlsx"},
)
def excel_split(props: SplitProps, step: Step) -> list[Part]:
    from sayso.drivers.tables.splitting import split
    from sayso.drivers.tables.writing import write_tables

    parts = split(props.table, props.column, lambda: step.files.scratch(".parquet"), step.on_cancel, check_file_count)
    names = unique(to_text(value, step.tables) or str(Text("(empty)", "(空)")) for value, _ in parts)
    sheets = {name: table for name, (_, table) in zip(names, parts, strict=True)}
    books = {props.path: sheets} if sheets else {}
    if props.into == "files":
        stems = unique(map(safe_name, names))
        books = {with_label(props.path, stem): {name: sheets[name]} for stem, name in zip(stems, names, strict=True)}
    files = []
    for name, book in books.items():
        with step.files.writing(own_name(step, name), replace=props.replace) as path:
            write_tables(book, path, step.files.scratch("").parent)
        files += [step.files.written[-1]] * len(book)
    return [{"value": value, "table": table, "file": file} for (value, table), file in zip(parts, files, strict=True)]


class FillProps(Props):
    template: InPath = prop("Workbook to fill", "模板文件")
    path: OutPath = prop("Save as", "保存为", help=Text("Ends with .xlsx or .xlsm.", "以 .xlsx 或 .xlsm 结尾。"))
    sheet: str | None = prop("Sheet", "工作表", None)
    cells: dict[str, Any] = prop(
        "Cells",
        "单元格",
        {},
        help=Text("A value for each of B2, Summary!B2 or a defined name.", "为 B2、汇总!B2 或已定义的名称填入值。"),
    )
    table: Table | None = prop("Table", "表格", None)
    at: Cells | None = prop(
        "First cell of its rows",
        "表格的起始单元格",
        None,
        help=Text("Empty: under the headers of the same names.", "留空则填在同名表头下方的空行中。"),
    )
    sheets: dict[str, Table] = prop(
        "Tables for several sheets",
        "填入多张工作表",
        {},
        help=Text(
            "Each sheet's name, and the table to put under its headers.", "每张工作表的名称，及填在其表头下方的表格。"
        ),
    )
    replace: bool = replace_prop()


def _effect_of_filling(props: Mapping[str, Any]) -> Effect:
    """Rows that are added to a workbook in place would be added again by a repeat."""
    adds_rows = props.get("sheets") or (props.get("table") is not None and not props.get("at"))
    template = props["template"].path if isinstance(props.get("template"), File) else props.get("template")
    is_in_place = PurePath(str(template)) == PurePath(str(props.get("path")))
    return Effect.IRREVERSIBLE if adds_rows and is_in_place else Effect.WRITE


@node(
    "excel_fill",
    label=Text("Fill in a workbook", "填写 Excel 模板"),
    summary=Text(
        "Put values and rows into an existing workbook. Its formats are kept, and its totals grow with the rows.",
        "把数据填入现有的工作簿，保留原有格式，合计范围随行数自动扩大。",
    ),
    family="tables",
    keywords="excel template form existing append format 模板 套用 填表 追加",
    effect=_effect_of_filling,
    check=path_ends_with(".xlsx", ".xlsm"),
    example={
        "template": "{{ input.form }}",
        "cells": {"B1": "{{ input.month }}"},
        "table": "{{ totals }}",
        "path": "filled.xlsx",
    },
)
def excel_fill(props: FillProps, step: Step) -> File:
    from sayso.drivers.tables.filling import fill

    template = step.files.readable(props.template)
    suffix_among(props.path, (".xlsx", ".xlsm"))
    with step.files.writing(props.path, replace=props.replace) as path:
        if notes := fill(template, path, props.sheet, props.cells, props.table, props.at, props.sheets):
            step.note(notices=notes)
    return step.files.written[-1]
