"""Airtable, NocoDB, Supabase, WordPress and Dropbox."""

import json
from typing import Any

from sayso.nodes.n8n.operation import (
    MAX_PAGES,
    App,
    Call,
    Item,
    Json,
    listed,
    part,
    picked,
    refusal,
    renamed,
    same,
    too_many_pages,
    under,
    written,
)

AIRTABLE = App("airtable", {"record": "get"}, "bearer url=https://api.airtable.com/v0 token=-", versions=(2, 2.9))
NOCODB = App("nocoDb", {"row": "get"}, "key url=https://HOST key_name=xc-token key=-", versions=(2, 3.9))
SUPABASE = App("supabase", {"row": "create"}, "bearer url=https://PROJECT.supabase.co token=-")
WORDPRESS = App("wordpress", {"post": "create"}, "basic url=https://HOST user=USER password=-")
DROPBOX = App(
    "dropbox",
    {"file": "upload"},
    "oauth_browser url=https://content.dropboxapi.com/2 authorize_url=https://www.dropbox.com/oauth2/authorize "
    "token_url=https://api.dropboxapi.com/oauth2/token extras=token_access_type=offline client_id=ID client_secret=-",
)
_RECORDS_AT_ONCE = 10


def _table(p: Json) -> str:
    base, table = part(p["base"], r"airtable.com/(\w+)"), part(p["table"], r"airtable.com/\w+/(\w+)")
    return f"/{base}/{table}"


def _only(names: list[str]) -> Json:
    return {f"fields[{at}]": name for at, name in enumerate(names)}


def _flat(record: Json) -> Json:
    return {name: value for name, value in record.items() if name != "fields"} | dict(record["fields"])


def _without(fields: Json, names: Any) -> Json:
    return {name: value for name, value in fields.items() if name not in listed(names)}


@AIRTABLE.reads("record.get", "base table id")
async def record(call: Call, p: Json) -> Json:
    return _flat(await call.ask("GET", f"{_table(p)}/{part(p['id'])}"))


@AIRTABLE.reads(
    "record.search", "base table filterByFormula returnAll limit sort options.fields options.view", each_from=2.1
)
async def search(call: Call, p: Json) -> list[Json]:
    options = p.get("options", {})
    query = {"filterByFormula": p.get("filterByFormula")} | _only(listed(options.get("fields")))
    query["view"] = picked(options.get("view"))
    for at, by in enumerate(p.get("sort", {}).get("property", ())):
        query |= {f"sort[{at}][field]": by["field"], f"sort[{at}][direction]": by.get("direction", "asc")}
    query |= {"pageSize": 100} if p.get("returnAll", True) else {"maxRecords": p.get("limit", 100)}
    return [*map(_flat, await call.pages(_table(p), "records", "offset", "offset", query))]


@AIRTABLE.writes(
    "record.create record.update record.upsert",
    "base table columns" + under("options", "typecast ignoreFields updateAllMatches"),
)
async def write(call: Call, p: Json) -> Any:
    options, columns, url = p.get("options", {}), p["columns"], _table(p)
    is_mapped, keys = columns.get("mappingMode", "defineBelow") == "defineBelow", columns.get("matchingColumns", [])
    fields = columns["value"] if is_mapped else _without(call.json, options.get("ignoreFields"))
    sent: Json = {"typecast": bool(options.get("typecast"))}
    if p["operation"] == "create":
        return await call.ask("POST", url, json=sent | {"fields": fields})
    if "id" in keys:
        records = [{"id": (fields if is_mapped else call.json).get("id"), "fields": _without(fields, "id")}]
    elif p["operation"] == "upsert":
        records, sent["performUpsert"] = [{"fields": fields}], {"fieldsToMergeOn": keys}
    else:
        there = await call.pages(url, "records", "offset", "offset", _only(keys) | {"pageSize": 100})
        found = [it["id"] for it in there if all(it["fields"].get(key) == fields.get(key) for key in keys)]
        if not found:
            raise refusal("No record has those values in its matching columns.", "没有哪条记录的匹配列是这些值。")
        changed = _without(fields, keys if is_mapped else [])
        records = [{"id": id, "fields": changed} for id in found[: None if options.get("updateAllMatches") else 1]]
    batches = (records[at : at + _RECORDS_AT_ONCE] for at in range(0, len(records), _RECORDS_AT_ONCE))
    return [it for batch in batches for it in (await call.ask("PATCH", url, json=sent | {"records": batch}))["records"]]


def _row(item: Json, name: str) -> Json:
    p = item["parameters"]
    if p.get("dataToSend") == "autoMapInputData":
        return _without(item["json"], p.get("inputsToIgnore"))
    return {each[name]: each.get("fieldValue", "") for each in p.get("fieldsUi", {}).get("fieldValues", ())}


@NOCODB.writes(
    "row.create",
    "workspaceId projectId table dataToSend inputsToIgnore" + under("fieldsUi.fieldValues", "fieldName fieldValue"),
    together=True,
)
async def create_nocodb(call: Call, p: Json) -> list[Item]:
    rows = [_row(item, "fieldName") for item in call.items]
    if call.version >= 3:
        made = await call.ask("POST", f"/api/v2/tables/{part(p['table'])}/records", json=rows)
    else:
        ids = await call.ask("POST", f"/api/v1/db/data/bulk/noco/{part(p['projectId'])}/{part(p['table'])}", json=rows)
        # n8n counts back from the one number that it expects.
        made = [{"id": ids[0] - back if isinstance(ids[0], int) else None} for back in reversed(range(len(rows)))]
    return [Item(row | its, source=at) for at, (row, its) in enumerate(zip(rows, made, strict=True))]


async def _supabase(call: Call, method: str, p: Json, **content: Any) -> list[Json]:
    headers = {"apikey": await call.key(), "prefer": "return=representation"}
    return list(await call.ask(method, f"/rest/v1/{part(p['tableId'])}", headers=headers, **content))


@SUPABASE.writes("row.create", "tableId dataToSend inputsToIgnore fieldsUi", together=True)
async def create_supabase(call: Call, p: Json) -> list[Item]:
    made = await _supabase(call, "POST", p, json=[_row(item, "fieldId") for item in call.items])
    return [Item(row, source=at) for at, row in enumerate(made)]


@SUPABASE.reads("row.get", "tableId filters.conditions.keyName filters.conditions.keyValue")
async def get_supabase(call: Call, p: Json) -> list[Json]:
    wanted = {each["keyName"]: f"eq.{written(each.get('keyValue', ''))}" for each in p["filters"]["conditions"]}
    return await _supabase(call, "GET", p, params=wanted)


@SUPABASE.reads("row.getAll", "tableId returnAll limit filterType=none|manual")
async def all_supabase(call: Call, p: Json) -> list[Json]:
    rows: list[Json] = []
    for _ in range(MAX_PAGES):
        left = None if p.get("returnAll") else p.get("limit", 50) - len(rows)
        rows += (page := await _supabase(call, "GET", p, params={"limit": left, "offset": len(rows) or None}))
        if len(page) < 1000 or len(page) == left:
            return rows
    raise too_many_pages()


_POSTS = "/wp-json/wp/v2/posts"
_OF_POSTS = same("title content slug password status sticky categories tags format date") | {
    "authorId": "author",
    "commentStatus": "comment_status",
    "pingStatus": "ping_status",
}
_POST_FILTERS = same("context order search before after status sticky") | {"orderBy": "orderby"}


@WORDPRESS.writes("post.create", "title" + under("additionalFields", _OF_POSTS))
async def create_post(call: Call, p: Json) -> Any:
    return await call.ask(
        "POST", _POSTS, json={"title": p.get("title", "")} | renamed(p.get("additionalFields", {}), _OF_POSTS)
    )


@WORDPRESS.writes("post.update", "postId" + under("updateFields", _OF_POSTS))
async def update_post(call: Call, p: Json) -> Any:
    sent = {"id": int(p["postId"])} | renamed(p.get("updateFields", {}), _OF_POSTS)
    return await call.ask("POST", f"{_POSTS}/{sent['id']}", json=sent)


@WORDPRESS.reads("post.get", "postId options.context options.password")
async def get_post(call: Call, p: Json) -> Any:
    return await call.ask("GET", f"{_POSTS}/{part(p['postId'])}", params=p.get("options", {}))


@WORDPRESS.reads("post.getAll", "returnAll limit" + under("options", _POST_FILTERS))
async def all_posts(call: Call, p: Json) -> list[Json]:
    query, posts = renamed(p.get("options", {}), _POST_FILTERS), []
    if not p.get("returnAll"):
        return list(await call.ask("GET", _POSTS, params=query | {"per_page": p.get("limit", 5)}))
    for page in range(1, MAX_PAGES + 1):
        reply = await call.send("GET", _POSTS, params=query | {"per_page": 10, "page": page})
        posts += json.loads(reply.text)
        if page >= int(reply.headers.get("x-wp-totalpages", 0)):
            return posts
    raise too_many_pages()


@DROPBOX.reads("file.download", "path binaryPropertyName")
async def download(call: Call, p: Json) -> Item:
    reply = await call.send("POST", "/files/download", params={"arg": written({"path": p["path"]})})
    file = call.keep(p["path"].rpartition("/")[2], reply.content)
    return Item(call.json, call.binary | {p.get("binaryPropertyName", "data"): file})
