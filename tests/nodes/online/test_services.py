"""Against stand-ins, which hold to each service's sign-in, paging and limits. The live services were not tried."""

import email
import io
import json
import re
from urllib.parse import parse_qs, quote, unquote

import openpyxl
import pytest

from sayso.service.settings import connections
from tests.support.flows import gives, line, step
from tests.support.oauth import BACK
from tests.support.remote import Remote, Reply

NEW = [{"amount": 1.5, "no": "007"}]


class Routes(dict):
    """By pattern. Each but a token's own route wants `is_signed`, and is otherwise answered with `refusal`."""

    def __init__(self, is_signed, refusal):
        self.is_signed, self.refusal = is_signed, refusal

    def get(self, path, _):
        route = next((route for pattern, route in self.items() if re.fullmatch(pattern, unquote(path))), Reply({}, 404))
        is_open = re.search("oauth2|auth/v3", path)
        return lambda call: (
            (route(call) if callable(route) else route) if is_open or self.is_signed(call) else self.refusal
        )


def paged(call, rows, parameter, size, most):
    """A page, and the token of the next."""
    assert int(call.query[size][0]) <= most
    start = int(call.query.get(parameter, [0])[0])
    return rows[start : start + 2], str(start + 2) if rows[start + 2 :] else None


def area(grid, call, most_cells):
    first, letter, last = re.search(r"A(\d+):([A-Z])(\d+)$", call.path).groups()
    assert (int(last) - int(first) + 1) * (ord(letter) - 64) <= most_cells
    return grid[int(first) - 1 : int(last)]


def names(result):
    return [row["name"] for row in result.output["rows"]]


@pytest.fixture
def microsoft(space, remote):
    def token(call):
        form = parse_qs(call.content.decode())
        assert "client_secret" not in form
        if call.path.endswith("devicecode"):
            assert form["scope"] == [f"offline_access {remote.url}/Files.ReadWrite.All"]
            return {"device_code": "d", "user_code": "U", "verification_uri": remote.url, "interval": 0}
        return {"access_token": "graph-token", "expires_in": 3599}

    remote.routes = Routes(lambda call: call.headers["Authorization"] == "Bearer graph-token", Reply({}, 401))
    remote.routes["/corp/oauth2/v2.0/(devicecode|token)"] = token
    settings = {"url": f"{remote.url}/v1.0", "login_url": remote.url, "tenant": "corp", "client_id": "app"}
    connections.save(space, "it", "microsoft", settings | {"client_secret": "not-for-devices"})
    connections.begin_sign_in(space, "it", BACK)
    assert connections.has_signed_in(space, "it")
    return remote.routes


def test_microsoft_sheets(microsoft, remote, do):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["no", "amount"])
    book.active.append(["001", 2.5])
    book.save(content)
    item = "/v1.0/me/drive/root:/Sales/a b.xlsx:"
    microsoft[f"{item}/workbook/worksheets"] = {"value": [{"id": "{1}", "name": "Sheet"}]}
    microsoft[rf"{item}/workbook/worksheets/\{{1\}}/tables"] = {"value": [{"id": "t"}]}
    microsoft[f"{item}/workbook/tables/t/headerRowRange"] = {"values": [["no", "note", "amount"]]}
    microsoft[f"{item}/workbook/tables/t/rows"] = Reply({"index": 1}, 201)
    with Remote() as storage:
        storage.routes["/"] = content.getvalue()
        microsoft[f"{item}/content"] = Reply(status=302, headers={"Location": storage.url})
        assert do("online_sheet_read", book="Sales/a b.xlsx").output["rows"] == [{"no": "001", "amount": 2.5}]
    assert storage.calls[0].headers["Authorization"] is None
    assert do("online_sheet_append", book="Sales/a b.xlsx", table=[*NEW, {"no": "=1+1"}]).output == {"count": 2}
    assert remote.calls[-1].json == {"values": [["'007", "", 1.5], ["'=1+1", "", ""]]}
    assert do("online_sheet_append", book="Sales/a b.xlsx", table=[{"No.": 1}]).errors[0].code == "BAD_REFERENCE"
    microsoft[f"{item}/workbook/tables/t/rows"] = Reply({}, 504)
    assert do("online_sheet_append", book="Sales/a b.xlsx", table=NEW).errors[0].code == "OUTCOME_UNKNOWN"


def test_microsoft_files(microsoft, remote, do, report):
    more = {"@odata.nextLink": f"{remote.url}/v1.0/me/drive/root/children?$skiptoken=1"}
    microsoft["/v1.0/me/drive/root/children"] = lambda call: (
        {"value": [{"name": "b"}]} if call.query else {"value": [{"name": "a", "folder": {}}]} | more
    )
    assert names(do("drive_list")) == ["a", "b"]
    microsoft["/v1.0/me/drive/root:/a/三月 #1.csv:/content"] = lambda call: Reply(
        {}, 409 if call.query["@microsoft.graph.conflictBehavior"] == ["fail"] else 200
    )
    assert [do("drive_upload", folder="a", file=report, replace=each).success for each in (False, True)] == [
        False,
        True,
    ]


@pytest.fixture
def google(space, remote, authority):
    remote.routes = Routes(authority.accepts, Reply({}, 401))
    settings = authority.settings("oauth_browser", remote.url) | {"sheets_url": remote.url, "scope": None}
    connections.save(space, "it", "google", settings)
    url = connections.begin_sign_in(space, "it", BACK).url
    assert "access_type=offline" in url
    connections.finish_in_browser(space, authority.allow(url))
    return remote.routes


def test_google_sheets(google, remote, do):
    link, grid = (
        "https://docs.google.com/spreadsheets/d/ID-1/edit#gid=0",
        [["no", "amount"], ["001"], [], ["002", 3, "x"]],
    )
    google["/v4/spreadsheets/ID-1"] = {"sheets": [{"properties": {"title": title}} for title in ("A", "Li's")]}
    google["/v4/spreadsheets/ID-1/values/'Li''s'"] = {"values": grid}
    google["/v4/spreadsheets/ID-1/values/'A'(!1:1|:append)"] = {}
    assert do("online_sheet_read", book=link, sheet="Li's").output["rows"] == [
        {"no": "001", "amount": None, "column_3": None},
        {"no": "002", "amount": 3, "column_3": "x"},
    ]
    assert do("online_sheet_append", book=link, table=NEW).success
    sent = remote.calls[-1]
    assert (sent.query["valueInputOption"], sent.json) == (["RAW"], {"values": [["amount", "no"], [1.5, "007"]]})
    assert do("online_sheet_append", book=link, table=NEW * 1001).errors[0].code == "TOO_LARGE"


def test_google_files(google, remote, do, report):
    files = [{"id": name, "name": name, "mimeType": "text/csv", "size": "3", "modifiedTime": "2026"} for name in "abc"]
    google["/drive/v3/files"] = lambda call: dict(
        zip(("files", "nextPageToken"), paged(call, files, "pageToken", "pageSize", 1000), strict=True)
    )
    assert names(do("drive_list", folder="x' or '")) == ["a", "b", "c"]
    assert remote.calls[-1].query["q"][0].count("'") == 2
    google["/drive/v3/files/a"] = {"name": "Plan", "mimeType": "application/vnd.google-apps.document"}
    google["/drive/v3/files/a/export"] = b"docx"
    assert do("drive_download", file="a").output == {"name": "Plan.docx", "size": 4}
    replies = [Reply({"error": {"errors": [{"reason": "userRateLimitExceeded"}]}}, 403), {"id": "new"}]
    google["/upload/drive/v3/files"] = lambda _: replies.pop(0)
    assert do("drive_upload", file=report).output == {"id": "new"}
    sent = remote.calls[-1]
    about, content = email.message_from_bytes(
        f"Content-Type: {sent.headers['Content-Type']}\n\n".encode() + sent.content
    ).get_payload()
    assert (json.loads(about.get_payload())["name"], content.get_payload()) == ("三月 #1.csv", "a,b\r\n1,2\r\n")


def ok(**data):
    return {"code": 0, "data": data}


@pytest.fixture
def feishu(space, remote):
    """Its first token is stale, which it says with a 400."""
    tokens = ["stale-token", "fresh-token"]
    remote.routes = Routes(
        lambda call: call.headers["Authorization"] == "Bearer fresh-token", Reply({"code": 99991663}, 400)
    )
    remote.routes["/auth/v3/tenant_access_token/internal"] = lambda _: {
        "tenant_access_token": tokens.pop(0),
        "expire": 7200,
    }
    connections.save(space, "it", "feishu", {"url": remote.url, "app_id": "app", "app_secret": "app-secret"})
    return remote.routes


def test_feishu_sheets(feishu, remote, do):
    grid = [
        ["no", "amount", None],
        [[{"type": "text", "text": "a"}, {"type": "url", "text": "b"}], 1, None],
        *[[None] * 3] * 6000,
        ["z", 2],
    ]
    size = {"row_count": len(grid), "column_count": 20}
    feishu["/sheets/v3/spreadsheets/ID/sheets/query"] = ok(
        sheets=[{"sheet_id": "s", "title": "一月", "grid_properties": size}]
    )
    feishu["/sheets/v2/spreadsheets/ID/values/s!.*"] = lambda call: ok(valueRange={"values": area(grid, call, 100_000)})
    assert do("online_sheet_read", book="https://a.feishu.cn/sheets/ID").output["rows"] == [
        {"no": "ab", "amount": 1},
        {"no": "z", "amount": 2},
    ]
    for reply, codes in [
        (ok(), []),
        ({"code": 91403, "msg": "Forbidden"}, ["SERVICE_REFUSED"]),
        ("<p>Sign in", ["OUTCOME_UNKNOWN"]),
    ]:
        feishu["/sheets/v2/spreadsheets/ID/values_append"] = reply
        assert [error.code for error in do("online_sheet_append", book="ID", table=NEW).errors] == codes
    assert remote.calls[-1].json == {"valueRange": {"range": "s!A:B", "values": [["007", 1.5]]}}


def test_feishu_bitable(feishu, remote, run):
    def search(call):
        records = [
            {"fields": {"no": [{"text": str(number), "type": "text"}], "day": 1772294400000}} for number in range(3)
        ]
        items, token = paged(call, records, "page_token", "page_size", 500)
        return ok(items=items, has_more=bool(token), page_token=token or "last")

    table = "/bitable/v1/apps/APP/tables"
    feishu[table] = ok(items=[{"table_id": "t", "name": "订单"}], has_more=False)
    feishu[f"{table}/t/fields"] = ok(
        items=[{"field_name": "no", "type": 1}, {"field_name": "day", "type": 5}], has_more=False
    )
    feishu[f"{table}/t/records/search"], feishu[f"{table}/t/records/batch_create"] = search, ok()
    where = {"connection": "it", "book": "https://a.feishu.cn/base/APP?table=t"}
    nodes = step("read", "online_sheet_read", **where), step("add", "online_sheet_append", table="{{ read }}", **where)
    result = run(line(*nodes, gives("{{ read.rows[2] }}"), timezone="Asia/Shanghai"), consent=True)
    assert result.output == {"no": "2", "day": "2026-03-01T00:00:00"}
    assert remote.calls[-1].json["records"][1:] == [{"fields": {"no": no, "day": 1772294400000}} for no in "12"]


def test_feishu_files(feishu, remote, do, report):
    def listing(call):
        files = [{"token": name, "name": name, "type": "file", "modified_time": "0"} for name in "abc"]
        page, token = paged(call, files, "page_token", "page_size", 200)
        return ok(files=page, has_more=bool(token), next_page_token=token)

    feishu["/drive/v1/files"], feishu["/drive/v1/files/upload_all"] = listing, ok(file_token="new")
    named = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote('三月.csv')}"}
    feishu["/drive/v1/files/a/download"], feishu["/drive/v1/files/b/download"] = (
        Reply(b"abc", headers=named),
        {"code": 1},
    )
    assert names(do("drive_list", folder="F")) == ["a", "b", "c"]
    assert [do("drive_download", file=id).output for id in "ab"] == [{"name": "三月.csv", "size": 3}, None]
    assert do("drive_upload", folder="F", file=report).output == {"id": "new"}
    assert do("drive_upload", folder="F", file=report, replace=True).errors[0].code == "BAD_PROP"


@pytest.fixture
def dingtalk(space, remote):
    def is_signed(call):
        operator = call.query.get("unionId" if "storage" in call.path else "operatorId")
        return (call.headers["x-acs-dingtalk-access-token"], operator) == ("ding-token", ["li"])

    remote.routes = Routes(is_signed, Reply({"code": "InvalidAuthentication"}, 400))
    remote.routes["/v1.0/oauth2/accessToken"] = {"accessToken": "ding-token", "expireIn": 7200}
    connections.save(
        space, "it", "dingtalk", {"url": remote.url, "app_id": "app", "app_secret": "app-secret", "operator": "li"}
    )
    return remote.routes


def test_dingtalk_sheets(dingtalk, remote, do):
    grid, sheets = [["no", "amount"], *[["a", 1]] * 15_001], "/v1.0/doc/workbooks/ID/sheets"
    dingtalk[sheets] = {"value": [{"id": "s", "name": "一月"}]}
    dingtalk[f"{sheets}/s"] = {"lastNonEmptyRow": len(grid) - 1, "lastNonEmptyColumn": 1}
    dingtalk[f"{sheets}/s/ranges/.*"] = lambda call: {"values": area(grid, call, 30_000)}
    dingtalk[f"{sheets}/s/appendRows"] = {"a1Notation": "A2:B2"}
    assert do("online_sheet_read", book="https://alidocs.dingtalk.com/i/nodes/ID").output["count"] == 15_001
    assert do("online_sheet_append", book="ID", table=[{"no": "=1+1"}]).errors[0].code == "BAD_PROP"
    assert do("online_sheet_append", book="ID", table=NEW).success
    assert [call.json for call in remote.calls_to(f"{sheets}/s/appendRows")] == [{"values": [["007", "1.5"]]}]


def test_dingtalk_files(dingtalk, do, report):
    files, space = [{"uuid": name, "name": name, "type": "FILE"} for name in "abc"], "/v1.0/storage/spaces/9/dentries"
    dingtalk["/v2.0/doc/dentries/./queryDentryId"] = {"spaceId": "9", "dentryId": "7"}
    dingtalk[space] = lambda call: dict(
        zip(("dentries", "nextToken"), paged(call, files, "nextToken", "maxResults", 50), strict=True)
    )
    assert names(do("drive_list", folder="F")) == ["a", "b", "c"]
    with Remote() as storage:
        slot = {
            "uploadKey": "k",
            "headerSignatureInfo": {"resourceUrls": [storage.url], "headers": {"Authorization": "OSS"}},
        }
        storage.routes["/"] = b"abc"
        dingtalk[".*Infos/query"] = slot
        dingtalk[f"{space}/7/query|.*/commit"] = {"dentry": {"name": "a.csv", "uuid": "new"}}
        assert do("drive_download", file="a").output == {"name": "a.csv", "size": 3}
        assert do("drive_upload", folder="F", file=report).output == {"id": "new"}
    assert [(call.method, call.headers["x-acs-dingtalk-access-token"]) for call in storage.calls] == [
        ("GET", None),
        ("PUT", None),
    ]
