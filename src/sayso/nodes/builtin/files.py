"""Files in the folders that workflows may use."""

import os
import shutil
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any

from pydantic import PositiveInt

from sayso.flow.props import Kind, Place
from sayso.nodes import Effect, File, InPath, OutPath, Props, Step, StepError, Text, node, prop
from sayso.nodes.builtin.file_props import (
    Encoding,
    InPaths,
    check_file_count,
    each_path,
    path_ends_with,
    replace_prop,
    safe_name,
)

MAX_LISTED_FILES = 50_000
MAX_TEXT_BYTES = 20 << 20


def _is_reachable(step: Step, path: Path) -> bool:
    """A link may lead out of the allowed folders, and the data folder may lie inside one."""
    try:
        return step.files.locate(str(path)).is_file()
    except StepError:
        return False


def _is_like(name: str, pattern: str) -> bool:
    return any(fnmatchcase(name.lower(), part.strip().lower()) for part in pattern.replace(";", ",").split(","))


def _files_in(step: Step, folder: Path, *, deep: bool, pattern: str = "*") -> list[Path]:
    def refuse(error: OSError) -> None:
        raise error

    found = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if deep and not name.startswith(".")]
        # Office keeps a ~$ file beside each one that is open.
        wanted = (name for name in names if not name.startswith((".", "~$")) and _is_like(name, pattern))
        found += [path for name in wanted if _is_reachable(step, path := Path(parent, name))]
        if len(found) > MAX_LISTED_FILES:
            message = Text(
                f'"{folder}" holds more than {MAX_LISTED_FILES:,} such files. Name a narrower folder or pattern.',
                f"“{folder}”中符合条件的文件超过 {MAX_LISTED_FILES:,} 个。请缩小文件夹或文件名的范围。",
            )
            raise StepError("TOO_LARGE", message)
    return sorted(found)


def _pattern_prop() -> Any:
    return prop("Names like", "文件名", "*", help=Text("Such as *.xlsx, or sales-*.csv", "例如 *.xlsx 或 销售*.csv"))


class ListProps(Props):
    folder: Place = prop("Folder", "文件夹", widget="path", min_length=1)
    pattern: str = _pattern_prop()
    subfolders: bool = prop("Include subfolders", "包含子文件夹", False)
    newest: PositiveInt | None = prop("Only the newest", "只取最新的几个", None)


@node(
    "file_list",
    label=Text("List files", "列出文件"),
    summary=Text("Find the files in a folder.", "列出文件夹中的文件。"),
    family="files",
    keywords="folder directory find all latest newest 目录 文件夹 所有 最新",
    example={"folder": "/data/sales", "pattern": "*.xlsx"},
)
def file_list(props: ListProps, step: Step) -> list[File]:
    folder = step.files.locate(props.folder)
    if not folder.is_dir():
        raise StepError(
            "FILE_NOT_FOUND", Text(f'There is no folder "{props.folder}".', f"找不到文件夹“{props.folder}”。")
        )
    paths = _files_in(step, folder, deep=props.subfolders, pattern=props.pattern)
    if props.newest:
        paths = sorted(paths, key=lambda path: -path.stat().st_mtime)[: props.newest]
    return [File.at(path) for path in paths]


class FileProps(Props):
    path: InPath = prop("File", "文件")


class ReadTextProps(FileProps):
    encoding: Encoding | None = prop("Encoding", "编码", None)


@node(
    "file_read",
    label=Text("Read a text file", "读取文本文件"),
    summary=Text("Give the text of a file.", "读取文件中的文本。"),
    family="files",
    keywords="txt text log markdown json open 文本 日志 打开",
    example={"path": "{{ input.file }}"},
)
def file_read(props: ReadTextProps, step: Step) -> str:
    from sayso.drivers.charsets import doubts, encoding_of, read_text

    path = step.files.readable(props.path)
    if path.stat().st_size > MAX_TEXT_BYTES:
        message = Text(
            f'"{path.name}" is over {MAX_TEXT_BYTES >> 20} MB, too long to be one value. Read a table with excel_read.',
            f"“{path.name}”超过 {MAX_TEXT_BYTES >> 20} MB，不能作为一段文本读取。表格请用 excel_read 读取。",
        )
        raise StepError("TOO_LARGE", message)
    encoding = props.encoding or encoding_of(path)
    if not props.encoding and (notes := doubts(path, encoding)):
        step.note(notices=notes)
    return read_text(path, encoding)


class WriteTextProps(Props):
    text: str = prop("Text", "文本", widget="textarea")
    path: OutPath = prop("Save as", "保存为")
    encoding: Encoding = prop("Encoding", "编码", "utf-8")
    replace: bool = replace_prop()


@node(
    "file_write",
    label=Text("Save a text file", "保存文本文件"),
    summary=Text("Save text as a file.", "把文本保存为文件。"),
    family="files",
    keywords="txt text markdown json write 文本 写入",
    effect=Effect.WRITE,
    example={"text": "{{ summary }}", "path": "summary.txt"},
)
def file_write(props: WriteTextProps, step: Step) -> File:
    try:
        content = props.text.encode(props.encoding)
    except UnicodeEncodeError as error:
        character = props.text[error.start]
        message = Text(
            f'{props.encoding} cannot hold "{character}". Use utf-8.',
            f"{props.encoding} 编码无法表示“{character}”。请改用 utf-8。",
        )
        raise StepError("BAD_PROP", message) from None
    with step.files.writing(props.path, replace=props.replace) as path:
        path.write_bytes(content)
    return step.files.written[-1]


_DESTINATION = Text("A new path, or a folder ending with /.", "新的路径，或以 / 结尾的文件夹。")


class CopyProps(FileProps):
    to: OutPath = prop("Copy to", "复制到", help=_DESTINATION)
    replace: bool = replace_prop()


def _destination(step: Step, source: Path, to: str) -> str:
    return str(Path(to, source.name)) if to.endswith(("/", "\\")) or step.files.locate(to).is_dir() else to


def _copy(step: Step, source: Path, to: str, replace: bool) -> File:
    with step.files.writing(to, replace=replace) as path:
        shutil.copyfile(source, path)
    return step.files.written[-1]


@node(
    "file_copy",
    label=Text("Copy a file", "复制文件"),
    summary=Text("Copy a file to a folder, or under a new name.", "把文件复制到某个文件夹，或另存为新名称。"),
    family="files",
    keywords="backup duplicate save folder 备份 另存 拷贝",
    effect=Effect.WRITE,
    example={"path": "{{ report }}", "to": "/data/reports/"},
)
def file_copy(props: CopyProps, step: Step) -> File:
    source = step.files.readable(props.path)
    return _copy(step, source, _destination(step, source, props.to), props.replace)


class MoveProps(FileProps):
    # Not an OutPath, since a rehearsal may write those.
    to: Annotated[str, Kind.PATH, Kind.PLACE] = prop(
        "Move to", "移动到", help=_DESTINATION, widget="path", min_length=1
    )
    replace: bool = replace_prop()


@node(
    "file_move",
    label=Text("Move a file", "移动文件"),
    summary=Text("Move a file to another folder, or rename it.", "把文件移到另一个文件夹，或给它改名。"),
    family="files",
    keywords="rename archive 重命名 改名 归档",
    effect=Effect.WRITE,
    example={"path": "{{ item }}", "to": "/data/done/"},
)
async def file_move(props: MoveProps, step: Step) -> File:
    import asyncio

    source = step.files.locate(props.path)
    is_own = source.is_relative_to(step.files.folder.parent)
    # A relative path is beside the file: among the run's own files, a person's only copy would be pruned.
    to = props.to if is_own else str(source.parent / Path(props.to).expanduser()) + "/" * props.to.endswith(("/", "\\"))
    to = _destination(step, source, to)
    target = step.files.locate(to)
    if target.exists() and source.exists() and target.samefile(source):
        return File.at(source if is_own else source.rename(target))

    # The copy is recorded before the original goes, so a crash between them loses nothing.
    await step.remember(
        "copy", lambda: asyncio.to_thread(_copy, step, step.files.readable(props.path), to, props.replace)
    )
    if not is_own:
        with step.files.unless_in_use(source):
            source.unlink(missing_ok=True)
    return File.at(target)


class DeleteProps(FileProps):
    missing_ok: bool = prop("Go on if it is not there", "文件不存在时继续", False)


@node(
    "file_delete",
    label=Text("Delete a file", "删除文件"),
    summary=Text("Delete a file from one of your folders, for good.", "从你的文件夹中永久删除一个文件。"),
    family="files",
    keywords="remove erase clean up purge old 清理 移除 清除",
    effect=Effect.IRREVERSIBLE,
    example={"path": "{{ item }}"},
)
def file_delete(props: DeleteProps, step: Step) -> str:
    path = step.files.locate(props.path)
    if path.is_relative_to(step.files.folder.parent):
        message = Text(
            f'"{path.name}" is the run\'s own file or its copy of an input, which goes when the run does. '
            "To delete the original, give its full path.",
            f"“{path.name}”是本次运行自己的文件或输入的副本，会随运行记录一起清理。要删除原文件，请给出完整路径。",
        )
        raise StepError("BAD_PROP", message)
    if isinstance(props.path, str) and (link := Path(props.path).expanduser()).is_symlink():
        # The link goes, and not the file that it leads to.
        path = step.files.locate(str(link.parent)) / link.name
    if path.exists() or not props.missing_ok:
        step.files.readable(props.path)
        with step.files.unless_in_use(path):
            path.unlink()
    return path.name


class ZipProps(Props):
    files: InPaths = prop("Files or folders", "文件或文件夹")
    path: OutPath = prop("Save as", "保存为", "files.zip")
    replace: bool = replace_prop()


def _entries(step: Step, sources: list[File | str]) -> Iterator[tuple[Path, Path]]:
    for source in sources:
        if (folder := step.files.locate(source)).is_dir():
            yield from ((path, path.relative_to(folder.parent)) for path in _files_in(step, folder, deep=True))
        else:
            yield step.files.readable(source), Path(folder.name)


@node(
    "file_zip",
    label=Text("Zip files", "打包文件"),
    summary=Text("Pack files or folders into one zip file.", "把文件或文件夹打包成一个 zip 文件。"),
    family="files",
    keywords="zip compress archive pack 压缩 打包",
    effect=Effect.WRITE,
    timeout_s=1800,
    check=path_ends_with(".zip"),
    example={"files": ["{{ report }}", "{{ chart }}"], "path": "week.zip"},
)
def file_zip(props: ZipProps, step: Step) -> File:
    from zipfile import ZIP_DEFLATED, ZipFile

    entries = dict(_entries(step, each_path(props.files)))
    entries.pop(step.files.locate(props.path), None)
    taken: set[str] = set()
    with (
        step.files.writing(props.path, replace=props.replace) as path,
        ZipFile(path, "w", ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        for source, wanted in entries.items():
            name, number = wanted, 1
            while str(name).lower() in taken:
                number += 1
                name = wanted.with_stem(f"{wanted.stem} ({number})")
            taken.add(str(name).lower())
            archive.write(source, name)
    return step.files.written[-1]


class UnzipProps(FileProps):
    pattern: str = _pattern_prop()


@node(
    "file_unzip",
    label=Text("Unzip a file", "解压文件"),
    summary=Text(
        "Take the files out of a zip file, for later steps to read.", "取出 zip 压缩包中的文件，供后续步骤读取。"
    ),
    family="files",
    keywords="zip unpack extract decompress archive 解压缩 压缩包 解包",
    timeout_s=1800,
    example={"path": "{{ input.file }}", "pattern": "*.xlsx"},
)
def file_unzip(props: UnzipProps, step: Step) -> list[File]:
    from sayso.drivers import archives

    source, files = step.files.readable(props.path), []
    with archives.opened(source) as archive:
        entries = [each for each in archives.files_in(archive, source.name) if _is_like(each[1].name, props.pattern)]
        check_file_count(len(entries))
        for entry, inner in sorted(entries, key=lambda each: each[1]):
            # Each has a folder of its own, so no name can lead anywhere or take another's place.
            (path := step.files.scratch("") / safe_name(inner.name)).parent.mkdir()
            with archive.open(entry) as packed, path.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
            files.append(File.at(path))
    if not files:
        notice = Text(
            f'"{source.name}" holds no file like {props.pattern}.',
            f"“{source.name}”中没有符合 {props.pattern} 的文件。",
        )
        step.note(notices=[notice])
    return files
