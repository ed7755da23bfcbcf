"""The fields to extract: how each is put to the model, and how its answer is read."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, model_validator

from sayso.flow.inputs import TYPE_LABELS, convert
from sayso.nodes import Props, Text, prop

MAX_COLUMNS = 30

_JSON_NAMES = {"string": "text", "textarea": "text", "array": "list"}
_SCHEMAS: dict[str, dict[str, Any]] = {
    "text": {"type": "string"},
    "number": {"type": "number"},
    "integer": {"type": "integer"},
    "boolean": {"type": "boolean"},
    "date": {"type": "string", "format": "date"},
    "list": {"type": "array", "items": {"type": "string"}},
}
_IN_WORDS = {"boolean": "true or false", "date": "date, YYYY-MM-DD", "list": "list of texts"}
_NOTHING = frozenset({"", "null", "n/a"})

_TYPES = {name: TYPE_LABELS[name] for name in ("text", "number", "boolean", "date", "select")} | {
    "integer": Text("Whole number", "整数"),
    "list": Text("List of texts", "文本列表"),
}
_ValueType = Literal["text", "number", "integer", "boolean", "date", "select", "list"]
_BY_JSON_NAME = BeforeValidator(lambda name: _JSON_NAMES.get(name, name) if isinstance(name, str) else name)


class Value(Props):
    name: str = prop("Name", "名称", min_length=1, max_length=200)
    type: Annotated[_ValueType, _BY_JSON_NAME] = prop("Type", "类型", "text", choices=_TYPES)
    description: str = prop("Description", "说明", "")
    options: list[str] = prop("Options", "选项", [])
    verbatim: bool = prop(
        "Word for word",
        "须与原文一致",
        False,
        help=Text("A text that is not in the source counts as absent.", "原文中找不到的文字视为缺失。"),
    )

    @model_validator(mode="after")
    def _is_consistent(self) -> "Value":
        if self.type == "select" and not self.options:
            raise ValueError(Text('a "select" field needs its "options"', "单选字段需要填写“options”"))
        if self.verbatim and self.type != "text":
            raise ValueError(Text('only a "text" field can be "verbatim"', "只有文本字段可以设置“verbatim”"))
        return self

    @property
    def is_number(self) -> bool:
        return self.type in ("number", "integer")

    @property
    def nullable_schema(self) -> dict[str, Any]:
        given = {"type": "string", "enum": self.options} if self.type == "select" else _SCHEMAS[self.type]
        return {"anyOf": [given, {"type": "null"}]}

    @property
    def in_words(self) -> str:
        kind = f"one of: {', '.join(self.options)}" if self.type == "select" else _IN_WORDS.get(self.type, self.type)
        return f"- {self.name} ({kind})" + (f": {self.description}" if self.description else "")

    def read(self, value: Any, source: str) -> Any:
        """Raises ValueError for a value of another type."""
        from sayso.drivers.documents.evidence import folded

        if value is None or (
            isinstance(value, str) and value.strip().lower() in _NOTHING and value not in self.options
        ):
            return None
        if self.type == "list":
            return [
                convert(entry, "text", [])
                for entry in (value if isinstance(value, list) else [value])
                if entry is not None
            ]
        if self.type == "text" and isinstance(value, bool):
            raise ValueError("give text")
        typed = convert(value, "number" if self.type == "integer" else self.type, self.options)
        if self.type == "integer" and not isinstance(typed, int):
            raise ValueError("give a whole number")
        return None if self.verbatim and folded(typed) not in folded(source) else typed


class Field(Value):
    type: Annotated[Literal[_ValueType, "table"], _BY_JSON_NAME] = prop(  # type: ignore[assignment]
        "Type", "类型", "text", choices=_TYPES | {"table": Text("Table of line items", "明细表")}
    )
    columns: list[Value] = prop("Columns of the table", "明细表的列", [], max_length=MAX_COLUMNS)
    adds_up: dict[str, str] = prop(
        "Adds up to",
        "合计应等于",
        {},
        help=Text(
            'A column and the field with its total, such as {"amount": "subtotal"}. Empty: told from the names.',
            '某一列及其合计字段，例如 {"金额": "合计"}。留空则按名称判断。',
        ),
    )

    @model_validator(mode="after")
    def _has_its_columns(self) -> "Field":
        names = [column.name for column in self.columns]
        if (self.type == "table") != bool(names) or len({name.lower() for name in names}) < len(names):
            raise ValueError(
                Text(
                    'a "table" field, and no other, has "columns" of different names',
                    "只有明细表需要“columns”，且列名不能重复",
                )
            )
        if odd := self.adds_up.keys() - {column.name for column in self.columns if column.is_number}:
            raise ValueError(
                Text(
                    f'"adds_up" names {min(odd)}, which is no column of numbers', f"“adds_up”中的 {min(odd)} 不是数字列"
                )
            )
        return self

    @property
    def nullable_schema(self) -> dict[str, Any]:
        return {"type": "array", "items": schema_of(self.columns)} if self.columns else super().nullable_schema

    @property
    def in_words(self) -> str:
        if not self.columns:
            return super().in_words
        head = f"- {self.name} (list with an object for every line item, in order, without totals)"
        return "\n  ".join([f"{head}: {self.description}".strip(), *(column.in_words for column in self.columns)])

    def read(self, value: Any, source: str) -> Any:
        if not self.columns:
            return super().read(value, source)
        rows, names = value or [], {column.name for column in self.columns}
        if not isinstance(rows, list) or not all(isinstance(row, dict) and row.keys() & names for row in rows):
            raise ValueError(f"give a list of objects with {', '.join(column.name for column in self.columns)}")
        return [read_all(self.columns, row, source) for row in rows]


def schema_of(fields: Sequence[Value]) -> dict[str, Any]:
    from sayso.models.model import object_schema

    return object_schema({field.name: field.nullable_schema for field in fields})


def read_all(fields: Sequence[Value], given: dict[str, Any], source: str) -> dict[str, Any]:
    values = {}
    for field in fields:
        try:
            values[field.name] = field.read(given.get(field.name), source)
        except ValueError as error:
            raise ValueError(f"{field.name}: {Text.plain(error.args[0]).en}") from None
    return values
