"""The manual's examples work, the commands that it names exist, its links lead somewhere, and its reference is current.

A block that is added to a page is run with no change here. `pages` says how a block is saved as a file or given its
output, `scenes` what a page takes for granted, and `not_run` which examples are only parsed, and why.
"""

import re
from contextlib import nullcontext

import pytest

from sayso.cli.app import workspace
from tests.docs import node_reference
from tests.docs.not_run import NOT_RUN, command_named
from tests.docs.pages import PAGES, examples_on, prose_of, text_of
from tests.docs.reader import Reader
from tests.docs.scenes import ORDERS, SCENES


@pytest.fixture
def reader(name, request, space, monkeypatch):
    reader = Reader(name, request.getfixturevalue)
    monkeypatch.chdir(reader.folder)
    reader.write("orders.csv", ORDERS)
    # An address that an example does not spell out, such as a provider's, leads to the stand-in too.
    for setting, value in {
        "http_proxy": reader.remote.url,
        "https_proxy": reader.remote.url,
        "no_proxy": "127.0.0.1",
    }.items():
        monkeypatch.setenv(setting, value)
        monkeypatch.setenv(setting.upper(), value)
    monkeypatch.setenv("SAYSO_ALLOWED_HOSTS", "127.0.0.1")
    monkeypatch.setenv("SAYSO_DEBUG", "1")
    monkeypatch.setattr("sayso.cli.app.Workspace", lambda: space)
    workspace.cache_clear()
    yield reader
    workspace.cache_clear()


@pytest.mark.parametrize("name", [page for page in PAGES if examples_on(page)])
def test_the_examples_work(name, reader):
    with SCENES.get(name, nullcontext)(reader):
        for example in examples_on(name):
            reader.follow(example)


def test_every_exception_and_scene_is_still_needed():
    lines = [line for page in PAGES for example in examples_on(page) for line in example.commands]
    assert [start for start in NOT_RUN if not any(line.startswith(start) for line in lines)] == []
    assert [page for page in SCENES if not examples_on(page)] == []


@pytest.mark.parametrize("page", PAGES)
def test_commands_in_the_prose_exist_with_their_options(page):
    for mention in re.findall(r"`(?:sayso|python run\.py(?! test)) ([^`]+)`", prose_of(page)):
        command, rest = command_named(mention.replace("COMMAND", "run").split())
        options = {name for param in command.params for name in (*param.opts, *param.secondary_opts)}
        assert set(re.findall(r"--[a-z-]+", " ".join(rest))) <= options | {"--help", "--version"}, mention


def anchors_of(path):
    headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", re.sub(r"`[^`\n]*`", "", text_of(page))):
        target = PAGES[page].parent / (file or page)
        assert target.exists() and (not anchor or anchor in anchors_of(target)), f"{file}#{anchor}"


def test_the_node_reference_is_current():
    assert node_reference.PAGE.read_text(encoding="utf-8") == node_reference.page(), node_reference.__doc__
