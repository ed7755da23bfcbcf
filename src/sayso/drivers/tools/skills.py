"""Skills: instructions that an agent sees by summary and reads when it needs them. A skill grants no tools."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from pydantic import BaseModel

from sayso.errors import NotFoundError, StepError
from sayso.text import Text, suggest

if TYPE_CHECKING:
    from sayso.store.database import Store
    from sayso.store.records import Records

INSTRUCTIONS = "SKILL.md"
_NOUN = Text("skill", "技能")


class Skill(BaseModel):
    description: str
    # The tools that its instructions rely on.
    tools: list[str] = []
    files: list[str] = []


class SkillTexts(BaseModel):
    files: dict[str, str]


def records() -> "Records[Skill]":
    from sayso.store.records import Records

    return Records("skill", Skill, _NOUN)


def texts() -> "Records[SkillTexts]":
    """Apart from the summaries, which are read at every check."""
    from sayso.store.records import Records

    return Records("skill_texts", SkillTexts, _NOUN)


def summaries(store: "Store", names: Iterable[str]) -> str:
    try:
        return "\n".join(f"- {name}: {records().get(store, name).description}" for name in names)
    except NotFoundError as error:
        raise StepError("UNKNOWN_SKILL", error.message) from None


def read(store: "Store", name: str, file: str = INSTRUCTIONS) -> str:
    try:
        files = texts().get(store, name).files
    except NotFoundError as error:
        raise StepError("UNKNOWN_SKILL", error.message) from None
    if (text := files.get(file.removeprefix("./") or INSTRUCTIONS)) is None:
        cause = Text(f'The skill "{name}" has no file "{file}".', f"技能“{name}”中没有文件“{file}”。")
        raise StepError("FILE_NOT_FOUND", cause + suggest(file, files))
    return text
