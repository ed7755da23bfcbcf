import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from sayso.service.workspace import Workspace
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


@pytest.mark.parametrize(
    ("type", "prop", "path"),
    [
        ("file_write", "path", "/in/{{ input.v }}/b.txt"),
        ("file_read", "path", "/in/{{ input.v }}/a.txt"),
        ("file_read", "path", "{{ 'FOLDER/in/' ~ input.v ~ '/a.txt' }}"),
        ("file_delete", "path", "/in/.{{ input.v[1:] }}/a.txt"),
        ("file_list", "folder", "/in/{{ input.v }}"),
        ("excel_read", "path", ["/in/{{ input.v }}/a.txt"]),
    ],
)
def test_a_value_does_not_lead_out_of_its_folder(run, folder, type, prop, path):
    def placed(path):
        return path.replace("FOLDER", folder.as_posix()) if "FOLDER" in path else f"{folder}{path}"

    (folder / "in").mkdir()
    (folder / "a.txt").write_text("a,b")
    props = {prop: placed(path) if isinstance(path, str) else list(map(placed, path))}
    node = step("it", type, **props, **({"text": "x"} if type == "file_write" else {}))
    assert run(line(asks_for(v="text"), node), {"v": ".."}).errors[0].code == "PATH_NOT_ALLOWED"


def test_an_author_may_go_up_a_folder(run, folder):
    (folder / "a..txt").write_text("a")
    node = step("it", "file_read", path=f"{folder}/in/../{{{{ input.v }}}}")
    assert run(line(asks_for(v="text"), node, gives("{{ it }}")), {"v": "a..txt"}).output == "a"


@pytest.mark.parametrize(
    "work",
    [
        "with RunFiles(space.settings, 'r').writing(f'{folder}/a.txt') as path: path.write_text('half'); hang()",
        "backups._kept_files = hang; backups.back_up(space, Path(folder, 'a.zip'))",
    ],
    ids=["write", "backup"],
)
def test_the_next_start_removes_what_a_killed_one_left(folder, work):
    script = f"""
import sys
from pathlib import Path
from sayso.service.admin import backups
from sayso.service.workspace import Workspace
from sayso.store.files import RunFiles
space, folder = Workspace(), sys.argv[1]
hang = lambda *_: (print(flush=True), input())
{work}
"""

    def left_after_a_start():
        with Workspace() as space:
            assert space.store
        return len(list(folder.iterdir()))

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, folder], **pipes) as process:
        process.stdout.readline()
        assert left_after_a_start() == 1
        process.kill()
    assert left_after_a_start() == 0


def test_a_workbook_that_is_open_in_excel_is_named(one, folder, monkeypatch):
    def as_windows_does(self, target):
        raise PermissionError(13, "Access is denied", str(self), 5, str(target))

    monkeypatch.setattr(Path, "replace", as_windows_does)
    [error] = one("excel_write", table=[{"a": 1}], path=str(folder / "March.xlsx")).errors
    assert (error.code, '"March.xlsx" is open in Excel' in error.message) == ("FILE_IN_USE", True)
    assert list(folder.iterdir()) == []


def zipped(folder, entries):
    with zipfile.ZipFile(folder / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return folder / "a.zip"


def test_unzipped_files_can_be_read_even_two_of_one_name(run, folder):
    entries = {"b/m.csv": "n\n2", "a\\m.csv": "n\n1", "__MACOSX/a/m.csv": "x", "a/._m.csv": "x", "c/": "", "x.txt": ""}
    files = step("files", "file_unzip", path=str(zipped(folder, entries)), pattern="*.csv")
    result = run(line(files, step("all", "excel_read", path="{{ files }}"), gives("{{ all.rows }}")))
    assert result.output == [{"n": 1}, {"n": 2}]


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_names_that_windows_zipped_are_legible(one, folder, encoding):
    name = "三月工资明细表.csv".encode(encoding)
    path = zipped(folder, {"x" * len(name): "1"})
    path.write_bytes(path.read_bytes().replace(b"x" * len(name), name))
    assert one("file_unzip", path=str(path)).output == [{"name": "三月工资明细表.csv", "size": 1}]


@pytest.mark.parametrize("name", ["../a.txt", "b/../../a.txt", "..\\a.txt", "/a.txt", "C:\\a.txt"])
def test_a_zip_that_leads_out_is_refused(one, folder, name):
    assert one("file_unzip", path=str(zipped(folder, {name: "1"}))).errors[0].code == "PATH_NOT_ALLOWED"


def test_a_zip_that_is_too_large_locked_or_damaged(one, folder):
    def refusal(content):
        (folder / "b.zip").write_bytes(content)
        return one("file_unzip", path=str(folder / "b.zip")).errors[0].message

    whole = zipped(folder, {"a.txt": "1" * 999}).read_bytes()
    at = whole.index(b"PK\x01\x02")
    assert "over 2 GB" in refusal(whole[: at + 24] + b"\0\0\0\xf0" + whole[at + 28 :])
    assert "password" in refusal(whole[: at + 8] + b"\1" + whole[at + 9 :])
    assert "damaged" in refusal(whole[: at + 24] + b"\1\0\0\0" + whole[at + 28 :])
    assert "damaged" in refusal(b"Rar!")
    assert "at most 2,000" in refusal(zipped(folder, {f"{n}.txt": "" for n in range(2001)}).read_bytes())


def test_deleting_waits_for_consent(one, answer, folder):
    (folder / "a.txt").touch()
    waiting = one("file_delete", path=str(folder / "a.txt"))
    assert waiting.status == "confirmation_required" and (folder / "a.txt").exists()
    assert answer(waiting, "confirm").success and not (folder / "a.txt").exists()
    assert answer(one("file_delete", path=str(folder / "a.txt")), "confirm").errors[0].code == "FILE_NOT_FOUND"
    assert answer(one("file_delete", path=str(folder / "a.txt"), missing_ok=True), "confirm").success


def test_only_the_file_that_is_named_is_deleted(one, answer, folder, tmp_path):
    for path in (folder / "a.txt", tmp_path / "outside.txt"):
        path.touch()
    (folder / "link").symlink_to(folder / "a.txt")
    assert answer(one("file_delete", path=str(folder / "link")), "confirm").success
    for path in (folder, tmp_path / "outside.txt", "own.txt"):
        assert answer(one("file_delete", path=str(path)), "confirm").status == "failed"
    assert [path.name for path in folder.iterdir()] == ["a.txt"] and (tmp_path / "outside.txt").exists()
