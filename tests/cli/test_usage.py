"""Help, and what is said of a wrong command line."""

import io
import re
import subprocess
import sys

import pytest

from sayso.cli.dispatch import command_line, dispatch
from sayso.text import language


def commands_under(command, path=()):
    yield path
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands_under(inner, (*path, name))


def test_every_help_page_is_in_chinese_for_a_chinese_reader(monkeypatch):
    monkeypatch.setenv("SAYSO_LANGUAGE", "zh")
    paths = list(commands_under(command_line()))
    # Help is worded when the commands are imported.
    program = f"from sayso.cli.dispatch import dispatch\nfor path in {paths}: dispatch([*path, '--help'])"
    pages = subprocess.check_output([sys.executable, "-X", "utf8", "-c", program], encoding="utf-8")
    assert pages.count("用法：") == len(paths)
    assert re.findall(r"(?<!sayso )\b(?:the|of|is|Usage|Options|Commands|required)\b.*", pages) == []


@pytest.mark.parametrize("arguments", [["-h"], ["help"], ["model"], ["help", "model", "add"], ["--version"]])
def test_the_usual_ways_of_asking_are_answered(arguments, capsys):
    assert dispatch(arguments) == 0
    assert re.match(r"Usage: sayso|Sayso \d", capsys.readouterr().out)


@pytest.mark.parametrize(
    ("line", "english", "chinese"),
    [
        ("chek a.json", 'Did you mean "check"?', "是不是想写“check”"),
        ("model lst", "See: sayso model --help", "没有“lst”这个命令"),
        ("run", "FILE_OR_NAME is missing", "缺少 FILE_OR_NAME"),
        ("prune", "--days is missing", "缺少 --days"),
        ("run job --inputs a=1", 'Did you mean "--input"?', "没有“--inputs”这个选项"),
        ("run job --input", "Write it as --input NAME=VALUE", "请写成 --input NAME=VALUE"),
        ("draft add up sales", '"up sales" was not expected', "多出了“up sales”"),
        ("runs --limit many", "give a whole number", "请填写整数"),
        ("export job --format pdf", "bundle|mermaid", "可选值为"),
    ],
)
def test_a_slip_is_explained_in_both_languages(line, english, chinese, capsys):
    for tongue, words in (("en", english), ("zh", chinese)):
        language.set(tongue)
        assert dispatch(line.split()) == 2
        assert words in capsys.readouterr().err


def test_a_secret_that_is_not_utf_8_is_refused(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("密码".encode("gbk"))))
    assert dispatch(["database", "add", "erp"]) == 2
    assert "not UTF-8" in capsys.readouterr().err
