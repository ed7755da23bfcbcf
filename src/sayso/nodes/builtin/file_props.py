"""What the nodes that read and write files share."""

import codecs
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePath
from typing import Annotated, Any

from pydantic import AfterValidator, WithJsonSchema

from sayso.errors import Problem
from sayso.flow.declaration import Site
from sayso.flow.templates import is_template
from sayso.nodes import File, InPath, StepError, Text, prop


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
