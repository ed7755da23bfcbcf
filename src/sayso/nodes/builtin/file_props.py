"""What the nodes that read and write files share."""

import codecs
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from pathlib import PurePath
from typing import Annotated, Any

from pydantic import AfterValidator, WithJsonSchema

from sayso.errors import Problem
from sayso.flow.declaration import Site
from sayso.flow.templates import is_template
from sayso.nodes import File, InPath, Step, StepError, Text, prop

# Files wait their turn for the one office program.
CONVERSION_TIMEOUT_S = 1800
MAX_MADE_FILES = 2000


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise ValueError(
            Text("name an encoding, such as utf-8 or gb18030", "请填写编码名称，如 utf-8 或 gb18030")
        ) from None
    # Files that are called GB2312 or GBK often hold characters of the larger set.
    return "gb18030" if codecs.lookup(name).name in ("gb2312", "gbk") else name


Encoding = Annotated[str, AfterValidator(_encoding)]
InPaths = Annotated[InPath | list[InPath], WithJsonSchema({"type": "string", "x-widget": "file"})]


def replace_prop() -> Any:
    return prop(
        "Replace an existing file",
        "覆盖已有文件",
        False,
        help=Text(
            "Otherwise a file of that name in your folder stops the step.",
            "不勾选时，文件夹中已有同名文件会使该步骤失败。",
        ),
    )


def each_path(paths: File | str | list[File | str]) -> list[File | str]:
    return paths if isinstance(paths, list) else [paths]


def check_file_count(files: int) -> None:
    if files > MAX_MADE_FILES:
        message = Text(
            f"This would make {files:,} files, and a step makes at most {MAX_MADE_FILES:,}. Do it in parts.",
            f"这会生成 {files:,} 个文件，而一个步骤最多生成 {MAX_MADE_FILES:,} 个。请分批处理。",
        )
        raise StepError("TOO_LARGE", message)


def safe_name(words: str) -> str:
    """Words as one part of a path that every system takes."""
    name = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "-", words).strip(". ") or "-"
    stem, dot, suffix = name.rpartition(".") if "." in name[-12:] else (name, "", "")
    is_device = re.fullmatch(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?", name)
    return "_" * bool(is_device) + stem.encode()[:150].decode(errors="ignore") + dot + suffix


def with_label(path: str, label: str) -> str:
    """sales.xlsx as sales-North.xlsx."""
    name = PurePath(path)
    return str(name.with_name(f"{name.stem}-{label}{name.suffix}"))


def own_name(step: Step, path: str) -> str:
    """The path, numbered if the run has used it already. Two people of one name must not share a payslip."""
    name = PurePath(path)
    numbered = (path if n == 1 else str(name.with_name(f"{name.stem} ({n}){name.suffix}")) for n in count(1))
    return next(each for each in numbered if step.files.reserve(each, step.idempotency_key))


def suffix_among(path: str, suffixes: Sequence[str]) -> str:
    if (suffix := PurePath(path).suffix.lower()) not in suffixes:
        listed = ", ".join(suffixes)
        raise StepError("BAD_PROP", Text(f'End "path" with one of: {listed}', f"“path”应以其中之一结尾：{listed}"))
    return suffix


def path_ends_with(*suffixes: str) -> Callable[[Site], Iterator[Problem]]:
    def check(site: Site) -> Iterator[Problem]:
        path = site.node.props.get("path")
        if isinstance(path, str) and not (is_template(path) and path.rstrip().endswith("}")):
            try:
                suffix_among(path, suffixes)
            except StepError as error:
                yield site.problem(error.code, error.message, "path")

    return check
