"""Charts and reports."""

from typing import Literal

from sayso.flow.props import Prose
from sayso.nodes import Column, Effect, File, OutPath, Props, Step, Table, Text, node, prop
from sayso.nodes.builtin.file_props import InPaths, each_path, path_ends_with, replace_prop, suffix_among
from sayso.nodes.builtin.table_props import Columns, TableProps

_PICTURES = (".png", ".jpg", ".svg")
_DOCUMENTS = (".docx", ".pdf", ".html")


class ChartProps(TableProps):
    kind: Literal["bar", "line", "pie"] = prop(
        "Kind",
        "类型",
        "bar",
        choices={"bar": Text("Bars", "柱状图"), "line": Text("Lines", "折线图"), "pie": Text("Pie", "饼图")},
    )
    label_column: Column = prop("Labels", "类别列")
    value_columns: Columns = prop("Values", "数值列", min_length=1, max_length=10)
    title: Prose = prop("Title", "标题", "")
    path: OutPath | None = prop(
        "Save as",
        "保存为",
        None,
        help=Text(
            "Ends with .png, .jpg or .svg. Empty: named after the node.",
            "以 .png、.jpg 或 .svg 结尾。留空则以节点命名。",
        ),
    )
    replace: bool = replace_prop()


@node(
    "chart",
    label=Text("Draw a chart", "生成图表"),
    summary=Text(
        "Draw a table as a bar, line or pie chart, in a picture.", "把表格画成柱状图、折线图或饼图，保存为图片。"
    ),
    family="tables",
    keywords="graph plot bar line pie image png 柱状图 折线图 饼图 画图 图片",
    effect=Effect.WRITE,
    check=path_ends_with(*_PICTURES),
    example={"table": "{{ totals }}", "label_column": "Country", "value_columns": ["Revenue"]},
)
def chart(props: ChartProps, step: Step) -> File:
    from sayso.drivers.reports.charts import draw

    # Each item of a foreach needs a picture of its own.
    name = props.path or f"{step.node.id}.png"
    if not props.path and step.files.locate(name).exists():
        name = f"{step.node.id}-{step.idempotency_key[:6]}.png"
    suffix_among(name, _PICTURES)
    with step.files.writing(name, replace=props.replace) as path:
        draw(props.table, props.kind, props.label_column, props.value_columns, props.title, path)
    return step.files.written[-1]


class Content(Props):
    text: Prose | None = prop(
        "Text",
        "正文",
        None,
        widget="textarea",
        help=Text("May use Markdown's headings, lists and bold.", "可使用 Markdown 的标题、列表和加粗。"),
    )
    chart: InPaths | None = prop("Chart or picture", "图表或图片", None)
    table: Table | None = prop("Table", "表格", None)


class Section(Content):
    heading: str | None = prop("Heading", "小标题", None)


class Titled(Props):
    title: Prose = prop("Title", "标题")


class ReportProps(Content, Titled):
    sections: list[Section] = prop("More sections", "更多章节", [])
    path: OutPath = prop(
        "Save as",
        "保存为",
        "report.docx",
        help=Text("Ends with .docx, .pdf or .html.", "以 .docx、.pdf 或 .html 结尾。"),
    )
    replace: bool = replace_prop()


@node(
    "report",
    label=Text("Write a report", "生成报告"),
    summary=Text(
        "Put text, charts and tables into a Word document, a PDF or a web page.",
        "把文字、图表和表格排成 Word 文档、PDF 或网页。",
    ),
    family="files",
    keywords="word docx pdf html document summary weekly 文档 周报 月报 日报",
    effect=Effect.WRITE,
    check=path_ends_with(*_DOCUMENTS),
    example={"title": "Weekly sales", "chart": "{{ chart }}", "table": "{{ totals }}", "path": "sales.docx"},
)
def report(props: ReportProps, step: Step) -> File:
    from sayso.drivers.reports import blocks, pdf, web_page, word

    writers = {".docx": word.write_docx, ".pdf": pdf.write_pdf, ".html": web_page.write_html}
    write = writers[suffix_among(props.path, _DOCUMENTS)]
    parts: list[blocks.Block] = []
    for content in (props, *props.sections):
        if isinstance(content, Section) and content.heading:
            parts.append(blocks.Heading(1, content.heading))
        parts += blocks.of_text(content.text or "")
        parts += [blocks.of_image(step.files.readable(image)) for image in each_path(content.chart or [])]
        if content.table:
            parts.append(blocks.of_table(content.table))
    with step.files.writing(props.path, replace=props.replace) as path:
        write(props.title, parts, path)
    return step.files.written[-1]
