"""A workflow's inputs: how they are declared, and how what a person typed becomes a value."""

import datetime as dt
import re
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, Literal

from pydantic import ValidationError, model_validator

from sayso.errors import InvalidError, Problem
from sayso.flow.document import Graph, Identifier
from sayso.flow.props import Props, prop
from sayso.flow.shapes import FILE, LIST, SCALAR, Shape
from sayso.flow.values import File
from sayso.text import Text, suggest

ValueType = Literal["text", "textarea", "number", "boolean", "date", "select"]
TYPE_LABELS = {
    "text": Text("Text", "文本"),
    "textarea": Text("Long text", "长文本"),
    "number": Text("Number", "数字"),
    "boolean": Text("Yes or no", "是或否"),
    "date": Text("Date", "日期"),
    "select": Text("One of a list", "单选"),
    "file": Text("File", "文件"),
}

MAIL_INPUTS: dict[str, dict[str, Any]] = {
    "sender": {},
    "sender_name": {},
    "subject": {},
    "text": {"type": "textarea"},
    "date": {},
    "attachments": {"type": "file", "multiple": True},
}

_NUMBER = re.compile(r"[+-]?((\d+|\d{1,3}(,\d{3})+)(\.\d*)?|\.\d+)([eE][+-]?\d{1,2})?")
_LONGEST_NUMBER = 100
_DATE = re.compile(r"(\d{4})[-/.年](\d{1,2})[-/.月](\d{1,2})日?")
_BOOLEANS = dict.fromkeys(("true", "yes", "y", "1", "是"), True) | dict.fromkeys(("false", "no", "n", "0", "否"), False)


class InputField(Props):
    name: Identifier = prop("Name", "名称")
    type: Literal[ValueType, "file"] = prop("Type", "类型", "text", choices=TYPE_LABELS)
    label: str | None = prop("Label", "显示名称", None)
    required: bool = prop("Required", "必填", True)
    default: Any = prop("Default", "默认值", None)
    options: list[str | int | float] = prop("Options", "选项", [])
    multiple: bool = prop("Several files", "多个文件", False)

    @model_validator(mode="after")
    def _is_consistent(self) -> "InputField":
        if self.type == "select" and not self.options:
            raise ValueError(Text('a "select" field needs its "options"', "单选字段需要填写“options”"))
        if self.multiple and self.type != "file":
            raise ValueError(Text('only a "file" field can be "multiple"', "只有文件字段可以设置“multiple”"))
        if self.default is not None and self.type != "file":
            convert(self.default, self.type, self.options)
        return self

    @property
    def shape(self) -> Shape:
        return LIST if self.multiple else FILE if self.type == "file" else SCALAR


def input_fields(graph: Graph) -> list[InputField]:
    """The declared inputs. A watched folder gives its file as the input `file`, and a mail its parts."""
    fields = {}
    for node in graph.nodes:
        if node.type == "trigger_file":
            fields["file"] = InputField(name="file", type="file")
        if node.type == "trigger_mail":
            fields |= {name: InputField(name=name, required=False, **its) for name, its in MAIL_INPUTS.items()}
        declared = node.props.get("fields") if node.type == "input" else None
        for raw in declared if isinstance(declared, list) else []:
            try:
                field = InputField.model_validate(raw)
            except ValidationError:
                # The checker reports it at the node; keeping the name spares a second report at each use.
                if not isinstance(raw, dict) or not str(raw.get("name")).isidentifier():
                    continue
                field = InputField.model_construct(name=raw.get("name"), type="file")
            fields[field.name] = field
    return list(fields.values())


def convert(value: Any, type: str, options: list[Any]) -> Any:
    """A given value as its declared type. Raises ValueError with the remedy."""
    if isinstance(value, dict | list | File):
        raise ValueError(Text(f"give one {type} value", "请给出单个值"))
    if type in ("text", "textarea"):
        return str(value)
    # A Chinese keyboard types full-width digits and signs.
    typed = unicodedata.normalize("NFKC", str(value)).strip()
    if type == "number":
        if len(typed) > _LONGEST_NUMBER or not _NUMBER.fullmatch(typed):
            raise ValueError(
                Text(f'"{value}" is not a number; write it like 1200.5', f"“{value}”不是数字，请写成 1200.5 这样")
            )
        number = Decimal(typed.replace(",", ""))
        return int(number) if number == number.to_integral_value() else float(number)
    if type == "boolean":
        if typed.lower() not in _BOOLEANS:
            raise ValueError(Text(f'"{value}" is neither true nor false', f"“{value}”无效，请填写 true 或 false"))
        return _BOOLEANS[typed.lower()]
    if type == "date":
        try:
            year, month, day = map(int, parts.groups() if (parts := _DATE.fullmatch(typed)) else "000")
            return dt.date(year, month, day).isoformat()
        except ValueError:
            raise ValueError(
                Text(f'"{value}" is not a date; write it like 2026-03-01', f"“{value}”不是日期，请写成 2026-03-01 这样")
            ) from None
    chosen = {str(option): option for option in options}
    if str(value).strip() not in chosen:
        raise ValueError(Text(f'"{value}" is not an option.', f"“{value}”不在选项中。") + suggest(str(value), chosen))
    return chosen[str(value).strip()]


def _files(value: Any, multiple: bool) -> File | list[File]:
    files = value if isinstance(value, list) else [value]
    if not all(isinstance(file, File) for file in files):
        raise ValueError(Text("give a file", "请提供文件"))
    if not multiple and len(files) != 1:
        raise ValueError(
            Text('give one file, or set "multiple" on the field', "请只提供一个文件，或为该字段设置“multiple”")
        )
    return files if multiple else files[0]


def bind_inputs(fields: list[InputField], given: Mapping[str, Any]) -> dict[str, Any]:
    """The inputs of a run, with defaults filled in. Raises InvalidError with every problem."""
    names = [field.name for field in fields]
    faults = {
        name: Text(f'The workflow has no input "{name}".', f"工作流没有输入“{name}”。") + suggest(name, names)
        for name in given
        if name not in names
    }
    values: dict[str, Any] = {}
    for field in fields:
        name, value = field.name, given.get(field.name)
        if value is None or value == [] or (value == "" and field.type not in ("text", "textarea")):
            value = field.default
        try:
            if value is None:
                values[name] = [] if field.multiple else None
                if field.required:
                    raise ValueError(Text("it is required; give it a value", "这是必填项，请提供"))
            elif field.type == "file":
                values[name] = _files(value, field.multiple)
            else:
                values[name] = convert(value, field.type, field.options)
        except ValueError as error:
            reason = Text.plain(error.args[0])
            faults[name] = Text(
                f'Input "{name}": {reason.en.rstrip(".")}.', f"输入“{name}”：{reason.zh.rstrip('。')}。"
            )
    if faults:
        raise InvalidError([Problem("BAD_INPUT", None, message, name) for name, message in faults.items()])
    return values
