"""Against stand-ins, which hold to each service's sign-in, paging and limits. The live services were not tried."""

import email
import io
import json
from urllib.parse import quote

import openpyxl

from tests.nodes.online.stand_ins import ok, paged
from tests.support.flows import gives, line, step
from tests.support.remote import Remote, Reply

NEW = [{"amount": 1.5, "no": "007"}]


def names(result):
    return [row["name"] for row in result.output["rows"]]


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
