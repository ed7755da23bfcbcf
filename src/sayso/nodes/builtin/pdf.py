"""Making, joining, splitting and filling PDF files."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, PositiveInt

from sayso.flow.props import Kind
from sayso.flow.values import to_text
from sayso.nodes import Effect, File, InPath, OutPath, Props, Step, StepError, Table, Text, node, prop
from sayso.nodes.builtin.file_props import (
    CONVERSION_TIMEOUT_S,
    InPaths,
    check_file_count,
    each_path,
    own_name,
    path_ends_with,
    replace_prop,
    suffix_among,
    with_label,
)

_PDF = (".pdf",)


class ConvertProps(Props):
    file: InPath = prop("Word or Excel file", "Word 或 Excel 文件")
    path: OutPath | None = prop("Save as", "保存为", None, help=Text("Empty: the same name.", "留空则沿用原文件名。"))
    replace: bool = replace_prop()


@node(
    "pdf_convert",
    label=Text("Convert to PDF", "转为 PDF"),
    summary=Text("Make a PDF of a Word or Excel file.", "把 Word 或 Excel 文件转为 PDF。"),
    family="files",
    keywords="pdf export print word docx excel xlsx 转换 导出 另存 打印",
    effect=Effect.WRITE,
    timeout_s=CONVERSION_TIMEOUT_S,
    caveat=Text("Needs LibreOffice, or Office on Windows.", "需要 LibreOffice，或 Windows 上的 Office。"),
    check=path_ends_with(*_PDF),
    example={"file": "{{ statement }}"},
)
def pdf_convert(props: ConvertProps, step: Step) -> File:
    from sayso.drivers.pdf.converting import to_pdf

    source = step.files.readable(props.file)
    suffix_among(name := props.path or f"{source.stem}.pdf", _PDF)
    with step.files.writing(own_name(step, name), replace=props.replace) as path:
        to_pdf(source, path, step.on_cancel, source.name)
    return step.files.written[-1]


class MergeProps(Props):
    files: InPaths = prop(
        "Files",
        "文件",
        help=Text("In order. Word and Excel files are converted.", "按顺序合并。Word 和 Excel 文件会先转为 PDF。"),
    )
    path: OutPath = prop("Save as", "保存为", "merged.pdf")
    replace: bool = replace_prop()


@node(
    "pdf_merge",
    label=Text("Merge PDFs", "合并 PDF"),
    summary=Text("Join several PDF files into one.", "把多个 PDF 文件合并成一个。"),
    family="files",
    keywords="pdf combine join bind append 拼接 装订 合订",
    effect=Effect.WRITE,
    timeout_s=CONVERSION_TIMEOUT_S,
    check=path_ends_with(*_PDF),
    example={"files": "{{ letters }}", "path": "letters.pdf"},
)
def pdf_merge(props: MergeProps, step: Step) -> File:
    from sayso.drivers.pdf import converting, pages

    def as_pdf(source: Path) -> Path:
        if source.suffix.lower() not in (*converting.WORD, *converting.EXCEL):
            return source
        converting.to_pdf(source, made := step.files.scratch(".pdf"), step.on_cancel, source.name)
        return made

    suffix_among(props.path, _PDF)
    if not (sources := [step.files.readable(each) for each in each_path(props.files)]):
        raise StepError("BAD_PROP", Text("There are no files to merge.", "没有可合并的文件。"))
    pages.check_size(sources)
    with step.files.writing(props.path, replace=props.replace) as path:
        if notes := pages.merge([(source.name, as_pdf(source)) for source in sources], path):
            step.note(notices=notes)
    return step.files.written[-1]


class SplitProps(Props):
    at_most_one = ("every", "pages")

    file: InPath = prop("PDF file", "PDF 文件")
    every: Annotated[PositiveInt | None, Kind.FIGURE] = prop(
        "Pages in each file", "每份的页数", None, help=Text("Empty: one.", "留空则每页一份。")
    )
    pages: Annotated[list[str], BeforeValidator(lambda it: list(map(str, it if isinstance(it, list) else [it])))] = (
        prop(
            "Only these pages",
            "只取这些页",
            [],
            help=Text("A file for each of 1, 2-3 or 4-.", "如 1、2-3 或 4-，每项一份。"),
        )
    )
    path: OutPath | None = prop(
        "Save as",
        "保存为",
        None,
        help=Text(
            "The page numbers are added to this name. Empty: the file's own.",
            "文件名后会加上页码。留空则沿用原文件名。",
        ),
    )
    replace: bool = replace_prop()


@node(
    "pdf_split",
    label=Text("Split a PDF", "拆分 PDF"),
    summary=Text(
        "Cut a PDF into files of a few pages, or take some pages out.", "把 PDF 按页拆成多个文件，或取出其中几页。"
    ),
    family="files",
    keywords="pdf pages separate extract cut 分页 分割 提取页面",
    effect=Effect.WRITE,
    timeout_s=CONVERSION_TIMEOUT_S,
    check=path_ends_with(*_PDF),
    example={"file": "{{ input.file }}", "every": 2},
)
def pdf_split(props: SplitProps, step: Step) -> list[File]:
    from sayso.drivers.pdf import pages

    source = step.files.readable(props.file)
    suffix_among(name := props.path or f"{source.stem}.pdf", _PDF)
    with pages.opened(source) as reader:
        count = len(reader.pages)
        check_file_count(len(parts := pages.ranges(props.pages, props.every or 1, count)))
        if pages.is_signed(reader):
            step.note(notices=[pages.LOSES_SIGNATURE])
        for part in parts:
            numbers = dict.fromkeys(str(number).zfill(len(str(count))) for number in (part.start + 1, part.stop))
            labelled = with_label(name, "-".join(numbers))
            with step.files.writing(own_name(step, labelled), replace=props.replace) as path:
                pages.write_pages(reader, part, path)
    return step.files.written[-len(parts) :]


class FormProps(Props):
    template: InPath = prop("PDF form", "PDF 表单")
    values: dict[str, Any] = prop(
        "Values",
        "填入的内容",
        help=Text(
            "By each box's name. A box to tick takes true or false.", "按表单项的名称填写。勾选框填 true 或 false。"
        ),
    )
    path: OutPath = prop("Save as", "保存为")
    replace: bool = replace_prop()


@node(
    "pdf_fill",
    label=Text("Fill in a PDF form", "填写 PDF 表单"),
    summary=Text("Type values into the boxes of a PDF form.", "把内容填入 PDF 表单的各个填写项。"),
    family="files",
    keywords="pdf form fields application claim 申请表 填表 表单域",
    effect=Effect.WRITE,
    check=path_ends_with(*_PDF),
    example={"template": "{{ input.form }}", "values": {"Name": "{{ item.Name }}"}, "path": "{{ item.Name }}.pdf"},
)
def pdf_fill(props: FormProps, step: Step) -> File:
    from sayso.drivers.pdf.forms import fill

    suffix_among(props.path, _PDF)
    for name, value in props.values.items():
        if isinstance(value, Table | File | list | dict):
            raise StepError("BAD_PROP", Text(f'Give one value for "{name}".', f"请为“{name}”给出单个值。"))
    values = {name: to_text(value, step.tables) for name, value in props.values.items()}
    with step.files.writing(own_name(step, props.path), replace=props.replace) as path:
        if notes := fill(step.files.readable(props.template), path, values):
            step.note(notices=notes)
    return step.files.written[-1]
