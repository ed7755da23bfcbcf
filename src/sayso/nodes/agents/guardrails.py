"""Limits on what an agent is given and on what it says, kept by code rather than by a prompt."""

import re
from functools import lru_cache
from typing import Annotated

from pydantic import AfterValidator
from pydantic_core import SchemaError, SchemaValidator, core_schema

from sayso.errors import StepError
from sayso.flow.props import Props, prop
from sayso.text import Text

# ASCII classes and explicit edges, since Chinese text has no spaces and its characters count as letters.
_PERSONAL = re.compile(
    r"(?P<email>(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+)"
    r"|(?<!\d)(?<!\d\.)(?:"
    r"(?P<id_number>\d{6}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dXx]|\d{3}-\d\d-\d{4})"
    r"|(?P<card>\d{15,19}|\d{4}(?:[ -]\d{4}){3}(?:[ -]\d{3}(?!\d))?|\d{4}[ -]\d{6}[ -]\d{5})"
    r"|(?P<phone>(?:\+?86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}|\+\d(?:[ ()-]{0,2}\d){7,14}"
    r"|0\d{2,3}[ -]\d{3,4}[ -]?\d{4}|(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4})"
    r")(?!\d)",
    re.ASCII,
)
_FULL_WIDTH = str.maketrans("０１２３４５６７８９＠＋－", "0123456789@+-")


def mask_personal_data(text: str) -> str:
    """Finds by form: addresses, phone, identity and card numbers. Names have none, and stay."""
    pieces, end = [], 0
    for found in _PERSONAL.finditer(text.translate(_FULL_WIDTH)):
        pieces += [text[end : found.start()], f"[{found.lastgroup}]"]
        end = found.end()
    return "".join(pieces) + text[end:]


@lru_cache(maxsize=512)
def _matcher(pattern: str) -> SchemaValidator:
    """Rust's engine takes linear time, so no pattern and no text can stall the process."""
    return SchemaValidator(core_schema.str_schema(pattern=f"(?i){pattern}", regex_engine="rust-regex"))


def _sound_pattern(pattern: str) -> str:
    try:
        if not _matcher(pattern).isinstance_python(""):
            return pattern
    except SchemaError:
        pass
    raise ValueError(
        Text(
            f'"{pattern}" has to be a regular expression that needs some text, with no look-around or back-reference',
            f"“{pattern}”必须是有效的正则表达式，不能匹配空文本，也不能使用环视和反向引用",
        )
    )


class Guardrails(Props):
    max_prompt_length: int | None = prop("Longest prompt (characters)", "提示词长度上限（字符）", None, ge=1)
    max_answer_length: int | None = prop("Longest answer (characters)", "回答长度上限（字符）", None, ge=1)
    blocked_patterns: list[Annotated[str, AfterValidator(_sound_pattern)]] = prop(
        "Blocked patterns",
        "禁止出现的内容",
        [],
        max_length=500,
        help=Text(
            "Words or regular expressions. A prompt, tool call or answer that has one fails the step.",
            "词语或正则表达式。提示词、工具调用或回答中出现时，该步骤失败。",
        ),
    )
    mask_personal_data: bool = prop(
        "Mask personal data",
        "隐去个人信息",
        False,
        help=Text("Email addresses and phone, identity and card numbers.", "邮箱、电话、身份证号和银行卡号。"),
    )

    @property
    def watches_answer(self) -> bool:
        return bool(self.blocked_patterns or self.mask_personal_data or self.max_answer_length)

    def masked(self, text: str) -> str:
        return mask_personal_data(text) if self.mask_personal_data else text

    def pass_prompt(self, text: str) -> str:
        return self._passed(text, Text("prompt", "提示词"), self.max_prompt_length)

    def pass_answer(self, text: str) -> str:
        return self._passed(text, Text("answer", "回答"), self.max_answer_length)

    def pass_tool_call(self, text: str) -> None:
        self._passed(text, Text("tool call", "工具调用"), None)

    def _passed(self, text: str, what: Text, longest: int | None) -> str:
        if longest and len(text) > longest:
            message = Text(
                f"The {what.en} has {len(text):,} characters, and the guardrail allows {longest:,}.",
                f"{what.zh}有 {len(text):,} 个字符，而护栏只允许 {longest:,} 个。",
            )
            raise StepError("GUARDRAIL", message)
        for pattern in self.blocked_patterns:
            if _matcher(pattern).isinstance_python(text.encode(errors="replace").decode()):
                message = Text(
                    f'The {what.en} matches the blocked pattern "{pattern}".',
                    f"{what.zh}中出现了禁止的内容“{pattern}”。",
                )
                raise StepError("GUARDRAIL", message)
        return self.masked(text)
