"""What a command is given: files, NAME=VALUE pairs, secrets and answers."""

import errno
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import typer
from pydantic import ValidationError

from sayso.errors import InvalidError, Problem, RequestError
from sayso.flow.document import MAX_DOCUMENT_BYTES
from sayso.flow.explain import explain
from sayso.flow.reading import parse
from sayso.text import Text, suggest

_CAUSES = {
    errno.ENOENT: Text("there is no such file or folder", "文件或文件夹不存在"),
    errno.EEXIST: Text("it already exists", "文件已存在"),
    errno.EISDIR: Text("it is a folder", "这是一个文件夹"),
    errno.EACCES: Text("you have no permission", "没有权限"),
}


def cause_of(error: OSError) -> Text:
    return _CAUSES.get(error.errno or 0) or Text.plain(str(error.strerror))


def unreadable(path: Path, error: OSError) -> Text:
    cause = cause_of(error)
    message = Text(f'Cannot read "{path}": {cause.en}.', f"无法读取“{path}”：{cause.zh}。")
    if isinstance(error, FileNotFoundError):
        return message + suggest(path.name, (each.name for each in path.parent.glob("*") if each.suffix == path.suffix))
    return message


def read_document(path: Path) -> Any:
    return parse(read_content(path))


def read_content(path: Path) -> bytes:
    """Enough of a document to tell that it is too large."""
    try:
        with path.expanduser().open("rb") as file:
            return file.read(MAX_DOCUMENT_BYTES + 1)
    except OSError as error:
        raise InvalidError([Problem("BAD_DOCUMENT", None, unreadable(path, error))]) from None


def is_path(file_or_name: str) -> bool:
    """A saved name has no folder in it."""
    return Path(file_or_name).name != file_or_name or Path(file_or_name).is_file()


def split_pairs(given: Iterable[str] | None) -> Iterator[tuple[str, str]]:
    for pair in given or ():
        name, equals, value = pair.partition("=")
        if not equals:
            # The pair is not quoted back, since it may be a password.
            raise RequestError("BAD_INPUT", Text("Write each value as NAME=VALUE.", "每个值都请写成“名称=值”。"))
        yield name, value


def read_inputs(given: Iterable[str] | None) -> dict[str, Any]:
    """A name that is repeated gets a list."""
    inputs: dict[str, list[str]] = {}
    for name, value in split_pairs(given):
        inputs.setdefault(name, []).append(value)
    return {name: values if len(values) > 1 else values[0] for name, values in inputs.items()}


def read_settings(given: Iterable[str] | None) -> dict[str, str]:
    """A value of "-" is read as a secret, which keeps it out of the shell's history."""
    return {name: (read_secret(name) if value == "-" else value).strip() for name, value in split_pairs(given)}


def read_secret(label: Text | str, *, whole: bool = False) -> str:
    """Typed unseen in a terminal. Otherwise the next line of standard input, or the `whole` of it."""
    if sys.stdin.isatty():
        return str(typer.prompt(str(label), hide_input=True, err=True))
    try:
        text = (sys.stdin.buffer.read() if whole else sys.stdin.buffer.readline()).decode("utf-8-sig")
    except UnicodeDecodeError:
        message = Text("Standard input is not UTF-8 text. Convert it first.", "标准输入不是 UTF-8 文本，请先转换编码。")
        raise RequestError("BAD_INPUT", message) from None
    return text.removesuffix("\r\n") if text.endswith("\r\n") else text.removesuffix("\n")


def agrees(question: Text) -> bool:
    """No answer is a no."""
    typer.echo(f"{question} [y/N]", nl=False, err=True)
    # Not an empty prompt: with readline, a backspace would then wipe the question.
    with suppress(EOFError):
        return (input(" ") if sys.stdout.isatty() else input()).strip().lower() in ("y", "yes", "是", "好")
    typer.echo(err=True)
    return False


@contextmanager
def explained() -> Iterator[None]:
    """For options that are checked by building the model that the API uses."""
    try:
        yield
    except ValidationError as error:
        raise RequestError("BAD_INPUT", explain(error.errors()[0])) from None


def ask_if_in_use(kind: Any, name: str) -> None:
    """Before it is removed or replaced. A script cannot be asked, and is only told."""
    from sayso.cli.app import workspace
    from sayso.service.library.uses import uses_of

    if uses := uses_of(workspace(), kind, name):
        typer.echo("\n  ".join(map(str, [Text("It is in use by:", "以下内容正在使用它："), *uses])), err=True)
        if sys.stdin.isatty() and not agrees(Text("Go ahead?", "是否继续？")):
            raise RequestError("IN_USE", Text("Nothing was changed.", "未做任何更改。"))
