"""Paging in `http_request`: every row once, or a failure that says why not."""

import time
from itertools import pairwise

import pytest

from sayso.store import secrets
from tests.support.flows import gives, line, step
from tests.support.remote import Remote, Reply

ROWS = [{"id": number} for number in range(23)]


def rows_from(call):
    asked = {name: value[0] for name, value in call.query.items()} | (call.json["at"] if call.content else {})
    start = (int(asked["page"]) - 1) * 10 if "page" in asked else int(asked.get("offset", asked.get("cursor", 0)))
    end = start + 10 if start + 10 < len(ROWS) else None
    body = {"data": ROWS[start : start + 10], "meta": {"cursor": end, "more": bool(end), "total": len(ROWS)}}
    address = end and f"/rows?offset={end}&key={asked.get('key')}"
    links = {"Link": f'</rows>; rel="first", <{address}>; title="on"; rel="next"'} if end else {}
    return Reply(body | ({"@odata.nextLink": address} if end else {}), headers=links)


@pytest.fixture
def fetch(run, remote):
    remote.routes["/rows"] = rows_from

    def fetch(paging, **props):
        get = step("get", "http_request", **{"url": f"{remote.url}/rows", "path": "data", "paging": paging} | props)
        return run(line(get, gives("{{ get.body.rows }}")))

    return fetch


@pytest.mark.parametrize(
    ("paging", "requests"),
    [
        ({"by": "page"}, 4),
        ({"by": "page", "max_pages": 3}, 4),
        ({"by": "page", "more": "meta.more"}, 3),
        ({"by": "offset", "total": "meta.total"}, 3),
        ({"by": "cursor", "next": "meta.cursor", "max_pages": 3}, 3),
        ({"by": "next", "next": "@odata.nextLink"}, 3),
        ({"by": "link"}, 3),
    ],
)
def test_each_way_gives_every_row_once_and_keeps_its_key(space, fetch, remote, paging, requests):
    secrets.put(space.store, "KEY", "hush-hush")
    assert fetch(paging, query={"key": "{{ secrets.KEY }}"}).output == ROWS
    assert [call.query["key"] for call in remote.calls] == [["hush-hush"]] * requests


def test_a_search_pages_in_its_json_once_it_is_declared_to_read(fetch, problems, remote):
    paging = {"by": "offset", "parameter": "at.offset", "send_in": "json"}
    assert fetch(paging, method="POST", json={"q": "x"}, effect="read").output == ROWS
    assert remote.calls[1].json == {"q": "x", "at": {"offset": 10}}
    posting = step("it", "http_request", method="POST", url=remote.url, paging=paging)
    assert "Read-only" in problems(line(posting))["BAD_PROP", "it"]


@pytest.mark.parametrize(
    ("paging", "props", "said"),
    [
        ({"by": "page", "parameter": "p"}, {}, "same page twice"),
        ({"by": "cursor", "next": "meta.cursor", "parameter": "after"}, {}, "same page twice"),
        ({"by": "cursor", "next": "next_cursor"}, {}, '"meta.cursor"'),
        ({"by": "cursor", "next": "next_cursor", "more": "meta.more"}, {}, "no way to it"),
        ({"by": "page", "first": 2, "total": "meta.total"}, {}, "23 rows, and its pages held 13"),
        ({"by": "page"}, {"path": None}, 'such as "data"'),
        ({"by": "link", "max_pages": 2}, {}, "limit of 2 pages (20 rows)"),
        ({"by": "page", "max_pages": 2}, {}, "limit of 2 pages (20 rows)"),
    ],
)
def test_a_part_never_passes_for_the_whole(fetch, paging, props, said):
    assert said in fetch(paging, **props).errors[0].message


def test_the_limit_can_be_a_warning(fetch):
    result = fetch({"by": "link", "max_pages": 2, "on_limit": "warn"})
    assert (result.output, [each.code for each in result.warnings]) == (ROWS[:20], ["MORE_PAGES"])


@pytest.mark.parametrize(
    ("past_the_end", "is_whole"), [(Reply({}, 404), True), ({"data": ROWS[20:]}, True), ({"error": "busy"}, False)]
)
def test_what_follows_the_last_page(fetch, remote, past_the_end, is_whole):
    remote.routes["/rows"] = lambda call: past_the_end if call.query["page"] == ["4"] else rows_from(call)
    assert fetch({"by": "page"}).output == (ROWS if is_whole else None)


def test_a_next_page_on_another_host_is_not_followed(fetch, remote):
    with Remote() as other:
        remote.routes["/rows"] = {"data": ROWS, "next": other.url}
        assert (fetch({"by": "next", "next": "next"}).errors[0].code, other.calls) == ("PAGING_FAILED", [])


def test_it_keeps_to_its_rate_waits_out_a_429_and_times_each_page_alone(fetch, remote, monkeypatch):
    monkeypatch.setattr("sayso.engine.attempt.running_step._GRACE_S", 0)
    arrivals = []

    def limited(call):
        arrivals.append(time.time())
        return Reply({}, 429, {"Retry-After": "1"}) if len(arrivals) == 2 else rows_from(call)

    remote.routes["/rows"] = limited
    assert fetch({"by": "link", "per_minute": 40}, timeout_s=3).output == ROWS
    assert [later - earlier >= 0.99 for earlier, later in pairwise(arrivals)] == [True] * 3


def test_a_failed_run_goes_on_from_its_page(fetch, resume, remote):
    remote.routes["/rows"] = lambda call: Reply({}, 500) if len(remote.calls) == 3 else rows_from(call)
    assert resume(fetch({"by": "page", "more": "meta.more"})).output == ROWS
    assert [call.query["page"][0] for call in remote.calls] == ["1", "2", "3", "3"]
