"""What a template's tags come to. They are MiniJinja expressions, which reach nothing but the values."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any
from xml.sax.saxutils import escape

from sayso.drivers.letters.blocks import Block, Piece
from sayso.drivers.letters.tags import Tag, bad_template
from sayso.drivers.office_xml import legal, name_of
from sayso.errors import StepError
from sayso.flow.templates import Names, evaluate
from sayso.flow.values import File, Table, TableReader, all_rows, to_text
from sayso.text import Text, suggest

MAX_REPEATS = 20_000
PICTURE = re.compile("\ufdd2(\\d+)\ufdd3")

_OF_A_TABLE = ("count", "rows", "columns")
# Such as First name or 金额(元), which a person would type and no expression could be.
_WORDS = re.compile(r"(?!.*\b(if|or|and|not|in|is)\b)[^\W\d][\w ]*( [\w ]+|\([^\W\d]+\))")


def _folded(name: str) -> str:
    return re.sub(r"[\s_]", "", unicodedata.normalize("NFKC", name).casefold())


def _key(name: str, values: Mapping[str, Any]) -> str | None:
    alike = [key for key in values if _folded(key) == _folded(name)] if name not in values else [name]
    return alike[0] if len(alike) == 1 else None


class Filler:
    def __init__(self, values: Mapping[str, Any], tables: TableReader) -> None:
        self.values, self.tables = values, tables
        self.pictures: list[File] = []
        # The placeholders that came to nothing.
        self.empty: list[str] = []
        self._repeats = 0

    def list_in(self, code: str) -> str | None:
        """The name of the list, for a placeholder such as lines.Amount."""
        name, _, column = code.partition("|")[0].strip().partition(".")
        value = self.values.get(key := _key(name, self.values) or "")
        is_column = isinstance(value, list) or (
            isinstance(value, Table) and (column in value.columns or not column.startswith(_OF_A_TABLE))
        )
        return key if column and is_column else None

    def xml(self, pieces: list[Piece], values: Mapping[str, Any]) -> Iterator[str]:
        for piece in pieces:
            if isinstance(piece, str):
                yield piece
            elif isinstance(piece, Tag):
                yield self._shown(piece, values)
            else:
                yield from self._block(piece, values)

    def _block(self, block: Block, values: Mapping[str, Any]) -> Iterator[str]:
        for tag, pieces in block.branches:
            if tag.word not in ("for", "each"):
                scopes = [values] if tag.word == "else" or self._holds(tag.code, values) else []
            else:
                scopes = self._rounds(tag, values)
            for scope in scopes:
                yield from self.xml(pieces, scope)
            if scopes:
                return

    def _holds(self, code: str, values: Mapping[str, Any]) -> bool:
        value = self._value(code, values)
        return bool(value.count if isinstance(value, Table) else value)

    def _rounds(self, tag: Tag, values: Mapping[str, Any]) -> list[Mapping[str, Any]]:
        name, _, code = tag.code.partition(" in ") if tag.word == "for" else (tag.code, "", tag.code)
        items = self._value(code, values) if code else None
        if not isinstance(items, Table | list):
            raise bad_template(
                Text(
                    f"The template's {tag} needs a list or a table, as in {{% for line in lines %}}.",
                    f"模板中的 {tag} 需要列表或表格，例如 {{% for 行 in 明细 %}}。",
                )
            )
        count = items.count if isinstance(items, Table) else len(items)
        self._repeats += count
        if self._repeats > MAX_REPEATS:
            message = Text(
                f"A Word template repeats at most {MAX_REPEATS:,} rows. Use excel_fill for a table this long.",
                f"Word 模板最多重复 {MAX_REPEATS:,} 行。这么长的表格请使用 excel_fill。",
            )
            raise StepError("TOO_LARGE", message)
        return [
            {**values, name.strip(): item, "loop": {"index": at, "first": at == 1, "last": at == count}}
            for at, item in enumerate(all_rows(items, self.tables) if isinstance(items, Table) else items, 1)
        ]

    def _value(self, code: str, values: Mapping[str, Any]) -> Any:
        """A name is found whatever its spaces and capitals, since it is often a spreadsheet's heading."""
        name, bar, filters = code.partition("|")
        name, holder = name.strip(), values
        owner, _, column = name.partition(".")
        if not _key(name, values) and column and isinstance(inner := values.get(_key(owner, values) or ""), dict):
            name, holder = column, inner
        if key := _key(name, holder):
            if not bar:
                return holder[key]
            alias = re.sub(r"\W|^(?=\d)", "_", key)
            return evaluate(f"{alias} |{filters}", Names({**values, alias: holder[key]}, self.tables))
        if _WORDS.fullmatch(name):
            cause = Text(f'There is no "{name}" for {{{{ {code} }}}}.', f"{{{{ {code} }}}} 中的“{name}”不存在。")
            raise StepError("BAD_REFERENCE", cause + suggest(name, holder))
        return evaluate(code, Names(values, self.tables))

    def _shown(self, tag: Tag, values: Mapping[str, Any]) -> str:
        value = self._value(tag.code, values)
        is_frame = name_of(tag.holder) == "docPr"
        if value is None:
            self.empty.append(str(tag))
        if isinstance(value, File):
            self.pictures.append(value)
            return f"\ufdd2{len(self.pictures) - 1}\ufdd3"
        if is_frame:
            if value:
                raise bad_template(Text(f"Give a picture file for {tag}.", f"请为 {tag} 提供图片文件。"))
            return "\ufdd2"
        parts = value if isinstance(value, list) else [value]
        if any(isinstance(part, Table | dict | list) for part in parts):
            raise bad_template(
                Text(
                    f"{tag} is a table or an object. Name one of its columns, in a row of a Word table: "
                    f"{{{{ {tag.code}.Amount }}}}.",
                    f"{tag} 是表格或对象。请在 Word 表格的一行中写出它的列名，如 {{{{ {tag.code}.金额 }}}}。",
                )
            )
        text = str(Text(", ", "、")).join(to_text(part, self.tables) for part in parts)
        return escape(re.sub("[\ufdd0-\ufdd3]", "", legal(re.sub("\r\n?|\v", "\n", text))))
