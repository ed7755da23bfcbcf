"""Taking in skills. Their text is copied into the database, where every server can read it."""

import re
import tempfile
import zipfile
import zlib
from pathlib import Path

from sayso.drivers.connections import check_name
from sayso.drivers.tools import skills
from sayso.drivers.tools.skills import INSTRUCTIONS, Skill, SkillTexts
from sayso.errors import ConflictError, RequestError
from sayso.service.errors import as_refusal
from sayso.service.runs import local_file
from sayso.service.workspace import Workspace
from sayso.text import Text

MAX_FILES = 500
MAX_BYTES = 20_000_000
MAX_DESCRIPTION_CHARACTERS = 1024
_TEXT_SUFFIXES = {".md", ".txt", ".csv", ".tsv", ".json", ".yaml", ".yml", ".xml", ".html", ".sql", ".py", ".js"}
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)", re.DOTALL)


class SkillView(Skill):
    name: str


def views(space: Workspace) -> list[SkillView]:
    return [SkillView(name=name, **dict(skill)) for name, skill in skills.records().all(space.store).items()]


def instructions(space: Workspace, name: str) -> str:
    return skills.texts().get(space.store, name).files[INSTRUCTIONS]


def add(space: Workspace, path: Path, replace: bool = True) -> SkillView:
    """From a folder with a SKILL.md, a ZIP file of one, or a SKILL.md alone."""
    if path.is_dir():
        return _add_files(space, path, replace)
    path = local_file(path).path
    if path.suffix.lower() != ".zip":
        return _add_files(space, path, replace)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, path.stem)
        try:
            with zipfile.ZipFile(path) as archive:
                wanted = [entry for entry in archive.infolist() if _is_text(Path(entry.filename))]
                _check_size([entry.file_size for entry in wanted])
                archive.extractall(folder, wanted)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError):
            message = Text(f'"{path.name}" cannot be opened as a ZIP file.', f"“{path.name}”不是可以打开的 ZIP 文件。")
            raise RequestError("BAD_FILE", message) from None
        found = list(folder.rglob(INSTRUCTIONS))
        return _add_files(space, found[0].parent if len(found) == 1 else folder, replace)


def _is_text(relative: Path) -> bool:
    return relative.suffix.lower() in _TEXT_SUFFIXES and not any(part.startswith(".") for part in relative.parts)


def _check_size(sizes: list[int]) -> None:
    if len(sizes) > MAX_FILES or sum(sizes) > MAX_BYTES:
        limit = MAX_BYTES // 1_000_000
        message = Text(
            f"A skill has up to {MAX_FILES} text files and {limit} MB. Put reference material in a knowledge base.",
            f"一个技能最多包含 {MAX_FILES} 个文本文件、共 {limit} MB。参考资料请放入知识库。",
        )
        raise RequestError("TOO_LARGE", message)


def _add_files(space: Workspace, path: Path, replace: bool) -> SkillView:
    from sayso.drivers.charsets import read_text

    found = (
        {INSTRUCTIONS: path}
        if path.is_file()
        else {
            file.relative_to(path).as_posix(): file
            for file in sorted(path.rglob("*"))
            if file.is_file() and not file.is_symlink() and _is_text(file.relative_to(path))
        }
    )
    if INSTRUCTIONS not in found:
        raise RequestError(
            "BAD_FILE", Text(f'"{path.name}" has no {INSTRUCTIONS}.', f"“{path.name}”中没有 {INSTRUCTIONS}。")
        )
    _check_size([file.stat().st_size for file in found.values()])
    with as_refusal():
        texts = {name: read_text(file) for name, file in found.items()}
    name, skill = _described(texts)
    name = name or ("" if path.is_file() else path.resolve().name)
    if not replace and skills.records().find(space.store, name):
        raise ConflictError("NAME_TAKEN", Text(f'There is already a skill "{name}".', f"已有名为“{name}”的技能。"))
    return _put(space, name, skill, texts)


def write(space: Workspace, text: str) -> SkillView:
    """Set the SKILL.md of the skill that it names, keeping its other files."""
    _check_size([len(text.encode())])
    written = {INSTRUCTIONS: text.replace("\r\n", "\n")}
    name, skill = _described(written)
    saved = skills.texts().find(space.store, name)
    return _put(space, name, skill, (saved.files if saved else {}) | written)


def _described(texts: dict[str, str]) -> tuple[str, Skill]:
    import yaml

    found = _FRONT_MATTER.match(texts[INSTRUCTIONS])
    try:
        # The base loader reads every value as text, so a skill may be called "no" or "2026".
        front = found and yaml.load(found[1], yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        front = None
    front = front if isinstance(front, dict) else {}
    name, description, needed = front.get("name", ""), front.get("description"), front.get("allowed-tools", [])
    if isinstance(needed, str):
        needed = re.findall(r"[\w-]+", re.sub(r"\(.*?\)", "", needed))
    is_text = isinstance(needed, list) and all(isinstance(each, str) for each in (name, description, *needed))
    if not (is_text and description and len(description) <= MAX_DESCRIPTION_CHARACTERS):
        message = Text(
            f'{INSTRUCTIONS} starts with YAML between two "---" lines: "name", and a "description" of up to '
            f"{MAX_DESCRIPTION_CHARACTERS:,} characters. Put a value that has a colon in quotes.",
            f"{INSTRUCTIONS} 应以两行“---”之间的 YAML 开头，写明“name”和不超过 {MAX_DESCRIPTION_CHARACTERS:,} 个字符的"
            "“description”。含冒号的值请加引号。",
        )
        raise RequestError("BAD_FILE", message)
    return name, Skill(description=" ".join(description.split()), tools=needed)


def _put(space: Workspace, name: str, skill: Skill, texts: dict[str, str]) -> SkillView:
    check_name(name)
    skill.files = sorted(texts)
    skills.texts().put(space.store, name, SkillTexts(files=texts))
    skills.records().put(space.store, name, skill)
    return SkillView(name=name, **dict(skill))


def remove(space: Workspace, name: str) -> None:
    skills.records().remove(space.store, name)
    skills.texts().delete(space.store, name)
