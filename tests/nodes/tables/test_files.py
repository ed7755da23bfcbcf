import os
import zipfile
from pathlib import Path

import pytest

from tests.support.flows import asks_for, gives, line, step


@pytest.fixture
def filled(folder):
    for name in ["b.csv", "A.CSV", "~$b.csv", ".hidden.csv", "notes.txt", "old/b.csv"]:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(f"name\n{name}\n")
    (folder.parent / "private.csv").write_text("name\nprivate\n")
    (folder / "link.csv").symlink_to(folder.parent / "private.csv")
    return folder


def test_listed_files_are_read_as_one_table(run, filled):
    flow = line(
        step("all", "file_list", folder=str(filled), pattern="*.csv", subfolders=True),
        step("rows", "excel_read", path="{{ all }}"),
        gives("{{ rows.rows | map(attribute='name') | list }}"),
    )
    assert run(flow).output == ["A.CSV", "b.csv", "old/b.csv"]


def test_the_newest_file(one, filled):
    os.utime(filled / "b.csv", (4e9, 4e9))
    assert [file["name"] for file in one("file_list", folder=str(filled), newest=1).output] == ["b.csv"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_text_is_written_and_read_back(run, encoding):
    text = "三月的销售报告\n已经完成。"
    written = step("w", "file_write", text=text, path="a.txt", encoding=encoding)
    assert run(line(written, step("r", "file_read", path="{{ w }}"), gives("{{ r }}"))).output == text


@pytest.mark.parametrize("type", ["file_copy", "file_move"])
def test_nothing_is_overwritten_unasked(one, filled, type):
    os.utime(filled / "old/b.csv", (1e9, 1e9))
    props = {"path": str(filled / "b.csv"), "to": str(filled / "old")}
    assert one(type, **props).errors[0].code == "FILE_EXISTS"
    assert "old" in (filled / "old/b.csv").read_text() and (filled / "b.csv").exists()
    assert one(type, **props, replace=True).success
    assert (filled / "old/b.csv").read_text() == "name\nb.csv\n"
    assert (filled / "b.csv").exists() == (type == "file_copy")


@pytest.mark.parametrize(("to", "place"), [("done/", "done/b.csv"), ("c.csv", "c.csv"), ("b.csv", "b.csv")])
def test_a_relative_move_stays_beside_the_file(one, filled, to, place):
    assert one("file_move", path=str(filled / "b.csv"), to=to, replace=True).success
    assert (filled / place).read_text() == "name\nb.csv\n"


def test_a_rehearsal_moves_nothing(run, filled):
    run(line(step("it", "file_move", path=str(filled / "b.csv"), to="c.csv")), rehearse=True)
    assert (filled / "b.csv").exists() and not (filled / "c.csv").exists()


def test_other_folders_are_out_of_reach(one, filled):
    outside = str(filled.parent / "private.csv")
    results = [
        one("file_list", folder=str(filled.parent)),
        one("file_read", path=str(filled / "link.csv")),
        one("file_move", path=outside, to=str(filled)),
        one("file_move", path=str(filled / "b.csv"), to="../b.csv"),
        one("file_zip", files=[outside]),
    ]
    assert {result.errors[0].code for result in results} == {"PATH_NOT_ALLOWED"}


def test_zip_keeps_files_of_the_same_name(one, filled):
    (filled / "报表").mkdir()
    (filled / "报表/三月.txt").write_text("3")
    result = one("file_zip", files=[str(filled / name) for name in ("b.csv", "old/b.csv", "报表")])
    with zipfile.ZipFile(Path(result.artifacts.files[0])) as archive:
        assert archive.namelist() == ["b.csv", "b (2).csv", "报表/三月.txt"]
        assert b"old" in archive.read("b (2).csv")


@pytest.mark.parametrize("text", ["BMI,姓名\n21,张三\n", "\x1b[32mdone\x1b[0m\n"])
def test_text_that_starts_like_a_binary_file_is_text(run, folder, text):
    (folder / "a.txt").write_bytes(text.encode())
    assert run(line(step("it", "file_read", path=str(folder / "a.txt")), gives("{{ it }}"))).output == text


@pytest.mark.parametrize(
    ("path", "value", "saved"),
    [
        ("{{ input.v }}.txt", "A/B\\C", "out/A-B-C.txt"),
        ("{{ input.v }}/x {{ input.v }}.txt", "2026/03", "out/2026/03/x 2026-03.txt"),
        ("{{ input.v }}", "a/b.txt", "out/a/b.txt"),
        ("{{ input.v }}b.txt", "a/", "out/a/b.txt"),
    ],
)
def test_a_slash_in_a_value_makes_no_folder_of_a_name(run, path, value, saved):
    result = run(line(asks_for(v="text"), step("it", "file_write", text="x", path=path)), {"v": value})
    assert Path(result.artifacts.files[0]).as_posix().endswith(saved)


def test_a_workbook_that_is_open_in_excel_is_named(one, folder, monkeypatch):
    def as_windows_does(self, target):
        raise PermissionError(13, "Access is denied", str(self), 5, str(target))

    monkeypatch.setattr(Path, "replace", as_windows_does)
    [error] = one("excel_write", table=[{"a": 1}], path=str(folder / "March.xlsx")).errors
    assert (error.code, '"March.xlsx" is open in Excel' in error.message) == ("FILE_IN_USE", True)
    assert list(folder.iterdir()) == []
