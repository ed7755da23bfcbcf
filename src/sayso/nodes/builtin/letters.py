"""Filling a Word template."""

from typing import Any

from sayso.nodes import Effect, File, InPath, OutPath, Props, Step, StepError, Text, node, prop
from sayso.nodes.builtin.file_props import CONVERSION_TIMEOUT_S, own_name, path_ends_with, replace_prop, suffix_among

_DOCUMENTS = (".docx", ".pdf")


class LetterProps(Props):
    template: InPath = prop(
        "Word template",
        "Word 模板",
        help=Text("A .docx file with placeholders in double braces.", "用双层花括号标出占位符的 .docx 文件。"),
    )
    values: dict[str, Any] = prop(
        "Values",
        "填入的内容",
        help=Text(
            "A value for each placeholder, or a table's whole row. A table repeats rows; a picture file is shown.",
            "每个占位符的值，或表格的一整行。表格会逐行重复，图片文件会插入文档。",
        ),
    )
    path: OutPath = prop("Save as", "保存为", help=Text("Ends with .docx or .pdf.", "以 .docx 或 .pdf 结尾。"))
    require_values: bool = prop(
        "Stop at an empty value",
        "遇到空值时停止",
        False,
        help=Text("Otherwise its place is left blank, with a warning.", "不勾选时该处留空，并给出警告。"),
    )
    replace: bool = replace_prop()


@node(
    "docx_fill",
    label=Text("Fill in a Word template", "填写 Word 模板"),
    summary=Text(
        "Make a letter, payslip or contract from a Word template, as Word or PDF.",
        "按 Word 模板生成信函、工资条或合同，保存为 Word 或 PDF。",
    ),
    family="files",
    keywords="word docx mail merge letter payslip contract certificate 模板 套打 邮件合并 工资条 合同 通知书 证明",
    effect=Effect.WRITE,
    timeout_s=CONVERSION_TIMEOUT_S,
    check=path_ends_with(*_DOCUMENTS),
    example={"template": "{{ input.letter }}", "values": "{{ item }}", "path": "{{ item.Name }}.pdf"},
)
def docx_fill(props: LetterProps, step: Step) -> File:
    from sayso.drivers.letters.filling import fill
    from sayso.drivers.pdf.converting import to_pdf

    template, is_pdf = step.files.readable(props.template), suffix_among(props.path, _DOCUMENTS) == ".pdf"
    with step.files.writing(own_name(step, props.path), replace=props.replace) as path:
        filled = step.files.scratch(".docx") if is_pdf else path
        if empty := ", ".join(fill(template, filled, props.values, step.tables)):
            cause = Text(f'In "{props.path}", there is no value for {empty}.', f"“{props.path}”中的 {empty} 没有值。")
            remedy = Text(
                'Fill it in, or write {{ name or "" }} in the template if it may be blank.',
                '请补上；如果可以留空，请在模板中写成 {{ 名称 or "" }}。',
            )
            if props.require_values:
                raise StepError("BAD_DATA", cause + remedy)
            step.warn("EMPTY_VALUE", cause + remedy)
        if is_pdf:
            to_pdf(filled, path, step.on_cancel, template.name)
            filled.unlink()
    return step.files.written[-1]
