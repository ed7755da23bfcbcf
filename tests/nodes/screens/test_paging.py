"""Every row of a long table is read once, or the result says that some were not."""

import pytest

from sayso.service.browser import pages
from tests.support.flows import gives, line, step
from tests.support.pages import codes, opens

LOAD_MORE = """<table><thead><tr><th>n<tbody id=rows></table><button id=more onclick="load()">Load more</button><script>
function load() {
  for (let n = rows.rows.length, end = Math.min(n + 10, 47); n < end; n++) rows.insertRow().insertCell().append(n % 45)
  more.hidden = rows.rows.length === 47
}
load()</script>"""
PAGERS = {
    "arrows": "<a href='?page={next}'>›</a> <a href='?page=4'>»</a>",
    "icon": "<a rel=next href='?page={next}' style='padding:9px'></a>",
    "label": "<a aria-label='Go to next page' href='?page={next}'>⏵</a>",
    "numbers": "<p class=pagination><b class=active>{next}</b> <a href='?page={next}'>{after}</a>",
}


def reading(remote, **props):
    table = step("table", "browser_read_table", selector="table", **props)
    return line(opens(remote.url + "/"), table, gives("{{ table.rows | map(attribute='n') | list }}"))


def paged(pager):
    def serve(call):
        page = int(call.query.get("page", [0])[0])
        rows = "".join(f"<tr><td>{n}<td><a href=/{n}>›</a>" for n in range(47)[page * 10 :][:10])
        return f"<table><tr><th>n<th>Open{rows}</table>" + pager.format(next=page + 1, after=page + 2) * (page < 4)

    return serve


def test_load_more_gives_each_row_once_and_keeps_true_repeats(run, remote):
    remote.routes["/"] = LOAD_MORE
    result = run(reading(remote, next="#more"))
    assert (result.output, result.warnings) == ([*range(45), 0, 1], [])


@pytest.mark.parametrize("pager", ["arrows", "icon", "label"])
def test_a_pager_without_words_is_found(space, run, remote, pager):
    remote.routes["/"] = paged(PAGERS[pager])
    (table,) = (each for each in pages.inspect_page(space, [opens(remote.url + "/")]).elements if each.role == "table")
    result = run(reading(remote, next=table.next))
    assert (result.output, result.warnings) == (list(range(47)), [])


@pytest.mark.parametrize("pager", ["arrows", "numbers"])
def test_one_page_does_not_pass_for_all(run, remote, pager):
    remote.routes["/"] = paged(PAGERS[pager])
    assert [warning.code for warning in run(reading(remote)).warnings] == ["MORE_PAGES"]
    assert codes(run(reading(remote, next="text=Next"))) == ["UI_NOT_READY"]
    assert run(reading(remote, max_pages=1)).warnings == []
